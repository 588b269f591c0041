//! The connections to the database, and whether it answers.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use sqlx::{
    AnyPool, ConnectOptions, FromRow, SqlSafeStr,
    any::{AnyConnectOptions, AnyPoolOptions, AnyRow},
};
use tokio::time::timeout;

use super::{
    connection::{Connection, DEADLINE, Shared},
    engine::Engine,
    error::unavailable,
    inspection::{self, Facts},
    migrations::{self, MigrationError},
    value::Row,
};
use crate::{config, protocol::Result, runtime::Supervisor, telemetry::Metrics};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Database {
    shared: Arc<Shared>,
    options: AnyConnectOptions,
    pool: AnyPool,
    /// SQLite has one writer at a time. Its own waiting is by sleeps, which would starve some of this node's writers.
    sqlite_writer: Arc<tokio::sync::Mutex<()>>,
    is_up: AtomicBool,
}

impl Database {
    /// None without `database.url`. It connects when it is first used.
    pub fn new(
        settings: &config::Database,
        metrics: &Arc<Metrics>,
        supervisor: &Supervisor,
    ) -> anyhow::Result<Option<Arc<Self>>> {
        let Some(url) = &settings.url else { return Ok(None) };
        sqlx::any::install_default_drivers();
        let (engine, options) = Engine::of_url(url.expose())?;
        let (options, session) = (options.disable_statement_logging(), engine.session());
        let pool = AnyPoolOptions::new()
            .max_connections(settings.connections)
            .acquire_timeout(CONNECT_TIMEOUT)
            .after_connect(move |connection, _| {
                Box::pin(async move { sqlx::Executor::execute(connection, session).await.map(drop) })
            })
            .connect_lazy_with(options.clone());
        let (metrics, supervisor) = (metrics.clone(), supervisor.clone());
        let shared = Arc::new(Shared { engine, metrics, supervisor, faults: Mutex::default() });
        Ok(Some(Arc::new(Self { shared, options, pool, sqlite_writer: Arc::default(), is_up: AtomicBool::new(false) })))
    }

    pub fn engine(&self) -> &Engine {
        &self.shared.engine
    }

    /// Brings the schema up to date, and makes SQLite's file if there is none. Nodes may call it at the same time.
    pub async fn migrate(&self) -> Result<(), MigrationError> {
        migrations::run(&self.shared.engine, &self.options).await
    }

    pub async fn inspect(&self) -> anyhow::Result<Facts> {
        inspection::inspect(&self.shared.engine, &self.options).await
    }

    /// Whether the node's last probe was answered. Requests ask first, so that they do not wait out a known outage.
    pub fn is_up(&self) -> bool {
        self.is_up.load(Ordering::Relaxed)
    }

    pub fn set_up(&self, is_up: bool) {
        self.shared.metrics.database_up.set(is_up.into());
        if is_up && !self.is_up() {
            self.shared.faults.lock().clear();
            tracing::info!("connected to the database");
        }
        self.is_up.store(is_up, Ordering::Relaxed);
    }

    /// A connection outside any transaction, for reading.
    pub async fn connect(&self) -> Result<Connection> {
        let connection = self.pool.acquire().await.map_err(|error| self.shared.report(error))?;
        Ok(Connection::new(connection, self.shared.clone()))
    }

    /// Begins a transaction that writes. It is rolled back unless [`Connection::commit`] is called.
    pub async fn begin(&self) -> Result<Connection> {
        let turn = match self.engine() {
            Engine::Sqlite(_) => {
                Some(timeout(DEADLINE, self.sqlite_writer.clone().lock_owned()).await.map_err(|_| unavailable())?)
            }
            Engine::Postgres => None,
        };
        self.connect().await?.begin(self.engine().begin(), turn).await
    }

    /// Begins a transaction that reads every table as it was at one moment.
    pub async fn begin_snapshot(&self) -> Result<Connection> {
        self.connect().await?.begin(self.engine().begin_snapshot(), None).await
    }

    /// One query that reads. `T` is a tuple of `String`, `i64` and their `Option`s.
    pub async fn fetch<T: for<'row> FromRow<'row, AnyRow>>(&self, sql: impl SqlSafeStr, values: Row) -> Result<Vec<T>> {
        self.connect().await?.fetch(sql, values).await
    }

    /// One statement in a transaction of its own. Gives the number of rows that it changed.
    pub async fn execute(&self, sql: impl SqlSafeStr, values: Row) -> Result<u64> {
        let mut transaction = self.begin().await?;
        let changed = transaction.execute(sql, values).await?;
        transaction.commit().await.map(|()| changed)
    }

    /// Every later call gives `unavailable`.
    pub async fn close(&self) {
        self.set_up(false);
        timeout(CONNECT_TIMEOUT, self.pool.close()).await.ok();
    }
}
