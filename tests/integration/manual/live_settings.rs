//! The page about live settings.

use super::exchange::play;
use super::{blocks, call_the_api_as_written, node_with, tokens};
use crate::support::*;

const PAGE: &str = include_str!("../../../docs/how-to/live-settings.md");

#[tokio::test]
async fn the_page_of_live_settings_runs_as_written() {
    let stack = Stack::with_database(Engine::Sqlite, &[("api.key", API_KEY)]).await;
    let node = node_with(&stack, blocks(PAGE, "toml")[0]).await;
    let (changes, rest) = PAGE.split_once("## See what is in force").unwrap();

    call_the_api_as_written(&node, changes).await;
    play(&node, blocks(changes, "exchange")[0], tokens()).await;
    call_the_api_as_written(&node, rest).await;

    assert_eq!(node.api_get("/settings/shop/potion").await["cost"], json!({"gold": 30}));
    assert_eq!(node.api_get("/settings/words/scams").await, json!({"deny": ["free gold"]}));
}
