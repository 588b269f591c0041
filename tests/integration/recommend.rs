//! Recommendations, and the seats that they hold.

use futures::future::join_all;

use crate::support::*;

/// Holds that outlast any test.
const LONG_HOLDS: &[(&str, &str)] = &[("rooms.hold_ms", "600000")];

async fn recommended(client: &mut Client, fields: Value) -> Value {
    client.ok("lobby.recommend", merged(json!({"bucket": BUCKET}), fields)).await["rooms"].take()
}

#[tokio::test]
async fn rooms_near_the_callers_rating_come_first() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut hosts = a.users("host", 3).await;
    let low = hosts[0].create_room(json!({"meta": {"rating": 800}})).await;
    let middle = hosts[1].create_room(json!({"meta": {"rating": 1400}})).await;
    let high = hosts[2].create_room(json!({"meta": {"rating": 2200}})).await;
    let mut novice = b.user_with("novice", json!({"rating": 900})).await;
    let mut master = b.user_with("master", json!({"rating": 2100})).await;

    assert_eq!(ids(&recommended(&mut novice, json!({})).await), [&low, &middle, &high]);
    assert_eq!(ids(&recommended(&mut master, json!({})).await), [&high, &middle, &low]);
    assert_eq!(ids(&recommended(&mut novice, json!({"limit": 1})).await), [&low]);
    let stronger = json!({"filter": {"meta": {"rating": {"gte": 1000}}}});
    assert_eq!(ids(&recommended(&mut novice, stronger).await), [&middle, &high]);
    assert_eq!(novice.hold_seat(json!({})).await, low);
}

#[tokio::test]
async fn a_caller_with_no_rating_gets_the_lists_own_order() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut hosts = a.users("host", 3).await;
    for (host, rating) in hosts.iter_mut().zip([json!(0), json!("unranked"), json!(3000)]) {
        host.create_room(json!({"meta": {"rating": rating}})).await;
    }
    let (mut guest, mut rated) = (b.guest("Gil").await, b.user_with("ana", json!({"rating": 1500})).await);

    assert_eq!(recommended(&mut guest, json!({})).await, guest.list().await);
    assert_eq!(ids(&recommended(&mut rated, json!({})).await).len(), 3);
}

#[tokio::test]
async fn of_fifty_players_shown_one_room_those_with_a_hold_get_in() {
    let stack = Stack::with(LONG_HOLDS).await;
    let (a, b) = stack.two_nodes().await;
    let mut ana = a.user("ana").await;
    let room = ana.create_room(json!({})).await;
    let mut crowd = a.users("near", 25).await;
    crowd.extend(b.users("far", 25).await);

    let holds = join_all(crowd.iter_mut().map(|player| player.hold_seat(json!({})))).await;
    let joins = join_all(crowd.iter_mut().map(|player| player.request("room.join", json!({"room": room})))).await;

    assert_eq!(holds.iter().filter(|held| **held == room).count(), 3);
    for (held, join) in holds.iter().zip(&joins) {
        assert_eq!(join["error"]["code"], if held.is_null() { json!("room_full") } else { Value::Null }, "{join}");
    }
}

#[tokio::test]
async fn a_hold_bars_every_way_in_and_changes_no_listing() {
    let stack = Stack::with(LONG_HOLDS).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, a.user("cy").await);
    let room = ana.create_room(json!({"capacity": 2})).await;
    let (listed, before) = (cy.list().await, ana.room().await);

    assert_eq!(bo.hold_seat(json!({})).await, room);

    assert_eq!((cy.list().await, ana.room().await), (listed, before));
    cy.refused("room.join", json!({"room": room}), "room_full").await;
    cy.refused("room.join", json!({"code": ana.room_code().await}), "room_full").await;
    cy.refused("room.quick_join", json!({"bucket": BUCKET}), "not_found").await;
    assert_eq!(cy.hold_seat(json!({})).await, Value::Null);
    assert_eq!(a.resume(&bo).await.quick_join(json!({})).await["id"], room);
}

#[tokio::test]
async fn a_user_has_one_hold_in_each_bucket() {
    let stack = Stack::with(LONG_HOLDS).await;
    let (a, b) = stack.two_nodes().await;
    let mut hosts = a.users("host", 3).await;
    let dunes = hosts[0].create_room(json!({"name": "Dunes", "capacity": 2})).await;
    let reef = hosts[1].create_room(json!({"name": "Reef", "capacity": 2})).await;
    let casual = hosts[2].create_room(json!({"bucket": "casual", "capacity": 2})).await;
    let (mut bo, mut other_tab, mut cy) = (a.user("bo").await, b.user("bo").await, b.user("cy").await);

    assert_eq!(bo.hold_seat(json!({"bucket": "casual"})).await, casual);
    assert_eq!(bo.hold_seat(json!({"filter": {"name": "Dunes"}})).await, dunes);
    assert_eq!(other_tab.hold_seat(json!({"filter": {"name": "Reef"}})).await, reef);

    cy.refused("room.join", json!({"room": casual}), "room_full").await;
    cy.refused("room.join", json!({"room": reef}), "room_full").await;
    cy.join_room(&dunes).await;
}

#[tokio::test]
async fn asking_again_holds_no_second_seat_and_sitting_down_elsewhere_frees_the_first() {
    let stack = Stack::with(LONG_HOLDS).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy, mut di) =
        (a.user("ana").await, b.user("bo").await, a.user("cy").await, b.user("di").await);
    let room = ana.create_room(json!({"capacity": 3})).await;

    for _ in 0..3 {
        assert_eq!(bo.hold_seat(json!({})).await, room);
    }
    cy.join_room(&room).await;
    di.refused("room.join", json!({"room": room}), "room_full").await;

    bo.create_room(json!({})).await;
    di.join_room(&room).await;
}

#[tokio::test]
async fn no_seat_is_held_in_a_password_room() {
    let stack = Stack::with(LONG_HOLDS).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, a.user("cy").await);
    let room = ana.create_room(json!({"capacity": 2})).await;
    assert_eq!(bo.hold_seat(json!({})).await, room);

    ana.update_room(json!({"password": "sesame"})).await;

    assert_eq!(bo.hold_seat(json!({})).await, Value::Null);
    assert_eq!(ids(&recommended(&mut bo, json!({})).await), [&room]);
    cy.ok("room.join", json!({"room": room, "password": "sesame"})).await;
}

#[tokio::test]
async fn an_unused_hold_expires() {
    let stack = Stack::with(&[("rooms.hold_ms", "500")]).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, a.user("cy").await);
    let room = ana.create_room(json!({"capacity": 2})).await;
    let asked = bo.ok("ping", json!({})).await["ts"].as_u64().unwrap();
    assert_eq!(bo.hold_seat(json!({})).await, room);

    eventually("the seat is free", async || cy.request("room.join", json!({"room": room})).await["ok"].is_object())
        .await;

    assert!(cy.ok("ping", json!({})).await["ts"].as_u64().unwrap() >= asked + 500, "the hold ended early");
    bo.refused("room.join", json!({"room": room}), "room_full").await;
}

#[tokio::test]
async fn the_held_room_is_on_the_page_even_when_better_ones_have_no_seat_to_hold() {
    let stack = Stack::with(LONG_HOLDS).await;
    let node = stack.node().await;
    let mut hosts = node.users("host", 3).await;
    let mut rooms = Vec::new();
    for (host, capacity) in hosts.iter_mut().zip([2, 3, 10]) {
        let password = if capacity < 10 { "swordfish" } else { "" };
        rooms.push(host.create_room(json!({"capacity": capacity, "password": password})).await);
    }

    let page = node.user("ana").await.ok("lobby.recommend", json!({"bucket": BUCKET, "hold": true, "limit": 2})).await;

    assert_eq!(page["held"], rooms[2]);
    assert_eq!(ids(&page["rooms"]), [&rooms[0], &rooms[2]]);
}
