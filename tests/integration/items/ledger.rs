//! The ledger: its pages, its webhook event, its sums by day, and `lobbyd check`.

use super::game::*;
use crate::support::*;

const AWKWARD: &str = "'; \"語\" \n \\u0000";

on_both_engines!(the_ledger_explains_every_count);

async fn the_ledger_explains_every_count(engine: Engine) {
    let game = Game::new(engine, "[shop.potion]\ncost = { gold = 30 }\nreward = { potion = 1 }").await;
    let mut hook = Webhook::start().await;
    let node = hook.attach(game.serve()).ready().await;
    post(&node, "/users/ana/items", json!({"add": {"gold": 100, "badge": 1}, "reason": AWKWARD})).await;
    let first = hook.next_of("ledger.entry").await.answer(204)["data"].take();
    node.user("ana").await.ok("shop.buy", json!({"offer": "potion"})).await;
    let second = hook.next_of("ledger.entry").await.answer(204)["data"].take();

    let newest = node.api_get("/users/ana/ledger?limit=1").await;
    let oldest = node.api_get(&format!("/users/ana/ledger?limit=1&cursor={}", newest["next"].as_str().unwrap())).await;
    for (page, event, expected) in [
        (
            &oldest,
            &first,
            json!({"number": 1, "add": {"badge": 1, "gold": 100}, "source": "backend", "reason": AWKWARD}),
        ),
        (
            &newest,
            &second,
            json!({"number": 2, "add": {"gold": -30, "potion": 1}, "source": "shop", "reason": "shop:potion"}),
        ),
    ] {
        let entry = merged(expected, json!({"id": event["id"], "ts": event["ts"]}));
        assert_eq!(page["entries"], json!([entry]));
        assert_eq!(*event, merged(entry, json!({"user": "ana"})));
    }
    assert!(first["id"] != second["id"] && oldest["next"].is_null());
    assert_eq!(refusal(&node, "GET /users/ana/ledger?cursor=x", Value::Null).await, "400 invalid_field");
    assert_eq!(node.metric(r#"lobbyd_grants_total{source="shop"}"#).await, 1.0);

    flows_count_each_entry_once_before_and_after_a_node_sums_it(&game, &node).await;
    check_finds_a_count_that_the_ledger_does_not_explain(&game).await;
}

async fn flows_count_each_entry_once_before_and_after_a_node_sums_it(game: &Game, node: &Node) {
    const GOLD: &str = "/items/gold/flows";
    grant(node, "bo", json!({"gold": 5})).await;
    let ts = now_ms() - 2 * DAY_MS;
    game.database().run(&format!("UPDATE ledger SET created_at = {ts}")).await;
    let day = jiff::Timestamp::from_millisecond(ts as i64).unwrap().strftime("%F").to_string();
    let flows = json!({"flows": [
        {"day": day, "source": "backend", "gained": 105, "spent": 0},
        {"day": day, "source": "shop", "gained": 0, "spent": 30},
    ]});
    assert_eq!(node.api_get(GOLD).await, flows);

    // An id sorts by time. A node sums the older entries when it starts.
    game.database().run("UPDATE ledger SET entry_id = '00' || entry_id WHERE user_id = 'ana'").await;
    let _second = game.serve().ready().await;

    game.database().comes_to_have(2, "item_flows WHERE item = 'gold'").await;
    assert_eq!(node.api_get(GOLD).await, flows);
    assert_eq!(node.api_get(&format!("{GOLD}?days=2")).await["flows"], json!([]));
}

async fn check_finds_a_count_that_the_ledger_does_not_explain(game: &Game) {
    let finding = async || {
        let mut check = game.configure(game.stack.command(&["check"])).spawn();
        let passes = check.exited().await.success();
        (passes, check.stdout().lines().find(|line| line.contains("ledger")).unwrap().trim().to_owned())
    };
    let (_, sound) = finding().await;
    assert!(sound.starts_with("ok"), "{sound}");

    game.database()
        .run("UPDATE items SET count = 6 WHERE user_id = 'bo'; DELETE FROM items WHERE item = 'badge'")
        .await;

    let (passes, unsound) = finding().await;
    assert!(!passes && unsound.contains(r#"badge of "ana", gold of "bo";"#), "{unsound}");
}

#[tokio::test]
async fn events_wait_in_the_database_while_too_many_wait_in_redis() {
    const GRANTS: usize = 900;
    let game = Game::new(Engine::Sqlite, "[api]\nwebhook_backlog = 1").await;
    let (silent, mut back) = (Webhook::start().await, Webhook::start().await);
    let mut node = silent.attach(game.serve()).ready().await;
    let users = Vec::from_iter((0..GRANTS / 20).map(|number| format!("user-{number}")));
    for _ in 0..20 {
        futures::future::join_all(users.iter().map(|user| grant(&node, user, json!({"gold": 1})))).await;
    }
    let lag = r#"lobbyd_outbox_lag_seconds{kind="ledger_event"}"#;
    eventually("events are held back", async || node.metric(lag).await > 2.0).await;
    assert!(game.database().count("jobs").await < GRANTS as u64);

    node.kill();
    let _node = back.attach(game.serve()).ready().await;
    let mut ids = std::collections::HashSet::new();
    while ids.len() < GRANTS {
        ids.insert(back.next_of("ledger.entry").await.answer(204)["data"]["id"].to_string());
    }
}
