//! Service resumes within five seconds of the last fault's end, and no request ever fails for a reason of lobbyd's own.

use std::collections::HashMap;

use super::{RECOVERY_MS, Report, Violation::*};
use crate::record::{Record, Seen, Time, Weather, text};

/// A reply or a message that takes longer than this is a sign of trouble.
const LATE_MS: Time = 500;

#[derive(Default)]
pub struct Service {
    /// When each client last asked for something.
    asked: HashMap<usize, Time>,
    /// By client and channel.
    joined: HashMap<(usize, String), Time>,
}

impl Service {
    pub fn judge(&mut self, records: &[Record], weather: &Weather, report: &mut Report) {
        let mut troubled = weather.cleared;
        for record in records {
            let Some((since, refused)) = self.wait_ended(record, report) else { continue };
            // A busy machine makes a healthy node late too, so lateness counts only for what the faults held up.
            if refused || record.at > since + LATE_MS && since < weather.cleared + RECOVERY_MS - LATE_MS {
                troubled = troubled.max(record.at);
            }
            let due = if refused { weather.cleared } else { since.max(weather.cleared) } + RECOVERY_MS;
            if record.at > due {
                let (late, seen) = (record.at - weather.cleared, serde_json::to_string(&record.seen).unwrap());
                report.violation(SlowRecovery, record, format!("{late} ms after the faults: {seen}"));
            }
        }
        report.recoveries.push(troubled - weather.cleared);
    }

    /// Since when the client was owed what this record brings, and whether that is a refusal to serve.
    fn wait_ended(&mut self, record: &Record, report: &mut Report) -> Option<(Time, bool)> {
        if let Some((request, _)) = record.ok("chat.join") {
            self.joined.insert((record.client, text(&request["channel"]).into()), record.at);
        }
        match &record.seen {
            Seen::Asked(_) => {
                self.asked.insert(record.client, record.at);
                None
            }
            Seen::Answered { request, reply } => {
                report.count("requests answered");
                if ["internal", "bad_request", "unknown_op"].contains(&text(&reply["error"]["code"])) {
                    report.violation(InternalError, record, format!("{request} gave {reply}"));
                }
                Some((self.asked[&record.client], reply["error"]["code"] == "unavailable"))
            }
            Seen::Closed(why) if why == "no reply" => Some((self.asked[&record.client], false)),
            _ => {
                let message = record.event("chat.message")?;
                let joined = self.joined.get(&(record.client, text(&message["channel"]).into()))?;
                Some((message["ts"].as_u64()?.max(*joined), false))
            }
        }
    }
}
