//! Notices when this node may have kept a player from seeing or accepting an offer, so that nobody is penalized for it.
//!
//! A node that is dead, paused or cut off from the queue shows by its missing reports. This covers one that still reports.

use std::{
    pin::pin,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use tokio::time::timeout;

use crate::{
    protocol::{Error, Result},
    redis::Redis,
};

/// An accept that takes longer may come too late through no fault of the player's.
const SLOW: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Trouble {
    has_failed: AtomicBool,
    was_ready: AtomicBool,
    lost_links: AtomicU64,
}

impl Trouble {
    pub async fn watch<T>(&self, accept: impl Future<Output = Result<T>>) -> Result<T> {
        let mut accept = pin!(accept);
        if let Ok(outcome) = timeout(SLOW, &mut accept).await {
            self.has_failed.fetch_or(outcome.as_ref().is_err_and(Error::is_uncertain), Relaxed);
            return outcome;
        }
        self.note();
        let outcome = accept.await;
        self.note();
        outcome
    }

    pub fn note(&self) {
        self.has_failed.store(true, Relaxed);
    }

    /// Whether there has been any since the last call.
    pub fn take(&self, redis: &Redis) -> bool {
        let (is_ready, lost_links) = (redis.is_ready(), redis.lost_links());
        let has_lost_link = self.lost_links.swap(lost_links, Relaxed) != lost_links;
        // A node that is still starting has no players.
        let has_served = self.was_ready.fetch_or(is_ready, Relaxed);
        self.has_failed.swap(false, Relaxed) || has_served && (has_lost_link || !is_ready)
    }
}
