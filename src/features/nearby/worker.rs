//! The sweeper, which ends expired places and takes retired entries out of their areas. Every node runs one.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use tokio::time::{Instant, sleep};

use super::{
    entry::Entry,
    index::{Index, Kind},
    scripts::{DUE_RETIRED, EXPIRE_PLACES, SETTLE_RETIRED, Settle, places_prefix},
};
use crate::{
    context::Context,
    protocol::Result,
    redis::{Batcher, Each, KeyPrefix},
    runtime::Importance,
};

const INTERVAL: Duration = Duration::from_secs(1);
/// From each shard. One call reads those of many shards.
const ENTRIES_PER_CALL: usize = 32;
const PLACES_PER_CALL: usize = 100;

struct Sweeper {
    context: Context,
    due: Batcher<usize, Vec<Entry>>,
}

pub fn start(context: &Context) {
    let sweeper = Arc::new(Sweeper { context: context.clone(), due: Batcher::new(&context.redis, &DUE_RETIRED) });
    context.supervisor.spawn_worker("nearby_sweeper", Importance::Ordinary, sweeper, Sweeper::run);
}

impl Sweeper {
    async fn run(self: Arc<Self>) {
        let (Context { metrics, redis, .. }, mut finished) = (&self.context, Instant::now());
        loop {
            sleep(INTERVAL).await;
            let shards: Vec<_> = redis.shards().map(|shard| self.sweep(shard, Kind::Users)).collect();
            let (users, places) = tokio::join!(join_all(shards), self.sweep_places());
            if places.is_ok() && users.iter().all(Result::is_ok) {
                finished = Instant::now();
            }
            metrics.sweeper_lag.get_or_create(&[("sweeper", "nearby")]).set(finished.elapsed().as_secs_f64());
        }
    }

    async fn sweep_places(&self) -> Result<()> {
        let (redis, prefix) = (&self.context.redis, places_prefix(&self.context.redis));
        while EXPIRE_PLACES.run(redis, &prefix, &PLACES_PER_CALL).await? == PLACES_PER_CALL {}
        self.sweep(prefix, Kind::Places).await
    }

    /// Two nodes may remove the same entry, which does no harm.
    async fn sweep(&self, prefix: KeyPrefix, kind: Kind) -> Result<()> {
        let redis = &self.context.redis;
        loop {
            let entries = self.due.run(&prefix, &ENTRIES_PER_CALL).await?;
            if !entries.is_empty() {
                Index::new(redis, kind).remove(&entries).await?;
                SETTLE_RETIRED.run(redis, &prefix, &Settle { forgets_all: false, entries: Each(&entries) }).await?;
            }
            if entries.len() < ENTRIES_PER_CALL {
                return Ok(());
            }
        }
    }
}
