//! The task that owns one bucket's mirror on this node, and serves its searches and watchers.

use std::{collections::HashMap, sync::Arc, time::Duration};

use tokio::{task::coop::consume_budget, time::Instant};

use super::{
    command::{Command, SyncReply, Synced},
    mirror::ChangedRooms,
    mirror_sync::MirrorSync,
    shared::Shared,
    view::View,
};
use crate::{
    delivery::{Feed, Mail, Mailbox},
    protocol::{Bucket, Result},
};

/// Short enough that watchers get a change within a second even if its publish is lost.
const POLL_INTERVAL: Duration = Duration::from_millis(400);
/// How often a feed without watchers checks whether it is still needed.
const IDLE_INTERVAL: Duration = Duration::from_secs(2);
/// A step searches this much for views at most, so that requests which wait for the mirror are not held up.
const WORK_PER_STEP: usize = 20_000;

pub struct BucketFeed {
    shared: Arc<Shared>,
    bucket: Bucket,
    sync: MirrorSync,
    /// By limit and filter.
    views: HashMap<(usize, String), View>,
    /// Some view has a new watcher, or has yet to search.
    has_pending_snapshots: bool,
    /// Some view's change waits for the next tick.
    has_pending_deltas: bool,
    tick_at: Instant,
    poll_at: Instant,
    step_at: Instant,
}

impl BucketFeed {
    /// Returns the reply of a `Sync`, so that one read of Redis can answer all that came together.
    fn accept(&mut self, command: Command) -> Option<SyncReply> {
        match command {
            Command::Sync { depth, reply } => {
                self.sync.deepen(depth);
                Some(reply)
            }
            Command::Watch { user, filter, limit, subscriber } => {
                let key = (limit, serde_json::to_string(&filter).unwrap_or_default());
                let view = self.views.entry(key).or_insert_with(|| View::new(filter, limit, Some(user)));
                view.watchers.newcomers.push(subscriber);
                self.has_pending_snapshots = true;
                None
            }
        }
    }

    /// A mirror that nobody watches is checked only when it is read, so it costs Redis nothing meanwhile.
    async fn sync_mirror(&mut self, mailbox: &Mailbox<Command>, readers: Vec<SyncReply>) -> Result<()> {
        let is_poll_due = !self.views.is_empty() && Instant::now() >= self.poll_at;
        if is_poll_due {
            self.views.retain(|_, view| view.watchers.prune());
        } else if readers.is_empty() && !self.sync.is_behind() {
            return Ok(());
        }
        let outcome = self.sync.run(&|| mailbox.take_published()).await;
        let outcome =
            outcome.map(|at| Synced { mirror: self.sync.mirror.clone(), at, can_deepen: self.sync.can_deepen() });
        if is_poll_due || !readers.is_empty() {
            self.shared.keep_alive.renew(&self.bucket, self.sync.mirror.read().len());
        }
        if is_poll_due && outcome.is_ok() {
            self.poll_at = Instant::now() + POLL_INTERVAL;
        }
        readers.into_iter().for_each(|reader| drop(reader.send(outcome.clone())));
        outcome.map(drop)
    }

    /// Returns when the next step is due.
    async fn serve_views(&mut self) -> Instant {
        let now = Instant::now();
        if self.views.is_empty() {
            self.sync.changed = None;
            return now + IDLE_INTERVAL;
        }
        let has_changes = self.has_pending_deltas || self.sync.changed.as_ref().is_none_or(|rooms| !rooms.is_empty());
        let is_tick = has_changes && now >= self.tick_at;
        if !is_tick && !self.has_pending_snapshots {
            return if has_changes { self.tick_at.min(self.poll_at) } else { self.poll_at };
        }
        self.update_views(is_tick).await;
        if is_tick {
            self.tick_at = Instant::now() + self.shared.tick;
        }
        match (self.has_pending_snapshots, self.has_pending_deltas) {
            (true, _) => now,
            (false, true) => self.tick_at.min(self.poll_at),
            (false, false) => self.poll_at,
        }
    }

    async fn update_views(&mut self, is_tick: bool) {
        let (changed, mirror) = (self.sync.changed.replace(ChangedRooms::new()), &self.sync.mirror);
        let mut work = 0;
        (self.has_pending_snapshots, self.has_pending_deltas) = (false, false);
        for view in self.views.values_mut() {
            view.apply(&mirror.read(), changed.as_ref());
            if view.needs_search() && work < WORK_PER_STEP && view.watchers.prune() {
                let cost = view.search(mirror).await;
                view.first_watcher.take().inspect(|user| self.shared.budgets.charge(user, cost));
                work += cost;
            }
            view.send_events(&self.bucket, is_tick);
            self.has_pending_snapshots |= view.needs_search() && work >= WORK_PER_STEP;
            self.has_pending_deltas |= view.has_changed;
            // Thousands of distinct filters must not hold a worker thread.
            consume_budget().await;
        }
    }
}

impl Feed for BucketFeed {
    const NAME: &'static str = "lobby_feed";
    type Setup = (Arc<Shared>, Bucket);
    type Command = Command;

    fn new((shared, bucket): &Self::Setup) -> Self {
        let now = Instant::now();
        Self {
            shared: shared.clone(),
            bucket: bucket.clone(),
            sync: MirrorSync::new(shared, bucket),
            views: HashMap::new(),
            has_pending_snapshots: false,
            has_pending_deltas: false,
            tick_at: now,
            poll_at: now,
            step_at: now + IDLE_INTERVAL,
        }
    }

    async fn step(&mut self, mail: Mail<Command>, mailbox: &Mailbox<Command>) -> Result<()> {
        for published in mail.published.chunks(64) {
            self.sync.receive(published);
            consume_budget().await;
        }
        if mail.needs_resync {
            self.sync.rewind();
        }
        let readers: Vec<_> = mail.commands.into_iter().filter_map(|command| self.accept(command)).collect();
        let outcome = self.sync_mirror(mailbox, readers).await;
        if outcome.is_ok() {
            self.step_at = self.serve_views().await;
        }
        self.shared.keep_alive.remove_if_expired(&self.bucket);
        outcome
    }

    fn next_step(&self) -> Instant {
        self.step_at
    }
}
