//! The ranked players give no cause for a penalty, and no fault excuses one.

use super::{Report, Violation::WronglyPenalized};
use crate::record::{Record, Seen};

pub fn judge(records: &[Record], report: &mut Report) {
    for record in records {
        let is_penalty = match &record.seen {
            Seen::Told(event) => event["type"] == "queue.penalized",
            Seen::Answered { reply, .. } => reply["error"]["reason"] == "penalized",
            _ => false,
        };
        if is_penalty {
            report.violation(WronglyPenalized, record, record.to_string());
        } else if record.ok("queue.accept").is_some() {
            report.count("ranked offers accepted");
        }
    }
}

#[test]
fn a_penalty_is_caught_whether_the_webhook_or_the_player_hears_of_it() {
    use serde_json::json;
    let refused = |reason| {
        let reply = json!({"error": {"reason": reason}});
        Seen::Answered { request: json!({"op": "queue.join"}), reply }
    };
    for (seen, expected) in [
        (refused("in_room"), None),
        (refused("penalized"), Some(WronglyPenalized)),
        (Seen::Told(json!({"type": "queue.penalized"})), Some(WronglyPenalized)),
    ] {
        let mut report = Report::default();

        judge(&[Record { at: 1, client: 0, seen }], &mut report);

        assert_eq!(report.violations.into_keys().next(), expected);
    }
}
