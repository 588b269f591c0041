//! Guilds. A change is in SQL before it is acknowledged, so no fault excuses anything.

mod log;
#[cfg(test)]
mod tests;
mod views;

use std::collections::HashSet;

use super::{Report, Violation::*};
use crate::guilds::MAX_MEMBERS;
use crate::record::{Guild, Record, Seen};

#[derive(Default)]
pub struct Guilds {
    views: views::Views,
}

impl Guilds {
    /// One round's records. The guilds at its audit were all created in it, and none of its guilds has ended.
    pub fn judge(&mut self, records: &[Record], report: &mut Report) {
        let mut audited: &[Guild] = &[];
        for record in records {
            self.views.follow(record);
            self.views.check_chat(record, audited, report);
            let Seen::Guilds { guilds, labels } = &record.seen else { continue };
            check_rosters(record, guilds, report);
            guilds.iter().for_each(|guild| log::replay(record, guild, report));
            log::trace(record, records, guilds, report);
            self.views.compare(record, guilds, report);
            views::check_labels(record, labels, guilds, report);
            audited = guilds;
        }
    }
}

fn check_rosters(audit: &Record, guilds: &[Guild], report: &mut Report) {
    let mut names = HashSet::new();
    for Guild { name, roles, .. } in guilds {
        report.count("guilds audited");
        let broken = [
            (roles.values().filter(|role| *role == "leader").count() != 1, NotOneLeader),
            (roles.len() > MAX_MEMBERS, GuildOverCap),
            (!names.insert(name), GuildNameShared),
        ];
        for (_, violation) in broken.into_iter().filter(|(is_broken, _)| *is_broken) {
            report.violation(violation, audit, format!("{name} has {roles:?}"));
        }
    }
}
