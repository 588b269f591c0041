//! `lobbyd backup` and `lobbyd restore`. Standard output is for data, so what they say goes to standard error.

use std::{
    io::{BufWriter, stdout},
    path::Path,
};

use anyhow::{Context, Result, anyhow};

use crate::{
    backup::{self, Method, Options, Restored, Store},
    clock,
    config::{Config, DAY_MS},
    protocol::{self, Code},
};

/// Erasures are remembered for at least this long.
const ERASURE_MEMORY_MS: u64 = 30 * DAY_MS;

pub async fn back_up(config: &Config, file: &Path, stop: impl Future<Output = ()>) -> Result<()> {
    let store = Store::new(config)?;
    let work = async {
        if file == "-" { backup::back_up(&store, stdout()).await } else { backup::back_up_to_file(&store, file).await }
    };
    let outcome = until(stop, work).await;
    store.database.close().await;
    eprintln!("Backed up {} rows.", outcome.context("no backup was made")?);
    Ok(())
}

pub async fn restore(config: &Config, file: &Path, options: &Options, stop: impl Future<Output = ()>) -> Result<()> {
    let (store, mut report) = (Store::new(config)?, BufWriter::new(stdout()));
    let outcome = async {
        let work = backup::restore(&store, file, options, &mut report);
        let (restored, transaction) = until(stop, work).await.context("nothing was restored")?;
        let unknown = "the database did not confirm the restore, and has either all of it or none";
        transaction.commit().await.map(|()| restored).map_err(|_| anyhow!(unknown))
    };
    let outcome = outcome.await;
    store.database.close().await;
    outcome.map(describe)
}

async fn until<T>(stop: impl Future<Output = ()>, work: impl Future<Output = Result<T>>) -> Result<T> {
    // The errors of statements are worded for a player's client, and their cause is in the log.
    let reword = |error: anyhow::Error| match error.downcast_ref::<protocol::Error>().map(|error| error.code) {
        Some(Code::Unavailable) => anyhow!("the database is away, locked or full"),
        Some(_) => anyhow!("the database refused a statement, for the cause that is logged above"),
        None => error,
    };
    tokio::select! {
        outcome = work => outcome.map_err(reword),
        () = stop => Err(anyhow!("interrupted")),
    }
}

fn describe(Restored { method, taken_at, rows, renamed, erased }: Restored) {
    let taken = jiff::Timestamp::from_second((taken_at / 1000) as i64).unwrap_or_default();
    match method {
        Method::Fill => eprintln!("Restored {rows} rows from {taken} into an empty database."),
        Method::Replace => eprintln!("Replaced the database's contents with {rows} rows from {taken}."),
        Method::Merge => eprintln!("Merged {rows} rows from {taken}, and renamed {renamed} of the backup's users."),
    }
    if erased > 0 {
        eprintln!("Left out {erased} of the backup's users, who have been erased since.");
    }
    if clock::unix_ms().saturating_sub(taken_at) > ERASURE_MEMORY_MS {
        eprintln!("The backup is over 30 days old, and lobbyd may have forgotten erasures since. Repeat them.");
    } else if method == Method::Fill {
        eprintln!("If you start the nodes on an empty Redis, repeat the erasures that were made since.");
    }
}
