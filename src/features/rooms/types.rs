//! The requests, replies and events of rooms. `room.rs`, `fields.rs` and `matches.rs` have the larger ones.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    fields::{Changes, NewRoom},
    room::Room,
    tickets::Ticket,
};
use crate::{
    config::DAY_MS,
    features::seats::LeaveReason,
    protocol::{
        Bucket, Code, Error, ErrorReason, Filter, Location, RoomId, TeamName, UserId,
        input::{Address, Int, Json, Nonce, Password, blank_is_none},
    },
    redis::embedded,
};

/// The room to join, by its id or by its code.
#[derive(Deserialize, JsonSchema)]
pub struct JoinRequest {
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) room: Option<String>,
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) code: Option<String>,
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) password: Option<Password>,
    /// If true, takes a spectator's seat, whatever the room's state.
    pub(super) spectate: Option<bool>,
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) nonce: Option<Nonce>,
}

/// Which rooms would suit the caller.
#[derive(Deserialize, JsonSchema)]
pub struct QuickJoinRequest {
    pub(super) bucket: Bucket,
    pub(super) filter: Option<Filter>,
    /// The room to make if none fits.
    pub(super) create: Option<NewRoom>,
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) nonce: Option<Nonce>,
}

/// What to change about a member. Fields that are left out stay as they are.
#[derive(Deserialize, JsonSchema)]
pub struct MemberChanges {
    pub(super) ready: Option<bool>,
    pub(super) data: Option<Json<256>>,
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) team: Option<TeamName>,
    /// The member to change, if not the caller.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) user: Option<UserId>,
}

/// Another member of the caller's room.
#[derive(Deserialize, JsonSchema)]
pub struct Target {
    pub(super) user: UserId,
}

/// The caller's room after an op.
#[derive(Serialize, JsonSchema)]
pub struct InRoom<'a> {
    /// Null only when a request is repeated after the caller's seat has ended.
    pub(super) room: Option<&'a Room>,
}

/// The caller's room, and their ticket while its match is playing.
#[derive(Default, Serialize, JsonSchema)]
pub struct Place<'a> {
    pub(super) room: Option<&'a Room>,
    pub(super) ticket: Option<Ticket>,
}

/// The events of the user's own room.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum Event<'a> {
    #[serde(rename = "room.state")]
    State {
        #[schemars(with = "Room")]
        room: &'a Option<Room>,
    },
    #[serde(rename = "room.left")]
    Left { room: &'a RoomId, reason: LeaveReason },
    #[serde(rename = "room.ticket")]
    Ticket(&'a Ticket),
}

/// What a game server's room has beyond a player's.
#[derive(Deserialize, JsonSchema)]
pub struct Server {
    /// The room ends this long after it was last created or updated. 60,000 until it is set.
    pub(super) ttl_ms: Option<Int<100, { DAY_MS / 24 }>>,
    /// The game server's address. With one, `room.start` sends the players there at once, and the room never waits in
    /// `starting`.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) address: Option<Address>,
}

/// A room that a game server offers. It has no members at first, and lasts while the backend renews it.
#[derive(Deserialize, JsonSchema)]
pub struct ServerRoom {
    #[serde(flatten)]
    pub room: NewRoom,
    #[serde(flatten)]
    pub server: Server,
}

/// The backend's changes to a room. Fields that are left out stay as they are.
#[derive(Deserialize, JsonSchema)]
pub struct ServerChanges {
    #[serde(flatten)]
    pub room: Changes,
    #[serde(flatten)]
    pub server: Server,
}

/// The room that a request read or changed.
#[derive(Serialize, JsonSchema)]
pub struct RoomAnswer {
    pub(super) room: Room,
}

/// The room in which a user has a seat.
#[derive(Serialize, JsonSchema)]
pub struct UserRoom {
    /// Null if they have no seat, or wait in a queue.
    pub(super) room: Option<Room>,
}

/// A page of rooms, whether or not they can be joined.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct RoomPage {
    #[serde(default)]
    pub(super) rooms: Vec<Room>,
    /// The `cursor` for the next page. Null at the end.
    pub(super) next: Option<String>,
}

/// A room, with only those of its fields that the user wrote.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AuthoredRoom {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(default, deserialize_with = "embedded", skip_serializing_if = "Option::is_none")]
    meta: Option<Value>,
    #[serde(default, deserialize_with = "embedded", skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
    #[serde(default, deserialize_with = "Location::stored", skip_serializing_if = "Option::is_none")]
    location: Option<Location>,
}

pub fn no_such_room() -> Error {
    Code::NotFound.because("there is no such room").reason(ErrorReason::NoSuchRoom)
}
