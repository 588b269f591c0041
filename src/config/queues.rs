use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use strum::VariantArray;

use super::values::{List, choice, integers, within};
use crate::protocol::{
    AttributeName, MAX_LATENCY_MS, MAX_REGIONS, MAX_ROLES, PoolName, QueueName, RatingName, RegionName, RoleName,
    TeamName,
};

const MAX_ATTRIBUTES: usize = 8;
/// With the limits on their names and number, this keeps a match's attributes within a room's `meta`.
const MAX_VALUE_BYTES: usize = 32;
const MAX_VALUES: usize = 100;
const WIDEST_WINDOW: f64 = 1e9;
const MAX_PENALTIES: usize = 10;
/// As long as an offence is remembered.
const LONGEST_PENALTY_MS: u64 = 86_400_000;

/// The rules by which a queue's entries are matched.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Queue {
    pub teams: BTreeMap<TeamName, u64>,
    /// A smaller match will do, once its oldest entry has waited `fill_ms`.
    pub min_players: Option<u64>,
    pub fill_ms: u64,
    /// The seats of each role in each team.
    pub roles: BTreeMap<RoleName, u64>,
    pub regions: List<RegionName>,
    pub max_latency_ms: u32,
    pub latency_per_s: f64,
    /// The entries of a match agree on each of these.
    pub attributes: List<AttributeName>,
    /// For an attribute, the values allowed.
    pub values: BTreeMap<AttributeName, List<String>>,
    /// In place of the rating in each player's token.
    pub rating: Option<RatingName>,
    pub rating_window: f64,
    pub rating_window_per_s: f64,
    pub max_rating_window: f64,
    pub default_rating: f64,
    /// 0 skips the accept step.
    pub accept_ms: u64,
    pub max_waiting: u64,
    pub backfill: bool,
    /// For a player's first offence in a day, the second, and so on. The last holds for all further ones.
    #[serde(deserialize_with = "integers")]
    pub penalty_ms: Vec<u64>,
    pub servers: Option<PoolName>,
    pub matcher: Matcher,
}

/// Who chooses a queue's matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Matcher {
    Builtin,
    External,
}
choice!(Matcher);

impl Default for Queue {
    fn default() -> Self {
        Self {
            teams: BTreeMap::new(),
            min_players: None,
            fill_ms: 20_000,
            roles: BTreeMap::new(),
            regions: List::default(),
            max_latency_ms: 100,
            latency_per_s: 5.0,
            attributes: List::default(),
            values: BTreeMap::new(),
            rating: None,
            rating_window: WIDEST_WINDOW,
            rating_window_per_s: 0.0,
            max_rating_window: WIDEST_WINDOW,
            default_rating: 1500.0,
            accept_ms: 0,
            max_waiting: 50_000,
            backfill: false,
            penalty_ms: Vec::new(),
            servers: None,
            matcher: Matcher::Builtin,
        }
    }
}

impl Queue {
    /// Whether the players of a match are rated against each other, and so have no teammates.
    pub fn is_free_for_all(&self) -> bool {
        self.rating.is_some() && self.teams.len() == 1
    }

    /// None if the attribute takes any value.
    pub fn allowed(&self, attribute: &AttributeName) -> Option<&[String]> {
        self.values.get(attribute).map(|values| &**values)
    }

    /// Advice for a queue that matches by rating, and in which an attribute takes any value.
    pub fn warning(&self, name: &QueueName) -> Option<String> {
        let open = self.attributes.iter().find(|attribute| self.allowed(attribute).is_none());
        open.filter(|_| self.rating.is_some() || self.rating_window < WIDEST_WINDOW)
            .map(|open| format!("two players can pick each other by a made-up value; set queues.{name}.values.{open}"))
    }

    /// Says what is wrong with a value that is too long for an attribute.
    pub fn check_length(value: &str) -> Result<()> {
        let encoded = serde_json::json!(value).to_string();
        ensure!(encoded.len() <= MAX_VALUE_BYTES + 2, "at most {MAX_VALUE_BYTES} bytes");
        Ok(())
    }

    fn validate_values(&self, key: &str) -> Result<()> {
        for (attribute, values) in &self.values {
            let key = format!("{key}.{attribute}");
            ensure!(self.attributes.contains(attribute), "{key} is not among the queue's attributes");
            within(&format!("the number of {key}"), values.len(), 1..=MAX_VALUES)?;
            ensure!(values.iter().collect::<BTreeSet<_>>().len() == values.len(), "{key} has a value twice");
            for value in values.iter() {
                Self::check_length(value).map_err(|cause| anyhow!("{key}: a value has {cause}"))?;
            }
        }
        Ok(())
    }

    fn validate_sizes(&self, key: impl Fn(&str) -> String) -> Result<()> {
        let sizes: BTreeSet<_> = self.teams.values().copied().collect();
        if let Some(min_players) = self.min_players {
            ensure!(sizes.len() == 1, "{} needs teams of one size", key("min_players"));
            within(&key("min_players"), min_players, 1..=self.players())?;
            ensure!(
                min_players > 1 || self.rating.is_none(),
                "{} must be at least 2 with a rating",
                key("min_players")
            );
        }
        within(&key("fill_ms"), self.fill_ms, 0..=3_600_000)?;
        ensure!(self.roles.len() <= MAX_ROLES, "{} takes at most {MAX_ROLES}", key("roles"));
        for (role, seats) in &self.roles {
            within(&key(&format!("roles.{role}")), *seats, 1..=100)?;
        }
        let seats: u64 = self.roles.values().sum();
        let fits = seats == 0 || sizes.iter().all(|size| *size == seats);
        ensure!(fits, "{} add up to {seats}, which must be the size of each team", key("roles"));
        Ok(())
    }

    fn validate_regions(&self, key: impl Fn(&str) -> String) -> Result<()> {
        ensure!(self.regions.len() <= MAX_REGIONS, "{} takes at most {MAX_REGIONS}", key("regions"));
        let distinct: BTreeSet<_> = self.regions.iter().collect();
        ensure!(distinct.len() == self.regions.len(), "{} has a name twice", key("regions"));
        let has_attribute = self.attributes.iter().any(|attribute| &**attribute == "region");
        ensure!(self.regions.is_empty() || !has_attribute, "{} replaces the attribute `region`", key("regions"));
        within(&key("max_latency_ms"), self.max_latency_ms, 0..=MAX_LATENCY_MS)?;
        within(&key("latency_per_s"), self.latency_per_s, 0.0..=MAX_LATENCY_MS.into())
    }

    pub(super) fn validate(&self, name: &QueueName) -> Result<()> {
        let key = |setting: &str| format!("queues.{name}.{setting}");
        within(&format!("the number of {}", key("teams")), self.teams.len(), 1..=25)?;
        for (team, size) in &self.teams {
            within(&key(&format!("teams.{team}")), *size, 1..=100)?;
        }
        within(&format!("the sum of {}", key("teams")), self.players(), 2..=100)?;
        ensure!(self.attributes.len() <= MAX_ATTRIBUTES, "{} takes at most {MAX_ATTRIBUTES}", key("attributes"));
        let distinct: BTreeSet<_> = self.attributes.iter().collect();
        ensure!(distinct.len() == self.attributes.len(), "{} has a name twice", key("attributes"));
        self.validate_values(&key("values"))?;
        self.validate_sizes(key)?;
        self.validate_regions(key)?;
        if let Some(fault) = self.warning(name).filter(|_| self.rating.is_some()) {
            return Err(anyhow!("{}: {fault}", key("rating")));
        }
        ensure!(self.penalty_ms.len() <= MAX_PENALTIES, "{} takes at most {MAX_PENALTIES}", key("penalty_ms"));
        for penalty_ms in &self.penalty_ms {
            within(&key("penalty_ms"), *penalty_ms, 0..=LONGEST_PENALTY_MS)?;
        }
        within(&key("rating_window"), self.rating_window, 0.0..=WIDEST_WINDOW)?;
        within(&key("rating_window_per_s"), self.rating_window_per_s, 0.0..=WIDEST_WINDOW)?;
        within(&key("max_rating_window"), self.max_rating_window, self.rating_window..=WIDEST_WINDOW)?;
        within(&key("default_rating"), self.default_rating, -WIDEST_WINDOW..=WIDEST_WINDOW)?;
        within(&key("accept_ms"), self.accept_ms, 0..=600_000)?;
        within(&key("max_waiting"), self.max_waiting, 100..=1_000_000)
    }
}
