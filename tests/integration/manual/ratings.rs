//! The page about ratings.

use super::exchange::{Placeholders, play};
use super::{blocks, call_the_api_as_written};
use crate::support::*;

const HOW_TO: &str = include_str!("../../../docs/how-to/ratings.md");

#[tokio::test]
async fn the_how_to_runs_as_written() {
    let stack = Stack::with_database(Engine::Sqlite, &[("api.key", API_KEY)]).await;
    let settings = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&settings, blocks(HOW_TO, "toml").concat()).unwrap();
    let node = stack.serve().config(settings.path()).ready().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    ana.queue("duel").await;
    bo.queue("duel").await;
    let room = ana.expect_match().await;
    let (id, match_id) = (room["id"].as_str().unwrap(), room["match"].as_str().unwrap());
    node.api(&format!("POST /rooms/{id}/assign"), json!({"match": match_id, "address": "eu:1"})).await.ok();
    // So that the result waits for the page's own connection.
    ana.close().await;

    // The page has Ana in the red team, and the matcher is free to choose.
    let [red, blue] = ["ana", "bo"].map(|user| member(&room, user)["team"].to_string());
    let page = HOW_TO.replace("\"red\"", "<her team>").replace("\"blue\"", &blue).replace("<her team>", &red);
    let page = page.replace("$ROOM", id).replace("$MATCH", match_id);
    let (finish, rest) = page.split_once("## How a rating moves").unwrap();
    call_the_api_as_written(&node, finish).await;
    stack.database().comes_to_have(1, "matches").await;
    call_the_api_as_written(&node, rest).await;

    let mut known = Placeholders::default();
    known.set("<token>", &token("ana"));
    known.set("<match>", match_id);
    play(&node, &blocks(&page, "exchange").concat(), known).await;
}
