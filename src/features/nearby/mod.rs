//! Who and what is near: players, rooms and the backend's places. `docs/internals/nearby.md` explains the index.

mod entry;
mod index;
mod personal_data;
mod places;
mod rooms;
mod scripts;
mod search;
mod service;
mod types;
mod users;
mod worker;

pub use service::Nearby;
pub use types::{
    Circle, NearbyPlaces, NearbyRooms, NearbyUsers, NewLocation, NewPlace, Origin, PlaceAnswer, PlacePage, RoomSearch,
};
