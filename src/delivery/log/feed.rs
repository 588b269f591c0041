//! The task that follows one log for all of its readers on this node.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use tokio::{sync::oneshot, time::Instant};

use super::{
    Render,
    sequencer::{Arrival, Entry, Page, Recent, arrival},
    source::{self, Source},
};
use crate::{
    clock,
    delivery::{Frame, Inbox, Lane, Tap, pause_after},
    protocol::{Cursor, Result},
    store::Scope,
};

/// How long a log may be silent before its head is checked for a lost last publish.
const LOOK_INTERVAL: Duration = Duration::from_secs(3);
const RETRY_INTERVAL: Duration = Duration::from_millis(200);
/// How long entries are kept after a join or a replay, for the others who are reconnecting too.
const REMEMBER_FOR: Duration = Duration::from_secs(2);
const MAX_RECENT_BYTES: usize = 1 << 20;
/// A slow reader must finish a chunk before it can be sent a close frame.
const MAX_CHUNK_BYTES: usize = 64 * 1024;

pub enum Command {
    Locate(Locate),
    Read(Reader),
}

pub struct Locate {
    pub recent: u64,
    pub create: bool,
    pub reply: oneshot::Sender<Result<Option<Cursor>>>,
}

pub struct Reader {
    pub tap: Arc<Tap>,
    pub cursor: Cursor,
}

pub struct Feed {
    source: Arc<Source>,
    log: Scope,
    render: Box<dyn Render>,
    inbox: Inbox<Command>,
    /// Where the live readers are. None until the log has been found.
    head: Option<Cursor>,
    live: Vec<Arc<Tap>>,
    /// Readers that need a page from Redis. Those that wait for their socket are in no list.
    behind: Vec<Reader>,
    recent: Recent<Frame>,
    remember_until: Instant,
    /// The head must be checked before it is trusted again.
    doubt: bool,
    look_at: Instant,
}

impl Feed {
    pub fn new(source: Arc<Source>, log: Scope, render: Box<dyn Render>, inbox: Inbox<Command>) -> Self {
        let (now, (live, behind, recent)) = (Instant::now(), Default::default());
        let look_at = now + LOOK_INTERVAL;
        Self {
            source,
            log,
            render,
            inbox,
            head: None,
            live,
            behind,
            recent,
            remember_until: now,
            doubt: false,
            look_at,
        }
    }

    pub async fn run(mut self) {
        let mut wake_at = self.look_at;
        while let Some(mail) = self.inbox.next(wake_at).await {
            self.doubt |= mail.doubt;
            let audience = self.receive(&mail.published);
            drop(mail.published);
            let mut locates = Vec::new();
            for command in mail.commands {
                self.remember_until = Instant::now() + REMEMBER_FOR;
                match command {
                    Command::Locate(locate) => locates.push(locate),
                    Command::Read(reader) => self.replay(reader),
                }
            }
            let now = Instant::now();
            if now > self.remember_until {
                self.recent = Recent::default();
            }
            self.doubt |= now >= self.look_at || !locates.is_empty();
            // Boxed, since most feeds spend most of their time needing none of it.
            let failed =
                (self.doubt || !self.behind.is_empty()) && Box::pin(self.consult_redis(locates)).await.is_err();
            wake_at = match (failed, self.doubt || !self.behind.is_empty()) {
                (true, _) => Instant::now() + RETRY_INTERVAL,
                (false, true) => now,
                (false, false) => self.look_at,
            };
            pause_after(audience).await;
        }
    }

    /// Delivers the publishes that continue the log. Returns how many sockets that woke.
    fn receive(&mut self, published: &[Bytes]) -> usize {
        self.extend(published.iter().filter_map(|record| source::parse(record)))
    }

    fn extend<'a>(&mut self, entries: impl Iterator<Item = Entry<&'a [u8]>>) -> usize {
        let Some(mut head) = self.head else { return 0 };
        let now = Instant::now();
        let (mut frames, mut oldest_ms) = (Vec::new(), None);
        for entry in entries {
            match arrival(head, &entry) {
                Arrival::Seen => {}
                Arrival::Doubt => self.doubt = true,
                Arrival::Next => {
                    head = entry.cursor;
                    oldest_ms.get_or_insert(head.unix_ms());
                    let frame = self.render.event(&entry);
                    if now <= self.remember_until {
                        self.recent.keep(entry.with(frame.clone()), MAX_RECENT_BYTES);
                    }
                    frames.push(frame);
                }
            }
        }
        let Some(oldest_ms) = oldest_ms else { return 0 };
        (self.head, self.look_at) = (Some(head), now + LOOK_INTERVAL);
        let lane = Lane::for_audience(self.live.len());
        let metrics = self.source.metrics();
        metrics.deliveries.inc_by((frames.len() * self.live.len()) as u64);
        metrics.delivery_delay.observe(clock::unix_ms().saturating_sub(oldest_ms) as f64 / 1000.0);
        for chunk in chunks(frames) {
            self.live.retain(|tap| tap.push(chunk.clone(), lane));
        }
        self.live.len()
    }

    /// Takes a reader as far as the kept entries and its socket allow.
    fn replay(&mut self, mut reader: Reader) {
        let mut allowance = None;
        while Some(reader.cursor) != self.head {
            let within_head = |entry: &&Entry<Frame>| self.head.is_some_and(|head| entry.cursor.seq <= head.seq);
            let allowance = allowance.get_or_insert_with(|| reader.tap.outbox.replay_allowance());
            if *allowance == 0 {
                return self.inbox.remind(async move {
                    reader.tap.outbox.emptied().await;
                    Command::Read(reader)
                });
            }
            let Some(entry) = self.recent.after(reader.cursor).filter(within_head) else {
                return self.behind.extend(reader.tap.is_open().then_some(reader));
            };
            if !reader.tap.push(entry.body.clone(), Lane::Crowd) {
                return;
            }
            *allowance = allowance.saturating_sub(entry.body.len());
            reader.cursor = entry.cursor;
            self.source.metrics().deliveries.inc();
        }
        if self.live.len() == self.live.capacity() {
            self.live.retain(|tap| tap.is_open());
        }
        self.live.push(reader.tap);
    }

    /// One round of reads. It ends soon, so that live delivery goes on between rounds.
    async fn consult_redis(&mut self, locates: Vec<Locate>) -> Result<()> {
        if self.doubt {
            let create = self.head.is_some() || locates.iter().any(|locate| locate.create);
            let mut checked = self.check_head(create).await;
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
        self.serve_behind().await
    }

    /// Brings the live readers to where Redis says that the log ends.
    async fn check_head(&mut self, create: bool) -> Result<()> {
        let asked_at = self.head;
        let stored = self.source.head(&self.log, create).await?;
        (self.doubt, self.look_at) = (false, Instant::now() + LOOK_INTERVAL);
        self.head = self.head.or(stored);
        self.live.retain(|tap| tap.is_open());
        let (Some(asked_at), Some(stored)) = (asked_at, stored) else { return Ok(()) };
        if asked_at == stored {
            return Ok(());
        }
        // Under traffic the difference is usually in the mail already.
        let published = self.inbox.take_published();
        self.receive(&published);
        if published.iter().filter_map(|record| source::parse(record)).any(|entry| entry.cursor == stored)
            && self.head.is_some_and(|head| head.seq >= stored.seq)
            && !self.doubt
        {
            return Ok(());
        }
        self.doubt = true;
        let page = self.source.read(&self.log, self.head.map_or(0, |head| head.seq)).await?;
        self.extend(page.entries.iter().map(|entry| entry.with(&entry.body[..])));
        self.doubt = false;
        if let Some(cursor) = self.head.replace(page.head).filter(|&head| head != page.head) {
            // Too far behind for one burst, or cut off: each goes on at their own pace, as if they had rejoined.
            self.recent = Recent::default();
            self.behind.extend(self.live.drain(..).map(|tap| Reader { tap, cursor }));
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
        self.remember(&page);
        Ok(Some(page.entries.first().map_or(page.head, |first| first.previous)))
    }

    /// Reads the page that the furthest reader needs, which usually serves them all.
    async fn serve_behind(&mut self) -> Result<()> {
        self.behind.retain(|reader| reader.tap.is_open());
        let Some(after) = self.behind.iter().map(|reader| reader.cursor.seq).min() else { return Ok(()) };
        let page = self.source.read(&self.log, after).await?;
        self.remember(&page);
        // Readers cannot pass the live ones, so those must first get as far as this page saw.
        self.doubt |= self.head != Some(page.head);
        for mut reader in std::mem::take(&mut self.behind) {
            if let Some(gap) = page.gap_at(reader.cursor) {
                self.source.metrics().gaps.get_or_create(&[("reason", gap.reason.into())]).inc();
                if !reader.tap.push(self.render.gap(gap), Lane::Crowd) {
                    continue;
                }
                reader.cursor = gap.cursor;
            }
            self.replay(reader);
        }
        Ok(())
    }

    fn remember(&mut self, page: &Page<Vec<u8>>) {
        self.remember_until = Instant::now() + REMEMBER_FOR;
        for entry in &page.entries {
            self.recent.keep(entry.with(self.render.event(&entry.with(&entry.body[..]))), MAX_RECENT_BYTES);
        }
    }
}

/// Joins frames so that each reader takes one reference for many of them.
fn chunks(frames: Vec<Frame>) -> Vec<Frame> {
    if frames.len() == 1 {
        return frames;
    }
    let (mut chunks, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (index, frame) in frames.iter().enumerate() {
        bytes += frame.len();
        if bytes >= MAX_CHUNK_BYTES || index + 1 == frames.len() {
            chunks.push(frames[start..=index].concat().into());
            (start, bytes) = (index + 1, 0);
        }
    }
    chunks
}
