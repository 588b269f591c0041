//! Takes events from the buckets' queues, delivers them, and settles each.

use std::{sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::json;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{event::Event, failed::Failed, receiver::Receiver};
use crate::{
    config::{Api, Secret},
    features::buckets::Buckets,
    protocol::{Bucket, Error, Result},
    store::{Script, Store, script},
};

static TAKE: Script = script!("webhooks/take", ["clock", "request", "queue"], allow_oom);
static SETTLE: Script = script!("webhooks/settle", ["clock", "request", "queue"], allow_oom);

const IN_FLIGHT: u32 = 128;
const PER_TAKE: u32 = 8;
/// What a node gets, beyond the request's timeout, to settle an event before another takes it over.
const SETTLING_MS: u64 = 500;
const FIRST_RETRY_MS: u64 = 500;
const LONGEST_RETRY_MS: u64 = 10 * 60_000;

#[derive(Deserialize)]
struct Taken {
    #[serde(default)]
    entries: Vec<Entry>,
    dropped: u64,
    more: bool,
}

#[derive(Deserialize)]
struct Entry {
    id: String,
    room: String,
    event: String,
    attempt: u64,
}

#[derive(Deserialize)]
struct Settled {
    more: bool,
}

pub struct Courier {
    store: Arc<Store>,
    buckets: Arc<Buckets>,
    failed: Arc<Failed>,
    receiver: Receiver,
    places: Arc<Semaphore>,
    attempts: u64,
    timeout: Duration,
    lease_ms: u64,
}

impl Courier {
    pub fn start(
        url: &Secret,
        settings: &Api,
        store: &Arc<Store>,
        buckets: &Arc<Buckets>,
        failed: &Arc<Failed>,
    ) -> anyhow::Result<Arc<Self>> {
        let courier = Arc::new(Self {
            store: store.clone(),
            buckets: buckets.clone(),
            failed: failed.clone(),
            receiver: Receiver::new(url, settings)?,
            places: Arc::new(Semaphore::new(IN_FLIGHT as usize)),
            attempts: settings.webhook_attempts,
            timeout: Duration::from_millis(settings.webhook_timeout_ms),
            lease_ms: settings.webhook_timeout_ms + SETTLING_MS,
        });
        tokio::spawn(courier.clone().run());
        Ok(courier)
    }

    pub async fn stop(&self) {
        let _all = self.places.acquire_many(IN_FLIGHT).await;
        self.places.close();
    }

    /// A bucket is listed by the change that adds an event, and by every sweep that finds one still there.
    /// So nothing here is retried: what fails is found again.
    async fn run(self: Arc<Self>) {
        loop {
            for bucket in self.buckets.with_events.take().await {
                let Ok(places) = self.places.clone().acquire_many_owned(PER_TAKE).await else { return };
                tokio::spawn(self.clone().take(bucket, places));
            }
        }
    }

    async fn take(self: Arc<Self>, bucket: Bucket, mut places: OwnedSemaphorePermit) -> Result<()> {
        let request = json!({"count": PER_TAKE, "lease_ms": self.lease_ms});
        let Taken { entries, dropped, more } = self.buckets.ask(&TAKE, &bucket, request).await?;
        if dropped > 0 {
            self.count("dropped", dropped);
            tracing::error!(%bucket, dropped, "webhook events dropped: the bucket's queue passed api.webhook_backlog");
        }
        if more {
            self.buckets.with_events.add(bucket.clone());
        }
        for entry in entries {
            let (courier, bucket, place) = (self.clone(), bucket.clone(), places.split(1));
            tokio::spawn(async move {
                courier.deliver(bucket, entry).await.ok();
                drop(place);
            });
        }
        Ok(())
    }

    async fn deliver(&self, bucket: Bucket, entry: Entry) -> Result<()> {
        let retry_ms = self.attempt(&entry).await?;
        let request = json!({"id": entry.id, "room": entry.room, "retry_ms": retry_ms});
        if self.buckets.ask::<Settled>(&SETTLE, &bucket, request).await?.more {
            self.buckets.with_events.add(bucket);
        }
        Ok(())
    }

    /// How long until the next attempt, if there is to be one.
    async fn attempt(&self, entry: &Entry) -> Result<Option<u64>> {
        let (event, attempt) = (Event::read(&entry.event)?, entry.attempt);
        let (id, body) = (event.id(), serde_json::to_string(&event).map_err(Error::internal)?);
        let Err(error) = self.receiver.post(&id, body, self.timeout).await else {
            self.count("delivered", 1);
            self.store.metrics.webhook_lag.observe(self.store.now_ms().saturating_sub(event.timestamp) as f64 / 1000.0);
            return Ok(None);
        };
        let cause = format!("{error:#}");
        if attempt < self.attempts {
            self.count("retried", 1);
            tracing::warn!(id, attempt, cause, "webhook not delivered");
            let wait_ms = (FIRST_RETRY_MS << attempt.saturating_sub(1).min(20)).min(LONGEST_RETRY_MS);
            return Ok(Some(rand::random_range(wait_ms / 2..=wait_ms)));
        }
        let dropped = self.failed.add(&id, &entry.event, &cause).await?;
        self.count("failed", 1);
        tracing::error!(id, attempt, cause, "webhook given up; the API lists it under /webhooks/failed");
        for id in dropped {
            self.count("dropped", 1);
            tracing::error!(id, "webhook event dropped: the list of failed ones passed api.webhook_backlog");
        }
        Ok(None)
    }

    fn count(&self, outcome: &'static str, events: u64) {
        self.store.metrics.webhooks.get_or_create(&[("outcome", outcome)]).inc_by(events);
    }
}
