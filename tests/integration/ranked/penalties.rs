//! What it costs to decline a match, to dodge it, or to desert it.

use super::game::*;
use crate::support::*;

const MINUTE_MS: u64 = 60_000;

const QUEUES: &str = r#"
[queues.duel]
teams = { red = 1, blue = 1 }
penalty_ms = [60000]

[queues.growing]
teams = { red = 1, blue = 1 }
accept_ms = 60000
penalty_ms = [0, 1, 300000]

[queues.pairs]
teams = { red = 2, blue = 2 }
accept_ms = 60000
penalty_ms = [60000]

[queues.hurried]
teams = { red = 1, blue = 1 }
accept_ms = 1500
penalty_ms = [60000]

[queues.casual]
teams = { red = 1, blue = 1 }
"#;

/// Returns the refusal, which must name a wait of nearly `penalty_ms`.
async fn kept_out(player: &mut Client, queue: &str, penalty_ms: u64) -> Value {
    let refusal = player.refused("queue.join", json!({"queue": queue}), "rate_limited").await;
    assert_eq!(refusal["reason"], "penalized");
    assert!((penalty_ms / 2..=penalty_ms).contains(&refusal["retry_after_ms"].as_u64().unwrap()), "{refusal}");
    refusal
}

async fn now(client: &mut Client) -> u64 {
    client.ok("ping", json!({})).await["ts"].as_u64().unwrap()
}

impl Game {
    async fn penalized(&mut self, user: &str, count: u64) -> Value {
        self.event("queue.penalized", |data| data["user"] == user && data["count"] == count).await
    }

    /// Ana and a player on another node have an offer, when `fail` strikes that node. Returns that player's id once
    /// the offer has run out. On a busy machine it can run out too soon, and then this starts again.
    async fn miss_an_offer_because_of(&self, fail: impl AsyncFn(&mut Node, &mut Client)) -> String {
        for attempt in 0..5 {
            let (mut other, victim) = (self.launch.clone().ready().await, format!("victim{attempt}"));
            // A node can be ready before its first report to the queue, and until then nobody would miss it.
            let count = ["ZCARD", "lobbyd:{b:queue:hurried}:nodes"];
            eventually("the node reports", async || self.stack.redis.query::<usize>(&count).await == attempt + 2).await;
            let mut stranded = other.user(&victim).await;
            let mut ana = self.queued(&format!("ana{attempt}"), "hurried", json!({})).await;
            stranded.queue("hurried").await;
            let accept_by = ana.expect_entry(|entry| entry["accept_by"].is_u64()).await["accept_by"].as_u64().unwrap();
            fail(&mut other, &mut stranded).await;
            let was_in_time = now(&mut ana).await + 700 < accept_by;
            eventually("the offer ends", async || self.entry(&victim).await["accept_by"].is_null()).await;
            if was_in_time {
                return victim;
            }
        }
        panic!("the machine is too busy to stop a node during an offer");
    }
}

#[tokio::test]
async fn dodging_and_deserting_keep_a_player_out_of_that_queue_until_the_backend_forgives() {
    let mut game = Game::start(QUEUES).await;
    let ([mut ana, mut bo], room) = game.starting("duel", ["ana", "bo"]).await;

    bo.leave_room().await;

    kept_out(&mut bo, "duel", MINUTE_MS).await;
    let told = game.penalized("bo", 1).await;
    assert_has(&told, json!({"queue": "duel", "offence": "dodged", "match": room["match"]}));
    assert_eq!(game.penalties("bo").await, json!([{"queue": "duel", "count": 1, "until": told["until"]}]));
    assert_eq!(game.penalties("ana").await, json!([]));
    bo.queue("growing").await;
    bo.ok("queue.leave", json!({"queue": "growing"})).await;

    game.node.api("DELETE /queues/nowhere/penalties/bo", Value::Null).await.refused(404, "not_found");
    game.node.api("DELETE /queues/duel/penalties/bo", Value::Null).await.ok();
    assert_eq!(game.penalties("bo").await, json!([]));
    bo.queue("duel").await;
    let room = game.assign(&seated(&mut ana).await).await;
    ana.ok("room.leave", json!({"nonce": "n"})).await;
    ana.ok("room.leave", json!({"nonce": "n"})).await;

    kept_out(&mut ana, "duel", MINUTE_MS).await;
    assert_has(&game.penalized("ana", 1).await, json!({"offence": "deserted", "match": room["match"]}));
    assert_eq!(game.penalties("ana").await[0]["count"], 1);
    assert_eq!(game.node.metric(r#"lobbyd_penalties_total{offence="deserted"}"#).await, 1.0);
    game.finish(&room, json!({})).await.ok();
    bo.leave_room().await;
    assert_eq!(game.penalties("bo").await, json!([]));
}

#[tokio::test]
async fn whoever_has_waited_in_vain_for_a_server_may_leave_the_next_match_at_once() {
    let game = Game::on(Stack::with(&[("rooms.start_timeout_ms", "2000")]).await, QUEUES).await;
    let ([mut ana, _bo], first) = game.starting("duel", ["ana", "bo"]).await;
    assert_eq!(ana.expect_event("room.left").await["reason"], "closed");
    while ana.expect_event("room.state").await["room"]["id"] == first["id"] {}

    ana.request("room.leave", json!({})).await;

    assert_eq!(game.penalties("ana").await, json!([]));
}

#[tokio::test]
async fn whoever_is_left_without_an_opponent_may_go() {
    let mut game = Game::start(QUEUES).await;
    let ([mut ana, mut bo], room) = game.playing("duel", ["ana", "bo"]).await;
    bo.leave_room().await;

    ana.leave_room().await;

    assert_eq!(game.penalties("ana").await, json!([]));
    game.finish(&room, json!({})).await.ok();
    let roster = game.event_of(&room, "room.finished").await["roster"].take();
    assert_has(listed(&roster, "ana"), json!({"left": true, "deserted": null}));
}

#[tokio::test]
async fn the_backend_says_whether_a_member_whom_it_removes_has_deserted() {
    let mut game = Game::start(QUEUES).await;
    let ([mut ana, mut bo], room) = game.playing("duel", ["ana", "bo"]).await;

    assert_eq!(players_of(&game.remove(&room, "bo?deserted=true").await.ok()["room"]), ["ana"]);
    game.remove(&room, "stranger").await.refused(404, "not_found");
    assert_eq!(game.remove(&room, "ana").await.ok(), json!({"room": null}));

    assert_eq!(bo.expect_event("room.left").await["reason"], "kicked");
    kept_out(&mut bo, "duel", MINUTE_MS).await;
    ana.queue("duel").await;
    game.finish(&room, json!({})).await.ok();
    let roster = game.event_of(&room, "room.finished").await["roster"].take();
    assert_has(listed(&roster, "ana"), json!({"left": true, "deserted": null}));
    assert_has(listed(&roster, "bo"), json!({"left": true, "deserted": true}));

    let ([_cy, mut di], _) = game.playing("casual", ["cy", "di"]).await;
    di.leave_room().await;
    di.queue("casual").await;
}

#[tokio::test]
async fn a_player_who_has_lost_their_seat_can_still_be_reported_as_a_deserter_once() {
    let mut game = Game::start(QUEUES).await;
    let ([_ana, mut bo], room) = game.playing("duel", ["ana", "bo"]).await;
    game.remove(&room, "bo").await.ok();

    game.remove(&room, "bo?deserted=true").await.ok();
    game.remove(&room, "bo?deserted=true").await.refused(404, "not_found");

    kept_out(&mut bo, "duel", MINUTE_MS).await;
    game.finish(&room, json!({})).await.ok();
    assert_eq!(listed(&game.event_of(&room, "room.finished").await["roster"], "bo")["deserted"], true);
}

#[tokio::test]
async fn each_declined_match_costs_more_than_the_one_before_and_a_penalty_lapses() {
    let mut game = Game::start(QUEUES).await;
    let (_ana, mut bo) = (game.queued("ana", "growing", json!({})).await, game.node.user("bo").await);
    let growing = json!({"queue": "growing"});

    for count in 1..=3 {
        eventually("Bo may queue", async || bo.request("queue.join", growing.clone()).await["ok"].is_object()).await;
        game.offered("bo").await;
        bo.ok("queue.leave", growing.clone()).await;
        assert_eq!(game.penalized("bo", count).await["offence"], "declined");
    }

    kept_out(&mut bo, "growing", 5 * MINUTE_MS).await;
    assert_eq!(game.penalties("ana").await, json!([]));
}

#[tokio::test]
async fn only_the_member_who_declines_is_penalised_and_their_party_cannot_queue_with_them() {
    let game = Game::start(QUEUES).await;
    let [mut ana, mut bo, mut cy, mut di] = game.users(["ana", "bo", "cy", "di"]).await;
    ana.lead(&mut [&mut bo]).await;
    cy.lead(&mut [&mut di]).await;
    ana.queue("pairs").await;
    cy.queue("pairs").await;
    let offer = game.offered("cy").await;

    // Breaking up the party is no free way to decline.
    di.ok("party.leave", json!({})).await;
    di.ok("party.get", json!({})).await;
    assert_eq!(game.entry("cy").await["accept_by"], offer["accept_by"]);
    bo.ok("queue.leave", json!({"queue": "pairs"})).await;

    assert_eq!(kept_out(&mut ana, "pairs", MINUTE_MS).await["user"]["id"], "bo");
    assert_eq!(game.entry("ana").await, Value::Null);
    eventually("the party that broke up waits no more", async || game.entry("di").await.is_null()).await;
    ana.ok("queue.join", json!({"queue": "pairs", "solo": true})).await;
}

#[tokio::test]
async fn letting_an_offer_run_out_counts_as_declining_it() {
    let mut game = Game::start(QUEUES).await;
    let mut attempts = 0..10;

    // On a busy machine Ana may be late too, or the node may stall, which excuses Bo.
    let (ana, bo) = loop {
        let attempt = attempts.next().expect("Bo is penalised, and Ana is not");
        let mut ana = game.queued(&format!("ana{attempt}"), "hurried", json!({})).await;
        let mut bo = game.queued(&format!("bo{attempt}"), "hurried", json!({})).await;
        ana.expect_entry(|entry| entry["accept_by"].is_u64()).await;
        let reply = ana.request("queue.accept", json!({"queue": "hurried"})).await;
        bo.expect_dequeued("unaccepted").await;
        ana.request("queue.leave", json!({"queue": "hurried"})).await;
        if reply["ok"].is_object() && game.penalties(bo.id()).await != json!([]) {
            break (ana, bo);
        }
    };

    assert_eq!(game.penalized(bo.id(), 1).await["offence"], "declined");
    assert_eq!(game.penalties(ana.id()).await, json!([]));
}

#[tokio::test]
async fn a_node_that_dies_during_an_offer_costs_its_players_no_penalty() {
    let game = Game::start(QUEUES).await;

    let victim = game.miss_an_offer_because_of(async |node, _| node.kill()).await;

    assert_eq!(game.penalties(&victim).await, json!([]));
}

#[tokio::test]
async fn nor_does_one_that_is_drained() {
    let game = Game::start(QUEUES).await;

    let drain = async |node: &mut Node, player: &mut Client| {
        node.process.signal(Signal::SIGTERM);
        player.expect_close(1012).await;
    };
    let victim = game.miss_an_offer_because_of(drain).await;

    assert_eq!(game.penalties(&victim).await, json!([]));
}

#[tokio::test]
async fn a_seat_that_is_lost_with_its_node_is_no_dodge() {
    let game = Game::on(Stack::with(BRISK).await, QUEUES).await;
    let mut other = game.launch.clone().ready().await;
    let (mut ana, mut bo) = (game.queued("ana", "duel", json!({})).await, other.user("bo").await);
    bo.queue("duel").await;
    bo.expect_match().await;

    other.kill();

    assert_eq!(ana.expect_event("room.left").await["reason"], "closed");
    assert_eq!(game.penalties("bo").await, json!([]));
}

#[tokio::test]
async fn a_penalty_is_exported_follows_a_guest_to_their_account_and_is_erased() {
    let game = Game::on(Stack::with_database(Engine::Sqlite, &[]).await, QUEUES).await;
    let mut guest = game.node.guest("Gil").await;
    guest.queue("duel").await;
    let _bo = game.queued("bo", "duel", json!({})).await;
    seated(&mut guest).await;
    guest.leave_room().await;
    let penalties = game.penalties(guest.id()).await;
    assert_eq!(penalties[0]["count"], 1);

    guest.request("account.link", json!({"token": token("ana")})).await;

    let has_moved = async || game.penalties("ana").await == penalties && game.penalties(guest.id()).await == json!([]);
    eventually("the penalty has moved", has_moved).await;
    assert_eq!(game.node.api_get("/users/ana/export").await["penalties"], penalties);
    game.node.api("DELETE /users/ana", Value::Null).await.ok();
    assert_eq!(game.penalties("ana").await, json!([]));
}
