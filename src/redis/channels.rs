//! The channels that this node wants, whatever its connections are doing.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use bytes::Bytes;
use dashmap::DashMap;
use parking_lot::Mutex;
use tokio::sync::Notify;

/// Hears one channel. Called on the subscriber's task, so it must not block.
pub trait Listener: Send + Sync {
    fn published(&self, message: Bytes);

    /// Redis confirmed the subscription, for the first time or again. Earlier publishes may have been missed.
    fn subscribed(&self);
}

pub(super) struct Wanted {
    pub slot: u16,
    pub listener: Arc<dyn Listener>,
    is_confirmed: AtomicBool,
}

impl Wanted {
    pub fn new(slot: u16, listener: Arc<dyn Listener>) -> Self {
        Self { slot, listener, is_confirmed: AtomicBool::new(false) }
    }

    pub fn confirm(&self) {
        self.is_confirmed.store(true, Ordering::Relaxed);
        self.listener.subscribed();
    }

    /// For a subscription that already stands. A listener who has taken it over may have missed publishes too.
    pub fn confirm_if_new(&self) {
        if !self.is_confirmed.load(Ordering::Relaxed) {
            self.confirm();
        }
    }
}

pub(super) type Channels = DashMap<Bytes, Wanted>;

/// The channels that one primary's subscriber should look at again.
#[derive(Default)]
pub(super) struct Changes {
    pending: Mutex<Review>,
    changed: Notify,
}

#[derive(Default)]
pub(super) struct Review {
    pub all: bool,
    pub channels: Vec<Bytes>,
}

impl Changes {
    pub fn review(&self, channel: Bytes) {
        self.review_later(channel);
        self.changed.notify_one();
    }

    /// With the next review, or the next probe. That saves both sides a write and a read.
    pub fn review_later(&self, channel: Bytes) {
        let mut pending = self.pending.lock();
        if !pending.all {
            pending.channels.push(channel);
        }
    }

    pub fn review_all(&self) {
        *self.pending.lock() = Review { all: true, channels: Vec::new() };
        self.changed.notify_one();
    }

    pub async fn next(&self) -> Review {
        self.changed.notified().await;
        self.take()
    }

    pub fn take(&self) -> Review {
        std::mem::take(&mut *self.pending.lock())
    }
}
