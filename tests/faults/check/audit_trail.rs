//! Each write that the API has acknowledged has an entry of its own in the table `audit`.

use serde_json::Value;

use super::{Losses, Report, Violation::*};
use crate::record::{Record, Seen, Time, items, now, text};
use crate::support::Database;

/// How far a node's idea of Redis's clock may be off, and how long an entry may take to reach SQL.
const LEEWAY_MS: Time = 2000;

/// The table's rows, oldest first, and when they were read.
pub struct Trail(Value, Time);

impl Trail {
    pub async fn read(database: &Database) -> Self {
        let read_at = now();
        Self(database.rows("SELECT method, path, started_at FROM audit ORDER BY entry_id").await, read_at)
    }
}

pub(super) fn judge<'a>(
    records: impl Iterator<Item = &'a Record>,
    trail: &Trail,
    losses: &Losses,
    report: &mut Report,
) {
    let mut unclaimed: Vec<_> = items(&trail.0).iter().collect();
    let mut records: Vec<_> = records.filter(|record| record.at + LEEWAY_MS <= trail.1).collect();
    records.sort_by_key(|record| record.at);
    for record in records {
        let Seen::Tried { what, asked, is_served: true, error: Value::Null, .. } = &record.seen else { continue };
        // An op of a socket has no space in its name.
        let Some((method, path)) = what.split_once(' ').filter(|(method, _)| *method != "GET") else { continue };
        if losses.since(*asked) {
            continue;
        }
        let path = format!("/api/v1{}", path.split('?').next().unwrap_or_default());
        let took = asked - LEEWAY_MS..=record.at + LEEWAY_MS;
        let is_its = |row: &&Value| {
            text(&row["method"]) == method
                && text(&row["path"]) == path
                && row["started_at"].as_u64().is_some_and(|at| took.contains(&at))
        };
        report.count("writes in the audit trail");
        if let Some(nth) = unclaimed.iter().position(is_its) {
            unclaimed.remove(nth);
        } else {
            report.violation(AuditEntryLost, record, format!("{what} has no entry"));
        }
    }
}
