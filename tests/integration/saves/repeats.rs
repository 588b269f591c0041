//! A repeated write gets its first answer and changes nothing, whatever has failed in between.

use super::{WITH_API, devices, get, put, race};
use crate::support::*;

on_both_engines!(
    repeats_that_race_on_two_nodes_write_once,
    a_repeat_changes_nothing_after_redis_has_lost_everything,
    an_expired_key_counts_as_new_and_is_pruned,
);

async fn repeats_that_race_on_two_nodes_write_once(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let mut devices = devices(&a, &b).await;

    for version in 0..4 {
        let write = json!({"key": "slot", "value": "same", "if_version": version, "nonce": format!("n{version}")});
        for reply in race(&mut devices, |_| write.clone()).await {
            assert_eq!(reply["ok"], json!({"version": version + 1}), "{reply}");
        }
    }

    let total = async |outcome: &str| {
        let series = format!(r#"lobbyd_database_transactions_total{{outcome="{outcome}"}}"#);
        a.metric(&series).await + b.metric(&series).await
    };
    assert_eq!((total("committed").await, total("repeated").await), (4.0, 44.0));
    let his = a.user("bo").await.ok("save.put", json!({"key": "slot", "value": 1, "nonce": "n3"})).await;
    assert_eq!(his["version"], 1);
}

async fn a_repeat_changes_nothing_after_redis_has_lost_everything(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let mut node = stack.node().await;
    let mut ana = node.user("ana").await;
    let (by_op, by_api) = (json!({"key": "slot", "value": "op", "nonce": "n"}), json!({"value": "api"}));
    ana.ok("save.put", by_op.clone()).await;
    node.api_once("put", "PUT /users/ana/saves/slot", &by_api).await.ok();
    node.api_once("delete", "DELETE /users/ana/saves/slot", &Value::Null).await.ok();
    put(&mut ana, "slot", json!("latest")).await;

    stack.is_recorded().await;
    node.kill();
    stack.redis.run(&["FLUSHALL"]).await;
    let node = stack.node().await;
    stack.is_recorded().await;

    let mut ana = node.user("ana").await;
    assert_eq!(ana.ok("save.put", by_op).await, json!({"version": 1}));
    assert_eq!(node.api_once("put", "PUT /users/ana/saves/slot", &by_api).await.ok(), json!({"version": 2}));
    node.api_once("delete", "DELETE /users/ana/saves/slot", &Value::Null).await.ok();
    assert_eq!(get(&mut ana, "slot").await, json!({"value": "latest", "version": 3}));
}

#[tokio::test]
async fn a_write_whose_node_dies_between_the_commit_and_the_reply_is_made_once() {
    let stack = Stack::with_database(Engine::Postgres, WITH_API).await;
    let (survivor, (mut doomed, proxy)) = tokio::join!(stack.node(), stack.node_behind_database_proxy());
    let (mut ana, database) = (doomed.user("ana").await, stack.database());
    let write = json!({"key": "slot", "value": 1, "if_version": 0, "nonce": "n"});
    proxy.trap_commit("slot");

    ana.post("save.put", write.clone()).await;
    database.comes_to_have(1, "saves").await;
    doomed.kill();

    let mut ana = survivor.user("ana").await;
    assert_eq!(ana.ok("save.put", write).await, json!({"version": 1}));
    assert_eq!(get(&mut ana, "slot").await, json!({"value": 1, "version": 1}));
}

#[tokio::test]
async fn while_the_database_is_away_a_save_is_unavailable_and_never_empty() {
    let stack = Stack::with_database(Engine::Postgres, WITH_API).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    put(&mut ana, "slot", json!("kept")).await;
    let write = json!({"key": "slot", "value": "later", "if_version": 1, "nonce": "n"});

    stack.database().postgres().kill();
    for op in ["save.get", "save.list", "save.put"] {
        ana.refused(op, write.clone(), "unavailable").await;
    }
    node.api("GET /users/ana/export", Value::Null).await.refused(503, "unavailable");
    ana.send(WORLD, "chat goes on").await;
    stack.database().postgres().start().await;

    assert_eq!(ana.ok_with_retries("save.put", write).await, json!({"version": 2}));
}

async fn an_expired_key_counts_as_new_and_is_pruned(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let (mut ana, database) = (node.user("ana").await, stack.database());
    let write = |nonce: &str| json!({"key": "slot", "value": 1, "nonce": nonce});
    ana.ok("save.put", write("reused")).await;
    ana.ok("save.put", write("forgotten")).await;
    assert_eq!(database.count("idempotency_keys WHERE expires_at - created_at = 300000").await, 2);

    database.run("UPDATE idempotency_keys SET expires_at = 1").await;
    assert_eq!(ana.ok("save.put", write("reused")).await["version"], 3);
    // More than one batch. A node prunes when it starts.
    let many = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4500) \
        INSERT INTO idempotency_keys SELECT 'old' || i, 'bo', '{}', 0, 1 FROM n";
    database.run(many).await;
    let _second = stack.node().await;

    database.comes_to_have(1, "idempotency_keys").await;
    assert_eq!(ana.ok("save.put", write("reused")).await["version"], 3);
}
