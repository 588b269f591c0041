//! One running node.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use super::{features::Features, jobs};
use crate::{config::Config, context::Context};

const WAITING_FOR_REDIS: &str = "waiting for Redis";

/// What the socket gateway and the HTTP API share.
pub struct Node {
    pub context: Context,
    pub features: Arc<Features>,
    draining: AtomicBool,
}

impl Node {
    pub fn start(config: Config) -> anyhow::Result<Arc<Self>> {
        config.require_a_login()?;
        let context = Context::start(config)?;
        let features = Features::start(&context)?;
        jobs::start(&context, &features);
        Ok(Arc::new(Self { context, features, draining: AtomicBool::new(false) }))
    }

    pub fn begin_draining(&self) {
        self.draining.store(true, Ordering::Relaxed);
        self.features.servers.end_waits();
    }

    pub fn is_draining(&self) -> bool {
        self.draining.load(Ordering::Relaxed)
    }

    pub fn is_ready(&self) -> bool {
        self.hindrance().is_none()
    }

    /// Why the node is not ready.
    pub fn hindrance(&self) -> Option<&'static str> {
        let (Context { supervisor, redis, .. }, Features { cards, recorder, .. }) = (&self.context, &*self.features);
        if self.is_draining() {
            Some("draining")
        } else if supervisor.is_healthy() && redis.is_ready() {
            recorder.hindrance().or((!cards.is_checked()).then_some(WAITING_FOR_REDIS))
        } else {
            Some(WAITING_FOR_REDIS)
        }
    }
}
