//! Faults in the middle of taking a seat, which claims the user first and then commits in the bucket.

use crate::support::*;

/// What marks Ana's commit among the commands of her node.
const COMMIT: &[&str] = &["{b:", "Ana the Bold"];

async fn ana_on(node: &Node) -> Client {
    node.hello(json!({"token": token_with("ana", json!({"name": "Ana the Bold"}))})).await
}

/// Keeps asking while an earlier attempt's claim still stands.
async fn join_once_free(client: &mut Client, room: &str) {
    eventually("the claim runs out", async || {
        client.request("room.join", json!({"room": room})).await.get("ok").is_some()
    })
    .await;
}

#[tokio::test]
async fn a_create_that_times_out_and_is_sent_again_makes_one_room() {
    let stack = Stack::start().await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut ana, mut bo) = (ana_on(&a).await, b.user("bo").await);
    // Redis learns the script here, so that the trapped call does its work.
    bo.create_room(json!({"bucket": NEIGHBOUR})).await;
    let create = json!({"bucket": BUCKET, "name": "Once", "capacity": 4, "nonce": "n1"});

    link.trap(Hold::Reply, COMMIT);
    ana.refused("room.create", create.clone(), "unavailable").await;
    let made = bo.list().await;
    link.heal();
    let again = ana.ok_with_retries("room.create", create).await;

    assert_eq!(ids(&made), [&again["room"]["id"]]);
    assert_eq!(ids(&bo.list().await), ids(&made));
    bo.leave_room().await;
    bo.join_room(ids(&made)[0]).await;
    ana.expect_room("Bo to join", |room| room["players"] == 2).await;
}

#[tokio::test]
async fn a_crash_between_claim_and_commit_leaves_the_user_free() {
    let stack = Stack::start().await;
    let ((mut a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut bo, mut cy) = (b.user("bo").await, b.user("cy").await);
    let (first, second) = (bo.create_room(json!({})).await, cy.create_room(json!({"bucket": "casual"})).await);
    let mut ana = ana_on(&a).await;

    link.trap(Hold::Request, COMMIT);
    ana.post("room.join", json!({"room": first})).await;
    link.trap_sprung().await;
    a.kill();
    link.cut();

    let mut ana = ana_on(&b).await;
    assert_eq!(ana.welcome["room"], Value::Null);
    join_once_free(&mut ana, &second).await;
    assert_eq!(ids(&bo.room().await["members"]), ["bo"]);
}

#[tokio::test]
async fn a_crash_just_after_the_commit_leaves_the_user_seated() {
    let stack = Stack::start().await;
    let ((mut a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut bo, mut cy) = (b.user("bo").await, b.user("cy").await);
    let room = bo.create_room(json!({})).await;
    cy.join_room(&room).await;
    let mut ana = ana_on(&a).await;

    link.trap(Hold::Reply, COMMIT);
    ana.post("room.join", json!({"room": room})).await;
    bo.expect_room("Ana to join", |room| member(room, "ana").is_object()).await;
    a.kill();

    let mut ana = ana_on(&b).await;
    assert_eq!(ana.welcome["room"]["id"], room);
    ana.refused("room.create", json!({"bucket": "casual", "name": "Two", "capacity": 2}), "already_in_room").await;
}

#[tokio::test]
async fn a_commit_that_arrives_after_its_lease_takes_no_second_seat() {
    let stack = Stack::start().await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut bo, mut cy) = (b.user("bo").await, b.user("cy").await);
    let (first, second) = (bo.create_room(json!({})).await, cy.create_room(json!({"bucket": "casual"})).await);
    let (mut stalled_tab, mut ana) = (ana_on(&a).await, ana_on(&b).await);

    link.trap(Hold::Request, COMMIT);
    let join = stalled_tab.post("room.join", json!({"room": first})).await;
    link.trap_sprung().await;
    join_once_free(&mut ana, &second).await;
    link.heal();

    assert!(stalled_tab.reply(join).await["error"].is_object());
    // This read goes through the proxy behind the commit that it held.
    assert_eq!(stalled_tab.ok_with_retries("room.get", json!({})).await["room"]["id"], second);
    assert_eq!(ids(&bo.room().await["members"]), ["bo"]);
}

#[tokio::test]
async fn changes_made_while_a_node_is_cut_off_reach_its_clients_afterwards() {
    let stack = Stack::start().await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut ana, mut cy, mut bo) = (a.user("ana").await, a.user("cy").await, b.user("bo").await);
    let room = bo.create_room(json!({})).await;
    ana.join_room(&room).await;
    cy.join_room(&room).await;
    cy.join(&format!("room:{room}")).await;
    ana.watch_users(&["di"]).await;
    let mut list = RoomList::watch(a.user("watcher").await).await;

    link.refuse();
    a.becomes_unready().await;
    b.user("cy").await.leave_room().await;
    bo.update_room(json!({"name": "Renamed"})).await;
    let mut di = b.user("di").await;
    let new_room = di.create_room(json!({})).await;
    link.heal();

    ana.expect_room("the new name", |room| room["name"] == "Renamed").await;
    ana.expect_presence("di", true).await;
    assert_eq!(cy.expect_event("room.left").await["room"], room);
    cy.expect_event("chat.left").await;
    list.comes_to_show(&[&room, &new_room]).await;
}

#[tokio::test]
async fn a_rooms_version_rises_across_a_rollback() {
    let mut stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.create_room(json!({})).await;
    stack.redis.save().await;
    ana.update_room(json!({"name": "Lost"})).await;
    let lost = ana.update_room(json!({"name": "Lost too"})).await;

    stack.redis.crash();
    stack.redis.start_again().await;

    let after = ana.ok_with_retries("room.update", json!({"name": "After"})).await;
    assert!(after["room"]["version"].as_u64() > lost["version"].as_u64());
    ana.expect_room("the newest name", |room| room["name"] == "After").await;
}
