//! What goes on while the database is away, and what comes back after Redis has lost it.

use super::{game::*, roster::Roster};
use crate::support::*;

const POINTS: &str = "/boards/points/guilds";

#[tokio::test]
async fn chat_rooms_scores_and_presence_go_on_while_the_database_is_away() {
    let stack = game(Engine::Postgres).await;
    let node = stack.node().await;
    let [mut ana, mut bo] = players(&node, ["ana", "bo"]).await;
    let owls = found(&mut ana, "Owls", &mut [&mut bo]).await;
    let (channel, mut ana) = (format!("guild:{owls}"), Roster::watch(ana).await);

    stack.database().postgres().kill();

    let kick = ana.client.post("guild.kick", json!({"user": "bo", "nonce": "n"})).await;
    let mut second_device = node.user("bo").await;
    second_device.join(&channel).await;
    bo.send(&channel, "Still here").await;
    second_device.expect_text(&channel, "Still here").await;
    ana.shows("bo", "room", bo.create_room(json!({"guild": owls})).await).await;
    node.score("points", "bo", 7).await;
    assert_eq!(rows(&node.api_get(&format!("/boards/points/scores?guild={owls}")).await), ["1 bo 7"]);
    assert_eq!(ana.client.reply(kick).await["error"]["code"], "unavailable");

    stack.database().postgres().start().await;
    ana.client.ok_with_retries("guild.kick", json!({"user": "bo", "nonce": "n"})).await;
    second_device.expect_event("chat.left").await;
    standings_become(&node, POINTS, &[]).await;
}

on_both_engines!(a_redis_that_has_lost_data_gets_guilds_back);

async fn a_redis_that_has_lost_data_gets_guilds_back(engine: Engine) {
    let mut stack = game(engine).await;
    let node = stack.node().await;
    let [mut ana, mut bo, mut cy, mut di] = players(&node, ["ana", "bo", "cy", "di"]).await;
    let owls = found(&mut ana, "Owls", &mut [&mut bo, &mut cy]).await;
    for (user, score) in [("ana", 1), ("bo", 2), ("cy", 4), ("di", 8)] {
        node.score("points", user, score).await;
    }
    stack.database().comes_to_have(0, "outbox").await;
    stack.take_snapshot().await;
    let channel = format!("guild:{owls}");
    ana.toward("guild.kick", "bo").await;
    ana.ok("mod.mute", json!({"channel": channel, "user": "cy"})).await;
    assert_eq!(join(&mut di, &owls).await, "ok");
    stack.database().comes_to_have(0, "outbox").await;
    let mut roster = Roster::watch(ana).await;

    for (loss, role) in [(Loss::Recent, "officer"), (Loss::Everything, "member")] {
        stack.lose(loss).await;

        standings_become(&node, POINTS, &["Owls 13 3"]).await;
        stack.is_recorded().await;
        node.becomes_ready().await;
        let said = json!({"channel": channel, "text": "Hello"});
        for (user, expected) in [("bo", "forbidden not_in_channel"), ("cy", "forbidden muted"), ("di", "ok")] {
            let mut player = node.user(user).await;
            assert_eq!(outcome(&mut player, "chat.send", said.clone()).await, expected, "{user} after {loss:?}");
        }
        di.sends_come_to_give(&channel, None).await;
        assert_eq!(set_role(&mut roster.client, "di", role).await, "ok");
        roster.shows("di", "role", role).await;
        stack.database().comes_to_have(0, "outbox").await;
    }
}
