//! What the feeds of all buckets on a node share with each other and with requests.

use std::{
    sync::{
        Arc,
        atomic::{AtomicIsize, Ordering},
    },
    time::Duration,
};

use super::{keep_alive::KeepAlive, list_reader::ListReader, search_budget::SearchBudgets};
use crate::{context::Context, features::seats::Buckets, telemetry::Metrics};

pub struct Shared {
    pub reader: ListReader,
    pub keep_alive: KeepAlive,
    pub budgets: SearchBudgets,
    pub metrics: Arc<Metrics>,
    /// The memory that all mirrors together may take.
    pub max_bytes: usize,
    bytes: AtomicIsize,
    /// The least time between two deltas to a watcher.
    pub tick: Duration,
}

impl Shared {
    pub fn new(Context { config, redis, metrics, .. }: &Context, buckets: &Arc<Buckets>) -> Self {
        Self {
            reader: ListReader::new(redis, buckets),
            keep_alive: KeepAlive::default(),
            budgets: SearchBudgets::default(),
            metrics: metrics.clone(),
            max_bytes: config.lobby.mirror_bytes,
            bytes: AtomicIsize::new(0),
            tick: Duration::from_millis(config.lobby.tick_ms),
        }
    }

    /// The memory that all mirrors take now.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed) as usize
    }

    pub fn note_resize(&self, bytes_before: usize, bytes_after: usize) {
        let change = bytes_after as isize - bytes_before as isize;
        self.bytes.fetch_add(change, Ordering::Relaxed);
        self.metrics.mirror_bytes.inc_by(change as i64);
    }
}
