//! Who can be found, and for how long.

use futures::future::join_all;

use super::*;
use crate::linking::guest::link;

const NOBODY: [&str; 0] = [];

async fn index_keys(stack: &Stack) -> Vec<String> {
    stack.redis.keys("*{n:users:*").await
}

#[tokio::test]
async fn a_player_is_found_from_setting_a_location_until_clearing_it_or_going_offline() {
    let stack = Stack::with(ON).await;
    let (node, mut other) = stack.two_nodes().await;
    let (mut ana, mut bo) = (user_at(&node, "ana", on_map(0.0, 0.0)).await, other.user("bo").await);
    assert_eq!(around(&mut ana).await, NOBODY);

    locate(&mut bo, on_map(-3.0, 4.0)).await;
    let found = ana.ok("user.nearby", json!({"radius": 5})).await;
    assert_eq!(found, json!({"users": [{"id": "bo", "name": bo.welcome["user"]["name"], "distance": 5.0}]}));
    for elsewhere in [json!({"map": "cave", "x": 0, "y": 0}), json!({"lat": 0, "lon": 0}), Value::Null] {
        locate(&mut bo, elsewhere).await;
        assert_eq!(around(&mut ana).await, NOBODY);
    }

    // The location is the user's, and lasts while any of their devices is online.
    let mut phone = user_at(&node, "bo", on_map(1.0, 1.0)).await;
    phone.close().await;
    assert_eq!(around(&mut ana).await, ["bo"]);
    bo.close().await;
    eventually("Bo has gone", async || around(&mut ana).await.is_empty()).await;
    let mut bo = other.user("bo").await;
    assert_eq!(around(&mut ana).await, NOBODY);
    bo.refused("user.nearby", json!({"radius": 1}), "conflict").await;

    ana.close().await;
    other.terminate().await;
    eventually("the index is empty", async || index_keys(&stack).await.is_empty()).await;
}

#[tokio::test]
async fn the_players_of_a_crashed_node_leave_the_index_without_any_search() {
    let stack = Stack::with(BRISK).await;
    let start = || stack.serve().set("nearby.enabled", "true").ready();
    let (node, mut doomed) = tokio::join!(start(), start());
    let _bo = user_at(&doomed, "bo", home()).await;
    assert_eq!(index_keys(&stack).await.len(), 2);

    doomed.kill();

    eventually("the index is empty", async || index_keys(&stack).await.is_empty()).await;
    let (mut ana, _bo) = (user_at(&node, "ana", home()).await, node.user("bo").await);
    assert_eq!(around(&mut ana).await, NOBODY);
}

#[tokio::test]
async fn blocks_invisibility_privacy_and_bans_hide_a_player() {
    let stack = Stack::with(ON).await;
    let (node, other) = stack.two_nodes().await;
    let (mut ana, mut bo) = (user_at(&node, "ana", home()).await, user_at(&other, "bo", home()).await);
    assert_eq!(around(&mut bo).await, ["ana"]);

    ana.toward("user.block", "bo").await;
    assert!(around(&mut ana).await.is_empty() && around(&mut bo).await.is_empty());
    ana.toward("user.unblock", "bo").await;
    ana.ok("status.set", json!({"status": "invisible"})).await;
    assert_eq!(around(&mut bo).await, NOBODY);
    assert_eq!(around(&mut ana).await, ["bo"]);
    ana.ok("status.set", json!({"status": "online", "presence": "friends"})).await;
    assert_eq!(around(&mut bo).await, NOBODY);
    befriend(&mut ana, &mut bo).await;
    assert_eq!(around(&mut bo).await, ["ana"]);
    ana.ok("status.set", json!({"presence": "nobody"})).await;
    assert_eq!(around(&mut bo).await, NOBODY);

    node.api("POST /mod/ban", json!({"user": "bo"})).await.ok();
    assert_eq!(around(&mut ana).await, NOBODY);
}

#[tokio::test]
async fn a_location_is_snapped_exported_and_erased_and_reaches_neither_the_database_nor_a_log() {
    let stack = Stack::with_database(Engine::Sqlite, ON).await;
    let node = stack.serve().set("log.level", "trace").ready().await;
    let (mut ana, mut bo) = (user_at(&node, "ana", on_map(0.0, 0.0)).await, node.user("bo").await);

    // From no spot can Bo tell two homes in one cell apart.
    for spot in [json!({"lat": 52.54, "lon": 13.40}), json!({"lat": 52.51, "lon": 13.44})] {
        let mut answers = Vec::new();
        locate(&mut bo, spot).await;
        for location in [json!({"lat": 52.516, "lon": 13.401}), home()] {
            locate(&mut ana, location).await;
            answers.push(bo.ok("user.nearby", json!({"radius": 5000})).await);
        }
        assert_eq!((ids(&answers[0]["users"]), &answers[0]), (vec!["ana"], &answers[1]));
    }
    assert_eq!(node.api_get("/users/ana/export").await["location"], json!({"lat": 52.5195, "lon": 13.4076}));

    // A guest's location does not pass to the account that they link.
    let mut guest = node.guest("Cy").await;
    locate(&mut guest, home()).await;
    guest.create_room(json!({"location": home()})).await;
    link(&node, &mut guest, "cy", json!({})).await;
    let _cy = node.user("cy").await;
    eventually("the guest has gone", async || around(&mut bo).await == ["ana"]).await;
    stack.database().comes_to_have(3, "users").await;
    let file = stack.database().url().replace("sqlite://", "");
    let stored = ["", "-wal"].map(|suffix| std::fs::read(format!("{file}{suffix}")).unwrap()).concat();
    assert!(!shows_home(&String::from_utf8_lossy(&stored)));

    node.api("DELETE /users/ana", Value::Null).await.ok();

    for key in [stack.redis.keys("*:retired").await, index_keys(&stack).await].concat() {
        let entries: Vec<String> = stack.redis.query(&["ZRANGE", &key, "0", "-1"]).await;
        assert!(entries.iter().all(|entry| !entry.ends_with(" ana")), "{key} has {entries:?}");
    }
    assert_eq!(node.api_get("/users/ana/export").await["location"], Value::Null);
    // A timestamp's seconds could look like a coordinate.
    let log = node.process.stderr();
    assert_eq!(log.lines().find(|line| shows_home(line.split_once(r#"Z","#).map_or(*line, |(_, rest)| rest))), None);
}

/// Adds entries of nobody at the spot of the cell's first entry. Their stamp decides whether they come before it.
async fn add_stale_entries(stack: &Stack, cell: &str, stamp: &str, count: &str) {
    const ADD: &str = "local first = redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES') \
        for n = 1, ARGV[2] do \
        redis.call('ZADD', KEYS[1], first[2], ARGV[1] .. string.match(first[1], ' .* ') .. 'x' .. ARGV[1] .. n) end";
    stack.redis.query::<()>(&["EVAL", ADD, "1", cell, stamp, count]).await;
}

#[tokio::test]
async fn a_search_reads_no_more_of_a_crowd_than_it_needs() {
    let stack = Stack::with(ON).await;
    let node = stack.node().await;
    let mut crowd = node.users("p", 60).await;

    for (spot, pattern) in [(home(), "*:@:*:cell:*"), (on_map(12.3, 45.6), "*:forest:*:cell:*")] {
        join_all(crowd.iter_mut().map(|player| locate(player, spot.clone()))).await;
        let cell = stack.redis.keys(pattern).await.remove(0);
        let size = async || stack.redis.query::<u64>(&["ZCARD", &cell]).await;
        let mut search =
            async || ids(&crowd[0].ok("user.nearby", json!({"radius": 900, "limit": 50})).await["users"]).len();

        // A search removes the stale entries that it checks, so those that remain were not looked at.
        add_stale_entries(&stack, &cell, "9", "5000").await;
        assert_eq!((search().await, size().await), (50, 5060));
        add_stale_entries(&stack, &cell, "0", "1500").await;
        assert_eq!(search().await, 0);
        eventually("searches have removed them", async || search().await == 50).await;
    }

    assert!(node.metric(r#"lobbyd_nearby_searches_total{outcome="cut_short"}"#).await >= 2.0);
}
