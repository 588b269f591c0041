//! What is stored, and what the backend sends and gets.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::{Display, EnumString};

use crate::{
    config::Table,
    protocol::{SettingName, input::Int},
};

/// One entry of a table.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct EntryId {
    /// The table, as the settings file names it.
    pub table: Table,
    /// The entry's name. For a bucket rule, its pattern.
    pub name: SettingName,
}

impl fmt::Display for EntryId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.table, self.name)
    }
}

#[derive(Default)]
pub struct EntryFilter {
    pub table: Option<Table>,
    pub name: Option<SettingName>,
}

impl EntryFilter {
    pub(super) fn admits(&self, table: Table, name: &str) -> bool {
        self.table.is_none_or(|own| own == table) && self.name.as_deref().is_none_or(|own| own == name)
    }
}

pub enum Edit {
    Set(Map<String, Value>),
    Disable,
    Delete,
}

/// `set` replaces the file's entry or adds one, `disable` turns the entry off, and `delete` leaves it to the file.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schemars(rename = "SettingAction")]
pub enum Action {
    Set,
    Disable,
    Delete,
}

/// One live change to one entry.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "SettingChange")]
pub struct Change {
    /// Counts the changes of all tables, from 1.
    pub(super) version: u64,
    pub(super) table: Table,
    pub(super) name: SettingName,
    pub(super) action: Action,
    /// The entry, for `set`.
    #[schemars(with = "Option<Map<String, Value>>")]
    pub(super) value: Option<Value>,
    /// What was in force before, from the file or from an earlier change.
    #[schemars(with = "Option<Map<String, Value>>")]
    pub(super) previous: Option<Value>,
    /// If a rollback made this change, the version that it went back to.
    pub(super) rollback_to: Option<u64>,
    /// The name of the API key or the operator.
    pub(super) key: String,
    pub(super) ts: u64,
}

impl Change {
    pub(super) fn id(&self) -> EntryId {
        EntryId { table: self.table, name: self.name.clone() }
    }
}

/// Names the last change. Its time tells it from one with the same number in a database that was restored.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub version: u64,
    pub ts: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    pub(super) stamp: Stamp,
    /// The last change of each entry that is not left to the file.
    pub(super) changes: Vec<Change>,
}

/// Where an entry comes from: the `file`, or a `live` change. A `disabled` entry is not in force.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "SettingSource")]
pub enum Source {
    File,
    Live,
    Disabled,
}

/// An entry of the settings, as the node that answers has it.
#[derive(Serialize, JsonSchema)]
pub struct Setting {
    pub(super) table: Table,
    pub(super) name: String,
    pub(super) source: Source,
    /// What is in force.
    #[schemars(with = "Option<Map<String, Value>>")]
    pub(super) value: Option<Value>,
    /// What the file says, even if a live change replaces it.
    #[schemars(with = "Option<Map<String, Value>>")]
    pub(super) file: Option<Value>,
    /// The entry's live change.
    pub(super) change: Option<Change>,
    /// Why the live change does not fit this node's file, and is not in force.
    pub(super) refused: Option<String>,
}

/// A page of entries, by table and then by name. Bucket rules come in the order in which they are tried.
#[derive(Serialize, JsonSchema)]
pub struct SettingPage {
    /// That of the last live change, or 0.
    pub(super) version: u64,
    pub(super) settings: Vec<Setting>,
    /// The `cursor` for the next page. Null at the end.
    pub(super) next: Option<String>,
}

/// A page of the history, newest first.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SettingChangePage")]
pub struct ChangePage {
    pub(super) changes: Vec<Change>,
    /// The `cursor` for the next page. Null at the end.
    pub(super) next: Option<String>,
}

/// The state of the live settings after a request.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SettingsVersion {
    /// Each node reports the version that it has in force.
    pub(super) version: u64,
}

/// Which live settings to bring back.
#[derive(Deserialize, JsonSchema)]
pub struct Rollback {
    /// The changes after this one are undone. 0 leaves everything to the file.
    pub(super) version: Int<0>,
    /// Undoes only the changes of this table.
    pub(super) table: Option<Table>,
    /// Undoes only the changes of the entry with this name.
    pub(super) name: Option<SettingName>,
}
