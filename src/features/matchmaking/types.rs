//! The requests, replies and events of matchmaking.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    config::Queue,
    features::rooms::MatchId,
    protocol::{QueueName, RoleName, RoomId, UserId, input::Object},
};

/// The queue in which the caller waits.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct OfQueue {
    pub(super) queue: QueueName,
}

/// The queue to wait in.
#[derive(Deserialize, JsonSchema)]
pub struct JoinRequest {
    pub(super) queue: QueueName,
    /// A value for each of the queue's attributes.
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    pub(super) attributes: Option<Object<Map<String, Value>>>,
}

/// The game's queues.
#[derive(Serialize, JsonSchema)]
pub struct QueueList {
    pub(super) queues: Vec<QueueInfo>,
}

/// A queue's settings, and how many wait in it.
#[derive(Serialize, JsonSchema)]
pub struct QueueInfo {
    name: String,
    /// Each team's size, by name.
    teams: BTreeMap<String, u64>,
    /// The players of a match have the same value for each of these.
    attributes: Vec<String>,
    /// The values allowed, for each attribute that limits them.
    values: BTreeMap<String, Vec<String>>,
    /// The fewest players with whom a match can start. Null if every seat must be filled.
    min_players: Option<u64>,
    /// The seats of each role in each team. Empty in a queue without roles.
    roles: BTreeMap<String, u64>,
    /// The regions for which `queue.join` takes a latency.
    regions: Vec<String>,
    /// The name of the rating that its matches move, for `rating.get`.
    rating: Option<String>,
    /// Whether a player may be put into a match that is in play.
    backfill: bool,
    /// How long players have to accept a match. 0 if a match needs no accepting.
    accept_ms: u64,
    /// The entries that can be matched now. A party is one entry.
    waiting: u64,
    /// The players in those entries.
    players: u64,
    /// How long a player who joins now can expect to wait. Null if the queue has made no match for an hour.
    estimated_wait_ms: Option<u64>,
}

impl QueueInfo {
    pub fn new(name: &QueueName, queue: &Queue, waiting: u64, players: u64, estimated_wait_ms: Option<u64>) -> Self {
        let values = queue.attributes.iter().filter_map(|name| Some((name.to_string(), queue.allowed(name)?.to_vec())));
        Self {
            name: name.to_string(),
            teams: queue.teams.iter().map(|(team, size)| (team.to_string(), *size)).collect(),
            attributes: queue.attributes.iter().map(ToString::to_string).collect(),
            values: values.collect(),
            min_players: queue.least_team_size().map(|size| size * queue.teams.len() as u64),
            roles: queue.roles.iter().map(|(role, seats)| (role.to_string(), *seats)).collect(),
            regions: queue.regions.iter().map(ToString::to_string).collect(),
            rating: queue.rating.as_ref().map(ToString::to_string),
            backfill: queue.backfill,
            accept_ms: queue.accept_ms,
            waiting,
            players,
            estimated_wait_ms,
        }
    }
}

/// A player or a party that waits in a queue.
#[derive(Serialize, JsonSchema)]
pub struct QueueEntry {
    pub(super) queue: QueueName,
    /// Rises with every change.
    pub(super) version: u64,
    /// When it joined the queue.
    pub(super) since: u64,
    pub(super) attributes: BTreeMap<String, String>,
    pub(super) members: Vec<QueueMember>,
    /// While a match is on offer, the time by which every member must accept it.
    pub(super) accept_by: Option<u64>,
}

/// A player in a queue entry.
#[derive(Serialize, JsonSchema)]
pub struct QueueMember {
    pub id: UserId,
    pub name: String,
    pub connected: bool,
    /// Whether they have accepted the match on offer.
    pub accepted: bool,
    /// The roles that they will play, first choice first. Empty if any will do.
    pub roles: Vec<RoleName>,
}

/// A match that has been made, or offered to its players.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MadeMatch {
    /// If the players must accept, the room exists only once they have.
    room: RoomId,
    #[serde(rename = "match")]
    match_id: MatchId,
    /// The time by which they must accept. Null if the queue does not ask them.
    accept_by: Option<u64>,
}

/// A user's entry in a queue.
#[derive(Serialize, JsonSchema)]
pub struct InQueue {
    /// Null if they wait in no queue.
    pub entry: Option<QueueEntry>,
}

/// Why a player's wait in a queue ended. If one member of a party ends the wait, it ends for the whole party.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum QueueOutcome {
    Matched,
    Left,
    Timeout,
    Kicked,
    Unaccepted,
    Closed,
}

/// The events of the user's own queue entry.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum Event {
    #[serde(rename = "queue.state")]
    State {
        #[schemars(with = "QueueEntry")]
        entry: Option<QueueEntry>,
    },
    #[serde(rename = "queue.left")]
    Left { queue: QueueName, reason: QueueOutcome },
}
