//! A guild's channel, and what its officers may do there.

use super::game::*;
use crate::support::*;

#[tokio::test]
async fn chat_follows_membership_on_every_node_and_officers_moderate_only_there() {
    let stack = game(Engine::Sqlite).await;
    let (a, b) = stack.two_nodes().await;
    let ([mut ana, mut bo], [mut cy, mut di]) = (players(&a, ["ana", "bo"]).await, players(&b, ["cy", "di"]).await);
    let owls = found(&mut ana, "Owls", &mut [&mut bo]).await;
    let channel = format!("guild:{owls}");
    let in_channel = json!({"channel": channel, "text": "Hello"});
    for op in ["chat.join", "chat.send", "chat.history", "chat.members"] {
        cy.refused(op, in_channel.clone(), "forbidden").await;
    }

    a.api(&format!("PUT /guilds/{owls}/members/cy"), json!({})).await.ok();
    cy.join(&channel).await;
    ana.send(&channel, "Welcome").await;
    cy.expect_text(&channel, "Welcome").await;
    post(&a, &format!("/channels/{channel}/messages"), json!({"text": "Raid"})).await;
    cy.expect_text(&channel, "Raid").await;

    assert_eq!(set_role(&mut ana, "bo", "officer").await, "ok");
    expect_role(&mut bo, "officer").await;
    let foreign = format!("guild:{}", found(&mut di, "Bats", &mut []).await);
    an_officer_has_no_power_elsewhere(&mut bo, &mut cy, [&channel, &foreign]).await;
    an_officer_deletes_and_mutes(&a, &owls, &mut bo, &mut cy).await;

    cy.take_unread(|_| true);
    cy.join(&channel).await;
    bo.toward("guild.kick", "cy").await;
    assert_eq!(cy.expect_event("chat.left").await["channel"], channel);
    cy.refused("chat.history", in_channel.clone(), "forbidden").await;
    let mut second_device = b.user("bo").await;
    second_device.join(&channel).await;
    ana.ok("guild.disband", json!({})).await;
    assert_eq!(second_device.expect_event("chat.left").await["channel"], channel);
    ana.refused("chat.send", in_channel, "forbidden").await;

    b.user_with("ed", json!({"groups": ["elves"]})).await.send("group:elves", "Tokens' groups still work").await;
}

async fn an_officer_has_no_power_elsewhere(officer: &mut Client, member: &mut Client, [own, foreign]: [&str; 2]) {
    let target = member.send(WORLD, "Hello").await["cursor"].take();
    let request = |channel: Value| json!({"channel": channel, "user": "cy", "target": target});
    for op in ["mod.delete", "mod.mute", "mod.unmute"] {
        for channel in [json!(WORLD), json!(foreign), Value::Null] {
            officer.refused(op, request(channel), "forbidden").await;
        }
        member.refused(op, request(own.into()), "forbidden").await;
    }
    for op in ["mod.ban", "mod.slow", "mod.log", "mod.mutes"] {
        officer.refused(op, request(own.into()), "forbidden").await;
    }
    for (user, expected) in [("ana", "forbidden guild_role_too_low"), ("di", "not_found user_not_in_guild")] {
        assert_eq!(outcome(officer, "mod.mute", json!({"channel": own, "user": user})).await, expected);
    }
}

async fn an_officer_deletes_and_mutes(node: &Node, guild: &str, officer: &mut Client, member: &mut Client) {
    let channel = format!("guild:{guild}");
    let leaders = json!({"channel": channel, "target": node.user("ana").await.send(&channel, "Order").await["cursor"]});
    assert_eq!(outcome(officer, "mod.delete", leaders).await, "forbidden guild_role_too_low");
    let target = member.send(&channel, "Rude").await["cursor"].take();
    for _ in 0..2 {
        officer.ok("mod.delete", json!({"channel": channel, "target": target, "nonce": "n"})).await;
    }
    assert_eq!(member.expect_event("chat.deleted").await["target"], target);

    let of_member = json!({"channel": channel, "user": "cy"});
    officer.ok("mod.mute", merged(of_member.clone(), json!({"duration_ms": 600_000, "reason": "Rude"}))).await;
    assert_eq!(member.expect_event("user.muted").await["sanction"]["channel"], channel);
    member.send(WORLD, "Still heard here").await;
    let shorter = merged(of_member.clone(), json!({"duration_ms": 1000, "keep_longer": true}));
    assert_eq!(outcome(officer, "mod.mute", shorter).await, "conflict would_shorten");
    assert_eq!([leave(member).await, join(member, guild).await], ["ok"; 2]);
    assert_eq!(outcome(member, "chat.send", json!({"channel": channel, "text": "Back"})).await, "forbidden muted");

    // A moderator's mute is not the officer's to lift.
    post(node, "/mod/mute", of_member.clone()).await;
    officer.ok("mod.unmute", of_member.clone()).await;
    assert_eq!(column(&node.api_get("/mod/mutes").await["sanctions"], "channel"), json!([channel]));
    post(node, "/mod/unmute", of_member).await;
    member.sends_come_to_give(&channel, None).await;

    let logged = ["bo message_deleted cy", "bo muted cy", "cy left cy", "cy joined cy", "bo unmuted cy"];
    assert_eq!(log(node, guild).await[4..], logged);
    assert_eq!(column(&node.api_get("/mod/log").await["entries"], "action"), json!(["unmute", "mute"]));
}
