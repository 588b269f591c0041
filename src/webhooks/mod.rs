//! Tells the game's backend what happens, at least once.
//!
//! A room's events wait in its bucket, so that one script makes a change and queues its event. Other events wait as
//! scheduled jobs. The job runner delivers both. Features declare their events in [`EventTypes`].

mod buckets;
mod erased;
mod event_types;
mod failed;
mod policy;
mod receiver;
mod retrying;
mod scripts;
mod sender;
mod types;
mod worker;

use std::{sync::Arc, time::Duration};

pub use buckets::BucketDirectory;
pub use event_types::{EventData, EventType, EventTypes, Expiry, Storage};
use futures::future::try_join_all;
pub use receiver::Receiver;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;
pub use types::{Event, FailedPage, Replaying, Retrying};

use self::{
    failed::FailedEvents,
    scripts::{FailedCount, FailedRecord, REQUEUE, RemoveFailed, Requeue},
    sender::Sender,
};
use crate::{
    context::Context,
    jobs::{Drain, Job, JobHandlers, Outcome, ScheduledJobs},
    protocol::{Code, Empty, ErrorReason, Result},
    redis::{IdempotencyKey, Redis},
};

const REPLAYS_PER_RUN: usize = 50;
/// Other jobs count as events too, and must not hold those back by themselves.
const LEAST_BACKLOG: u64 = 400;
const BACKLOG_POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Delivers this stored event.
#[derive(Serialize, Deserialize)]
struct Deliver(String);

impl Job for Deliver {
    const KIND: &'static str = "deliver";
}

/// Queues again the failed events up to this position.
#[derive(Serialize, Deserialize)]
struct ReplayAll(u64);

impl Job for ReplayAll {
    const KIND: &'static str = "replay";
}

pub struct Webhooks {
    pub failed: Arc<FailedEvents>,
    redis: Arc<Redis>,
    types: Arc<EventTypes>,
    buckets: Arc<dyn BucketDirectory>,
    jobs: Arc<ScheduledJobs>,
    sender: Arc<Sender>,
    drain: Drain,
    backlog: u64,
}

impl Webhooks {
    pub fn start(
        context: &Context,
        types: EventTypes,
        buckets: Arc<dyn BucketDirectory>,
        jobs: &Arc<ScheduledJobs>,
    ) -> anyhow::Result<Arc<Self>> {
        let (types, drain) = (Arc::new(types), Drain::default());
        let failed = Arc::new(FailedEvents::new(context, &types));
        let sender = Arc::new(Sender::new(context, &types, &failed)?);
        if sender.has_receiver() {
            let in_buckets = types.names(|event_type| event_type.storage == Storage::Bucket);
            worker::start(context, in_buckets, &buckets, &sender, &drain);
        }
        let (redis, backlog) = (context.redis.clone(), context.config.api.webhook_backlog.max(LEAST_BACKLOG));
        Ok(Arc::new(Self { failed, redis, types, buckets, jobs: jobs.clone(), sender, drain, backlog }))
    }

    pub fn register_jobs(self: &Arc<Self>, handlers: &mut JobHandlers) {
        handlers.scheduled_job(self.sender.clone(), |sender, Deliver(stored), record| async move {
            sender.attempt(&stored, record.attempts, false).await
        });
        for name in self.types.names(|event_type| event_type.storage == Storage::Job) {
            handlers.scheduled_subkind(name);
        }
        handlers.scheduled_job(self.clone(), |this, ReplayAll(last), _| async move { this.replay_some(last).await });
    }

    /// Refuses a request that needs a webhook, if there is none.
    pub fn check_receiver(&self) -> Result<()> {
        if !self.sender.has_receiver() {
            let refusal = Code::Conflict.because("there is nowhere to deliver it: set api.webhook_url");
            return Err(refusal.reason(ErrorReason::FeatureOff));
        }
        Ok(())
    }

    /// Adds a job that delivers the event, if there is a webhook.
    pub async fn send(&self, event: &Event) -> Result<()> {
        if !self.sender.has_receiver() {
            return Ok(());
        }
        let stored = event.to_json()?;
        self.jobs.add(&self.types.read(&stored)?.id, &Deliver(stored), 0).await
    }

    /// As [`Self::send`], for events that can wait in the database. It waits while `api.webhook_backlog` are in Redis.
    pub async fn send_when_room(&self, events: &[Event]) -> Result<()> {
        let Some(first) = events.first().filter(|_| self.sender.has_receiver()) else { return Ok(()) };
        self.wait_for_room(&self.types.read(&first.to_json()?)?.id).await?;
        try_join_all(Vec::from_iter(events.iter().map(|event| self.send(event)))).await.map(drop)
    }

    /// Waits while `api.webhook_backlog` events are in Redis, going by the shard of jobs that `id` falls in.
    pub async fn wait_for_room(&self, id: &str) -> Result<()> {
        while self.jobs.estimate_count(id).await? >= self.backlog {
            sleep(BACKLOG_POLL_INTERVAL).await;
        }
        Ok(())
    }

    /// A source of very many events pauses while this holds, so that it leaves room for those that wait for room.
    pub async fn is_half_full(&self, id: &str) -> Result<bool> {
        Ok(self.sender.has_receiver() && self.jobs.estimate_count(id).await? >= self.backlog / 2)
    }

    /// Makes one attempt, for a job that is itself the event. The job must end with the outcome, to be retried.
    pub async fn attempt(&self, event: &Event, attempt: u64) -> Result<Outcome> {
        Ok(self.sender.attempt(&event.to_json()?, attempt, false).await?.into())
    }

    /// It comes from Redis, so every node gives the same.
    pub async fn retrying(&self) -> Result<Retrying> {
        retrying::read(&self.redis, &*self.buckets, &self.jobs).await
    }

    pub async fn replay(&self, id: &str, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        self.check_receiver()?;
        let Some(record) = self.failed.find(id, nonce.as_ref()).await? else { return Ok(Empty {}) };
        self.requeue(record, nonce.as_ref()).await
    }

    /// There may be too many for one request, so a job does it. The job leaves alone the events that fail later.
    pub async fn replay_all(&self) -> Result<Replaying> {
        self.check_receiver()?;
        let FailedCount { count, last_position } = self.failed.count().await?;
        if count > 0 {
            self.jobs.add(&format!("replay:{last_position}"), &ReplayAll(last_position), 0).await?;
        }
        Ok(Replaying { events: count })
    }

    /// Claims no more events from buckets, and returns once those under way are settled.
    pub async fn flush(&self) {
        self.drain.wait().await;
    }

    /// Replays the oldest of the failed events up to the position `last`.
    async fn replay_some(&self, last: u64) -> Result<Outcome> {
        let mut records = self.failed.read(0, REPLAYS_PER_RUN).await?.records;
        records.retain(|record| record.position <= last);
        let outcome = if records.is_empty() { Outcome::FINISHED } else { Outcome::again_in(0) };
        for record in records {
            // Two of these jobs may overlap, and must not both queue the event.
            let position = record.position.to_string();
            let nonce = IdempotencyKey::new(&["replay", &record.id, &position], self.jobs.lease_ms());
            self.requeue(record, Some(&nonce)).await?;
        }
        Ok(outcome)
    }

    /// Queues the event before it takes it off the list, so that a crash between the two loses nothing.
    async fn requeue(&self, record: FailedRecord, nonce: Option<&IdempotencyKey>) -> Result<Empty> {
        let FailedRecord { id, event, position, .. } = record;
        if let Some(room) = &self.types.read(&event)?.room {
            let bucket = room.bucket();
            self.buckets.touch(&bucket).await?;
            REQUEUE.run(&self.redis, &self.buckets.prefix(&bucket), &Requeue { room, event: &event, nonce }).await?;
            self.buckets.with_events().add(bucket);
        } else {
            // The job that gave the event up may not have been removed yet, so this one has an id of its own.
            self.jobs.add(&format!("{id}:{position}"), &Deliver(event), 0).await?;
        }
        self.failed.remove(RemoveFailed { id: &id, position: Some(position), nonce }).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_keep_their_stored_form() {
        let event = Event::new("job.due", 5, &[1]).unwrap().to_json().unwrap();
        // `lua/jobs/claim.lua` reads the event's type from the start of this.
        assert_eq!(Deliver(event).to_json(), r#"{"deliver":"{\"type\":\"job.due\",\"timestamp\":5,\"data\":[1]}"}"#);
        assert_eq!(ReplayAll(17).to_json(), r#"{"replay":17}"#);
    }
}
