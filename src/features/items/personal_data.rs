//! Export, erasure and linking of a user's items. Each change needs the user's lock.

use std::time::Duration;

use super::{
    ledger::{read_entries, read_inventory},
    service::Items,
    tables::LEDGER,
    transaction::{Grant, ItemTransaction},
    types::{Entry, Source},
};
use crate::{
    config::Amounts,
    database::{Connection, Database, values},
    personal_data::Export,
    protocol::{Result, UserId},
};

/// So that every entry is of a size that a page of the ledger can hold.
const ITEMS_PER_ENTRY: usize = 100;
const LONG_LEDGER_ROWS: u64 = 5000;
const EXPORT_DEADLINE: Duration = Duration::from_secs(15);

const ERASE_ENTRIES: &str = "DELETE FROM ledger WHERE user_id = $1 AND created_at <= $2";
const ERASE_COUNTS: &str = "DELETE FROM items WHERE user_id = $1";
const RECOUNT: &str = "INSERT INTO items (user_id, item, count, entry) \
    SELECT user_id, item, CAST(SUM(gained - spent) AS BIGINT), MAX(number) FROM ledger WHERE user_id = $1 \
    GROUP BY user_id, item RETURNING count";

impl Export for Items {
    type Data = (Amounts, Vec<Entry>);

    async fn export(&self, user: &UserId) -> Result<Self::Data> {
        if self.context.database.is_none() {
            return Ok(Default::default());
        }
        let mut snapshot = self.context.database()?.begin_snapshot().await?.with_deadline(EXPORT_DEADLINE);
        let inventory = read_inventory(&mut snapshot, user).await?;
        Ok((inventory.items, read_entries(&mut snapshot, user, u64::MAX, u64::MAX).await?))
    }
}

/// Whether erasing the ledger in one transaction would hold up other writers, or miss its deadline.
pub async fn is_ledger_long(connection: &mut Connection, user: &UserId, until_ms: u64) -> Result<bool> {
    let query = "SELECT number FROM ledger WHERE user_id = $1 AND created_at <= $2 LIMIT 1 OFFSET $3";
    Ok(!connection.fetch::<(i64,)>(query, values![user, until_ms, LONG_LEDGER_ROWS]).await?.is_empty())
}

/// Erases all but the last entry in short transactions. [`erase_items_until`] must follow, and needs that entry.
pub async fn shorten_ledger(database: &Database, user: &UserId, until_ms: u64) -> Result<()> {
    let last = "SELECT number FROM ledger WHERE user_id = $1 AND created_at <= $2 ORDER BY number DESC LIMIT 1";
    let Some((last,)) = database.fetch::<(i64,)>(last, values![user, until_ms]).await?.pop() else { return Ok(()) };
    database.delete_where(&LEDGER, "user_id = $1 AND number < $2", values![user, last]).await
}

/// Spares the entries of a user who has signed up again since, and counts their items anew from those.
pub async fn erase_items_until(transaction: &mut Connection, user: &UserId, until_ms: u64) -> Result<()> {
    if transaction.execute(ERASE_ENTRIES, values![user, until_ms]).await? == 0 {
        return Ok(());
    }
    transaction.execute(ERASE_COUNTS, values![user]).await?;
    let counts = transaction.fetch::<(i64,)>(RECOUNT, values![user]).await?;
    // An entry that spent what is now erased belongs to the erased user too.
    if counts.iter().any(|(count,)| *count < 0) {
        transaction.execute(ERASE_ENTRIES, values![user, u64::MAX]).await?;
        transaction.execute(ERASE_COUNTS, values![user]).await?;
    }
    Ok(())
}

pub async fn owns_items(transaction: &mut ItemTransaction<'_>, user: &UserId) -> Result<bool> {
    Ok(!transaction.inventory(user).await?.items.is_empty())
}

/// For the side of a link whose progress does not stay. A ledger is never rewritten, so entries take the items away.
pub async fn drop_items(transaction: &mut ItemTransaction<'_>, user: &UserId) -> Result<()> {
    for part in held_in_parts(transaction, user).await? {
        transaction.grant_unchecked(Grant::new(user, Source::Discard, "link").spend(&part)).await?;
    }
    Ok(())
}

/// At most one of the two may have items.
pub async fn move_items(transaction: &mut ItemTransaction<'_>, guest: &UserId, account: &UserId) -> Result<()> {
    for part in held_in_parts(transaction, guest).await? {
        transaction.grant_unchecked(Grant::new(guest, Source::Link, guest).spend(&part)).await?;
        transaction.grant_unchecked(Grant::new(account, Source::Link, guest).gain(&part)).await?;
    }
    Ok(())
}

async fn held_in_parts(transaction: &mut ItemTransaction<'_>, user: &UserId) -> Result<Vec<Amounts>> {
    let held = Vec::from_iter(transaction.inventory(user).await?.items.clone());
    Ok(held.chunks(ITEMS_PER_ENTRY).map(|part| part.iter().cloned().collect()).collect())
}
