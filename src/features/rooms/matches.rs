//! A match: one game that the members of a room play together.
//!
//! In Redis a match has a record of its own (`lua/rooms/lib/match_record.lua`). The record outlives the players' seats
//! and even the room, so the backend can always post the result.

use std::{collections::BTreeMap, ops::Deref};

use schemars::{JsonSchema, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    features::seats::Member,
    protocol::{
        RoomId,
        input::{Address, Int, Json, Object, blank_is_none},
        schemas::inline_schema,
    },
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MatchId(String);

inline_schema!(for MatchId = json_schema!({"type": "string"}));

impl MatchId {
    pub fn random() -> Self {
        Self(hex::encode(rand::random::<[u8; 12]>()))
    }
}

impl Deref for MatchId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// The match that a room is in.
pub struct Match<'a> {
    pub id: &'a MatchId,
    pub room: &'a RoomId,
    pub stage: Stage<'a>,
    /// The players who have seats now, and the spectators.
    pub seats: &'a [Member],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage<'a> {
    /// The backend has yet to assign a game server.
    Starting,
    Playing {
        address: &'a str,
    },
    /// Playing, through lobbyd's relay.
    Relayed,
}

/// How a match ended, as the metrics count it.
#[derive(Clone, Copy, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Ending {
    /// The backend posted its result.
    Finished,
    /// The player who ran it ended it.
    Host,
    Timeout,
    /// It was called off before it had a server.
    Unassigned,
    /// Its game server stopped renewing its place in a pool.
    #[serde(rename = "server_lost")]
    #[strum(serialize = "server_lost")]
    ServerLost,
    /// A result came after it had ended in another way.
    Late,
}

/// How a player spoilt a queue's match: they `declined` it or let its offer run out, `dodged` it by leaving while it was
/// starting, or `deserted` it in play.
#[derive(Clone, Copy, Serialize, Deserialize, strum::IntoStaticStr, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Offence {
    Declined,
    Dodged,
    Deserted,
}

/// A player of a match.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RosterEntry {
    pub(super) id: String,
    name: String,
    pub(super) team: Option<String>,
    /// Whether they left, were removed or lost their seat, and had not come back by the end.
    pub(super) left: bool,
    /// True if they came back to the match after being out of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    rejoined: Option<bool>,
    /// If a queue with roles made the match.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    /// The rating by which a queue matched them.
    #[serde(skip_serializing_if = "Option::is_none")]
    rating: Option<f64>,
    /// The id of the party with which they queued.
    #[serde(skip_serializing_if = "Option::is_none")]
    party: Option<String>,
    /// True if they entered a queue's match after it had begun.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) substitute: Option<bool>,
    /// True if they left a queue's match by choice, or your backend said that they deserted, and have not come back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) deserted: Option<bool>,
}

/// Whether a match should get substitutes.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Backfill {
    #[serde(rename = "match")]
    match_id: MatchId,
    /// True has the queue fill the match's free seats, now and whenever a player leaves. False stops that.
    enabled: bool,
}

/// How the host starts a match.
#[derive(Deserialize, JsonSchema)]
pub struct Start {
    /// Where a player runs the match. Without this or `relay`, the backend is asked for a game server.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) address: Option<Address>,
    /// The match is played through `relay.send` and the shared state, and needs no address.
    pub(super) relay: Option<bool>,
}

/// How the host ends a match.
#[derive(Deserialize, JsonSchema)]
pub struct Finish {
    /// Any JSON of at most 16 KiB. Every player of the match gets it in `match.result`.
    pub(super) result: Option<Json<16_384>>,
}

/// The game server for a match that is starting.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Assignment {
    #[serde(rename = "match")]
    match_id: MatchId,
    /// Where the players connect. lobbyd passes it on as it is.
    address: Address,
}

/// The match that has ended, and its result.
// Jobs store this as JSON.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    #[serde(rename = "match")]
    pub match_id: MatchId,
    /// Any JSON of at most 16 KiB, for the webhook and for the match's players.
    result: Option<Json<16_384>>,
    /// Each team's place: 1 wins, and equal places draw. In a match with one team, each player's place by id. Without
    /// it, no rating moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ranks: Option<Object<Ranks>>,
}

pub type Ranks = BTreeMap<String, Int<1, 1000>>;

impl Outcome {
    pub(super) fn ranks(&self) -> Option<&Ranks> {
        self.ranks.as_deref().filter(|ranks| !ranks.is_empty())
    }

    /// The result as text, which Lua passes on untouched.
    pub(super) fn result_text(&self) -> Option<String> {
        self.result.as_ref().map(|Json(result)| Value::to_string(result))
    }
}
