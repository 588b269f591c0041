//! With every field at its limit, the server's messages keep to 60 KiB, which [`Client`] checks of each.

use futures::future::join_all;

use crate::support::*;

/// A JSON string of this many bytes.
fn filler(bytes: usize) -> String {
    "x".repeat(bytes - 2)
}

async fn longest_users(node: &Node, count: usize) -> Vec<Client> {
    join_all((0..count).map(async |n| node.user_with(&format!("{n:064}"), json!({"name": "🎲".repeat(32)})).await))
        .await
}

fn largest_room() -> Value {
    let teams: serde_json::Map<_, _> = (0..25).map(|n| (format!("{n:016}"), json!(4))).collect();
    json!({"bucket": "b".repeat(64), "name": "🎲".repeat(64), "capacity": 100, "teams": teams,
        "meta": {"k": filler(506)}, "data": filler(2048)})
}

#[tokio::test]
async fn the_largest_room_fits_a_hello_beside_the_largest_ticket() {
    let settings = &[("rooms.ticket_secret", "a-ticket-secret-of-at-least-32-bytes"), ("rooms.grace_ms", "600000")];
    let stack = Stack::with(settings).await;
    let node = stack.node().await;
    let mut players = longest_users(&node, 100).await;
    let room = players[0].create_room(largest_room()).await;
    players[0].ok("room.start", json!({"address": "a".repeat(256)})).await;
    let ticket = players[0].expect_event("room.ticket").await;
    players[0].ok("room.finish", json!({})).await;

    // Each goes away once seated, or the node would send ten thousand such rooms.
    for player in &mut players {
        player.join_room(&room).await;
        player.set_member(json!({"data": filler(256)})).await;
        player.close().await;
    }

    let welcome = node.resume(&players[0]).await.welcome;
    assert_eq!(ids(&welcome["room"]["members"]).len(), 100);
    let reply = json!({"id": "i".repeat(64), "ok": merged(welcome, json!({"ticket": ticket}))}).to_string();
    assert!(reply.len() <= 60 * 1024, "{} bytes", reply.len());
}

#[tokio::test]
async fn fifty_of_the_largest_listings_fit_a_page_and_a_snapshot() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut hosts = longest_users(&node, 50).await;
    join_all(hosts.iter_mut().map(|host| host.create_room(largest_room()))).await;

    let query = json!({"bucket": largest_room()["bucket"], "limit": 50});
    let mut list = RoomList::watch_with(node.user("ana").await, query).await;

    assert_eq!(ids(&list.comes_to_equal_a_fresh_list().await).len(), 50);
}
