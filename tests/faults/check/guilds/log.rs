//! A guild's log leads to its roster by lawful steps, and has each acknowledged change once.

use std::collections::BTreeMap;

use crate::check::{Report, Violation::*};
use crate::guilds::MAX_MEMBERS;
use crate::record::{Guild, GuildChange, Record, Roles, Seen, text};

pub fn replay(audit: &Record, guild: &Guild, report: &mut Report) {
    let mut roles = Roles::new();
    for (change, role) in &guild.log {
        if !is_lawful(change, role, &roles) {
            report.violation(WrongGuildLog, audit, format!("{}: {change:?} {role} with {roles:?}", guild.name));
        }
        let user = change.user.clone();
        match change.action.as_str() {
            "created" => roles.insert(user, "leader".into()),
            "joined" => roles.insert(user, "member".into()),
            "role_set" => roles.insert(user, role.clone()),
            _ => roles.remove(&user),
        };
        if roles.len() > MAX_MEMBERS {
            report.violation(GuildOverCap, audit, format!("{} had {roles:?}", guild.name));
        }
    }
    if roles != guild.roles {
        report.violation(WrongGuildLog, audit, format!("{}: {roles:?}, not {:?}", guild.name, guild.roles));
    }
}

/// A handover is two entries: the leader becomes an officer, and then a member becomes the leader.
fn is_lawful(GuildChange { action, by, user }: &GuildChange, role: &str, roles: &Roles) -> bool {
    let rank =
        |user: &str| ["member", "officer", "leader"].iter().position(|r| roles.get(user).is_some_and(|own| own == r));
    match (action.as_str(), role, roles.get(user)) {
        ("created", ..) => roles.is_empty(),
        ("joined", _, None) | ("left", _, Some(_)) => true,
        // A kick also reaches a member who has just left.
        ("kicked", ..) => rank(by) > rank(user).max(Some(0)),
        ("role_set", "officer", Some(own)) => by == user && own == "leader",
        ("role_set", "leader", Some(_)) => roles.values().all(|other| other != "leader"),
        _ => false,
    }
}

#[derive(Debug, Default)]
struct Tally {
    acknowledged: usize,
    in_doubt: usize,
    logged: usize,
}

/// `log` has the entries that are new since the last audit.
pub fn trace<'a>(
    audit: &Record,
    records: &'a [Record],
    log: impl Iterator<Item = &'a (GuildChange, String)>,
    report: &mut Report,
) {
    let mut tallies = BTreeMap::<&GuildChange, Tally>::new();
    for record in records {
        let Seen::Changed { change, reply, is_repeated } = &record.seen else { continue };
        let tally = tallies.entry(change).or_default();
        if reply["ok"].is_object() {
            tally.acknowledged += 1;
            report.count("guild changes traced");
            if *is_repeated {
                report.count("guild changes acknowledged to a repeat");
            }
        } else if reply.is_null() || *is_repeated {
            // A refusal is not stored, so an attempt that a fault held up can succeed after its repeat was refused.
            tally.in_doubt += 1;
            report.count("guild changes in doubt");
        } else if ["guild_full", "guild_name_taken"].contains(&text(&reply["error"]["reason"])) {
            report.count("guild races lost");
        }
    }
    // Nobody asks for a succession, or for the first half of a handover.
    for (change, _) in log.filter(|(change, role)| !change.by.is_empty() && role != "officer") {
        tallies.entry(change).or_default().logged += 1;
    }
    for (change, tally) in tallies {
        if tally.logged < tally.acknowledged {
            report.violation(GuildChangeLost, audit, format!("{change:?}: {tally:?}"));
        } else if tally.logged > tally.acknowledged + tally.in_doubt {
            report.violation(GuildChangeUnasked, audit, format!("{change:?}: {tally:?}"));
        }
    }
}
