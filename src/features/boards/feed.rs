//! A board's live top: one task on each node reads it at most once a tick, for all of its watchers there.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tokio::time::Instant;

use super::{
    board::Board,
    board_set::{BoardSet, LiveBoards},
    read::{DEFAULT_LIMIT, MAX_LIMIT},
    scripts::Page,
    types::{Entry, Event, UnwatchRequest, WatchRequest},
};
use crate::{
    config::Period,
    delivery::{Feed, Handle, Mail, Mailbox, Subscriber, SubscriberGuard, Watchers, Window, text_frame},
    protocol::{BoardName, Code, Empty, ErrorReason, Result, input::page_size},
    redis::{Expected, Poll, StoredValue},
    session::{Reply, Session},
};

const MAX_WATCHES: usize = 8;
/// Short enough that a lost publish, or the end of a period, shows within a second.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

pub struct Watcher {
    limit: usize,
    subscriber: Subscriber,
}

/// One connection's watches. Events flow until it is dropped.
#[derive(Default)]
pub struct Watches(Vec<(BoardName, SubscriberGuard, Handle<Watcher>)>);

impl Watches {
    pub fn end(&mut self, UnwatchRequest { board }: UnwatchRequest) -> Empty {
        self.0.retain(|(watched, ..)| *watched != board);
        Empty {}
    }

    pub(super) fn check_room_for(&self, board: &BoardName) -> Result<()> {
        if self.0.iter().filter(|(watched, ..)| watched != board).count() >= MAX_WATCHES {
            return Err(Code::BadRequest
                .because(format!("board: at most {MAX_WATCHES} can be watched"))
                .reason(ErrorReason::TooManyWatches));
        }
        Ok(())
    }

    /// Replaces any watch of the same board. The reply comes after the old watch's events and before the snapshot.
    pub(super) fn begin(
        &mut self,
        session: &Session,
        WatchRequest { board, limit }: WatchRequest,
        feed: Handle<Watcher>,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        self.0.retain(|(watched, ..)| *watched != board);
        reply.ok(Empty {})?;
        let (subscriber, guard) = Subscriber::open(&session.outbox);
        feed.send(Watcher { limit: page_size(limit, DEFAULT_LIMIT, MAX_LIMIT), subscriber });
        self.0.push((board, guard, feed));
        Ok(())
    }
}

/// The top as it was last read.
struct Top {
    period: Period,
    version: u64,
    /// How many entries were asked for.
    depth: usize,
    entries: Window<Entry>,
}

pub struct TopFeed {
    live: Arc<LiveBoards>,
    name: BoardName,
    /// The settings as last seen, and the board if they have it.
    board: Option<(Arc<BoardSet>, Option<Arc<Board>>)>,
    tick: Duration,
    /// The watchers, by how many entries they asked for.
    views: BTreeMap<usize, Watchers<Entry>>,
    top: Option<Top>,
    is_stale: bool,
    tick_at: Instant,
    poll_at: Instant,
    /// For a pattern's board. A node can watch one for each player, so their versions are read together.
    shared_poll: Option<Poll>,
}

impl TopFeed {
    async fn work(&mut self, mailbox: &Mailbox<Watcher>) -> Result<()> {
        let board = self.follow_settings().await;
        if let Some(board) = board.as_ref().filter(|board| board.is_of_pattern && self.shared_poll.is_none()) {
            let version = StoredValue::string(&board.channel(), "version");
            self.shared_poll = Some(mailbox.poll(&board.services.poller, version));
        }
        if Instant::now() >= self.poll_at {
            self.poll(board.as_deref()).await?;
        }
        let has_newcomers = self.views.values().any(|watchers| !watchers.newcomers.is_empty());
        let ticks = self.is_stale && Instant::now() >= self.tick_at;
        if ticks || self.is_stale && has_newcomers {
            self.read(board.as_deref()).await?;
        }
        if ticks {
            (self.is_stale, self.tick_at) = (false, Instant::now() + self.tick);
        }
        let Some(Top { period, entries, .. }) = &self.top else { return Ok(()) };
        let board = &*self.name;
        for (&limit, watchers) in &mut self.views {
            let entries = &entries[..limit.min(entries.len())];
            if ticks {
                watchers.update(entries, |delta| text_frame(&Event::Delta { board, delta }));
            }
            watchers.welcome(entries, || text_frame(&Event::Snapshot { board, period, entries }));
        }
        Ok(())
    }

    /// None while a live change has removed the board.
    async fn follow_settings(&mut self) -> Option<Arc<Board>> {
        let set = self.live.get().await;
        if self.board.as_ref().is_none_or(|(seen, _)| !Arc::ptr_eq(seen, &set)) {
            let board = set.get(&self.name).ok();
            (self.board, self.is_stale) = (Some((set, board)), true);
        }
        self.board.as_ref()?.1.clone()
    }

    /// A publish may be lost, and the end of a period has none. This finds both without reading the entries.
    async fn poll(&mut self, board: Option<&Board>) -> Result<()> {
        self.views.retain(|_, watchers| watchers.prune());
        if let Some((top, board)) = self.top.as_ref().zip(board).filter(|_| !self.is_stale) {
            let period = board.current_period()?;
            self.is_stale = period != top.period;
            if self.shared_poll.is_none() {
                let Page { version, total, .. } = board.first_rows(&period, 0).await?;
                self.is_stale |= version != top.version || top.entries.len() != top.depth.min(total as usize);
            }
        }
        self.poll_at = Instant::now() + POLL_INTERVAL;
        Ok(())
    }

    async fn read(&mut self, board: Option<&Board>) -> Result<()> {
        let depth = self.views.keys().last().copied().unwrap_or(0);
        let Some(board) = board else {
            // The watchers see it empty, and see it again if it returns.
            self.top = self.top.take().map(|top| Top { entries: Vec::new(), ..top });
            return Ok(());
        };
        let period = board.current_period()?;
        let Page { version, rows, .. } = board.first_rows(&period, depth).await?;
        let entries = board.entries(rows).await?.into_iter().map(Arc::new).collect();
        if self.top.as_ref().is_some_and(|top| top.period != period) {
            self.views.values_mut().for_each(Watchers::start_over);
        }
        self.shared_poll.iter().for_each(|poll| poll.expect(Some(Expected::Number(version))));
        self.top = Some(Top { period, version, depth, entries });
        Ok(())
    }
}

impl Feed for TopFeed {
    const NAME: &'static str = "board_feed";
    type Setup = (Arc<LiveBoards>, BoardName, Duration);
    type Command = Watcher;

    fn new(setup: &Self::Setup) -> Self {
        let ((live, name, tick), now) = (setup.clone(), Instant::now());
        let views = BTreeMap::new();
        Self {
            live,
            name,
            board: None,
            tick,
            views,
            top: None,
            is_stale: true,
            tick_at: now,
            poll_at: now,
            shared_poll: None,
        }
    }

    async fn step(&mut self, mail: Mail<Watcher>, mailbox: &Mailbox<Watcher>) -> Result<()> {
        self.is_stale |= mail.needs_resync || mail.poll_differs || !mail.published.is_empty();
        for Watcher { limit, subscriber } in mail.commands {
            self.views.entry(limit).or_default().newcomers.push(subscriber);
            self.is_stale |= self.top.as_ref().is_none_or(|top| top.depth < limit);
        }
        self.work(mailbox).await
    }

    fn next_step(&self) -> Instant {
        if self.is_stale { self.tick_at.min(self.poll_at) } else { self.poll_at }
    }
}
