//! Stores entries in Redis. `search.rs` reads them, and `worker.rs` moves them on.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use parking_lot::Mutex;

use super::{
    scripts::{PUT, Put},
    types::{Call, Ending, IDS_PER_MS, Record},
};
use crate::{
    context::Context,
    protocol::{Error, Result},
    redis::{Batcher, FaultLog, KeyPrefix},
};

pub struct Audit {
    pub(super) context: Context,
    pub(super) prefix: KeyPrefix,
    puts: Batcher<Put, u64>,
    /// The start of this node's latest id, so that its entries keep their order within a millisecond.
    last_stamp: AtomicU64,
    pub(super) faults: Mutex<FaultLog>,
}

/// An entry that is stored, and has no outcome yet.
pub struct OpenEntry {
    record: Record,
    stored: String,
}

impl Audit {
    pub(super) fn new(context: &Context) -> Arc<Self> {
        Arc::new(Self {
            context: context.clone(),
            prefix: context.redis.prefix("audit"),
            puts: Batcher::new(&context.redis, &PUT),
            last_stamp: AtomicU64::new(0),
            faults: Mutex::default(),
        })
    }

    /// The request must not run unless this succeeds.
    pub async fn begin(&self, call: Call) -> Result<OpenEntry> {
        let record = self.new_record(call, Ending::default());
        Ok(OpenEntry { stored: self.put(&record, None).await?, record })
    }

    /// Stores the whole entry again, because its first form may have gone to the database already.
    pub async fn finish(&self, OpenEntry { record, stored }: OpenEntry, ending: Ending) -> Result<()> {
        self.put(&Record { ending, ..record }, Some(stored)).await.map(drop)
    }

    /// For a request that has been answered without an entry.
    pub async fn add(&self, call: Call, ending: Ending) -> Result<()> {
        self.put(&self.new_record(call, ending), None).await.map(drop)
    }

    fn new_record(&self, call: Call, ending: Ending) -> Record {
        self.last_stamp.fetch_max(self.context.redis.now_ms() * IDS_PER_MS, Ordering::Relaxed);
        let stamp = self.last_stamp.fetch_add(1, Ordering::Relaxed);
        Record { id: format!("{stamp:016x}{:08x}", rand::random::<u32>()), ts: stamp / IDS_PER_MS, call, ending }
    }

    /// Gives the JSON that it stored.
    async fn put(&self, record: &Record, earlier: Option<String>) -> Result<String> {
        let (entry, settings) = (serde_json::to_string(record).map_err(Error::internal)?, &self.context.config.audit);
        let (max_entries, ttl_ms, is_new) = (settings.max_in_redis, settings.retention_ms, earlier.is_none());
        let dropped = self.puts.run(&self.prefix, &Put { entry: entry.clone(), earlier, max_entries, ttl_ms }).await?;
        if is_new {
            self.count("recorded", 1);
        }
        if dropped > 0 && self.context.database.is_some() {
            self.count("dropped", dropped);
            let cause = anyhow::anyhow!("more than audit.max_in_redis wait for the database");
            self.faults.lock().warn("the oldest entries of the audit trail are being dropped", &cause);
        } else if dropped > 0 {
            self.count("trimmed", dropped);
        }
        Ok(entry)
    }

    fn count(&self, event: &'static str, times: u64) {
        self.context.metrics.audit_entries.get_or_create(&[("event", event)]).inc_by(times);
    }
}
