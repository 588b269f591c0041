//! Matchmaking: players wait in a queue, and a matcher puts them in a room together.
//!
//! A queue entry is a kind of group in `seats`. It takes the same category as a room, so nobody waits and plays at
//! once. A queue's bucket holds both its entries and its matches' rooms, so that one script can turn entries into a
//! room.

mod external;
mod join;
mod kind;
mod leave;
mod maker;
mod matcher;
mod penalties;
mod plan;
mod pool;
mod queues;
mod scripts;
mod service;
mod snapshot;
mod summary;
mod terms;
mod trouble;
mod types;
mod vacancies;
mod waiting;
mod waits;

pub use external::{EntryPage, Proposal};
pub use kind::QueueKind;
pub use penalties::{Penalties, Penalty, QueuePenalized, register_events};
pub use service::Matchmaking;
pub use snapshot::entry_in;
pub use types::{Event, InQueue, JoinRequest, MadeMatch, OfQueue, QueueEntry, QueueList};
pub use waits::QueueWaits;
