//! `lobbyd detach`.

use crate::support::*;

on_both_engines!(a_detached_redis_goes_on_without_a_database_and_fills_a_new_one);

async fn a_detached_redis_goes_on_without_a_database_and_fills_a_new_one(engine: Engine) {
    let mut stack = Stack::with_database(engine, &[]).await;
    let mut node = stack.node().await;
    befriend(&mut node.user("ana").await, &mut node.user("bo").await).await;
    assert!(stack.command(&["detach"]).failure().await.contains("stop every node"));
    assert!(node.terminate().await.success());

    // The database is lost.
    stack.database = None;
    stack.command(&["detach"]).output().await;

    let mut node = stack.node().await;
    befriend(&mut node.user("ana").await, &mut node.user("cy").await).await;
    assert_eq!(stack.redis.keys("*:sql:changed").await, [""; 0]);
    assert!(node.terminate().await.success());
    stack.database = Some(Database::start(engine).await);
    let _node = stack.node().await;
    stack.database().comes_to_have(4, "relations WHERE kind = 'friend'").await;
}

#[tokio::test]
async fn detaching_says_when_there_is_no_database_or_no_redis() {
    let mut stack = Stack::without_database(&[]).await;
    let mut detach = stack.command(&["detach"]).spawn();
    assert!(detach.exited().await.success());
    assert!(detach.stderr().contains("names no database"));

    stack.redis.crash();
    assert!(stack.command(&["detach"]).failure().await.contains("cannot use Redis"));
}
