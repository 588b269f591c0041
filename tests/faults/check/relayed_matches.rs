//! A relayed match replaces a host who is lost, and its result reaches each of its players.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Losses, RECOVERY_MS, Report, Violation::*, is_audit};
use crate::gamer::user;
use crate::record::{Record, Seen, Time, Weather, items, text};

/// How long a match may keep a host who is gone.
const HOST_MS: Time = 10_000;
/// The same, from the end of a fault of Redis, which the nodes must first get over.
const HOST_AFTER_OUTAGE_MS: Time = RECOVERY_MS + HOST_MS;

#[derive(Default)]
pub struct RelayedMatches {
    /// The room that each client was last shown, or null.
    rooms: HashMap<usize, Value>,
    /// Since when each user has had no connection.
    gone: HashMap<String, Time>,
    /// The users who were cut off as hosts, until somebody is shown their successor.
    lost_hosts: HashSet<String>,
    /// When each match was first seen.
    began: HashMap<String, Time>,
    /// By result, which is unique: the room as its host knew it when they first asked to finish.
    finishing: HashMap<String, Value>,
    /// By user: the matches and their results.
    owed: HashMap<String, Vec<(String, String)>>,
    delivered: HashSet<(String, String, String)>,
}

impl RelayedMatches {
    pub fn judge(&mut self, records: &[Record], weather: &Weather, losses: &Losses, report: &mut Report) {
        let mut audited = HashSet::new();
        for record in records {
            self.follow(record, report);
            if is_audit(record, weather) {
                audited.insert(record.client);
            } else if let Some((_, place)) = record.ok("room.get").filter(|_| audited.contains(&record.client)) {
                self.check_host(record, &place["room"], weather, report);
                self.check_results(record, losses, report);
            }
        }
    }

    fn follow(&mut self, record: &Record, report: &mut Report) {
        let (me, room) = (user(record.client), self.rooms.entry(record.client).or_default());
        if let Some(shown) = record.shown_room() {
            self.gone.remove(&me);
            self.lost_hosts.remove(&me);
            if room["id"] == shown["id"] && room["host"] != shown["host"] && self.lost_hosts.remove(text(&room["host"]))
            {
                report.count("lost hosts replaced");
            }
            self.began.entry(text(&shown["match"]).into()).or_insert(record.at);
            *room = shown.clone();
        }
        match &record.seen {
            Seen::Closed(_) => {
                self.gone.entry(me.clone()).or_insert(record.at);
                self.lost_hosts.extend((room["relay"] == true && room["host"] == me).then_some(me));
            }
            Seen::Asked(request) if request["op"] == "room.finish" => {
                self.finishing.entry(text(&request["result"]).into()).or_insert_with(|| room.clone());
            }
            Seen::Told(event) if event["ev"] == "match.result" => {
                self.delivered.insert((me, text(&event["match"]).into(), text(&event["result"]).into()));
            }
            _ => {}
        }
        if let Some((request, _)) = record.ok("room.finish")
            && let Some((result, room)) = self.finishing.remove_entry(text(&request["result"]))
        {
            for member in items(&room["members"]) {
                let owed = self.owed.entry(text(&member["id"]).into()).or_default();
                owed.push((text(&room["match"]).into(), result.clone()));
            }
        }
    }

    fn check_host(&self, record: &Record, room: &Value, weather: &Weather, report: &mut Report) {
        let is_member = items(&room["members"]).iter().any(|member| member["id"] == user(record.client));
        let Some(gone) = self.gone.get(text(&room["host"])).filter(|_| room["relay"] == true && is_member) else {
            return;
        };
        let links_mended = (!weather.cut_from_redis.is_empty()).then_some(weather.cleared);
        let outages = weather.redis_away.iter().map(|away| *away.end()).chain(links_mended);
        if record.at > outages.map(|end| end + HOST_AFTER_OUTAGE_MS).fold(gone + HOST_MS, Time::max) {
            report.violation(HostNotReplaced, record, format!("the host has been gone since {gone}: {room}"));
        }
    }

    /// A player who misses an audit is owed their results at the next.
    fn check_results(&mut self, record: &Record, losses: &Losses, report: &mut Report) {
        let me = user(record.client);
        for (id, result) in self.owed.remove(&me).unwrap_or_default() {
            if self.delivered.contains(&(me.clone(), id.clone(), result.clone())) {
                report.count("results that reached a player");
            } else if losses.since(self.began[&id].saturating_sub(RECOVERY_MS)) {
                report.count("players' results lost by Redis");
            } else {
                report.violation(ResultNotDelivered, record, format!("{me} never got {result} of match {id}"));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::{Violation, story::*};
    use super::*;

    /// At the audit g0 asks for the room.
    fn found(losses: Losses, steps: Vec<(usize, Seen)>, host: &str) -> Vec<Violation> {
        let audit = [(0, Seen::Audit(())), answered(0, json!({"op": "room.get"}), json!({"room": room(host)}))];
        let (records, mut report) = (in_a_match(steps.into_iter().chain(audit)), Report::default());
        RelayedMatches::default().judge(&records, &Weather::default(), &losses, &mut report);
        report.violations.into_keys().collect()
    }

    #[test]
    fn a_match_that_keeps_a_lost_host_is_caught() {
        let cut_off = || vec![(3, Seen::Closed("cut off".into()))];
        assert_eq!(found(Losses(0), cut_off(), "g1"), []);
        assert_eq!(found(Losses(0), cut_off(), "g3"), [HostNotReplaced]);
    }

    #[test]
    fn a_result_that_misses_a_player_is_caught_unless_redis_was_free_to_lose_it() {
        let told = |gamer, result| {
            let request = json!({"op": "room.finish", "result": "red"});
            let event = json!({"ev": "match.result", "match": "first", "result": result});
            vec![(3, Seen::Asked(request.clone())), answered(3, request, json!({})), (gamer, Seen::Told(event))]
        };
        assert_eq!(found(Losses(0), told(0, "red"), "g3"), []);
        assert_eq!(found(Losses(0), told(1, "red"), "g3"), [ResultNotDelivered]);
        assert_eq!(found(Losses(0), told(0, "blue"), "g3"), [ResultNotDelivered]);
        assert_eq!(found(Losses(Time::MAX), told(1, "red"), "g3"), []);
    }
}
