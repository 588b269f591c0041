//! All the arithmetic of ratings. Nothing here does I/O, reads a clock or uses the rest of lobbyd, so that the
//! benchmark's simulation can include this file.
//!
//! The model is Weng and Lin's Bradley-Terry, from the crate `skillratings`.

use std::{cmp::Ordering, collections::BTreeMap};

use skillratings::{
    Outcomes,
    weng_lin::{WengLinConfig, WengLinRating, weng_lin_two_teams},
};

pub const MAX_RATING: u64 = 1_000_000;
/// How far from its match's mean a rating counts, in initial deviations. The crate's `exp` would overflow beyond that.
const REACH: f64 = 5.0;

/// An estimate of how well somebody plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Skill {
    pub rating: f64,
    pub deviation: f64,
}

#[derive(Clone, Copy)]
pub struct Player {
    pub skill: Skill,
    /// Teammates have the same side and place.
    pub side: usize,
    /// The lowest wins, and equal places draw.
    pub place: u64,
    pub is_deserter: bool,
    pub is_substitute: bool,
}

#[derive(Debug, PartialEq)]
pub struct Model {
    /// A new player's. No deviation is higher.
    pub initial: Skill,
    /// A rating moves by the square of its deviation, and would freeze without this.
    pub min_deviation: f64,
    /// The absence that takes a deviation from the least to the most. 0 if absence does not count.
    pub absence_ms: u64,
    pub season_ends: Vec<u64>,
    /// The part of its distance from `initial` that a skill keeps at the end of a season.
    pub season_keeps: f64,
}

impl Default for Model {
    /// That of a rating with no settings.
    fn default() -> Self {
        Self {
            initial: Skill { rating: 1500.0, deviation: 500.0 },
            min_deviation: 100.0,
            absence_ms: 365 * 86_400_000,
            season_ends: Vec::new(),
            season_keeps: 0.5,
        }
    }
}

struct Side {
    place: u64,
    members: Vec<WengLinRating>,
}

impl Model {
    /// What a skill that last changed at `then` has become by `now`.
    pub fn aged(&self, skill: Skill, then: u64, now: u64) -> Skill {
        let Self { initial, min_deviation, absence_ms, .. } = *self;
        let absent = if absence_ms == 0 { 0.0 } else { now.saturating_sub(then) as f64 / absence_ms as f64 };
        let variance = skill.deviation.powi(2) + absent * (initial.deviation.powi(2) - min_deviation.powi(2));
        let Skill { rating, deviation } = self.bounded(Skill { deviation: variance.sqrt(), ..skill });
        let seasons = self.season_ends.iter().filter(|end| then < **end && **end <= now);
        let kept: f64 = seasons.map(|_| self.season_keeps).product();
        Skill {
            rating: initial.rating + kept * (rating - initial.rating),
            deviation: initial.deviation + kept * (deviation - initial.deviation),
        }
    }

    pub fn bounded(&self, Skill { rating, deviation }: Skill) -> Skill {
        Skill {
            rating: rating.clamp(0.0, MAX_RATING as f64),
            deviation: deviation.clamp(self.min_deviation, self.initial.deviation),
        }
    }

    /// Each player's skill after a match. None unless it had two sides or more.
    pub fn rate(&self, players: &[Player]) -> Option<Vec<Skill>> {
        // A side's strength is a sum. Measured from the mean, a side is no stronger just for having more players.
        let mean = players.iter().map(|player| player.skill.rating).sum::<f64>() / players.len() as f64;
        let reach = REACH * self.initial.deviation;
        let (mut sides, mut seats) = (BTreeMap::new(), Vec::new());
        for &Player { skill, side, place, .. } in players {
            let members = &mut sides.entry(side).or_insert(Side { place, members: Vec::new() }).members;
            seats.push(members.len());
            let rating = (skill.rating - mean).clamp(-reach, reach);
            members.push(WengLinRating { rating, uncertainty: skill.deviation });
        }
        let after = players.iter().zip(seats).map(|(player, seat)| self.after(player, seat, &sides));
        (sides.len() > 1).then(|| after.collect())
    }

    /// The mean of the player's changes against each other side. With the paper's sum, one match of a hundred players
    /// would move a new rating by thousands, and leave no deviation.
    fn after(&self, player: &Player, seat: usize, sides: &BTreeMap<usize, Side>) -> Skill {
        let config = WengLinConfig { beta: self.initial.deviation / 2.0, ..WengLinConfig::new() };
        let (own, opponents) = (&sides[&player.side], (sides.len() - 1) as f64);
        let (mut gain, mut variance) = (0.0, 0.0);
        for (_, other) in sides.iter().filter(|(side, _)| **side != player.side) {
            let outcome = match own.place.cmp(&other.place) {
                Ordering::Less if !player.is_deserter => Outcomes::WIN,
                Ordering::Equal if !player.is_deserter => Outcomes::DRAW,
                _ => Outcomes::LOSS,
            };
            let rated = weng_lin_two_teams(&own.members, &other.members, &outcome, &config).0[seat];
            gain += (rated.rating - own.members[seat].rating) / opponents;
            variance += rated.uncertainty.powi(2) / opponents;
        }
        if player.is_substitute && gain < 0.0 {
            return player.skill;
        }
        self.bounded(Skill { rating: player.skill.rating + gain, deviation: variance.sqrt() })
    }
}
