//! Which channels a connection may read.

use std::sync::Arc;

use serde::Deserialize;

use super::restrictions::{GuildMembership, Restrictions};
use crate::{
    auth::Claims,
    protocol::{Channel, RoomId, TeamName, UserId},
};

/// The backend has added the user to a group, or removed them. This overrides every token that was issued earlier.
#[derive(Clone, Deserialize)]
pub struct Grant {
    pub group: String,
    member: bool,
    at: u64,
}

pub fn is_in_group(claims: &Claims, grants: &[Grant], group: &str) -> bool {
    let issued = claims.issued_ms.filter(|_| !claims.ignores_groups).unwrap_or(0);
    let grant = grants.iter().find(|grant| grant.group == group && grant.at >= issued);
    grant.map_or_else(|| claims.groups.iter().any(|name| name == group), |grant| grant.member)
}

/// A user can hold one seat in each category.
#[derive(Clone, Copy)]
pub enum SeatCategory {
    /// A seat in a room, or an entry in a queue.
    Room,
    Party,
}

/// The channels that a seat opens to its user.
#[derive(Clone, PartialEq)]
pub struct SeatAccess {
    /// The room or party. None for an entry in a queue, which has no channel.
    pub room: Option<RoomId>,
    pub team: Option<TeamName>,
}

/// Everything that decides what a connection may do.
pub(super) struct Access {
    pub claims: Claims,
    extra: Option<Box<Extra>>,
}

/// The parts that most connections lack. They are boxed so that an idle connection stays small.
#[derive(Default)]
struct Extra {
    grants: Box<[Grant]>,
    restrictions: Option<Arc<Restrictions>>,
    /// Indexed by [`SeatCategory`].
    seats: [Option<SeatAccess>; 2],
}

impl Access {
    pub fn new(claims: Claims) -> Self {
        Self { claims, extra: None }
    }

    pub fn restrictions(&self) -> Option<&Arc<Restrictions>> {
        self.extra.as_ref()?.restrictions.as_ref()
    }

    pub fn guild(&self) -> Option<&GuildMembership> {
        self.restrictions()?.guild.as_ref()
    }

    pub fn seat(&self, category: SeatCategory) -> Option<&SeatAccess> {
        self.extra.as_ref()?.seats[category as usize].as_ref()
    }

    pub fn set_seat(&mut self, category: SeatCategory, seat: Option<SeatAccess>) {
        if self.extra.is_some() || seat.is_some() {
            self.extra.get_or_insert_default().seats[category as usize] = seat;
        }
    }

    pub fn set_record(&mut self, grants: &[Grant], restrictions: Option<&Arc<Restrictions>>) {
        if self.extra.is_some() || !grants.is_empty() || restrictions.is_some() {
            let extra = self.extra.get_or_insert_default();
            (extra.grants, extra.restrictions) = (grants.into(), restrictions.cloned());
        }
    }

    /// Keeps only the token's claims.
    pub fn clear(&mut self) {
        self.extra = None;
    }

    pub fn is_in_group(&self, group: &str) -> bool {
        is_in_group(&self.claims, self.extra.as_ref().map_or(&[], |extra| &extra.grants), group)
    }

    pub fn may_read(&self, user: &UserId, channel: &Channel) -> bool {
        let seat_in = |category, room| self.seat(category).filter(|seat| seat.room.as_ref() == Some(room));
        match channel {
            Channel::Public(_) | Channel::System(_) => true,
            Channel::Group(name) => self.is_in_group(name),
            Channel::Guild(guild) => self.guild().is_some_and(|own| own.guild == *guild),
            Channel::Direct(users) => users.contains(user),
            Channel::Room(room) => seat_in(SeatCategory::Room, room).is_some(),
            Channel::Party(party) => seat_in(SeatCategory::Party, party).is_some(),
            Channel::Team(room, team) => {
                seat_in(SeatCategory::Room, room).is_some_and(|seat| seat.team.as_ref() == Some(team))
            }
            Channel::Nonexistent(_) => false,
        }
    }
}
