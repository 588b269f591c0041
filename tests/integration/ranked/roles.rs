//! Each team has seats for certain roles.

use super::game::*;
use crate::support::*;

const QUEUES: &str = r#"
[queues.arena]
teams = { red = 2, blue = 2 }
roles = { tank = 1, healer = 1 }

[queues.plain]
teams = { red = 1, blue = 1 }
"#;

#[track_caller]
fn assert_roles(room: &Value, expected: Value) {
    let members = room["members"].as_array().unwrap();
    let roles: Value = members.iter().map(|one| (one["id"].as_str().unwrap(), one["role"].clone())).collect();
    assert_eq!(roles, expected);
    for team in ["red", "blue"] {
        assert!(members.iter().any(|one| one["team"] == team && one["role"] == "tank"), "{room}");
        assert!(members.iter().any(|one| one["team"] == team && one["role"] == "healer"), "{room}");
    }
}

#[tokio::test]
async fn players_get_only_roles_that_they_listed_and_their_first_choice_where_it_is_free() {
    let game = Game::start(QUEUES).await;
    let queued = async |id, roles: Value| game.queued(id, "arena", json!({"roles": roles})).await;

    let mut flexible = [
        queued("a", json!(["healer", "tank"])).await,
        queued("b", json!(["tank", "healer"])).await,
        queued("c", json!(["healer", "tank"])).await,
        queued("d", json!(["tank", "healer"])).await,
    ];
    assert_roles(&seated(&mut flexible[0]).await, json!({"a": "healer", "b": "tank", "c": "healer", "d": "tank"}));

    let mut scarce = [
        queued("second", json!(["tank", "healer"])).await,
        queued("tank1", json!(["tank"])).await,
        queued("tank2", json!(["tank"])).await,
        queued("tank3", json!(["tank"])).await,
        queued("any", Value::Null).await,
    ];
    let room = scarce[0].expect_match().await;
    assert_roles(&room, json!({"second": "healer", "tank1": "tank", "tank2": "tank", "any": "healer"}));
    assert_eq!(game.entry("tank3").await["members"][0]["roles"], json!(["tank"]));

    let (_players, room) = game.starting("plain", ["ana", "bo"]).await;
    assert_eq!(room["members"][0].get("role"), None);
}

#[tokio::test]
async fn each_member_of_a_party_has_their_own_roles_and_the_backend_hears_of_roles_ratings_and_parties() {
    let mut game = Game::start(QUEUES).await;
    let mut ana = game.node.user_with("ana", json!({"rating": 1612.5})).await;
    let mut bo = game.node.user("bo").await;
    let party = ana.lead(&mut [&mut bo]).await;
    ana.ok("party.set_member", json!({"roles": ["tank"]})).await;
    bo.ok("party.set_member", json!({"roles": ["goalie", "tank"]})).await;

    let refusal = ana.refused("queue.join", json!({"queue": "arena"}), "bad_request").await;
    let entry = ana.ok("queue.join", json!({"queue": "arena", "roles": ["healer"]})).await["entry"].take();

    assert_eq!(refusal["reason"], "roles_do_not_fit");
    assert_eq!(of_members(&entry, "roles"), json!([["healer"], ["tank"]]));
    // A party of one has nobody to be listed with.
    let mut cy = game.node.user("cy").await;
    cy.lead(&mut []).await;
    cy.ok("party.set_member", json!({"roles": ["healer"]})).await;
    cy.queue("arena").await;
    let _di = game.queued("di", "arena", json!({})).await;
    let room = seated(&mut bo).await;
    assert_roles(&room, json!({"ana": "healer", "bo": "tank", "cy": "healer", "di": "tank"}));
    let (roster, team) = (game.event_of(&room, "room.starting").await["roster"].take(), &member(&room, "ana")["team"]);
    assert_has(listed(&roster, "ana"), json!({"role": "healer", "rating": 1612.5, "party": party, "team": team}));
    assert_has(listed(&roster, "bo"), json!({"role": "tank", "rating": 1500.0, "party": party, "team": team}));
    assert_has(listed(&roster, "cy"), json!({"role": "healer", "party": null, "substitute": null}));
}

#[tokio::test]
async fn a_match_that_is_called_off_returns_its_players_with_the_roles_that_they_listed() {
    let game = Game::start(QUEUES).await;
    let queued = async |id, roles: Value| game.queued(id, "arena", json!({"roles": roles})).await;
    let (mut ana, _bo) = (queued("ana", json!(["tank", "healer"])).await, queued("bo", json!(["tank"])).await);
    let (_cy, mut di) = (queued("cy", json!(["healer"])).await, queued("di", json!(["healer"])).await);
    assert_eq!(member(&seated(&mut di).await, "ana")["role"], "tank");

    di.leave_room().await;

    assert_eq!(game.entry("ana").await["members"][0]["roles"], json!(["tank", "healer"]));
    let _ed = queued("ed", json!(["tank"])).await;
    assert_roles(&seated(&mut ana).await, json!({"ana": "healer", "bo": "tank", "cy": "healer", "ed": "tank"}));
}

#[tokio::test]
async fn wrong_roles_are_refused_and_a_waiting_player_cannot_change_theirs() {
    let game = Game::start(QUEUES).await;
    let mut ana = game.node.user("ana").await;
    let wish = |queue: &str, roles: Value| json!({"queue": queue, "roles": roles});

    for request in [
        wish("arena", json!(["tank", "goalie"])),
        wish("arena", json!([7])),
        wish("arena", json!(vec!["tank"; 9])),
        wish("plain", json!(["tank"])),
    ] {
        let refusal = ana.refused("queue.join", request, "bad_request").await;
        assert_eq!(refusal["reason"], "invalid_field");
        assert!(refusal["field"].as_str().unwrap().starts_with("roles"), "{refusal}");
    }

    // Lua writes an empty list as an object.
    for (queue, none) in [("plain", json!([])), ("arena", json!({})), ("arena", Value::Null)] {
        assert_eq!(ana.ok("queue.join", wish(queue, none)).await["entry"]["members"][0]["roles"], json!([]));
        ana.ok("queue.leave", json!({"queue": queue})).await;
    }
    let since = ana.ok("queue.join", wish("arena", json!(["tank", "tank"]))).await["entry"]["since"].take();
    assert_eq!(ana.ok("queue.join", wish("arena", json!(["tank"]))).await["entry"]["since"], since);
    assert_eq!(ana.refused("queue.join", wish("arena", json!(["healer"])), "conflict").await["reason"], "in_queue");
}
