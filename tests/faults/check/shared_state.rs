//! A room's shared state: versions rise, copies agree, and each compare-and-set increment counts once.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use super::{RECOVERY_MS, Report, Violation::*, is_audit};
use crate::gamer::{GAMERS, user};
use crate::record::{Record, Seen, Time, Weather, apply_update, overlap, text};

#[derive(Default)]
pub struct SharedState {
    losses: Vec<RangeInclusive<Time>>,
    clients: HashMap<usize, Client>,
    rooms: HashMap<String, Room>,
}

#[derive(Default)]
struct Client {
    room: String,
    /// None until the first update in this seat and on this connection.
    version: Option<u64>,
    copy: Map<String, Value>,
    asked: Time,
}

#[derive(Default)]
struct Room {
    /// The values that each version was first seen with, and when.
    versions: HashMap<u64, (Time, Map<String, Value>)>,
    /// By user and then by nonce: when each increment that may have counted was first asked for.
    attempts: HashMap<String, HashMap<String, Time>>,
    /// The totals of the acknowledged increments that Redis was not free to lose, and when they were acknowledged.
    kept: HashMap<u64, Time>,
}

impl SharedState {
    pub fn judge(&mut self, records: &[Record], weather: &Weather, report: &mut Report) {
        self.losses.extend(weather.losses.iter().cloned());
        let mut audited = HashSet::new();
        for record in records {
            let client = self.clients.entry(record.client).or_default();
            if let Some(room) = record.shown_room().map(|room| text(&room["id"]))
                && (room != client.room || record.ok("hello").is_some())
            {
                *client = Client { room: room.into(), ..Client::default() };
            }
            match &record.seen {
                Seen::Audit(()) if is_audit(record, weather) => drop(audited.insert(record.client)),
                Seen::Asked(request) => {
                    client.asked = record.at;
                    if request["op"] == "shared.set" {
                        let room = self.rooms.entry(text(&request["room"]).into()).or_default();
                        let attempts = room.attempts.entry(user(record.client)).or_default();
                        attempts.entry(text(&request["nonce"]).into()).or_insert(record.at);
                    }
                }
                Seen::Answered { request, reply } if request["op"] == "shared.set" => {
                    self.settle(record, request, reply, report);
                }
                Seen::Told(update) if update["ev"] == "shared.update" => self.update(record, update, report),
                _ => {}
            }
            if let Some((_, state)) = record.ok("shared.get") {
                self.read(record, state, audited.contains(&record.client), report);
            }
        }
    }

    fn is_at_risk(&self, time: RangeInclusive<Time>) -> bool {
        self.losses.iter().any(|loss| overlap(loss, &time))
    }

    fn settle(&mut self, record: &Record, request: &Value, reply: &Value, report: &mut Report) {
        let (id, user, nonce) = (text(&request["room"]), user(record.client), text(&request["nonce"]));
        let asked = self.rooms[id].attempts[&user][nonce];
        // After a rollback, a refused attempt that was held up on its way may fit again.
        let (is_at_risk, may_fit_again) = (self.is_at_risk(asked..=record.at), self.is_at_risk(asked..=Time::MAX));
        let (room, total) = (self.rooms.get_mut(id).unwrap(), count(&request["values"]["total"]));
        if reply["ok"].is_object() {
            report.count("increments acknowledged");
            if !is_at_risk && let Some(earlier) = room.kept.insert(total, record.at) {
                report.violation(IncrementLost, record, format!("{total} was also acknowledged at {earlier}"));
            }
        } else if reply["error"]["reason"] == "shared_changed" && !may_fit_again {
            room.attempts.entry(user).or_default().remove(nonce);
        }
    }

    fn update(&mut self, record: &Record, update: &Value, report: &mut Report) {
        let client = self.clients.get_mut(&record.client).unwrap();
        let version = count(&update["version"]);
        let follows = client.version.replace(version).map_or(update["whole"] == true, |earlier| earlier < version);
        if !follows || update["room"] != client.room {
            report.violation(SharedOutOfOrder, record, format!("in {:?}: {update}", client.room));
        }
        apply_update(&mut client.copy, update);
        let copy = client.copy.clone();
        self.check_values(record, version, copy, report);
    }

    fn read(&mut self, record: &Record, state: &Value, is_audit: bool, report: &mut Report) {
        let (client, values) =
            (&self.clients[&record.client], state["values"].as_object().cloned().unwrap_or_default());
        // The reply can come before the news of a seat that the client had thought refused.
        let Some(room) = self.rooms.get(&client.room) else { return };
        if is_audit {
            report.count("copies of shared state compared");
            if client.copy != values {
                report.violation(SharedDiffers, record, format!("has {:?}, not {state}", client.copy));
            }
        }
        let owed = room.kept.iter().filter(|(_, at)| **at < client.asked).map(|(total, _)| *total).max();
        // A primary that has been replaced may still answer.
        if owed > Some(count(&state["values"]["total"])) && !self.is_at_risk(client.asked..=record.at) {
            report.violation(IncrementLost, record, format!("{owed:?} was acknowledged before {state}"));
        }
        for (user, attempts) in &room.attempts {
            if count(&state["values"][user]) > attempts.len() as u64 {
                report.violation(IncrementDoubled, record, format!("{user} made {} in {state}", attempts.len()));
            }
        }
        self.check_values(record, count(&state["version"]), values, report);
    }

    /// Every increment leaves the total at the sum of the users' counts, and a version has one set of values.
    fn check_values(&mut self, record: &Record, version: u64, values: Map<String, Value>, report: &mut Report) {
        let of = |key: &str| values.get(key).map_or(0, count);
        let total = of("total");
        if total != GAMERS.map(|client| of(&user(client))).sum::<u64>()
            || values.contains_key("odd") != (total % 2 == 1)
        {
            report.violation(SharedDiffers, record, format!("no increments lead to {values:?}"));
        }
        let room = self.rooms.entry(self.clients[&record.client].room.clone()).or_default();
        let (at, first) = room.versions.entry(version).or_insert_with(|| (record.at, values.clone())).clone();
        // Two primaries can give out the same version.
        if first != values && !self.is_at_risk(at.saturating_sub(RECOVERY_MS)..=at) {
            report.violation(SharedDiffers, record, format!("version {version} has both {first:?} and {values:?}"));
        }
    }
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::{Violation, story::*};
    use super::*;

    /// The state after g0 has made all of the increments.
    fn values(total: u64) -> Value {
        if total % 2 == 1 {
            json!({"total": total, "g0": total, "odd": true})
        } else {
            json!({"total": total, "g0": total})
        }
    }

    fn set(nonce: &str, total: u64, reply: Value) -> Vec<(usize, Seen)> {
        let request = json!({"op": "shared.set", "room": "arena", "nonce": nonce, "values": values(total)});
        vec![(0, Seen::Asked(request.clone())), (0, Seen::Answered { request, reply })]
    }

    fn get(version: u64, total: u64) -> Vec<(usize, Seen)> {
        let request = json!({"op": "shared.get"});
        vec![
            (1, Seen::Asked(request.clone())),
            answered(1, request, json!({"version": version, "values": values(total)})),
        ]
    }

    fn update(version: u64, total: u64, whole: bool) -> Vec<(usize, Seen)> {
        let event = json!({"ev": "shared.update", "room": "arena", "version": version, "values": values(total), "whole": whole});
        vec![(1, Seen::Told(event))]
    }

    /// g0 has made two increments.
    fn found<const N: usize>(weather: &Weather, then: [Vec<(usize, Seen)>; N]) -> Vec<Violation> {
        let steps = [set("a", 1, json!({"ok": {}})), set("b", 2, json!({"ok": {}}))].into_iter().chain(then);
        let mut report = Report::default();
        SharedState::default().judge(&in_a_match(steps.flatten()), weather, &mut report);
        report.violations.into_keys().collect()
    }

    #[test]
    fn shared_state_that_goes_back_or_stays_behind_is_caught() {
        let (calm, audit) = (&Weather::default(), || vec![(1, Seen::Audit(()))]);
        assert_eq!(found(calm, [update(1, 1, true), update(2, 2, true), audit(), get(2, 2)]), []);
        assert_eq!(found(calm, [update(2, 2, true), update(1, 1, true)]), [SharedOutOfOrder]);
        assert_eq!(found(calm, [update(1, 1, false)]), [SharedOutOfOrder]);
        assert_eq!(found(calm, [update(1, 1, true), audit(), get(2, 2)]), [SharedDiffers]);
        assert_eq!(found(calm, [update(2, 1, true), get(2, 2)]), [SharedDiffers]);
        // This change fails to delete `odd`.
        assert_eq!(found(calm, [update(1, 1, true), update(2, 2, false)]), [SharedDiffers]);
    }

    #[test]
    fn increments_that_are_lost_or_doubled_are_caught_unless_redis_was_free_to_lose_them() {
        let (calm, wiped) = (&Weather::default(), &Weather { losses: vec![0..=Time::MAX], ..Weather::default() });
        let refusal = || json!({"error": {"reason": "shared_changed"}});
        for (weather, lost, doubled) in [(calm, &[IncrementLost][..], &[IncrementDoubled][..]), (wiped, &[], &[])] {
            assert_eq!(found(weather, [get(1, 1)]), lost);
            assert_eq!(found(weather, [set("c", 2, json!({"ok": {}}))]), lost);
            assert_eq!(found(weather, [set("c", 3, refusal()), get(3, 3)]), doubled);
        }
    }
}
