//! The page about push notifications.

use tempfile::NamedTempFile;

use super::exchange::play;
use super::{blocks, tokens};
use crate::support::*;

const PAGE: &str = include_str!("../../../docs/how-to/push.md");

#[tokio::test]
async fn the_page_of_push_notifications_runs_as_written() {
    let (stack, mut hook, settings) = (Stack::start().await, Webhook::start().await, NamedTempFile::new().unwrap());
    std::fs::write(&settings, blocks(PAGE, "toml").concat()).unwrap();
    let launch = hook.attach(stack.serve()).config(settings.path());
    let (node, mut known) = (launch.set("offline.window_ms", "100").ready().await, tokens());
    known.set("<token>", &token_with("ana", json!({"name": "Ana"})));
    node.user("bo").await.close().await;
    eventually("Bo is offline", async || node.api_get("/users/bo").await["online"] == false).await;

    play(&node, &blocks(PAGE, "exchange").concat(), known).await;

    let (event, written) = (hook.next().await.answer(204), blocks(PAGE, "json")[0].parse::<Value>().unwrap());
    let data = merged(written["data"].clone(), json!({"since": event["data"]["since"]}));
    assert_eq!((&event["type"], &event["data"]), (&written["type"], &data));
}
