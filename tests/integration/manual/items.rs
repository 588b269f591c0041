//! The pages about items and rewards.

use super::exchange::play;
use super::{blocks, call_the_api_as_written, node_with, tokens};
use crate::support::*;

const ITEMS: &str = include_str!("../../../docs/how-to/items.md");
const REWARDS: &str = include_str!("../../../docs/how-to/rewards.md");

#[tokio::test]
async fn the_page_of_items_runs_as_written() {
    let stack = Stack::with_database(Engine::Sqlite, &[("api.key", API_KEY)]).await;
    let node = node_with(&stack, &blocks(ITEMS, "toml").concat()).await;

    call_the_api_as_written(&node, ITEMS).await;

    let written: Value = serde_json::from_str(blocks(ITEMS, "json")[0]).unwrap();
    let entry = &node.api_get("/users/ana/ledger").await["entries"][0];
    assert_eq!(*entry, merged(written, json!({"id": entry["id"], "ts": entry["ts"]})));
    play(&node, &blocks(ITEMS, "exchange").concat(), tokens()).await;
}

#[tokio::test]
async fn the_page_of_rewards_runs_as_written() {
    let stack = Stack::with_database(Engine::Sqlite, &[("api.key", API_KEY)]).await;
    let duel = "[queues.duel]\nteams = { red = 1, blue = 1 }";
    let node = node_with(&stack, &(blocks(REWARDS, "toml").concat() + duel)).await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    ana.queue("duel").await;
    bo.queue("duel").await;
    let room = ana.expect_match().await;
    let (id, match_id) = (room["id"].as_str().unwrap(), room["match"].as_str().unwrap());
    node.api(&format!("POST /rooms/{id}/assign"), json!({"match": match_id, "address": "eu:1"})).await.ok();
    let made = node.api("POST /codes", json!({"reward": {"gold": 1}, "count": 2})).await.ok();
    let page = REWARDS.replace("$ROOM", id).replace("$MATCH", match_id);

    call_the_api_as_written(&node, &page.replace("$BATCH", made["batch"].as_str().unwrap())).await;
    play(&node, &blocks(REWARDS, "exchange").concat(), tokens()).await;

    assert_eq!(node.api_get("/users/ana/items").await["items"], json!({"gold": 135, "potion": 7}));
}
