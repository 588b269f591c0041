//! Finds the best rooms of a mirror that fit a filter, in steps short enough not to hold a worker thread.

use std::collections::BTreeMap;

use parking_lot::RwLock;
use tokio::sync::Semaphore;

use super::{
    listing::{Listing, SharedListing},
    mirror::{Entry, Mirror, Slot},
};
use crate::protocol::{Filter, PageCursor};

/// How many rooms a search may pass over from the top before it turns to the index.
const MISSES_FROM_THE_TOP: usize = 512;
/// A condition that more rooms meet is no use as an index.
const MAX_CANDIDATES: usize = 8192;
const WORK_PER_STEP: usize = 2048;
const COMPARISONS_PER_UNIT: usize = 8;

pub struct Query<'a> {
    pub filter: &'a Filter,
    pub after: Option<&'a PageCursor>,
    pub limit: usize,
    /// Rooms to pass over although they fit. It is called under the mirror's lock, so it must be quick.
    pub skip: &'a (dyn Fn(&Listing) -> bool + Sync),
}

pub struct Outcome {
    /// Best first. Fewer than the limit means that there are no others.
    pub rooms: Vec<SharedListing>,
    /// One unit is one room checked against a simple filter.
    pub work: usize,
}

impl Query<'_> {
    /// Each step of a long search takes one of `permits`, if given.
    pub async fn run(&self, mirror: &RwLock<Mirror>, permits: Option<&Semaphore>) -> Outcome {
        let (weight, mut work) = (1 + self.filter.comparisons() / COMPARISONS_PER_UNIT, 0);
        if let Some(rooms) = self.scan_from_top(&mirror.read(), || work += weight) {
            return Outcome { rooms, work };
        }
        let slots = self.candidates(&mirror.read(), &mut work);
        let mut best = BTreeMap::new();
        for step in slots.chunks(WORK_PER_STEP.div_ceil(weight)) {
            tokio::task::yield_now().await;
            let _permit = match permits {
                Some(permits) => permits.acquire().await.ok(),
                None => None,
            };
            self.keep_best(&mirror.read(), step, &mut best);
        }
        // A room that left the list and came back between two steps may have been met in two slots.
        let mut ids = std::collections::HashSet::new();
        let rooms = best.into_values().rev().filter(|room| ids.insert(room.id.clone())).collect();
        Outcome { rooms, work: work + slots.len() * weight }
    }

    fn matches(&self, entry: &Entry) -> bool {
        entry.fits(self.filter) && !(self.skip)(&entry.listing)
    }

    /// Most filters pass many rooms, so most searches end here. None if too many rooms do not fit.
    fn scan_from_top(&self, mirror: &Mirror, mut count: impl FnMut()) -> Option<Vec<SharedListing>> {
        let (mut rooms, mut misses) = (Vec::new(), 0);
        for entry in mirror.best_first(self.after) {
            if rooms.len() == self.limit || entry.listing.watch_only && !self.filter.spectate {
                break;
            } else if misses == MISSES_FROM_THE_TOP {
                return None;
            }
            count();
            if self.matches(entry) { rooms.push(entry.listing.clone()) } else { misses += 1 }
        }
        Some(rooms)
    }

    /// The rooms that meet the rarest condition on `meta`, or else all.
    fn candidates(&self, mirror: &Mirror, work: &mut usize) -> Vec<Slot> {
        let mut fewest: Option<Vec<Slot>> = None;
        for ranges in self.filter.term_ranges() {
            let too_many = fewest.as_ref().map_or(MAX_CANDIDATES, Vec::len);
            let slots: Vec<_> = ranges.iter().flat_map(|terms| mirror.slots_with(terms)).take(too_many).collect();
            *work += slots.len();
            if slots.len() < too_many {
                fewest = Some(slots);
            }
        }
        fewest.unwrap_or_else(|| mirror.all_slots().collect())
    }

    fn keep_best(&self, mirror: &Mirror, slots: &[Slot], best: &mut BTreeMap<PageCursor, SharedListing>) {
        for entry in slots.iter().filter_map(|&slot| mirror.at(slot)) {
            let room = &entry.listing;
            let is_below = |position: &PageCursor| (room.score, &room.id) < (position.score, &position.room);
            let is_beaten = best.len() == self.limit && best.keys().next().is_some_and(is_below);
            if !is_beaten && self.after.is_none_or(is_below) && self.matches(entry) {
                best.insert(room.position(), room.clone());
                if best.len() > self.limit {
                    best.pop_first();
                }
            }
        }
    }
}
