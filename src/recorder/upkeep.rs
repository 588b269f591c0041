//! The work that one node does for all: copying what Redis already has, repairs after a loss, and pruning.

use std::{collections::HashMap, pin::pin, sync::Arc, time::Duration};

use futures::TryStreamExt;
use tokio::time::{Instant, sleep};

use super::{
    journal,
    key_walk::{Action, KeyWalk},
    partitions,
    record::{Recorded, name_of},
    scripts::{LEASE_UPKEEP, LeaseUpkeep, NOTE, format_prefix},
    shared::{Checkpoint, Shared},
};
use crate::{
    protocol::Result,
    redis::{Each, KeyPrefix},
};

const LEASE_MS: u64 = 3000;
const PRUNE_INTERVAL: Duration = Duration::from_secs(30);
/// A copy waits for the database after this many records, so that players' changes do not queue behind it.
const RECORDS_BETWEEN_WAITS: u64 = 5000;
const NAMES_PER_CALL: usize = 500;
const ROW_DEADLINE: Duration = Duration::from_secs(60);

pub async fn run(shared: Arc<Shared>) {
    let (mut findings, mut prune_at) = (shared.findings.subscribe(), Instant::now());
    let (redis, mut lost_links) = (&shared.context.redis, 0);
    while findings.changed().await.is_ok() {
        let (is_healthy, needs_upkeep) = {
            let findings = findings.borrow_and_update();
            // The journal must stay while Redis is away, since Redis may come back behind.
            let is_current = findings.written_until.is_some_and(|until| until.elapsed() < PRUNE_INTERVAL);
            (findings.status.up && findings.status.loading == 0 && is_current, findings.needs_upkeep)
        };
        // One server of a Cluster can lose its half of a change before the database has it, which causes no load.
        let lost = redis.lost_links();
        if is_healthy && lost != lost_links && redis.is_clustered() && ask_for_repair(&shared).await.unwrap_or(false) {
            lost_links = lost;
        }
        let prunes = is_healthy && Instant::now() >= prune_at;
        if prunes {
            prune_at = Instant::now() + PRUNE_INTERVAL;
        }
        if is_healthy && (needs_upkeep || prunes) && take_lease(&shared).await {
            let outcome = tokio::select! {
                outcome = work(&shared, prunes) => outcome,
                () = keep_lease(&shared) => continue,
            };
            if outcome.is_err() {
                sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

/// Marks a partition that no repair under way will unmark. False if there is none.
async fn ask_for_repair(shared: &Shared) -> Result<bool> {
    let stored = partitions::read_all(&mut shared.database.connect().await?).await?;
    let Some(partition) = stored.into_iter().find(|partition| partition.is_repaired) else { return Ok(false) };
    partitions::update(&shared.database, &[partition.tag], |partition| partition.is_repaired = false).await?;
    Ok(true)
}

async fn take_lease(shared: &Shared) -> bool {
    let (redis, request) = (&shared.context.redis, LeaseUpkeep { node: &shared.node, lease_ms: LEASE_MS });
    LEASE_UPKEEP.run(redis, &format_prefix(redis), &request).await.unwrap_or(false)
}

/// Never returns. Two nodes that work at once do no harm.
async fn keep_lease(shared: &Shared) {
    loop {
        sleep(Duration::from_millis(LEASE_MS / 3)).await;
        take_lease(shared).await;
    }
}

async fn work(shared: &Shared, prunes: bool) -> Result<()> {
    let (database, since) = (&*shared.database, Checkpoint::now(&shared.context.redis));
    let stored = partitions::read_all(&mut database.connect().await?).await?;
    let tags_where = |has: fn(&partitions::Partition) -> bool| -> Vec<_> {
        stored.iter().filter(|partition| has(partition)).map(|partition| partition.tag.clone()).collect()
    };
    let (uncopied, unrepaired) = (tags_where(|stored| !stored.is_copied), tags_where(|stored| !stored.is_repaired));
    if !uncopied.is_empty() {
        copy(shared, &uncopied, since).await?;
        // A later `journal_from` means that the database has lost part of this copy too.
        let is_same = |now: &partitions::Partition| {
            stored.iter().any(|before| before.tag == now.tag && before.journal_from == now.journal_from)
        };
        let finish = |partition: &mut partitions::Partition| {
            partition.is_copied |= is_same(partition);
            partition.is_repaired = false;
        };
        partitions::update(database, &uncopied, finish).await?;
    }
    if !unrepaired.is_empty() {
        shared.written_until(Instant::now()).await;
        for recorded in &shared.tables {
            recorded.repair(&shared.context.redis, database).await?;
        }
        shared.written_until(Instant::now()).await;
        shared.check_no_loss(since)?;
        partitions::update(database, &unrepaired, |partition| partition.is_repaired = true).await?;
    }
    if prunes {
        journal::prune(database).await?;
        for recorded in &shared.tables {
            recorded.prune(database, shared.context.redis.now_ms()).await?;
        }
    }
    Ok(())
}

/// Notes every record of the partitions as changed, whether Redis or the database has it. The writer does the rest.
async fn copy(shared: &Shared, tags: &[String], since: Checkpoint) -> Result<()> {
    let (began, mut total) = (Instant::now(), 0);
    let prefixes: Vec<_> = tags.iter().map(|tag| shared.context.redis.partition(tag)).collect();
    for recorded in &shared.tables {
        note_stored(shared, &**recorded, &prefixes).await?;
    }
    let mut walk = KeyWalk::new(shared, &prefixes)?;
    while walk.has_more().await? {
        let found = walk.call(|_| (Action::Note, None)).await?.iter().map(|(_, count)| count).sum();
        pace(shared, &mut total, found).await;
    }
    shared.written_until(Instant::now()).await;
    walk.scan.check_whole()?;
    shared.check_no_loss(since)?;
    tracing::info!(
        records = total,
        ms = began.elapsed().as_millis() as u64,
        "copied Redis's lasting data to the database"
    );
    Ok(())
}

/// A database that is older than Redis may have records that have been deleted since.
async fn note_stored(shared: &Shared, recorded: &dyn Recorded, prefixes: &[KeyPrefix]) -> Result<()> {
    let (redis, mut total) = (&shared.context.redis, 0);
    let mut names: HashMap<_, _> = prefixes.iter().map(|prefix| (prefix.tag(), (prefix, Vec::new()))).collect();
    let mut connection = shared.database.connect().await?.with_deadline(ROW_DEADLINE);
    let mut rows = pin!(connection.select_all(recorded.table())?);
    while let Some(row) = rows.try_next().await? {
        let key = &row[..recorded.key_len()];
        let Some((prefix, names)) = names.get_mut(&*recorded.partition(key)) else { continue };
        names.push(name_of(recorded.table(), key));
        names.dedup();
        if names.len() == NAMES_PER_CALL {
            NOTE.run(redis, prefix, &Each(&std::mem::take(names))).await?;
            pace(shared, &mut total, NAMES_PER_CALL as u64).await;
        }
    }
    for (prefix, names) in names.values().filter(|(_, names)| !names.is_empty()).collect::<Vec<_>>() {
        NOTE.run(redis, prefix, &Each(names)).await?;
    }
    Ok(())
}

async fn pace(shared: &Shared, total: &mut u64, added: u64) {
    *total += added;
    if *total % RECORDS_BETWEEN_WAITS < added {
        shared.written_until(Instant::now()).await;
    }
}
