//! Fan-out, and the bound on what waits for one connection.

use futures::{SinkExt, StreamExt};
use tokio_tungstenite::tungstenite::Message;

use crate::support::*;

fn bulky(n: usize) -> Value {
    json!({"channel": WORLD, "text": "🎲".repeat(2000), "data": {"n": n, "padding": "x".repeat(2000)}})
}

#[tokio::test]
async fn a_crowd_on_two_nodes_gets_a_burst_whole_and_in_order() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut crowd = a.users("near", 50).await;
    crowd.extend(b.users("far", 50).await);
    for reader in &mut crowd {
        reader.join(WORLD).await;
    }

    a.user("ana").await.send_numbered(WORLD, 0..150).await;

    for reader in &mut crowd {
        reader.expect_numbered(WORLD, 0..150).await;
    }
}

#[tokio::test]
async fn a_large_crowd_gets_large_messages_whole_and_their_sender_gets_her_replies() {
    let stack = Stack::with(&[("limits.connections_per_ip", "1000")]).await;
    let node = stack.node().await;
    let mut crowd = Vec::new();
    for group in ["a", "b", "c", "d"] {
        crowd.extend(node.users(group, 50).await);
    }
    for reader in &mut crowd {
        reader.join(WORLD).await;
    }

    for n in 0..5 {
        crowd[0].ok("chat.send", bulky(n)).await;
    }

    for reader in &mut crowd {
        for (n, message) in reader.expect_messages(WORLD, 5).await.iter().enumerate() {
            assert_eq!((&message["text"], &message["data"]), (&bulky(n)["text"], &bulky(n)["data"]));
        }
    }
}

#[tokio::test]
async fn a_reader_who_stops_reading_is_closed_and_harms_nobody() {
    let stack = Stack::with(&[("limits.outbox_bytes", "262144")]).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    bo.join(WORLD).await;
    let mut sloth = open_socket(node.address, &[]).await;
    for request in
        [json!({"id": 1, "op": "hello", "guest": "Sloth"}), json!({"id": 2, "op": "chat.join", "channel": WORLD})]
    {
        sloth.send(request.to_string().into()).await.unwrap();
        within("the node replies", sloth.next()).await.unwrap().unwrap();
    }
    let mut chat = async |count| {
        for n in 0..count {
            ana.ok("chat.send", bulky(n)).await;
            assert_eq!(bo.next_in(WORLD).await["data"]["n"], n);
        }
    };
    chat(20).await;
    let before = node.process.resident_kib();

    // The kernel's buffers take megabytes before the node's own fills.
    let has_given_up = |metrics: String| metrics.lines().any(|line| line.contains("slow") && line.ends_with(" 1"));
    let mut rounds = 0..100;
    while !has_given_up(node.get("/metrics").await.text().await.unwrap()) {
        assert!(rounds.next().is_some(), "the node keeps a reader who is 50 MB behind");
        chat(50).await;
    }

    Client::over(sloth).expect_close(4002).await;
    chat(5).await;
    let growth = node.process.resident_kib().saturating_sub(before);
    assert!(growth < 32 * 1024, "the node grew by {growth} KiB");
}

#[tokio::test]
async fn a_replay_far_larger_than_the_outbox_arrives_whole() {
    let stack = Stack::with(&[("limits.outbox_bytes", "131072")]).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let start = ana.send(WORLD, "start").await;
    for n in 0..200 {
        ana.ok("chat.send", bulky(n)).await;
    }

    bo.join_after(WORLD, &start["cursor"]).await;

    assert_eq!(bo.expect_messages(WORLD, 200).await[199]["data"]["n"], 199);
}

#[tokio::test]
async fn pongs_never_land_inside_a_data_frame() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    bo.join(WORLD).await;

    for n in 0..100 {
        ana.post("chat.send", bulky(n)).await;
        bo.write(Message::Ping(vec![0xff; 100].into())).await;
        tokio::task::yield_now().await;
    }

    bo.expect_messages(WORLD, 100).await;
}

#[tokio::test]
async fn a_node_subscribes_once_per_channel_and_only_while_it_has_readers() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let subscriptions = async || stack.redis.subscribed_channels().await.iter().filter(|c| c.contains(WORLD)).count();
    let mut readers = node.users("reader", 5).await;
    for reader in &mut readers {
        reader.join(WORLD).await;
    }
    eventually("the node subscribes", async || subscriptions().await > 0).await;
    assert_eq!(subscriptions().await, 1);

    drop(readers);

    eventually("the node unsubscribes", async || subscriptions().await == 0).await;
}
