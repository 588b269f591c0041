//! Player cards.

use std::sync::Arc;

use axum::{Json, extract::State};

use super::{
    answer::Answer,
    extract::{Body, Key, OfUser, Path},
    route::routes,
};
use crate::{
    app::Node,
    features::cards::{CardChanges, PlayerCard},
};

routes! {
    tag = "users";
    /// Read a user's card
    get "/users/{id}/card" [Read] => read_card, "The card, including its private fields";
    /// Set and add to the fields of a user's card, all or none
    post "/users/{id}/card" [Grant] => change_card, "The card after the change";
}

async fn read_card(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<PlayerCard> {
    let user = node.features.accounts.links.current_id(&user.id).await?;
    node.features.cards.card(&user).await.map(Json)
}

async fn change_card(
    node: State<Arc<Node>>,
    Path(user): Path<OfUser>,
    Key(key): Key,
    body: Body<CardChanges>,
) -> Answer<PlayerCard> {
    node.features.cards.change(&user.id, body.fields()?, key).await.map(Json)
}
