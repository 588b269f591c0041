//! Restoring into a database that has players of its own.

use super::files::{header, sealed};
use super::*;

on_both_engines!(
    clashes_are_reported_and_then_renamed_while_nodes_run,
    a_user_who_was_erased_since_the_backup_is_left_out,
    a_merge_that_cannot_come_out_right_changes_nothing,
    a_merge_spans_many_batches,
);

fn lines(text: &str) -> Value {
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

pub async fn two_games(engine: Engine) -> (Stack, Node, Stack, Node) {
    let (europe, world) = tokio::join!(Stack::with_database(engine.other(), GAME), Stack::with_database(engine, GAME));
    let (europes_node, worlds_node) = tokio::join!(europe.node(), world.node());
    (europe, europes_node, world, worlds_node)
}

async fn clashes_are_reported_and_then_renamed_while_nodes_run(engine: Engine) {
    const LONG: &str = "Bo of the thirty-two characters!";
    const SHOUTED: &str = "BO OF THE THIRTY-TWO CHARACTERS!";
    const CUT: &str = "eu-BO OF THE THIRTY-TWO CHARACTE";
    let (europe, europes_node, world, node) = two_games(engine).await;
    play(&world, &node, [("1", "Ana"), ("2", LONG)], 7).await;
    play(&europe, &europes_node, [("1", "Cy"), ("3", SHOUTED)], 9).await;
    let guest = europes_node.guest("ana").await;
    europes_node.score("points", guest.id(), 8).await;
    let conversation = europes_node.user_with("1", json!({"name": "Cy"})).await.dm("4").await;
    europes_node.api("POST /mod/mute", json!({"user": "4", "channel": conversation})).await.ok();
    europe.is_recorded().await;
    let file = File::of(&europe).await;
    let clashes = |[id, name, guests]: [Option<&str>; 3]| {
        json!([
            {"clash": "id", "user": "1", "name": "Cy", "becomes": id},
            {"clash": "name", "user": "3", "name": SHOUTED, "becomes": name},
            {"clash": "name", "user": guest.id(), "name": "ana", "becomes": guests},
        ])
    };

    let mut refused = file.restore(&world).spawn();
    assert!(!refused.exited().await.success());
    assert_eq!(lines(&refused.stdout()), clashes([None; 3]));
    assert!(refused.stderr().contains("--prefix"));
    assert_eq!(world.database().count("users").await, 2);

    let renamed = file.restore(&world).args(&["--prefix", "eu-"]).output().await;
    assert_eq!(lines(&renamed), clashes(["eu-1", CUT, "eu-ana"].map(Some)));
    comes_to_own(&node, "eu-1", of_first("Cy", "3", 9)).await;
    comes_to_own(&node, "3", of_second("3", CUT, "eu-1")).await;
    comes_to_own(&node, "1", of_first("Ana", "2", 7)).await;
    comes_to_own(&node, "2", of_second("2", LONG, "1")).await;
    let second = format!("2 {} 8", guest.id());
    assert_eq!(rows(&read(&node, "/boards/points/scores").await), ["1 eu-1 9", &second, "3 1 7"]);
    let found = read(&node, "/users?name=EU-AN").await;
    assert_eq!(found["users"][0]["id"], guest.id(), "{found}");
    assert_eq!(node.resume(&guest).await.welcome["user"]["name"], "eu-ana");
    let conversation = node.user("eu-1").await.dm("4").await;
    assert_eq!(read(&node, "/users/4/export").await["mutes"][0]["channel"], conversation);

    let again = file.restore(&world).args(&["--prefix", "again-"]).failure().await;
    assert!(again.contains("in the database already"), "{again}");
}

async fn a_user_who_was_erased_since_the_backup_is_left_out(engine: Engine) {
    let (europe, europes_node, world, node) = two_games(engine).await;
    play(&europe, &europes_node, [("cy", "Cyrille"), ("di", "Di")], 5).await;
    play(&europe, &europes_node, [("ed", "Ed"), ("flo", "Florence")], 6).await;
    // Europe's erasure of its own `ana` must not reach the other's.
    europes_node.api("DELETE /users/ana", Value::Null).await.ok();
    play(&world, &node, ANA_AND_BO, 7).await;
    europe.is_recorded().await;
    let file = File::of(&europe).await;
    for user in ["cy", "flo"] {
        node.api(&format!("DELETE /users/{user}"), Value::Null).await.ok();
    }

    let mut merge = file.restore(&world).args(&["--prefix", "eu-"]).spawn();
    assert!(merge.exited().await.success(), "{}", merge.stderr());

    assert!(merge.stderr().contains("Left out 2"), "{}", merge.stderr());
    let dump = world.database().dump().await;
    assert!(!dump.contains("Cyrille") && !dump.contains("Florence"), "{dump}");
    let erased = world.database().column("SELECT user_id FROM erasures ORDER BY 1").await;
    assert_eq!(erased, json!(["cy", "eu-ana", "flo"]));
    let mute = world.database().rows("SELECT name, reason FROM sanctions WHERE user_id = 'flo'").await;
    assert_eq!(mute, json!([{"name": "Erased", "reason": null}]));
    comes_to_own(
        &node,
        "ed",
        json!({"name": "Ed", "friends": [], "scores": [6], "saves": [6], "items": {"gold": 6}, "mutes": [], "coins": 6, "rating": 6}),
    )
    .await;
    assert_eq!(belongings(&node, "cy").await["saves"], json!([]));
    assert_eq!(belongings(&node, "ana").await, of_first("Ana", "bo", 7));
}

async fn a_merge_that_cannot_come_out_right_changes_nothing(engine: Engine) {
    let stack = Stack::with_database(engine, GAME).await;
    let (mut node, longest) = (stack.node().await, "x".repeat(255));
    play(&stack, &node, [("1", "Ana"), ("eu-1", "Bo")], 7).await;
    play(&stack, &node, [(&longest, "Cy"), ("2", "eu-Cy")], 7).await;
    node.terminate().await;
    let before = stack.database().dump().await;
    let users = json!({"table": "users", "columns": ["user_id", "name", "folded_name"]});
    let boards = json!({"table": "boards", "columns": ["board", "best"]});

    for (heading, row, option, complaint) in [
        (&users, json!(["1", "Di", "di"]), "--prefix=eu-", "\"eu-1\" is taken too"),
        (&users, json!(["3", "Cy", "cy"]), "--prefix=eu-", "\"eu-Cy\" is taken too"),
        (&users, json!([longest, "Di", "di"]), "--prefix=eu-", "would not be a valid id"),
        (&users, json!(["1", "Di", "di"]), "--prefix=guest:", "letters, digits"),
        (&users, json!(["3", "Di", "di"]), "--replace", "another database"),
        (&boards, json!(["points", "lowest"]), "--prefix=eu-", "\"lowest\" in the backup and \"highest\""),
    ] {
        let error = sealed(&[header(1), heading.clone(), row]).restore(&stack).args(&[option]).failure().await;
        assert!(error.contains(complaint), "{error}");
    }
    assert_eq!(stack.database().dump().await, before);
}

async fn a_merge_spans_many_batches(engine: Engine) {
    const COUNT: u64 = 2100;
    let stack = Stack::with_database(engine, GAME).await;
    let node = stack.node().await;
    stack.database().comes_to_have(0, "partitions WHERE is_copied = 0").await;
    let game = |stem: &str| {
        let (now, ids) = (unix_seconds() * 1000, || (0..COUNT).map(|n| n.to_string()));
        let mut lines = vec![header(1), json!({"table": "users", "columns": ["user_id", "name", "seen_at"]})];
        lines.extend(ids().map(|id| json!([id, format!("{stem}{id}"), now])));
        lines.push(json!({"table": "relations", "columns": ["user_id", "kind", "other_id", "at"]}));
        lines.extend(ids().map(|id| json!([id, "block", "pest", now])));
        sealed(&lines)
    };

    assert_eq!(game("Ana").restore(&stack).output().await, "");
    let renamed = game("Bo").restore(&stack).args(&["--prefix", "eu-"]).output().await;

    assert_eq!(renamed.lines().count() as u64, COUNT + 1);
    assert_eq!(stack.database().count("users WHERE user_id LIKE 'eu-%' AND folded_name LIKE 'bo%'").await, COUNT);
    assert_eq!(stack.database().count("relations WHERE other_id = 'eu-pest'").await, COUNT);
    eventually("every user is loaded", async || stack.redis.keys("*:blocks:*").await.len() as u64 == 2 * COUNT).await;
    assert_eq!(read(&node, "/users/eu-2099/export").await["blocks"], json!(["eu-pest"]));
}
