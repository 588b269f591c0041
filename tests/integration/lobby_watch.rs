//! `lobby.watch`: a snapshot, then deltas.

use std::time::Instant;

use futures::future::join_all;

use crate::support::*;

#[tokio::test]
async fn a_watch_gives_its_reply_then_a_snapshot_then_deltas() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let room = ana.create_room(json!({})).await;

    let id = bo.post("lobby.watch", json!({"bucket": BUCKET})).await;
    assert_eq!(bo.next_frame().await["id"], id);
    let snapshot = bo.next_frame().await;
    assert_eq!((&snapshot["ev"], &snapshot["rooms"]), (&json!("lobby.snapshot"), &ana.list().await));

    ana.update_room(json!({"name": "Renamed"})).await;
    let delta = bo.expect_event("lobby.delta").await;
    assert_eq!((&delta["upsert"], &delta["remove"]), (&ana.list().await, &json!([])));

    ana.leave_room().await;
    let delta = bo.expect_event("lobby.delta").await;
    assert_eq!((&delta["upsert"], &delta["remove"]), (&json!([]), &json!([room])));
}

#[tokio::test]
async fn a_room_leaves_the_watch_while_full_private_or_locked() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut list = RoomList::watch(b.user("watcher").await).await;
    let (mut ana, mut bo) = (a.user("ana").await, a.user("bo").await);
    let room = ana.create_room(json!({"capacity": 2})).await;
    list.comes_to_show(&[&room]).await;

    bo.join_room(&room).await;
    list.comes_to_show(&[]).await;
    bo.leave_room().await;
    list.comes_to_show(&[&room]).await;

    for (hide, show) in [
        (json!({"visibility": "private"}), json!({"visibility": "public"})),
        (json!({"locked": true}), json!({"locked": false})),
        (json!({"capacity": 1}), json!({"capacity": 3})),
    ] {
        ana.update_room(hide).await;
        list.comes_to_show(&[]).await;
        ana.update_room(show).await;
        list.comes_to_show(&[&room]).await;
    }
}

#[tokio::test]
async fn rooms_are_pushed_out_of_the_window_and_move_back_up() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut top = RoomList::watch_with(node.user("watcher").await, json!({"bucket": BUCKET, "limit": 1})).await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let emptier = ana.create_room(json!({"capacity": 10})).await;
    top.comes_to_show(&[&emptier]).await;

    let fuller = bo.create_room(json!({"capacity": 2})).await;
    top.comes_to_show(&[&fuller]).await;

    bo.leave_room().await;
    top.comes_to_show(&[&emptier]).await;
}

#[tokio::test]
async fn snapshot_plus_deltas_equals_a_fresh_list_as_rooms_fill_turn_private_lock_and_close() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut lists = Vec::new();
    for (node, query) in [
        (&a, json!({"bucket": BUCKET})),
        (&b, json!({"bucket": BUCKET, "limit": 3})),
        (&b, json!({"bucket": BUCKET, "limit": 3, "filter": {"meta": {"map": 1}}})),
        (&b, json!({"bucket": BUCKET, "filter": {"min_free": 2}})),
    ] {
        lists.push(RoomList::watch_with(node.user("watcher").await, query).await);
    }
    let (mut hosts, mut guests) = (a.users("host", 18).await, b.users("guest", 18).await);

    for round in 0..6 {
        join_all(hosts.iter_mut().zip(&mut guests).enumerate().map(async |(n, (host, guest))| {
            host.request("room.leave", json!({})).await;
            guest.request("room.leave", json!({})).await;
            let room = host.create_room(json!({"capacity": 2 + n % 4, "meta": {"map": n % 2}})).await;
            match (n + round) % 6 {
                0 => drop(guest.join_room(&room).await),
                1 => drop(host.update_room(json!({"visibility": "private"})).await),
                2 => drop(host.update_room(json!({"locked": true})).await),
                3 => host.leave_room().await,
                4 => drop(host.update_room(json!({"meta": {"map": 1}})).await),
                _ => {}
            }
        }))
        .await;

        for list in &mut lists {
            assert_ne!(list.comes_to_equal_a_fresh_list().await, json!([]));
        }
    }
}

#[tokio::test]
async fn changes_within_a_tick_share_a_delta() {
    let stack = Stack::with(&[("lobby.tick_ms", "300")]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.create_room(json!({})).await;
    let mut list = RoomList::watch(node.user("watcher").await).await;

    let started = Instant::now();
    for name in numbered(0..50) {
        ana.update_room(json!({"name": name})).await;
    }

    let mut deltas = 1;
    while list.next_change().await["upsert"][0]["name"] != "49" {
        deltas += 1;
    }
    let ticks = started.elapsed().as_millis() / 300 + 2;
    assert!(deltas <= ticks, "{deltas} deltas in {ticks} ticks");
}

#[tokio::test]
async fn watching_again_replaces_the_watch_and_unwatching_ends_it() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let mut witness = RoomList::watch(node.user("witness").await).await;
    let unfiltered = RoomList::watch(node.user("watcher").await).await;
    let mut reefs =
        RoomList::watch_with(unfiltered.client, json!({"bucket": BUCKET, "filter": {"name": "reef"}})).await;

    let dunes = ana.create_room(json!({"name": "Dunes"})).await;
    witness.comes_to_show(&[&dunes]).await;
    let reef = bo.create_room(json!({"name": "Reef"})).await;
    assert_eq!(ids(&reefs.next_change().await["upsert"]), [&reef]);

    reefs.client.ok("lobby.unwatch", json!({"bucket": BUCKET})).await;
    witness.comes_to_show(&[&dunes, &reef]).await;
    bo.leave_room().await;
    witness.comes_to_show(&[&dunes]).await;
    reefs.client.expect_no_event("lobby.delta").await;
}
