//! Finds the rooms of a mirror that are nearest to a location, in steps short enough not to hold a worker thread.

use parking_lot::RwLock;

use super::{
    listing::{Listing, SharedListing},
    mirror::{Mirror, Slot},
};
use crate::protocol::{Area, Filter, Location};

const ROOMS_PER_STEP: usize = 1024;

pub struct NearQuery<'a> {
    pub filter: &'a Filter,
    pub origin: &'a Location,
    pub radius: f64,
    pub limit: usize,
    /// Rooms to pass over although they fit. It is called under the mirror's lock, so it must be quick.
    pub skip: &'a (dyn Fn(&Listing) -> bool + Sync),
}

/// Each with its distance, nearest first. Of two that are as near, the better comes first.
pub type NearRooms = Vec<(SharedListing, f64)>;

impl NearQuery<'_> {
    /// Also gives how many rooms it looked at.
    pub(super) async fn run(&self, mirror: &RwLock<Mirror>) -> (NearRooms, usize) {
        let (mut areas, mut nearest, mut work) = (Area::within(self.origin, self.radius), NearRooms::new(), 0);
        areas.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        for (area, gap) in areas {
            if nearest.get(self.limit - 1).is_some_and(|&(_, furthest)| furthest < gap) {
                break;
            }
            let slots: Vec<_> = mirror.read().slots_in(&area).collect();
            for step in slots.chunks(ROOMS_PER_STEP) {
                if work / ROOMS_PER_STEP < (work + step.len()) / ROOMS_PER_STEP {
                    tokio::task::yield_now().await;
                }
                work += step.len();
                self.keep_nearest(&mirror.read(), step, &mut nearest);
            }
        }
        (nearest, work)
    }

    fn keep_nearest(&self, mirror: &Mirror, slots: &[Slot], nearest: &mut NearRooms) {
        for entry in slots.iter().filter_map(|&slot| mirror.at(slot)) {
            let room = &entry.listing;
            let distance = room.location.as_ref().map_or(f64::INFINITY, |location| self.origin.distance(location));
            let rank = nearest.partition_point(|(other, theirs)| (*theirs, room.score) <= (distance, other.score));
            let is_wanted =
                distance <= self.radius && rank < self.limit && entry.fits(self.filter) && !(self.skip)(room);
            // A room that moved between two steps may be met twice.
            if is_wanted && nearest.iter().all(|(other, _)| other.id != room.id) {
                nearest.insert(rank, (room.clone(), distance));
                nearest.truncate(self.limit);
            }
        }
    }
}
