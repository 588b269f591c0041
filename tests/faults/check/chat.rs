//! Every message once and in one order, or a gap that Redis gave cause for.
//!
//! A reader at one cursor who gets a message shows which cursor that message follows. All readers must agree on it.
//! Those links make a tree, which forks only where Redis rolled back. The path from the channel's end to the root is
//! what Redis kept, and each reader must end up at its tip.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use serde_json::Value;

use super::{HISTORY_LEN, Report, Violation::*};
use crate::player::PLAYERS;
use crate::record::{Record, Seen, Time, Weather, items, text};

#[derive(Default)]
pub struct Chat {
    channels: HashMap<String, Channel>,
    losses: Vec<RangeInclusive<Time>>,
}

#[derive(PartialEq)]
struct Message {
    seq: u64,
    ts: Time,
    text: String,
}

#[derive(Default)]
struct Channel {
    messages: HashMap<String, Message>,
    /// The cursor that each message follows.
    parents: HashMap<String, String>,
    /// Each client's.
    positions: HashMap<usize, String>,
    /// For a cursor whose message nobody saw, the times between which Redis made it.
    made: HashMap<String, RangeInclusive<Time>>,
}

/// What can be judged only once the survey has shown what Redis kept.
#[derive(Default)]
struct Claims<'a> {
    acknowledged: Vec<(&'a Record, &'a Value, &'a Value)>,
    /// With the position before each.
    gaps: Vec<(&'a Record, String, &'a Value)>,
    audited: Vec<(&'a Record, String)>,
    end: Option<&'a str>,
}

impl Chat {
    pub fn judge(&mut self, records: &[Record], weather: &Weather, report: &mut Report) {
        self.losses.extend(weather.losses.iter().cloned());
        for (request, _) in records.iter().filter_map(|record| record.ok("chat.join")) {
            self.channels.entry(text(&request["channel"]).into()).or_default();
        }
        for (name, channel) in &mut self.channels {
            let mut claims = Claims::default();
            for record in records {
                channel.read(name, record, &mut claims, report);
                channel.date(name, record, records[0].at);
            }
            match claims.end {
                Some(end) => channel.settle(name, end, &claims, &self.losses, report),
                None => report.violation(NeverDelivered, &records[0], format!("{name} could not be surveyed")),
            }
        }
    }
}

impl Channel {
    fn read<'a>(&mut self, name: &str, record: &'a Record, claims: &mut Claims<'a>, report: &mut Report) {
        let ok = |op| record.ok(op).filter(|(request, _)| request["channel"] == name);
        let event = |ev| record.event(ev).filter(|event| event["channel"] == name);
        let mut move_to = |cursor| self.positions.insert(record.client, text(cursor).into()).unwrap_or_default();
        if let Some(message) = event("chat.message") {
            report.count("messages delivered");
            let before = move_to(&message["cursor"]);
            self.link(record, Some(&before), message, report);
        } else if let Some(gap) = event("chat.gap") {
            claims.gaps.push((record, move_to(&gap["cursor"]), gap));
        } else if let Some((request, joined)) = ok("chat.join") {
            if record.client == PLAYERS {
                claims.end = Some(text(&joined["cursor"]));
            } else {
                // A resumed reader is owed all that follows their own cursor, whatever the reply says.
                move_to(if request["after"].is_null() { &joined["cursor"] } else { &request["after"] });
            }
        } else if let Some((request, sent)) = ok("chat.send") {
            claims.acknowledged.push((record, request, sent));
        } else if let Some((_, history)) = ok("chat.history") {
            let mut before = None;
            for message in items(&history["messages"]) {
                self.link(record, before.replace(text(&message["cursor"])), message, report);
            }
        } else if let Seen::Audit(()) = record.seen {
            claims.audited.push((record, self.positions.get(&record.client).cloned().unwrap_or_default()));
        }
    }

    /// Every reader was at the end when the round began, so a cursor that is new to all was made since.
    fn date(&mut self, name: &str, record: &Record, round_began: Time) {
        let reply = record.ok("chat.join").or(record.ok("chat.send"));
        let gap = record.event("chat.gap").map(|gap| (gap, gap));
        if let Some((_, position)) = reply.or(gap).filter(|(about, _)| about["channel"] == name) {
            self.made.entry(text(&position["cursor"]).into()).or_insert(round_began..=record.at);
        }
    }

    fn link(&mut self, record: &Record, before: Option<&str>, event: &Value, report: &mut Report) {
        let (cursor, number) = (text(&event["cursor"]), |field: &str| event[field].as_u64().unwrap_or(0));
        let message = Message { seq: number("seq"), ts: number("ts"), text: text(&event["text"]).into() };
        let follows = |before: &str| {
            self.messages.get(before).is_none_or(|before| before.seq + 1 == message.seq)
                && self.parents.get(cursor).is_none_or(|parent| parent == before)
        };
        if !before.is_none_or(follows) || self.messages.get(cursor).is_some_and(|known| *known != message) {
            report.violation(BrokenOrder, record, format!("{event} came after {before:?}"));
        } else if let Some(before) = before {
            self.parents.insert(cursor.into(), before.into());
        }
        self.messages.entry(cursor.into()).or_insert(message);
    }

    fn settle(&self, name: &str, end: &str, claims: &Claims, losses: &[RangeInclusive<Time>], report: &mut Report) {
        let path = std::iter::successors(Some(end), |cursor| self.parents.get(*cursor).map(String::as_str));
        let path: Vec<&str> = path.take(self.parents.len() + 1).collect();
        // The path stops short where more than a whole history went by with no reader there.
        let unread_before = path.last().and_then(|root| self.seq_at(root)).filter(|_| path.len() as u64 >= HISTORY_LEN);
        let kept: HashSet<&str> = path.into_iter().collect();
        let mut stored: HashMap<&str, usize> = HashMap::new();
        for message in kept.iter().filter_map(|cursor| self.messages.get(*cursor)) {
            *stored.entry(&message.text).or_default() += 1;
        }
        let may_be_lost = |cursor: &str| {
            let made = self.made_in(cursor);
            losses.iter().any(|loss| loss.start() <= made.end() && made.start() <= loss.end())
        };

        for (record, position) in claims.audited.iter().filter(|(_, position)| position != end) {
            report.violation(NeverDelivered, record, format!("{name} ends at {end}, and the reader is at {position}"));
        }
        let mut numbered: HashMap<Option<u64>, usize> = HashMap::new();
        claims.acknowledged.iter().for_each(|(.., sent)| *numbered.entry(sent["seq"].as_u64()).or_default() += 1);
        for (record, request, sent) in &claims.acknowledged {
            report.count("messages acknowledged");
            let (cursor, seq, words) = (text(&sent["cursor"]), sent["seq"].as_u64(), text(&request["text"]));
            let message = self.messages.get(cursor);
            if stored.get(words).is_some_and(|&copies| copies > 1) {
                report.violation(StoredTwice, record, format!("{request}"));
            } else if message.is_some_and(|message| message.text != words) {
                report.violation(AcknowledgedButLost, record, format!("{request} gave {sent}, another's place"));
            } else if kept.contains(cursor) && message.is_some() {
                continue;
            } else if may_be_lost(cursor) {
                report.count("acknowledged messages that Redis lost");
            } else if seq <= unread_before && numbered[&seq] == 1 {
                report.count("acknowledged messages before a stretch that was trimmed unread");
            } else {
                report.violation(AcknowledgedButLost, record, format!("{request} gave {sent}"));
            }
        }
        for (record, before, gap) in &claims.gaps {
            let resumed = self.seq_at(text(&gap["cursor"]));
            // Only those made since count, as the numbers may have been higher before a loss.
            let since = *self.made_in(text(&gap["cursor"])).start()..=record.at;
            let written = self.messages.values().filter(|message| since.contains(&message.ts)).map(|one| one.seq);
            let skips_only_trimmed = resumed.is_none_or(|seq| seq == 0 || Some(seq + HISTORY_LEN) <= written.max());
            let leads_on = self.seq_at(before) < resumed;
            let is_trimmed = gap["reason"] == "trimmed";
            // While two servers take writes, a reader can move from the new one's node to the old one's.
            let may_be_split = !is_trimmed && losses.iter().any(|loss| loss.contains(&record.at));
            let is_undone = (may_be_split || !kept.contains(before.as_str())) && may_be_lost(before);
            if skips_only_trimmed && is_undone && (leads_on || !is_trimmed) {
                report.count("gaps after a loss");
            } else if skips_only_trimmed && leads_on && is_trimmed {
                report.count("gaps after a trim");
            } else {
                report.violation(NeedlessGap, record, format!("{gap} came after {before}"));
            }
        }
    }

    fn made_in(&self, cursor: &str) -> RangeInclusive<Time> {
        self.messages.get(cursor).map_or_else(|| self.made[cursor].clone(), |message| message.ts..=message.ts)
    }

    /// None for the position of an empty log that nothing was seen to follow.
    fn seq_at(&self, cursor: &str) -> Option<u64> {
        let next = || self.parents.iter().find(|(_, parent)| *parent == cursor).map(|(next, _)| &self.messages[next]);
        self.messages.get(cursor).map(|message| message.seq).or_else(|| next().map(|next| next.seq.saturating_sub(1)))
    }
}
