//! Rotating secrets with an overlap, and reading them from files.

use tempfile::NamedTempFile;

use crate::support::*;

const OLD: &str = "the-old-secret, of at least 32 bytes";
const NEW: &str = "the-new-secret, of at least 32 bytes";

fn from_file(launch: Launch, setting: &str, file: &NamedTempFile, contents: &str) -> Launch {
    std::fs::write(file, contents).unwrap();
    launch.unset(setting).set(&format!("{setting}_file"), file.path().to_str().unwrap())
}

fn signed_with(secret: &str) -> String {
    sign(&claims_of("ana", json!({})), secret)
}

#[tokio::test]
async fn both_login_secrets_work_during_the_overlap_and_sessions_outlast_it() {
    let stack = Stack::start().await;
    let (during, after) = tokio::join!(
        stack.serve().set("auth.jwt_secret", &json!([NEW, OLD]).to_string()).ready(),
        stack.serve().set("auth.jwt_secret", NEW).ready(),
    );

    let early = during.hello(json!({"token": signed_with(OLD)})).await;
    during.hello(json!({"token": signed_with(NEW)})).await;
    during.turns_away(&token("ana"), "unauthorized", 4500).await;

    after.turns_away(&signed_with(OLD), "unauthorized", 4500).await;
    after.hello(json!({"token": signed_with(NEW)})).await;
    after.resume(&early).await;
}

#[tokio::test]
async fn a_password_room_opens_on_a_node_with_other_secrets() {
    let stack = Stack::start().await;
    let (before, after) = tokio::join!(stack.node(), stack.serve().set("auth.jwt_secret", NEW).ready());
    let mut bo = before.user("bo").await;
    let room = bo.create_room(json!({"password": "sesame"})).await;

    let mut ana = after.hello(json!({"token": signed_with(NEW)})).await;

    ana.ok("room.join", json!({"room": room, "password": "sesame"})).await;
}

#[tokio::test]
async fn a_file_holds_a_secret_on_each_line_and_the_first_signs() {
    let (stack, file) = (Stack::start().await, NamedTempFile::new().unwrap());
    let lines = format!("{NEW}\r\n\r\n{OLD}\n");
    let node = from_file(stack.serve(), "auth.jwt_secret", &file, &lines).ready().await;

    for secret in [NEW, OLD] {
        node.hello(json!({"token": signed_with(secret)})).await;
    }

    let printed = from_file(Launch::new(&["token", "--user", "ana"]), "auth.jwt_secret", &file, &lines).output().await;
    assert_eq!(verified_claims(&json!(printed.trim()), NEW).unwrap()["sub"], "ana");
}

#[tokio::test]
async fn tickets_are_signed_with_the_first_secret() {
    let (stack, file) = (Stack::start().await, NamedTempFile::new().unwrap());
    let node = from_file(stack.serve(), "rooms.ticket_secret", &file, &format!("{NEW}\n{OLD}\n")).ready().await;
    let mut ana = node.user("ana").await;
    ana.create_room(json!({})).await;

    ana.ok("room.start", json!({"address": "192.0.2.1:7777"})).await;

    let ticket = ana.expect_event("room.ticket").await["ticket"].take();
    assert_eq!([NEW, OLD].map(|secret| verified_claims(&ticket, secret).is_some()), [true, false]);
}

#[tokio::test]
async fn the_redis_url_can_come_from_a_file() {
    let (stack, file) = (Stack::start().await, NamedTempFile::new().unwrap());
    // Unreachable, so that a node which ignored the file would never be ready.
    let (proxy, dead_end) = stack.redis.proxy().await;
    proxy.refuse();

    let launch = from_file(stack.serve(), "redis.url", &file, &format!("{}\n", stack.redis.url()));
    let node = launch.set("redis.url", &dead_end).ready().await;

    node.user("ana").await.send(WORLD, "stored").await;
}

#[tokio::test]
async fn a_secret_that_cannot_be_used_stops_start_up_and_is_named_but_not_shown() {
    let (stack, file) = (Stack::start().await, NamedTempFile::new().unwrap());
    let expect_refusal = async |launch: Launch, cause: &str| {
        let complaint = launch.failure().await;
        assert!(complaint.contains(cause) && !complaint.contains("-secret"), "{complaint}");
    };
    let login_file = |contents: &str| from_file(stack.serve(), "auth.jwt_secret", &file, contents);

    expect_refusal(login_file("\n"), "is empty").await;
    expect_refusal(login_file(&format!("{NEW}\nshort-secret\n")), "auth.jwt_secret must be at least 32 bytes").await;
    expect_refusal(login_file(NEW).set("auth.jwt_secret", OLD), "not both").await;
    expect_refusal(stack.serve().set("rooms.ticket_secret_file", "absent"), "rooms.ticket_secret_file").await;
    expect_refusal(login_file(&format!("{NEW}\n{OLD}")).set("rooms.ticket_secret", OLD), "must differ").await;
}

#[tokio::test]
async fn the_webhook_url_can_come_from_a_file() {
    let (stack, file) = (Stack::start().await, NamedTempFile::new().unwrap());

    let launch = from_file(stack.serve(), "api.webhook_url", &file, "ftp://127.0.0.1/events\n");

    assert!(launch.failure().await.contains("api.webhook_url must be an http or https URL"));
}
