//! Exporting and erasing a user, and the age at which any message goes.

mod at_scale;
mod everywhere;

use crate::support::*;

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY)];

/// Ana leaves traces everywhere, all with the word "secret". Returns her channels.
async fn live_a_life(node: &Node, ana: &mut Client, bo: &mut Client) -> [String; 3] {
    befriend(ana, bo).await;
    ana.toward("friend.request", "cy").await;
    ana.toward("user.block", "di").await;
    ana.ok("status.set", json!({"text": "secret"})).await;
    node.api("POST /users/ana/inbox", json!({"text": "secret"})).await.ok();
    let room = ana.create_room(json!({})).await;
    bo.join_room(&room).await;
    let channels = [ana.dm("bo").await, WORLD.into(), format!("room:{room}")];
    for channel in &channels {
        bo.join(channel).await;
        let target = ana.ok("chat.send", json!({"channel": channel, "text": "secret", "data": "secret"})).await;
        bo.send(channel, "mine").await;
        bo.expect_messages(channel, 2).await;
        bo.ok("user.report", json!({"channel": channel, "target": target["cursor"]})).await;
    }
    ana.ok("user.report", json!({"user": "bo", "reason": "secret"})).await;
    channels
}

#[tokio::test]
async fn an_export_has_all_of_a_users_data_and_pages_through_their_messages() {
    let stack = Stack::with(WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    live_a_life(&a, &mut ana, &mut bo).await;
    ana.send_numbered(WORLD, 0..300).await;
    b.api("POST /mod/mute", json!({"user": "ana"})).await.ok();

    let export = b.api_get("/users/ana/export").await;
    let rest = b.api_get(&format!("/users/ana/export?cursor={}", export["next"].as_str().unwrap())).await;

    assert_eq!((&export["friends"], &export["blocks"]), (&json!(["bo"]), &json!(["di"])));
    assert_eq!(ids(&export["requests"]["outgoing"]), ["cy"]);
    assert_eq!((&export["profile"]["text"], &export["inbox"][1]["text"]), (&json!("secret"), &json!("secret")));
    assert_eq!((&export["conversations"][0]["unread"], &export["mutes"][0]["user"]["id"]), (&json!(1), &json!("ana")));
    let messages = [&export, &rest].map(|page| texts(page["messages"].as_array().unwrap())).concat();
    assert_eq!((messages.len(), messages.iter().filter(|text| **text == "secret").count()), (303, 3));
    assert_eq!(rest["next"], Value::Null);
}

async fn assert_erased(node: &Node, bo: &mut Client, channels: &[String]) {
    let mut reads = vec![node.api_get("/mod/reports").await, node.api_get("/users/ana/export").await];
    reads.extend([bo.conversations().await, node.api_get("/mod/log").await]);
    for channel in channels {
        let erased = bo.next_in(channel).await;
        assert_eq!((&erased["ev"], &erased["user"]), (&json!("chat.erased"), &json!("ana")));
        bo.ok("chat.join", json!({"channel": channel, "recent": 10})).await;
        let replayed = bo.expect_messages(channel, 2).await;
        assert_eq!((&replayed[0]["deleted"], &replayed[1]["text"]), (&json!(true), &json!("mine")));
        reads.extend(replayed.into_iter().chain(bo.whole_history(channel, 50).await));
    }
    assert!(!json!(reads).to_string().contains("secret"), "{}", json!(reads));
    assert_eq!(bo.friends().await, json!([]));
    assert_eq!(ids(&bo.room().await["members"]), ["bo"]);
    assert_eq!(node.user("cy").await.ok("friend.requests", json!({})).await["incoming"], json!([]));
}

#[tokio::test]
async fn erasing_a_user_takes_their_words_out_of_every_read_at_once() {
    let stack = Stack::with(WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let channels = live_a_life(&a, &mut ana, &mut bo).await;

    let misdirected = json!({"text": "x", "from": {"id": "ana"}});
    a.api("POST /channels/room:typo/messages", misdirected).await.refused(404, "not_found");
    bo.events_so_far("dm.update").await;

    a.api_once("erase-ana", "DELETE /users/ana", &Value::Null).await.ok();

    ana.expect_close(4501).await;
    bo.expect_unread(0).await;
    assert_erased(&b, &mut bo, &channels).await;
    b.connect().await.refused("hello", json!({"session": ana.welcome["session"]}), "unauthorized").await;
    assert_eq!(b.api_get("/mod/log").await["entries"][0]["action"], "erase");
    let mut reborn = b.user_with("ana", json!({"iat": unix_seconds()})).await;
    reborn.send(WORLD, "a new life").await;
    // As if the first request's node had died before it could store its answer.
    stack.redis.run(&["DEL", &stack.redis.keys("*{i:*").await[0]]).await;
    b.api_once("erase-ana", "DELETE /users/ana", &Value::Null).await.ok();
    assert_eq!(bo.whole_history(WORLD, 50).await[2]["text"], "a new life");
}

#[tokio::test]
async fn an_erasure_whose_node_dies_is_finished_by_another() {
    let stack = Stack::with(WITH_API).await;
    let ((mut a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut ana, mut bo) = (b.user("ana").await, b.user("bo").await);
    let channels = live_a_life(&b, &mut ana, &mut bo).await;

    link.trap(Hold::Request, &["chat.erased"]);
    let request = tokio::spawn(a.api_request("DELETE /users/ana", &Value::Null).send());
    link.trap_sprung().await;
    a.kill();
    link.cut();

    assert!(request.await.unwrap().is_err());
    let jobs = stack.redis.keys("*:erased:ana").await[0].replace("erased:ana", "errands");
    eventually("the erasure's job ends", async || {
        !stack.redis.query::<Vec<String>>(&["ZRANGE", &jobs, "0", "-1"]).await.concat().contains(r#"{"erase":"#)
    })
    .await;
    assert_erased(&b, &mut bo, &channels).await;
}

#[tokio::test]
async fn a_message_goes_at_its_greatest_age_though_its_channel_stays_in_use() {
    let stack = Stack::start().await;
    let brief = stack.serve().set("chat.history_ttl_ms", "1").set("chat.history_max_age_ms", "2000").ready().await;
    let writer = stack.node().await;
    let (mut ana, mut bo) = (writer.user("ana").await, brief.user("bo").await);
    ana.send_numbered(WORLD, 0..37).await;

    eventually("the old ones have gone", async || {
        ana.send(WORLD, "new").await;
        let kept = bo.whole_history(WORLD, 200).await;
        assert!(!kept.is_empty());
        kept[0]["text"] == "new"
    })
    .await;

    assert_eq!(ana.whole_history(WORLD, 200).await[0]["text"], "new");
}
