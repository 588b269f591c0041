//! Guilds. A change is in SQL before it is acknowledged, so no fault excuses anything.

mod log;
#[cfg(test)]
mod tests;
mod views;

use std::collections::{HashMap, HashSet};

use super::{Report, Violation::*};
use crate::guilds::MAX_MEMBERS;
use crate::record::{Guild, Record, Seen};

#[derive(Default)]
pub struct Guilds {
    views: views::Views,
    /// How many entries each guild's log had at the last audit.
    log_lengths: HashMap<String, usize>,
}

impl Guilds {
    /// One round's records. Every guild that changed in it is still there at its audit.
    pub fn judge(&mut self, records: &[Record], report: &mut Report) {
        let mut audited: &[Guild] = &[];
        for record in records {
            self.views.follow(record);
            self.views.check_chat(record, audited, report);
            let Seen::Guilds { guilds, labels } = &record.seen else { continue };
            check_rosters(record, guilds, report);
            guilds.iter().for_each(|guild| log::replay(record, guild, report));
            let earlier = |guild: &Guild| self.log_lengths.get(&guild.id).copied().unwrap_or(0);
            log::trace(record, records, guilds.iter().flat_map(|guild| guild.log.iter().skip(earlier(guild))), report);
            self.log_lengths = guilds.iter().map(|guild| (guild.id.clone(), guild.log.len())).collect();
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
