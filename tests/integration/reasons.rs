//! The `reason` of a refusal, and what comes with it.

use crate::support::*;

const SETTINGS: &[(&str, &str)] = &[("api.key", API_KEY), ("parties.enabled", "true")];

/// The error without its message.
async fn refusal(client: &mut Client, op: &str, fields: Value) -> Value {
    let mut error = client.request(op, fields).await["error"].take();
    error.as_object_mut().expect("a refusal").remove("message");
    error
}

#[tokio::test]
async fn a_refused_field_is_named_on_sockets_and_in_the_api() {
    let stack = Stack::with(SETTINGS).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let room = |fields| merged(json!({"bucket": BUCKET, "name": "Dunes", "capacity": 2}), fields);

    for (fields, code, reason, field) in [
        (room(json!({"name": "x".repeat(65)})), "too_large", "too_long", Some("name")),
        (room(json!({"name": "\u{3164}"})), "bad_request", "empty_field", Some("name")),
        (room(json!({"capacity": 0})), "bad_request", "invalid_field", Some("capacity")),
        (json!({"bucket": BUCKET, "name": "Dunes"}), "bad_request", "invalid_field", Some("capacity")),
        (room(json!({"min_players": 3})), "bad_request", "capacity_below_min_players", None),
    ] {
        let error = ana.refused("room.create", fields, code).await;
        assert_eq!((error["reason"].as_str(), error["field"].as_str()), (Some(reason), field));
    }
    let posted = node.http(reqwest::Method::POST, "/api/v1/channels/public:world/messages").bearer_auth(API_KEY);
    let answer = posted.body(json!({"text": "x".repeat(2001)}).to_string()).send().await.unwrap();
    let error = serde_json::from_str::<Value>(&answer.text().await.unwrap()).unwrap()["error"].take();
    assert_eq!((&error["reason"], &error["field"]), (&json!("too_long"), &json!("text")));
}

#[tokio::test]
async fn refusals_that_only_a_backend_meets_have_reasons_too() {
    let stack = Stack::with(&[("api.key", API_KEY), ("parties.enabled", "true"), ("cards.level.max", "9")]).await;
    let node = stack.node().await;
    let room = node.user("ana").await.create_room(json!({})).await;
    let of_room = |route: &str| route.replace("$room", &room);

    for (route, body, status, reason) in [
        ("GET /nothing", Value::Null, 404, "no_such_route"),
        ("PUT /rooms", json!({}), 405, "no_such_route"),
        ("GET /rooms", Value::Null, 400, "invalid_field"),
        ("GET /rooms?bucket=a&colour=red", Value::Null, 400, "invalid_field"),
        ("GET /lobby?bucket=a&filter=7", Value::Null, 400, "invalid_field"),
        ("POST /mod/ban", json!({"user": "bo", "duration": 1}), 400, "invalid_field"),
        ("PATCH /rooms/$room", json!({"ttl_ms": 1000}), 409, "not_server_room"),
        ("POST /rooms/$room/assign", json!({"match": "m", "address": "192.0.2.1:7777"}), 409, "no_such_match"),
        ("POST /rooms/$room/finish", json!({"match": "m"}), 409, "no_such_match"),
        ("DELETE /users/ana/party", Value::Null, 404, "not_in_party"),
        ("POST /users/ana/card", json!({"add": {"level": 10}}), 409, "out_of_range"),
        ("POST /users/ana/card", json!({"add": {"height": 1}}), 400, "invalid_field"),
        ("POST /jobs", json!({"type": "webhook", "delay_ms": 1}), 409, "feature_off"),
        ("POST /jobs", json!({"type": "webhook"}), 400, "invalid_field"),
        ("DELETE /jobs/0000", Value::Null, 404, "no_such_job"),
        ("DELETE /webhooks/failed/msg_0", Value::Null, 404, "no_such_event"),
    ] {
        let answer = node.api(&of_room(route), body).await;
        assert_eq!((answer.status, &answer.body["error"]["reason"]), (status, &json!(reason)), "{route}: {answer:?}");
    }
    let keyless = Answer::to(node.http(reqwest::Method::GET, "/api/v1/nodes")).await;
    assert_eq!(keyless.body["error"]["reason"], "invalid_credentials");
    node.api_once("key", "POST /users/ana/card", &json!({"add": {"level": 1}})).await.ok();
    let reused = node.api_once("key", "POST /users/ana/card", &json!({"add": {"level": 2}})).await;
    assert_eq!(reused.body["error"]["reason"], "key_reused");
}

#[tokio::test]
async fn the_member_who_stands_in_the_way_is_named() {
    let stack = Stack::with(SETTINGS).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    ana.lead(&mut [&mut bo]).await;
    let room = json!({"bucket": BUCKET, "name": "Dunes", "capacity": 4});
    assert_eq!(refusal(&mut bo, "room.create", room.clone()).await["reason"], "leader_chooses");
    let his = bo.create_room(json!({"solo": true})).await;

    let seated = refusal(&mut ana, "room.create", room).await;
    ana.ok("room.join", json!({"room": his, "solo": true})).await;
    let unready = refusal(&mut bo, "room.start", json!({})).await;

    assert_eq!((&seated["reason"], &seated["user"]["id"]), (&json!("user_in_room"), &json!("bo")));
    assert_eq!((&unready["reason"], &unready["user"]["id"]), (&json!("user_not_ready"), &json!("ana")));
}

#[tokio::test]
async fn a_block_gives_the_very_errors_of_a_setting_and_of_a_room_that_has_ended() {
    let stack = Stack::with(SETTINGS).await;
    let node = stack.node().await;
    let [mut blocker, mut hermit, mut bo] = [node.user("ana").await, node.user("cy").await, node.user("bo").await];
    let (guarded, ended) = (blocker.create_room(json!({})).await, hermit.create_room(json!({})).await);
    hermit.leave_room().await;
    blocker.toward("user.block", "bo").await;
    hermit.ok("status.set", json!({"whispers": "nobody", "invitations": "nobody", "requests": "nobody"})).await;

    let mut errors = [Vec::new(), Vec::new()];
    for (errors, (user, room)) in errors.iter_mut().zip([("ana", guarded), ("cy", ended)]) {
        errors.push(bo.refused("room.join", json!({"room": room}), "not_found").await);
        let fields = json!({"user": user, "channel": bo.dm(user).await, "text": "hi", "type": "typing"});
        for op in ["chat.send", "chat.signal", "friend.request", "room.invite", "party.invite"] {
            errors.push(bo.refused(op, fields.clone(), "forbidden").await);
        }
    }

    assert_eq!(errors[0], errors[1]);
    assert_eq!((&errors[0][0]["reason"], &errors[0][1]["reason"]), (&json!("no_such_room"), &json!("unwelcome")));
}

#[tokio::test]
async fn an_invitation_that_could_admit_nobody_is_refused_and_not_delivered() {
    let stack = Stack::with(SETTINGS).await;
    let node = stack.node().await;
    let [mut host, mut member, mut kicked] = [node.user("ana").await, node.user("bo").await, node.user("cy").await];
    let room = host.create_room(json!({})).await;
    member.join_room(&room).await;
    kicked.join_room(&room).await;
    host.toward("room.kick", "cy").await;
    node.api("POST /mod/ban", json!({"user": "banned"})).await.ok();

    for (user, reason) in [("cy", "user_kicked"), ("banned", "unwelcome")] {
        let error = refusal(&mut member, "room.invite", json!({"user": user})).await;

        assert_eq!(error, json!({"code": "forbidden", "reason": reason}));
        assert_eq!(node.api(&format!("GET /users/{user}/export"), Value::Null).await.ok()["inbox"], json!([]));
    }
}

#[tokio::test]
async fn an_invitation_does_not_show_a_member_whom_the_host_blocks() {
    let stack = Stack::with(SETTINGS).await;
    let node = stack.node().await;
    let [mut host, mut member, mut blocked] = [node.user("ana").await, node.user("bo").await, node.user("cy").await];
    let room = host.create_room(json!({})).await;
    member.join_room(&room).await;
    host.toward("user.block", "cy").await;

    member.ok("room.invite", json!({"user": "cy"})).await;

    assert_eq!(refusal(&mut blocked, "room.join", json!({"room": room})).await["reason"], "no_such_room");
}

#[tokio::test]
async fn a_room_says_when_its_host_can_finish_the_match() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.create_room(json!({})).await;

    let playing = ana.ok("room.start", json!({"address": "127.0.0.1:7777"})).await;
    let waiting = ana.ok("room.finish", json!({})).await;
    let starting = ana.ok("room.start", json!({})).await;

    let is_hosted = [playing, waiting, starting].map(|reply| reply["room"]["player_hosted"] == true);
    assert_eq!(is_hosted, [true, false, false]);
    assert_eq!(refusal(&mut ana, "room.finish", json!({})).await["reason"], "not_player_hosted");
}
