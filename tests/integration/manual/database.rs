//! The pages about the database.

use tempfile::TempDir;

use super::{blocks, entries, load};
use crate::support::*;

const HOW_TO: &str = include_str!("../../../docs/how-to/database.md");
const TABLES: &str = include_str!("../../../docs/reference/tables.md");
const GAME: &[(&str, &str)] = &[("api.key", API_KEY), ("boards.points.keep", "best"), ("cards.coins.max", "100")];

on_both_engines!(the_tables_are_as_documented_and_the_example_queries_answer);

async fn the_tables_are_as_documented_and_the_example_queries_answer(engine: Engine) {
    let stack = Stack::with_database(engine, GAME).await;
    let (node, database) = (stack.node().await, stack.database());
    let (mut ana, mut bo) = (node.user_with("ana", json!({"name": "Ana"})).await, node.user("bo").await);
    befriend(&mut ana, &mut bo).await;
    ana.ok("save.put", json!({"key": "slot", "value": [1]})).await;
    for (user, number) in [("ana", 7), ("cy", 4)] {
        node.score("points", user, number).await;
        node.api(&format!("POST /users/{user}/card"), json!({"set": {"coins": number}})).await.ok();
    }
    stack.is_recorded().await;

    let mut answers = Vec::new();
    for query in blocks(TABLES, "sql") {
        answers.push(database.rows(query).await);
    }
    let expected = [
        json!([{"user_id": "ana", "name": "Ana", "score": 7}, {"user_id": "cy", "name": null, "score": 4}]),
        json!([{"user_id": "ana", "friends": 1}, {"user_id": "bo", "friends": 1}]),
        json!([{"user_id": "ana", "coins": 7, "saved_bytes": 3}]),
    ];
    assert_eq!(answers, expected);

    let mut documented: Vec<_> = entries(TABLES, "Table").into_iter().map(|(table, _)| table).collect();
    for (table, section) in TABLES.split("\n### `").skip(1).filter_map(|section| section.split_once('`')) {
        let (columns, stored) = (entries(section, "Column"), database.columns(table).await);
        let unknown: Vec<_> = columns.iter().filter(|(column, _)| stored.iter().all(|own| own != column)).collect();
        assert!(!columns.is_empty() && unknown.is_empty(), "{table} lacks {unknown:?}");
        documented.push(table);
    }
    documented.sort();
    assert_eq!(documented, database.tables().await);
}

#[tokio::test]
async fn the_how_to_runs_as_written() {
    let (europe, mut world) =
        tokio::join!(Stack::with_database(Engine::Sqlite, GAME), Stack::with_database(Engine::Sqlite, GAME));
    for (stack, players) in [(&europe, [("17", "Cy"), ("18", "Ana")]), (&world, [("17", "Bo"), ("3", "Ana")])] {
        let mut node = stack.node().await;
        for (id, name) in players {
            node.user_with(id, json!({"name": name})).await;
        }
        stack.database().comes_to_have(2, "users").await;
        stack.is_recorded().await;
        node.terminate().await;
    }
    let postgres = Database::start(Engine::Postgres).await;
    for statement in blocks(HOW_TO, "sql")[0].lines() {
        postgres.run(statement).await;
    }
    let new_url = format!("postgres://game:one-password@{}/game", postgres.postgres().address());
    let folder = TempDir::new().unwrap();
    let run = |stack: &Stack, line: &str| {
        stack.command(&line.split_whitespace().skip(1).collect::<Vec<_>>()).in_dir(folder.path())
    };
    let [backup, restore, replace, merge, detach] = blocks(HOW_TO, "sh")[..] else { panic!("a command is not run") };

    run(&europe, backup).output().await;
    run(&europe, restore).set("database.url", &new_url).output().await;
    run(&europe, replace).output().await;
    assert_eq!(run(&world, merge).output().await, blocks(HOW_TO, "json")[0]);
    run(&world, detach).output().await;

    world.database = None;
    world.node().await;
    let moved = europe.serve().set("database.url", &new_url).ready().await;
    assert_eq!(moved.api_get("/users?name=cy").await["users"][0]["id"], "17");
    for example in blocks(HOW_TO, "toml") {
        assert_ne!(format!("{:?}", load(example)), format!("{:?}", load("")));
    }
}
