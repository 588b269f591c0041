//! A match outlives its players and its room, so that no result is lost.

use crate::boards::BOARDS;
use crate::support::*;

struct Game {
    stack: Stack,
    hook: Webhook,
    node: Node,
    ana: Client,
    bo: Client,
    room: String,
    id: Value,
}

impl Game {
    /// Ana and Bo play a queue's match, on a server.
    async fn assigned(match_max_ms: &str) -> Self {
        let (stack, mut hook) = (Stack::with(BOARDS).await, Webhook::start().await);
        let launch = hook.attach(stack.serve()).set("rooms.match_max_ms", match_max_ms);
        let node = launch.set("queues.duel.teams.red", "1").set("queues.duel.teams.blue", "1").ready().await;
        let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
        ana.queue("duel").await;
        bo.queue("duel").await;
        let starting = ana.expect_match().await;
        bo.expect_match().await;
        let (room, id) = (starting["id"].as_str().unwrap().to_owned(), starting["match"].clone());
        // An event waits only 200 ms for the answer to the one before, so on a busy machine these can change places.
        for kind in ["room.created", "room.starting"] {
            assert_eq!(hook.next_of(kind).await.answer(204)["data"]["room"]["id"], room);
        }
        node.api(&format!("POST /rooms/{room}/assign"), json!({"match": id, "address": "eu1.example:7777"})).await.ok();
        hook.take(&room, "room.started").await;
        Self { stack, hook, node, ana, bo, room, id }
    }

    async fn finish(&self) -> Answer {
        let scores = json!([{"board": "sum", "user": "ana", "score": 3}]);
        let body = json!({"match": self.id, "result": {"winner": "ana"}, "scores": scores});
        self.node.api(&format!("POST /rooms/{}/finish", self.room), body).await
    }

    async fn event(&mut self, kind: &str) -> Value {
        self.hook.take(&self.room, kind).await
    }
}

fn leavers(finished: &Value) -> Vec<&Value> {
    let roster = finished["roster"].as_array().unwrap();
    roster.iter().filter(|player| player["left"] == true).map(|player| &player["id"]).collect()
}

#[tokio::test]
async fn a_match_that_every_player_has_left_takes_its_result_once() {
    let mut game = Game::assigned("60000").await;
    let teams = of_members(&game.ana.room().await, "team");
    game.ana.leave_room().await;
    game.bo.leave_room().await;
    game.event("room.ended").await;

    assert_eq!(game.finish().await.ok(), json!({"room": null}));
    game.finish().await.ok();
    let finish = format!("POST /rooms/{}/finish", game.room);
    game.node.api(&finish, json!({"match": game.id})).await.ok();
    game.node.api(&finish, json!({"match": "another"})).await.refused(404, "not_found");

    let finished = game.event("room.finished").await;
    let roster = json!([
        {"id": "ana", "name": "ana", "team": teams[0], "left": true, "rating": 1500.0, "deserted": true},
        {"id": "bo", "name": "bo", "team": teams[1], "left": true, "rating": 1500.0},
    ]);
    let expected = json!({
        "room": finished["room"], "match": game.id, "reason": "finished", "result": {"winner": "ana"}, "roster": roster,
    });
    assert_eq!(finished, expected);
    assert_eq!((&finished["room"]["bucket"], &finished["room"]["members"]), (&json!("queue:duel"), &json!([])));
    assert_eq!(game.node.top("sum").await, ["1 ana 3"]);
    eventually("no other event is to come", async || game.stack.redis.keys("*:events*").await.is_empty()).await;
    assert!(game.hook.is_idle());
}

#[tokio::test]
async fn a_match_outlives_a_room_that_is_closed_and_only_those_who_left_are_marked() {
    let mut game = Game::assigned("60000").await;
    game.bo.leave_room().await;
    game.node.api(&format!("DELETE /rooms/{}", game.room), Value::Null).await.ok();
    game.event("room.ended").await;

    game.finish().await.ok();

    assert_eq!(leavers(&game.event("room.finished").await), ["bo"]);
}

#[tokio::test]
async fn a_match_with_no_room_times_out_and_still_takes_a_late_result() {
    let mut game = Game::assigned("3000").await;
    game.ana.leave_room().await;
    game.bo.leave_room().await;
    game.event("room.ended").await;

    let timeout = game.event("room.finished").await;
    assert_eq!((&timeout["reason"], leavers(&timeout).len()), (&json!("timeout"), 2));
    game.finish().await.ok();

    let late = game.event("room.finished").await;
    assert_eq!((&late["reason"], &late["late"]), (&json!("finished"), &json!(true)));
    assert_eq!((&late["result"]["winner"], &late["roster"]), (&json!("ana"), &timeout["roster"]));
    for ending in ["timeout", "late"] {
        assert_eq!(game.node.metric(&format!(r#"lobbyd_match_endings_total{{ending="{ending}"}}"#)).await, 1.0);
    }
    assert!(late["room"]["version"].as_u64() > timeout["room"]["version"].as_u64());
    assert_eq!(game.node.top("sum").await, ["1 ana 3"]);
}

#[tokio::test]
async fn a_result_that_comes_after_a_rematch_began_counts_and_leaves_the_rematch_alone() {
    let mut game = Game::assigned("300").await;
    assert_eq!(game.event("room.finished").await["reason"], "timeout");
    game.bo.set_member(json!({"ready": true})).await;
    let rematch = game.ana.ok("room.start", json!({})).await["room"]["match"].take();
    game.event("room.starting").await;

    for _ in 0..2 {
        assert_eq!(game.finish().await.ok()["room"]["match"], rematch);
    }

    let late = game.event("room.finished").await;
    assert_eq!((&late["match"], &late["late"], leavers(&late).len()), (&game.id, &json!(true), 0));
    assert_eq!(game.node.top("sum").await, ["1 ana 3"]);
    assert_eq!(game.ana.room().await["state"], "starting");
}

#[tokio::test]
async fn a_match_that_an_earlier_version_began_gets_its_record_when_a_player_leaves() {
    let mut game = Game::assigned("60000").await;
    let records = game.stack.redis.keys("*:match:*").await;
    game.stack.redis.run(&["DEL", &records[0]]).await;
    game.ana.leave_room().await;
    game.bo.leave_room().await;
    game.event("room.ended").await;

    game.finish().await.ok();

    assert_eq!(leavers(&game.event("room.finished").await), ["ana", "bo"]);
}

#[tokio::test]
async fn the_backends_result_follows_a_hosts_own_finish() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    let node = hook.attach(stack.serve()).ready().await;
    let mut ana = node.user("ana").await;
    let room = ana.create_room(json!({})).await;
    let id = ana.ok("room.start", json!({"address": "home:7777"})).await["room"]["match"].take();
    ana.ok("room.finish", json!({})).await;

    node.api(&format!("POST /rooms/{room}/finish"), json!({"match": id, "result": 7})).await.ok();

    for kind in ["room.created", "room.started", "room.finished"] {
        assert_eq!(hook.take(&room, kind).await["result"], Value::Null);
    }
    assert_eq!(hook.take(&room, "room.finished").await["result"], 7);
}
