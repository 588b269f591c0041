//! Stands in for the part of lobbyd's `config::Queue` that the planner reads.

#[path = "../../../src/config/queue_formulas.rs"]
mod queue_formulas;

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
