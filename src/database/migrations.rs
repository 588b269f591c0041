//! The schema's migrations. A released one never changes: the database keeps each one's checksum.

use std::{fs::OpenOptions, io, os::unix::fs::OpenOptionsExt, time::Duration};

use anyhow::anyhow;
use sqlx::{
    AnyConnection, AssertSqlSafe, Connection, Executor, SqlSafeStr,
    any::AnyConnectOptions,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};
use tokio::time::timeout;

use super::{engine::Engine, error::is_outage, inspection::unfitness};

/// The files in `migrations/`. A schema's version is the number of them that it has had.
const MIGRATIONS: &[(&str, &str)] = &[
    ("recorder", include_str!("../../migrations/0001_recorder.sql")),
    ("write_through", include_str!("../../migrations/0002_write_through.sql")),
    ("saves", include_str!("../../migrations/0003_saves.sql")),
    ("players", include_str!("../../migrations/0004_players.sql")),
    ("links", include_str!("../../migrations/0005_links.sql")),
    ("records", include_str!("../../migrations/0006_records.sql")),
    ("ratings", include_str!("../../migrations/0007_ratings.sql")),
    ("items", include_str!("../../migrations/0008_items.sql")),
    ("guilds", include_str!("../../migrations/0009_guilds.sql")),
    ("settings", include_str!("../../migrations/0010_settings.sql")),
    ("audit", include_str!("../../migrations/0011_audit.sql")),
    ("hidden_scores", include_str!("../../migrations/0012_hidden_scores.sql")),
];

pub const SCHEMA_VERSION: usize = MIGRATIONS.len();

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum MigrationError {
    /// Another attempt may succeed.
    #[error("the database does not answer: {0:#}")]
    Away(anyhow::Error),
    #[error("{0:#}")]
    Refused(anyhow::Error),
}

impl From<sqlx::Error> for MigrationError {
    fn from(error: sqlx::Error) -> Self {
        if is_outage(&error) {
            Self::Away(anyhow!("{error}"))
        } else {
            Self::Refused(anyhow!("cannot set up the database: {error}"))
        }
    }
}

impl From<MigrateError> for MigrationError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
            MigrateError::VersionMissing(version) => Self::Refused(anyhow!(
                "the database has schema version {version}, newer than this lobbyd's {}: upgrade lobbyd",
                MIGRATIONS.len()
            )),
            other => Self::Refused(anyhow!("cannot set up the database: {other}")),
        }
    }
}

pub(super) async fn run(engine: &Engine, options: &AnyConnectOptions) -> Result<(), MigrationError> {
    if let Engine::Sqlite(path) = engine {
        // SQLite would make a file that every user of the machine can read.
        let made = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path);
        if let Some(error) = made.err().filter(|error| error.kind() != io::ErrorKind::AlreadyExists) {
            return Err(MigrationError::Refused(anyhow!("database.url: cannot make {}: {error}", path.display())));
        }
    }
    // Not from the pool, so that closing it releases the lock whatever happens.
    let connected = timeout(CONNECT_TIMEOUT, AnyConnection::connect_with(options)).await;
    let mut connection = connected.map_err(|_| MigrationError::Away(anyhow!("connecting timed out")))??;
    let migrator = migrator(engine);
    if *engine == Engine::Postgres {
        if let Some(why) = unfitness(&mut connection).await? {
            return Err(MigrationError::Refused(anyhow!(why)));
        }
        // The migrator holds an advisory lock.
        migrator.run_direct(None, &mut connection, false).await?;
    } else {
        connection.execute("PRAGMA journal_mode = WAL").await?;
        // The migrator has no lock for SQLite, so one transaction holds them all.
        let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
        migrator.run_direct(None, &mut *transaction, false).await?;
        transaction.commit().await?;
    }
    connection.close().await.ok();
    Ok(())
}

fn migrator(engine: &Engine) -> Migrator {
    let migration = |(version, (name, sql)): (i64, &(&'static str, &str))| {
        let sql = AssertSqlSafe(engine.schema(sql)).into_sql_str();
        Migration::new(version, (*name).into(), MigrationType::Simple, sql, false)
    };
    Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect())
}
