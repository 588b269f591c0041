//! Founding and finding a guild, the ways in and out, and who may do what.

use super::game::*;
use crate::support::*;

on_both_engines!(players_run_a_guild_themselves);

async fn players_run_a_guild_themselves(engine: Engine) {
    let (stack, words) = (game(engine).await, tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&words, "darn").unwrap();
    let launch = stack.serve().set("guilds.max_members", "3").set("chat.filter_file", words.path().to_str().unwrap());
    let node = launch.ready().await;

    names_are_unique_and_filtered_and_can_be_searched(&node).await;
    a_guild_takes_applications_or_only_those_whom_it_invites(&node).await;
    each_role_has_its_powers_and_the_log_says_who_used_them(&node).await;
    a_repeat_changes_nothing(&node).await;
    requests_and_the_log_have_limits(stack.database(), &node).await;
}

async fn names_are_unique_and_filtered_and_can_be_searched(node: &Node) {
    let [mut ana, mut bo] = players(node, ["ana", "bo"]).await;
    assert_eq!(ana.ok("guild.get", json!({})).await, json!({"guild": null, "role": null}));
    let shown = json!({"name": "Moon Wolves", "tag": "MW", "meta": {"emblem": 7}, "join": "open"});
    let wolves = ana.ok("guild.create", merged(shown.clone(), json!({"notice": "A darn raid"}))).await["guild"].take();
    let given = json!({"id": wolves["id"], "created": wolves["created"], "leader": "ana", "members": 1,
        "max_members": 3, "notice": "A **** raid", "applications": 0});
    assert_eq!(wolves, merged(shown, given));
    assert_eq!(node.user("ana").await.welcome["guild"], wolves["id"]);

    for (fields, expected) in [
        (json!({"name": "MOON WOLVES"}), "conflict guild_name_taken"),
        (json!({"name": "Мооn WoIves"}), "conflict guild_name_taken"),
        (json!({"name": "Darn Owls"}), "forbidden filtered_word"),
        (json!({"name": "Owls", "tag": "DARN"}), "forbidden filtered_word"),
        (json!({"name": " "}), "bad_request empty_field"),
        (json!({"name": "x".repeat(33)}), "too_large too_long"),
        (json!({"name": "100% Owls"}), "ok"),
        (json!({"name": "Bats"}), "conflict in_guild"),
    ] {
        assert_eq!(outcome(&mut bo, "guild.create", fields.clone()).await, expected, "{fields}");
    }
    assert_eq!(outcome(&mut bo, "guild.edit", json!({"name": "moonwolves"})).await, "conflict guild_name_taken");
    assert_eq!(outcome(&mut bo, "guild.edit", json!({"name": "100% OWLS"})).await, "ok");

    let from_outside = merged(wolves.clone(), json!({"notice": null, "applications": null}));
    assert_eq!(bo.ok("guild.get", json!({"guild": wolves["id"]})).await, json!({"guild": from_outside, "role": null}));
    for name in [json!("ON WOL"), json!("mw"), wolves["id"].clone()] {
        assert_eq!(bo.ok("guild.search", json!({"name": name})).await["guilds"], json!([from_outside]), "{name}");
    }
    assert_eq!(column(&bo.ok("guild.search", json!({"name": "%"})).await["guilds"], "name"), json!(["100% OWLS"]));
    found(&mut node.user("cy").await, "Zebras", &mut []).await;
    let all = bo.all_pages("guild.search", json!({}), "guilds").await;
    assert_eq!(column(&all, "name"), json!(["100% OWLS", "Moon Wolves", "Zebras"]));

    ana.ok("guild.disband", json!({})).await;
    assert_eq!(outcome(&mut bo, "guild.get", json!({"guild": wolves["id"]})).await, "not_found no_such_guild");
    assert_eq!(bo.ok("guild.edit", json!({"name": "Moon Wolves"})).await["guild"]["name"], "Moon Wolves");
}

async fn a_guild_takes_applications_or_only_those_whom_it_invites(node: &Node) {
    let [mut di, mut ed, mut flo, mut gus] = players(node, ["di", "ed", "flo", "gus"]).await;
    let foxes = found(&mut di, "Foxes", &mut []).await;
    let of_foxes = json!({"guild": foxes});
    di.ok("guild.edit", json!({"join": "apply"})).await;
    for applicant in [&mut ed, &mut flo, &mut gus] {
        assert_eq!(applicant.ok("guild.join", of_foxes.clone()).await, json!({"state": "applied"}));
    }
    let requests = di.all_pages("guild.requests", json!({}), "requests").await;
    assert_eq!(ids(&column(&requests, "user")), ["ed", "flo", "gus"]);
    assert_eq!(ed.ok("guild.requests", json!({})).await["requests"], json!([requests[0]]));
    assert_eq!(di.ok("guild.get", json!({})).await["guild"]["applications"], 3);

    di.toward("guild.accept", "ed").await;
    di.toward("guild.decline", "flo").await;
    gus.ok("guild.withdraw", of_foxes.clone()).await;
    assert_eq!(ed.expect_event("guild.update").await, json!({"ev": "guild.update", "guild": foxes, "role": "member"}));
    for user in ["flo", "gus"] {
        assert_eq!(toward(&mut di, "guild.accept", user).await, "not_found no_such_guild_request");
    }

    di.ok("guild.edit", json!({"join": "invite"})).await;
    assert_eq!(join(&mut flo, &foxes).await, "forbidden not_invited");
    assert_eq!(toward(&mut di, "guild.invite", "bo").await, "conflict user_in_guild");
    gus.ok("status.set", json!({"invitations": "nobody"})).await;
    assert_eq!(toward(&mut di, "guild.invite", "gus").await, "forbidden unwelcome");
    gus.ok("status.set", json!({"invitations": "everyone"})).await;
    di.toward("guild.invite", "flo").await;
    di.toward("guild.invite", "gus").await;
    let item = flo.inbox(1).await.remove(0);
    assert_eq!([&item["type"], &item["from"]["id"]], ["guild.invite", "di"]);
    assert_eq!(item["guild"], json!({"id": foxes, "name": "Foxes"}));
    assert_eq!(flo.ok("guild.join", of_foxes).await, json!({"state": "member"}));
    assert_eq!(join(&mut gus, &foxes).await, "conflict guild_full");

    di.ok("guild.edit", json!({"join": "open"})).await;
    di.toward("guild.kick", "flo").await;
    assert_eq!(join(&mut flo, &foxes).await, "forbidden kicked");
    di.toward("user.block", "gus").await;
    assert_eq!(join(&mut gus, &foxes).await, "forbidden unwelcome");
    di.toward("guild.invite", "flo").await;
    assert_eq!(join(&mut flo, &foxes).await, "ok");
    assert_eq!(ids(&flo.all_pages("guild.members", json!({}), "members").await), ["di", "ed", "flo"]);
}

async fn each_role_has_its_powers_and_the_log_says_who_used_them(node: &Node) {
    const TOO_LOW: &str = "forbidden guild_role_too_low";
    let [mut hal, mut ivy, mut jo] = players(node, ["hal", "ivy", "jo"]).await;
    let bats = found(&mut hal, "Bats", &mut [&mut ivy, &mut jo]).await;
    assert_eq!(set_role(&mut hal, "ivy", "officer").await, "ok");
    assert_eq!(set_role(&mut hal, "hal", "member").await, "conflict guild_needs_leader");
    assert_eq!(set_role(&mut hal, "bo", "officer").await, "not_found user_not_in_guild");

    let request = json!({"user": "ana", "role": "member", "notice": "Mine"});
    for op in ["guild.invite", "guild.accept", "guild.decline", "guild.kick", "guild.requests", "guild.edit"] {
        assert_eq!(outcome(&mut jo, op, request.clone()).await, TOO_LOW, "{op}");
    }
    for op in ["guild.set_role", "guild.disband", "guild.edit", "guild.kick"] {
        assert_eq!(outcome(&mut ivy, op, json!({"user": "hal", "role": "member", "tag": "I"})).await, TOO_LOW, "{op}");
    }
    ivy.ok("guild.edit", json!({"notice": "Raid at nine"})).await;
    ivy.toward("guild.kick", "jo").await;
    for op in ["guild.members", "guild.log", "guild.leave"] {
        assert_eq!(outcome(&mut jo, op, json!({})).await, "not_found not_in_guild", "{op}");
    }
    assert_eq!(set_role(&mut hal, "ivy", "leader").await, "ok");
    assert_eq!(roles(node, &bats).await, json!({"hal": "officer", "ivy": "leader"}));
    assert_eq!(leave(&mut hal).await, "ok");

    let joined = ["hal created hal", "ivy joined ivy", "jo joined jo", "hal role_set ivy"];
    let later = ["ivy notice_set -", "ivy kicked jo", "hal role_set hal", "hal role_set ivy", "hal left hal"];
    assert_eq!(log(node, &bats).await, [&joined[..], &later].concat());
    let entries = ivy.all_pages("guild.log", json!({}), "entries").await;
    assert_eq!(entries, node.api_get(&format!("/guilds/{bats}/log")).await["entries"]);
    assert_eq!(node.metric(r#"lobbyd_guild_changes_total{action="kicked"}"#).await, 2.0);

    // Leaving first is no way around a kick.
    ivy.toward("guild.kick", "hal").await;
    assert_eq!(join(&mut hal, &bats).await, "forbidden kicked");
}

async fn a_repeat_changes_nothing(node: &Node) {
    let [mut kit, mut lou] = players(node, ["kit", "lou"]).await;
    let otters = found(&mut kit, "Otters", &mut []).await;
    assert_eq!(found(&mut kit, "Otters", &mut []).await, otters);
    let request = json!({"guild": otters, "user": "lou", "nonce": "n"});

    for unused_invitations in [1, 0] {
        kit.ok("guild.invite", request.clone()).await;
        assert_eq!(node.api_get("/users/lou/export").await["inbox"].as_array().unwrap().len(), unused_invitations);
        assert_eq!(lou.ok("guild.join", request.clone()).await, json!({"state": "member"}));
        kit.ok("guild.kick", request.clone()).await;
    }

    assert_eq!(log(node, &otters).await, ["kit created kit", "kit invited lou", "lou joined lou", "kit kicked lou"]);
    for _ in 0..2 {
        kit.ok("guild.disband", request.clone()).await;
    }
}

async fn requests_and_the_log_have_limits(database: &Database, node: &Node) {
    let [mut max, mut ned] = players(node, ["max", "ned"]).await;
    let moles = found(&mut max, "Moles", &mut []).await;
    let applications = (0..10).map(|n| format!("('g_{n}', 'ned', 'application', 0, {})", now_ms() + 600_000));
    database.run(&format!("INSERT INTO guild_requests VALUES {}", Vec::from_iter(applications).join(","))).await;
    let entry = format!("('{moles}', 1000, 'updated', 0)");
    database.run(&format!("INSERT INTO guild_log (guild_id, number, action, created_at) VALUES {entry}")).await;

    max.ok("guild.edit", json!({"join": "apply"})).await;

    assert_eq!(join(&mut ned, &moles).await, "conflict too_many_guild_requests");
    assert_eq!(column(&max.ok("guild.log", json!({})).await["entries"], "number"), json!([1001, 1000]));
}
