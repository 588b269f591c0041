//! Spectators have seats in a room, and no part in its matches.

use futures::future::join_all;

use crate::support::*;

const ADDRESS: &str = "192.0.2.1:7777";
const TICKET_SECRET: &str = "a-ticket-secret-of-at-least-32-bytes";

fn watching(room: &str) -> Value {
    json!({"room": room, "spectate": true})
}

async fn spectate(client: &mut Client, room: &str) -> Value {
    client.ok("room.join", watching(room)).await["room"].take()
}

#[tokio::test]
async fn a_spectator_follows_a_room_and_its_match_but_is_no_player() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    let node = || hook.attach(stack.serve()).set("rooms.ticket_secret", TICKET_SECRET).ready();
    let (a, b) = tokio::join!(node(), node());
    let (mut ana, mut bo) = (a.user("ana").await, a.user("bo").await);
    let (mut sam, mut tia) = (b.user("sam").await, b.user("tia").await);
    let room = ana.create_room(json!({"capacity": 2, "teams": {"red": 1, "blue": 1}, "spectators": 2})).await;

    let seen = spectate(&mut sam, &room).await;
    assert_eq!(seen["spectators"], json!([{"id": "sam", "name": "sam", "connected": true}]));
    assert_eq!(
        (ids(&seen["members"]), &seen["players"], &seen["spectator_seats"]),
        (vec!["ana"], &json!(1), &json!(2))
    );
    assert_eq!(a.api_get(&format!("/rooms?bucket={BUCKET}")).await["rooms"], json!([seen]));
    bo.join_room(&room).await;
    bo.set_member(json!({"ready": true})).await;

    let channel = format!("room:{room}");
    ana.join(&channel).await;
    sam.send(&channel, "good luck").await;
    ana.expect_text(&channel, "good luck").await;
    sam.refused("chat.join", json!({"channel": format!("team:{room}:red")}), "forbidden").await;
    assert_eq!(sam.refused("room.set_member", json!({"ready": true}), "forbidden").await["reason"], "spectating");
    ana.refused("room.set_member", json!({"user": "sam", "team": "red"}), "not_found").await;
    ana.refused("room.transfer", json!({"user": "sam"}), "not_found").await;
    spectate(&mut sam, &room).await;
    sam.refused("room.join", json!({"room": room}), "room_full").await;
    bo.refused("room.join", watching(&room), "already_in_room").await;

    ana.ok("room.start", json!({"address": ADDRESS})).await;
    spectate(&mut tia, &room).await;
    for spectator in [&mut sam, &mut tia] {
        let ticket = spectator.expect_event("room.ticket").await;
        let claims = verified_claims(&ticket["ticket"], TICKET_SECRET).unwrap();
        assert_eq!(
            [&ticket["spectator"], &claims["spectator"], &claims["team"]],
            [&json!(true), &json!(true), &json!(null)]
        );
    }
    assert_eq!(a.user("tia").await.welcome["ticket"]["spectator"], true);

    // Sam joined before Bo, and Ana is a spectator by the end.
    ana.leave_room().await;
    ana.refused("room.join", watching(&room), "room_full").await;
    bo.ok("room.kick", json!({"user": "tia"})).await;
    assert_eq!(spectate(&mut ana, &room).await["host"], "bo");
    bo.ok("room.finish", json!({})).await;
    let roster = hook.next_of("room.finished").await.answer(204)["data"]["roster"].take();
    assert_eq!((ids(&roster), &roster[0]["left"]), (vec!["ana", "bo"], &json!(true)));

    bo.leave_room().await;
    assert_eq!(sam.expect_event("room.left").await["reason"], "closed");
    sam.create_room(json!({})).await;
}

#[tokio::test]
async fn what_keeps_a_player_out_keeps_a_spectator_out_and_a_party_watches_together() {
    let stack = Stack::with(&[("api.key", API_KEY), ("parties.enabled", "true")]).await;
    let node = stack.node().await;
    let (mut ana, mut sam, mut tia) = (node.user("ana").await, node.user("sam").await, node.user("tia").await);
    ana.refused(
        "room.create",
        json!({"bucket": BUCKET, "name": "Big", "capacity": 99, "spectators": 2}),
        "bad_request",
    )
    .await;
    let room = ana.create_room(json!({})).await;
    assert_eq!(sam.refused("room.join", watching(&room), "room_full").await["reason"], "no_spectators");
    ana.refused("room.update", json!({"spectators": 97}), "bad_request").await;

    ana.update_room(json!({"spectators": 1, "visibility": "private", "password": "sesame", "locked": true})).await;
    let by_code = json!({"code": ana.room_code().await, "spectate": true});
    sam.refused("room.join", watching(&room), "not_found").await;
    sam.refused("room.join", by_code.clone(), "room_locked").await;
    ana.update_room(json!({"locked": false})).await;
    sam.refused("room.join", by_code, "wrong_password").await;
    ana.ok("room.invite", json!({"user": "sam"})).await;
    sam.lead(&mut [&mut tia]).await;
    assert_eq!(sam.refused("room.join", watching(&room), "room_full").await["reason"], "no_seats_for_party");
    ana.update_room(json!({"spectators": 2})).await;

    assert_eq!(ids(&spectate(&mut sam, &room).await["spectators"]), ["sam", "tia"]);
    tia.expect_room("her seat", |room| room["spectators_free"] == 0).await;
    ana.refused("room.update", json!({"spectators": 1}), "conflict").await;

    node.api("DELETE /users/tia", json!({})).await.ok();
    ana.expect_room("Tia to go", |room| ids(&room["spectators"]) == ["sam"]).await;
    ana.update_room(json!({"visibility": "public", "password": ""})).await;
    ana.toward("user.block", "uma").await;
    node.user("uma").await.refused("room.join", watching(&room), "not_found").await;
    ana.ok("room.start", json!({})).await;
    ana.ok("room.kick", json!({"user": "sam"})).await;
    sam.refused("room.join", merged(watching(&room), json!({"solo": true})), "forbidden").await;
}

#[tokio::test]
async fn a_game_servers_room_keeps_its_spectators_without_a_host_but_not_one_who_has_dropped() {
    let stack = Stack::with(&[("api.key", API_KEY), ("rooms.grace_ms", "300")]).await;
    let node = stack.node().await;
    let (mut ana, mut sam, mut tia) = (node.user("ana").await, node.user("sam").await, node.user("tia").await);
    let fields = json!({"bucket": BUCKET, "name": "EU 1", "capacity": 2, "spectators": 2, "address": ADDRESS});
    let room = node.api("POST /rooms", fields).await.ok()["room"]["id"].as_str().unwrap().to_owned();
    spectate(&mut sam, &room).await;
    assert_eq!(spectate(&mut tia, &room).await["host"], Value::Null);
    assert_eq!(ana.join_room(&room).await["host"], "ana");
    ana.ok("room.start", json!({})).await;

    ana.close().await;
    sam.expect_room("Ana to be away", |room| member(room, "ana")["connected"] == false).await;
    tia.close().await;

    let after = sam.expect_room("Tia's seat to end", |room| ids(&room["spectators"]) == ["sam"]).await;
    assert_eq!((ids(&after["members"]), &after["host"]), (vec!["ana"], &json!("ana")));
    node.user("ana").await.leave_room().await;
    let after = sam.room().await;
    assert_eq!((&after["host"], ids(&after["spectators"])), (&Value::Null, vec!["sam"]));
    node.api(&format!("DELETE /rooms/{room}"), json!({})).await.ok();
    assert_eq!(sam.expect_event("room.left").await["reason"], "closed");
}

#[tokio::test]
async fn rooms_that_can_only_be_watched_are_listed_on_request_and_crowd_out_no_other() {
    let stack = Stack::with(&[("api.key", API_KEY)]).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut sam) = (a.user("ana").await, a.user("bo").await, b.user("sam").await);
    let open = ana.create_room(json!({})).await;
    let on_air = json!({"bucket": BUCKET, "filter": {"spectate": true, "state": "playing"}});
    let mut matches = RoomList::watch_with(a.user("watcher").await, on_air.clone()).await;
    // More than the page with which a node's copy of the list starts.
    let mut hosts = a.users("host", 260).await;
    for some in hosts.chunks_mut(20) {
        join_all(some.iter_mut().map(|host| host.create_room_with(&mut [], json!({"capacity": 1, "spectators": 1}))))
            .await;
    }
    let playing = bo.create_room(json!({"spectators": 2})).await;
    bo.ok("room.start", json!({"relay": true})).await;

    let mut plain = RoomList::watch(b.user("watcher").await).await;
    let listed = plain.comes_to_equal_a_fresh_list().await;
    assert_eq!(
        (ids(&listed), &listed[0]["state"], listed[0].get("spectators_free")),
        (vec![&*open], &json!("waiting"), None)
    );
    assert_eq!(ids(&sam.ok("lobby.recommend", json!({"bucket": BUCKET})).await["rooms"]), [&open]);
    assert_eq!(a.api_get("/buckets").await["buckets"], json!([{"bucket": BUCKET, "rooms": 262, "joinable": 1}]));
    let watchable = json!({"bucket": BUCKET, "limit": 50, "filter": {"spectate": true}});
    assert_eq!(ids(&sam.all_pages("lobby.list", watchable, "rooms").await).len(), 261);
    let for_two = json!({"bucket": BUCKET, "filter": {"spectate": true, "min_free": 2}});
    assert_eq!(ids(&sam.ok("lobby.list", for_two).await["rooms"]), [&playing]);
    sam.refused("room.quick_join", on_air.clone(), "bad_request").await;
    sam.refused("lobby.recommend", merged(on_air, json!({"hold": true})), "bad_request").await;

    spectate(&mut sam, &playing).await;
    assert_eq!(matches.comes_to_equal_a_fresh_list().await[0]["spectators_free"], 1);
    bo.ok("room.finish", json!({})).await;
    matches.comes_to_show(&[]).await;
    plain.comes_to_show(&[&open, &playing]).await;
}
