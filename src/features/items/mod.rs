//! Items: each player's counts, and the ledger that they add up to. Both are written straight to the database.
//!
//! Every change goes through an [`ItemTransaction`]. `rewards` has the features that are built on it.

mod announcements;
mod flows;
mod grant_queue;
mod ledger;
mod personal_data;
mod sender;
mod service;
mod tables;
mod transaction;
mod types;
mod webhook;

pub use flows::reset_flows;
pub use ledger::unbalanced_counts;
pub use personal_data::{drop_items, erase_items_until, is_ledger_long, move_items, owns_items, shorten_ledger};
pub use sender::ItemEvent;
pub use service::Items;
pub use tables::{ITEMS, LEDGER};
pub use transaction::{Grant, ItemTransaction};
pub use types::{Catalog, Entry, Flows, GivenAmounts, Inventory, ItemChanges, LedgerPage, Source};
pub use webhook::{LedgerEntry, PostEntries};
