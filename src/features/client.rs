//! A connection that has said hello: who it is, what it may read, and the channels that this entitles it to.

use std::{any::Any, net::IpAddr, sync::Arc};

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use crate::{
    auth::{Claims, Identity},
    delivery::{Outbox, log::Reading},
    protocol::{Channel, Close, RoomId, TeamName, User},
};

pub struct Client {
    pub user: User,
    /// What limits by address count by.
    pub address: IpAddr,
    pub outbox: Arc<Outbox>,
    /// The user's latest revocation when they said hello; a later one ends this connection.
    revoked_before: u64,
    state: Mutex<State>,
}

/// Feeds change this from their own tasks, so that access ends at once, whatever the connection is waiting for.
pub struct State {
    pub claims: Claims,
    grants: Box<[Grant]>,
    /// Whether `hello` has been answered, before which no event is sent.
    pub welcomed: bool,
    pub seat: Option<Box<Seat>>,
    pub channels: Vec<(Channel, Reading)>,
}

/// The backend's word on a group, which outranks any earlier token's.
#[derive(Clone, Deserialize)]
pub struct Grant {
    group: String,
    member: bool,
    at: u64,
}

/// What this connection has been told of its user's room.
pub struct Seat {
    pub room: RoomId,
    pub version: u64,
    pub team: Option<TeamName>,
    pub ticketed_match: Option<String>,
    /// Keeps the room's feed running.
    pub _following: Box<dyn Any + Send>,
}

#[derive(Serialize)]
#[serde(tag = "ev", rename = "chat.left")]
struct ChatLeft<'a> {
    channel: &'a Channel,
    reason: &'a str,
}

impl Client {
    pub fn new(identity: Identity, revoked_before: u64, address: IpAddr, outbox: &Arc<Outbox>) -> Arc<Self> {
        let state = State {
            claims: identity.claims,
            grants: Box::default(),
            welcomed: false,
            seat: None,
            channels: Vec::new(),
        };
        Arc::new(Self {
            user: identity.user,
            address,
            outbox: outbox.clone(),
            revoked_before,
            state: Mutex::new(state),
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn room(&self) -> Option<RoomId> {
        self.state().seat.as_ref().map(|seat| seat.room.clone())
    }

    pub fn set_claims(&self, claims: Claims) {
        let mut state = self.state();
        state.claims = claims;
        state.leave_forbidden_channels(&self.outbox, "removed");
    }

    pub fn obey_backend(&self, revoked: u64, grants: &[Grant]) {
        if revoked > self.revoked_before {
            self.outbox.close(Close::Revoked);
        }
        let mut state = self.state();
        state.grants = grants.into();
        state.leave_forbidden_channels(&self.outbox, "removed");
    }

    /// Whether the socket was closed for the user to move to another node, where they are expected at once.
    pub fn is_moving(&self) -> bool {
        self.outbox.close_reason() == Some(Close::Draining)
    }

    /// Lets go of every feed at once, whoever still holds the client.
    pub fn disconnect(&self) {
        let mut state = self.state();
        (state.welcomed, state.seat, state.channels) = (false, None, Vec::new());
    }
}

impl State {
    pub fn is_in_group(&self, group: &str) -> bool {
        let issued = self.claims.issued_ms.unwrap_or(0);
        let grant = self.grants.iter().find(|grant| grant.group == group && grant.at >= issued);
        grant.map_or_else(|| self.claims.groups.iter().any(|name| name == group), |grant| grant.member)
    }

    pub fn may_read(&self, channel: &Channel) -> bool {
        let seat = self.seat.as_ref().filter(|seat| Some(&seat.room) == channel.room());
        match channel {
            Channel::Public(_) | Channel::System(_) => true,
            Channel::Group(name) => self.is_in_group(name),
            Channel::Room(_) => seat.is_some(),
            Channel::Team(_, team) => seat.is_some_and(|seat| seat.team.as_ref() == Some(team)),
            Channel::Nobodys(_) => false,
        }
    }

    pub fn leave_forbidden_channels(&mut self, outbox: &Arc<Outbox>, reason: &str) {
        while let Some(index) = self.channels.iter().position(|(channel, _)| !self.may_read(channel)) {
            let (channel, reading) = self.channels.swap_remove(index);
            drop(reading);
            outbox.send(&ChatLeft { channel: &channel, reason });
        }
    }
}
