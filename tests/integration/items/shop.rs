//! The shop's costs, limits and stock.

use futures::{StreamExt, stream};

use super::game::*;
use crate::support::*;

const SETTINGS: &str = "
[shop]
potion = { cost = { gold = 10 }, reward = { potion = 1 }, limit = 3, period = 'daily', turn_at = $turn_at }
relic = { cost = { gold = 10 }, reward = { badge = 1 }, stock = 20 }
sample = { cost = {}, reward = { potion = 1 }, stock = 3 }
";

on_both_engines!(a_purchase_keeps_to_the_cost_the_limit_and_the_stock);

async fn buy(player: &mut Client, offer: &str, count: u64) -> String {
    outcome(player, "shop.buy", json!({"offer": offer, "count": count})).await
}

async fn a_purchase_keeps_to_the_cost_the_limit_and_the_stock(engine: Engine) {
    let (game, node) = Game::with_node(engine, SETTINGS).await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    grant(&node, "ana", json!({"gold": 19})).await;
    assert_eq!(buy(&mut ana, "potion", 2).await, "conflict not_enough_items");
    grant(&node, "ana", json!({"gold": 81})).await;

    for seen in [json!({"gold": 9}), json!({"potion": 10}), json!({})] {
        let refusal = outcome(&mut ana, "shop.buy", json!({"offer": "potion", "max_cost": seen})).await;
        assert_eq!(refusal, "conflict price_raised");
    }

    let two = json!({"offer": "potion", "count": 2, "max_cost": {"gold": 10}, "nonce": "n"});
    assert_eq!(race(&mut devices(&node, "ana").await, "shop.buy", two).await, json!({"ok": 4}));
    let more = race(&mut devices(&node, "ana").await, "shop.buy", json!({"offer": "potion"})).await;
    assert_eq!(more, json!({"ok": 1, "conflict purchase_limit": 3}));
    assert_eq!(items(&node, "ana").await, json!({"gold": 70, "potion": 3}));

    assert_eq!([buy(&mut ana, "relic", 1).await, buy(&mut ana, "relic", 1).await], ["ok", "conflict inventory_full"]);
    assert_eq!([buy(&mut bo, "sample", 4).await, buy(&mut bo, "sample", 2).await], ["conflict sold_out", "ok"]);
    let last = json!({"offer": "sample", "nonce": "last"});
    for _ in 0..2 {
        assert_eq!(bo.ok("shop.buy", last.clone()).await, json!({"reward": {"potion": 1}}));
    }
    assert_eq!(buy(&mut ana, "sample", 1).await, "conflict sold_out");
    let offers = ana.all_pages("shop.list", json!({}), "offers").await;
    assert_eq!([column(&offers, "bought"), column(&offers, "stock")], [json!([3, 1, 0]), json!([null, 19, 0])]);

    game.database().run("UPDATE counters SET period = 'day-2020-01-01', ends_at = 1 WHERE name = 'potion'").await;
    assert_eq!(buy(&mut ana, "potion", 3).await, "ok");
    assert_eq!(buy(&mut ana, "potion", 0).await, "bad_request invalid_field");
    assert_eq!(buy(&mut ana, "sword", 1).await, "not_found no_such_shop_offer");
}

#[tokio::test]
async fn a_thousand_buyers_at_once_get_exactly_the_stock() {
    let game = Game::new(Engine::Postgres, SETTINGS).await;
    let nodes = <[Node; 2]>::from(tokio::join!(game.serve().ready(), game.serve().ready()));
    let database = game.database();
    database.run("INSERT INTO items SELECT 'p' || n, 'gold', 10, 1 FROM generate_series(0, 999) AS n").await;
    let arrivals = stream::iter(0..1000).map(async |n: usize| nodes[n % 2].user(&format!("p{n}")).await);
    let mut buyers: Vec<_> = arrivals.buffer_unordered(50).collect().await;

    let outcomes = race(&mut buyers, "shop.buy", json!({"offer": "relic"})).await;

    assert_eq!(outcomes, json!({"ok": 20, "conflict sold_out": 980}));
    assert_eq!(database.column("SELECT sold FROM shop_stock").await, json!([20]));
    let owners = |rows| format!("SELECT user_id FROM items WHERE {rows} ORDER BY 1");
    assert_eq!(database.count("items WHERE item = 'badge'").await, 20);
    assert_eq!(database.column(&owners("item = 'badge'")).await, database.column(&owners("count = 0")).await);
}
