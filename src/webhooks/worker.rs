//! Delivers the events that wait in buckets, by making the buckets a source for the job runner.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, stream};

use super::{
    buckets::BucketDirectory,
    scripts::{Bounds, CLAIM, ClaimEvents, Claimed, ClaimedEvent, SETTLE, Settle},
    sender::{Attempted, Sender},
};
use crate::{
    context::Context,
    jobs::{Claim, Drain, Limits, Offer, Runner, Source},
    protocol::{Bucket, Result},
    redis::Redis,
    runtime::Importance,
};

/// Each type of event has its own workers, which all buckets share.
const LIMITS: Limits = Limits { workers: 128, per_claim: 2, per_backlog_claim: 8, claims_at_once: 32 };
/// What a node gets, beyond the request's timeout, to settle an event before another node takes it over.
const SETTLING_MS: u64 = 500;
/// An event that is due within this time gets a timer. A sweep finds those that are due later.
const LONGEST_TIMER_MS: u64 = 1000;
const SHORTEST_TIMER_MS: u64 = 50;

pub fn start(
    Context { config, redis, metrics, supervisor, .. }: &Context,
    types: Vec<&'static str>,
    buckets: &Arc<dyn BucketDirectory>,
    sender: &Arc<Sender>,
    drain: &Drain,
) {
    let queues = BucketQueues {
        redis: redis.clone(),
        buckets: buckets.clone(),
        sender: sender.clone(),
        bounds: Bounds::new(&config.api),
        lease_ms: config.api.webhook_timeout_ms + SETTLING_MS,
    };
    let state = (Runner::new(Arc::new(queues), types, LIMITS, drain, metrics, supervisor), buckets.clone());
    supervisor.spawn_worker("webhooks", Importance::Ordinary, state, |(runner, buckets)| async move {
        let with_events = buckets.with_events();
        runner.serve(stream::repeat(()).then(|()| with_events.take()).flat_map(stream::iter).boxed()).await;
    });
}

struct BucketQueues {
    redis: Arc<Redis>,
    buckets: Arc<dyn BucketDirectory>,
    sender: Arc<Sender>,
    bounds: Bounds,
    lease_ms: u64,
}

impl Source for BucketQueues {
    type Queue = Bucket;
    type Work = (Bucket, ClaimedEvent);

    async fn claim(&self, bucket: &Bucket, free: &Offer) -> Result<Claim<Self::Work>> {
        let request = ClaimEvents { free, lease_ms: self.lease_ms, bounds: self.bounds };
        let Claimed { events, dropped, backlog, next_ms, has_more } = CLAIM
            .run(&self.redis, &self.buckets.prefix(bucket), &request)
            .await
            .inspect_err(|cause| tracing::warn!(%bucket, %cause, "cannot take webhook events"))?;
        if dropped > 0 {
            self.sender.count("dropped", dropped);
            tracing::error!(%bucket, dropped, "webhook events dropped: the bucket's queue passed api.webhook_backlog");
        }
        if !events.is_empty() || !backlog.is_empty() || next_ms.is_some() {
            // The sweeps of the bucket remind nodes of these events, and Redis may have lost its place in the directory.
            self.buckets.note_use(bucket);
        }
        let timer_ms = next_ms.filter(|&ms| ms <= LONGEST_TIMER_MS).map(|ms| ms.max(SHORTEST_TIMER_MS));
        let again_in = if has_more { Some(Duration::ZERO) } else { timer_ms.map(Duration::from_millis) };
        let work = events.into_iter().map(|event| (event.kind.clone(), (bucket.clone(), event))).collect();
        Ok(Claim { work, backlog, again_in })
    }

    async fn run(&self, (bucket, claimed): &Self::Work) -> Result<Duration> {
        let Attempted { retry, pause } = self.sender.attempt(&claimed.event, claimed.attempt, claimed.is_last).await?;
        let settled = SETTLE.run(&self.redis, &self.buckets.prefix(bucket), &Settle { id: &claimed.id, retry }).await?;
        if settled.released_next {
            self.buckets.with_events().add(bucket.clone());
        }
        Ok(pause)
    }
}
