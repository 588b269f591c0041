//! One user's rating as it is stored: in whole thousandths, which Lua, JSON and SQL all keep exactly.

use serde::{Deserialize, Serialize};

use super::{
    model::{Model, Skill},
    types::PlayerRating,
};
use crate::config;

type Packed = (i64, i64, u64, u64);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Standing {
    pub value_milli: i64,
    pub deviation_milli: i64,
    pub matches: u64,
    /// Absence and seasons count from here. It rises with every change, so it is also the version.
    pub changed_at: u64,
}

impl From<Packed> for Standing {
    fn from((value_milli, deviation_milli, matches, changed_at): Packed) -> Self {
        Self { value_milli, deviation_milli, matches, changed_at }
    }
}

impl From<Standing> for Packed {
    fn from(Standing { value_milli, deviation_milli, matches, changed_at }: Standing) -> Self {
        (value_milli, deviation_milli, matches, changed_at)
    }
}

impl Standing {
    /// What `stored` has become by `now`, dated as a change that replaces it.
    pub fn at(model: &Model, stored: Option<Self>, now: u64) -> Self {
        let skill = stored.map_or(model.initial, |stored| model.aged(stored.skill(), stored.changed_at, now));
        let (matches, changed_at) = stored.map_or((0, now), |stored| (stored.matches, now.max(stored.changed_at + 1)));
        Self { value_milli: 0, deviation_milli: 0, matches, changed_at }.with(skill)
    }

    pub fn skill(self) -> Skill {
        Skill { rating: self.value_milli as f64 / 1000.0, deviation: self.deviation_milli as f64 / 1000.0 }
    }

    pub fn with(self, Skill { rating, deviation }: Skill) -> Self {
        let milli = |number: f64| (number * 1000.0).round() as i64;
        Self { value_milli: milli(rating), deviation_milli: milli(deviation), ..self }
    }

    pub fn shown(self) -> PlayerRating {
        PlayerRating { rating: whole(self.value_milli), deviation: whole(self.deviation_milli), matches: self.matches }
    }
}

/// As players see it.
pub fn whole(milli: i64) -> u32 {
    (milli as f64 / 1000.0).round() as u32
}

pub fn model_of(settings: &config::Rating) -> anyhow::Result<Model> {
    Ok(Model {
        initial: Skill { rating: settings.initial.into(), deviation: settings.deviation.into() },
        min_deviation: settings.min_deviation.into(),
        absence_ms: settings.absence_ms,
        season_ends: settings.season_ends_ms()?,
        season_keeps: f64::from(settings.season_keeps_percent) / 100.0,
    })
}
