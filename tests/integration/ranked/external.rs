//! A studio's own matcher reads the entries and proposes matches.

use futures::future::join_all;

use super::game::*;
use crate::support::*;

const QUEUES: &str = r#"
[queues.own]
teams = { red = 1, blue = 1 }
rating_window = 10
matcher = "external"

[queues.rules]
teams = { red = 2, blue = 2 }
roles = { tank = 1, healer = 1 }
regions = ["eu", "us"]
attributes = ["mode"]
matcher = "external"

[queues.asked]
teams = { red = 1, blue = 1 }
accept_ms = 60000
matcher = "external"

[queues.builtin]
teams = { red = 1, blue = 1 }
"#;

impl Game {
    /// Read two at a time.
    async fn entries(&self, queue: &str) -> Vec<Value> {
        let (mut entries, mut cursor) = (Vec::new(), String::new());
        loop {
            let mut page = self.node.api_get(&format!("/queues/{queue}/entries?limit=2{cursor}")).await;
            entries.append(page["entries"].as_array_mut().unwrap());
            let Some(next) = page["next"].as_str() else { return entries };
            cursor = format!("&cursor={next}");
        }
    }

    async fn propose(&self, queue: &str, proposal: Value) -> Answer {
        self.node.api(&format!("POST /queues/{queue}/matches"), proposal).await
    }
}

/// Names each entry by its first member.
fn proposal(entries: &[Value], red: &[&str], blue: &[&str]) -> Value {
    let entry_of = |user: &&str| entries.iter().find(|entry| entry["members"][0]["id"] == *user).unwrap()["id"].clone();
    let [red, blue] = [red, blue].map(|team| Value::from_iter(team.iter().map(entry_of)));
    json!({"teams": {"red": red, "blue": blue}})
}

#[track_caller]
fn assert_refused(answer: Answer, status: u16, reason: &str) {
    assert_eq!((answer.status, &answer.body["error"]["reason"]), (status, &json!(reason)), "{}", answer.body);
}

#[tokio::test]
async fn a_proposal_must_keep_the_queues_rules_and_then_starts_like_any_match() {
    let mut game = Game::start(QUEUES).await;
    let mut players = Vec::new();
    for (id, role, latency, mode) in [
        ("t1", "tank", json!({"eu": 20.4, "us": 500}), "flag"),
        ("t2", "tank", json!({"us": 30}), "flag"),
        ("h1", "healer", Value::Null, "flag"),
        ("h2", "healer", Value::Null, "flag"),
        ("far", "healer", json!({"eu": 10}), "flag"),
        ("hill", "healer", Value::Null, "hill"),
        ("picky", "healer", Value::Null, "flag"),
    ] {
        let wish = json!({"roles": [role], "latency": latency, "attributes": {"mode": mode}});
        players.push(game.queued(id, "rules", wish).await);
    }
    players[6].toward("user.block", "t2").await;

    let entries = game.entries("rules").await;

    let firsts: Vec<_> = entries.iter().map(|entry| &entry["members"][0]["id"]).collect();
    assert_eq!(firsts, ["t1", "t2", "h1", "h2", "far", "hill", "picky"]);
    assert_has(&entries[0], json!({"attributes": {"mode": "flag"}, "latency": {"eu": 20, "us": 500}}));
    assert_has(&entries[0], json!({"members": [{"id": "t1", "rating": 1500.0, "roles": ["tank"]}]}));
    assert_has(&entries[2], json!({"latency": null, "since": game.entry("h1").await["since"]}));
    let sound = proposal(&entries, &["t1", "h1"], &["t2", "h2"]);
    for broken in [
        proposal(&entries, &["t1"], &["t2"]),
        proposal(&entries, &["t1", "h1", "h2"], &["t2"]),
        proposal(&entries, &["t1", "t2"], &["h1", "h2"]),
        proposal(&entries, &["t1", "h1"], &["t2", "h1"]),
        proposal(&entries, &["t1", "h1"], &["t2", "far"]),
        proposal(&entries, &["t1", "h1"], &["t2", "hill"]),
        proposal(&entries, &["t1", "h1"], &["t2", "picky"]),
        json!({"teams": {"red": sound["teams"]["red"], "green": sound["teams"]["blue"]}}),
        json!({"teams": {"red": sound["teams"]["red"]}}),
        json!({"teams": {}}),
    ] {
        assert_refused(game.propose("rules", broken).await, 400, "invalid_match");
    }
    assert_refused(game.propose("builtin", sound.clone()).await, 409, "not_external");
    assert_refused(game.propose("nowhere", sound.clone()).await, 404, "no_such_queue");

    let made = game.propose("rules", sound).await.ok();

    let room = players[0].expect_match().await;
    assert_eq!(made, json!({"room": room["id"], "match": room["match"], "accept_by": null}));
    assert_has(&room, json!({"state": "starting", "meta": {"mode": "flag", "region": "us"}}));
    assert_has(member(&room, "t1"), json!({"team": "red", "role": "tank"}));
    assert_has(member(&room, "h2"), json!({"team": "blue", "role": "healer"}));
    assert_eq!(game.event_of(&room, "room.starting").await["queue"], "rules");
    assert_eq!(game.entries("rules").await.len(), 3);
}

#[tokio::test]
async fn of_proposals_that_share_an_entry_one_wins_and_the_others_change_nothing() {
    let game = Game::start(QUEUES).await;
    let other = game.launch.clone().ready().await;
    let mut star = game.node.user_with("star", json!({"rating": 3000})).await;
    star.queue("own").await;
    let mut rivals = game.node.users("rival", 6).await;
    join_all(rivals.iter_mut().map(|rival| rival.queue("own"))).await;
    let entries = game.entries("own").await;

    let race = rivals.iter().zip([&game.node, &other].into_iter().cycle());
    let race =
        race.map(|(rival, node)| node.api("POST /queues/own/matches", proposal(&entries, &["star"], &[rival.id()])));
    let (won, lost): (Vec<_>, Vec<_>) = join_all(race).await.into_iter().partition(|answer| answer.status == 200);

    assert_eq!(won.len(), 1, "{won:?} {lost:?}");
    assert_eq!(star.expect_match().await["id"], won[0].body["room"]);
    lost.into_iter().for_each(|answer| assert_refused(answer, 409, "entry_gone"));
    let left = game.entries("own").await;
    assert_eq!(left.len(), 5);
    let [one, another] = [0, 1].map(|index| left[index]["members"][0]["id"].as_str().unwrap());
    game.node.api(&format!("DELETE /queues/own/users/{one}"), Value::Null).await.ok();
    assert_refused(game.propose("own", proposal(&left, &[one], &[another])).await, 409, "entry_gone");
    let with_a_room = json!({"teams": {"red": [won[0].body["room"]], "blue": [left[1]["id"]]}});
    assert_refused(game.propose("own", with_a_room).await, 409, "entry_gone");
}

#[tokio::test]
async fn a_repeat_with_its_key_gets_the_same_match_and_players_are_asked_if_the_queue_asks() {
    let game = Game::start(QUEUES).await;
    let mut players = [game.queued("ana", "asked", json!({})).await, game.queued("bo", "asked", json!({})).await];
    let (route, pair) = ("POST /queues/asked/matches", proposal(&game.entries("asked").await, &["ana"], &["bo"]));

    let offer = game.node.api_once("k", route, &pair).await.ok();

    assert_eq!(game.node.api_once("k", route, &pair).await.ok(), offer);
    assert_refused(game.node.api_once("another", route, &pair).await, 409, "entry_gone");
    assert_eq!(game.entries("asked").await, [Value::Null; 0]);
    for player in &mut players {
        assert_eq!(player.expect_entry(|entry| entry["accept_by"].is_u64()).await["accept_by"], offer["accept_by"]);
        player.ok("queue.accept", json!({"queue": "asked"})).await;
    }
    assert_has(&players[0].expect_match().await, json!({"id": offer["room"], "match": offer["match"]}));
}
