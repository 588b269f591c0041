//! While only the database is away, every node stays ready, and serves whatever does not wait for SQL by design.

use std::collections::HashMap;

use super::{RECOVERY_MS, Report, Violation::*};
use crate::record::{Record, Seen, Time, Weather, overlap};

/// A request that waited for the database would take at least this long.
const LATE_MS: Time = 2000;

pub fn judge(records: &[Record], weather: &Weather, report: &mut Report) {
    let mut asked_by = HashMap::new();
    for record in records {
        let (asked, is_served, violation) = match &record.seen {
            Seen::Asked(_) => {
                asked_by.insert(record.client, record.at);
                continue;
            }
            Seen::Answered { reply, .. } => {
                let asked = asked_by.get(&record.client).unwrap_or(&record.at);
                (*asked, reply["error"]["code"] != "unavailable", PlayStopped)
            }
            Seen::Tried { asked, is_served, needs_database: false, .. } => (*asked, *is_served, PlayStopped),
            Seen::Probed { asked, is_ready, .. } => (*asked, *is_ready, NotReady),
            _ => continue,
        };
        let took = asked..=record.at;
        if !weather.database_away.iter().any(|away| overlap(away, &took))
            || weather.other_faults.iter().any(|fault| overlap(&(*fault.start()..=fault.end() + RECOVERY_MS), &took))
        {
            continue;
        }
        report.count(if violation == NotReady {
            "probes without the database"
        } else {
            "requests without the database"
        });
        if !is_served || record.at >= asked + LATE_MS {
            report.violation(violation, record, format!("asked at {asked}: {record}"));
        }
    }
}
