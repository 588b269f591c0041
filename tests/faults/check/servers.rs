//! Each match gets one server, in its region, and a server has one match at a time. A match ends with `server_lost`
//! when its server stops renewing, and only then.
//!
//! The webhook's events say when a match started and ended. Redis stamps them, so a late delivery does not matter.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde_json::Value;

use super::{RECOVERY_MS, Report, Violation::*, is_audit};
use crate::ranked::TTL_MS;
use crate::record::{Record, Seen, Time, Weather, overlap, text};

/// For a sweep to find a server that has expired, and for the webhook to hear of it.
const LEEWAY_MS: Time = 2500;

#[derive(Default)]
pub struct Servers {
    /// By address.
    servers: HashMap<String, Server>,
    matches: HashMap<String, Match>,
    losses: Vec<RangeInclusive<Time>>,
    /// From each fault of a node, a link or Redis until the deployment must have recovered.
    disturbances: Vec<RangeInclusive<Time>>,
}

#[derive(Default)]
struct Server {
    region: Value,
    /// A call that was acknowledged keeps it in the pool until this time at least.
    expires: Time,
    /// The earlier times in which no such call did.
    lapses: Vec<RangeInclusive<Time>>,
}

#[derive(Default)]
struct Match {
    /// When its room was made.
    created: Time,
    region: Value,
    /// The address of the first server that it was seen to have.
    server: Option<String>,
    started: Option<Time>,
    /// When it first ended, and why.
    ended: Option<(Time, String)>,
    server_died: Option<Time>,
    is_judged: bool,
}

impl Servers {
    pub fn judge(&mut self, records: &[Record], weather: &Weather, report: &mut Report) {
        self.losses.extend(weather.losses.iter().cloned());
        self.disturbances.extend(weather.other_faults.iter().map(|fault| *fault.start()..=fault.end() + RECOVERY_MS));
        let (recovered, mut auditors) = (weather.cleared + RECOVERY_MS, Vec::new());
        for record in records {
            self.follow(record, report);
            if is_audit(record, weather) {
                auditors.push(record.client);
            } else if let Some((_, place)) = record.ok("room.get").filter(|_| auditors.contains(&record.client))
                && place["room"]["state"] == "starting"
                && place["room"]["created"].as_u64() < Some(recovered)
            {
                report.violation(NoServer, record, place.to_string());
            }
        }
        let Some(last) = records.last() else { return };
        let is_due = |one: &Match| match (&one.ended, one.server_died) {
            (Some(_), _) => one.started.is_some(),
            (None, died) => died.is_some_and(|died| died.max(recovered) + TTL_MS + LEEWAY_MS <= last.at),
        };
        let due = self.matches.iter().filter(|(_, one)| !one.is_judged && is_due(one)).map(|(id, _)| id.clone());
        for id in due.collect::<Vec<_>>() {
            report.count("ranked matches traced");
            self.check_server_was_its_own(&id, last, report);
            self.check_ending(&id, last, report);
            self.matches.entry(id).or_default().is_judged = true;
        }
    }

    fn follow(&mut self, record: &Record, report: &mut Report) {
        if let Some((request, answer)) = record.ok("register") {
            let (body, given) = (&request["body"], &answer["match"]);
            let server = self.servers.entry(text(&body["address"]).into()).or_default();
            server.lapses.extend((server.expires <= record.at).then_some(server.expires..=record.at));
            (server.region, server.expires) = (body["region"].clone(), request["asked"].as_u64().unwrap_or(0) + TTL_MS);
            if given.is_object() {
                self.check_server(record, given, text(&body["address"]), report);
                if body["match"].is_string() && body["match"] != given["match"] {
                    report.violation(ServerHasTwoMatches, record, record.to_string());
                }
            }
        } else if let Seen::Died { match_id } = &record.seen {
            self.matches.entry(match_id.clone()).or_default().server_died = Some(record.at);
        } else if let Seen::Told(event) = &record.seen {
            let (data, at) = (&event["data"], event["timestamp"].as_u64().unwrap_or(0));
            if event["type"] == "room.started" {
                self.check_server(record, data, text(&data["address"]), report);
                self.of(data).started.get_or_insert(at);
            } else if event["type"] == "room.finished" && data["late"] != true {
                self.of(data).ended.get_or_insert((at, text(&data["reason"]).into()));
            }
        }
    }

    /// The match that an answer or an event names, beside its room.
    fn of(&mut self, body: &Value) -> &mut Match {
        let (created, region) = (body["room"]["created"].as_u64().unwrap_or(0), body["room"]["meta"]["region"].clone());
        self.matches.entry(text(&body["match"]).into()).or_insert(Match { created, region, ..Match::default() })
    }

    fn was_at_risk(&self, time: RangeInclusive<Time>) -> bool {
        self.losses.iter().any(|loss| overlap(loss, &time))
    }

    /// A match has been seen to have this server.
    fn check_server(&mut self, record: &Record, body: &Value, address: &str, report: &mut Report) {
        let one = self.of(body);
        let (first, region, created) =
            (one.server.get_or_insert(address.into()).clone(), one.region.clone(), one.created);
        if first != address && !self.was_at_risk(created..=record.at) {
            report.violation(MatchHasTwoServers, record, format!("{address}, after {first}: {body}"));
        }
        if self.servers.get(address).is_some_and(|server| server.region != region) {
            report.violation(WrongRegion, record, format!("{address} for {body}"));
        }
    }

    fn check_server_was_its_own(&self, id: &str, last: &Record, report: &mut Report) {
        let own = &self.matches[id];
        let (Some(started), Some((ended, _))) = (own.started, &own.ended) else { return };
        let began_meanwhile = |other: &Match| other.started.is_some_and(|at| (started..*ended).contains(&at));
        for (other_id, other) in self.matches.iter().filter(|(other_id, _)| *other_id != id) {
            if other.server == own.server && began_meanwhile(other) && !self.was_at_risk(own.created..=*ended) {
                let detail = format!("{:?} got {other_id} while it had {id}, from {started} to {ended}", own.server);
                report.violation(ServerHasTwoMatches, last, detail);
            }
        }
    }

    fn check_ending(&self, id: &str, last: &Record, report: &mut Report) {
        let one = &self.matches[id];
        let (ended, reason) = one.ended.as_ref().map_or((last.at, "nothing"), |(at, reason)| (*at, reason.as_str()));
        // The renewal that kept the server in the pool when it got the match can be this much older than the match.
        let may_be_lost = self.was_at_risk(one.created.saturating_sub(TTL_MS)..=ended);
        let life = one.created..=ended;
        let detail = format!("{id} on {:?}, in {life:?}, ended with {reason}", one.server);
        match (one.server_died, reason == "server_lost") {
            (Some(_), true) => report.count("lost servers noticed"),
            (Some(_), false) if !may_be_lost => report.violation(LostServerUnnoticed, last, detail),
            (None, true) => {
                let server = one.server.as_ref().and_then(|address| self.servers.get(address));
                let has_lapsed = server
                    .is_none_or(|server| server.expires <= ended || server.lapses.iter().any(|it| overlap(it, &life)));
                if may_be_lost || has_lapsed && self.disturbances.iter().any(|fault| overlap(fault, &life)) {
                    report.count("healthy servers lost to a fault");
                } else {
                    report.violation(HealthyServerLost, last, detail);
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::Violation;
    use super::*;

    type Step = (Time, Seen);

    /// A match in `eu`, whose room was made at 10 s.
    fn about(id: &str) -> Value {
        json!({"match": id, "room": {"created": 10_000, "meta": {"region": "eu"}}})
    }

    /// A server's call, answered at once. Its address starts with its region.
    fn call(at: Time, address: &str, running: Option<&str>, given: Option<&str>) -> Step {
        let body = json!({"address": address, "region": &address[..2], "match": running});
        let request = json!({"op": "register", "asked": at, "body": body});
        (at, Seen::Answered { request, reply: json!({"ok": {"match": given.map(about)}}) })
    }

    fn event(at: Time, kind: &str, id: &str, field: &str, value: &str) -> Step {
        let mut data = about(id);
        data[field] = value.into();
        (at, Seen::Told(json!({"type": kind, "timestamp": at, "data": data})))
    }

    fn started(at: Time, id: &str, address: &str) -> Step {
        event(at, "room.started", id, "address", address)
    }

    fn ended(at: Time, id: &str, reason: &str) -> Step {
        event(at, "room.finished", id, "reason", reason)
    }

    /// The server `eu1` gets the match `first` at 10.1 s, and then the story goes on.
    fn found(weather: Weather, then: impl IntoIterator<Item = Step>) -> Vec<Violation> {
        let beginning =
            [call(9000, "eu1", None, None), started(10_100, "first", "eu1"), call(10_100, "eu1", None, Some("first"))];
        let records: Vec<_> =
            beginning.into_iter().chain(then).map(|(at, seen)| Record { at, client: 0, seen }).collect();
        let mut report = Report::default();
        Servers::default().judge(&records, &weather, &mut report);
        report.violations.into_keys().collect()
    }

    fn calm() -> Weather {
        Weather::default()
    }

    fn loss(time: RangeInclusive<Time>) -> Weather {
        Weather { losses: vec![time], ..calm() }
    }

    fn fault(time: RangeInclusive<Time>) -> Weather {
        Weather { cleared: *time.end(), other_faults: vec![time], ..calm() }
    }

    #[test]
    fn a_server_with_two_matches_is_caught_unless_the_first_was_at_risk() {
        let second_at = |at| [started(at, "second", "eu1"), ended(12_000, "first", "finished")];
        assert_eq!(found(calm(), second_at(12_000)), []);
        assert_eq!(found(calm(), second_at(11_000)), [ServerHasTwoMatches]);
        assert_eq!(found(loss(0..=9000), second_at(11_000)), [ServerHasTwoMatches]);
        assert_eq!(found(loss(0..=10_500), second_at(11_000)), []);
        assert_eq!(
            found(loss(0..=10_500), [call(11_000, "eu1", Some("first"), Some("second"))]),
            [ServerHasTwoMatches]
        );
    }

    #[test]
    fn a_match_with_two_servers_is_caught_unless_it_was_at_risk() {
        let given_to = |address| [call(11_000, address, None, Some("first"))];
        assert_eq!(found(calm(), given_to("eu1")), []);
        assert_eq!(found(fault(0..=10_500), given_to("eu2")), [MatchHasTwoServers]);
        assert_eq!(found(calm(), [started(11_000, "first", "eu2")]), [MatchHasTwoServers]);
        assert_eq!(found(loss(0..=10_500), given_to("eu2")), []);
    }

    #[test]
    fn a_server_in_another_region_is_caught_even_after_a_loss() {
        assert_eq!(found(loss(0..=10_500), [call(11_000, "us1", None, Some("second"))]), [WrongRegion]);
    }

    #[test]
    fn a_match_that_waits_for_a_server_through_an_audit_is_caught() {
        let audit = |created: Time| {
            let reply = json!({"ok": {"room": {"state": "starting", "created": created}}});
            [(21_000, Seen::Audit(())), (21_000, Seen::Answered { request: json!({"op": "room.get"}), reply })]
        };
        assert_eq!(found(fault(0..=10_000), audit(16_000)), []);
        assert_eq!(found(fault(0..=10_000), audit(14_000)), [NoServer]);
    }

    #[test]
    fn a_match_that_outlives_its_dead_server_is_caught_once_lobbyd_has_had_time() {
        let died_and = |step| [(10_100, Seen::Died { match_id: "first".into() }), step];
        let nothing_until = |at| died_and(call(at, "eu2", None, None));
        assert_eq!(found(calm(), died_and(ended(14_000, "first", "server_lost"))), []);
        assert_eq!(found(calm(), died_and(ended(14_000, "first", "timeout"))), [LostServerUnnoticed]);
        assert_eq!(found(calm(), nothing_until(14_000)), []);
        assert_eq!(found(calm(), nothing_until(16_000)), [LostServerUnnoticed]);
        assert_eq!(found(fault(0..=11_000), nothing_until(16_000)), []);
        assert_eq!(found(fault(0..=11_000), nothing_until(22_000)), [LostServerUnnoticed]);
        assert_eq!(found(loss(0..=11_000), nothing_until(22_000)), []);
    }

    #[test]
    fn a_healthy_server_that_is_given_up_is_caught_unless_a_fault_kept_it_from_renewing() {
        let silent = || [ended(14_000, "first", "server_lost")];
        let renewed_at = |at| [call(at, "eu1", Some("first"), Some("first")), ended(14_000, "first", "server_lost")];
        assert_eq!(found(calm(), silent()), [HealthyServerLost]);
        assert_eq!(found(fault(10_000..=13_000), silent()), []);
        assert_eq!(found(fault(10_000..=13_000), renewed_at(12_000)), [HealthyServerLost]);
        assert_eq!(found(fault(10_000..=13_000), renewed_at(13_500)), []);
        assert_eq!(found(loss(11_000..=13_000), renewed_at(12_000)), []);
    }
}
