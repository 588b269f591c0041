//! No room over its capacity, ever; and at an audit, one seat at most for each user, which they know of.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::{Report, Violation::*};
use crate::player::PLAYERS;
use crate::record::{Record, Seen, items, text};

#[derive(Default)]
pub struct Rooms {
    users: HashMap<usize, String>,
    /// The room that each client was last told of, or null.
    beliefs: HashMap<usize, Value>,
}

impl Rooms {
    pub fn judge(&mut self, records: &[Record], report: &mut Report) {
        let (mut audited, mut found, mut listed) = (HashMap::new(), Vec::new(), Vec::new());
        for record in records {
            rooms_in(record).for_each(|room| check_size(record, room, report));
            self.follow(record, report);
            if let Seen::Audit(()) = record.seen {
                audited.insert(record.client, self.beliefs[&record.client].clone());
            } else if let Some((_, place)) = record.ok("room.get") {
                let (room, belief) = (&place["room"], &audited[&record.client]);
                if (&belief["id"], &belief["version"]) != (&room["id"], &room["version"]) {
                    report.violation(StaleRoom, record, format!("believed {belief}, not {room}"));
                }
                found.push((record, self.users[&record.client].clone(), room));
            } else if let Some((_, list)) = record.ok("lobby.list").filter(|_| record.client == PLAYERS) {
                listed.extend(items(&list["rooms"]).iter().map(|room| (record, room)));
            }
        }

        // Those who are away have had time to lose their seats, so every member was asked.
        let mut seats: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        let members = found.iter().flat_map(|(record, _, room)| {
            items(&room["members"]).iter().map(|member| (*record, text(&member["id"]), *room))
        });
        let hosts = listed.iter().map(|(record, room)| (*record, text(&room["host"]), *room));
        for (record, user, room) in members.chain(hosts) {
            let rooms = seats.entry(user).or_default();
            if !rooms.insert(text(&room["id"])) {
                continue;
            }
            report.count("seats audited");
            let mut own = found.iter().filter(|(_, asker, _)| asker == user).peekable();
            if rooms.len() > 1 {
                report.violation(InTwoRooms, record, format!("{user} is in {rooms:?}"));
            } else if own.peek().is_none() || own.any(|(.., own)| own["id"] != room["id"]) {
                report.violation(GhostSeat, record, format!("{user} does not know of their seat in {room}"));
            }
        }
    }

    fn follow(&mut self, record: &Record, report: &mut Report) {
        let belief = self.beliefs.entry(record.client).or_default();
        if let Some((_, welcome)) = record.ok("hello") {
            self.users.insert(record.client, text(&welcome["user"]["id"]).into());
            *belief = welcome["room"].clone();
        } else if let Some(room) = record.event("room.state").map(|event| &event["room"]) {
            if belief.is_object() && belief["id"] != room["id"] {
                report.violation(InTwoRooms, record, format!("never left {}, and is in {room}", belief["id"]));
            } else if belief["version"].as_u64() >= room["version"].as_u64() {
                report.violation(StaleRoom, record, format!("version {} came before {room}", belief["version"]));
            }
            *belief = room.clone();
        } else if record.event("room.left").is_some_and(|left| left["room"] == belief["id"]) {
            *belief = Value::Null;
        }
    }
}

/// Every room and listing in a reply or an event.
fn rooms_in(record: &Record) -> impl Iterator<Item = &Value> {
    let body = match &record.seen {
        Seen::Answered { reply, .. } => &reply["ok"],
        Seen::Told(event) => event,
        _ => &Value::Null,
    };
    [&body["room"]]
        .into_iter()
        .chain(items(&body["rooms"]))
        .chain(items(&body["upsert"]))
        .filter(|room| room.is_object())
}

fn check_size(record: &Record, room: &Value, report: &mut Report) {
    report.count("room states checked");
    let members = room["members"].as_array().map(|members| members.len() as u64);
    let players = room["players"].as_u64();
    if players > room["capacity"].as_u64() || members.is_some() && members != players {
        report.violation(OverCapacity, record, room.to_string());
    }
}
