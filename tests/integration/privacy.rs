//! Every op and event, tried by somebody from whom Ana hides: once because she blocks him, once because she is invisible.
//!
//! An op or event that is missing from these tables fails the test. Add a row that aims it at Ana, if it can be aimed.

use std::collections::BTreeSet;

use tokio_util::task::AbortOnDropHandle;

use self::Outcome::*;
use crate::support::*;

const ANA: &str = "ana-hides";
const HER_STATUS: &str = "Only for my friends";
const SETTINGS: &str = "
[boards.wins]
[ratings.arena]
[nearby]
enabled = true
[guilds]
enabled = true
[cards.level]
max = 99
[queues.duel]
teams = { red = 1, blue = 1 }
[items.gold]
tradable = true
[checkins.daily]
rewards = [{ gold = 1 }]
[quests.hunter]
event = 'kill'
reward = { gold = 1 }
[shop.coin]
cost = {}
reward = { gold = 1 }
[draws.chest]
cost = {}
prizes = [{ weight = 1, reward = { gold = 1 } }]
";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    /// It works, or arrives, and says nothing of her.
    Silent,
    /// It names her: she has published this herself, or he gave her id. It never says that she is online.
    Named,
    Refused(&'static str),
    /// An event that cannot hold a user, and that this story does not bring about.
    Impersonal,
}

const FORBIDDEN: Outcome = Refused("forbidden");
const NOT_FOUND: Outcome = Refused("not_found");

/// The op, its fields, and what comes of it for the blocked player and for the stranger. Bo sends them in this order.
/// Ana has joined the world's channel and written there, has a score and saves, hosts a public room, and leads an
/// open party that has a code. She has items and mail, and has offered Bo a trade. She and her room have a location.
/// She is a member of Cy's guild.
#[rustfmt::skip]
const OPS: &[(&str, &str, Outcome, Outcome)] = &[
    ("hello", r#"{"guest":"Bo"}"#, Refused("conflict"), Refused("conflict")),
    ("auth.refresh", r#"{"token":"$token"}"#, Silent, Silent),
    ("account.link", r#"{"token":"$token"}"#, FORBIDDEN, FORBIDDEN),
    ("ping", "{}", Silent, Silent),
    ("presence.watch", r#"{"users":["$ana","di"]}"#, Named, Named),
    ("presence.count", "{}", Silent, Silent),
    ("inbox.watch", "{}", Silent, Silent),
    ("friend.watch", "{}", Silent, Silent),

    ("chat.join", r#"{"channel":"$world","recent":10}"#, Silent, Silent),
    ("chat.join", r#"{"channel":"room:$room"}"#, FORBIDDEN, FORBIDDEN),
    ("chat.join", r#"{"channel":"party:$party"}"#, FORBIDDEN, FORBIDDEN),
    ("chat.history", r#"{"channel":"$world"}"#, Named, Named),
    ("chat.history", r#"{"channel":"room:$room"}"#, FORBIDDEN, FORBIDDEN),
    ("chat.members", r#"{"channel":"$world"}"#, Silent, Silent),
    ("chat.members", r#"{"channel":"$world","limit":1}"#, Silent, Silent),
    ("chat.members", r#"{"channel":"$dm"}"#, Silent, Silent),
    ("chat.members", r#"{"channel":"room:$room"}"#, FORBIDDEN, FORBIDDEN),
    ("chat.trending", "{}", Silent, Silent),
    ("chat.dm", r#"{"user":"$ana"}"#, Silent, Silent),
    ("chat.join", r#"{"channel":"$dm"}"#, Silent, Silent),
    ("chat.send", r#"{"channel":"$world","text":"From Bo"}"#, Silent, Silent),
    ("chat.send", r#"{"channel":"$dm","text":"From Bo"}"#, FORBIDDEN, Silent),
    ("chat.signal", r#"{"channel":"$world","type":"typing"}"#, Silent, Silent),
    ("chat.signal", r#"{"channel":"$dm","type":"typing"}"#, FORBIDDEN, Silent),
    ("dm.list", "{}", Silent, Named),
    ("dm.read", r#"{"channel":"$dm","cursor":"9-1"}"#, NOT_FOUND, NOT_FOUND),
    ("chat.leave", r#"{"channel":"public:other"}"#, Silent, Silent),

    ("lobby.list", r#"{"bucket":"$bucket"}"#, Named, Named),
    ("lobby.watch", r#"{"bucket":"$bucket"}"#, Silent, Silent),
    ("lobby.unwatch", r#"{"bucket":"other"}"#, Silent, Silent),
    ("lobby.trending", "{}", Silent, Silent),
    ("lobby.recommend", r#"{"bucket":"$bucket","hold":true}"#, Silent, Named),
    ("location.set", r#"{"location":{"lat":1,"lon":1}}"#, Silent, Silent),
    ("user.nearby", r#"{"radius":5000}"#, Silent, Silent),
    ("lobby.nearby", r#"{"bucket":"$bucket","radius":5000}"#, Silent, Named),
    ("place.nearby", r#"{"radius":5000}"#, Silent, Silent),
    ("room.join", r#"{"room":"$room"}"#, NOT_FOUND, Named),
    ("room.get", "{}", Silent, Named),
    ("room.set_member", r#"{"ready":true}"#, NOT_FOUND, Named),
    ("room.leave", "{}", NOT_FOUND, Silent),
    ("room.join", r#"{"code":"$code"}"#, NOT_FOUND, Named),
    ("room.leave", "{}", NOT_FOUND, Silent),
    ("room.quick_join", r#"{"bucket":"$bucket"}"#, NOT_FOUND, Named),
    ("room.leave", "{}", NOT_FOUND, Silent),
    ("room.create", r#"{"bucket":"other","name":"His","capacity":2}"#, Silent, Silent),
    ("room.update", r#"{"name":"Still his"}"#, Silent, Silent),
    ("room.invite", r#"{"user":"$ana"}"#, FORBIDDEN, Silent),
    ("room.kick", r#"{"user":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("room.transfer", r#"{"user":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("relay.send", r#"{"data":1,"to":["$ana","bo"]}"#, Silent, Silent),
    ("room.start", r#"{"address":"game.example:7777"}"#, Silent, Silent),
    ("shared.set", r#"{"values":{"turn":1}}"#, Silent, Silent),
    ("shared.get", "{}", Silent, Silent),
    ("shared.get", r#"{"room":"$room"}"#, Refused("conflict"), Refused("conflict")),
    ("room.finish", "{}", Silent, Silent),
    ("room.leave", "{}", Silent, Silent),

    ("party.join", r#"{"party":"$party"}"#, NOT_FOUND, NOT_FOUND),
    ("party.join", r#"{"user":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("party.join", r#"{"code":"$her_party_code"}"#, NOT_FOUND, Named),
    ("party.leave", "{}", NOT_FOUND, Silent),
    ("party.create", "{}", Silent, Silent),
    ("party.update", r#"{"open":true,"code":true}"#, Silent, Silent),
    ("party.set_member", r#"{"roles":["tank"]}"#, Silent, Silent),
    ("party.invite", r#"{"user":"$ana"}"#, FORBIDDEN, Silent),
    ("party.get", "{}", Silent, Silent),
    ("party.kick", r#"{"user":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("party.transfer", r#"{"user":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("party.leave", "{}", Silent, Silent),
    ("queue.list", "{}", Silent, Silent),
    ("queue.join", r#"{"queue":"duel"}"#, Silent, Silent),
    ("queue.accept", r#"{"queue":"duel"}"#, Refused("conflict"), Refused("conflict")),
    ("queue.leave", r#"{"queue":"duel"}"#, Silent, Silent),
    ("rating.get", r#"{"rating":"arena","users":["$ana"]}"#, Named, Named),
    ("match.history", "{}", Silent, Silent),

    ("friend.accept", r#"{"user":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("friend.decline", r#"{"user":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("friend.remove", r#"{"user":"$ana"}"#, Silent, Silent),
    ("friend.request", r#"{"user":"$ana"}"#, FORBIDDEN, Silent),
    ("friend.requests", "{}", Silent, Named),
    ("friend.list", "{}", Silent, Silent),
    ("friend.common", r#"{"user":"cy"}"#, Silent, Silent),
    ("friend.common", r#"{"user":"$ana"}"#, Silent, Silent),
    ("status.set", r#"{"status":"away"}"#, Silent, Silent),
    ("status.get", "{}", Silent, Silent),
    ("user.find", r#"{"name":"ANA-HIDES"}"#, Silent, Named),
    ("user.find", r#"{"name":"$ana"}"#, Silent, Named),
    ("user.blocks", "{}", Silent, Silent),
    ("user.block", r#"{"user":"ed"}"#, Silent, Silent),
    ("user.unblock", r#"{"user":"ed"}"#, Silent, Silent),
    ("user.unblock", r#"{"user":"$ana"}"#, Silent, Silent),
    ("user.report", r#"{"user":"$ana"}"#, Silent, Silent),
    ("inbox.remove", r#"{"cursor":"$her_item"}"#, NOT_FOUND, NOT_FOUND),
    ("inbox.ack", r#"{"cursor":"$her_item"}"#, NOT_FOUND, NOT_FOUND),

    ("board.list", "{}", Silent, Silent),
    ("board.submit", r#"{"board":"wins","user":"$ana","score":9}"#, FORBIDDEN, FORBIDDEN),
    ("board.top", r#"{"board":"wins"}"#, Named, Named),
    ("board.around", r#"{"board":"wins","user":"$ana"}"#, Named, Named),
    ("board.friends", r#"{"board":"wins"}"#, Silent, Silent),
    ("board.count", r#"{"board":"wins"}"#, Silent, Silent),
    ("board.unwatch", r#"{"board":"wins"}"#, Silent, Silent),
    ("board.watch", r#"{"board":"wins"}"#, Silent, Silent),
    ("card.get", r#"{"users":["$ana"]}"#, Named, Named),
    ("profile.get", r#"{"users":["$ana"]}"#, Named, Named),
    ("save.put", r#"{"user":"$ana","key":"his","value":1}"#, Silent, Silent),
    ("save.get", r#"{"user":"$ana","key":"$ana"}"#, Silent, Named),
    ("save.get", r#"{"user":"$ana","key":"diary"}"#, Silent, Silent),
    ("save.delete", r#"{"user":"$ana","key":"$ana"}"#, Silent, Silent),
    ("save.list", r#"{"user":"$ana"}"#, Silent, Named),

    ("item.list", r#"{"user":"$ana"}"#, Silent, Silent),
    ("item.catalog", "{}", Silent, Silent),
    ("checkin.claim", r#"{"checkin":"daily"}"#, Silent, Silent),
    ("checkin.calendar", r#"{"checkin":"daily"}"#, Silent, Silent),
    ("checkin.list", "{}", Silent, Silent),
    ("quest.list", "{}", Silent, Silent),
    ("quest.claim", r#"{"quest":"hunter"}"#, Refused("not_ready"), Refused("not_ready")),
    ("shop.buy", r#"{"offer":"coin"}"#, Silent, Silent),
    ("shop.list", "{}", Silent, Silent),
    ("draw.list", "{}", Silent, Silent),
    ("draw.pull", r#"{"draw":"chest"}"#, Silent, Silent),
    ("draw.odds", r#"{"draw":"chest"}"#, Silent, Silent),
    ("draw.history", r#"{"draw":"chest"}"#, Silent, Silent),
    ("code.redeem", r#"{"code":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("mail.list", r#"{"user":"$ana"}"#, Silent, Silent),
    ("mail.claim", r#"{"mail":"$her_mail"}"#, NOT_FOUND, NOT_FOUND),
    ("trade.offer", r#"{"user":"$ana","take":{"gold":99}}"#, FORBIDDEN, Silent),
    ("trade.list", "{}", Named, Named),
    ("trade.accept", r#"{"trade":"$her_trade"}"#, FORBIDDEN, Silent),
    ("trade.cancel", r#"{"trade":"$her_trade"}"#, Silent, Refused("conflict")),

    ("guild.watch", "{}", Silent, Silent),
    ("guild.search", "{}", Silent, Silent),
    ("guild.get", r#"{"guild":"$guild"}"#, Silent, Silent),
    ("guild.withdraw", r#"{"guild":"$guild"}"#, NOT_FOUND, NOT_FOUND),
    ("guild.create", r#"{"name":"His"}"#, Silent, Silent),
    ("guild.edit", r#"{"notice":"From Bo"}"#, Silent, Silent),
    ("guild.invite", r#"{"user":"$ana"}"#, FORBIDDEN, Refused("conflict")),
    ("guild.requests", "{}", Silent, Silent),
    ("guild.accept", r#"{"user":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("guild.decline", r#"{"user":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("guild.set_role", r#"{"user":"$ana","role":"officer"}"#, NOT_FOUND, NOT_FOUND),
    ("guild.kick", r#"{"user":"$ana"}"#, NOT_FOUND, NOT_FOUND),
    ("guild.disband", "{}", Silent, Silent),
    ("guild.leave", "{}", NOT_FOUND, NOT_FOUND),
    ("guild.unwatch", "{}", Silent, Silent),
    ("guild.join", r#"{"guild":"$guild"}"#, Silent, Silent),
    ("guild.watch", "{}", Silent, Silent),
    ("guild.members", "{}", Named, Named),
    ("guild.log", "{}", Named, Named),
    ("board.guilds", r#"{"board":"wins"}"#, Silent, Silent),

    ("mod.delete", "{}", FORBIDDEN, FORBIDDEN),
    ("mod.mute", r#"{"user":"$ana"}"#, FORBIDDEN, FORBIDDEN),
    ("mod.unmute", r#"{"user":"$ana"}"#, FORBIDDEN, FORBIDDEN),
    ("mod.ban", r#"{"user":"$ana"}"#, FORBIDDEN, FORBIDDEN),
    ("mod.unban", r#"{"user":"$ana"}"#, FORBIDDEN, FORBIDDEN),
    ("mod.slow", "{}", FORBIDDEN, FORBIDDEN),
    ("mod.resolve", "{}", FORBIDDEN, FORBIDDEN),
    ("mod.mutes", "{}", FORBIDDEN, FORBIDDEN),
    ("mod.bans", "{}", FORBIDDEN, FORBIDDEN),
    ("mod.sanctions", r#"{"user":"$ana"}"#, FORBIDDEN, FORBIDDEN),
    ("mod.reports", "{}", FORBIDDEN, FORBIDDEN),
    ("mod.log", "{}", FORBIDDEN, FORBIDDEN),
];

/// What the blocked player and the stranger are told, during the ops above and while Ana and the others then act.
const EVENTS: &[(&str, Outcome, Outcome)] = &[
    ("presence.update", Silent, Silent),
    ("chat.message", Named, Named),
    ("chat.deleted", Impersonal, Impersonal),
    ("chat.erased", Silent, Silent),
    ("chat.gap", Impersonal, Impersonal),
    ("chat.left", Impersonal, Impersonal),
    ("chat.signal", Silent, Silent),
    ("dm.update", Silent, Named),
    ("lobby.snapshot", Named, Named),
    ("lobby.delta", Named, Named),
    ("room.state", Silent, Named),
    ("room.left", Silent, Silent),
    ("room.ticket", Impersonal, Impersonal),
    ("match.result", Impersonal, Impersonal),
    ("relay.message", Silent, Silent),
    ("relay.gap", Impersonal, Impersonal),
    ("relay.refused", Impersonal, Impersonal),
    ("shared.update", Impersonal, Impersonal),
    ("party.state", Silent, Named),
    ("party.left", Silent, Silent),
    ("queue.state", Silent, Silent),
    ("queue.left", Silent, Silent),
    ("friend.update", Silent, Silent),
    ("friend.removed", Silent, Silent),
    ("friend.pending", Silent, Named),
    ("status.update", Silent, Silent),
    ("user.blocked", Silent, Silent),
    ("user.unblocked", Silent, Silent),
    ("user.muted", Impersonal, Impersonal),
    ("user.unmuted", Impersonal, Impersonal),
    ("user.banned", Impersonal, Impersonal),
    ("inbox.item", Silent, Silent),
    ("inbox.removed", Silent, Silent),
    ("inbox.gap", Impersonal, Impersonal),
    ("board.snapshot", Named, Named),
    ("board.delta", Named, Named),
    ("item.update", Silent, Silent),
    ("mail.update", Impersonal, Impersonal),
    ("quest.update", Impersonal, Impersonal),
    ("trade.update", Silent, Silent),
    ("guild.update", Silent, Silent),
    ("guild.snapshot", Named, Named),
    ("guild.delta", Named, Named),
];

#[tokio::test]
async fn every_op_and_event_has_a_row() {
    let schema: Value = serde_json::from_str(&Launch::new(&["schema"]).output().await).unwrap();
    let ops: BTreeSet<_> = OPS.iter().map(|row| row.0).collect();
    let events: BTreeSet<_> = EVENTS.iter().map(|row| row.0).collect();

    for (kind, rows) in [("ops", ops), ("events", events)] {
        let names: BTreeSet<_> = schema[kind].as_object().unwrap().keys().map(String::as_str).collect();
        let unmatched: Vec<_> = names.symmetric_difference(&rows).collect();
        assert!(unmatched.is_empty(), "the schema's {kind} and this file's table differ in {unmatched:?}");
    }
}

#[tokio::test]
async fn a_blocked_player_learns_and_does_only_what_the_tables_say() {
    let mut story = Story::begin().await;
    story.ana.toward("user.block", "bo").await;

    story.play(|blocked, _| blocked).await;

    let reached_her = story.ana.take_unread(|frame| frame["ev"].is_string() && frame.to_string().contains(r#""bo""#));
    let is_harmless = |event: &&Value| event["ev"] == "user.blocked" || event["hidden"] == true;
    assert_eq!(reached_her.iter().find(|event| !is_harmless(event)), None);
    assert!(reached_her.iter().any(|event| event["hidden"] == true));
}

#[tokio::test]
async fn a_stranger_to_an_invisible_player_learns_and_does_only_what_the_tables_say() {
    let mut story = Story::begin().await;
    story.ana.ok("status.set", json!({"status": "invisible"})).await;

    story.play(|_, stranger| stranger).await;
}

struct Story {
    ana: Client,
    bo: Client,
    /// A friend of both.
    cy: Client,
    node: Node,
    dm: String,
    placeholders: Vec<(&'static str, String)>,
    _running: (Node, Stack, AbortOnDropHandle<()>),
}

impl Story {
    async fn begin() -> Self {
        let (stack, mut studio) = (Stack::with_database(Engine::Sqlite, &[]).await, Webhook::start().await);
        let patient = |launch| studio.attach_as_profiles(launch).set("profiles.timeout_ms", "3000");
        let (node, other) = stack.nodes_with_parties(SETTINGS, patient).await;
        let studio = tokio::spawn(async move { drop(studio.next().await.answer_with(200, r#"{"profile":{}}"#)) });
        let (mut ana, mut bo, mut cy) = (node.user(ANA).await, other.user("bo").await, node.user("cy").await);
        befriend(&mut cy, &mut ana).await;
        befriend(&mut cy, &mut bo).await;
        let dm = ana.dm("bo").await;
        for channel in [WORLD, &dm] {
            ana.join(channel).await;
        }
        ana.send(WORLD, "From Ana").await;
        ana.ok("status.set", json!({"text": HER_STATUS})).await;
        ana.ok("friend.watch", json!({})).await;
        let here = json!({"location": {"lat": 1, "lon": 1}});
        ana.ok("location.set", here.clone()).await;
        node.score("wins", ANA, 1).await;
        let notice = node.api(&format!("POST /users/{ANA}/inbox"), json!({"text": "For Ana"})).await.ok();
        ana.inbox(1).await;
        ana.ok("save.put", json!({"key": ANA, "value": ANA, "public": true})).await;
        ana.ok("save.put", json!({"key": "diary", "value": HER_STATUS})).await;
        node.api(&format!("POST /users/{ANA}/items"), json!({"add": {"gold": 1}})).await.ok();
        let mail = node.api("POST /mail", json!({"user": ANA, "text": HER_STATUS})).await.ok();
        let trade = ana.ok("trade.offer", json!({"user": "bo", "give": {"gold": 1}})).await;
        let guild = cy.ok("guild.create", json!({"name": "Owls"})).await["guild"]["id"].take();
        ana.ok("guild.join", json!({"guild": guild})).await;
        stack.database().comes_to_have(3, "users").await;
        let opened = json!({"open": true, "code": true});
        let placeholders = vec![
            ("$ana", ANA.into()),
            ("$world", WORLD.into()),
            ("$bucket", BUCKET.into()),
            ("$dm", dm.clone()),
            ("$token", token("bo")),
            ("$her_item", notice["cursor"].as_str().unwrap().into()),
            ("$her_mail", mail["mail"].as_str().unwrap().into()),
            ("$her_trade", trade["trade"].as_str().unwrap().into()),
            ("$guild", guild.as_str().unwrap().into()),
            ("$room", ana.create_room(here).await),
            ("$code", ana.room_code().await),
            ("$party", ana.lead(&mut []).await),
            ("$her_party_code", ana.ok("party.update", opened).await["party"]["code"].as_str().unwrap().into()),
        ];
        Self { ana, bo, cy, node, dm, placeholders, _running: (other, stack, AbortOnDropHandle::new(studio)) }
    }

    async fn play(&mut self, column: fn(Outcome, Outcome) -> Outcome) {
        // Her node reports her place in channels before it answers this.
        self.cy.ok("chat.members", json!({"channel": WORLD})).await;
        let mut wrong = Vec::new();
        for &(op, fields, blocked, stranger) in OPS {
            let fields =
                self.placeholders.iter().fold(fields.to_owned(), |text, (name, value)| text.replace(name, value));
            let reply = self.bo.request(op, serde_json::from_str(&fields).unwrap()).await;
            let is_right = match column(blocked, stranger) {
                Refused(code) => reply["error"]["code"] == code && !names_her(&reply),
                outcome => reply.get("ok").is_some() && names_her(&reply) == (outcome == Named),
            };
            if !is_right || gives_her_away(&reply) {
                wrong.push(format!("{op} {fields} gave {reply}"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));

        let mut events = self.let_the_others_act().await;
        for &(name, blocked, stranger) in EVENTS {
            let outcome = column(blocked, stranger);
            let is_awaited = |event: &Value| event["ev"] == name && (outcome != Named || names_her(event));
            if outcome != Impersonal && !events.iter().any(is_awaited) {
                events.push(self.bo.expect(name, is_awaited).await);
            }
        }
        self.bo.request("ping", json!({})).await;
        events.extend(self.bo.take_unread(|frame| frame["ev"].is_string()));
        for event in &events {
            let row = EVENTS.iter().find(|row| event["ev"] == row.0).unwrap();
            assert!(column(row.1, row.2) == Named || !names_her(event), "{event}");
            assert!(!gives_her_away(event), "{event}");
        }
        self.ana.expect("Di's message", |event| event["text"] == "From Di").await;
    }

    /// Ana goes first, so whatever she causes has arrived when the others' events have. Returns those already taken.
    async fn let_the_others_act(&mut self) -> Vec<Value> {
        let Self { ana, bo, cy, node, dm, .. } = self;
        let mut taken = vec![bo.expect_event("board.snapshot").await, bo.expect_event("lobby.snapshot").await];
        taken.push(bo.expect("the roster", |event| event["ev"] == "guild.snapshot" && names_her(event)).await);
        cy.ok("guild.set_role", json!({"user": ANA, "role": "officer"})).await;
        for channel in [WORLD, dm] {
            ana.request("chat.signal", json!({"channel": channel, "type": "typing"})).await;
        }
        ana.update_room(json!({"name": "Renamed"})).await;
        node.score("wins", ANA, 2).await;
        node.user(ANA).await.close().await;

        let mut di = node.user("di").await;
        di.send(WORLD, "From Di").await;
        taken.push(bo.expect("Di's message", |event| event["text"] == "From Di").await);
        let whispers = cy.dm("bo").await;
        cy.send(&whispers, "From Cy").await;
        cy.toward("friend.remove", "bo").await;
        di.toward("friend.request", "bo").await;
        taken.push(bo.expect("Di's request", |event| event["ev"] == "inbox.item" && event["from"]["id"] == "di").await);
        node.api("DELETE /users/di", json!({})).await.ok();
        cy.lead(&mut [bo]).await;
        cy.toward("party.transfer", "bo").await;
        taken
    }
}

/// A conversation's channel holds both ids, and is known to anybody who has them.
fn names_her(frame: &Value) -> bool {
    frame.to_string().contains(&format!("\"{ANA}\""))
}

/// Whether anything in it shows her presence or her status.
fn gives_her_away(value: &Value) -> bool {
    match value {
        Value::String(text) => text == HER_STATUS,
        Value::Array(items) => items.iter().any(gives_her_away),
        Value::Object(fields) => {
            let is_hers = value["id"] == ANA || value["user"] == ANA;
            is_hers && (value["online"] == true || !value["last_seen"].is_null()) || fields.values().any(gives_her_away)
        }
        _ => false,
    }
}
