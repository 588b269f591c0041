//! What every feature is built from.

use std::{sync::Arc, time::Duration};

use crate::{
    config::{Config, LiveGame},
    database::{self, Database},
    protocol::{Code, ErrorReason, Result},
    redis::{Poller, Quotas, Redis},
    runtime::{Importance, Supervisor},
    telemetry::Metrics,
};

/// A lost publish is made up for within 3 s. This leaves a feed the time to wait for a publish that is on its way.
const POLL_ROUND: Duration = Duration::from_millis(2880);

#[derive(Clone)]
pub struct Context {
    pub config: Arc<Config>,
    pub game: LiveGame,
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
        // Live changes are kept in the database.
        let game = LiveGame::new(&config.game, database.is_none());
        Ok(Self { config: Arc::new(config), game, metrics, supervisor, redis, database, quotas, poller })
    }

    /// Whether items, and all that is built on them, are on.
    pub fn has_items(&self) -> bool {
        self.database.is_some() && !self.game.get().items.is_empty()
    }

    /// Starts a worker that has nothing to do until the settings have an item.
    pub fn spawn_item_worker<Work: Future<Output = ()> + Send + 'static>(
        &self,
        name: &'static str,
        work: fn((Arc<Database>, Arc<Redis>)) -> Work,
    ) {
        let Some(database) = &self.database else { return };
        let state = (self.game.clone(), database.clone(), self.redis.clone());
        self.supervisor.spawn_worker(name, Importance::Ordinary, state, move |(game, database, redis)| async move {
            game.until(|game| !game.items.is_empty()).await;
            work((database, redis)).await;
        });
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
