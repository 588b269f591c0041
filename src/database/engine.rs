//! The two engines, and the little SQL in which they differ.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use sqlx::any::AnyConnectOptions;
use url::Url;

#[derive(Clone, Debug, PartialEq)]
pub enum Engine {
    Sqlite(PathBuf),
    Postgres,
}

impl Engine {
    /// Reads `database.url`. No error quotes it, since it may hold a password.
    pub(super) fn of_url(url: &str) -> Result<(Self, AnyConnectOptions)> {
        let (scheme, rest) = url.trim().split_once(':').unwrap_or_default();
        match scheme.to_ascii_lowercase().as_str() {
            "postgres" | "postgresql" => {
                url.trim().parse::<sqlx::postgres::PgConnectOptions>().context("database.url")?;
                Ok((Self::Postgres, url.trim().parse()?))
            }
            "sqlite" => {
                let path = rest.strip_prefix("//").unwrap_or(rest).split('?').next().unwrap_or_default();
                ensure!(!["", ":memory:"].contains(&path), "database.url must name a file, as in sqlite://lobbyd.db");
                let path = std::path::absolute(path)?;
                let escaped = Url::from_file_path(&path).map_err(|()| anyhow!("database.url has no valid path"))?;
                Ok((Self::Sqlite(path), format!("sqlite://{}", escaped.path()).parse()?))
            }
            _ => bail!("database.url must begin with sqlite:// or postgres://"),
        }
    }

    /// Runs on each new connection.
    pub(super) fn session(&self) -> &'static str {
        match self {
            // A commit must survive a power cut, and an erased row must not stay in the file's free pages.
            Self::Sqlite(_) => {
                "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -16000; \
                 PRAGMA journal_size_limit = 0"
            }
            Self::Postgres => "SELECT 1",
        }
    }

    pub(super) fn begin(&self) -> &'static str {
        match self {
            // A transaction that takes its lock at its first write fails if another has committed since its first read.
            Self::Sqlite(_) => "BEGIN IMMEDIATE",
            // A node that stalls or is cut off must not keep its locks.
            Self::Postgres => {
                "BEGIN ISOLATION LEVEL READ COMMITTED; \
                 SET LOCAL idle_in_transaction_session_timeout = '5s'; SET LOCAL lock_timeout = '3s'"
            }
        }
    }

    pub(super) fn begin_snapshot(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "BEGIN",
            Self::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        }
    }

    /// Ends a query whose rows no other transaction may change. SQLite's one writer has them all already.
    pub(super) fn for_update(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "",
            Self::Postgres => " FOR UPDATE",
        }
    }

    /// A table with one column, `value`, and a row for each item of the JSON list in `$1`.
    pub(super) fn json_items(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "json_each($1)",
            Self::Postgres => "jsonb_array_elements($1::jsonb)",
        }
    }

    /// Ends a condition that text is in the JSON list in `$1`. PostgreSQL plans for 100 items with `IN`, and so
    /// would scan all of a small table.
    pub(super) fn among_few(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "IN (SELECT value FROM json_each($1))",
            Self::Postgres => "= ANY(ARRAY(SELECT jsonb_array_elements_text($1::jsonb)))",
        }
    }

    /// Keys are ordered by their bytes, whatever language the server is set to.
    pub(super) fn schema(&self, migration: &str) -> String {
        match self {
            Self::Sqlite(_) => migration.into(),
            Self::Postgres => migration.replace("COLLATE BINARY", "COLLATE \"C\""),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_names_its_engine_however_it_is_written() {
        let engine = |url| Engine::of_url(url).unwrap().0;
        let here = std::env::current_dir().unwrap();

        assert_eq!(engine("sqlite:///var/my game/#1.db"), Engine::Sqlite("/var/my game/#1.db".into()));
        for url in ["sqlite://data/game.db", "sqlite:data/game.db", " SQLite://data/game.db?mode=rwc\n"] {
            assert_eq!(engine(url), Engine::Sqlite(here.join("data/game.db")));
        }
        for url in ["postgres://game@db/game", "postgresql://game:secret@db:5433/game?sslmode=require"] {
            assert_eq!(engine(url), Engine::Postgres);
        }
    }

    #[test]
    fn a_bad_url_is_refused_without_its_password() {
        for url in ["mysql://a:hunter2@db/game", "game.db", "sqlite::memory:", "postgres://a:hunter2@db:port/game"] {
            let message = format!("{:#}", Engine::of_url(url).unwrap_err());
            assert!(message.contains("database.url") && !message.contains("hunter2"), "{message}");
        }
    }
}
