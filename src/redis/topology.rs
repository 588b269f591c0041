//! Follows the primaries as they change, and keeps two connections to each.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering},
    },
    time::Duration,
};

use arc_swap::{ArcSwap, ArcSwapOption};
use futures::FutureExt;
use tokio::{
    sync::{Mutex, Notify, watch},
    time::{Instant, sleep, timeout},
};

use super::{
    channels::Channels,
    client::Redis,
    command_link::keep_connected,
    connector::{Address, Connector},
    discovery::{Discovery, Layout},
    fault_log::FaultLog,
    key_prefix::{KeyPrefix, USER_SHARDS},
    partitions::Partitions,
    primary::{Primary, Routes},
    subscriber_link::keep_listening,
};
use crate::{
    config,
    runtime::{Importance, Supervisor},
    telemetry::Metrics,
};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(50);

impl Redis {
    /// Returns at once, and connects in the background for as long as it takes.
    pub fn start(
        settings: &config::Redis,
        metrics: &Arc<Metrics>,
        supervisor: &Supervisor,
    ) -> anyhow::Result<Arc<Self>> {
        let connector = Connector::new("redis.url", &settings.url, settings.ca_file.as_deref())?;
        let discovery = Arc::new(Mutex::new(Discovery::new(settings)?));
        let discovered = watch::Sender::new(Instant::now());
        let user_shard = |index| KeyPrefix::partition(&settings.prefix, &format!("u:{index}"));
        let redis = Arc::new(Self {
            namespace: settings.prefix.clone(),
            user_shards: (0..USER_SHARDS).map(user_shard).collect(),
            connector,
            routes: ArcSwap::default(),
            rediscover: Notify::new(),
            discovered: discovered.subscribe(),
            channels: Channels::default(),
            format_checked: AtomicBool::new(false),
            allows_eviction: settings.allow_eviction,
            hides_slots: AtomicBool::new(false),
            partitions: Partitions::default(),
            named_database: ArcSwapOption::empty(),
            lost_links: AtomicU64::new(0),
            started: Instant::now(),
            clock_offset_ms: AtomicI64::new(0),
            metrics: metrics.clone(),
            supervisor: supervisor.clone(),
        });
        supervisor.spawn_worker(
            "redis_discovery",
            Importance::Essential,
            (redis.clone(), discovery, discovered),
            follow,
        );
        Ok(redis)
    }
}

async fn follow((redis, discovery, discovered): (Arc<Redis>, Arc<Mutex<Discovery>>, watch::Sender<Instant>)) {
    let (mut discovery, mut faults, mut current) = (discovery.lock().await, FaultLog::default(), Layout::default());
    loop {
        let began = Instant::now();
        match discovery.discover(&redis.connector).await {
            Ok(layout) => {
                faults.clear();
                if layout != current {
                    install(&redis, &layout);
                    current = layout;
                }
            }
            Err(error) => faults.warn("cannot find Redis", &error),
        }
        // A replica takes writes up to a second before any Sentinel names it. The old primary may restart meanwhile.
        if !discovery.is_promoting {
            discovered.send_replace(began);
        }
        if !discovery.can_change() {
            return;
        }
        sleep(MIN_POLL_INTERVAL).await;
        timeout(POLL_INTERVAL, redis.rediscover.notified()).await.ok();
    }
}

/// Keeps the connections to the primaries that stay, and closes the others.
fn install(redis: &Arc<Redis>, layout: &Layout) {
    let old = redis.routes.load_full();
    let mut new = Routes { clustered: layout.clustered, ranges: Vec::new() };
    for (first, last, address) in &layout.ranges {
        let known = new.primaries().chain(old.primaries()).find(|primary| primary.address == *address).cloned();
        new.ranges.push((*first, *last, known.unwrap_or_else(|| connect(redis, address))));
    }
    let new = Arc::new(new);
    redis.routes.store(new.clone());
    for primary in old.primaries().filter(|old| !new.primaries().any(|new| Arc::ptr_eq(old, new))) {
        primary.retired.cancel();
        redis.lost_links.fetch_add(1, Ordering::Relaxed);
    }
    new.primaries().for_each(|primary| primary.subscription_changes.review_all());
}

fn connect(redis: &Arc<Redis>, address: &Address) -> Arc<Primary> {
    let primary = Primary::new(address);
    let state = || (redis.clone(), primary.clone());
    redis.supervisor.spawn_worker("redis_commands", Importance::Essential, state(), |state| {
        state.1.retired.clone().run_until_cancelled_owned(keep_connected(state)).map(drop)
    });
    redis.supervisor.spawn_worker("redis_subscriber", Importance::Essential, state(), |state| {
        state.1.retired.clone().run_until_cancelled_owned(keep_listening(state)).map(drop)
    });
    primary
}
