//! What this node knows of each partition: its version in the database, and what Redis last said of it.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::future::join_all;
use tokio::time::Instant;

use super::{
    attachment::Attachment,
    partitions::Partition,
    scripts::{Inspect, Inspection, Status},
    shared::{Findings, RecorderStatus, Shared},
};
use crate::redis::{Batcher, KeyPrefix};

pub type Inspections = Batcher<Inspect<'static>, Option<Inspection>>;

pub struct Tracker {
    shared: Arc<Shared>,
    inspections: Arc<Inspections>,
    /// By tag.
    pub partitions: BTreeMap<String, Tracked>,
}

pub struct Tracked {
    pub prefix: KeyPrefix,
    pub stored: Partition,
    /// The last that Redis answered.
    pub inspection: Option<Inspection>,
    written_until: Option<Instant>,
    loaded_at: Option<Instant>,
}

impl Tracked {
    fn is(&self, status: Status) -> bool {
        self.inspection.as_ref().is_some_and(|inspection| inspection.status == status)
    }
}

impl Tracker {
    /// Begins with the partitions that this node's settings call for.
    pub fn new(shared: &Arc<Shared>, inspections: Arc<Inspections>) -> Self {
        let mut tracker = Self { shared: shared.clone(), inspections, partitions: BTreeMap::new() };
        let shards = shared.context.redis.shards().map(|shard| shard.tag().to_owned());
        for tag in shards.chain(shared.tables.iter().flat_map(|recorded| recorded.partitions())) {
            tracker.track(Partition::new(&tag));
        }
        tracker
    }

    pub fn track(&mut self, stored: Partition) {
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

    /// Gives the tags of the partitions that have changes for this node to write. None if any is another database's.
    pub async fn inspect(&mut self, database: &str, is_fresh: bool) -> Option<Vec<String>> {
        let Shared { context, node, .. } = &*self.shared;
        let (began, max_backlog) = (Instant::now(), context.config.database.max_backlog);
        let request = |&Partition { version, is_copied, .. }: &Partition| {
            let is_new = version == 0 && !is_copied;
            Inspect { database, version, is_new, is_fresh, node, max_backlog }
        };
        let requests: Vec<_> =
            self.partitions.values().map(|tracked| (&tracked.prefix, request(&tracked.stored))).collect();
        let calls: Vec<_> = requests.iter().map(|(prefix, request)| self.inspections.run(prefix, request)).collect();
        let answers = join_all(calls).await;
        if answers.iter().flatten().flatten().any(|found| found.status == Status::Foreign) {
            return None;
        }

        let (mut changed, mut lost) = (Vec::new(), 0);
        // Redis looked no sooner than `began`, so these moments err on the early side.
        let ago = |ms: u64| began.checked_sub(Duration::from_millis(ms));
        for ((tag, tracked), answer) in self.partitions.iter_mut().zip(answers) {
            let Ok(Some(found)) = answer else { continue };
            let is_loading = found.status == Status::Loading;
            lost += u64::from(is_loading && !tracked.is(Status::Loading));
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
        Some(changed)
    }

    /// Tells the metrics and the other workers.
    pub fn publish(&self, attachment: &Attachment) {
        let Shared { context, database, findings, .. } = &*self.shared;
        let all = || self.partitions.values();
        let inspections = || all().filter_map(|tracked| tracked.inspection.as_ref());
        let count = |has: fn(&Tracked) -> bool| all().filter(|tracked| has(tracked)).count() as u64;
        let status = RecorderStatus {
            up: database.is_up(),
            backlog: inspections().map(|found| found.backlog).sum(),
            lag_ms: inspections().filter_map(|found| found.age_ms).max().unwrap_or(0),
            partitions: count(|_| true),
            loading: count(|tracked| tracked.is(Status::Loading)),
            full: count(|tracked| tracked.is(Status::Full)),
            copying: if attachment.own.is_some() { count(|tracked| !tracked.stored.is_copied) } else { 0 },
        };
        let metrics = &context.metrics;
        metrics.database_backlog.set(status.backlog as i64);
        metrics.database_lag.set(status.lag_ms as f64 / 1000.0);
        for (state, count) in [("loading", status.loading), ("full", status.full), ("copying", status.copying)] {
            metrics.partitions.get_or_create(&[("state", state)]).set(count as i64);
        }
        let needs_loader = |tracked: &&Tracked| {
            status.up && tracked.is(Status::Loading) && tracked.inspection.as_ref().is_some_and(|found| found.is_free)
        };
        findings.send_replace(Findings {
            refusal: attachment.refusal(),
            written_until: all().map(|tracked| tracked.written_until).min().flatten(),
            last_load: all().filter_map(|tracked| tracked.loaded_at).max(),
            to_load: all().filter(needs_loader).map(|tracked| tracked.prefix.clone()).collect(),
            needs_upkeep: all().any(|tracked| !tracked.stored.is_copied || !tracked.stored.is_repaired),
            status,
        });
    }
}
