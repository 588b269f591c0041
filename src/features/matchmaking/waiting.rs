//! An entry that is waiting for a match.

use super::scripts::PoolEntry;
use crate::{config::Queue, protocol::UserId};

const LARGEST_RATING: f64 = 1e9;

/// An entry as the matcher sees it. Ratings are in thousandths, so that sums are exact.
pub struct Waiting {
    pub entry: PoolEntry,
    pub waited_ms: u64,
    /// The sum of its members' ratings.
    pub total: i64,
    /// The mean of its members' ratings.
    pub rating: i64,
    /// How far from `rating` the others in its match may be.
    pub window: i64,
    /// What `window` grows to.
    pub widest: i64,
}

impl Waiting {
    pub fn new(entry: PoolEntry, waited_ms: u64, queue: &Queue) -> Self {
        let exact = |rating: f64| (rating.clamp(-LARGEST_RATING, LARGEST_RATING) * 1000.0).round() as i64;
        let total: i64 = entry.members.iter().map(|(_, rating)| exact(*rating)).sum();
        let rating = total / entry.members.len().max(1) as i64;
        let widest = if queue.rating_window_per_s > 0.0 { queue.max_rating_window } else { queue.rating_window };
        Self { entry, waited_ms, total, rating, window: exact(queue.window(waited_ms)), widest: exact(widest) }
    }

    pub fn size(&self) -> usize {
        self.entry.members.len()
    }

    pub fn users(&self) -> impl Iterator<Item = &UserId> + Clone {
        self.entry.members.iter().map(|(user, _)| user)
    }
}
