//! What goes on in a channel beside its messages: signals, its members, and how busy it is.

use crate::support::*;

async fn members_become(client: &mut Client, expected: &[&str]) {
    eventually(&format!("the members are {expected:?}"), async || {
        ids(&client.all_pages("chat.members", json!({"channel": WORLD}), "members").await) == expected
            && client.ok("chat.members", json!({"channel": WORLD, "limit": 1})).await["count"] == expected.len()
    })
    .await;
}

#[tokio::test]
async fn a_signal_reaches_readers_on_every_node_is_limited_and_leaves_no_trace() {
    let stack = Stack::with(&[("chat.signal_limit", "2"), ("chat.rate_window_ms", "600000")]).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.join(WORLD).await;
    eventually("B listens", async || stack.redis.subscribed_channels().await.concat().contains(WORLD)).await;
    let typing = json!({"channel": WORLD, "type": "typing", "data": {"n": 1}});

    ana.ok("chat.signal", typing.clone()).await;

    let expected = merged(typing.clone(), json!({"ev": "chat.signal", "from": {"id": "ana", "name": "ana"}}));
    assert_eq!(bo.next_in(WORLD).await, expected);
    assert_eq!(ana.send(WORLD, "typed").await["seq"], 1);
    ana.ok("chat.signal", typing.clone()).await;
    ana.refused("chat.signal", typing.clone(), "rate_limited").await;
    bo.refused("chat.signal", merged(typing.clone(), json!({"data": "x".repeat(300)})), "too_large").await;
    bo.refused("chat.signal", merged(typing, json!({"channel": "system:news"})), "forbidden").await;
}

#[tokio::test]
async fn members_are_counted_once_over_all_nodes_and_go_with_their_last_connection() {
    let stack = Stack::with(BRISK).await;
    let (mut a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut bo_too) = (a.user("ana").await, a.user("bo").await, b.user("bo").await);
    let (mut cy, mut di, mut ed) = (b.user("cy").await, b.user("di").await, b.user("ed").await);
    for client in [&mut ana, &mut bo, &mut bo_too, &mut cy, &mut di, &mut ed] {
        client.join(WORLD).await;
    }
    members_become(&mut cy, &["ana", "bo", "cy", "di", "ed"]).await;

    di.ok("chat.leave", json!({"channel": WORLD})).await;
    ed.ok("status.set", json!({"status": "invisible"})).await;
    members_become(&mut cy, &["ana", "bo", "cy"]).await;
    a.kill();
    members_become(&mut cy, &["bo", "cy"]).await;
    bo_too.close().await;
    ed.ok("status.set", json!({"status": "online"})).await;
    members_become(&mut cy, &["cy", "ed"]).await;
    ed.toward("user.block", "cy").await;
    assert_eq!(ids(&cy.ok("chat.members", json!({"channel": WORLD})).await["members"]), ["cy"]);
}

#[tokio::test]
async fn members_return_after_redis_has_lost_any_of_their_keys() {
    let stack = Stack::with(BRISK).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    tokio::join!(ana.join(WORLD), bo.join(WORLD));
    members_become(&mut ana, &["ana", "bo"]).await;

    for lost in ["*:members", "*:holders", "*:held:*"] {
        for key in stack.redis.keys(lost).await {
            stack.redis.run(&["DEL", &key]).await;
        }
        members_become(&mut ana, &["ana", "bo"]).await;
    }
}

#[tokio::test]
async fn a_rollback_neither_brings_back_a_member_who_left_nor_drops_one_who_came() {
    let mut stack = Stack::with(&[("presence.heartbeat_ms", "250"), ("presence.timeout_ms", "600000")]).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, a.user("cy").await);
    tokio::join!(ana.join(WORLD), bo.join(WORLD));
    members_become(&mut ana, &["ana", "bo"]).await;
    stack.redis.save().await;
    tokio::join!(bo.ok("chat.leave", json!({"channel": WORLD})), cy.join(WORLD));
    members_become(&mut ana, &["ana", "cy"]).await;

    stack.redis.crash();
    stack.redis.start_again().await;

    ana.ok_with_retries("chat.members", json!({"channel": WORLD})).await;
    members_become(&mut ana, &["ana", "cy"]).await;
}

async fn count_of_members(client: &mut Client) -> Value {
    client.ok("chat.members", json!({"channel": WORLD, "limit": 1})).await["count"].take()
}

#[tokio::test]
async fn a_large_list_stays_whole_while_its_node_recovers_from_a_lost_subscriber_link() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let (a, b) = stack.two_nodes().await;
    let (mut players, mut bo) = (a.users("p", 250).await, b.user("bo").await);
    for player in &mut players {
        player.join(WORLD).await;
    }
    eventually("all are listed", async || count_of_members(&mut bo).await == 250).await;

    stack.redis.drop_subscribers().await;

    eventually("both nodes have ended their first epoch", async || {
        let nodes: Vec<String> = stack.redis.query(&["HVALS", "lobbyd:{members}:nodes"]).await;
        assert_eq!(count_of_members(&mut bo).await, 250);
        nodes.iter().filter(|node| !node.ends_with(" 0")).count() == 2
    })
    .await;
}

#[tokio::test]
async fn losing_the_list_of_nodes_costs_no_member_their_place() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.join(WORLD).await;
    members_become(&mut ana, &["bo"]).await;

    stack.redis.run(&["DEL", "lobbyd:{members}:nodes"]).await;
    assert_eq!(count_of_members(&mut ana).await, 1);

    let _makes_it_again = stack.node().await;
    eventually("the list is back", async || !stack.redis.keys("*{members}:nodes").await.is_empty()).await;
    assert_eq!(count_of_members(&mut ana).await, 1);
}

#[tokio::test]
async fn a_dead_nodes_members_leave_redis_though_nobody_lists_them() {
    let stack = Stack::with(BRISK).await;
    let (a, mut b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    tokio::join!(ana.join(WORLD), bo.join(WORLD));
    members_become(&mut ana, &["ana", "bo"]).await;

    b.kill();

    eventually("one lease is left", async || stack.redis.keys("*:held:*").await.len() == 1).await;
    let members = stack.redis.keys("*:members").await.remove(0);
    assert_eq!(stack.redis.query::<Vec<String>>(&["ZRANGE", &members, "0", "-1"]).await, ["ana"]);
}

async fn trends(client: &mut Client, op: &str, kind: &str) -> Vec<(String, f64)> {
    let trend = |one: &Value| (one[kind].as_str().unwrap().to_owned(), one["activity"].as_f64().unwrap());
    client.ok(op, json!({})).await[format!("{kind}s")].as_array().unwrap().iter().map(trend).collect()
}

#[tokio::test]
async fn trending_adds_up_every_nodes_activity_in_public_channels_and_buckets() {
    let stack = Stack::with(&[("social.trending_half_life_ms", "86400000")]).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user_with("ana", json!({"groups": ["guild"]})).await, b.user("bo").await);
    ana.send_numbered("group:guild", 0..9).await;
    ana.send_numbered("public:quiet", 0..3).await;
    ana.send_numbered(WORLD, 0..2).await;
    for text in ["one", "one", "one", "two"] {
        bo.send_with_retries(WORLD, text).await;
    }
    bo.join_room(&ana.create_room(json!({})).await).await;

    eventually("all is counted", async || {
        trends(&mut bo, "chat.trending", "channel").await == [(WORLD.into(), 4.0), ("public:quiet".into(), 3.0)]
            && trends(&mut bo, "lobby.trending", "bucket").await == [(BUCKET.into(), 2.0)]
    })
    .await;
}

#[tokio::test]
async fn activity_decays_so_that_one_new_message_outranks_an_old_burst() {
    let stack = Stack::with(&[("social.trending_half_life_ms", "1000")]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.send_numbered("public:old", 0..4).await;
    eventually("the burst has faded", async || {
        trends(&mut ana, "chat.trending", "channel").await.first().is_some_and(|(_, activity)| *activity < 0.9)
    })
    .await;

    ana.send("public:new", "hi").await;

    eventually("the new one leads", async || {
        trends(&mut ana, "chat.trending", "channel").await.first().is_some_and(|(name, _)| name == "public:new")
    })
    .await;
}
