//! Adds a backup's players to a database that has players of its own.

use std::io::Write;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::{
    clashes::{self, Prefix},
    columns::{Role, at, roles},
    file::Backup,
    log,
    rewrite::rewrite,
    store::Store,
};
use crate::{
    database::{Connection, Row, Table},
    features::settings::SETTING_CHANGES,
    recorder::{Announcement, NONCES, PARTITIONS},
};

/// Reports each clash, and renames the users concerned or fails. Gives their number.
pub async fn resolve_clashes(
    store: &Store,
    transaction: &mut Connection,
    prefix: Option<&Prefix>,
    report: &mut dyn Write,
) -> Result<u64> {
    let count = clashes::mark_clashes(transaction, store).await?;
    if count > 0 {
        if let Some(prefix) = prefix {
            clashes::rename(transaction, store, prefix).await?;
        }
        clashes::report(transaction, report).await?;
        ensure!(
            prefix.is_some(),
            "{count} of the backup's users have an id or a name that the database has already: \
             add --prefix to rename them"
        );
    }
    Ok(count)
}

/// Adds the rows, has the nodes load them, and gives their number.
pub async fn add_rows(store: &Store, transaction: &mut Connection, backup: &mut Backup, renames: bool) -> Result<u64> {
    // The boards of the pattern `laps@*` have its periods, and their names begin with `laps@`.
    const DROPPED_SCORES: &str = "\
        DELETE FROM scores WHERE EXISTS (SELECT 1 FROM board_periods AS dropped \
          WHERE dropped.starts_at IS NULL AND dropped.period = scores.period AND (dropped.board = scores.board \
            OR dropped.board = substr(scores.board, 1, length(dropped.board) - 1) || '*'))";
    let (mut reader, mut announcement) = (backup.read()?, Announcement::default());
    let (mut added, mut merged_log) = (0, None);
    while let Some((table, rows)) = reader.next_batch()? {
        // Two games' backends may have used the same nonces. The game that stays keeps its settings.
        if [PARTITIONS.name, NONCES.name, SETTING_CHANGES.name].contains(&table.name) {
            continue;
        }
        // Such a job has its scores in a form that is not renamed, so they would go to the wrong players.
        let is_result = |row: &Row| table.name == "jobs" && row[at(table, "kind")].as_str() == Some("finish");
        ensure!(
            !(renames && rows.iter().any(is_result)),
            "the backup has a match whose result was still being posted: let its nodes finish, and back up again"
        );
        let rows = rewrite(transaction, table, rows).await?;
        let mut rows = without_common(transaction, table, rows).await?;
        if table.name == "moderation_log" {
            log::set_aside(&mut rows);
            merged_log = store.recorded(table);
        } else if let Some(recorded) = store.recorded(table) {
            for row in &rows {
                announcement.add(transaction, recorded, row).await?;
            }
        }
        added += transaction.insert_new(table, &rows).await?;
    }
    if let Some(recorded) = merged_log {
        log::renumber(transaction, recorded).await?;
    }
    transaction.run_script(DROPPED_SCORES).await?;
    announcement.finish(transaction).await?;
    Ok(added)
}

/// Leaves out the rows that both have. Announcing those would undo the changes to them that wait in Redis.
async fn without_common(transaction: &mut Connection, table: &Table, mut rows: Vec<Row>) -> Result<Vec<Row>> {
    let common = |role: &Role| if let Role::Common(columns) = role { Some(*columns) } else { None };
    let Some(agreeing) = roles(table).iter().find_map(common) else { return Ok(rows) };
    let keys: Vec<_> = rows.iter().map(|row| &row[..table.primary_key]).collect();
    for stored in transaction.select(table, table.primary_key, &keys).await? {
        let key = &stored[..table.primary_key];
        let Some(own) = rows.iter().position(|row| row.starts_with(key)).map(|index| rows.remove(index)) else {
            continue;
        };
        if let Some(column) = agreeing.iter().find(|column| own[at(table, column)] != stored[at(table, column)]) {
            let [own, stored] = [&own, &stored].map(|row| json!(row[at(table, column)]));
            bail!("in {}, {} has {column} {own} in the backup and {stored} in the database", table.name, json!(key));
        }
    }
    Ok(rows)
}
