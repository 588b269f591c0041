//! What becomes of matches when their servers, a node or Redis fail.

use super::{events, following, is_listening, next_match, pair, put, running, try_put, with_pool};
use crate::support::*;

async fn expect_loss(player: &mut Client, game: &Value) {
    let result = player.expect_event("match.result").await;
    assert_eq!((&result["match"], &result["reason"]), (&game["match"], &json!("server_lost")));
}

/// The first server in the list.
async fn listed(node: &Node) -> Value {
    node.api_get("/servers").await["servers"].get(0).cloned().unwrap_or_default()
}

/// How long that server stays registered after its latest call.
async fn lasts_ms(node: &Node) -> u64 {
    let server = listed(node).await;
    server["expires"].as_u64().unwrap_or(0) - server["renewed"].as_u64().unwrap_or(0)
}

async fn lose_the_pools_keys(stack: &Stack) {
    for key in stack.redis.keys("*{servers}*").await {
        stack.redis.run(&["DEL", &key]).await;
    }
}

async fn key(stack: &Stack, name: &str) -> String {
    stack.redis.keys(&format!("*{{servers}}:{name}")).await.remove(0)
}

#[tokio::test]
async fn a_match_ends_when_its_server_is_deleted_is_replaced_or_hangs_up() {
    let stack = Stack::start().await;
    let node = with_pool(&stack).ready().await;

    let mut players = pair(&node, "a", json!({})).await;
    let game = next_match(&node, "s", json!({})).await;
    node.api("DELETE /servers/s?if_free=true", Value::Null).await.refused(409, "conflict");
    let (waited, _) = tokio::join!(put(&node, "s", following(&game)), async {
        eventually("the server waits", async || lasts_ms(&node).await > 40_000).await;
        node.api("DELETE /servers/s", Value::Null).await.ok()
    });
    assert_eq!(waited, json!({"match": null, "ended": "server_lost"}));
    assert_eq!(node.api_get("/servers").await["servers"], json!([]), "a waiting call brings no server back");
    expect_loss(&mut players[0], &game).await;
    assert_eq!(players[0].room().await["state"], "waiting");

    let mut players = pair(&node, "b", json!({})).await;
    let game = next_match(&node, "s", json!({})).await;
    assert_eq!(put(&node, "s", json!({"address": "elsewhere"})).await, json!({"match": null, "ended": null}));
    expect_loss(&mut players[0], &game).await;

    let mut players = pair(&node, "c", json!({})).await;
    let game = next_match(&node, "s", json!({"address": "elsewhere"})).await;
    let brief = merged(running(&game), json!({"address": "elsewhere", "ttl_ms": 1000, "wait_ms": 25_000}));
    let covers_the_wait = async || (20_000..30_000).contains(&lasts_ms(&node).await);
    tokio::select! {
        answer = put(&node, "s", brief) => panic!("the call did not wait: {answer}"),
        () = eventually("the server lasts beyond its wait", covers_the_wait) => {}
    }
    expect_loss(&mut players[0], &game).await;
    assert_eq!(events(&node, "expired").await, 1.0);
    let only_the_sweepers = async || stack.redis.keys("*{servers}*").await.iter().all(|key| key.ends_with(":pulse"));
    eventually("nothing is left of the server", only_the_sweepers).await;

    tokio::select! {
        answer = put(&node, "idle", json!({"wait_ms": 25_000})) => panic!("the call did not wait: {answer}"),
        () = eventually("the server waits", async || lasts_ms(&node).await > 40_000) => {}
    }
    eventually("one that hung up is not free", async || listed(&node).await["state"] == "busy").await;
    put(&node, "idle", json!({})).await;
    assert_eq!(listed(&node).await["state"], "free");
}

#[tokio::test]
async fn a_slow_node_cannot_assign_a_released_server_and_a_dead_nodes_reservation_is_completed() {
    let stack = Stack::start().await;
    let (link, _) = stack.redis.proxy().await;
    // Only the first node has the queue, so it does the matching.
    let slow = stack.redis.attach(with_pool(&stack), Some(&link)).ready();
    let (mut slow, other) = tokio::join!(slow, stack.serve().set("api.key", API_KEY).ready());
    let mut players = pair(&slow, "a", json!({})).await;
    // Redis must know the script, or it would not run the call that is held.
    let unknown = json!({"room": "queue:duel.000000000000", "match": "m"});
    put(&slow, "gone", unknown).await;

    link.trap(Hold::Request, &[r#""wants_match":false"#]);
    put(&slow, "gone", json!({})).await;
    link.trap_sprung().await;
    other.api("DELETE /servers/gone", Value::Null).await.ok();
    link.heal();

    eventually("the node is back", async || try_put(&slow, "second", json!({})).await.status == 200).await;
    assert_eq!(players[0].expect_event("room.ticket").await["address"], "second");

    let _players = pair(&slow, "b", json!({})).await;
    link.trap(Hold::Request, &[r#""wants_match":false"#]);
    put(&slow, "third", json!({})).await;
    link.trap_sprung().await;
    slow.kill();

    let heir = with_pool(&stack).ready().await;
    let game = put(&heir, "third", json!({})).await["match"].take();
    assert_eq!((ids(&game["roster"]), &game["room"]["state"]), (vec!["b0", "b1"], &json!("playing")));
}

#[tokio::test]
async fn a_server_keeps_its_match_through_a_drain_an_outage_and_the_loss_of_its_binding() {
    let stack = Stack::start().await;
    let mut node = with_pool(&stack).ready().await;
    let _players = pair(&node, "a", json!({})).await;
    let game = next_match(&node, "s", json!({})).await;
    eventually("the pool is swept", async || !stack.redis.keys("*{servers}:pulse").await.is_empty()).await;

    let endpoint = Endpoint { address: node.address };
    let until_the_end = merged(running(&game), json!({"wait_ms": 25_000}));
    let (drained, _) = tokio::join!(try_put(&endpoint, "s", until_the_end), async {
        is_listening(&stack, game["match"].as_str().unwrap()).await;
        node.terminate().await
    });
    assert_eq!(drained.headers["connection"], "close");
    assert_eq!(drained.ok()["match"]["match"], game["match"]);

    // As if no node had run since long before the server's time ran out.
    let (all, due, pulse) = (key(&stack, "all").await, key(&stack, "due").await, key(&stack, "pulse").await);
    let stored = serde_json::from_str(&stack.redis.query::<String>(&["HGET", &all, "s"]).await).unwrap();
    stack.redis.run(&["HSET", &all, "s", &merged(stored, json!({"expires": 2})).to_string()]).await;
    stack.redis.run(&["ZADD", &due, "2", "s"]).await;
    stack.redis.run(&["HSET", &pulse, "last", "1"]).await;
    let node = with_pool(&stack).ready().await;
    eventually("the server is swept", async || listed(&node).await["expires"] != 2).await;
    assert_eq!(put(&node, "s", running(&game)).await["match"]["match"], game["match"]);

    // As if a failover had gone back to when the server was free.
    lose_the_pools_keys(&stack).await;
    put(&node, "s", json!({})).await;
    let mut misled = pair(&node, "b", json!({})).await;
    let second = misled[0].expect_event("room.ticket").await;
    assert_eq!(put(&node, "s", running(&game)).await["match"]["match"], game["match"]);
    expect_loss(&mut misled[0], &second).await;
    let server = listed(&node).await;
    assert_eq!((&server["state"], &server["match"]), (&json!("busy"), &game["match"]));
}

#[tokio::test]
async fn a_match_that_the_pool_has_forgotten_ends_when_its_server_is_overdue() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let node = with_pool(&stack).ready().await;
    let mut players = pair(&node, "p", json!({})).await;
    put(&node, "s", json!({"ttl_ms": 10_000})).await;
    let ticket = players[0].expect_event("room.ticket").await;

    lose_the_pools_keys(&stack).await;
    let served = stack.redis.keys("*:served").await.remove(0);
    stack.redis.run(&["ZADD", &served, "XX", "1", ticket["match"].as_str().unwrap()]).await;

    expect_loss(&mut players[0], &ticket).await;
}
