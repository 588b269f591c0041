//! Which web pages may open a socket.

use crate::support::*;

async fn upgrade_status(node: &Node, origin: &str) -> u16 {
    let request = node.http(reqwest::Method::GET, "/ws").header("origin", origin);
    let request = request.header("connection", "upgrade").header("upgrade", "websocket");
    let request = request.header("sec-websocket-version", "13").header("sec-websocket-key", "dGhlIHNhbXBsZSBub25jZQ==");
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn with_no_list_any_page_may_connect() {
    let stack = Stack::start().await;
    let node = stack.node().await;

    assert_eq!(upgrade_status(&node, "https://anywhere.example").await, 101);
}

#[tokio::test]
async fn with_a_list_other_pages_get_403_and_native_clients_still_connect() {
    let stack = Stack::with(&[("http.allowed_origins", "https://game.example, http://localhost:5173")]).await;
    let node = stack.node().await;

    for origin in ["https://game.example", "http://localhost:5173"] {
        assert_eq!(upgrade_status(&node, origin).await, 101, "{origin}");
    }
    for origin in [
        "https://other.example",
        "http://game.example",
        "https://game.example:8443",
        "https://game.example.other.example",
        "https://notgame.example",
        "null",
    ] {
        assert_eq!(upgrade_status(&node, origin).await, 403, "{origin}");
    }
    node.user("sends-no-origin").await;
}
