//! The table `audit`.

use sqlx::AssertSqlSafe;

use super::types::{AuditFilter, Call, Ending, Record};
use crate::{
    database::{Database, Row, Table, integer, text, user, values},
    protocol::{Error, Result},
};

pub static AUDIT: Table = Table {
    name: "audit",
    columns: &[
        text("entry_id"),
        integer("started_at"),
        text("key_name"),
        text("method"),
        text("path"),
        text("operation"),
        user("user_id"),
        text("fields"),
        integer("status"),
        text("reason"),
        integer("is_replayed"),
    ],
    primary_key: 1,
};

type Text = Option<String>;
type Integer = Option<i64>;
type AuditRow = (String, i64, String, String, String, String, Text, String, Integer, Text, Integer);

/// Nodes may write an entry's two forms in either order, so the one without an outcome never replaces the other.
pub(super) async fn write(database: &Database, records: Vec<Record>) -> Result<()> {
    let rows: Vec<_> = records.into_iter().map(to_row).collect();
    let mut transaction = database.begin().await?;
    transaction.upsert_keeping(&AUDIT, &rows, &["status", "reason", "is_replayed"]).await?;
    transaction.commit().await
}

fn to_row(Record { id, ts, call, ending }: Record) -> Row {
    let Call { key, method, path, operation, user, fields } = call;
    let (fields, status) = (serde_json::Value::Object(fields).to_string(), ending.status.map(i64::from));
    let is_replayed = status.map(|_| i64::from(ending.replayed));
    values![id, ts, key, method, path, operation, user, fields, status, ending.reason, is_replayed]
}

/// The newest records with ids below `before`. It applies those parts of the filter that have an index.
pub(super) async fn read(database: &Database, filter: &AuditFilter, before: &str, count: usize) -> Result<Vec<Record>> {
    let mut sql = format!("SELECT {} FROM audit WHERE entry_id < $1", AUDIT.names(AUDIT.columns.len()));
    let mut given = values![before];
    let AuditFilter { key, user, operation, .. } = filter;
    for (column, wanted) in
        [("key_name", key.as_deref()), ("user_id", user.as_deref()), ("operation", operation.as_deref())]
    {
        if let Some(wanted) = wanted {
            given.push(wanted.into());
            sql += &format!(" AND {column} = ${}", given.len());
        }
    }
    sql += &format!(" ORDER BY entry_id DESC LIMIT {count}");
    database.fetch::<AuditRow>(AssertSqlSafe(sql), given).await?.into_iter().map(from_row).collect()
}

fn from_row(row: AuditRow) -> Result<Record> {
    let (id, ts, key, method, path, operation, user, fields, status, reason, is_replayed) = row;
    let fields = serde_json::from_str(&fields).map_err(Error::internal)?;
    let ending = Ending { status: status.map(|status| status as u16), reason, replayed: is_replayed == Some(1) };
    Ok(Record { id, ts: ts as u64, call: Call { key, method, path, operation, user, fields }, ending })
}
