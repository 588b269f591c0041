//! The page about guilds.

use super::exchange::play;
use super::{blocks, call_the_api_as_written, node_with, tokens};
use crate::support::*;

const GUILDS: &str = include_str!("../../../docs/how-to/guilds.md");

#[tokio::test]
async fn the_page_of_guilds_runs_as_written() {
    let stack = Stack::with_database(Engine::Sqlite, &[("api.key", API_KEY)]).await;
    let node = node_with(&stack, &blocks(GUILDS, "toml").concat()).await;
    let (before_scores, after_scores) = GUILDS.split_once("## Rank members and guilds").unwrap();

    play(&node, &blocks(before_scores, "exchange").concat(), tokens()).await;
    call_the_api_as_written(&node, after_scores).await;

    let mut known = tokens();
    known.set("<owls>", node.api_get("/users/ana/guild").await["guild"]["id"].as_str().unwrap());
    play(&node, &blocks(after_scores, "exchange").concat(), known).await;
    assert_eq!(node.api_get("/users/di/guild").await["role"], "leader");
}
