//! The host of a relayed match is replaced long before any lease runs out. Leases keep their default length here,
//! which is more than a test waits.

use std::time::Duration;

use crate::support::*;

/// The first player hosts, and the others join in order.
async fn relayed_match(players: &mut [&mut Client]) -> String {
    let (host, guests) = players.split_first_mut().unwrap();
    let room = host.create_room_with(guests, json!({"spectators": 1, "late_join": true})).await;
    for guest in guests {
        guest.set_member(json!({"ready": true})).await;
    }
    host.ok("room.start", json!({"relay": true})).await;
    room
}

async fn next_host(client: &mut Client, present: &str) -> Value {
    client.expect_room("another host", |room| room["host"] != present).await["host"].take()
}

/// How long ago each node last reported, by Redis's clock.
async fn report_ages_ms(redis: &Redis) -> Vec<u64> {
    const AGES: &str = "local now, ages = redis.call('TIME'), {} \
        for _, node in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do \
        ages[#ages + 1] = now[1] * 1000 + now[2] / 1000 - redis.call('ZSCORE', KEYS[1], node) end return ages";
    redis.query(&["EVAL", AGES, "1", &format!("lobbyd:{{b:{BUCKET}}}:relay:nodes")]).await
}

#[tokio::test]
async fn a_host_who_closes_falls_silent_or_loses_their_node_is_replaced_by_somebody_who_is_there() {
    let stack = Stack::start().await;
    let (a, mut b) = stack.two_nodes().await;
    let network = Proxy::start(a.address).await;
    let far = Endpoint { address: network.address() };
    let (mut ana, mut bo, mut cy) = (b.user("ana").await, b.user("bo").await, a.user("cy").await);
    let (mut di, mut ed, mut flo) = (far.user("di").await, far.user("ed").await, a.user("flo").await);
    let (mut gus, mut hal) = (a.user("gus").await, a.user("hal").await);
    let (mut ivy, mut jo) = (b.user("ivy").await, a.user("jo").await);
    relayed_match(&mut [&mut ana, &mut bo, &mut cy]).await;
    relayed_match(&mut [&mut di, &mut ed, &mut flo]).await;
    let (watched, mut spectator) = (relayed_match(&mut [&mut gus]).await, a.user("kit").await);
    spectator.ok("room.join", json!({"room": watched, "spectate": true})).await;
    hal.join_room(&watched).await;
    relayed_match(&mut [&mut ivy, &mut jo]).await;
    let _ivys_other_device = a.user("ivy").await;

    b.kill();
    network.stall();
    gus.close().await;

    assert_eq!(next_host(&mut cy, "ana").await, "cy");
    assert_eq!(next_host(&mut hal, "gus").await, "hal");
    flo.expect_room("Flo to host", |room| room["host"] == "flo").await;
    assert_eq!(jo.room().await["host"], "ivy");
    network.heal();
    let room = di.expect_room("the news, on the same socket", |room| room["host"] == "flo").await;
    assert_eq!((&room["state"], of_members(&room, "connected")), (&json!("playing"), json!([true, true, true])));
    assert_eq!(cy.ok("room.finish", json!({})).await["room"]["state"], "waiting");
}

#[tokio::test]
async fn after_an_outage_of_redis_the_hosts_node_gets_time_to_report_again() {
    let stack = Stack::start().await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.paused_node());
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    relayed_match(&mut [&mut ana, &mut bo]).await;
    let ages = async || report_ages_ms(&stack.redis).await;
    b.advance_until("both nodes report", async || ages().await.len() == 2).await;

    // Bo's node reports nothing while its clock stands still.
    link.refuse();
    eventually("both look dead", async || ages().await.iter().all(|age| *age > 3000)).await;
    b.advance(Duration::from_secs(3)).await;

    assert_eq!(stack.redis.keys("*:relay:due").await, [""; 0], "the host's grace time has not begun");
    assert_eq!(bo.room().await["host"], "ana");
}
