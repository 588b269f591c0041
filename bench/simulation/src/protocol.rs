//! Stands in for the part of lobbyd's `protocol` that the planner uses.

pub const MAX_ROLES: usize = 8;

pub type UserId = String;
/// An entry's id is the index of its player.
pub type RoomId = usize;
