//! Player cards in the database.

use futures::{StreamExt, stream};

use crate::support::*;

const CARDS: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("cards.level.min", "1"),
    ("cards.level.max", "99"),
    ("cards.coins.max", "1000000000000000"),
];
const MOST_COINS: i64 = 1_000_000_000_000_000;

on_both_engines!(
    cards_come_back_whatever_redis_loses,
    a_new_node_on_an_empty_redis_learns_the_layouts_from_the_database,
    the_first_copy_keeps_the_cards_whose_users_it_cannot_name,
    a_load_makes_room_for_rows_that_no_layout_holds,
    an_erased_users_card_stays_erased_and_goes_to_nobody_else,
);

async fn set(node: &Node, user: &str, values: Value) {
    node.api(&format!("POST /users/{user}/card"), json!({"set": values})).await.ok();
}

async fn card(node: &Node, user: &str) -> Value {
    node.api_get(&format!("/users/{user}/card")).await
}

async fn cards(node: &Node, users: &[String]) -> Vec<Value> {
    stream::iter(users).map(|user| card(node, user)).buffered(50).collect().await
}

/// Gives each user a card of their own.
async fn deal(node: &Node, users: &[String]) {
    let deal = async |(n, user): (usize, &String)| set(node, user, json!({"coins": n + 1, "level": n % 99 + 1})).await;
    stream::iter(users.iter().enumerate()).for_each_concurrent(50, deal).await;
}

async fn lose(stack: &mut Stack, node: &Node, loss: Loss) {
    stack.lose(loss).await;
    stack.is_recorded().await;
    node.becomes_ready().await;
}

async fn cards_come_back_whatever_redis_loses(engine: Engine) {
    let mut stack = Stack::with_database(engine, CARDS).await;
    let (node, users) = (stack.node().await, in_one_shard(130));
    deal(&node, &users[..50]).await;
    stack.take_snapshot().await;
    set(&node, &users[7], json!({"coins": 0, "level": 1})).await;
    set(&node, &users[8], json!({"coins": MOST_COINS - 1})).await;
    deal(&node, &users[50..129]).await;
    let before = cards(&node, &users).await;

    for loss in [Loss::Recent, Loss::Old, Loss::Everything] {
        stack.lose(loss).await;
        eventually("a card can be read", async || {
            let read = node.api(&format!("GET /users/{}/card", users[8]), Value::Null).await;
            assert!(read.status == 503 || read.body == before[8], "after {loss:?}: {}", read.body);
            read.status == 200
        })
        .await;
        stack.is_recorded().await;
        assert_eq!(cards(&node, &users).await, before, "after {loss:?}");
    }

    set(&node, &users[129], json!({"level": 5})).await;
    assert_eq!(card(&node, &users[129]).await, json!({"level": 5, "coins": 0}));
    assert_eq!(cards(&node, &users[..129]).await, before[..129]);
    let stored = format!("SELECT field, value FROM cards WHERE user_id = '{}' ORDER BY field", users[8]);
    let rows = json!([{"field": "coins", "value": MOST_COINS - 1}, {"field": "level", "value": 9}]);
    assert_eq!(stack.database().rows(&stored).await, rows);
}

async fn a_new_node_on_an_empty_redis_learns_the_layouts_from_the_database(engine: Engine) {
    let mut stack = Stack::with_database(engine, CARDS).await;
    let (mut first, users) = (stack.node().await, in_one_shard(2));
    set(&first, &users[0], json!({"coins": 5, "level": 80})).await;
    set(&first, &users[0], json!({"level": 2})).await;
    first.terminate().await;
    let mut with_debt = stack.serve().set("cards.coins.min", "-100").ready().await;
    set(&with_debt, &users[0], json!({"coins": -40})).await;
    stack.is_recorded().await;
    with_debt.terminate().await;

    stack.redis.run(&["FLUSHALL"]).await;

    let node = stack.serve().set("cards.coins.min", "-100").ready().await;
    assert_eq!(card(&node, &users[0]).await, json!({"coins": -40, "level": 2}));
    for without_card in [&*users[1], "ana"] {
        assert_eq!(card(&node, without_card).await, json!({"coins": 0, "level": 1}));
    }
    stack.lose(Loss::Everything).await;
    let narrower = stack.serve().set("cards.coins.min", "-100").set("cards.level.max", "50").failure().await;
    assert!(narrower.contains("cards.level.max is below 80"), "{narrower}");
}

async fn the_first_copy_keeps_the_cards_whose_users_it_cannot_name(engine: Engine) {
    let mut stack = Stack::with_database(engine, CARDS).await;
    // More than a page of cards, and than one call lists.
    let (older, users) = (stack.serve().unset("database.url").ready().await, in_one_shard(1100));
    deal(&older, &users).await;
    let _known = (older.user(&users[1]).await, older.user(&users[2]).await, older.user("cardless").await);
    let node = stack.node().await;
    stack.take_snapshot().await;
    let unnamed = "unnamed_cards WHERE field = 'coins'";
    assert_eq!(stack.database().count(unnamed).await, 1098);
    assert_eq!(
        stack.database().column("SELECT value FROM cards WHERE field = 'coins' ORDER BY 1").await,
        json!([2, 3])
    );

    set(&node, &users[3], json!({"coins": 0})).await;
    node.api(&format!("DELETE /users/{}", users[4]), Value::Null).await.ok();

    stack.database().comes_to_have(1096, unnamed).await;
    let before = cards(&node, &users).await;
    assert_eq!(before[3..6], [(0, 4), (0, 1), (6, 6)].map(|(coins, level)| json!({"coins": coins, "level": level})));
    for loss in [Loss::Recent, Loss::Old, Loss::Everything] {
        lose(&mut stack, &node, loss).await;
        assert_eq!(cards(&node, &users).await, before, "after {loss:?}");
    }
}

async fn a_load_makes_room_for_rows_that_no_layout_holds(engine: Engine) {
    let mut stack = Stack::with_database(engine, CARDS).await;
    let (node, users) = (stack.node().await, in_one_shard(4));
    set(&node, &users[0], json!({"level": 7})).await;
    stack.is_recorded().await;
    let (low, high) = (&users[1], &users[2]);
    let rows = format!("('{low}', 'level', -3, 1), ('{high}', 'level', 5000, 1), ('{high}', 'coins', 77, 0)");
    stack.database().run(&format!("INSERT INTO cards VALUES {rows}")).await;

    lose(&mut stack, &node, Loss::Everything).await;

    set(&node, &users[3], json!({"coins": 1000})).await;
    let expected = [(0, 7), (0, -3), (77, 5000), (1000, 1)];
    assert_eq!(cards(&node, &users).await, expected.map(|(coins, level)| json!({"coins": coins, "level": level})));
}

async fn an_erased_users_card_stays_erased_and_goes_to_nobody_else(engine: Engine) {
    let mut stack = Stack::with_database(engine, CARDS).await;
    let (node, users) = (stack.node().await, in_one_shard(2));
    set(&node, &users[0], json!({"coins": 500, "level": 50})).await;
    stack.take_snapshot().await;

    node.api(&format!("DELETE /users/{}", users[0]), Value::Null).await.ok();

    assert_eq!(stack.database().count("cards").await, 0);
    // This user gets the number that the erasure has freed.
    set(&node, &users[1], json!({"level": 2})).await;
    for loss in [Loss::Recent, Loss::Old, Loss::Everything] {
        lose(&mut stack, &node, loss).await;
        let expected = [json!({"coins": 0, "level": 1}), json!({"coins": 0, "level": 2})];
        assert_eq!(cards(&node, &users).await, expected, "after {loss:?}");
    }
}
