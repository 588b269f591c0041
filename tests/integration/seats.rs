//! Seats under contention, and across disconnects.

use futures::future::join_all;

use crate::support::*;

#[tokio::test]
async fn a_hundred_joins_at_once_fill_exactly_four_seats() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut ana = a.user("ana").await;
    let room = ana.create_room(json!({"capacity": 5})).await;
    let mut crowd = a.users("near", 50).await;
    crowd.extend(b.users("far", 50).await);

    let replies = join_all(crowd.iter_mut().map(|player| player.request("room.join", json!({"room": room})))).await;

    assert_eq!(replies.iter().filter(|reply| reply.get("ok").is_some()).count(), 4);
    let full = ana.room().await;
    assert_eq!((&full["players"], ids(&full["members"]).len()), (&json!(5), 5));
    for (player, reply) in crowd.iter_mut().zip(&replies) {
        if member(&full, player.id()).is_null() {
            assert_eq!(reply["error"]["code"], "room_full", "{reply}");
            // A refusal leaves no claim behind.
            player.create_room(json!({})).await;
        }
    }
}

#[tokio::test]
async fn tabs_that_race_into_different_rooms_get_one_seat() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut hosts = a.users("host", 6).await;
    let mut attempts = Vec::new();
    for (n, host) in hosts.iter_mut().enumerate() {
        let room = host.create_room(json!({"bucket": format!("bucket{n}")})).await;
        attempts.push(([&a, &b][n % 2].user("ana").await, room));
    }

    let replies =
        join_all(attempts.iter_mut().map(|(tab, room)| tab.request("room.join", json!({"room": room})))).await;

    assert_eq!(replies.iter().filter(|reply| reply.get("ok").is_some()).count(), 1, "{replies:?}");
    for (host, reply) in hosts.iter_mut().zip(&replies) {
        assert_eq!(member(&host.room().await, "ana").is_object(), reply.get("ok").is_some());
    }
}

#[tokio::test]
async fn players_equals_the_members_when_joins_are_refused_or_abandoned() {
    let stack = Stack::with(BRISK).await;
    let (a, b) = stack.two_nodes().await;
    let mut ana = a.user("ana").await;
    let room = ana.create_room(json!({"capacity": 10})).await;
    let mut crowd = a.users("near", 20).await;
    crowd.extend(b.users("far", 20).await);
    crowd[0].join_room(&room).await;
    ana.expect_room("the first join", |room| room["players"] == 2).await;

    for mut player in crowd {
        player.post("room.join", json!({"room": room})).await;
    }

    ana.expect_room("every abandoned seat to end", |room| {
        let members = ids(&room["members"]).len();
        assert!(room["players"] == members && members <= 10, "{room}");
        members == 1
    })
    .await;
    assert_eq!(ana.list().await[0]["players"], 1);
}

#[tokio::test]
async fn a_seat_and_the_host_role_survive_a_disconnect() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.guest("Ana").await, b.user("bo").await, b.user("cy").await);
    let room = ana.create_room(json!({"capacity": 2})).await;
    bo.join_room(&room).await;

    ana.close().await;
    bo.expect_room("Ana to be away", |room| member(room, ana.id())["connected"] == false).await;
    cy.refused("room.join", json!({"room": room}), "room_full").await;

    let mut ana = b.resume(&ana).await;
    assert_eq!(ana.welcome["room"]["id"], room);
    let back = bo.expect_room("Ana to be back", |room| member(room, ana.id())["connected"] == true).await;
    assert_eq!(back["host"], ana.id());
    bo.leave_room().await;
    ana.expect_room("Bo to leave", |room| room["players"] == 1).await;
}

#[tokio::test]
async fn a_seat_ends_after_the_grace_time() {
    let stack = Stack::with(BRISK).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let room = ana.create_room(json!({"capacity": 2})).await;
    bo.join_room(&room).await;

    drop(ana);

    let freed = bo.expect_room("Ana's seat to end", |room| ids(&room["members"]) == ["bo"]).await;
    assert_eq!(freed["host"], "bo");
    assert_eq!(ids(&bo.list().await), [&room]);
    let mut ana = node.user("ana").await;
    assert_eq!(ana.welcome["room"], Value::Null);
    ana.create_room(json!({})).await;
}

#[tokio::test]
async fn a_connected_member_is_preferred_as_the_next_host() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut cy) = (node.user("ana").await, node.user("bo").await, node.user("cy").await);
    let room = ana.create_room(json!({})).await;
    bo.join_room(&room).await;
    cy.join_room(&room).await;
    drop(bo);
    cy.expect_room("Bo to be away", |room| member(room, "bo")["connected"] == false).await;

    ana.leave_room().await;

    assert_eq!(cy.room().await["host"], "cy");
}

#[tokio::test]
async fn a_late_disconnect_on_one_node_does_not_undo_a_reconnect_on_another() {
    let stack = Stack::with(BRISK).await;
    let (a, b) = stack.two_nodes().await;
    let (mut old_tab, mut bo) = (a.user("ana").await, b.user("bo").await);
    let room = old_tab.create_room(json!({})).await;
    bo.join_room(&room).await;
    let _new_tab = b.resume(&old_tab).await;

    old_tab.close().await;

    bo.sit_through_heartbeats(8).await;
    for event in bo.events_so_far("room.state").await {
        assert_eq!(member(&event["room"], "ana")["connected"], true);
    }
    assert_eq!(member(&bo.room().await, "ana")["connected"], true);
}

/// As with so many buckets that a sweeper's round outlasts a lease.
#[tokio::test]
async fn seats_still_end_when_every_sweep_comes_late_enough_to_look_like_an_outage() {
    let settings = &[("presence.heartbeat_ms", "2000"), ("presence.timeout_ms", "2001"), ("rooms.grace_ms", "100")];
    let stack = Stack::with(settings).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let room = ana.create_room(json!({})).await;
    let mut list = RoomList::watch(node.user("bo").await).await;
    list.comes_to_show(&[&room]).await;

    ana.close().await;

    list.comes_to_show(&[]).await;
}

#[tokio::test]
async fn a_request_that_met_a_seat_which_then_ends_is_refused_for_that_seat_and_not_as_an_outage() {
    let stack = Stack::start().await;
    let ((a, link_a), (b, link_b), c) =
        tokio::join!(stack.node_behind_proxy(), stack.node_behind_proxy(), stack.node());
    let (mut first, mut second, mut third) = (a.user("ana").await, b.user("ana").await, c.user("ana").await);
    // The call that settles the claim has the user, the empty prefix of the location's fields, and the node's id.
    link_a.trap(Hold::Request, &["{u:", "ana\r\n$0\r\n\r\n$12\r\n"]);
    first.create_room(json!({})).await;
    link_b.trap(Hold::Request, &["Second"]);
    let create = second.post("room.create", json!({"bucket": BUCKET, "name": "Second", "capacity": 2})).await;
    link_b.trap_sprung().await;

    third.leave_room().await;
    link_b.heal();

    assert_eq!(second.reply(create).await["error"]["code"], "already_in_room");
}
