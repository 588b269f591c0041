//! The tables of the settings that can change while nodes run.

use std::{
    collections::BTreeMap,
    fmt::{self, Debug},
};

use anyhow::{Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::{Display, EnumString, VariantArray};

use super::{
    boards::Board,
    buckets::BucketRule,
    queues::Queue,
    rewards::{Checkin, Draw, Items, Offer, Quest},
    values::read_settings,
    words::WordList,
};
use crate::protocol::{QueueName, RewardName};

/// A table of the settings that can change live. An entry refers only to those of earlier tables.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schemars(rename = "SettingsTable")]
pub enum Table {
    Items,
    Checkins,
    Quests,
    Shop,
    Draws,
    Boards,
    Queues,
    Buckets,
    Words,
}

/// Each table's entries by name, as they were written. Bucket rules are in the order in which they are tried.
pub type Written = BTreeMap<Table, Map<String, Value>>;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Game {
    pub items: Items,
    pub checkins: BTreeMap<RewardName, Checkin>,
    pub quests: BTreeMap<RewardName, Quest>,
    pub shop: BTreeMap<RewardName, Offer>,
    pub draws: BTreeMap<RewardName, Draw>,
    pub boards: BTreeMap<String, Board>,
    pub queues: BTreeMap<QueueName, Queue>,
    pub buckets: Vec<BucketRule>,
    pub words: BTreeMap<String, WordList>,
    /// Whether a bucket exists only if a rule fits it. The file alone decides, or the first live rule would close
    /// every other bucket.
    #[serde(skip)]
    pub has_only_listed_buckets: bool,
    #[serde(skip)]
    pub written: Written,
}

impl Game {
    /// Takes its tables out of the file's.
    pub(super) fn take_from(file: &mut config::Map<String, config::Value>) -> Result<Self> {
        let own = Table::VARIANTS.iter().filter_map(|table| file.remove_entry(&table.to_string()));
        let own = config::Value::from(own.collect::<config::Map<_, _>>());
        let game: Self = read_settings(own.clone())?;
        let tables: BTreeMap<String, Value> = own.try_deserialize()?;
        let written = tables.into_iter().filter_map(|(table, entries)| Some((table.parse().ok()?, by_name(entries))));
        Ok(Self { has_only_listed_buckets: !game.buckets.is_empty(), written: written.collect(), ..game })
    }

    /// These settings with some entries replaced, added, or for None left out. The result has yet to be validated.
    pub fn changed<'a>(&self, changes: impl IntoIterator<Item = (Table, &'a str, Option<&'a Value>)>) -> Result<Self> {
        let mut written = self.written.clone();
        for (table, name, value) in changes {
            let entries = written.entry(table).or_default();
            match value {
                None => entries.shift_remove(name),
                // A new rule goes before the first one whose pattern covers its own, which would hide it.
                Some(value) if table == Table::Buckets && !entries.contains_key(name) => {
                    let cover = entries.keys().position(|pattern| wildmatch::WildMatch::new(pattern).matches(name));
                    entries.shift_insert(cover.unwrap_or(entries.len()), name.into(), value.clone())
                }
                Some(value) => entries.insert(name.into(), value.clone()),
            };
        }
        let tables = written.iter().map(|(table, entries)| (table.to_string(), as_in_file(*table, entries)));
        let game: Self = read_settings(serde_json::from_value(tables.collect())?)?;
        Ok(Self { has_only_listed_buckets: self.has_only_listed_buckets, written, ..game })
    }

    pub(super) fn table(&self, table: Table) -> &dyn Debug {
        match table {
            Table::Items => &self.items,
            Table::Checkins => &self.checkins,
            Table::Quests => &self.quests,
            Table::Shop => &self.shop,
            Table::Draws => &self.draws,
            Table::Boards => &self.boards,
            Table::Queues => &self.queues,
            Table::Buckets => &self.buckets,
            Table::Words => &self.words,
        }
    }

    pub fn entry(&self, table: Table, name: &str) -> Option<&Value> {
        self.written.get(&table)?.get(name)
    }

    /// Refuses a live change that what is stored could not follow, or that would cost every node too much.
    pub fn check_change(before: &Self, after: &Self) -> Result<()> {
        /// Every node polls each, and one message lists them all.
        const MAX_QUEUES: usize = 100;
        /// A request tries each in turn.
        const MAX_BUCKET_RULES: usize = 1000;
        ensure!(after.queues.len() <= MAX_QUEUES.max(before.queues.len()), "queues: at most {MAX_QUEUES}");
        let most_rules = MAX_BUCKET_RULES.max(before.buckets.len());
        ensure!(after.buckets.len() <= most_rules, "buckets: at most {MAX_BUCKET_RULES}");
        super::board_rules::check_change(&before.boards, &after.boards, crate::clock::unix_ms())
    }
}

/// What was read, and not how it was written.
impl Debug for Game {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("Game");
        for &table in Table::VARIANTS {
            out.field(&table.to_string(), self.table(table));
        }
        out.finish()
    }
}

impl Table {
    /// An entry as [`Written`] keeps it. In the file, a bucket rule has its name inside it.
    pub fn without_name(self, name: &str, mut entry: Map<String, Value>) -> Result<Value> {
        match (self == Self::Buckets).then(|| entry.shift_remove("name")).flatten() {
            Some(inner) if inner != name => Err(anyhow!("buckets.name is {inner}, but the path names {name:?}")),
            _ => Ok(entry.into()),
        }
    }
}

/// Of two bucket rules with one name, only the first ever applies.
fn by_name(table: Value) -> Map<String, Value> {
    let rules = match table {
        Value::Object(entries) => return entries,
        Value::Array(rules) => rules,
        _ => Vec::new(),
    };
    let mut entries = Map::new();
    for mut rule in rules {
        let name = rule.as_object_mut().and_then(|rule| rule.shift_remove("name")).unwrap_or_default();
        entries.entry(name.as_str().map_or_else(|| name.to_string(), Into::into)).or_insert(rule);
    }
    entries
}

fn as_in_file(table: Table, entries: &Map<String, Value>) -> Value {
    let with_name = |(name, rule): (&String, &Value)| {
        let mut rule = rule.as_object().cloned().unwrap_or_default();
        rule.insert("name".into(), name.as_str().into());
        Value::Object(rule)
    };
    if table == Table::Buckets { entries.iter().map(with_name).collect() } else { entries.clone().into() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::config::Config;

    fn file(toml: &str) -> Game {
        Config::from_sources(toml, std::iter::empty()).unwrap().game
    }

    #[test]
    fn a_new_bucket_rule_goes_before_the_first_that_would_hide_it() {
        let game = file("[[buckets]]\nname = \"duel-eu\"\n[[buckets]]\nname = \"*\"\nmax_capacity = 8");
        let rule = json!({"max_capacity": 2});
        let changed = game.changed(["duel-*", "*", "duel-us"].map(|name| (Table::Buckets, name, Some(&rule)))).unwrap();
        let rules = Vec::from_iter(changed.buckets.iter().map(|rule| (&*rule.name, rule.max_capacity)));
        assert_eq!(rules, [("duel-eu", None), ("duel-us", Some(2)), ("duel-*", Some(2)), ("*", Some(2))]);
    }

    #[test]
    fn a_live_entry_is_read_as_the_file_is() {
        let read = |queue: Value| Game::default().changed([(Table::Queues, "duel", Some(&queue))]);
        let game = read(json!({"teams": {"Red": 1.0, "blue": "1"}, "regions": "eu, us", "rating": null})).unwrap();
        let from_file = file("[queues.duel]\nteams = { Red = 1, blue = 1 }\nregions = [\"eu\", \"us\"]");
        assert_eq!(game.queues, from_file.queues);
        for (queue, key) in [(json!({"teems": {}}), "teems"), (json!({"accept_ms": 0.5}), "accept_ms")] {
            let refusal = format!("{:#}", read(queue).unwrap_err());
            assert!(refusal.contains(&format!("queues.duel.{key}")), "{refusal}");
        }
    }
}
