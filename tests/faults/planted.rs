//! The checker must catch each kind of broken promise. They are planted in a proxy, in Redis or in SQL, never in lobbyd.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;
use tokio::time::sleep;

use crate::check::Violation::{self, *};
use crate::record::{Weather, now};
use crate::run::Run;
use crate::support::{Engine, Topology};

async fn playing(name: &str) -> Run {
    let run = Run::start(Topology::Single, None, 1, &format!("planted-{name}")).await;
    run.play_on().await;
    run
}

async fn with_database(name: &str) -> Run {
    Run::start(Topology::Single, Some(Engine::Postgres), 1, &format!("planted-{name}")).await
}

async fn expect_caught(run: Run, expected: &[Violation]) {
    expect_caught_in(&Weather::default(), run, expected).await;
}

async fn expect_caught_in(weather: &Weather, mut run: Run, expected: &[Violation]) {
    run.audit(weather).await;
    let report = run.finish();
    for violation in expected {
        assert!(report.violations.contains_key(violation), "{violation:?} went unnoticed:\n{report}");
    }
}

/// Clients ignore an event that they do not know, so misspelling one loses it.
fn lose(run: &Run, event: &str) {
    run.links.iter().for_each(|links| links.from_clients.garble(event));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn messages_that_a_proxy_loses_are_caught() {
    let mut run = playing("messages").await;

    lose(&run, "chat.message");
    run.play_on().await;
    run.links.iter().for_each(|links| links.from_clients.heal());
    run.play_on().await;
    lose(&run, "chat.message");
    run.play_on().await;
    run.fall_still().await;

    expect_caught(run, &[BrokenOrder, NeverDelivered]).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn inbox_items_and_news_of_whispers_that_a_proxy_loses_are_caught() {
    let mut run = playing("whispers").await;

    for event in ["inbox.item", "inbox.item", "inbox.item", "inbox.item", "dm.update"] {
        lose(&run, event);
        run.play_on().await;
    }
    run.fall_still().await;

    expect_caught(run, &[AcknowledgedButLost, WrongUnread]).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn history_and_jobs_that_vanish_with_no_fault_to_excuse_it_are_caught() {
    let mut run = playing("history").await;

    run.stack.redis.run(&["FLUSHALL"]).await;
    run.fall_still().await;

    expect_caught(run, &[AcknowledgedButLost, NeedlessGap, JobNeverRan]).await;
}

/// Whether there are two rooms, and more players in all than the smallest has seats.
async fn can_overfill_a_room(run: &Run) -> bool {
    let (redis, mut players, mut capacities) = (&run.stack.redis, 0, Vec::new());
    for key in redis.keys("*:room:*").await {
        let stored: Option<String> = redis.query(&["HGET", &key, "room"]).await;
        let group: Value = serde_json::from_str(&stored.unwrap_or_default()).unwrap_or_default();
        // Parties and queue entries have no state.
        if group["state"].is_string() && group["players"] != 0 {
            players += group["players"].as_u64().unwrap();
            capacities.push(group["capacity"].as_u64().unwrap());
        }
    }
    capacities.len() >= 2 && capacities.iter().any(|&capacity| capacity < players)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn seats_that_are_copied_into_every_room_are_caught() {
    let mut run = playing("seats").await;
    run.fall_still().await;
    // Which rooms remain is up to chance.
    while !can_overfill_a_room(&run).await {
        run.resume();
        run.play_on().await;
        run.fall_still().await;
    }

    let (redis, mut seats, mut roster) = (&run.stack.redis, Vec::new(), String::new());
    let rooms = redis.keys("*:room:*").await;
    for room in &rooms {
        let fields: HashMap<String, String> = redis.query(&["HGETALL", room]).await;
        roster += fields.get("roster").map_or("", String::as_str);
        seats.extend(fields.into_iter().filter(|(field, _)| field.starts_with("member:")));
    }
    for room in &rooms {
        let seats = seats.iter().flat_map(|(field, seat)| [field.as_str(), seat]);
        redis.run(&["HSET", room, "roster", &roster].into_iter().chain(seats).collect::<Vec<_>>()).await;
    }

    expect_caught(run, &[OverCapacity, InTwoRooms]).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn deltas_that_a_proxy_loses_are_caught() {
    let mut run = playing("deltas").await;

    lose(&run, "lobby.delta");
    run.play_on().await;
    run.fall_still().await;

    expect_caught(run, &[StaleList]).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn presence_updates_that_a_proxy_loses_are_caught() {
    let mut run = playing("presence").await;

    lose(&run, "presence.update");
    run.fall_still().await;

    expect_caught(run, &[WrongPresence]).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn old_data_that_a_wipe_loses_because_sql_lacks_it_is_caught() {
    let mut run = with_database("rows").await;
    run.fall_still().await;

    let tables = ["cards", "relations", "sanctions", "saves", "erasures", "revocations"];
    let deletions = tables.map(|table| format!("DELETE FROM {table};")).concat();
    run.stack.database().run(&format!("{deletions} UPDATE scores SET score = score + 1000")).await;
    run.stack.database().run("DELETE FROM ledger WHERE number = 1").await;
    run.stack.redis.run(&["FLUSHALL"]).await;
    let weather = Weather { losses: vec![0..=now()], ..Weather::default() };
    run.fall_still().await;

    let lasting = [EmptyRead, WrongValue, BannedUserLetIn, SaveLost, ErasureUndone, LinkLost];
    expect_caught_in(&weather, run, &[&lasting[..], &[GrantLost, LedgerUnbalanced]].concat()).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_halt_that_is_blamed_on_the_database_lost_item_updates_and_rows_that_change_are_caught() {
    let mut run = with_database("halt").await;
    let began = now();

    lose(&run, "item.update");
    run.links[0].to_redis.refuse();
    run.hosts[0].node.becomes_unready().await;
    // The length of the fault. Players who are on that node cannot play on until it ends.
    sleep(Duration::from_secs(3)).await;
    run.links[0].to_redis.heal();
    let weather = Weather { database_away: vec![began..=now()], cleared: now(), ..Weather::default() };
    run.fall_still().await;
    run.stack.database().run("UPDATE saves SET version = version + 1; UPDATE scores SET score = score + 1").await;
    let copy = "SELECT user_id, 1000, item, gained, spent, entry_id, source, reason, created_at FROM ledger";
    run.stack.database().run(&format!("INSERT INTO ledger {copy} WHERE number = 1")).await;

    expect_caught_in(&weather, run, &[PlayStopped, NotReady, SaveDoubled, SqlDiffers, GrantDoubled, StaleItems]).await;
}
