//! Parties: friends who stay together from one room or queue to the next. A party is a kind of group in `seats`.
//!
//! Parties have a category of their own, so a user can be in a party and a room at once. Their buckets are numbered
//! shards.

mod join;
mod kind;
mod lookup;
mod scripts;
mod service;
mod snapshot;
mod types;

pub use kind::PartyKind;
pub use lookup::PartyReader;
pub use service::{Parties, open_party_of};
pub use snapshot::party_in;
pub use types::{Event, InParty, JoinRequest, NewParty, Party, PartyChanges};
