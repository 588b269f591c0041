//! After an erasure nothing gives a user's name or words, and an export before it has them all.

use std::collections::BTreeSet;

use crate::support::*;

/// Ana's name and all that she writes have this in them.
const MARK: &str = "zq7";
const NAME: &str = "Ana zq7";
const BOARDS: &str = "[boards.wins]\n[queues.duel]\nteams = { red = 1, blue = 1 }\n[cards.level]\nmax = 99\n\
                      [ratings.arena]\n[boards.zenith]\nrating = 'arena'\n[items.gold]\ntradable = true\n";

struct World {
    stack: Stack,
    node: Node,
    /// She stays connected, and so is a member of a channel.
    _ana: Client,
    /// A moderator, who has met Ana everywhere.
    bo: Client,
    /// Those whose inboxes name her.
    others: Vec<Client>,
    channels: Vec<String>,
    rooms: Vec<String>,
    guild: Value,
    /// Requests that were made with their route as the `Idempotency-Key`.
    keyed: Vec<(String, Value)>,
    /// A match that she has left, and its room.
    unfinished: (String, Value),
    hook: Webhook,
}

async fn start_node(stack: &Stack, hook: &Webhook, settings: &str) -> Node {
    let adjust = |launch| {
        let launch = hook.attach(launch).set("api.webhook_attempts", "1").set("activity.enabled", "true");
        launch.set("limits.new_rooms_per_minute", "1000").set("nearby.enabled", "true").set("guilds.enabled", "true")
    };
    stack.nodes_with_parties(settings, adjust).await.0
}

/// Ana, a moderator, uses every feature. The webhook refuses all that it is sent.
async fn a_full_life(engine: Option<Engine>) -> World {
    let (stack, mut hook) = (Stack::of(Setup::from_environment(), engine, &[]).await, Webhook::start().await);
    let earlier = start_node(&stack, &hook, "[boards.retired]").await;
    earlier.api("POST /boards/retired/scores", json!({"user": "ana", "score": 1, "name": NAME})).await.ok();
    drop(earlier);
    let node = start_node(&stack, &hook, BOARDS).await;
    let mut ana = node.user_with("ana", json!({"name": NAME, "roles": ["moderator"], "groups": ["elves"]})).await;
    let (mut bo, mut cy) =
        (node.user_with("bo", json!({"roles": ["moderator"], "groups": ["elves"]})).await, node.user("cy").await);
    let (di, mut ed, flo) = (node.user("di").await, node.user("ed").await, node.user("flo").await);

    befriend(&mut bo, &mut ana).await;
    befriend(&mut ed, &mut ana).await;
    ana.toward("friend.remove", "ed").await;
    ana.toward("friend.request", "cy").await;
    ana.ok("status.set", json!({"text": "status zq7"})).await;
    bo.ok("location.set", json!({"location": {"map": "town", "x": 1, "y": 0}})).await;
    // Her earlier location waits for the sweeper.
    for map in [MARK, "town"] {
        ana.ok("location.set", json!({"location": {"map": map, "x": 0, "y": 0}})).await;
    }
    node.api("PUT /users/ana/groups/dwarves", Value::Null).await.ok();
    node.api("PUT /ratings/arena/users/ana", json!({"rating": 1700})).await.ok();
    let mut guild = json!("g_0");
    if engine.is_some() {
        ana.ok("save.put", json!({"key": "zq7", "value": "save zq7", "public": true, "nonce": "n"})).await;
        node.api("POST /users/ana/items", json!({"add": {"gold": 1}, "reason": "grant zq7"})).await.ok();
        node.api("POST /mail", json!({"user": "ana", "text": "mail zq7"})).await.ok();
        ana.ok("trade.offer", json!({"user": "bo", "give": {"gold": 1}})).await;
        guild = ana.ok("guild.create", json!({"name": "Owls", "notice": "notice zq7"})).await["guild"]["id"].take();
        bo.ok("guild.join", json!({"guild": guild})).await;
        ana.send(&format!("guild:{}", guild.as_str().unwrap()), "text zq7").await;
        ana.toward("guild.invite", "ed").await;
        let mute = format!("PUT /guilds/{}/mutes/ana", guild.as_str().unwrap());
        node.api(&mute, json!({"reason": "zq7 shouts"})).await.ok();
    }

    // A match that goes on without her, in a room that she named.
    let played = ana.create_room(json!({"name": "played zq7"})).await;
    cy.join_room(&played).await;
    cy.set_member(json!({"ready": true})).await;
    ana.set_member(json!({"ready": true})).await;
    let started = ana.ok("room.start", json!({})).await["room"]["match"].take();
    node.api(&format!("POST /rooms/{played}/assign"), json!({"match": started, "address": "eu:1"})).await.ok();
    ana.leave_room().await;
    cy.leave_room().await;

    // A result that she wrote, and that waits for a player who is away.
    let mut gus = node.user("gus").await;
    ana.create_room_with(&mut [&mut gus], json!({})).await;
    gus.set_member(json!({"ready": true})).await;
    ana.ok("room.start", json!({"relay": true})).await;
    gus.leave_room().await;
    gus.close().await;
    ana.ok("room.finish", json!({"result": "result zq7"})).await;
    let ended = ana.expect_event("match.result").await;
    // Until the backend has had its say, the match's record keeps the roster, which no route shows.
    let route = format!("POST /rooms/{}/finish", ended["room"].as_str().unwrap());
    node.api(&route, json!({"match": ended["match"]})).await.ok();
    ana.leave_room().await;
    eventually("the result waits", async || node.api_get("/users/gus/export").await["results"][0].is_object()).await;

    let words = json!({"name": "lasting zq7", "meta": {"motto": "meta zq7"}, "data": "data zq7", "capacity": 4});
    let lasting = ana.create_room(words).await;
    bo.join_room(&lasting).await;
    ana.set_member(json!({"data": "member zq7"})).await;
    ana.ok("shared.set", json!({"values": {"key zq7": "shared zq7", "turn": "zq7"}})).await;
    bo.ok("shared.set", json!({"values": {"turn": "Bo"}})).await;
    ana.toward("room.invite", "di").await;
    bo.toward("room.invite", "flo").await;
    let party = ana.lead(&mut [&mut bo]).await;
    let channels = vec![
        WORLD.into(),
        "group:elves".into(),
        ana.dm("bo").await,
        format!("room:{lasting}"),
        format!("party:{party}"),
    ];
    for channel in &channels {
        bo.join(channel).await;
        let hers = ana.ok("chat.send", json!({"channel": channel, "text": "text zq7", "data": "data zq7"})).await;
        bo.ok("user.report", json!({"channel": channel, "target": hers["cursor"], "reason": "Bo on zq7"})).await;
        let removed = ana.send(channel, "removed zq7").await["cursor"].take();
        let report = bo.ok("user.report", json!({"channel": channel, "target": removed})).await;
        bo.ok("mod.delete", json!({"channel": channel, "target": removed, "reason": "deleted for zq7"})).await;
        bo.ok("mod.resolve", merged(report, json!({"reason": "resolved for zq7"}))).await;
    }
    ana.join(WORLD).await;
    let beside_hers = cy.send(WORLD, "innocent").await;
    bo.ok("user.report", json!({"channel": WORLD, "target": beside_hers["cursor"]})).await;
    ana.ok("user.report", json!({"user": "cy", "reason": "reason zq7"})).await;
    ana.ok("mod.mute", json!({"user": "cy", "reason": "mute zq7"})).await;
    ana.ok("mod.ban", json!({"user": "zed", "reason": "ban zq7"})).await;
    bo.ok("mod.mute", json!({"user": "ana", "channel": "public:trade", "reason": "zq7 spams"})).await;
    let keyed = vec![
        ("POST /boards/wins/scores".to_owned(), json!({"user": "ana", "score": 5})),
        (format!("PATCH /rooms/{lasting}"), json!({"locked": false})),
    ];
    for (route, body) in &keyed {
        assert!(node.api_once(route, route, body).await.ok().to_string().contains(MARK));
    }
    ana.leave_room().await;

    // Three rooms were made. One started, was assigned and ended, and another started, finished and ended.
    // With a database, her ledger has an entry too, and her guild's log four.
    let events = 9 + 5 * usize::from(engine.is_some());
    for _ in 0..events {
        hook.next().await.answer(500);
    }
    let have_failed = async || node.api_get("/webhooks/failed").await["events"][events - 1].is_object();
    eventually("the events have failed", have_failed).await;
    let (others, rooms) = (vec![cy, di, ed, flo], vec![lasting, played.clone()]);
    World { stack, node, _ana: ana, bo, others, channels, rooms, guild, keyed, unfinished: (played, started), hook }
}

impl World {
    /// What to try for a field that an op or a route requires.
    fn values_for(&self, field: &str, route: &str) -> Vec<Value> {
        match field {
            "channel" => self.channels.iter().map(|channel| json!(channel)).collect(),
            "id" if route.starts_with("/rooms") => self.rooms.iter().map(|room| json!(room)).collect(),
            "id" if route.starts_with("/guilds") => vec![self.guild.clone()],
            "user" | "id" => vec![json!("ana"), json!("bo"), json!("cy"), json!("flo")],
            "users" => vec![json!(["ana"])],
            "name" => vec![json!(NAME), json!("ana")],
            "bucket" => vec![json!(BUCKET)],
            "board" => vec![json!("wins")],
            "pattern" => vec![json!("wins")],
            "table" => vec![json!("items")],
            "rating" => vec![json!("arena")],
            "queue" => vec![json!("duel")],
            "item" => vec![json!("gold")],
            "checkin" | "draw" => vec![json!("daily")],
            "key" => vec![json!(MARK)],
            "radius" if route.starts_with('/') => vec![json!("10")],
            "radius" => vec![json!(10)],
            "type" => vec![json!("typing")],
            "data" => vec![json!("a move")],
            "token" => vec![json!(token_with("bo", json!({"roles": ["moderator"], "groups": ["elves"]})))],
            _ => panic!("{route} requires {field}: give it a value here"),
        }
    }

    fn requests(&self, route: &str, required: Vec<&str>) -> Vec<Value> {
        required.into_iter().fold(vec![json!({})], |requests, field| {
            let values = self.values_for(field, route);
            let with_each = |request: &Value| {
                Vec::from_iter(values.iter().map(|value| merged(request.clone(), json!({field: value}))))
            };
            requests.iter().flat_map(with_each).collect()
        })
    }

    /// The ops that change nothing, the GET routes and the repeated writes whose answers have the mark.
    async fn where_she_shows(&mut self) -> BTreeSet<String> {
        let mut answers = Vec::new();
        let schema: Value = serde_json::from_str(&Launch::new(&["schema"]).output().await).unwrap();
        self.bo.take_unread(|_| true);
        self.bo = self.node.resume(&self.bo).await;
        answers.push(("hello".to_owned(), self.bo.welcome.clone()));
        for (op, about) in schema["ops"].as_object().unwrap().iter().filter(|(_, about)| about["changes"] == false) {
            let required = about["request"]["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            for request in self.requests(op, required.collect()) {
                answers.push((op.clone(), self.bo.request(op, request).await));
            }
        }
        for channel in &self.channels {
            self.bo.ok("chat.join", json!({"channel": channel, "recent": 10})).await;
            let is_hers = |event: &Value| event["channel"] == **channel && event["from"]["id"] == "ana";
            answers.push(("a replay".into(), self.bo.expect("her message", is_hers).await));
        }
        for other in &mut self.others {
            self.node.api(&format!("POST /users/{}/inbox", other.id()), json!({"text": "last"})).await.ok();
            *other = self.node.resume(other).await;
            other.ok("inbox.watch", json!({})).await;
            other.expect("the notice", |event| event["text"] == "last").await;
            answers.push((format!("{}'s inbox", other.id()), other.take_unread(|_| true).into()));
        }
        answers.push(("events".into(), self.bo.take_unread(|_| true).into()));

        let document = self.node.api_get("/openapi.json").await;
        for (route, methods) in document["paths"].as_object().unwrap().iter().filter(|(_, it)| it["get"].is_object()) {
            let route = route.trim_start_matches("/api/v1");
            let parameters = methods["get"]["parameters"].as_array().into_iter().flatten();
            let required = parameters.filter(|it| it["required"] == true).filter_map(|it| it["name"].as_str());
            for request in self.requests(route, required.collect()) {
                answers.push((
                    route.to_owned(),
                    self.node.api(&format!("GET {}", path(route, &request)), Value::Null).await.body,
                ));
            }
        }
        for query in [format!("bucket={BUCKET}"), format!("name={MARK}")] {
            answers.push(("/rooms".into(), self.node.api_get(&format!("/rooms?{query}")).await));
        }
        for (route, body) in &self.keyed {
            answers.push((route[..4].into(), self.node.api_once(route, route, body).await.ok()));
        }
        answers.into_iter().filter(|(_, answer)| answer.to_string().contains(MARK)).map(|(source, _)| source).collect()
    }

    async fn erase(&self) {
        self.node.api("DELETE /users/ana", Value::Null).await.ok();
        // A node's copy of the shared state goes to every new connection, until the node hears of the change.
        eventually("the node has heard", async || {
            !self.node.resume(&self.bo).await.expect_event("shared.update").await.to_string().contains(MARK)
        })
        .await;
    }
}

fn path(route: &str, fields: &Value) -> String {
    fields.as_object().unwrap().iter().fold(format!("{route}?"), |path, (field, value)| {
        let (place, value) = (format!("{{{field}}}"), value.as_str().unwrap());
        if path.contains(&place) { path.replace(&place, value) } else { format!("{path}{field}={value}&") }
    })
}

/// The keys whose values have the mark.
async fn keys_with_the_mark(redis: &Redis) -> Vec<String> {
    const READ: &str = "local read = { string = {'GET'}, hash = {'HGETALL'}, set = {'SMEMBERS'}, \
        list = {'LRANGE', 0, -1}, zset = {'ZRANGE', 0, -1}, stream = {'XRANGE', '-', '+'} } \
        local command = read[redis.call('TYPE', KEYS[1]).ok] \
        local value = command and cjson.encode(redis.call(command[1], KEYS[1], unpack(command, 2))) or '' \
        return string.find(value, ARGV[1], 1, true) and 1 or 0";
    let mut found = Vec::new();
    for key in redis.keys("*").await {
        if redis.query::<bool>(&["EVAL", READ, "1", &key, MARK]).await {
            found.push(key);
        }
    }
    found
}

/// The tables that have the mark in any row.
async fn tables_with_the_mark(database: &Database) -> BTreeSet<String> {
    let dump = database.dump().await;
    dump.lines().filter(|row| row.contains(MARK)).map(|row| row.split(' ').next().unwrap().to_owned()).collect()
}

on_both_engines!(after_an_erasure_no_table_has_the_users_name_or_words);

async fn after_an_erasure_no_table_has_the_users_name_or_words(engine: Engine) {
    let mut world = a_full_life(Some(engine)).await;
    let expected = ["users", "user_settings", "sanctions", "scores", "saves", "ledger", "mail", "guilds", "guild_log"];
    let expected = BTreeSet::from(expected.map(String::from));
    eventually("the database has it all", async || {
        tables_with_the_mark(world.stack.database()).await.is_superset(&expected)
    })
    .await;
    let before = world.where_she_shows().await;
    let of_guilds = ["guild.get", "guild.members", "guild.log", "/guilds/{id}/log", "ed's inbox"];
    for source in
        ["/users/{id}/saves/{key}", "/users/{id}/ledger", "/users/{id}/mail", "trade.list"].into_iter().chain(of_guilds)
    {
        assert!(before.contains(source), "{source}");
    }

    world.erase().await;

    assert_eq!(tables_with_the_mark(world.stack.database()).await, BTreeSet::new());
    assert_eq!(world.stack.database().count("ratings").await, 0);
    let said_in_guild = world.bo.whole_history(&format!("guild:{}", world.guild.as_str().unwrap()), 50).await;
    assert_eq!(said_in_guild[0]["deleted"], true);
    assert_eq!(world.where_she_shows().await, BTreeSet::new());
}

#[tokio::test]
async fn after_an_erasure_no_op_or_route_gives_the_users_name_or_words() {
    let mut world = a_full_life(Engine::from_environment()).await;
    let before = world.where_she_shows().await;
    let expected = [
        "chat.history",
        "chat.members",
        "dm.list",
        "lobby.list",
        "room.get",
        "party.get",
        "friend.list",
        "board.top",
        "mod.mutes",
        "mod.bans",
        "mod.reports",
        "mod.log",
        "mod.sanctions",
        "user.find",
        "user.nearby",
        "/users",
        "/users/{id}/room",
        "/rooms",
        "/webhooks/failed",
        "/rooms/{id}",
        "shared.get",
        "/rooms/{id}/shared",
        "a replay",
        "POST",
        "PATC",
        "cy's inbox",
        "di's inbox",
        "flo's inbox",
    ];
    assert_eq!(expected.into_iter().filter(|source| !before.contains(*source)).collect::<Vec<_>>(), [""; 0]);

    world.erase().await;

    assert_eq!(world.where_she_shows().await, BTreeSet::new());
    let left = keys_with_the_mark(&world.stack.redis).await;
    assert!(left.iter().all(|key| key.contains("{i:")), "only stored answers keep their bytes: {left:?}");
    assert_eq!(world.node.user("gus").await.expect_event("match.result").await["result"], Value::Null);
    let (room, unfinished) = &world.unfinished;
    world.node.api(&format!("POST /rooms/{room}/finish"), json!({"match": unfinished})).await.ok();
    let finished = world.hook.take(room, "room.finished").await;
    assert_eq!((ids(&finished["roster"]), finished.to_string().contains(MARK)), (vec!["ana", "cy"], false));
    assert_eq!(world.bo.room().await["name"], BUCKET);
    assert_eq!(world.bo.ok("shared.get", json!({})).await["values"], json!({"turn": "Bo"}));
    assert_eq!(texts(&world.bo.whole_history(WORLD, 50).await[2..]), ["innocent"]);
    world.others[0].refused("chat.send", json!({"channel": WORLD, "text": "still muted"}), "forbidden").await;
}

#[tokio::test]
async fn an_export_has_groups_reports_rooms_and_old_scores_and_does_not_say_who_reported() {
    let world = a_full_life(Engine::from_environment()).await;

    let export = world.node.api_get("/users/ana/export").await;

    assert_eq!(export["groups"], json!(["dwarves", "elves"]));
    assert_eq!([&export["scores"][0]["board"], &export["scores"][1]["board"]], ["retired", "wins"]);
    assert_eq!(export["ratings"]["arena"]["rating"], 1700);
    let written =
        json!({"id": world.rooms[0], "name": "lasting zq7", "meta": {"motto": "meta zq7"}, "data": "data zq7"});
    assert_eq!(export["rooms"], json!([written]));
    assert_eq!(export["shared"], json!([{"room": world.rooms[0], "values": {"key zq7": "shared zq7"}}]));
    let reports = &export["reports"];
    assert_eq!((&reports["filed"][0]["user"], &reports["filed"][0]["reason"]), (&json!("cy"), &json!("reason zq7")));
    assert_eq!(reports["received"].as_array().unwrap().len(), world.channels.len());
    assert_eq!(reports["copies"][0]["text"], "text zq7");
    assert!(texts(reports["copies"].as_array().unwrap()).contains(&"removed zq7"));
    assert!(!reports.to_string().to_lowercase().contains("bo"), "{reports}");
}

#[tokio::test]
async fn a_text_in_a_lasting_room_is_found_after_many_other_rooms_and_the_list_of_channels_stays_short() {
    let stack = Stack::with(&[
        ("api.key", API_KEY),
        ("limits.new_rooms_per_minute", "1000"),
        ("limits.stored_bytes_per_hour", "100000000"),
    ])
    .await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let room = bo.create_room(json!({})).await;
    let lasting = format!("room:{room}");
    ana.join_room(&room).await;
    ana.send(&lasting, "first").await;
    ana.leave_room().await;

    for _ in 0..250 {
        let room = ana.create_room(json!({})).await;
        ana.send(&format!("room:{room}"), "gg").await;
        ana.leave_room().await;
        // As it does by itself a minute after the room has ended.
        stack.redis.run(&["DEL", &format!("lobbyd:{{b:{BUCKET}}}:room:{room}:chat:log")]).await;
    }

    let list = &stack.redis.keys("*:spoke-in-rooms:ana").await[0];
    eventually("the list is pruned", async || stack.redis.query::<u64>(&["ZCARD", list]).await <= 110).await;
    let (mut exported, mut cursor) = (Vec::new(), json!(""));
    while let Some(next) = cursor.as_str() {
        let mut page = node.api_get(&format!("/users/ana/export?cursor={next}")).await;
        exported.append(page["messages"].as_array_mut().unwrap());
        cursor = page["next"].take();
    }
    assert_eq!(texts(&exported), ["first"]);
    node.api("DELETE /users/ana", Value::Null).await.ok();
    assert_eq!(bo.whole_history(&lasting, 50).await[0]["deleted"], true);
}

#[tokio::test]
async fn two_erasures_at_once_rewrite_a_long_busy_log_and_keep_the_messages_of_others() {
    let stack = Stack::with(&[("api.key", API_KEY), ("chat.history_len", "5000")]).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, a.user("bo").await, b.user("cy").await);
    for round in 0..3 {
        ana.send(WORLD, MARK).await;
        bo.send(WORLD, MARK).await;
        cy.send_numbered(WORLD, 600 * round..600 * (round + 1)).await;
    }

    let (one, other) = (a.api("DELETE /users/ana", Value::Null), b.api("DELETE /users/bo", Value::Null));
    let (one, other, ()) = tokio::join!(one, other, cy.send_numbered(WORLD, 1800..3000));

    assert_eq!((one.status, other.status), (200, 200));
    assert_eq!(keys_with_the_mark(&stack.redis).await, [""; 0]);
    let mut history = cy.whole_history(WORLD, 200).await;
    history.retain(|message| message["deleted"] != true);
    assert_eq!(texts(&history), numbered(0..3000));
    let log = &stack.redis.keys("*{c:*:log").await[0];
    assert!(stack.redis.query::<i64>(&["PTTL", log]).await > 3_600_000);
}

#[tokio::test]
async fn an_event_that_awaits_another_attempt_is_delivered_without_the_erased_user() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    // The first attempt must outlast the erasure, or the second would be made during it.
    let node = hook.attach(stack.serve()).set("api.webhook_timeout_ms", "60000").ready().await;
    let (mut ana, mut bo) = (node.user_with("ana", json!({"name": NAME})).await, node.user("bo").await);
    let room = ana.create_room(json!({"name": MARK})).await;
    bo.join_room(&room).await;
    let first = hook.expect(&room, "room.created").await;

    node.api("DELETE /users/ana", Value::Null).await.ok();
    let first = first.answer(500);

    let second = hook.expect(&room, "room.created").await.answer(204);
    assert_eq!((&second["id"], &second["data"]["room"]["members"][0]["id"]), (&first["id"], &json!("ana")));
    assert!(!second.to_string().contains(MARK), "{second}");
}
