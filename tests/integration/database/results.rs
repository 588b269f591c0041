//! Matches' results in the database.

use crate::support::*;

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY), ("presence.heartbeat_ms", "250")];

on_both_engines!(
    a_result_and_its_players_can_be_queried_and_exported,
    a_hosts_result_is_kept_apart_from_the_backends_and_goes_with_its_author,
    a_result_waits_for_the_database_and_outlives_its_node,
    an_erased_player_is_in_no_match_from_before_the_erasure,
    a_result_that_a_snapshot_brings_back_is_not_written_again,
    old_results_are_pruned,
);

struct Played {
    room: String,
    id: Value,
    host: Client,
    guest: Client,
}

/// The host is in the red team, and the guest in the blue one.
async fn begin_match(node: &Node, host: &str, guest: &str) -> Played {
    // After an erasure, a token must show that it is newer.
    let (mut host, mut guest) = (node.user(host).await, node.user_with(guest, json!({"iat": unix_seconds()})).await);
    let room = host.create_room(json!({"capacity": 2, "teams": {"red": 1, "blue": 1}})).await;
    host.set_member(json!({"team": "red"})).await;
    guest.join_room(&room).await;
    guest.set_member(json!({"ready": true})).await;
    let id = host.ok("room.start", json!({"address": "192.0.2.1:7777"})).await["room"]["match"].take();
    Played { room, id, host, guest }
}

async fn finish(node: &Node, Played { room, id, .. }: &Played) -> Answer {
    node.api(&format!("POST /rooms/{room}/finish"), json!({"match": id, "result": {"won": "red", "kills": []}})).await
}

async fn players(stack: &Stack) -> Value {
    stack.database().column("SELECT user_id FROM match_players ORDER BY user_id").await
}

async fn none_waits(stack: &Stack) {
    eventually("no result waits", async || stack.redis.keys("*}:results").await.is_empty()).await;
}

async fn a_result_and_its_players_can_be_queried_and_exported(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let (node, database) = (stack.node().await, stack.database());
    let (mut played, mut late) = (begin_match(&node, "ana", "bo").await, begin_match(&node, "cy", "di").await);
    played.guest.leave_room().await;
    late.host.ok("room.finish", json!({})).await;

    for posted in [&played, &played, &late] {
        finish(&node, posted).await.ok();
    }

    none_waits(&stack).await;
    let row = |Played { room, id, .. }: &Played, is_late| {
        let result = r#"{"won":"red","kills":[]}"#;
        json!({"match_id": id, "room_id": room, "bucket": BUCKET, "is_late": is_late, "result": result})
    };
    let query =
        "SELECT match_id, room_id, bucket, is_late, result FROM matches WHERE started_at <= finished_at ORDER BY 4";
    assert_eq!(database.rows(query).await, json!([row(&played, 0), row(&late, 1)]));
    let query = "SELECT user_id || ' ' || team || ' ' || has_left FROM match_players ORDER BY 1";
    assert_eq!(database.column(query).await, json!(["ana red 0", "bo blue 1", "cy red 0", "di blue 0"]));
    let ts = database.column("SELECT finished_at FROM matches WHERE is_late = 0").await[0].take();
    let exported = json!([{"match": played.id, "room": played.room, "ts": ts, "team": "blue", "left": true}]);
    assert_eq!(node.api_get("/users/bo/export").await["matches"], exported);
}

async fn a_hosts_result_is_kept_apart_from_the_backends_and_goes_with_its_author(engine: Engine) {
    const QUERY: &str = "SELECT is_late, result, host_id, host_result FROM matches";
    let stack = Stack::with_database(engine, WITH_API).await;
    let (node, database) = (stack.node().await, stack.database());
    let mut played = begin_match(&node, "ana", "bo").await;

    played.host.ok("room.finish", json!({"result": ["mine"]})).await;

    none_waits(&stack).await;
    let row = json!({"is_late": 0, "result": null, "host_id": "ana", "host_result": r#"["mine"]"#});
    assert_eq!((database.rows(QUERY).await, players(&stack).await), (json!([row]), json!(["ana", "bo"])));
    assert_eq!(node.api_get("/users/ana/export").await["matches"][0]["host_result"], json!(["mine"]));
    assert_eq!(node.api_get("/users/bo/export").await["matches"][0].get("host_result"), None);

    finish(&node, &played).await.ok();
    none_waits(&stack).await;
    let row = merged(row, json!({"is_late": 1, "result": r#"{"won":"red","kills":[]}"#}));
    assert_eq!(database.rows(QUERY).await, json!([row]));

    node.api("DELETE /users/ana", Value::Null).await.ok();
    assert_eq!(database.rows(QUERY).await, json!([merged(row, json!({"host_id": null, "host_result": null}))]));
}

async fn a_result_waits_for_the_database_and_outlives_its_node(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let mut node = stack.serve().set("database.max_backlog", "1").ready().await;
    let (played, refused) = (begin_match(&node, "ana", "bo").await, begin_match(&node, "cy", "di").await);
    stack.is_recorded().await;
    let lock = stack.database().lock().await;

    finish(&node, &played).await.ok();
    finish(&node, &refused).await.refused(503, "unavailable");
    node.kill();
    drop(lock);

    let successor = stack.node().await;
    stack.database().comes_to_have(2, "match_players").await;
    // A result counts against the backlog until Redis hears of its commit.
    none_waits(&stack).await;
    finish(&successor, &refused).await.ok();
    stack.database().comes_to_have(2, "matches").await;
}

async fn an_erased_player_is_in_no_match_from_before_the_erasure(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let mut earlier = begin_match(&node, "bo", "ana").await;
    finish(&node, &earlier).await.ok();
    earlier.guest.leave_room().await;
    let under_way = begin_match(&node, "cy", "ana").await;
    stack.database().comes_to_have(2, "match_players").await;

    node.api("DELETE /users/ana", Value::Null).await.ok();

    assert_eq!(players(&stack).await, json!(["bo"]));
    finish(&node, &under_way).await.ok();
    none_waits(&stack).await;
    assert_eq!(players(&stack).await, json!(["bo", "cy"]));

    finish(&node, &begin_match(&node, "di", "ana").await).await.ok();
    none_waits(&stack).await;
    assert_eq!(players(&stack).await, json!(["ana", "bo", "cy", "di"]));
}

async fn a_result_that_a_snapshot_brings_back_is_not_written_again(engine: Engine) {
    let mut stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let played = begin_match(&node, "ana", "bo").await;
    stack.is_recorded().await;
    let lock = stack.database().lock().await;
    finish(&node, &played).await.ok();
    stack.redis.save().await;
    drop(lock);
    none_waits(&stack).await;
    node.api("DELETE /users/ana", Value::Null).await.ok();

    for loss in [Loss::Recent, Loss::Old, Loss::Everything] {
        stack.lose(loss).await;
        stack.is_recorded().await;

        none_waits(&stack).await;
        assert_eq!((stack.database().count("matches").await, players(&stack).await), (1, json!(["bo"])));
    }
}

async fn old_results_are_pruned(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let (old, recent) = (begin_match(&node, "ana", "bo").await, begin_match(&node, "cy", "di").await);
    finish(&node, &old).await.ok();
    finish(&node, &recent).await.ok();
    none_waits(&stack).await;
    let two_hours_ago =
        format!("UPDATE matches SET finished_at = finished_at - 7200000 WHERE room_id = '{}'", old.room);
    stack.database().run(&two_hours_ago).await;

    let _pruner = stack.serve().set("rooms.result_retention_ms", "3600000").ready().await;

    stack.database().comes_to_have(1, "matches").await;
    assert_eq!(players(&stack).await, json!(["cy", "di"]));
}
