//! One running node.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use super::{features::Features, jobs};
use crate::{auth::OperatorVerifier, config::Config, context::Context, runtime::Importance};

const WAITING_FOR_REDIS: &str = "waiting for Redis";

/// What the socket gateway and the HTTP API share.
pub struct Node {
    pub context: Context,
    pub features: Arc<Features>,
    /// None without `api.operators`.
    pub operators: Option<Arc<OperatorVerifier>>,
    draining: AtomicBool,
}

impl Node {
    pub fn start(config: Config) -> anyhow::Result<Arc<Self>> {
        config.require_a_login()?;
        let context = Context::start(config)?;
        let features = Features::start(&context)?;
        jobs::start(&context, &features);
        let operators = start_operators(&context)?;
        Ok(Arc::new(Self { context, features, operators, draining: AtomicBool::new(false) }))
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
        let (Context { supervisor, redis, game, .. }, Features { cards, recorder, .. }) =
            (&self.context, &*self.features);
        if self.is_draining() {
            Some("draining")
        } else if supervisor.is_healthy() && redis.is_ready() {
            let unread = (!game.is_loaded()).then_some("waiting for the database");
            recorder.hindrance().or((!cards.is_checked()).then_some(WAITING_FOR_REDIS)).or(unread)
        } else {
            Some(WAITING_FOR_REDIS)
        }
    }
}

fn start_operators(Context { config, supervisor, .. }: &Context) -> anyhow::Result<Option<Arc<OperatorVerifier>>> {
    let Some(settings) = &config.api.operators else { return Ok(None) };
    let verifier = Arc::new(OperatorVerifier::new(settings, config.auth.jwks_refresh_ms)?);
    supervisor.spawn_worker("operator_keys", Importance::Ordinary, verifier.clone(), OperatorVerifier::keep_keys_fresh);
    Ok(Some(verifier))
}
