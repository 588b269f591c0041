//! An event as a script stores it, and as the backend gets it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    features::{digest, rooms::Room, stored::embedded},
    protocol::Result,
    store::decode,
};

/// The body of a webhook request.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Event {
    /// `room.created`, `room.starting`, `room.started`, `room.finished` or `room.ended`.
    #[serde(rename = "type")]
    pub kind: String,
    /// When the change was made, in Unix milliseconds.
    pub timestamp: u64,
    pub data: EventData,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct EventData {
    pub room: Room,
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    match_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(default, deserialize_with = "embedded", skip_serializing_if = "Option::is_none")]
    result: Option<Value>,
}

impl Event {
    pub fn read(stored: &str) -> Result<Self> {
        decode(stored.as_bytes())
    }

    /// The same on every attempt and replay, since no two changes of a room share a version.
    pub fn id(&self) -> String {
        let room = &self.data.room;
        format!("evt_{}", digest(&[&self.kind, &room.listing.id, &room.version.to_string()]))
    }
}
