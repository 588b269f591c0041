//! The SQL database: SQLite or PostgreSQL, behind one set of queries.
//!
//! A query is written once, in the SQL that both engines take, with `$1` for its parameters. Columns are `TEXT` or
//! `BIGINT`. Every statement has a deadline, so a database that hangs gives `unavailable` as one that is down does.

mod bulk;
mod connection;
mod engine;
mod error;
mod inspection;
mod migrations;
mod pool;
mod table;
mod value;

pub use connection::Connection;
pub use engine::Engine;
pub use error::unavailable;
pub use inspection::ServerFacts;
pub use migrations::{MigrationError, SCHEMA_VERSION};
pub use pool::Database;
pub use table::{Column, ColumnType, Table, integer, text, user};
pub(crate) use value::values;
pub use value::{Row, Value, sortable_id};
