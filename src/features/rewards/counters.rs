//! Counts that start again with each period: a quest's progress, and a player's purchases of an offer.

use std::collections::HashMap;

use super::tables::COUNTERS;
use crate::{
    config::Period,
    database::{Connection, Row, values},
    protocol::{Error, Result, UserId},
};

/// Its name is stored.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum CounterKind {
    Quest,
    Shop,
}

#[derive(Clone)]
pub(super) struct Counter {
    period: String,
    pub ends: Option<u64>,
    pub count: u64,
    pub is_claimed: bool,
    changed_ms: u64,
}

/// Some users' counters of one kind. Changing them needs the users' locks.
pub(super) struct Counters {
    kind: &'static str,
    now_ms: u64,
    /// By user and name.
    stored: HashMap<(String, String), Counter>,
    changed: HashMap<(String, String), Row>,
}

impl Counters {
    pub async fn read(connection: &mut Connection, kind: CounterKind, users: &[&UserId], now_ms: u64) -> Result<Self> {
        let kind = <&str>::from(kind);
        let read = |row: &Row| {
            let (period, ends) = (row[3].as_str()?.into(), row[4].as_i64().map(|ends| ends as u64));
            let (count, is_claimed) = (row[5].as_i64()? as u64, row[6].as_i64()? != 0);
            let counter = Counter { period, ends, count, is_claimed, changed_ms: row[7].as_i64()? as u64 };
            Some(((row[0].as_str()?.into(), row[2].as_str()?.into()), counter))
        };
        let rows = connection.select_few(&COUNTERS, users).await?;
        let stored = rows.iter().filter(|row| row[1].as_str() == Some(kind)).map(read).collect::<Option<_>>();
        let stored = stored.ok_or_else(|| Error::internal("a row of counters has a null"))?;
        Ok(Self { kind, now_ms, stored, changed: HashMap::new() })
    }

    /// A counter lasts to the end of the period in which it began, so that a change of time zone does not reset it.
    /// A season's end can be moved, so its counter lasts until a period begins after its last change.
    pub fn current(&self, user: &UserId, name: &str, period: &Period) -> Counter {
        match self.stored.get(&(user.to_string(), name.into())).cloned() {
            Some(season) if season.period.starts_with("season-") && season.changed_ms >= period.starts => {
                Counter { ends: period.ends, ..season }
            }
            Some(same) if same.period == period.id => {
                Counter { ends: period.ends.map(|ends| same.ends.unwrap_or(0).max(ends)), ..same }
            }
            Some(earlier) if earlier.ends > Some(self.now_ms) && !earlier.period.starts_with("season-") => earlier,
            _ => Counter {
                period: period.id.clone(),
                ends: period.ends,
                count: 0,
                is_claimed: false,
                changed_ms: self.now_ms,
            },
        }
    }

    pub fn set(&mut self, user: &UserId, name: &str, counter: Counter) {
        let Counter { period, ends, count, is_claimed, .. } = &counter;
        let key = (user.to_string(), name.to_owned());
        self.changed
            .insert(key.clone(), values![user, self.kind, name, period, *ends, *count, *is_claimed, self.now_ms]);
        self.stored.insert(key, counter);
    }

    pub async fn write(self, transaction: &mut Connection) -> Result<()> {
        transaction.upsert(&COUNTERS, &Vec::from_iter(self.changed.into_values())).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_starts_again_only_when_its_period_is_over_by_the_old_settings_and_the_new() {
        let day = |id: &str, ends| Period { id: id.into(), starts: 0, ends: Some(ends) };
        let count_at = |now_ms, period: Period| {
            let user = "ana".parse().unwrap();
            let mut counters = Counters { kind: "quest", now_ms, stored: HashMap::new(), changed: HashMap::new() };
            counters.set(
                &user,
                "wins",
                Counter { period: "monday".into(), ends: Some(100), count: 3, is_claimed: true, changed_ms: 50 },
            );
            let current = counters.current(&user, "wins", &period);
            (current.count, current.ends)
        };

        assert_eq!(count_at(99, day("monday", 100)), (3, Some(100)));
        assert_eq!(count_at(100, day("tuesday", 200)), (0, Some(200)));
        // The zone has moved east, and then west.
        assert_eq!(count_at(90, day("tuesday", 180)), (3, Some(100)));
        assert_eq!(count_at(110, day("monday", 120)), (3, Some(120)));
    }

    #[test]
    fn a_seasons_counter_starts_again_when_the_season_is_ended_early_and_never_goes_back() {
        let user = "ana".parse().unwrap();
        let mut counters = Counters { kind: "shop", now_ms: 70, stored: HashMap::new(), changed: HashMap::new() };
        let counter =
            Counter { period: "season-b".into(), ends: Some(900), count: 1, is_claimed: false, changed_ms: 50 };
        counters.set(&user, "pass", counter);
        let count_in =
            |id: &str, starts| counters.current(&user, "pass", &Period { id: id.into(), starts, ends: None }).count;

        assert_eq!([count_in("season-a", 0), count_in("season-b", 40), count_in("season-c", 60)], [1, 1, 0]);
    }
}
