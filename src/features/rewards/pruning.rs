//! Deletes expired mail, old trades, and the claims that no repeat can need any more.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use super::tables::{CLAIMS, MAIL, TRADES};
use crate::{
    config::DAY_MS,
    database::{Database, values},
    protocol::Result,
    redis::Redis,
};

/// How long claimed mail and closed trades are still listed.
pub(super) const KEPT_MS: u64 = 30 * DAY_MS;

const INTERVAL: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(100);
/// A claim that began before its mail expired must still find the earlier claims.
const EXPIRED_MAIL_KEPT_MS: u64 = 3_600_000;

pub(super) async fn run((database, redis): (Arc<Database>, Arc<Redis>)) {
    loop {
        while !database.is_up() {
            sleep(PAUSE).await;
        }
        prune(&database, redis.now_ms()).await.ok();
        sleep(INTERVAL).await;
    }
}

async fn prune(database: &Database, now_ms: u64) -> Result<()> {
    const OF_EXPIRED_MAIL: &str = "kind = 'mail' AND subject IN (SELECT mail_id FROM mail WHERE expires_at < $1)";
    let (expired, old) = (now_ms.saturating_sub(EXPIRED_MAIL_KEPT_MS), now_ms.saturating_sub(KEPT_MS));
    database.delete_where(&CLAIMS, OF_EXPIRED_MAIL, values![expired]).await?;
    database.delete_where(&MAIL, "expires_at < $1", values![expired]).await?;
    database.delete_where(&TRADES, "expires_at < $1", values![old]).await?;
    database.delete_where(&CLAIMS, "user_id = '' AND claimed_at < $1", values![old]).await
}
