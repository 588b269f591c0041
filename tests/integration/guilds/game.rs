//! A game with guilds, and what its players and its backend do in every story.

pub use crate::items::game::{column, now_ms, outcome, post, refusal};
use crate::support::*;

const GAME: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("guilds.enabled", "true"),
    ("guilds.requests_per_minute", "100000"),
    ("parties.enabled", "true"),
    ("boards.points.keep", "sum"),
];

pub async fn game(engine: Engine) -> Stack {
    Stack::with_database(engine, GAME).await
}

pub async fn players<const COUNT: usize>(node: &Node, ids: [&str; COUNT]) -> [Client; COUNT] {
    futures::future::join_all(ids.map(|id| node.user(id))).await.try_into().ok().unwrap()
}

/// Creates an open guild, which the others join. Gives its id.
pub async fn found(leader: &mut Client, name: &str, others: &mut [&mut Client]) -> String {
    let guild = leader.ok_with_retries("guild.create", json!({"name": name, "nonce": name})).await["guild"].take();
    let id = guild["id"].as_str().unwrap();
    for other in others {
        assert_eq!(join(other, id).await, "ok");
    }
    id.to_owned()
}

pub async fn join(player: &mut Client, guild: &str) -> String {
    outcome(player, "guild.join", json!({"guild": guild})).await
}

/// The outcome of an op whose one field is `user`.
pub async fn toward(player: &mut Client, op: &str, user: &str) -> String {
    outcome(player, op, json!({"user": user})).await
}

pub async fn set_role(leader: &mut Client, user: &str, role: &str) -> String {
    outcome(leader, "guild.set_role", json!({"user": user, "role": role})).await
}

pub async fn leave(player: &mut Client) -> String {
    outcome(player, "guild.leave", json!({})).await
}

/// Reads `guild.update` events up to the one that gives this role, or with null, none.
pub async fn expect_role(player: &mut Client, role: impl Into<Value>) {
    let role = role.into();
    player.expect_update("guild.update", "role", |given| *given == role).await;
}

/// Each member's role, by id.
pub async fn roles(node: &Node, guild: &str) -> Value {
    let page = node.api_get(&format!("/guilds/{guild}/members")).await;
    let role = |member: &Value| (member["id"].as_str().unwrap().to_owned(), member["role"].clone());
    page["members"].as_array().unwrap().iter().map(role).collect()
}

/// Each entry as `<by> <action> <user>`, oldest first, with `-` for nobody.
pub async fn log(node: &Node, guild: &str) -> Vec<String> {
    let page = node.api_get(&format!("/guilds/{guild}/log")).await;
    let line = |entry: &Value| {
        [&entry["by"]["id"], &entry["action"], &entry["user"]["id"]].map(|word| word.as_str().unwrap_or("-")).join(" ")
    };
    page["entries"].as_array().unwrap().iter().rev().map(line).collect()
}

/// Waits until the ranking between guilds is this, with each as `<name> <score> <members>`.
pub async fn standings_become(node: &Node, path: &str, wanted: &[&str]) {
    let line = |it: &Value| format!("{} {} {}", it["name"].as_str().unwrap_or("-"), it["score"], it["members"]);
    eventually(&format!("{path} gives {wanted:?}"), async || {
        let page = node.api(&format!("GET {path}"), Value::Null).await.body;
        page["entries"].as_array().is_some_and(|entries| Vec::from_iter(entries.iter().map(line)) == wanted)
    })
    .await;
}
