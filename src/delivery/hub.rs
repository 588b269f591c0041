//! One task per subject that somebody on this node follows, with a mailbox that both they and Redis post to.

use std::{
    hash::Hash,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use bytes::Bytes;
use dashmap::DashMap;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, oneshot},
    time::{Instant, timeout_at},
};

use crate::{
    protocol::{Error, Result},
    store::{Listener, Scope, Store, Subscription},
};

/// A feed that falls further behind its publishes than this drops them and reads Redis instead.
const MAX_PUBLISHED_BYTES: usize = 4 << 20;

/// Everything that was posted since a feed last looked.
pub struct Mail<Command> {
    pub published: Vec<Bytes>,
    pub commands: Vec<Command>,
    /// Publishes may have been lost.
    pub doubt: bool,
    published_bytes: usize,
}

impl<Command> Default for Mail<Command> {
    fn default() -> Self {
        Self { published: Vec::new(), commands: Vec::new(), doubt: false, published_bytes: 0 }
    }
}

struct Mailbox<Command> {
    mail: Mutex<Mail<Command>>,
    bell: Notify,
    handles: AtomicUsize,
}

impl<Command> Mailbox<Command> {
    fn post(&self, add: impl FnOnce(&mut Mail<Command>)) {
        add(&mut self.mail.lock());
        self.bell.notify_one();
    }

    fn is_abandoned(&self) -> bool {
        self.handles.load(Ordering::Acquire) == 0 && self.mail.lock().commands.is_empty()
    }
}

impl<Command: Send> Listener for Mailbox<Command> {
    fn published(&self, message: Bytes) {
        self.post(|mail| {
            mail.published_bytes += message.len();
            if mail.published_bytes <= MAX_PUBLISHED_BYTES { mail.published.push(message) } else { mail.doubt = true }
        });
    }

    fn subscribed(&self) {
        self.post(|mail| mail.doubt = true);
    }
}

pub struct Hub<Key, Command> {
    store: Arc<Store>,
    feeds: Arc<DashMap<Key, Arc<Mailbox<Command>>>>,
}

impl<Key: Clone + Eq + Hash + Send + Sync + 'static, Command: Send + 'static> Hub<Key, Command> {
    pub fn new(store: &Arc<Store>) -> Self {
        Self { store: store.clone(), feeds: Arc::default() }
    }

    /// Joins the feed for `key`. If there is none, `feed` becomes it, subscribed to the scope's channel.
    pub fn open<Feed>(&self, key: &Key, scope: &Scope, feed: impl FnOnce(Inbox<Command>) -> Feed) -> Handle<Command>
    where
        Feed: Future<Output = ()> + Send + 'static,
    {
        let mailbox = self.feeds.entry(key.clone()).or_insert_with(|| {
            let mailbox = Arc::new(Mailbox { mail: Mutex::default(), bell: Notify::new(), handles: 0.into() });
            let (feeds, key) = (self.feeds.clone(), key.clone());
            // The task cannot retire before this entry's lock is released, by when it has a handle.
            let retire = Box::new(move || feeds.remove_if(&key, |_, mailbox| mailbox.is_abandoned()).is_some());
            let _subscription = self.store.subscribe(scope, mailbox.clone());
            tokio::spawn(feed(Inbox { mailbox: mailbox.clone(), retire, _subscription }));
            mailbox
        });
        Handle::new(&mailbox)
    }
}

/// Keeps a feed running.
pub struct Handle<Command>(Arc<Mailbox<Command>>);

impl<Command> Handle<Command> {
    fn new(mailbox: &Arc<Mailbox<Command>>) -> Self {
        mailbox.handles.fetch_add(1, Ordering::AcqRel);
        Self(mailbox.clone())
    }

    pub fn send(&self, command: Command) {
        self.0.post(|mail| mail.commands.push(command));
    }

    pub async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<Result<T>>) -> Command) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.send(command(reply));
        answer.await.map_err(|_| Error::unavailable())?
    }
}

impl<Command> Drop for Handle<Command> {
    fn drop(&mut self) {
        if self.0.handles.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.0.bell.notify_one();
        }
    }
}

/// A feed's end of its mailbox.
pub struct Inbox<Command> {
    mailbox: Arc<Mailbox<Command>>,
    retire: Box<dyn Fn() -> bool + Send + Sync>,
    _subscription: Subscription,
}

impl<Command: Send + 'static> Inbox<Command> {
    /// Waits for mail, or until `deadline`. None once nobody holds a handle, and then the feed must end.
    pub async fn next(&self, deadline: Instant) -> Option<Mail<Command>> {
        if self.mailbox.is_abandoned() && (self.retire)() {
            return None;
        }
        // A timer rounds up to the next millisecond, even one that is due.
        if deadline > Instant::now() {
            timeout_at(deadline, self.mailbox.bell.notified()).await.ok();
        }
        Some(std::mem::take(&mut *self.mailbox.mail.lock()))
    }

    /// The publishes that arrived while the feed was waiting for Redis.
    pub fn take_published(&self) -> Vec<Bytes> {
        let mut mail = self.mailbox.mail.lock();
        mail.published_bytes = 0;
        std::mem::take(&mut mail.published)
    }

    /// Posts the command that `later` gives, without keeping the feed alive for it.
    pub fn remind(&self, later: impl Future<Output = Command> + Send + 'static) {
        let mailbox = Arc::downgrade(&self.mailbox);
        tokio::spawn(async move {
            let command = later.await;
            mailbox.upgrade().inspect(|mailbox| mailbox.post(|mail| mail.commands.push(command)));
        });
    }
}
