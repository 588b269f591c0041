//! Deletes the idempotency keys that have expired.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use crate::{
    database::{Database, values},
    redis::Redis,
};

const INTERVAL: Duration = Duration::from_secs(30);
/// Between batches and during an outage. Requests get their turn at SQLite's one writer meanwhile.
const PAUSE: Duration = Duration::from_millis(100);
const BATCH: u64 = 2000;

// The outer condition spares a key that a transaction has renewed since the inner query saw it.
const PRUNE: &str = "DELETE FROM idempotency_keys WHERE expires_at <= $1 AND digest IN \
    (SELECT digest FROM idempotency_keys WHERE expires_at <= $1 ORDER BY expires_at LIMIT $2)";

pub(super) async fn run((database, redis): (Arc<Database>, Arc<Redis>)) {
    loop {
        let is_done =
            database.is_up() && !matches!(database.execute(PRUNE, values![redis.now_ms(), BATCH]).await, Ok(BATCH));
        sleep(if is_done { INTERVAL } else { PAUSE }).await;
    }
}
