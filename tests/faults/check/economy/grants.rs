//! Every acknowledged grant is in the ledger once, one in doubt at most once, and nothing else is there.
//!
//! An entry does not name its request, so it is matched by its user, its reason and its amounts. Only the operations
//! of an entry's own round can account for it.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Operation;
use crate::check::{Report, Violation::*};
use crate::record::{Entry, Record};

/// The figure to count, by the start of an entry's reason.
const FIGURES: [(&str, &str); 8] = [
    ("backend:", "backend grants traced"),
    ("code:", "redeemed codes traced"),
    ("shop:", "purchases traced"),
    ("checkin:", "check-ins traced"),
    ("quest:", "quest rewards traced"),
    ("mail:", "mail rewards traced"),
    ("draw:", "pulls traced"),
    ("trade:", "sides of trades traced"),
];

pub fn judge(audit: &Record, operations: &[Operation], before: &[Entry], ledger: &[Entry], report: &mut Report) {
    let [old, all] = [before, ledger].map(HashSet::<&Entry>::from_iter);
    for entry in old.difference(&all) {
        report.violation(GrantLost, audit, format!("{entry:?} has changed or gone since the last audit"));
    }
    let mut unexplained: Vec<_> = ledger.iter().filter(|entry| !old.contains(entry)).collect();
    let mut take = |reason: &str, (user, add): &(String, Value)| {
        let fits = |entry: &&Entry| {
            entry.user == *user && entry.reason == reason && (add.is_null() || json!(entry.add) == *add)
        };
        unexplained.iter().position(fits).map(|place| unexplained.swap_remove(place)).is_some()
    };

    for Operation { record, intent, is_repeated, .. } in operations.iter().filter(|it| it.is_acknowledged()) {
        for effect in &intent.effects {
            if take(&intent.reason, effect) {
                let figure = FIGURES.iter().find(|(start, _)| intent.reason.starts_with(start));
                let figures = figure.map(|(_, figure)| *figure).into_iter();
                figures.chain(is_repeated.then_some("grants acknowledged to a repeat")).for_each(|it| report.count(it));
            } else {
                report.violation(GrantLost, record, record.to_string());
            }
        }
    }
    for Operation { intent, reply, .. } in operations.iter().filter(|it| it.is_in_doubt()) {
        for effect in &intent.effects {
            match (take(&intent.reason, effect), reply.is_null()) {
                (true, true) => report.count("unanswered grants that were made"),
                (false, true) => report.count("unanswered grants that were not made"),
                (true, false) => report.count("grants made after their repeat was refused"),
                (false, false) => {}
            }
        }
    }
    for entry in unexplained {
        let is_alike = |other: &&Entry| (&other.user, &other.reason) == (&entry.user, &entry.reason);
        let violation = if ledger.iter().filter(is_alike).count() > 1 { GrantDoubled } else { GrantUnasked };
        report.violation(violation, audit, format!("no operation accounts for {entry:?}"));
    }
}
