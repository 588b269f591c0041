//! What a backup's file has, and the files and databases that the commands refuse.

use std::fs;

use sha2::{Digest, Sha256};

use super::*;

on_both_engines!(
    a_backup_has_every_table_and_column_of_the_schema,
    a_file_that_is_not_whole_changes_nothing,
    a_backup_that_fails_leaves_the_last_one,
    a_restore_that_fails_halfway_changes_nothing,
);

/// A file with these lines, and the trailer that they call for.
pub fn sealed(lines: &[Value]) -> File {
    let (file, body) = (File::new(), lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    let rows = lines.iter().filter(|line| line.is_array()).count();
    let trailer = json!({"rows": rows, "sha256": hex::encode(Sha256::digest(&body))});
    fs::write(&file.path, format!("{body}{trailer}\n")).unwrap();
    file
}

pub fn header(schema: u64) -> Value {
    json!({"lobbyd_backup": 1, "schema": schema, "database": "0123", "generation": 0, "taken_at": 1_700_000_000_000_u64})
}

async fn a_backup_has_every_table_and_column_of_the_schema(engine: Engine) {
    let stack = Stack::with_database(engine, GAME).await;
    let _node = stack.node().await;
    stack.is_recorded().await;
    let text = File::of(&stack).await.text();

    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    // A restore makes these anew.
    let mut tables = ["identity", "journal", "item_flows", "item_flows_position"].map(String::from).to_vec();
    for heading in lines.filter(|line| line["table"].is_string()) {
        let table = heading["table"].as_str().unwrap();
        let mut columns: Vec<String> = serde_json::from_value(heading["columns"].clone()).unwrap();
        let mut stored = stack.database().columns(table).await;
        columns.sort();
        stored.sort();
        assert_eq!(columns, stored, "of {table}");
        tables.push(table.into());
    }
    tables.sort();
    assert_eq!(tables, stack.database().tables().await, "src/app/tables.rs must list every table");
}

async fn a_file_that_is_not_whole_changes_nothing(engine: Engine) {
    let (source, target) = tokio::join!(Stack::with_database(Engine::Sqlite, GAME), Stack::with_database(engine, GAME));
    play(&source, &source.node().await, ANA_AND_BO, 7).await;
    let file = File::of(&source).await;
    let text = file.text();
    let without_trailer = &text[..=text.trim_end().rfind('\n').unwrap()];

    for (bytes, complaint) in [
        (&text.as_bytes()[..text.len() / 2], "incomplete"),
        (without_trailer.as_bytes(), "incomplete"),
        (text.replace("Shouting", "Whispers").as_bytes(), "checksum"),
        (text.replace("\"Shouting\"", "Shouting").as_bytes(), "is damaged"),
        (text.repeat(2).as_bytes(), "after its last line"),
        (b"", "not a file that `lobbyd backup` wrote"),
        (b"SQLite format 3\0", "not a file that `lobbyd backup` wrote"),
        (b"\x1f\x8b\x08", "gunzip"),
    ] {
        fs::write(&file.path, bytes).unwrap();
        let error = file.restore(&target).failure().await;
        assert!(error.contains(complaint) && error.contains("nothing was restored"), "{error}");
    }
    assert!(sealed(&[header(999)]).restore(&target).failure().await.contains("upgrade lobbyd"));
    assert!(File::new().restore(&target).failure().await.contains("my game.jsonl"));
    match engine {
        Engine::Sqlite => assert!(!target.database().file().exists()),
        Engine::Postgres => assert_eq!(target.database().dump().await, ""),
    }

    fs::write(&file.path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    file.restore(&target).output().await;
    assert_eq!(target.database().count("relations").await, 2);
}

async fn a_backup_that_fails_leaves_the_last_one(engine: Engine) {
    let stack = Stack::with_database(engine, GAME).await;
    let file = File::new();
    let back_up = || stack.command(&["backup", file.name()]);
    assert!(back_up().unset("database.url").failure().await.contains("set database.url"));
    assert!(back_up().failure().await.contains("database.url"));
    let mut node = stack.node().await;
    stack.is_recorded().await;
    back_up().output().await;
    node.kill();
    let last = file.text();

    stack.database().run("UPDATE partitions SET is_copied = 0").await;
    assert!(back_up().failure().await.contains("keep a node running"));
    stack.database().run("UPDATE partitions SET is_copied = 1; DROP TABLE saves").await;
    assert!(back_up().failure().await.contains("saves"));
    stack.database().run("DELETE FROM _sqlx_migrations WHERE version > 1").await;
    assert!(back_up().failure().await.contains("the version of lobbyd that the nodes run"));

    assert_eq!(file.text(), last);
    assert_eq!(fs::read_dir(file.path.parent().unwrap()).unwrap().count(), 1);
    fs::write(&file.path, "precious").unwrap();
    assert!(back_up().failure().await.contains("is not a backup"));
    assert_eq!(file.text(), "precious");
}

async fn a_restore_that_fails_halfway_changes_nothing(engine: Engine) {
    let stack = Stack::with_database(engine, GAME).await;
    let users = [header(1), json!({"table": "users", "columns": ["name", "user_id"]}), json!(["Ana", "ana"])];
    let valueless = [json!({"table": "saves", "columns": ["user_id", "key"]}), json!(["ana", "slot"])];

    let error = sealed(&[&users[..], &valueless].concat()).restore(&stack).failure().await;

    assert!(error.contains("nothing was restored"), "{error}");
    assert_eq!(stack.database().dump().await, "");
    // A backup from an older schema lacks tables and columns.
    sealed(&users).restore(&stack).output().await;
    let restored = stack.database().rows("SELECT user_id, name, seen_at FROM users").await;
    assert_eq!(restored, json!([{"user_id": "ana", "name": "Ana", "seen_at": null}]));
}
