//! Loads the partitions that are behind the database. One node holds each partition's lease while it does.
//!
//! Each call of a load has the next of a series of numbers, which Redis checks. So a node that has lost its lease can
//! write nothing, and a load begins again if Redis loses any of it.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    pin::pin,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures::{
    TryStreamExt,
    future::{join_all, try_join_all},
};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};

use super::{
    journal,
    key_walk::{Action, KeyWalk},
    pager::{Lease, Page, Pager, send_pages},
    partitions::{self, Partition},
    record::{Recorded, parse_name},
    scripts::{FINISH_LOAD, FinishLoad, LeaseLoad},
    shared::Shared,
};
use crate::{
    database::Connection,
    protocol::{Error, Result},
    redis::{Batcher, KeyPrefix},
    runtime::Backoff,
};

const LEASE_MS: u64 = 3000;
/// The database may sort a whole table before it sends the first row.
const ROW_DEADLINE: Duration = Duration::from_secs(60);
const ENTRIES_PER_QUERY: usize = 100;
const RECORDS_PER_QUERY: usize = 2000;
const LONGEST_RETRY_DELAY: Duration = Duration::from_secs(1);

pub type Leases = Batcher<LeaseLoad<'static>, Option<Vec<String>>>;

#[derive(Clone, Copy, PartialEq)]
enum Plan {
    /// Loads again the records that were written after this version.
    CatchUp(u64),
    /// Redis is older than the journal, so every record goes before all are loaded.
    Replace,
    /// Nothing says how old Redis's records are, so those that the database lacks are kept, and written to it.
    Merge,
}

pub async fn run((shared, leases): (Arc<Shared>, Arc<Leases>)) {
    let (mut findings, mut backoff) = (shared.findings.subscribe(), Backoff::up_to(LONGEST_RETRY_DELAY));
    while findings.changed().await.is_ok() {
        let wanted = findings.borrow_and_update().to_load.clone();
        let held = take_leases(&shared, &leases, wanted).await;
        if held.is_empty() {
            continue;
        }
        let began = Instant::now();
        let outcome = tokio::select! {
            outcome = load(&shared, &leases, &held) => outcome,
            () = keep_leases(&shared, &leases, &held) => continue,
        };
        if let Err(error) = outcome {
            tracing::warn!(cause = %error, "a load from the database was cut short, and will begin again");
            backoff.wait().await;
        } else {
            tracing::info!(
                partitions = held.len(),
                ms = began.elapsed().as_millis() as u64,
                "loaded from the database"
            );
            backoff.reset();
        }
        shared.context.redis.partitions.wanted.notify_one();
    }
}

async fn take_leases(shared: &Shared, leases: &Leases, wanted: Vec<KeyPrefix>) -> Vec<Arc<Lease>> {
    let first_step = u64::from(rand::random::<u32>()) << 20;
    let request = LeaseLoad { node: &shared.node, lease_ms: LEASE_MS, first_step: Some(first_step) };
    let answers = join_all(wanted.iter().map(|prefix| leases.run(prefix, &request)).collect::<Vec<_>>()).await;
    let lease = |(prefix, answer): (KeyPrefix, Result<Option<Vec<String>>>)| {
        let versions = answer.ok()??.join(" ").split(' ').filter_map(|version| version.parse().ok()).collect();
        Some(Arc::new(Lease { prefix, versions, next_step: first_step.into(), found: 0.into() }))
    };
    wanted.into_iter().zip(answers).filter_map(lease).collect()
}

/// Fails if any lease is lost, or its slot is moving.
async fn renew_leases(shared: &Shared, leases: &Leases, held: &[Arc<Lease>]) -> Result<()> {
    let request = LeaseLoad { node: &shared.node, lease_ms: LEASE_MS, first_step: None };
    let answers =
        try_join_all(held.iter().map(|lease| leases.run(&lease.prefix, &request)).collect::<Vec<_>>()).await?;
    if answers.iter().all(Option::is_some) { Ok(()) } else { Err(Error::unavailable()) }
}

/// Never returns. A lease that is lost shows at the load's next call.
async fn keep_leases(shared: &Shared, leases: &Leases, held: &[Arc<Lease>]) {
    loop {
        sleep(Duration::from_millis(LEASE_MS / 3)).await;
        renew_leases(shared, leases, held).await.ok();
    }
}

async fn load(shared: &Arc<Shared>, leases: &Leases, held: &[Arc<Lease>]) -> Result<()> {
    let tags: Vec<_> = held.iter().map(|lease| lease.prefix.tag().to_owned()).collect();
    let fence = |partition: &mut Partition| {
        let lease = held.iter().find(|lease| lease.prefix.tag() == partition.tag);
        // The database may have lost even more than Redis has.
        partition.recopy_if_behind(lease.and_then(|lease| lease.versions.first().copied()).unwrap_or(0));
        // From here on the database refuses any batch that was taken before Redis lost its data.
        (partition.version, partition.is_repaired) = (partition.version + 1, false);
    };
    let fenced = partitions::update(&shared.database, &tags, fence).await?;

    let mut snapshot = shared.database.begin_snapshot().await?;
    let (stored, mut plans) = (partitions::read_all(&mut snapshot).await?, Vec::new());
    let mut offered = Vec::new();
    for lease in held {
        offered.extend(lease.versions.iter().map(|version| (lease.prefix.tag(), *version)));
    }
    let taken = journal::latest_among(&mut snapshot, &offered).await?;
    for lease in held {
        let partition = stored.iter().find(|partition| partition.tag == lease.prefix.tag());
        plans.push((lease.clone(), plan(partition.ok_or_else(Error::unavailable)?, lease, &taken)));
    }
    walk_keys(shared, leases, &plans).await?;

    // In a task of its own, so that Redis works on one page while the next is read. The shards' pages all fill at
    // about the same moment, so with less room than one for each, reading and sending would take turns.
    let (pages, queue) = mpsc::channel(held.len().max(4));
    let sender = shared.context.supervisor.spawn_task("page_loader", send_pages(shared.clone(), queue));
    let reading = read_pages(shared, &mut snapshot, &plans, pages).await;
    drop(snapshot);
    sender.await.ok().flatten().ok_or_else(Error::unavailable)?.and(reading)?;

    for recorded in &shared.tables {
        recorded.after_load(&shared.context.redis, &shared.database, &tags).await?;
    }
    let finish = async |lease: &Arc<Lease>| {
        let version =
            fenced.iter().find(|partition| partition.tag == lease.prefix.tag()).map_or(0, |found| found.version);
        let request = FinishLoad { step: lease.step(), version };
        let is_open = FINISH_LOAD.run(&shared.context.redis, &lease.prefix, &request).await?;
        if is_open { Ok(()) } else { Err(Error::unavailable()) }
    };
    join_all(held.iter().map(finish).collect::<Vec<_>>()).await.into_iter().collect()
}

fn plan(partition: &Partition, lease: &Lease, taken: &HashMap<String, u64>) -> Plan {
    let Some(&applied) = lease.versions.first() else { return Plan::Merge };
    // The database may have taken a batch that Redis has, but has not been told of.
    let version = taken.get(&partition.tag).map_or(applied, |&taken| taken.max(applied));
    if version >= partition.journal_from {
        Plan::CatchUp(version)
    } else if partition.is_copied {
        Plan::Replace
    } else {
        Plan::Merge
    }
}

/// Removes or notes the records that Redis has, in the partitions that will be loaded whole.
async fn walk_keys(shared: &Shared, leases: &Leases, plans: &[(Arc<Lease>, Plan)]) -> Result<()> {
    let (whole, plans): (Vec<_>, Vec<_>) =
        plans.iter().filter(|(_, plan)| !matches!(plan, Plan::CatchUp(_))).cloned().unzip();
    let prefixes: Vec<_> = whole.iter().map(|lease| lease.prefix.clone()).collect();
    let mut walk = KeyWalk::new(shared, &prefixes)?;
    let action = |index: usize| if plans[index] == Plan::Replace { Action::Remove } else { Action::Note };
    while walk.has_more().await? {
        for (index, found) in walk.call(|index| (action(index), Some(whole[index].step()))).await? {
            whole[index].found.fetch_add(found, Ordering::Relaxed);
        }
    }
    renew_leases(shared, leases, &whole).await?;
    walk.scan.check_whole()
}

async fn read_pages(
    shared: &Shared,
    snapshot: &mut Connection,
    plans: &[(Arc<Lease>, Plan)],
    pages: mpsc::Sender<Page>,
) -> Result<()> {
    let (mut whole, mut behind, mut versions) = (HashMap::new(), HashMap::new(), Vec::new());
    for (lease, plan) in plans {
        let is_merge = *plan == Plan::Merge;
        let has_records = lease.found.load(Ordering::Relaxed) > 0;
        let pager = Pager::new(shared, &pages, lease, is_merge && !has_records);
        match plan {
            Plan::CatchUp(version) => {
                versions.push((lease.prefix.tag(), *version));
                behind.insert(lease.prefix.tag(), Pager { removes: true, ..pager });
            }
            _ => drop(whole.insert(lease.prefix.tag(), Pager { removes: is_merge && has_records, ..pager })),
        }
    }
    snapshot.set_deadline(ROW_DEADLINE);
    // All partitions share each query, or a database that is slow to answer would cost several waits for each.
    for entries in journal::entries_after(snapshot, &versions).await?.chunks(ENTRIES_PER_QUERY) {
        let names = journal::names_in(snapshot, entries).await?;
        read_records(shared, snapshot, &names, &mut behind).await?;
    }
    if !whole.is_empty() {
        for recorded in &shared.tables {
            read_table(snapshot, &**recorded, &mut whole).await?;
        }
    }
    Ok(())
}

async fn read_table(
    snapshot: &mut Connection,
    recorded: &dyn Recorded,
    pagers: &mut HashMap<&str, Pager<'_>>,
) -> Result<()> {
    let mut rows = pin!(snapshot.select_all(recorded.table())?);
    while let Some(row) = rows.try_next().await? {
        let key = &row[..recorded.key_len()];
        let Some(pager) = pagers.get_mut(&*recorded.partition(key)) else { continue };
        if pager.rows.last().is_none_or(|last| !last.starts_with(key)) {
            pager.begin_record(recorded, key).await?;
        }
        pager.rows.push(row);
    }
    for pager in pagers.values_mut() {
        pager.send(recorded).await?;
    }
    Ok(())
}

async fn read_records(
    shared: &Shared,
    snapshot: &mut Connection,
    names: &[String],
    pagers: &mut HashMap<&str, Pager<'_>>,
) -> Result<()> {
    let mut keys_by_table = BTreeMap::<_, BTreeSet<_>>::new();
    for (index, key) in names.iter().filter_map(|name| parse_name(&shared.tables, name)) {
        if pagers.contains_key(&*shared.tables[index].partition(&key)) {
            keys_by_table.entry(index).or_default().insert(key);
        }
    }
    for (index, keys) in keys_by_table {
        let (recorded, keys) = (&*shared.tables[index], Vec::from_iter(keys));
        for keys in keys.chunks(RECORDS_PER_QUERY) {
            let mut rows = snapshot.select(recorded.table(), recorded.key_len(), keys).await?.into_iter().peekable();
            for key in keys {
                let Some(pager) = pagers.get_mut(&*recorded.partition(key)) else { continue };
                pager.begin_record(recorded, key).await?;
                pager.rows.extend(std::iter::from_fn(|| rows.next_if(|row| row.starts_with(key))));
            }
        }
        for pager in pagers.values_mut() {
            pager.send(recorded).await?;
        }
    }
    Ok(())
}
