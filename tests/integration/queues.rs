//! Who is matched with whom, and what becomes of a match.

mod called_off;
mod nodes;

use std::collections::HashMap;

use futures::future::join_all;

use crate::support::*;

const QUEUES: &str = r#"
[queues.duel]
teams = { red = 1, blue = 1 }
rating_window = 100

[queues.widening]
teams = { red = 1, blue = 1 }
rating_window = 0
rating_window_per_s = 200

[queues.pairs]
teams = { red = 2, blue = 2 }

[queues.modes]
teams = { all = 2 }
attributes = ["mode", "tier"]

[queues.asked]
teams = { red = 1, blue = 1 }
accept_ms = 60000

[queues.hurried]
teams = { red = 1, blue = 1 }
accept_ms = 1500
"#;

pub async fn two_nodes(stack: &Stack) -> (Node, Node) {
    stack.nodes_with_parties(QUEUES, |node| node).await
}

async fn rated(node: &Node, id: &str, rating: u64, queue: &str) -> Client {
    let mut client = node.user_with(id, json!({"rating": rating})).await;
    client.queue(queue).await;
    client
}

/// For players of whom some follow a party's leader. If a match is made before a follower's node has heard of the
/// entry, the follower gets only the room.
async fn expect_room_of_match(player: &mut Client) -> Value {
    let room = player.expect_event("room.state").await["room"].take();
    for left in player.take_unread(|frame| frame["ev"] == "queue.left") {
        assert_eq!(left["reason"], "matched", "{}", player.id());
    }
    room
}

fn are_teammates(room: &Value, one: &str, other: &str) -> bool {
    member(room, one)["team"] == member(room, other)["team"]
}

#[tokio::test]
async fn a_match_is_a_private_room_that_starts_and_follows_the_hand_off() {
    let (stack, mut webhook) = (Stack::start().await, Webhook::start().await);
    let (a, b) = stack.nodes_with_parties(QUEUES, |node| webhook.attach(node)).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.guest("Bo").await);

    ana.queue("duel").await;
    bo.queue("duel").await;

    let room = ana.expect_match().await;
    assert_eq!(bo.expect_match().await["id"], room["id"]);
    let shape = json!({"bucket": "queue:duel", "visibility": "private", "state": "starting", "host": "ana"});
    assert_eq!(merged(room.clone(), shape), room);
    assert!(!are_teammates(&room, "ana", bo.id()));
    let id = room["id"].as_str().unwrap();
    // Entries themselves are no news for the backend. An event that is slow to be sent is overtaken by the next.
    let mut events = [webhook.next().await.answer(200), webhook.next().await.answer(200)];
    events.sort_by_key(|event| event["type"].to_string());
    for (event, (kind, queue)) in events.iter().zip([("room.created", Value::Null), ("room.starting", json!("duel"))]) {
        assert_eq!(event["data"]["queue"], queue);
        assert_eq!((&event["type"], &event["data"]["room"]["id"]), (&json!(kind), &room["id"]));
    }
    b.api(&format!("POST /rooms/{id}/assign"), json!({"match": room["match"], "address": "192.0.2.1:7777"})).await.ok();
    assert_eq!(bo.expect_event("room.ticket").await["address"], "192.0.2.1:7777");
    ana.refused("queue.join", json!({"queue": "duel"}), "already_in_room").await;
    ana.leave_room().await;
    ana.queue("duel").await;
}

#[tokio::test]
async fn ratings_must_fit_both_windows_which_widen_and_the_longest_wait_goes_first() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;

    let (mut first, _second) = (rated(&a, "first", 1400, "duel").await, rated(&b, "second", 1510, "duel").await);
    let _third = rated(&b, "third", 1500, "duel").await;
    assert_eq!(ids(&first.expect_match().await["members"]), ["first", "third"]);

    let (mut low, _high) = (rated(&a, "low", 1000, "widening").await, rated(&b, "high", 1200, "widening").await);
    let (since, room) = (low.expect_entry(|_| true).await["since"].as_u64().unwrap(), low.expect_match().await);
    assert!(room["created"].as_u64().unwrap() >= since + 1000, "{room} came too soon after {since}");
}

#[tokio::test]
async fn attributes_must_agree_however_they_are_written() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    let wish = |attributes: Value| json!({"queue": "modes", "attributes": attributes});

    ana.ok("queue.join", wish(json!({"mode": "flag", "tier": 2}))).await;
    bo.ok("queue.join", wish(json!({"mode": "hill", "tier": 2}))).await;
    cy.ok("queue.join", wish(json!({"tier": 2.0, "mode": "flag"}))).await;

    let room = cy.expect_match().await;
    assert_eq!((ids(&room["members"]), &room["meta"]), (vec!["ana", "cy"], &json!({"mode": "flag", "tier": "2"})));
}

#[tokio::test]
async fn teams_are_even_but_keep_a_party_together_and_those_who_block_apart() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let mut players = Vec::new();
    for (node, id, rating) in [(&a, "best", 2000), (&b, "good", 1700), (&a, "fair", 1300), (&b, "worst", 1000)] {
        players.push(node.user_with(id, json!({"rating": rating})).await);
    }
    async fn play(node: &Node, players: &mut [Client], entries: usize) -> Value {
        for player in &mut players[..entries] {
            player.queue("pairs").await;
        }
        let room = join_all(players.iter_mut().map(expect_room_of_match)).await.remove(0);
        let assign = format!("POST /rooms/{}/assign", room["id"].as_str().unwrap());
        node.api(&assign, json!({"match": room["match"], "address": "192.0.2.1:7777"})).await.ok();
        for player in players {
            player.leave_room().await;
            player.events_so_far("room.state").await;
        }
        room
    }

    assert!(are_teammates(&play(&a, &mut players, 4).await, "best", "worst"));
    players[3].toward("user.block", "best").await;
    assert!(are_teammates(&play(&a, &mut players, 4).await, "best", "fair"));
    let [_, _, fair, worst] = &mut players[..] else { unreachable!() };
    fair.lead(&mut [worst]).await;
    assert!(are_teammates(&play(&a, &mut players, 3).await, "fair", "worst"));
}

#[tokio::test]
async fn a_declined_offer_returns_the_other_to_their_place_and_an_accepted_one_starts() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    let (asked, is_offered) = (json!({"queue": "asked"}), |entry: &Value| entry["accept_by"].is_u64());
    let since = ana.queue("asked").await["since"].take();
    ana.refused("queue.accept", asked.clone(), "conflict").await;
    bo.queue("asked").await;
    ana.expect_entry(is_offered).await;
    ana.ok("queue.accept", asked.clone()).await;
    cy.queue("asked").await;

    bo.ok("queue.leave", asked.clone()).await;

    cy.expect_entry(is_offered).await;
    cy.ok("queue.accept", asked.clone()).await;
    let entry = a.api_get("/users/ana/entry").await["entry"].take();
    assert_eq!((&entry["since"], &member(&entry, "ana")["accepted"]), (&since, &json!(false)));
    ana.ok("queue.accept", asked).await;
    let room = cy.expect_match().await;
    assert_eq!((ids(&room["members"]), &room["state"]), (vec!["ana", "cy"], &json!("starting")));
}

#[tokio::test]
async fn whoever_lets_an_offer_run_out_loses_their_place() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);

    // On a busy machine the offer may run out for Ana too, and then both queue again.
    eventually("Ana accepts in time", async || {
        ana.queue("hurried").await;
        bo.queue("hurried").await;
        let accept_by = ana.expect_entry(|entry| entry["accept_by"].is_u64()).await["accept_by"].as_u64();
        let reply = ana.request("queue.accept", json!({"queue": "hurried"})).await;
        if reply.get("ok").is_none() {
            assert!(ana.ok("ping", json!({})).await["ts"].as_u64() >= accept_by, "{reply}");
            ana.expect_dequeued("unaccepted").await;
            ana.events_so_far("queue.state").await;
        }
        bo.expect_dequeued("unaccepted").await;
        reply.get("ok").is_some()
    })
    .await;

    ana.expect_entry(|entry| entry["accept_by"].is_null()).await;
}

#[tokio::test]
async fn an_offer_that_redis_has_lost_is_withdrawn_soon_after_its_end() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.queue("asked").await;
    bo.queue("asked").await;
    ana.expect_entry(|entry| entry["accept_by"].is_u64()).await;

    // The matcher no longer finds the offer, and Redis's clock cannot be wound on, so its end is wound back.
    let lose = "local key = KEYS[1] .. ':room:' .. redis.call('GET', KEYS[1] .. ':seat:ana')
        local group = cjson.decode(redis.call('HGET', key, 'room'))
        group.entry.offer.ends = group.entry.offer.ends - 70000
        redis.call('HSET', key, 'room', cjson.encode(group))
        redis.call('DEL', KEYS[1] .. ':offers', KEYS[1] .. ':offer:' .. group.entry.offer.id)";
    stack.redis.run(&["EVAL", lose, "1", "lobbyd:{b:queue:asked}"]).await;
    // A repeated request stores the entry, which schedules it by the new end.
    ana.queue("asked").await;

    ana.expect_entry(|entry| entry["accept_by"].is_null()).await;
}

#[tokio::test]
async fn in_a_crowd_that_joins_and_cancels_each_is_matched_once_or_has_left() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let mut crowd: Vec<_> = a.users("a", 30).await.into_iter().chain(b.users("b", 30).await).collect();
    let visit = async |(index, client): (usize, &mut Client)| {
        // The fickle keep it up until a match comes between their joining and their leaving.
        loop {
            client.queue("pairs").await;
            if index % 3 > 0 || client.request("queue.leave", json!({"queue": "pairs"})).await["ok"].is_null() {
                return client.expect_match().await;
            }
            client.expect_dequeued("left").await;
            if client.request("ping", json!({})).await["id"].as_u64() > Some(30) {
                client.queue("pairs").await;
                return client.expect_match().await;
            }
        }
    };

    let rooms = join_all(crowd.iter_mut().enumerate().map(visit)).await;

    let mut seen: HashMap<&str, Vec<&str>> = HashMap::new();
    for (client, room) in crowd.iter().zip(&rooms) {
        assert!(ids(&room["members"]).contains(&client.id()));
        seen.entry(room["id"].as_str().unwrap()).or_default().push(client.id());
    }
    assert!(seen.len() == 15 && seen.values().all(|members| members.len() == 4), "{seen:?}");
}

#[tokio::test]
async fn a_pool_without_a_match_is_read_again_only_when_it_changes() {
    let stack = Stack::start().await;
    let launch = stack.serve().set("queues.duel.teams.all", "2").set("queues.duel.rating_window", "100");
    let node = launch.ready().await;
    let passes = async || node.metric("lobbyd_matcher_pass_seconds_count").await;
    let polls = async || node.metric(r#"lobbyd_script_latency_seconds_count{script="matchmaking/begin_pass"}"#).await;
    let (mut ana, mut bo) = (rated(&node, "ana", 1000, "duel").await, rated(&node, "bo", 2000, "duel").await);
    let mut cy = node.user_with("cy", json!({"rating": 1050})).await;
    eventually("the pool has been read", async || passes().await > 0.0).await;

    let passes_after_polls = async |count| {
        let before = polls().await;
        eventually("the matcher has polled", async || polls().await >= before + count).await;
        passes().await
    };
    assert_eq!(passes_after_polls(3.0).await, passes_after_polls(5.0).await);

    // The number of entries stays the same.
    bo.ok("queue.leave", json!({"queue": "duel"})).await;
    cy.queue("duel").await;
    assert_eq!(ids(&ana.expect_match().await["members"]), ["ana", "cy"]);
}
