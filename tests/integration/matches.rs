//! From start to rematch, with a player as the game's host.

mod records;

use crate::support::*;

const ADDRESS: &str = "192.0.2.1:7777";
const TICKET_SECRET: &str = "a-ticket-secret-of-at-least-32-bytes";

async fn two_nodes(stack: &Stack) -> (Node, Node) {
    let node = || stack.serve().set("rooms.ticket_secret", TICKET_SECRET).ready();
    tokio::join!(node(), node())
}

/// Ana hosts, and Bo is ready.
async fn ready_pair(a: &Node, b: &Node) -> (String, Client, Client) {
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let room = ana.create_room(json!({"teams": {"red": 2, "blue": 2}})).await;
    bo.join_room(&room).await;
    bo.set_member(json!({"ready": true})).await;
    (room, ana, bo)
}

async fn start(host: &mut Client) -> Value {
    host.ok("room.start", json!({"address": ADDRESS})).await["room"].take()
}

/// Checks a ticket as the game server would.
fn assert_admits(ticket: &Value, user: &str, room: &Value) {
    assert_eq!((&ticket["room"], &ticket["match"], &ticket["address"]), (&room["id"], &room["match"], &json!(ADDRESS)));
    let claims = verified_claims(&ticket["ticket"], TICKET_SECRET).expect("the ticket is signed");
    assert_eq!((&claims["sub"], &claims["team"]), (&json!(user), &member(room, user)["team"]));
    assert_eq!((&claims["room"], &claims["match"]), (&room["id"], &room["match"]));
    assert!(claims["exp"].as_u64().unwrap() <= unix_seconds() + 121, "{claims}");
}

#[tokio::test]
async fn a_start_needs_enough_players_all_connected_and_the_others_ready() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let room = ana.create_room(json!({"min_players": 2})).await;
    let mut why_not = async || ana.refused("room.start", json!({"address": ADDRESS}), "not_ready").await;

    assert_eq!(why_not().await["message"], "the room needs 2 players");
    bo.join_room(&room).await;
    assert_eq!(why_not().await["message"], "bo is not ready");
    bo.set_member(json!({"ready": true})).await;
    bo.close().await;
    ana.expect_room("Bo to be away", |room| member(room, "bo")["connected"] == false).await;
    assert_eq!(ana.refused("room.start", json!({}), "not_ready").await["message"], "bo is not connected");

    let mut bo = a.resume(&bo).await;
    bo.set_member(json!({"ready": true})).await;
    assert_eq!(start(&mut ana).await["state"], "playing");
}

#[tokio::test]
async fn every_tab_gets_its_own_users_ticket_once_and_a_ticket_is_no_login() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (_, mut ana, mut bo) = ready_pair(&a, &b).await;
    let mut other_tab = a.user("bo").await;

    let room = start(&mut ana).await;
    bo.set_member(json!({"data": "loaded"})).await;

    for client in [&mut ana, &mut bo, &mut other_tab] {
        let ticket = client.expect_event("room.ticket").await;
        assert_admits(&ticket, client.id(), &room);
        client.expect_room("a later change", |room| member(room, "bo")["data"] == "loaded").await;
        client.expect_no_event("room.ticket").await;
        a.turns_away(ticket["ticket"].as_str().unwrap(), "unauthorized", 4500).await;
    }
}

#[tokio::test]
async fn with_no_ticket_secret_players_still_get_the_address() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (id, mut ana, mut bo) = ready_pair(&a, &b).await;

    let room = start(&mut ana).await;

    let expected = json!({"room": id, "match": room["match"], "address": ADDRESS, "spectator": false, "ticket": null});
    assert_eq!(bo.ok("room.get", json!({})).await["ticket"], expected);
}

#[tokio::test]
async fn a_playing_room_admits_nobody_and_keeps_its_roster() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (id, mut ana, mut bo) = ready_pair(&a, &b).await;
    let mut cy = b.user("cy").await;

    let room = start(&mut ana).await;

    assert_eq!(cy.list().await, json!([]));
    cy.refused("room.join", json!({"room": id}), "room_locked").await;
    for op in ["room.update", "room.transfer", "room.start"] {
        ana.refused(op, json!({"user": "bo", "name": "Renamed"}), "conflict").await;
    }
    bo.refused("room.set_member", json!({"team": member(&room, "ana")["team"]}), "conflict").await;
    bo.refused("room.finish", json!({}), "forbidden").await;
    assert_eq!(ana.room().await, room);
}

#[tokio::test]
async fn a_player_whose_node_crashes_mid_match_gets_back_in_long_after_the_grace_time() {
    let stack = Stack::with(BRISK).await;
    let (a, mut b) = two_nodes(&stack).await;
    let (_, mut ana, _bo) = ready_pair(&a, &b).await;
    let room = start(&mut ana).await;

    b.kill();
    ana.expect_room("Bo to be away", |room| member(room, "bo")["connected"] == false).await;
    ana.sit_through_heartbeats(8).await;

    let mut bo = a.user("bo").await;
    assert_eq!(bo.welcome["room"]["state"], "playing");
    assert_admits(&bo.welcome["ticket"], "bo", &room);
    assert_admits(&bo.ok("room.get", json!({})).await["ticket"], "bo", &room);
    ana.expect_room("Bo to be back", |room| member(room, "bo")["connected"] == true).await;
}

#[tokio::test]
async fn room_get_gives_a_ticket_that_lasts_from_now() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (_, mut ana, mut bo) = ready_pair(&a, &b).await;
    start(&mut ana).await;
    let expiry = |ticket: &Value| verified_claims(&ticket["ticket"], TICKET_SECRET).unwrap()["exp"].as_u64();
    let first = expiry(&bo.expect_event("room.ticket").await);

    eventually("a ticket expires later", async || expiry(&bo.ok("room.get", json!({})).await["ticket"]) > first).await;
}

#[tokio::test]
async fn a_finish_leads_to_a_rematch_with_a_new_id_and_new_tickets() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (id, mut ana, mut bo) = ready_pair(&a, &b).await;
    let first = start(&mut ana).await;
    bo.expect_event("room.ticket").await;

    let between = ana.ok("room.finish", json!({"nonce": "first"})).await["room"].take();

    assert_eq!((&between["state"], &between["match"]), (&json!("waiting"), &Value::Null));
    assert_eq!(of_members(&between, "team"), of_members(&first, "team"));
    assert_eq!(bo.ok("room.get", json!({})).await["ticket"], Value::Null);
    assert_eq!(ids(&bo.list().await), [&id]);
    ana.refused("room.finish", json!({}), "conflict").await;
    ana.refused("room.start", json!({"address": ADDRESS}), "not_ready").await;

    bo.set_member(json!({"ready": true})).await;
    let second = start(&mut ana).await;
    assert_ne!(second["match"], first["match"]);
    assert_admits(&bo.expect_event("room.ticket").await, "bo", &second);
    ana.ok("room.finish", json!({"nonce": "first"})).await;
    assert_eq!(bo.room().await["state"], "playing");
}

#[tokio::test]
async fn the_heir_of_a_host_who_quits_mid_match_can_finish_it() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (_, mut ana, mut bo) = ready_pair(&a, &b).await;
    start(&mut ana).await;

    ana.leave_room().await;

    assert_eq!(bo.ok("room.finish", json!({})).await["room"]["state"], "waiting");
}

#[tokio::test]
async fn a_start_that_gets_no_server_times_out_and_leaves_everybody_ready() {
    let stack = Stack::with(&[("rooms.start_timeout_ms", "500")]).await;
    let (a, b) = stack.two_nodes().await;
    let (id, mut ana, mut bo) = ready_pair(&a, &b).await;

    let starting = ana.ok("room.start", json!({})).await["room"].take();
    assert!(starting["state"] == "starting" && starting["match"].is_string(), "{starting}");
    ana.refused("room.finish", json!({}), "conflict").await;

    let is_later = |room: &Value| room["version"].as_u64() > starting["version"].as_u64();
    let after = bo.expect_room("the timeout", is_later).await;
    assert_eq!((&after["state"], &after["match"]), (&json!("waiting"), &Value::Null));
    assert_eq!(ids(&bo.list().await), [&id]);
    bo.expect_no_event("room.ticket").await;
    start(&mut ana).await;
}

#[tokio::test]
async fn a_match_that_nobody_finishes_times_out_and_then_frees_the_seats_of_the_absent() {
    let stack = Stack::with(&[("rooms.match_max_ms", "1000"), ("rooms.grace_ms", "200")]).await;
    let (a, b) = stack.two_nodes().await;
    let (_, mut ana, mut bo) = ready_pair(&a, &b).await;
    start(&mut ana).await;

    drop(ana);

    let after = bo.expect_room("Ana's seat to end", |room| room["players"] == 1).await;
    assert_eq!((&after["state"], &after["host"]), (&json!("waiting"), &json!("bo")));
    assert_eq!(of_members(&after, "ready"), json!([false]));
}

#[tokio::test]
async fn a_host_keeps_the_role_through_a_reload_and_loses_it_by_staying_away() {
    let stack = Stack::with(&[("presence.heartbeat_ms", "500"), ("presence.timeout_ms", "3000")]).await;
    let (a, b) = stack.two_nodes().await;
    let (_, mut ana, mut bo) = ready_pair(&a, &b).await;
    start(&mut ana).await;

    ana.close().await;
    bo.expect_room("Ana to be away", |room| member(room, "ana")["connected"] == false).await;
    let mut ana = b.resume(&ana).await;
    assert_eq!(ana.welcome["room"]["host"], "ana");
    ana.close().await;

    let room = bo.expect_room("Bo to host", |room| room["host"] == "bo").await;
    assert_eq!((&room["state"], ids(&room["members"])), (&json!("playing"), vec!["ana", "bo"]));
    assert_eq!(bo.ok("room.finish", json!({})).await["room"]["state"], "waiting");
}
