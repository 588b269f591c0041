//! A node's copy of the top of a list. Nothing here does I/O.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::Listing;
use crate::protocol::{Filter, PageCursor, RoomId};

/// The rooms that a watcher sees, best first.
pub type Window = Vec<Arc<Listing>>;

/// How far down the list a mirror holds every room.
#[derive(Clone, Default)]
pub enum Reach {
    #[default]
    Nothing,
    DownTo(PageCursor),
    Everything,
}

#[derive(Default)]
pub struct Mirror {
    rooms: BTreeMap<PageCursor, Arc<Listing>>,
    scores: HashMap<RoomId, u64>,
    reach: Reach,
}

impl Mirror {
    pub fn len(&self) -> usize {
        self.rooms.len()
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.reach, Reach::Everything)
    }

    /// The position from which to read more.
    pub fn floor(&self) -> Option<&PageCursor> {
        if let Reach::DownTo(floor) = &self.reach { Some(floor) } else { None }
    }

    /// Adds the page that follows the floor. It may be newer than the changes applied so far: each states a
    /// room's whole listing, so applying the rest over it ends in the same list.
    pub fn deepen(&mut self, page: Vec<Listing>, more: bool) {
        match page.last() {
            _ if !more => self.reach = Reach::Everything,
            Some(last) => self.reach = Reach::DownTo(last.position()),
            None => {}
        }
        page.into_iter().for_each(|listing| self.change(&listing.id.clone(), Some(listing)));
    }

    pub fn change(&mut self, room: &RoomId, listing: Option<Listing>) {
        if let Some(score) = self.scores.remove(room) {
            self.rooms.remove(&PageCursor { score, room: room.clone() });
        }
        let is_covered =
            |listing: &Listing| self.is_whole() || self.floor().is_some_and(|floor| listing.position() >= *floor);
        if let Some(listing) = listing.filter(is_covered) {
            self.scores.insert(listing.id.clone(), listing.score);
            self.rooms.insert(listing.position(), Arc::new(listing));
        }
    }

    /// Forgets all but the best `keep` rooms, which must be at least one.
    pub fn trim(&mut self, keep: usize) {
        if let Some(floor) = self.rooms.keys().nth_back(keep - 1).filter(|_| self.rooms.len() > keep).cloned() {
            let kept = self.rooms.split_off(&floor);
            for gone in std::mem::replace(&mut self.rooms, kept).keys() {
                self.scores.remove(&gone.room);
            }
            self.reach = Reach::DownTo(floor);
        }
    }

    /// The first `limit` rooms that fit among the best `depth`, and how many were looked at. None if the mirror
    /// does not reach far enough to say.
    pub fn window(&self, filter: &Filter, limit: usize, depth: usize) -> Option<(Window, usize)> {
        let (mut window, mut looked) = (Vec::new(), 0);
        for room in self.rooms.values().rev() {
            looked += 1;
            window.extend(room.fits(filter).then(|| room.clone()));
            if window.len() == limit || looked == depth {
                return Some((window, looked));
            }
        }
        self.is_whole().then_some((window, looked))
    }
}

#[cfg(test)]
mod tests;
