//! What must happen outside the database after a guild has changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::types::Action;
use crate::{
    protocol::{GuildId, GuildRole, Result, UserId},
    webhooks::{Event, EventData, EventType, EventTypes, Storage},
    write_through::OutboxJob,
};

const GUILD_CHANGED: EventType =
    EventType { name: "guild.changed", storage: Storage::Job, is_result: false, expiry: None };

/// The data of `guild.changed`: an entry has been added to a guild's log.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GuildChange {
    pub(super) guild: GuildId,
    /// Counts the guild's changes from 1. Events can arrive in any order.
    pub(super) number: u64,
    pub(super) action: Action,
    /// Who did it. Null for the backend, and for lobbyd itself.
    pub(super) by: Option<UserId>,
    /// Whom it was done to. Null for a user who has been erased.
    pub(super) user: Option<UserId>,
    /// The new role, for `role_set`.
    pub(super) role: Option<GuildRole>,
}

impl EventData for GuildChange {
    fn subject(&self) -> [String; 2] {
        [self.guild.to_string(), self.number.to_string()]
    }
}

impl GuildChange {
    pub fn register(types: &mut EventTypes) {
        types.register::<Self>(GUILD_CHANGED);
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct GuildChanged {
    /// Those whose watchers must read them again.
    pub guilds: Vec<GuildId>,
    /// Those whose guild, role or mute may have changed.
    pub users: Vec<UserId>,
}

impl OutboxJob for GuildChanged {
    const KIND: &'static str = "guild_change";
}

/// A job of its own, because it waits while the backend is behind, and a kick must not.
#[derive(Serialize, Deserialize)]
pub struct PostGuildChanges {
    pub(super) changes: Vec<GuildChange>,
    pub(super) at_ms: u64,
}

impl OutboxJob for PostGuildChanges {
    const KIND: &'static str = "guild_event";
}

impl PostGuildChanges {
    pub fn events(&self) -> Result<Vec<Event>> {
        self.changes.iter().map(|change| Event::new(GUILD_CHANGED.name, self.at_ms, change)).collect()
    }
}
