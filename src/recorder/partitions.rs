//! The table `partitions`, which has the version of each partition in the database.

use futures::TryStreamExt;

use crate::{
    database::{Connection, Database, Row, Table, integer, text, values},
    protocol::Result,
};

pub static PARTITIONS: Table = Table {
    name: "partitions",
    columns: &[text("tag"), integer("version"), integer("journal_from"), integer("is_copied"), integer("is_repaired")],
    primary_key: 1,
};

#[derive(Clone)]
pub struct Partition {
    pub tag: String,
    pub version: u64,
    pub journal_from: u64,
    pub is_copied: bool,
    pub is_repaired: bool,
}

impl Partition {
    pub fn new(tag: &str) -> Self {
        Self { tag: tag.into(), version: 0, journal_from: 0, is_copied: false, is_repaired: true }
    }

    /// `applied` is a version that Redis knows the database to have had.
    pub fn recopy_if_behind(&mut self, applied: u64) {
        if self.version < applied {
            (self.version, self.journal_from, self.is_copied) = (applied, applied, false);
        }
    }

    fn from_row(row: Row) -> Self {
        let number = |index: usize| row[index].as_i64().unwrap_or_default() as u64;
        Self {
            tag: row[0].as_str().unwrap_or_default().into(),
            version: number(1),
            journal_from: number(2),
            is_copied: number(3) == 1,
            is_repaired: number(4) == 1,
        }
    }

    fn to_row(&self) -> Row {
        values![&self.tag, self.version, self.journal_from, self.is_copied, self.is_repaired]
    }
}

pub async fn read_all(connection: &mut Connection) -> Result<Vec<Partition>> {
    connection.select_all(&PARTITIONS)?.map_ok(Partition::from_row).try_collect().await
}

/// Makes sure that every node looks after these partitions.
pub async fn add_partitions(transaction: &mut Connection, tags: &[String]) -> Result<()> {
    let mut rows: Vec<_> = tags.iter().map(|tag| Partition::new(tag).to_row()).collect();
    // In one order, or two nodes that start together could deadlock.
    rows.sort();
    transaction.insert_new(&PARTITIONS, &rows).await.map(drop)
}

/// Reads the partitions, which no other transaction can then change until this one ends.
pub async fn lock(transaction: &mut Connection, tags: impl IntoIterator<Item = &str>) -> Result<Vec<Partition>> {
    let keys: Vec<_> = tags.into_iter().map(|tag| [tag]).collect();
    Ok(transaction.select_for_update(&PARTITIONS, 1, &keys).await?.into_iter().map(Partition::from_row).collect())
}

pub async fn store(transaction: &mut Connection, partitions: &[Partition]) -> Result<()> {
    transaction.upsert(&PARTITIONS, &partitions.iter().map(Partition::to_row).collect::<Vec<_>>()).await
}

/// Changes the partitions in a transaction of its own, and gives them as they then are.
pub async fn update(database: &Database, tags: &[String], change: impl Fn(&mut Partition)) -> Result<Vec<Partition>> {
    let mut transaction = database.begin().await?;
    let mut partitions = lock(&mut transaction, tags.iter().map(String::as_str).collect::<Vec<_>>()).await?;
    partitions.iter_mut().for_each(change);
    store(&mut transaction, &partitions).await?;
    transaction.commit().await.map(|()| partitions)
}
