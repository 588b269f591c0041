//! Who is online, users' groups, and revoking their logins.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    answer::Answer,
    extract::{self, Key, OfUser, Page, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::{
        presence::{self, OnlineCursor, OnlinePage},
        social::UserPage,
    },
    protocol::{
        Empty, GroupName, SearchText, UserId,
        input::{Int, blank_is_none},
    },
};

routes! {
    tag = "users";
    /// List the users who are online
    get "/presence" [Read] => list_online_users, "A page of users, in no order. A user may appear twice";
    /// Find users by how their names start
    get "/users" [Read] => find_users, "A page of users, in order of name";
    /// Read whether a user is online
    get "/users/{id}" [Read] => read_user, "Whether the user is online, and when they were last seen";
    /// Add a user to a group, whatever their earlier tokens say
    put "/users/{id}/groups/{group}" [Grant] => add_to_group, "The user may join the group's chat channel";
    /// Remove a user from a group, whatever their earlier tokens say
    delete "/users/{id}/groups/{group}" [Grant] => remove_from_group,
        "The user has left the group, and their connections in its channel get `chat.left`";
    /// Disconnect a user on every node, and refuse their sessions and earlier tokens
    post "/users/{id}/revoke" [Moderate] => revoke_user, "The user is logged out, and their sockets close with 4501";
}

#[derive(Deserialize, JsonSchema)]
struct InGroup {
    /// The user's id.
    id: UserId,
    /// The group's name. Its chat channel is `group:<name>`.
    group: GroupName,
}

#[derive(Deserialize, JsonSchema)]
struct Paging {
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "blank_is_none")]
    #[schemars(with = "Option<String>")]
    cursor: Option<OnlineCursor>,
    /// Roughly how many users to return: 100 by default. More than 1,000 counts as 1,000.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
}

#[derive(Deserialize, JsonSchema)]
struct Named {
    /// The start of the name, in any letter case.
    name: SearchText,
    /// If true, only users who are online are found.
    online_only: Option<bool>,
}

/// Whether a user is online, and when they were last seen.
// The socket protocol calls this type `Presence`.
#[derive(Serialize, JsonSchema)]
struct Status {
    #[serde(flatten)]
    presence: presence::Status,
}

/// The result of revoking a user's sessions and tokens.
#[derive(Serialize, JsonSchema)]
struct Revoked {
    /// Tokens issued up to this time, in Unix milliseconds, are refused.
    revoked: u64,
}

async fn list_online_users(node: State<Arc<Node>>, Query(page): Query<Paging>) -> Answer<OnlinePage> {
    node.features.presence.list(page.cursor, page.limit).await.map(Json)
}

async fn find_users(node: State<Arc<Node>>, Query(named): Query<Named>, page: Query<Page>) -> Answer<UserPage> {
    let with_offline = named.online_only != Some(true);
    node.features.social.search.starting_with(&named.name, with_offline, page.into()).await.map(Json)
}

async fn read_user(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<Status> {
    Ok(Json(Status { presence: node.features.presence.read(&user.id, None).await?.status() }))
}

async fn add_to_group(node: State<Arc<Node>>, Path(path): Path<InGroup>, Key(key): Key) -> Answer<Empty> {
    let user = node.features.accounts.links.current_id(&path.id).await?;
    node.features.accounts.set_group(&user, &path.group, true, key).await.map(Json)
}

async fn remove_from_group(node: State<Arc<Node>>, Path(path): Path<InGroup>, Key(key): Key) -> Answer<Empty> {
    let user = node.features.accounts.links.current_id(&path.id).await?;
    node.features.accounts.set_group(&user, &path.group, false, key).await.map(Json)
}

async fn revoke_user(node: State<Arc<Node>>, Path(user): Path<OfUser>, Key(key): Key) -> Answer<Revoked> {
    Ok(Json(Revoked { revoked: node.features.accounts.revoke(&user.id, key).await? }))
}
