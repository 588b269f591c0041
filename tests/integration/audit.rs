//! The audit trail in Redis alone. `database/audit.rs` has the rest.

use crate::support::*;

const POOL: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("audit.max_in_redis", "6"),
    ("queues.duel.teams.all", "2"),
    ("queues.duel.servers", "arena"),
];

#[tokio::test]
async fn an_unchanged_heartbeat_is_left_out_and_redis_keeps_the_newest_entries() {
    let stack = Stack::without_database(POOL).await;
    let node = stack.node().await;
    let beat = async |address: &str, wait_ms: u64| {
        node.api("PUT /servers/a", json!({"pool": "arena", "address": address, "wait_ms": wait_ms})).await.ok();
    };

    for (address, wait_ms) in [("one:1", 0), ("one:1", 1), ("two:2", 0), ("two:2", 0)] {
        beat(address, wait_ms).await;
    }
    node.api("DELETE /servers/a", Value::Null).await.ok();
    beat("two:2", 0).await;

    let fields = node.audited("", "fields").await;
    let addresses: Vec<_> = fields.as_array().unwrap().iter().map(|fields| fields["address"].as_str()).collect();
    assert_eq!(addresses, [Some("two:2"), None, Some("two:2"), Some("one:1")]);

    let room = json!({"bucket": BUCKET, "name": "Den", "capacity": 2, "password": "hunter2"});
    let room = node.api("POST /rooms", room).await.ok()["room"]["id"].take();
    let renew = format!("PATCH /rooms/{}", room.as_str().unwrap());
    for _ in 0..3 {
        node.api(&renew, json!({})).await.ok();
    }
    node.api(&renew, json!({"capacity": 3})).await.ok();

    let kept = ["update_room", "update_room", "create_room", "register_server", "remove_server", "register_server"];
    assert_eq!(node.audited("", "operation").await, json!(kept));
    assert_eq!(node.audited("operation=create_room", "fields").await[0]["password"], "…");
    assert_eq!(node.metric(r#"lobbyd_audit_entries_total{event="trimmed"}"#).await, 1.0);
}

#[tokio::test]
async fn a_write_whose_caller_hangs_up_or_whose_node_dies_stays_unknown() {
    let stack = Stack::without_database(POOL).await;
    let ((mut doomed, proxy), other) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let waiting = json!({"pool": "arena", "address": "one:1", "wait_ms": 25_000});
    let call = tokio::spawn(other.api_request("PUT /servers/a", &waiting).send());
    eventually("the server is in the pool", async || other.api_get("/servers").await["servers"][0]["id"] == "a").await;
    call.abort();

    // Only the script that writes has the text, so the entry has been stored by then.
    proxy.trap(Hold::Reply, &["last words"]);
    let notice = json!({"text": "last words"});
    let _call = tokio::spawn(doomed.api_request("POST /channels/system:news/messages", &notice).send());
    proxy.trap_sprung().await;
    doomed.kill();

    assert_eq!(other.audited("outcome=unknown", "operation").await, json!(["send_message", "register_server"]));
    assert_eq!(other.audited("", "status").await, json!([null, null]));
}
