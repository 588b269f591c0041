//! Player cards: their ranges, their packing, and what a change of settings does to them.

use futures::{StreamExt, future::join_all, stream};

use crate::support::*;

const CARDS: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("cards.level.min", "1"),
    ("cards.level.max", "99"),
    ("cards.coins.max", "1000000"),
    ("cards.coins.private", "true"),
];

async fn change(node: &Node, user: &str, changes: Value) -> Answer {
    node.api(&format!("POST /users/{user}/card"), changes).await
}

async fn card(node: &Node, user: &str) -> Value {
    node.api_get(&format!("/users/{user}/card")).await
}

#[tokio::test]
async fn a_card_set_on_one_node_is_read_on_another_with_private_fields_for_its_owner_alone() {
    let stack = Stack::with(CARDS).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (b.user("ana").await, b.user("bo").await);

    let changed = change(&a, "ana", json!({"set": {"level": 7.0, "coins": 10}, "add": {"coins": 5}})).await.ok();

    assert_eq!(changed, json!({"level": 7, "coins": 15}));
    let both = json!({"users": ["ana", "bo", "ana"]});
    assert_eq!(ana.ok("card.get", both.clone()).await["cards"], json!({"ana": changed, "bo": {"level": 1}}));
    assert_eq!(bo.ok("card.get", both).await["cards"], json!({"ana": {"level": 7}, "bo": {"level": 1, "coins": 0}}));
}

#[tokio::test]
async fn a_change_refuses_or_saturates_at_the_declared_range_and_not_the_bits() {
    let stack = Stack::with(CARDS).await;
    let node = stack.node().await;
    change(&node, "ana", json!({"set": {"level": 98}})).await.ok();

    for beyond in [
        json!({"add": {"coins": 5, "level": 2}}),
        json!({"add": {"level": -98}}),
        json!({"set": {"level": 0}}),
        json!({"set": {"level": 100}, "add": {"level": -1}}),
        json!({"add": {"level": u64::MAX}}),
    ] {
        assert!(change(&node, "ana", beyond).await.refused(409, "conflict").starts_with("level: "));
    }

    assert_eq!(card(&node, "ana").await, json!({"level": 98, "coins": 0}));
    let saturated = change(&node, "ana", json!({"add": {"level": 20, "coins": i64::MIN}, "saturate": true})).await;
    assert_eq!(saturated.ok(), json!({"level": 99, "coins": 0}));
    let saturated = change(&node, "ana", json!({"set": {"level": -1, "coins": 1_000_001}, "saturate": true})).await;
    assert_eq!(saturated.ok(), json!({"level": 1, "coins": 1_000_000}));
}

#[tokio::test]
async fn the_widest_range_keeps_every_digit() {
    let (stack, most) = (Stack::with(CARDS).await, 1_000_000_000_000_000_i64);
    let wide = stack.serve().set("cards.debt.min", &(-most).to_string()).set("cards.debt.max", &most.to_string());
    let node = wide.ready().await;

    for value in [most - 1, 1 - most, -1] {
        assert_eq!(change(&node, "ana", json!({"set": {"debt": value}})).await.ok()["debt"], value);
        assert_eq!(change(&node, "ana", json!({"add": {"debt": 1}})).await.ok()["debt"], value + 1);
        assert_eq!(card(&node, "ana").await["debt"], value + 1);
    }
}

#[tokio::test]
async fn simultaneous_spending_on_two_nodes_never_overdraws_and_a_repeat_counts_once() {
    let stack = Stack::with(CARDS).await;
    let (a, b) = stack.two_nodes().await;
    let grant = json!({"add": {"coins": 25}});
    a.api_once("grant", "POST /users/ana/card", &grant).await.ok();
    // As if the first request's node had died before it could store its answer.
    stack.redis.run(&["DEL", &stack.redis.keys("*{i:*").await[0]]).await;
    assert_eq!(b.api_once("grant", "POST /users/ana/card", &grant).await.ok()["coins"], 25);

    let spent = join_all((0..40).map(|n| change([&a, &b][n % 2], "ana", json!({"add": {"coins": -1}})))).await;

    assert_eq!(spent.iter().filter(|answer| answer.status == 200).count(), 25);
    assert_eq!(card(&b, "ana").await["coins"], 0);
}

#[tokio::test]
async fn bad_input_is_named_and_stores_nothing() {
    let stack = Stack::with(CARDS).await;
    let node = stack.node().await;

    for (body, cause) in [
        (json!({"set": {"level": 2}, "add": {"gems": 1}}), "gems"),
        (json!({"set": {"level": 1.5}}), "level"),
        (json!({"add": {"coins": "5"}}), "coins"),
        (json!({"set": 4}), "set"),
        (json!({"level": 7}), "level: unknown field"),
        (json!({"saturate": true}), "set or add"),
    ] {
        assert!(change(&node, "ana", body).await.refused(400, "bad_request").contains(cause));
    }
    change(&node, "ana", json!({"add": {"coins": -1}})).await.refused(409, "conflict");
    change(&node, "ana", json!({"set": [], "add": {"coins": null}})).await.ok();
    node.user("bo").await.refused("card.get", json!({"users": vec!["ana"; 101]}), "bad_request").await;

    assert_eq!([stack.redis.keys("*:card*").await, stack.redis.keys("*:index:*").await].concat(), [""; 0]);
    for (setting, value) in
        [("cards.level.min", "100"), ("cards.level.bits", "6"), ("cards.coins.max", "2000000000000000")]
    {
        assert!(stack.serve().set(setting, value).failure().await.contains(setting));
    }
}

#[tokio::test]
async fn cards_that_would_not_fit_a_message_are_refused() {
    let stack = Stack::start().await;
    let wordy = (0..20).fold(stack.serve(), |launch, n| launch.set(&format!("cards.f{n:031}.max"), "1"));
    let node = wordy.ready().await;
    let (mut ana, users) = (node.user("ana").await, Vec::from_iter((0..100).map(|n| format!("u{n}"))));

    ana.refused("card.get", json!({"users": users}), "too_large").await;
    ana.ok("card.get", json!({"users": users[..50]})).await;
}

#[tokio::test]
async fn new_fields_keep_stored_cards_and_a_range_that_leaves_them_out_stops_start_up() {
    let stack = Stack::with(CARDS).await;
    let first = stack.node().await;
    change(&first, "ana", json!({"set": {"level": 80, "coins": 9}})).await.ok();

    for (setting, value) in [("cards.level.min", "2"), ("cards.level.max", "79")] {
        assert!(stack.serve().set(setting, value).failure().await.contains(setting));
    }

    let later = stack.serve().set("cards.badge.max", "3").set("cards.level.max", "120");
    let later = later.unset("cards.coins.max").unset("cards.coins.private").ready().await;
    let changed = change(&later, "ana", json!({"add": {"badge": 2, "level": 30}})).await.ok();
    assert_eq!(changed, json!({"badge": 2, "level": 110}));
    assert_eq!(later.api_get("/users/ana/export").await["card"], json!({"badge": 2, "coins": 9, "level": 110}));

    // A node that still has the lower max takes none of it away.
    assert_eq!(change(&first, "ana", json!({"add": {"level": 1}, "saturate": true})).await.ok()["level"], 110);
    assert_eq!(change(&first, "ana", json!({"add": {"level": -1}})).await.ok()["level"], 109);
}

#[tokio::test]
async fn a_field_widens_both_ways_while_a_node_with_the_old_range_goes_on_paying() {
    let stack = Stack::with(CARDS).await;
    let old = stack.node().await;
    let users = Vec::from_iter((0..200).map(|n| format!("u{n}")));
    for (nth, user) in users.iter().enumerate() {
        change(&old, user, json!({"set": {"coins": 5000 * nth, "level": 7}})).await.ok();
    }
    let new = stack.serve().set("cards.coins.max", "1000000000000").set("cards.coins.min", "-500").ready().await;
    let extreme = |nth: usize| if nth.is_multiple_of(2) { 1_000_000_000_000_i64 } else { -500 };

    for (nth, user) in users.iter().enumerate() {
        let other = format!("other{nth}");
        let widening = change(&new, &other, json!({"set": {"coins": extreme(nth)}}));
        let (widened, paid) = tokio::join!(widening, change(&old, user, json!({"add": {"coins": 1}})));
        assert_eq!((&widened.ok()["coins"], &paid.ok()["coins"]), (&json!(extreme(nth)), &json!(5000 * nth + 1)));
    }

    for (nth, user) in users.iter().enumerate() {
        assert_eq!(card(&new, user).await, json!({"coins": 5000 * nth + 1, "level": 7}));
        assert_eq!(card(&old, &format!("other{nth}")).await["coins"], extreme(nth));
    }
    assert_eq!(change(&old, "other1", json!({"add": {"coins": 1}})).await.ok()["coins"], -499);
}

#[tokio::test]
async fn check_agrees_with_serve_about_a_changed_range() {
    let stack = Stack::without_database(CARDS).await;
    change(&stack.node().await, "ana", json!({"set": {"coins": 900}})).await.ok();
    let check = |max| {
        let launch = stack.redis.attach(Launch::new(&["check"]), None);
        launch.set("auth.jwt_secret", SECRET).set("cards.coins.max", max)
    };

    assert!(check("2000000").output().await.contains("ok      data"));
    stack.serve().set("cards.coins.max", "2000000").ready().await;

    let mut refusing = check("899").spawn();
    assert!(!refusing.exited().await.success());
    assert!(refusing.stdout().contains("cards.coins.max is below 900"), "{}", refusing.stdout());
}

#[tokio::test]
async fn allowing_debt_puts_nobody_in_debt() {
    let stack = Stack::with(CARDS).await;
    let old = stack.node().await;
    change(&old, "ana", json!({"set": {"coins": 0}})).await.ok();
    let new = stack.serve().set("cards.coins.min", "-500").ready().await;

    assert_eq!(change(&new, "ana", json!({"add": {"coins": -20}})).await.ok()["coins"], -20);

    // Enough players that some are in Ana's shard, and most in shards that have never stored coins.
    for user in (0..200).map(|n| format!("u{n}")) {
        assert_eq!(change(&new, &user, json!({"set": {"level": 2}})).await.ok()["coins"], 0);
        assert_eq!(change(&new, &user, json!({"add": {"coins": -1}})).await.ok()["coins"], -1);
    }
    new.api("DELETE /users/ana", Value::Null).await.ok();
    assert_eq!(change(&new, "ana", json!({"set": {"level": 2}})).await.ok()["coins"], 0);
    assert_eq!(card(&new, "nobody").await["coins"], 0);
}

#[tokio::test]
async fn many_players_share_few_keys_and_keep_their_own_values() {
    let stack = Stack::with(CARDS).await;
    let node = stack.node().await;
    let users = in_one_shard(250);
    let fill = async |range: std::ops::Range<usize>| {
        let set = async |n: usize| drop(change(&node, &users[n], json!({"set": {"coins": n}})).await.ok());
        stream::iter(range).for_each_concurrent(8, set).await;
    };

    fill(0..200).await;
    stack.redis.run(&["DEL", &stack.redis.keys("*:index:count").await[0]]).await;
    fill(200..250).await;

    for (n, user) in users.iter().enumerate() {
        assert_eq!(card(&node, user).await["coins"], n);
    }
    assert_eq!(stack.redis.keys("*:card:*").await.len(), 1);
    assert_eq!(stack.redis.keys("*:index:[0-9]*").await.len(), 7);
}

#[tokio::test]
async fn an_erased_users_card_is_gone_and_not_inherited() {
    let stack = Stack::with(CARDS).await;
    let (a, b) = stack.two_nodes().await;
    let [erased, neighbour, newcomer] = &in_one_shard(3)[..] else { unreachable!() };
    let full = json!({"level": 99, "coins": 1_000_000});
    for user in [erased, neighbour] {
        change(&a, user, json!({"set": full})).await.ok();
    }

    b.api(&format!("DELETE /users/{erased}"), Value::Null).await.ok();
    change(&a, newcomer, json!({"add": {"coins": 1}})).await.ok();

    assert_eq!(card(&a, erased).await, json!({"level": 1, "coins": 0}));
    assert_eq!(card(&a, newcomer).await, json!({"level": 1, "coins": 1}));
    assert_eq!(card(&a, neighbour).await, full);
    assert_eq!(stack.redis.query::<u64>(&["GET", &stack.redis.keys("*:index:count").await[0]]).await, 2);
}

#[tokio::test]
async fn a_guests_card_ends_with_the_guest() {
    let stack = Stack::with(CARDS).await;
    let node = stack.node().await;
    change(&node, "guest:gone", json!({"set": {"level": 5}})).await.ok();

    // As if a day had passed.
    let errands = &stack.redis.keys("*:errands").await[0];
    stack.redis.run(&["ZADD", errands, "XX", "0", r#"{"guest":"guest:gone"}"#]).await;

    eventually("the card is gone", async || card(&node, "guest:gone").await["level"] == 1).await;
}

#[tokio::test]
async fn widening_stores_a_page_again_only_for_a_value_that_does_not_fit_it() {
    let stack = Stack::with(CARDS).await;
    let first = stack.node().await;
    change(&first, "ana", json!({"set": {"coins": 5}})).await.ok();
    let page = stack.redis.keys("*:card:coins:0").await.remove(0);
    let shard = page.trim_end_matches(":card:coins:0");
    // The next user of Ana's shard begins a new page.
    stack.redis.run(&["SET", &format!("{shard}:index:count"), "1000"]).await;
    let index: Vec<Vec<u8>> = stack.redis.query(&["HKEYS", &format!("{shard}:index:0")]).await;
    let hash = u32::from_be_bytes(index[0][..4].try_into().unwrap()) % 32;
    let moved_to = format!("{shard}:index:{}", if hash < 26 { hash } else { hash - 16 });
    stack.redis.run(&["RENAME", &format!("{shard}:index:0"), &moved_to]).await;
    let neighbour = (0..).map(|n| format!("u{n}")).find(|user| slot_of(user) % 64 == slot_of("ana") % 64).unwrap();
    let bits = async || stack.redis.query::<u64>(&["STRLEN", &page]).await / 125;

    for (min, max) in [("-500", "1000000000"), ("-9000", "1000000000000")] {
        let wider = stack.serve().set("cards.coins.min", min).set("cards.coins.max", max).ready().await;
        change(&wider, &neighbour, json!({"set": {"coins": min.parse::<i64>().unwrap()}})).await.ok();
        change(&wider, "ana", json!({"add": {"coins": 1}})).await.ok();
        assert_eq!(bits().await, 20);
    }
    assert_eq!(card(&first, "ana").await["coins"], 7);

    let wider = stack.serve().set("cards.coins.min", "-9000").set("cards.coins.max", "1000000000000").ready().await;
    change(&wider, "ana", json!({"add": {"coins": -8}})).await.ok();
    assert_eq!((bits().await, &card(&first, "ana").await["coins"]), (40, &json!(-1)));
    assert_eq!(card(&first, &neighbour).await["coins"], -9000);
}
