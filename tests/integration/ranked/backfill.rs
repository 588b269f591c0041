//! A match in play takes substitutes from its queue.

use super::game::*;
use crate::support::*;

const QUEUES: &str = r#"
[queues.duel]
teams = { red = 1, blue = 1 }
backfill = true

[queues.arena]
teams = { red = 2, blue = 2 }
roles = { tank = 1, healer = 1 }
regions = ["eu", "us"]
attributes = ["mode"]
values = { mode = ["flag", "hill"] }
rating_window = 100
backfill = true

[queues.asked]
teams = { red = 1, blue = 1 }
accept_ms = 60000
backfill = true

[queues.small]
teams = { red = 2, blue = 2 }
min_players = 2
fill_ms = 0
accept_ms = 60000
backfill = true

[queues.pairs]
teams = { red = 2, blue = 2 }
roles = { tank = 1, healer = 1 }
"#;

impl Game {
    async fn set_backfill(&self, room: &Value, enabled: bool) -> Value {
        self.of_match(room, "PUT backfill", json!({"enabled": enabled})).await.ok()["room"].take()
    }

    async fn accept(&self, player: &mut Client) {
        let queue = self.offered(player.id()).await["queue"].take();
        player.ok("queue.accept", json!({"queue": queue})).await;
    }

    /// Ana plays alone in a queue that asks, because Bo has left.
    async fn short_of_one_who_accepts(&self, queue: &str) -> (Client, Value) {
        let mut ana = self.queued("ana", queue, json!({})).await;
        let mut bo = self.queued("bo", queue, json!({})).await;
        self.accept(&mut ana).await;
        self.accept(&mut bo).await;
        let room = self.assign(&seated(&mut ana).await).await;
        bo.leave_room().await;
        (ana, room)
    }
}

#[tokio::test]
async fn a_substitute_fits_the_seat_and_the_match_and_the_game_server_is_told_who_is_coming() {
    let mut game = Game::start(QUEUES).await;
    let wish = |role: &str, region: &str, mode: &str| {
        let attributes = json!({"mode": mode});
        json!({"queue": "arena", "roles": [role], "latency": {region: 20}, "attributes": attributes})
    };
    let mut players = Vec::new();
    for (id, role) in [("a", "tank"), ("b", "tank"), ("c", "healer"), ("d", "healer")] {
        players.push(game.queued(id, "arena", wish(role, "us", "flag")).await);
    }
    let room = game.assign(&seated(&mut players[3]).await).await;
    assert_eq!(room["backfill"], true);
    players[3].leave_room().await;

    players.push(game.queued("wrong-role", "arena", wish("tank", "us", "flag")).await);
    players.push(game.queued("wrong-region", "arena", wish("healer", "eu", "flag")).await);
    players.push(game.queued("wrong-mode", "arena", wish("healer", "us", "hill")).await);
    let mut too_good = game.node.user_with("too-good", json!({"rating": 1700})).await;
    too_good.ok("queue.join", wish("healer", "us", "flag")).await;
    let mut sub = game.node.user_with("sub", json!({"rating": 1550})).await;
    sub.ok("queue.join", wish("healer", "us", "flag")).await;

    let filled = sub.expect_match().await;
    let seat = json!({"role": "healer", "team": member(&room, "d")["team"]});
    assert_has(&filled, json!({"id": room["id"], "match": room["match"], "state": "playing"}));
    assert_has(member(&filled, "sub"), seat.clone());
    assert_eq!(sub.expect_event("room.ticket").await["address"], ADDRESS);
    players[0].expect_room("the substitute", |room| member(room, "sub").is_object()).await;
    let joined = game.event_of(&room, "room.joined").await;
    assert_eq!(joined["users"], json!(["sub"]));
    assert_has(listed(&joined["roster"], "sub"), merged(seat, json!({"substitute": true, "rating": 1550.0})));
    game.finish(&room, json!({})).await.ok();
    let roster = game.event_of(&room, "room.finished").await["roster"].take();
    assert_has(listed(&roster, "d"), json!({"left": true, "deserted": true, "substitute": null}));
    assert_has(listed(&roster, "sub"), json!({"left": false, "deserted": null, "substitute": true}));
}

#[tokio::test]
async fn a_running_match_comes_before_a_new_one_but_does_not_take_back_its_deserter() {
    let game = Game::start(QUEUES).await;
    let ([_ana, mut bo], room) = game.playing("duel", ["ana", "bo"]).await;
    bo.leave_room().await;
    bo.queue("duel").await;

    let mut cy = game.queued("cy", "duel", json!({})).await;

    let filled = seated(&mut cy).await;
    assert_eq!((&filled["id"], players_of(&filled)), (&room["id"], vec!["ana", "cy"]));
    bo.ok("queue.leave", json!({"queue": "duel"})).await;
    bo.refused("room.join", json!({"room": room["id"]}), "room_full").await;
}

#[tokio::test]
async fn the_game_server_stops_backfill_and_asks_for_it_and_the_matchs_end_stops_it_too() {
    let game = Game::start(QUEUES).await;
    let ([_ana, mut bo], room) = game.playing("duel", ["ana", "bo"]).await;

    assert_ne!(game.set_backfill(&room, false).await["backfill"], true);
    bo.leave_room().await;
    let ([_cy, mut di], second) = game.playing("duel", ["cy", "di"]).await;
    assert_eq!(players_of(&second), ["cy", "di"]);

    let mut ed = game.queued("ed", "duel", json!({})).await;
    assert_eq!(game.set_backfill(&room, true).await["backfill"], true);
    assert_eq!(seated(&mut ed).await["id"], room["id"]);

    di.leave_room().await;
    assert_ne!(game.finish(&second, json!({})).await.ok()["room"]["backfill"], true);
    let (_players, third) = game.starting("duel", ["flo", "gil"]).await;
    assert_eq!(players_of(&third), ["flo", "gil"]);
    game.of_match(&second, "PUT backfill", json!({"enabled": true})).await.refused(409, "conflict");
    game.of_match(&room, "PUT backfill", json!({"enabled": true, "match": "another"})).await.refused(409, "conflict");
    bo.create_room(json!({})).await;
    let own = bo.ok("room.start", json!({})).await["room"].take();
    let refusal = game.of_match(&own, "PUT backfill", json!({"enabled": true})).await;
    assert_eq!(refusal.body["error"]["reason"], "not_queue_match");
}

#[tokio::test]
async fn a_substitute_is_asked_first_and_the_seat_goes_to_the_next_if_they_decline() {
    let game = Game::start(QUEUES).await;
    let (mut ana, room) = game.short_of_one_who_accepts("asked").await;
    let mut cy = game.queued("cy", "asked", json!({})).await;
    game.offered("cy").await;
    let mut di = game.queued("di", "asked", json!({})).await;
    let _elsewhere = game.starting("duel", ["x", "y"]).await;
    assert_eq!(game.entry("di").await["accept_by"], Value::Null, "the seat is on offer to one at a time");

    cy.ok("queue.leave", json!({"queue": "asked"})).await;
    game.accept(&mut di).await;

    assert_eq!(di.expect_match().await["id"], room["id"]);
    assert_eq!(players_of(&ana.room().await), ["ana", "di"]);
}

#[tokio::test]
async fn a_substitute_keeps_their_place_if_the_match_ends_before_they_accept() {
    let game = Game::start(QUEUES).await;
    let (mut ana, room) = game.short_of_one_who_accepts("asked").await;
    let mut cy = game.queued("cy", "asked", json!({})).await;
    let since = game.offered("cy").await["since"].take();

    game.finish(&room, json!({})).await.ok();
    cy.request("queue.accept", json!({"queue": "asked"})).await;

    eventually("the offer is withdrawn", async || game.entry("cy").await["accept_by"].is_null()).await;
    assert_eq!(game.entry("cy").await["since"], since);
    assert_eq!(players_of(&ana.room().await), ["ana"]);
}

#[tokio::test]
async fn a_substitute_does_not_make_a_small_match_uneven_after_the_leaver_has_come_back() {
    let game = Game::start(QUEUES).await;
    let (mut ana, room) = game.short_of_one_who_accepts("small").await;
    let mut cy = game.queued("cy", "small", json!({})).await;
    game.offered("cy").await;

    game.node.user("bo").await.join_room(id_of(&room)).await;
    cy.request("queue.accept", json!({"queue": "small"})).await;

    eventually("the offer ends", async || game.entry("cy").await["accept_by"].is_null()).await;
    assert_eq!(players_of(&ana.room().await), ["ana", "bo"]);
    assert!(game.entry("cy").await.is_object());
}

#[tokio::test]
async fn a_free_seats_wait_goes_on_when_another_player_leaves() {
    let game = Game::start("queues.crew = { teams = { all = 3 }, backfill = true }").await;
    let ([_ana, mut bo, mut cy], room) = game.playing("crew", ["ana", "bo", "cy"]).await;
    let vacancy = async || {
        let redis = &game.stack.redis;
        let stored: String = redis.query(&["HGET", &redis.keys("*:vacancies").await[0], id_of(&room)]).await;
        serde_json::from_str::<Value>(&stored).unwrap()
    };
    bo.leave_room().await;
    let first = vacancy().await;

    cy.leave_room().await;

    let second = vacancy().await;
    assert_eq!((&second["since"], ids(&second["players"])), (&first["since"], vec!["ana"]));
}

#[tokio::test]
async fn only_a_matchs_own_players_come_back_and_only_to_their_own_team_and_role() {
    let mut game = Game::start(QUEUES).await;
    let (mut players, room) = game.playing("pairs", ["a", "b", "c", "d"]).await;
    let seat_of = |user: &str| json!({"team": member(&room, user)["team"], "role": member(&room, user)["role"]});
    for player in &mut players[..3] {
        player.leave_room().await;
    }
    let mut stranger = game.node.user("stranger").await;

    let reply = stranger.request("room.join", json!({"code": room["code"]})).await;
    assert!(reply["error"].is_object(), "{reply}");
    assert_has(member(&players[2].join_room(id_of(&room)).await, "c"), seat_of("c"));

    let mut sub = game.queued("sub", "pairs", json!({})).await;
    game.set_backfill(&room, true).await;
    let taken = member(&seated(&mut sub).await, "sub").clone();
    let is_replaced = |user: &str| merged(taken.clone(), seat_of(user)) == taken;
    let (replaced, spared) = if is_replaced("a") { (0, 1) } else { (1, 0) };
    let refusal = players[replaced].request("room.join", json!({"room": room["id"]})).await;
    assert!(["team_full", "room_full"].iter().any(|code| refusal["error"]["code"] == *code), "{refusal}");
    let back = players[spared].join_room(id_of(&room)).await;
    assert_has(member(&back, players[spared].id()), seat_of(players[spared].id()));
    game.finish(&room, json!({})).await.ok();
    assert_has(listed(&game.event_of(&room, "room.finished").await["roster"], "c"), json!({"rejoined": true}));
}

#[tokio::test]
async fn a_substitute_is_not_put_on_a_team_with_a_player_whom_they_block_or_who_blocks_them() {
    let game = Game::start("queues.crew = { teams = { all = 3 }, backfill = true }").await;
    let ([mut ana, _bo, mut cy], room) = game.playing("crew", ["ana", "bo", "cy"]).await;
    let [mut pest, mut picky] = game.users(["pest", "picky"]).await;
    ana.toward("user.block", "pest").await;
    picky.toward("user.block", "bo").await;
    cy.leave_room().await;
    pest.queue("crew").await;
    picky.queue("crew").await;

    let mut sub = game.queued("sub", "crew", json!({})).await;

    let filled = seated(&mut sub).await;
    assert_eq!((&filled["id"], players_of(&filled)), (&room["id"], vec!["ana", "bo", "sub"]));
}
