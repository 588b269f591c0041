//! A whisper that was acknowledged is stored once, counted exactly, and announced to every connection of its users.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{HISTORY_LEN, Losses, Report, Violation::*};
use crate::player::user;
use crate::record::{Record, Seen, Time, items, text};

#[derive(Default)]
pub struct Whispers {
    /// By channel: each one's text, and when it was first asked for.
    acknowledged: HashMap<String, Vec<(String, Time)>>,
    asked: HashMap<String, Time>,
    /// By client and channel: the last `dm.update` on the present connection, and the audit's `dm.list`.
    told: HashMap<usize, HashMap<String, Value>>,
    listed: HashMap<usize, Value>,
}

impl Whispers {
    pub fn judge(&mut self, records: &[Record], losses: &Losses, report: &mut Report) {
        for record in records {
            let in_private = |op| record.ok(op).filter(|(request, _)| text(&request["channel"]).starts_with("dm:"));
            if let Seen::Opened { .. } = record.seen {
                self.told.remove(&record.client);
            } else if let Seen::Asked(request) = &record.seen {
                self.asked.entry(text(&request["text"]).into()).or_insert(record.at);
            } else if let Some(update) = record.event("dm.update") {
                let (told, conversation) = (self.told.entry(record.client).or_default(), &update["conversation"]);
                told.insert(text(&conversation["channel"]).into(), conversation.clone());
            } else if let Some((request, _)) = in_private("chat.send") {
                report.count("whispers acknowledged");
                let words = text(&request["text"]);
                self.acknowledged
                    .entry(text(&request["channel"]).into())
                    .or_default()
                    .push((words.into(), self.asked[words]));
            } else if let Some((_, list)) = record.ok("dm.list") {
                self.listed.insert(record.client, list["conversations"].clone());
            } else if let Some((request, history)) = in_private("chat.history") {
                self.audit(record, text(&request["channel"]), items(&history["messages"]), losses, report);
            }
        }
    }

    fn audit(&self, record: &Record, channel: &str, history: &[Value], losses: &Losses, report: &mut Report) {
        let is_trimmed = |asked| history.len() as u64 >= HISTORY_LEN && Some(asked) <= history[0]["ts"].as_u64();
        for (words, asked) in self.acknowledged.get(channel).into_iter().flatten() {
            match history.iter().filter(|message| message["text"] == *words).count() {
                0 if !losses.since(*asked) && !is_trimmed(*asked) => {
                    report.violation(AcknowledgedButLost, record, format!("{words} in {channel}"));
                }
                0 | 1 => {}
                _ => report.violation(StoredTwice, record, format!("{words} in {channel}")),
            }
        }
        // The user's list is in another slot, which Redis may have rolled back alone.
        let Some(last) = history.last().filter(|last| !losses.since(last["ts"].as_u64().unwrap_or(0))) else { return };
        report.count("unread counts compared");
        let listed =
            items(&self.listed[&record.client]).iter().find(|one| one["channel"] == channel).unwrap_or(&Value::Null);
        let unread = history.iter().rev().take_while(|message| message["cursor"] != listed["read"]);
        let unread = unread.filter(|message| message["from"]["id"] != user(record.client)).count();
        let told = self.told.get(&record.client).and_then(|told| told.get(channel));
        let (truth, summary) =
            (json!([unread, last["cursor"]]), |one: &Value| json!([one["unread"], one["last"]["cursor"]]));
        if summary(listed) != truth || told.map_or(unread > 0, |told| summary(told) != truth) {
            report.violation(
                WrongUnread,
                record,
                format!("{truth} is listed as {listed}, and told as {}", json!(told)),
            );
        }
    }
}
