//! Ratings: how results move them, who sees them, and what becomes of them over time.

use tempfile::NamedTempFile;

use crate::support::*;

pub const GAME: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("ratings.arena.initial", "1500"),
    ("ratings.hidden.private", "true"),
    ("boards.ladder.rating", "arena"),
    ("queues.duel.teams.red", "1"),
    ("queues.duel.teams.blue", "1"),
    ("queues.duel.rating", "arena"),
    ("queues.trio.teams.all", "3"),
    ("queues.trio.rating", "hidden"),
];

on_both_engines!(ratings_outlast_redis_and_a_result_that_comes_back_moves_none_again);

/// A queue's match that is being played.
pub struct Played {
    pub room: Value,
}

impl Played {
    pub async fn begin(node: &Node, queue: &str, players: &mut [&mut Client]) -> Self {
        for player in &mut *players {
            player.queue(queue).await;
        }
        for player in &mut *players {
            player.expect_dequeued("matched").await;
        }
        let played = Self { room: players[0].room().await };
        played.post(node, "assign", json!({"address": "eu:1"})).await.ok();
        played
    }

    pub async fn post(&self, node: &Node, verb: &str, fields: Value) -> Answer {
        let route = format!("POST /rooms/{}/{verb}", self.room["id"].as_str().unwrap());
        node.api(&route, merged(json!({"match": self.room["match"]}), fields)).await
    }

    /// The `ranks` of a duel.
    pub fn won_by(&self, winner: &str) -> Value {
        let winners = member(&self.room, winner)["team"].as_str().unwrap();
        json!({"ranks": merged(json!({"red": 2, "blue": 2}), json!({winners: 1}))})
    }
}

pub async fn duel(node: &Node, winner: &mut Client, loser: &mut Client) -> Played {
    let played = Played::begin(node, "duel", &mut [&mut *winner, loser]).await;
    played.post(node, "finish", played.won_by(winner.id())).await.ok();
    played
}

pub fn change(before: u64, after: u64) -> Value {
    json!({"before": before, "after": after})
}

fn standing(rating: u64, deviation: u64, matches: u64) -> Value {
    json!({"rating": rating, "deviation": deviation, "matches": matches})
}

async fn rating(node: &Node, user: &str) -> Value {
    node.api_get(&format!("/ratings/arena/users/{user}")).await
}

async fn set(node: &Node, user: &str, fields: Value) -> Value {
    node.api(&format!("PUT /ratings/arena/users/{user}"), fields).await.ok()
}

async fn all_are_copied(stack: &Stack) {
    eventually("every result is with its players", async || stack.redis.keys("*:undelivered").await.is_empty()).await;
}

#[tokio::test]
async fn a_result_moves_each_rating_once_and_the_board_follows() {
    let stack = Stack::without_database(GAME).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);

    let first = duel(&node, &mut ana, &mut bo).await;

    let moved = json!({"ana": change(1500, 1658), "bo": change(1500, 1342)});
    assert_eq!(bo.expect_event("match.result").await["ratings"], moved);
    let expected = json!({"ana": standing(1658, 484, 1), "bo": standing(1342, 484, 1), "cy": standing(1500, 500, 0)});
    let request = json!({"rating": "arena", "users": ["ana", "bo", "cy"]});
    assert_eq!(bo.ok("rating.get", request.clone()).await["ratings"], expected);
    assert_eq!(node.top("ladder").await, ["1 ana 1658", "2 bo 1342"]);

    first.post(&node, "finish", first.won_by("bo")).await.ok();
    let unranked = Played::begin(&node, "duel", &mut [&mut ana, &mut bo]).await;
    unranked.post(&node, "finish", json!({})).await.ok();

    assert_eq!(bo.expect_event("match.result").await.get("ratings"), None);
    assert_eq!(bo.ok("rating.get", request).await["ratings"], expected);
    assert_eq!(node.metric("lobbyd_rating_changes_total").await, 2.0);
    assert_eq!(node.api_get("/users/ana/export").await["ratings"], json!({"arena": standing(1658, 484, 1)}));
    assert_eq!(ana.refused("match.history", json!({}), "not_found").await["reason"], "feature_off");
}

#[tokio::test]
async fn of_a_private_rating_a_player_sees_only_their_own() {
    let stack = Stack::with(GAME).await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut cy) = (node.user("ana").await, node.user("bo").await, node.user("cy").await);
    let played = Played::begin(&node, "trio", &mut [&mut ana, &mut bo, &mut cy]).await;

    played.post(&node, "finish", json!({"ranks": {"ana": 1, "bo": 2, "cy": 2}})).await.ok();

    assert_eq!(ana.expect_event("match.result").await["ratings"], json!({"ana": change(1500, 1658)}));
    assert_eq!(bo.expect_event("match.result").await["ratings"], json!({"bo": change(1500, 1421)}));
    let seen = bo.ok("rating.get", json!({"rating": "hidden", "users": ["ana", "bo"]})).await;
    assert_eq!(seen["ratings"], json!({"bo": standing(1421, 484, 1)}));
    assert_eq!(node.api_get("/ratings/hidden/users/ana").await["rating"], 1658);
}

#[tokio::test]
async fn the_backend_sets_ratings_and_nobody_sets_the_boards_scores() {
    let stack = Stack::with(GAME).await;
    let node = stack.node().await;
    let (mut ana, route) = (node.user("ana").await, "PUT /ratings/arena/users/ana");

    let seed = json!({"rating": 2100, "deviation": 150, "matches": 40});
    assert_eq!(node.api_once("seed", route, &seed).await.ok(), standing(2100, 150, 40));
    assert_eq!(set(&node, "ana", json!({"rating": 1900})).await, standing(1900, 150, 40));
    node.api_once("seed", route, &seed).await.ok();

    for bad in [json!({}), json!({"rating": -1}), json!({"rating": 1.5}), json!({"rating": 9, "deviation": 99})] {
        node.api(route, bad).await.refused(400, "bad_request");
    }
    node.api("PUT /ratings/chess/users/ana", seed).await.refused(404, "not_found");
    let unknown = ana.refused("rating.get", json!({"rating": "chess", "users": []}), "not_found").await;
    assert_eq!(unknown["reason"], "no_such_rating");
    ana.refused("rating.get", json!({"rating": "arena", "users": numbered(0..101)}), "bad_request").await;
    let score = json!({"board": "ladder", "score": 9000});
    assert_eq!(ana.refused("board.submit", score.clone(), "conflict").await["reason"], "follows_rating");
    node.api("POST /boards/ladder/scores", json!({"user": "ana", "score": 9000})).await.refused(409, "conflict");
    let result = json!({"match": "m", "scores": [merged(score, json!({"user": "ana"}))]});
    node.api("POST /rooms/main.0123456789ab/finish", result).await.refused(409, "conflict");
    assert_eq!(rating(&node, "ana").await, standing(1900, 150, 40));
    assert_eq!(node.top("ladder").await, ["1 ana 1900"]);

    futures::future::join_all((1..=10).map(|rating| set(&node, "ana", json!({"rating": rating})))).await;

    assert_eq!(node.top("ladder").await, [format!("1 ana {}", rating(&node, "ana").await["rating"])]);
}

#[tokio::test]
async fn a_rating_is_softened_by_each_season_that_has_ended_and_its_board_has_those_seasons() {
    const YEAR_2020: u64 = 1_577_836_800_000;
    let stack = Stack::without_database(GAME).await;
    let launch = stack.serve().set("ratings.arena.season_ends", "2019-01-01, 2021-01-01, 2022-01-01, 2999-01-01");
    let node = launch.set("ratings.arena.absence_ms", "0").ready().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    set(&node, "ana", json!({"rating": 2300})).await;

    let key = &stack.redis.keys("*:ratings:ana").await[0];
    stack.redis.run(&["HSET", key, "arena", &format!("[2300000,100000,9,{YEAR_2020}]")]).await;

    assert_eq!(rating(&node, "ana").await, standing(1700, 400, 9));
    duel(&node, &mut bo, &mut ana).await;
    let moved = ana.expect_event("match.result").await["ratings"]["ana"].take();
    assert_eq!(moved, change(1700, 1576));
    assert_eq!(rating(&node, "ana").await["rating"], moved["after"]);
    let board = node.api_get("/boards").await["boards"][0].take();
    assert_eq!([&board["rating"], &board["keep"], &board["period"]["id"]], ["arena", "latest", "season-2022-01-01"]);
}

async fn ratings_outlast_redis_and_a_result_that_comes_back_moves_none_again(engine: Engine) {
    let mut stack = Stack::with_database(engine, GAME).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let played = Played::begin(&node, "duel", &mut [&mut ana, &mut bo]).await;
    stack.take_snapshot().await;
    played.post(&node, "finish", played.won_by("ana")).await.ok();
    all_are_copied(&stack).await;
    set(&node, "bo", json!({"rating": 1000})).await;
    let are_kept = async || {
        assert_eq!(rating(&node, "ana").await, standing(1658, 484, 1));
        assert_eq!(rating(&node, "bo").await, standing(1000, 484, 1));
        assert_eq!(node.top("ladder").await, ["1 ana 1658", "2 bo 1000"]);
    };
    let is_loaded = async || node.api("GET /ratings/arena/users/ana", Value::Null).await.status == 200;

    // The snapshot has the match still in play, so it takes a result once more.
    stack.lose(Loss::Recent).await;
    stack.is_recorded().await;
    eventually("it is taken", async || played.post(&node, "finish", played.won_by("ana")).await.status == 200).await;
    all_are_copied(&stack).await;
    are_kept().await;

    stack.lose(Loss::Everything).await;
    stack.is_recorded().await;
    eventually("the node has seen the load", is_loaded).await;
    are_kept().await;
    let stored = stack.database().column("SELECT value_milli FROM ratings ORDER BY user_id").await;
    assert_eq!(stored, json!([1_658_114, 1_000_000]));
}

#[tokio::test]
async fn an_erasure_reaches_unread_results_and_a_match_under_way() {
    let stack = Stack::with(GAME).await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut cy) = (node.user("a/na").await, node.user("bo").await, node.user("cy").await);
    let earlier = Played::begin(&node, "duel", &mut [&mut ana, &mut bo]).await;
    bo.close().await;
    earlier.post(&node, "finish", earlier.won_by("a/na")).await.ok();
    let under_way = Played::begin(&node, "duel", &mut [&mut ana, &mut cy]).await;
    all_are_copied(&stack).await;
    assert_eq!(node.api_get("/users/bo/export").await["results"][0]["ratings"]["a/na"], change(1500, 1658));

    node.api("DELETE /users/a%2Fna", Value::Null).await.ok();
    under_way.post(&node, "finish", under_way.won_by("cy")).await.ok();

    assert_eq!(cy.expect_event("match.result").await["ratings"], json!({"cy": change(1500, 1658)}));
    let mut bo = node.user("bo").await;
    assert_eq!(bo.expect_event("match.result").await["ratings"], json!({"bo": change(1500, 1342)}));
    assert_eq!(rating(&node, "a%2Fna").await, standing(1500, 500, 0));
    assert_eq!(node.top("ladder").await, ["1 cy 1658", "2 bo 1342"]);
    eventually("no rated result waits", async || stack.redis.keys("*:results-rated").await.is_empty()).await;
}

#[tokio::test]
async fn an_erasure_clears_the_players_rating_from_a_matchs_roster() {
    let (stack, mut hook) = (Stack::with(GAME).await, Webhook::start().await);
    let node = hook.attach(stack.serve()).ready().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let played = Played::begin(&node, "duel", &mut [&mut ana, &mut bo]).await;

    node.api("DELETE /users/ana", Value::Null).await.ok();
    played.post(&node, "finish", json!({})).await.ok();

    let roster = hook.next_of("room.finished").await.answer(204)["data"]["roster"].take();
    assert_eq!(ids(&roster), ["ana", "bo"]);
    assert_eq!((&roster[0]["name"], roster[0].get("rating")), (&json!("Erased"), None));
    assert_eq!(roster[1]["rating"], 1500.0);
}

#[tokio::test]
async fn a_result_leaves_out_a_change_that_was_dropped() {
    let stack = Stack::with(GAME).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let played = Played::begin(&node, "duel", &mut [&mut ana, &mut bo]).await;

    // An earlier match's result, whose change has waited too long to be applied. It is copied with the next.
    let moved = json!({"before": 1_500_000, "after": 1_658_000, "deviation_change": 0});
    let rated = json!({"rating": "arena", "rated_at": 1, "moves": {"ana": moved}});
    let stamp = format!("{}000000", unix_seconds());
    let result = json!({"stamp": stamp, "room": played.room["id"], "match": "earlier", "reason": "finished"});
    let queued = json!({"result": result, "players": ["ana"], "rated": rated.to_string()}).to_string();
    stack.redis.run(&["HSET", "lobbyd:{b:queue:duel}:undelivered", "earlier", &queued]).await;
    stack.redis.run(&["ZADD", "lobbyd:{b:queue:duel}:undelivered:due", "0", "earlier"]).await;
    played.post(&node, "finish", json!({})).await.ok();

    let told = ana.expect("the result", |event| event["ev"] == "match.result" && event["match"] == "earlier").await;
    assert_eq!(told.get("ratings"), None);
    assert_eq!(rating(&node, "ana").await, standing(1500, 500, 0));
}

#[tokio::test]
async fn a_link_moves_a_guests_rating_and_neither_sheds_nor_doubles_one() {
    let stack = Stack::with_database(Engine::Sqlite, GAME).await;
    let node = stack.node().await;
    let guest_with = async |rating: u64, matches: u64| {
        let guest = node.guest("Gil").await;
        set(&node, guest.id(), json!({"rating": rating, "deviation": 500, "matches": matches})).await;
        guest
    };
    let link = |keep: Value| json!({"token": token("ana"), "keep": keep});

    // She links in the middle of a match, whose result goes to the account.
    let (mut first, mut bo) = (guest_with(1500, 4).await, node.user("bo").await);
    let played = Played::begin(&node, "duel", &mut [&mut first, &mut bo]).await;
    first.ok("account.link", link(Value::Null)).await;
    played.post(&node, "finish", played.won_by("bo")).await.ok();
    assert_eq!(node.user("ana").await.expect_event("match.result").await["ratings"]["ana"], change(1500, 1342));
    assert_eq!(rating(&node, first.id()).await, standing(1342, 484, 5));

    for (matches, keep, kept) in [(5, "guest", 1342), (9, "token", 1342), (6, "guest", 1600)] {
        let mut guest = guest_with(1600, matches).await;
        assert_eq!(guest.refused("account.link", link(Value::Null), "conflict").await["reason"], "both_have_progress");

        guest.ok("account.link", link(keep.into())).await;

        assert_eq!(rating(&node, "ana").await["rating"], kept, "with {matches} matches, keeping the {keep}");
        assert_eq!(node.top("ladder").await, ["1 bo 1658".to_owned(), format!("2 ana {kept}")]);
    }
    assert_eq!(stack.database().column("SELECT user_id FROM ratings ORDER BY 1").await, json!(["ana", "bo"]));
}

#[test]
fn settings_that_contradict_a_rating_are_refused() {
    for (settings, named) in [
        ("[queues.q]\nteams.all = 2\nrating = 'other'", "queues.q.rating"),
        ("[boards.b]\nrating = 'other'", "boards.b.rating"),
        ("private = true\n[boards.b]\nrating = 'r'", "boards.b.rating"),
        ("[boards.b]\nrating = 'r'\nkeep = 'best'", "boards.b.keep"),
        ("[boards.b]\nrating = 'r'\norder = 'lowest'", "boards.b.order"),
        ("[boards.b]\nrating = 'r'\nsubmit = 'players'", "boards.b.submit"),
        ("min_deviation = 501", "ratings.r.min_deviation"),
        ("deviation = 0", "ratings.r.deviation"),
        ("season_ends = ['soon']", "ratings.r.season_ends"),
        ("time_zone = 'Mars'", "ratings.r.time_zone"),
        ("season_keeps_percent = 101", "ratings.r.season_keeps_percent"),
    ] {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("[ratings.r]\n{settings}")).unwrap();

        let refusal = format!("{:#}", lobbyd::Config::load(Some(file.path())).unwrap_err());

        assert!(refusal.contains(named), "{refusal}");
    }
}
