//! Tells the game's backend what has come for a player who is offline, so that it can send a push notification.
//!
//! The script that delivers a whisper, an invitation or a friend request also counts it in the recipient's shard, and
//! adds a job. Mail and trades are in the database, so an outbox job counts those. When the user's job falls due, it
//! makes one `user.missed` event of all that was counted. `lua/offline/lib/missed.lua` has the layout.

mod outbox;
mod personal_data;
mod scripts;
mod service;
mod types;

pub use outbox::note_in_transaction;
pub use service::Offline;
pub use types::{MissedEntry, MissedKind, UserMissed};
