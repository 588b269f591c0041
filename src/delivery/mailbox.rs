//! A feed's mailbox. Redis's publishes and the commands of those who follow the feed both arrive in it.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, oneshot},
    time::{Instant, timeout_at},
};
use tokio_util::sync::CancellationToken;

use super::progress::{Batches, Unhandled};
use crate::{
    protocol::{Error, Result},
    redis::{Listener, Poll, Poller, StoredValue},
    runtime::Supervisor,
};

/// A feed that falls further behind its publishes than this drops them and reads Redis instead.
const MAX_PUBLISHED_BYTES: usize = 4 << 20;

/// Everything that has arrived since a feed's last step.
pub struct Mail<Command> {
    pub published: Vec<Bytes>,
    pub commands: Vec<Command>,
    /// Publishes may have been lost, so the feed must check Redis.
    pub needs_resync: bool,
    /// A polled value is not what the feed expects. A publish was lost, or is still on its way.
    pub poll_differs: bool,
    /// The feed keeps this until the mail has taken effect.
    pub unhandled: Option<Unhandled>,
    published_bytes: usize,
}

impl<Command> Default for Mail<Command> {
    fn default() -> Self {
        Self {
            published: Vec::new(),
            commands: Vec::new(),
            needs_resync: false,
            poll_differs: false,
            unhandled: None,
            published_bytes: 0,
        }
    }
}

/// What a feed shares with its handles and with the Redis subscription.
pub(super) struct MailQueue<Command> {
    mail: Mutex<Mail<Command>>,
    changed: Notify,
    handles: AtomicUsize,
    /// None unless the feed reports its progress.
    batches: Option<Box<Mutex<Batches>>>,
}

impl<Command> MailQueue<Command> {
    pub fn new(reports_progress: bool) -> Arc<Self> {
        let batches = reports_progress.then(Box::default);
        Arc::new(Self { mail: Mutex::default(), changed: Notify::new(), handles: 0.into(), batches })
    }

    pub fn unhandled(&self) -> Vec<CancellationToken> {
        self.batches.as_ref().map(|batches| batches.lock().unhandled()).unwrap_or_default()
    }

    pub fn is_abandoned(&self) -> bool {
        self.handles.load(Ordering::Acquire) == 0 && self.mail.lock().commands.is_empty()
    }

    fn post(&self, add: impl FnOnce(&mut Mail<Command>)) {
        let mut mail = self.mail.lock();
        if let Some(batches) = &self.batches {
            mail.unhandled.get_or_insert_with(|| batches.lock().begin());
        }
        add(&mut mail);
        drop(mail);
        self.changed.notify_one();
    }
}

impl<Command: Send> Listener for MailQueue<Command> {
    fn published(&self, message: Bytes) {
        self.post(|mail| {
            mail.published_bytes += message.len();
            if mail.published_bytes <= MAX_PUBLISHED_BYTES {
                mail.published.push(message)
            } else {
                mail.needs_resync = true
            }
        });
    }

    fn subscribed(&self) {
        self.post(|mail| mail.needs_resync = true);
    }
}

/// Keeps a feed running, and sends it commands.
pub struct Handle<Command>(Arc<MailQueue<Command>>);

impl<Command> Handle<Command> {
    pub(super) fn new(queue: &Arc<MailQueue<Command>>) -> Self {
        queue.handles.fetch_add(1, Ordering::AcqRel);
        Self(queue.clone())
    }

    pub fn send(&self, command: Command) {
        self.0.post(|mail| mail.commands.push(command));
    }

    /// Sends a command with a channel for its answer, and waits for that answer.
    pub async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<Result<T>>) -> Command) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.send(command(reply));
        answer.await.map_err(|_| Error::unavailable())?
    }
}

impl<Command> Drop for Handle<Command> {
    fn drop(&mut self) {
        if self.0.handles.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.0.changed.notify_one();
        }
    }
}

/// A mailbox's entry in its hub.
pub(super) trait Registration: Send + Sync {
    /// Removes the entry unless somebody has taken a handle meanwhile. True if it did.
    fn remove_if_abandoned(&self) -> bool;
}

/// A feed's end of its mailbox.
pub struct Mailbox<Command> {
    pub(super) queue: Arc<MailQueue<Command>>,
    pub(super) registration: Box<dyn Registration>,
    pub(super) supervisor: Supervisor,
}

impl<Command: Send + 'static> Mailbox<Command> {
    /// Waits for mail, or until `deadline`. None once nobody holds a handle, and then the feed must end.
    pub(super) async fn next(&self, deadline: Instant) -> Option<Mail<Command>> {
        if self.queue.is_abandoned() && self.registration.remove_if_abandoned() {
            return None;
        }
        // A timer rounds up to the next millisecond, even one that is due.
        if deadline > Instant::now() {
            timeout_at(deadline, self.queue.changed.notified()).await.ok();
        }
        Some(std::mem::take(&mut *self.queue.mail.lock()))
    }

    /// The publishes that arrived while the feed was waiting for Redis.
    pub fn take_published(&self) -> Vec<Bytes> {
        let mut mail = self.queue.mail.lock();
        mail.published_bytes = 0;
        std::mem::take(&mut mail.published)
    }

    /// Has the node's poller compare `value` with what the feed expects, and set [`Mail::poll_differs`]. So a feed in
    /// which nothing happens need not wake up.
    pub fn poll(&self, poller: &Poller, value: StoredValue) -> Poll {
        let queue = self.queue.clone();
        poller.add(value, move || queue.post(|mail| mail.poll_differs = true))
    }

    /// Gives a function that sends the feed a command, and does not keep it running.
    pub fn sender<T>(&self, command: fn(T) -> Command) -> impl Fn(T) + Send + Sync + use<Command, T> {
        let queue = Arc::downgrade(&self.queue);
        move |value| drop(queue.upgrade().inspect(|queue| queue.post(|mail| mail.commands.push(command(value)))))
    }

    /// Waits for `later` in the background, and sends the feed its command. The feed may end meanwhile.
    pub fn post_later(&self, later: impl Future<Output = Command> + Send + 'static) {
        let queue = Arc::downgrade(&self.queue);
        self.supervisor.spawn_task("feed_reminder", async move {
            let command = later.await;
            queue.upgrade().inspect(|queue| queue.post(|mail| mail.commands.push(command)));
        });
    }
}
