//! Scheduled jobs in the database.

use crate::support::*;

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY)];
/// A call that a test leaves unanswered for a while must not be repeated.
const PATIENT: &[(&str, &str)] = &[("api.webhook_timeout_ms", "60000")];
const HOUR_MS: u64 = 3_600_000;

on_both_engines!(
    waiting_jobs_come_back_and_cancelled_or_erased_ones_do_not,
    a_finished_job_does_not_run_again_from_a_snapshot,
    a_call_that_is_being_retried_is_written_once_and_survives_an_empty_redis,
    the_first_copy_takes_the_jobs,
);

async fn schedule(node: &Node, job: Value) -> String {
    node.api("POST /jobs", job).await.ok()["id"].as_str().unwrap().to_owned()
}

fn notice(user: &str, hours: u64) -> Value {
    let data = json!({"id": 76561198012345678_u64, "prizes": [], "path": "a/b"});
    json!({"type": "notice", "user": user, "text": format!("For {user}"), "data": data, "delay_ms": hours * HOUR_MS})
}

async fn waiting_jobs_come_back_and_cancelled_or_erased_ones_do_not(engine: Engine) {
    let mut stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let cancelled = schedule(&node, notice("ana", 1)).await;
    schedule(&node, notice("erased", 2)).await;
    stack.take_snapshot().await;
    let kept = schedule(&node, notice("ana", 3)).await;
    schedule(&node, json!({"type": "notice", "channel": "system:news", "text": "Hi", "delay_ms": HOUR_MS})).await;
    node.api(&format!("DELETE /jobs/{cancelled}"), Value::Null).await.ok();
    node.api("DELETE /users/erased", Value::Null).await.ok();
    assert!(!stack.database().dump().await.contains("For erased"));
    let before = node.api_get("/jobs").await;
    assert_eq!(before["jobs"].as_array().unwrap().len(), 2);

    for loss in [Loss::Recent, Loss::Old, Loss::Everything] {
        stack.lose(loss).await;

        eventually("the jobs can be listed", async || {
            let page = node.api("GET /jobs", Value::Null).await;
            assert!(page.status == 503 || page.body == before, "after {loss:?}: {}", page.body);
            page.status == 200
        })
        .await;
        stack.is_recorded().await;
        assert_eq!(ids(&node.api_get("/users/ana/export").await["jobs"]), [&kept]);
    }
}

async fn a_finished_job_does_not_run_again_from_a_snapshot(engine: Engine) {
    let (mut stack, mut hook) = (Stack::with_database(engine, PATIENT).await, Webhook::start().await);
    let node = hook.attach(stack.serve()).ready().await;
    let call = |data: &str| json!({"type": "webhook", "data": data, "delay_ms": 0});
    let finished = schedule(&node, call("finished")).await;
    let under_way = hook.next().await;
    // In the snapshot the job is due, as it is once a lease has ended.
    for key in stack.redis.keys("*{j:*}:due").await {
        stack.redis.run(&["ZADD", &key, "XX", "1", &finished]).await;
    }
    stack.take_snapshot().await;
    under_way.answer(200);
    stack.database().comes_to_have(0, "jobs").await;

    for loss in [Loss::Recent, Loss::Old] {
        stack.lose(loss).await;
        stack.is_recorded().await;
        node.becomes_ready().await;

        schedule(&node, call("later")).await;
        assert_eq!(hook.next().await.answer(200)["data"]["data"], "later", "after {loss:?}");
        eventually("no job is left", async || node.api_get("/jobs").await["jobs"] == json!([])).await;
        assert!(hook.is_idle());
    }
}

async fn a_call_that_is_being_retried_is_written_once_and_survives_an_empty_redis(engine: Engine) {
    const VERSIONS: &str = "SELECT version FROM partitions WHERE tag LIKE 'j:%' ORDER BY tag";
    let (mut stack, mut hook) = (Stack::with_database(engine, PATIENT).await, Webhook::start().await);
    let node = hook.attach(stack.serve()).ready().await;
    let job = schedule(&node, json!({"type": "webhook", "data": {"n": 1}, "delay_ms": 0})).await;
    let first = hook.next().await;
    stack.is_recorded().await;
    let (id, versions) = (first.header("webhook-id"), stack.database().column(VERSIONS).await);
    first.answer(500);
    hook.next().await.answer_retry_after(500, "3600");
    eventually("the job waits for its retry", async || {
        node.metric(r#"lobbyd_webhooks_total{outcome="retried"}"#).await == 2.0
    })
    .await;
    stack.is_recorded().await;
    assert_eq!(stack.database().column(VERSIONS).await, versions);

    stack.lose(Loss::Everything).await;

    let again = hook.next().await;
    assert_eq!(again.header("webhook-id"), id);
    assert_eq!(again.answer(200)["data"], json!({"job": job, "data": {"n": 1}}));
    stack.database().comes_to_have(0, "jobs").await;
}

async fn the_first_copy_takes_the_jobs(engine: Engine) {
    let mut stack = Stack::with_database(engine, WITH_API).await;
    let older = stack.serve().unset("database.url").ready().await;
    for hours in 1..=20 {
        schedule(&older, notice(&format!("u{hours}"), hours)).await;
    }
    let before = older.api_get("/jobs").await;
    let node = stack.node().await;

    stack.lose(Loss::Everything).await;
    stack.is_recorded().await;

    assert_eq!(node.api_get("/jobs").await, before);
    assert_eq!(stack.database().count("jobs WHERE kind = 'order' AND is_listed = 1").await, 20);
}
