//! The ledger, as a studio would query it in SQL.

use crate::record::{Entry, items, text};
use crate::support::Database;

const LEDGER: &str = "SELECT user_id, number, entry_id, reason, created_at, item, gained - spent AS added \
    FROM ledger ORDER BY user_id, number";

/// In order of user and number.
pub async fn ledger(database: &Database) -> Vec<Entry> {
    let rows = database.rows(LEDGER).await;
    let entries = items(&rows).chunk_by(|a, b| a["user_id"] == b["user_id"] && a["number"] == b["number"]);
    entries
        .map(|rows| Entry {
            user: text(&rows[0]["user_id"]).into(),
            number: rows[0]["number"].as_u64().unwrap(),
            id: text(&rows[0]["entry_id"]).into(),
            reason: text(&rows[0]["reason"]).into(),
            ts: rows[0]["created_at"].as_u64().unwrap(),
            add: rows.iter().map(|row| (text(&row["item"]).into(), row["added"].as_i64().unwrap())).collect(),
        })
        .collect()
}
