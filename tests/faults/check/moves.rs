//! Each sender's moves reach each listener in order and once, or a gap comes first. Nobody else gets them.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::{Report, Violation::*};
use crate::gamer::{GAMERS, group, user};
use crate::record::{Move, Record, Seen, Time, To, items, text};

#[derive(Default)]
pub struct Moves {
    states: States,
    /// By sender, and then by number.
    sent: HashMap<String, Vec<Sent>>,
    clients: HashMap<usize, Client>,
}

/// Every state of a room that anybody was shown, and when it first was. By room, and then by version.
#[derive(Default)]
struct States(HashMap<String, BTreeMap<u64, (Time, Value)>>);

struct Sent {
    at: Time,
    what: Move,
    seat: Seat,
}

/// A seat as its client knows it.
#[derive(Clone, Default)]
struct Seat {
    /// Empty if there is none.
    room: String,
    /// The first and the latest version of the room that it was shown in this seat.
    since: u64,
    version: u64,
    /// Counts the client's seats. A crash of Redis can bring back one that it had left, with the same version.
    number: usize,
}

#[derive(Default)]
struct Client {
    seat: Seat,
    welcomed: Time,
    /// By sender: the number of the latest move, and the time of the latest gap.
    heard: HashMap<String, usize>,
    gaps: HashMap<String, Time>,
    /// The senders for whom a gap has come since their latest move.
    excused: HashSet<String>,
}

impl Moves {
    pub fn judge(&mut self, records: &[Record], report: &mut Report) {
        // A node can act on a state before any client is shown it.
        records.iter().for_each(|record| self.states.learn(record));
        for record in records {
            let client = self.clients.entry(record.client).or_default();
            client.follow(record, report);
            if let Seen::Moved(what) = &record.seen {
                let sent = Sent { at: record.at, what: what.clone(), seat: client.seat.clone() };
                self.sent.entry(user(record.client)).or_default().push(sent);
            } else if let Some(message) = record.event("relay.message") {
                self.hear(record, message, report);
            } else if let Seen::Audit(()) = record.seen {
                self.check_last_moves(record, report);
            }
        }
    }

    fn hear(&mut self, record: &Record, message: &Value, report: &mut Report) {
        report.count("moves delivered");
        let (from, listener) = (text(&message["from"]), user(record.client));
        let all = self.sent.get(from).map_or(&[][..], Vec::as_slice);
        let Some(sent) = all.iter().rfind(|sent| sent.what.is_in(message)) else {
            return report.violation(MoveMisdelivered, record, format!("nobody sent {message}"));
        };
        let client = self.clients.get_mut(&record.client).unwrap();
        let (number, seat) = (sent.what.number, &client.seat);
        let (previous, is_excused) = (client.heard.insert(from.into(), number), client.excused.remove(from));
        if seat.room != sent.seat.room && !seat.room.is_empty() && group(record.client).any(|one| user(one) == from) {
            // A join that had seemed to fail has moved the sender, who is about to be told.
            return;
        }
        let states = self.states.during(sent, record.at);
        if !may_reach(sent, from, &listener, &states) {
            return report.violation(MoveMisdelivered, record, format!("{message} was for {:?}", sent.what.to));
        }
        // Nothing is promised from one seat to the next, of either user.
        let is_in_both_seats = |other: &Sent| other.seat.number == sent.seat.number && seat.was_shown_to(other);
        if is_excused || !is_in_both_seats(sent) {
            return;
        }
        let is_owed = |other: &&Sent| {
            is_in_both_seats(other) && must_reach(other, from, &listener, &self.states.during(other, record.at))
        };
        if let Some(previous) = previous.filter(|&previous| previous >= number && is_in_both_seats(&all[previous])) {
            report.violation(MoveOutOfOrder, record, format!("{message} came after move {previous}"));
        } else if let Some(missed) = all[..number].iter().skip(previous.map_or(0, |it| it + 1)).find(is_owed) {
            report.violation(MoveLost, record, format!("{message} came without {:?} of {}", missed.what, missed.at));
        }
    }

    /// A listener who hears nothing more sees no break in the order. So a last move is sent when all is well.
    fn check_last_moves(&self, record: &Record, report: &mut Report) {
        let (client, listener) = (&self.clients[&record.client], user(record.client));
        for (from, sent) in self.sent.iter().filter_map(|(from, all)| Some((from, all.last()?))) {
            if !sent.what.is_last || sent.at <= client.welcomed || !client.seat.was_shown_to(sent) {
                continue;
            }
            let states = self.states.during(sent, record.at);
            let is_connected = |room: &&Value| seat_of(room, &listener).is_some_and(|seat| seat["connected"] == true);
            if !must_reach(sent, from, &listener, &states) || !states.iter().all(is_connected) {
                continue;
            }
            report.count("last moves awaited");
            if client.heard.get(from) != Some(&sent.what.number) && client.gaps.get(from) < Some(&sent.at) {
                report.violation(MoveLost, record, format!("{from}'s {:?} of {} never came", sent.what, sent.at));
            }
        }
    }
}

impl Client {
    fn follow(&mut self, record: &Record, report: &mut Report) {
        if let Some(room) = record.shown_room() {
            let (id, version) = (text(&room["id"]), room["version"].as_u64().unwrap_or(0));
            if id != self.seat.room {
                self.seat = Seat { room: id.into(), since: version, version, number: self.seat.number + 1 };
            }
            self.seat.version = version;
        }
        if let Seen::Opened { .. } = record.seen {
            self.excused.clear();
        } else if record.ok("hello").is_some() {
            self.welcomed = record.at;
        } else if let Some(gap) = record.event("relay.gap") {
            report.count("gaps in moves");
            for sender in GAMERS.map(user).filter(|sender| gap["from"].is_null() || gap["from"] == *sender) {
                self.gaps.insert(sender.clone(), record.at);
                self.excused.insert(sender);
            }
        }
    }
}

impl Seat {
    /// Whether the sender knew of this seat, which is when its moves must begin.
    fn was_shown_to(&self, sent: &Sent) -> bool {
        self.room == sent.seat.room && self.since <= sent.seat.version
    }
}

impl States {
    fn learn(&mut self, record: &Record) {
        if let Some(room) = record.shown_room()
            && let Some(version) = room["version"].as_u64()
        {
            let versions = self.0.entry(text(&room["id"]).into()).or_default();
            versions.entry(version).or_insert_with(|| (record.at, room.clone()));
        }
    }

    /// The states by which a node may have judged a move: from its sender's, to the first that was made after `end`.
    /// A version is no less than the time at which it was made, and can be shown well after an earlier one.
    fn during(&self, sent: &Sent, end: Time) -> Vec<&Value> {
        let versions = self.0.get(&sent.seat.room).into_iter().flat_map(|all| all.range(sent.seat.version..));
        let states: Vec<_> = versions.collect();
        let made = states.iter().rposition(|(version, (at, _))| end >= *at.min(version)).map_or(0, |index| index + 1);
        states.into_iter().take(made + 1).map(|(_, (_, room))| room).collect()
    }
}

fn member<'a>(room: &'a Value, user: &str) -> Option<&'a Value> {
    items(&room["members"]).iter().find(|member| member["id"] == user)
}

fn seat_of<'a>(room: &'a Value, user: &str) -> Option<&'a Value> {
    member(room, user).or_else(|| items(&room["spectators"]).iter().find(|seat| seat["id"] == user))
}

/// Each user comes with the state of the room that their own node has.
fn reaches(to: &To, (from, at_sender): (&str, &Value), (listener, at_listener): (&str, &Value)) -> bool {
    let Some(sender) = member(at_sender, from) else { return false };
    match (to, member(at_listener, listener)) {
        (To::Others, _) => listener != from && seat_of(at_listener, listener).is_some(),
        (_, None) => false,
        (To::Host, _) => at_sender["host"] == listener,
        (To::Team, Some(seat)) => listener != from && seat["team"] == sender["team"],
        (To::Named(users), _) => users.iter().any(|user| user == listener),
    }
}

fn must_reach(sent: &Sent, from: &str, listener: &str, states: &[&Value]) -> bool {
    let pairs = || states.iter().flat_map(|one| states.iter().map(move |other| (*one, *other)));
    pairs().all(|(one, other)| reaches(&sent.what.to, (from, one), (listener, other)))
}

fn may_reach(sent: &Sent, from: &str, listener: &str, states: &[&Value]) -> bool {
    // States are merged, so between two hosts there may have been one whom nobody saw.
    let has_new_host = states.windows(2).any(|pair| pair[0]["host"] != pair[1]["host"]);
    let any_member = To::Named(vec![listener.into()]);
    let to = if has_new_host && matches!(sent.what.to, To::Host) { &any_member } else { &sent.what.to };
    states.iter().any(|one| states.iter().any(|other| reaches(to, (from, one), (listener, other))))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::{Violation, story::*};
    use super::*;

    fn send(number: usize, to: To) -> (usize, Seen) {
        (0, Seen::Moved(Move { number, to, is_binary: false, is_last: false }))
    }

    fn hear(gamer: usize, number: usize) -> (usize, Seen) {
        (gamer, Seen::Told(json!({"ev": "relay.message", "from": "g0", "data": number})))
    }

    fn gap(gamer: usize, from: Option<&str>) -> (usize, Seen) {
        (gamer, Seen::Told(json!({"ev": "relay.gap", "from": from})))
    }

    /// g0 has sent moves 0 to 2 to the others, 3 to the team, 4 to the host, and 5 to g2 and the spectator.
    fn found(then: impl IntoIterator<Item = (usize, Seen)>) -> Vec<Violation> {
        let audiences =
            [To::Others, To::Others, To::Others, To::Team, To::Host, To::Named(vec!["g2".into(), "g4".into()])];
        let moves = audiences.into_iter().enumerate().map(|(number, to)| send(number, to));
        let mut report = Report::default();
        Moves::default().judge(&in_a_match(moves.chain(then)), &mut report);
        report.violations.into_keys().collect()
    }

    #[test]
    fn moves_that_are_lost_repeated_or_swapped_with_no_gap_for_their_sender_are_caught() {
        assert_eq!(found([hear(2, 0), hear(2, 1), hear(2, 2), hear(2, 5)]), []);
        assert_eq!(found([hear(2, 0), gap(2, None), hear(2, 2), gap(2, Some("g0")), hear(2, 1)]), []);
        assert_eq!(found([hear(2, 1)]), [MoveLost]);
        assert_eq!(found([hear(2, 0), gap(2, Some("g1")), hear(2, 2)]), [MoveLost]);
        assert_eq!(found([gap(2, None), hear(2, 0), hear(2, 2)]), [MoveLost]);
        assert_eq!(found([hear(2, 0), hear(2, 0)]), [MoveOutOfOrder]);
        assert_eq!(found([gap(2, None), hear(2, 1), hear(2, 0)]), [MoveOutOfOrder]);

        let last = || (0, Seen::Moved(Move { number: 6, to: To::Others, is_binary: false, is_last: true }));
        assert_eq!(found([last(), gap(2, None), (2, Seen::Audit(()))]), []);
        assert_eq!(found([gap(2, None), last(), (2, Seen::Audit(()))]), [MoveLost]);
    }

    #[test]
    fn a_move_may_be_judged_by_every_state_that_was_made_before_it_arrived() {
        let shown_at = [(75, 92), (77, 102), (89, 219), (371, 389), (400, 410)];
        let versions = shown_at.map(|(version, at)| (version, (at, json!(version))));
        let states = States([("room".into(), versions.into())].into());
        let seat = Seat { room: "room".into(), since: 75, version: 75, number: 1 };
        let sent = Sent { at: 92, what: Move { number: 0, to: To::Host, is_binary: false, is_last: false }, seat };

        assert_eq!(json!(states.during(&sent, 100)), json!([75, 77, 89, 371]));
    }

    #[test]
    fn moves_that_reach_the_wrong_player_are_caught() {
        for (gamer, number) in [(4, 2), (1, 3), (3, 4), (2, 5)] {
            assert_eq!(found([gap(gamer, None), hear(gamer, number)]), []);
        }
        for (gamer, number) in [(0, 2), (5, 2), (2, 3), (4, 3), (1, 4), (4, 4), (1, 5), (4, 5), (1, 9)] {
            assert_eq!(found([gap(gamer, None), hear(gamer, number)]), [MoveMisdelivered], "g{gamer}, move {number}");
        }
    }
}
