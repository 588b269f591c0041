//! `match.result` reaches every player of a match, wherever they are by then.

use futures::StreamExt;

use crate::support::*;

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY), ("limits.new_rooms_per_minute", "1000")];

/// Gives what every `match.result` of the match has.
async fn start(host: &mut Client, guests: &mut [&mut Client]) -> Value {
    for guest in guests {
        guest.set_member(json!({"ready": true})).await;
    }
    let room = host.ok("room.start", json!({"relay": true})).await["room"].take();
    json!({"ev": "match.result", "room": room["id"], "match": room["match"], "reason": "finished", "result": null})
}

async fn waiting_for(node: &Node, user: &str) -> Vec<Value> {
    node.api_get(&format!("/users/{user}/export")).await["results"].as_array().unwrap().clone()
}

async fn all_are_copied(stack: &Stack) {
    eventually("no result is queued", async || stack.redis.keys("*:undelivered*").await.is_empty()).await;
}

#[tokio::test]
async fn a_hosts_result_reaches_those_who_stayed_left_or_were_away_and_the_backends_follows_it() {
    let (stack, mut hook) = (Stack::with(WITH_API).await, Webhook::start().await);
    let (a, b) = tokio::join!(hook.attach(stack.serve()).ready(), hook.attach(stack.serve()).ready());
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let (mut cy, mut di) = (a.user("cy").await, b.user("di").await);
    let room = ana.create_room_with(&mut [&mut bo, &mut cy, &mut di], json!({"spectators": 1})).await;
    let event = start(&mut ana, &mut [&mut bo, &mut cy, &mut di]).await;
    let (mut other_tab, mut spectator) = (a.user("bo").await, b.user("ed").await);
    spectator.ok("room.join", json!({"room": room, "spectate": true})).await;
    cy.leave_room().await;
    cy.create_room(json!({"bucket": "elsewhere"})).await;
    di.close().await;
    let result = json!({"won": "ana", "seed": 9_007_199_254_740_993_u64, "kills": []});

    let too_large = ana.request("room.finish", json!({"result": "x".repeat(16_384)})).await;
    assert_eq!(too_large["error"]["field"], "result");
    ana.ok("room.finish", json!({"result": result})).await;

    let event = merged(event, json!({"result": result}));
    for client in [&mut ana, &mut bo, &mut other_tab, &mut cy, &mut spectator] {
        assert_eq!(client.expect_event("match.result").await, event);
    }
    let told = hook.next_of("room.finished").await.answer(204)["data"].take();
    assert_eq!((told.get("result"), &told["host_result"], &told["host_result_by"]), (None, &result, &json!("ana")));
    all_are_copied(&stack).await;
    let mut di = a.user("di").await;
    assert_eq!(di.expect_event("match.result").await, event);
    eventually("Di has read it", async || waiting_for(&a, "di").await.is_empty()).await;

    let mut di = b.user("di").await;
    b.api(&format!("POST /rooms/{room}/finish"), json!({"match": event["match"], "result": "void"})).await.ok();
    assert_eq!(di.expect_event("match.result").await, merged(event, json!({"result": "void"})));
}

#[tokio::test]
async fn a_result_outlives_the_node_that_took_it_and_a_socket_that_is_never_read() {
    let stack = Stack::with(WITH_API).await;
    let ((mut a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.create_room_with(&mut [&mut bo], json!({})).await;
    // Redis now has the script, so the trap cannot spring on a call that Redis does not run.
    ana.refused("room.finish", json!({}), "conflict").await;
    let event = start(&mut ana, &mut [&mut bo]).await;
    bo.close().await;
    let mut half_dead = b.silent_user("bo").await;

    link.trap(Hold::Reply, &["client_address"]);
    ana.post("room.finish", json!({})).await;
    link.trap_sprung().await;
    eventually("the match has ended", async || b.api_get("/users/bo/room").await["room"]["state"] == "waiting").await;
    a.kill();

    // The ping comes after the event, so stopping here leaves it unanswered.
    within("the result is written", async {
        while !half_dead.next().await.unwrap().unwrap().to_string().contains("match.result") {}
    })
    .await;
    drop(half_dead);
    for user in ["ana", "bo"] {
        assert_eq!(b.user(user).await.expect_event("match.result").await, event);
    }
}

#[tokio::test]
async fn a_timeout_is_told_even_after_the_room_has_ended_and_a_start_that_is_called_off_is_not() {
    let stack = Stack::with(&[("rooms.match_max_ms", "1000"), ("rooms.start_timeout_ms", "100")]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.create_room(json!({})).await;
    let starting = ana.ok("room.start", json!({})).await["room"]["version"].as_u64();
    ana.expect_room("the start to be called off", |room| room["version"].as_u64() > starting).await;

    let event = start(&mut ana, &mut []).await;
    ana.leave_room().await;

    assert_eq!(ana.expect_event("match.result").await, merged(event, json!({"reason": "timeout"})));
}

#[tokio::test]
async fn a_host_pays_for_each_copy_and_a_player_keeps_only_the_newest() {
    let stack = Stack::with(WITH_API).await;
    let node = stack.serve().set("limits.stored_bytes_per_hour", "150000").ready().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    ana.create_room_with(&mut [&mut bo], json!({})).await;
    let finish = |round: usize| json!({"result": [round, "x".repeat(16_300)], "nonce": round.to_string()});
    // Bo goes on sending requests, but reads nothing.
    bo.close().await;
    let mut bo = node.silent_user("bo").await;
    let mut start = async |ana: &mut Client| {
        let ready = json!({"op": "room.set_member", "id": 1, "ready": true}).to_string();
        futures::SinkExt::send(&mut bo, ready.into()).await.unwrap();
        eventually("Bo is ready", async || member(&ana.room().await, "bo")["ready"] == true).await;
        ana.ok("room.start", json!({"relay": true})).await;
    };

    for round in 0..5 {
        start(&mut ana).await;
        ana.ok("room.finish", finish(round)).await;
    }
    start(&mut ana).await;

    assert_eq!(ana.refused("room.finish", finish(5), "rate_limited").await["reason"], "storage_spent");
    assert_eq!(ana.ok("room.finish", finish(4)).await["room"]["state"], "playing");
    all_are_copied(&stack).await;
    let kept: Value = waiting_for(&node, "bo").await.iter().map(|waiting| waiting["result"][0].clone()).collect();
    assert_eq!(kept, json!([2, 3, 4]));

    ana.ok("room.finish", json!({})).await;
    for _ in 0..20 {
        start(&mut ana).await;
        ana.ok("room.finish", json!({})).await;
    }
    all_are_copied(&stack).await;
    assert_eq!(waiting_for(&node, "bo").await.len(), 20);
    node.api("DELETE /users/bo", Value::Null).await.ok();
    assert_eq!(stack.redis.keys("*:results:bo").await, [""; 0]);
}
