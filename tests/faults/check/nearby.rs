//! At an audit, a search finds each connected player at the location that they set last, and nobody else.

use std::collections::HashMap;

use super::{Losses, Report, Violation::*};
use crate::record::{Record, Seen, Time, Weather, items, text};
use crate::walker::WALKERS;

/// By client.
#[derive(Default)]
pub struct Nearby(HashMap<usize, Walker>);

/// A location is its distance from the searcher.
#[derive(Default)]
struct Walker {
    user: String,
    node: usize,
    is_connected: bool,
    location: Option<f64>,
    asked: Time,
    /// Requests of this round that were not acknowledged. A fault may have held one up until after a later one.
    in_doubt: Vec<Option<f64>>,
}

impl Nearby {
    /// One round's records, with the survey's search.
    pub fn judge(&mut self, records: &[Record], weather: &Weather, losses: &Losses, report: &mut Report) {
        self.0.values_mut().for_each(|walker| walker.in_doubt.clear());
        for record in records {
            if WALKERS.contains(&record.client) {
                self.0.entry(record.client).or_default().follow(record);
            } else if let Some((_, found)) = record.ok("user.nearby") {
                for walker in self.0.values() {
                    let own = items(&found["users"]).iter().filter(|user| user["id"] == walker.user);
                    let distances: Vec<_> = own.filter_map(|user| user["distance"].as_f64()).collect();
                    walker.compare(record, &distances, weather, losses, report);
                }
            }
        }
    }
}

impl Walker {
    fn follow(&mut self, record: &Record) {
        if let Some((_, welcome)) = record.ok("hello") {
            (self.user, self.is_connected) = (text(&welcome["user"]["id"]).into(), true);
        } else if record.ok("location.set").is_some() {
            self.location = self.in_doubt.pop().flatten();
        } else if let Seen::Opened { node } = record.seen {
            self.node = node;
        } else if let Seen::Closed(_) = record.seen {
            self.is_connected = false;
        } else if let Seen::Asked(request) = &record.seen
            && request["op"] == "location.set"
        {
            self.asked = record.at;
            self.in_doubt.push(request["location"]["x"].as_f64());
        }
    }

    fn compare(&self, record: &Record, distances: &[f64], weather: &Weather, losses: &Losses, report: &mut Report) {
        let (found, owed) = (distances.first().copied(), self.location.filter(|_| self.is_connected));
        if distances.len() > 1 {
            report.violation(WronglyFound, record, format!("{} is at {distances:?}", self.user));
        } else if found == owed {
            report.count(match (owed, self.is_connected) {
                (Some(_), _) => "players found nearby",
                (None, true) => "cleared locations not found",
                (None, false) => "offline players not found",
            });
        } else if self.is_connected && (losses.since(self.asked) || self.in_doubt.contains(&found)) {
            report.count("locations at risk or in doubt that differed");
        } else if found.is_none() && self.may_have_timed_out(weather) {
            report.count("locations that ended on a node that was cut off");
        } else {
            let detail = format!("{} is at {found:?}, not {owed:?} as set at {}", self.user, self.asked);
            report.violation(if found.is_some() { WronglyFound } else { NotFoundNearby }, record, detail);
        }
    }

    /// The players of a node that is paused or cut off from Redis go offline, though their sockets stay open.
    fn may_have_timed_out(&self, weather: &Weather) -> bool {
        let mut struck = weather.cut_from_redis.iter().chain(&weather.cut_from_clients);
        self.asked < weather.cleared && struck.any(|node| *node == self.node)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::check::Violation;
    use crate::walker::spot;

    fn answered(request: Value, ok: Value) -> Seen {
        Seen::Answered { request, reply: json!({"ok": ok}) }
    }

    fn set(location: Value) -> Vec<Seen> {
        let request = json!({"op": "location.set", "location": location});
        vec![Seen::Asked(request.clone()), answered(request, json!({}))]
    }

    /// Ann sets her location to 5 and sees `then`, all at the time 1. A search finds her at `distances`.
    fn found(then: Vec<Seen>, distances: &[u64], last_loss: Time) -> Vec<Violation> {
        let hello = answered(json!({"op": "hello"}), json!({"user": {"id": "ann"}}));
        let seen = [hello].into_iter().chain(set(spot(5))).chain(then);
        let mut records: Vec<_> = seen.map(|seen| Record { at: 1, client: WALKERS.start, seen }).collect();
        let users: Vec<_> = distances.iter().map(|distance| json!({"id": "ann", "distance": distance})).collect();
        records.push(Record {
            at: 2,
            client: 0,
            seen: answered(json!({"op": "user.nearby"}), json!({"users": users})),
        });
        let mut report = Report::default();
        Nearby::default().judge(&records, &Weather::default(), &Losses(last_loss), &mut report);
        report.violations.into_keys().collect()
    }

    #[test]
    fn a_player_who_is_missing_misplaced_or_found_after_clearing_or_leaving_is_caught() {
        assert_eq!(found(vec![], &[5], 0), []);
        assert_eq!(found(vec![], &[], 0), [NotFoundNearby]);
        assert_eq!(found(vec![], &[5, 5], 0), [WronglyFound]);
        assert_eq!(found(set(spot(6)), &[5], 0), [WronglyFound]);
        assert_eq!(found(set(Value::Null), &[5], 0), [WronglyFound]);
        assert_eq!(found(vec![Seen::Closed("cut off".into())], &[5], 0), [WronglyFound]);
    }

    #[test]
    fn a_loss_or_an_unanswered_request_excuses_only_a_connected_player() {
        let unanswered = || vec![set(spot(6)).remove(0)];

        assert_eq!(found(vec![], &[], 1), []);
        assert_eq!(found(unanswered(), &[6], 0), []);
        assert_eq!(found(unanswered(), &[7], 0), [WronglyFound]);
        assert_eq!(found(vec![Seen::Closed("cut off".into())], &[5], 1), [WronglyFound]);
    }
}
