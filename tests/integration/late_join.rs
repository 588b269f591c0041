//! Players who enter a match in play: newcomers, and its own players who come back.

use crate::support::*;

const ADDRESS: &str = "192.0.2.1:7777";
const TICKET_SECRET: &str = "a-ticket-secret-of-at-least-32-bytes";

async fn listed(client: &mut Client, filter: Value) -> Value {
    client.ok("lobby.list", json!({"bucket": BUCKET, "filter": filter})).await["rooms"].take()
}

#[tokio::test]
async fn a_newcomer_finds_a_running_match_and_gets_a_ticket_and_the_backend_hears_of_it() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    let node = || hook.attach(stack.serve()).set("rooms.ticket_secret", TICKET_SECRET).ready();
    let (a, b) = tokio::join!(node(), node());
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    befriend(&mut ana, &mut cy).await;
    let room = ana.create_room(json!({"capacity": 2, "teams": {"red": 1, "blue": 1}, "late_join": true})).await;
    assert_eq!(listed(&mut bo, json!({"state": "playing"})).await, json!([]));

    let id = ana.ok("room.start", json!({})).await["room"]["match"].take();
    assert_eq!(bo.list().await, json!([]));
    assert_eq!(bo.refused("room.join", json!({"room": room}), "room_locked").await["reason"], "in_match");
    a.api(&format!("POST /rooms/{room}/assign"), json!({"match": id, "address": ADDRESS})).await.ok();
    let mut list = RoomList::watch(b.user("watcher").await).await;
    assert_eq!(list.comes_to_equal_a_fresh_list().await[0]["state"], "playing");
    eventually("Ana's friend is shown the room", async || cy.friends().await[0]["room"] == room).await;
    assert_eq!(listed(&mut bo, json!({"state": "waiting"})).await, json!([]));
    bo.refused("room.quick_join", json!({"bucket": BUCKET, "filter": {"state": "waiting"}}), "not_found").await;
    assert_eq!(bo.hold_seat(json!({"filter": {"state": "playing"}})).await, room);
    cy.refused("room.join", json!({"room": room}), "room_full").await;

    let joined = bo.quick_join(json!({})).await;

    let ticket = bo.expect_event("room.ticket").await;
    let claims = verified_claims(&ticket["ticket"], TICKET_SECRET).unwrap();
    assert_eq!((&claims["match"], &claims["team"]), (&id, &member(&joined, "bo")["team"]));
    assert_eq!((&claims["spectator"], &ticket["spectator"]), (&json!(false), &json!(false)));
    list.comes_to_show(&[]).await;
    let event = hook.next_of("room.joined").await.answer(204)["data"].take();
    assert_eq!(event, json!({"room": joined, "match": id, "users": ["bo"]}));
    ana.refused("room.kick", json!({"user": "bo"}), "conflict").await;
    ana.refused("room.update", json!({"locked": true}), "conflict").await;

    bo.leave_room().await;
    cy.join_room(&room).await;
    bo.refused("room.join", json!({"room": room}), "room_full").await;
    a.api(&format!("POST /rooms/{room}/finish"), json!({"match": id})).await.ok();
    let roster = hook.next_of("room.finished").await.answer(204)["data"]["roster"].take();
    assert_eq!(ids(&roster), ["ana", "bo", "cy"]);
    assert_eq!(roster[1], json!({"id": "bo", "name": "bo", "team": claims["team"], "left": true}));
    assert_eq!(roster[2]["left"], false);
}

#[tokio::test]
async fn a_quick_join_for_a_waiting_room_passes_over_a_new_room_that_has_started() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let search = json!({"filter": {"state": "waiting"}, "create": {"name": "Arena", "capacity": 4, "late_join": true}});
    let first = ana.quick_join(search.clone()).await;
    ana.ok("room.start", json!({"relay": true})).await;

    let second = bo.quick_join(search).await;

    assert_eq!((&second["host"], &first["late_join"]), (&json!("bo"), &json!(true)));
}

#[tokio::test]
async fn players_of_a_queues_match_come_back_to_their_teams_and_nobody_else_gets_in() {
    let stack = Stack::start().await;
    let (a, b) = stack.nodes_with_parties("[queues.duel]\nteams = { red = 1, blue = 1, green = 1 }", |it| it).await;
    let mut players = a.users("player", 3).await;
    for player in &mut players {
        player.queue("duel").await;
    }
    let before = players[0].expect_match().await;
    let room = before["id"].as_str().unwrap();
    a.api(&format!("POST /rooms/{room}/assign"), json!({"match": before["match"], "address": ADDRESS})).await.ok();
    players.sort_by_key(|player| player.id() != before["host"]);
    let [host, others @ ..] = &mut players[..] else { unreachable!() };
    host.toward("user.block", others[0].id()).await;

    // In one of the two orders, the emptiest team is the other player's.
    for _ in 0..2 {
        for player in others.iter_mut() {
            player.leave_room().await;
        }
        for player in others.iter_mut() {
            let after = player.join_room(room).await;
            assert_eq!(member(&after, player.id())["team"], member(&before, player.id())["team"]);
        }
        others.reverse();
    }

    assert_eq!(others[0].ok("room.get", json!({})).await["ticket"]["match"], before["match"]);
    others[0].leave_room().await;
    let mut stranger = b.user("stranger").await;
    stranger.refused("room.join", json!({"room": room}), "not_found").await;
    others[0].lead(&mut [&mut stranger]).await;
    others[0].refused("room.join", json!({"room": room}), "not_found").await;
    a.api(&format!("POST /rooms/{room}/finish"), json!({"match": before["match"]})).await.ok();
    others[0].refused("room.join", json!({"room": room, "solo": true}), "not_found").await;
}

#[tokio::test]
async fn the_host_of_a_relayed_match_can_lock_and_kick_and_a_dropped_player_frees_the_seat() {
    let stack = Stack::with(&[("rooms.grace_ms", "300"), ("api.key", API_KEY)]).await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut cy) = (node.user("ana").await, node.user("bo").await, node.user("cy").await);
    let room = ana.create_room_with(&mut [&mut bo], json!({})).await;
    bo.set_member(json!({"ready": true})).await;
    ana.ok("room.start", json!({"relay": true})).await;
    bo.close().await;
    ana.expect_room("Bo to be away", |room| member(room, "bo")["connected"] == false).await;

    node.api(&format!("PATCH /rooms/{room}"), json!({"late_join": true})).await.ok();
    ana.expect_room("Bo's seat to be freed", |room| room["players"] == 1).await;

    ana.refused("room.update", json!({"locked": true, "name": "Renamed"}), "conflict").await;
    ana.update_room(json!({"locked": true})).await;
    cy.refused("room.join", json!({"room": room}), "room_locked").await;
    let mut bo = node.user("bo").await;
    assert_eq!(bo.join_room(&room).await["state"], "playing");
    ana.ok("room.kick", json!({"user": "bo"})).await;
    ana.update_room(json!({"locked": false})).await;
    assert_eq!(bo.refused("room.join", json!({"room": room}), "forbidden").await["reason"], "kicked");
    assert_eq!(ids(&cy.join_room(&room).await["members"]), ["ana", "cy"]);

    cy.leave_room().await;
    ana.toward("user.block", "cy").await;
    cy.refused("room.join", json!({"room": room}), "not_found").await;
    ana.toward("user.unblock", "cy").await;
    ana.ok("room.kick", json!({"user": "cy"})).await;
    cy.refused("room.join", json!({"room": room}), "forbidden").await;
    ana.refused("room.kick", json!({"user": "stranger"}), "not_found").await;
}

#[tokio::test]
async fn a_roster_keeps_its_starters_with_their_first_teams_however_many_come_and_go() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    let node = hook.attach(stack.serve()).ready().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let (mut cy, mut di) = (node.user("cy").await, node.user("di").await);
    let fields = json!({"capacity": 3, "teams": {"blue": 2, "red": 1}, "late_join": true});
    let room = ana.create_room_with(&mut [&mut bo], fields).await;
    bo.set_member(json!({"ready": true})).await;
    ana.ok("room.start", json!({"address": ADDRESS})).await;
    bo.leave_room().await;
    assert_eq!(member(&cy.join_room(&room).await, "cy")["team"], "red");
    // Stands for as many visitors as fill the roster.
    let key = stack.redis.keys("*:match:*").await.remove(0);
    let mut record: Value = serde_json::from_str(&stack.redis.query::<String>(&["GET", &key]).await).unwrap();
    let visitors = (0..197).map(|n| json!({"id": format!("visitor{n}"), "name": "Visitor", "left": true}));
    record["roster"].as_array_mut().unwrap().extend(visitors);
    stack.redis.run(&["SET", &key, &record.to_string(), "KEEPTTL"]).await;

    di.join_room(&room).await;
    di.leave_room().await;
    assert_eq!(member(&bo.join_room(&room).await, "bo")["team"], "blue");

    ana.ok("room.finish", json!({})).await;
    let roster = hook.next_of("room.finished").await.answer(204)["data"]["roster"].take();
    assert_eq!(ids(&roster)[..4], ["ana", "bo", "cy", "visitor1"]);
    assert_eq!(ids(&roster)[199..], ["di"]);
    assert_eq!(roster[1], json!({"id": "bo", "name": "bo", "team": "red", "left": false, "rejoined": true}));
}
