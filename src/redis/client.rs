//! The state that a node's calls, subscriptions and connections to Redis share.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering},
};

use arc_swap::{ArcSwap, ArcSwapOption};
use tokio::{
    sync::{Notify, watch},
    time::Instant,
};

use super::{
    channels::Channels,
    connector::Connector,
    key_prefix::{KeyPrefix, USER_SHARDS, shard_of},
    partitions::Partitions,
    primary::Routes,
};
use crate::{clock, runtime::Supervisor, telemetry::Metrics};

pub struct Redis {
    /// The setting `redis.prefix`.
    pub(super) namespace: String,
    pub(super) user_shards: Vec<KeyPrefix>,
    pub(super) connector: Connector,
    pub(super) routes: ArcSwap<Routes>,
    /// Notified when something suggests that the routes are out of date.
    pub(super) rediscover: Notify,
    /// When the latest finished attempt at discovery began. Closed once the routes can never change.
    pub(super) discovered: watch::Receiver<Instant>,
    pub(super) channels: Channels,
    pub(super) format_checked: AtomicBool,
    pub(super) allows_eviction: bool,
    /// Set once a server that looks like a single one has refused a script that spans slots.
    pub(super) hides_slots: AtomicBool,
    pub partitions: Partitions,
    pub(super) named_database: ArcSwapOption<String>,
    pub(super) lost_links: AtomicU64,
    pub(super) started: Instant,
    /// How far Redis's clock is ahead of this machine's.
    pub(super) clock_offset_ms: AtomicI64,
    pub(super) metrics: Arc<Metrics>,
    pub(super) supervisor: Supervisor,
}

impl Redis {
    /// For the tasks that serve this Redis's calls and subscriptions.
    pub fn supervisor(&self) -> &Supervisor {
        &self.supervisor
    }

    /// `tag` must hold no braces, which every id that becomes a tag is checked for.
    pub fn prefix(&self, tag: &str) -> KeyPrefix {
        KeyPrefix::new(&self.namespace, tag)
    }

    /// As [`Redis::prefix`], for one that has lasting data.
    pub fn partition(&self, tag: &str) -> KeyPrefix {
        KeyPrefix::partition(&self.namespace, tag)
    }

    /// The database that Redis named when [`Redis::check_format`] looked.
    pub fn named_database(&self) -> Option<Arc<String>> {
        self.named_database.load_full()
    }

    /// None for a name outside this deployment's prefix.
    pub(super) fn prefix_named(&self, name: &str) -> Option<KeyPrefix> {
        let (tag, _) = name.strip_prefix(&self.namespace)?.strip_prefix(":{")?.split_once('}')?;
        Some(KeyPrefix { name: name.into(), ..self.prefix(tag) })
    }

    /// Where a user's own data is.
    pub fn shard(&self, user: &str) -> KeyPrefix {
        self.user_shards[shard_of(user, USER_SHARDS)].clone()
    }

    pub fn shards(&self) -> impl Iterator<Item = KeyPrefix> {
        self.user_shards.iter().cloned()
    }

    /// Redis's time, without asking it.
    pub fn now_ms(&self) -> u64 {
        clock::unix_ms().saturating_add_signed(self.clock_offset_ms.load(Ordering::Relaxed))
    }

    /// Rises when a primary is replaced or a connection to one is lost, after which Redis may have older data.
    pub fn lost_links(&self) -> u64 {
        self.lost_links.load(Ordering::Relaxed)
    }

    pub fn is_clustered(&self) -> bool {
        self.routes.load().clustered
    }

    /// Returns once discovery has run again, and has dropped any primary that it found replaced.
    pub(super) async fn confirm_routes(&self) {
        let asked = Instant::now();
        self.rediscover.notify_one();
        self.discovered.clone().wait_for(|began| *began >= asked).await.ok();
    }

    /// Closes the connections, so that a Redis which stops next is not reported as a fault.
    pub fn close(&self) {
        self.routes.load().close();
    }

    /// Whether every primary takes commands and delivers publishes.
    pub fn is_ready(&self) -> bool {
        self.format_checked.load(Ordering::Relaxed) && self.routes.load().are_working()
    }
}
