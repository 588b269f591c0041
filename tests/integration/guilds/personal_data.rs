//! What an export, an erasure, a link and a restore do with guilds.

use super::game::*;
use crate::{linking::guest, support::*};

on_both_engines!(a_guild_outlasts_erasures_links_and_merges);

async fn a_guild_outlasts_erasures_links_and_merges(engine: Engine) {
    let stack = game(engine).await;
    let node = stack.node().await;

    an_erasure_hands_the_guild_on_and_leaves_no_trace(&stack, &node).await;
    an_account_takes_its_guests_place(&node).await;
    keep_says_whose_guild_stays(&node).await;
    a_merge_mends_leaders_and_names(&stack, &node).await;
}

async fn an_erasure_hands_the_guild_on_and_leaves_no_trace(stack: &Stack, node: &Node) {
    let [mut ana, mut bo, mut cy] = players(node, ["ana", "bo", "cy"]).await;
    let owls = found(&mut ana, "Owls", &mut [&mut bo, &mut cy]).await;
    ana.ok("guild.edit", json!({"notice": "Her notice"})).await;
    ana.ok("mod.mute", json!({"channel": format!("guild:{owls}"), "user": "cy", "reason": "Her reason"})).await;
    ana.toward("guild.invite", "di").await;
    for user in ["ana", "bo"] {
        node.score("points", user, 1).await;
    }
    let export = guest::export(node, "ana").await["guild"].take();
    assert_eq!([&export["guild"]["name"], &export["role"], &export["notices"][0]], ["Owls", "leader", "Her notice"]);
    assert_eq!(column(&export["log"], "action"), json!(["created", "notice_set", "muted", "invited"]));
    assert_eq!(guest::export(node, "di").await["guild"]["requests"][0]["guild"], owls);

    for user in ["ana", "cy", "di"] {
        node.api(&format!("DELETE /users/{user}"), Value::Null).await.ok();
    }

    expect_role(&mut bo, "leader").await;
    assert_eq!(roles(node, &owls).await, json!({"bo": "leader"}));
    standings_become(node, "/boards/points/guilds", &["Owls 1 1"]).await;
    let dump = stack.database().dump().await;
    let is_trace = |row: &&str| ["\"ana\"", "\"cy\"", "\"di\"", "Her "].iter().any(|trace| row.contains(trace));
    assert_eq!(Vec::from_iter(dump.lines().filter(|row| row.starts_with("guild")).filter(is_trace)), [""; 0]);
    assert_eq!(stack.redis.keys("*:guild:ana").await, [""; 0]);
}

async fn an_account_takes_its_guests_place(node: &Node) {
    let (mut gil, [mut ed, mut flo]) = (node.guest("Gil").await, players(node, ["ed", "flo"]).await);
    let bats = found(&mut gil, "Bats", &mut [&mut ed]).await;
    node.score("points", gil.id(), 5).await;

    guest::link(node, &mut gil, "ed", json!({})).await;

    assert_eq!(roles(node, &bats).await, json!({"ed": "leader"}));
    assert_eq!(log(node, &bats).await[0], "ed created ed");
    standings_become(node, "/boards/points/guilds", &["Bats 5 1", "Owls 1 1"]).await;

    // A link is no way out of a mute.
    let (mut pest, channel) = (node.guest("Pest").await, format!("guild:{bats}"));
    assert_eq!(join(&mut pest, &bats).await, "ok");
    node.api(&format!("PUT /guilds/{bats}/mutes/{}", pest.id()), json!({})).await.ok();
    guest::link(node, &mut pest, "flo", json!({})).await;
    expect_role(&mut flo, "member").await;
    assert_eq!(outcome(&mut flo, "chat.send", json!({"channel": channel, "text": "Hi"})).await, "forbidden muted");
}

async fn keep_says_whose_guild_stays(node: &Node) {
    for (keep, stays, ends) in [("guest", 0, 1), ("token", 1, 0)] {
        let (mut gil, mut account) = (node.guest("Gil").await, node.user(keep).await);
        let guilds = [
            found(&mut gil, &format!("Guests of {keep}"), &mut []).await,
            found(&mut account, &format!("Accounts of {keep}"), &mut []).await,
        ];
        assert_eq!(outcome(&mut gil, "account.link", guest::account_token(keep)).await, "conflict both_have_progress");

        guest::link(node, &mut gil, keep, json!({"keep": keep})).await;

        assert_eq!(roles(node, &guilds[stays]).await, json!({keep: "leader"}));
        assert_eq!(node.user(keep).await.welcome["guild"], guilds[stays]);
        assert_eq!(refusal(node, &format!("GET /guilds/{}", guilds[ends]), Value::Null).await, "404 no_such_guild");
    }
}

/// The other game has a `bo` too, a guild whose name looks like one here, and a leader who has been erased here.
async fn a_merge_mends_leaders_and_names(stack: &Stack, node: &Node) {
    let (europe, folder) = (game(Engine::Sqlite).await, tempfile::TempDir::new().unwrap());
    let (mut europes_node, file) = (europe.node().await, folder.path().join("backup.jsonl").display().to_string());
    let [mut zed, mut bo] = players(&europes_node, ["zed", "bo"]).await;
    let namesake = found(&mut zed, "OwIs", &mut [&mut bo]).await;
    europes_node.score("points", "bo", 9).await;
    europe.database().comes_to_have(0, "outbox").await;
    europes_node.terminate().await;
    europe.command(&["backup", &file]).output().await;
    node.api("DELETE /users/zed", Value::Null).await.ok();

    stack.command(&["restore", &file, "--prefix", "eu-"]).output().await;

    let renamed = format!("OwIs {} 9 1", &namesake[namesake.len() - 6..]);
    standings_become(node, "/boards/points/guilds", &[&renamed, "Bats 5 1", "Owls 1 1"]).await;
    stack.is_recorded().await;
    assert_eq!(roles(node, &namesake).await, json!({"eu-bo": "leader"}));
    assert_eq!(node.user("eu-bo").await.welcome["guild"], namesake);
}
