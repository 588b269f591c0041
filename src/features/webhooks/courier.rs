//! Takes events from the buckets' queues, delivers them, and settles each.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::sender::Sender;
use crate::{
    config::Api,
    features::buckets::Buckets,
    protocol::{Bucket, Result},
    store::{Script, script},
};

static TAKE: Script = script!("webhooks/take", ["clock", "request", "queue"], allow_oom);
static SETTLE: Script = script!("webhooks/settle", ["clock", "request", "queue"], allow_oom);

const IN_FLIGHT: u32 = 128;
const PER_TAKE: u32 = 8;
/// What a node gets, beyond the request's timeout, to settle an event before another takes it over.
const SETTLING_MS: u64 = 500;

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
    buckets: Arc<Buckets>,
    sender: Arc<Sender>,
    places: Arc<Semaphore>,
    lease_ms: u64,
}

impl Courier {
    pub fn start(settings: &Api, buckets: &Arc<Buckets>, sender: &Arc<Sender>) -> Arc<Self> {
        let courier = Arc::new(Self {
            buckets: buckets.clone(),
            sender: sender.clone(),
            places: Arc::new(Semaphore::new(IN_FLIGHT as usize)),
            lease_ms: settings.webhook_timeout_ms + SETTLING_MS,
        });
        tokio::spawn(courier.clone().run());
        courier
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
            self.sender.count("dropped", dropped);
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
        let retry_ms = self.sender.attempt(&entry.event, entry.attempt).await?;
        let request = json!({"id": entry.id, "room": entry.room, "retry_ms": retry_ms});
        if self.buckets.ask::<Settled>(&SETTLE, &bucket, request).await?.more {
            self.buckets.with_events.add(bucket);
        }
        Ok(())
    }
}
