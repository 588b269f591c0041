//! The page on keys, operators and the audit trail.

use super::{blocks, call_the_api_as_written, node_with};
use crate::support::*;

const PAGE: &str = include_str!("../../../docs/how-to/access.md");

#[tokio::test]
async fn the_page_on_access_runs_as_written() {
    let (stack, signer) = (Stack::with_database(Engine::Sqlite, &[]).await, SigningKey::es256("staff"));
    let provider = KeyServer::start(&[&signer]).await;
    let settings = blocks(PAGE, "toml").concat().replace("https://id.example.com/.well-known/jwks.json", &provider.url);
    let node = node_with(&stack, &(settings + "[items.coins]\ntradable = false")).await;
    let written = |nth: usize| serde_json::from_str::<Value>(blocks(PAGE, "json")[nth]).unwrap();

    call_the_api_as_written(&node, PAGE).await;

    let support = "a long random secret for support";
    assert_eq!(node.api_as(support, "GET /caller", Value::Null).await.ok(), written(0));
    let claims = json!({"iss": "https://id.example.com/", "aud": "lobbyd-operators", "email": "mo@example.com",
        "roles": ["economy"]});
    let token = signer.sign(&claims_of("1", claims));
    let entry = node.api_as(&token, "GET /audit", Value::Null).await.ok()["entries"][0].take();
    assert_eq!(entry, merged(written(1)["entries"][0].take(), json!({"id": entry["id"], "ts": entry["ts"]})));
}
