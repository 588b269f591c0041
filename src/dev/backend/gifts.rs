//! The mail and the code that welcome every player.

use anyhow::Result;
use serde_json::json;

use super::api::Api;
use crate::dev::bots::WELCOME_CODE;

/// Once for each database. The code is the record of that, because its batch stays listed even if it is withdrawn.
pub async fn welcome(api: &Api) -> Result<()> {
    if api.list(&["codes"], "batches").await?.iter().any(|batch| batch["code"] == WELCOME_CODE) {
        return Ok(());
    }
    let text = "Welcome to the lobby! Here is something to open a chest with.";
    let mail = json!({"everyone": true, "text": text, "reward": {"gold": 200, "potion": 2}});
    api.post_once("welcome mail", &["mail"], mail).await?;
    let code = json!({"code": WELCOME_CODE, "reward": {"gold": 100, "gems": 5}, "note": "The demo hints at this code"});
    api.post(&["codes"], code).await.map(drop)
}
