//! Jobs that have an id and a record, in shards of their own. `lua/jobs/lib/job.lua` has the layout.

use std::sync::Arc;

use super::{
    job::{Job, JobLease, Next},
    runner::Drain,
    scripts::{COUNT, ENSURE, Ensure, FINISH, Finish, POSTPONE, Postpone, SCHEDULED_SHARDS, scheduled_shard},
};
use crate::{
    context::Context,
    protocol::Result,
    redis::{KeyPrefix, Redis, shard_of},
};

/// What a node gets, beyond a webhook's timeout, to settle a job before another node takes it over.
const SETTLING_MS: u64 = 1000;

pub struct ScheduledJobs {
    redis: Arc<Redis>,
    shards: Vec<KeyPrefix>,
    lease_ms: u64,
    pub(super) drain: Drain,
}

impl ScheduledJobs {
    pub fn new(Context { config, redis, .. }: &Context) -> Arc<Self> {
        Arc::new(Self {
            redis: redis.clone(),
            shards: (0..SCHEDULED_SHARDS).map(|index| scheduled_shard(redis, index)).collect(),
            lease_ms: config.api.webhook_timeout_ms + SETTLING_MS,
            drain: Drain::default(),
        })
    }

    /// Schedules the job, unless one has this id.
    pub async fn add(&self, id: &str, job: &impl Job, delay_ms: u64) -> Result<()> {
        self.ensure(Ensure { id, task: job.to_json(), delay_ms, latest: None }).await
    }

    /// Schedules the job for now. If one has this id, that one stays, and falls due no later than the time `latest`.
    pub async fn add_or_advance(&self, id: &str, job: &impl Job, latest: Option<u64>) -> Result<()> {
        self.ensure(Ensure { id, task: job.to_json(), delay_ms: 0, latest }).await
    }

    /// About how many of lobbyd's own jobs there are, going by the shard of the job with this id.
    pub async fn estimate_count(&self, id: &str) -> Result<u64> {
        Ok(COUNT.run(&self.redis, self.shard(id), &()).await?.max(0) as u64 * SCHEDULED_SHARDS as u64)
    }

    /// Removes the job, whoever holds it.
    pub async fn finish(&self, id: &str) -> Result<()> {
        FINISH.run(&self.redis, self.shard(id), &Finish { id }).await.map(drop)
    }

    /// Claims no more jobs, and returns once those under way are settled.
    pub async fn flush(&self) {
        self.drain.wait().await;
    }

    /// How long a node has for a job that it claims.
    pub fn lease_ms(&self) -> u64 {
        self.lease_ms
    }

    /// The shard of the job with this id.
    pub fn shard(&self, id: &str) -> &KeyPrefix {
        &self.shards[shard_of(id, SCHEDULED_SHARDS)]
    }

    pub fn shards(&self) -> &[KeyPrefix] {
        &self.shards
    }

    pub(super) async fn settle(&self, lease: JobLease, next: Next) -> Result<()> {
        match next {
            Next::Finish => self.finish(&lease.id).await,
            Next::RunAgain { delay_ms, retry } => {
                let request = Postpone { id: &lease.id, lease_ends: lease.due, delay_ms, retry };
                POSTPONE.run(&self.redis, &lease.shard, &request).await.map(drop)
            }
            Next::Nothing => Ok(()),
        }
    }

    async fn ensure(&self, request: Ensure<'_>) -> Result<()> {
        ENSURE.run(&self.redis, self.shard(request.id), &request).await.map(drop)
    }
}
