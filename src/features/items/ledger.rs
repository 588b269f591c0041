//! Reads counts and entries.

use std::collections::HashMap;

use super::{
    tables::ITEMS,
    types::{Entry, Inventory, LedgerPage},
};
use crate::{
    database::{Connection, Row, values},
    protocol::{Error, Paging, Result, UserId},
};

const PAGE: &str = "SELECT entry_id, number, created_at, source, reason, item, gained - spent FROM ledger \
    WHERE user_id = $1 AND number < $2 AND number >= (SELECT MIN(number) FROM ( \
      SELECT DISTINCT number FROM ledger WHERE user_id = $1 AND number < $2 ORDER BY number DESC LIMIT $3) AS page) \
    ORDER BY number DESC";
const UNBALANCED: &str = "SELECT user_id, item FROM ( \
      SELECT user_id, item, count AS part FROM items UNION ALL SELECT user_id, item, spent - gained FROM ledger \
    ) AS parts GROUP BY user_id, item HAVING SUM(part) <> 0 ORDER BY user_id, item LIMIT $1";

/// The columns of [`PAGE`].
pub(super) type EntryRow = (String, i64, i64, String, Option<String>, String, i64);

pub(super) struct Count {
    pub item: String,
    pub count: u64,
    pub entry: u64,
}

/// By user. One who has never had an item is left out.
pub(super) async fn read_counts(connection: &mut Connection, users: &[&UserId]) -> Result<HashMap<String, Vec<Count>>> {
    let mut counts = HashMap::<_, Vec<_>>::new();
    for row in connection.select_few(&ITEMS, users).await? {
        let read = |row: &Row| {
            let (count, entry) = (row[2].as_i64()? as u64, row[3].as_i64()? as u64);
            Some((row[0].as_str()?.to_owned(), Count { item: row[1].as_str()?.into(), count, entry }))
        };
        let (user, count) = read(&row).ok_or_else(|| Error::internal("a row of items has a null"))?;
        counts.entry(user).or_default().push(count);
    }
    Ok(counts)
}

pub(super) fn inventory_of(counts: Vec<Count>) -> Inventory {
    let version = counts.iter().map(|row| row.entry).max().unwrap_or(0);
    let held = counts.into_iter().filter(|row| row.count > 0);
    Inventory { items: held.map(|row| (row.item, row.count)).collect(), version }
}

pub(super) async fn read_inventory(connection: &mut Connection, user: &UserId) -> Result<Inventory> {
    Ok(inventory_of(read_counts(connection, &[user]).await?.remove(&**user).unwrap_or_default()))
}

pub(super) async fn read_page(connection: &mut Connection, user: &UserId, paging: Paging) -> Result<LedgerPage> {
    let entries =
        read_entries(connection, user, paging.number()?.unwrap_or(u64::MAX), paging.size() as u64 + 1).await?;
    let (entries, next) = paging.cut(entries, |entry| entry.number.to_string());
    Ok(LedgerPage { entries, next })
}

/// The last `most` entries with a number below `before`, newest first.
pub(super) async fn read_entries(
    connection: &mut Connection,
    user: &UserId,
    before: u64,
    most: u64,
) -> Result<Vec<Entry>> {
    entries_of(connection.fetch(PAGE, values![user, before, most]).await?)
}

/// The rows of one entry must be next to each other.
pub(super) fn entries_of(rows: Vec<EntryRow>) -> Result<Vec<Entry>> {
    let mut entries = Vec::<Entry>::new();
    for (id, number, ts, source, reason, item, added) in rows {
        if let Some(entry) = entries.last_mut().filter(|entry| entry.id == id) {
            entry.add.insert(item, added);
        } else {
            let (add, source) = ([(item, added)].into(), source.parse().map_err(Error::internal)?);
            entries.push(Entry { id, number: number as u64, ts: ts as u64, add, source, reason });
        }
    }
    Ok(entries)
}

/// The first users and items whose count is not what the ledger adds up to. It reads both tables whole.
pub async fn unbalanced_counts(connection: &mut Connection, most: u64) -> Result<Vec<(String, String)>> {
    connection.fetch(UNBALANCED, values![most]).await
}
