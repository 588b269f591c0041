//! The page on pools of game servers.

use tempfile::NamedTempFile;

use super::{BACKEND, blocks};
use crate::support::*;

const PAGE: &str = include_str!("../../../docs/how-to/game-servers.md");

/// Runs one block of commands for the server's match, with the page's key, and returns the last answer.
async fn run(node: &Node, commands: &str, game: &Value) -> Value {
    run_with_key(node, "a long random secret for the game servers", commands, game).await
}

async fn run_with_key(node: &Node, key: &str, commands: &str, game: &Value) -> Value {
    let api = blocks(BACKEND, "sh")[0].lines().next().unwrap();
    let mut shell = Process::command("sh");
    shell.args(["-ec", &format!("{api}\n{commands}")]).env("no_proxy", "*");
    shell.env("API_KEY", key).env("LOBBY_URL", format!("http://{}", node.address));
    for (name, value) in
        [("ROOM", &game["room"]["id"]), ("MATCH", &game["match"]), ("VERSION", &game["room"]["version"])]
    {
        shell.env(name, value.to_string().trim_matches('"'));
    }
    let mut process = Process::spawn("the examples", &mut shell);
    assert!(process.exited().await.success(), "{commands} gave {}", process.stdout());
    serde_json::Deserializer::from_str(&process.stdout()).into_iter().last().unwrap().unwrap()
}

#[tokio::test]
async fn the_page_on_game_servers_runs_as_written() {
    let (stack, settings) = (Stack::with(&[("api.key", API_KEY)]).await, NamedTempFile::new().unwrap());
    std::fs::write(&settings, blocks(PAGE, "toml")[0]).unwrap();
    let node = stack.serve().config(settings.path()).ready().await;
    let [wait, follow, report, finish, leave, list] = blocks(PAGE, "sh")[..] else { panic!("the page has changed") };
    let mut players = [node.user("ana").await, node.user("bo").await];
    for player in &mut players {
        player.ok("queue.join", json!({"queue": "duel", "latency": {"eu": 20}})).await;
    }

    let game = run(&node, wait, &Value::Null).await["match"].take();

    let written = serde_json::from_str::<Value>(blocks(PAGE, "json")[0]).unwrap()["match"].take();
    assert_eq!((&game["queue"], &game["roster"]), (&written["queue"], &written["roster"]));
    assert_eq!(merged(game["room"].clone(), written["room"].clone()), game["room"]);
    run(&node, report, &game).await;
    assert_eq!(run(&node, follow, &game).await["match"]["roster"][1]["deserted"], true);
    run(&node, finish, &game).await;
    assert_eq!(run(&node, follow, &game).await, json!({"match": null, "ended": "finished"}));
    assert_eq!(ids(&run_with_key(&node, API_KEY, list, &game).await["servers"]), ["eu-1"]);
    run(&node, leave, &game).await;
}
