//! Tells the game's backend what happens to rooms. `lua/lib/event.lua` has the layout of the queue.

mod courier;
mod event;
mod failed;
mod receiver;

use std::sync::Arc;

pub use failed::FailedPage;
pub use receiver::Receiver;
use serde_json::{Value, json};

use self::{courier::Courier, event::Event, failed::Failed};
use super::{Once, buckets::Buckets};
use crate::{
    config::Config,
    protocol::{Code, Empty, Result},
    store::{Script, Store, script},
};

static REQUEUE: Script = script!("webhooks/requeue", ["clock", "request", "nonce", "queue"]);

pub struct Webhooks {
    pub failed: Arc<Failed>,
    buckets: Arc<Buckets>,
    /// None without `api.webhook_url`.
    courier: Option<Arc<Courier>>,
}

impl Webhooks {
    pub fn start(config: &Config, store: &Arc<Store>, buckets: &Arc<Buckets>) -> anyhow::Result<Self> {
        let failed = Arc::new(Failed::new(store, config.api.webhook_backlog));
        let start = |url| Courier::start(url, &config.api, store, buckets, &failed);
        let courier = config.api.webhook_url.as_ref().map(start).transpose()?;
        Ok(Self { failed, buckets: buckets.clone(), courier })
    }

    /// Queues the event before it takes it off the list, so that a crash between the two loses nothing.
    pub async fn replay(&self, id: &str, nonce: Option<Once>) -> Result<Empty> {
        if self.courier.is_none() {
            return Err(Code::Conflict.because("there is nowhere to deliver it: set api.webhook_url"));
        }
        let Some(failure) = self.failed.find(id, &nonce).await? else { return Ok(Empty {}) };
        let room = Event::read(&failure.event)?.data.room.listing.id;
        let bucket = room.bucket();
        self.buckets.touch(&bucket).await?;
        self.buckets
            .ask::<Value>(&REQUEUE, &bucket, json!({"room": room, "event": failure.event, "nonce": nonce}))
            .await?;
        self.buckets.with_events.add(bucket);
        self.failed.remove(id, Some(failure.position), nonce).await
    }

    /// Takes no more events, and returns once those under way are settled.
    pub async fn flush(&self) {
        if let Some(courier) = &self.courier {
            courier.stop().await;
        }
    }
}
