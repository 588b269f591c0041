//! Removes a user from stored answers and from the outbox.

use crate::{
    database::{Connection, values},
    protocol::{Result, UserId},
};

// The digest stays, or a repeat of a request from before the erasure would write the user's data again.
const FORGET_ANSWERS: &str =
    "UPDATE idempotency_keys SET user_id = NULL, answer = NULL WHERE user_id = $1 AND created_at <= $2";
const CANCEL_JOBS: &str = "DELETE FROM outbox WHERE user_id = $1 AND created_at <= $2";

/// Covers what was written up to `until_ms`. The transaction must hold the user's lock.
pub async fn erase_writes(transaction: &mut Connection, user: &UserId, until_ms: u64) -> Result<()> {
    transaction.execute(FORGET_ANSWERS, values![user, until_ms]).await?;
    transaction.execute(CANCEL_JOBS, values![user, until_ms]).await.map(drop)
}
