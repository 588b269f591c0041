//! Keeps each connection that watches an inbox in step with it.
//!
//! Items leave an inbox in any order, so a publish only says that something changed. The feed then reads the inbox, and
//! sends each connection the difference from what that connection has been sent.

use std::sync::Arc;

use tokio::time::Instant;

use super::{
    scripts::{Contents, InboxSummary, Item, POLL_INBOX, PollInbox, READ_INBOX, ReadInbox, inbox_log},
    shards::Shards,
    types::{InboxEvent, InboxGap, item_event},
};
use crate::{
    context::Context,
    delivery::{
        Feed, Handle, Hub, Lane, Mail, Mailbox, Subscriber, SubscriberGuard, append_text_frame,
        log::{Gap, RENEW_INTERVAL, Reason},
        text_frame,
    },
    protocol::{Cursor, Result, UserId},
    redis::{Batcher, Expected, Poll, Poller, StoredValue},
    session::Session,
    telemetry::Metrics,
};

/// Events flow until this is dropped.
pub struct InboxWatch {
    subscriber: Option<SubscriberGuard>,
    feed: Handle<Command>,
}

impl Drop for InboxWatch {
    fn drop(&mut self) {
        self.subscriber = None;
        self.feed.send(Command::Left);
    }
}

enum Command {
    Watch(Watcher),
    /// Some watcher's subscription has ended.
    Left,
}

pub struct InboxFeeds {
    hub: Hub<UserId, InboxFeed>,
    store: Arc<InboxStore>,
}

/// What all the feeds share.
struct InboxStore {
    shards: Shards,
    summaries: Batcher<PollInbox, InboxSummary>,
    poller: Poller,
    metrics: Arc<Metrics>,
}

impl InboxFeeds {
    pub fn new(Context { redis, metrics, poller, .. }: &Context, shards: &Shards) -> Self {
        let (summaries, poller) = (Batcher::new(redis, &POLL_INBOX), poller.clone());
        let store = Arc::new(InboxStore { shards: shards.clone(), summaries, poller, metrics: metrics.clone() });
        Self { hub: Hub::new(redis), store }
    }

    pub fn watch(&self, session: &Session) -> InboxWatch {
        let user = &session.user.id;
        let log = inbox_log(&self.store.shards.redis, user);
        let feed = self.hub.open(user, &log, || (self.store.clone(), user.clone()));
        let (subscriber, guard) = Subscriber::open(&session.outbox);
        feed.send(Command::Watch(Watcher { subscriber, position: None, sent: Vec::new(), up_to_date_at: None }));
        InboxWatch { subscriber: Some(guard), feed }
    }
}

struct InboxFeed {
    store: Arc<InboxStore>,
    user: UserId,
    /// A watcher whose socket is full is not listed. It comes back as a command when the socket has room.
    watchers: Vec<Watcher>,
    /// Compare the two parts of an [`InboxSummary`] with Redis, in case a publish was lost.
    polls: Option<(Poll, Poll)>,
}

impl Feed for InboxFeed {
    const NAME: &'static str = "inbox_feed";
    type Setup = (Arc<InboxStore>, UserId);
    type Command = Command;

    fn new((store, user): &Self::Setup) -> Self {
        Self { store: store.clone(), user: user.clone(), watchers: Vec::new(), polls: None }
    }

    async fn step(&mut self, mail: Mail<Command>, mailbox: &Mailbox<Command>) -> Result<()> {
        for command in mail.commands {
            if let Command::Watch(watcher) = command {
                self.watchers.push(watcher);
            }
        }
        self.watchers.retain(|watcher| watcher.subscriber.is_open());
        if !mail.published.is_empty() {
            self.watchers.iter_mut().for_each(|watcher| watcher.up_to_date_at = None);
        }
        // Boxed, because most feeds are idle most of the time and would keep room for it.
        Box::pin(self.catch_up(mailbox)).await
    }

    fn next_step(&self) -> Instant {
        Instant::now() + RENEW_INTERVAL
    }
}

impl InboxFeed {
    async fn catch_up(&mut self, mailbox: &Mailbox<Command>) -> Result<()> {
        let InboxStore { shards, summaries, poller, metrics } = &*self.store;
        // Any change since this may be news to some watcher.
        let (log, mut first_seen) = (inbox_log(&shards.redis, &self.user), None);
        if self.watchers.iter().any(|watcher| watcher.up_to_date_at.is_some()) {
            let poll = PollInbox { ttl_ms: shards.rules.inbox_ttl_ms };
            let stored = summaries.run(&log, &poll).await?;
            first_seen = Some(stored);
            for watcher in &mut self.watchers {
                watcher.up_to_date_at.take_if(|summary| *summary != stored);
            }
        }
        while let Some(index) = self.watchers.iter().position(|watcher| watcher.up_to_date_at.is_none()) {
            let watcher = &mut self.watchers[index];
            let max_bytes = watcher.subscriber.replay_allowance();
            if max_bytes == 0 {
                let watcher = self.watchers.swap_remove(index);
                mailbox.post_later(async move {
                    watcher.subscriber.emptied().await;
                    Command::Watch(watcher)
                });
                continue;
            }
            let read = ReadInbox { after_seq: watcher.position.map(|position| position.seq), max_bytes };
            if let Some(gap) = watcher.send_changes(&shards.run(&READ_INBOX, &self.user, read).await?) {
                metrics.gaps.get_or_create(&[("reason", gap.reason.into())]).inc();
            }
            first_seen = first_seen.or(watcher.up_to_date_at);
        }
        let (head, len) = self.polls.get_or_insert_with(|| {
            let poll = |value| mailbox.poll(poller, value);
            (poll(StoredValue::string(&log, "head")), poll(StoredValue::stream_length(&log, "log")))
        });
        head.expect(first_seen.map(|summary| Expected::Cursor(summary.head)));
        len.expect(first_seen.map(|summary| Expected::Number(summary.len as u64)));
        Ok(())
    }
}

struct Watcher {
    subscriber: Subscriber,
    /// The connection has been sent every item up to here.
    position: Option<Cursor>,
    /// The items that it has been sent, and has not been told are gone.
    sent: Vec<Cursor>,
    /// The inbox as it was when the connection had been sent all of it. None while the connection may be behind.
    up_to_date_at: Option<InboxSummary>,
}

impl Watcher {
    /// Sends the removals, any gap, and the next items for which `contents` has bodies.
    fn send_changes(&mut self, contents: &Contents) -> Option<Gap> {
        let (mut frames, mut position) = (Vec::new(), self.position.unwrap_or(contents.acked));
        for cursor in self.sent.extract_if(.., |sent| contents.items.iter().all(|item| item.cursor != *sent)) {
            frames.extend(text_frame(&InboxEvent::Removed { cursor }));
        }
        let gap = gap_after(position, contents);
        if let Some(gap) = gap {
            frames.extend(text_frame(&InboxGap { gap }));
            (position, self.sent) = (gap.cursor, Vec::new());
        }
        let mut new = contents.items.iter().filter(move |item| item.cursor.seq > position.seq).peekable();
        while let Some(Item { cursor, body: Some(body), .. }) = new.next_if(|item| item.body.is_some()) {
            append_text_frame(&mut frames, |out| out.extend(item_event(*cursor, body).into_bytes()));
            self.sent.push(*cursor);
            position = *cursor;
        }
        let has_all = new.peek().is_none();
        self.position = Some(if has_all { contents.head } else { position });
        let is_closed = !frames.is_empty() && !self.subscriber.push(frames.into(), Lane::Direct);
        // Nothing more need be read for a socket that has closed.
        let summary = InboxSummary { head: contents.head, len: contents.items.len() };
        self.up_to_date_at = (has_all || is_closed).then_some(summary);
        gap
    }
}

/// Whether items after `position` are gone for good: Redis lost them, or they were trimmed before they were read.
fn gap_after(position: Cursor, contents: &Contents) -> Option<Gap> {
    // After Redis has lost items, it gives their sequence numbers out again with later stamps.
    let contradicts = |known: Cursor| {
        known.seq == position.seq && known != position || known.seq < position.seq && known.stamp > position.stamp
    };
    let Contents { acked, start, head, items } = contents;
    let mut known = items.iter().flat_map(|item| [item.previous, item.cursor]).chain([*head]);
    if head.seq < position.seq || known.any(contradicts) {
        return Some(Gap { reason: Reason::Reset, cursor: *start });
    }
    (acked != start && start.seq > position.seq).then_some(Gap { reason: Reason::Trimmed, cursor: *start })
}
