//! A user's friends, inbox and personal data.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    caller::Caller,
    extract::{Body, Key, OfUser, Page, Path, Query},
    route::routes,
};
use crate::{
    app::{self, Export, Node},
    features::{
        chat::ExportCursor,
        moderation::Actor,
        social::{FriendPage, Notice, Notified},
    },
    protocol::{Empty, UserId, input::blank_is_none},
    redis::IdempotencyKey,
};

routes! {
    tag = "users";
    /// List a user's friends
    get "/users/{id}/friends" [Read] => list_friends, "A page of friends, in order of id";
    /// Make two users friends, unless one blocks the other
    put "/users/{id}/friends/{friend}" [Grant] => add_friend, "The two users are friends";
    /// End a friendship, or a request
    delete "/users/{id}/friends/{friend}" [Grant] => remove_friend,
        "The two users are not friends, and neither has a pending request to the other";
    /// Put a notice in a user's inbox
    post "/users/{id}/inbox" [Moderate] => send_notice,
        "The notice is in the inbox, and is delivered until the user acknowledges it";
    /// Export what is held of a user
    get "/users/{id}/export" [Read] as Export => export_user,
        "The user's data, with one page of their chat messages";
    /// Erase a user
    delete "/users/{id}" [Erase] => erase_user, "The user's data is gone, and their messages read as deleted";
}

#[derive(Deserialize, JsonSchema)]
struct Friendship {
    /// The user's id.
    id: UserId,
    /// The other user's id.
    friend: UserId,
}

#[derive(Deserialize, JsonSchema)]
struct MoreMessages {
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "blank_is_none")]
    #[schemars(with = "Option<String>")]
    cursor: Option<ExportCursor>,
}

async fn list_friends(node: State<Arc<Node>>, Path(user): Path<OfUser>, page: Query<Page>) -> Answer<FriendPage> {
    let user = node.features.accounts.links.current_id(&user.id).await?;
    node.features.social.friends.list(&user, page.into()).await.map(Json)
}

async fn add_friend(node: State<Arc<Node>>, Path(path): Path<Friendship>, Key(key): Key) -> Answer<Empty> {
    set_friendship(&node, path, true, key).await
}

async fn remove_friend(node: State<Arc<Node>>, Path(path): Path<Friendship>, Key(key): Key) -> Answer<Empty> {
    set_friendship(&node, path, false, key).await
}

async fn set_friendship(
    node: &Node,
    path: Friendship,
    are_friends: bool,
    key: Option<IdempotencyKey>,
) -> Answer<Empty> {
    let links = &node.features.accounts.links;
    let (user, friend) = (links.current_id(&path.id).await?, links.current_id(&path.friend).await?);
    node.features.social.friends.set([&user, &friend], are_friends, key).await.map(Json)
}

async fn send_notice(
    node: State<Arc<Node>>,
    Path(user): Path<OfUser>,
    Key(key): Key,
    body: Body<Notice>,
) -> Answer<Notified> {
    let user = node.features.accounts.links.id_for_write(&user.id, &key, &node.context.redis.shard(&user.id)).await?;
    node.features.social.inboxes.notify(&user, body.fields()?, key).await.map(Json)
}

async fn export_user(
    node: State<Arc<Node>>,
    Path(user): Path<OfUser>,
    Query(more): Query<MoreMessages>,
) -> Answer<Export> {
    app::export_user(&node.features, &user.id, more.cursor).await.map(Json)
}

async fn erase_user(node: State<Arc<Node>>, caller: Caller, Path(user): Path<OfUser>, Key(key): Key) -> Answer<Empty> {
    app::erase_user(&node.context, &node.features, Actor::backend(caller.name, key), &user.id).await.map(Json)
}
