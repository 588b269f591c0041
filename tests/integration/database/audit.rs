//! The audit trail in the database.

use crate::support::*;

const STUDIO: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("api.keys.support.key", "support's secret"),
    ("api.keys.support.scopes", "read, moderate"),
    ("items.coins.tradable", "false"),
];

on_both_engines!(writes_and_exports_can_be_found_and_have_no_secrets);

async fn writes_and_exports_can_be_found_and_have_no_secrets(engine: Engine) {
    let stack = Stack::with_database(engine, STUDIO).await;
    let (node, database) = (stack.node().await, stack.database());
    let grant = json!({"add": {"coins": 99_999}, "reason": "hush"});
    for _ in 0..2 {
        node.api_once("gift", "POST /users/a%20na/items", &grant).await.ok();
    }
    node.api("PUT /users/bo/saves/slot", json!({"value": {"hush": 1}})).await.ok();
    let batch =
        node.api("POST /codes", json!({"code": "hush-hush", "reward": {"coins": 5}})).await.ok()["batch"].take();
    let csv = node.api_request(&format!("GET /codes/{}/csv", batch.as_str().unwrap()), &Value::Null);
    assert_eq!(csv.send().await.unwrap().status(), 200);
    database.comes_to_have(5, "audit WHERE status = 200").await;
    // From here on, entries wait in Redis, and a search must join the two lists.
    let lock = database.lock().await;
    node.api_as("support's secret", "DELETE /users/bo", Value::Null).await.refused(403, "forbidden");
    node.api("POST /mod/ban", json!({"user": "bo", "reason": "hush".repeat(10_000)})).await.refused(413, "too_large");
    node.api_as("support's secret", "POST /mod/ban", json!({"user": "bo", "reason": "hush"})).await.ok();
    node.api_as("a guess", "DELETE /users/bo", Value::Null).await.refused(401, "unauthorized");

    let all = [
        "ban_user",
        "ban_user",
        "erase_user",
        "export_codes",
        "make_codes",
        "write_save",
        "change_items",
        "change_items",
    ];
    assert_eq!(node.audited("limit=2", "operation").await, json!(all));
    drop(lock);
    node.api_get("/users/a%20na/export").await;
    database.comes_to_have(9, "audit WHERE status IS NOT NULL").await;
    let times = node.audited("", "ts").await;
    let (last, first) = (times[0].as_u64().unwrap(), times[8].as_u64().unwrap());
    for (query, field, expected) in [
        ("text=99999", "fields", json!(vec![json!({"add": {"coins": 99_999}, "reason": "…"}); 2])),
        ("user=a%20na&limit=1", "replayed", json!([false, true, false])),
        ("key=support", "outcome", json!(["ok", "refused"])),
        ("outcome=refused", "reason", json!(["too_long", "missing_scope"])),
        ("user=bo&method=put", "path", json!(["/api/v1/users/bo/saves/slot"])),
        ("operation=ban_user", "user", json!(["bo", null])),
        ("text=EXPORT", "operation", json!(["export_user", "export_codes"])),
        (format!("since={first}&until={}", last + 1).as_str(), "ts", times.clone()),
        (format!("until={first}").as_str(), "ts", json!([])),
        (format!("since={}", last + 1).as_str(), "ts", json!([])),
    ] {
        assert_eq!(node.audited(query, field).await, expected, "{query}");
    }
    let stored = database.rows("SELECT * FROM audit").await.to_string();
    assert!(!stored.contains("hush") && !stored.contains("secret"), "{stored}");
    node.api("GET /audit?cursor=nonsense", Value::Null).await.refused(400, "bad_request");

    node.api("DELETE /users/a%20na", Value::Null).await.ok();
    assert_eq!(node.audited("user=a%20na", "method").await, json!(["DELETE", "GET", "POST", "POST"]));
    let _forgetful = stack.serve().set("audit.retention_ms", "1000").ready().await;
    database.comes_to_have(0, "audit").await;
}

#[tokio::test]
async fn entries_wait_out_an_outage_and_those_that_do_not_fit_are_counted() {
    let stack = Stack::with_database(Engine::Postgres, STUDIO).await;
    let (proxy, url) = stack.database().proxy().await;
    let node = stack.serve().set("database.url", &url).set("audit.max_in_redis", "2").ready().await;

    proxy.refuse();
    for user in ["ana", "bo", "cy"] {
        node.api("POST /mod/ban", json!({"user": user})).await.ok();
    }
    node.api("GET /audit", Value::Null).await.refused(503, "unavailable");
    proxy.heal();

    stack.database().comes_to_have(2, "audit WHERE status = 200").await;
    assert_eq!(node.audited("", "user").await, json!(["cy", "bo"]));
    assert_eq!(node.metric(r#"lobbyd_audit_entries_total{event="dropped"}"#).await, 1.0);
}
