//! Runs the outbox's rows. Each kind has a worker of its own, so one that fails holds up no other.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};
use tracing::Instrument;

use super::{
    outbox::{self, Claim, LEASE_MS, OutboxJob},
    service::WriteThrough,
};
use crate::{
    database::Database,
    protocol::{Code, Error, Result},
    redis::decode,
    runtime::Importance,
};

/// Finds the rows of a node that stopped after its commit.
const POLL_INTERVAL_MS: u64 = 1000;
const RENEWAL_INTERVAL: Duration = Duration::from_millis(LEASE_MS / 3);
/// A handler that hangs must not keep its row for ever.
const LONGEST_RUN: Duration = Duration::from_secs(300);
const MOST_RUNNING: usize = 16;

const FIRST_RETRY_MS: u64 = 250;
/// After `unavailable`, so that work resumes soon after an outage.
const LONGEST_OUTAGE_RETRY_MS: u64 = 2000;
const LONGEST_RETRY_MS: u64 = 60_000;

type Handler = Box<dyn Fn(&Claim) -> Result<BoxFuture<'static, Result<()>>> + Send + Sync>;

/// A row is deleted when its handler succeeds, and run again until then. A handler may be stopped at any `await`, and
/// may run again after it has succeeded. Rows of a kind that has no handler here wait for a node that has one.
#[derive(Default)]
pub struct OutboxHandlers(Vec<(&'static str, Handler)>);

impl OutboxHandlers {
    pub fn on<State, J: OutboxJob, Run>(
        &mut self,
        state: State,
        handler: impl Fn(State, J) -> Run + Send + Sync + 'static,
    ) where
        State: Clone + Send + Sync + 'static,
        Run: Future<Output = Result<()>> + Send + 'static,
    {
        assert!(self.0.iter().all(|(kind, _)| *kind != J::KIND), "two handlers for the outbox kind {}", J::KIND);
        let begin = move |claim: &Claim| Ok(handler(state.clone(), decode(claim.payload.as_bytes())?).boxed());
        self.0.push((J::KIND, Box::new(begin)));
    }

    pub fn start(self, service: &Arc<WriteThrough>) {
        let Some(database) = &service.context.database else { return };
        for (kind, handler) in self.0 {
            let worker = Arc::new(Worker { kind, handler, service: service.clone(), database: database.clone() });
            // An alert cannot see the step that creates a series.
            worker.count("failed", 0);
            service.context.metrics.outbox_lag.get_or_create(&[("kind", kind)]).set(0.0);
            service.context.supervisor.spawn_worker("outbox", Importance::Ordinary, worker, Worker::run);
        }
    }
}

struct Worker {
    kind: &'static str,
    handler: Handler,
    service: Arc<WriteThrough>,
    database: Arc<Database>,
}

impl Worker {
    async fn run(self: Arc<Self>) {
        let (committed, mut running) = (self.service.wake_up(self.kind), JoinSet::new());
        loop {
            while running.try_join_next().is_some() {}
            let wait_ms = self.start_due(&mut running).await.ok().flatten().unwrap_or(POLL_INTERVAL_MS);
            tokio::select! {
                () = sleep(Duration::from_millis(wait_ms.min(POLL_INTERVAL_MS))) => {}
                () = committed.notified() => {}
                Some(_) = running.join_next() => {}
            }
        }
    }

    /// Gives the time until the next row is due, if it knows it.
    async fn start_due(self: &Arc<Self>, running: &mut JoinSet<()>) -> Result<Option<u64>> {
        if !self.database.is_up() {
            return Ok(None);
        }
        let (waiting, now_ms) = (outbox::peek(&self.database, self.kind).await?, self.now_ms());
        let lag_ms = waiting.as_ref().map_or(0, |waiting| now_ms.saturating_sub(waiting.oldest_ms));
        self.service.context.metrics.outbox_lag.get_or_create(&[("kind", self.kind)]).set(lag_ms as f64 / 1000.0);
        let Some(waiting) = waiting.filter(|_| running.len() < MOST_RUNNING) else { return Ok(None) };
        if waiting.next_due_ms > now_ms {
            return Ok(Some(waiting.next_due_ms - now_ms));
        }
        for claim in outbox::claim(&self.database, self.kind, now_ms, MOST_RUNNING - running.len()).await? {
            running.spawn(self.clone().attempt(claim).in_current_span());
        }
        Ok(None)
    }

    /// If the row cannot be settled, it is due again when its lease ends.
    async fn attempt(self: Arc<Self>, claim: Claim) {
        let outcome = tokio::select! {
            outcome = self.handle(&claim) => outcome,
            () = self.renew_until_lost(&claim) => return,
        };
        match outcome {
            Ok(()) => {
                self.count("done", 1);
                claim.finish(&self.database).await.ok();
            }
            Err(error) => {
                self.count("failed", 1);
                // An outage is logged where it is noticed.
                if error.code != Code::Unavailable {
                    tracing::warn!(kind = self.kind, attempt = claim.attempt, %error, "a job failed, and will be retried");
                }
                claim.postpone(&self.database, self.now_ms() + retry_delay_ms(claim.attempt, error.code)).await.ok();
            }
        }
    }

    async fn handle(&self, claim: &Claim) -> Result<()> {
        let work = AssertUnwindSafe((self.handler)(claim)?).catch_unwind();
        let outcome = timeout(LONGEST_RUN, work).await.map_err(|_| Error::internal("a job ran for too long"))?;
        outcome.unwrap_or_else(|_| Err(Error::internal("a job panicked")))
    }

    async fn renew_until_lost(&self, claim: &Claim) {
        loop {
            sleep(RENEWAL_INTERVAL).await;
            if matches!(claim.postpone(&self.database, self.now_ms() + LEASE_MS).await, Ok(false)) {
                return;
            }
        }
    }

    fn count(&self, outcome: &'static str, runs: u64) {
        self.service.context.metrics.jobs.get_or_create(&[("kind", self.kind), ("outcome", outcome)]).inc_by(runs);
    }

    fn now_ms(&self) -> u64 {
        self.service.context.redis.now_ms()
    }
}

fn retry_delay_ms(attempt: u64, failure: Code) -> u64 {
    let longest = if failure == Code::Unavailable { LONGEST_OUTAGE_RETRY_MS } else { LONGEST_RETRY_MS };
    (FIRST_RETRY_MS << attempt.saturating_sub(1).min(16)).min(longest)
}
