//! Draws. The unit tests compare frequencies with the published odds.

use super::game::*;
use crate::support::*;

/// By its weight, the chest's rare prize comes once in a billion pulls.
const SETTINGS: &str = "
[draws.chest]
cost = { gold = 10 }
prizes = [{ weight = 1000000, reward = { gold = 1 } }, { weight = 0.001, reward = { potion = 4 }, rare = true }]
pity = 3
[draws.coin]
cost = {}
prizes = [{ weight = 1, reward = {} }, { weight = 1, reward = { gold = 1 }, rare = true }]
pity = 2
[draws.flask]
cost = { gold = 1 }
prizes = [{ weight = 1, reward = { potion = 4 } }]
";

on_both_engines!(pity_makes_a_pull_rare_and_the_odds_say_so);

async fn pity_makes_a_pull_rare_and_the_odds_say_so(engine: Engine) {
    let (_game, node) = Game::with_node(engine, SETTINGS).await;
    let (mut ana, chest) = (node.user("ana").await, json!({"draw": "chest"}));
    assert_eq!(outcome(&mut ana, "draw.pull", chest.clone()).await, "conflict not_enough_items");
    grant(&node, "ana", json!({"gold": 100})).await;

    for nonce in ["first", "first", "second"] {
        let pulled = ana.ok("draw.pull", merged(chest.clone(), json!({"nonce": nonce}))).await;
        assert_eq!(pulled, json!({"reward": {"gold": 1}, "rare": false}));
    }
    let odds = ana.ok("draw.odds", chest.clone()).await;
    assert_eq!(json!([odds["since_rare"], odds["rare_chance"]["next_pull"]]), json!([2, 1.0]));
    assert_eq!(race(&mut devices(&node, "ana").await, "draw.pull", chest.clone()).await, json!({"ok": 4}));

    let history = ana.all_pages("draw.history", chest.clone(), "pulls").await;
    assert_eq!(column(&history, "number"), json!([6, 5, 4, 3, 2, 1]));
    assert_eq!(column(&history, "rare"), json!([true, false, false, true, false, false]));
    assert_eq!(items(&node, "ana").await, json!({"gold": 44, "potion": 8}));
    assert_eq!(node.user("bo").await.ok("draw.history", chest).await["pulls"], json!([]));

    // A rare prize takes one pull or two, so two of three pulls are rare.
    let coin = ana.ok("draw.odds", json!({"draw": "coin"})).await;
    for (prize, overall) in [(0, 1.0 / 3.0), (1, 2.0 / 3.0)] {
        let chance = &coin["prizes"][prize]["chance"];
        assert_eq!([&chance["base"], &chance["next_pull"]], [0.5; 2]);
        assert!((chance["overall"].as_f64().unwrap() - overall).abs() < 1e-9, "{chance}");
    }
    assert_eq!(column(&ana.ok("draw.list", json!({})).await["draws"], "pity"), json!([3, 2, null]));
    for op in ["draw.pull", "draw.odds", "draw.history"] {
        assert_eq!(outcome(&mut ana, op, json!({"draw": "other"})).await, "not_found no_such_draw");
    }

    // With room for no prize, nothing happens. With room for some, the prize that does not fit goes by mail.
    assert_eq!(outcome(&mut ana, "draw.pull", json!({"draw": "flask"})).await, "conflict inventory_full");
    let chest = json!({"draw": "chest"});
    for _ in 0..2 {
        ana.ok("draw.pull", chest.clone()).await;
    }
    assert_eq!(ana.ok("draw.pull", chest).await, json!({"reward": {"potion": 4}, "rare": true, "mailed": true}));
    assert_eq!(items(&node, "ana").await, json!({"gold": 16, "potion": 8}));
    let mail = ana.ok("mail.list", json!({})).await["mail"][0].take();
    assert_eq!(json!([mail["source"], mail["text"], mail["reward"]]), json!(["draw", "draw:chest", {"potion": 4}]));
}
