//! Moves entries from Redis to the database, and deletes those that have passed `audit.retention_ms`.
//!
//! Nodes do not take turns. Writing an entry twice does no harm.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use super::{
    scripts::{TAKE, Take, bound},
    service::Audit,
    tables::{self, AUDIT},
    types::{END_OF_IDS, Record, first_id_at},
};
use crate::{
    context::Context,
    database::{Database, values},
    protocol::Result,
    redis::{Each, decode},
    runtime::Importance,
};

const WRITE_INTERVAL: Duration = Duration::from_millis(250);
const PRUNE_INTERVAL: Duration = Duration::from_secs(30);
const BATCH: usize = 500;

impl Audit {
    pub fn start(context: &Context) -> Arc<Self> {
        let (audit, supervisor) = (Self::new(context), &context.supervisor);
        if context.config.api.is_on() {
            supervisor.spawn_worker("audit_pruner", Importance::Ordinary, audit.clone(), Self::keep_pruning);
            if context.database.is_some() {
                supervisor.spawn_worker("audit_writer", Importance::Ordinary, audit.clone(), Self::keep_writing);
            }
        }
        audit
    }

    /// Writes the entries that wait. Those that it cannot write stay in Redis.
    pub async fn flush(&self) {
        if let Ok(database) = self.context.database()
            && self.take_below(END_OF_IDS, Some(database)).await.is_ok()
        {
            self.faults.lock().clear();
        }
    }

    /// The id below which entries have passed their time.
    pub(super) fn first_kept_id(&self) -> String {
        first_id_at(self.context.redis.now_ms().saturating_sub(self.context.config.audit.retention_ms))
    }

    async fn keep_writing(self: Arc<Self>) {
        loop {
            sleep(WRITE_INTERVAL).await;
            self.flush().await;
        }
    }

    async fn keep_pruning(self: Arc<Self>) {
        let interval = PRUNE_INTERVAL.min(Duration::from_millis(self.context.config.audit.retention_ms));
        loop {
            sleep(interval).await;
            let first_kept = self.first_kept_id();
            self.take_below(&first_kept, None).await.ok();
            if let Ok(database) = self.context.database() {
                database.delete_where(&AUDIT, "entry_id < $1", values![first_kept]).await.ok();
            }
        }
    }

    /// Removes entries from Redis, each once `database` has it.
    async fn take_below(&self, id: &str, database: Option<&Arc<Database>>) -> Result<()> {
        let (below, mut done) = (bound(id), Vec::new());
        loop {
            // After a short batch, entries are left to gather.
            let count = if done.is_empty() || done.len() == BATCH { BATCH } else { 0 };
            let request = Take { below: &below, count, done: Each(&done) };
            let taken = TAKE.run(&self.context.redis, &self.prefix, &request).await?;
            if taken.is_empty() {
                return Ok(());
            }
            if let Some(database) = database {
                let records = taken.iter().map(|json| decode::<Record>(json.as_bytes())).collect::<Result<_>>()?;
                tables::write(database, records).await?;
            }
            done = taken;
        }
    }
}
