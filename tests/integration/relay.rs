//! The relay: who hears what, its limits, and the gaps that tell of every loss.

use std::time::Duration;

use futures::{SinkExt, StreamExt};

use crate::support::*;

const UNLIMITED: &[(&str, &str)] =
    &[("relay.messages_per_second", "1000000"), ("relay.bytes_per_second", "1000000000")];

/// The first player creates a room, the others join, and all see the relayed match begin.
async fn start(stack: &Stack, nodes: u64, players: &mut [&mut Client], fields: Value) -> String {
    let (host, guests) = players.split_first_mut().unwrap();
    let room = host.create_room_with(guests, fields).await;
    for guest in guests {
        guest.set_member(json!({"ready": true})).await;
    }
    host.ok("room.start", json!({"relay": true})).await;
    for player in players {
        player.expect_room("the match", |room| room["relay"] == true && room["state"] == "playing").await;
    }
    stack.redis.comes_to_have_followers(&room, nodes).await;
    room
}

#[tokio::test]
async fn each_audience_gets_its_messages_in_order_on_either_node_and_nobody_else_does() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy, mut di) = tokio::join!(a.user("ana"), b.user("bo"), b.user("cy"), a.user("di"));
    let mut stranger = a.user("stranger").await;
    stranger.create_room(json!({})).await;
    // Ana and Cy are blue, and Bo and Di red.
    start(&stack, 2, &mut [&mut ana, &mut bo, &mut cy, &mut di], json!({"teams": {"blue": 2, "red": 2}})).await;
    di.toward("user.block", "bo").await;

    bo.relay("all", Value::Null).await;
    bo.relay("host", "host").await;
    bo.relay("team", "team").await;
    bo.relay("named", json!(["cy", "bo", "cy", "stranger"])).await;
    for frame in [&b"\xff\x00\x00"[..], b"\xff\x01\x01", b"\xff\x02\x02", b"\xff\x03\x02\x02cy\x02bo{}", b"\xff\x00"] {
        bo.write(frame).await;
    }
    bo.ok("relay.send", json!({"data": {"big": u64::MAX}, "to": "others"})).await;
    bo.relay("end", json!(["ana", "bo", "cy", "di"])).await;

    let big = r#"bo {"big":18446744073709551615}"#;
    ana.expect_relayed(&["bo all", "bo host", "bo [0]", "bo [1]", "bo []", big, "bo end"]).await;
    bo.expect_relayed(&["bo named", "bo [123,125]", "bo end"]).await;
    cy.expect_relayed(&["bo all", "bo named", "bo [0]", "bo [123,125]", "bo []", big, "bo end"]).await;
    di.expect_relayed(&["bo all", "bo team", "bo [0]", "bo [2]", "bo []", big, "bo end"]).await;
    stranger.expect_no_event("relay.message").await;
    bo.expect_no_event("room.ticket").await;
    assert_eq!(bo.take_unread(|frame| frame.get("ev").is_none() || frame["ev"] == "relay.refused"), [Value::Null; 0]);
    // A publish is counted once Redis has replied, which can be after the other node has delivered it.
    eventually("Bo's node has published", async || b.metric("lobbyd_relay_publishes_total").await >= 1.0).await;
    assert!(b.metric("lobbyd_relay_publishes_total").await <= 11.0);

    ana.relay("myself", "host").await;
    ana.expect_relayed(&["ana myself"]).await;
}

#[tokio::test]
async fn a_spectator_who_comes_late_hears_only_what_is_for_everybody_and_cannot_send() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut near, mut far) = tokio::join!(a.user("ana"), a.user("bo"), a.user("near"), b.user("far"));
    let room = start(&stack, 1, &mut [&mut ana, &mut bo], json!({"teams": {"all": 4}, "spectators": 2})).await;
    bo.ok("relay.send", json!({"data": "early"})).await;
    for spectator in [&mut near, &mut far] {
        spectator.ok("room.join", json!({"room": room, "spectate": true})).await;
        let refusal = spectator.refused("relay.send", json!({"data": "hint"}), "forbidden").await;
        assert_eq!(refusal["reason"], "spectating");
    }
    bo.expect_room("the spectators", |room| ids(&room["spectators"]).len() == 2).await;
    stack.redis.comes_to_have_followers(&room, 2).await;

    for to in [json!("team"), json!("host"), json!(["near", "far", "ana"]), json!("others")] {
        bo.relay(to.as_str().unwrap_or("named"), to.clone()).await;
    }

    ana.expect_relayed(&["bo early", "bo team", "bo host", "bo named", "bo others"]).await;
    near.expect_relayed(&["bo others"]).await;
    far.expect_relayed(&["bo others"]).await;
}

#[tokio::test]
async fn a_room_on_one_node_publishes_nothing_until_a_member_has_a_second_device_elsewhere() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, a.user("bo").await);
    let room = start(&stack, 1, &mut [&mut ana, &mut bo], json!({})).await;
    let mut monitor = stack.redis.monitor().await;

    for n in 0..50 {
        ana.relay(n, "others").await;
        bo.expect_relayed(&[&format!("ana {n}")]).await;
    }
    assert!(monitor.trips().await.iter().all(|trip| trip.what != "SPUBLISH"));

    let mut tablet = b.user("bo").await;
    ana.expect_room("the second device", |room| room["version"] == tablet.welcome["room"]["version"]).await;
    stack.redis.comes_to_have_followers(&room, 2).await;
    ana.relay("both", "others").await;
    bo.expect_relayed(&["ana both"]).await;
    // One gap for logging in during a match, and one for the messages that were not published.
    tablet.expect_relayed(&["gap null", "gap null", "ana both"]).await;
}

#[tokio::test]
async fn a_second_device_hears_a_waiting_room_whose_version_it_leaves_alone() {
    let stack = Stack::start().await;
    let (a, b) = tokio::join!(stack.paused_node(), stack.node());
    let (mut ana, mut bo) = (a.user("ana").await, a.user("bo").await);
    let room = ana.create_room_with(&mut [&mut bo], json!({})).await;
    let version = ana.room().await["version"].take();
    stack.redis.comes_to_have_followers(&room, 1).await;

    let mut tablet = b.user("bo").await;
    stack.redis.comes_to_have_followers(&room, 2).await;
    a.settle().await;
    ana.relay("offer", json!(["bo"])).await;

    tablet.expect_relayed(&["gap null", "ana offer"]).await;
    assert_eq!(tablet.welcome["room"]["version"], version);
}

#[tokio::test]
async fn a_sender_over_the_limit_is_told_and_leaves_a_gap_in_nobody_elses_messages() {
    let stack = Stack::with(&[("relay.messages_per_second", "5"), ("limits.requests_per_second", "50")]).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, a.user("bo").await, b.user("cy").await);
    start(&stack, 2, &mut [&mut ana, &mut bo, &mut cy], json!({})).await;

    for n in 0..1000 {
        ana.relay(n, "others").await;
    }
    let refusal = ana.expect_event("relay.refused").await;
    assert_eq!((&refusal["code"], &refusal["reason"]), (&json!("rate_limited"), &json!("too_many_moves")));
    bo.relay("calm", "others").await;
    eventually("Ana may send again", async || {
        ana.request("relay.send", json!({"data": 1000})).await.get("ok").is_some()
    })
    .await;

    let (mut last, mut has_gap, mut has_heard_bo) = (-1, false, false);
    while last < 1000 || !has_heard_bo {
        match &*cy.next_relayed().await {
            "gap ana" => has_gap = true,
            "bo calm" => has_heard_bo = true,
            line => {
                let number = line.strip_prefix("ana ").expect(line).parse().unwrap();
                assert!(number == last + 1 || has_gap && number > last && last >= 9, "{number} after {last}");
                (last, has_gap) = (number, false);
            }
        }
    }
    // No test waits for as long as this many notices would take.
    assert!(ana.events_so_far("relay.refused").await.len() < 60);

    let huge = [&b"\xff\x00"[..], &[0; 30_000]].concat();
    for _ in 0..1000 {
        ana.write(huge.clone()).await;
    }
    ana.expect_close(4004).await;
}

#[tokio::test]
async fn a_reader_who_falls_behind_loses_the_oldest_moves_and_no_chat() {
    let stack = Stack::with(UNLIMITED).await;
    let node = stack.node().await;
    let (mut ana, mut sloth) = (node.user("ana").await, node.silent_user("sloth").await);
    let room = ana.create_room(json!({})).await;
    for request in
        [json!({"id": 2, "op": "chat.join", "channel": WORLD}), json!({"id": 3, "op": "room.join", "room": room})]
    {
        sloth.send(request.to_string().into()).await.unwrap();
        within("the node replies", sloth.next()).await.unwrap().unwrap();
    }
    ana.expect_room("the sloth", |room| room["players"] == 2).await;

    let (mut sent, padding) = (0u16, [0; 8000]);
    while node.metric(r#"lobbyd_relay_gaps_total{cause="slow_reader"}"#).await < 50.0 {
        assert!(sent < 10_000, "the node keeps 80 MB of moves");
        for _ in 0..100 {
            ana.write([&b"\xff\x00"[..], &sent.to_be_bytes(), &padding].concat()).await;
            sent += 1;
        }
        ana.send(WORLD, &format!("after {sent}")).await;
    }
    ana.update_room(json!({"name": "Renamed"})).await;

    let (mut heard, mut next, mut has_gap, mut chat, mut is_renamed) = (0, 0, false, 0, false);
    while next < sent || chat < sent || !is_renamed {
        let frame = within("the sloth catches up", sloth.next()).await.unwrap().unwrap().into_data();
        if let Some([high, low, ..]) = frame.strip_prefix(b"\xff\x03ana") {
            let number = u16::from_be_bytes([*high, *low]);
            assert!(number == next || has_gap && number > next, "{number} in place of {next}");
            (heard, next, has_gap) = (heard + 1, number + 1, false);
        } else if let Ok(event) = serde_json::from_slice::<Value>(&frame) {
            has_gap |= event == json!({"ev": "relay.gap", "from": null});
            is_renamed |= event["room"]["name"] == "Renamed";
            if event["ev"] == "chat.message" {
                chat += 100;
                assert_eq!(event["text"], format!("after {chat}"));
            }
        }
    }
    assert!(heard < sent);
}

#[tokio::test]
async fn whatever_is_lost_between_nodes_leaves_a_gap_and_a_node_without_redis_still_relays() {
    let stack = Stack::start().await;
    let (a, (b, proxy)) = tokio::join!(stack.node(), stack.node_behind_proxy());
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    let room = start(&stack, 2, &mut [&mut ana, &mut bo, &mut cy], json!({})).await;
    ana.relay(1, "others").await;
    bo.expect_relayed(&["ana 1"]).await;

    // A node that had lost its subscription cannot know what it missed.
    stack.redis.drop_subscribers().await;
    bo.expect_relayed(&["gap null"]).await;
    ana.expect_relayed(&["gap null"]).await;
    stack.redis.comes_to_have_followers(&room, 2).await;

    proxy.refuse();
    b.becomes_unready().await;
    ana.relay(2, "others").await;
    bo.post("room.get", json!({})).await;
    bo.relay("nearby", "others").await;
    cy.expect("Bo's move", |event| event["data"] == "nearby").await;
    eventually("Ana's node has published", async || a.metric("lobbyd_relay_publishes_total").await == 2.0).await;
    proxy.heal();

    // Neither has to wait for another move to learn of the loss.
    ana.expect_relayed(&["gap null"]).await;
    bo.expect_relayed(&["gap null"]).await;
    stack.redis.comes_to_have_followers(&room, 2).await;
    ana.relay(3, "others").await;
    bo.expect_relayed(&["gap null", "ana 3"]).await;
}

#[tokio::test]
async fn a_member_whose_node_has_missed_their_kick_hears_nothing_that_follows_it() {
    let stack = Stack::start().await;
    let (a, b) = tokio::join!(stack.node(), stack.paused_node());
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    let room = ana.create_room_with(&mut [&mut bo, &mut cy], json!({})).await;
    ana.expect_room("everybody", |room| room["players"] == 3).await;
    stack.redis.comes_to_have_followers(&room, 2).await;
    ana.relay("before", "others").await;
    bo.expect_relayed(&["ana before"]).await;

    b.settle().await;
    b.link.lose_publishes();
    ana.toward("room.kick", "bo").await;
    b.link.has_lost_a_publish().await;
    b.link.heal();
    ana.expect_room("the kick", |room| room["players"] == 2).await;
    ana.relay("after", "others").await;
    eventually("Ana's node has published", async || a.metric("lobbyd_relay_publishes_total").await == 2.0).await;
    b.settle().await;
    bo.expect_no_event("relay.message").await;

    b.advance(Duration::from_secs(3)).await;
    cy.expect_relayed(&["ana before", "ana after"]).await;
    bo.expect_event("room.left").await;
    bo.expect_no_event("relay.message").await;
    bo.refused("relay.send", json!({"data": 1}), "not_found").await;
}

#[tokio::test]
async fn a_player_whose_node_is_killed_gets_a_gap_and_so_do_those_who_hear_them() {
    let stack = Stack::start().await;
    let (a, mut b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    start(&stack, 2, &mut [&mut ana, &mut bo], json!({})).await;

    b.kill();
    let mut bo = a.connect().await;
    // A move waits for the request that gives the connection its seat.
    bo.post("hello", json!({"token": token("bo")})).await;
    for n in 0..3 {
        bo.relay(n, "others").await;
    }

    ana.expect_relayed(&["gap bo", "bo 0", "bo 1", "bo 2"]).await;
    bo.expect_relayed(&["gap null"]).await;
}

#[tokio::test]
async fn a_late_move_of_an_old_connection_follows_a_gap_even_if_its_sender_has_left() {
    let stack = Stack::start().await;
    let (a, b) = tokio::join!(stack.node(), stack.paused_node());
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let room = ana.create_room_with(&mut [&mut bo], json!({})).await;
    ana.expect_room("both", |room| room["players"] == 2).await;
    stack.redis.comes_to_have_followers(&room, 2).await;

    b.link.trap(Hold::Request, &["overtaken"]);
    bo.relay("overtaken", "others").await;
    b.link.trap_sprung().await;
    let mut tablet = a.user("bo").await;
    tablet.relay("newer", "others").await;
    ana.expect_relayed(&["gap bo", "bo newer"]).await;
    tablet.ok("room.leave", json!({})).await;
    ana.expect_room("Bo's leaving", |room| room["players"] == 1).await;
    b.link.heal();

    ana.expect_relayed(&["gap bo", "bo overtaken"]).await;
}

#[tokio::test]
async fn a_bad_message_is_refused_with_its_cause_and_one_as_engines_write_it_is_relayed() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    ana.refused("relay.send", json!({"data": 1}), "not_found").await;
    node.connect().await.refused("relay.send", json!({"data": 1}), "unauthorized").await;
    start(&stack, 1, &mut [&mut ana, &mut bo], json!({})).await;

    let deep = (0..40).fold(json!(1), |inner, _| json!([inner]));
    for (fields, code, cause) in [
        (json!({}), "bad_request", "data"),
        (json!({"data": "x".repeat(8191)}), "too_large", "data"),
        (json!({"data": deep}), "bad_request", "nested"),
        (json!({"data": 1, "to": "bo"}), "bad_request", "a list of ids"),
        (json!({"data": 1, "to": [7]}), "bad_request", "to"),
        (json!({"data": 1, "to": vec!["bo"; 101]}), "bad_request", "at most 100"),
        (json!({"data": 1, "to": "team"}), "bad_request", "no teams"),
    ] {
        let error = ana.refused("relay.send", fields, code).await;
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    let half_a_pair = ana.request_raw(r#"{"id":1,"op":"relay.send","data":"\ud83c"}"#).await;
    assert_eq!(half_a_pair["error"]["field"], "data");

    let longest = "é".repeat(4095);
    ana.write(
        "\u{feff}{ \"data\" : 1.5, \"op\" : \"relay.send\", \"id\" : null, \"to\" : \"\" }\0".as_bytes().to_vec(),
    )
    .await;
    ana.write(r#"{"op":"relay.send","data":"to nobody","to":{}}"#).await;
    ana.write(format!(r#"{{"op":"relay.send","data":"{}"}}"#, r"\u00e9".repeat(4095))).await;
    ana.relay(Value::Null, Value::Null).await;
    bo.expect_relayed(&["ana 1.5", &format!("ana {longest}"), "ana null"]).await;

    ana.write(r#"{"op":"relay.send","data":nan}"#).await;
    assert_eq!(ana.expect_event("relay.refused").await["code"], "bad_request");
    ana.relay(2, "others").await;
    bo.expect_relayed(&["gap ana", "ana 2"]).await;

    for frame in [&b"\xff"[..], b"\xff\x04", b"\xff\x03\x01\x05bo", b"\xff\x03\x01\x01\xff", b"\xff\x03\x01\x00"] {
        let mut device = node.user("ana").await;
        device.write(frame).await;
        assert_eq!(device.expect_event("relay.refused").await["code"], "bad_request", "{frame:?}");
    }
    bo.expect_no_event("relay.message").await;
}
