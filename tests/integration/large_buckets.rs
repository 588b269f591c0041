//! Searching a bucket of many rooms, from each node's mirror of it.

use crate::support::*;

const LOADS: &str = r#"lobbyd_mirror_syncs_total{outcome="loaded"}"#;

/// Has `host` make a half-full room, and copies it in Redis, since thousands of hosts would take too long.
async fn fill_bucket(stack: &Stack, host: &mut Client, rooms: usize) {
    fill_bucket_with(stack, host, rooms, json!({"meta": {"map": "dunes", "level": 1}})).await;
}

async fn fill_bucket_with(stack: &Stack, host: &mut Client, rooms: usize, fields: Value) {
    let model = host.create_room(merged(json!({"name": "Hay", "capacity": 2}), fields)).await;
    let copy = "local fields, model = redis.call('HGETALL', KEYS[1] .. ':room:' .. ARGV[1]), string.sub(ARGV[1], -12)
        local score = redis.call('ZSCORE', KEYS[1] .. ':rank', ARGV[1])
        for number = ARGV[2], ARGV[3] do
          local serial, own = string.format('%012x', number), {}
          local id = string.sub(ARGV[1], 1, -13) .. serial
          for index, text in ipairs(fields) do own[index] = string.gsub(text, model, serial) end
          redis.call('HSET', KEYS[1] .. ':room:' .. id, unpack(own))
          redis.call('ZADD', KEYS[1] .. ':rank', score, id)
          redis.call('ZADD', KEYS[1] .. ':due', 9e12, id)
        end";
    for first in (1..rooms).step_by(1000) {
        let (bucket, last) = (format!("lobbyd:{{b:{BUCKET}}}"), (first + 999).min(rooms - 1));
        stack.redis.run(&["EVAL", copy, "1", &bucket, &model, &first.to_string(), &last.to_string()]).await;
    }
}

/// So empty that it ranks last.
async fn create_needle(host: &mut Client) -> String {
    host.create_room(json!({"name": "Needle", "capacity": 100, "meta": {"map": "reef", "level": 7}})).await
}

async fn search(client: &mut Client, op: &str, filter: &Value) -> Value {
    client.ok_with_retries(op, json!({"bucket": BUCKET, "filter": filter})).await["rooms"].take()
}

/// The least of several tries, which leaves out the nodes' own background commands. It stops once `enough` do.
async fn commands_for(stack: &Stack, client: &mut Client, op: &str, filter: &Value, enough: u64) -> u64 {
    let mut least = u64::MAX;
    for _ in 0..40 {
        if least <= enough {
            break;
        }
        let before = stack.redis.statistic("total_commands_processed").await;
        client.ok_with_retries(op, json!({"bucket": BUCKET, "filter": filter})).await;
        least = least.min(stack.redis.statistic("total_commands_processed").await - before);
        client.request("room.leave", json!({})).await;
    }
    least
}

#[tokio::test]
async fn the_last_of_3001_rooms_is_found_in_every_way_for_a_few_commands() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, a.user("bo").await, b.user("cy").await);
    fill_bucket(&stack, &mut ana, 3000).await;
    let needle = create_needle(&mut bo).await;

    for filter in [
        json!({"meta": {"map": "reef"}}),
        json!({"meta": {"level": {"gte": 5}}}),
        json!({"name": "EEDL"}),
        json!({"min_free": 2}),
    ] {
        assert_eq!(ids(&search(&mut cy, "lobby.list", &filter).await), [&needle]);
        assert_eq!(ids(&search(&mut cy, "lobby.recommend", &filter).await), [&needle]);
        assert_eq!(cy.hold_seat(json!({"filter": filter})).await, needle);
        assert_eq!(cy.quick_join(json!({"filter": filter})).await["id"], needle);
        cy.leave_room().await;
        let mut list = RoomList::watch_with(b.user("di").await, json!({"bucket": BUCKET, "filter": filter})).await;
        list.comes_to_show(&[&needle]).await;
    }

    let filter = json!({"name": "needle"});
    // About 7 and 40. The rest allows for the background commands of a Cluster.
    for (op, most) in [("lobby.list", 75), ("lobby.recommend", 75), ("lobby.watch", 75), ("room.quick_join", 150)] {
        let commands = commands_for(&stack, &mut cy, op, &filter, most).await;
        println!("{op}: {commands} commands");
        assert!(commands <= most, "{op} took {commands} commands");
    }
    assert_eq!(b.metric(LOADS).await, 1.0);
}

#[tokio::test]
async fn a_request_for_the_top_loads_only_the_top_and_paging_loads_the_rest() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    fill_bucket(&stack, &mut ana, 3000).await;

    assert_eq!(ids(&bo.list().await).len(), 20);
    RoomList::watch(node.user("cy").await).await.comes_to_equal_a_fresh_list().await;
    bo.quick_join(json!({})).await;
    bo.leave_room().await;
    let bytes_for_the_top = node.metric("lobbyd_mirror_bytes").await;

    let (mut seen, mut cursor) = (std::collections::HashSet::new(), Value::Null);
    for _ in 0..60 {
        let mut page = bo.ok("lobby.list", json!({"bucket": BUCKET, "limit": 50, "cursor": cursor})).await;
        seen.extend(ids(&page["rooms"]).into_iter().map(String::from));
        cursor = page["next"].take();
    }
    assert_eq!((seen.len(), cursor), (3000, Value::Null));
    assert!(node.metric("lobbyd_mirror_bytes").await > 5.0 * bytes_for_the_top);
    assert_eq!(node.metric(LOADS).await, 1.0);
}

#[tokio::test]
async fn a_mirror_of_only_the_top_notices_that_redis_has_lost_the_list() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    fill_bucket(&stack, &mut ana, 1000).await;
    assert_eq!(ids(&ana.list().await).len(), 20);

    stack.redis.run(&["DEL", &format!("lobbyd:{{b:{BUCKET}}}:rank")]).await;

    // Ana's own room may be back already.
    assert!(ids(&ana.list().await).len() <= 1);
}

#[tokio::test]
async fn a_seat_is_found_behind_thousands_of_rooms_with_a_password() {
    let stack = Stack::with(&[("rooms.hold_ms", "60000")]).await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut cy) = (node.user("ana").await, node.user("bo").await, node.user("cy").await);
    fill_bucket_with(&stack, &mut ana, 2000, json!({"password": "secret"})).await;
    let needle = create_needle(&mut bo).await;
    // The only open room near the top has its last seat held.
    let (mut di, mut ed) = (node.user("di").await, node.user("ed").await);
    let taken = di.create_room(json!({"capacity": 2})).await;
    assert_eq!(ed.hold_seat(json!({})).await, taken);

    assert_eq!(cy.hold_seat(json!({})).await, needle);
    assert_eq!(cy.quick_join(json!({})).await["id"], needle);
}

#[tokio::test]
async fn a_party_finds_seats_behind_thousands_of_rooms_or_teams_that_are_too_small() {
    for hay in [json!({}), json!({"capacity": 3, "teams": {"red": 1, "green": 1, "blue": 1}})] {
        let stack = Stack::with(&[("parties.enabled", "true")]).await;
        let node = stack.node().await;
        let (mut ana, mut bo, mut cy) = (node.user("ana").await, node.user("bo").await, node.user("cy").await);
        fill_bucket_with(&stack, &mut ana, 2000, hay).await;
        let needle = create_needle(&mut bo).await;
        let mut di = node.user("di").await;
        cy.lead(&mut [&mut di]).await;

        assert_eq!(cy.quick_join(json!({})).await["id"], needle);
    }
}

#[tokio::test]
async fn a_party_finds_the_seats_that_a_move_between_teams_has_freed() {
    let stack = Stack::with(&[("parties.enabled", "true")]).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let (mut cy, mut di) = (node.user("cy").await, node.user("di").await);
    let room = ana.create_room(json!({"capacity": 4, "teams": {"red": 2, "blue": 2}})).await;
    bo.join_room(&room).await;
    cy.lead(&mut [&mut di]).await;
    cy.refused("room.quick_join", json!({"bucket": BUCKET}), "not_found").await;

    let team = member(&ana.room().await, "ana")["team"].clone();
    bo.set_member(json!({"team": team})).await;

    assert_eq!(cy.list().await[0].get("team_seats"), None);
    assert_eq!(cy.quick_join(json!({})).await["id"], room);
}

#[tokio::test]
async fn a_search_sees_what_another_node_has_just_acknowledged() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, a.user("bo").await, b.user("cy").await);
    fill_bucket(&stack, &mut ana, 1000).await;
    let needle = create_needle(&mut bo).await;

    for round in 0..40 {
        if round % 10 == 5 {
            stack.redis.drop_subscribers().await;
        }
        bo.ok_with_retries("room.update", json!({"meta": {"round": round}})).await;

        assert_eq!(ids(&search(&mut cy, "lobby.list", &json!({"meta": {"round": round}})).await), [&needle]);
    }
    assert_eq!(b.metric(LOADS).await, 1.0);
}

#[tokio::test]
async fn filtered_pages_are_full_and_show_each_room_once() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut hosts) = (node.user("ana").await, node.users("host", 9).await);
    fill_bucket(&stack, &mut ana, 1000).await;
    let mut needles = Vec::new();
    for host in &mut hosts {
        needles.push(create_needle(host).await);
    }

    let (mut seen, mut cursor) = (Vec::new(), Value::Null);
    for _ in 0..3 {
        let query = json!({"bucket": BUCKET, "filter": {"name": "needle"}, "limit": 3, "cursor": cursor});
        let mut page = ana.ok("lobby.list", query).await;
        seen.extend(ids(&page["rooms"]).into_iter().map(String::from));
        cursor = page["next"].take();
    }

    seen.sort();
    needles.sort();
    assert_eq!((seen, cursor), (needles, Value::Null));
}

#[tokio::test]
async fn a_node_that_was_cut_off_catches_up_without_loading_the_bucket_again() {
    let stack = Stack::start().await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut ana, mut bo, mut cy) = (b.user("ana").await, b.user("bo").await, b.user("cy").await);
    fill_bucket(&stack, &mut ana, 1000).await;
    let first = create_needle(&mut bo).await;
    let mut list = RoomList::watch_with(a.user("di").await, json!({"bucket": BUCKET, "filter": {"min_free": 2}})).await;
    list.comes_to_show(&[&first]).await;

    link.refuse();
    a.becomes_unready().await;
    bo.leave_room().await;
    let second = create_needle(&mut cy).await;
    link.heal();

    list.comes_to_show(&[&second]).await;
    assert_eq!(a.metric(LOADS).await, 1.0);
}

#[tokio::test]
async fn changes_that_redis_loses_leave_the_mirror_without_a_new_load() {
    let mut stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut cy) = (node.user("ana").await, node.user("bo").await, node.user("cy").await);
    fill_bucket(&stack, &mut ana, 1000).await;
    let kept = create_needle(&mut bo).await;
    let query = json!({"bucket": BUCKET, "filter": {"name": "needle"}});
    let mut list = RoomList::watch_with(node.user("di").await, query).await;
    stack.redis.save().await;
    bo.update_room(json!({"name": "Pin"})).await;
    let lost = create_needle(&mut cy).await;
    list.comes_to_show(&[&lost]).await;

    stack.redis.crash();
    stack.redis.start_again().await;

    list.comes_to_show(&[&kept]).await;
    assert_eq!(node.metric(LOADS).await, 1.0);
}

#[tokio::test]
async fn a_player_who_keeps_making_costly_searches_waits_and_others_do_not() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut hog) = (node.user("ana").await, node.user("bo").await, node.user("hog").await);
    let meta = |value: Value| Value::Object((0..8).map(|key| (key.to_string(), value.clone())).collect());
    fill_bucket_with(&stack, &mut ana, 10_000, json!({"meta": meta(json!(1))})).await;
    // Every room meets the conditions, so the index is no help.
    let levels: Vec<_> = (1..=100).collect();
    let costly = json!({"bucket": BUCKET, "filter": {"min_free": 2, "meta": meta(json!({"in": levels}))}});
    search(&mut bo, "lobby.list", &json!({})).await;

    let mut refusal = Value::Null;
    eventually("the searches are refused", async || {
        refusal = hog.request("lobby.list", costly.clone()).await["error"].take();
        refusal.is_object()
    })
    .await;

    assert_eq!(refusal["code"], "rate_limited");
    assert!(refusal["retry_after_ms"].is_u64());
    bo.ok("lobby.list", costly).await;
}

#[tokio::test]
async fn mirrors_keep_to_their_memory_and_an_empty_bucket_gets_none() {
    let stack = Stack::with(&[("lobby.mirror_bytes", "2000000")]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.ok("lobby.list", json!({"bucket": "made-up"})).await;
    assert_eq!(node.metric(LOADS).await, 0.0);
    fill_bucket(&stack, &mut ana, 5000).await;

    assert_eq!(search(&mut ana, "lobby.list", &json!({"name": "needle"})).await, json!([]));

    assert_eq!(ids(&ana.list().await).len(), 20);
    assert!((1e6..=2e6).contains(&node.metric("lobbyd_mirror_bytes").await));
    assert!(node.metric(r#"lobbyd_mirror_syncs_total{outcome="truncated"}"#).await >= 1.0);
}
