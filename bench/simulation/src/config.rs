//! Stands in for the part of lobbyd's `config::Queue` that the planner reads.

use std::collections::BTreeMap;

#[derive(PartialEq)]
pub enum Matcher {
    Builtin,
}

pub struct Queue {
    pub teams: BTreeMap<&'static str, u64>,
    pub min_players: Option<u64>,
    pub fill_ms: u64,
    pub roles: BTreeMap<&'static str, u64>,
    pub regions: Vec<&'static str>,
    pub max_latency_ms: u32,
    pub latency_per_s: f64,
    pub rating_window: f64,
    pub rating_window_per_s: f64,
    pub max_rating_window: f64,
    pub matcher: Matcher,
}

impl Queue {
    pub fn players(&self) -> u64 {
        self.teams.values().sum()
    }

    pub fn least_team_size(&self) -> Option<u64> {
        self.min_players.map(|players| players.div_ceil(self.teams.len() as u64))
    }

    pub fn latency_limit(&self, waited_ms: u64) -> f64 {
        f64::from(self.max_latency_ms) + self.latency_per_s * waited_ms as f64 / 1000.0
    }

    pub fn window(&self, waited_ms: u64) -> f64 {
        (self.rating_window + self.rating_window_per_s * waited_ms as f64 / 1000.0).min(self.max_rating_window)
    }
}
