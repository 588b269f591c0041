//! The table `journal`, which names the records that the latest batches wrote.

use std::collections::{BTreeMap, HashMap};

use sqlx::AssertSqlSafe;

use super::{
    partitions::{self, add_partitions},
    record::{Recorded, name_of},
};
use crate::{
    clock,
    database::{Connection, Database, Row, Table, Value, integer, text, values},
    protocol::{Error, Result},
};

/// A Redis that is further behind than this is loaded whole.
const KEEP_MS: u64 = 10 * 60_000;
const NAMES_PER_PART: usize = 500;
/// The version of an announcement's entries, until it ends.
const UNNUMBERED: i64 = -1;

pub static JOURNAL: Table = Table {
    name: "journal",
    columns: &[text("tag"), integer("version"), integer("part"), integer("written_at"), text("records")],
    primary_key: 3,
};

/// A tag, a version and a part.
pub type EntryKey = (String, i64, i64);

pub fn entry(tag: &str, version: impl Into<Value>, part: u64, names: &[String]) -> Result<Row> {
    Ok(values![tag, version.into(), part, clock::unix_ms(), serde_json::to_string(names).map_err(Error::internal)?])
}

/// For each partition, the latest of its offered versions that the database took. `offered` has tags and versions.
pub async fn latest_among(connection: &mut Connection, offered: &[(&str, u64)]) -> Result<HashMap<String, u64>> {
    let entries = connection.select(&JOURNAL, 2, offered).await?;
    Ok(entries.iter().filter_map(|entry| Some((entry[0].as_str()?.into(), entry[1].as_i64()? as u64))).collect())
}

/// The keys of each partition's entries after its version, in order. `after` has tags and versions.
pub async fn entries_after(connection: &mut Connection, after: &[(&str, u64)]) -> Result<Vec<EntryKey>> {
    let sql = format!(
        "WITH bounds (of_tag, after_version) AS ({}) SELECT tag, version, part \
         FROM bounds CROSS JOIN journal WHERE tag = of_tag AND version > after_version ORDER BY tag, version, part",
        connection.given(&JOURNAL, 2)
    );
    connection.fetch(AssertSqlSafe(sql), values![serde_json::to_string(after).map_err(Error::internal)?]).await
}

/// The names of the records that these entries wrote.
pub async fn names_in(connection: &mut Connection, entries: &[EntryKey]) -> Result<Vec<String>> {
    let entries = connection.select(&JOURNAL, 3, entries).await?;
    let lists = entries.iter().map(|entry| serde_json::from_str::<Vec<String>>(entry[4].as_str().unwrap_or_default()));
    Ok(lists.collect::<Result<Vec<_>, _>>().map_err(Error::internal)?.concat())
}

/// Drops the old entries, a partition at a time.
pub async fn prune(database: &Database) -> Result<()> {
    // Only the oldest entry of each partition is looked at, which the primary key finds.
    const DUE: &str = "SELECT tag FROM partitions WHERE \
                       (SELECT written_at FROM journal WHERE journal.tag = partitions.tag ORDER BY version LIMIT 1) < $1";
    const LAST: &str = "SELECT MAX(version) FROM journal WHERE tag = $1 AND written_at < $2";
    let before = clock::unix_ms().saturating_sub(KEEP_MS);
    for (tag,) in database.fetch::<(String,)>(DUE, values![before]).await? {
        let Some((Some(last),)) = database.fetch::<(Option<i64>,)>(LAST, values![&tag, before]).await?.pop() else {
            continue;
        };
        let tags = [tag];
        partitions::update(database, &tags, |partition| {
            partition.journal_from = partition.journal_from.max(last as u64)
        })
        .await?;
        database.execute("DELETE FROM journal WHERE tag = $1 AND version <= $2", values![&tags[0], last]).await?;
    }
    Ok(())
}

/// Has the nodes load records that something other than a node has written to the database.
/// Add the records in the order of their tables, and use one transaction for them and for this.
#[derive(Default)]
pub struct Announcement {
    /// The names that have yet to be written, by partition.
    names: BTreeMap<String, Vec<String>>,
    parts: u64,
}

impl Announcement {
    /// `row` begins with the record's key.
    pub async fn add(&mut self, transaction: &mut Connection, recorded: &dyn Recorded, row: &[Value]) -> Result<()> {
        let key = &row[..recorded.key_len()];
        let (tag, name) = (recorded.partition(key), name_of(recorded.table(), key));
        let names = self.names.entry(tag.clone()).or_default();
        if names.last() != Some(&name) {
            names.push(name);
        }
        if names.len() == NAMES_PER_PART {
            self.parts += 1;
            transaction.upsert(&JOURNAL, &[entry(&tag, UNNUMBERED, self.parts, &std::mem::take(names))?]).await?;
        }
        Ok(())
    }

    /// Call it last. It moves each partition's version on, so the nodes find that Redis is behind.
    pub async fn finish(self, transaction: &mut Connection) -> Result<()> {
        const NUMBER: &str = "UPDATE journal SET version = $1, written_at = $2 WHERE tag = $3 AND version = $4";
        let tags: Vec<_> = self.names.keys().cloned().collect();
        add_partitions(transaction, &tags).await?;
        let mut changed = partitions::lock(transaction, tags.iter().map(String::as_str).collect::<Vec<_>>()).await?;
        for partition in &mut changed {
            let tag = &partition.tag;
            partition.version += 1;
            transaction.upsert(&JOURNAL, &[entry(tag, UNNUMBERED, self.parts + 1, &self.names[tag])?]).await?;
            transaction.execute(NUMBER, values![partition.version, clock::unix_ms(), tag, UNNUMBERED]).await?;
        }
        partitions::store(transaction, &changed).await
    }
}
