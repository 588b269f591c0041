//! Logs, such as chat channels. A log is a Redis Stream, and each new entry is also published.
//!
//! Every reader gets each entry once and in order. Where that is impossible, the reader is told of the gap.

mod block_filter;
mod chunk;
mod feed;
mod render;
mod scripts;
mod sequencer;
mod signal;
mod source;

use std::sync::Arc;

pub use feed::RENEW_INTERVAL;
pub use render::Render;
pub use sequencer::{Entry, Gap, Reason};
pub use signal::signal_prefix;
pub use source::{Source, parse_record};

use self::feed::{Command, Locate, LogFeed, Reader, Setup};
pub use super::blocked_authors::{BlockedAuthors, author_json};
use super::{
    hub::Hub,
    mailbox::Handle,
    outbox::Outbox,
    progress::Progress,
    subscriber::{Subscriber, SubscriberGuard},
};
use crate::{
    context::Context,
    protocol::{Cursor, Result, UserId},
    redis::{KeyPrefix, Poller},
    telemetry::Metrics,
};

/// The feeds of one kind of log.
pub struct Logs {
    hub: Hub<Box<str>, LogFeed>,
    source: Arc<Source>,
    metrics: Arc<Metrics>,
    poller: Poller,
}

impl Logs {
    pub fn new(Context { redis, metrics, poller, .. }: &Context, source: &Arc<Source>) -> Self {
        Self { hub: Hub::new(redis), source: source.clone(), metrics: metrics.clone(), poller: poller.clone() }
    }

    /// `membership` is the feed that ends the subscriptions of those who may not read on, if the log has one.
    pub fn open(&self, log: &KeyPrefix, membership: Option<Progress>, render: impl FnOnce() -> Arc<dyn Render>) -> Log {
        let setup = || {
            let (source, metrics) = (self.source.clone(), self.metrics.clone());
            Setup { source, metrics, poller: self.poller.clone(), log: log.clone(), membership, render: render() }
        };
        Log(self.hub.open(&log.name().into(), log, setup))
    }
}

/// Keeps one log's feed running.
pub struct Log(Handle<Command>);

/// A socket's subscription to a log. Events flow until it is dropped.
pub struct Reading {
    _subscriber: SubscriberGuard,
    feed: Log,
}

impl Drop for Reading {
    fn drop(&mut self) {
        self.feed.0.send(Command::Left);
    }
}

impl Log {
    /// The position before the last `recent` entries. None if the log does not exist and `create` is false.
    pub async fn locate(&self, recent: u64, create: bool) -> Result<Option<Cursor>> {
        self.0.ask(|reply| Command::Locate(Locate { recent, create, reply })).await
    }

    /// Delivers everything after `cursor`.
    pub fn read(self, outbox: &Arc<Outbox>, user: &UserId, cursor: Cursor) -> Reading {
        let (subscriber, guard) = Subscriber::open_tagged(outbox, signal::tag_of(user));
        self.0.send(Command::Read(Reader { subscriber, cursor }));
        Reading { _subscriber: guard, feed: self }
    }
}
