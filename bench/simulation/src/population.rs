//! The simulated players, and how their hidden skills decide a match.

use std::f64::consts::TAU;

use fastrand::Rng;

use crate::{
    config::Queue,
    features::{
        matchmaking::waiting::{Player, Waiting, thousandths},
        ratings::Skill,
    },
};

const MEAN_SKILL: f64 = 1500.0;
const SKILL_DEVIATION: f64 = 300.0;
/// The scale of the logistic curve that gives a duel's odds: a lead of 400 wins ten times as often as it loses.
const ODDS_SCALE: f64 = 400.0 / std::f64::consts::LN_10;
/// Of a hundred players, how many want damage, healer and tank first. A team has 60, 20 and 20.
const FIRST_CHOICES: [usize; 3] = [65, 20, 15];
const LATENCY_PER_HOP_MS: u32 = 70;

pub struct Person {
    /// Hidden from the planner and from the ratings.
    pub skill: f64,
    pub estimate: Skill,
    pub matches: usize,
    pub roles: Vec<usize>,
    latency: Vec<Option<u32>>,
}

impl Person {
    pub fn random(rng: &mut Rng, queue: &Queue, estimate: Skill) -> Self {
        let normal = (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos();
        let roles = if queue.roles.is_empty() { Vec::new() } else { random_roles(rng) };
        // The regions lie on a ring.
        let (count, access_ms) = (queue.regions.len(), rng.u32(10..60));
        let home = rng.usize(0..count.max(1));
        let hops = |region: usize| region.abs_diff(home).min(count - region.abs_diff(home)) as u32;
        let latency = (0..count).map(|region| Some(access_ms + LATENCY_PER_HOP_MS * hops(region))).collect();
        Self { skill: MEAN_SKILL + SKILL_DEVIATION * normal, estimate, matches: 0, roles, latency }
    }

    pub fn entry(&self, id: usize, since: u64) -> Waiting {
        let rating = thousandths(self.estimate.rating);
        let players = vec![Player { id: id.to_string(), roles: self.roles.clone() }];
        Waiting { id, since, attributes: String::new(), players, total: rating, rating, latency: self.latency.clone() }
    }
}

/// Half of the players list a second role.
fn random_roles(rng: &mut Rng) -> Vec<usize> {
    let ticket = rng.usize(0..100);
    let first = (1..FIRST_CHOICES.len()).filter(|&role| ticket >= FIRST_CHOICES[..role].iter().sum()).count();
    let second = (first + rng.usize(1..FIRST_CHOICES.len())) % FIRST_CHOICES.len();
    if rng.bool() { vec![first, second] } else { vec![first] }
}

/// The chance of a team whose skills add up to `lead` more than the other's. Each player brings luck of their own.
pub fn chance_to_win(lead: f64, team_size: usize) -> f64 {
    1.0 / (1.0 + (-lead / (ODDS_SCALE * (team_size as f64).sqrt())).exp())
}
