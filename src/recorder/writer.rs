//! Twice a second, compares every partition with the database and writes its changes. Every node does this.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use tokio::time::{Instant, sleep, timeout};

use super::{
    attachment::{Attachment, Identity},
    batch::{self, Batch},
    partitions::{self, Partition, add_partitions},
    scripts::{Status, Take},
    shared::Shared,
    tracker::{Inspections, Tracked, Tracker},
};
use crate::protocol::{Code, Result};

const ROUND: Duration = Duration::from_millis(500);
/// The least time between two rounds, however many callers wait for one.
const SHORTEST_PAUSE: Duration = Duration::from_millis(15);
/// Keeps a transaction well within the deadline of its statements.
const ROWS_PER_TRANSACTION: usize = 4000;

struct Writer {
    shared: Arc<Shared>,
    tracker: Tracker,
    attachment: Attachment,
}

pub async fn run((shared, inspections): (Arc<Shared>, Arc<Inspections>)) {
    let redis = shared.context.redis.clone();
    let mut writer = Writer { tracker: Tracker::new(&shared, inspections), shared, attachment: Attachment::default() };
    // Until then the node cannot tell whether the database is away, and must not become ready as if it were.
    writer.shared.is_migrated.subscribe().wait_for(Option::is_some).await.ok();
    loop {
        let (began, has_more) = (Instant::now(), writer.round().await);
        writer.tracker.publish(&writer.attachment);
        if !has_more {
            sleep(SHORTEST_PAUSE).await;
            let can_flush = writer.shared.database.is_up() && writer.shared.findings.borrow().status.loading == 0;
            if writer.shared.flushes.is_closed() || !can_flush {
                timeout(ROUND.saturating_sub(began.elapsed()), redis.partitions.wanted.notified()).await.ok();
            }
        }
    }
}

impl Writer {
    /// True if changes are left that could be written at once.
    async fn round(&mut self) -> bool {
        let shared = self.shared.clone();
        let guard = &shared.context.redis.partitions;
        let links = guard.links();
        let is_up = *shared.is_migrated.borrow() == Some(true) && self.refresh().await;
        let Some(database) = self.attachment.check(&shared.context).await else {
            shared.database.set_up(false);
            guard.set_attached(false);
            return false;
        };
        shared.database.set_up(is_up);
        guard.set_checked(is_up.then_some(links));
        let Some(mut changed) = self.tracker.inspect(&database, is_up).await else {
            self.attachment.refuse();
            guard.set_attached(false);
            return false;
        };
        guard.set_attached(true);
        if !is_up {
            return false;
        }
        self.tracker.publish(&self.attachment);
        self.recopy_if_database_is_behind().await.ok();
        // From here, or a slow Redis or database would leave a round no time to write.
        let began = Instant::now();
        while !changed.is_empty() && began.elapsed() < ROUND {
            changed = self.write(&database, &changed).await;
        }
        !changed.is_empty()
    }

    /// False if the database is away.
    async fn refresh(&mut self) -> bool {
        let outcome = self.read_database().await;
        if outcome.as_ref().is_err_and(|error| error.code == Code::Internal) {
            // The tables may be gone, if the server has been replaced by an empty one.
            self.shared.is_migrated.send_replace(Some(false));
        }
        outcome.is_ok()
    }

    async fn read_database(&mut self) -> Result<()> {
        let database = self.shared.database.clone();
        loop {
            let mut connection = database.connect().await?;
            let (identity, stored) =
                (Identity::read(&mut connection).await?, partitions::read_all(&mut connection).await?);
            drop(connection);
            let is_missing = |tag: &&String| stored.binary_search_by(|partition| partition.tag.cmp(tag)).is_err();
            let missing: Vec<_> = self.tracker.partitions.keys().filter(is_missing).cloned().collect();
            if identity.is_none() {
                Identity::create(&database).await?;
            } else if !missing.is_empty() {
                let mut transaction = database.begin().await?;
                add_partitions(&mut transaction, &missing).await?;
                transaction.commit().await?;
            } else {
                self.attachment.own = identity;
                stored.into_iter().for_each(|partition| self.tracker.track(partition));
                return Ok(());
            }
        }
    }

    /// Usually Redis is ahead because another node has written since this one read the database. If the database still
    /// has the older version, it has lost batches, and all that Redis has must be copied again.
    async fn recopy_if_database_is_behind(&self) -> Result<()> {
        let applied = |tag: &str| {
            let found = self.tracker.partitions.get(tag).and_then(|tracked| tracked.inspection.as_ref());
            found.filter(|found| found.status != Status::Loading).map_or(0, |found| found.applied)
        };
        let is_behind = |partition: &Partition| partition.version < applied(&partition.tag);
        if !self.tracker.partitions.values().any(|tracked| is_behind(&tracked.stored)) {
            return Ok(());
        }
        let Shared { context, database, .. } = &*self.shared;
        let stored = partitions::read_all(&mut database.connect().await?).await?;
        let behind: Vec<_> = stored.into_iter().filter(is_behind).map(|stored| stored.tag).collect();
        if behind.is_empty() {
            return Ok(());
        }
        partitions::update(database, &behind, |partition| partition.recopy_if_behind(applied(&partition.tag))).await?;
        context.metrics.data_losses.get_or_create(&[("store", "database")]).inc_by(behind.len() as u64);
        tracing::warn!(partitions = behind.len(), "the database is older than Redis, which will be copied to it again");
        Ok(())
    }

    /// One batch for each of these partitions. Gives those that have more.
    async fn write(&mut self, database: &str, tags: &[String]) -> Vec<String> {
        let shared = self.shared.clone();
        let calls: Vec<_> = tags.iter().map(|tag| take(&shared, database, &self.tracker.partitions[tag])).collect();
        let batches: Vec<_> = join_all(calls).await.into_iter().filter_map(|batch| batch.ok().flatten()).collect();

        let (mut rest, mut unfinished, mut is_alone) = (&batches[..], Vec::new(), false);
        while !rest.is_empty() {
            let mut rows = 0;
            let fits = |batch: &&Batch| {
                rows += batch.row_count();
                !is_alone && rows <= ROWS_PER_TRANSACTION
            };
            let (group, others) = rest.split_at(rest.iter().take_while(fits).count().max(1));
            let written = match batch::write(&shared.database, &shared.tables, group).await {
                Ok(written) => written,
                Err(error) if error.code == Code::Unavailable => return Vec::new(),
                // A batch that the database refuses must not hold up the others.
                Err(_) if group.len() > 1 => {
                    is_alone = true;
                    continue;
                }
                Err(_) => Vec::new(),
            };
            for batch in written {
                let count = batch.record_count() as u64;
                shared.context.metrics.database_records.get_or_create(&[("direction", "written")]).inc_by(count);
                self.tracker
                    .track(Partition { version: batch.version, ..self.tracker.partitions[&batch.tag].stored.clone() });
                unfinished.extend(batch.has_more.then(|| batch.tag.clone()));
            }
            rest = others;
        }
        unfinished
    }
}

async fn take(shared: &Shared, database: &str, Tracked { prefix, stored, .. }: &Tracked) -> Result<Option<Batch>> {
    let request = Take { database, version: stored.version, node: &shared.node };
    let taken = shared.scripts.take_changes.run(&shared.context.redis, prefix, &request).await?;
    taken.map(|taken| Batch::decode(&shared.tables, &stored.tag, stored.version, taken)).transpose()
}
