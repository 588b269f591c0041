//! At an audit, the two sides of every friendship and request agree.

use std::collections::HashMap;

use super::{Losses, Report, Violation::OneSidedTie};
use crate::player::user;
use crate::record::{Record, Seen, Time, items, text};

/// For each pair of users, when the last change between them that went through was asked for.
#[derive(Default)]
pub struct Friends(HashMap<[String; 2], Time>);

impl Friends {
    pub fn judge(&mut self, records: &[Record], losses: &Losses, report: &mut Report) {
        let (mut sides, mut audited, mut asked) = (HashMap::new(), HashMap::new(), HashMap::new());
        for record in records {
            let own = user(record.client);
            if let Seen::Asked(_) = record.seen {
                asked.insert(record.client, record.at);
            } else if let Some((request, _)) = record.ok("friend.request").or(record.ok("friend.remove")) {
                let mut pair = [own, text(&request["user"]).into()];
                pair.sort();
                self.0.insert(pair, asked.get(&record.client).copied().unwrap_or(0));
            } else if let Some((_, lists)) = record.ok("friend.list").or(record.ok("friend.requests")) {
                for list in ["friends", "incoming", "outgoing"] {
                    sides.extend(items(&lists[list]).iter().map(|other| ((own.clone(), text(&other["id"])), list)));
                }
                audited.insert(own, record);
            }
        }
        for ([one, other], _) in self.0.iter().filter(|(_, changed)| !losses.since(**changed)) {
            let Some(record) = audited.get(one).and(audited.get(other)) else { continue };
            report.count("pairs of friends compared");
            let side = |own: &String, other| sides.get(&(own.clone(), other)).copied().unwrap_or_default();
            let found = (side(one, other), side(other, one));
            if !matches!(found, ("", "") | ("friends", "friends") | ("incoming", "outgoing") | ("outgoing", "incoming"))
            {
                report.violation(OneSidedTie, record, format!("{one} and {other} have {found:?}"));
            }
        }
    }
}
