//! Quests, with progress from the backend and from lobbyd's own events.

use super::game::*;
use crate::support::*;

const SETTINGS: &str = "
[quests]
hunter = { period = 'daily', turn_at = $turn_at, event = 'kill', count = 3, reward = { potion = 1 } }
player = { event = 'match', count = 9, reward = { gold = 1 } }
popular = { event = 'friend', count = 9, reward = { gold = 1 } }
veteran = { event = 'kill', count = 9, reward = { gold = 1 } }
winner = { event = 'win', count = 9, reward = { gold = 1 } }
";

on_both_engines!(a_quest_counts_each_event_once_and_pays_once_in_a_period);

async fn a_quest_counts_each_event_once_and_pays_once_in_a_period(engine: Engine) {
    let (game, node) = Game::with_node(engine, SETTINGS).await;

    the_backend_reports_progress(&game, &node).await;
    only_the_backends_result_counts_as_a_match_or_a_win(&game, &node).await;
    a_friend_counts_once(&game, &node).await;
}

async fn progress(node: &Node, user: &str, quest: &str) -> Value {
    let page = node.api_get(&format!("/users/{user}/quests")).await;
    page["quests"].as_array().unwrap().iter().find(|it| it["quest"] == quest).unwrap()["progress"].clone()
}

async fn the_backend_reports_progress(game: &Game, node: &Node) {
    let (mut ana, hunter) = (node.user("ana").await, json!({"quest": "hunter"}));
    for _ in 0..2 {
        node.api_once("kills", "POST /users/ana/progress", &json!({"event": "kill", "count": 2})).await.ok();
    }
    post(node, "/users/ana/progress", json!({"event": "unheard_of"})).await;
    ana.expect_event("quest.update").await;
    assert_eq!(outcome(&mut ana, "quest.claim", hunter.clone()).await, "not_ready quest_incomplete");

    post(node, "/users/ana/progress", json!({"event": "kill", "count": 2})).await;
    grant(node, "ana", json!({"potion": 9})).await;
    assert_eq!(outcome(&mut ana, "quest.claim", hunter.clone()).await, "conflict inventory_full");
    grant(node, "ana", json!({"potion": -9})).await;
    let claims = race(&mut devices(node, "ana").await, "quest.claim", hunter.clone()).await;
    assert_eq!(claims, json!({"ok": 1, "conflict already_claimed": 3}));
    assert_eq!(items(node, "ana").await, json!({"potion": 1}));
    let quests = ana.all_pages("quest.list", json!({}), "quests").await;
    assert_eq!(column(&quests, "progress"), json!([3, 0, 0, 4, 0]));
    assert_eq!(column(&quests, "claimed"), json!([true, false, false, false, false]));

    game.database().run("UPDATE counters SET period = 'day-2020-01-01', ends_at = 1 WHERE name = 'hunter'").await;
    assert_eq!(outcome(&mut ana, "quest.claim", hunter.clone()).await, "not_ready quest_incomplete");
    post(node, "/users/ana/progress", json!({"event": "kill", "count": 3})).await;
    assert_eq!(ana.ok("quest.claim", hunter).await, json!({"reward": {"potion": 1}}));
    assert_eq!(progress(node, "ana", "veteran").await, 7);
    assert_eq!(outcome(&mut ana, "quest.claim", json!({"quest": "other"})).await, "not_found no_such_quest");
    let backwards = json!({"event": "kill", "count": -1});
    assert_eq!(refusal(node, "POST /users/ana/progress", backwards).await, "400 invalid_field");
}

async fn only_the_backends_result_counts_as_a_match_or_a_win(game: &Game, node: &Node) {
    let (mut bo, mut cy) = (node.user("bo").await, node.user("cy").await);
    for ranks in [None, Some(json!({"bo": 1, "cy": 1})), Some(json!({"bo": 2, "cy": 1}))] {
        let (finish, id) = start_match(&mut bo, &mut cy).await;
        match ranks {
            None => drop(bo.ok("room.finish", json!({"result": "I won"})).await),
            Some(ranks) => {
                let result = json!({"match": id, "ranks": ranks});
                node.api(&finish, result.clone()).await.ok();
                node.api(&finish, result).await.ok();
            }
        }
        tokio::join!(bo.leave_room(), cy.leave_room());
    }

    game.database().comes_to_have(3, "matches").await;
    game.database().comes_to_have(0, "outbox").await;
    for (user, wins) in [("bo", 0), ("cy", 1)] {
        assert_eq!([progress(node, user, "player").await, progress(node, user, "winner").await], [2, wins]);
    }
}

async fn a_friend_counts_once(game: &Game, node: &Node) {
    let (mut di, mut ed, mut flo) = (node.user("di").await, node.user("ed").await, node.user("flo").await);
    befriend(&mut di, &mut ed).await;
    eventually("the friend counts", async || progress(node, "ed", "popular").await == 1).await;

    di.toward("friend.remove", "ed").await;
    game.database().comes_to_have(0, "relations").await;
    befriend(&mut ed, &mut di).await;
    befriend(&mut flo, &mut di).await;

    game.database().comes_to_have(4, "relations WHERE kind = 'friend'").await;
    game.database().comes_to_have(0, "outbox").await;
    for (user, friends) in [("di", 2), ("ed", 1), ("flo", 1)] {
        assert_eq!(progress(node, user, "popular").await, friends, "of {user}");
    }
}
