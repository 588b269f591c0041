//! What becomes of entries when nodes die, stall, or change their settings.

use crate::support::*;

fn with_duel(stack: &Stack) -> Launch {
    stack.serve().set("api.key", API_KEY).set("queues.duel.teams.all", "2")
}

/// A node can be ready before its first report to the queue, and one that has made none never counts as silent.
async fn both_nodes_report(stack: &Stack) {
    let count = ["ZCARD", "lobbyd:{b:queue:duel}:nodes"];
    eventually("both nodes report", async || stack.redis.query::<usize>(&count).await == 2).await;
}

/// Until some node has not reported to the queue for long enough to count as silent.
async fn a_node_falls_silent(stack: &Stack) {
    let key = stack.redis.keys("*queue:duel*:nodes").await.remove(0);
    eventually("a node is silent", async || {
        let reports: Vec<(String, f64)> = stack.redis.query(&["ZRANGE", &key, "0", "-1", "WITHSCORES"]).await;
        reports[reports.len() - 1].1 - reports[0].1 > 3000.0
    })
    .await;
}

#[tokio::test]
async fn a_dead_nodes_players_are_not_matched_while_their_leases_still_run() {
    let stack = Stack::start().await;
    let launch = with_duel(&stack).set("parties.enabled", "true");
    let (a, mut b) = tokio::join!(launch.clone().ready(), launch.ready());
    let (mut ghost, mut mate, mut leader) = (b.user("ghost").await, b.user("mate").await, a.user("leader").await);
    leader.lead(&mut [&mut mate]).await;
    let since = ghost.queue("duel").await["since"].take();
    both_nodes_report(&stack).await;

    b.kill();
    a_node_falls_silent(&stack).await;
    leader.queue("duel").await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, a.user("bo").await, a.user("cy").await);
    ana.queue("duel").await;
    bo.queue("duel").await;

    assert_eq!(ids(&ana.expect_match().await["members"]), ["ana", "bo"]);
    leader.expect_no_event("queue.left").await;
    let mut ghost = a.resume(&ghost).await;
    assert_eq!(ghost.welcome["entry"]["since"], since);
    cy.queue("duel").await;
    assert_eq!(ids(&ghost.expect_match().await["members"]), ["ghost", "cy"]);
}

#[tokio::test]
async fn a_node_that_was_cut_off_from_redis_costs_nobody_their_place() {
    // No heartbeat comes in time to put the entry back.
    let stack = Stack::with(&[("presence.heartbeat_ms", "60000"), ("presence.timeout_ms", "180000")]).await;
    let (link, _) = stack.redis.proxy().await;
    let (a, b) = tokio::join!(with_duel(&stack).ready(), stack.redis.attach(with_duel(&stack), Some(&link)).ready());
    let (mut ana, mut bo) = (b.user("ana").await, a.user("bo").await);
    ana.queue("duel").await;
    both_nodes_report(&stack).await;

    link.stall();
    a_node_falls_silent(&stack).await;
    bo.queue("duel").await;
    eventually("Ana is passed over", async || a.api_get("/queues").await["queues"][0]["waiting"] == 1).await;
    link.heal();

    assert_eq!(ids(&ana.expect_match().await["members"]), ["ana", "bo"]);
}

#[tokio::test]
async fn entries_last_while_any_node_has_their_queue_and_end_when_none_does() {
    let stack = Stack::start().await;
    let (mut with, without) = tokio::join!(with_duel(&stack).ready(), stack.node());
    let mut ana = with.user("ana").await;
    let since = ana.queue("duel").await["since"].take();
    let mut phone = without.user("ana").await;

    let pulse = || stack.redis.keys("*queue:duel*:pulse");
    eventually("the queue is swept", async || !pulse().await.is_empty()).await;
    let key = pulse().await.remove(0);
    let swept = async || stack.redis.query::<u64>(&["HGET", &key, "last"]).await;
    eventually("it has been for a while", async || swept().await > since.as_u64().unwrap() + 7000).await;
    phone.expect_no_event("queue.left").await;
    with.kill();

    phone.expect_dequeued("closed").await;
    phone.create_room(json!({})).await;
}

#[tokio::test]
async fn an_entry_that_new_settings_would_refuse_ends_once_every_node_has_them() {
    let stack = Stack::start().await;
    let launch =
        |regions| with_duel(&stack).set("queues.duel.attributes", "region").set("queues.duel.values.region", regions);
    let (mut old, new) = tokio::join!(launch("eu,us").ready(), launch("eu").ready());
    let (mut ana, mut bo) = (old.user("ana").await, old.user("bo").await);
    for (player, region) in [(&mut ana, "us"), (&mut bo, "eu")] {
        player.ok("queue.join", json!({"queue": "duel", "attributes": {"region": region}})).await;
    }
    let (mut ana, mut bo) = (new.resume(&ana).await, new.resume(&bo).await);

    old.terminate().await;

    ana.expect_dequeued("closed").await;
    bo.expect_no_event("queue.left").await;
}

#[tokio::test]
async fn a_drain_costs_nobody_their_place() {
    let stack = Stack::start().await;
    let (a, mut b) = tokio::join!(with_duel(&stack).ready(), with_duel(&stack).ready());
    let (mut ana, mut bo) = (b.user("ana").await, a.user("bo").await);
    let since = ana.queue("duel").await["since"].take();

    b.terminate().await;
    bo.queue("duel").await;
    eventually("Ana is passed over", async || a.api_get("/queues").await["queues"][0]["waiting"] == 1).await;

    let mut ana = a.resume(&ana).await;
    assert_eq!(ana.welcome["entry"]["since"], since);
    assert_eq!(ids(&ana.expect_match().await["members"]), ["ana", "bo"]);
}
