//! A store of jobs as the runner's source. Each shard has a due-set, which is polled: see `lua/jobs/lib/due.lua`.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::{
    future::{BoxFuture, join, join_all},
    stream,
};
use parking_lot::Mutex;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};

use super::{
    job::JobLease,
    runner::{Claim, Drain, Runner, Source},
    scripts::{ClaimRequest, ClaimScript, Claimed, ClaimedJob},
    shares::{Limits, Offer},
};
use crate::{
    context::Context,
    protocol::Result,
    redis::{AsJson, Batcher, KeyPrefix},
    runtime::Importance,
    telemetry::Metrics,
};

/// These tick together, so that their claims share a call to Redis. More would hold up players' requests.
const SHARDS_AT_ONCE: usize = 16;

/// Runs and settles a job, given its lease and its record. It gives the worker's pause.
pub type Run = Box<dyn Fn(JobLease, &str) -> BoxFuture<'static, Result<Duration>> + Send + Sync>;

pub struct Store {
    /// Its label in `lobbyd_sweeper_lag_seconds`, and its worker's name.
    pub name: &'static str,
    pub claim: &'static ClaimScript,
    pub shards: Vec<KeyPrefix>,
    pub poll_interval: Duration,
    pub lease_ms: u64,
    pub kinds: Vec<&'static str>,
    /// For each kind in each shard, so that a stalled shard holds up no other.
    pub workers: usize,
    pub drain: Drain,
    pub run: Run,
}

impl Store {
    pub fn start(self, Context { redis, metrics, supervisor, .. }: &Context) {
        let limits = Limits { workers: self.workers, per_claim: self.workers, per_backlog_claim: 1, claims_at_once: 1 };
        let shard = |prefix: &KeyPrefix| {
            Arc::new(Shard { prefix: prefix.clone(), running: Mutex::default(), caught_up: Mutex::new(Instant::now()) })
        };
        let (shards, claims) = (self.shards.iter().map(shard).collect(), Batcher::new(redis, self.claim));
        let source = Arc::new(DueSets { store: self, shards, claims, metrics: metrics.clone() });
        let Store { name, kinds, drain, .. } = &source.store;
        let runner = Runner::new(source.clone(), kinds.clone(), limits, drain, metrics, supervisor);
        supervisor.spawn_worker(name, Importance::Ordinary, (source.clone(), runner), |(source, runner)| async move {
            source.poll(&runner).await;
        });
    }
}

struct Shard {
    prefix: KeyPrefix,
    /// The ids of the jobs that have a worker.
    running: Mutex<BTreeMap<String, bool>>,
    /// When a claim last reached the end of what was due.
    caught_up: Mutex<Instant>,
}

/// A job that has a worker on this node.
struct Running {
    shard: Arc<Shard>,
    lease: JobLease,
    record: String,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.shard.running.lock().remove(&self.lease.id);
    }
}

struct DueSets {
    store: Store,
    shards: Vec<Arc<Shard>>,
    claims: Batcher<AsJson<ClaimRequest>, Claimed>,
    metrics: Arc<Metrics>,
}

impl DueSets {
    async fn poll(&self, runner: &Arc<Runner<Self>>) {
        let began = Instant::now();
        let serve = |index: usize| {
            let groups = self.shards.len().div_ceil(SHARDS_AT_ONCE) as u32;
            let mut ticks = self.ticks(began + self.store.poll_interval / groups * (index / SHARDS_AT_ONCE) as u32);
            runner.serve(stream::poll_fn(move |task| ticks.poll_tick(task).map(|_| Some(index))))
        };
        let serving: Vec<_> = (0..self.shards.len()).map(serve).collect();
        join(join_all(serving), self.report_lag(self.ticks(began))).await;
    }

    fn ticks(&self, began: Instant) -> Interval {
        let mut ticks = interval_at(began + self.store.poll_interval, self.store.poll_interval);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        ticks
    }

    async fn report_lag(&self, mut ticks: Interval) {
        loop {
            let lag = self.shards.iter().map(|shard| shard.caught_up.lock().elapsed()).max().unwrap_or_default();
            let lag = lag.saturating_sub(self.store.poll_interval).as_secs_f64();
            self.metrics.sweeper_lag.get_or_create(&[("sweeper", self.store.name)]).set(lag);
            ticks.tick().await;
        }
    }
}

impl Source for DueSets {
    /// A shard's index.
    type Queue = usize;
    type Work = Running;

    async fn claim(&self, &index: &usize, offer: &Offer) -> Result<Claim<Running>> {
        let shard = &self.shards[index];
        let running = shard.running.lock().clone();
        let request = AsJson(ClaimRequest { lease_ms: self.store.lease_ms, free: offer.clone(), running });
        // A failed call is logged where it fails, and the lag shows that it matters here.
        let Claimed { lease_ends, jobs, has_more, has_waiting } = self.claims.run(&shard.prefix, &request).await?;
        if !has_more {
            *shard.caught_up.lock() = Instant::now();
        }
        // The script does not say which kinds wait. They can only be those that used every worker that was offered.
        let is_full = |kind: &str, offered| jobs.iter().filter(|job| job.kind == kind).count() == offered;
        let backlog = offer.iter().filter(|&(kind, &offered)| has_waiting && is_full(kind, offered));
        let backlog = backlog.map(|(&kind, _)| kind.to_owned()).collect();
        let start = |ClaimedJob { kind, id, record }| {
            shard.running.lock().insert(id.clone(), true);
            let lease = JobLease { shard: shard.prefix.clone(), id, due: lease_ends };
            (kind, Running { shard: shard.clone(), lease, record })
        };
        Ok(Claim { work: jobs.into_iter().map(start).collect(), backlog, again_in: has_more.then_some(Duration::ZERO) })
    }

    async fn run(&self, job: &Running) -> Result<Duration> {
        (self.store.run)(job.lease.clone(), &job.record).await
    }
}
