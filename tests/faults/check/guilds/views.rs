//! At an audit, all that is derived from a membership agrees with SQL.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use crate::check::{Report, Violation::*};
use crate::guilds::GUILD_DEVICES;
use crate::record::{Guild, Record, Roles, Seen, items, text};

/// By client, for those that are connected.
#[derive(Default)]
pub struct Views(HashMap<usize, View>);

#[derive(Default)]
struct View {
    user: String,
    /// From `hello` and `guild.update`.
    guild: Value,
    /// `hello` does not give it.
    role: Option<Value>,
    /// The watched guild, or null. None before the first snapshot.
    watched: Option<Value>,
    roles: Roles,
}

impl Views {
    pub fn follow(&mut self, record: &Record) {
        if let Some((_, welcome)) = record.ok("hello") {
            let (user, guild) = (text(&welcome["user"]["id"]).into(), welcome["guild"].clone());
            self.0.insert(record.client, View { user, guild, ..View::default() });
        } else if let Seen::Closed(_) = record.seen {
            self.0.remove(&record.client);
        } else if let (Seen::Told(event), Some(view)) = (&record.seen, self.0.get_mut(&record.client)) {
            view.learn(event);
        }
    }

    pub fn compare(&self, audit: &Record, guilds: &[Guild], report: &mut Report) {
        for client in GUILD_DEVICES {
            let Some(View { user, guild, role, watched, roles }) = self.0.get(&client) else {
                report.violation(Unaudited, audit, format!("client {client} is not connected"));
                continue;
            };
            report.count("views of guilds compared");
            let (id, true_roles) = membership(user, guilds);
            let true_role = json!(true_roles.get(user));
            if *guild != id || role.as_ref().is_some_and(|role| *role != true_role) {
                let detail = format!("client {client} has {user} as {role:?} of {guild}, not {true_role} of {id}");
                report.violation(StaleMembership, audit, detail);
            }
            let leads = |guild: &Value| id.is_null() || json!(roles.get(text(&guild["leader"]))) == "leader";
            if *roles != true_roles || !watched.as_ref().is_some_and(|guild| guild["id"] == id && leads(guild)) {
                let detail =
                    format!("client {client} has {roles:?}, not {true_roles:?} of {id}, in {}", json!(watched));
                report.violation(StaleRoster, audit, detail);
            }
        }
    }

    /// If this is an answer to a read of a guild's chat.
    pub fn check_chat(&self, record: &Record, guilds: &[Guild], report: &mut Report) {
        let (Seen::Answered { request, reply }, Some(view)) = (&record.seen, self.0.get(&record.client)) else {
            return;
        };
        let Some(id) = text(&request["channel"]).strip_prefix("guild:") else { return };
        report.count("rights to guild chat compared");
        let is_member = membership(&view.user, guilds).0 == id;
        let is_right = if is_member { reply["ok"].is_object() } else { reply["error"]["code"] == "forbidden" };
        if !is_right {
            report.violation(WrongGuildAccess, record, format!("{} is a member: {is_member}. {record}", view.user));
        }
    }
}

impl View {
    fn learn(&mut self, event: &Value) {
        match text(&event["ev"]) {
            "guild.update" => (self.guild, self.role) = (event["guild"].clone(), Some(event["role"].clone())),
            "guild.snapshot" => (self.watched, self.roles) = (Some(event["guild"].clone()), roles(&event["members"])),
            "guild.delta" => {
                self.roles.extend(roles(&event["upsert"]));
                self.roles.retain(|user, _| !items(&event["remove"]).contains(&json!(user)));
                if event["guild"].is_object() {
                    self.watched = Some(event["guild"].clone());
                }
            }
            _ => {}
        }
    }
}

pub fn check_labels(audit: &Record, labels: &BTreeMap<String, Value>, guilds: &[Guild], report: &mut Report) {
    for (user, label) in labels {
        report.count("guild labels compared");
        let (id, _) = membership(user, guilds);
        if *label != id {
            report.violation(WrongGuildLabel, audit, format!("{user} has {label}, not {id}"));
        }
    }
}

/// The id and the roster of the user's guild, or null and nobody.
fn membership(user: &str, guilds: &[Guild]) -> (Value, Roles) {
    let own = guilds.iter().find(|guild| guild.roles.contains_key(user));
    own.map(|guild| (json!(guild.id), guild.roles.clone())).unwrap_or_default()
}

fn roles(members: &Value) -> Roles {
    items(members).iter().map(|member| (text(&member["id"]).into(), text(&member["role"]).into())).collect()
}
