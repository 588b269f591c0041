//! One attempt at an event, whatever queue or job holds it, and what follows from a failure.

use std::{sync::Arc, time::Duration};

use super::{event::Event, failed::Failed, receiver::Receiver};
use crate::{
    config::Api,
    protocol::{Error, Result},
    store::Store,
};

const FIRST_RETRY_MS: u64 = 500;
const LONGEST_RETRY_MS: u64 = 10 * 60_000;

pub struct Sender {
    /// None without `api.webhook_url`.
    pub receiver: Option<Receiver>,
    store: Arc<Store>,
    failed: Arc<Failed>,
    attempts: u64,
    timeout: Duration,
}

impl Sender {
    pub fn new(settings: &Api, store: &Arc<Store>, failed: &Arc<Failed>) -> anyhow::Result<Self> {
        Ok(Self {
            receiver: settings.webhook_url.as_ref().map(|url| Receiver::new(url, settings)).transpose()?,
            store: store.clone(),
            failed: failed.clone(),
            attempts: settings.webhook_attempts,
            timeout: Duration::from_millis(settings.webhook_timeout_ms),
        })
    }

    /// How long until the next attempt, if there is to be one.
    pub async fn attempt(&self, stored: &str, attempt: u64) -> Result<Option<u64>> {
        let event = Event::read(stored)?;
        let (id, body) = (event.id(), serde_json::to_string(&event).map_err(Error::internal)?);
        let posted = match &self.receiver {
            Some(receiver) => receiver.post(&id, body, self.timeout).await.map_err(|error| format!("{error:#}")),
            None => Err("api.webhook_url is not set".into()),
        };
        let Err(cause) = posted else {
            self.count("delivered", 1);
            self.store.metrics.webhook_lag.observe(self.store.now_ms().saturating_sub(event.timestamp) as f64 / 1000.0);
            return Ok(None);
        };
        if attempt < self.attempts {
            self.count("retried", 1);
            tracing::warn!(id, attempt, cause, "webhook not delivered");
            let wait_ms = (FIRST_RETRY_MS << attempt.saturating_sub(1).min(20)).min(LONGEST_RETRY_MS);
            return Ok(Some(rand::random_range(wait_ms / 2..=wait_ms)));
        }
        let dropped = self.failed.add(&id, stored, &cause).await?;
        self.count("failed", 1);
        tracing::error!(id, attempt, cause, "webhook given up; the API lists it under /webhooks/failed");
        for id in dropped {
            self.count("dropped", 1);
            tracing::error!(id, "webhook event dropped: the list of failed ones passed api.webhook_backlog");
        }
        Ok(None)
    }

    pub fn count(&self, outcome: &'static str, events: u64) {
        self.store.metrics.webhooks.get_or_create(&[("outcome", outcome)]).inc_by(events);
    }
}
