//! The database is away, or is not the one that Redis belongs to.

use std::time::Duration;

use crate::support::*;

const STUDIO: &[(&str, &str)] = &[("api.key", API_KEY), ("boards.best.keep", "sum")];

on_both_engines!(
    a_node_with_another_database_or_none_never_becomes_ready,
    a_newer_schema_is_refused,
    a_node_that_drains_leaves_nothing_unwritten,
);

async fn says(node: &Node, why: &str) {
    eventually(why, async || node.get("/readyz").await.text().await.unwrap().contains(why)).await;
}

async fn play(node: &Node) {
    let (mut ana, mut gil) = (node.user("ana").await, node.guest("Gil").await);
    befriend(&mut ana, &mut gil).await;
    let room = ana.create_room(json!({})).await;
    gil.join_room(&room).await;
    gil.join(WORLD).await;
    ana.send(WORLD, "still here").await;
    gil.expect_text(WORLD, "still here").await;
    node.score("best", "ana", 1).await;
    assert_eq!(node.status("/readyz").await, 200);
}

#[tokio::test]
async fn play_goes_on_while_the_database_hangs_and_its_changes_are_written_afterwards() {
    let stack = Stack::with_database(Engine::Postgres, STUDIO).await;
    let (node, database) = (stack.node().await, stack.database());
    stack.is_recorded().await;

    database.postgres().pause();
    eventually("the node notices", async || node.metric("lobbyd_database_up").await == 0.0).await;
    play(&node).await;
    database.postgres().resume();

    stack.is_recorded().await;
    assert_eq!((database.count("relations").await, database.count("users").await), (2, 2));
    assert_eq!(database.rows("SELECT user_id, score FROM scores").await, json!([{"user_id": "ana", "score": 1}]));
}

#[tokio::test]
async fn a_database_that_is_slower_than_a_round_is_still_written_to() {
    let stack = Stack::with_database(Engine::Postgres, STUDIO).await;
    let (node, proxy) = stack.node_behind_database_proxy().await;
    node.score("best", "ana", 1).await;
    stack.is_recorded().await;
    proxy.delay(Duration::from_millis(120));

    for total in [2, 3] {
        node.score("best", "ana", 1).await;
        stack.database().comes_to_have(1, &format!("scores WHERE score = {total}")).await;
    }
}

#[tokio::test]
async fn a_node_that_starts_during_an_outage_serves_only_if_another_vouches_for_redis() {
    let stack = Stack::with_database(Engine::Postgres, STUDIO).await;
    let mut first = stack.node().await;
    stack.is_recorded().await;
    stack.database().postgres().kill();
    first.kill();

    let mut second = stack.node().await;
    play(&second).await;
    second.kill();
    stack.redis.run(&["DEL", "lobbyd:{format}:attached"]).await;
    let third = stack.serve().listening().await;

    says(&third, "waiting for the database").await;
    stack.database().postgres().start().await;
    third.becomes_ready().await;
    stack.database().comes_to_have(1, "scores").await;
}

#[tokio::test]
async fn past_the_bound_new_changes_are_refused_and_bans_are_not() {
    let stack = Stack::with_database(Engine::Postgres, STUDIO).await;
    let (node, database) = (stack.serve().set("database.max_backlog", "5").ready().await, stack.database());
    stack.is_recorded().await;
    database.postgres().kill();

    let mut taken = 0;
    eventually("a score is refused", async || {
        let answer = node.api("POST /boards/best/scores", json!({"user": format!("p{taken}"), "score": 1})).await;
        taken += u64::from(answer.status == 200);
        answer.status == 503 && answer.body.to_string().contains("too many changes")
    })
    .await;

    assert!(taken >= 4, "{taken}");
    assert_eq!(node.api_get("/boards/best/count").await["count"], taken);
    node.api("POST /mod/ban", json!({"user": "troll"})).await.ok();
    assert_eq!(node.status("/readyz").await, 200);
    database.postgres().start().await;
    stack.is_recorded().await;
    assert_eq!((database.count("scores").await, database.count("sanctions").await), (taken, 1));
    node.score("best", "ana", 1).await;
}

#[tokio::test]
async fn an_empty_redis_answers_unavailable_and_lets_nobody_in_until_the_database_is_back() {
    let stack = Stack::with_database(Engine::Postgres, STUDIO).await;
    let (node, database) = (stack.node().await, stack.database());
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    befriend(&mut ana, &mut bo).await;
    node.score("best", "ana", 7).await;
    node.api("POST /mod/ban", json!({"user": "troll"})).await.ok();
    node.api("POST /mod/mute", json!({"user": "bo"})).await.ok();
    bo.sends_come_to_give(WORLD, Some("forbidden")).await;
    stack.is_recorded().await;
    database.postgres().kill();

    stack.redis.run(&["FLUSHALL"]).await;

    let hello = json!({"token": token("troll")});
    assert_eq!(node.connect().await.request("hello", hello.clone()).await["error"]["code"], "unavailable");
    for (op, fields) in [
        ("friend.list", json!({})),
        ("friend.requests", json!({})),
        ("friend.request", json!({"user": "cy"})),
        ("user.blocks", json!({})),
        ("user.block", json!({"user": "cy"})),
        ("status.set", json!({"text": "hi"})),
        ("board.top", json!({"board": "best"})),
        ("board.around", json!({"board": "best"})),
        ("board.count", json!({"board": "best"})),
    ] {
        ana.refused(op, fields, "unavailable").await;
    }
    for path in ["/users/ana", "/users/ana/export", "/users/ana/friends", "/mod/bans", "/mod/sanctions?user=troll"] {
        node.api(&format!("GET {path}"), Value::Null).await.refused(503, "unavailable");
    }
    node.api("POST /boards/best/scores", json!({"user": "ana", "score": 1})).await.refused(503, "unavailable");
    ana.send(WORLD, "chat goes on").await;
    bo.refused("chat.send", json!({"channel": WORLD, "text": "hi"}), "forbidden").await;
    assert_eq!(node.status("/readyz").await, 200);

    database.postgres().start().await;
    stack.is_recorded().await;
    assert_eq!(node.top("best").await, ["1 ana 7"]);
    assert_eq!(node.connect().await.request("hello", hello).await["error"]["reason"], "banned");
}

#[tokio::test]
async fn a_batch_whose_node_dies_after_the_commit_is_not_taken_for_a_loss() {
    let stack = Stack::with_database(Engine::Postgres, STUDIO).await;
    let (mut doomed, proxy) = stack.node_behind_database_proxy().await;
    stack.is_recorded().await;
    proxy.trap_commit("victim");
    doomed.score("best", "victim", 7).await;
    proxy.trap_sprung().await;
    doomed.kill();

    let heir = stack.node().await;

    heir.score("best", "victim", 1).await;
    stack.database().comes_to_have(1, "scores WHERE score = 8").await;
    assert_eq!(heir.metric_total("lobbyd_data_losses_total").await, 0.0);
}

async fn a_node_with_another_database_or_none_never_becomes_ready(engine: Engine) {
    let (mut stack, other) = tokio::join!(Stack::with_database(engine, STUDIO), Database::start(engine));
    let node = stack.node().await;
    node.score("best", "ana", 7).await;

    let stranger = stack.serve().set("database.url", &other.url()).listening().await;
    let without = stack.serve().unset("database.url").listening().await;

    tokio::join!(says(&stranger, "different database"), says(&without, "has none"));
    for refused in [&stranger, &without] {
        refused.api("POST /boards/best/scores", json!({"user": "bo", "score": 1})).await.refused(503, "unavailable");
        assert!(refused.process.stderr().contains("database.url"));
    }
    stack.lose(Loss::Everything).await;
    stack.is_recorded().await;
    assert_eq!((node.top("best").await, stranger.status("/readyz").await), (vec!["1 ana 7".into()], 503));
    assert_eq!(other.count("scores").await, 0);
}

async fn a_newer_schema_is_refused(engine: Engine) {
    const NEWER: &str = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) \
                         SELECT 999, description, success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
    let stack = Stack::with_database(engine, STUDIO).await;
    stack.two_nodes().await;
    stack.database().run(NEWER).await;

    let failure = stack.serve().failure().await;

    assert!(failure.contains("schema version 999") && failure.contains("upgrade lobbyd"), "{failure}");
}

async fn a_node_that_drains_leaves_nothing_unwritten(engine: Engine) {
    let stack = Stack::with_database(engine, STUDIO).await;
    let mut node = stack.node().await;
    stack.is_recorded().await;
    node.score("best", "ana", 7).await;

    node.terminate().await;

    assert_eq!(stack.database().count("scores").await, 1);
}
