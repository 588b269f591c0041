//! Live settings: changes to the game's tables, kept in the database and laid over each node's file.

mod changes;
mod copy;
mod overlay;
mod service;
mod store;
mod types;

pub use overlay::Overlay;
pub use service::Settings;
pub use store::{SETTING_CHANGES, read_state};
pub use types::{ChangePage, Edit, EntryFilter, EntryId, Rollback, SettingPage, SettingsVersion};
