//! The running feeds of one type: one task for each subject that somebody on this node follows.

use std::{hash::Hash, sync::Arc};

use dashmap::DashMap;
use tokio_util::task::TaskTracker;

use super::{
    feed::{Feed, drive},
    mailbox::{Handle, MailQueue, Mailbox, Registration},
    progress::Progress,
};
use crate::redis::{KeyPrefix, Listener, Redis, Subscription};

type Queues<Key, Command> = Arc<DashMap<Key, Arc<MailQueue<Command>>>>;

pub struct Hub<Key, F: Feed> {
    redis: Arc<Redis>,
    queues: Queues<Key, F::Command>,
    tasks: TaskTracker,
}

impl<Key: Clone + Eq + Hash + Send + Sync + 'static, F: Feed> Hub<Key, F> {
    pub fn new(redis: &Arc<Redis>) -> Self {
        Self { redis: redis.clone(), queues: Arc::default(), tasks: TaskTracker::new() }
    }

    /// Joins the feed for `key`. If there is none, this starts one that is subscribed to `channel`.
    pub fn open(&self, key: &Key, channel: &KeyPrefix, setup: impl FnOnce() -> F::Setup) -> Handle<F::Command> {
        // The handle is taken under the entry's lock, so the feed cannot end between being found and being joined.
        let (handle, queue) = match self.queues.entry(key.clone()) {
            dashmap::Entry::Occupied(running) => return Handle::new(running.get()),
            dashmap::Entry::Vacant(vacant) => {
                let queue = vacant.insert(MailQueue::new(F::REPORTS_PROGRESS));
                (Handle::new(&queue), queue.clone())
            }
        };
        self.start(key, channel, queue, setup());
        handle
    }

    /// Does nothing unless a feed for `key` is running.
    pub fn send(&self, key: &Key, command: F::Command) {
        if let Some(handle) = self.queues.get(key).map(|queue| Handle::new(&queue)) {
            handle.send(command);
        }
    }

    pub fn progress(&self, key: &Key) -> Progress {
        let (queues, key) = (self.queues.clone(), key.clone());
        Progress(Arc::new(move || queues.get(&key).map(|queue| queue.unhandled()).unwrap_or_default()))
    }

    /// Returns once every feed has lost its last handle and made its last step.
    pub async fn all_ended(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn start(&self, key: &Key, channel: &KeyPrefix, queue: Arc<MailQueue<F::Command>>, setup: F::Setup) {
        let supervisor = self.redis.supervisor().clone();
        let entry = Entry {
            queues: self.queues.clone(),
            key: key.clone(),
            queue: queue.clone(),
            _subscription: self.redis.subscribe(channel, F::listener(&setup, queue.clone())),
        };
        let mailbox = Mailbox { queue, registration: Box::new(entry), supervisor };
        self.tasks.spawn(async move {
            let mut is_restart = false;
            let start = || {
                // The step that panicked may have lost publishes.
                if std::mem::replace(&mut is_restart, true) {
                    mailbox.queue.subscribed();
                }
                drive::<F>(&setup, &mailbox)
            };
            mailbox.supervisor.clone().supervise(F::NAME, F::IMPORTANCE, start).await;
        });
    }
}

/// Leaves the hub when dropped, so that nobody can join a feed whose task has gone.
struct Entry<Key: Eq + Hash, Command> {
    queues: Queues<Key, Command>,
    key: Key,
    queue: Arc<MailQueue<Command>>,
    _subscription: Subscription,
}

impl<Key: Eq + Hash + Send + Sync, Command: Send> Registration for Entry<Key, Command> {
    fn remove_if_abandoned(&self) -> bool {
        self.queues.remove_if(&self.key, |_, queue| queue.is_abandoned()).is_some()
    }
}

impl<Key: Eq + Hash, Command> Drop for Entry<Key, Command> {
    fn drop(&mut self) {
        self.queues.remove_if(&self.key, |_, queue| Arc::ptr_eq(queue, &self.queue));
    }
}

#[cfg(test)]
mod tests;
