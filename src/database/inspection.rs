//! What a database says of itself, for the commands that must know before they use it. It writes nothing.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use sqlx::{AnyConnection, Connection, any::AnyConnectOptions};
use tokio::time::timeout;

use super::engine::Engine;

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Facts {
    /// Such as `PostgreSQL 17.2`.
    pub version: String,
    /// How many migrations it has had.
    pub schema: usize,
    /// None for SQLite.
    pub server: Option<ServerFacts>,
}

pub struct ServerFacts {
    /// Why lobbyd cannot use it at all.
    pub unfitness: Option<String>,
    pub is_read_only: bool,
    pub may_create_tables: bool,
    /// The tables in lobbyd's schema of which its user is not an owner.
    pub foreign_tables: Vec<String>,
    /// Those that are off, among the settings without which a power cut can lose a commit.
    pub unsafe_settings: Vec<String>,
    pub max_connections: i64,
}

/// Its errors have the driver's own words, which a pooled connection would only log.
pub(super) async fn inspect(engine: &Engine, options: &AnyConnectOptions) -> Result<Facts> {
    if let Engine::Sqlite(path) = engine {
        ensure!(path.try_exists()?, "database.url names {}, which does not exist", path.display());
    }
    let facts = timeout(PATIENCE, read(engine, options)).await.context("the database does not answer")?;
    facts.map_err(|error| anyhow!("cannot use the database: {error}"))
}

async fn read(engine: &Engine, options: &AnyConnectOptions) -> sqlx::Result<Facts> {
    let mut connection = AnyConnection::connect_with(options).await?;
    let (query, server) = match engine {
        Engine::Sqlite(_) => {
            ("SELECT 'SQLite ' || sqlite_version(), COUNT(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'", None)
        }
        Engine::Postgres => (
            "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1), \
             COUNT(to_regclass('_sqlx_migrations'))",
            Some(read_server(&mut connection).await?),
        ),
    };
    let (version, lists): (String, i64) = sqlx::query_as(query).fetch_one(&mut connection).await?;
    let schema: i64 = match lists {
        0 => 0,
        _ => sqlx::query_scalar("SELECT COUNT(*) FROM _sqlx_migrations").fetch_one(&mut connection).await?,
    };
    connection.close().await.ok();
    Ok(Facts { version, schema: schema as usize, server })
}

async fn read_server(connection: &mut AnyConnection) -> sqlx::Result<ServerFacts> {
    const RIGHTS: &str = "SELECT current_setting('transaction_read_only') = 'on', \
                          COALESCE(has_schema_privilege(current_schema(), 'CREATE'), false), \
                          CAST(current_setting('max_connections') AS BIGINT)";
    const FOREIGN: &str = "SELECT CAST(tablename AS TEXT) FROM pg_tables \
                           WHERE schemaname = current_schema() AND NOT pg_has_role(tableowner, 'USAGE') ORDER BY 1";
    const UNSAFE: &str = "SELECT name FROM pg_settings \
                          WHERE name IN ('fsync', 'full_page_writes', 'synchronous_commit') AND setting = 'off'";
    let (is_read_only, may_create_tables, max_connections) = sqlx::query_as(RIGHTS).fetch_one(&mut *connection).await?;
    Ok(ServerFacts {
        unfitness: unfitness(connection).await?,
        is_read_only,
        may_create_tables,
        foreign_tables: sqlx::query_scalar(FOREIGN).fetch_all(&mut *connection).await?,
        unsafe_settings: sqlx::query_scalar(UNSAFE).fetch_all(connection).await?,
        max_connections,
    })
}

/// Why lobbyd cannot use this PostgreSQL database, if it cannot.
pub(super) async fn unfitness(connection: &mut AnyConnection) -> sqlx::Result<Option<String>> {
    const OLDEST: i64 = 14;
    const QUERY: &str =
        "SELECT CAST(current_setting('server_version_num') AS BIGINT) / 10000, current_setting('server_encoding')";
    let (version, encoding): (i64, String) = sqlx::query_as(QUERY).fetch_one(connection).await?;
    Ok(if version < OLDEST {
        Some(format!("PostgreSQL {version} is too old: use {OLDEST} or newer"))
    } else {
        (encoding != "UTF8").then(|| {
            format!("the database's encoding, {encoding}, cannot hold every name: create it with ENCODING 'UTF8'")
        })
    })
}
