//! The studio's `[[buckets]]` rules, against every way into a room.

use tempfile::NamedTempFile;

use crate::support::*;

const RULES: &str = r#"
[[buckets]]
name = "ranked:gold"
enter = { guests = false, min_rating = 1500, max_rating = 2000 }

[[buckets]]
name = "ranked:*"
max_capacity = 4
enter = { guests = false }

[[buckets]]
name = "*:beta"
enter = { groups = ["testers", "staff"] }
create = { groups = ["staff"] }

[[buckets]]
name = "official"
create = { players = false }

[[buckets]]
name = "casual"

[[buckets]]
name = "final"
max_capacity = 2
max_spectators = 10
late_join = false
"#;

async fn two_nodes_with_rules(stack: &Stack) -> (Node, Node) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, RULES).unwrap();
    let node = || stack.serve().config(file.path()).ready();
    tokio::join!(node(), node())
}

async fn cannot_create(client: &mut Client, bucket: &str, capacity: u64, code: &str) {
    let room = json!({"bucket": bucket, "name": "Mine", "capacity": capacity});
    client.refused("room.create", room.clone(), code).await;
    let fits_no_room = json!({"name": "no such room"});
    client.refused("room.quick_join", json!({"bucket": bucket, "filter": fits_no_room, "create": room}), code).await;
}

async fn cannot_enter(client: &mut Client, room: &Value) {
    let bucket = room["bucket"].as_str().unwrap();
    client.refused("room.join", json!({"room": room["id"]}), "forbidden").await;
    client.refused("room.join", json!({"code": room["code"]}), "forbidden").await;
    client.refused("room.quick_join", json!({"bucket": bucket}), "forbidden").await;
    client.refused("lobby.recommend", json!({"bucket": bucket, "hold": true}), "forbidden").await;
    cannot_create(client, bucket, 2, "forbidden").await;
}

#[tokio::test]
async fn only_buckets_that_a_rule_names_exist() {
    let stack = Stack::start().await;
    let (a, _b) = two_nodes_with_rules(&stack).await;
    let mut ana = a.user("ana").await;

    for bucket in ["homebrew", "Casual", "casual2", "unranked:gold"] {
        for op in ["lobby.list", "lobby.watch", "lobby.recommend", "room.quick_join"] {
            ana.refused(op, json!({"bucket": bucket}), "not_found").await;
        }
        cannot_create(&mut ana, bucket, 2, "not_found").await;
    }

    assert_eq!(stack.redis.keys("*homebrew*").await, [""; 0]);
    a.guest("Gil").await.create_room(json!({"bucket": "casual", "capacity": 100})).await;
}

#[tokio::test]
async fn a_rating_range_includes_its_ends_and_excludes_guests_and_the_unrated() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes_with_rules(&stack).await;
    let mut ana = a.user_with("ana", json!({"rating": 1500})).await;
    ana.create_room(json!({"capacity": 2})).await;
    let room = ana.room().await;

    cannot_enter(&mut b.guest("Gil").await, &room).await;
    for claims in [json!({}), json!({"rating": 1499.5}), json!({"rating": 2001})] {
        cannot_enter(&mut b.user_with("bo", claims).await, &room).await;
    }

    assert_eq!(ana.room().await, room);
    assert_eq!(b.user_with("cy", json!({"rating": 2000})).await.quick_join(json!({})).await["id"], room["id"]);
}

#[tokio::test]
async fn the_largest_capacity_holds_at_creation_and_afterwards() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes_with_rules(&stack).await;
    let (mut ana, mut other_tab) = (a.user("ana").await, b.user("ana").await);

    cannot_create(&mut ana, "ranked:silver", 5, "forbidden").await;
    ana.create_room(json!({"bucket": "ranked:silver", "capacity": 2})).await;

    other_tab.refused("room.update", json!({"capacity": 5, "bucket": "casual"}), "forbidden").await;
    assert_eq!(other_tab.update_room(json!({"capacity": 4})).await["capacity"], 4);
}

#[tokio::test]
async fn spectators_count_within_the_largest_capacity_unless_they_have_a_limit_and_late_joins_can_be_forbidden() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes_with_rules(&stack).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let duel = |bucket, fields| merged(json!({"bucket": bucket, "name": "Duel", "capacity": 2}), fields);

    ana.refused("room.create", duel("ranked:silver", json!({"spectators": 3})), "forbidden").await;
    ana.create_room(duel("ranked:silver", json!({"spectators": 2, "late_join": true}))).await;
    for change in [json!({"spectators": 3}), json!({"capacity": 3})] {
        ana.refused("room.update", change, "forbidden").await;
    }
    ana.update_room(json!({"capacity": 3, "spectators": 1})).await;

    let forbidden = [json!({"spectators": 11}), json!({"late_join": true})];
    for fields in forbidden.clone() {
        bo.refused("room.create", duel("final", fields), "forbidden").await;
    }
    bo.create_room(duel("final", json!({"spectators": 10}))).await;
    for change in forbidden {
        bo.refused("room.update", change, "forbidden").await;
    }
}

#[tokio::test]
async fn only_the_first_rule_that_matches_applies() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes_with_rules(&stack).await;

    a.user_with("ana", json!({"rating": 1800})).await.create_room(json!({"capacity": 10})).await;
    b.user("bo").await.create_room(json!({"bucket": "ranked:beta"})).await;
    cannot_create(&mut b.guest("Gil").await, "ranked:beta", 2, "forbidden").await;
}

#[tokio::test]
async fn creating_can_be_kept_to_fewer_than_may_enter() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes_with_rules(&stack).await;
    let mut staff = a.user_with("ana", json!({"groups": ["staff"]})).await;
    let mut tester = b.user_with("bo", json!({"groups": ["eu", "testers"]})).await;

    cannot_create(&mut staff, "official", 2, "forbidden").await;
    cannot_create(&mut tester, "maps:beta", 2, "forbidden").await;
    let room = staff.create_room(json!({"bucket": "maps:beta"})).await;

    cannot_enter(&mut b.user_with("cy", json!({"groups": ["eu"]})).await, &staff.room().await).await;
    let join_or_create = json!({"bucket": "maps:beta", "create": {"name": "Mine", "capacity": 2}});
    assert_eq!(tester.quick_join(join_or_create).await["id"], room);
}

#[tokio::test]
async fn a_quick_join_cannot_create_in_another_bucket_than_it_names() {
    let stack = Stack::start().await;
    let (a, _b) = two_nodes_with_rules(&stack).await;
    let mut gil = a.guest("Gil").await;

    let create = json!({"bucket": "ranked:gold", "name": "Mine", "capacity": 2});

    gil.refused("room.quick_join", json!({"bucket": "casual", "create": create}), "bad_request").await;
}

#[tokio::test]
async fn the_rules_follow_a_refreshed_token_even_past_a_held_seat() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes_with_rules(&stack).await;
    let mut ana = a.user_with("ana", json!({"rating": 1800})).await;
    let room = ana.create_room(json!({})).await;
    let mut bo = b.user_with("bo", json!({"rating": 1510})).await;
    let rated = |rating: u64| json!({"token": token_with("bo", json!({"rating": rating}))});
    assert_eq!(bo.hold_seat(json!({})).await, room);

    bo.ok("auth.refresh", rated(1490)).await;
    cannot_enter(&mut bo, &ana.room().await).await;
    cannot_enter(&mut a.resume(&bo).await, &ana.room().await).await;

    bo.ok("auth.refresh", rated(1505)).await;
    bo.join_room(&room).await;
}

#[tokio::test]
async fn a_guest_is_not_invited_to_a_room_that_keeps_guests_out() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes_with_rules(&stack).await;
    let (mut ana, guest) = (a.user("ana").await, b.guest("Gil").await);
    ana.create_room(json!({"bucket": "ranked:open", "capacity": 4})).await;

    let refusal = ana.refused("room.invite", json!({"user": guest.id()}), "forbidden").await;

    assert_eq!(refusal["reason"], "user_barred");
    ana.toward("room.invite", "bo").await;
}
