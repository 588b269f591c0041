//! No stock, cap or limit is exceeded, and nobody is refused for one that has not been reached.

use std::collections::HashSet;

use super::Operation;
use crate::check::{Report, Violation::*};
use crate::record::{Entry, Time};

const DAY_MS: Time = 86_400_000;

pub fn judge(operations: &[Operation], ledger: &[Entry], report: &mut Report) {
    for operation @ Operation { record, intent, reply, .. } in operations {
        let entries: Vec<_> = ledger.iter().filter(|entry| entry.reason == intent.reason).collect();
        // A run may go on past midnight.
        let day = |entry: &Entry| intent.reason.starts_with("checkin:").then_some(entry.ts / DAY_MS);
        let claimants: HashSet<_> = entries.iter().map(|entry| (&entry.user, day(entry))).collect();
        if intent.most_entries.is_some_and(|most| entries.len() > most)
            || intent.is_once_per_user && claimants.len() < entries.len()
        {
            report.violation(CapExceeded, record, format!("{} entries: {record}", entries.len()));
        }

        let has_claimed = || intent.effects.iter().all(|(user, _)| entries.iter().any(|entry| entry.user == *user));
        let is_cancelled =
            || operations.iter().any(|other| other.intent.reason == intent.reason && may_have_cancelled(other));
        let has_cause = match operation.refusal() {
            _ if reply["error"].is_null() || operation.is_refused_for_now() => continue,
            "sold_out" | "code_used" | "code_used_up" => intent.most_entries.is_some_and(|most| entries.len() >= most),
            "already_claimed" | "purchase_limit" => has_claimed(),
            "trade_closed" => !entries.is_empty() || is_cancelled(),
            _ => false,
        };
        if has_cause {
            report.count("lost races traced");
        } else {
            report.violation(WronglyRefused, record, record.to_string());
        }
    }
}

/// Of a trade's operations, only its cancellation has no effect on the ledger.
fn may_have_cancelled(operation: &Operation) -> bool {
    operation.intent.effects.is_empty() && operation.reply["error"].is_null()
}
