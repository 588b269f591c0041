//! Keeps one bucket's mirror in step with Redis. It applies publishes; if some are lost it reads the list's log; and if
//! the log does not reach back far enough it loads the list again.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use parking_lot::RwLock;
use tokio::time::{Instant, sleep};

use super::{
    list_reader::PAGE_SIZE,
    listing::{Listing, SharedListing},
    mirror::{ChangedRooms, Mirror},
    scripts::{Change, PublishedChange, RoomListings},
    shared::Shared,
};
use crate::{
    delivery::IN_FLIGHT,
    protocol::{Bucket, Result, RoomId},
    redis::{AsJson, decode},
};

/// How many of its latest changes a mirror can undo after a failover, and how old they may be.
const HISTORY_LENGTH: usize = 1000;
const HISTORY_AGE: Duration = Duration::from_secs(60);

/// Gives the publishes that have arrived since it was last called.
pub type TakePublished<'a> = &'a (dyn Fn() -> Vec<Bytes> + Sync);

pub struct MirrorSync {
    shared: Arc<Shared>,
    bucket: Bucket,
    pub mirror: Arc<RwLock<Mirror>>,
    /// Since the views were last updated. None stands for every room, so nothing is recorded while nobody watches.
    pub changed: Option<ChangedRooms>,
    /// How many of the best rooms the mirror is to hold, if that is more than a page.
    depth: usize,
    /// Every change up to this one is applied, or its room is `stale`. None until the first page is read.
    version: Option<u64>,
    /// The list's version at the latest read of listings, which may be ahead of `version`.
    read_at: u64,
    /// The latest changes, and when each was applied.
    history: VecDeque<(Instant, Change)>,
    /// Rooms to read again.
    stale: HashSet<RoomId>,
    /// Publishes were or may have been lost, so waiting for them is no use.
    has_gap: bool,
    /// The list has another length than the mirror, as when a key was lost.
    is_miscounted: bool,
}

impl MirrorSync {
    pub fn new(shared: &Arc<Shared>, bucket: &Bucket) -> Self {
        let (mirror, changed, version, read_at, history, stale, has_gap, is_miscounted) = Default::default();
        let (shared, bucket) = (shared.clone(), bucket.clone());
        Self { shared, bucket, mirror, changed, depth: 0, version, read_at, history, stale, has_gap, is_miscounted }
    }

    /// Whether the mirror is known to be wrong or not fully loaded.
    pub fn is_behind(&self) -> bool {
        self.has_gap || self.is_miscounted || !self.stale.is_empty() || self.wants_page()
    }

    /// A mirror starts with one page, which serves most requests. It grows only as far as some request needs.
    pub fn deepen(&mut self, depth: usize) {
        self.depth = self.depth.max(depth);
    }

    /// Loading stops short of the limit, so that a mirror does not keep loading and trimming the same rooms.
    pub fn can_deepen(&self) -> bool {
        !self.mirror.read().is_complete() && self.shared.bytes() < self.shared.max_bytes / 10 * 9
    }

    pub fn receive(&mut self, published: &[Bytes]) {
        for change in published.iter().filter_map(|json| decode::<PublishedChange>(json).ok()) {
            let PublishedChange { previous, version, room, listing, count } = change;
            if self.version == Some(previous) {
                self.put(&room, listing);
                self.advance(Change { previous, version, room });
                self.check_length(count);
            } else {
                self.has_gap |= self.version.is_some_and(|current| version > current);
            }
        }
        self.trim();
    }

    /// A failover can undo the latest changes and give their versions out again. So the mirror goes back to an
    /// earlier version, from which it catches up, and reads the rooms that it has changed since.
    pub fn rewind(&mut self) {
        if self.version.is_some_and(|version| version < self.read_at) {
            return self.start_over();
        }
        for (_, change) in self.history.drain(..).rev().take_while(|(applied, _)| applied.elapsed() < HISTORY_AGE) {
            self.version = Some(change.previous);
            self.stale.insert(change.room);
        }
        (self.read_at, self.has_gap) = (0, true);
    }

    /// Brings in every change that was made before this call. Returns Redis's time, after which changes may be missing.
    pub async fn run(&mut self, published: TakePublished<'_>) -> Result<u64> {
        self.load(published).await?;
        let summary = self.shared.reader.summary(&self.bucket).await?;
        if self.version == Some(summary.version) {
            self.check_length(summary.length);
        } else if self.version > Some(summary.version) {
            self.rewind();
        }
        if summary.has_unscheduled {
            self.deepen(usize::MAX);
        }
        let is_damaged = self.is_miscounted || summary.has_unscheduled && self.mirror.read().is_complete();
        if is_damaged || self.version > Some(summary.version) || !self.catch_up(summary.version, published).await? {
            self.start_over();
            self.load(published).await?;
            // A room whose score rose during the load may be on none of the pages. Only its change shows it.
            self.catch_up(self.read_at, published).await?;
        }
        self.has_gap = false;
        Ok(summary.now)
    }

    /// Applies changes up to the version `target`. False if neither publishes nor the log lead there.
    async fn catch_up(&mut self, target: u64, published: TakePublished<'_>) -> Result<bool> {
        let mut pause = Duration::from_millis(1);
        self.receive(&published());
        while self.version < Some(target) && !self.has_gap && pause < IN_FLIGHT {
            sleep(pause).await;
            pause *= 2;
            self.receive(&published());
        }
        while let Some(version) = self.version.filter(|&version| version < target) {
            let changes = self.shared.reader.changes(&self.bucket, version).await?;
            if changes.is_empty() {
                return Ok(false);
            }
            for change in changes {
                if self.version != Some(change.previous) {
                    return Ok(false);
                }
                self.stale.insert(change.room.clone());
                self.advance(change);
            }
        }
        if !self.stale.is_empty() {
            self.count_outcome("caught_up");
            self.read_stale().await?;
        }
        Ok(self.version.is_some())
    }

    async fn read_stale(&mut self) -> Result<()> {
        let stale: Vec<_> = self.stale.iter().cloned().collect();
        for rooms in stale.chunks(PAGE_SIZE) {
            let RoomListings { listings, version } = self.shared.reader.listings(&self.bucket, rooms).await?;
            self.read_at = version;
            for (room, listing) in rooms.iter().zip(listings) {
                self.put(room, listing.map(|AsJson(listing)| listing));
                self.stale.remove(room);
            }
        }
        self.stale.shrink_to_fit();
        Ok(())
    }

    /// Reads pages until the mirror is deep enough or memory is short. After an error it goes on where it stopped.
    async fn load(&mut self, published: TakePublished<'_>) -> Result<()> {
        while self.wants_page() {
            let floor = self.mirror.read().floor().cloned();
            let page = self.shared.reader.page(&self.bucket, floor.as_ref()).await?;
            if self.version.is_none() {
                self.version = Some(page.version);
                self.count_outcome("loaded");
            }
            self.read_at = page.version;
            self.mirror.write().extend_coverage(page.rooms.last().map(|AsJson(last)| last), page.more);
            page.rooms.into_iter().for_each(|AsJson(listing)| self.put(&listing.id.clone(), Some(listing)));
            self.receive(&published());
            self.shared.keep_alive.renew(&self.bucket, self.mirror.read().len());
            if page.more && !self.can_deepen() {
                self.count_outcome("truncated");
            }
        }
        Ok(())
    }

    fn wants_page(&self) -> bool {
        let length = self.mirror.read().len();
        length < PAGE_SIZE && !self.mirror.read().is_complete() || length < self.depth && self.can_deepen()
    }

    /// Drops the worst rooms while the node's mirrors take too much memory.
    fn trim(&mut self) {
        while self.shared.bytes() > self.shared.max_bytes && self.mirror.read().len() > 2 * PAGE_SIZE {
            if self.mirror.read().is_complete() {
                self.count_outcome("truncated");
            }
            let Some(dropped) = self.edit(Mirror::drop_last) else { return };
            self.note_change(&dropped.id, Some(&dropped));
        }
    }

    fn put(&mut self, room: &RoomId, listing: Option<Listing>) {
        let old = self.edit(|mirror| mirror.put(room, listing));
        self.note_change(room, old.as_ref());
    }

    fn note_change(&mut self, room: &RoomId, old: Option<&SharedListing>) {
        if let Some(changes) = &mut self.changed {
            changes.entry(room.clone()).or_insert_with(|| old.map(|old| old.position()));
        }
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Mirror) -> T) -> T {
        let mut mirror = self.mirror.write();
        let before = mirror.bytes();
        let result = change(&mut mirror);
        self.shared.note_resize(before, mirror.bytes());
        result
    }

    fn advance(&mut self, change: Change) {
        self.version = Some(change.version);
        if self.history.len() == HISTORY_LENGTH {
            self.history.pop_front();
        }
        self.history.push_back((Instant::now(), change));
    }

    /// `length` is the list's at the mirror's version.
    fn check_length(&mut self, length: usize) {
        let mirror = self.mirror.read();
        let is_exact = self.stale.is_empty() && self.version >= Some(self.read_at);
        let differs = if mirror.is_complete() { mirror.len() != length } else { mirror.len() > length };
        self.is_miscounted |= is_exact && differs;
    }

    /// Empties the mirror. Searches that are under way finish on the old mirror.
    fn start_over(&mut self) {
        let depth = self.depth;
        *self = Self::new(&self.shared, &self.bucket);
        self.depth = depth;
    }

    fn count_outcome(&self, outcome: &'static str) {
        self.shared.metrics.mirror_syncs.get_or_create(&[("outcome", outcome)]).inc();
    }
}

impl Drop for MirrorSync {
    fn drop(&mut self) {
        let mirror = std::mem::take(&mut self.mirror);
        self.shared.note_resize(mirror.read().bytes(), 0);
        // Freeing many rooms takes too long for a worker thread.
        if mirror.read().len() > 4 * PAGE_SIZE
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn_blocking(|| drop(mirror));
        }
    }
}
