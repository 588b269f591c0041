//! What a feature declares of each table that is written behind. `lua/lib/tables.lua` is the other half.

use std::sync::Arc;

use futures::{FutureExt, future::BoxFuture};

use crate::{
    database::{Column, ColumnType, Connection, Database, Row, Table, Value},
    protocol::Result,
    redis::{Redis, USER_SHARDS, shard_of},
};

/// The rows of one table that share a key. They are read, written and loaded together.
pub struct Record {
    pub key: Row,
    /// Whole rows, the key's columns included. Empty if the record does not exist.
    pub rows: Vec<Row>,
}

pub trait Recorded: Send + Sync {
    fn table(&self) -> &'static Table;

    /// How many of the first columns name a record. Their values hold no line break.
    fn key_len(&self) -> usize {
        1
    }

    /// The tag of the partition that has the record. By default its key begins with a user.
    fn partition(&self, key: &[Value]) -> String {
        user_partition(key[0].as_str().unwrap_or_default())
    }

    /// The tags of the partitions that this node's settings call for, other than the shards of users.
    fn partitions(&self) -> Vec<String> {
        Vec::new()
    }

    /// The columns that Redis may forget while it keeps the record. A null there leaves the database's value.
    fn forgotten_by_redis(&self) -> &'static [&'static str] {
        &[]
    }

    /// Fills in the cells that Lua cannot work out.
    fn complete(&self, _row: &mut Row) {}

    /// Runs in the transaction that has just written the records.
    fn after_write<'a>(
        &'a self,
        _transaction: &'a mut Connection,
        _records: &'a [&Record],
    ) -> BoxFuture<'a, Result<()>> {
        async { Ok(()) }.boxed()
    }

    /// Runs when these partitions have been loaded, before they open.
    fn after_load<'a>(
        &'a self,
        _redis: &'a Arc<Redis>,
        _database: &'a Database,
        _tags: &'a [String],
    ) -> BoxFuture<'a, Result<()>> {
        async { Ok(()) }.boxed()
    }

    /// Runs soon after any load or copy, to put right the records that disagree with each other.
    fn repair<'a>(&'a self, _redis: &'a Arc<Redis>, _database: &'a Database) -> BoxFuture<'a, Result<()>> {
        async { Ok(()) }.boxed()
    }

    /// Runs every half minute on one node, to delete the rows whose keys Redis has let expire.
    fn prune<'a>(&'a self, _database: &'a Database, _now_ms: u64) -> BoxFuture<'a, Result<()>> {
        async { Ok(()) }.boxed()
    }
}

fn user_partition(user: &str) -> String {
    format!("u:{}", shard_of(user, USER_SHARDS))
}

/// As `Changes.note` in Lua writes it.
pub fn name_of(table: &Table, key: &[Value]) -> String {
    let line = |value: &Value| value.as_i64().map(|number| number.to_string()).or(value.as_str().map(Into::into));
    let lines: Vec<_> = key.iter().map(|value| line(value).unwrap_or_default()).collect();
    format!("{}\n{}", table.name, lines.join("\n"))
}

/// The index of the record's table, and its key. None for a table that this version lacks.
pub fn parse_name(tables: &[Box<dyn Recorded>], name: &str) -> Option<(usize, Row)> {
    let (table, key) = name.split_once('\n')?;
    let index = tables.iter().position(|recorded| recorded.table().name == table)?;
    let value = |(line, column): (&str, &Column)| match column.holds {
        ColumnType::Integer => line.parse::<i64>().ok().into(),
        ColumnType::Text | ColumnType::User => Value::from(line),
    };
    let key: Row = key.split('\n').zip(tables[index].table().columns).map(value).collect();
    (key.len() == tables[index].key_len()).then_some((index, key))
}
