//! What others can see of a user, which depends on who they are.

use std::collections::HashSet;

use super::{
    scripts::StoredUser,
    types::{Availability, Friend, Status},
};
use crate::{
    protocol::{GuildId, User, UserId},
    session::OwnStatus,
};

/// A user's name and presence, read for certain viewers. It treats any other viewer as one who may see the user.
pub struct UserPresence {
    pub user: User,
    pub(super) shard_version: u64,
    has_name: bool,
    online: bool,
    last_seen: Option<u64>,
    own_status: OwnStatus,
    text: String,
    /// As `lua/lib/shard.lua` describes it.
    room: Option<String>,
    party: Option<String>,
    /// The viewers whom the user blocks, or shuts out by their `presence` setting.
    hidden_from: HashSet<UserId>,
    may_hide: bool,
}

impl UserPresence {
    pub(super) fn new(user: &UserId, stored: StoredUser, hidden_from: HashSet<UserId>) -> Self {
        Self {
            user: User::new(user.clone(), stored.name.as_deref().unwrap_or_default()),
            shard_version: stored.shard_version,
            has_name: stored.name.is_some(),
            online: stored.online,
            last_seen: stored.last_seen,
            own_status: stored.status.unwrap_or_default(),
            text: stored.text.unwrap_or_default(),
            room: stored.room.filter(|room| !room.is_empty()),
            party: stored.party.filter(|party| !party.is_empty()),
            hidden_from,
            may_hide: stored.is_visible.is_some(),
        }
    }

    /// As the backend, or the user, sees it.
    pub fn status(&self) -> Status {
        Status { id: self.user.id.clone(), online: self.online, last_seen: self.last_seen }
    }

    /// The user under their present name. `earlier` stands in if Redis has lost the name of a connected user.
    pub fn user_or(self, earlier: User) -> User {
        let is_lost = self.last_seen.is_some() && !self.has_name;
        if is_lost { earlier } else { self.user }
    }

    /// False for an id that has never logged in, or whose data has been erased or has expired.
    pub fn exists(&self) -> bool {
        // The backend can give any id a friend, which stores the id as that user's name.
        self.last_seen.is_some() || self.has_name && *self.user.name != *self.user.id
    }

    /// Whether the user's blocks and settings let the viewer see them. An `invisible` status does not count here.
    pub fn is_visible_to(&self, viewer: &UserId) -> bool {
        !self.hidden_from.contains(viewer)
    }

    /// Whether the user's blocks or settings shut anybody out, so that a new viewer needs a new read.
    pub fn may_hide(&self) -> bool {
        self.may_hide
    }

    /// Whether the viewer may see that the user is online.
    pub fn shows_to(&self, viewer: &UserId) -> bool {
        *viewer == self.user.id || self.own_status != OwnStatus::Invisible && self.is_visible_to(viewer)
    }

    /// The room in which a member of this guild could join the user, or without one, anybody.
    pub fn joinable_room(&self, guild: Option<&GuildId>) -> Option<String> {
        match self.room.as_deref()?.split_once(' ') {
            Some((room, only_for)) => guild.filter(|guild| ***guild == *only_for).map(|_| room.into()),
            None => self.room.clone(),
        }
    }

    pub fn status_for(&self, viewer: &UserId) -> Status {
        if !self.shows_to(viewer) {
            return Status { id: self.user.id.clone(), online: false, last_seen: None };
        }
        self.status()
    }

    pub fn friend_for(&self, viewer: &UserId) -> Friend {
        let Status { id, online, last_seen } = self.status_for(viewer);
        Friend {
            id,
            name: self.user.name.to_string(),
            online,
            last_seen: last_seen.filter(|_| !online),
            status: match (online, &self.own_status) {
                (false, _) => Availability::Offline,
                (true, OwnStatus::Away) => Availability::Away,
                (true, _) => Availability::Online,
            },
            text: if online { self.text.clone() } else { String::new() },
            room: self.joinable_room(None).filter(|_| online),
            party: self.party.clone().filter(|_| online),
        }
    }
}
