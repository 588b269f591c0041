//! The ledger adds up to each inventory, no count ever leaves its range, and trades create nothing.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};

use crate::check::{Report, Violation::*};
use crate::economy::settings::MOST_RELICS;
use crate::record::{Counts, Entry, Record};

pub fn judge(audit: &Record, ledger: &[Entry], inventories: &BTreeMap<String, Value>, report: &mut Report) {
    if ledger.iter().map(|entry| &entry.id).collect::<HashSet<_>>().len() < ledger.len() {
        report.violation(LedgerUnbalanced, audit, "two entries have one id".into());
    }
    for (user, inventory) in inventories {
        let (mut counts, mut version) = (Counts::new(), 0);
        for entry in ledger.iter().filter(|entry| entry.user == *user) {
            add(&mut counts, entry);
            version += 1;
            if counts.iter().any(|(item, &count)| count < 0 || item == "relic" && count > MOST_RELICS) {
                report.violation(CountOutOfRange, audit, format!("{entry:?} leaves {counts:?}"));
            }
        }
        report.count("inventories compared with the ledger");
        if inventory["items"] != json!(counts) || inventory["version"] != version {
            report.violation(LedgerUnbalanced, audit, format!("{user} has {inventory}, not {counts:?} at {version}"));
        }
    }

    let mut trades = HashMap::<_, Vec<_>>::new();
    for entry in ledger.iter().filter(|entry| entry.reason.starts_with("trade:")) {
        trades.entry(&entry.reason).or_default().push(entry);
    }
    for sides in trades.into_values() {
        if sides.len() != 2 || !sum(sides.iter().copied()).is_empty() {
            report.violation(TradeUnbalanced, audit, format!("{sides:?}"));
        }
    }
}

/// Without zeros.
pub fn sum<'a>(entries: impl Iterator<Item = &'a Entry>) -> Counts {
    let mut counts = Counts::new();
    entries.for_each(|entry| add(&mut counts, entry));
    counts
}

fn add(counts: &mut Counts, entry: &Entry) {
    for (item, amount) in &entry.add {
        *counts.entry(item.clone()).or_default() += amount;
    }
    counts.retain(|_, count| *count != 0);
}
