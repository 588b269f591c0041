//! Activity figures: players online, actives, retention, and the players of buckets and events.

use crate::support::*;

const ON: &[(&str, &str)] = &[("api.key", API_KEY), ("activity.enabled", "true"), ("activity.sample_ms", "100")];

async fn stack() -> Stack {
    eventually("midnight is not about to end the day", async || unix_seconds() % 86_400 < 86_380).await;
    Stack::with(ON).await
}

async fn day(node: &Node, days_ago: usize) -> Value {
    node.api_get(&format!("/activity/actives?days={}", days_ago + 1)).await["days"][0].take()
}

async fn actives_come_to(node: &Node, count: u64) {
    eventually(&format!("{count} are active today"), async || day(node, 0).await["active"] == count).await;
}

/// Moves the stored days back, as if so many had passed.
async fn let_days_pass(stack: &Stack, days: u64) {
    for key in stack.redis.keys("*:day:*").await {
        let (shard, rest) = key.split_once(":day:").unwrap();
        let (day, part) = rest.split_once(':').unwrap();
        stack.redis.run(&["RENAME", &key, &format!("{shard}:day:{}:{part}", day.parse::<u64>().unwrap() - days)]).await;
    }
}

#[tokio::test]
async fn a_player_on_two_nodes_counts_once_as_online_and_as_active() {
    let stack = stack().await;
    let (a, b) = stack.two_nodes().await;

    let (mut first, mut second) = (a.users("u", 30).await, b.users("u", 45).await);

    actives_come_to(&a, 45).await;
    let actives = b.api_get("/activity/actives").await;
    let (today, month) = (&actives["days"][29], actives["months"].as_array().unwrap().last().unwrap());
    assert_eq!((&today["new"], &month["active"]), (&json!(45), &json!(45)));
    assert_eq!(today["date"].as_str().unwrap()[..7], month["month"]);
    let peak = async |hours: u64| {
        let series = b.api_get(&format!("/activity/online?hours={hours}")).await;
        let points = series["points"].as_array().unwrap();
        (series["step_ms"].as_u64().unwrap(), points.iter().filter_map(|point| point["online"].as_u64()).max())
    };
    eventually("the peak is sampled", async || peak(24).await == (60_000, Some(45))).await;
    futures::future::join_all(first.iter_mut().chain(&mut second).map(Client::close)).await;
    let _late = a.user("late").await;
    actives_come_to(&b, 46).await;
    assert!(matches!(peak(25).await, (3_600_000, Some(45 | 46))));
}

#[tokio::test]
async fn retention_counts_a_days_new_players_who_come_exactly_1_7_and_30_days_later() {
    let stack = stack().await;
    let (a, b) = stack.two_nodes().await;
    a.users("u", 10).await;
    actives_come_to(&a, 10).await;

    let_days_pass(&stack, 1).await;
    tokio::join!(a.users("u", 4), b.users("u", 6), b.user("later"));
    actives_come_to(&a, 7).await;
    assert_eq!(day(&b, 1).await["retained"], json!({"day_1": 6, "day_7": null, "day_30": null}));
    for (days, returning) in [(6, 3), (22, 9), (1, 2)] {
        let_days_pass(&stack, days).await;
        b.users("u", returning).await;
        actives_come_to(&a, returning as u64).await;
    }

    let (first, second) = (day(&a, 30).await, day(&a, 29).await);
    assert_eq!((&first["new"], &first["retained"]), (&json!(10), &json!({"day_1": 6, "day_7": 3, "day_30": 2})));
    assert_eq!((&second["new"], &second["retained"]), (&json!(1), &json!({"day_1": 0, "day_7": 0, "day_30": null})));
    assert_eq!(day(&a, 0).await["new"], 0);
    assert_eq!(a.api_get("/users/u0/export").await["active_days"].as_array().unwrap().len(), 5);
}

#[tokio::test]
async fn hello_does_not_wait_for_the_figures_and_neither_a_lost_link_nor_a_drain_loses_one() {
    let stack = stack().await;
    let ((mut a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    // Only the script that counts is given the days to keep.
    link.trap(Hold::Request, &["ana", "$3\r\n431"]);

    let _ana = a.user("ana").await;
    link.trap_sprung().await;
    link.cut();
    link.heal();

    actives_come_to(&b, 1).await;
    a.becomes_ready().await;
    a.user("bo").await;
    a.terminate().await;
    assert_eq!(day(&b, 0).await["active"], 2);
}

#[tokio::test]
async fn buckets_count_the_distinct_players_who_took_a_seat() {
    let stack = stack().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);

    let room = ana.create_room(json!({})).await;
    for _ in 0..2 {
        bo.join_room(&room).await;
        bo.ok("room.leave", json!({})).await;
    }
    bo.create_room(json!({"bucket": "casual"})).await;

    let expected =
        json!([{"name": BUCKET, "players": 2, "daily": [2]}, {"name": "casual", "players": 1, "daily": [1]}]);
    eventually("both are counted", async || a.api_get("/activity/buckets?days=1").await["names"] == expected).await;
    assert_eq!(b.api_get("/activity/buckets?days=1&name=casual").await["names"], json!([expected[1]]));
    assert_eq!(b.api_get("/activity/buckets?days=1&limit=1").await["names"], json!([expected[0]]));
}

#[tokio::test]
async fn a_queues_bucket_counts_those_who_were_matched_and_not_those_who_wait() {
    let stack = stack().await;
    let (a, b) = stack.nodes_with_parties("[queues.duel]\nteams = { red = 1, blue = 1 }", |node| node).await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, a.user("cy").await);

    for player in [&mut ana, &mut bo, &mut cy] {
        player.queue("duel").await;
    }
    // A node reports its notes together, so this one shows that Cy's would have come.
    a.user("di").await.create_room(json!({})).await;

    let expected =
        json!([{"name": "queue:duel", "players": 2, "daily": [2]}, {"name": BUCKET, "players": 1, "daily": [1]}]);
    eventually("the match is counted", async || b.api_get("/activity/buckets?days=1").await["names"] == expected).await;
}

#[tokio::test]
async fn an_event_counts_each_player_once_over_nodes_and_days() {
    let stack = stack().await;
    let (a, b) = stack.two_nodes().await;
    let record = async |node: &Node, first: usize| {
        let users = Vec::from_iter((first..first + 1000).map(|n| format!("u{n}")));
        node.api("POST /activity/events/shop.opened", json!({"users": users})).await.ok();
    };
    record(&a, 0).await;
    for key in stack.redis.keys("*:events:*").await {
        let day = key.split_once(":events:").unwrap().1.split_once(':').unwrap().0;
        stack.redis.run(&["RENAME", &key, &key.replace(day, &(day.parse::<u64>().unwrap() - 1).to_string())]).await;
    }

    tokio::join!(record(&a, 500), record(&b, 1000));

    let event = &b.api_get("/activity/events?days=2").await["names"][0];
    for (estimate, truth) in [(&event["daily"][0], 1000), (&event["daily"][1], 1500), (&event["players"], 2000)] {
        assert!(estimate.as_u64().unwrap().abs_diff(truth) < truth / 40, "{event}");
    }
}

#[tokio::test]
async fn bad_input_is_named_and_a_day_has_only_so_many_events() {
    let stack = stack().await;
    let node = stack.node().await;
    let ana = json!({"users": ["ana"]});

    for (route, body, cause) in [
        ("POST /activity/events/a%20b", ana.clone(), "event"),
        ("POST /activity/events/x", json!({"users": vec!["u"; 1001]}), "users"),
        ("POST /activity/events/x", json!({"users": [""]}), "users"),
        ("GET /activity/actives?days=0", Value::Null, "days"),
        ("GET /activity/online?hours=soon", Value::Null, "hours: must be an integer"),
    ] {
        assert!(node.api(route, body).await.refused(400, "bad_request").contains(cause));
    }
    assert_eq!(node.api_get("/activity/events").await["names"], json!([]));

    let names = in_one_shard(65);
    for name in &names[..64] {
        node.api(&format!("POST /activity/events/{name}"), ana.clone()).await.ok();
    }
    node.api(&format!("POST /activity/events/{}", names[64]), ana.clone()).await.refused(409, "conflict");
    node.api(&format!("POST /activity/events/{}", names[0]), ana).await.ok();
}

#[tokio::test]
async fn an_erasure_takes_the_users_days_and_leaves_the_totals() {
    let stack = stack().await;
    let (a, b) = stack.two_nodes().await;
    let [erased, newcomer] = &in_one_shard(2)[..] else { unreachable!() };
    let active_days = async || b.api_get(&format!("/users/{erased}/export")).await["active_days"].take();
    a.user(erased).await;
    actives_come_to(&b, 1).await;
    assert_eq!(active_days().await, json!([day(&b, 0).await["date"]]));

    // This visit is still among the node's notes.
    a.user(erased).await.close().await;
    b.api(&format!("DELETE /users/{erased}"), Value::Null).await.ok();
    a.user(newcomer).await;

    actives_come_to(&b, 2).await;
    assert_eq!((active_days().await, day(&b, 0).await["new"].take()), (json!([]), json!(2)));
}

#[tokio::test]
async fn nothing_is_kept_until_activity_is_on() {
    let stack = Stack::with(&[("api.key", API_KEY)]).await;
    let mut node = stack.node().await;
    node.user("ana").await.create_room(json!({})).await;

    let refusal = node.api("GET /activity/actives", Value::Null).await.refused(404, "not_found");

    assert!(refusal.contains("activity.enabled"));
    node.terminate().await;
    for pattern in ["*{h:*", "*:day:*", "*:index:*"] {
        assert_eq!(stack.redis.keys(pattern).await, [""; 0]);
    }
}
