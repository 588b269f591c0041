//! `[boards.<name>]`, and the patterns `[boards."<name>@*"]`.

use std::{borrow::Cow, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::values::{Amounts, List, choice};
use crate::protocol::RatingName;

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Board {
    pub(super) keep: GivenKeep,
    pub order: Order,
    pub ties: Ties,
    pub submit: Submitters,
    pub period: Option<Frequency>,
    pub time_zone: String,
    pub turn_at: Option<String>,
    pub week_starts: Option<String>,
    pub season_ends: List<String>,
    pub past_periods: u64,
    pub max_entries: u64,
    /// Once a pattern has this many boards in a period, only the backend can make more.
    pub max_boards: u64,
    /// How many of a pattern's boards a player can put themselves on in a period.
    pub max_boards_per_player: u64,
    /// The board shows this rating, and takes no other scores.
    pub rating: Option<RatingName>,
    pub rewards: Vec<RankReward>,
}

/// What each rank down to `top` gets when a period ends, unless an earlier entry covers it.
#[derive(Clone, Debug, Deserialize)]
pub struct RankReward {
    pub top: u64,
    pub reward: Amounts,
}

impl Default for Board {
    fn default() -> Self {
        Self {
            keep: GivenKeep(None),
            order: Order::Highest,
            ties: Ties::Earliest,
            submit: Submitters::Backend,
            period: None,
            time_zone: "UTC".into(),
            turn_at: None,
            week_starts: None,
            season_ends: List::default(),
            past_periods: 3,
            max_entries: 10_000_000,
            max_boards: 100_000,
            max_boards_per_player: 1000,
            rating: None,
            rewards: Vec::new(),
        }
    }
}

impl Board {
    pub fn keep(&self) -> Keep {
        self.keep.0.unwrap_or(if self.rating.is_some() { Keep::Latest } else { Keep::Best })
    }
}

/// The name of the table that has a board's settings: `laps@*` for `laps@monza`, and otherwise the board's own.
pub fn board_table(board: &str) -> Cow<'_, str> {
    board.split_once('@').map_or(board.into(), |(pattern, _)| format!("{pattern}@*").into())
}

/// `laps` for the table `laps@*`. None for the table of a single board.
pub fn pattern_name(table: &str) -> Option<&str> {
    table.strip_suffix("@*")
}

/// None if the setting is left out, since its default depends on `rating`.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub(super) struct GivenKeep(Option<Keep>);

impl fmt::Debug for GivenKeep {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.unwrap_or(Keep::Best).fmt(out)
    }
}

/// Which of a user's scores a leaderboard keeps: the best, the latest, or the sum of all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, VariantArray, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "BoardKeep")]
pub enum Keep {
    Best,
    Latest,
    Sum,
}
choice!(Keep);

/// Whether the highest or the lowest score ranks first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, VariantArray, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "BoardOrder")]
pub enum Order {
    Highest,
    Lowest,
}
choice!(Order);

/// Whether of two equal scores the `earliest` ranks higher, or their rank is `shared`, as in 1, 2, 2, 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, VariantArray, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "BoardTies")]
pub enum Ties {
    Earliest,
    Shared,
}
choice!(Ties);

/// Who may submit scores to a leaderboard: only the `backend`, or `players` too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, VariantArray, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "BoardSubmitters")]
pub enum Submitters {
    Backend,
    Players,
}
choice!(Submitters);

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Frequency {
    Daily,
    Weekly,
    Monthly,
    Seasonal,
}
choice!(Frequency);
