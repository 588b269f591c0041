//! Merging the tables that are not keyed by a user's id: reports, the moderators' log, jobs and unnamed cards.

use super::merges::two_games;
use super::*;

on_both_engines!(
    reports_the_log_and_notices_follow_a_renamed_user_and_lose_an_erased_one,
    cards_from_before_the_database_follow_their_users,
);

fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

/// User `1` says something, `2` reports it, the backend mutes `1`, and schedules a notice for them.
async fn quarrel(node: &Node, [one, other]: [&str; 2], words: &str) {
    let (mut loud, mut quiet) =
        (node.user_with("1", json!({"name": one})).await, node.user_with("2", json!({"name": other})).await);
    let said = loud.send(WORLD, words).await;
    quiet.join(WORLD).await;
    quiet.ok("user.report", json!({"channel": WORLD, "target": said["cursor"], "reason": words})).await;
    quiet.ok("user.report", json!({"user": "1"})).await;
    node.api("POST /mod/mute", json!({"user": "1", "reason": words})).await.ok();
    let notice = json!({"type": "notice", "user": "1", "text": words, "data": {"user": "1"}, "delay_ms": 3_600_000});
    node.api("POST /jobs", notice).await.ok();
}

async fn reports_the_log_and_notices_follow_a_renamed_user_and_lose_an_erased_one(engine: Engine) {
    let (europe, europes_node, world, node) = two_games(engine).await;
    quarrel(&node, ["Ana", "Bo"], "Howdy").await;
    quarrel(&europes_node, ["Cyrille", "Di"], "Bonjour").await;
    node.api("POST /mod/ban", json!({"user": "9"})).await.ok();
    tokio::join!(europe.is_recorded(), world.is_recorded());
    let file = File::of(&europe).await;

    file.restore(&world).args(&["--prefix", "eu-"]).output().await;
    world.is_recorded().await;

    assert_eq!(each(&read(&node, "/mod/log").await["entries"], "/user"), json!(["9", "eu-1", "1"]));
    let reports = read(&node, "/mod/reports?user=eu-1").await["reports"].take();
    assert_eq!(each(&reports, "/by/id"), json!(["eu-2", "eu-2"]));
    assert_eq!(read(&node, "/mod/reports").await["reports"].as_array().unwrap().len(), 4);
    for (user, words) in [("1", "Howdy"), ("eu-1", "Bonjour")] {
        let export = read(&node, &format!("/users/{user}/export")).await;
        assert_eq!(each(&export["reports"]["copies"], "/text"), json!([words]));
        assert_eq!(each(&export["jobs"], "/user"), json!([user]));
        assert_eq!(each(&export["jobs"], "/data"), json!([{"user": "1"}]));
    }
    node.api("POST /mod/unban", json!({"user": "9"})).await.ok();
    assert_eq!(each(&read(&node, "/mod/log").await["entries"], "/action"), json!(["unban", "ban", "mute", "mute"]));

    let file = File::of(&world).await;
    node.api("DELETE /users/eu-1", Value::Null).await.ok();
    // With no node running, what the restore wrote is all that can have changed the database.
    drop(node);
    file.restore(&world).args(&["--replace"]).output().await;
    let dump = world.database().dump().await;
    assert!(dump.contains("Howdy") && !dump.contains("Bonjour") && !dump.contains("Cyrille"), "{dump}");
}

/// A game whose users, of whom lobbyd knows nothing else, got these coins before it had a database.
async fn game_with_old_cards(engine: Engine, cards: &[(&str, u64)]) -> (Stack, Node) {
    let mut stack = Stack::without_database(GAME).await;
    let node = stack.node().await;
    for (user, coins) in cards {
        set_coins(&node, user, *coins).await;
    }
    drop(node);
    // The audit trail would tell their ids.
    stack.redis.run(&["DEL", "lobbyd:{audit}:entries"]).await;
    stack.database = Some(Database::start(engine).await);
    let node = stack.node().await;
    stack.is_recorded().await;
    assert_eq!(stack.database().count("unnamed_cards").await, cards.len() as u64);
    (stack, node)
}

async fn set_coins(node: &Node, user: &str, coins: u64) {
    node.api(&format!("POST /users/{user}/card"), json!({"set": {"coins": coins}})).await.ok();
}

async fn cards_from_before_the_database_follow_their_users(engine: Engine) {
    let ((europe, europes_node), (world, node)) = tokio::join!(
        game_with_old_cards(Engine::Sqlite, &[("1", 901), ("2", 902), ("3", 903)]),
        game_with_old_cards(engine, &[("1", 1), ("4", 4)]),
    );
    europes_node.score("points", "4", 1).await;
    europe.is_recorded().await;
    let file = File::of(&europe).await;
    let merge = || file.restore(&world).args(&["--prefix", "eu-"]);

    assert!(merge().failure().await.contains("for 1 ids, both have a card"));
    set_coins(&node, "1", 1).await;
    node.api("DELETE /users/3", Value::Null).await.ok();
    merge().output().await;
    world.is_recorded().await;

    for (user, coins) in [("1", 1), ("eu-1", 901), ("2", 902), ("3", 0), ("4", 4), ("eu-4", 0)] {
        assert_eq!(belongings(&node, user).await["coins"], coins, "of {user}");
    }
    assert_eq!(world.database().column("SELECT user_id FROM scores").await, json!(["eu-4"]));
}
