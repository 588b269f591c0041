//! The live roster.

use std::collections::BTreeMap;

use super::game::*;
use crate::support::*;

/// A client's copy of its guild, built from snapshots and deltas alone.
pub struct Roster {
    pub client: Client,
    guild: Value,
    members: BTreeMap<String, Value>,
}

impl Roster {
    pub async fn watch(mut client: Client) -> Self {
        client.ok("guild.watch", json!({})).await;
        let mut roster = Self { client, guild: Value::Null, members: BTreeMap::new() };
        assert_eq!(roster.next_change("a snapshot").await["ev"], "guild.snapshot");
        roster
    }

    async fn next_change(&mut self, what: &str) -> Value {
        let event = self.client.expect(what, |it| it["ev"] == "guild.snapshot" || it["ev"] == "guild.delta").await;
        let list = |field: &str| event[field].as_array().cloned().unwrap_or_default();
        if event["ev"] == "guild.snapshot" {
            self.members.clear();
        }
        if event["ev"] == "guild.snapshot" || event["guild"].is_object() {
            self.guild = event["guild"].clone();
        }
        self.members.retain(|id, _| !list("remove").contains(&json!(id)));
        for member in [list("members"), list("upsert")].concat() {
            self.members.insert(member["id"].as_str().unwrap().into(), member);
        }
        event
    }

    async fn until(&mut self, what: &str, is_so: impl Fn(&Self) -> bool) {
        while !is_so(self) {
            self.next_change(what).await;
        }
    }

    /// Follows events until the member has this value.
    pub async fn shows(&mut self, user: &str, field: &str, value: impl Into<Value>) {
        let value = value.into();
        let has_it = |roster: &Self| roster.members.get(user).is_some_and(|member| member[field] == value);
        self.until(&format!("{user} to have {field}: {value}"), has_it).await;
    }

    async fn assert_equals_a_fresh_list(&mut self) {
        let fresh = self.client.ok("guild.members", json!({})).await["members"].take();
        assert_eq!(Value::from_iter(self.members.values().cloned()), fresh);
    }
}

async fn subscriptions(stack: &Stack) -> usize {
    stack.redis.subscribed_channels().await.iter().filter(|channel| channel.contains("guild")).count()
}

#[tokio::test]
async fn a_roster_is_live_across_nodes_and_costs_one_subscription_at_any_size() {
    let stack = game(Engine::Sqlite).await;
    let launch = || stack.serve().set("guilds.max_members", "500").ready();
    let (a, b) = tokio::join!(launch(), launch());
    let mut ana = Roster::watch(a.user("ana").await).await;
    assert_eq!((&ana.guild, ana.members.len()), (&Value::Null, 0));
    let [mut bo, mut cy] = players(&b, ["bo", "cy"]).await;
    let owls = found(&mut bo, "Owls", &mut [&mut ana.client, &mut cy]).await;
    let mut cy = Roster::watch(a.user("cy").await).await;

    it_shows_who_is_online_and_where(&b, &mut ana, &mut bo).await;
    it_hides_a_member_from_those_whom_they_hide_from(&a, [&mut ana, &mut cy], &mut bo).await;
    it_holds_500_members(&stack, &b, &owls, [&mut ana, &mut cy], &mut bo).await;

    bo.toward("guild.kick", "ana").await;
    cy.until("Ana is gone", |roster| !roster.members.contains_key("ana")).await;
    ana.until("she has no guild", |roster| roster.guild.is_null() && roster.members.is_empty()).await;
    found(&mut b.user("ana").await, "Bats", &mut []).await;
    ana.until("her new guild", |roster| roster.guild["name"] == "Bats" && roster.members.len() == 1).await;
    ana.client.ok("guild.unwatch", json!({})).await;
    cy.client.close().await;
    eventually("the subscriptions have ended", async || subscriptions(&stack).await == 0).await;
}

async fn it_shows_who_is_online_and_where(other_node: &Node, ana: &mut Roster, bo: &mut Client) {
    let mut di = other_node.user("di").await;
    let room = di.create_room(json!({})).await;
    ana.shows("bo", "online", true).await;
    assert_eq!(join(&mut di, ana.guild["id"].as_str().unwrap()).await, "ok");
    ana.shows("di", "room", room).await;
    di.update_room(json!({"visibility": "private"})).await;
    ana.shows("di", "room", Value::Null).await;
    di.close().await;
    ana.shows("di", "online", false).await;
    assert!(ana.members["di"]["last_seen"].is_u64());

    let mut di = other_node.user_with("di", json!({"name": "Diana"})).await;
    ana.shows("di", "name", "Diana").await;
    ana.shows("di", "online", true).await;
    assert_eq!(set_role(bo, "di", "officer").await, "ok");
    ana.shows("di", "role", "officer").await;
    di.ok("guild.edit", json!({"notice": "Hoot"})).await;
    ana.until("the notice", |roster| roster.guild["notice"] == "Hoot").await;
    ana.assert_equals_a_fresh_list().await;
    assert_eq!(leave(&mut di).await, "ok");
    ana.until("Di is gone", |roster| !roster.members.contains_key("di")).await;
}

async fn it_hides_a_member_from_those_whom_they_hide_from(node: &Node, [ana, cy]: [&mut Roster; 2], bo: &mut Client) {
    let room = bo.create_room(json!({})).await;
    for (hide, show) in [
        (json!({"status": "invisible"}), json!({"status": "online"})),
        (json!({"presence": "nobody"}), json!({"presence": "everyone"})),
    ] {
        ana.shows("bo", "room", &*room).await;
        bo.ok("status.set", hide).await;
        ana.shows("bo", "online", false).await;
        assert_eq!([&ana.members["bo"]["room"], &ana.members["bo"]["last_seen"]], [&Value::Null; 2]);
        bo.ok("status.set", show).await;
    }
    ana.shows("bo", "online", true).await;

    bo.toward("user.block", "ana").await;
    ana.shows("bo", "online", false).await;
    ana.assert_equals_a_fresh_list().await;
    for (latecomer, sees_him) in [("ana", false), ("cy", true)] {
        assert_eq!(Roster::watch(node.user(latecomer).await).await.members["bo"]["online"], sees_him);
    }
    bo.toward("user.unblock", "ana").await;
    ana.shows("bo", "online", true).await;

    bo.ok("status.set", json!({"presence": "friends"})).await;
    ana.shows("bo", "online", false).await;
    befriend(bo, &mut ana.client).await;
    ana.shows("bo", "online", true).await;
    assert_eq!(set_role(bo, "cy", "officer").await, "ok");
    cy.shows("cy", "role", "officer").await;
    cy.assert_equals_a_fresh_list().await;
    assert_eq!(cy.members["bo"]["online"], false);
    bo.toward("friend.remove", "ana").await;
    ana.shows("bo", "online", false).await;
}

/// With the longest ids, so that the roster needs several messages.
async fn it_holds_500_members(stack: &Stack, node: &Node, guild: &str, [ana, cy]: [&mut Roster; 2], bo: &mut Client) {
    let before = stack.redis.subscribed_channels().await;
    let id = |n: usize| format!("{n:0255}");
    let rows = Vec::from_iter((0..496).map(|n| format!("('{}', '{guild}', 'member', NULL, 1)", id(n))));
    stack.database().run(&format!("INSERT INTO guild_members VALUES {}", rows.join(","))).await;
    let mut last = node.user(&id(496)).await;

    assert_eq!(join(&mut last, guild).await, "ok");

    assert_eq!(join(&mut node.user("late").await, guild).await, "conflict guild_full");
    for roster in [ana, cy] {
        roster.until("all are listed", |roster| roster.members.len() == 500).await;
        roster.shows(last.id(), "online", true).await;
    }
    // A node follows each of the 64 shards of users once, whatever it needs them for.
    let mut added = stack.redis.subscribed_channels().await;
    added.retain(|channel| !before.contains(channel) && !channel.contains("{u:"));
    assert_eq!((added, subscriptions(stack).await), (vec![], 1));
    let mut whole = Roster::watch(last).await;
    whole.until("the rest follows the snapshot", |roster| roster.members.len() == 500).await;
    assert!(bo.ok("guild.members", json!({"limit": 200})).await["next"].is_string());
}
