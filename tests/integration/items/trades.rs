//! Trades between two players.

use super::game::*;
use crate::support::*;

on_both_engines!(a_trade_moves_both_sides_or_neither);

async fn a_trade_moves_both_sides_or_neither(engine: Engine) {
    let (game, node) = Game::with_node(engine, "[rewards]\nmax_open_trades = 4").await;

    an_offer_is_accepted_as_it_was_made(&node).await;
    what_is_offered_to_several_goes_to_one(&node).await;
    an_offer_ends_when_it_is_cancelled_declined_or_expires(&game, &node).await;
    blocks_and_bans_hold(&node).await;
    bad_offers_are_refused(&node).await;
}

/// Offers ten gold for a potion. Gives the request that accepts it.
async fn offer(from: &mut Client, to: &str) -> Value {
    from.ok("trade.offer", json!({"user": to, "give": {"gold": 10}, "take": {"potion": 1}})).await
}

async fn with_items(node: &Node, user: &str) -> Client {
    grant(node, user, json!({"gold": 10, "potion": 1})).await;
    node.user(user).await
}

async fn an_offer_is_accepted_as_it_was_made(node: &Node) {
    let (mut ana, mut bo) = (with_items(node, "ana").await, node.user("bo").await);
    let terms = json!({"user": "bo", "give": {"gold": 10}, "take": {"potion": 1}, "nonce": "n"});
    let trade = ana.ok("trade.offer", terms.clone()).await;
    bo.expect_event("trade.update").await;
    assert_eq!(ana.ok("trade.offer", merged(terms, json!({"give": {"gold": 1}}))).await, trade);
    let seen = bo.ok("trade.list", json!({})).await["trades"].take();
    assert_eq!([column(&seen, "give"), column(&seen, "from")], [json!([{"gold": 10}]), json!([ana.welcome["user"]])]);

    assert_eq!(outcome(&mut ana, "trade.accept", trade.clone()).await, "forbidden no_such_trade");
    let mut stranger = node.user("stranger").await;
    for op in ["trade.accept", "trade.cancel"] {
        assert_eq!(outcome(&mut stranger, op, trade.clone()).await, "not_found no_such_trade");
    }
    assert_eq!(outcome(&mut bo, "trade.accept", trade.clone()).await, "conflict not_enough_items");
    grant(node, "bo", json!({"potion": 3})).await;
    // First she cannot pay, and then she has no room.
    for change in [json!({"gold": -1}), json!({"gold": 1, "potion": 8})] {
        grant(node, "ana", change).await;
        assert_eq!(outcome(&mut bo, "trade.accept", trade.clone()).await, "conflict trade_unmet");
        assert_eq!(items(node, "bo").await, json!({"potion": 3}));
    }
    grant(node, "ana", json!({"potion": -9, "gold": 20})).await;

    let accepts = race(&mut devices(node, "bo").await, "trade.accept", trade).await;
    assert_eq!(accepts, json!({"ok": 1, "conflict trade_closed": 3}));
    assert_eq!(items(node, "ana").await, json!({"gold": 20, "potion": 1}));
    assert_eq!(items(node, "bo").await, json!({"gold": 10, "potion": 2}));
    assert_eq!(bo.ok("trade.list", json!({})).await["trades"], json!([]));
    assert_eq!(column(&node.api_get("/users/bo/trades").await["trades"], "state"), json!(["accepted"]));
}

async fn what_is_offered_to_several_goes_to_one(node: &Node) {
    let (mut cy, mut takers) = (with_items(node, "cy").await, Vec::new());
    for user in ["t1", "t2", "t3", "t4"] {
        takers.push((with_items(node, user).await, offer(&mut cy, user).await));
    }
    let fifth = json!({"user": "t5", "give": {"gold": 1}});
    assert_eq!(outcome(&mut cy, "trade.offer", fifth).await, "conflict too_many_trades");

    let accepts = takers.iter_mut().map(|(taker, trade)| outcome(taker, "trade.accept", trade.clone()));
    let mut outcomes = futures::future::join_all(accepts).await;

    outcomes.sort();
    assert_eq!(outcomes, ["conflict trade_unmet", "conflict trade_unmet", "conflict trade_unmet", "ok"]);
    assert_eq!(items(node, "cy").await, json!({"potion": 2}));
}

async fn an_offer_ends_when_it_is_cancelled_declined_or_expires(game: &Game, node: &Node) {
    let (mut di, mut ed) = (with_items(node, "di").await, with_items(node, "ed").await);
    let trades = [offer(&mut di, "ed").await, offer(&mut di, "ed").await, offer(&mut di, "ed").await];

    di.ok("trade.cancel", trades[0].clone()).await;
    ed.ok("trade.cancel", trades[1].clone()).await;
    game.database().run("UPDATE trades SET expires_at = created_at - 1000 WHERE from_id = 'di'").await;

    let closed = ed.all_pages("trade.list", json!({"closed": true}), "trades").await;
    for (trade, state) in trades.iter().zip(["cancelled", "declined", "expired"]) {
        assert_eq!(outcome(&mut ed, "trade.accept", trade.clone()).await, "conflict trade_closed");
        assert!(closed.as_array().unwrap().iter().any(|it| it["id"] == trade["trade"] && it["state"] == state));
    }
    let trade = offer(&mut di, "ed").await;
    let (cancel, accept) =
        tokio::join!(outcome(&mut di, "trade.cancel", trade.clone()), outcome(&mut ed, "trade.accept", trade));
    assert_ne!(cancel == "ok", accept == "ok");
    assert_eq!(items(node, "ed").await["gold"], if accept == "ok" { 20 } else { 10 });
}

async fn blocks_and_bans_hold(node: &Node) {
    let (mut flo, mut gus) = (with_items(node, "flo").await, with_items(node, "gus").await);
    let (hers, his) = (offer(&mut flo, "gus").await, offer(&mut gus, "flo").await);
    let gift = json!({"user": "flo", "give": {"gold": 1}});

    flo.toward("user.block", "gus").await;
    assert_eq!(outcome(&mut gus, "trade.accept", hers.clone()).await, "forbidden unwelcome");
    assert_eq!(outcome(&mut flo, "trade.accept", his.clone()).await, "forbidden unwelcome");
    assert_eq!(outcome(&mut gus, "trade.offer", gift.clone()).await, "forbidden unwelcome");
    assert_eq!(column(&flo.ok("trade.list", json!({})).await["trades"], "id"), json!([hers["trade"]]));

    flo.toward("user.unblock", "gus").await;
    flo.ok("status.set", json!({"invitations": "friends"})).await;
    assert_eq!(outcome(&mut gus, "trade.offer", gift).await, "forbidden unwelcome");

    post(node, "/mod/ban", json!({"user": "gus"})).await;
    assert_eq!(outcome(&mut flo, "trade.accept", his).await, "forbidden unwelcome");
    assert_eq!(items(node, "flo").await, json!({"gold": 10, "potion": 1}));
}

async fn bad_offers_are_refused(node: &Node) {
    let mut hal = with_items(node, "hal").await;
    for (fields, refused) in [
        (json!({"give": {"gold": 0}}), "bad_request invalid_field"),
        (json!({"give": {"gold": -1}}), "bad_request invalid_field"),
        (json!({"give": {"gold": 11}}), "conflict not_enough_items"),
        (json!({"take": {"badge": 1}}), "forbidden not_tradable"),
        (json!({"take": {"gems": 1}}), "not_found unknown_item"),
    ] {
        assert_eq!(outcome(&mut hal, "trade.offer", merged(json!({"user": "ana"}), fields)).await, refused);
    }
    hal.refused("trade.offer", json!({"user": "hal", "give": {"gold": 1}}), "bad_request").await;
}
