//! Merges two moderators' logs. Each numbers its entries from 1, and Redis needs one series in order of time.

use anyhow::Result;

use crate::{
    database::{Connection, Row, values},
    recorder::Recorded,
};

/// Gives the backup's entries positions that no other has, until [`renumber`].
pub fn set_aside(rows: &mut [Row]) {
    for row in rows {
        row[0] = row[0].as_i64().map(|position| -position).into();
    }
}

/// The new positions follow the old ones, so that no cursor leads to another entry than it did.
pub async fn renumber(transaction: &mut Connection, log: &dyn Recorded) -> Result<()> {
    const RENUMBER: &str = "\
        CREATE TEMPORARY TABLE merged_log AS SELECT \
          ROW_NUMBER() OVER by_time + (SELECT MAX(ABS(position)) FROM moderation_log) AS position, logged_us, \
          COALESCE(LAG(logged_us) OVER by_time, previous_us) AS previous_us, entry, logged_at, action, by_id, user_id \
          FROM moderation_log WINDOW by_time AS (ORDER BY logged_us, position); \
        DELETE FROM moderation_log; \
        INSERT INTO moderation_log (position, logged_us, previous_us, entry, logged_at, action, by_id, user_id) \
          SELECT * FROM merged_log";
    // The journal does not lead to this version, so the log is loaded whole.
    const RELOAD: &str = "UPDATE partitions SET version = version + 1, journal_from = version + 1 WHERE tag = $1";
    transaction.run_script(RENUMBER).await?;
    Ok(transaction.execute(RELOAD, values![log.partition(&[])]).await.map(drop)?)
}
