//! Compares the users of a backup with those of the database, in a temporary table, so that memory stays level.

use std::{io::Write, pin::pin, str::FromStr};

use anyhow::{Context, Result, bail, ensure};
use futures::TryStreamExt;
use serde_json::json;
use sqlx::AssertSqlSafe;

use super::{cards, columns::at, file::Backup, mentions::users_in, store::Store};
use crate::{
    app::tables::ERASURES,
    database::{Column, Connection, Row, Table, integer, text, values},
    features::{accounts::USERS, cards::UNNAMED_CARDS},
    protocol::{User, UserId, text::fold},
};

const MAX_PREFIX_BYTES: usize = 16;

/// A row for each user whom the backup names anywhere.
const CREATE: &str = "CREATE TEMPORARY TABLE backup_users (user_id TEXT PRIMARY KEY, name TEXT, folded_name TEXT, \
                      erased_at BIGINT, is_erased BIGINT, is_id_taken BIGINT, is_name_taken BIGINT, \
                      new_id TEXT, new_name TEXT, new_folded_name TEXT)";

/// Some of that table's columns. An upsert leaves the others as they are.
const fn part(columns: &'static [Column]) -> Table {
    Table { name: "backup_users", columns, primary_key: 1 }
}

static IDS: Table = part(&[text("user_id")]);
static NAMES: Table = part(&[text("user_id"), text("name"), text("folded_name")]);
static ERASED: Table = part(&[text("user_id"), integer("erased_at")]);
static RENAMED: Table = part(&[text("user_id"), text("new_id"), text("new_name"), text("new_folded_name")]);
pub static CHANGES: Table =
    part(&[text("user_id"), text("name"), integer("is_erased"), text("new_id"), text("new_name")]);

/// A guest's id is random, so it means the same guest in every database.
const IS_GUEST: &str = "substr(user_id, 1, 6) = 'guest:'";

/// What goes in front of the ids and names that clash.
#[derive(Clone)]
pub struct Prefix(String);

impl FromStr for Prefix {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        ensure!(
            is_plain && (1..=MAX_PREFIX_BYTES).contains(&text.len()),
            "it must have 1 to {MAX_PREFIX_BYTES} letters, digits, '_', '-' or '.'"
        );
        Ok(Self(text.into()))
    }
}

pub async fn gather_users(transaction: &mut Connection, store: &Store, backup: &mut Backup) -> Result<()> {
    transaction.run_script(CREATE).await?;
    cards::prepare(transaction).await?;
    let mut reader = backup.read()?;
    while let Some((table, rows)) = reader.next_batch()? {
        let cells = |columns: &[&str]| -> Vec<Row> {
            rows.iter().map(|row| columns.iter().map(|column| row[at(table, column)].clone()).collect()).collect()
        };
        if table.name == USERS.name {
            transaction.upsert(&NAMES, &cells(&["user_id", "name", "folded_name"])).await?;
        } else if table.name == ERASURES.name {
            transaction.upsert(&ERASED, &cells(&["user_id", "erased_at"])).await?;
        } else if table.name == UNNAMED_CARDS.name {
            cards::gather(transaction, &rows).await?;
        } else {
            transaction.insert_new(&IDS, &users_in(table, &rows)).await?;
        }
    }
    cards::find_owners(transaction, store).await?;
    Ok(transaction.run_script("ANALYZE backup_users").await?)
}

/// Marks those whose erasure from the database is later than both `since_ms` and any that the backup has, and those
/// who are erased from both. Gives how many of them the backup has as players.
pub async fn mark_erased(transaction: &mut Connection, since_ms: u64) -> Result<u64> {
    const MARK: &str = "UPDATE backup_users SET is_erased = 1 WHERE EXISTS ( \
          SELECT 1 FROM erasures WHERE erasures.user_id = backup_users.user_id AND ( \
            erasures.erased_at >= $1 AND erasures.erased_at > COALESCE(backup_users.erased_at, 0) \
            OR backup_users.erased_at IS NOT NULL AND backup_users.name IS NULL))";
    const PLAYERS: &str = "SELECT COUNT(name) FROM backup_users WHERE is_erased = 1";
    transaction.execute(MARK, values![since_ms]).await?;
    Ok(transaction.fetch::<(i64,)>(PLAYERS, values![]).await?.pop().map_or(0, |(count,)| count as u64))
}

/// Marks the users whose id or name the database has already, and gives their number.
pub async fn mark_clashes(transaction: &mut Connection, store: &Store) -> Result<u64> {
    const NAME_TAKEN: &str = "UPDATE backup_users SET is_name_taken = 1 \
                              WHERE is_erased IS NULL AND folded_name IN (SELECT folded_name FROM users)";
    const COUNT: &str = "SELECT COUNT(*) FROM backup_users WHERE is_id_taken = 1 OR is_name_taken = 1";
    let in_both = format!("{IS_GUEST} AND name IS NOT NULL AND user_id IN (SELECT user_id FROM users)");
    if let Some(guest) = first(transaction, "user_id", &in_both).await? {
        bail!("{guest:?} is a guest in both, so this backup's players are in the database already");
    }
    cards::check_no_unknown_clash(transaction).await?;
    for stored in store.queries_for_ids().chain([cards::STORED_OWNERS.into()]) {
        let condition =
            format!("is_erased IS NULL AND is_id_taken IS NULL AND NOT {IS_GUEST} AND user_id IN ({stored})");
        let mark = format!("UPDATE backup_users SET is_id_taken = 1 WHERE {condition}");
        transaction.execute(AssertSqlSafe(mark), values![]).await?;
    }
    transaction.execute(NAME_TAKEN, values![]).await?;
    Ok(transaction.fetch::<(i64,)>(COUNT, values![]).await?.pop().map_or(0, |(count,)| count as u64))
}

async fn first(transaction: &mut Connection, column: &str, condition: &str) -> Result<Option<String>> {
    let query = format!("SELECT {column} FROM backup_users WHERE {condition} LIMIT 1");
    Ok(transaction.fetch::<(String,)>(AssertSqlSafe(query), values![]).await?.pop().map(|(found,)| found))
}

/// Gives each user who clashes a new id, a new name or both.
pub async fn rename(transaction: &mut Connection, store: &Store, Prefix(prefix): &Prefix) -> Result<()> {
    const PAGE: &str = "SELECT user_id, is_id_taken, CASE WHEN is_name_taken = 1 THEN name END FROM backup_users \
                        WHERE user_id > $1 AND (is_id_taken = 1 OR is_name_taken = 1) ORDER BY user_id LIMIT 2000";
    let renamed = |(id, is_id_taken, name): &(String, Option<i64>, Option<String>)| {
        let new_id = if is_id_taken.is_some() { format!("{prefix}{id}") } else { id.clone() };
        let valid = new_id.parse::<UserId>().ok().filter(|new| is_id_taken.is_none() || !new.is_guest());
        let valid = valid.with_context(|| format!("{new_id:?} would not be a valid id: choose a shorter prefix"))?;
        let name = name.as_ref().map(|name| User::new(valid, &format!("{prefix}{name}")).name);
        Ok(values![id, is_id_taken.map(|_| new_id), name.as_deref(), name.as_deref().map(fold)])
    };
    let mut after = String::new();
    loop {
        let page = transaction.fetch(PAGE, values![after]).await?;
        transaction.upsert(&RENAMED, &page.iter().map(renamed).collect::<Result<Vec<_>>>()?).await?;
        let Some((last, ..)) = page.last() else { break };
        after = last.clone();
    }

    let ids =
        store.queries_for_ids().chain(["SELECT user_id FROM backup_users".into()]).map(|ids| ("new_id", "new_id", ids));
    let names = ["users", "backup_users"].map(|table| format!("SELECT folded_name FROM {table}"));
    for (shown, column, taken) in ids.chain(names.map(|names| ("new_name", "new_folded_name", names))) {
        if let Some(found) = first(transaction, shown, &format!("{column} IN ({taken})")).await? {
            bail!("{found:?} is taken too: choose another prefix");
        }
    }
    Ok(())
}

/// A line of JSON for each clash, with what the id or name becomes if it has been renamed.
pub async fn report(transaction: &mut Connection, out: &mut dyn Write) -> Result<()> {
    static CLASHES: Table = part(&[
        text("user_id"),
        text("name"),
        integer("is_id_taken"),
        integer("is_name_taken"),
        text("new_id"),
        text("new_name"),
    ]);
    let mut rows = pin!(transaction.select_all(&CLASHES)?);
    while let Some(row) = rows.try_next().await? {
        for (clash, is_taken, becomes) in [("id", &row[2], &row[4]), ("name", &row[3], &row[5])] {
            if is_taken.as_i64().is_some() {
                writeln!(out, "{}", json!({"clash": clash, "user": row[0], "name": row[1], "becomes": becomes}))?;
            }
        }
    }
    Ok(out.flush()?)
}
