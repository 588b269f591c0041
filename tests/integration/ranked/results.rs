//! The places that a backend reports, and queueing again from the result.

use super::game::*;
use crate::support::*;

const QUEUES: &str = r#"
[ratings.skill]

[queues.duel]
teams = { red = 1, blue = 1 }
rating = "skill"
penalty_ms = [60000]

[queues.melee]
teams = { all = 3 }
backfill = true
rating = "skill"

[queues.pairs]
teams = { red = 2, blue = 2 }
"#;

#[tokio::test]
async fn nobody_chooses_their_opponents_in_a_rated_free_for_all_by_a_party_or_a_block() {
    let game = Game::start(QUEUES).await;
    let [mut ana, mut bo, mut cy] = game.users(["ana", "bo", "cy"]).await;
    ana.lead(&mut [&mut bo]).await;
    let refusal = ana.refused("queue.join", json!({"queue": "melee"}), "too_large").await;
    assert_eq!(refusal["reason"], "party_too_large");

    cy.toward("user.block", "ana").await;
    for player in [&mut ana, &mut bo, &mut cy] {
        player.ok("queue.join", json!({"queue": "melee", "solo": true})).await;
    }

    assert_eq!(players_of(&seated(&mut cy).await), ["ana", "bo", "cy"]);
}

#[tokio::test]
async fn ranks_must_place_every_team_or_in_a_match_of_one_team_every_player_who_stayed() {
    let mut game = Game::start(QUEUES).await;
    let ([mut ana, _bo], room) = game.playing("duel", ["ana", "bo"]).await;

    for ranks in [
        json!({"red": 1}),
        json!({"red": 1, "blue": 2, "green": 3}),
        json!({"ana": 1, "bo": 2}),
        json!({"red": 0, "blue": 1}),
        json!({"red": 1.5, "blue": 1}),
        json!({"red": "first", "blue": 2}),
    ] {
        let message = game.finish(&room, json!({"ranks": ranks})).await.refused(400, "bad_request");
        assert!(message.starts_with("ranks"), "{ranks}: {message}");
    }

    assert_eq!(ana.room().await["state"], "playing");
    let ranks = json!({"red": 1, "blue": 2});
    game.finish(&room, json!({"ranks": ranks})).await.ok();
    let finished = game.event_of(&room, "room.finished").await;
    assert_eq!(finished["ranks"], ranks);
    for player in finished["roster"].as_array().unwrap() {
        let change = &finished["ratings"][player["id"].as_str().unwrap()];
        assert_eq!(change["after"].as_f64().unwrap() > change["before"].as_f64().unwrap(), player["team"] == "red");
    }

    let (mut players, melee) = game.playing("melee", ["x", "y", "z"]).await;
    players[2].leave_room().await;
    let mut substitute = game.queued("late", "melee", json!({})).await;
    substitute.expect_match().await;
    for ranks in [json!({"all": 1}), json!({"x": 1}), json!({"x": 1, "y": 2, "stranger": 3})] {
        game.finish(&melee, json!({"ranks": ranks})).await.refused(400, "bad_request");
    }
    game.finish(&melee, json!({"ranks": {"x": 1, "y": 2}})).await.ok();
}

#[tokio::test]
async fn a_player_queues_again_from_the_result_but_not_from_a_match_in_play_or_a_room_of_their_own() {
    let game = Game::start(QUEUES).await;
    let ([mut ana, mut bo], room) = game.playing("duel", ["ana", "bo"]).await;
    for queue in ["duel", "melee"] {
        ana.refused("queue.join", json!({"queue": queue}), "already_in_room").await;
    }
    game.finish(&room, json!({})).await.ok();

    // A request that is refused leaves her with the result.
    ana.refused("queue.join", json!({"queue": "duel", "roles": ["tank"]}), "bad_request").await;
    assert_eq!(ana.room().await["id"], room["id"]);
    ana.queue("duel").await;
    assert_eq!(players_of(&bo.room().await), ["bo"]);
    bo.queue("melee").await;

    for player in [&mut ana, &mut bo] {
        assert_eq!(player.expect_event("room.left").await["room"], room["id"]);
        assert_eq!(game.penalties(player.id()).await, json!([]));
    }
    bo.ok("queue.leave", json!({"queue": "melee"})).await;
    bo.create_room(json!({})).await;
    bo.refused("queue.join", json!({"queue": "duel"}), "already_in_room").await;
}

#[tokio::test]
async fn a_leader_takes_the_whole_party_from_the_result_into_the_queue_once() {
    let game = Game::start(QUEUES).await;
    let other = game.launch.clone().ready().await;
    let ([mut ana, mut cy, mut di], mut bo) = (game.users(["ana", "cy", "di"]).await, other.user("bo").await);
    ana.lead(&mut [&mut bo]).await;
    let first_join = json!({"queue": "pairs", "nonce": "first"});
    ana.ok("queue.join", first_join.clone()).await;
    cy.queue("pairs").await;
    di.queue("pairs").await;
    let room = game.assign(&seated(&mut bo).await).await;
    bo.expect_event("room.ticket").await;
    game.finish(&room, json!({})).await.ok();

    ana.ok("queue.join", first_join).await;
    bo.refused("queue.join", json!({"queue": "pairs"}), "forbidden").await;
    assert_eq!(players_of(&cy.room().await), ["ana", "bo", "cy", "di"]);
    let entry = ana.ok("queue.join", json!({"queue": "pairs", "nonce": "second"})).await["entry"].take();

    assert_eq!(ids(&entry["members"]), ["ana", "bo"]);
    assert_eq!(bo.expect_event("room.left").await["room"], room["id"]);
    bo.expect_entry(|shown| shown["since"] == entry["since"]).await;
    assert_eq!(players_of(&cy.room().await), ["cy", "di"]);
}

#[tokio::test]
async fn a_player_who_joins_a_waiting_party_by_its_code_does_not_cost_it_its_place() {
    let game = Game::start(QUEUES).await;
    let [mut ana, mut bo, mut cy] = game.users(["ana", "bo", "cy"]).await;
    ana.lead(&mut [&mut bo]).await;
    let code = ana.ok("party.update", json!({"code": true})).await["party"]["code"].take();
    ana.queue("pairs").await;
    // Her join goes on after its reply, and looks at the party once more.
    ana.ok("party.get", json!({})).await;

    cy.ok("party.join", json!({"code": code})).await;
    cy.ok("party.leave", json!({})).await;
    cy.ok("party.get", json!({})).await;

    assert_eq!(ids(&game.entry("ana").await["members"]), ["ana", "bo"]);
}
