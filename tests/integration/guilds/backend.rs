//! The API's routes, the webhook, and the settings.

use super::game::*;
use crate::support::*;

on_both_engines!(the_backend_can_do_everything_and_hears_of_each_change);

async fn the_backend_can_do_everything_and_hears_of_each_change(engine: Engine) {
    let (stack, mut hook) = (game(engine).await, Webhook::start().await);
    let node = hook.attach(stack.serve()).set("guilds.players_create", "false").ready().await;
    let [mut bo, mut cy] = players(&node, ["bo", "cy"]).await;
    assert_eq!(outcome(&mut bo, "guild.create", json!({"name": "Owls"})).await, "forbidden backend_only");

    let owls = json!({"name": "Owls", "leader": "ana", "join": "apply"});
    let created = node.api_once("key", "POST /guilds", &owls).await.ok();
    assert_eq!(node.api_once("key", "POST /guilds", &owls).await.ok(), created);
    assert_eq!(refusal(&node, "POST /guilds", json!({"name": "0wls", "leader": "bo"})).await, "409 guild_name_taken");
    let id = created["guild"]["id"].as_str().unwrap();
    let call =
        async |method: &str, path: &str, body| node.api(&format!("{method} /guilds/{id}{path}"), body).await.ok();
    let renamed = call("PATCH", "", json!({"name": "Night Owls", "notice": "Hoot"})).await["guild"].take();
    assert_eq!(renamed, merged(created["guild"].clone(), json!({"name": "Night Owls", "notice": "Hoot"})));
    assert_eq!(call("GET", "", Value::Null).await["guild"], renamed);
    assert_eq!(node.api_get("/guilds?name=night").await["guilds"], json!([renamed]));
    assert_eq!(node.api_get("/users/ana/guild").await, json!({"guild": renamed, "role": "leader"}));

    assert_eq!(join(&mut bo, id).await, "ok");
    call("PUT", "/requests/cy", Value::Null).await;
    let kinds = column(&call("GET", "/requests", Value::Null).await["requests"], "kind");
    assert_eq!(kinds, json!(["application", "invitation"]));
    call("DELETE", "/requests/cy", Value::Null).await;
    assert_eq!(cy.ok("guild.requests", json!({})).await["requests"], json!([]));
    call("PUT", "/members/bo", json!({"role": "officer"})).await;
    expect_role(&mut bo, "officer").await;

    let channel = format!("guild:{id}");
    call("PUT", "/mutes/bo", json!({"reason": "Spam"})).await;
    bo.sends_come_to_give(&channel, Some("forbidden")).await;
    call("DELETE", "/mutes/bo", Value::Null).await;
    bo.sends_come_to_give(&channel, None).await;
    call("DELETE", "/members/ana", Value::Null).await;
    assert_eq!(roles(&node, id).await, json!({"bo": "leader"}));
    call("DELETE", "", Value::Null).await;
    expect_role(&mut bo, Value::Null).await;
    assert_eq!(node.api_get("/users/bo/guild").await, json!({"guild": null, "role": null}));
    for route in ["GET $", "DELETE $", "GET $/members", "GET $/log", "GET $/requests", "PUT $/requests/cy"] {
        let route = route.replace('$', &format!("/guilds/{id}"));
        assert_eq!(refusal(&node, &route, Value::Null).await, "404 no_such_guild", "{route}");
    }

    let actions = "created renamed notice_set invited declined joined role_set muted unmuted kicked role_set disbanded";
    let actions = Vec::from_iter(actions.split(' '));
    let mut events = std::collections::BTreeMap::new();
    while events.len() < actions.len() {
        let data = hook.next_of("guild.changed").await.answer(204)["data"].take();
        events.insert(data["number"].as_u64().unwrap(), data);
    }
    assert_eq!(Vec::from_iter(events.values().map(|event| &event["action"])), actions);
    let handed_on =
        json!({"guild": id, "number": 11, "action": "role_set", "by": null, "user": "bo", "role": "leader"});
    assert_eq!(events[&11], handed_on);
}

#[tokio::test]
async fn every_op_and_route_names_the_setting_that_guilds_lack() {
    let stack = Stack::without_database(&[("api.key", API_KEY), ("boards.points.keep", "sum")]).await;
    let (off, without_database) = tokio::join!(stack.node(), stack.serve().set("guilds.enabled", "true").ready());
    let schema: Value = serde_json::from_str(&Launch::new(&["schema"]).output().await).unwrap();
    let ops = schema["ops"].as_object().unwrap().keys().filter(|op| op.contains("guild") && *op != "guild.unwatch");
    let request = json!({"name": "Owls", "guild": "g_0", "user": "bo", "role": "member", "board": "points"});

    for (node, setting) in [(off, "guilds.enabled"), (without_database, "database.url")] {
        let mut ana = node.user("ana").await;
        for op in ops.clone() {
            let error = ana.refused(op, request.clone(), "not_found").await;
            assert!(error["message"].as_str().unwrap().contains(setting), "{op} gave {error}");
        }
        for route in ["GET /guilds", "DELETE /guilds/g_0", "GET /users/ana/guild", "GET /boards/points/guilds"] {
            assert!(node.api(route, Value::Null).await.refused(404, "not_found").contains(setting), "{route}");
        }
    }
}
