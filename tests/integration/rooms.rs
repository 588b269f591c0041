//! Creating, joining, changing and leaving rooms.

use crate::support::*;

#[tokio::test]
async fn a_new_room_has_its_creator_as_host_and_only_member() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    assert_eq!(ana.ok("room.get", json!({})).await, json!({"room": null, "ticket": null}));

    let id = ana.create_room(json!({"name": "Dunes", "meta": {"map": "dunes"}, "data": {"seed": 7}})).await;

    let room = ana.room().await;
    let expected = json!({
        "id": id, "bucket": BUCKET, "name": "Dunes", "host": "ana", "players": 1, "capacity": 4,
        "has_password": false, "meta": {"map": "dunes"}, "data": {"seed": 7}, "state": "waiting",
        "visibility": "public", "locked": false, "min_players": 1, "match": null,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(room.get(field), Some(value), "{field} of {room}");
    }
    assert!(room["version"].is_u64() && room["score"].is_u64() && room["created"].is_u64(), "{room}");
    assert_eq!(ids(&room["members"]), ["ana"]);
    let seat = member(&room, "ana");
    assert_eq!((&seat["connected"], &seat["ready"]), (&json!(true), &json!(false)));
}

#[tokio::test]
async fn every_tab_of_a_member_follows_the_room() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut other_tab) = (a.user("ana").await, b.user("bo").await, a.user("bo").await);
    let room = ana.create_room(json!({})).await;

    let joined = bo.join_room(&room).await;
    for client in [&mut ana, &mut other_tab] {
        client.expect_room("Bo to join", |room| ids(&room["members"]) == ["ana", "bo"]).await;
    }

    bo.leave_room().await;
    for tab in [&mut bo, &mut other_tab] {
        let left = tab.expect_event("room.left").await;
        assert_eq!((&left["room"], &left["reason"]), (&json!(room), &json!("left")));
    }
    let after = ana.expect_room("Bo to leave", |room| ids(&room["members"]) == ["ana"]).await;
    assert!(after["version"].as_u64() > joined["version"].as_u64());
}

#[tokio::test]
async fn a_user_is_in_one_room_at_most() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let (hers, his) = (ana.create_room(json!({})).await, bo.create_room(json!({"bucket": "casual"})).await);

    ana.refused("room.join", json!({"room": his}), "already_in_room").await;
    ana.refused("room.create", json!({"bucket": BUCKET, "name": "Two", "capacity": 2}), "already_in_room").await;
    assert_eq!(ana.join_room(&hers).await["players"], 1);

    ana.leave_room().await;
    assert_eq!(ana.join_room(&his).await["players"], 2);
}

#[tokio::test]
async fn a_seated_player_is_told_to_leave_only_if_that_would_let_them_in() {
    let stack = Stack::with(&[("parties.enabled", "true"), ("limits.failed_joins_per_minute", "2")]).await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut host) = (node.user("ana").await, node.user("bo").await, node.user("host").await);
    let own = ana.create_room(json!({})).await;
    let reason = async |client: &mut Client, fields: Value| {
        client.request("room.join", fields).await["error"]["reason"].as_str().expect("a refusal").to_owned()
    };

    for bucket in [BUCKET, "casual"] {
        let room = host.create_room(json!({"bucket": bucket, "capacity": 1, "visibility": "private"})).await;
        let join = json!({"room": room});
        assert_eq!(reason(&mut ana, join.clone()).await, "no_such_room");
        host.toward("room.invite", "ana").await;
        assert_eq!(reason(&mut ana, join.clone()).await, "room_full");
        host.update_room(json!({"capacity": 4})).await;
        // Being told so does not use up the invitation.
        for _ in 0..2 {
            assert_eq!(ana.refused("room.join", join.clone(), "already_in_room").await["reason"], "in_room");
        }
        host.update_room(json!({"visibility": "public"})).await;
        host.toward("user.block", "ana").await;
        assert_eq!(reason(&mut ana, join.clone()).await, "no_such_room");
        host.toward("user.unblock", "ana").await;
        host.leave_room().await;
        assert_eq!(reason(&mut ana, join).await, "no_such_room");
    }

    let room = host.create_room(json!({"bucket": "casual", "password": "right"})).await;
    let with = |password| json!({"room": room, "password": password});
    ana.lead(&mut [&mut bo]).await;
    bo.ok("room.join", json!({"room": own, "solo": true})).await;
    assert_eq!(reason(&mut bo, with("right")).await, "leader_chooses");
    assert_eq!(reason(&mut ana, with("right")).await, "user_in_room");
    bo.leave_room().await;
    for (password, expected) in
        [("right", "in_room"), ("a", "wrong_password"), ("b", "wrong_password"), ("right", "too_many_guesses")]
    {
        assert_eq!(reason(&mut ana, with(password)).await, expected);
    }
    assert_eq!((ana.room().await["id"].take(), ids(&host.room().await["members"])), (json!(own), vec!["host"]));
}

#[tokio::test]
async fn the_host_passes_on_and_the_room_ends_with_its_last_member() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut zed, mut bo) = (node.user("ana").await, node.user("zed").await, node.user("bo").await);
    let room = ana.create_room(json!({})).await;
    zed.join_room(&room).await;
    bo.join_room(&room).await;

    ana.leave_room().await;
    assert_eq!(bo.room().await["host"], "zed");
    zed.leave_room().await;
    assert_eq!(bo.room().await["host"], "bo");
    bo.leave_room().await;

    ana.refused("room.join", json!({"room": room}), "not_found").await;
    assert_eq!(ana.list().await, json!([]));
}

#[tokio::test]
async fn an_update_replaces_whole_fields_and_reaches_the_members() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let room = ana.create_room(json!({"meta": {"map": "dunes", "mode": "duel"}, "data": {"seed": 7}})).await;
    bo.join_room(&room).await;

    ana.update_room(json!({"name": "Reef", "capacity": 6, "meta": {"map": "reef"}})).await;

    let seen = bo.expect_room("the new name", |room| room["name"] == "Reef").await;
    assert_eq!((&seen["capacity"], &seen["meta"]), (&json!(6), &json!({"map": "reef"})));
    assert_eq!(seen["data"], json!({"seed": 7}));
}

#[tokio::test]
async fn a_refused_op_leaves_the_room_as_it_was() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut cy) = (node.user("ana").await, node.user("bo").await, node.user("cy").await);
    let room = ana.create_room(json!({})).await;
    let stale = ana.room().await["version"].take();
    let before = bo.join_room(&room).await;
    let elsewhere = cy.create_room(json!({})).await;
    cy.leave_room().await;

    bo.refused("room.update", json!({"name": "Mine"}), "forbidden").await;
    cy.refused("room.update", json!({"name": "Mine"}), "not_found").await;
    cy.refused("room.leave", json!({}), "not_found").await;
    ana.refused("room.update", json!({"name": "Stale", "if_version": stale}), "conflict").await;
    ana.refused("room.update", json!({"name": "Lost", "room": elsewhere}), "conflict").await;
    ana.refused("room.leave", json!({"room": elsewhere}), "conflict").await;
    let too_small = ana.request("room.update", json!({"name": "Tight", "capacity": 1})).await;
    assert!(too_small["error"].is_object(), "{too_small}");

    assert_eq!(ana.room().await, before);
    ana.update_room(json!({"name": "Fresh", "room": room, "if_version": before["version"]})).await;
}

#[tokio::test]
async fn locked_and_private_rooms_admit_nobody_by_id() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let room = ana.create_room(json!({"visibility": "private"})).await;
    bo.refused("room.join", json!({"room": room}), "not_found").await;

    ana.update_room(json!({"visibility": "public", "locked": true})).await;
    bo.refused("room.join", json!({"room": room}), "room_locked").await;
    ana.join_room(&room).await;

    ana.update_room(json!({"locked": false})).await;
    bo.join_room(&room).await;
}

#[tokio::test]
async fn a_room_op_repeated_with_its_nonce_changes_nothing_more() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut other_tab, mut bo) = (a.user("ana").await, b.user("ana").await, b.user("bo").await);
    let room = ana.create_room(json!({"nonce": "create"})).await;
    assert_eq!(other_tab.create_room(json!({"nonce": "create"})).await, room);

    ana.update_room(json!({"name": "First", "nonce": "rename"})).await;
    ana.update_room(json!({"name": "Second"})).await;
    ana.update_room(json!({"name": "First", "nonce": "rename"})).await;
    assert_eq!(ana.room().await["name"], "Second");

    bo.ok("room.join", json!({"room": room, "nonce": "join"})).await;
    bo.ok("room.leave", json!({"nonce": "leave"})).await;
    bo.request("room.join", json!({"room": room, "nonce": "join"})).await;
    assert_eq!(bo.room().await, Value::Null);

    bo.join_room(&room).await;
    bo.ok("room.leave", json!({"nonce": "leave"})).await;
    assert_eq!(ids(&ana.room().await["members"]), ["ana", "bo"]);
}

#[tokio::test]
async fn pipelined_requests_take_effect_in_order() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    ana.post("room.create", json!({"bucket": BUCKET, "name": "0", "capacity": 2})).await;
    for name in numbered(1..10) {
        ana.post("room.update", json!({"name": name})).await;
        ana.post("chat.send", json!({"channel": WORLD, "text": name})).await;
    }

    assert_eq!(ana.room().await["name"], "9");
    assert_eq!(texts(&ana.whole_history(WORLD, 50).await), numbered(1..10));
}

#[tokio::test]
async fn repeating_a_nonce_shows_a_former_member_nothing_of_the_room() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.join_room(&ana.create_room(json!({})).await).await;
    let ready = json!({"ready": true, "nonce": "ready"});
    bo.set_member(ready.clone()).await;

    ana.ok("room.kick", json!({"user": "bo"})).await;
    ana.update_room(json!({"data": {"plan": "not for Bo"}})).await;

    assert_eq!(bo.set_member(ready).await, Value::Null);
}

#[tokio::test]
async fn version_zero_is_a_stale_version_like_any_other() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.create_room(json!({})).await;

    ana.refused("room.update", json!({"name": "New", "if_version": 0}), "conflict").await;
}
