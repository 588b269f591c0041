//! Reads and writes many rows of any table. The rows travel as one JSON parameter, so each table needs only one
//! prepared statement, however many rows there are.

use futures::{Stream, StreamExt};
use serde::Serialize;
use sqlx::AssertSqlSafe;

use super::{
    connection::Connection,
    pool::Database,
    table::{Column, ColumnType, Table},
    value::{Row, Value},
};
use crate::protocol::{Error, Result};

const ROWS_PER_DELETE: u64 = 2000;

impl Connection {
    /// Adds the rows, each in place of any that has its primary key. No two of them may share one.
    pub async fn upsert(&mut self, table: &Table, rows: &[impl Serialize + Sync]) -> Result<()> {
        self.upsert_keeping(table, rows, &[]).await
    }

    /// As `upsert`, but a null in one of the `kept` columns leaves what is there.
    pub async fn upsert_keeping(&mut self, table: &Table, rows: &[impl Serialize + Sync], kept: &[&str]) -> Result<()> {
        let assign = |Column { name, .. }: &Column| {
            if kept.contains(name) {
                format!("{name} = COALESCE(excluded.{name}, {}.{name})", table.name)
            } else {
                format!("{name} = excluded.{name}")
            }
        };
        let assignments: Vec<_> = table.columns[table.primary_key..].iter().map(assign).collect();
        let action =
            if assignments.is_empty() { "NOTHING".into() } else { format!("UPDATE SET {}", assignments.join(", ")) };
        self.insert_or(table, rows, &action).await.map(drop)
    }

    /// Adds the rows whose primary key is not taken, and gives their number.
    pub async fn insert_new(&mut self, table: &Table, rows: &[impl Serialize + Sync]) -> Result<u64> {
        self.insert_or(table, rows, "NOTHING").await
    }

    async fn insert_or(&mut self, table: &Table, rows: &[impl Serialize + Sync], action: &str) -> Result<u64> {
        if rows.is_empty() {
            return Ok(0);
        }
        let (count, name, key) = (table.columns.len(), table.name, table.names(table.primary_key));
        let (names, given) = (table.names(count), self.given(table, count));
        // Without a WHERE, SQLite would take the ON for that of a join.
        let sql = format!("INSERT INTO {name} ({names}) {given} WHERE true ON CONFLICT ({key}) DO {action}");
        self.execute(AssertSqlSafe(sql), json(rows)?).await
    }

    /// Deletes the rows that begin with any of `keys`, which each have values for the first `key_len` columns.
    pub async fn delete(&mut self, table: &Table, key_len: usize, keys: &[impl Serialize + Sync]) -> Result<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let sql = format!("DELETE FROM {} WHERE {}", table.name, self.has_key(table, key_len));
        self.execute(AssertSqlSafe(sql), json(keys)?).await.map(drop)
    }

    /// The rows that begin with any of `keys`, in order of their primary key.
    pub async fn select(&mut self, table: &Table, key_len: usize, keys: &[impl Serialize + Sync]) -> Result<Vec<Row>> {
        self.fetch_table(table, ordered(table, &self.has_key(table, key_len)), json(keys)?).await
    }

    /// As `select`, for up to a few hundred keys, which are each the text of the first column.
    pub async fn select_few(&mut self, table: &Table, keys: &[impl Serialize + Sync]) -> Result<Vec<Row>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        self.fetch_table(table, ordered(table, &self.is_among_few(table.columns[0].name)), json(keys)?).await
    }

    /// A condition that the column's text is in `$1`, a JSON list of up to a few hundred.
    pub fn is_among_few(&self, column: &str) -> String {
        format!("{column} {}", self.shared.engine.among_few())
    }

    /// As `select`, and locks the rows until the transaction ends. The order keeps two callers from a deadlock.
    pub async fn select_for_update(
        &mut self,
        table: &Table,
        key_len: usize,
        keys: &[impl Serialize + Sync],
    ) -> Result<Vec<Row>> {
        let sql = ordered(table, &self.has_key(table, key_len)) + self.shared.engine.for_update();
        self.fetch_table(table, sql, json(keys)?).await
    }

    async fn fetch_table(&mut self, table: &Table, sql: String, values: Row) -> Result<Vec<Row>> {
        let rows = self.fetch_rows(AssertSqlSafe(sql), values).await?;
        rows.iter().map(|row| table.read(row)).collect::<Result<_, _>>().map_err(Error::internal)
    }

    /// Every row, in order of the primary key, as it arrives.
    pub fn select_all(&mut self, table: &'static Table) -> Result<impl Stream<Item = Result<Row>> + Send> {
        let rows = self.stream_rows(AssertSqlSafe(ordered(table, "true")), Vec::new())?;
        Ok(rows.map(|row| table.read(&row?).map_err(Error::internal)))
    }

    fn has_key(&self, table: &Table, key_len: usize) -> String {
        format!("({}) IN ({})", table.names(key_len), self.given(table, key_len))
    }

    /// A query for the rows in `$1`, which have the table's first `count` columns.
    pub fn given(&self, table: &Table, count: usize) -> String {
        let cell = |index: usize| match table.columns[index].holds {
            ColumnType::Integer => format!("CAST(given.value ->> {index} AS BIGINT)"),
            ColumnType::Text | ColumnType::User => format!("given.value ->> {index}"),
        };
        let cells: Vec<_> = (0..count).map(cell).collect();
        format!("SELECT {} FROM {} AS given", cells.join(", "), self.shared.engine.json_items())
    }
}

impl Database {
    /// Deletes the rows that meet the condition, in transactions that are short enough to hold up no other.
    pub async fn delete_where(&self, table: &Table, condition: &'static str, values: Row) -> Result<()> {
        let (name, key) = (table.name, table.names(table.primary_key));
        let found = format!("SELECT {key} FROM {name} WHERE {condition} LIMIT {ROWS_PER_DELETE}");
        // The condition stands twice, since PostgreSQL checks only the outer one again for a row that has just changed.
        let sql = format!("DELETE FROM {name} WHERE ({key}) IN ({found}) AND {condition}");
        while self.execute(AssertSqlSafe(sql.clone()), values.clone()).await? == ROWS_PER_DELETE {}
        Ok(())
    }
}

fn ordered(table: &Table, condition: &str) -> String {
    let (names, key) = (table.names(table.columns.len()), table.names(table.primary_key));
    format!("SELECT {names} FROM {} WHERE {condition} ORDER BY {key}", table.name)
}

fn json(rows: &[impl Serialize]) -> Result<Row> {
    Ok(vec![Value::Text(Some(serde_json::to_string(rows).map_err(Error::internal)?))])
}
