//! Patterns' boards and banned players' scores, through losses, backups, links and live changes.

use jiff::Timestamp;

use crate::guilds::game::{found, standings_become};
use crate::items::game::{Game, items, post};
use crate::linking::guest::link;
use crate::support::*;

const PATTERN: &str = "
[guilds]
enabled = true

[boards.'map@*']
ties = 'shared'
period = 'seasonal'
past_periods = 1
season_ends = [$ends'2999-01-01']
";

on_both_engines!(hidden_scores_and_a_patterns_boards_outlast_redis);

async fn hidden_scores_and_a_patterns_boards_outlast_redis(engine: Engine) {
    let (mut game, mut node) = Game::with_node(engine, &PATTERN.replace("$ends", "")).await;
    let (mut ana, mut eve, mut guest) = (node.user("ana").await, node.user("eve").await, node.guest("Bo").await);
    for (board, user, score) in
        [("map@a", "ana", 5), ("map@a", "eve", 9), ("map@b", "eve", 1), ("map@a", guest.id(), 5)]
    {
        node.score(board, user, score).await;
    }
    found(&mut ana, "Owls", &mut [&mut eve]).await;
    standings_become(&node, "/boards/map@a/guilds", &["Owls 14 2"]).await;
    post(&node, "/mod/ban", json!({"user": "eve"})).await;
    link(&node, &mut guest, "bo", json!({})).await;
    found(&mut node.user("bo").await, "Bats", &mut []).await;
    eventually("the two guilds share the first rank", async || {
        let page = node.api_get("/boards/map@a/guilds?limit=1&cursor=1").await;
        page["entries"][0]["rank"] == 1 && page["entries"][0]["score"] == 5 && page["next"].is_null()
    })
    .await;
    node.top_becomes("map@a", &["1 ana 5", "1 bo 5"]).await;

    game.stack.lose(Loss::Everything).await;
    node.top_becomes("map@a", &["1 ana 5", "1 bo 5"]).await;
    game.stack.is_recorded().await;
    assert_eq!(game.database().count("scores WHERE is_hidden = 1 AND user_id = 'eve'").await, 2);
    assert_eq!(node.api_get("/board-patterns/map").await["total"], 2);

    // As if Redis had been lost between a ban, or its end, and the job that follows it.
    let swap = "UPDATE scores SET is_hidden = 1 WHERE user_id = 'ana'; UPDATE scores SET is_hidden = NULL WHERE user_id = 'eve'";
    game.database().run(swap).await;
    game.stack.lose(Loss::Everything).await;
    node.top_becomes("map@a", &["1 ana 5", "1 bo 5"]).await;
    node.top_becomes("map@b", &[]).await;
    game.database().comes_to_have(2, "scores WHERE is_hidden = 1 AND user_id = 'eve'").await;

    let (folder, copy) = (tempfile::tempdir().unwrap(), Game::new(Engine::Sqlite, &PATTERN.replace("$ends", "")).await);
    let backup = folder.path().join("backup.jsonl").to_str().unwrap().to_owned();
    game.stack.command(&["backup", &backup]).output().await;
    copy.stack.command(&["restore", &backup]).output().await;
    let restored = copy.serve().ready().await;
    restored.top_becomes("map@a", &["1 ana 5", "1 bo 5"]).await;
    copy.stack.is_recorded().await;
    post(&restored, "/mod/unban", json!({"user": "eve"})).await;
    restored.top_becomes("map@a", &["1 eve 9", "2 ana 5", "2 bo 5"]).await;
    standings_become(&restored, "/boards/map@a/guilds", &["Owls 14 2", "Bats 5 1"]).await;

    // A period that Redis drops leaves the database too, when a node next prunes it. This takes several ranges.
    let many = "\
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5100) \
        INSERT INTO scores (board, period, user_id, score, tie_break) \
        SELECT 'map@' || n, 'first', 'cy', 1, n FROM numbers";
    game.database().run(many).await;
    let mut ends = String::new();
    for kept in [2, 3] {
        node.terminate().await;
        ends += &format!("'{}', ", Timestamp::now());
        game.rewrite(&PATTERN.replace("$ends", &ends));
        node = game.serve().ready().await;
        game.database().comes_to_have(kept, "board_periods").await;
    }
    game.database().comes_to_have(1, "board_periods WHERE board = 'map@*' AND starts_at IS NULL").await;
    node.terminate().await;
    // A node prunes as it starts, unless another has the lease.
    game.stack.redis.run(&["DEL", "lobbyd:{format}:upkeep"]).await;
    let _node = game.serve().ready().await;
    game.database().comes_to_have(0, "scores").await;
}

#[tokio::test]
async fn a_live_board_works_on_every_node_from_its_first_score_to_its_removal() {
    let (game, mut hook) = (Game::new(Engine::Sqlite, "[boards.old]").await, Webhook::start().await);
    let (a, b) = tokio::join!(hook.attach(game.serve()).ready(), hook.attach(game.serve()).ready());
    let cup = |ends: Value| {
        let rewards = json!([{"top": 1, "reward": {"gold": 9}}, {"top": 2, "reward": {"gold": 1}}]);
        json!({"ties": "shared", "period": "seasonal", "season_ends": ends, "rewards": rewards})
    };
    a.api("PUT /settings/boards/cup", cup(json!(["2999-01-01"]))).await.ok();
    a.api("PUT /settings/boards/map@*", json!({"order": "lowest"})).await.ok();

    b.top_becomes("map@a", &[]).await;
    b.score("map@a", "ana", 3).await;
    for (user, score) in [("eve", 9), ("ana", 5), ("bo", 5), ("cy", 4)] {
        b.score("cup", user, score).await;
    }
    post(&a, "/mod/ban", json!({"user": "eve"})).await;
    b.top_becomes("cup", &["1 ana 5", "1 bo 5", "3 cy 4"]).await;
    let refusal = a.api("PUT /settings/boards/map@*", json!({})).await.refused(400, "bad_request");
    assert!(refusal.contains("boards.map@*.order cannot change"), "{refusal}");

    a.api("PUT /settings/boards/cup", cup(json!([Timestamp::now().to_string(), "2999-01-01"]))).await.ok();
    assert_eq!(rows(&hook.next_of("board.ended").await.answer(204)["data"]), ["1 ana 5", "1 bo 5", "3 cy 4"]);
    for (user, paid) in [("ana", json!({"gold": 9})), ("bo", json!({"gold": 9})), ("cy", json!({})), ("eve", json!({}))]
    {
        assert_eq!(items(&b, user).await, paid, "{user}");
    }

    let mut watched = TopList::watch(b.user("di").await, json!({"board": "map@a"})).await;
    a.api("DELETE /settings/boards/map@*", Value::Null).await.ok();
    assert_eq!(watched.next_change().await["remove"], json!(["ana"]));
    watched.client.refused("board.top", json!({"board": "map@a"}), "not_found").await;
    game.database().comes_to_have(1, "scores WHERE board = 'map@a'").await;
    let refusal = a.api("PUT /settings/boards/map@*", json!({})).await.refused(400, "bad_request");
    assert!(refusal.contains("boards.map@*.order cannot change"), "{refusal}");
    a.api("PUT /settings/boards/map@*", json!({"order": "lowest"})).await.ok();
    assert_eq!(watched.next_change().await["upsert"][0]["user"], "ana");

    a.api("POST /settings/boards/old/disable", Value::Null).await.ok();
    let late = game.serve().ready().await;
    late.api("GET /boards/old/scores", Value::Null).await.refused(404, "not_found");
    late.top_becomes("map@a", &["1 ana 3"]).await;
    // This one never had a score.
    a.api("PUT /settings/boards/old", json!({"order": "lowest"})).await.ok();
}
