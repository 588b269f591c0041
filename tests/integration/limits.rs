//! What one connection, user or address may use up.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::*;

#[tokio::test]
async fn sockets_that_never_say_hello_or_finish_their_header_are_closed() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    let mut shy = node.connect().await;
    let mute = TcpStream::connect(node.address).await.unwrap();
    let mut unfinished = TcpStream::connect(node.address).await.unwrap();
    unfinished.write_all(b"GET /ws HTTP/1.1\r\nHost: localhost\r\n").await.unwrap();

    shy.expect_close(4000).await;
    for mut socket in [mute, unfinished] {
        let _ = within("the node hangs up", socket.read_to_end(&mut Vec::new())).await;
    }
    ana.ok("ping", json!({})).await;
}

#[tokio::test]
async fn a_burst_is_limited_and_a_flood_closed_while_others_go_on() {
    let stack = Stack::with(&[("limits.requests_per_second", "5")]).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);

    for _ in 0..1000 {
        ana.post("ping", json!({})).await;
    }

    let replies = ana.expect_close(4004).await;
    assert!(replies.iter().filter(|reply| reply.get("ok").is_some()).count() >= 9, "the burst is twice the rate");
    let error = replies.iter().find_map(|reply| reply.get("error")).unwrap();
    assert_eq!(error["code"], "rate_limited");
    assert!(error["retry_after_ms"].as_u64() > Some(0));
    bo.send(WORLD, "undisturbed").await;
}

#[tokio::test]
async fn a_connection_holds_64_channels_8_lobby_watches_and_400_watched_users() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    for (op, undo, field, cap) in
        [("chat.join", "chat.leave", "channel", 64), ("lobby.watch", "lobby.unwatch", "bucket", 8)]
    {
        let nth = |n: usize| json!({field: format!("public:{n}")});
        for n in 0..cap {
            ana.ok(op, nth(n)).await;
        }
        ana.refused(op, nth(cap), "bad_request").await;
        ana.ok(op, nth(0)).await;
        ana.ok(undo, nth(0)).await;
        ana.ok(op, nth(cap)).await;
    }

    let users: Vec<_> = (0..401).map(|n| format!("{n:064}")).collect();
    ana.ok("presence.watch", json!({"users": users[..400]})).await;
    ana.refused("presence.watch", json!({"users": users}), "bad_request").await;
}

/// Whether a new socket from this forwarded address gets through `hello`.
async fn admitted(node: &Node, forwarded_for: &str) -> Option<Client> {
    let mut client = Client::connect(node.address, &[("x-forwarded-for", forwarded_for)]).await;
    client.post("hello", json!({"token": token("ana")})).await;
    client.answers_or_is_closed_with(1013).await.then_some(client)
}

#[tokio::test]
async fn a_full_node_turns_sockets_away_until_one_leaves() {
    let stack = Stack::with(&[("limits.connections", "2")]).await;
    let node = stack.node().await;
    let (mut bo, _cy) = (node.user("bo").await, node.user("cy").await);

    node.connect().await.expect_close(1013).await;

    bo.close().await;
    eventually("there is room again", async || admitted(&node, "192.0.2.1").await.is_some()).await;
}

#[tokio::test]
async fn a_forwarded_address_counts_only_from_a_trusted_proxy() {
    let stack = Stack::with(&[("limits.connections_per_ip", "1")]).await;
    let trusting = stack.serve().set("http.trusted_proxies", "10.0.0.0/8,127.0.0.0/8");
    let (direct, proxied) = tokio::join!(stack.node(), trusting.ready());

    let _first = admitted(&direct, "192.0.2.1").await.unwrap();
    assert!(admitted(&direct, "192.0.2.2").await.is_none());

    let _first = admitted(&proxied, "192.0.2.1").await.unwrap();
    let _second = admitted(&proxied, "192.0.2.2, 10.0.0.7").await.unwrap();
    assert!(admitted(&proxied, "192.0.2.2").await.is_none());
    // Whatever the client itself put in the header stands to the left of what the proxy saw.
    assert!(admitted(&proxied, "192.0.2.3, 192.0.2.1").await.is_none());
}

#[tokio::test]
async fn one_address_cannot_use_up_a_node_with_plain_http() {
    let stack = Stack::with(&[("limits.connections_per_ip", "1")]).await;
    let node = stack.node().await;
    let mut held = Vec::new();
    let mut is_served = async || {
        let mut socket = TcpStream::connect(node.address).await.unwrap();
        socket.write_all(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n").await.ok();
        let served = socket.read_u8().await.is_ok();
        held.push(socket);
        served
    };

    let mut served = 0;
    while served <= 128 && is_served().await {
        served += 1;
    }

    assert!((100..=128).contains(&served), "{served} were served");
    drop(held);
    eventually("there is room again", async || node.http(reqwest::Method::GET, "/healthz").send().await.is_ok()).await;
}

async fn expect_hello_limited(node: &Node, credentials: Value) {
    let mut client = node.connect().await;
    client.refused("hello", credentials, "rate_limited").await;
    client.expect_close(1013).await;
}

#[tokio::test]
async fn one_users_connections_are_limited() {
    let stack = Stack::with(&[("limits.connections_per_user", "2")]).await;
    let node = stack.node().await;
    let _tabs = (node.user("ana").await, node.user("ana").await);

    expect_hello_limited(&node, json!({"token": token("ana")})).await;

    node.user("bo").await;
}

#[tokio::test]
async fn new_guests_are_limited_but_returning_ones_are_not() {
    let stack = Stack::with(&[("limits.guests_per_minute", "2")]).await;
    let node = stack.node().await;
    let (first, _second) = (node.guest("One").await, node.guest("Two").await);

    expect_hello_limited(&node, json!({"guest": "Three"})).await;

    node.resume(&first).await;
    node.user("ana").await;
}

#[tokio::test]
async fn one_users_new_channels_and_rooms_are_limited() {
    let stack = Stack::with(&[("limits.new_channels_per_hour", "2"), ("limits.new_rooms_per_minute", "2")]).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);

    ana.join("public:one").await;
    ana.send("public:two", "hi").await;
    for op in ["chat.join", "chat.send"] {
        ana.refused(op, json!({"channel": "public:three", "text": "hi"}), "rate_limited").await;
    }
    bo.send("public:three", "made by Bo").await;
    ana.send("public:three", "no longer new").await;

    for _ in 0..2 {
        ana.create_room(json!({})).await;
        ana.leave_room().await;
    }
    ana.refused("room.create", json!({"bucket": BUCKET, "name": "Three", "capacity": 2}), "rate_limited").await;
    ana.join_room(&bo.create_room(json!({})).await).await;
}

#[tokio::test]
async fn one_users_matches_are_limited() {
    let stack = Stack::with(&[("limits.new_rooms_per_minute", "1")]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.create_room(json!({})).await;

    ana.ok("room.start", json!({"address": "ana.example:7777"})).await;
    ana.ok("room.finish", json!({})).await;

    ana.refused("room.start", json!({"address": "ana.example:7777"}), "rate_limited").await;
}

#[tokio::test]
async fn players_use_only_the_public_channels_that_the_studio_lists() {
    let stack = Stack::with(&[("chat.public_channels", "world, region:*")]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    for channel in ["public:world", "public:region:eu"] {
        ana.join(channel).await;
        ana.send(channel, "hi").await;
    }
    ana.join("system:notices").await;

    for op in ["chat.join", "chat.send", "chat.history"] {
        ana.refused(op, json!({"channel": "public:mine", "text": "hi"}), "not_found").await;
    }
}
