//! Service resumes within five seconds of the last fault's end. Meanwhile sockets stay open, every request is
//! answered, and none fails for a reason of lobbyd's own.

use std::collections::{HashMap, HashSet};

use super::{RECOVERY_MS, Report, Violation::*};
use crate::player::PLAYERS;
use crate::record::{LEFT, Record, Seen, Time, Weather, text};

/// A reply or a message that takes longer than this is a sign of trouble.
const LATE_MS: Time = 500;
/// Every request is answered in this time, if only with `unavailable`.
const REPLY_MS: Time = 5000;

/// By client.
#[derive(Default)]
pub struct Service(HashMap<usize, Connection>);

#[derive(Default)]
struct Connection {
    node: usize,
    is_welcomed: bool,
    asked: Time,
    /// By channel.
    joined: HashMap<String, Time>,
}

impl Service {
    pub fn judge(&mut self, records: &[Record], weather: &Weather, report: &mut Report) {
        let mut troubled = weather.cleared;
        for record in records {
            let connection = self.0.entry(record.client).or_default();
            connection.follow(record, report);
            if record.client != PLAYERS && !weather.cut_from_clients.contains(&connection.node) {
                connection.check_attention(record, report);
            }
            let Some((since, refused)) = connection.wait_ended(record) else { continue };
            // A busy machine makes a healthy node a little late too, so it takes more once the trouble has stopped.
            let late = if since < troubled + LATE_MS { LATE_MS } else { 3 * LATE_MS };
            if refused || record.at > since + late {
                troubled = troubled.max(record.at);
            }
            let due = if refused { weather.cleared } else { since.max(weather.cleared) } + RECOVERY_MS;
            if record.at > due {
                report.violation(
                    SlowRecovery,
                    record,
                    format!("{} ms after the faults: {record}", record.at - weather.cleared),
                );
            }
        }
        report.recovery(&weather.last, troubled - weather.cleared);

        let took_part = |record: &&Record| matches!(record.seen, Seen::Away(())) || record.ok("room.get").is_some();
        let audited: HashSet<_> = records.iter().filter(took_part).map(|record| record.client).collect();
        for client in (0..PLAYERS).filter(|client| !audited.contains(client)) {
            report.violation(Unaudited, &records[0], format!("client {client} was not served at the audit"));
        }
    }
}

pub fn check_reply(record: &Record, report: &mut Report) {
    if let Seen::Answered { reply, .. } = &record.seen {
        report.count("requests answered");
        if ["internal", "bad_request", "unknown_op"].contains(&text(&reply["error"]["code"])) {
            report.violation(InternalError, record, record.to_string());
        }
    }
}

/// For clients whose requests may wait for the database.
pub fn check_recovery(records: &[Record], weather: &Weather, report: &mut Report) {
    let mut asked_by = HashMap::new();
    for record in records {
        check_reply(record, report);
        let unserved_since = match &record.seen {
            Seen::Asked(_) => {
                asked_by.insert(record.client, record.at);
                continue;
            }
            Seen::Answered { reply, .. } if reply["error"]["code"] == "unavailable" => asked_by.get(&record.client),
            Seen::Closed(why) if why == "no reply" => asked_by.get(&record.client),
            Seen::Tried { is_served: false, asked, .. } => Some(asked),
            _ => None,
        };
        if unserved_since.is_some_and(|asked| *asked > weather.cleared + RECOVERY_MS) {
            report.violation(SlowRecovery, record, record.to_string());
        }
    }
}

impl Connection {
    fn follow(&mut self, record: &Record, report: &mut Report) {
        match &record.seen {
            Seen::Opened { node } => *self = Self { node: *node, ..Self::default() },
            Seen::Asked(_) => self.asked = record.at,
            _ => check_reply(record, report),
        }
        self.is_welcomed |= record.ok("hello").is_some();
        if let Some((request, _)) = record.ok("chat.join") {
            self.joined.insert(text(&request["channel"]).into(), record.at);
        }
    }

    /// For a node that nothing kept from its clients.
    fn check_attention(&self, record: &Record, report: &mut Report) {
        let is_abandoned = match &record.seen {
            Seen::Answered { .. } => record.at > self.asked + REPLY_MS,
            Seen::Closed(why) => why == "no reply" || self.is_welcomed && why != LEFT,
            _ => false,
        };
        if is_abandoned {
            report.violation(Abandoned, record, format!("node {}, asked at {}: {record}", self.node, self.asked));
        }
    }

    /// Since when the client was owed what this record brings, and whether that is a refusal to serve.
    fn wait_ended(&self, record: &Record) -> Option<(Time, bool)> {
        match &record.seen {
            Seen::Answered { reply, .. } => Some((self.asked, reply["error"]["code"] == "unavailable")),
            Seen::Refused { .. } => Some((record.at, true)),
            Seen::Closed(why) if why == "no reply" => Some((self.asked, false)),
            _ => {
                let message = record.event("chat.message")?;
                let joined = self.joined.get(text(&message["channel"]))?;
                Some((message["ts"].as_u64()?.max(*joined), false))
            }
        }
    }
}
