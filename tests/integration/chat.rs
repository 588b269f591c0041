//! Channels, sending and history, while nothing fails.

use std::time::Duration;

use crate::support::*;

#[tokio::test]
async fn a_message_reaches_its_sender_and_a_reader_on_another_node() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.join(WORLD).await;
    bo.join(WORLD).await;

    let sent = ana.send(WORLD, "gg").await;

    let message = bo.expect_text(WORLD, "gg").await;
    assert_eq!(message["from"], json!({"id": "ana", "name": "ana"}));
    assert_eq!((&message["cursor"], &message["seq"]), (&sent["cursor"], &sent["seq"]));
    assert!((message["ts"].as_u64().unwrap() / 1000).abs_diff(unix_seconds()) < 60);
    assert_eq!(ana.expect_event("chat.message").await, message);
}

#[tokio::test]
async fn more_senders_than_one_batch_holds_each_keep_their_order() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut reader, mut senders) = (node.user("reader").await, node.users("sender", 120).await);
    reader.join(WORLD).await;

    futures::future::join_all(senders.iter_mut().map(|sender| sender.send_numbered(WORLD, 0..4))).await;

    let messages = reader.expect_messages(WORLD, 4 * senders.len()).await;
    for sender in &senders {
        let own = messages.iter().filter(|message| message["from"]["id"] == sender.id());
        assert_eq!(own.map(|message| &message["text"]).collect::<Vec<_>>(), ["0", "1", "2", "3"]);
    }
}

#[tokio::test]
async fn a_reader_gets_only_what_is_sent_while_they_are_joined() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    ana.send(WORLD, "before").await;
    bo.join(WORLD).await;
    ana.send("public:other", "elsewhere").await;
    ana.send(WORLD, "during").await;
    bo.expect_text(WORLD, "during").await;

    bo.ok("chat.leave", json!({"channel": WORLD})).await;
    ana.send(WORLD, "after").await;
    bo.join(WORLD).await;
    ana.send(WORLD, "back").await;

    bo.expect_text(WORLD, "back").await;
    bo.expect_no_event("chat.message").await;
}

#[tokio::test]
async fn recent_messages_follow_the_reply_to_the_join() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    ana.send_numbered(WORLD, 0..10).await;

    let id = bo.post("chat.join", json!({"channel": WORLD, "recent": 3})).await;

    assert_eq!(bo.next_frame().await["id"], id);
    ana.send_numbered(WORLD, 10..12).await;
    bo.expect_numbered(WORLD, 7..12).await;
}

#[tokio::test]
async fn joining_again_replaces_the_position() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.join(WORLD).await;
    ana.send_numbered(WORLD, 0..5).await;
    let messages = ana.expect_numbered(WORLD, 0..5).await;

    ana.join_after(WORLD, &messages[2]["cursor"]).await;

    ana.send_numbered(WORLD, 5..7).await;
    ana.expect_numbered(WORLD, 3..7).await;
}

#[tokio::test]
async fn paging_shows_each_message_of_a_burst_once() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let mut crowd = node.users("fan", 10).await;

    // A page of one puts a boundary between any two messages that share a millisecond.
    let mut sent = 0;
    eventually("two messages share a millisecond", async || {
        futures::future::join_all(crowd.iter_mut().map(|fan| fan.send_numbered(WORLD, 0..5))).await;
        sent += 50;
        ana.whole_history(WORLD, 200).await.windows(2).any(|pair| pair[0]["ts"] == pair[1]["ts"])
    })
    .await;

    let history = ana.whole_history(WORLD, 1).await;
    let seqs: Vec<_> = history.iter().map(|message| message["seq"].as_u64().unwrap()).collect();
    assert_eq!(seqs, (seqs[0]..seqs[0] + sent).collect::<Vec<_>>());
    assert_eq!(history, ana.whole_history(WORLD, 7).await);
}

#[tokio::test]
async fn history_pages_hold_50_by_default_and_200_at_most() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    assert_eq!(ana.ok("chat.history", json!({"channel": WORLD})).await, json!({"messages": [], "more": false}));
    ana.send_numbered(WORLD, 0..210).await;

    let usual = ana.ok("chat.history", json!({"channel": WORLD})).await;
    let greedy = ana.ok("chat.history", json!({"channel": WORLD, "limit": 5000})).await;

    assert_eq!(texts(usual["messages"].as_array().unwrap()), numbered(160..210));
    assert_eq!(texts(greedy["messages"].as_array().unwrap()), numbered(10..210));
    assert_eq!(greedy["more"], true);
}

#[tokio::test]
async fn pages_of_long_messages_end_early_to_fit_a_frame() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    for _ in 0..20 {
        ana.send(WORLD, &"🎲".repeat(2000)).await;
    }

    assert_eq!(ana.whole_history(WORLD, 200).await.len(), 20);
}

#[tokio::test]
async fn history_is_bounded_in_length_and_in_time() {
    let stack = Stack::with(&[("chat.history_len", "20")]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    ana.send_numbered(WORLD, 0..400).await;

    assert!((20..=220).contains(&ana.whole_history(WORLD, 200).await.len()));
    for key in stack.redis.keys("*{c:*").await {
        assert_ne!(stack.redis.query::<i64>(&["PTTL", &key]).await, -1, "{key} never expires");
    }
}

#[tokio::test]
async fn a_repeated_nonce_returns_the_first_result_on_any_node() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut ana_again, mut bo) = (a.user("ana").await, b.user("ana").await, b.user("bo").await);
    let send = |channel, text| json!({"channel": channel, "text": text, "nonce": "n1"});

    let first = ana.ok("chat.send", send(WORLD, "once")).await;
    assert_eq!(ana_again.ok("chat.send", send(WORLD, "twice")).await, first);
    bo.ok("chat.send", send(WORLD, "another user")).await;
    ana.ok("chat.send", send("public:trade", "another channel")).await;

    assert_eq!(texts(&bo.whole_history(WORLD, 50).await), ["once", "another user"]);
    assert_eq!(texts(&bo.whole_history("public:trade", 50).await), ["another channel"]);
}

#[tokio::test]
async fn the_send_limit_is_per_user_and_channel_over_all_nodes() {
    let stack = Stack::with(&[("chat.rate_limit", "2"), ("chat.rate_window_ms", "60000")]).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut ana_again, mut bo) = (a.user("ana").await, b.user("ana").await, b.user("bo").await);
    let first = ana.send_with_retries(WORLD, "one").await;
    ana_again.send(WORLD, "two").await;

    let error = ana.refused("chat.send", json!({"channel": WORLD, "text": "three"}), "rate_limited").await;

    assert!((1..=60_000).contains(&error["retry_after_ms"].as_u64().unwrap()));
    assert_eq!(ana.send_with_retries(WORLD, "one").await, first, "a repeat is not a new send");
    ana.send("public:trade", "elsewhere").await;
    bo.send(WORLD, "mine").await;
    assert_eq!(texts(&bo.whole_history(WORLD, 50).await), ["one", "two", "mine"]);
}

#[tokio::test]
async fn a_limited_sender_may_go_on_after_the_stated_wait() {
    let stack = Stack::with(&[("chat.rate_limit", "1"), ("chat.rate_window_ms", "500")]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let mut wait = None;
    eventually("a send is limited", async || {
        let reply = ana.request("chat.send", json!({"channel": WORLD, "text": "spam"})).await;
        wait = reply["error"]["retry_after_ms"].as_u64();
        wait.is_some()
    })
    .await;

    tokio::time::sleep(Duration::from_millis(wait.unwrap())).await;

    ana.send(WORLD, "patient").await;
}

#[tokio::test]
async fn players_read_system_channels_but_cannot_write_them() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    ana.join("system:news").await;
    ana.refused("chat.send", json!({"channel": "system:news", "text": "free gold"}), "forbidden").await;

    assert!(ana.whole_history("system:news", 50).await.is_empty());
}

async fn expect_shut_out(client: &mut Client, channel: &str) {
    for op in ["chat.join", "chat.send", "chat.history"] {
        client.refused(op, json!({"channel": channel, "text": "let me in"}), "forbidden").await;
    }
}

#[tokio::test]
async fn a_group_channel_follows_the_groups_claim() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.hello(json!({"token": token_with("ana", json!({"groups": ["owls"]}))})).await;
    ana.join("group:owls").await;
    ana.send("group:owls", "hoot").await;
    ana.expect_text("group:owls", "hoot").await;
    expect_shut_out(&mut ana, "group:larks").await;

    ana.ok("auth.refresh", json!({"token": token_with("ana", json!({"groups": ["larks"]}))})).await;

    assert_eq!(ana.expect_event("chat.left").await["channel"], "group:owls");
    expect_shut_out(&mut ana, "group:owls").await;
    ana.join("group:larks").await;
}

#[tokio::test]
async fn a_room_channel_is_for_members_while_they_are_members() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let room = ana.create_room(json!({})).await;
    let channel = format!("room:{room}");
    expect_shut_out(&mut bo, &channel).await;

    bo.join_room(&room).await;
    bo.join(&channel).await;
    ana.send(&channel, "welcome").await;
    bo.expect_text(&channel, "welcome").await;

    // Leaving from another tab, on another node, ends this tab's access too.
    a.user("bo").await.leave_room().await;
    assert_eq!(bo.next_in(&channel).await["ev"], "chat.left");
    expect_shut_out(&mut bo, &channel).await;
}
