//! Live settings.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    answer::Answer,
    caller::Caller,
    extract::{Body, Key, Page, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    config::Table,
    features::settings::{ChangePage, Edit, EntryFilter, EntryId, Rollback, SettingPage, SettingsVersion},
    protocol::{SettingName, input::blank_is_none},
};

routes! {
    tag = "settings";
    /// List the entries that can change live, each with where it comes from
    get "/settings" [Read] => list_settings, "A page of entries. The route works without a database";
    /// Read the history of live changes
    get "/settings/history" [Read] => list_setting_changes, "A page of changes, newest first";
    /// Undo the live changes after a version
    post "/settings/rollback" [Settings] => roll_back_settings, "The earlier settings are in force again";
    /// Read an entry as it is in force
    get "/settings/{table}/{name}" [Read] => read_setting, "The entry as it was written";
    /// Add an entry, or replace the file's
    put "/settings/{table}/{name}" [Settings] => write_setting, "It is in force on every node within 2 s";
    /// Remove an entry's live change
    delete "/settings/{table}/{name}" [Settings] => delete_setting, "The file's entry is in force, if any";
    /// Turn an entry off, even if the file has it
    post "/settings/{table}/{name}/disable" [Settings] => disable_setting, "It is off on every node within 2 s";
}

/// One entry, with the keys that it has in the settings file. Those that are left out have their defaults.
#[derive(Serialize, Deserialize, JsonSchema)]
struct SettingEntry(Map<String, Value>);

#[derive(Deserialize, JsonSchema)]
struct OfEntries {
    /// Only this table's.
    table: Option<Table>,
    /// Only those with this name.
    #[serde(default, deserialize_with = "blank_is_none")]
    name: Option<SettingName>,
}

impl From<Query<OfEntries>> for EntryFilter {
    fn from(Query(OfEntries { table, name }): Query<OfEntries>) -> Self {
        Self { table, name }
    }
}

async fn list_settings(node: State<Arc<Node>>, of: Query<OfEntries>, page: Query<Page>) -> Answer<SettingPage> {
    node.features.settings.list(of.into(), page.into()).await.map(Json)
}

async fn list_setting_changes(node: State<Arc<Node>>, of: Query<OfEntries>, page: Query<Page>) -> Answer<ChangePage> {
    node.features.settings.history(of.into(), page.into()).await.map(Json)
}

async fn roll_back_settings(
    node: State<Arc<Node>>,
    caller: Caller,
    Key(key): Key,
    body: Body<Rollback>,
) -> Answer<SettingsVersion> {
    node.features.settings.roll_back(body.fields()?, &caller.name, key).await.map(Json)
}

async fn read_setting(node: State<Arc<Node>>, Path(id): Path<EntryId>) -> Answer<SettingEntry> {
    let entry = node.features.settings.entry(&id).await?;
    Ok(Json(SettingEntry(entry.as_object().cloned().unwrap_or_default())))
}

async fn write_setting(
    node: State<Arc<Node>>,
    Path(id): Path<EntryId>,
    caller: Caller,
    Key(key): Key,
    body: Body<SettingEntry>,
) -> Answer<SettingsVersion> {
    node.features.settings.edit(id, Edit::Set(body.fields()?.0), &caller.name, key).await.map(Json)
}

async fn delete_setting(
    node: State<Arc<Node>>,
    Path(id): Path<EntryId>,
    caller: Caller,
    Key(key): Key,
) -> Answer<SettingsVersion> {
    node.features.settings.edit(id, Edit::Delete, &caller.name, key).await.map(Json)
}

async fn disable_setting(
    node: State<Arc<Node>>,
    Path(id): Path<EntryId>,
    caller: Caller,
    Key(key): Key,
) -> Answer<SettingsVersion> {
    node.features.settings.edit(id, Edit::Disable, &caller.name, key).await.map(Json)
}
