//! Each live change is in the history once, and reaches every node.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::{RECOVERY_MS, Report, Violation::*};
use crate::record::{Record, Seen, Time, Weather, overlap};

#[derive(Default)]
pub struct LiveSettings {
    /// By the word that tells each change from the others: its version, and when it was first acknowledged.
    acknowledged: BTreeMap<String, (u64, Time)>,
    unanswered: BTreeSet<String>,
    /// The last version at the previous audit.
    audited: u64,
}

impl LiveSettings {
    pub fn judge(&mut self, records: &[Record], weather: &Weather, report: &mut Report) {
        for record in records {
            match &record.seen {
                Seen::SettingChanged { word, reply } => match reply["ok"]["version"].as_u64() {
                    Some(version) => self.acknowledge(word, version, record, report),
                    None if reply.is_null() => drop(self.unanswered.insert(word.clone())),
                    None => report.violation(WronglyRefused, record, record.to_string()),
                },
                Seen::SettingsServed { node, asked, version } => {
                    report.count("versions of settings compared");
                    let owed = self.owed(*node, *asked, weather);
                    if *version < owed {
                        report.violation(StaleSettings, record, format!("{owed} was owed: {record}"));
                    }
                }
                Seen::SettingsAudited { history, versions } => self.audit(history, versions, record, report),
                _ => {}
            }
        }
    }

    fn acknowledge(&mut self, word: &str, version: u64, record: &Record, report: &mut Report) {
        let (first, _) = *self.acknowledged.entry(word.into()).or_insert((version, record.at));
        if version != first {
            report.violation(SettingChangeDoubled, record, format!("{word} was version {first}, and then {version}"));
        }
    }

    /// The least version that a node may have in force if it is ready.
    fn owed(&self, node: usize, asked: Time, weather: &Weather) -> u64 {
        let is_clear = |faults: &[RangeInclusive<Time>], time: RangeInclusive<Time>| {
            !faults.iter().any(|fault| overlap(&(*fault.start()..=fault.end() + RECOVERY_MS), &time))
        };
        let is_owed = |at: Time| {
            let has_started_since =
                weather.starts.iter().any(|(own, start)| *own == node && (at..asked).contains(start));
            let has_had_time = at + RECOVERY_MS <= asked && is_clear(&weather.other_faults, at..=asked);
            (has_started_since || has_had_time) && is_clear(&weather.database_away, at..=asked)
        };
        let owed = self.acknowledged.values().filter(|(_, at)| is_owed(*at));
        owed.map(|(version, _)| *version).fold(self.audited, u64::max)
    }

    fn audit(&mut self, history: &[(u64, String)], versions: &[Option<u64>], record: &Record, report: &mut Report) {
        let last = history.last().map_or(0, |(version, _)| *version);
        if !history.iter().map(|(version, _)| *version).eq(1..=last) {
            report.violation(SettingVersionSkipped, record, format!("{} changes lead to {last}", history.len()));
        }
        let mut seen = BTreeSet::new();
        for (version, word) in history {
            let is_asked = self.acknowledged.contains_key(word) || self.unanswered.contains(word);
            if !is_asked || !seen.insert(word) {
                report.violation(SettingChangeDoubled, record, format!("version {version} sets {word:?}"));
            }
        }
        for (word, (version, _)) in &self.acknowledged {
            if !history.contains(&(*version, word.clone())) {
                report.violation(SettingChangeLost, record, format!("{word} was version {version}"));
            } else if *version > self.audited {
                report.count("changes of settings traced");
            }
        }
        if versions.iter().any(|version| *version != Some(last)) {
            report.violation(StaleSettings, record, format!("the history ends at {last}, and nodes at {versions:?}"));
        }
        self.audited = last;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::check::Violation;

    const ACKNOWLEDGED: Time = 100_000;

    fn changed(word: &str, version: u64) -> Seen {
        Seen::SettingChanged { word: word.into(), reply: json!({"ok": {"version": version}}) }
    }

    fn audited(history: &[(u64, &str)], versions: [u64; 2]) -> Seen {
        let history = history.iter().map(|&(version, word)| (version, word.into())).collect();
        Seen::SettingsAudited { history, versions: versions.map(Some).into() }
    }

    /// Node 0 has only the first change, this long after both.
    fn behind(after: Time) -> Seen {
        Seen::SettingsServed { node: 0, asked: ACKNOWLEDGED + after, version: 1 }
    }

    /// Two changes are acknowledged, and then the rest is seen.
    fn found(weather: Weather, then: impl IntoIterator<Item = Seen>) -> Vec<Violation> {
        let seen = [changed("a", 1), changed("b", 2)].into_iter().chain(then);
        let records: Vec<_> = seen.map(|seen| Record { at: ACKNOWLEDGED, client: 0, seen }).collect();
        let mut report = Report::default();
        LiveSettings::default().judge(&records, &weather, &mut report);
        report.violations.into_keys().collect()
    }

    fn found_in_calm(then: impl IntoIterator<Item = Seen>) -> Vec<Violation> {
        found(Weather::default(), then)
    }

    #[test]
    fn a_change_that_is_lost_doubled_unasked_or_refused_and_a_gap_are_caught() {
        assert_eq!(found_in_calm([changed("a", 1), audited(&[(1, "a"), (2, "b")], [2, 2])]), []);
        assert_eq!(found_in_calm([audited(&[(1, "a")], [1, 1])]), [SettingChangeLost]);
        assert_eq!(found_in_calm([audited(&[(1, "b"), (2, "a")], [2, 2])]), [SettingChangeLost]);
        assert_eq!(found_in_calm([changed("a", 3)]), [SettingChangeDoubled]);
        assert_eq!(found_in_calm([audited(&[(1, "a"), (2, "b"), (3, "a")], [3, 3])]), [SettingChangeDoubled]);

        let with_third = |version| audited(&[(1, "a"), (2, "b"), (version, "c")], [version; 2]);
        let third = |reply| Seen::SettingChanged { word: "c".into(), reply };
        assert_eq!(found_in_calm([with_third(3)]), [SettingChangeDoubled]);
        assert_eq!(found_in_calm([third(Value::Null), with_third(3)]), []);
        assert_eq!(found_in_calm([third(json!({"error": {"code": "internal"}}))]), [WronglyRefused]);
        assert_eq!(found_in_calm([changed("c", 4), with_third(4)]), [SettingVersionSkipped]);
    }

    #[test]
    fn a_node_that_is_behind_is_caught_unless_a_fault_explains_it() {
        let fault = || vec![ACKNOWLEDGED + 100..=ACKNOWLEDGED + 200];
        let started =
            |node| Weather { starts: vec![(node, ACKNOWLEDGED + 200)], other_faults: fault(), ..Weather::default() };
        assert_eq!(found_in_calm([behind(1000)]), []);
        assert_eq!(found_in_calm([behind(RECOVERY_MS)]), [StaleSettings]);
        assert_eq!(found(started(1), [behind(RECOVERY_MS)]), []);
        assert_eq!(found(started(0), [behind(300)]), [StaleSettings]);

        let without_database = || Weather { database_away: fault(), ..started(0) };
        assert_eq!(found(without_database(), [behind(300)]), []);
        let history = [(1, "a"), (2, "b")];
        assert_eq!(found(without_database(), [audited(&history, [2, 2]), behind(300)]), [StaleSettings]);
        assert_eq!(found(without_database(), [audited(&history, [2, 1])]), [StaleSettings]);
    }
}
