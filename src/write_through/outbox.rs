//! The outbox's rows: adding, claiming and settling them.

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    clock,
    database::{Connection, Database, sortable_id, values},
    protocol::{Error, Result, User, UserId},
};

/// A job is stored as its kind and its JSON, so both are part of the stored format.
/// Two jobs of one user may run at once, and in any order.
pub trait OutboxJob: Serialize + DeserializeOwned + Send + 'static {
    /// Selects the handler. Each kind has its own worker, and its own label in `lobbyd_jobs_total`.
    const KIND: &'static str;
}

pub(super) const LEASE_MS: u64 = 5000;

const ADD: &str = "INSERT INTO outbox (kind, id, user_id, payload, created_at, due_at, attempts) \
    VALUES ($1, $2, $3, $4, $5, $6, 0)";
const PEEK: &str = "SELECT due_at, (SELECT created_at FROM outbox WHERE kind = $1 ORDER BY id LIMIT 1) \
    FROM outbox WHERE kind = $1 ORDER BY due_at LIMIT 1";
// The outer condition spares a row whose lease has been renewed since the inner query saw it.
const CLAIM: &str = "UPDATE outbox SET due_at = $3, attempts = attempts + 1 WHERE kind = $1 AND due_at <= $2 \
    AND id IN (SELECT id FROM outbox WHERE kind = $1 AND due_at <= $2 ORDER BY due_at LIMIT $4) \
    RETURNING id, payload, attempts";
const POSTPONE: &str = "UPDATE outbox SET due_at = $4 WHERE kind = $1 AND id = $2 AND attempts = $3";
const FINISH: &str = "DELETE FROM outbox WHERE kind = $1 AND id = $2";

pub(super) async fn add<J: OutboxJob>(
    transaction: &mut Connection,
    user: &UserId,
    job: &J,
    now_ms: u64,
    due_ms: u64,
) -> Result<()> {
    let payload = serde_json::to_string(job).map_err(Error::internal)?;
    transaction.execute(ADD, values![J::KIND, sortable_id(now_ms), user, payload, now_ms, due_ms]).await.map(drop)
}

/// Adds a job that no erasure cancels, in a transaction that serves no request. A node finds it within a second.
pub async fn enqueue_shared<J: OutboxJob>(transaction: &mut Connection, job: &J) -> Result<()> {
    // This machine's clock may be ahead of Redis's, which must not delay the job.
    add(transaction, &User::server().id, job, clock::unix_ms(), 0).await
}

/// The rows of a kind that has any.
pub(super) struct Waiting {
    pub next_due_ms: u64,
    pub oldest_ms: u64,
}

/// Only reads, so that an idle node takes no lock.
pub(super) async fn peek(database: &Database, kind: &str) -> Result<Option<Waiting>> {
    let row = database.fetch::<(i64, i64)>(PEEK, values![kind]).await?.pop();
    Ok(row.map(|(due, oldest)| Waiting { next_due_ms: due as u64, oldest_ms: oldest as u64 }))
}

/// A row that this node holds a lease on.
pub(super) struct Claim {
    pub kind: &'static str,
    pub id: String,
    pub payload: String,
    pub attempt: u64,
}

pub(super) async fn claim(database: &Database, kind: &'static str, now_ms: u64, most: usize) -> Result<Vec<Claim>> {
    let mut transaction = database.begin().await?;
    // Otherwise two nodes pick the same rows, and may lock them in opposite orders.
    transaction.lock(vec![format!("outbox:{kind}")]).await?;
    let rows = transaction.fetch(CLAIM, values![kind, now_ms, now_ms + LEASE_MS, most as u64]).await?;
    transaction.commit().await?;
    let claim = |(id, payload, attempt): (String, String, i64)| Claim { kind, id, payload, attempt: attempt as u64 };
    Ok(rows.into_iter().map(claim).collect())
}

impl Claim {
    /// False if the row is gone, or another node has claimed it.
    pub async fn postpone(&self, database: &Database, due_ms: u64) -> Result<bool> {
        Ok(database.execute(POSTPONE, values![self.kind, &self.id, self.attempt, due_ms]).await? > 0)
    }

    pub async fn finish(&self, database: &Database) -> Result<()> {
        database.execute(FINISH, values![self.kind, &self.id]).await.map(drop)
    }
}
