//! The lease that a node's members of a room share, and what a node remembers of where a user sits.

use crate::support::*;

/// The one shared lease in the bucket, and when it ends.
async fn lease(stack: &Stack) -> Option<(String, u64)> {
    let key = format!("lobbyd:{{b:{BUCKET}}}:leases");
    let mut leases: Vec<(String, u64)> = stack.redis.query(&["ZRANGE", &key, "0", "-1", "WITHSCORES"]).await;
    leases.pop().filter(|_| leases.is_empty())
}

async fn stored_member(stack: &Stack, room: &str, user: &str) -> Value {
    let (key, field) = (format!("lobbyd:{{b:{BUCKET}}}:room:{room}"), format!("member:{user}"));
    serde_json::from_str(&stack.redis.query::<String>(&["HGET", &key, &field]).await).unwrap()
}

async fn comes_to_share_a_lease(stack: &Stack, room: &str, user: &str) {
    let has_no_own = async || stored_member(stack, room, user).await["leases"] == json!({});
    eventually("the member is on a shared lease", has_no_own).await;
}

#[tokio::test]
async fn a_heartbeat_renews_one_lease_for_all_of_a_nodes_members() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let room = ana.create_room_with(&mut [&mut bo], json!({})).await;
    comes_to_share_a_lease(&stack, &room, "bo").await;

    let last = std::cell::RefCell::new(None::<(String, u64)>);
    eventually("a lease is renewed under the same name", async || {
        let now = lease(&stack).await;
        last.replace(now.clone()).zip(now).is_some_and(|(before, now)| before.0 == now.0 && before.1 < now.1)
    })
    .await;
}

#[tokio::test]
async fn the_members_on_a_dead_nodes_shared_lease_are_disconnected_and_no_others() {
    let stack = Stack::with(BRISK).await;
    let (mut a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, a.user("bo").await, b.user("cy").await);
    let room = ana.create_room_with(&mut [&mut bo, &mut cy], json!({})).await;
    let _second_tab = b.user("bo").await;
    comes_to_share_a_lease(&stack, &room, "ana").await;
    comes_to_share_a_lease(&stack, &room, "bo").await;

    a.kill();

    let after = cy.expect_room("Ana's seat to end", |room| member(room, "ana").is_null()).await;
    assert_eq!((ids(&after["members"]), of_members(&after, "connected")), (vec!["bo", "cy"], json!([true, true])));
}

#[tokio::test]
async fn losing_the_leases_disconnects_nobody() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let (node, link) = stack.node_behind_proxy().await;
    let (other, mut ana) = tokio::join!(stack.serve().set("api.key", API_KEY).ready(), node.user("ana"));
    let room = ana.create_room(json!({})).await;
    comes_to_share_a_lease(&stack, &room, "ana").await;
    let bucket = format!("lobbyd:{{b:{BUCKET}}}");

    // The other node sweeps the room before Ana's can take a new lease.
    link.stall();
    eventually("a sweep has restored the lease", async || {
        stack.redis.run(&["DEL", &format!("{bucket}:leases")]).await;
        stack.redis.run(&["ZADD", &format!("{bucket}:due"), "0", &room]).await;
        let is_swept = async || stack.redis.query::<u64>(&["ZSCORE", &format!("{bucket}:due"), &room]).await > 0;
        eventually("the room is swept", is_swept).await;
        lease(&stack).await.is_some()
    })
    .await;

    assert_eq!(member(&other.api_get(&format!("/rooms/{room}")).await["room"], "ana")["connected"], true);
}

#[tokio::test]
async fn an_op_finds_a_seat_that_has_moved_to_another_bucket_without_the_node_hearing_of_it() {
    let stack = Stack::start().await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut deaf, mut ana) = (a.user("ana").await, b.user("ana").await);
    deaf.create_room(json!({})).await;
    link.lose_publishes();
    ana.leave_room().await;
    let second = ana.create_room(json!({"bucket": "casual"})).await;

    let changed = deaf.set_member(json!({"ready": true})).await;

    assert_eq!((&changed["id"], &member(&changed, "ana")["ready"]), (&json!(second), &json!(true)));
}

#[tokio::test]
async fn a_login_forgets_the_location_of_a_seat_that_has_ended() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.create_room(json!({})).await;
    ana.leave_room().await;
    let record = stack.redis.keys("*:user:ana").await.remove(0);

    let mut again = node.user("ana").await;

    assert_eq!(stack.redis.query::<Option<String>>(&["HGET", &record, "bucket"]).await, None);
    again.create_room(json!({"bucket": "casual"})).await;
}

#[tokio::test]
async fn members_whose_ids_and_names_look_like_the_stored_roster_stay_apart() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut members = Vec::new();
    for id in ["a", "a\",", "a/b\\", "[\"a\",", "aa"] {
        members.push(node.hello(json!({"token": token_with(id, json!({"name": "[\"a\",\"x\"]"}))})).await);
    }
    let room = members[0].create_room(json!({"capacity": 5})).await;
    for member in &mut members[1..] {
        member.join_room(&room).await;
        member.set_member(json!({"data": "\n[\"a\",\t"})).await;
    }

    members[0].leave_room().await;
    members[2].leave_room().await;
    let after = members[4].set_member(json!({"ready": true})).await;

    assert_eq!(ids(&after["members"]), ["a\",", "[\"a\",", "aa"]);
    assert_eq!((&after["host"], of_members(&after, "ready")), (&json!("a\","), json!([false, false, true])));
    assert_eq!(members[2].expect_event("room.left").await["reason"], "left");
}

#[tokio::test]
async fn a_follower_whose_seat_key_was_lost_is_not_counted_twice() {
    let stack = Stack::with(&[("parties.enabled", "true")]).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let party = ana.ok("party.create", json!({})).await["party"]["id"].take();
    ana.ok("party.invite", json!({"user": "bo"})).await;
    bo.ok("party.join", json!({"party": party})).await;
    let room = bo.create_room(json!({"solo": true})).await;
    stack.redis.run(&["DEL", &format!("lobbyd:{{b:{BUCKET}}}:seat:bo")]).await;

    ana.join_room(&room).await;

    let after = ana.room().await;
    assert_eq!((&after["players"], ids(&after["members"])), (&json!(2), vec!["bo", "ana"]));
}

#[tokio::test]
async fn heartbeats_restore_the_lost_keys_of_a_room_in_which_nothing_changes() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let room = ana.create_room_with(&mut [&mut bo], json!({})).await;
    comes_to_share_a_lease(&stack, &room, "bo").await;

    for lost in ["seat:bo", "rank", "all", "due"] {
        let key = format!("lobbyd:{{b:{BUCKET}}}:{lost}");
        stack.redis.run(&["DEL", &key]).await;
        eventually(lost, async || stack.redis.query::<bool>(&["EXISTS", &key]).await).await;
    }
}
