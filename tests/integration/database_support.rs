//! The faults that other tests inject into a database do what they say.

use std::time::Duration;

use tokio::time::timeout;

use crate::support::*;

const A_WHILE: Duration = Duration::from_millis(200);
const NOTES: &str = "CREATE TABLE notes (id BIGINT, body TEXT); INSERT INTO notes VALUES (1, 'kept'), (2, NULL)";

on_both_engines!(a_locked_database_is_read_but_not_written);

async fn a_locked_database_is_read_but_not_written(engine: Engine) {
    let database = Database::start(engine).await;
    if engine == Engine::Sqlite {
        std::fs::write(database.file(), "").unwrap();
    }
    database.run(NOTES).await;

    let lock: WriteLock = database.lock().await;
    let mut write = Box::pin(database.run("DELETE FROM notes"));
    assert!(timeout(A_WHILE, &mut write).await.is_err());
    assert_eq!(database.dump().await, "notes {\"id\":1,\"body\":\"kept\"}\nnotes {\"id\":2,\"body\":null}\n");

    drop(lock);
    write.await;
    database.comes_to_have(0, "notes").await;
}

#[tokio::test]
async fn postgres_keeps_its_rows_through_a_pause_a_kill_and_a_stop() {
    let database = Database::start(Engine::Postgres).await;
    let server = database.postgres();
    database.run(NOTES).await;

    server.pause();
    assert!(timeout(A_WHILE, database.count("notes")).await.is_err());
    server.resume();
    assert_eq!(database.count("notes").await, 2);

    server.kill();
    assert!(database.try_rows("SELECT 1").await.is_err());
    server.start().await;
    assert!(server.log().contains("automatic recovery"));
    server.stop().await;
    server.start().await;
    assert_eq!(database.column("SELECT body FROM notes ORDER BY id").await, json!(["kept", null]));
}
