//! Players' saves.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{self, Body, Key, OfUser, Page, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::saves::{Caller, IfVersion, NewValue, Save, SavePage, SaveVersion},
    protocol::{
        Empty, SaveKey, UserId,
        input::{Int, MAX_SAFE_INTEGER},
    },
};

routes! {
    tag = "users";
    /// List a user's saves, without their values
    get "/users/{id}/saves" [Read] => list_saves, "A page of saves, in order of key";
    /// Read a save, whether it is public or private
    get "/users/{id}/saves/{key}" [Read] => read_save, "The save, or null and version 0 if there is none";
    /// Write a save
    put "/users/{id}/saves/{key}" [Grant] => write_save, "The save is in the database";
    /// Delete a save
    delete "/users/{id}/saves/{key}" [Grant] => delete_save, "The user has no save with this key";
}

#[derive(Deserialize, JsonSchema)]
struct OfSave {
    /// The user's id.
    id: UserId,
    /// The save's key.
    key: SaveKey,
}

#[derive(Deserialize, JsonSchema)]
struct AtVersion {
    /// The deletion gives 409 unless the save has this version.
    #[serde(default, deserialize_with = "extract::integer")]
    if_version: Option<Int<0, MAX_SAFE_INTEGER>>,
}

async fn list_saves(node: State<Arc<Node>>, Path(user): Path<OfUser>, page: Query<Page>) -> Answer<SavePage> {
    let user = node.features.accounts.links.current_id(&user.id).await?;
    node.features.saves.list(Caller::Backend, &user, page.into()).await.map(Json)
}

async fn read_save(node: State<Arc<Node>>, Path(save): Path<OfSave>) -> Answer<Save> {
    let user = node.features.accounts.links.current_id(&save.id).await?;
    node.features.saves.get(Caller::Backend, &user, &save.key).await.map(Json)
}

async fn write_save(
    node: State<Arc<Node>>,
    Path(save): Path<OfSave>,
    Key(key): Key,
    body: Body<NewValue>,
) -> Answer<SaveVersion> {
    node.features.saves.put(Caller::Backend, &save.id, &save.key, body.fields()?, key).await.map(Json)
}

async fn delete_save(
    node: State<Arc<Node>>,
    Path(save): Path<OfSave>,
    Key(key): Key,
    Query(at): Query<AtVersion>,
) -> Answer<Empty> {
    let deletion = IfVersion { if_version: at.if_version };
    node.features.saves.delete(Caller::Backend, &save.id, &save.key, deletion, key).await.map(Json)
}
