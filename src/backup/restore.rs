//! Brings a backup into the database, in one transaction.

use std::{io::Write, path::Path};

use anyhow::{Context, Result, bail};
use sqlx::AssertSqlSafe;

use super::{
    clashes::{self, Prefix},
    file::Backup,
    merge,
    rewrite::rewrite,
    store::{STATEMENT_DEADLINE, Store},
};
use crate::{
    clock,
    database::{Connection, Engine, values},
    features::{guilds::repair_guilds, items::reset_flows, rewards::join_shared_codes},
    recorder::{IDENTITY, Identity, PARTITIONS},
};

const LOCK_ATTEMPTS: usize = 5;
/// Without a journal, a Redis that is behind is loaded whole.
const RESET_JOURNAL: &str = "DELETE FROM journal; UPDATE partitions SET journal_from = version, is_repaired = 0";

#[derive(clap::Args)]
pub struct Options {
    /// In a merge, put this in front of the backup's ids and names that the database has already
    #[arg(long, value_name = "PREFIX", conflicts_with = "replace")]
    prefix: Option<Prefix>,
    /// Take the database that the backup came from back to it, losing every later change but erasures
    #[arg(long)]
    replace: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// The database was empty, and takes over from the one that the backup came from.
    Fill,
    Merge,
    Replace,
}

pub struct Restored {
    pub method: Method,
    pub taken_at: u64,
    pub rows: u64,
    pub renamed: u64,
    /// The backup's players who were left out.
    pub erased: u64,
}

/// Writes each clash to `report`. The database changes only when the transaction that this gives is committed.
pub async fn restore(
    store: &Store,
    path: &Path,
    options: &Options,
    report: &mut dyn Write,
) -> Result<(Restored, Connection)> {
    let tables = store.tables().chain([&PARTITIONS]).collect();
    let mut backup = Backup::open(path, tables).with_context(|| format!("cannot use {}", path.display()))?;
    store.database.migrate().await?;
    if choose_method(store, &mut store.database.connect().await?, &backup, options).await? != Method::Fill {
        store.wait_until_copied().await?;
    }
    let mut transaction = begin(store, options).await?;
    let method = choose_method(store, &mut transaction, &backup, options).await?;
    let mut restored = Restored { method, taken_at: backup.header.taken_at, rows: 0, renamed: 0, erased: 0 };
    match method {
        Method::Fill => fill(&mut transaction, &mut backup, &mut restored).await?,
        Method::Replace => replace(store, &mut transaction, &mut backup, &mut restored).await?,
        Method::Merge => {
            clashes::gather_users(&mut transaction, store, &mut backup).await?;
            restored.erased = clashes::mark_erased(&mut transaction, restored.taken_at).await?;
            restored.renamed = merge::resolve_clashes(store, &mut transaction, options.prefix.as_ref(), report).await?;
            restored.rows = merge::add_rows(store, &mut transaction, &mut backup, restored.renamed > 0).await?;
            join_shared_codes(&mut transaction, clock::unix_ms()).await?;
        }
    }
    reset_flows(&mut transaction).await?;
    repair_guilds(&mut transaction).await?;
    Ok((restored, transaction))
}

/// Nodes write behind only while they hold their partitions, so their changes wait in Redis until this ends.
async fn begin(store: &Store, options: &Options) -> Result<Connection> {
    const PATIENCE: &str = "SET LOCAL idle_in_transaction_session_timeout = '1min'; SET LOCAL statement_timeout = 0";
    let others = store.tables().filter(|_| options.replace);
    let names: Vec<_> = [&IDENTITY, &PARTITIONS].into_iter().chain(others).map(|table| table.name).collect();
    let attempt = async || {
        let mut transaction = store.database.begin().await?.with_deadline(STATEMENT_DEADLINE);
        if *store.database.engine() == Engine::Postgres {
            transaction.run_script(PATIENCE).await?;
            let lock = format!("LOCK TABLE {} IN EXCLUSIVE MODE", names.join(", "));
            transaction.execute(AssertSqlSafe(lock), values![]).await?;
        }
        anyhow::Ok(transaction)
    };
    for _ in 1..LOCK_ATTEMPTS {
        if let Ok(transaction) = attempt().await {
            return Ok(transaction);
        }
    }
    attempt().await.context("cannot lock the database")
}

async fn choose_method(
    store: &Store,
    connection: &mut Connection,
    backup: &Backup,
    options: &Options,
) -> Result<Method> {
    if is_empty(store, connection).await? {
        return Ok(Method::Fill);
    }
    let is_own = Identity::read(connection).await?.is_some_and(|identity| identity.id == backup.header.database);
    match (is_own, options.replace) {
        (true, true) => Ok(Method::Replace),
        (false, false) => Ok(Method::Merge),
        (true, false) => bail!(
            "this is a backup of this very database, so there is nothing to merge; \
             add --replace to go back to it and lose every later change"
        ),
        (false, true) => bail!("this is a backup of another database, and --replace takes only the database's own"),
    }
}

/// A node that Redis has refused leaves an identity and partitions, but has copied none of them.
async fn is_empty(store: &Store, connection: &mut Connection) -> Result<bool> {
    let used = ["partitions WHERE version > 0 OR is_copied = 1"].into_iter();
    for rows in used.chain(store.tables().map(|table| table.name)) {
        let query = AssertSqlSafe(format!("SELECT CAST(1 AS BIGINT) FROM {rows} LIMIT 1"));
        if !connection.fetch::<(i64,)>(query, values![]).await?.is_empty() {
            return Ok(false);
        }
    }
    Ok(true)
}

async fn fill(transaction: &mut Connection, backup: &mut Backup, restored: &mut Restored) -> Result<()> {
    let generation = (clock::unix_ms() as i64).max(backup.header.generation.saturating_add(1));
    transaction.upsert(&IDENTITY, &[values![1_i64, &backup.header.database, generation]]).await?;
    let mut reader = backup.read()?;
    while let Some((table, rows)) = reader.next_batch()? {
        transaction.upsert(table, &rows).await?;
        restored.rows += rows.len() as u64;
    }
    Ok(transaction.run_script(RESET_JOURNAL).await?)
}

async fn replace(
    store: &Store,
    transaction: &mut Connection,
    backup: &mut Backup,
    restored: &mut Restored,
) -> Result<()> {
    clashes::gather_users(transaction, store, backup).await?;
    restored.erased = clashes::mark_erased(transaction, 0).await?;
    for table in store.tables() {
        let rows = match table.name {
            // Going back must not hide who did what since.
            "erasures" | "audit" => continue,
            // A revoked token must stay refused. A guest has only the session that comes back with their row.
            "revocations" => "revocations WHERE substr(user_id, 1, 6) = 'guest:'",
            all => all,
        };
        transaction.execute(AssertSqlSafe(format!("DELETE FROM {rows}")), values![]).await?;
    }
    let mut reader = backup.read()?;
    while let Some((table, rows)) = reader.next_batch()? {
        let rows = rewrite(transaction, table, rows).await?;
        transaction.insert_new(table, &rows).await?;
        restored.rows += rows.len() as u64;
    }
    // Every Redis is then behind.
    transaction.run_script("UPDATE partitions SET version = version + 1").await?;
    Ok(transaction.run_script(RESET_JOURNAL).await?)
}
