//! How an entry in a queue begins, lasts and ends.

use crate::queues::two_nodes;
use crate::support::*;

async fn waiting(node: &Node, queue: &str) -> Value {
    let queues = node.api_get("/queues").await["queues"].take();
    queues.as_array().unwrap().iter().find(|listed| listed["name"] == queue).unwrap()["waiting"].clone()
}

#[tokio::test]
async fn a_user_is_in_one_queue_or_one_room_on_all_their_devices() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut phone) = (a.user("ana").await, b.user("ana").await);
    let room = |bucket: &str| json!({"bucket": bucket, "name": "Mine", "capacity": 2});

    let entry = ana.queue("duel").await;

    phone.expect_entry(|shown| shown["since"] == entry["since"]).await;
    assert_eq!(phone.queue("duel").await["since"], entry["since"]);
    phone.refused("queue.join", json!({"queue": "pairs"}), "conflict").await;
    phone.refused("room.create", room(BUCKET), "conflict").await;
    phone.refused("room.leave", json!({}), "not_found").await;
    phone.refused("queue.leave", json!({"queue": "pairs"}), "not_found").await;
    assert_eq!(phone.room().await, Value::Null);
    assert_eq!(a.api_get("/rooms?bucket=queue:duel").await["rooms"], json!([]));
    phone.ok("queue.leave", json!({"queue": "duel"})).await;
    ana.expect_dequeued("left").await;
    ana.refused("room.create", room("queue:duel"), "forbidden").await;
    ana.create_room(json!({})).await;
    phone.refused("queue.join", json!({"queue": "duel"}), "already_in_room").await;
}

#[tokio::test]
async fn bad_input_names_its_cause_and_enters_nobody() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.lead(&mut [&mut bo]).await;
    let modes = |attributes: Value| json!({"queue": "modes", "attributes": attributes});

    for (request, code, cause) in [
        (json!({"queue": "nowhere"}), "not_found", "queue: this game has no such queue"),
        (json!({"queue": "duel"}), "too_large", "queue: a party of 2 is too large for its teams of at most 1"),
        (modes(json!({"mode": "flag"})), "bad_request", "attributes.tier: this queue needs a string for it"),
        (
            modes(json!({"mode": "a", "tier": "b", "map": "c"})),
            "bad_request",
            "attributes.map: this queue has no such attribute",
        ),
        (modes(json!({"mode": "a".repeat(33), "tier": "b"})), "too_large", "attributes.mode: at most 32 bytes"),
    ] {
        assert_eq!(ana.refused("queue.join", request, code).await["message"], cause);
    }

    assert_eq!(a.api_get("/users/bo/entry").await["entry"], Value::Null);
    let alone = ana.ok("queue.join", json!({"queue": "duel", "solo": true, "attributes": []})).await;
    assert_eq!(ids(&alone["entry"]["members"]), ["ana"]);
    for (setting, value, cause) in
        [("teams.red", "1", "the sum of queues.q.teams"), ("accept_ms", "5", "queues.q.teams")]
    {
        assert!(stack.serve().set(&format!("queues.q.{setting}"), value).failure().await.contains(cause));
    }
    for (setting, value) in [("attributes", "mode,mode"), ("max_rating_window", "50")] {
        let (key, node) = (format!("queues.q.{setting}"), stack.serve().set("queues.q.teams.all", "2"));
        assert!(node.set("queues.q.rating_window", "100").set(&key, value).failure().await.contains(&key));
    }
}

#[tokio::test]
async fn an_entry_is_not_matched_while_its_user_is_away_and_survives_a_reconnect() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy, mut di) =
        (a.user("ana").await, b.user("bo").await, b.user("cy").await, b.user("di").await);
    let since = ana.queue("duel").await["since"].take();

    ana.close().await;
    let is_away = async || member(&b.api_get("/users/ana/entry").await["entry"], "ana")["connected"] == false;
    eventually("her entry shows her away", is_away).await;
    bo.queue("duel").await;
    cy.queue("duel").await;

    assert_eq!(ids(&bo.expect_match().await["members"]), ["bo", "cy"]);
    let mut ana = b.resume(&ana).await;
    assert_eq!((&ana.welcome["entry"]["since"], &ana.welcome["room"]), (&since, &Value::Null));
    di.queue("duel").await;
    assert_eq!(ids(&ana.expect_match().await["members"]), ["ana", "di"]);
}

#[tokio::test]
async fn a_dead_node_costs_only_the_entries_of_those_who_stay_away() {
    let stack = Stack::with(BRISK).await;
    let with_queues = |node: Launch| {
        let teams = ["duel.teams.red", "duel.teams.blue", "pairs.teams.red", "pairs.teams.blue"]
            .into_iter()
            .zip(["1", "1", "2", "2"]);
        let node = node.set("parties.enabled", "true").set("api.key", API_KEY);
        teams.fold(node, |node, (team, size)| node.set(&format!("queues.{team}"), size))
    };
    // The first node is every queue's matcher.
    let mut a = with_queues(stack.serve()).ready().await;
    eventually("it leads", async || stack.redis.keys("*:matcher").await.len() == 2).await;
    let b = with_queues(stack.serve()).ready().await;
    let (mut ana, mut ghost, mut mate) = (a.user("ana").await, a.user("ghost").await, b.user("mate").await);
    mate.lead(&mut [&mut ghost]).await;
    mate.queue("pairs").await;
    ana.queue("duel").await;

    a.kill();
    let (mut ana, mut bo) = (b.resume(&ana).await, b.user("bo").await);
    bo.queue("duel").await;

    assert_eq!(ids(&ana.expect_match().await["members"]), ["ana", "bo"]);
    mate.expect_dequeued("timeout").await;
    assert_eq!(waiting(&b, "pairs").await, 0);
}

#[tokio::test]
async fn a_partys_entry_ends_when_any_member_leaves_it_or_the_party_or_is_removed() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let party = ana.lead(&mut [&mut bo]).await;
    let enter = async |ana: &mut Client, bo: &mut Client| {
        let since = ana.queue("pairs").await["since"].take();
        bo.expect_entry(|entry| entry["since"] == since).await;
    };

    bo.refused("queue.join", json!({"queue": "pairs"}), "forbidden").await;
    enter(&mut ana, &mut bo).await;
    assert_eq!(waiting(&a, "pairs").await, 1);
    assert_eq!(ids(&bo.queue("pairs").await["members"]), ["ana", "bo"]);
    bo.ok("queue.leave", json!({"queue": "pairs"})).await;
    ana.expect_dequeued("left").await;

    enter(&mut ana, &mut bo).await;
    a.api("DELETE /queues/pairs/users/bo", Value::Null).await.ok();
    ana.expect_dequeued("left").await;

    enter(&mut ana, &mut bo).await;
    bo.ok("party.leave", json!({})).await;
    ana.expect_dequeued("left").await;

    ana.toward("party.invite", "bo").await;
    bo.ok("party.join", json!({"party": party})).await;
    enter(&mut ana, &mut bo).await;
    assert_eq!(a.api_get("/users/bo/export").await["entry"]["queue"], "pairs");
    a.api("DELETE /users/bo", Value::Null).await.ok();
    ana.expect_dequeued("kicked").await;
    assert_eq!(waiting(&a, "pairs").await, 0);
}

#[tokio::test]
async fn a_partys_entry_ends_when_somebody_joins_it_but_not_for_a_repeated_kick_or_leave() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy, mut di) =
        (a.user("ana").await, b.user("bo").await, a.user("cy").await, b.user("di").await);
    ana.lead(&mut [&mut bo, &mut cy]).await;
    ana.ok("party.kick", json!({"user": "bo", "nonce": "n"})).await;
    cy.ok("party.leave", json!({"nonce": "n"})).await;
    let party = cy.lead(&mut [&mut di]).await;
    cy.queue("pairs").await;
    di.expect_event("queue.state").await;

    ana.ok("party.kick", json!({"user": "di", "nonce": "n"})).await;
    cy.ok("party.leave", json!({"nonce": "n"})).await;
    // A connection's requests take turns, so these come after all that the repeats do.
    ana.ok("party.get", json!({})).await;
    cy.toward("party.invite", "bo").await;

    assert_eq!(waiting(&a, "pairs").await, 1);
    bo.ok("party.join", json!({"party": party})).await;
    di.expect_dequeued("left").await;
}

#[tokio::test]
async fn a_member_who_leaves_as_the_leader_queues_does_not_stay_queued() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    for round in 0..10 {
        let (mut ana, mut bo) = (a.user(&format!("ana{round}")).await, b.user(&format!("bo{round}")).await);
        ana.lead(&mut [&mut bo]).await;

        tokio::join!(ana.queue("pairs"), bo.ok("party.leave", json!({})));

        let path = format!("/users/{}/entry", bo.id());
        eventually("he has no entry", async || a.api_get(&path).await["entry"].is_null()).await;
        ana.request("queue.leave", json!({"queue": "pairs"})).await;
    }
}

#[tokio::test]
async fn a_join_repeated_after_its_match_enters_nobody_again() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, join) = (a.user("ana").await, b.user("bo").await, json!({"queue": "duel", "nonce": "n"}));
    ana.ok("queue.join", join.clone()).await;
    bo.queue("duel").await;
    ana.expect_match().await;

    assert_eq!(b.user("ana").await.ok("queue.join", join).await, json!({"entry": null}));

    assert_eq!(waiting(&a, "duel").await, 0);
}

#[tokio::test]
async fn an_attribute_takes_only_its_listed_values() {
    let stack = Stack::start().await;
    let ranked = r#"
        [queues.ranked]
        teams = { all = 2 }
        rating_window = 100
        attributes = ["region", "tier", "build"]
        values = { region = ["eu", "us"], tier = ["1", "2"] }
    "#;
    let (mut a, _b) = stack.nodes_with_parties(ranked, |node| node).await;
    let mut ana = a.user("ana").await;
    let wish = |region: &str| json!({"queue": "ranked", "attributes": {"region": region, "tier": 2, "build": "1.7"}});

    let refusal = ana.refused("queue.join", wish("just-us-two"), "bad_request").await;

    assert_eq!(refusal["message"], "attributes.region: must be one of eu, us");
    let listed = ana.ok("queue.list", json!({})).await["queues"][0]["values"].take();
    assert_eq!(listed, json!({"region": ["eu", "us"], "tier": ["1", "2"]}));
    ana.ok("queue.join", wish("eu")).await;
    let warns = |line: &str| line.contains("set queues.ranked.values.build").then_some(());
    a.process.expect_line("a warning of the open attribute", warns).await;
}

#[tokio::test]
async fn values_that_are_wrong_stop_start_up() {
    let stack = Stack::start().await;
    for (setting, value, cause) in [
        ("values.mode", "flag", "queues.q.values.mode is not among the queue's attributes"),
        ("values.region", "[]", "the number of queues.q.values.region"),
        ("values.region", "eu,eu", "has a value twice"),
        ("values.region", &"a".repeat(33), "at most 32 bytes"),
    ] {
        let node = stack.serve().set("queues.q.teams.all", "2").set("queues.q.attributes", "region");
        let failure = node.set(&format!("queues.q.{setting}"), value).failure().await;
        assert!(failure.contains(cause), "{failure}");
    }
}
