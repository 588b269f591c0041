//! A match that starts with fewer players than it has seats.

use super::game::*;
use crate::support::*;

const QUEUES: &str = r#"
[queues.brawl]
teams = { red = 3, blue = 3 }
min_players = 4
fill_ms = 1000

[queues.patient]
teams = { all = 3 }
min_players = 2
fill_ms = 3600000

[queues.growing]
teams = { red = 2, blue = 2 }
min_players = 2
fill_ms = 0
backfill = true
"#;

fn team_sizes(room: &Value) -> [usize; 2] {
    let members = room["members"].as_array().unwrap();
    ["red", "blue"].map(|team| members.iter().filter(|one| one["team"] == team).count())
}

#[tokio::test]
async fn a_smaller_match_has_even_teams_and_waits_for_more_but_a_full_one_does_not_wait() {
    let game = Game::start(QUEUES).await;
    let mut players = game.users(["a", "b", "c", "d", "e"]).await;

    for player in &mut players {
        player.queue("brawl").await;
    }

    let room = seated(&mut players[0]).await;
    let since = players[0].expect_entry(|_| true).await["since"].as_u64().unwrap();
    assert!(room["created"].as_u64().unwrap() >= since + 1000, "{room} came too soon after {since}");
    assert_eq!((players_of(&room), team_sizes(&room)), (vec!["a", "b", "c", "d"], [2, 2]));
    assert_eq!(room["capacity"], 6);
    let (_players, full) = game.starting("patient", ["x", "y", "z"]).await;
    assert_eq!(players_of(&full), ["x", "y", "z"]);
}

#[tokio::test]
async fn a_match_that_would_start_uneven_is_called_off() {
    let game = Game::start(&QUEUES.replace("min_players = 4", "min_players = 2")).await;
    let [mut a, mut b, mut c, mut d] = game.users(["a", "b", "c", "d"]).await;
    a.lead(&mut [&mut b]).await;
    c.lead(&mut [&mut d]).await;
    a.queue("brawl").await;
    c.queue("brawl").await;
    let room = seated(&mut d).await;

    d.leave_room().await;

    game.of_match(&room, "POST assign", json!({"address": ADDRESS})).await.refused(409, "conflict");
    assert_eq!(ids(&game.entry("a").await["members"]), ["a", "b"]);
}

#[tokio::test]
async fn backfill_grows_a_smaller_match_only_by_one_for_each_team() {
    let game = Game::start(QUEUES).await;
    let (_players, room) = game.playing("growing", ["a", "b"]).await;

    let mut c = game.queued("c", "growing", json!({})).await;
    // All queues have their passes at one pace, so this gives the first one time to err.
    let _elsewhere = game.starting("patient", ["x", "y", "z"]).await;
    assert_eq!(c.room().await, Value::Null);
    let _d = game.queued("d", "growing", json!({})).await;

    let grown = seated(&mut c).await;
    assert_eq!((&grown["id"], team_sizes(&grown)), (&room["id"], [2, 2]));
}

#[tokio::test]
async fn a_player_who_was_replaced_cannot_come_back_to_outnumber_the_other_team() {
    let game = Game::start(QUEUES).await;
    let ([_ana, mut bo], room) = game.playing("growing", ["ana", "bo"]).await;
    bo.leave_room().await;
    let mut sub = game.queued("sub", "growing", json!({})).await;
    assert_eq!(team_sizes(&seated(&mut sub).await), [1, 1]);

    bo.refused("room.join", json!({"room": room["id"]}), "room_full").await;
}
