//! A guild gets a new leader when its own leaves or stays away. `personal_data.rs` has erasure.

use super::game::*;
use crate::support::*;

on_both_engines!(a_guild_is_handed_on_when_its_leader_leaves_or_stays_away);

async fn a_guild_is_handed_on_when_its_leader_leaves_or_stays_away(engine: Engine) {
    let stack = game(engine).await;
    let launch = stack.serve().set("guilds.leader_absence_ms", "2000").set("guilds.request_ttl_ms", "1");
    let node = launch.set("guilds.kick_ms", "1").ready().await;
    let [mut ana, mut bo, mut cy, mut di, mut ed] = players(&node, ["ana", "bo", "cy", "di", "ed"]).await;
    let owls = found(&mut ana, "Owls", &mut [&mut ed, &mut di, &mut cy, &mut bo]).await;
    // Di joins just before Cy, and the node's reading of Redis's clock may step back a little.
    stack.database().run("UPDATE guild_members SET joined_at = joined_at - 10000 WHERE user_id = 'di'").await;
    for officer in ["ed", "bo"] {
        assert_eq!(set_role(&mut ana, officer, "officer").await, "ok");
    }
    post(&node, "/mod/ban", json!({"user": "ed"})).await;
    stack.database().comes_to_have(1, "sanctions").await;

    assert_eq!(leave(&mut ana).await, "ok");
    assert_eq!(roles(&node, &owls).await, json!({"bo": "leader", "cy": "member", "di": "member", "ed": "officer"}));

    bo.toward("guild.invite", "flo").await;
    bo.toward("guild.kick", "ed").await;
    bo.close().await;
    expect_role(&mut di, "leader").await;
    assert_eq!(roles(&node, &owls).await, json!({"bo": "officer", "cy": "member", "di": "leader"}));
    assert_eq!(log(&node, &owls).await.last().unwrap(), "- role_set di");
    // The same worker deletes what has ended.
    stack.database().comes_to_have(0, "guild_requests").await;
    stack.database().comes_to_have(0, "guild_sanctions").await;
}
