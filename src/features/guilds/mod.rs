//! Guilds that players run themselves. Their rosters are written straight to the database.
//!
//! Every change goes through a `LockedGuild`. Redis has a copy of each user's membership, so that chat, rooms and
//! boards never wait for the database.

mod admission;
mod changes;
mod feed;
mod founding;
mod locked;
mod members;
mod memberships;
mod names;
mod personal_data;
mod reads;
mod repair;
mod rows;
mod service;
mod succession;
mod tables;
mod types;
mod watches;
mod worker;

pub use changes::{GuildChange, GuildChanged, PostGuildChanges};
pub use members::GuildMute;
pub use memberships::{Memberships, StampedGuild};
pub use personal_data::{
    ExportedGuild, are_in_different_guilds, erase_from_guilds_until, lock_guilds_of, move_membership,
};
pub use repair::repair_guilds;
pub use service::{GuildActor, Guilds};
pub use tables::{GUILD_LOG, GUILD_REQUESTS, GUILD_SANCTIONS, GUILDS, tables};
pub use types::{
    AnyGuild, FoundGuild, GuildAnswer, GuildChanges, GuildJoined, GuildLogPage, GuildPage, GuildRequestPage,
    GuildSearch, MemberPage, NewGuild, NewRole, OfGuild, RosterEvent,
};
