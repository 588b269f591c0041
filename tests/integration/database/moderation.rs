//! The open reports and the moderators' log in the database.

use futures::{StreamExt, stream};

use crate::support::*;

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY), ("limits.reports_per_hour", "1000")];
const LOSSES: [Loss; 3] = [Loss::Recent, Loss::Old, Loss::Everything];

on_both_engines!(
    reports_and_the_log_come_back_whatever_redis_loses,
    an_erasure_in_the_middle_of_a_long_log_survives_every_loss,
    the_first_copy_takes_reports_and_the_log,
    a_reporters_limit_still_holds_after_a_load,
);

async fn all(node: &Node, path: &str, list: &str) -> Vec<Value> {
    let (mut items, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = node.api_get(&format!("{path}?limit=200&cursor={cursor}")).await;
        items.extend_from_slice(page[list].as_array().unwrap());
        let Some(next) = page["next"].as_str() else { return items };
        cursor = next.into();
    }
}

async fn reports_and_log(node: &Node) -> [Vec<Value>; 2] {
    [all(node, "/mod/reports", "reports").await, all(node, "/mod/log", "entries").await]
}

async fn fill_log(node: &Node, entries: u64) {
    let slow =
        async |n| drop(node.api("POST /mod/slow", json!({"channel": "public:other", "interval_ms": n})).await.ok());
    stream::iter(0..entries).for_each_concurrent(20, slow).await;
}

/// Ana reports a message of `author`'s, which is then deleted. Gives the report.
async fn report_and_delete(node: &Node, author: &str, text: &str) -> Value {
    let (mut ana, mut author) = (node.user("ana").await, node.user_with(author, json!({"name": "Ná/me"})).await);
    let data = json!({"id": 76561198012345678_u64, "none": [], "half": 0.5});
    let target = author.ok("chat.send", json!({"channel": WORLD, "text": text, "data": data})).await["cursor"].take();
    let message = json!({"channel": WORLD, "target": target, "reason": format!("said \"{text}\" \\ 🎲")});
    let report = ana.ok("user.report", message.clone()).await;
    node.api("POST /mod/delete", message).await.ok();
    report
}

async fn comes_back(stack: &mut Stack, node: &Node, loss: Loss, before: &[Vec<Value>; 2]) {
    stack.lose(loss).await;
    for (path, list, first) in [("reports", "reports", &before[0][0]), ("log", "entries", &before[1][0])] {
        eventually("it can be read", async || {
            let page = node.api(&format!("GET /mod/{path}"), Value::Null).await;
            assert!(page.status == 503 || page.body[list][0] == *first, "after {loss:?}: {}", page.body);
            page.status == 200
        })
        .await;
    }
    stack.is_recorded().await;
    assert_eq!(reports_and_log(node).await, *before, "after {loss:?}");
}

async fn reports_and_the_log_come_back_whatever_redis_loses(engine: Engine) {
    let mut stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let resolved = report_and_delete(&node, "bo", "first").await;
    stack.take_snapshot().await;
    report_and_delete(&node, "cy", "second").await;
    node.guest("Gil").await.ok("user.report", json!({"user": "bo"})).await;
    node.api("POST /mod/resolve", resolved).await.ok();
    fill_log(&node, 12).await;
    let mut before = reports_and_log(&node).await;
    assert_eq!((before[0].len(), before[1].len()), (2, 15));
    assert_eq!(before[0][0]["messages"].as_array().unwrap().last().unwrap()["deleted"], true);

    for loss in LOSSES {
        comes_back(&mut stack, &node, loss, &before).await;

        node.api("POST /mod/ban", json!({"user": format!("{loss:?}")})).await.ok();
        let after = reports_and_log(&node).await;
        assert_eq!((&after[1][0]["action"], &after[1][1..]), (&json!("ban"), &before[1][..]));
        before = after;
    }

    let database = stack.database();
    let reported = database.rows("SELECT by_id, user_name, channel FROM reports WHERE user_id = 'cy'").await;
    assert_eq!(reported, json!([{"by_id": "ana", "user_name": "Ná/me", "channel": WORLD}]));
    let about_bo = database.column("SELECT action FROM moderation_log WHERE user_id = 'bo' ORDER BY position").await;
    assert_eq!(about_bo, json!(["delete", "resolve"]));
}

async fn an_erasure_in_the_middle_of_a_long_log_survives_every_loss(engine: Engine) {
    let mut stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    fill_log(&node, 150).await;
    report_and_delete(&node, "bo", "secret").await;
    fill_log(&node, 400).await;
    stack.take_snapshot().await;
    assert_eq!(stack.database().count("moderation_log WHERE entry LIKE '%secret%'").await, 1);
    assert_eq!(stack.database().count("reports WHERE messages LIKE '%secret%' AND reason LIKE '%secret%'").await, 1);

    node.api("DELETE /users/bo", Value::Null).await.ok();

    assert!(!stack.database().dump().await.contains("secret"));
    let before = reports_and_log(&node).await;
    assert_eq!(before[1].len(), 552);
    for loss in LOSSES {
        comes_back(&mut stack, &node, loss, &before).await;
        // A page would hide the words even if they were stored.
        let stored: Vec<(String, Vec<String>)> = stack.redis.query(&["XRANGE", "lobbyd:{m:log}:log", "-", "+"]).await;
        let reports: Vec<String> = stack.redis.query(&["HVALS", "lobbyd:{m:reports}:records"]).await;
        assert!(!format!("{stored:?} {reports:?}").contains("secret"), "after {loss:?}");
        assert!(stored.windows(2).all(|pair| pair[0].0.ends_with(&format!("-{}", pair[1].1[1]))));
    }
}

async fn the_first_copy_takes_reports_and_the_log(engine: Engine) {
    let mut stack = Stack::with_database(engine, WITH_API).await;
    let older = stack.serve().unset("database.url").ready().await;
    report_and_delete(&older, "bo", "rude").await;
    fill_log(&older, 350).await;
    let before = reports_and_log(&older).await;

    let node = stack.node().await;

    comes_back(&mut stack, &node, Loss::Everything, &before).await;
}

async fn a_reporters_limit_still_holds_after_a_load(engine: Engine) {
    let mut stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    for n in 0..100 {
        ana.ok("user.report", json!({"user": format!("u{n}")})).await;
    }

    stack.lose(Loss::Everything).await;
    stack.is_recorded().await;

    let refusal = node.user("ana").await.refused("user.report", json!({"user": "bo"}), "rate_limited").await;
    assert_eq!(refusal["reason"], "reports_full");
}

#[tokio::test]
async fn rows_are_pruned_when_redis_has_dropped_them() {
    let stack = Stack::with_database(Engine::Sqlite, WITH_API).await;
    let mut writer = stack.node().await;
    report_and_delete(&writer, "bo", "old").await;
    report_and_delete(&writer, "cy", "new").await;
    fill_log(&writer, 2).await;
    stack.is_recorded().await;
    writer.terminate().await;
    let database = stack.database();
    let age = "UPDATE reports SET position = 1 WHERE user_id = 'bo'; \
               UPDATE deleted_messages SET deleted_at = 1; \
               UPDATE moderation_log SET logged_at = 1 WHERE position = 3; \
               UPDATE moderation_log SET position = 100001 WHERE position = 4";
    database.run(age).await;
    stack.redis.run(&["DEL", "lobbyd:{format}:upkeep"]).await;

    let _node = stack.node().await;

    database.comes_to_have(2, "moderation_log").await;
    assert_eq!(database.column("SELECT position FROM moderation_log ORDER BY 1").await, json!([2, 100_001]));
    assert_eq!(database.column("SELECT user_id FROM reports").await, json!(["cy"]));
    assert_eq!(database.count("deleted_messages").await, 0);
}
