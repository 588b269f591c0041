//! A device's view is its `item.list` and its `item.update`s, with the count of the highest version for each item.
//! Every count in them is the ledger's at that version, and at an audit the view equals the inventory.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::ledger::sum;
use crate::check::{Report, Violation::*};
use crate::economy::DEVICES;
use crate::record::{Counts, Entry, Record, Seen, text};

#[derive(Default)]
pub struct Views {
    /// Of the devices that are connected, by client.
    views: HashMap<usize, View>,
    /// The user and the body of each list and update since the last audit.
    shown: Vec<(String, Value)>,
}

#[derive(Default)]
struct View {
    user: String,
    /// The version of the list, which also speaks for the items that it leaves out.
    listed: Option<u64>,
    /// By item, a version and a count.
    counts: HashMap<String, (u64, i64)>,
}

fn read(body: &Value) -> (u64, Counts) {
    (body["version"].as_u64().unwrap_or(0), serde_json::from_value(body["items"].clone()).unwrap_or_default())
}

impl Views {
    pub fn follow(&mut self, record: &Record) {
        if let Some((_, welcome)) = record.ok("hello") {
            self.views.insert(record.client, View { user: text(&welcome["user"]["id"]).into(), ..View::default() });
        } else if let Seen::Closed(_) = record.seen {
            self.views.remove(&record.client);
        }
        let list = record.ok("item.list").map(|(_, list)| list);
        let Some((view, body)) = self.views.get_mut(&record.client).zip(list.or(record.event("item.update"))) else {
            return;
        };
        let (version, counts) = read(body);
        if list.is_some() {
            view.listed = view.listed.max(Some(version));
            view.counts.retain(|_, (known, _)| *known > version);
        }
        for (item, count) in counts.into_iter().filter(|_| Some(version) >= view.listed) {
            let known = view.counts.entry(item).or_default();
            *known = (*known).max((version, count));
        }
        self.shown.push((view.user.clone(), body.clone()));
    }

    pub fn judge(
        &mut self,
        audit: &Record,
        ledger: &[Entry],
        inventories: &BTreeMap<String, Value>,
        report: &mut Report,
    ) {
        for (user, body) in self.shown.drain(..) {
            let (version, counts) = read(&body);
            let then = sum(ledger.iter().filter(|entry| entry.user == user && entry.number <= version));
            report.count("item lists and updates compared");
            if counts.iter().any(|(item, count)| then.get(item).unwrap_or(&0) != count) {
                report.violation(WrongItemsShown, audit, format!("{user} was shown {body}, and had {then:?}"));
            }
        }
        for client in DEVICES {
            let Some(view) = self.views.get(&client).filter(|view| view.listed.is_some()) else {
                report.violation(Unaudited, audit, format!("device {client} has no list of its items"));
                continue;
            };
            let held = view.counts.iter().filter(|(_, (_, count))| *count != 0);
            let held: Counts = held.map(|(item, (_, count))| (item.clone(), *count)).collect();
            let inventory = &inventories[&view.user]["items"];
            report.count("views of items compared");
            if json!(held) != *inventory {
                report.violation(StaleItems, audit, format!("device {client} has {held:?}, not {inventory}"));
            }
        }
    }
}
