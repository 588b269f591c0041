//! The tables, and the changes to all of a user's saves. Each change needs the user's lock.
//!
//! A write that was prepared against a deleted save must not match the save that takes its key. So each user has the
//! highest version of any save that they have deleted, and their new saves start above it.

use crate::{
    database::{Connection, Table, integer, text, user, values},
    protocol::{Result, UserId},
};

pub static SAVES: Table = Table {
    name: "saves",
    columns: &[
        user("user_id"),
        text("key"),
        integer("version"),
        integer("is_public"),
        integer("bytes"),
        integer("updated_at"),
        text("value"),
    ],
    primary_key: 2,
};

pub static SAVE_DELETIONS: Table = Table {
    name: "save_deletions",
    columns: &[user("user_id"), integer("version"), integer("deleted_at")],
    primary_key: 1,
};

const DELETED_VERSION: &str = "SELECT version FROM save_deletions WHERE user_id = $1";
const NOTE_DELETION: &str = "INSERT INTO save_deletions (user_id, version, deleted_at) VALUES ($1, $2, $3) \
    ON CONFLICT (user_id) DO UPDATE SET version = excluded.version, deleted_at = excluded.deleted_at \
    WHERE excluded.version > save_deletions.version";
const HIGHEST: &str = "SELECT version, updated_at FROM saves WHERE user_id = $1 \
    UNION ALL SELECT version, deleted_at FROM save_deletions WHERE user_id = $1 ORDER BY 1 DESC LIMIT 1";
const MOVE: &str = "UPDATE saves SET user_id = $2, version = CASE WHEN version > $3 THEN version ELSE $3 + 1 END \
    WHERE user_id = $1";

pub(super) async fn deleted_version(transaction: &mut Connection, user: &UserId) -> Result<i64> {
    Ok(transaction.fetch::<(i64,)>(DELETED_VERSION, values![user]).await?.pop().map_or(0, |(version,)| version))
}

pub(super) async fn note_deletion(transaction: &mut Connection, user: &UserId, version: i64, at_ms: u64) -> Result<()> {
    transaction.execute(NOTE_DELETION, values![user, version, at_ms]).await.map(drop)
}

pub async fn owns_saves(connection: &mut Connection, user: &UserId) -> Result<bool> {
    let found = connection.fetch::<(i64,)>("SELECT version FROM saves WHERE user_id = $1 LIMIT 1", values![user]);
    Ok(!found.await?.is_empty())
}

pub async fn drop_saves(transaction: &mut Connection, user: &UserId) -> Result<()> {
    inherit_versions(transaction, user, user).await?;
    transaction.execute("DELETE FROM saves WHERE user_id = $1", values![user]).await.map(drop)
}

/// Replaces the account's saves with the guest's, if the guest has any. A moved save's version rises if it must, to be
/// above every version that the account's devices may hold.
pub async fn move_saves(transaction: &mut Connection, guest: &UserId, account: &UserId) -> Result<()> {
    if owns_saves(transaction, guest).await? {
        drop_saves(transaction, account).await?;
        let replaced = deleted_version(transaction, account).await?;
        transaction.execute(MOVE, values![guest, account, replaced]).await?;
    }
    inherit_versions(transaction, guest, account).await?;
    transaction.execute("DELETE FROM save_deletions WHERE user_id = $1", values![guest]).await.map(drop)
}

/// Has the new saves of `heir` start above every version that `user` has or has deleted.
async fn inherit_versions(transaction: &mut Connection, user: &UserId, heir: &UserId) -> Result<()> {
    match transaction.fetch::<(i64, i64)>(HIGHEST, values![user]).await?.pop() {
        Some((version, at_ms)) => note_deletion(transaction, heir, version, at_ms as u64).await,
        None => Ok(()),
    }
}
