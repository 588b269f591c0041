//! The sweeper, which takes users offline when their node has stopped renewing their leases. Every node runs one.

use std::sync::Arc;

use futures::future::join_all;
use tokio::time::{Instant, sleep_until};

use super::scripts::{SWEEP, Sweep};
use crate::{
    context::Context,
    protocol::Result,
    redis::{Batcher, KeyPrefix},
    runtime::Importance,
};

/// The shards are swept in this many groups, spread over a round. All at once would hold up players' requests.
const GROUPS: u32 = 4;

pub fn start(context: &Context) {
    let state = (context.clone(), Arc::new(Batcher::new(&context.redis, &SWEEP)));
    context.supervisor.spawn_worker("presence_sweeper", Importance::Ordinary, state, run);
}

async fn run((Context { config, metrics, redis, .. }, sweeps): (Context, Arc<Batcher<Sweep, bool>>)) {
    let settings = &config.presence;
    let request = Sweep { slack_ms: settings.slack_ms(), timeout_ms: settings.timeout_ms };
    let sweep = async |shard: KeyPrefix, at: Instant| -> Result<()> {
        sleep_until(at).await;
        while sweeps.run(&shard, &request).await? {}
        Ok(())
    };
    let mut finished = Instant::now();
    loop {
        let (began, step) = (Instant::now(), settings.sweep_interval() / GROUPS);
        let times = (1..=GROUPS).cycle().map(|group| began + step * group);
        let round: Vec<_> = redis.shards().zip(times).map(|(shard, at)| sweep(shard, at)).collect();
        if join_all(round).await.iter().all(Result::is_ok) {
            finished = Instant::now();
        }
        metrics.sweeper_lag.get_or_create(&[("sweeper", "presence")]).set(finished.elapsed().as_secs_f64());
    }
}
