//! Redis away or silent, a node paused, and a node short of file descriptors.

use tokio::net::TcpStream;

use crate::support::*;

#[tokio::test]
async fn ten_seconds_without_redis_cost_no_socket_message_seat_or_presence() {
    let mut stack = Stack::with(BRISK).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let room = ana.create_room(json!({})).await;
    bo.join_room(&room).await;
    bo.watch_online_users(&["ana"]).await;
    bo.join(WORLD).await;
    ana.send(WORLD, "before").await;

    stack.redis.stop().await;
    a.becomes_unready().await;
    assert_eq!(a.status("/healthz").await, 200);
    let meanwhile = async {
        ana.refused("chat.send", json!({"channel": WORLD, "text": "during"}), "unavailable").await;
        ana.refused("lobby.list", json!({"bucket": BUCKET}), "unavailable").await;
    };
    tokio::join!(meanwhile, bo.sit_through_heartbeats(40));
    stack.redis.start_again().await;

    tokio::join!(a.becomes_ready(), b.becomes_ready());
    ana.send(WORLD, "after").await;
    assert_eq!(texts(&bo.expect_messages(WORLD, 2).await), ["before", "after"]);

    // Sweeping starts again one timeout after Redis's return.
    bo.sit_through_heartbeats(12).await;
    bo.expect_no_event("presence.update").await;
    bo.expect_no_event("room.left").await;
    let room = bo.room().await;
    assert_eq!((&member(&room, "ana")["connected"], &room["host"]), (&json!(true), &json!("ana")));
    assert_eq!(bo.list().await[0]["players"], 2);
}

#[tokio::test]
async fn a_node_starts_without_redis_and_serves_once_it_appears() {
    let mut stack = Stack::start().await;
    stack.redis.stop().await;

    let node = stack.serve().listening().await;

    assert_eq!((node.status("/healthz").await, node.status("/readyz").await), (200, 503));
    let mut early = node.connect().await;
    early.refused("hello", json!({"guest": "Ana"}), "unavailable").await;
    early.expect_close(1013).await;

    stack.redis.start_again().await;
    node.becomes_ready().await;
    node.guest("Ana").await.send(WORLD, "hi").await;
}

#[tokio::test]
async fn a_silent_redis_makes_every_pipelined_request_unavailable() {
    let stack = Stack::start().await;
    let (node, link) = stack.node_behind_proxy().await;
    let mut ana = node.user("ana").await;
    ana.join(WORLD).await;

    link.stall();
    // Were each to wait out a timeout of its own, the last would outlast the test's patience.
    let mut requests = Vec::new();
    for _ in 0..30 {
        requests.push(ana.post("lobby.list", json!({"bucket": BUCKET})).await);
    }
    let last = requests.pop().unwrap();
    assert_eq!(ana.reply(last).await["error"]["code"], "unavailable");
    for id in requests {
        assert_eq!(ana.reply(id).await["error"]["code"], "unavailable");
    }
    node.becomes_unready().await;

    link.heal();
    ana.send_with_retries(WORLD, "back").await;
    ana.expect_text(WORLD, "back").await;
}

#[tokio::test]
async fn a_node_that_was_paused_asserts_its_users_again_and_tells_them_what_they_lost() {
    let stack = Stack::with(BRISK).await;
    let (mut a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let room = ana.create_room(json!({})).await;
    bo.join_room(&room).await;
    bo.watch_online_users(&["ana"]).await;
    ana.join(WORLD).await;

    a.process.signal(Signal::SIGSTOP);
    bo.expect_presence("ana", false).await;
    bo.expect_room("Ana's seat to end", |room| ids(&room["members"]) == ["bo"]).await;
    bo.send(WORLD, "where is Ana?").await;
    a.process.signal(Signal::SIGCONT);

    let left = ana.expect_event("room.left").await;
    assert_eq!((&left["room"], &left["reason"]), (&json!(room), &json!("timeout")));
    ana.expect_text(WORLD, "where is Ana?").await;
    bo.expect_presence("ana", true).await;
    ana.ok_with_retries("room.join", json!({"room": room})).await;
}

#[tokio::test]
async fn a_node_out_of_file_descriptors_serves_those_it_has_and_recovers() {
    let stack = Stack::start().await;
    let node = stack.serve().file_limit(64).ready().await;
    let mut ana = node.user("ana").await;
    ana.join(WORLD).await;

    let mut crowd = Vec::new();
    for _ in 0..100 {
        crowd.push(TcpStream::connect(node.address).await.unwrap());
    }
    ana.send(WORLD, "crowded").await;
    ana.expect_text(WORLD, "crowded").await;
    // The node now has to compete with the crowd for a descriptor to reach Redis.
    stack.redis.drop_subscribers().await;
    ana.send_with_retries(WORLD, "cut off").await;
    drop(crowd);

    node.becomes_ready().await;
    node.user("bo").await.send(WORLD, "room again").await;
    assert_eq!(texts(&ana.expect_messages(WORLD, 2).await), ["cut off", "room again"]);
}
