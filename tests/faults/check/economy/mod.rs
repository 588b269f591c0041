//! Items and rewards. They are in SQL before they are acknowledged, so no fault excuses anything.

mod caps;
mod grants;
mod ledger;
#[cfg(test)]
mod tests;
mod views;

use serde_json::Value;

use super::{Report, service};
use crate::record::{Entry, Intent, Record, Seen, Weather, text};

#[derive(Default)]
pub struct Economy {
    /// As it was at the last audit.
    ledger: Vec<Entry>,
    views: views::Views,
}

/// A request with all its repeats.
struct Operation<'a> {
    record: &'a Record,
    intent: &'a Intent,
    reply: &'a Value,
    is_repeated: bool,
}

impl Economy {
    /// One round's records. No operation is still under way at its audit.
    pub fn judge(&mut self, records: &[Record], weather: &Weather, report: &mut Report) {
        service::check_recovery(records, weather, report);
        let operations: Vec<_> = records.iter().filter_map(Operation::of).collect();
        for record in records {
            self.views.follow(record);
            let Seen::Counted { inventories, ledger } = &record.seen else { continue };
            grants::judge(record, &operations, &self.ledger, ledger, report);
            caps::judge(&operations, ledger, report);
            ledger::judge(record, ledger, inventories, report);
            self.views.judge(record, ledger, inventories, report);
            self.ledger.clone_from(ledger);
        }
    }
}

impl<'a> Operation<'a> {
    fn of(record: &'a Record) -> Option<Self> {
        let Seen::Settled { intent, reply, is_repeated } = &record.seen else { return None };
        Some(Self { record, intent, reply, is_repeated: *is_repeated })
    }

    fn is_acknowledged(&self) -> bool {
        self.reply["ok"].is_object()
    }

    /// Empty unless it was refused.
    fn refusal(&self) -> &str {
        text(&self.reply["error"]["reason"])
    }

    /// Whether it was refused for counts, which another grant may change.
    fn is_refused_for_now(&self) -> bool {
        ["not_enough_items", "inventory_full", "trade_unmet"].contains(&self.refusal())
    }

    /// A refusal is not stored, so an attempt that a fault held up can succeed after its repeat was refused.
    fn is_in_doubt(&self) -> bool {
        self.reply.is_null() || self.is_repeated && self.is_refused_for_now()
    }
}
