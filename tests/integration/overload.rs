//! More work than Redis can take: requests are refused, memory stays bounded, and service returns.

use std::cell::Cell;
use std::time::Duration;

use futures::future::join_all;

use crate::support::*;

#[tokio::test]
async fn a_full_redis_refuses_writes_keeps_its_players_and_recovers_with_room() {
    let stack = Stack::with(BRISK).await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut cy) = (node.user("ana").await, node.user("bo").await, node.user("cy").await);
    let room = ana.create_room(json!({})).await;
    bo.join_room(&room).await;
    cy.join_room(&room).await;
    bo.watch_online_users(&["ana"]).await;
    bo.join(WORLD).await;
    ana.send(WORLD, "before").await;

    stack.redis.run(&["CONFIG", "SET", "maxmemory", "1"]).await;

    ana.refused("chat.send", json!({"channel": WORLD, "text": "no room"}), "unavailable").await;
    assert_eq!(texts(&ana.whole_history(WORLD, 50).await), ["before"]);
    cy.leave_room().await;
    cy.refused("room.create", json!({"bucket": BUCKET, "name": "No room", "capacity": 2}), "unavailable").await;
    // Longer than the presence timeout and the grace time together.
    bo.sit_through_heartbeats(14).await;
    assert_eq!(bo.list().await[0]["players"], 2);

    stack.redis.run(&["CONFIG", "SET", "maxmemory", "0"]).await;

    ana.send(WORLD, "after").await;
    assert_eq!(texts(&bo.expect_messages(WORLD, 2).await), ["before", "after"]);
    bo.expect_no_event("presence.update").await;
    cy.ok_with_retries("room.join", json!({"room": room})).await;
}

/// Pipelines numbered sends to the flooder's own channel, and returns the replies.
async fn flood(flooder: &mut Client, sends: usize, ballast: &str) -> Vec<Value> {
    let (channel, mut ids, mut replies) = (own_channel(flooder), Vec::new(), Vec::new());
    for text in numbered(0..sends) {
        ids.push(flooder.post("chat.send", json!({"channel": channel, "text": text, "ballast": ballast})).await);
    }
    for id in ids {
        replies.push(flooder.reply(id).await);
    }
    replies
}

fn own_channel(flooder: &Client) -> String {
    format!("public:{}", flooder.id())
}

fn is_unavailable(reply: &Value) -> bool {
    reply["error"]["code"] == "unavailable"
}

#[tokio::test]
async fn what_a_busy_redis_cannot_take_in_time_is_refused_and_the_rest_is_kept_in_order() {
    let stack = Stack::on(Setup::plain(Topology::Single), &[]).await;
    let node = stack.node().await;
    let mut flooders = node.users("flooder", 10).await;

    let flooding = Cell::new(true);
    let floods = async {
        let replies = join_all(flooders.iter_mut().map(|flooder| flood(flooder, 200, ""))).await;
        flooding.set(false);
        replies
    };
    let slow_redis_down = async {
        while flooding.get() {
            // The PING waits for the pause to end.
            stack.redis.run(&["CLIENT", "PAUSE", "300"]).await;
            stack.redis.servers[0].run(&["PING"]).await;
        }
    };
    let (replies, ()) = tokio::join!(floods, slow_redis_down);

    assert!(replies.concat().iter().any(is_unavailable), "Redis kept up");
    for (flooder, replies) in flooders.iter_mut().zip(replies) {
        let channel = own_channel(flooder);
        flooder.send_with_retries(&channel, "after").await;
        let history = flooder.whole_history(&channel, 200).await;
        for (number, reply) in replies.iter().enumerate().filter(|(_, reply)| !is_unavailable(reply)) {
            let seq = reply["ok"]["seq"].as_u64().unwrap_or_else(|| panic!("a send gave {reply}"));
            assert_eq!(history[seq as usize - 1]["text"], number.to_string());
        }
        assert!(replies.iter().filter_map(|reply| reply["ok"]["seq"].as_u64()).is_sorted());
    }
}

#[tokio::test]
async fn a_flood_at_a_frozen_redis_is_refused_and_not_held_in_memory() {
    const FLOODERS: usize = 8;
    const SENDS: usize = 150;
    const BALLAST_KIB: usize = 30;
    let mut stack = Stack::on(Setup::plain(Topology::Single), &[]).await;
    let node = stack.node().await;
    let mut flooders = node.users("flooder", FLOODERS).await;
    let ballast = "x".repeat(BALLAST_KIB * 1024);
    let before = node.process.resident_kib();

    stack.redis.servers[0].signal(Signal::SIGSTOP);
    let mut most = before;
    let replies = tokio::select! {
        replies = join_all(flooders.iter_mut().map(|flooder| flood(flooder, SENDS, &ballast))) => replies.concat(),
        () = eventually("the flood is answered", async || {
            most = most.max(node.process.resident_kib());
            false
        }) => unreachable!(),
    };
    stack.redis.servers[0].signal(Signal::SIGCONT);

    assert!(replies.iter().all(is_unavailable));
    let (held, offered) = (most - before, (FLOODERS * SENDS * BALLAST_KIB) as u64);
    assert!(held < offered / 3, "the node held {held} of {offered} KiB");
    for flooder in &mut flooders {
        flooder.send_with_retries(&own_channel(flooder), "after").await;
    }
}

/// Were every request begun just before its deadline, Redis would do all the work and the client get only refusals.
#[tokio::test]
async fn a_client_that_keeps_asking_faster_than_redis_answers_is_still_served_in_part() {
    const SENDS: usize = 250;
    let stack = Stack::start().await;
    let (node, link) = stack.node_behind_proxy().await;
    let mut ana = node.user("ana").await;
    link.delay(Duration::from_millis(100));

    let (mut pace, mut ids) = (tokio::time::interval(Duration::from_millis(20)), Vec::new());
    for text in numbered(0..SENDS) {
        pace.tick().await;
        ids.push(ana.post("chat.send", json!({"channel": WORLD, "text": text})).await);
    }

    let mut replies = Vec::new();
    for id in ids {
        replies.push(ana.reply(id).await);
    }
    let served = |replies: &[Value]| replies.iter().filter(|reply| !is_unavailable(reply)).count();
    assert!(served(&replies) < SENDS, "Redis kept up");
    assert!(served(&replies[SENDS / 2..]) > 0, "service collapsed");
    link.heal();
    let kept = ana.whole_history(WORLD, 200).await.len();
    assert!(kept < 2 * served(&replies), "Redis ran {kept} sends for {} answers", served(&replies));
}
