//! The table `setting_changes`.

use serde_json::Value;

use super::types::{Action, Change, EntryFilter, EntryId, Stamp, State};
use crate::{
    database::{Connection, Row, Table, integer, text, values},
    protocol::{Error, Result},
    redis::decode,
};

/// A rollback can go back this many changes.
pub const KEPT_CHANGES: u64 = 10_000;

pub static SETTING_CHANGES: Table = Table {
    name: "setting_changes",
    columns: &[
        integer("version"),
        text("table_name"),
        text("name"),
        text("action"),
        text("value"),
        text("previous"),
        integer("rollback_to"),
        text("changed_by"),
        integer("changed_at"),
    ],
    primary_key: 1,
};

type Stored = (i64, String, String, String, Option<String>, Option<String>, Option<i64>, String, i64);

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT version, table_name, name, action, value, previous, rollback_to, changed_by, changed_at ",
            "FROM setting_changes ",
            $rest
        )
    };
}

pub async fn read_stamp(connection: &mut Connection) -> Result<Stamp> {
    const LAST: &str = "SELECT version, changed_at FROM setting_changes ORDER BY version DESC LIMIT 1";
    let last = connection.fetch::<(i64, i64)>(LAST, Row::new()).await?.pop();
    Ok(last.map(|(version, ts)| Stamp { version: version as u64, ts: ts as u64 }).unwrap_or_default())
}

pub async fn read_state(connection: &mut Connection) -> Result<State> {
    let stamp = read_stamp(connection).await?;
    Ok(State { stamp, changes: in_force_at(connection, stamp.version).await? })
}

pub async fn in_force_at(connection: &mut Connection, version: u64) -> Result<Vec<Change>> {
    const LAST_OF_EACH: &str = select!(
        "WHERE action <> 'delete' AND version IN ( \
           SELECT max(version) FROM setting_changes WHERE version <= $1 GROUP BY table_name, name)"
    );
    connection.fetch(LAST_OF_EACH, values![version]).await?.into_iter().map(read).collect()
}

pub async fn history(connection: &mut Connection, of: &EntryFilter, before: u64, count: usize) -> Result<Vec<Change>> {
    const PAGE: &str =
        select!("WHERE version < $1 AND $2 IN ('', table_name) AND $3 IN ('', name) ORDER BY version DESC LIMIT $4");
    let table = of.table.map(|table| table.to_string()).unwrap_or_default();
    let range = values![before, table, of.name.as_deref().unwrap_or_default(), count as u64];
    connection.fetch(PAGE, range).await?.into_iter().map(read).collect()
}

/// The last value of an entry that a change replaced or removed.
pub async fn last_replaced(connection: &mut Connection, id: &EntryId) -> Result<Option<Value>> {
    const LAST: &str =
        select!("WHERE table_name = $1 AND name = $2 AND previous IS NOT NULL ORDER BY version DESC LIMIT 1");
    let last = connection.fetch(LAST, values![id.table.to_string(), &*id.name]).await?.pop();
    Ok(last.map(read).transpose()?.and_then(|change| change.previous))
}

/// Also deletes the changes that no rollback can reach.
pub async fn append(transaction: &mut Connection, changes: &[Change]) -> Result<()> {
    const REPLACED_LONG_AGO: &str = "\
        DELETE FROM setting_changes WHERE version <= $1 AND (action = 'delete' OR version NOT IN ( \
          SELECT max(version) FROM setting_changes WHERE version <= $1 GROUP BY table_name, name))";
    let row = |change: &Change| {
        let Change { version, table, name, action, rollback_to, key, ts, .. } = change;
        let [value, previous] = [&change.value, &change.previous].map(|json| json.as_ref().map(ToString::to_string));
        values![*version, table.to_string(), &**name, action.to_string(), value, previous, *rollback_to, key, *ts]
    };
    transaction.upsert(&SETTING_CHANGES, &Vec::from_iter(changes.iter().map(row))).await?;
    match changes.last().and_then(|last| last.version.checked_sub(KEPT_CHANGES)) {
        Some(oldest) => transaction.execute(REPLACED_LONG_AGO, values![oldest]).await.map(drop),
        None => Ok(()),
    }
}

fn read((version, table, name, action, value, previous, rollback_to, key, ts): Stored) -> Result<Change> {
    let json = |text: Option<String>| text.map(|text| decode(text.as_bytes())).transpose();
    Ok(Change {
        version: version as u64,
        table: table.parse().map_err(Error::internal)?,
        name: name.parse().map_err(Error::internal)?,
        action: action.parse::<Action>().map_err(Error::internal)?,
        value: json(value)?,
        previous: json(previous)?,
        rollback_to: rollback_to.map(|version| version as u64),
        key,
        ts: ts as u64,
    })
}
