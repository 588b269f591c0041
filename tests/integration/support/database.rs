//! One test's SQL database, on either engine.

use std::fmt::Write;
use std::net::SocketAddr;
use std::path::PathBuf;

use serde_json::Value;
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{AssertSqlSafe, Column, Connection, Executor, PgConnection, Row, SqliteConnection};
use tempfile::TempDir;

use super::postgres::Postgres;
use super::proxy::Proxy;
use super::wait::{PATIENCE, eventually};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Sqlite,
    Postgres,
}

impl Engine {
    /// The engine that `TEST_DATABASE` gives to tests that ask for none.
    pub fn from_environment() -> Option<Self> {
        match std::env::var("TEST_DATABASE").unwrap_or_default().as_str() {
            "" | "none" => None,
            "sqlite" => Some(Self::Sqlite),
            "postgres" => Some(Self::Postgres),
            other => panic!("TEST_DATABASE is {other}, not sqlite, postgres or none"),
        }
    }

    pub fn other(self) -> Self {
        if self == Self::Sqlite { Self::Postgres } else { Self::Sqlite }
    }
}

/// Makes the tests `name::sqlite` and `name::postgres` of each `async fn name(engine: Engine)`.
#[allow(unused_macros, reason = "the fault runner shares this file")]
macro_rules! on_both_engines {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn sqlite() {
                super::$name($crate::support::Engine::Sqlite).await
            }

            #[tokio::test]
            async fn postgres() {
                super::$name($crate::support::Engine::Postgres).await
            }
        }
    )+};
}
pub(crate) use on_both_engines;

/// It has no tables until a node has started on it.
pub enum Database {
    Sqlite(TempDir),
    Postgres(Postgres),
}

/// Keeps every writer waiting until it is dropped. Readers go on.
pub struct WriteLock {
    _connection: Box<dyn Send + Sync>,
}

impl Database {
    pub async fn start(engine: Engine) -> Self {
        match engine {
            Engine::Sqlite => Self::Sqlite(TempDir::new().unwrap()),
            Engine::Postgres => Self::Postgres(Postgres::new().await),
        }
    }

    pub fn engine(&self) -> Engine {
        if matches!(self, Self::Sqlite(_)) { Engine::Sqlite } else { Engine::Postgres }
    }

    /// The value of `database.url`.
    pub fn url(&self) -> String {
        match self {
            Self::Sqlite(_) => format!("sqlite://{}", self.file().display()),
            Self::Postgres(server) => postgres_url("lobbyd", server.address()),
        }
    }

    /// The server, to stop, kill, start, pause or resume.
    pub fn postgres(&self) -> &Postgres {
        let Self::Postgres(server) = self else { panic!("this database is SQLite") };
        server
    }

    /// SQLite's file.
    pub fn file(&self) -> PathBuf {
        let Self::Sqlite(dir) = self else { panic!("this database is PostgreSQL") };
        dir.path().join("lobbyd.db")
    }

    /// A proxy in front of PostgreSQL, and the `database.url` that leads through it.
    pub async fn proxy(&self) -> (Proxy, String) {
        let proxy = Proxy::start(self.postgres().address()).await;
        let url = postgres_url("lobbyd", proxy.address());
        (proxy, url)
    }

    /// A list with an object for each row.
    pub async fn rows(&self, query: &str) -> Value {
        self.try_rows(query).await.unwrap_or_else(|error| panic!("{query}: {error}")).into()
    }

    pub async fn try_rows(&self, query: &str) -> sqlx::Result<Vec<Value>> {
        if let Self::Sqlite(_) = self {
            let mut connection = self.open_sqlite().await?;
            let rows = connection.fetch_all(AssertSqlSafe(query)).await;
            connection.close().await?;
            return Ok(rows?.iter().map(object).collect());
        }
        let as_json = format!("SELECT CAST(row_to_json(found) AS TEXT) FROM ({query}) AS found");
        let rows = self.open_postgres("postgres").await?.fetch_all(AssertSqlSafe(as_json)).await?;
        Ok(rows.iter().map(|row| serde_json::from_str(row.get(0)).unwrap()).collect())
    }

    /// A list of each row's first value.
    pub async fn column(&self, query: &str) -> Value {
        let first = |row: &Value| row.as_object().unwrap().values().next().unwrap().clone();
        self.rows(query).await.as_array().unwrap().iter().map(first).collect()
    }

    /// `rows` is a table's name, with any `WHERE` after it.
    pub async fn count(&self, rows: &str) -> u64 {
        self.column(&format!("SELECT COUNT(*) FROM {rows}")).await[0].as_u64().unwrap()
    }

    /// Waits until [`Self::count`] gives `count`.
    pub async fn comes_to_have(&self, count: u64, rows: &str) {
        eventually(&format!("there are {count} of {rows}"), async || self.count(rows).await == count).await;
    }

    /// Runs statements, on PostgreSQL as its superuser.
    pub async fn run(&self, statements: &str) {
        let outcome = async {
            if let Self::Postgres(_) = self {
                return self.open_postgres("postgres").await?.execute(AssertSqlSafe(statements)).await.map(drop);
            }
            let mut connection = self.open_sqlite().await?;
            connection.execute(AssertSqlSafe(statements)).await?;
            connection.close().await
        };
        outcome.await.unwrap_or_else(|error| panic!("{statements}: {error}"));
    }

    /// In order, without the one that lists the migrations.
    pub async fn tables(&self) -> Vec<String> {
        let query = match self {
            Self::Sqlite(_) => "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1",
            Self::Postgres(_) => "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1",
        };
        let names: Vec<String> = serde_json::from_value(self.column(query).await).unwrap();
        names.into_iter().filter(|name| !name.starts_with("_sqlx") && !name.starts_with("sqlite_")).collect()
    }

    pub async fn columns(&self, table: &str) -> Vec<String> {
        let query = match self {
            Self::Sqlite(_) => format!("SELECT name FROM pragma_table_info('{table}') ORDER BY cid"),
            Self::Postgres(_) => format!(
                "SELECT column_name FROM information_schema.columns \
                 WHERE table_schema = 'public' AND table_name = '{table}' ORDER BY ordinal_position"
            ),
        };
        serde_json::from_value(self.column(&query).await).unwrap()
    }

    /// Every row of every table, each on a line: the table's name, a space and the row as JSON. Lines are sorted.
    pub async fn dump(&self) -> String {
        let mut dump = String::new();
        for table in self.tables().await {
            let rows = self.rows(&format!("SELECT * FROM {table}")).await;
            let mut rows: Vec<_> = rows.as_array().unwrap().iter().map(Value::to_string).collect();
            rows.sort();
            rows.iter().for_each(|row| writeln!(dump, "{table} {row}").unwrap());
        }
        dump
    }

    pub async fn lock(&self) -> WriteLock {
        if let Self::Sqlite(_) = self {
            let mut connection = self.open_sqlite().await.unwrap();
            connection.execute("BEGIN IMMEDIATE").await.unwrap();
            return WriteLock { _connection: Box::new(tokio::sync::Mutex::new(connection)) };
        }
        let statements = format!("BEGIN; LOCK {} IN EXCLUSIVE MODE NOWAIT", self.tables().await.join(", "));
        let mut connection = self.open_postgres("postgres").await.unwrap();
        // Waiting for one table while holding another could deadlock with a node.
        eventually("every table is locked", async || {
            let is_locked = connection.execute(AssertSqlSafe(statements.clone())).await.is_ok();
            if !is_locked {
                connection.execute("ROLLBACK").await.unwrap();
            }
            is_locked
        })
        .await;
        WriteLock { _connection: Box::new(tokio::sync::Mutex::new(connection)) }
    }

    async fn open_sqlite(&self) -> sqlx::Result<SqliteConnection> {
        SqliteConnection::connect_with(&SqliteConnectOptions::new().filename(self.file()).busy_timeout(PATIENCE)).await
    }

    async fn open_postgres(&self, user: &str) -> sqlx::Result<PgConnection> {
        PgConnection::connect(&postgres_url(user, self.postgres().address())).await
    }
}

fn postgres_url(user: &str, address: SocketAddr) -> String {
    format!("postgres://{user}@{address}/lobbyd")
}

fn object(row: &SqliteRow) -> Value {
    let cell = |index: usize| {
        let integer = row.try_get::<Option<i64>, _>(index).map(Value::from);
        let number = integer.or_else(|_| row.try_get::<f64, _>(index).map(Value::from));
        number.unwrap_or_else(|_| row.get::<String, _>(index).into())
    };
    row.columns().iter().map(|column| (column.name(), cell(column.ordinal()))).collect()
}
