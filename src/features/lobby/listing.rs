//! One room in a list, and how many of them make a page.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    delivery::Row,
    protocol::{
        Bucket, Encoded, Location, PageCursor, RoomId, UserId,
        input::{Int, page_size},
    },
    redis::embedded,
};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 50;
/// Leaves room in a message for its envelope, and for the ids that a delta removes.
const PAGE_BYTES: usize = 52 * 1024;
/// With hosts' ids up to this length and no `spectators_free`, the other fields' limits make 50 listings fit a message.
const SHORT_ID_BYTES: usize = 64;

/// A room as the room list shows it, to players who are not in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Listing {
    pub id: RoomId,
    /// The group of rooms that it is listed in, such as `ranked`.
    pub bucket: Bucket,
    pub name: String,
    /// The host's user id. Null while a game server's room is empty.
    pub host: Option<UserId>,
    /// How many members it has.
    pub players: u64,
    pub capacity: u64,
    /// Its rank in the list, highest first. Fuller rooms and those that changed recently score higher.
    pub score: u64,
    /// In Unix milliseconds.
    pub created: u64,
    pub has_password: bool,
    /// The game's own values, such as the map, which filters can search.
    #[serde(deserialize_with = "embedded")]
    pub meta: Map<String, Value>,
    /// A list shows a room that is `starting` as `playing`.
    #[serde(default)]
    pub state: Phase,
    /// How many seats for spectators are free. Left out if the room has no such seats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spectators_free: Option<u64>,
    /// Only a spectator can enter. Such rooms rank below all others. For searches only.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub(super) watch_only: bool,
    /// The most seats that one team has free. For searches only.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    team_seats: Option<u64>,
    /// For searches only. No client may get it.
    #[serde(default, deserialize_with = "Location::stored", skip_serializing)]
    #[schemars(skip)]
    pub(super) location: Option<Box<Location>>,
}

/// Whether a room is `waiting` for players, `starting` a match that has no server yet, or `playing` a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Waiting,
    Starting,
    Playing,
}

/// A listing as a mirror holds it, for every page and delta that shows it.
pub type SharedListing = Arc<Encoded<Listing>>;

impl Row for Encoded<Listing> {
    fn id(&self) -> &str {
        &self.id
    }
}

impl Listing {
    /// Whether so many players could join together, on one team. Holds are not counted.
    pub fn has_seats_for(&self, party: u64) -> bool {
        self.players + party <= self.capacity && self.team_seats.is_none_or(|seats| party <= seats)
    }

    /// Its place in the order of the list.
    pub fn position(&self) -> PageCursor {
        PageCursor { score: self.score, room: self.id.clone() }
    }
}

pub fn rooms_per_page(limit: Option<Int<1>>) -> usize {
    page_size(limit, DEFAULT_LIMIT, MAX_LIMIT)
}

/// How many of the first `limit` rooms fit in one message.
pub fn page_length(rooms: &[SharedListing], limit: usize) -> usize {
    let rooms = &rooms[..limit.min(rooms.len())];
    let has_short_host = |room: &Listing| room.host.as_ref().is_none_or(|host| host.len() <= SHORT_ID_BYTES);
    if rooms.iter().all(|room| has_short_host(room) && room.spectators_free.is_none()) {
        return rooms.len();
    }
    let mut bytes = 0;
    let fits = |room: &&SharedListing| {
        bytes += room.json().get().len();
        bytes <= PAGE_BYTES
    };
    rooms.iter().take_while(fits).count()
}
