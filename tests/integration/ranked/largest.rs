//! The largest match keeps to the 60 KiB that [`Client`] checks of each message.

use futures::future::join_all;

use super::game::*;
use crate::support::*;

const PLAYERS: usize = 100;
/// What the longest id leaves for a member's `data`.
const DATA_BYTES: usize = 65;
const RESULT_BYTES: usize = 16_384;

/// `count` names of `bytes` each.
fn names(count: usize, bytes: usize) -> impl Iterator<Item = String> + Clone {
    (0..count).map(move |n| format!("{n:n>bytes$}"))
}

#[tokio::test]
async fn a_match_of_100_with_the_longest_ids_roles_and_attributes_fits_a_hello_and_so_does_its_result() {
    let (queue, value) = ("q".repeat(32), "v".repeat(32));
    let (regions, roles) = (Vec::from_iter(names(32, 32)), Vec::from_iter(names(4, 16)));
    let table = |names: &[String], value: &str| {
        names.iter().map(|name| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
    };
    let (teams, attributes) = (Vec::from_iter(names(25, 16)), Vec::from_iter(names(8, 16)));
    let settings = format!(
        "[ratings.skill]\n[queues.{queue}]\nrating = 'skill'\nteams = {{ {} }}\nroles = {{ {} }}\nvalues = {{ {} }}\n\
         regions = {regions:?}\nattributes = {attributes:?}",
        table(&teams, "4"),
        table(&roles, "1"),
        table(&attributes, &format!("['{value}']")),
    );
    let secret = &[("rooms.ticket_secret", "a-ticket-secret-of-at-least-32-bytes"), ("rooms.grace_ms", "600000")];
    let game = Game::on(Stack::with(secret).await, &settings).await;
    let wish = json!({
        "queue": queue,
        "roles": roles,
        "latency": Value::from_iter(regions.iter().map(|region| (region.as_str(), 99))),
        "attributes": Value::from_iter(attributes.iter().map(|name| (name.as_str(), value.as_str()))),
    });
    let mut players = Vec::new();
    for id in names(PLAYERS, 255) {
        players.push(game.node.user_with(&id, json!({"name": "🎲".repeat(32)})).await);
    }
    for player in &mut players {
        player.ok("queue.join", wish.clone()).await;
    }
    let room = players[0].expect_match().await;
    let address = json!({"address": "a".repeat(256)});
    game.of_match(&room, "POST assign", address).await.ok();
    // Or the node would send ten thousand such rooms.
    join_all(players.iter_mut().map(Client::close)).await;

    let mut first = game.node.resume(&players[0]).await;

    assert_eq!(ids(&first.welcome["room"]["members"]).len(), PLAYERS);
    // The others could fill their `data` as far as the first can.
    let mut welcome = first.welcome.clone();
    first.refused("room.set_member", json!({"data": "x".repeat(DATA_BYTES - 1)}), "too_large").await;
    for member in welcome["room"]["members"].as_array_mut().unwrap() {
        member["data"] = "x".repeat(DATA_BYTES - 2).into();
    }
    let bytes = json!({"id": "i".repeat(64), "ok": welcome}).to_string().len();
    assert!(bytes <= 60 * 1024, "{bytes} bytes");
    let ranks = Value::from_iter(teams.iter().map(String::as_str).zip(1..));
    game.finish(&room, json!({"ranks": ranks, "result": "r".repeat(RESULT_BYTES - 2)})).await.ok();
    assert!(first.expect_event("match.result").await["ratings"][players[0].id()].is_object());
}
