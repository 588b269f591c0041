//! The settings that turn items and rewards on, and that limit requests.

use super::game::*;
use crate::support::*;

#[tokio::test]
async fn without_a_database_every_op_and_route_names_the_settings_that_it_needs() {
    let stack = Stack::without_database(&[("api.key", API_KEY), ("items.gold.tradable", "true")]).await;
    let node = stack.node().await;
    let (mut ana, mut errors) = (node.user("ana").await, Vec::new());
    let request = json!({"checkin": "a", "quest": "a", "offer": "a", "draw": "a", "code": "a", "mail": "a",
        "trade": "a", "user": "bo", "nonce": "n"});

    let schema: Value = serde_json::from_str(include_str!("../../../clients/schema.json")).unwrap();
    let features = ["item", "checkin", "quest", "shop", "draw", "code", "mail", "trade"];
    for op in schema["ops"].as_object().unwrap().keys().filter(|op| features.contains(&op.split('.').next().unwrap())) {
        errors.push(ana.refused(op, request.clone(), "not_found").await);
    }
    for (route, body) in [
        ("POST /users/ana/items", json!({"add": {"gold": 1}})),
        ("POST /users/ana/progress", json!({"event": "kill"})),
        ("POST /codes", json!({"count": 1, "reward": {"gold": 1}})),
        ("POST /mail", json!({"user": "ana", "text": "Hi"})),
        ("POST /rooms/b.0123456789ab/finish", json!({"match": "m", "grants": [{"user": "ana", "add": {"gold": 1}}]})),
        ("GET /users/ana/items", Value::Null),
        ("GET /users/ana/ledger", Value::Null),
        ("GET /items/gold/flows", Value::Null),
    ] {
        errors.push(node.api(route, body).await.body["error"].take());
    }

    assert_eq!(column(&json!(errors), "reason"), json!(vec!["feature_off"; 28]));
    let message = errors[0]["message"].as_str().unwrap();
    assert!(message.contains("database.url") && message.contains("[items.<name>]"), "{message}");
}

#[tokio::test]
async fn a_player_over_the_limit_is_refused_but_still_gets_the_answer_to_a_repeat() {
    let settings = "[rewards]\nrequests_per_minute = 2\n[shop.coin]\ncost = {}\nreward = { gold = 1 }";
    let (_game, node) = Game::with_node(Engine::Sqlite, settings).await;
    let (mut ana, purchase) = (node.user("ana").await, json!({"offer": "coin", "nonce": "n"}));
    let bought = ana.ok("shop.buy", purchase.clone()).await;

    let is_limited = async || outcome(&mut ana, "item.list", json!({})).await == "rate_limited too_many_requests";
    eventually("she is over the limit", is_limited).await;

    assert_eq!(ana.ok("shop.buy", purchase).await, bought);
    assert_eq!(items(&node, "ana").await, json!({"gold": 1}));
}
