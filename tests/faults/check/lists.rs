//! A list built from snapshots and deltas equals `lobby.list` within a second of the last change.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde_json::Value;

use super::{LIST_MS, Report, Violation::StaleList};
use crate::player::PLAYERS;
use crate::record::{Record, Seen, Time, items, text};

/// By client and bucket.
#[derive(Default)]
pub struct Lists(HashMap<(usize, String), Copy>);

#[derive(Default)]
struct Copy {
    rooms: Vec<Value>,
    /// A fresh list that this has differed from, and since when.
    owed: Option<(Value, Time)>,
}

impl Lists {
    pub fn judge(&mut self, records: &[Record], report: &mut Report) {
        for record in records.iter().filter(|record| record.client != PLAYERS) {
            if let Some(snapshot) = record.event("lobby.snapshot") {
                self.copy(record, snapshot).rooms = items(&snapshot["rooms"]).to_vec();
            } else if let Some(delta) = record.event("lobby.delta") {
                self.copy(record, delta).apply(items(&delta["upsert"]), items(&delta["remove"]));
            } else if let Some((request, list)) = record.ok("lobby.list") {
                self.copy(record, request).compare(record, &list["rooms"], report);
            } else if let Seen::Closed(_) = record.seen {
                self.0.retain(|(client, _), _| *client != record.client);
            }
        }
        self.0.values_mut().for_each(|copy| copy.owed = None);
    }

    fn copy(&mut self, record: &Record, frame: &Value) -> &mut Copy {
        self.0.entry((record.client, text(&frame["bucket"]).into())).or_default()
    }
}

impl Copy {
    fn apply(&mut self, upsert: &[Value], remove: &[Value]) {
        self.rooms.retain(|room| !remove.contains(&room["id"]) && upsert.iter().all(|new| new["id"] != room["id"]));
        self.rooms.extend_from_slice(upsert);
        self.rooms.sort_by_key(|room| Reverse((room["score"].as_u64(), text(&room["id"]).to_owned())));
    }

    fn compare(&mut self, record: &Record, fresh: &Value, report: &mut Report) {
        report.count("lists compared");
        match &self.owed {
            _ if self.rooms == items(fresh) => self.owed = None,
            Some((owed, since)) if owed == fresh && record.at > since + LIST_MS => {
                report.violation(StaleList, record, format!("shows {}, not {fresh}", Value::from(self.rooms.clone())));
                self.owed = None;
            }
            Some((owed, _)) if owed == fresh => {}
            _ => self.owed = Some((fresh.clone(), record.at)),
        }
    }
}
