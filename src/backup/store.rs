//! The database, with the tables that a backup has.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use tokio::time::{Instant, sleep};

use crate::{
    app::tables::{WRITTEN_THROUGH, recorded},
    config::{Config, LiveGame},
    database::{Database, Table, values},
    recorder::Recorded,
    runtime::Supervisor,
    telemetry::Metrics,
};

/// One statement may go through a whole table.
pub const STATEMENT_DEADLINE: Duration = Duration::from_secs(30 * 60);
/// Long enough for the copy of a leaderboard that has just been added to the settings.
const COPY_PATIENCE: Duration = Duration::from_secs(5);

pub struct Store {
    pub database: Arc<Database>,
    recorded: Vec<Box<dyn Recorded>>,
}

impl Store {
    pub fn new(config: &Config) -> Result<Self> {
        let metrics = Arc::new(Metrics::new());
        let database = Database::new(&config.database, &metrics, &Supervisor::new(&metrics))?;
        let unset = "set database.url; that of `lobbyd dev` is sqlite://.lobbyd/lobbyd.db";
        Ok(Self { database: database.context(unset)?, recorded: recorded(config, &LiveGame::new(&config.game, true)) })
    }

    /// All but the recorder's own, in the order in which they are loaded.
    pub fn tables(&self) -> impl Iterator<Item = &'static Table> {
        self.recorded.iter().map(|recorded| recorded.table()).chain(WRITTEN_THROUGH.iter().copied())
    }

    /// None for a table that is written through.
    pub(super) fn recorded(&self, table: &Table) -> Option<&dyn Recorded> {
        self.recorded.iter().find(|recorded| recorded.table().name == table.name).map(|recorded| &**recorded)
    }

    /// A query for each column that holds users' ids, which it calls `id`.
    pub(super) fn queries_for_ids(&self) -> impl Iterator<Item = String> {
        let query =
            |table: &Table, place: usize| format!("SELECT {} AS id FROM {}", table.columns[place].name, table.name);
        self.tables().flat_map(move |table| table.user_columns().map(move |place| query(table, place)))
    }

    /// Until the first copy from Redis ends, the database has only some of the players.
    pub(super) async fn wait_until_copied(&self) -> Result<()> {
        const UNCOPIED: &str = "SELECT tag FROM partitions WHERE is_copied = 0 LIMIT 1";
        let began = Instant::now();
        while !self.database.fetch::<(String,)>(UNCOPIED, values![]).await?.is_empty() {
            ensure!(
                began.elapsed() < COPY_PATIENCE,
                "the database does not have all that Redis has yet: keep a node running until its log says \
                 \"copied Redis's lasting data\", and try again"
            );
            sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    }
}
