use std::{collections::HashSet, hash::Hash};

use parking_lot::Mutex;
use tokio::sync::Notify;

/// Things that need attention, each listed once however often it is asked for.
pub struct Worklist<T> {
    items: Mutex<HashSet<T>>,
    bell: Notify,
}

impl<T> Default for Worklist<T> {
    fn default() -> Self {
        Self { items: Mutex::default(), bell: Notify::new() }
    }
}

impl<T: Eq + Hash> Worklist<T> {
    pub fn add(&self, item: T) {
        self.items.lock().insert(item);
        self.bell.notify_one();
    }

    pub async fn take(&self) -> HashSet<T> {
        self.rung().await;
        self.take_now()
    }

    /// Returns once something has been added since the last time.
    pub async fn rung(&self) {
        self.bell.notified().await;
    }

    pub fn take_now(&self) -> HashSet<T> {
        std::mem::take(&mut *self.items.lock())
    }
}
