//! Pools of game servers.

mod example;
mod faults;

use std::collections::BTreeSet;

use futures::future::join_all;

use crate::support::*;

const POOL: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("queues.duel.teams.red", "1"),
    ("queues.duel.teams.blue", "1"),
    ("queues.duel.backfill", "true"),
    ("queues.duel.servers", "arena"),
];

fn with_pool(stack: &Stack) -> Launch {
    POOL.iter().fold(stack.serve(), |launch, (key, value)| launch.set(key, value))
}

/// A server of the pool `arena`, whose address is its id unless `fields` has another.
async fn try_put(node: &Endpoint, id: &str, fields: Value) -> Answer {
    node.api(&format!("PUT /servers/{id}"), merged(json!({"pool": "arena", "address": id}), fields)).await
}

async fn put(node: &Endpoint, id: &str, fields: Value) -> Value {
    try_put(node, id, fields).await.ok()
}

async fn next_match(node: &Endpoint, id: &str, fields: Value) -> Value {
    let game = put(node, id, merged(json!({"wait_ms": 30_000}), fields)).await["match"].take();
    assert!(game.is_object(), "{id} got no match");
    game
}

/// The fields by which a server says that it is running this match.
fn running(game: &Value) -> Value {
    json!({"room": game["room"]["id"], "match": game["match"]})
}

/// As [`running`], and waits for the next version of the room.
fn following(game: &Value) -> Value {
    merged(running(game), json!({"version": game["room"]["version"], "wait_ms": 20_000}))
}

async fn finish(node: &Endpoint, game: &Value) {
    let route = format!("POST /rooms/{}/finish", game["room"]["id"].as_str().unwrap());
    node.api(&route, json!({"match": game["match"]})).await.ok();
}

/// Two players who have been matched in the queue `duel`.
async fn pair(node: &Endpoint, stem: &str, fields: Value) -> Vec<Client> {
    let mut players = node.users(stem, 2).await;
    for player in &mut players {
        player.ok("queue.join", merged(json!({"queue": "duel"}), fields.clone())).await;
    }
    for player in &mut players {
        player.expect_match().await;
    }
    players
}

async fn is_listening(stack: &Stack, channel_end: &str) {
    let listens = async || stack.redis.subscribed_channels().await.iter().any(|name| name.ends_with(channel_end));
    eventually("the server waits", listens).await;
}

async fn events(node: &Endpoint, event: &str) -> f64 {
    node.metric(&format!("lobbyd_server_events_total{{event=\"{event}\"}}")).await
}

#[tokio::test]
async fn a_waiting_server_is_woken_by_its_match_by_a_substitute_and_by_the_end() {
    let stack = Stack::with(POOL).await;
    let node = stack.node().await;
    // On this node no wait runs out and nothing is polled, so only a publish can end a call.
    let still = stack.paused_node().await;

    let (game, mut players) = tokio::join!(next_match(&still, "s1", json!({})), async {
        is_listening(&stack, ":server:s1").await;
        pair(&node, "p", json!({})).await
    });

    assert_eq!((&game["queue"], &game["room"]["state"]), (&json!("duel"), &json!("playing")));
    assert_eq!((ids(&game["roster"]), ids(&game["room"]["members"])), (vec!["p0", "p1"], vec!["p0", "p1"]));
    let ticket = players[0].expect_event("room.ticket").await;
    assert_eq!((&ticket["address"], &ticket["match"]), (&json!("s1"), &game["match"]));
    assert_eq!(next_match(&node, "s1", json!({})).await["match"], game["match"]);

    players[1].leave_room().await;
    let short = next_match(&still, "s1", following(&game)).await;
    assert_eq!(short["roster"][1]["left"], true);
    let mut cy = node.user("cy").await;
    let (mut filled, _) = tokio::join!(next_match(&still, "s1", following(&short)), async {
        is_listening(&stack, game["match"].as_str().unwrap()).await;
        cy.queue("duel").await
    });
    while filled["roster"][2].is_null() {
        filled = next_match(&still, "s1", following(&filled)).await;
    }
    assert_eq!((&filled["roster"][2]["id"], &filled["roster"][2]["substitute"]), (&json!("cy"), &json!(true)));

    players[0].leave_room().await;
    cy.leave_room().await;
    let roomless = next_match(&still, "s1", following(&filled)).await;
    assert_eq!((&roomless["match"], &roomless["room"]["members"]), (&game["match"], &json!([])));
    let (last, ()) = tokio::join!(put(&still, "s1", following(&roomless)), async {
        let unchanged = put(&node, "s1", merged(following(&roomless), json!({"wait_ms": 50}))).await;
        assert_eq!(unchanged["match"], roomless);
        finish(&node, &game).await;
    });
    assert_eq!(last, json!({"match": null, "ended": "finished"}));
}

#[tokio::test]
async fn a_server_is_free_again_only_when_it_says_so_and_then_gets_the_rematch() {
    let stack = Stack::start().await;
    let node = with_pool(&stack).ready().await;
    let mut players = pair(&node, "p", json!({})).await;
    let game = next_match(&node, "s1", json!({})).await;
    finish(&node, &game).await;

    players[1].set_member(json!({"ready": true})).await;
    let missed = events(&node, "none_free").await;
    let room = players[0].ok("room.start", json!({})).await["room"].take();
    eventually("the rematch finds no server", async || events(&node, "none_free").await > missed).await;
    assert_eq!(put(&node, "s1", running(&game)).await, json!({"match": null, "ended": "finished"}));
    assert_eq!(
        node.api_get("/servers").await["pools"],
        json!([{"pool": "arena", "region": null, "free": 0, "busy": 1}])
    );

    let rematch = next_match(&node, "s1", json!({})).await;
    assert_eq!((&rematch["match"], &rematch["queue"]), (&room["match"], &Value::Null));
    // A call about the first match that comes late costs the server nothing.
    assert_eq!(put(&node, "s1", running(&game)).await["ended"], "finished");
    assert_eq!(put(&node, "s1", running(&rematch)).await["match"]["match"], rematch["match"]);
    assert_eq!(put(&node, "s2", running(&rematch)).await, json!({"match": null, "ended": "unknown"}));
    assert_eq!((events(&node, "registered").await, events(&node, "assigned").await), (2.0, 2.0));
}

#[tokio::test]
async fn a_match_gets_a_server_of_its_region_and_a_region_without_one_holds_up_no_other() {
    let stack = Stack::start().await;
    let launch = with_pool(&stack).set("queues.duel.regions", "eu,us");
    let node = launch.set("queues.casual.teams.all", "2").set("queues.casual.servers", "practice").ready().await;
    for (fields, status, reason, field) in [
        (json!({"pool": "arean"}), 404, "no_such_pool", None),
        (json!({"region": "asia"}), 400, "invalid_field", Some("region")),
        (json!({}), 400, "invalid_field", Some("region")),
        (json!({"region": "eu", "match": "m"}), 400, "invalid_field", Some("room")),
        (json!({"region": "eu", "version": 1}), 400, "invalid_field", Some("version")),
        (json!({"region": "eu", "wait_ms": -1}), 400, "invalid_field", Some("wait_ms")),
    ] {
        let Answer { status: given, body, .. } = try_put(&node, "s", fields).await;
        let error = &body["error"];
        assert_eq!((given, error["reason"].as_str(), error["field"].as_str()), (status, Some(reason), field));
    }
    node.api("DELETE /servers/s", Value::Null).await.refused(404, "not_found");
    let mut east = pair(&node, "eu", json!({"latency": {"eu": 10}})).await;
    eventually("their match finds no server", async || events(&node, "none_free").await == 1.0).await;
    put(&node, "practice", json!({"pool": "practice", "region": "eu"})).await;
    put(&node, "us-1", json!({"region": "us"})).await;

    let mut west = pair(&node, "us", json!({"latency": {"us": 10}})).await;

    assert_eq!(west[0].expect_event("room.ticket").await["address"], "us-1");
    let first = node.api_get("/servers?limit=1").await;
    let size =
        |pool, region: Option<&str>, free, busy| json!({"pool": pool, "region": region, "free": free, "busy": busy});
    let arena = [size("arena", Some("eu"), 0, 0), size("arena", Some("us"), 0, 1)];
    let practice = [size("practice", None, 0, 0), size("practice", Some("eu"), 1, 0)];
    assert_eq!(first["pools"], json!([arena, practice].concat()));
    let second = node.api_get(&format!("/servers?cursor={}", first["next"].as_str().unwrap())).await;
    assert_eq!((ids(&first["servers"]), ids(&second["servers"])), (vec!["practice"], vec!["us-1"]));
    assert_eq!((&second["servers"][0]["state"], &second["next"]), (&json!("busy"), &Value::Null));

    let mut anywhere = pair(&node, "any", json!({"queue": "casual"})).await;
    assert_eq!(anywhere[0].expect_event("room.ticket").await["address"], "practice");
    put(&node, "eu-1", json!({"region": "eu"})).await;
    assert_eq!(east[0].expect_event("room.ticket").await["address"], "eu-1");
    assert_eq!(events(&node, "none_free").await, 1.0);
    let game = next_match(&node, "eu-1", json!({"region": "eu"})).await;
    let retired = put(&node, "s", merged(running(&game), json!({"region": "asia"}))).await;
    assert_eq!(retired["ended"], "unknown", "a server that names a match is not held to the settings");
}

#[tokio::test]
async fn each_match_gets_one_server_and_each_server_one_match_while_nodes_race() {
    let stack = Stack::start().await;
    let (a, b) = tokio::join!(with_pool(&stack).ready(), with_pool(&stack).ready());
    let mut players = a.users("p", 16).await;
    let servers: Vec<_> = (0..8).map(|n| format!("s{n}")).collect();

    // Each server calls both nodes at once, and both calls race the matcher to assign it.
    let calls = join_all(servers.iter().map(async |id| {
        let (one, other) = tokio::join!(next_match(&a, id, json!({})), next_match(&b, id, json!({})));
        assert_eq!(one["match"], other["match"]);
        (id.clone(), one["match"].to_string())
    }));
    let tickets = join_all(players.iter_mut().map(async |player| {
        player.queue("duel").await;
        let ticket = player.expect_event("room.ticket").await;
        (ticket["address"].as_str().unwrap().to_owned(), ticket["match"].to_string())
    }));
    let (told, tickets) = tokio::join!(calls, tickets);

    assert_eq!(BTreeSet::from_iter(told.iter().map(|(_, game)| game)).len(), 8);
    assert_eq!(BTreeSet::from_iter(told), BTreeSet::from_iter(tickets));
}
