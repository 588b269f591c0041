//! Each item's sources and sinks by day. A worker sums the ledger up a little after the fact, so that grants share no
//! row. A read adds the entries that are newer than that.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use jiff::{Timestamp, tz::TimeZone};
use sqlx::AssertSqlSafe;
use tokio::time::sleep;

use super::types::{Flow, Flows};
use crate::{
    config::DAY_MS,
    database::{Connection, Database, sortable_id, values},
    protocol::{Error, Result, input::MAX_SAFE_INTEGER},
    redis::Redis,
};

const INTERVAL: Duration = Duration::from_secs(30);
/// Requests get their turn at SQLite's one writer between two steps.
const PAUSE: Duration = Duration::from_millis(50);
/// An entry's id has the time of its request. By this long after that, its transaction has ended.
const LAG_MS: u64 = 120_000;
const ROWS_PER_STEP: u64 = 20_000;
const LOCK: &str = "item_flows";

const POSITION: &str = "SELECT entry_id FROM item_flows_position";
const STEP_END: &str = "SELECT MAX(entry_id) FROM ( \
    SELECT entry_id FROM ledger WHERE entry_id > $1 AND entry_id < $2 ORDER BY entry_id LIMIT $3) AS step";
const ADVANCE: &str = "INSERT INTO item_flows_position (only_row, entry_id) VALUES (1, $1) \
    ON CONFLICT (only_row) DO UPDATE SET entry_id = excluded.entry_id";
const STORED: &str = "SELECT item, day, source, gained, spent FROM item_flows WHERE item = $1 AND day >= $2";

/// An expression that stops at the largest integer which JSON holds exactly.
fn capped(number: &str) -> String {
    format!("CAST(CASE WHEN {number} < {MAX_SAFE_INTEGER} THEN {number} ELSE {MAX_SAFE_INTEGER} END AS BIGINT)")
}

/// A query for rows of `item_flows`. It sums doubles, because SQLite fails a sum of integers that overflows.
fn sums(condition: &str) -> String {
    let [gained, spent] = ["gained", "spent"].map(|column| capped(&format!("SUM(CAST({column} AS DOUBLE PRECISION))")));
    format!(
        "SELECT item, created_at / {DAY_MS}, source, {gained}, {spent} FROM ledger WHERE {condition} GROUP BY 1, 2, 3"
    )
}

async fn position(connection: &mut Connection) -> Result<String> {
    Ok(connection.fetch::<(String,)>(POSITION, values![]).await?.pop().unwrap_or_default().0)
}

pub(super) async fn keep_summing((database, redis): (Arc<Database>, Arc<Redis>)) {
    loop {
        let has_more = database.is_up() && sum_some(&database, redis.now_ms()).await.unwrap_or(false);
        sleep(if has_more || !database.is_up() { PAUSE } else { INTERVAL }).await;
    }
}

/// True if there may be more.
async fn sum_some(database: &Database, now_ms: u64) -> Result<bool> {
    let mut transaction = database.begin().await?;
    transaction.lock(vec![LOCK.into()]).await?;
    let (after, before) = (position(&mut transaction).await?, sortable_id(now_ms.saturating_sub(LAG_MS)));
    let end = transaction.fetch::<(Option<String>,)>(STEP_END, values![&after, before, ROWS_PER_STEP]).await?;
    let Some((Some(last),)) = end.into_iter().next() else { return Ok(false) };
    let [gained, spent] = ["gained", "spent"].map(|column| capped(&format!("item_flows.{column} + excluded.{column}")));
    let add = format!(
        "INSERT INTO item_flows (item, day, source, gained, spent) {} \
         ON CONFLICT (item, day, source) DO UPDATE SET gained = {gained}, spent = {spent}",
        sums("entry_id > $1 AND entry_id <= $2")
    );
    transaction.execute(AssertSqlSafe(add), values![after, &last]).await?;
    transaction.execute(ADVANCE, values![last]).await?;
    transaction.commit().await.map(|()| true)
}

/// Has the nodes sum the whole ledger again, after a restore has changed its past.
pub async fn reset_flows(transaction: &mut Connection) -> Result<()> {
    transaction.lock(vec![LOCK.into()]).await?;
    transaction.run_script("DELETE FROM item_flows; DELETE FROM item_flows_position").await
}

/// `first_day` counts from 1970.
pub(super) async fn read(database: &Database, item: &str, first_day: u64) -> Result<Flows> {
    type Sums = (String, i64, String, i64, i64);

    let mut snapshot = database.begin_snapshot().await?;
    let mut rows: Vec<Sums> = snapshot.fetch(STORED, values![item, first_day]).await?;
    let recent = sums("entry_id > $1 AND item = $2 AND created_at >= $3");
    let after = position(&mut snapshot).await?;
    rows.extend(snapshot.fetch::<Sums>(AssertSqlSafe(recent), values![after, item, first_day * DAY_MS]).await?);

    let mut totals = BTreeMap::<_, [u64; 2]>::new();
    for (_, day, source, gained, spent) in rows {
        let total = totals.entry((day, source)).or_default();
        *total = [total[0] + gained as u64, total[1] + spent as u64].map(|sum| sum.min(MAX_SAFE_INTEGER));
    }
    let flow = |((day, source), [gained, spent]): ((i64, String), [u64; 2])| {
        let midnight = Timestamp::from_millisecond(day * DAY_MS as i64).map_err(Error::internal)?;
        let day = TimeZone::UTC.to_datetime(midnight).date().to_string();
        Ok(Flow { day, source: source.parse().map_err(Error::internal)?, gained, spent })
    };
    Ok(Flows { flows: totals.into_iter().map(flow).collect::<Result<_>>()? })
}
