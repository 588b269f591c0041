//! Players' ratings.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{Body, Key, Path},
    route::routes,
};
use crate::{
    app::Node,
    features::ratings::{NewRating, PlayerRating},
    protocol::{RatingName, UserId},
};

routes! {
    tag = "matchmaking";
    /// Read a user's rating
    get "/ratings/{rating}/users/{id}" [Read] => read_rating, "The rating, which is a new player's if they have none";
    /// Seed or correct a user's rating
    put "/ratings/{rating}/users/{id}" [Scores] => set_rating, "The rating after the change";
}

#[derive(Deserialize, JsonSchema)]
struct RatingOfUser {
    /// The rating's name, as in the settings.
    rating: RatingName,
    /// The user's id.
    id: UserId,
}

async fn read_rating(node: State<Arc<Node>>, Path(path): Path<RatingOfUser>) -> Answer<PlayerRating> {
    node.features.ratings.of_user(&path.rating, &path.id).await.map(Json)
}

async fn set_rating(
    node: State<Arc<Node>>,
    Path(path): Path<RatingOfUser>,
    Key(key): Key,
    body: Body<NewRating>,
) -> Answer<PlayerRating> {
    node.features.ratings.set(&path.rating, &path.id, body.fields()?, key).await.map(Json)
}
