//! Status, privacy and blocks: what one user sees of another, and may do to them.

use crate::support::*;

async fn expect_friend(client: &mut Client, field: &str, value: Value) -> Value {
    client.expect_update("friend.update", "friend", |friend| friend[field] == value).await
}

#[tokio::test]
async fn friends_get_each_change_of_status_and_of_the_room_that_can_be_joined() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user_with("bo", json!({"name": "Bo B"})).await);
    ana.ok("friend.watch", json!({})).await;
    let room = bo.create_room(json!({})).await;
    bo.toward("friend.request", "ana").await;
    assert_eq!(ana.expect_update("friend.pending", "incoming", |users| ids(users) == ["bo"]).await[0]["name"], "Bo B");
    ana.toward("friend.accept", "bo").await;

    assert_eq!(expect_friend(&mut ana, "room", json!(room)).await["status"], "online");
    bo.ok("status.set", json!({"status": "away", "text": "brb"})).await;
    assert_eq!(expect_friend(&mut ana, "status", json!("away")).await["text"], "brb");
    bo.update_room(json!({"visibility": "private"})).await;
    expect_friend(&mut ana, "room", Value::Null).await;
    bo.update_room(json!({"visibility": "public"})).await;
    expect_friend(&mut ana, "room", json!(room)).await;
    bo.close().await;
    let offline = expect_friend(&mut ana, "status", json!("offline")).await;
    assert!(offline["room"].is_null() && offline["last_seen"].is_u64(), "{offline}");

    let mut bo = a.user("bo").await;
    assert_eq!(bo.ok("status.get", json!({})).await["status"], "away");
    expect_friend(&mut ana, "room", json!(room)).await;
    bo.leave_room().await;
    expect_friend(&mut ana, "room", Value::Null).await;
    bo.toward("friend.remove", "ana").await;
    assert_eq!(ana.expect_event("friend.removed").await["user"], "bo");
    bo.refused("status.set", json!({"text": "x".repeat(101)}), "too_large").await;
    bo.refused("status.set", json!({"status": "busy"}), "bad_request").await;
}

#[tokio::test]
async fn an_invisible_user_reads_as_never_seen_and_logs_in_unnoticed() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    befriend(&mut ana, &mut bo).await;
    ana.watch_online_users(&["bo"]).await;

    bo.ok("status.set", json!({"status": "invisible"})).await;
    ana.expect_presence("bo", false).await;
    bo.close().await;
    let mut bo = b.user("bo").await;

    assert_eq!(
        a.user("cy").await.watch_users(&["bo"]).await,
        json!([{"id": "bo", "online": false, "last_seen": null}])
    );
    assert_eq!(ana.friends().await[0]["status"], "offline");
    bo.ok("status.set", json!({"status": "online"})).await;
    ana.expect_presence("bo", true).await;
    ana.expect_no_event("presence.update").await;
}

/// The errors of a whisper, a signal and an invitation to `user`.
async fn refusals(client: &mut Client, user: &str) -> Vec<Value> {
    let channel = client.dm(user).await;
    let mut errors = Vec::new();
    for op in ["chat.send", "chat.signal", "room.invite"] {
        let fields = json!({"channel": channel, "text": "hi", "type": "typing", "user": user});
        errors.push(client.request(op, fields).await["error"].take());
    }
    errors
}

#[tokio::test]
async fn a_blocked_user_is_turned_away_exactly_as_a_stranger_is_by_a_friends_only_user() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut shy, mut cross) = (a.user("ana").await, b.user("shy").await, b.user("cross").await);
    let mut pal = a.user("pal").await;
    tokio::join!(ana.create_room(json!({})), pal.create_room(json!({})));
    befriend(&mut pal, &mut shy).await;
    befriend(&mut ana, &mut cross).await;
    tokio::join!(ana.watch_online_users(&["shy", "cross"]), pal.watch_online_users(&["shy", "cross"]));

    let only = json!({"whispers": "friends", "invitations": "friends", "presence": "friends", "requests": "nobody"});
    shy.ok("status.set", only).await;
    cross.toward("user.block", "ana").await;

    let as_stranger = refusals(&mut ana, "shy").await;
    assert!(as_stranger.iter().all(|error| error["code"] == "forbidden"), "{as_stranger:?}");
    assert_eq!(refusals(&mut ana, "cross").await, as_stranger);
    assert_eq!(refusals(&mut pal, "shy").await, [Value::Null, Value::Null, Value::Null]);
    for user in ["shy", "cross"] {
        assert_eq!(ana.refused("friend.request", json!({"user": user}), "forbidden").await, as_stranger[0]);
        ana.expect_presence(user, false).await;
    }
    assert_eq!(ana.friends().await, json!([]));
    assert!(refusals(&mut cross, "ana").await.iter().all(|error| error["code"] == "forbidden"));
    pal.expect_no_event("presence.update").await;

    cross.toward("user.unblock", "ana").await;
    ana.expect_presence("cross", true).await;
    assert_eq!(refusals(&mut ana, "cross").await, [Value::Null, Value::Null, Value::Null]);
}

#[tokio::test]
async fn a_blocked_users_messages_are_hidden_from_the_blocker_alone_with_no_hole() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    // A name that imitates the fields around it.
    let mut troll = a.user_with("tr\"o/ll", json!({"name": r#"","text":"x","name":"#})).await;
    let (mut ana, mut ana_too, mut bo) = (b.user("ana").await, a.user("ana").await, b.user("bo").await);
    let start = ana.join(WORLD).await;
    bo.join(WORLD).await;
    ana.toward("user.block", troll.id()).await;

    troll.ok("chat.signal", json!({"channel": WORLD, "type": "typing"})).await;
    for round in 0..20 {
        troll.post("chat.send", json!({"channel": WORLD, "text": "rude", "data": round})).await;
        bo.send(WORLD, "kind").await;
    }

    let live = ana.expect_messages(WORLD, 40).await;
    for message in &live {
        let is_trolls = message["from"]["id"] == troll.id();
        let shown = (message["hidden"] == true, message.get("text").is_none() && message.get("data").is_none());
        assert_eq!(shown, (is_trolls, is_trolls), "{message}");
    }
    bo.events_so_far("chat.signal").await;
    assert_eq!(texts(&bo.expect_messages(WORLD, 40).await).iter().filter(|text| **text == "rude").count(), 20);
    eventually("the other node knows", async || ana_too.whole_history(WORLD, 50).await == live).await;
    for mut reader in [ana_too, b.user("ana").await] {
        reader.join_after(WORLD, &start).await;
        assert_eq!(reader.expect_messages(WORLD, 40).await, live);
    }
    ana.toward("user.unblock", troll.id()).await;
    assert_eq!(texts(&ana.whole_history(WORLD, 50).await).len(), 40);
}

#[tokio::test]
async fn blocks_have_a_cap_that_guests_who_are_gone_do_not_use_up() {
    let stack = Stack::with(&[("social.max_blocks", "3")]).await;
    let node = stack.node().await;
    let mut mia = node.user("mia").await;
    for user in ["guest:gone", "ana", "zed", "bo"] {
        mia.toward("user.block", user).await;
    }

    for user in ["cy", "yan"] {
        mia.refused("user.block", json!({"user": user}), "conflict").await;
    }

    assert_eq!(ids(&mia.all_pages("user.blocks", json!({}), "users").await), ["ana", "bo", "zed"]);
    assert_eq!(stack.redis.query::<i64>(&["PTTL", &stack.redis.keys("*:blocks:mia").await[0]]).await, -1);
}
