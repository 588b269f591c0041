//! `[ratings.<name>]`, and what queues and boards may say of one.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use super::{
    boards::{Board, Frequency, Keep, Order, Submitters},
    calendar::season_starts,
    queues::Queue,
    values::{List, within},
};
use crate::protocol::{QueueName, RatingName};

/// One read gives all of a user's.
const MAX_RATINGS: usize = 32;
const YEAR_MS: u64 = 365 * 86_400_000;

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Rating {
    pub initial: u32,
    /// A new player's, and the most.
    pub deviation: u32,
    pub min_deviation: u32,
    /// The absence that takes a deviation from the least to the most. 0 if absence does not count.
    pub absence_ms: u64,
    pub season_ends: List<String>,
    pub time_zone: String,
    /// Of a rating's distance from `initial`.
    pub season_keeps_percent: u32,
    /// Players see only their own.
    pub private: bool,
}

impl Default for Rating {
    fn default() -> Self {
        Self {
            initial: 1500,
            deviation: 500,
            min_deviation: 100,
            absence_ms: YEAR_MS,
            season_ends: List::default(),
            time_zone: "UTC".into(),
            season_keeps_percent: 50,
            private: false,
        }
    }
}

impl Rating {
    /// An error starts with the name of the setting.
    pub fn season_ends_ms(&self) -> Result<Vec<u64>> {
        season_starts(&self.season_ends, &self.time_zone)
    }

    /// The settings of a board that follows this rating. Without a period of its own it gets the rating's seasons, or
    /// it would go on showing the old ratings of those who have not played since.
    pub fn followed_by(&self, board: &Board) -> Board {
        if board.period.is_some() || self.season_ends.is_empty() {
            return board.clone();
        }
        let (season_ends, time_zone) = (self.season_ends.clone(), self.time_zone.clone());
        Board { period: Some(Frequency::Seasonal), season_ends, time_zone, ..board.clone() }
    }

    /// Whether players see only their own. So it is with a rating that has left the settings.
    pub fn is_private(ratings: &BTreeMap<RatingName, Self>, name: &str) -> bool {
        ratings.iter().all(|(known, rating)| rating.private || **known != *name)
    }

    fn check(&self, name: &RatingName) -> Result<()> {
        let key = |setting: &str| format!("ratings.{name}.{setting}");
        within(&key("initial"), self.initial, 100..=100_000)?;
        within(&key("deviation"), self.deviation, 10..=self.initial)?;
        within(&key("min_deviation"), self.min_deviation, 1..=self.deviation)?;
        within(&key("absence_ms"), self.absence_ms, 0..=100 * YEAR_MS)?;
        within(&key("season_keeps_percent"), self.season_keeps_percent, 0..=100)?;
        self.season_ends_ms().map(drop).map_err(|cause| anyhow!("ratings.{name}.{cause:#}"))
    }
}

pub(super) fn check(
    ratings: &BTreeMap<RatingName, Rating>,
    queues: &BTreeMap<QueueName, Queue>,
    boards: &BTreeMap<String, Board>,
) -> Result<()> {
    ensure!(ratings.len() <= MAX_RATINGS, "ratings: at most {MAX_RATINGS}");
    ratings.iter().try_for_each(|(name, rating)| rating.check(name))?;
    let named = |key: &str, name: &RatingName| {
        ratings.get(name).with_context(|| format!("{key}.rating: the settings have no [ratings.{name}]"))
    };
    for (name, queue) in queues {
        queue.rating.as_ref().map(|rating| named(&format!("queues.{name}"), rating)).transpose()?;
    }
    for (name, board) in boards {
        let (key, Some(rating)) = (format!("boards.{name}"), &board.rating) else { continue };
        ensure!(
            !named(&key, rating)?.private,
            "{key}.rating: a board would show everybody the private rating {rating}"
        );
        ensure!(board.keep() == Keep::Latest, "{key}.keep: a board that follows a rating keeps the latest");
        ensure!(board.order == Order::Highest, "{key}.order: a board that follows a rating ranks the highest first");
        ensure!(board.submit == Submitters::Backend, "{key}.submit: nobody submits to a board that follows a rating");
    }
    Ok(())
}
