//! With every field at its limit, the server's messages keep to 60 KiB, which [`Client`] checks of each.

use futures::future::join_all;

use crate::support::*;

/// A JSON string of this many bytes.
fn filler(bytes: usize) -> String {
    "x".repeat(bytes - 2)
}

async fn longest_users(node: &Node, count: usize, id_bytes: usize) -> Vec<Client> {
    join_all(
        (0..count).map(async |n| node.user_with(&format!("{n:0id_bytes$}"), json!({"name": "🎲".repeat(32)})).await),
    )
    .await
}

fn largest_room() -> Value {
    let teams: serde_json::Map<_, _> = (0..25).map(|n| (format!("{n:016}"), json!(4))).collect();
    json!({"bucket": "b".repeat(64), "name": "🎲".repeat(64), "capacity": 100, "teams": teams,
        "meta": {"k": filler(506)}, "data": filler(2048)})
}

#[tokio::test]
async fn the_largest_room_fits_a_hello_beside_the_largest_ticket() {
    a_full_room_fits(100, 64, 256).await;
}

#[tokio::test]
async fn so_do_rooms_of_the_longest_ids_with_the_data_that_their_size_allows() {
    tokio::join!(a_full_room_fits(100, 255, 65), a_full_room_fits(70, 255, 256));
}

async fn a_full_room_fits(seats: usize, id_bytes: usize, data_bytes: usize) {
    let settings = &[("rooms.ticket_secret", "a-ticket-secret-of-at-least-32-bytes"), ("rooms.grace_ms", "600000")];
    let stack = Stack::with(settings).await;
    let node = stack.node().await;
    let mut players = longest_users(&node, seats, id_bytes).await;
    let teams: serde_json::Map<_, _> = (0..25).map(|n| (format!("{n:016}"), json!((seats + n) / 25))).collect();
    let room = players[0].create_room(merged(largest_room(), json!({"capacity": seats, "teams": teams}))).await;
    players[0].ok("room.start", json!({"address": "a".repeat(256)})).await;
    let ticket = players[0].expect_event("room.ticket").await;
    players[0].ok("room.finish", json!({})).await;

    // Each goes away once seated, or the node would send ten thousand such rooms.
    for player in &mut players {
        player.join_room(&room).await;
        player.set_member(json!({"data": filler(data_bytes)})).await;
        player.close().await;
    }

    let welcome = node.resume(&players[0]).await.welcome;
    assert_eq!(ids(&welcome["room"]["members"]).len(), seats);
    let reply = json!({"id": "i".repeat(64), "ok": merged(welcome, json!({"ticket": ticket}))}).to_string();
    assert!(reply.len() <= 60 * 1024, "{} bytes", reply.len());
}

#[tokio::test]
async fn the_largest_party_fits_with_all_the_roles_and_latency_that_its_size_allows() {
    let stack = Stack::with(&[("parties.enabled", "true")]).await;
    let (usual, large) = tokio::join!(stack.node(), stack.serve().set("parties.max_size", "100").ready());
    let roles: Vec<_> = (0..8).map(|n| format!("{n:016}")).collect();
    let latency: serde_json::Map<_, _> = (0..32).map(|n| (format!("{n:032}"), json!(60_000))).collect();
    let mut ana = usual.user("ana").await;
    ana.lead(&mut []).await;
    ana.ok("party.set_member", json!({"roles": roles, "latency": latency})).await;

    let mut members = longest_users(&large, 100, 255).await;
    members[0].lead(&mut []).await;
    let code = members[0].ok("party.update", json!({"code": true})).await["party"]["code"].take();
    members[0].refused("party.set_member", json!({"roles": roles[..6]}), "too_large").await;
    let most = json!({"roles": ([&roles[..5], &["x".repeat(13)][..]].concat())});
    assert_eq!(most.to_string().len(), 122);
    for member in &mut members {
        member.ok("party.join", json!({"code": code})).await;
        member.ok("party.set_member", most.clone()).await;
        member.close().await;
    }

    assert_eq!(ids(&large.resume(&members[0]).await.welcome["party"]["members"]).len(), 100);
}

#[tokio::test]
async fn fifty_of_the_largest_listings_fit_a_page_and_a_snapshot() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut hosts = longest_users(&node, 50, 64).await;
    join_all(hosts.iter_mut().map(|host| host.create_room(largest_room()))).await;

    let query = json!({"bucket": largest_room()["bucket"], "limit": 50});
    let mut list = RoomList::watch_with(node.user("ana").await, query).await;

    assert_eq!(ids(&list.comes_to_equal_a_fresh_list().await).len(), 50);
}

#[tokio::test]
async fn a_list_of_hosts_with_the_longest_ids_ends_early_and_goes_on_in_the_next_page() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let query = json!({"bucket": largest_room()["bucket"], "limit": 50});
    let mut list = RoomList::watch_with(node.user("ana").await, query.clone()).await;
    let mut hosts = longest_users(&node, 50, 255).await;

    join_all(hosts.iter_mut().map(|host| host.create_room(largest_room()))).await;

    assert!((40..50).contains(&ids(&list.comes_to_equal_a_fresh_list().await).len()));
    assert!((40..50).contains(&ids(&list.client.ok("lobby.recommend", query.clone()).await["rooms"]).len()));
    assert_eq!(ids(&list.client.all_pages("lobby.list", query, "rooms").await).len(), 50);
}

#[tokio::test]
async fn a_board_whose_whole_top_of_the_longest_ids_is_replaced_in_one_tick_fits() {
    let stack = Stack::with(&[("api.key", API_KEY), ("boards.best.keep", "best"), ("lobby.tick_ms", "3000")]).await;
    let node = stack.node().await;
    let submit = async |n: u64| {
        let entry = json!({"user": format!("{n:0255}"), "name": "🎲".repeat(32), "guild": "g".repeat(64), "score": n});
        node.api("POST /boards/best/scores", entry).await.ok();
    };
    join_all((0..100).map(&submit)).await;
    let mut top = TopList::watch(node.user("ana").await, json!({"board": "best", "limit": 100})).await;

    join_all((100..200).map(&submit)).await;

    assert_eq!(top.comes_to_equal_a_fresh_top().await.len(), 100);
}

#[tokio::test]
async fn a_long_id_leaves_less_for_data_only_in_a_room_of_over_70() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut host = longest_users(&node, 1, 255).await.remove(0);
    host.create_room(json!({"capacity": 70})).await;
    host.set_member(json!({"data": filler(256)})).await;

    host.refused("room.update", json!({"capacity": 71}), "conflict").await;
    host.refused("room.update", json!({"spectators": 1}), "conflict").await;
    host.set_member(json!({"data": filler(65)})).await;
    host.update_room(json!({"capacity": 71})).await;

    host.refused("room.set_member", json!({"data": filler(66)}), "too_large").await;
    host.update_room(json!({"capacity": 1, "spectators": 70})).await;
    host.refused("room.set_member", json!({"data": filler(66)}), "too_large").await;
}

#[tokio::test]
async fn all_the_friend_requests_that_fit_are_shown() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut star, mut others) = (node.user("star").await, longest_users(&node, 200, 255).await);
    let (fans, idols) = others.split_at_mut(100);
    for (fan, idol) in fans.iter_mut().zip(idols) {
        tokio::join!(fan.toward("friend.request", "star"), star.toward("friend.request", idol.id()));
    }

    let shown = ids(&star.ok("friend.requests", json!({})).await["incoming"]).len();
    for fan in &fans[..100 - shown] {
        star.toward("friend.decline", fan.id()).await;
    }

    assert!(shown >= 70, "{shown}");
    assert_eq!(ids(&star.ok("friend.requests", json!({})).await["incoming"]), ids_of(&fans[100 - shown..]));
}

#[tokio::test]
async fn ids_of_255_bytes_work_in_sessions_whispers_cursors_and_the_api() {
    let stack = Stack::with(&[("api.key", API_KEY), ("boards.best.keep", "best")]).await;
    let node = stack.node().await;
    let users = longest_users(&node, 2, 255).await;
    let (mut ana, mut bo) = (node.resume(&users[0]).await, node.resume(&users[1]).await);
    let (mut mia, both) = (node.moderator("mod").await, ids_of(&users));
    assert_eq!([ana.id(), bo.id()], both[..]);

    let channel = ana.dm(bo.id()).await;
    bo.join(&channel).await;
    ana.send(&channel, "psst").await;
    bo.expect_text(&channel, "psst").await;
    assert_eq!(bo.conversations().await[0]["channel"], channel);
    for user in &both {
        node.api(&format!("PUT /users/{user}/friends/mod"), json!({})).await.ok();
        node.score("best", user, 1).await;
        mia.ok("mod.mute", json!({"user": user, "channel": channel})).await;
    }

    assert_eq!(ids(&mia.all_pages("friend.list", json!({"limit": 1}), "friends").await), both);
    for (op, list) in [("mod.mutes", "sanctions"), ("board.top", "entries")] {
        let fields = if op == "board.top" { json!({"board": "best", "limit": 1}) } else { json!({"limit": 1}) };
        assert_eq!(mia.all_pages(op, fields, list).await.as_array().unwrap().len(), 2, "{op}");
    }
    assert_eq!(node.api_get(&format!("/users/{}/export", both[0])).await["messages"][0]["text"], "psst");
    node.api(&format!("DELETE /users/{}", both[0]), json!({})).await.ok();
    ana.expect_close(4501).await;
}

#[tokio::test]
async fn the_largest_inventory_and_the_longest_calendar_fit() {
    const MOST: u64 = (1 << 53) - 1;
    let names = Vec::from_iter((0..1000).map(|n| format!("{n:032}")));
    let reward =
        format!("{{ {} }},", Vec::from_iter(names[..16].iter().map(|name| format!("{name} = {MOST}"))).join(","));
    let items = String::from_iter(names.iter().map(|name| format!("items.{name}.tradable = true\n")));
    let settings = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&settings, format!("{items}checkins.daily.rewards = [{}]", reward.repeat(62))).unwrap();
    let stack = Stack::with_database(Engine::Sqlite, &[("api.key", API_KEY)]).await;
    let node = stack.serve().config(settings.path()).ready().await;
    let mut ana = node.user("ana").await;

    for some in names.chunks(100) {
        let add = Value::from_iter(some.iter().map(|name| (name, MOST)));
        node.api("POST /users/ana/items", json!({"add": add})).await.ok();
    }

    assert_eq!(ana.ok("item.list", json!({})).await["items"].as_object().unwrap().len(), 1000);
    assert_eq!(ana.ok("checkin.calendar", json!({"checkin": "daily"})).await["rewards"].as_array().unwrap().len(), 62);
}

fn ids_of(clients: &[Client]) -> Vec<&str> {
    clients.iter().map(Client::id).collect()
}
