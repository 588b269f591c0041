//! What the matcher chooses among: entries that wait for a match, and matches that wait for players.
//!
//! Ratings are in thousandths, so that sums are exact. A role, a region or a team is its index in the queue's settings.

use crate::protocol::{RoomId, UserId};

const LARGEST_RATING: f64 = 1e9;

pub fn thousandths(rating: f64) -> i64 {
    (rating.clamp(-LARGEST_RATING, LARGEST_RATING) * 1000.0).round() as i64
}

/// A player or a party that waits.
#[derive(Clone, Debug)]
pub struct Waiting {
    pub id: RoomId,
    /// When it joined, in Unix milliseconds.
    pub since: u64,
    /// As canonical JSON.
    pub attributes: String,
    pub players: Vec<Player>,
    /// The sum of its players' ratings.
    pub total: i64,
    /// The mean of its players' ratings.
    pub rating: i64,
    /// For each region, the worst latency among its players. None where one of them cannot play.
    pub latency: Vec<Option<u32>>,
}

#[derive(Clone, Debug)]
pub struct Player {
    pub id: UserId,
    /// First choice first. Empty if any will do.
    pub roles: Vec<usize>,
}

impl Waiting {
    pub fn size(&self) -> usize {
        self.players.len()
    }

    pub fn users(&self) -> impl Iterator<Item = &UserId> + Clone {
        self.players.iter().map(|player| &player.id)
    }
}

/// A match in play that wants more players.
#[derive(Clone, Debug)]
pub struct Vacancy {
    /// Since when it has wanted them, in Unix milliseconds.
    pub since: u64,
    pub attributes: String,
    pub region: Option<usize>,
    /// The mean rating of its players.
    pub rating: i64,
    /// The size that its teams have had. A smaller team takes any substitute, but beyond this all teams grow together.
    pub team_size: usize,
    pub teams: Vec<VacantTeam>,
    /// Those who have left it. Only as themselves can they come back, and not as substitutes.
    pub leavers: Vec<UserId>,
}

#[derive(Clone, Debug)]
pub struct VacantTeam {
    pub players: Vec<UserId>,
    pub free: usize,
    /// The free seats of each role.
    pub free_roles: Vec<usize>,
}
