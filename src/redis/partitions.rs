//! Keeps scripts away from lasting data that Redis may have lost. A partition is a key prefix with such data.
//!
//! The recorder says which version of each partition the database has. Every call of a script that includes
//! `lib/guard` takes that version along, and the script fails if Redis is behind it.

use std::sync::{
    Arc,
    atomic::{AtomicU64, AtomicUsize, Ordering},
};

use dashmap::DashMap;
use parking_lot::RwLock;
use tokio::{sync::Notify, time::Instant};

use super::key_prefix::KeyPrefix;

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    NoDatabase,
    /// This node has no database, and Redis has been given one since it started.
    OthersDatabase,
    /// This node has yet to find that its database is the one that Redis names.
    Unattached,
    Attached,
}

#[derive(Default)]
pub struct Partitions {
    mode: RwLock<Mode>,
    known: DashMap<Arc<str>, Known>,
    /// How many connections for commands have been made. Each may lead to a Redis that has been restored.
    pub(super) links: AtomicU64,
    /// What `links` was when the versions were last read from the database.
    checked_links: AtomicU64,
    /// How many partitions are loading.
    loading: AtomicUsize,
    /// How many calls have found their partition behind the database.
    pub(super) refusals: AtomicU64,
    /// Notified when a call is waiting for the recorder.
    pub wanted: Notify,
}

struct Known {
    version: u64,
    loading_since: Option<Instant>,
}

impl Partitions {
    /// Guarded calls wait while the node is not attached.
    pub fn set_attached(&self, is_attached: bool) {
        *self.mode.write() = if is_attached { Mode::Attached } else { Mode::Unattached };
    }

    pub fn is_unattached(&self) -> bool {
        *self.mode.read() == Mode::Unattached
    }

    /// A node without a database must not start on a Redis that has one. If it was running first, it goes on.
    pub(super) fn note_database_in_redis(&self, is_starting: bool) {
        let mut mode = self.mode.write();
        if *mode == Mode::NoDatabase {
            *mode = if is_starting { Mode::Unattached } else { Mode::OthersDatabase };
            tracing::error!("other nodes record this Redis's data in a database: set database.url on this one too");
        }
    }

    pub fn links(&self) -> u64 {
        self.links.load(Ordering::SeqCst)
    }

    /// The versions were read after this many links had been made. None while the database is away.
    pub fn set_checked(&self, links: Option<u64>) {
        self.checked_links.store(links.unwrap_or(u64::MAX), Ordering::SeqCst);
    }

    pub fn set_version(&self, partition: &KeyPrefix, version: u64) {
        self.known.entry(partition.name.clone()).or_insert(Known { version, loading_since: None }).version = version;
    }

    pub fn set_loading(&self, partition: &KeyPrefix, is_loading: bool) {
        if let Some(mut known) = self.known.get_mut(&partition.name) {
            match (known.loading_since.is_some(), is_loading) {
                (false, true) => drop(self.loading.fetch_add(1, Ordering::SeqCst)),
                (true, false) => drop(self.loading.fetch_sub(1, Ordering::SeqCst)),
                _ => {}
            }
            known.loading_since = is_loading.then(|| known.loading_since.unwrap_or_else(Instant::now));
        }
    }

    pub(super) fn is_any_loading(&self) -> bool {
        self.loading.load(Ordering::SeqCst) > 0
    }

    /// Rises whenever a call finds its partition behind the database.
    pub fn refusals(&self) -> u64 {
        self.refusals.load(Ordering::SeqCst)
    }

    /// A caller waits only for a load that has just begun.
    pub(super) fn loading_since(&self, partition: &KeyPrefix) -> Option<Instant> {
        self.known.get(&partition.name)?.loading_since
    }

    /// The argument for `lib/guard`: Some(None) where there is nothing to check, and None if the call must wait.
    pub(super) fn least_version(&self, prefix: &KeyPrefix) -> Option<Option<u64>> {
        if !prefix.is_partition {
            return Some(None);
        }
        match *self.mode.read() {
            Mode::NoDatabase => Some(None),
            Mode::OthersDatabase => Some(Some(0)),
            Mode::Attached if self.checked_links.load(Ordering::SeqCst) >= self.links() => {
                self.known.get(&prefix.name).map(|known| Some(known.version))
            }
            Mode::Attached | Mode::Unattached => None,
        }
    }
}
