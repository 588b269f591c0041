//! What moderators do, over a socket or through the API, and the reports that players send them.
//!
//! Each action is written to the moderators' log. `sanctions` stores the bans and mutes, and `chat` deletes messages.

mod action_log;
mod officers;
mod personal_data;
mod reports;
mod scripts;
mod service;
mod tables;
mod types;

pub use action_log::Actor;
pub use officers::check_may_moderate;
pub use service::Moderation;
pub use tables::tables;
pub use types::{
    Ban, Deletion, Duration, ExportedReports, Filed, LogPage, Mute, ReportFilter, ReportPage, ReportRequest,
    Resolution, SlowMode, Unban, Unmute, UserSanctions,
};
