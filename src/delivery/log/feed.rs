//! The task that follows one log for all of its readers on this node.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use tokio::{sync::oneshot, time::Instant};

use super::{
    block_filter::BlockFilter,
    chunk::{Span, chunks},
    render::Render,
    sequencer::{Arrival, Entry, Page, Recent, arrival},
    signal,
    source::{self, Source},
};
use crate::{
    clock,
    delivery::{
        feed::Feed,
        frame::append_text_frame,
        lane::{Lane, pause_after},
        mailbox::{Mail, Mailbox},
        progress::Progress,
        subscriber::Subscriber,
    },
    protocol::{Cursor, Result},
    redis::{Expected, KeyPrefix, Poll, Poller, StoredValue},
    telemetry::Metrics,
};

/// How often a silent log is opened, which renews its head. That needs less than half of `Log.MIN_HEAD_TTL_MS`.
pub const RENEW_INTERVAL: Duration = Duration::from_secs(20 * 60);
/// How long entries are cached after a join or a replay. When a node fails, many readers ask for the same ones.
const CACHE_FOR: Duration = Duration::from_secs(2);
const MAX_RECENT_BYTES: usize = 1 << 20;

pub enum Command {
    Locate(Locate),
    Read(Reader),
    /// Some reader's subscription has ended.
    Left,
}

pub struct Locate {
    pub recent: u64,
    pub create: bool,
    pub reply: oneshot::Sender<Result<Option<Cursor>>>,
}

pub struct Reader {
    pub subscriber: Subscriber,
    pub cursor: Cursor,
}

#[derive(Clone)]
pub struct Setup {
    pub source: Arc<Source>,
    pub metrics: Arc<Metrics>,
    pub poller: Poller,
    pub log: KeyPrefix,
    pub membership: Option<Progress>,
    pub render: Arc<dyn Render>,
}

pub struct LogFeed {
    source: Arc<Source>,
    metrics: Arc<Metrics>,
    poller: Poller,
    log: KeyPrefix,
    membership: Option<Progress>,
    render: Arc<dyn Render>,
    /// Where the live readers are. None until the log has been found.
    head: Option<Cursor>,
    /// The readers who have had everything up to `head`.
    live: Vec<Subscriber>,
    /// The readers who need a page from Redis. A reader whose outbox is full is in neither list, until it has room.
    behind: Vec<Reader>,
    recent: Recent<Span>,
    cache_until: Instant,
    /// The head must be checked before it is trusted again.
    needs_resync: bool,
    /// Compares `head` with Redis, in case the last publish was lost.
    poll: Option<Poll>,
    renew_at: Instant,
    /// When to free the cache and the readers who have left.
    tidy_at: Option<Instant>,
}

impl LogFeed {
    fn needs_redis(&self) -> bool {
        self.needs_resync || !self.behind.is_empty()
    }

    /// Must come between getting entries and delivering them, or a reader who was removed before an entry was written
    /// could still be among the readers.
    async fn wait_for_removals(&self) {
        if let Some(membership) = &self.membership {
            membership.caught_up().await;
        }
    }

    /// Delivers published signals and entries. Returns how many sockets that woke.
    fn receive(&mut self, published: &[Bytes]) -> usize {
        // Signals first: "is typing" after the message itself would mislead.
        let signals: Vec<_> = published.iter().filter_map(|message| signal::parse(message)).collect();
        let signalled = if signals.is_empty() { 0 } else { self.live.len() };
        for run in signals.chunk_by(|one, next| one.0 == next.0) {
            let (withheld, mut frames) = (&run[0].0, Vec::new());
            run.iter().for_each(|(_, event)| append_text_frame(&mut frames, |out| out.extend(*event)));
            let (mut block_filter, lane) =
                (BlockFilter::new(&*self.render, frames.into()), Lane::for_audience(signalled));
            self.live.retain(|subscriber| {
                withheld.binary_search(subscriber.user_tag()).is_ok()
                    || subscriber.push_filtered(|blocked| block_filter.frames_for(blocked), lane)
            });
        }
        self.extend(source::entries_in(published)).max(signalled)
    }

    /// Delivers the entries that follow the head. Returns how many sockets that woke.
    fn extend<'a>(&mut self, entries: impl Iterator<Item = Entry<&'a [u8]>>) -> usize {
        let Some(mut head) = self.head else { return 0 };
        let mut next = Vec::new();
        for entry in entries {
            match arrival(head, &entry) {
                Arrival::Seen => {}
                Arrival::OutOfOrder => self.needs_resync = true,
                Arrival::Next => {
                    head = entry.cursor;
                    next.push(entry);
                }
            }
        }
        let Some(oldest) = next.first() else { return 0 };
        let (now, lane, metrics) = (Instant::now(), Lane::for_audience(self.live.len()), &self.metrics);
        (self.head, self.renew_at) = (Some(head), now + RENEW_INTERVAL);
        metrics.deliveries.inc_by((next.len() * self.live.len()) as u64);
        metrics.delivery_delay.observe(clock::unix_ms().saturating_sub(oldest.cursor.unix_ms()) as f64 / 1000.0);
        let redacts = next.iter().any(|entry| self.render.redacts(entry.body));
        if redacts {
            self.recent = Recent::default();
        }
        for chunk in chunks(&*self.render, &next) {
            if now < self.cache_until && !redacts {
                chunk.entries().for_each(|entry| self.recent.keep(entry, MAX_RECENT_BYTES));
            }
            let mut block_filter = BlockFilter::new(&*self.render, chunk.frames);
            self.live.retain(|subscriber| subscriber.push_filtered(|blocked| block_filter.frames_for(blocked), lane));
        }
        self.live.len()
    }

    /// Sends a reader the cached entries that it lacks and has room for. A reader that reaches the head becomes live.
    fn replay(&mut self, mut reader: Reader, mailbox: &Mailbox<Command>) {
        let (mut allowance, lane) = (None, Lane::for_audience(self.live.len() + self.behind.len()));
        while Some(reader.cursor) != self.head {
            let allowance = allowance.get_or_insert_with(|| reader.subscriber.replay_allowance());
            if *allowance == 0 {
                return mailbox.post_later(async move {
                    reader.subscriber.emptied().await;
                    Command::Read(reader)
                });
            }
            let Some((span, cursor)) = self.cached_after(reader.cursor, *allowance) else {
                return self.behind.extend(reader.subscriber.is_open().then_some(reader));
            };
            let mut block_filter = BlockFilter::new(&*self.render, span.frames());
            if !reader.subscriber.push_filtered(|blocked| block_filter.frames_for(blocked), lane) {
                return;
            }
            *allowance = allowance.saturating_sub(span.as_ref().len());
            self.metrics.deliveries.inc_by(cursor.seq - reader.cursor.seq);
            reader.cursor = cursor;
        }
        if self.live.len() == self.live.capacity() {
            self.live.retain(|subscriber| subscriber.is_open());
        }
        self.live.push(reader.subscriber);
    }

    /// The cached entries that follow `cursor` in one chunk, until they pass `bytes`; and the last one's cursor.
    fn cached_after(&self, cursor: Cursor, bytes: usize) -> Option<(Span, Cursor)> {
        let head = self.head?;
        let after = |cursor| self.recent.after(cursor).filter(|entry| entry.cursor.seq <= head.seq);
        let (mut span, mut cursor) = after(cursor).map(|first| (first.body.clone(), first.cursor))?;
        while let Some(next) = after(cursor).filter(|next| span.as_ref().len() < bytes && span.absorb(&next.body)) {
            cursor = next.cursor;
        }
        Some((span, cursor))
    }

    /// One round of reads. It ends soon, so that live delivery goes on between rounds.
    async fn read_redis(&mut self, locates: Vec<Locate>, mailbox: &Mailbox<Command>) -> Result<()> {
        if self.needs_resync {
            let create = self.head.is_some() || locates.iter().any(|locate| locate.create);
            let mut checked = self.check_head(create, mailbox).await;
            for Locate { recent, reply, .. } in locates {
                let position = match &checked {
                    Ok(()) => self.locate(recent).await,
                    Err(error) => Err(error.clone()),
                };
                checked = position.as_ref().map(drop).map_err(Clone::clone);
                reply.send(position).ok();
            }
            checked?;
        }
        self.serve_behind(mailbox).await
    }

    /// Brings the live readers to where Redis says that the log ends.
    async fn check_head(&mut self, create: bool, mailbox: &Mailbox<Command>) -> Result<()> {
        let asked_at = self.head;
        let stored = self.source.head(&self.log, create).await?;
        (self.needs_resync, self.renew_at) = (false, Instant::now() + RENEW_INTERVAL);
        self.head = self.head.or(stored);
        let (Some(asked_at), Some(stored)) = (asked_at, stored) else { return Ok(()) };
        if asked_at == stored {
            return Ok(());
        }
        // In a busy log, the missing entries have usually been published while Redis was answering.
        let published = mailbox.take_published();
        self.wait_for_removals().await;
        self.receive(&published);
        if source::entries_in(&published).any(|entry| entry.cursor == stored)
            && self.head.is_some_and(|head| head.seq >= stored.seq)
            && !self.needs_resync
        {
            return Ok(());
        }
        self.needs_resync = true;
        let page = self.source.read(&self.log, self.head.map_or(0, |head| head.seq)).await?;
        self.wait_for_removals().await;
        self.extend(page.entries.iter().map(|entry| entry.with(&entry.body[..])));
        self.needs_resync = false;
        if let Some(cursor) = self.head.replace(page.head).filter(|&head| head != page.head) {
            // One page did not reach the head, or there is a gap. Each reader catches up as if it had just rejoined.
            self.recent = Recent::default();
            self.behind.extend(self.live.drain(..).map(|subscriber| Reader { subscriber, cursor }));
        }
        Ok(())
    }

    async fn locate(&mut self, recent: u64) -> Result<Option<Cursor>> {
        let Some(head) = self.head.filter(|head| recent > 0 && head.seq > 0) else { return Ok(self.head) };
        let after = head.seq.saturating_sub(recent);
        if let Some(first) = self.recent.at(after + 1) {
            return Ok(Some(first.previous));
        }
        let page = self.source.read(&self.log, after).await?;
        self.cache(&page);
        Ok(Some(page.entries.first().map_or(page.head, |first| first.previous)))
    }

    /// Reads the page for the reader who is furthest behind, which usually serves them all.
    async fn serve_behind(&mut self, mailbox: &Mailbox<Command>) -> Result<()> {
        self.behind.retain(|reader| reader.subscriber.is_open());
        let Some(after) = self.behind.iter().map(|reader| reader.cursor.seq).min() else { return Ok(()) };
        let page = self.source.read(&self.log, after).await?;
        self.cache(&page);
        // A replay stops at `head`, so `head` must first be brought up to what this page shows.
        self.needs_resync |= self.head != Some(page.head);
        let lane = Lane::for_audience(self.live.len() + self.behind.len());
        for mut reader in std::mem::take(&mut self.behind) {
            if let Some(gap) = page.gap_at(reader.cursor) {
                self.metrics.gaps.get_or_create(&[("reason", gap.reason.into())]).inc();
                if !reader.subscriber.push(self.render.gap(gap), lane) {
                    continue;
                }
                reader.cursor = gap.cursor;
            }
            self.replay(reader, mailbox);
        }
        Ok(())
    }

    fn keep_caching(&mut self) {
        self.cache_until = Instant::now() + CACHE_FOR;
        self.tidy_at.get_or_insert(self.cache_until);
    }

    fn tidy(&mut self, now: Instant) {
        self.live.retain(|subscriber| subscriber.is_open());
        self.tidy_at = Some(self.cache_until).filter(|until| *until > now);
        if self.tidy_at.is_none() {
            self.recent = Recent::default();
        }
    }

    fn cache(&mut self, page: &Page<Vec<u8>>) {
        self.keep_caching();
        // Entries that are cached already stay. Replacing some of a chunk's entries would not free its buffer.
        let is_new =
            |entry: &&Entry<_>| self.recent.after(entry.previous).is_none_or(|kept| kept.cursor != entry.cursor);
        let new: Vec<_> = page.entries.iter().filter(is_new).map(|entry| entry.with(&entry.body[..])).collect();
        for chunk in chunks(&*self.render, &new) {
            chunk.entries().for_each(|entry| self.recent.keep(entry, MAX_RECENT_BYTES));
        }
    }
}

impl Feed for LogFeed {
    const NAME: &'static str = "log_feed";
    type Setup = Setup;
    type Command = Command;

    fn new(setup: &Self::Setup) -> Self {
        let Setup { source, metrics, poller, log, membership, render } = setup.clone();
        let (now, (live, behind, recent)) = (Instant::now(), Default::default());
        Self {
            source,
            metrics,
            poller,
            log,
            membership,
            render,
            head: None,
            live,
            behind,
            recent,
            cache_until: now,
            needs_resync: false,
            poll: None,
            renew_at: now + RENEW_INTERVAL,
            tidy_at: None,
        }
    }

    async fn step(&mut self, mail: Mail<Command>, mailbox: &Mailbox<Command>) -> Result<()> {
        self.needs_resync |= mail.needs_resync || mail.poll_differs;
        self.wait_for_removals().await;
        let audience = self.receive(&mail.published);
        drop(mail.published);
        let mut locates = Vec::new();
        for command in mail.commands {
            self.keep_caching();
            match command {
                Command::Locate(locate) => locates.push(locate),
                Command::Read(reader) => self.replay(reader, mailbox),
                Command::Left => {}
            }
        }
        let now = Instant::now();
        if self.tidy_at.is_some_and(|at| now >= at) {
            self.tidy(now);
        }
        self.needs_resync |= now >= self.renew_at || !locates.is_empty();
        // Boxed, or every idle feed would hold memory for this large future.
        let outcome = if self.needs_redis() { Box::pin(self.read_redis(locates, mailbox)).await } else { Ok(()) };
        let poll = self.poll.get_or_insert_with(|| mailbox.poll(&self.poller, StoredValue::string(&self.log, "head")));
        poll.expect(self.head.map(Expected::Cursor));
        pause_after(audience).await;
        outcome
    }

    fn next_step(&self) -> Instant {
        if self.needs_redis() { Instant::now() } else { self.tidy_at.unwrap_or(self.renew_at) }
    }
}
