//! Chat's promise: every event once and in order, or a `chat.gap` that says otherwise.

use futures::future::join_all;

use crate::support::*;

#[tokio::test]
async fn readers_who_join_during_traffic_from_two_nodes_see_one_order() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut witness) = (a.user("ana").await, b.user("bo").await, a.user("witness").await);
    let mut readers = a.users("near", 4).await;
    readers.extend(b.users("far", 4).await);
    let start = witness.join(WORLD).await;

    let join_one_by_one = async {
        let mut order = Vec::new();
        for reader in &mut readers {
            reader.join_after(WORLD, &start).await;
            order.extend(witness.expect_messages(WORLD, 50).await);
        }
        order
    };
    let talk = async |sender: &mut Client| {
        for text in numbered(0..200) {
            sender.send(WORLD, &text).await;
        }
    };
    let (order, ..) = tokio::join!(join_one_by_one, talk(&mut ana), talk(&mut bo));

    ana.send(WORLD, "end").await;
    for reader in &mut readers {
        assert_eq!(reader.expect_messages(WORLD, 400).await, order);
        reader.expect_text(WORLD, "end").await;
    }
    for sender in ["ana", "bo"] {
        let own: Vec<_> = order.iter().filter(|message| message["from"]["id"] == sender).cloned().collect();
        assert_eq!(texts(&own), numbered(0..200));
    }
}

#[tokio::test]
async fn resuming_replays_what_was_missed_and_resuming_again_nothing() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, a.guest("Bo").await);
    bo.join(WORLD).await;
    ana.send(WORLD, "seen").await;
    let seen = bo.expect_text(WORLD, "seen").await;
    bo.close().await;
    ana.send_numbered(WORLD, 0..5).await;

    let mut bo = b.resume(&bo).await;
    bo.join_after(WORLD, &seen["cursor"]).await;
    let missed = bo.expect_numbered(WORLD, 0..5).await;
    bo.close().await;

    let mut bo = a.resume(&bo).await;
    bo.join_after(WORLD, &missed[4]["cursor"]).await;
    ana.send(WORLD, "new").await;
    bo.expect_text(WORLD, "new").await;
}

#[tokio::test]
async fn the_cursor_of_an_empty_channel_resumes_from_its_first_message() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut bo = b.user("bo").await;
    let cursor = bo.join(WORLD).await;
    bo.close().await;
    a.user("ana").await.send_numbered(WORLD, 0..3).await;

    let mut bo = a.resume(&bo).await;
    bo.join_after(WORLD, &cursor).await;

    bo.expect_numbered(WORLD, 0..3).await;
}

#[tokio::test]
async fn resuming_gives_a_gap_in_a_trimmed_channel_but_not_in_a_quiet_one() {
    let stack = Stack::with(&[("chat.history_len", "10")]).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let in_busy = ana.send("public:busy", "seen").await;
    let in_quiet = ana.send("public:quiet", "seen").await;
    ana.send_numbered("public:busy", 0..400).await;
    let kept = ana.whole_history("public:busy", 200).await.len();

    bo.join_after("public:busy", &in_busy["cursor"]).await;
    bo.join_after("public:quiet", &in_quiet["cursor"]).await;

    let gap = bo.expect_gap("public:busy").await;
    assert_eq!(gap["reason"], "trimmed");
    bo.expect_numbered("public:busy", 400 - kept..400).await;
    ana.send("public:quiet", "new").await;
    bo.expect_text("public:quiet", "new").await;

    // The gap's own cursor is a position like any other.
    ana.join_after("public:busy", &gap["cursor"]).await;
    ana.expect_numbered("public:busy", 400 - kept..400).await;
}

#[tokio::test]
async fn a_message_published_while_a_node_is_cut_off_arrives_with_none_to_follow_it() {
    let stack = Stack::start().await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let channels: Vec<_> = (0..10).map(|n| format!("public:{n}")).collect();
    for channel in &channels {
        ana.join(channel).await;
    }

    link.refuse();
    a.becomes_unready().await;
    for channel in &channels {
        bo.send(channel, "missed").await;
    }
    link.heal();

    for channel in &channels {
        ana.expect_text(channel, "missed").await;
        bo.send(channel, "live").await;
        ana.expect_text(channel, "live").await;
    }
}

#[tokio::test]
async fn readers_lose_nothing_while_subscriber_links_keep_dropping() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.join(WORLD).await;
    bo.join(WORLD).await;

    for round in 0..4 {
        let numbers = round * 50..(round + 1) * 50;
        tokio::join!(ana.send_numbered(WORLD, numbers.clone()), stack.redis.drop_subscribers());
        bo.expect_numbered(WORLD, numbers).await;
    }

    ana.expect_numbered(WORLD, 0..200).await;
}

#[tokio::test]
async fn a_node_that_redis_drops_for_a_full_output_buffer_catches_up() {
    let stack = Stack::start().await;
    let (mut a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.join(WORLD).await;
    stack.redis.run(&["CONFIG", "SET", "client-output-buffer-limit", "pubsub 64kb 0 0"]).await;

    a.process.signal(Signal::SIGSTOP);
    let mut sent = 0;
    while !stack.redis.log().contains("output buffer limits") {
        assert!(sent < 1000, "Redis kept the subscriber for longer than the history reaches");
        bo.ok("chat.send", json!({"channel": WORLD, "text": "🎲".repeat(2000), "data": "x".repeat(2000)})).await;
        sent += 1;
    }
    stack.redis.run(&["CONFIG", "SET", "client-output-buffer-limit", "pubsub 32mb 0 0"]).await;
    a.process.signal(Signal::SIGCONT);

    ana.expect_messages(WORLD, sent).await;
    bo.send(WORLD, "live").await;
    ana.expect_text(WORLD, "live").await;
}

#[tokio::test]
async fn flushing_scripts_under_traffic_shows_no_error_and_keeps_the_order() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut senders = node.users("sender", 3).await;
    let mut bo = node.user("bo").await;
    bo.join(WORLD).await;

    let traffic = join_all(senders.iter_mut().map(async |sender| {
        sender.create_room(json!({})).await;
        sender.send_numbered(WORLD, 0..150).await;
        sender.list().await;
        sender.leave_room().await;
    }));
    let flushing = async {
        loop {
            stack.redis.run(&["SCRIPT", "FLUSH"]).await;
        }
    };
    tokio::select! { _ = traffic => {}, _ = flushing => {} }

    let messages = bo.expect_messages(WORLD, 450).await;
    for sender in &senders {
        let own: Vec<_> = messages.iter().filter(|message| message["from"]["id"] == sender.id()).cloned().collect();
        assert_eq!(texts(&own), numbered(0..150));
    }
}

#[tokio::test]
async fn a_send_whose_reply_was_lost_is_not_doubled_by_its_retry() {
    let stack = Stack::start().await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.join(WORLD).await;
    ana.send(WORLD, "first").await;
    bo.expect_text(WORLD, "first").await;

    link.trap(Hold::Reply, &["only once"]);
    ana.post("chat.send", json!({"channel": WORLD, "text": "only once", "nonce": "only once"})).await;
    let stored = bo.expect_text(WORLD, "only once").await;
    link.cut();
    link.heal();

    assert_eq!(ana.send_with_retries(WORLD, "only once").await["cursor"], stored["cursor"]);
    ana.send(WORLD, "last").await;
    bo.expect_text(WORLD, "last").await;
}

#[tokio::test]
async fn a_rollback_that_reuses_numbers_is_a_reset_for_live_and_resuming_readers() {
    let mut stack = Stack::start().await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.join(WORLD).await;
    bo.send(WORLD, "kept").await;
    stack.redis.save().await;
    bo.send(WORLD, "lost").await;
    ana.expect_text(WORLD, "kept").await;
    let lost = ana.expect_text(WORLD, "lost").await;

    // Ana's node sees Redis again only when its numbers look unbroken.
    link.refuse();
    stack.redis.crash();
    stack.redis.start_again().await;
    bo.send_with_retries(WORLD, "in its place").await;
    bo.send(WORLD, "next").await;
    link.heal();
    bo.ok_with_retries("chat.join", json!({"channel": WORLD, "after": lost["cursor"]})).await;

    for reader in [&mut ana, &mut bo] {
        assert_eq!(reader.expect_gap(WORLD).await["reason"], "reset");
        assert_eq!(texts(&reader.expect_messages(WORLD, 3).await), ["kept", "in its place", "next"]);
    }
}

#[tokio::test]
async fn a_redis_that_comes_back_empty_is_a_gap() {
    let mut stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.join(WORLD).await;
    ana.send_numbered(WORLD, 0..3).await;
    ana.expect_numbered(WORLD, 0..3).await;

    stack.redis.crash();
    stack.redis.start_again().await;

    ana.expect_gap(WORLD).await;
    ana.send_with_retries(WORLD, "afresh").await;
    ana.expect_text(WORLD, "afresh").await;
}
