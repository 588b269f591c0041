//! The task that mirrors one bucket's list for all of its watchers on this node.

use std::{collections::HashMap, sync::Arc, time::Duration};

use bytes::Bytes;
use serde::Deserialize;
use tokio::time::Instant;

use super::{
    Listing,
    mirror::Mirror,
    source::{MAX_PAGE, Source},
    view::View,
};
use crate::{
    delivery::{
        Inbox, Tap,
        chain::{Chain, IN_FLIGHT},
    },
    protocol::{Bucket, Filter, Result, RoomId},
    store::decode,
};

/// Short enough that a lost publish is made good within a second.
const LOOK_INTERVAL: Duration = Duration::from_millis(400);
const RETRY_INTERVAL: Duration = Duration::from_millis(200);

pub struct Watcher {
    pub filter: Filter,
    pub limit: usize,
    pub tap: Arc<Tap>,
}

#[derive(Deserialize)]
struct Change {
    previous: u64,
    version: u64,
    room: RoomId,
    listing: Option<Listing>,
    count: usize,
}

pub struct BucketFeed {
    source: Arc<Source>,
    bucket: Bucket,
    tick: Duration,
    chain: Chain,
    mirror: Mirror,
    /// The whole list's, as of the chain's version.
    length: usize,
    /// By limit and filter.
    views: HashMap<(usize, String), View>,
    changed: bool,
    has_newcomers: bool,
    tick_at: Instant,
    look_at: Instant,
}

impl BucketFeed {
    pub fn new(source: &Arc<Source>, bucket: &Bucket, tick: Duration) -> Self {
        let (chain, mirror, length, views, changed, has_newcomers) = Default::default();
        let (source, bucket, now) = (source.clone(), bucket.clone(), Instant::now());
        Self { source, bucket, tick, chain, mirror, length, views, changed, has_newcomers, tick_at: now, look_at: now }
    }

    pub async fn run(mut self, inbox: Inbox<Watcher>) {
        let mut wake_at = self.look_at;
        while let Some(mail) = inbox.next(wake_at).await {
            if mail.doubt {
                self.chain = Chain::default();
            }
            self.receive(&mail.published);
            for Watcher { filter, limit, tap } in mail.commands {
                let key = (limit, serde_json::to_string(&filter).unwrap_or_default());
                self.views.entry(key).or_insert_with(|| View::new(filter, limit)).watchers.newcomers.push(tap);
                self.has_newcomers = true;
            }
            wake_at = match self.work().await {
                Err(_) => Instant::now() + RETRY_INTERVAL,
                Ok(()) if self.changed => self.tick_at.min(self.look_at),
                Ok(()) => self.look_at,
            };
        }
    }

    fn receive(&mut self, published: &[Bytes]) {
        for change in published.iter().filter_map(|json| decode::<Change>(json).ok()) {
            if self.chain.follow(change.previous, change.version) {
                self.mirror.change(&change.room, change.listing);
                self.changed = true;
                // One change moves the length by one at most, unless the ZSet was lost.
                if std::mem::replace(&mut self.length, change.count).abs_diff(change.count) > 1 {
                    self.chain = Chain::default();
                }
            }
        }
    }

    async fn work(&mut self) -> Result<()> {
        if Instant::now() >= self.look_at {
            self.look().await?;
        }
        self.changed |= self.chain.is_broken();
        let ticks = self.changed && Instant::now() >= self.tick_at;
        if !ticks && !self.has_newcomers {
            return Ok(());
        }
        if self.chain.is_broken() {
            let page = self.source.page(&self.bucket, None, MAX_PAGE / 2).await?;
            (self.chain, self.mirror, self.length) = (Chain::at(page.version), Mirror::default(), page.length);
            self.mirror.deepen(page.rooms, page.more);
        }
        let deepest = self.show(ticks).await?;
        self.has_newcomers = false;
        if ticks {
            (self.changed, self.tick_at) = (false, Instant::now() + self.tick);
            self.mirror.trim(deepest + 2 * MAX_PAGE);
        }
        Ok(())
    }

    async fn look(&mut self) -> Result<()> {
        self.views.retain(|_, view| view.watchers.prune());
        let (version, length) = self.source.peek(&self.bucket).await?;
        self.look_at = Instant::now() + if self.chain.check(version) { IN_FLIGHT } else { LOOK_INTERVAL };
        let miscounted = length != self.length || self.mirror.is_whole() && self.mirror.len() != length;
        if miscounted && self.chain.version() == Some(version) {
            self.chain = Chain::default();
        }
        if length > 0 {
            self.source.buckets.note_use(&self.bucket);
        }
        Ok(())
    }

    /// Sends newcomers their snapshot and, on a tick, the rest their delta. Returns how deep any view looked.
    async fn show(&mut self, ticks: bool) -> Result<usize> {
        let mut deepest = 0;
        for view in self.views.values_mut().filter(|view| ticks || !view.watchers.newcomers.is_empty()) {
            let (window, looked) = loop {
                if let Some(found) = self.mirror.window(&view.filter, view.limit, self.source.scan_depth) {
                    break found;
                }
                let page = self.source.page(&self.bucket, self.mirror.floor(), MAX_PAGE).await?;
                self.mirror.deepen(page.rooms, page.more);
            };
            deepest = deepest.max(looked);
            if ticks {
                view.update(&self.bucket, &window);
            }
            view.welcome(&self.bucket, &window);
            // Thousands of distinct filters must not hold a worker thread.
            tokio::task::coop::consume_budget().await;
        }
        Ok(deepest)
    }
}
