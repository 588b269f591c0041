//! lobbyd's copies of the studio's profiles.

use std::sync::Arc;

use axum::{Json, extract::State};

use super::{
    answer::Answer,
    extract::{Key, OfUser, Path},
    route::routes,
};
use crate::{app::Node, features::profiles::StudioProfile, protocol::Empty};

routes! {
    tag = "users";
    /// Read a user's profile as players get it
    get "/users/{id}/profile" [Read] => read_profile, "The profile that the game's backend gave for the user";
    /// Drop every copy of a user's profile
    delete "/users/{id}/profile" [Grant] => invalidate_profile,
        "The next read fetches the profile from the game's backend";
}

async fn read_profile(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<StudioProfile> {
    node.features.profiles.profile(&user.id).await.map(Json)
}

async fn invalidate_profile(node: State<Arc<Node>>, Path(user): Path<OfUser>, Key(key): Key) -> Answer<Empty> {
    node.features.profiles.invalidate(&user.id, key).await.map(Json)
}
