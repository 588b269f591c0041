//! Each finished match moves its players' ratings once. A loss may undo a match, but never excuses counting one twice.
//!
//! Each audit is compared with the one before, so that a match which was lost cannot hide one that counts twice later.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use serde_json::Value;

use super::{Report, Violation::*, is_audit};
use crate::ranked::{INITIAL_RATING, user};
use crate::record::{Record, Seen, Time, Weather, items, overlap, text};

#[derive(Default)]
pub struct Ratings {
    /// By match.
    finishes: HashMap<String, Finish>,
    /// By match, the `ratings` of its `match.result`.
    shown: HashMap<String, Value>,
    /// By user: their rating at the last audit, and the matches that a server has tried to finish since.
    audited: HashMap<String, Audited>,
    played: HashMap<String, HashSet<String>>,
    /// When Redis was free to lose writes, and the parts of those times in which SQL may not have got them.
    losses: Vec<RangeInclusive<Time>>,
    at_risk: Vec<RangeInclusive<Time>>,
}

/// A loss can reopen a match, which its server then finishes again. This covers all of those calls.
struct Finish {
    asked: Time,
    answered: Option<Time>,
    is_taken: bool,
}

#[derive(Clone, Copy)]
struct Audited {
    at: Time,
    rating: i64,
    matches: u64,
    /// The last time at which it may have been written.
    changed: Time,
    /// The matches in doubt that it lacked. A result that waits in Redis may still bring them.
    lacked: u64,
}

const NEW_PLAYER: Audited = Audited { at: 0, rating: INITIAL_RATING, matches: 0, changed: 0, lacked: 0 };

impl Ratings {
    pub fn judge(&mut self, records: &[Record], weather: &Weather, has_database: bool, report: &mut Report) {
        self.losses.extend(weather.losses.iter().cloned());
        self.at_risk.extend(if has_database { weather.losses_with_database() } else { weather.losses.clone() });
        let mut audits = HashMap::new();
        for record in records {
            self.follow(record, report);
            if is_audit(record, weather) {
                audits.insert(record.client, record.at);
            } else if let (Some((_, found)), Some(&began)) = (record.ok("rating.get"), audits.get(&record.client)) {
                self.audit(record, began, &found["ratings"][user(record.client)], report);
            }
        }
    }

    fn follow(&mut self, record: &Record, report: &mut Report) {
        match &record.seen {
            Seen::Asked(request) if request["op"] == "finish" => {
                let id = text(&request["body"]["match"]);
                let first = Finish { asked: record.at, answered: None, is_taken: false };
                self.finishes.entry(id.into()).or_insert(first).answered = None;
                for player in items(&request["players"]) {
                    self.played.entry(text(player).into()).or_default().insert(id.into());
                }
            }
            Seen::Answered { request, reply } if request["op"] == "finish" => {
                let finish = self.finishes.get_mut(text(&request["body"]["match"])).unwrap();
                finish.answered = Some(record.at);
                finish.is_taken |= reply["ok"].is_object();
                let life = request["since"].as_u64().unwrap_or(0)..=record.at;
                if reply["ok"].is_null() && !self.losses.iter().any(|loss| overlap(loss, &life)) {
                    report.violation(ResultLost, record, format!("{request} got {reply}"));
                }
            }
            Seen::Told(event) if event["ev"] == "match.result" && event["ratings"].is_object() => {
                self.shown.insert(text(&event["match"]).into(), event["ratings"].clone());
            }
            _ => {}
        }
    }

    fn audit(&mut self, record: &Record, began: Time, found: &Value, report: &mut Report) {
        let me = user(record.client);
        let (last, played) =
            (*self.audited.get(&me).unwrap_or(&NEW_PLAYER), &*self.played.entry(me.clone()).or_default());
        let finishes: Vec<_> = played.iter().map(|id| &self.finishes[id]).collect();
        let settled = finishes.iter().map(|finish| finish.answered.unwrap_or(Time::MAX)).fold(last.changed, Time::max);
        if settled >= began {
            // A match ended during the audit, so these are left to the next.
            return;
        }
        let is_safe = |finish: &Finish| {
            let took = finish.asked..=finish.answered.unwrap_or(Time::MAX);
            finish.is_taken && !self.at_risk.iter().any(|risk| overlap(risk, &took))
        };
        let (tried, safe) = (finishes.len() as u64, finishes.iter().filter(|finish| is_safe(finish)).count() as u64);
        let may_have_lost_last =
            self.at_risk.iter().any(|risk| *risk.start() <= last.changed && *risk.end() >= last.at);
        let (least, most) =
            (safe + if may_have_lost_last { 0 } else { last.matches }, last.matches + last.lacked + tried);
        let (rating, matches) = (found["rating"].as_i64().unwrap_or(0), found["matches"].as_u64().unwrap_or(0));

        report.count("ratings audited");
        let detail = format!("{found}, from {} after {} matches, with {played:?} since", last.rating, last.matches);
        let moved = |id: &String| {
            let change = &self.shown.get(id)?[&me];
            Some(change["after"].as_i64()? - change["before"].as_i64()?)
        };
        if matches > most {
            report.violation(RatedTwice, record, detail);
        } else if matches < least {
            report.violation(RatingLost, record, detail);
        } else if let Some(moved) = played.iter().map(moved).sum::<Option<i64>>()
            && least == most
            && self.losses.iter().all(|loss| *loss.end() < last.at)
        {
            report.count("ratings traced through their matches");
            // Each number on the wire is rounded.
            if rating.abs_diff(last.rating + moved) > tried + 1 {
                report.violation(WrongRating, record, format!("{detail}, which moved it by {moved}"));
            }
        }
        let lacked = (last.matches + tried).saturating_sub(matches).min(tried - safe);
        let changed = if safe == tried && last.lacked == 0 { settled } else { record.at };
        self.played.remove(&me);
        self.audited.insert(me, Audited { at: record.at, rating, matches, changed, lacked });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::Violation;
    use super::*;
    use crate::ranked::RANKED;

    type Story = Vec<(Time, Seen)>;

    /// r0 gains 100 points in a match that began a second ago. The call takes 10 ms.
    fn finish(at: Time, reply: Value) -> Story {
        let id = at.to_string();
        let request = json!({"op": "finish", "body": {"match": id}, "players": ["r0"], "since": at - 1000});
        let result = json!({"ev": "match.result", "match": id, "ratings": {"r0": {"before": 1500, "after": 1600}}});
        let answered = Seen::Answered { request: request.clone(), reply };
        vec![(at, Seen::Asked(request)), (at + 10, answered), (at + 10, Seen::Told(result))]
    }

    fn win(at: Time) -> Story {
        finish(at, json!({"ok": {}}))
    }

    fn audit(at: Time, rating: i64, matches: u64) -> Story {
        let reply = json!({"ok": {"ratings": {"r0": {"rating": rating, "matches": matches}}}});
        vec![(at, Seen::Audit(())), (at + 20, Seen::Answered { request: json!({"op": "rating.get"}), reply })]
    }

    fn found<const N: usize>(
        story: [Story; N],
        loss: Option<RangeInclusive<Time>>,
        has_database: bool,
    ) -> Vec<Violation> {
        let record = |(at, seen)| Record { at, client: RANKED.start, seen };
        let mut records: Vec<_> = story.into_iter().flatten().map(record).collect();
        records.sort_by_key(|record| record.at);
        let (weather, mut report) = (Weather { losses: Vec::from_iter(loss), ..Weather::default() }, Report::default());
        Ratings::default().judge(&records, &weather, has_database, &mut report);
        report.violations.into_keys().collect()
    }

    #[test]
    fn a_match_that_counts_twice_is_caught_even_after_a_loss() {
        assert_eq!(found([win(2000), audit(9000, 1601, 1)], None, false), []);
        assert_eq!(found([win(2000), audit(9000, 1700, 2)], None, false), [RatedTwice]);
        assert_eq!(found([win(2000), audit(9000, 1700, 1)], None, false), [WrongRating]);
        assert_eq!(found([win(2000), audit(9000, 1700, 2)], Some(0..=3000), false), [RatedTwice]);
    }

    #[test]
    fn a_match_that_does_not_count_is_caught_unless_its_write_was_at_risk() {
        let lost = || [win(2000), audit(9000, 1500, 0)];
        assert_eq!(found(lost(), None, false), [RatingLost]);
        assert_eq!(found(lost(), Some(3000..=5000), false), [RatingLost]);
        assert_eq!(found(lost(), Some(0..=5000), false), []);
        assert_eq!(found(lost(), Some(0..=5000), true), [RatingLost]);
        assert_eq!(found(lost(), Some(0..=3000), true), []);
        assert_eq!(found([win(9000), audit(9005, 1500, 0)], None, false), []);
    }

    #[test]
    fn only_without_a_database_does_a_wipe_excuse_the_loss_of_an_old_rating() {
        let lost = || [win(2000), audit(9000, 1600, 1), audit(20_000, 1500, 0)];
        assert_eq!(found(lost(), Some(0..=10_000), true), [RatingLost]);
        assert_eq!(found(lost(), Some(9500..=10_000), false), [RatingLost]);
        assert_eq!(found(lost(), Some(0..=10_000), false), []);
    }

    #[test]
    fn a_refused_result_is_caught_unless_its_match_was_at_risk() {
        let refused = || [finish(2000, json!({"error": {"code": "not_found"}})), audit(9000, 1500, 0)];
        assert_eq!(found(refused(), None, true), [ResultLost]);
        assert_eq!(found(refused(), Some(0..=1500), true), []);
    }
}
