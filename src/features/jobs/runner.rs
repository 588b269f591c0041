//! Claims the jobs that are due, and runs them. Every node does, and they share the work.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{
    CLAIM, Claim, Record, Task,
    orders::{Kind, Order},
};
use crate::{
    config::DAY_MS,
    features::{Features, Once, webhooks::Event},
    protocol::{Error, Result},
    store::{Batcher, Scope},
};

const INTERVAL: Duration = Duration::from_millis(250);
const PER_CLAIM: u32 = 8;

impl Features {
    pub(in crate::features) async fn run_jobs(self: Arc<Self>) {
        let (claims, mut finished) = (Batcher::new(&self.store, &CLAIM), Instant::now());
        while !self.jobs.places.is_closed() {
            let outcomes = join_all(self.jobs.shards.iter().map(|shard| self.start_due(&claims, shard))).await;
            if outcomes.iter().all(|outcome| matches!(outcome, Ok(false))) {
                finished = Instant::now();
            }
            self.store.metrics.sweeper_lag.get_or_create(&[("sweeper", "jobs")]).set(finished.elapsed().as_secs_f64());
            if !outcomes.iter().any(|outcome| matches!(outcome, Ok(true))) {
                sleep(INTERVAL).await;
            }
        }
    }

    /// True if more may be due. It claims only what can start at once, so that no lease runs out in a queue.
    async fn start_due(self: &Arc<Self>, claims: &Batcher, shard: &Scope) -> Result<bool> {
        let Ok(mut places) = self.jobs.places.clone().acquire_many_owned(PER_CLAIM).await else { return Ok(false) };
        let claimed = self.jobs.claim(claims, shard, PER_CLAIM).await?;
        let more = claimed.len() == PER_CLAIM as usize;
        for claim in claimed {
            let (features, place) = (self.clone(), places.split(1));
            tokio::spawn(async move {
                // One that fails falls due again when its lease ends.
                features.run_job(&claim).await.ok();
                drop(place);
            });
        }
        Ok(more)
    }

    async fn run_job(&self, claim: &Claim) -> Result<()> {
        let job = &claim.job;
        // A newer node knows what it means.
        let Ok(task) = serde_json::from_str(&job.task) else { return Ok(()) };
        let again_ms = match task {
            Task::Order(Order { kind: Kind::Webhook, data, .. }) => {
                let event = Event::job_due(&job.id, job.at, data.map(|data| data.0));
                self.webhooks.attempt(&json!(event).to_string(), job.attempts).await?
            }
            Task::Order(notice) => self.send_notice(job, &notice).await?,
            Task::Deliver(event) => self.webhooks.attempt(&event, job.attempts).await?,
            Task::Turn(board) => self.turn_board(&board).await?,
            Task::Finish(result) => self.take_over_result(&result, job.at).await.map(|()| None)?,
        };
        match again_ms {
            Some(again_ms) => self.jobs.postpone(claim, again_ms).await.map(drop),
            None => self.jobs.acknowledge(&job.id).await.map(drop),
        }
    }

    /// The job's id is the nonce, so that a repeat sends no second notice.
    async fn send_notice(&self, job: &Record, notice: &Order) -> Result<Option<u64>> {
        let nonce = Some(Once::new(&["job", &job.id], DAY_MS));
        let sent = match (&notice.user, &notice.channel) {
            (Some(user), _) => self.social.notify(user, recast(notice)?, nonce).await.map(drop),
            (_, Some(channel)) => self.chat.post(channel, recast(notice)?, nonce).await.map(drop),
            _ => Ok(()),
        };
        match sent {
            Err(error) if error.is_uncertain() => Err(error),
            Err(refusal) => {
                tracing::warn!(id = job.id, cause = %refusal, "scheduled notice refused");
                Ok(refusal.retry_after_ms)
            }
            Ok(()) => Ok(None),
        }
    }
}

/// As the body of the route that sends one at once.
fn recast<T: DeserializeOwned>(notice: &Order) -> Result<T> {
    serde_json::from_value(json!(notice)).map_err(Error::internal)
}
