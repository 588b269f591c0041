//! How soon a node makes up for a publish that never reached it, by the node's own clock.
//!
//! Each change comes just after the feed has started, which is the longest time before its next check.

use std::time::Duration;

use crate::support::*;

const SETTINGS: &[(&str, &str)] = &[("api.key", API_KEY), ("boards.best.keep", "best")];
/// For a room list, and a leaderboard that is not of a pattern.
const A_SECOND: Duration = Duration::from_secs(1);
/// For everything else that a node follows.
const THREE_SECONDS: Duration = Duration::from_secs(3);

/// Makes `change` elsewhere, and keeps its publishes and all later ones from `node`.
async fn unheard_by<T>(node: &PausedNode, change: impl Future<Output = T>) -> T {
    node.settle().await;
    node.link.lose_publishes();
    let outcome = change.await;
    node.link.has_lost_a_publish().await;
    node.settle().await;
    outcome
}

#[tokio::test]
async fn the_last_chat_message_arrives_within_three_seconds() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_paused_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.join(WORLD).await;

    unheard_by(&b, ana.send(WORLD, "last")).await;
    bo.expect_no_event("chat.message").await;

    b.advance(THREE_SECONDS).await;
    bo.expect_text(WORLD, "last").await;
}

#[tokio::test]
async fn quiet_channels_need_no_script_and_only_those_that_missed_a_message_are_read() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_paused_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let channels = Vec::from_iter((0..18).map(|n| format!("public:{n}")));
    for channel in &channels {
        bo.join(channel).await;
    }
    b.settle().await;
    let checks = async || b.metric(r#"lobbyd_script_latency_seconds_count{script="delivery/head_log"}"#).await;
    let before = checks().await;

    b.advance(THREE_SECONDS).await;
    assert_eq!(checks().await, before);

    for channel in channels.iter().step_by(6) {
        unheard_by(&b, ana.send(channel, "last")).await;
    }
    b.advance(THREE_SECONDS).await;
    for channel in channels.iter().step_by(6) {
        bo.expect_text(channel, "last").await;
    }
    assert!(checks().await <= before + 3.0);
}

#[tokio::test]
async fn a_room_list_is_right_within_a_second() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_paused_nodes().await;
    let (mut ana, mut list) = (a.user("ana").await, RoomList::watch(b.user("bo").await).await);

    let room = unheard_by(&b, ana.create_room_with(&mut [], json!({}))).await;
    list.client.expect_no_event("lobby.delta").await;

    b.advance(A_SECOND).await;
    list.comes_to_show(&[&room]).await;
}

#[tokio::test]
async fn a_leaderboard_is_right_within_a_second() {
    let stack = Stack::with(SETTINGS).await;
    let (a, b) = stack.two_paused_nodes().await;
    let mut top = TopList::watch(b.user("bo").await, json!({"board": "best"})).await;
    // Subscribing makes the feed read the board at its next tick, which would find the score by chance.
    b.advance(Duration::from_millis(400)).await;

    unheard_by(&b, a.score("best", "ana", 7)).await;
    top.client.expect_no_event("board.delta").await;

    b.advance(A_SECOND).await;
    assert_eq!(top.next_change().await["upsert"][0]["score"], 7);
}

#[tokio::test]
async fn a_patterns_board_is_right_within_three_seconds_and_takes_no_script_meanwhile() {
    let (stack, file) = (Stack::with(SETTINGS).await, tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "[boards.'song@*']").unwrap();
    let paused = || stack.paused(stack.serve().config(file.path()));
    let (a, b) = tokio::join!(paused(), paused());
    let mut top = TopList::watch(b.user("bo").await, json!({"board": "song@a"})).await;
    b.advance(A_SECOND).await;
    let reads = async || b.metric(r#"lobbyd_script_latency_seconds_count{script="boards/page"}"#).await;
    let before = reads().await;
    b.advance(THREE_SECONDS).await;
    assert_eq!(reads().await, before);

    unheard_by(&b, a.score("song@a", "ana", 7)).await;
    b.advance(THREE_SECONDS).await;
    assert_eq!(top.next_change().await["upsert"][0]["score"], 7);
}

#[tokio::test]
async fn a_rooms_state_arrives_within_three_seconds() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_paused_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.create_room_with(&mut [&mut bo], json!({})).await;

    unheard_by(&b, ana.update_room(json!({"name": "Reef"}))).await;
    assert!(bo.events_so_far("room.state").await.iter().all(|state| state["room"]["name"] != "Reef"));

    b.advance(THREE_SECONDS).await;
    bo.expect_room("the new name", |room| room["name"] == "Reef").await;
}

#[tokio::test]
async fn the_reason_why_an_entry_ended_arrives_within_three_seconds_or_with_a_read_of_the_seat() {
    let stack = Stack::with(&[("queues.trio.teams.all", "3")]).await;
    let (a, b) = stack.two_paused_nodes().await;
    for user in ["waits", "reads"] {
        let (mut phone, mut desktop) = (a.user(user).await, b.user(user).await);
        desktop.ok_with_retries("queue.join", json!({"queue": "trio"})).await;

        unheard_by(&b, phone.ok("queue.leave", json!({"queue": "trio"}))).await;
        desktop.expect_no_event("queue.left").await;

        if user == "waits" {
            b.advance(THREE_SECONDS).await;
        } else {
            desktop.room().await;
        }
        desktop.expect_dequeued("left").await;
        b.link.heal();
    }
}

#[tokio::test]
async fn a_change_of_presence_arrives_within_three_seconds() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_paused_nodes().await;
    let mut bo = b.user("bo").await;
    bo.watch_users(&["ana"]).await;

    let _ana = unheard_by(&b, a.user("ana")).await;
    bo.expect_no_event("presence.update").await;

    b.advance(THREE_SECONDS).await;
    bo.expect_presence("ana", true).await;
}

#[tokio::test]
async fn an_inbox_item_arrives_within_three_seconds() {
    let stack = Stack::with(SETTINGS).await;
    let (a, b) = stack.two_paused_nodes().await;
    let mut bo = b.user("bo").await;
    bo.inbox(0).await;

    unheard_by(&b, a.api("POST /users/bo/inbox", json!({"text": "A gift"}))).await.ok();
    bo.expect_no_event("inbox.item").await;

    b.advance(THREE_SECONDS).await;
    assert_eq!(bo.expect_event("inbox.item").await["text"], "A gift");
}

#[tokio::test]
async fn an_inbox_items_removal_arrives_within_three_seconds() {
    let stack = Stack::with(SETTINGS).await;
    let (a, b) = stack.two_paused_nodes().await;
    a.api("POST /users/bo/inbox", json!({"text": "A gift"})).await.ok();
    let (mut phone, mut desktop) = (a.user("bo").await, b.user("bo").await);
    let cursor = desktop.inbox(1).await[0]["cursor"].take();

    unheard_by(&b, phone.ok("inbox.ack", json!({"cursor": cursor}))).await;
    desktop.expect_no_event("inbox.removed").await;

    b.advance(THREE_SECONDS).await;
    assert_eq!(desktop.expect_event("inbox.removed").await["cursor"], cursor);
}

#[tokio::test]
async fn a_mute_takes_effect_within_five_seconds() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_paused_nodes().await;
    let (mut mo, mut bo) = (a.moderator("mo").await, b.user("bo").await);

    unheard_by(&b, mo.toward("mod.mute", "bo")).await;
    bo.send(WORLD, "not yet").await;

    b.advance(Duration::from_secs(5)).await;
    bo.sends_come_to_give(WORLD, Some("forbidden")).await;
}

#[tokio::test]
async fn a_block_takes_effect_within_five_seconds() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_paused_nodes().await;
    let (mut ana, mut cy) = (a.user("ana").await, a.user("cy").await);
    let (mut phone, mut desktop) = (a.user("bo").await, b.user("bo").await);
    desktop.join(WORLD).await;

    unheard_by(&b, phone.toward("user.block", "ana")).await;
    b.advance(Duration::from_secs(5)).await;

    b.link.heal();
    ana.send(WORLD, "from Ana").await;
    cy.send(WORLD, "from Cy").await;
    let first_text = desktop.expect("a message with text", |frame| frame["text"].is_string()).await;
    assert_eq!(first_text["text"], "from Cy");
}

#[tokio::test]
async fn events_are_at_most_five_seconds_late_when_the_links_to_redis_go_silent() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_paused_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.join(WORLD).await;
    b.settle().await;

    b.link.silence();
    ana.send(WORLD, "late").await;
    bo.expect_no_event("chat.message").await;

    b.advance(Duration::from_secs(5)).await;
    bo.expect_text(WORLD, "late").await;
}
