//! Each invitation reaches its inbox once, and comes back on every watch until it is acknowledged and never after.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Losses, Report, Violation::*};
use crate::player::user;
use crate::record::{Record, Seen, Time, text};

/// By user.
#[derive(Default)]
pub struct Inboxes {
    inboxes: HashMap<String, Inbox>,
    /// By client.
    watches: HashMap<usize, Watch>,
}

#[derive(Default)]
struct Inbox {
    /// Every item that any connection has seen, by cursor.
    items: HashMap<String, Item>,
    /// By nonce.
    invitations: HashMap<String, Invitation>,
    /// The time of the latest item that an acknowledgement was sent for.
    acked_up_to: Time,
    /// The cursors whose acknowledgement was answered, and when.
    acks: HashMap<String, Time>,
}

struct Item {
    ts: Time,
    inviter: Option<String>,
}

struct Invitation {
    from: String,
    asked: Time,
    answered: Option<Time>,
}

#[derive(Default)]
struct Watch {
    began: Time,
    seen: HashSet<String>,
}

impl Inboxes {
    pub fn judge(&mut self, records: &[Record], losses: &Losses, report: &mut Report) {
        let mut audited = Vec::new();
        for record in records {
            self.follow_sender(record);
            let (inbox, watch) =
                (self.inboxes.entry(user(record.client)).or_default(), self.watches.entry(record.client).or_default());
            match &record.seen {
                Seen::Asked(request) if request["op"] == "inbox.watch" => {
                    *watch = Watch { began: record.at, ..Watch::default() }
                }
                Seen::Asked(request) if request["op"] == "inbox.ack" => {
                    let item = inbox.items.get(text(&request["cursor"]));
                    inbox.acked_up_to = inbox.acked_up_to.max(item.map_or(0, |item| item.ts));
                }
                Seen::Audit(()) => audited.push(record),
                _ => {}
            }
            if let Some((request, _)) = record.ok("inbox.ack") {
                inbox.acks.entry(text(&request["cursor"]).into()).or_insert(record.at);
            } else if record.event("inbox.gap").is_some_and(|gap| gap["reason"] == "reset") {
                watch.seen.clear();
            } else if let Some(item) = record.event("inbox.item") {
                inbox.receive(record, item, watch, losses, report);
            }
            if let Seen::Audit(()) = record.seen {
                let is_owed = |item: &Item| item.ts > inbox.acked_up_to && !losses.since(item.ts);
                for (cursor, _) in
                    inbox.items.iter().filter(|(cursor, item)| is_owed(item) && !watch.seen.contains(*cursor))
                {
                    report.violation(NeverDelivered, record, format!("the inbox's item {cursor}"));
                }
            }
        }
        for record in audited {
            self.inboxes[&user(record.client)].audit(record, losses, report);
        }
    }

    fn follow_sender(&mut self, record: &Record) {
        let (request, answered) = match &record.seen {
            Seen::Asked(request) => (request, None),
            Seen::Answered { request, reply } => (request, reply.get("ok").map(|_| record.at)),
            _ => return,
        };
        if request["op"] == "room.invite" {
            let invitations = &mut self.inboxes.entry(text(&request["user"]).into()).or_default().invitations;
            let first = Invitation { from: user(record.client), asked: record.at, answered };
            invitations.entry(text(&request["nonce"]).into()).or_insert(first).answered = answered;
        }
    }
}

impl Inbox {
    fn receive(&mut self, record: &Record, item: &Value, watch: &mut Watch, losses: &Losses, report: &mut Report) {
        report.count("inbox items delivered");
        let (cursor, ts) = (text(&item["cursor"]), item["ts"].as_u64().unwrap_or(0));
        let was_acked = self.acks.get(cursor).is_some_and(|&at| at < watch.began && !losses.since(ts));
        if !watch.seen.insert(cursor.into()) || was_acked {
            report.violation(BrokenOrder, record, format!("{item} came again"));
        }
        let inviter = (item["type"] == "room.invite").then(|| text(&item["from"]["id"]).into());
        self.items.insert(cursor.into(), Item { ts, inviter });
    }

    fn audit(&self, record: &Record, losses: &Losses, report: &mut Report) {
        for (nonce, Invitation { from, asked, answered }) in &self.invitations {
            let Some(answered) = answered.filter(|_| !losses.since(*asked)) else { continue };
            report.count("invitations traced");
            let is_theirs =
                |item: &&Item| item.inviter.as_ref() == Some(from) && (*asked..=answered).contains(&item.ts);
            // The same user's other invitations, from another tab or answered late, may have come meanwhile.
            let overlap = |other: &&Invitation| {
                other.from == *from && other.asked <= answered && other.answered.is_none_or(|at| at >= *asked)
            };
            match self.items.values().filter(is_theirs).count() {
                0 => report.violation(AcknowledgedButLost, record, format!("the invitation {nonce}")),
                count if count > self.invitations.values().filter(overlap).count() => {
                    report.violation(StoredTwice, record, format!("the invitation {nonce}"));
                }
                _ => {}
            }
        }
    }
}
