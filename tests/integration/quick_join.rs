//! Joining or creating in one step.

use std::collections::BTreeMap;

use futures::future::join_all;

use crate::support::*;

/// Has everybody call at once, and returns how many ended in each room.
async fn rush(crowd: &mut [Client], request: impl Fn(usize) -> Value) -> Vec<usize> {
    let rooms = join_all(crowd.iter_mut().enumerate().map(|(n, player)| player.quick_join(request(n)))).await;
    let mut seated = BTreeMap::<String, usize>::new();
    for room in &rooms {
        *seated.entry(room["id"].to_string()).or_default() += 1;
    }
    for (player, joined) in crowd.iter_mut().zip(&rooms) {
        let room = player.room().await;
        assert_eq!((&room["id"], &room["players"]), (&joined["id"], &json!(seated[&joined["id"].to_string()])));
    }
    seated.into_values().collect()
}

#[tokio::test]
async fn a_hundred_callers_at_once_end_in_twenty_five_full_rooms() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut crowd = a.users("near", 50).await;
    crowd.extend(b.users("far", 50).await);

    let sizes = rush(&mut crowd, |_| json!({"create": {"name": "Quick", "capacity": 4}})).await;

    assert_eq!(sizes, [4; 25]);
    assert_eq!(crowd[0].list().await, json!([]));
}

#[tokio::test]
async fn callers_with_different_filters_fill_only_rooms_that_suit_them() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut crowd = a.users("near", 24).await;
    crowd.extend(b.users("far", 24).await);
    let meta = |n: usize| json!({"map": n % 3});

    let request = |n| json!({"filter": {"meta": meta(n)}, "create": {"name": "Q", "capacity": 4, "meta": meta(n)}});
    assert_eq!(rush(&mut crowd, request).await, [4; 12]);

    for (n, player) in crowd.iter_mut().enumerate() {
        assert_eq!(player.room().await["meta"], meta(n));
    }
}

#[tokio::test]
async fn callers_with_their_own_rating_ranges_still_share_rooms() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut crowd = a.users("near", 20).await;
    crowd.extend(b.users("far", 20).await);

    let request = |n| {
        let create = json!({"name": "Quick", "capacity": 4, "meta": {"rating": 1500 + n}});
        json!({"filter": {"meta": {"rating": {"gte": 1400 + n, "lte": 1600 + n}}}, "create": create})
    };

    assert_eq!(rush(&mut crowd, request).await, [4; 10]);
}

#[tokio::test]
async fn twenty_five_parties_whose_ids_differ_in_the_last_of_64_bits_each_get_one_room() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut crowd = a.users("near", 50).await;
    crowd.extend(b.users("far", 50).await);
    let meta = |n: usize| json!({"party": 76561198012345600 + n as u64 % 25});

    let request = |n| json!({"filter": {"meta": meta(n)}, "create": {"name": "Q", "capacity": 4, "meta": meta(n)}});
    assert_eq!(rush(&mut crowd, request).await, [4; 25]);

    for (n, player) in crowd.iter_mut().enumerate() {
        assert_eq!(player.room().await["meta"], meta(n));
    }
}

/// The script matches a room that was made after the caller read the list, by the same rules as the list.
#[tokio::test]
async fn a_room_too_new_for_the_list_is_taken_exactly_when_the_list_would_have_shown_it() {
    let stack = Stack::start().await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let meta = json!({"level": 4, "mode": "ctf", "steam": 76561198012345678_u64, "rules": {"a": [1.5], "b": true}});
    let create = json!({"create": {"name": "Große Halle", "capacity": 4, "meta": meta}});

    for (filter, fits) in [
        (json!({"name": "GROSSE", "has_password": false, "min_free": 3}), true),
        (json!({"meta": {"level": 4.0, "mode": {"in": ["dm", "ctf"]}, "rules": {"b": true, "a": [1.5]}}}), true),
        (json!({"meta": {"level": {"gte": 3.5, "lte": 4}, "steam": 76561198012345678_u64}}), true),
        (json!({"name": "gr.sse"}), false),
        (json!({"min_free": 4}), false),
        (json!({"has_password": true}), false),
        (json!({"meta": {"level": "4"}}), false),
        (json!({"meta": {"level": {"in": []}}}), false),
        (json!({"meta": {"level": {"gte": 4.5}}}), false),
        (json!({"meta": {"mode": {"lte": 9}}}), false),
        (json!({"meta": {"absent": {"gte": 0}}}), false),
        (json!({"meta": {"steam": 76561198012345679_u64}}), false),
        (json!({"meta": {"steam": {"gte": 76561198012345679_u64}}}), false),
    ] {
        let query = json!({"bucket": BUCKET, "filter": filter});
        link.trap(Hold::Request, &["candidates"]);
        let request = ana.post("room.quick_join", query.clone()).await;
        link.trap_sprung().await;
        bo.quick_join(create.clone()).await;
        assert_eq!(bo.ok("lobby.list", query).await["rooms"] != json!([]), fits, "the list, with {filter}");

        link.heal();

        let reply = ana.reply(request).await;
        assert_eq!(reply["error"]["code"], if fits { Value::Null } else { json!("not_found") }, "{filter}");
        ana.request("room.leave", json!({})).await;
        bo.leave_room().await;
    }
}

#[tokio::test]
async fn the_fullest_room_that_fits_the_filter_is_taken() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut hosts, mut players) = (a.users("host", 3).await, b.users("player", 4).await);
    let snug = hosts[0].create_room(json!({"capacity": 3, "meta": {"map": "dunes"}})).await;
    let roomy = hosts[1].create_room(json!({"capacity": 20, "meta": {"map": "dunes"}})).await;
    let reef = hosts[2].create_room(json!({"capacity": 10, "meta": {"map": "reef"}})).await;

    let for_a_party = json!({"filter": {"meta": {"map": "dunes"}, "min_free": 3}});
    assert_eq!(players[0].quick_join(for_a_party).await["id"], roomy);
    assert_eq!(players[1].quick_join(json!({"filter": {"meta": {"map": "reef"}}})).await["id"], reef);
    assert_eq!(players[2].quick_join(json!({})).await["id"], snug);
    players[3].refused("room.quick_join", json!({"bucket": BUCKET, "filter": {"name": "Ice"}}), "not_found").await;
}

#[tokio::test]
async fn rooms_that_would_refuse_the_caller_are_passed_over() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut hosts, mut bo) = (a.users("host", 5).await, b.user("bo").await);
    hosts[0].create_room(json!({"password": "sesame"})).await;
    hosts[1].create_room(json!({"visibility": "private"})).await;
    hosts[2].create_room(json!({})).await;
    hosts[2].update_room(json!({"locked": true})).await;
    hosts[3].create_room(json!({})).await;
    hosts[3].ok("room.start", json!({"address": "192.0.2.1:7777"})).await;
    bo.join_room(&hosts[4].create_room(json!({})).await).await;
    hosts[4].ok("room.kick", json!({"user": "bo"})).await;

    bo.refused("room.quick_join", json!({"bucket": BUCKET}), "not_found").await;

    let own = bo.quick_join(json!({"create": {"name": "Mine", "capacity": 2}})).await;
    assert_eq!((&own["host"], &own["name"], &own["bucket"]), (&json!("bo"), &json!("Mine"), &json!(BUCKET)));
}

#[tokio::test]
async fn a_repeat_with_its_nonce_gives_the_same_seat_while_that_lasts() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut other_tab) = (a.user("ana").await, b.user("ana").await);
    let request = json!({"bucket": BUCKET, "create": {"name": "Quick", "capacity": 4}, "nonce": "play"});

    let (first, second) = tokio::join!(ana.quick_join(request.clone()), other_tab.quick_join(request.clone()));

    assert_eq!(first["id"], second["id"]);
    assert_eq!(ids(&ana.list().await), [&first["id"]]);
    ana.refused("room.quick_join", merged(request.clone(), json!({"nonce": "again"})), "already_in_room").await;
    ana.leave_room().await;
    other_tab.refused("room.quick_join", request, "conflict").await;
    assert_eq!(ana.list().await, json!([]));
}
