//! A node's copy of a bucket's list, in order and with indexes of `meta` and locations. Nothing here does I/O.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::{Bound, Range, RangeInclusive},
    sync::Arc,
};

use serde_json::Value;

use super::listing::{Listing, Phase, SharedListing};
use crate::protocol::{Area, Cell, Encoded, Filter, Filterable, ListedState, PageCursor, RoomId, Term, text::fold};

/// Estimates of the memory that a room and each value in its `meta` take, with their places in the indexes and in
/// the listing's JSON. Text counts twice, because that JSON has it too.
const ROOM_BYTES: usize = 850;
const VALUE_BYTES: usize = 200;

/// A room's place in `Mirror::slots`. It stays the same when the score changes, so a search by slot misses no room.
pub type Slot = u32;

/// The rooms that have changed, each with the position that it had before.
pub type ChangedRooms = HashMap<RoomId, Option<PageCursor>>;

pub struct Entry {
    pub listing: SharedListing,
    folded_name: Box<str>,
}

impl Entry {
    pub fn fits(&self, filter: &Filter) -> bool {
        let room = &**self.listing;
        filter.admits(&Filterable {
            folded_name: &self.folded_name,
            state: if room.state == Phase::Waiting { ListedState::Waiting } else { ListedState::Playing },
            free_seats: if room.watch_only { 0 } else { room.capacity.saturating_sub(room.players) },
            spectators_free: room.spectators_free.unwrap_or(0),
            has_password: room.has_password,
            meta: &room.meta,
        })
    }

    fn bytes(&self) -> usize {
        let meta: usize = self.listing.meta.iter().map(|(key, value)| 2 * key.len() + bytes_of(value)).sum();
        let location = if self.listing.location.is_some() { VALUE_BYTES } else { 0 };
        ROOM_BYTES + location + 2 * self.listing.name.len() + self.folded_name.len() + meta
    }
}

/// How far down the list a mirror holds every room.
#[derive(Default)]
enum Coverage {
    #[default]
    Nothing,
    DownTo(PageCursor),
    Everything,
}

#[derive(Default)]
pub struct Mirror {
    slots: Vec<Option<Entry>>,
    free_slots: Vec<Slot>,
    by_id: HashMap<RoomId, Slot>,
    by_position: BTreeMap<PageCursor, Slot>,
    by_term: BTreeSet<(Term, Slot)>,
    by_area: BTreeSet<(Area, Slot)>,
    bytes: usize,
    coverage: Coverage,
}

impl Mirror {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_complete(&self) -> bool {
        matches!(self.coverage, Coverage::Everything)
    }

    /// Whether it reaches down to the rooms that only a spectator can enter, and so has every other room.
    pub fn reaches_watch_only(&self) -> bool {
        self.by_position.values().next().and_then(|&slot| self.at(slot)).is_some_and(|worst| worst.listing.watch_only)
    }

    /// The lowest position that an incomplete mirror covers, from which to read more.
    pub fn floor(&self) -> Option<&PageCursor> {
        if let Coverage::DownTo(floor) = &self.coverage { Some(floor) } else { None }
    }

    /// Lowers the floor to the end of the next page, whose rooms are then to be `put`. The page may be newer than the
    /// changes applied so far. That is safe, because each change has a room's whole listing, and the last one wins.
    pub fn extend_coverage(&mut self, last: Option<&Listing>, more: bool) {
        match last {
            _ if !more => self.coverage = Coverage::Everything,
            Some(last) => self.coverage = Coverage::DownTo(last.position()),
            None => {}
        }
    }

    /// Raises the floor by one room, and returns that room's last listing. The best room always stays.
    pub fn drop_last(&mut self) -> Option<SharedListing> {
        let mut worst_first = self.by_position.keys().cloned();
        let (last, floor) = worst_first.next().zip(worst_first.next())?;
        self.coverage = Coverage::DownTo(floor);
        self.put(&last.room, None)
    }

    /// Sets or removes a room's listing, and returns the one that it had.
    pub fn put(&mut self, room: &RoomId, listing: Option<Listing>) -> Option<SharedListing> {
        let is_covered =
            |listing: &Listing| self.is_complete() || self.floor().is_some_and(|floor| listing.position() >= *floor);
        let listing = listing.filter(is_covered);
        let slot = match self.by_id.get(room) {
            Some(&slot) => slot,
            None if listing.is_some() => self.take_slot(room),
            None => return None,
        };
        let old = self.slots[slot as usize].take();
        let keeps_meta = old.as_ref().zip(listing.as_ref()).is_some_and(|(old, new)| old.listing.meta == new.meta);
        if let Some(old) = &old {
            self.bytes -= old.bytes();
            self.by_position.remove(&old.listing.position());
            if let Some(location) = &old.listing.location {
                self.by_area.remove(&(Cell::of(location).area(), slot));
            }
            if !keeps_meta {
                for term in Term::all_of(&old.listing.meta) {
                    self.by_term.remove(&(term, slot));
                }
            }
        }
        if let Some(listing) = listing {
            let same_name = old.as_ref().filter(|old| old.listing.name == listing.name);
            let folded_name = same_name.map_or_else(|| fold(&listing.name).into(), |old| old.folded_name.clone());
            if !keeps_meta {
                self.by_term.extend(Term::all_of(&listing.meta).map(|term| (term, slot)));
            }
            self.by_position.insert(listing.position(), slot);
            self.by_area.extend(listing.location.as_ref().map(|location| (Cell::of(location).area(), slot)));
            let entry = Entry { listing: Arc::new(Encoded::new(listing)), folded_name };
            self.bytes += entry.bytes();
            self.slots[slot as usize] = Some(entry);
        } else {
            self.by_id.remove(room);
            self.free_slots.push(slot);
        }
        old.map(|old| old.listing)
    }

    pub fn get(&self, room: &RoomId) -> Option<&Entry> {
        self.at(*self.by_id.get(room)?)
    }

    pub fn at(&self, slot: Slot) -> Option<&Entry> {
        self.slots.get(slot as usize)?.as_ref()
    }

    pub fn all_slots(&self) -> Range<Slot> {
        0..self.slots.len() as Slot
    }

    pub fn best_first(&self, after: Option<&PageCursor>) -> impl Iterator<Item = &Entry> {
        let below = (Bound::Unbounded, after.map_or(Bound::Unbounded, Bound::Excluded));
        self.by_position.range::<PageCursor, _>(below).rev().filter_map(|(_, &slot)| self.at(slot))
    }

    pub fn slots_with(&self, terms: &RangeInclusive<Term>) -> impl Iterator<Item = Slot> {
        self.by_term.range((*terms.start(), Slot::MIN)..=(*terms.end(), Slot::MAX)).map(|&(_, slot)| slot)
    }

    pub fn slots_in(&self, area: &Area) -> impl Iterator<Item = Slot> {
        self.by_area.range((area.clone(), Slot::MIN)..=(area.clone(), Slot::MAX)).map(|&(_, slot)| slot)
    }

    fn take_slot(&mut self, room: &RoomId) -> Slot {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as Slot - 1
        });
        self.by_id.insert(room.clone(), slot);
        slot
    }
}

fn bytes_of(value: &Value) -> usize {
    VALUE_BYTES
        + match value {
            Value::String(text) => 2 * text.len(),
            Value::Array(items) => items.iter().map(bytes_of).sum(),
            Value::Object(fields) => fields.iter().map(|(key, value)| 2 * key.len() + bytes_of(value)).sum(),
            _ => 0,
        }
}

#[cfg(test)]
mod tests;
