//! Who is online, while tabs, sockets and nodes come and go.

use std::time::Duration;

use futures::{SinkExt, StreamExt, future::try_join_all, stream};
use tokio::task::{LocalSet, spawn_local};

use crate::support::*;

/// Under [`BRISK`], longer than the presence timeout and the sweep that follows it.
const PAST_THE_TIMEOUT: usize = 11;

#[tokio::test]
async fn a_watcher_sees_a_user_on_another_node_come_and_go() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let (a, b) = stack.two_nodes().await;
    let mut bo = b.user("bo").await;
    assert_eq!(bo.watch_users(&["ana"]).await, json!([{"id": "ana", "online": false, "last_seen": null}]));

    let mut ana = a.user("ana").await;
    bo.expect_presence("ana", true).await;
    bo.online_count_becomes(2).await;

    ana.close().await;
    bo.expect_presence("ana", false).await;
    bo.online_count_becomes(1).await;
    let state = &bo.watch_users(&["ana"]).await[0];
    assert_eq!(state["online"], false);
    assert!((state["last_seen"].as_u64().unwrap() / 1000).abs_diff(unix_seconds()) < 60);
}

#[tokio::test]
async fn watching_again_replaces_the_watched_set() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let node = stack.node().await;
    let mut bo = node.user("bo").await;
    bo.watch_users(&["ana"]).await;
    bo.watch_users(&["cy"]).await;

    let _ana = node.user("ana").await;
    bo.online_count_becomes(2).await;
    let _cy = node.user("cy").await;

    bo.expect_presence("cy", true).await;
    bo.expect_no_event("presence.update").await;
}

#[tokio::test]
async fn closing_one_of_several_tabs_causes_no_offline_event() {
    let stack = Stack::with(BRISK).await;
    let (a, b) = stack.two_nodes().await;
    let (mut on_a, mut on_b, mut last_tab) = (a.user("ana").await, b.user("ana").await, b.user("ana").await);
    let mut bo = a.user("bo").await;
    bo.watch_online_users(&["ana"]).await;
    bo.online_count_becomes(2).await;

    on_a.close().await;
    on_b.close().await;

    bo.sit_through_heartbeats(PAST_THE_TIMEOUT).await;
    bo.expect_no_event("presence.update").await;
    last_tab.close().await;
    bo.expect_presence("ana", false).await;
}

#[tokio::test]
async fn quick_reconnects_never_repeat_a_value_and_end_on_the_truth() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let (a, b) = stack.two_nodes().await;
    let mut bo = b.user("bo").await;
    bo.watch_users(&["ana"]).await;

    for node in [&a, &b].repeat(10) {
        drop(node.user("ana").await);
    }
    let _ana = a.user("ana").await;

    let mut seen = vec![false];
    eventually("Ana is last seen online", async || {
        bo.sit_through_heartbeats(3).await;
        seen.extend(bo.events_so_far("presence.update").await.iter().map(|update| update["online"] == true));
        seen.ends_with(&[true])
    })
    .await;
    assert!(seen.windows(2).all(|pair| pair[0] != pair[1]), "{seen:?}");
}

#[tokio::test]
async fn a_client_that_only_answers_pings_stays_online_behind_an_impatient_proxy() {
    let stack = Stack::with(BRISK).await;
    let node = stack.node().await;
    // The ratio of a 60 s idle timeout to the default heartbeat, with some slack for a busy machine.
    let balancer = Proxy::start(node.address).await;
    balancer.close_idle_links(Duration::from_millis(1500));
    let mut ana = Client::connect(balancer.address(), &[]).await;
    ana.hello(json!({"token": token("ana")})).await;
    let mut bo = node.user("bo").await;
    bo.watch_online_users(&["ana"]).await;

    ana.sit_through_heartbeats(PAST_THE_TIMEOUT).await;

    bo.expect_no_event("presence.update").await;
    assert!(ana.ok("ping", json!({})).await["ts"].is_u64());
}

#[tokio::test]
async fn heartbeats_keep_a_connected_guests_record_and_session_from_expiring() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let node = stack.node().await;
    let mut guest = node.guest("Ana").await;
    let mut keys = stack.redis.keys(&format!("*:user:{}", guest.id())).await;
    keys.extend(stack.redis.keys(&format!("*:sessions:{}", guest.id())).await);
    assert_eq!(keys.len(), 2);

    for key in &keys {
        stack.redis.run(&["PEXPIRE", key, "600000"]).await;
    }

    for key in &keys {
        eventually("the TTL is extended", async || {
            guest.sit_through_heartbeats(1).await;
            stack.redis.query::<i64>(&["PTTL", key]).await > 600_000
        })
        .await;
    }
}

#[tokio::test]
async fn a_heartbeat_puts_a_user_back_online_if_redis_has_lost_them() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let online = stack.redis.keys("*{u:*}:online").await.remove(0);

    stack.redis.run(&["DEL", &online]).await;

    eventually("Ana is online", async || {
        ana.sit_through_heartbeats(1).await;
        stack.redis.query::<Option<f64>>(&["ZSCORE", &online, "ana"]).await.is_some()
    })
    .await;
}

#[tokio::test]
async fn a_client_that_answers_no_pings_is_closed_and_goes_offline() {
    let stack = Stack::with(BRISK).await;
    let node = stack.node().await;
    let mut bo = node.user("bo").await;
    bo.watch_users(&["ana"]).await;

    let mut ana = open_socket(node.address, &[]).await;
    ana.send(json!({"id": 1, "op": "hello", "token": token("ana")}).to_string().into()).await.unwrap();

    bo.expect_presence("ana", true).await;
    bo.expect_presence("ana", false).await;
    Client::over(ana).expect_close(4001).await;
}

#[tokio::test]
async fn a_killed_node_leaves_no_ghost_user_seat_or_room() {
    let stack = Stack::with(BRISK).await;
    let ((mut a, b), _second_sweeper) = tokio::join!(stack.two_nodes(), stack.node());
    let (mut ana, mut cy, mut bo) = (a.user("ana").await, a.user("cy").await, b.user("bo").await);
    let (shared, lonely) = (ana.create_room(json!({})).await, cy.create_room(json!({})).await);
    bo.join_room(&shared).await;
    bo.watch_online_users(&["ana", "cy"]).await;
    let mut list = RoomList::watch(b.user("watcher").await).await;
    list.comes_to_show(&[&shared, &lonely]).await;

    a.kill();

    bo.expect_presence("ana", false).await;
    bo.expect_presence("cy", false).await;
    let room = bo.expect_room("Ana's seat to end", |room| ids(&room["members"]) == ["bo"]).await;
    assert_eq!(room["host"], "bo");
    list.comes_to_show(&[&shared]).await;
    bo.online_count_becomes(2).await;
    bo.expect_no_event("presence.update").await;
    b.user("cy").await.create_room(json!({})).await;
}

#[tokio::test]
async fn a_node_restarted_with_the_same_settings_revives_no_ghosts_and_touches_nobody() {
    let stack = Stack::with(BRISK).await;
    let (mut a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    ana.create_room(json!({})).await;
    let room = bo.create_room(json!({})).await;
    let before = cy.join_room(&room).await;
    cy.watch_online_users(&["ana", "bo"]).await;

    a.kill();
    let a = stack.node().await;

    cy.expect_presence("ana", false).await;
    RoomList::watch(a.user("watcher").await).await.comes_to_show(&[&room]).await;
    cy.expect_no_event("presence.update").await;
    assert_eq!(cy.room().await["members"], before["members"]);
}

#[tokio::test]
async fn two_thousand_clients_resume_at_once_and_nobody_else_is_swept() {
    const CROWD: usize = 2000;
    let stack = Stack::with(&[
        ("presence.heartbeat_ms", "1000"),
        ("presence.timeout_ms", "5000"),
        ("limits.connections_per_ip", "5000"),
    ])
    .await;
    let (mut a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (b.user("ana").await, b.user("bo").await);
    ana.create_room(json!({})).await;
    bo.watch_online_users(&["ana"]).await;
    let cursor = bo.join(WORLD).await;
    let arrivals = stream::iter(0..CROWD).map(async |n| a.user(&format!("player{n}")).await);
    let crowd: Vec<_> = arrivals.buffer_unordered(100).collect().await;
    a.kill();
    ana.send(WORLD, "missed").await;

    let address = b.address;
    let resume = move |earlier: Client, cursor| async move {
        let session = earlier.welcome["session"].clone();
        drop(earlier);
        // A machine too slow for them all within a request's deadline tells some to try again.
        let mut player = Client::connect(address, &[]).await;
        let mut tries = 1..5;
        while let Some(error) = player.request("hello", json!({"session": session})).await.get("error") {
            assert!(error["code"] == "unavailable" && tries.next().is_some(), "{error}");
            player = Client::connect(address, &[]).await;
        }
        player.ok_with_retries("chat.join", json!({"channel": WORLD, "after": cursor})).await;
        player.expect_text(WORLD, "missed").await;
        player
    };
    // A task each: in one task they share its budget, and some wait past the node's deadline for a request's headers.
    let resumes = async {
        let tasks = crowd.into_iter().map(|earlier| spawn_local(resume(earlier, cursor.clone())));
        try_join_all(tasks).await.unwrap()
    };
    let _resumed = LocalSet::new().run_until(resumes).await;

    // The dead node's claims on these users run out meanwhile.
    bo.sit_through_heartbeats(6).await;
    assert_eq!(bo.ok("presence.count", json!({})).await["online"], CROWD + 2);
    bo.expect_no_event("presence.update").await;
    assert_eq!(member(&ana.room().await, "ana")["connected"], true);
}
