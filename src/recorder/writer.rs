//! Twice a second, compares every partition with the database and writes its changes. Every node does this.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::future::join_all;
use tokio::time::{Instant, sleep, timeout};

use super::{
    attachment::{Identity, attach},
    batch::{self, Batch},
    partitions::{self, Partition, add_partitions},
    scripts::{Inspect, Inspection, Take},
    shared::{Findings, RecorderStatus, Shared},
};
use crate::{
    protocol::{Code, Result},
    redis::{Batcher, KeyPrefix},
};

const ROUND: Duration = Duration::from_millis(500);
/// The least time between two rounds, however many callers wait for one.
const SHORTEST_PAUSE: Duration = Duration::from_millis(15);
const ATTACH_INTERVAL: Duration = Duration::from_secs(2);
/// Keeps a transaction well within the deadline of its statements.
const ROWS_PER_TRANSACTION: usize = 4000;

const OTHER_DATABASE: &str = "Redis belongs to a different database than database.url names: give every node the same \
                              one, or run `lobbyd detach` if that one is gone for good";

pub type Inspections = Batcher<Inspect<'static>, Option<Inspection>>;

/// What this node knows of one partition.
struct Tracked {
    prefix: KeyPrefix,
    stored: Partition,
    /// The last that Redis answered.
    inspection: Option<Inspection>,
    written_until: Option<Instant>,
    loaded_at: Option<Instant>,
}

impl Tracked {
    fn is(&self, status: &str) -> bool {
        self.inspection.as_ref().is_some_and(|inspection| inspection.status == status)
    }
}

struct Writer {
    shared: Arc<Shared>,
    inspections: Arc<Inspections>,
    partitions: BTreeMap<String, Tracked>,
    /// As last read from the database.
    identity: Option<Identity>,
    /// The database that this node and Redis agree on, and when they last did.
    attached: Option<(Identity, Instant)>,
    /// Found not to be Redis's. It stays refused, or it could take over a Redis that restarts empty.
    refused: Option<Identity>,
}

pub async fn run((shared, inspections): (Arc<Shared>, Arc<Inspections>)) {
    let redis = shared.context.redis.clone();
    let mut tags: Vec<_> = redis.shards().map(|shard| shard.tag().to_owned()).collect();
    tags.extend(shared.tables.iter().flat_map(|recorded| recorded.partitions()));
    let mut writer =
        Writer { shared, inspections, partitions: BTreeMap::new(), identity: None, attached: None, refused: None };
    tags.iter().for_each(|tag| writer.track(Partition::new(tag)));
    // Until then the node cannot tell whether the database is away, and must not become ready as if it were.
    writer.shared.is_migrated.subscribe().wait_for(Option::is_some).await.ok();
    loop {
        let (began, has_more) = (Instant::now(), writer.round().await);
        writer.publish();
        if !has_more {
            sleep(SHORTEST_PAUSE).await;
            if writer.shared.flushes.is_closed() {
                timeout(ROUND.saturating_sub(began.elapsed()), redis.partitions.wanted.notified()).await.ok();
            }
        }
    }
}

impl Writer {
    /// True if changes are left that could be written at once.
    async fn round(&mut self) -> bool {
        let shared = self.shared.clone();
        let (began, guard) = (Instant::now(), &shared.context.redis.partitions);
        let links = guard.links();
        let is_up = *shared.is_migrated.borrow() == Some(true) && self.refresh().await;
        let Some(database) = self.check_attachment().await else {
            shared.database.set_up(false);
            guard.set_attached(false);
            return false;
        };
        shared.database.set_up(is_up);
        guard.set_checked(is_up.then_some(links));
        let mut changed = self.inspect(&database, is_up).await;
        guard.set_attached(self.attached.is_some());
        if !is_up || self.attached.is_none() {
            return false;
        }
        self.publish();
        self.recopy_if_database_is_behind().await.ok();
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
            let missing: Vec<_> = self.partitions.keys().filter(is_missing).cloned().collect();
            if identity.is_none() {
                Identity::create(&database).await?;
            } else if !missing.is_empty() {
                let mut transaction = database.begin().await?;
                add_partitions(&mut transaction, &missing).await?;
                transaction.commit().await?;
            } else {
                self.identity = identity;
                stored.into_iter().for_each(|partition| self.track(partition));
                return Ok(());
            }
        }
    }

    fn track(&mut self, stored: Partition) {
        let redis = &self.shared.context.redis;
        let tracked = self.partitions.entry(stored.tag.clone()).or_insert_with(|| Tracked {
            prefix: redis.partition(&stored.tag),
            stored: stored.clone(),
            inspection: None,
            written_until: None,
            loaded_at: None,
        });
        redis.partitions.set_version(&tracked.prefix, stored.version);
        tracked.stored = stored;
    }

    /// The name of the database, if it is the one that Redis names.
    async fn check_attachment(&mut self) -> Option<String> {
        let (context, own) = (&self.shared.context, self.identity.clone());
        if own.is_some() && own == self.refused {
            return None;
        }
        self.attached.take_if(|(attached, _)| own.as_ref().is_some_and(|own| own != attached));
        if self.attached.as_ref().is_none_or(|(_, at)| at.elapsed() > ATTACH_INTERVAL) {
            match attach(&context.redis, &context.config, own.as_ref()).await {
                Ok(named) if own.is_some() && named != own => self.refuse(),
                Ok(Some(named)) => (self.attached, self.refused) = (Some((named, Instant::now())), None),
                Ok(None) | Err(_) => {}
            }
        }
        self.attached.as_ref().map(|(identity, _)| identity.to_string())
    }

    fn refuse(&mut self) {
        tracing::error!("{OTHER_DATABASE}");
        (self.attached, self.refused) = (None, self.identity.clone());
    }

    /// Gives the tags of the partitions that have changes for this node to write.
    async fn inspect(&mut self, database: &str, is_fresh: bool) -> Vec<String> {
        let Shared { context, node, .. } = &*self.shared;
        let (began, max_backlog) = (Instant::now(), context.config.database.max_backlog);
        let request = |&Partition { version, is_copied, .. }: &Partition| Inspect {
            database,
            version,
            is_new: version == 0 && !is_copied,
            is_fresh,
            node,
            max_backlog,
        };
        let requests: Vec<_> =
            self.partitions.values().map(|tracked| (&tracked.prefix, request(&tracked.stored))).collect();
        let calls: Vec<_> = requests.iter().map(|(prefix, request)| self.inspections.run(prefix, request)).collect();
        let answers = join_all(calls).await;

        let (mut changed, mut lost) = (Vec::new(), 0);
        // Redis looked no sooner than `began`, so these moments err on the early side.
        let ago = |ms: u64| began.checked_sub(Duration::from_millis(ms));
        for ((tag, tracked), answer) in self.partitions.iter_mut().zip(answers) {
            let Ok(Some(found)) = answer else { continue };
            let is_loading = found.status == "loading";
            lost += u64::from(is_loading && !tracked.is("loading"));
            context.redis.partitions.set_loading(&tracked.prefix, is_loading);
            if !is_fresh && found.applied > tracked.stored.version {
                // The database cannot be asked, but it has had this version, and Redis must not fall behind it.
                tracked.stored.version = found.applied;
                context.redis.partitions.set_version(&tracked.prefix, found.applied);
            }
            if !is_loading && found.applied <= tracked.stored.version {
                tracked.written_until = found.age_ms.map_or(Some(began), |age_ms| ago(age_ms + 1));
                tracked.loaded_at = ago(found.open_for_ms + 1);
                changed.extend((found.age_ms.is_some() && found.is_free).then(|| tag.clone()));
            }
            tracked.inspection = Some(found);
        }
        if lost > 0 {
            context.metrics.data_losses.get_or_create(&[("store", "redis")]).inc_by(lost);
            tracing::error!(partitions = lost, "Redis has lost data that the database has, and will be loaded from it");
        }
        if self.partitions.values().any(|tracked| tracked.is("foreign")) {
            self.partitions.values_mut().for_each(|tracked| tracked.inspection = None);
            self.refuse();
        }
        changed
    }

    /// Usually Redis is ahead because another node has written since this one read the database. If the database still
    /// has the older version, it has lost batches, and all that Redis has must be copied again.
    async fn recopy_if_database_is_behind(&self) -> Result<()> {
        let applied = |tag: &str| {
            let found = self.partitions.get(tag).and_then(|tracked| tracked.inspection.as_ref());
            found.filter(|found| found.status != "loading").map_or(0, |found| found.applied)
        };
        let is_behind = |partition: &Partition| partition.version < applied(&partition.tag);
        if !self.partitions.values().any(|tracked| is_behind(&tracked.stored)) {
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
        let calls: Vec<_> = tags.iter().map(|tag| take(&shared, database, &self.partitions[tag])).collect();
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
                self.track(Partition { version: batch.version, ..self.partitions[&batch.tag].stored.clone() });
                unfinished.extend(batch.has_more.then(|| batch.tag.clone()));
            }
            rest = others;
        }
        unfinished
    }

    fn publish(&self) {
        let Shared { context, database, findings, .. } = &*self.shared;
        let all = || self.partitions.values();
        let inspections = || all().filter_map(|tracked| tracked.inspection.as_ref());
        let count = |has: fn(&Tracked) -> bool| all().filter(|tracked| has(tracked)).count() as u64;
        let status = RecorderStatus {
            up: database.is_up(),
            backlog: inspections().map(|found| found.backlog).sum(),
            lag_ms: inspections().filter_map(|found| found.age_ms).max().unwrap_or(0),
            partitions: count(|_| true),
            loading: count(|tracked| tracked.is("loading")),
            full: count(|tracked| tracked.is("full")),
            copying: if self.identity.is_some() { count(|tracked| !tracked.stored.is_copied) } else { 0 },
        };
        let metrics = &context.metrics;
        metrics.database_backlog.set(status.backlog as i64);
        metrics.database_lag.set(status.lag_ms as f64 / 1000.0);
        for (state, count) in [("loading", status.loading), ("full", status.full), ("copying", status.copying)] {
            metrics.partitions.get_or_create(&[("state", state)]).set(count as i64);
        }
        let needs_loader = |tracked: &&Tracked| {
            status.up && tracked.is("loading") && tracked.inspection.as_ref().is_some_and(|found| found.is_free)
        };
        findings.send_replace(Findings {
            refusal: self.refused.as_ref().map(|_| OTHER_DATABASE),
            written_until: all().map(|tracked| tracked.written_until).min().flatten(),
            last_load: all().filter_map(|tracked| tracked.loaded_at).max(),
            to_load: all().filter(needs_loader).map(|tracked| tracked.prefix.clone()).collect(),
            needs_upkeep: all().any(|tracked| !tracked.stored.is_copied || !tracked.stored.is_repaired),
            status,
        });
    }
}

async fn take(shared: &Shared, database: &str, Tracked { prefix, stored, .. }: &Tracked) -> Result<Option<Batch>> {
    let request = Take { database, version: stored.version, node: &shared.node };
    let taken = shared.scripts.take_changes.run(&shared.context.redis, prefix, &request).await?;
    taken.map(|taken| Batch::decode(&shared.tables, &stored.tag, stored.version, taken)).transpose()
}
