//! `[items.<name>]`, and the tables that hand items out: check-ins, quests, the shop, draws and boards' rewards.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use strum::VariantArray;

use super::{
    boards::{Board, Frequency, Submitters},
    calendar::{Calendar, CalendarSettings},
    values::{Amounts, List, choice, within},
};
use crate::protocol::{ItemName, ProgressEvent, RewardName, input::MAX_SAFE_INTEGER};

/// So that one message holds a whole inventory.
const MAX_ITEMS: usize = 1000;
const MAX_CHECKINS: usize = 20;
/// Two months. One message holds the rewards of them all.
const MAX_CHECKIN_DAYS: usize = 62;
const MAX_ITEMS_IN_A_REWARD: usize = 16;
/// Of quests, offers, draws, and a draw's prizes.
const MAX_ENTRIES: usize = 1000;
const MAX_PAID_RANK: u64 = 10_000;

pub type Items = BTreeMap<String, Item>;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct Item {
    pub max: u64,
    pub tradable: bool,
}

impl Default for Item {
    fn default() -> Self {
        Self { max: MAX_SAFE_INTEGER, tradable: false }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Checkin {
    time_zone: Option<String>,
    turn_at: Option<String>,
    /// By the day of the streak.
    pub rewards: Vec<Amounts>,
}

impl Checkin {
    pub fn calendar(&self) -> Result<Calendar> {
        Calendar::new(CalendarSettings {
            period: Some(Frequency::Daily),
            time_zone: self.time_zone.as_deref().unwrap_or("UTC"),
            turn_at: self.turn_at.as_deref(),
            week_starts: None,
            season_ends: &[],
        })
    }

    pub(super) fn check(&self, items: &Items) -> Result<()> {
        ensure!((1..=MAX_CHECKIN_DAYS).contains(&self.rewards.len()), "rewards must have 1 to {MAX_CHECKIN_DAYS} days");
        self.rewards.iter().try_for_each(|reward| check_amounts("rewards", reward, items))?;
        self.calendar().map(drop)
    }
}

#[derive(Clone, Copy, Debug, Default, VariantArray)]
enum Recurrence {
    #[default]
    Once,
    Daily,
    Weekly,
    Monthly,
    Seasonal,
}
choice!(Recurrence);

/// Declares a table that has a board's calendar settings too. Through `#[serde(flatten)]`, a misspelt key would pass.
macro_rules! recurring {
    ($name:ident { $($fields:tt)* }) => {
        #[derive(Clone, Debug, Deserialize)]
        pub struct $name {
            #[serde(default)]
            period: Recurrence,
            time_zone: Option<String>,
            turn_at: Option<String>,
            week_starts: Option<String>,
            #[serde(default)]
            season_ends: List<String>,
            $($fields)*
        }

        impl $name {
            pub fn calendar(&self) -> Result<Calendar> {
                Calendar::new(CalendarSettings {
                    period: self.period.frequency(),
                    time_zone: self.time_zone.as_deref().unwrap_or("UTC"),
                    turn_at: self.turn_at.as_deref(),
                    week_starts: self.week_starts.as_deref(),
                    season_ends: &self.season_ends,
                })
            }
        }
    };
}

impl Recurrence {
    fn frequency(self) -> Option<Frequency> {
        match self {
            Self::Once => None,
            Self::Daily => Some(Frequency::Daily),
            Self::Weekly => Some(Frequency::Weekly),
            Self::Monthly => Some(Frequency::Monthly),
            Self::Seasonal => Some(Frequency::Seasonal),
        }
    }
}

recurring!(Quest {
    pub event: ProgressEvent,
    #[serde(default = "one")]
    pub count: u64,
    pub reward: Amounts,
});

fn one() -> u64 {
    1
}

impl Quest {
    pub(super) fn check(&self, items: &Items) -> Result<()> {
        within("count", self.count, 1..=MAX_SAFE_INTEGER)?;
        check_amounts("reward", &self.reward, items)?;
        self.calendar().map(drop)
    }
}

// `cost` has no default, so that nothing is free by mistake.
recurring!(Offer {
    pub cost: Amounts,
    pub reward: Amounts,
    /// For each player, in each period.
    pub limit: Option<u64>,
    /// For all players together, in each period.
    pub stock: Option<u64>,
});

impl Offer {
    pub(super) fn check(&self, items: &Items) -> Result<()> {
        check_amounts("cost", &self.cost, items)?;
        check_amounts("reward", &self.reward, items)?;
        within("limit", self.limit.unwrap_or(1), 1..=MAX_SAFE_INTEGER)?;
        within("stock", self.stock.unwrap_or(0), 0..=MAX_SAFE_INTEGER)?;
        self.calendar().map(drop)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Draw {
    pub cost: Amounts,
    pub prizes: Vec<Prize>,
    /// The pull with this number since a rare prize is rare.
    pub pity: Option<u64>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Prize {
    pub weight: f64,
    pub reward: Amounts,
    #[serde(default)]
    pub rare: bool,
}

impl Draw {
    pub(super) fn check(&self, items: &Items) -> Result<()> {
        check_amounts("cost", &self.cost, items)?;
        ensure!((1..=MAX_ENTRIES).contains(&self.prizes.len()), "prizes must have 1 to {MAX_ENTRIES} prizes");
        for prize in &self.prizes {
            within("prizes.weight", prize.weight, 0.001..=1e6)?;
            check_amounts("prizes.reward", &prize.reward, items)?;
        }
        ensure!(
            self.pity.is_none() || self.prizes.iter().any(|prize| prize.rare),
            "pity needs a prize with rare = true"
        );
        within("pity", self.pity.unwrap_or(1), 1..=1_000_000)
    }
}

pub(super) fn check_items(items: &Items) -> Result<()> {
    ensure!(items.len() <= MAX_ITEMS, "items: at most {MAX_ITEMS}");
    for (name, item) in items {
        name.parse::<ItemName>().map_err(|cause| anyhow!("items: the name {name:?} {cause}"))?;
        within(&format!("items.{name}.max"), item.max, 1..=MAX_SAFE_INTEGER)?;
    }
    Ok(())
}

/// An error of `check` starts with the name of the setting.
pub(super) fn check_table<T>(
    table: &str,
    entries: &BTreeMap<RewardName, T>,
    items: &Items,
    check: fn(&T, &Items) -> Result<()>,
) -> Result<()> {
    let most = if table == "checkins" { MAX_CHECKINS } else { MAX_ENTRIES };
    ensure!(entries.len() <= most, "{table}: at most {most}");
    entries
        .iter()
        .try_for_each(|(name, entry)| check(entry, items).map_err(|cause| anyhow!("{table}.{name}.{cause:#}")))
}

/// `board` has the seasons of any rating that it follows.
pub(super) fn check_board(board: &Board, items: &Items) -> Result<()> {
    ensure!(board.rewards.is_empty() || board.period.is_some(), "rewards needs a period, at whose end they are paid");
    ensure!(
        board.rewards.is_empty() || board.submit == Submitters::Backend,
        "rewards cannot go with submit = \"players\": a player could make up a score and take them"
    );
    ensure!(
        board.rewards.is_sorted_by(|a, b| a.top < b.top),
        "rewards must each have a higher top than the one before"
    );
    for tier in &board.rewards {
        within("rewards.top", tier.top, 1..=MAX_PAID_RANK)?;
        check_amounts("rewards.reward", &tier.reward, items)?;
    }
    Ok(())
}

fn check_amounts(key: &str, amounts: &Amounts, items: &Items) -> Result<()> {
    ensure!(amounts.len() <= MAX_ITEMS_IN_A_REWARD, "{key}: at most {MAX_ITEMS_IN_A_REWARD} items");
    for (name, amount) in amounts {
        let item = items.get(name).with_context(|| format!("{key}: the settings have no [items.{name}]"))?;
        within(&format!("{key}.{name}"), *amount, 1..=item.max)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::config::Config;

    #[test]
    fn a_bad_setting_is_named() {
        const GAME: &str = "auth.guests = true\ndatabase.url = 'sqlite://game.db'\nitems.gold.max = 99\n";
        for (toml, complaint) in [
            ("items.gem.max = 0", "items.gem.max"),
            ("items.gem.tradeable = true", "unknown setting: items.gem.tradeable"),
            ("items.'two words'.max = 1", "items: the name \"two words\""),
            ("checkins.a.rewards = []", "checkins.a.rewards must have 1 to 62 days"),
            ("checkins.a = { rewards = [{}], time_zone = 'Mars' }", "checkins.a.time_zone"),
            ("quests.a = { event = 'win', reward = { gem = 1 } }", "quests.a.reward: the settings have no [items.gem]"),
            ("quests.a = { event = 'win', reward = { gold = 100 } }", "quests.a.reward.gold"),
            ("quests.a = { event = 'win', reward = {}, turn_at = '04:00' }", "quests.a.turn_at"),
            ("quests.a = { event = 'win', reward = {}, perod = 'daily' }", "unknown setting: quests.a.perod"),
            ("shop.a.reward = { gold = 1 }", "shop.a.cost"),
            ("shop.a = { cost = { gold = -1 }, reward = {} }", "shop.a.cost.gold"),
            ("shop.a = { cost = { gold = 0.5 }, reward = {} }", "shop.a.cost.gold"),
            ("draws.a = { cost = {}, prizes = [{ weight = nan, reward = {} }] }", "draws.a.prizes.weight"),
            ("draws.a = { cost = {}, prizes = [{ weight = 1, reward = {} }], pity = 2 }", "draws.a.pity needs"),
            ("boards.a.rewards = [{ top = 1, reward = { gold = 1 } }]", "boards.a.rewards needs a period"),
            (
                "boards.a = { period = 'daily', submit = 'players', rewards = [{ top = 1, reward = { gold = 1 } }] }",
                "boards.a.rewards cannot go with submit",
            ),
        ] {
            let error = Config::from_sources(&format!("{GAME}{toml}"), std::iter::empty()).expect_err(toml);
            assert!(format!("{error:#}").contains(complaint), "{toml}: {error:#}");
        }
    }
}
