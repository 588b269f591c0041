//! The webhook's events about rooms. Scripts queue them in the room's bucket.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{matches::RosterEntry, room::Room};
use crate::{
    config::{Config, DAY_MS},
    features::ratings::RatingChange,
    protocol::RoomId,
    redis::embedded,
    webhooks::{EventData, EventType, EventTypes, Expiry, Storage},
};

/// The data of the events whose type starts with `room.`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RoomChange {
    room: Room,
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    match_id: Option<String>,
    /// On the `room.starting` of a match that a queue made, and not on that of a rematch.
    #[serde(skip_serializing_if = "Option::is_none")]
    queue: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// On `room.finished`: the result that your backend posted.
    #[serde(default, deserialize_with = "embedded", skip_serializing_if = "Option::is_none")]
    result: Option<Value>,
    /// On `room.finished`: the result that the host gave to `room.finish`. A modified client can claim anything.
    #[serde(default, deserialize_with = "embedded", skip_serializing_if = "Option::is_none")]
    host_result: Option<Value>,
    /// The id of the player who gave `host_result`.
    #[serde(skip_serializing_if = "Option::is_none")]
    host_result_by: Option<String>,
    /// On `room.joined`: the ids of the members who are new to the match.
    #[serde(skip_serializing_if = "Option::is_none")]
    users: Option<Vec<String>>,
    /// On `room.finished`: the places that your backend posted.
    #[serde(default, deserialize_with = "embedded", skip_serializing_if = "Option::is_none")]
    ranks: Option<BTreeMap<String, u64>>,
    /// On the `room.finished` of a rated match: how each player's rating moves, by id.
    #[serde(default, deserialize_with = "embedded", skip_serializing_if = "Option::is_none")]
    ratings: Option<BTreeMap<String, RatingChange>>,
    /// The players with whom the match started, and then those who joined late. On `room.finished`, and on the
    /// `room.starting` and `room.joined` of a match that a queue made.
    #[serde(skip_serializing_if = "Option::is_none")]
    roster: Option<Vec<RosterEntry>>,
    /// True on a `room.finished` whose result came after the match had ended in another way.
    #[serde(skip_serializing_if = "Option::is_none")]
    late: Option<bool>,
}

impl EventData for RoomChange {
    /// No two changes of a room share a version.
    fn subject(&self) -> [String; 2] {
        if self.late.is_some() {
            // A room that has ended has no versions to tell its matches' late results apart.
            return ["late".into(), self.match_id.clone().unwrap_or_default()];
        }
        [self.room.listing.id.to_string(), self.room.version.to_string()]
    }

    fn room(&self) -> Option<&RoomId> {
        Some(&self.room.listing.id)
    }

    /// A late result's roster comes from the record of an ended match, which lasts a day and which no erasure finds.
    fn age_ms(&self) -> u64 {
        if self.late == Some(true) { DAY_MS } else { 0 }
    }
}

pub fn register_events(config: &Config, types: &mut EventTypes) {
    let routine = |name| EventType { name, storage: Storage::Bucket, is_result: false, expiry: None };
    let expiry = Expiry { after_ms: config.rooms.start_timeout_ms, reason: "its match has timed out by then" };
    for event_type in [
        routine("room.created"),
        EventType { expiry: Some(expiry), ..routine("room.starting") },
        routine("room.started"),
        routine("room.joined"),
        EventType { is_result: true, ..routine("room.finished") },
        routine("room.ended"),
    ] {
        types.register::<RoomChange>(event_type);
    }
}
