//! The engine under rooms, parties and matchmaking: who has a seat where, and whether they are connected.
//!
//! A *group* is a set of seats, and lives in a *bucket*, whose keys share a slot in Redis. What a group is for is up to
//! its [`Kind`], which supplies its scripts and frames its events. `lua/seats/lib/group.lua` has the layout.
//!
//! A user has at most one seat in each `SeatCategory`: one in a room or a queue, and one in a party. One [`Seats`]
//! serves each category, and [`Seating`] is the pair of them.

mod act;
mod attempt;
mod bucket_rules;
mod buckets;
mod connections;
mod feed;
mod kind;
mod lease;
mod location;
mod location_store;
mod lock;
mod observer;
mod party;
mod refresh;
mod scripts;
mod seating;
mod service;
mod snapshot;
mod store;
mod sweeper;
mod types;

pub use act::SeatOp;
pub use attempt::{Admitted, Attempt, Entered, JoinParams};
pub use bucket_rules::BucketRules;
pub use buckets::Buckets;
pub use kind::{Kind, LeaveEvent, NextSeat, SeatEnd};
pub use lock::{SeatLock, SeatLocks};
pub use observer::{Arrival, OBSERVERS_MARK, Observer};
pub use party::{PartyLookup, PartyMode};
pub use scripts::{
    Act, ActScript, BucketScript, Invite, JoinScript, KindScripts, NewGroup, NoFields, OnMember, group_key,
};
pub use seating::Seating;
pub use service::Seats;
pub use snapshot::{Outline, Snapshot, SnapshotText};
pub use store::Kinds;
pub use types::{LeaveReason, Member, NonceField, OwnRoomFields, PartyMember};

#[cfg(test)]
mod tests;
