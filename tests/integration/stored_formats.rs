//! What a released lobbyd stored opens whole, work in flight included. `tests/formats/record.js` made the fixtures.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::support::*;

const FORMAT_1: &str = include_str!("../formats/format-1.json");
const FORMAT_2: &str = include_str!("../formats/format-2.json");
const SCHEMA_7: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/schema-7.jsonl");
const SCHEMA_12: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/schema-12.jsonl");
const SETTINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/settings.toml");
const DAY_MS: u64 = 86_400_000;

macro_rules! in_each_format {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn format_1() {
                super::$name(super::FORMAT_1).await
            }

            #[tokio::test]
            async fn format_2() {
                super::$name(super::FORMAT_2).await
            }
        }
    )+};
}

in_each_format!(
    chat_and_moderation_open,
    what_players_own_opens_and_can_be_erased,
    rooms_parties_and_queues_go_on,
    matches_events_and_jobs_that_were_in_flight_are_finished,
);
on_both_engines!(a_backup_of_schema_7_is_restored_whole, a_backup_of_schema_12_keeps_items_guilds_and_live_settings);

/// Runs one key's commands, in which a word that is not text is `{hex}`.
const RESTORE: &str = "
    for _, words in ipairs(cjson.decode(ARGV[1])) do
      for index, word in ipairs(words) do
        if type(word) == 'table' then
          words[index] = word.hex:gsub('..', function(byte) return string.char(tonumber(byte, 16)) end)
        end
      end
      redis.call(unpack(words))
    end";

/// Moves every time in the fixture, so that its data is as old as when it was recorded and none has run out.
fn as_if_just_recorded(fixture: &str) -> Value {
    let recorded = serde_json::from_str::<Value>(fixture).unwrap()["recorded"].as_u64().unwrap();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64;
    let is_time = |ms: u64| ms.abs_diff(recorded) < 400 * DAY_MS;
    let moved = |word: &[u8]| {
        let word = str::from_utf8(word).unwrap();
        match word.parse::<u64>() {
            Ok(ms) if is_time(ms) => (ms + now - recorded).to_string(),
            Ok(us) if is_time(us / 1000) => (us + now * 1000 - recorded * 1000).to_string(),
            Ok(day) if day == recorded / DAY_MS => (now / DAY_MS).to_string(),
            _ => word.to_owned(),
        }
    };
    let words = fixture.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
    serde_json::from_str(&words.map(moved).collect::<String>()).unwrap()
}

struct Upgraded {
    node: Node,
    webhook: Webhook,
    facts: Value,
    _stack: Stack,
}

async fn upgrade_from(fixture: &str) -> Upgraded {
    let (stack, webhook) = (Stack::start().await, Webhook::start().await);
    let mut fixture = as_if_just_recorded(fixture);
    let key = |words: &Value| words[if words[0] == "XGROUP" { 2 } else { 1 }].as_str().unwrap().to_owned();
    for commands in fixture["commands"].as_array().unwrap().chunk_by(|a, b| key(a) == key(b)) {
        stack.redis.run(&["EVAL", RESTORE, "1", &key(&commands[0]), &json!(commands).to_string()]).await;
    }
    let node = webhook.attach(stack.serve().config(SETTINGS)).ready().await;
    Upgraded { node, webhook, facts: fixture["facts"].take(), _stack: stack }
}

/// Acknowledges events until each of these has come.
async fn receive(webhook: &mut Webhook, mut awaited: Vec<(&str, &str, Value)>) {
    while !awaited.is_empty() {
        let event = webhook.next().await.answer(204);
        awaited.retain(|(kind, field, value)| event["type"] != *kind || event["data"].pointer(field) != Some(value));
    }
}

async fn chat_and_moderation_open(fixture: &str) {
    let Upgraded { node, facts, _stack, .. } = upgrade_from(fixture).await;
    let (mut ana, mut cy, mut mo) = (node.user("ana").await, node.user("cy").await, node.moderator("mo").await);

    let history = ana.whole_history(WORLD, 50).await;
    let repeat = ana.ok("chat.send", json!({"channel": WORLD, "text": "first", "nonce": "once"})).await;
    ana.join_after(WORLD, &facts["first_cursor"]).await;

    let shown: Vec<_> = history.iter().map(|message| json!([message["text"], message["data"]])).collect();
    assert_eq!(json!(shown), json!([["first", null], [null, null], ["last", {"emote": 7}]]));
    assert_eq!(repeat["cursor"], facts["first_cursor"]);
    assert_eq!(ana.send(WORLD, "after the upgrade").await["seq"], 5);
    ana.expect("the new message", |event| event["text"] == "after the upgrade").await;
    ana.expect_no_event("chat.gap").await;
    cy.refused("chat.send", json!({"channel": WORLD, "text": "muted"}), "forbidden").await;
    node.turns_away(&token("troll"), "unauthorized", 4501).await;
    let report = mo.ok("mod.reports", json!({})).await["reports"][0].take();
    assert_eq!([&report["user"]["name"], &report["by"]["name"], &report["reason"]], ["Troll", "Ana", "Spam"]);
    assert!(texts(report["messages"].as_array().unwrap()).contains(&"cheap gold"));
    let log = mo.ok("mod.log", json!({})).await;
    let actions: Vec<_> = log["entries"].as_array().unwrap().iter().map(|entry| &entry["action"]).collect();
    assert_eq!(actions, ["ban", "mute", "delete"]);
}

async fn what_players_own_opens_and_can_be_erased(fixture: &str) {
    let Upgraded { node, facts, _stack, .. } = upgrade_from(fixture).await;
    let guest = facts["guest"]["id"].as_str().unwrap();

    let export = node.api_get("/users/ana/export").await;
    let mut gus = node.hello(json!({"session": facts["guest"]["session"]})).await;
    let mut ana = node.user("ana").await;
    let inbox = ana.inbox(2).await;

    assert_eq!(gus.welcome["user"], json!({"id": guest, "name": "Gus"}));
    assert_eq!(ids(&gus.friends().await), ["ana"]);
    assert_eq!(json!([export["friends"], export["blocks"]]), json!([[guest], ["troll"]]));
    assert_eq!([&export["profile"]["status"], &export["profile"]["text"]], ["away", "Tea"]);
    assert_eq!(export["card"], json!({"coins": 999_999, "level": 7}));
    assert_eq!(export["active_days"].as_array().unwrap().len(), 1);
    assert_eq!(texts(export["messages"].as_array().unwrap()), ["first"]);
    assert_eq!(node.top("wins").await, ["1 ana 5".to_owned(), format!("2 {guest} 3")]);
    assert_eq!([&inbox[0]["type"], &inbox[1]["text"]], ["friend.request", "Gift"]);
    let conversation = ana.conversations().await[0].take();
    assert_eq!(json!([conversation["unread"], conversation["last"]["text"]]), json!([1, "psst"]));
    ana.join("group:owls").await;
    ana.toward("friend.accept", "bo").await;

    node.api("DELETE /users/ana", Value::Null).await.ok();

    assert_eq!(gus.whole_history(WORLD, 50).await[0]["deleted"], true);
    assert_eq!(gus.friends().await, json!([]));
    assert_eq!(node.top("wins").await, [format!("1 {guest} 3")]);
}

async fn rooms_parties_and_queues_go_on(fixture: &str) {
    let Upgraded { node, facts, _stack, .. } = upgrade_from(fixture).await;
    let room = facts["room"]["id"].as_str().unwrap();
    let (mut ana, mut flo) = (node.user("ana").await, node.user("flo").await);
    let mut new = node.users("new", 3).await;

    let listed = ana.ok("lobby.list", json!({"bucket": "casual", "filter": {"meta": {"map": "dunes"}}})).await;
    node.user("bo").await.join_room(room).await;
    new[0].ok("room.join", json!({"code": facts["room"]["code"], "password": "sesame"})).await;
    let quick = new[1].ok("room.quick_join", json!({"bucket": "quick", "filter": {"name": "zmir"}})).await;
    new[2].ok("queue.join", json!({"queue": "duel", "attributes": {"region": "us"}})).await;

    assert_eq!(ids(&listed["rooms"]), [room]);
    assert_eq!(ids(&ana.room().await["members"]), ["ana", "bo", "new0"]);
    assert_eq!(ids(&quick["room"]["members"]), ["cy", "new1"]);
    assert_eq!(ana.welcome["party"]["id"], facts["party"]);
    assert_eq!(ids(&ana.welcome["party"]["members"]), ["ana", "cy"]);
    assert_eq!(ids(&flo.expect_match().await["members"]), ["flo", "new2"]);
}

#[tokio::test]
async fn every_group_of_format_1_is_stored_again_with_what_format_2_adds() {
    let Upgraded { node, facts, _stack: stack, .. } = upgrade_from(FORMAT_1).await;
    let mut groups = stack.redis.keys("*:room:*").await;
    groups.retain(|key| key.rsplit_once('.').is_some_and(|(_, serial)| serial.len() == 12));
    assert_eq!(groups.len(), 6);

    for group in &groups {
        // As a minute does, at the latest.
        let (bucket, id) = group.split_once(":room:").unwrap();
        stack.redis.run(&["ZADD", &format!("{bucket}:due"), "0", id]).await;
        eventually("the sweeper stores it", async || stack.redis.query::<bool>(&["HEXISTS", group, "roster"]).await)
            .await;
    }

    let playing = node.api_get(&format!("/rooms/{}", facts["playing"]["room"].as_str().unwrap())).await["room"].take();
    assert_eq!((ids(&playing["members"]), &playing["players"]), (vec!["di", "ed"], &json!(2)));
    let result = json!({"match": facts["playing"]["match"]});
    node.api(&format!("POST /rooms/{}/finish", playing["id"].as_str().unwrap()), result).await.ok();
    node.user("di").await.refused("room.set_member", json!({"team": "red"}), "team_full").await;
    assert_eq!(node.user("ana").await.welcome["room"]["has_password"], true);
}

#[tokio::test]
async fn a_node_raises_the_format_and_serves_only_once_older_nodes_have_had_time_to_stop() {
    let stack = Stack::start().await;
    let (format, notice) = ("lobbyd:{format}", "lobbyd:{format}:upgrading");
    stack.redis.run(&["SET", format, "1"]).await;
    let first = stack.node().await;
    assert_eq!(stack.redis.query::<String>(&["GET", format]).await, "2");
    assert!(!stack.redis.query::<bool>(&["EXISTS", notice]).await);
    drop(first);

    stack.redis.run(&["SET", notice, "1"]).await;
    let second = stack.serve().listening().await;
    let hello = second.connect().await.request("hello", json!({"token": token("ana")})).await;
    assert_eq!((second.status("/readyz").await, &hello["error"]["code"]), (503, &json!("unavailable")));

    stack.redis.run(&["DEL", notice]).await;
    second.becomes_ready().await;
}

async fn matches_events_and_jobs_that_were_in_flight_are_finished(fixture: &str) {
    let Upgraded { node, mut webhook, facts, _stack } = upgrade_from(fixture).await;
    let (playing, starting) = (facts["playing"]["room"].as_str().unwrap(), facts["starting"].as_str().unwrap());
    let (mut di, mut gil) = (node.user("di").await, node.user("gil").await);
    assert_eq!(di.welcome["ticket"]["address"], "eu1:7777");

    let assignment = json!({"match": gil.welcome["room"]["match"], "address": "eu2:7777"});
    let queued = vec![
        ("room.created", "/room/id", facts["room"]["id"].clone()),
        ("room.starting", "/room/id", json!(starting)),
        ("room.started", "/address", json!("eu1:7777")),
        ("job.due", "/data", json!("soon")),
    ];
    receive(&mut webhook, queued).await;
    node.api(&format!("POST /rooms/{starting}/assign"), assignment).await.ok();
    di.leave_room().await;
    node.user("ed").await.leave_room().await;
    let scores = json!([{"board": "wins", "user": "di", "score": 9}]);
    let result = json!({"match": facts["playing"]["match"], "result": "di won", "scores": scores});
    node.api(&format!("POST /rooms/{playing}/finish"), result).await.ok();
    let failed = node.api_get("/webhooks/failed").await["events"][0]["id"].take();
    node.api(&format!("POST /webhooks/failed/{}/replay", failed.as_str().unwrap()), Value::Null).await.ok();

    let caused = vec![("room.finished", "/result", json!("di won")), ("job.due", "/data", json!("given up"))];
    receive(&mut webhook, caused).await;
    assert_eq!(gil.expect_event("room.ticket").await["address"], "eu2:7777");
    assert_eq!(gil.inbox(1).await[0]["text"], "Soon");
    assert_eq!(node.top("wins").await[0], "1 di 9");
    let jobs = async || node.api_get("/jobs").await["jobs"].take();
    eventually("only tomorrow's notice waits", async || jobs().await.as_array().unwrap().len() == 1).await;
    assert_eq!(jobs().await[0]["text"], "Tomorrow");
}

#[tokio::test]
async fn relayed_and_ranked_matches_of_format_2_go_on() {
    let Upgraded { node, facts, _stack, .. } = upgrade_from(FORMAT_2).await;
    let (mut kit, mut late, mut sub) = (node.user("kit").await, node.user("late").await, node.user("sub").await);
    let (room, rated) = (facts["rated"]["room"].as_str().unwrap(), &facts["rated"]["match"]);

    late.join_room(facts["relayed"].as_str().unwrap()).await;
    let refusal = kit.refused("queue.join", json!({"queue": "ranked"}), "rate_limited").await;
    sub.queue("ranked").await;

    assert_eq!(late.ok("shared.get", json!({})).await["values"], json!({"flag": "Hal"}));
    assert_eq!(refusal["reason"], "penalized");
    assert_eq!(sub.expect_event("room.ticket").await["address"], "eu3:7777");
    let server = json!({"pool": "arena", "region": "eu", "address": "eu3:7777"});
    let playing = node.api("PUT /servers/eu3", server).await.ok()["match"].take();
    assert_eq!((&playing["match"], ids(&playing["roster"]).len()), (rated, 3));
    node.api(&format!("POST /rooms/{room}/finish"), json!({"match": rated, "ranks": {"red": 1, "blue": 1}})).await.ok();
    let matches = async || node.api_get("/users/ivy/export").await["ratings"]["skill"]["matches"].take();
    eventually("Ivy's second match is rated", async || matches().await == 2).await;
}

/// Restores a backup, checks what every schema holds, and gives a node that serves it.
async fn restore_whole(engine: Engine, file: &str) -> (Stack, Node) {
    let stack = Stack::with_database(engine, &[("api.key", API_KEY)]).await;

    stack.command(&["restore", file]).output().await;

    let backup = std::fs::read_to_string(file).unwrap();
    let lines: Vec<Value> = backup.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    // A node would delete the rows that have expired since, so they are counted before one runs.
    for lines in lines.chunk_by(|_, next| next.is_array()) {
        if let Some(table) = lines[0]["table"].as_str() {
            assert_eq!(stack.database().count(table).await, lines.len() as u64 - 1, "{table}");
        }
    }
    let node = stack.serve().config(SETTINGS).ready().await;
    let mut ana = Value::Null;
    eventually("Redis is loaded", async || {
        ana = node.api("GET /users/ana/export", Value::Null).await.body;
        ana["error"].is_null()
    })
    .await;
    assert_eq!(json!([ana["blocks"], ana["card"]]), json!([["troll"], {"coins": 999_999, "level": 7}]));
    assert_eq!(node.api_get("/users/lou/saves/campaign").await["value"], json!({"chapter": 3}));
    (stack, node)
}

async fn a_backup_of_schema_7_is_restored_whole(engine: Engine) {
    restore_whole(engine, SCHEMA_7).await;
}

/// The trade, the invitation, the kick and the audit trail expire, so only their rows are counted.
async fn a_backup_of_schema_12_keeps_items_guilds_and_live_settings(engine: Engine) {
    let (_stack, node) = restore_whole(engine, SCHEMA_12).await;
    let mut ana = node.user("ana").await;
    assert_eq!(ana.ok("item.list", json!({})).await, json!({"items": {"gold": 1035, "potion": 3}, "version": 5}));

    let mail = ana.ok("mail.list", json!({})).await["mail"][0].take();
    ana.ok("mail.claim", json!({"mail": mail["id"]})).await;
    node.api("POST /users/ana/progress", json!({"event": "boss"})).await.ok();
    ana.ok("quest.claim", json!({"quest": "slayer"})).await;
    ana.ok("shop.buy", json!({"offer": "potion"})).await;

    ana.refused("shop.buy", json!({"offer": "potion"}), "conflict").await;
    ana.refused("code.redeem", json!({"code": "LAUNCH"}), "conflict").await;
    assert_eq!(ana.ok("item.list", json!({})).await, json!({"items": {"gold": 1070, "potion": 4}, "version": 8}));
    assert_eq!(ana.ok("draw.history", json!({"draw": "chest"})).await["pulls"][0]["reward"], json!({"potion": 1}));
    let guild = ana.ok("guild.get", json!({})).await["guild"].take();
    assert_eq!([&guild["name"], &guild["tag"], &guild["notice"]], ["Owls", "OWL", "Hoot"]);
    assert_eq!(ana.welcome["guild"], guild["id"]);
    assert_eq!(node.api_get("/users/bo/guild").await["role"], "officer");

    node.top_becomes("laps@monza", &["1 ana 80"]).await;
    node.api("POST /mod/unban", json!({"user": "troll"})).await.ok();
    node.top_becomes("laps@monza", &["1 troll 1", "2 ana 80"]).await;
}
