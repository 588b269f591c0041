//! A made-up round that breaks no promise, and the same round with one thing wrong.

use serde_json::{Value, json};

use super::Guilds;
use crate::check::{Report, Violation, Violation::*};
use crate::guilds::{GUILD_BACKEND, GUILD_DEVICES};
use crate::record::{Guild, GuildChange, Record, Seen};

/// Every device is bob's.
struct Story {
    guilds: Vec<Guild>,
    /// With the reply, and whether that went to a repeat.
    requests: Vec<(GuildChange, Value, bool)>,
    /// What the devices are told after a true snapshot.
    events: Vec<Value>,
    label: Value,
    /// The guild whose chat bob reads, and the reply.
    chat: (&'static str, Value),
}

fn change(action: &str, by: &str, user: &str) -> GuildChange {
    GuildChange { action: action.into(), by: by.into(), user: user.into() }
}

impl Story {
    /// Ann creates a guild, bob and cy join, and she hands it to bob.
    fn new() -> Self {
        let roles = [("ann", "officer"), ("bob", "leader"), ("cy", "member")];
        let roles = roles.map(|(user, role)| (user.into(), role.into())).into();
        let guilds = vec![Guild { id: "owls".into(), name: "Owls".into(), roles, log: Vec::new() }];
        let chat = ("owls", json!({"ok": {}}));
        let mut story = Self { guilds, requests: Vec::new(), events: Vec::new(), label: json!("owls"), chat };
        story.made(change("created", "ann", "ann"), "");
        story.made(change("joined", "bob", "bob"), "");
        story.made(change("joined", "cy", "cy"), "");
        story.guilds[0].log.push((change("role_set", "ann", "ann"), "officer".into()));
        story.made(change("role_set", "ann", "bob"), "leader");
        story
    }

    fn made(&mut self, change: GuildChange, role: &str) {
        self.guilds[0].log.push((change.clone(), role.into()));
        self.requests.push((change, json!({"ok": {}}), false));
    }

    fn records(self) -> Vec<Record> {
        let members: Vec<_> = self.guilds[0].roles.iter().map(|(id, role)| json!({"id": id, "role": role})).collect();
        let snapshot = json!({"ev": "guild.snapshot", "guild": {"id": "owls", "leader": "bob"}, "members": members});
        let mut seen = Vec::new();
        for client in GUILD_DEVICES {
            let reply = json!({"ok": {"user": {"id": "bob"}, "guild": "owls"}});
            seen.push((client, Seen::Answered { request: json!({"op": "hello"}), reply }));
            seen.extend([&snapshot].into_iter().chain(&self.events).map(|event| (client, Seen::Told(event.clone()))));
        }
        for (change, reply, is_repeated) in self.requests {
            seen.push((GUILD_BACKEND, Seen::Changed { change, reply, is_repeated }));
        }
        seen.push((GUILD_BACKEND, Seen::Guilds { guilds: self.guilds, labels: [("bob".into(), self.label)].into() }));
        let request = json!({"op": "chat.history", "channel": format!("guild:{}", self.chat.0)});
        seen.push((GUILD_DEVICES.start, Seen::Answered { request, reply: self.chat.1 }));
        seen.into_iter().map(|(client, seen)| Record { at: 1, client, seen }).collect()
    }
}

fn found_after(doctor: impl FnOnce(&mut Story)) -> Vec<Violation> {
    let (mut story, mut report) = (Story::new(), Report::default());
    doctor(&mut story);
    Guilds::default().judge(&story.records(), &mut report);
    report.violations.into_keys().collect()
}

#[test]
fn a_second_leader_none_a_member_too_many_or_a_shared_name_is_caught() {
    let two_leaders = |story: &mut Story| {
        story.made(change("role_set", "bob", "cy"), "leader");
        story.guilds[0].roles.insert("cy".into(), "leader".into());
    };
    let too_many_for_a_while = |story: &mut Story| {
        story.made(change("joined", "di", "di"), "");
        story.made(change("left", "di", "di"), "");
    };
    let empty_namesake = Guild { id: "other".into(), name: "Owls".into(), roles: [].into(), log: Vec::new() };

    assert_eq!(found_after(|_| ()), []);
    assert_eq!(found_after(two_leaders), [NotOneLeader, WrongGuildLog]);
    assert_eq!(found_after(too_many_for_a_while), [GuildOverCap]);
    assert_eq!(found_after(|story| story.guilds.push(empty_namesake)), [NotOneLeader, GuildNameShared]);
}

#[test]
fn a_log_that_lacks_a_change_has_one_too_many_or_differs_from_the_roster_is_caught() {
    let never_made = (change("left", "cy", "cy"), json!({"ok": {}}), false);
    let joined_despite = |reply: Value, is_repeated: bool| {
        found_after(|story| (story.requests[2].1, story.requests[2].2) = (reply, is_repeated))
    };
    let kicked_by_a_member = |story: &mut Story| {
        story.made(change("kicked", "cy", "ann"), "");
        story.guilds[0].roles.remove("ann");
    };

    assert_eq!(found_after(|story| story.requests.push(never_made)), [GuildChangeLost]);
    let made_twice = |story: &mut Story| story.guilds[0].log.insert(2, (change("joined", "cy", "cy"), String::new()));
    assert_eq!(found_after(made_twice), [WrongGuildLog, GuildChangeUnasked]);
    assert_eq!(joined_despite(json!({"error": {"reason": "guild_full"}}), false), [GuildChangeUnasked]);
    assert_eq!(joined_despite(json!({"error": {"reason": "guild_full"}}), true), []);
    assert_eq!(joined_despite(Value::Null, false), []);
    assert_eq!(found_after(|story| story.made(change("left", "cy", "cy"), "")), [WrongGuildLog]);
    assert_eq!(found_after(kicked_by_a_member), [WrongGuildLog]);
    assert_eq!(found_after(|story| story.made(change("kicked", "ann", "di"), "")), []);
    assert_eq!(found_after(|story| story.made(change("kicked", "cy", "di"), "")), [WrongGuildLog]);
}

#[test]
fn a_stale_membership_roster_label_or_right_to_chat_is_caught() {
    let told = |event: Value| found_after(|story| story.events.push(event));

    assert_eq!(told(json!({"ev": "guild.update", "guild": "owls", "role": "leader"})), []);
    assert_eq!(told(json!({"ev": "guild.update", "guild": "owls", "role": "member"})), [StaleMembership]);
    assert_eq!(told(json!({"ev": "guild.update", "guild": null, "role": null})), [StaleMembership]);
    assert_eq!(told(json!({"ev": "guild.delta", "remove": ["cy"]})), [StaleRoster]);
    assert_eq!(told(json!({"ev": "guild.delta", "guild": {"id": "owls", "leader": "ann"}})), [StaleRoster]);
    assert_eq!(found_after(|story| story.label = Value::Null), [WrongGuildLabel]);
    assert_eq!(found_after(|story| story.chat.0 = "larks"), [WrongGuildAccess]);
    assert_eq!(found_after(|story| story.chat.1 = json!({"error": {"code": "forbidden"}})), [WrongGuildAccess]);
}
