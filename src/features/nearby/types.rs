//! What clients and the backend send and get.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    features::{lobby::Listing, rooms::Meta},
    protocol::{Bucket, Filter, Location, PlaceId, UserId, input::Int},
};

/// Ten years.
const LONGEST_TTL_MS: u64 = 315_360_000_000;

/// Where the caller is.
#[derive(Deserialize, JsonSchema)]
pub struct NewLocation {
    /// Null or left out to clear it.
    pub(super) location: Option<Location>,
}

/// How far to search, and for how many.
#[derive(Deserialize, JsonSchema)]
pub struct Circle {
    /// In metres on the globe, and in its units on a map.
    pub radius: f64,
    /// The most to return: 20 by default, and at most the setting `nearby.max_results`.
    pub limit: Option<Int<1>>,
}

/// Where a search starts.
#[derive(Deserialize, JsonSchema)]
pub struct Origin {
    /// The caller's own location if left out. It is not stored.
    pub(super) location: Option<Location>,
}

/// Which rooms to search.
#[derive(Deserialize, JsonSchema)]
pub struct RoomSearch {
    pub(super) bucket: Bucket,
    pub(super) filter: Option<Filter>,
}

/// The players near the caller.
#[derive(Serialize, JsonSchema)]
pub struct NearbyUsers {
    /// Nearest first.
    pub(super) users: Vec<NearbyUser>,
}

/// A player near the caller.
#[derive(Serialize, JsonSchema)]
pub struct NearbyUser {
    pub(super) id: UserId,
    pub(super) name: Arc<str>,
    /// In the units of `radius`. On the globe it is right to about a kilometre, and is 0 for many who are very near.
    pub(super) distance: f64,
}

/// The rooms near a location.
#[derive(Serialize, JsonSchema)]
pub struct NearbyRooms {
    /// Nearest first.
    pub(super) rooms: Vec<NearbyRoom>,
}

/// A room's listing, with its distance.
#[derive(Serialize, JsonSchema)]
pub struct NearbyRoom {
    #[serde(flatten)]
    pub(super) listing: Listing,
    /// In the units of `radius`. On the globe it is right to about a kilometre.
    pub(super) distance: f64,
}

/// The backend's places near a location.
#[derive(Serialize, JsonSchema)]
pub struct NearbyPlaces {
    /// Nearest first.
    pub(super) places: Vec<NearbyPlace>,
}

/// A place, with its distance.
#[derive(Serialize, JsonSchema)]
pub struct NearbyPlace {
    #[serde(flatten)]
    pub(super) place: GamePlace,
    /// In the units of `radius`.
    pub(super) distance: f64,
}

/// Something that the game's backend has put on the globe or on a map, such as an NPC or an event.
#[derive(Serialize, JsonSchema)]
pub struct GamePlace {
    pub(super) id: PlaceId,
    /// Exactly as the backend gave it.
    pub(super) location: Location,
    /// The game's own values.
    pub(super) meta: Map<String, Value>,
    /// When it disappears, in Unix milliseconds. Null if it stays.
    pub(super) expires: Option<u64>,
}

/// A place to store. It replaces any other of the same id.
#[derive(Deserialize, JsonSchema)]
pub struct NewPlace {
    pub(super) location: Location,
    /// At most 512 bytes, which players see.
    pub(super) meta: Option<Meta>,
    /// How long it lasts. Without this, it stays until it is deleted.
    pub(super) ttl_ms: Option<Int<1, LONGEST_TTL_MS>>,
}

/// One place.
#[derive(Serialize, JsonSchema)]
pub struct PlaceAnswer {
    pub(super) place: GamePlace,
}

/// A page of the backend's places.
#[derive(Serialize, JsonSchema)]
pub struct PlacePage {
    /// In order of id. A page may be short before the end.
    pub(super) places: Vec<GamePlace>,
    /// The `cursor` for the next page. Null at the end.
    pub(super) next: Option<String>,
}
