//! The inbox, and invitations.

use crate::support::*;

async fn notify(node: &Node, user: &str, text: &str) -> Value {
    node.api(&format!("POST /users/{user}/inbox"), json!({"text": text})).await.ok()["cursor"].take()
}

#[tokio::test]
async fn items_arrive_on_every_watch_until_they_are_acknowledged() {
    let stack = Stack::with(&[("api.key", API_KEY)]).await;
    let (a, b) = stack.two_nodes().await;
    a.user("ana").await.toward("friend.request", "bo").await;
    let notice = json!({"data": {"steam": 76561198012345678_u64, "a": []}});
    for _ in 0..2 {
        a.api_once("gift", "POST /users/bo/inbox", &notice).await.ok();
    }

    let mut bo = b.user("bo").await;
    let items = bo.inbox(2).await;
    assert_eq!(
        (&items[0]["type"], &items[0]["from"]),
        (&json!("friend.request"), &json!({"id": "ana", "name": "ana"}))
    );
    assert_eq!((&items[1]["type"], &items[1]["data"]), (&json!("notice"), &notice["data"]));
    assert_eq!(a.user("bo").await.inbox(2).await, items);
    bo.ok("inbox.ack", json!({"cursor": items[0]["cursor"]})).await;
    assert_eq!(bo.inbox(1).await[0], items[1]);
    assert_eq!(ids(&bo.ok("friend.requests", json!({})).await["incoming"]), ["ana"]);

    for item in [&items[1], &items[0]] {
        bo.ok("inbox.ack", json!({"cursor": item["cursor"]})).await;
    }
    bo.inbox(0).await;
    notify(&a, "bo", "live").await;
    assert_eq!(bo.expect_event("inbox.item").await["text"], "live");
    bo.expect_no_event("inbox.gap").await;
    bo.refused("inbox.ack", json!({"cursor": "9-1"}), "not_found").await;
    a.api("POST /users/bo/inbox", json!({})).await.refused(400, "bad_request");
}

#[tokio::test]
async fn items_that_were_pushed_out_or_lost_give_a_gap() {
    let stack = Stack::with(&[("api.key", API_KEY), ("social.inbox_len", "2")]).await;
    let node = stack.node().await;
    for text in ["1", "2", "3"] {
        notify(&node, "bo", text).await;
    }
    let mut bo = node.user("bo").await;

    let items = bo.inbox(2).await;
    assert_eq!(texts(&items), ["2", "3"]);
    assert_eq!(bo.expect_event("inbox.gap").await["reason"], "trimmed");

    bo.ok("inbox.ack", json!({"cursor": items[1]["cursor"]})).await;
    stack.redis.run(&["DEL", &stack.redis.keys("*:box:head").await[0]]).await;
    notify(&node, "bo", "4").await;
    let gap = bo.expect_event("inbox.gap").await;
    assert_eq!((&gap["reason"], &bo.expect_event("inbox.item").await["text"]), (&json!("reset"), &json!("4")));
    bo.ok("inbox.ack", json!({"cursor": gap["cursor"]})).await;
    assert_eq!(texts(&bo.inbox(1).await), ["4"]);
    bo.expect_no_event("inbox.gap").await;
}

#[tokio::test]
async fn players_cannot_flood_an_inbox_or_push_a_notice_out() {
    let stack = Stack::with(&[("api.key", API_KEY), ("social.inbox_len", "24")]).await;
    let (a, b) = stack.two_nodes().await;
    notify(&a, "bo", "important").await;
    let mut pest = a.user("pest").await;
    pest.create_room(json!({})).await;

    for _ in 0..15 {
        pest.toward("friend.request", "bo").await;
        pest.toward("friend.remove", "bo").await;
    }
    for _ in 0..10 {
        pest.toward("room.invite", "bo").await;
    }
    pest.refused("room.invite", json!({"user": "bo"}), "rate_limited").await;
    for mut fan in a.users("fan", 4).await {
        fan.toward("friend.request", "bo").await;
    }
    notify(&a, "bo", "last").await;

    let mut bo = b.user("bo").await;
    let items = bo.inbox(14).await;
    let sources: Vec<_> =
        items.iter().map(|item| item["from"]["id"].as_str().or(item["text"].as_str()).unwrap()).collect();
    assert_eq!(sources, [&["important"][..], &["pest"; 10], &["fan0", "fan1", "last"]].concat());
    assert_eq!(ids(&bo.ok("friend.requests", json!({})).await["incoming"]).len(), 4);
}

#[tokio::test]
async fn an_invitation_admits_its_holder_once_to_a_private_room() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    ana.refused("room.invite", json!({"user": "bo"}), "not_found").await;
    let room = ana.create_room(json!({"visibility": "private", "password": "open sesame"})).await;
    let join = json!({"room": room});

    for _ in 0..2 {
        ana.ok("room.invite", json!({"user": "bo", "nonce": "n1"})).await;
    }

    let item = bo.inbox(1).await.remove(0);
    assert_eq!((&item["type"], &item["room"]), (&json!("room.invite"), &json!({"id": room, "name": "A room"})));
    cy.refused("room.join", join.clone(), "not_found").await;
    ana.update_room(json!({"locked": true})).await;
    bo.refused("room.join", join.clone(), "room_locked").await;
    ana.update_room(json!({"locked": false})).await;
    bo.join_room(&room).await;
    bo.leave_room().await;
    bo.refused("room.join", join.clone(), "not_found").await;
    bo.expect_no_event("inbox.item").await;

    ana.toward("room.invite", "bo").await;
    ana.update_room(json!({"password": "changed"})).await;
    bo.refused("room.join", join.clone(), "not_found").await;
    ana.toward("room.invite", "bo").await;
    bo.join_room(&room).await;
    bo.toward("room.invite", "cy").await;
    ana.toward("room.kick", "bo").await;
    cy.refused("room.join", join.clone(), "not_found").await;
    ana.refused("room.invite", json!({"user": "bo"}), "forbidden").await;
    bo.refused("room.join", join, "not_found").await;
}

#[tokio::test]
async fn bucket_rules_hold_for_the_invited_and_invitations_are_limited() {
    let settings = tempfile::NamedTempFile::new().unwrap();
    let rules =
        format!("[limits]\napproaches_per_hour = 1\n[[buckets]]\nname = '{BUCKET}'\nenter = {{ min_rating = 1000 }}");
    std::fs::write(&settings, rules).unwrap();
    let stack = Stack::start().await;
    let node = stack.serve().config(settings.path()).ready().await;
    let (mut ana, mut unrated) = (node.user_with("ana", json!({"rating": 1500})).await, node.user("gus").await);
    let room = ana.create_room(json!({"visibility": "private"})).await;

    ana.toward("room.invite", "gus").await;

    unrated.refused("room.join", json!({"room": room}), "forbidden").await;
    ana.refused("room.invite", json!({"user": "bo"}), "rate_limited").await;
    ana.refused("friend.request", json!({"user": "bo"}), "rate_limited").await;
}
