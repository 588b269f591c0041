//! At an audit, every watcher has a user online exactly if that user has a connection.

use std::collections::{HashMap, HashSet};

use super::{PRESENCE_MS, Report, Violation::WrongPresence};
use crate::record::{Record, Seen, Time, items, text};

#[derive(Default)]
pub struct Presence {
    /// The user of each client that is connected.
    connected: HashMap<usize, String>,
    /// When each user last connected or hung up.
    changed: HashMap<String, Time>,
    /// By client, then by user.
    views: HashMap<usize, HashMap<String, bool>>,
}

impl Presence {
    pub fn judge(&mut self, records: &[Record], report: &mut Report) {
        for record in records {
            if let Some((_, welcome)) = record.ok("hello") {
                let user = text(&welcome["user"]["id"]);
                self.connected.insert(record.client, user.into());
                self.changed.insert(user.into(), record.at);
            } else if let Seen::Closed(_) = record.seen {
                self.changed.extend(self.connected.remove(&record.client).map(|user| (user, record.at)));
            } else if let Some((_, watched)) = record.ok("presence.watch") {
                let states = items(&watched["users"]).iter();
                let view = states.map(|state| (text(&state["id"]).into(), state["online"] == true));
                self.views.insert(record.client, view.collect());
            } else if let Some(update) = record.event("presence.update") {
                let (view, online) = (self.views.entry(record.client).or_default(), update["online"] == true);
                if view.insert(text(&update["user"]).into(), online) == Some(online) {
                    report.violation(WrongPresence, record, format!("{update} repeats a value"));
                }
            } else if let Seen::Audit(()) = record.seen {
                self.compare(record, report);
            } else if let Some((_, count)) = record.ok("presence.count") {
                let users = self.connected.values().collect::<HashSet<_>>().len();
                if count["online"] != users && self.changed.keys().all(|user| self.is_due(user, record)) {
                    report.violation(WrongPresence, record, format!("counted {count}, not {users}"));
                }
            }
        }
    }

    fn compare(&self, record: &Record, report: &mut Report) {
        let view = self.views.get(&record.client).into_iter().flatten();
        for (user, &online) in view.filter(|(user, _)| self.is_due(user, record)) {
            report.count("presence values compared");
            if online != self.connected.values().any(|connected| connected == user) {
                report.violation(WrongPresence, record, format!("has {user} as online: {online}"));
            }
        }
    }

    fn is_due(&self, user: &str, record: &Record) -> bool {
        self.changed.get(user).is_none_or(|changed| changed + PRESENCE_MS <= record.at)
    }
}
