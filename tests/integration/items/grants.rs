//! The backend changes counts, all or none and only once, and every device hears of it.

use futures::future::join_all;

use super::game::*;
use crate::support::*;

const GRANT: &str = "POST /users/ana/items";
const LARGEST: u64 = (1 << 53) - 1;

on_both_engines!(a_grant_is_made_whole_and_once_or_not_at_all);

async fn a_grant_is_made_whole_and_once_or_not_at_all(engine: Engine) {
    let game = Game::new(engine, "").await;
    let (a, b) = tokio::join!(game.serve().ready(), game.serve().ready());

    every_device_hears_of_the_counts_that_changed(&a, &b).await;
    a_refused_grant_changes_nothing(&a).await;
    grants_that_race_spend_nothing_twice(&a, &b).await;
    repeats_that_race_grant_once(&game, &a, &b).await;
    a_player_cannot_grant(&a).await;
}

async fn every_device_hears_of_the_counts_that_changed(a: &Node, b: &Node) {
    let (mut phone, mut laptop, mut bo) = (a.user("ana").await, b.user("ana").await, b.user("bo").await);
    assert_eq!(phone.ok("item.list", json!({})).await, json!({"items": {}, "version": 0}));

    for (version, add, changed, held) in [
        (1, json!({"gold": 9, "potion": 2}), json!({"gold": 9, "potion": 2}), json!({"gold": 9, "potion": 2})),
        (
            2,
            json!({"potion": -2, "gold": 0, "badge": 1}),
            json!({"badge": 1, "potion": 0}),
            json!({"badge": 1, "gold": 9}),
        ),
    ] {
        let inventory = json!({"items": held, "version": version});
        assert_eq!(a.api(GRANT, json!({"add": add})).await.ok(), inventory);
        for device in [&mut phone, &mut laptop] {
            let update = device.expect("the update", |it| it["ev"] == "item.update" && it["version"] == version).await;
            assert_eq!(update["items"], changed);
            assert_eq!(device.ok("item.list", json!({})).await, inventory);
        }
    }
    bo.expect_no_event("item.update").await;
    let catalog = bo.all_pages("item.catalog", json!({}), "items").await;
    assert_eq!(column(&catalog, "item"), json!(["badge", "gold", "potion"]));
    assert_eq!(catalog[2], json!({"item": "potion", "max": 9, "tradable": true}));
    assert_eq!(a.api_get("/items").await["items"], catalog);
}

async fn a_refused_grant_changes_nothing(node: &Node) {
    let too_many = Value::from_iter((0..101).map(|n| (format!("item{n}"), 1)));
    for (add, refused) in [
        (json!({"potion": 1, "gold": -10}), "409 not_enough_items"),
        (json!({"gold": 1, "potion": 10}), "409 inventory_full"),
        (json!({"gold": LARGEST}), "409 inventory_full"),
        (json!({"gold": u64::MAX}), "409 inventory_full"),
        (json!({"gold": i64::MIN}), "409 not_enough_items"),
        (json!({"gold": 1, "gems": 1}), "404 unknown_item"),
        (json!({"gold": 1.5}), "400 invalid_field"),
        (json!({"gold": "1"}), "400 invalid_field"),
        (json!({"two words": 1}), "400 invalid_field"),
        (json!(["gold"]), "400 invalid_field"),
        (too_many, "413 too_long"),
    ] {
        assert_eq!(refusal(node, GRANT, json!({"add": add})).await, refused, "{add}");
    }
    assert_eq!(node.api_get("/users/ana/items").await, json!({"items": {"badge": 1, "gold": 9}, "version": 2}));

    grant(node, "ana", json!({"gold": LARGEST - 9})).await;
    assert_eq!(items(node, "ana").await["gold"], LARGEST);
}

async fn grants_that_race_spend_nothing_twice(a: &Node, b: &Node) {
    grant(a, "cy", json!({"gold": 50})).await;

    let exchange = |n: usize| [a, b][n % 2].api("POST /users/cy/items", json!({"add": {"gold": -10, "potion": 1}}));
    let mut statuses = Vec::from_iter(join_all((0..12).map(exchange)).await.iter().map(|answer| answer.status));

    statuses.sort();
    assert_eq!(statuses, [&[200; 5][..], &[409; 7]].concat());
    assert_eq!(b.api_get("/users/cy/items").await, json!({"items": {"potion": 5}, "version": 6}));
}

async fn repeats_that_race_grant_once(game: &Game, a: &Node, b: &Node) {
    let (route, purchase) = ("POST /users/di/items", json!({"add": {"gold": 7}, "reason": "order 1"}));

    let mut answers = join_all((0..8).map(|n| [a, b][n % 2].api_once("order-1", route, &purchase))).await;
    grant(a, "di", json!({"gold": -7})).await;
    answers.retain(|answer| answer.body["error"]["reason"] != "request_in_progress");
    // The database knows the key too, in case Redis loses it.
    for key in game.stack.redis.keys("*{i:*").await {
        game.stack.redis.run(&["DEL", &key]).await;
    }

    for answer in answers.into_iter().chain([b.api_once("order-1", route, &purchase).await]) {
        assert_eq!(answer.ok(), json!({"items": {"gold": 7}, "version": 1}));
    }
    assert_eq!(ledger(a, "di").await, json!([["order 1", {"gold": 7}], [null, {"gold": -7}]]));
}

async fn a_player_cannot_grant(node: &Node) {
    let (mut ed, add) = (node.user("ed").await, json!({"add": {"gold": 1}}));

    let with_his_token = node.http(reqwest::Method::POST, "/api/v1/users/ed/items").bearer_auth(token("ed"));
    Answer::to(with_his_token.json(&add)).await.refused(401, "unauthorized");

    assert_eq!(ed.ok("item.list", merged(add, json!({"user": "ana"}))).await["items"], json!({}));
}
