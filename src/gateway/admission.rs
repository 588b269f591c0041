//! Which sockets a node has room for, and how it lets them all go.

use std::{collections::HashMap, net::IpAddr, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    sync::OwnedSemaphorePermit,
    time::{Instant, sleep_until},
};
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

use super::addresses::Addresses;
use crate::{delivery::Outbox, telemetry::Metrics};

pub struct Sockets {
    open: Mutex<Open>,
    tasks: TaskTracker,
    most: usize,
    most_per_address: usize,
    metrics: Arc<Metrics>,
}

#[derive(Default)]
struct Open {
    outboxes: HashMap<u64, Arc<Outbox>>,
    by_address: Addresses,
    last_id: u64,
    draining: bool,
}

/// A socket's place on the node, given up when this is dropped.
pub struct Admission {
    sockets: Arc<Sockets>,
    id: u64,
    address: IpAddr,
    _descriptor: OwnedSemaphorePermit,
    _task: TaskTrackerToken,
}

impl Sockets {
    pub fn new(most: usize, most_per_address: usize, metrics: &Arc<Metrics>) -> Arc<Self> {
        Arc::new(Self {
            open: Mutex::default(),
            tasks: TaskTracker::new(),
            most,
            most_per_address,
            metrics: metrics.clone(),
        })
    }

    /// Gives the descriptor back if there is no room.
    pub(super) fn admit(
        self: &Arc<Self>,
        address: IpAddr,
        outbox: &Arc<Outbox>,
        descriptor: OwnedSemaphorePermit,
    ) -> Result<Admission, OwnedSemaphorePermit> {
        let mut open = self.open.lock();
        if open.outboxes.len() >= self.most || !open.by_address.add(address, self.most_per_address) {
            return Err(descriptor);
        }
        open.last_id += 1;
        let id = open.last_id;
        open.outboxes.insert(id, outbox.clone());
        if open.draining {
            outbox.ask_to_drain();
        }
        self.metrics.connections.inc();
        Ok(Admission { sockets: self.clone(), id, address, _descriptor: descriptor, _task: self.tasks.token() })
    }

    /// Asks each socket in turn to close, evenly over `spread`, so that their clients do not reconnect at once.
    pub async fn drain(&self, spread: Duration) {
        let outboxes: Vec<_> = {
            let mut open = self.open.lock();
            open.draining = true;
            open.outboxes.values().cloned().collect()
        };
        let (start, count) = (Instant::now(), outboxes.len() as f64);
        for (index, outbox) in outboxes.into_iter().enumerate() {
            let due = start + spread.mul_f64(index as f64 / count);
            if due > Instant::now() {
                sleep_until(due).await;
            }
            outbox.ask_to_drain();
        }
    }

    pub async fn all_closed(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }
}

impl Admission {
    pub(super) fn count_close(&self, reason: &'static str) {
        self.sockets.metrics.closes.get_or_create(&[("reason", reason)]).inc();
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        let mut open = self.sockets.open.lock();
        open.outboxes.remove(&self.id);
        open.by_address.remove(self.address);
        self.sockets.metrics.connections.dec();
    }
}
