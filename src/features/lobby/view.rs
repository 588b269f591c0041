//! A view is the top of a list under one limit and filter. All watchers on this node who asked for those share it.

use std::collections::BTreeMap;

use parking_lot::RwLock;

use super::{
    listing::{Listing, SharedListing, page_length},
    mirror::{ChangedRooms, Mirror},
    search::Query,
    types::Event,
};
use crate::{
    delivery::{Watchers, Window, text_frame},
    protocol::{Bucket, Encoded, Filter, PageCursor, UserId},
};

/// Rooms kept below the window, so that a view searches again only after this many have left it.
const SPARE_ROOMS: usize = 50;

pub struct View {
    filter: Filter,
    limit: usize,
    /// The view's first search counts against this user's budget.
    pub first_watcher: Option<UserId>,
    pub watchers: Watchers<Encoded<Listing>>,
    /// None until the mirror has been searched.
    top: Option<Top>,
    /// The window may differ from what the last tick showed.
    pub has_changed: bool,
}

/// Every room that fits, down to `floor` if there is one.
struct Top {
    rooms: BTreeMap<PageCursor, SharedListing>,
    floor: Option<PageCursor>,
}

impl View {
    pub fn new(filter: Filter, limit: usize, first_watcher: Option<UserId>) -> Self {
        Self { filter, limit, first_watcher, watchers: Watchers::default(), top: None, has_changed: false }
    }

    pub fn needs_search(&self) -> bool {
        self.top.is_none()
    }

    /// Returns the work that it took.
    pub async fn search(&mut self, mirror: &RwLock<Mirror>) -> usize {
        let limit = self.limit + SPARE_ROOMS;
        let found = Query { filter: &self.filter, after: None, limit, skip: &|_| false }.run(mirror, None).await;
        let floor = found.rooms.get(limit - 1).map(|room| room.position());
        self.top = Some(Top { rooms: found.rooms.into_iter().map(|room| (room.position(), room)).collect(), floor });
        self.has_changed = true;
        found.work
    }

    /// Checks only the rooms that have changed. None means that any room may have, and the view must search again.
    pub fn apply(&mut self, mirror: &Mirror, changes: Option<&ChangedRooms>) {
        let Some((mut top, changes)) = self.top.take().zip(changes) else { return };
        for (room, old_position) in changes {
            self.has_changed |= old_position.as_ref().is_some_and(|old| top.rooms.remove(old).is_some());
            let Some(entry) = mirror.get(room) else { continue };
            let is_covered = top.floor.as_ref().is_none_or(|floor| entry.listing.position() >= *floor);
            if is_covered && entry.fits(&self.filter) {
                top.rooms.insert(entry.listing.position(), entry.listing.clone());
                self.has_changed = true;
            }
        }
        while top.rooms.len() > self.limit + SPARE_ROOMS {
            top.rooms.pop_first();
            top.floor = top.rooms.keys().next().cloned();
        }
        self.top = Some(top).filter(|top| top.floor.is_none() || top.rooms.len() >= self.limit);
    }

    pub fn window(&self) -> Option<Window<Encoded<Listing>>> {
        let mut window: Vec<_> = self.top.as_ref()?.rooms.values().rev().take(self.limit).cloned().collect();
        window.truncate(page_length(&window, self.limit));
        Some(window)
    }

    /// Sends newcomers their snapshot and, on a tick, the rest their delta.
    pub fn send_events(&mut self, bucket: &Bucket, is_tick: bool) {
        let sends_delta = is_tick && self.has_changed;
        if !sends_delta && self.watchers.newcomers.is_empty() {
            return;
        }
        let Some(window) = self.window() else { return };
        if sends_delta {
            self.watchers.update(&window, |delta| text_frame(&Event::Delta { bucket, delta }));
            self.has_changed = false;
        }
        self.watchers.welcome(&window, || text_frame(&Event::Snapshot { bucket, rooms: &window }));
    }
}
