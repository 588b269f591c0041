//! Some changed records of one partition, on their way from Redis to the database.

use serde_json::Value as Json;

use super::{
    journal::{self, JOURNAL},
    partitions,
    record::{Record, Recorded, parse_name},
    scripts::Taken,
};
use crate::{
    database::{Column, ColumnType, Connection, Database, Value},
    protocol::{Error, Result},
    redis::decode,
};

pub struct Batch {
    pub tag: String,
    /// The database takes the batch only if it still has this version.
    pub previous: u64,
    pub version: u64,
    pub has_more: bool,
    names: Vec<String>,
    /// Indexed as the tables are.
    records: Vec<Vec<Record>>,
}

/// See [`Taken::records`].
type Found = (String, bool, Option<Vec<Vec<Json>>>);

impl Batch {
    pub fn decode(tables: &[Box<dyn Recorded>], tag: &str, previous: u64, taken: Taken) -> Result<Self> {
        let (mut names, mut records) = (Vec::new(), tables.iter().map(|_| Vec::new()).collect::<Vec<_>>());
        for (name, is_known, rows) in decode::<Vec<Found>>(&taken.records)? {
            let (index, key) = parse_name(tables, &name).ok_or_else(|| Error::internal("a record has a bad name"))?;
            let (recorded, columns) = (&tables[index], &tables[index].table().columns[key.len()..]);
            let to_row = |cells: Vec<Json>| {
                let mut cells = cells.into_iter();
                let mut row = Vec::with_capacity(key.len() + columns.len());
                row.extend_from_slice(&key);
                row.extend(columns.iter().map(|column| cell(column, cells.next().unwrap_or_default())));
                recorded.complete(&mut row);
                row
            };
            if is_known {
                let rows = rows.into_iter().flatten().map(to_row).collect();
                records[index].push(Record { key, rows });
            }
            names.push(name);
        }
        Ok(Self { tag: tag.into(), previous, version: taken.version, has_more: taken.has_more, names, records })
    }

    pub fn record_count(&self) -> usize {
        self.names.len()
    }

    pub fn row_count(&self) -> usize {
        self.records.iter().flatten().map(|record| record.rows.len().max(1)).sum()
    }
}

fn cell(column: &Column, json: Json) -> Value {
    match (column.holds, json) {
        (ColumnType::Integer, Json::String(digits)) => digits.parse::<i64>().ok().into(),
        (ColumnType::Integer, Json::Bool(true)) => true.into(),
        (ColumnType::Integer, other) => other.as_i64().into(),
        (_, Json::String(text)) => text.into(),
        (_, Json::Number(number)) => number.to_string().into(),
        _ => Value::Text(None),
    }
}

/// Writes the batches in one transaction, but for any that another node has got in ahead of. Gives those it wrote.
pub async fn write<'a>(
    database: &Database,
    tables: &[Box<dyn Recorded>],
    batches: &'a [Batch],
) -> Result<Vec<&'a Batch>> {
    let mut transaction = database.begin().await?;
    let tags: Vec<_> = batches.iter().map(|batch| &*batch.tag).collect();
    let (mut written, mut moved_on, mut entries) = (Vec::new(), Vec::new(), Vec::new());
    for mut partition in partitions::lock(&mut transaction, tags).await? {
        let follows = |batch: &&Batch| batch.tag == partition.tag && batch.previous == partition.version;
        let Some(batch) = batches.iter().find(follows) else { continue };
        partition.version = batch.version;
        entries.push(journal::entry(&batch.tag, batch.version, 0, &batch.names)?);
        moved_on.push(partition);
        written.push(batch);
    }
    for (index, recorded) in tables.iter().enumerate() {
        let records: Vec<_> = written.iter().flat_map(|batch| &batch.records[index]).collect();
        if !records.is_empty() {
            replace(&mut transaction, &**recorded, &records).await?;
        }
    }
    partitions::store(&mut transaction, &moved_on).await?;
    transaction.upsert(&JOURNAL, &entries).await?;
    transaction.commit().await.map(|()| written)
}

async fn replace(transaction: &mut Connection, recorded: &dyn Recorded, records: &[&Record]) -> Result<()> {
    let (table, key_len) = (recorded.table(), recorded.key_len());
    // A record of one row is overwritten in place.
    let is_deleted = |record: &&&Record| record.rows.is_empty() || key_len < table.primary_key;
    let keys: Vec<_> = records.iter().filter(is_deleted).map(|record| &record.key).collect();
    let rows: Vec<_> = records.iter().flat_map(|record| &record.rows).collect();
    transaction.delete(table, key_len, &keys).await?;
    transaction.upsert_keeping(table, &rows, recorded.forgotten_by_redis()).await?;
    recorded.after_write(transaction, records).await
}
