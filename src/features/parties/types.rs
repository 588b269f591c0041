//! The requests, replies and events of parties.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    features::seats::LeaveReason,
    protocol::{JoinCode, Preferences, RoomId, UserId, input::blank_is_none},
};

/// How a new party begins.
#[derive(Deserialize, JsonSchema)]
pub struct NewParty {
    /// If true, the members' friends may join without an invitation.
    pub(super) open: Option<bool>,
}

/// What to change about a party. Fields that are left out stay as they are.
#[derive(Deserialize, JsonSchema)]
pub struct PartyChanges {
    /// Whether the members' friends may join without an invitation.
    pub(super) open: Option<bool>,
    /// True gives the party a new code in place of any that it has, and false leaves it without one.
    pub(super) code: Option<bool>,
}

/// The party to join. Give one of the three fields.
#[derive(Deserialize, JsonSchema)]
pub struct JoinRequest {
    /// The party's id, from the `party.invite` item or from a friend's `party`.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) party: Option<String>,
    /// The party's code, as the player typed it.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) code: Option<String>,
    /// A friend who is in an open party.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) user: Option<UserId>,
}

/// Players who follow their leader into rooms and queues.
#[derive(Serialize, JsonSchema)]
pub struct Party {
    /// Its chat is the channel `party:<id>`.
    pub(super) id: RoomId,
    /// Rises with every change.
    pub(super) version: u64,
    pub(super) leader: UserId,
    pub(super) capacity: u64,
    /// Whether the members' friends may join without an invitation.
    pub(super) open: bool,
    /// Lets in anybody who has it. Null unless the leader has asked for one with `party.update`.
    pub(super) code: Option<JoinCode>,
    /// In order of joining.
    pub(super) members: Vec<PartyMember>,
}

/// A player in a party.
#[derive(Serialize, JsonSchema)]
pub struct PartyMember {
    pub id: UserId,
    pub name: String,
    /// False while their place is kept for a player who has lost their connection.
    pub connected: bool,
    #[serde(flatten)]
    pub preferences: Preferences,
}

/// The party that a user is in.
#[derive(Serialize, JsonSchema)]
pub struct InParty {
    /// Null if they are in none.
    pub party: Option<Party>,
}

/// The events of the user's own party.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum Event<'a> {
    #[serde(rename = "party.state")]
    State {
        #[schemars(with = "Party")]
        party: Option<Party>,
    },
    #[serde(rename = "party.left")]
    Left { party: &'a RoomId, reason: LeaveReason },
}
