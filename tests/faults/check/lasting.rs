//! With a database, every read gives the last value that was written, or one that a loss may have brought back.
//!
//! Each item has one writer at a time. A read may give the value of any write that had begun, unless a later write
//! was acknowledged before the read began and could not be lost.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use strum::VariantArray;

use super::{RECOVERY_MS, Report, Violation, Violation::*};
use crate::record::{BANNED, Item, Kind, REVOKED, Record, Seen, Time, Weather, overlap};

#[derive(Default)]
pub struct Lasting {
    /// In order of time. Before its first write an item is 0.
    writes: HashMap<Item, Vec<Write>>,
    /// What was written in these times may have been lost before SQL had it.
    at_risk: Vec<RangeInclusive<Time>>,
}

#[derive(Clone)]
struct Write {
    value: u64,
    /// From the first attempt to the acknowledgement.
    took: RangeInclusive<Time>,
    /// The last time at which it could take effect.
    settled: Time,
    /// SQL had it before it was acknowledged.
    is_durable: bool,
    /// The erasure or link that made or moved it.
    undoing: Option<Violation>,
}

impl Lasting {
    /// One round's records. No write is still under way at its end.
    pub fn judge(&mut self, records: &[Record], weather: &Weather, report: &mut Report) {
        self.at_risk.extend(weather.losses_with_database());
        records.iter().for_each(|record| self.follow(record, weather, report));
        for record in records {
            match &record.seen {
                Seen::Wrote { value, version: Some(version), .. }
                | Seen::Read { value, version: Some(version), .. }
                    if value != version =>
                {
                    report.violation(if version > value { SaveDoubled } else { SaveLost }, record, record.to_string());
                }
                Seen::Read { item, value, asked, .. } => self.check_read(record, item, *value, *asked, report),
                Seen::Compared { served: None, .. } => report.violation(Unaudited, record, record.to_string()),
                Seen::Compared { served: Some(served), stored, .. } => {
                    report.count("values compared with SQL");
                    if served != stored {
                        report.violation(SqlDiffers, record, record.to_string());
                    }
                }
                Seen::Unexpected { item, reply } => {
                    let is_doubled = item.kind == Kind::Save && reply["error"]["code"] == "conflict";
                    report.violation(if is_doubled { SaveDoubled } else { InternalError }, record, record.to_string());
                }
                Seen::Tried { is_served: false, asked, .. } if *asked > weather.cleared + RECOVERY_MS => {
                    report.violation(SlowRecovery, record, record.to_string());
                }
                _ => {}
            }
        }
    }

    fn follow(&mut self, record: &Record, weather: &Weather, report: &mut Report) {
        let write = |value, asked: &Time, undoing: Option<Violation>| Write {
            value,
            took: *asked..=record.at,
            settled: record.at,
            is_durable: undoing.is_some(),
            undoing,
        };
        match &record.seen {
            Seen::Wrote { item, value, asked, is_repeated, .. } => {
                let mut write = Write { is_durable: item.kind == Kind::Save, ..write(*value, asked, None) };
                report.count(if write.is_durable { "saves written" } else { "other lasting writes" });
                // An attempt that a fault held up can arrive after Redis has lost the note of its nonce.
                if *is_repeated && !write.is_durable && weather.losses.iter().any(|loss| loss.end() >= asked) {
                    write.settled = write.settled.max(weather.cleared + RECOVERY_MS);
                }
                self.of(&item.user, item.kind).push(write);
            }
            Seen::Erased { user, asked } => {
                report.count("users erased");
                for &kind in Kind::VARIANTS {
                    let value = if kind == Kind::Login { REVOKED } else { 0 };
                    self.of(user, kind).push(write(value, asked, Some(ErasureUndone)));
                }
            }
            Seen::Linked { guest, user, asked } => {
                report.count("guests linked");
                for &kind in Kind::VARIANTS {
                    let moved = self.of(guest, kind).iter().map(|one| Write { undoing: Some(LinkLost), ..one.clone() });
                    *self.of(user, kind) = moved.collect();
                    self.of(guest, kind).push(write(0, asked, Some(LinkLost)));
                }
            }
            _ => {}
        }
    }

    fn check_read(&self, record: &Record, item: &Item, value: u64, asked: Time, report: &mut Report) {
        report.count("lasting values read");
        let writes = self.writes.get(item).map_or(&[][..], Vec::as_slice);
        let mut acknowledged = writes.iter().filter(|write| *write.took.end() < asked);
        let latest = acknowledged.clone().next_back();
        let kept = acknowledged.rfind(|write| !self.may_be_lost(write));
        let since = kept.map_or(0, |kept| *kept.took.start());
        let mut possible = writes.iter().filter(|write| write.settled >= since && *write.took.start() <= record.at);
        if kept.is_none() && value == 0 || possible.any(|write| write.value == value) {
            let is_under_way = writes.iter().any(|write| overlap(&write.took, &(asked..=record.at)));
            if !is_under_way && latest.is_some_and(|latest| latest.value != value) {
                report.count("reads that missed a write at risk");
            }
            return;
        }
        let violation = kept.and_then(|kept| kept.undoing).unwrap_or(match item.kind {
            Kind::Save => SaveLost,
            Kind::Login if kept.is_some_and(|kept| kept.value == BANNED) => BannedUserLetIn,
            _ if value == 0 => EmptyRead,
            _ => WrongValue,
        });
        let kept = kept.map(|kept| (kept.value, &kept.took));
        report.violation(violation, record, format!("{record}, after the write {kept:?}"));
    }

    fn may_be_lost(&self, write: &Write) -> bool {
        !write.is_durable && self.at_risk.iter().any(|risk| overlap(risk, &write.took))
    }

    fn of(&mut self, user: &str, kind: Kind) -> &mut Vec<Write> {
        self.writes.entry(Item { user: user.into(), kind }).or_default()
    }
}

#[test]
fn a_wipe_excuses_only_what_the_database_had_no_two_seconds_to_get() {
    let is_excused = |kind, written: Time, database_away: Option<RangeInclusive<Time>>| {
        let item = Item { user: "ana".into(), kind };
        let write = Seen::Wrote { item: item.clone(), value: 1, version: None, asked: written, is_repeated: false };
        let read = Seen::Read { item, value: 0, version: None, asked: 11_000 };
        let records = [(written, write), (11_000, read)].map(|(at, seen)| Record { at, client: 0, seen });
        let (losses, database_away) = (vec![0..=10_000], Vec::from_iter(database_away));
        let mut report = Report::default();
        Lasting::default().judge(&records, &Weather { losses, database_away, ..Weather::default() }, &mut report);
        report.violations.is_empty()
    };

    assert!(is_excused(Kind::Card, 8100, None));
    assert!(!is_excused(Kind::Card, 7900, None));
    assert!(!is_excused(Kind::Card, 10_100, None));
    assert!(!is_excused(Kind::Save, 9900, None));
    assert!(is_excused(Kind::Card, 3100, Some(5000..=9000)));
    assert!(!is_excused(Kind::Card, 2900, Some(5000..=9000)));
    assert!(!is_excused(Kind::Card, 6000, Some(5000..=7000)));
}
