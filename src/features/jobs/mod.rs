//! Work for later, which any node claims under a lease and acknowledges. `lua/lib/job.lua` has the layout.
//!
//! A job whose node dies falls due again, so each must be safe to run twice.

pub mod orders;
mod runner;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Semaphore;

use self::orders::Order;
use crate::{
    config::Config,
    protocol::{Empty, Result},
    store::{Batcher, Scope, Script, Store, args, decode, script, shard_of},
};

static ENSURE: Script = script!("jobs/ensure", ["clock", "request", "job"]);
static CLAIM: Script = script!("jobs/claim", ["clock", "batch"], allow_oom);
static SETTLE: Script = script!("jobs/settle", ["clock", "request", "job"], allow_oom);

/// Part of the stored format.
const SHARDS: usize = 8;
const IN_FLIGHT: u32 = 256;
/// What a node gets, beyond a webhook's timeout, to settle a job before another takes it over.
const SETTLING_MS: u64 = 1000;

/// What a job does. Its JSON is part of the stored format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// What the API asked for.
    Order(Order),
    /// Take this stored event to the webhook.
    Deliver(String),
    /// Report and delete this board's past periods. It comes again at each period's end.
    Turn(String),
    /// Finish the match of this stored result, and post its scores.
    Finish(String),
}

#[derive(Deserialize)]
struct Record {
    id: String,
    at: u64,
    task: String,
    /// How often it has been claimed.
    attempts: u64,
}

/// A job as its present holder knows it.
struct Claim {
    job: Record,
    lease_ends: u64,
}

pub struct Jobs {
    pub lease_ms: u64,
    store: Arc<Store>,
    shards: Vec<Scope>,
    places: Arc<Semaphore>,
}

impl Jobs {
    pub fn new(config: &Config, store: &Arc<Store>) -> Arc<Self> {
        Arc::new(Self {
            lease_ms: config.api.webhook_timeout_ms + SETTLING_MS,
            store: store.clone(),
            shards: (0..SHARDS).map(|index| store.scope(&format!("j:{index}"))).collect(),
            places: Arc::new(Semaphore::new(IN_FLIGHT as usize)),
        })
    }

    /// Schedules it unless a job has this id. One that has falls due no later than `latest`.
    pub async fn ensure(&self, id: &str, task: &Task, delay_ms: u64, latest: Option<u64>) -> Result<Empty> {
        let request = json!({"id": id, "task": json!(task).to_string(), "delay_ms": delay_ms, "latest": latest});
        self.store.ask(&ENSURE, self.shard(id), &request).await
    }

    pub async fn acknowledge(&self, id: &str) -> Result<Empty> {
        self.store.ask(&SETTLE, self.shard(id), &json!({"id": id})).await
    }

    /// Claims no more, and returns once those under way are settled.
    pub async fn flush(&self) {
        let _all = self.places.acquire_many(IN_FLIGHT).await;
        self.places.close();
    }

    async fn claim(&self, claims: &Batcher, shard: &Scope, count: u32) -> Result<Vec<Claim>> {
        let (lease_ends, jobs): (u64, Vec<Vec<u8>>) = claims.run(shard, args![count, self.lease_ms]).await?;
        jobs.iter().map(|job| Ok(Claim { job: decode(job)?, lease_ends })).collect()
    }

    async fn postpone(&self, Claim { job, lease_ends }: &Claim, again_ms: u64) -> Result<Empty> {
        let request = json!({"id": job.id, "lease_ends": lease_ends, "again_ms": again_ms});
        self.store.ask(&SETTLE, self.shard(&job.id), &request).await
    }

    fn shard(&self, id: &str) -> &Scope {
        &self.shards[shard_of(id, SHARDS)]
    }
}
