//! Tells the game's backend what happens. A room's events wait in its bucket (`lua/lib/queue.lua`), and others as jobs.

mod courier;
mod event;
mod failed;
mod receiver;
mod sender;

use std::sync::Arc;

pub use event::Event;
pub use failed::FailedPage;
pub use receiver::Receiver;
use serde_json::{Value, json};

use self::{courier::Courier, failed::Failed, sender::Sender};
use super::{
    Once,
    buckets::Buckets,
    jobs::{Jobs, Task},
};
use crate::{
    config::Config,
    protocol::{Code, Empty, Result},
    store::{Script, Store, script},
};

static REQUEUE: Script = script!("webhooks/requeue", ["clock", "request", "nonce", "queue"]);

pub struct Webhooks {
    pub failed: Arc<Failed>,
    buckets: Arc<Buckets>,
    jobs: Arc<Jobs>,
    sender: Arc<Sender>,
    /// None without `api.webhook_url`.
    courier: Option<Arc<Courier>>,
}

impl Webhooks {
    pub fn start(
        config: &Config,
        store: &Arc<Store>,
        buckets: &Arc<Buckets>,
        jobs: &Arc<Jobs>,
    ) -> anyhow::Result<Self> {
        let failed = Arc::new(Failed::new(store, config.api.webhook_backlog));
        let sender = Arc::new(Sender::new(&config.api, store, &failed)?);
        let courier = sender.receiver.is_some().then(|| Courier::start(&config.api, buckets, &sender));
        Ok(Self { failed, buckets: buckets.clone(), jobs: jobs.clone(), sender, courier })
    }

    pub fn check_receiver(&self) -> Result<()> {
        let nowhere = || Code::Conflict.because("there is nowhere to deliver it: set api.webhook_url");
        self.courier.as_ref().map(drop).ok_or_else(nowhere)
    }

    /// Leaves a job to deliver it, if there is a webhook.
    pub async fn send(&self, event: &Event) -> Result<()> {
        if self.courier.is_some() {
            self.jobs.ensure(&event.id(), &Task::Deliver(json!(event).to_string()), 0, None).await?;
        }
        Ok(())
    }

    /// For the job that holds a stored event. Gives how long until the next attempt, if there is to be one.
    pub async fn attempt(&self, event: &str, attempt: u64) -> Result<Option<u64>> {
        self.sender.attempt(event, attempt).await
    }

    /// Queues the event before it takes it off the list, so that a crash between the two loses nothing.
    pub async fn replay(&self, id: &str, nonce: Option<Once>) -> Result<Empty> {
        self.check_receiver()?;
        let Some(failure) = self.failed.find(id, &nonce).await? else { return Ok(Empty {}) };
        if let Some(room) = Event::read(&failure.event)?.room() {
            let (bucket, request) = (room.bucket(), json!({"room": room, "event": failure.event, "nonce": nonce}));
            self.buckets.touch(&bucket).await?;
            self.buckets.ask::<Value>(&REQUEUE, &bucket, request).await?;
            self.buckets.with_events.add(bucket);
        } else {
            // The job that gave it up may not have been acknowledged yet, so this one has an id of its own.
            self.jobs.ensure(&format!("{id}:{}", failure.position), &Task::Deliver(failure.event), 0, None).await?;
        }
        self.failed.remove(id, Some(failure.position), nonce).await
    }

    /// Takes no more events, and returns once those under way are settled.
    pub async fn flush(&self) {
        if let Some(courier) = &self.courier {
            courier.stop().await;
        }
    }
}
