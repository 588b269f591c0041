//! A room as its members and the backend see it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::matches::MatchId;
use crate::{
    features::{
        lobby::{Listing, Phase},
        seats::Member,
    },
    protocol::{GuildId, JoinCode, TeamName, UserId},
    redis::embedded,
};

/// A room with its members, as those members and the backend see it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Room {
    #[serde(flatten)]
    pub listing: Listing,
    /// Rises with every change.
    pub version: u64,
    pub visibility: Visibility,
    /// The id of the guild whose members alone can join it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub guild: Option<GuildId>,
    /// Nobody can join a locked room, except a player who comes back to its match.
    pub locked: bool,
    /// Lets a player join with `room.join`, even if the room is private.
    pub code: JoinCode,
    /// Any JSON that the host has set.
    #[serde(default, deserialize_with = "embedded")]
    pub data: Value,
    /// The fewest members with whom a match can start.
    pub min_players: u64,
    /// Whether new players can join while a match is playing.
    #[serde(default)]
    pub late_join: bool,
    /// How many spectators it has seats for, beside its `capacity`.
    #[serde(default)]
    pub spectator_seats: u64,
    /// Each team's size, by name. Null in a room without teams.
    #[serde(serialize_with = "sizes_by_name")]
    #[schemars(with = "Option<std::collections::HashMap<String, u64>>")]
    pub teams: Option<Vec<Team>>,
    /// The id of the match that is starting or playing.
    #[serde(rename = "match")]
    pub match_id: Option<MatchId>,
    /// True while a player runs the match, which is when `room.finish` can end it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub player_hosted: bool,
    /// True while the match is played through the relay.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub relay: bool,
    /// True while the queue that made the match fills its free seats.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub backfill: bool,
    /// Some user has been connected to two nodes at once, so the members alone do not show which nodes need the relay.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub has_seat_on_two_nodes: bool,
    /// Where its match is played. Only a ticket shows that.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub(super) address: Option<String>,
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub(super) has_shared_state: bool,
    /// In order of joining.
    #[serde(default)]
    pub members: Vec<Member>,
    /// In order of joining. They are not among the `members`, nor counted in `players`.
    #[serde(default)]
    pub spectators: Vec<Spectator>,
    /// Left out where no player wrote any.
    #[serde(default, skip_serializing_if = "Authors::is_empty")]
    pub authors: Authors,
}

/// The players who wrote a room's fields, and whose erasure clears them.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RoomAuthors")]
pub struct Authors {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<UserId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    meta: Option<UserId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<UserId>,
}

/// Somebody who watches a room, and takes no part in its matches.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Spectator {
    pub id: UserId,
    pub name: String,
    /// False while the seat is kept for a spectator who has lost their connection.
    pub connected: bool,
}

/// A `public` room is in its bucket's list. A `private` room can be joined only with its code or an invitation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    #[default]
    Public,
    Private,
}

/// Teams are stored in a list, since a Lua table would lose their order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Team {
    pub name: TeamName,
    pub size: u64,
}

impl Room {
    /// Whether anybody could join as a player, or anybody of its `guild`.
    pub fn is_open(&self) -> bool {
        let has_seat = self.listing.players < self.listing.capacity;
        let state = self.listing.state;
        let takes_players = state == Phase::Waiting || state == Phase::Playing && self.late_join;
        has_seat && takes_players && self.visibility == Visibility::Public && !self.locked
    }
}

impl Authors {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn sizes_by_name<S: Serializer>(teams: &Option<Vec<Team>>, out: S) -> Result<S::Ok, S::Error> {
    match teams {
        Some(teams) => out.collect_map(teams.iter().map(|team| (&team.name, team.size))),
        None => out.serialize_none(),
    }
}
