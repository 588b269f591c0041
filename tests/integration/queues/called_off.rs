//! A match that loses a player, or gets no server, before it is played.

use futures::future::join_all;

use crate::queues::{expect_room_of_match, two_nodes};
use crate::support::*;

fn assignment(room: &Value) -> (String, Value) {
    let route = format!("POST /rooms/{}/assign", room["id"].as_str().unwrap());
    (route, json!({"match": room["match"], "address": "eu1.example:7777"}))
}

/// Returns their entry.
async fn expect_return(player: &mut Client) -> Value {
    assert_eq!(player.expect_event("room.left").await["reason"], "closed");
    player.expect_entry(|_| true).await
}

/// Returns the match's room, with the players' earlier news of their entries read.
async fn expect_match(players: &mut [&mut Client]) -> Value {
    let room = join_all(players.iter_mut().map(|player| expect_room_of_match(player))).await.remove(0);
    for player in players {
        player.take_unread(|frame| frame["ev"] == "queue.state");
    }
    room
}

#[tokio::test]
async fn when_a_player_leaves_the_backend_is_told_and_the_other_is_first_in_the_queue_again() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    let duel = "queues.duel = { teams = { red = 1, blue = 1 }, rating_window = 100 }";
    let (a, b) = stack.nodes_with_parties(duel, |node| hook.attach(node)).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let since = ana.queue("duel").await["since"].take();
    bo.queue("duel").await;
    let room = expect_match(&mut [&mut ana, &mut bo]).await;
    let mut later = b.user_with("later", json!({"rating": 1650})).await;
    later.queue("duel").await;

    bo.leave_room().await;

    assert_eq!(bo.expect_event("room.left").await["reason"], "left");
    assert_eq!(expect_return(&mut ana).await["since"], since);
    let (id, (assign, server)) = (room["id"].as_str().unwrap(), assignment(&room));
    assert!(a.api(&assign, server).await.refused(409, "conflict").contains("called off"));
    a.api(&format!("POST /rooms/{id}/finish"), json!({"match": room["match"]})).await.refused(409, "conflict");
    // These have gone unanswered meanwhile, so they may come in any order, and more than once.
    for kind in ["room.created", "room.starting", "room.ended"] {
        assert_eq!(hook.next_of(kind).await.answer(204)["data"]["room"]["id"], id);
    }
    let finished = hook.next_of("room.finished").await.answer(204)["data"].take();
    assert_eq!(finished["room"]["id"], id);
    assert_eq!((&finished["reason"], &finished["match"]), (&json!("unassigned"), &room["match"]));
    assert_eq!([&finished["roster"][0]["left"], &finished["roster"][1]["left"]], [false, true]);
    let mut between = a.user_with("between", json!({"rating": 1575})).await;
    between.queue("duel").await;
    assert_eq!(ids(&ana.expect_match().await["members"]), ["ana", "between"]);
    assert_eq!(a.api_get("/users/bo/entry").await["entry"], Value::Null);
}

#[tokio::test]
async fn a_party_returns_as_a_party_but_not_without_one_of_its_members() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy, mut di) =
        (a.user("ana").await, b.user("bo").await, a.user("cy").await, b.user("di").await);
    ana.lead(&mut [&mut bo]).await;
    cy.lead(&mut [&mut di]).await;
    ana.queue("pairs").await;
    cy.queue("pairs").await;
    expect_match(&mut [&mut ana, &mut bo, &mut cy, &mut di]).await;

    a.api("POST /mod/ban", json!({"user": "di"})).await.ok();

    for player in [&mut ana, &mut bo] {
        assert_eq!(ids(&expect_return(player).await["members"]), ["ana", "bo"]);
    }
    cy.expect_event("room.left").await;
    assert_eq!(a.api_get("/users/cy/entry").await["entry"], Value::Null);
    bo.ok("party.leave", json!({})).await;
    ana.expect_dequeued("left").await;
}

#[tokio::test]
async fn a_party_that_broke_up_while_its_match_was_starting_does_not_return() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy, mut di) =
        (a.user("ana").await, b.user("bo").await, a.user("cy").await, b.user("di").await);
    ana.lead(&mut [&mut bo]).await;
    for player in [&mut ana, &mut cy, &mut di] {
        player.queue("pairs").await;
    }
    expect_match(&mut [&mut ana, &mut bo, &mut cy, &mut di]).await;
    a.api("DELETE /users/bo/party", Value::Null).await.ok();

    di.leave_room().await;

    expect_return(&mut cy).await;
    assert_eq!(a.api_get("/users/ana/entry").await["entry"], Value::Null);
}

#[tokio::test]
async fn a_match_that_gets_no_server_in_time_returns_everybody() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let since = ana.queue("asked").await["since"].take();
    bo.queue("asked").await;
    for player in [&mut ana, &mut bo] {
        player.expect_entry(|entry| entry["accept_by"].is_u64()).await;
        player.ok("queue.accept", json!({"queue": "asked"})).await;
    }
    let room = expect_match(&mut [&mut ana, &mut bo]).await;

    // A short timeout could end the room before a node has shown it, so its end is wound back by the default one.
    let run_out = r#"local key = KEYS[1] .. ':room:' .. ARGV[1]
        local room = string.gsub(redis.call('HGET', key, 'room'), '"state_ends":(%d+)', function(ends)
          return string.format('"state_ends":%d', ends - 30000)
        end)
        redis.call('HSET', key, 'room', room)
        redis.call('ZADD', KEYS[1] .. ':due', 0, ARGV[1])"#;
    stack.redis.run(&["EVAL", run_out, "1", "lobbyd:{b:queue:asked}", room["id"].as_str().unwrap()]).await;
    let entry = expect_return(&mut ana).await;

    assert_eq!((&entry["since"], &entry["members"][0]["accepted"]), (&since, &json!(false)));
    expect_return(&mut bo).await;
    let (assign, server) = assignment(&room);
    a.api(&assign, server).await.refused(409, "conflict");
}

#[tokio::test]
async fn a_player_whose_seat_times_out_calls_the_match_off() {
    let stack = Stack::with(BRISK).await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.queue("duel").await;
    bo.queue("duel").await;
    expect_match(&mut [&mut ana, &mut bo]).await;

    bo.close().await;

    expect_return(&mut ana).await;
    assert_eq!(a.api_get("/users/bo/entry").await["entry"], Value::Null);
}

#[tokio::test]
async fn an_ordinary_room_goes_on_starting_until_it_has_too_few_players() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    let id = ana.create_room(json!({"min_players": 2})).await;
    for guest in [&mut bo, &mut cy] {
        guest.join_room(&id).await;
        guest.set_member(json!({"ready": true})).await;
    }
    let (assign, server) = assignment(&ana.ok("room.start", json!({})).await["room"]);

    cy.leave_room().await;
    assert_eq!(ana.room().await["state"], "starting");
    bo.leave_room().await;

    assert_eq!(ana.room().await["state"], "waiting");
    a.api(&assign, server).await.refused(409, "conflict");
}
