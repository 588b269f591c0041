//! What every feature is built from.

use std::{sync::Arc, time::Duration};

use crate::{
    config::Config,
    database::{self, Database},
    protocol::{Code, ErrorReason, Result},
    redis::{Poller, Quotas, Redis},
    runtime::Supervisor,
    telemetry::Metrics,
};

/// A lost publish is made up for within 3 s. This leaves a feed the time to wait for a publish that is on its way.
const POLL_ROUND: Duration = Duration::from_millis(2880);

#[derive(Clone)]
pub struct Context {
    pub config: Arc<Config>,
    pub metrics: Arc<Metrics>,
    pub supervisor: Supervisor,
    pub redis: Arc<Redis>,
    /// Background work uses this, and requests [`Context::database`].
    pub database: Option<Arc<Database>>,
    pub quotas: Quotas,
    /// Finds the feeds that have missed a publish.
    pub poller: Poller,
}

impl Context {
    /// Returns at once, and connects to Redis in the background.
    pub fn start(config: Config) -> anyhow::Result<Self> {
        config.check_database()?;
        let metrics = Arc::new(Metrics::new());
        let supervisor = Supervisor::new(&metrics);
        let database = Database::new(&config.database, &metrics, &supervisor)?;
        let redis = Redis::start(&config.redis, &metrics, &supervisor)?;
        let quotas = Quotas::new(&redis, &config.limits);
        let poller = Poller::start(&redis, POLL_ROUND);
        Ok(Self { config: Arc::new(config), metrics, supervisor, redis, database, quotas, poller })
    }

    /// Whether items, and all that is built on them, are on.
    pub fn has_items(&self) -> bool {
        self.database.is_some() && !self.config.items.is_empty()
    }

    pub fn has_guilds(&self) -> bool {
        self.database.is_some() && self.config.guilds.enabled
    }

    /// The database, for a request that cannot be served without it.
    pub fn database(&self) -> Result<&Arc<Database>> {
        let unset =
            || Code::NotFound.because("this needs a database: set database.url").reason(ErrorReason::FeatureOff);
        Some(self.database.as_ref().ok_or_else(unset)?)
            .filter(|database| database.is_up())
            .ok_or_else(database::unavailable)
    }
}
