//! Past matches, as players and the backend read them.

use crate::linking::guest::link;
use crate::ratings::{GAME, Played, change, duel};
use crate::support::*;

on_both_engines!(
    players_and_the_backend_page_through_matches_with_places_and_ratings,
    a_guests_matches_move_to_their_account_and_go_with_it,
);

fn match_ids(page: &Value) -> Vec<&Value> {
    page["matches"].as_array().unwrap().iter().map(|one| &one["match"]).collect()
}

fn of_players(past: &Value, field: &str) -> Value {
    past["players"].as_array().unwrap().iter().map(|player| player[field].clone()).collect()
}

async fn players_and_the_backend_page_through_matches_with_places_and_ratings(engine: Engine) {
    let stack = Stack::with_database(engine, GAME).await;
    let node = stack.serve().set("queues.duel.regions", "eu").set("queues.duel.roles.tank", "1").ready().await;
    let mut ana = node.user_with("ana", json!({"name": "Ana"})).await;
    let (mut bo, mut cy) = (node.user("bo").await, node.user("cy").await);
    let first = Played::begin(&node, "duel", &mut [&mut ana, &mut bo]).await;
    bo.leave_room().await;
    first.post(&node, "finish", merged(first.won_by("ana"), json!({"result": {"kills": []}}))).await.ok();
    let trio = Played::begin(&node, "trio", &mut [&mut ana, &mut bo, &mut cy]).await;
    trio.post(&node, "finish", json!({"ranks": {"ana": 3, "bo": 2, "cy": 1}})).await.ok();
    let last = duel(&node, &mut bo, &mut cy).await;
    stack.database().comes_to_have(3, "matches").await;
    stack.database().comes_to_have(3, "users").await;

    let newer = ana.ok("match.history", json!({"limit": 1})).await;
    let older = ana.ok("match.history", json!({"limit": 1, "cursor": newer["next"]})).await;

    let (free_for_all, past) = (&newer["matches"][0], &older["matches"][0]);
    let player = |id: &str, name: &str, place: u64, after: u64| {
        json!({"id": id, "name": name, "team": member(&first.room, id)["team"], "role": "tank", "place": place,
               "left": id == "bo", "deserted": id == "bo", "substitute": false, "rating": change(1500, after)})
    };
    let expected = json!({
        "match": first.room["match"], "room": first.room["id"], "bucket": "queue:duel", "queue": "duel", "region": "eu",
        "rating": "arena", "started": past["started"], "finished": past["finished"], "result": {"kills": []},
        "host_result": null, "ranks": first.won_by("ana")["ranks"], "abridged": false,
        "players": [player("ana", "Ana", 1, 1658), player("bo", bo.welcome["user"]["name"].as_str().unwrap(), 2, 1342)],
    });
    assert_eq!(older, json!({"matches": [expected], "next": null}));
    assert!(past["started"].as_u64().unwrap() <= past["finished"].as_u64().unwrap());
    assert_eq!((&free_for_all["ranks"], ids(&free_for_all["players"])), (&Value::Null, vec!["cy", "bo", "ana"]));
    assert_eq!(of_players(free_for_all, "rating"), json!([null, null, change(1500, 1342)]), "the rating is private");
    let whole = node.api_get(&format!("/matches/{}", trio.room["match"].as_str().unwrap())).await;
    assert_eq!(of_players(&whole, "rating"), json!([change(1500, 1658), change(1500, 1500), change(1500, 1342)]));

    let [first, trio, last] = [&first, &trio, &last].map(|played| &played.room["match"]);
    for (query, expected) in [
        ("", vec![last, trio, first]),
        ("user=cy", vec![last, trio]),
        ("bucket=queue:duel", vec![last, first]),
        ("user=ana&bucket=queue:duel", vec![first]),
        ("user=nobody", vec![]),
    ] {
        assert_eq!(match_ids(&node.api_get(&format!("/matches?{query}")).await), expected, "{query}");
    }
    node.api("GET /matches/0123", Value::Null).await.refused(404, "not_found");
    ana.refused("match.history", json!({"cursor": "nonsense"}), "bad_request").await;
    assert_eq!(node.api_get("/users/bo/export").await["matches"][0]["rating"], change(1500, 1342));

    for _ in 0..60 {
        cy.ok("match.history", json!({"limit": 1})).await;
    }
    cy.refused("match.history", json!({}), "rate_limited").await;
}

async fn a_guests_matches_move_to_their_account_and_go_with_it(engine: Engine) {
    let stack = Stack::with_database(engine, GAME).await;
    let (node, database) = (stack.node().await, stack.database());
    let (mut guest, mut bo) = (node.guest("Gil").await, node.user("bo").await);
    let before = duel(&node, &mut guest, &mut bo).await;
    database.comes_to_have(1, "matches").await;
    let during = Played::begin(&node, "duel", &mut [&mut guest, &mut bo]).await;

    link(&node, &mut guest, "ana", json!({})).await;
    during.post(&node, "finish", during.won_by("bo")).await.ok();

    database.comes_to_have(2, "matches").await;
    let history = node.user("ana").await.ok("match.history", json!({})).await;
    assert_eq!(match_ids(&history), [&during.room["match"], &before.room["match"]]);
    assert_eq!(ids(&history["matches"][0]["players"]), ["bo", "ana"]);
    assert_eq!(match_ids(&node.api_get(&format!("/matches?user={}", guest.id())).await), match_ids(&history));

    node.api("DELETE /users/ana", Value::Null).await.ok();

    let history = bo.ok("match.history", json!({})).await;
    assert_eq!([0, 1].map(|nth| ids(&history["matches"][nth]["players"])), [["bo"], ["bo"]]);
    assert_eq!(database.column("SELECT user_id FROM ratings").await, json!(["bo"]));
}

#[tokio::test]
async fn the_largest_matches_are_paged_within_one_message_even_if_they_ended_together() {
    const ADD_MATCH: &str = "INSERT INTO matches (match_id, finished_at, result, host_result) VALUES";
    const ADD_PLAYER: &str = "INSERT INTO match_players (match_id, user_id, finished_at) VALUES";
    let stack = Stack::with_database(Engine::Sqlite, GAME).await;
    let node = stack.node().await;
    let (result, now, mut rows) = (json!("r".repeat(16_000)), unix_seconds() * 1000, String::new());
    for (id, others) in [("a", 1), ("b", 1), ("c", 300), ("d", 99), ("e", 1)] {
        rows += &format!("{ADD_MATCH} ('{id}', {now}, '{result}', '{result}');");
        for user in (0..others).map(|nth| format!("{nth:0255}")).chain(["zoe".into()]) {
            rows += &format!("{ADD_PLAYER} ('{id}', '{user}', {now});");
        }
    }
    stack.database().run(&format!("BEGIN IMMEDIATE; {rows} COMMIT")).await;

    let matches = node.user("zoe").await.all_pages("match.history", json!({}), "matches").await;

    let summary = |past: &Value| json!([past["match"], past["abridged"], ids(&past["players"]).last()]);
    let expected = ["e", "d", "c", "b", "a"].map(|id| json!([id, id == "c" || id == "d", "zoe"]));
    assert_eq!(Vec::from_iter(matches.as_array().unwrap().iter().map(summary)), expected);
    let whole = node.api_get("/matches/c").await;
    assert_eq!((&whole["result"], ids(&whole["players"]).len()), (&result, 301));
}
