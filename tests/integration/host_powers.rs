//! What only the host may do: lock, kick and transfer.

use crate::support::*;

#[tokio::test]
async fn a_lock_bars_the_code_and_a_held_seat_but_not_a_returning_member() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    let room = ana.create_room(json!({})).await;
    let by_code = json!({"code": ana.room_code().await});
    bo.join_room(&room).await;
    assert_eq!(cy.hold_seat(json!({})).await, room);

    ana.update_room(json!({"locked": true})).await;

    cy.refused("room.join", json!({"room": room}), "room_locked").await;
    cy.refused("room.join", by_code.clone(), "room_locked").await;
    bo.close().await;
    a.resume(&bo).await.ok("room.join", by_code.clone()).await;

    ana.update_room(json!({"locked": false})).await;
    cy.ok("room.join", by_code).await;
}

#[tokio::test]
async fn a_kicked_member_is_told_on_every_tab_and_cannot_come_back() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut other_tab) = (a.user("ana").await, b.user("bo").await, a.user("bo").await);
    let room = ana.create_room(json!({})).await;
    let channel = format!("room:{room}");
    bo.join_room(&room).await;
    bo.join(&channel).await;
    other_tab.expect_room("Bo's seat", |room| room["players"] == 2).await;

    let after = ana.ok("room.kick", json!({"user": "bo"})).await;

    assert_eq!(ids(&after["room"]["members"]), ["ana"]);
    for tab in [&mut bo, &mut other_tab] {
        assert_eq!(tab.expect_event("room.left").await, json!({"ev": "room.left", "room": room, "reason": "kicked"}));
    }
    assert_eq!(bo.next_in(&channel).await["ev"], "chat.left");
    bo.refused("chat.send", json!({"channel": channel, "text": "hey"}), "forbidden").await;
    bo.refused("room.join", json!({"room": room}), "forbidden").await;
    bo.refused("room.join", json!({"code": ana.room_code().await}), "forbidden").await;
    assert_eq!(bo.hold_seat(json!({})).await, Value::Null);
    bo.create_room(json!({"bucket": "casual"})).await;
}

#[tokio::test]
async fn a_member_kicked_while_away_comes_back_to_no_room() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut gil) = (a.user("ana").await, b.guest("Gil").await);
    let room = ana.create_room(json!({})).await;
    gil.join_room(&room).await;
    gil.close().await;

    ana.ok("room.kick", json!({"user": gil.id()})).await;

    let mut gil = a.resume(&gil).await;
    assert_eq!(gil.welcome["room"], Value::Null);
    gil.refused("room.join", json!({"room": room}), "forbidden").await;
}

#[tokio::test]
async fn a_transfer_moves_every_power_to_the_new_host() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.join_room(&ana.create_room(json!({})).await).await;

    ana.ok("room.transfer", json!({"user": "bo"})).await;

    bo.expect_room("Bo to be the host", |room| room["host"] == "bo").await;
    assert_eq!(bo.list().await[0]["host"], "bo");
    for op in ["room.update", "room.kick", "room.transfer", "room.start", "room.finish"] {
        ana.refused(op, json!({"user": "bo", "locked": true}), "forbidden").await;
    }
    bo.ok("room.kick", json!({"user": "ana"})).await;
}

#[tokio::test]
async fn only_another_member_can_be_kicked_or_made_host() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.create_room(json!({})).await;
    bo.create_room(json!({})).await;
    let before = (ana.room().await, bo.room().await);

    ana.refused("room.kick", json!({"user": "bo"}), "not_found").await;
    ana.refused("room.transfer", json!({"user": "bo"}), "not_found").await;
    ana.refused("room.kick", json!({"user": "ana"}), "bad_request").await;

    assert_eq!((ana.room().await, bo.room().await), before);
}
