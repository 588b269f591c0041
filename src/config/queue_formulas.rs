//! What the planner derives from a queue's settings. `bench/simulation` includes this file too.

use super::Queue;

impl Queue {
    pub fn players(&self) -> u64 {
        self.teams.values().sum()
    }

    /// The fewest players in each team. None if every seat must be filled.
    pub fn least_team_size(&self) -> Option<u64> {
        self.min_players.map(|players| players.div_ceil(self.teams.len() as u64))
    }

    /// The worst latency that an entry takes after this wait, in milliseconds.
    pub fn latency_limit(&self, waited_ms: u64) -> f64 {
        f64::from(self.max_latency_ms) + self.latency_per_s * waited_ms as f64 / 1000.0
    }

    /// The largest difference in rating that an entry takes after this wait.
    pub fn window(&self, waited_ms: u64) -> f64 {
        (self.rating_window + self.rating_window_per_s * waited_ms as f64 / 1000.0).min(self.max_rating_window)
    }
}
