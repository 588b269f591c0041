//! What the recorder's workers share.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use tokio::{sync::watch, time::Instant};

use super::{record::Recorded, scripts::TableScripts};
use crate::{
    context::Context,
    database::Database,
    protocol::{Error, Result},
    redis::{KeyPrefix, Redis},
};

pub struct Shared {
    pub context: Context,
    pub database: Arc<Database>,
    pub node: String,
    /// In the order in which they are loaded.
    pub tables: Vec<Box<dyn Recorded>>,
    pub scripts: &'static TableScripts,
    /// None until the first attempt has ended.
    pub is_migrated: watch::Sender<Option<bool>>,
    /// What the writer's last round found. The loader, the upkeep and flushes wait on it.
    pub findings: watch::Sender<Findings>,
    /// Has a receiver for each flush that is waiting, which makes the writer's rounds follow each other at once.
    pub flushes: watch::Sender<()>,
}

#[derive(Clone, Default)]
pub struct Findings {
    pub status: RecorderStatus,
    /// Why this node must not serve.
    pub refusal: Option<&'static str>,
    /// The database has every change from before this moment.
    pub written_until: Option<Instant>,
    /// When a partition was last loaded.
    pub last_load: Option<Instant>,
    /// The partitions that are behind the database, and that no node is loading.
    pub to_load: Vec<KeyPrefix>,
    /// Some partition is to be copied or repaired.
    pub needs_upkeep: bool,
}

/// A moment from which to tell whether Redis has lost anything.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    at: Instant,
    links: u64,
}

impl Checkpoint {
    pub(super) fn now(redis: &Redis) -> Self {
        Self { at: Instant::now(), links: redis.partitions.links() }
    }
}

/// How far the database has caught up with Redis, as this node last saw it.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct RecorderStatus {
    /// Whether the database answers.
    pub up: bool,
    /// How many changed records wait to be written.
    pub backlog: u64,
    /// The age of the oldest change that the database lacks.
    pub lag_ms: u64,
    /// How many partitions the lasting data has.
    pub partitions: u64,
    /// How many of them Redis has lost data of. They answer `unavailable` until they are loaded.
    pub loading: u64,
    /// How many refuse changes, because `database.max_backlog` of them wait.
    pub full: u64,
    /// How many are still being copied from Redis.
    pub copying: u64,
}

impl Shared {
    /// Returns once the database has every change from before `moment`, however long that takes.
    pub async fn written_until(&self, moment: Instant) {
        let (mut findings, _waiting) = (self.findings.subscribe(), self.flushes.subscribe());
        self.context.redis.partitions.wanted.notify_one();
        findings.wait_for(|findings| findings.written_until >= Some(moment)).await.ok();
    }

    /// A new connection may lead to a replica, which can lack changes that were never taken for the database.
    pub fn check_no_loss(&self, since: Checkpoint) -> Result<()> {
        let is_whole =
            since.links == self.context.redis.partitions.links() && self.findings.borrow().last_load < Some(since.at);
        if is_whole { Ok(()) } else { Err(Error::unavailable()) }
    }
}
