//! The API and moderators' ops refuse a field that they do not know.

use crate::support::*;

#[tokio::test]
async fn a_misspelt_duration_bans_nobody() {
    let stack = Stack::with(&[("api.key", API_KEY)]).await;
    let node = stack.node().await;
    let mut moderator = node.user_with("mo", json!({"roles": ["moderator"]})).await;
    let ban = json!({"user": "x", "duration": 60000});

    let message = node.api("POST /mod/ban", ban.clone()).await.refused(400, "bad_request");
    let reply = moderator.refused("mod.ban", ban, "bad_request").await;

    assert!(message.starts_with("duration: unknown field") && message.contains("duration_ms"), "{message}");
    assert!(reply["message"].as_str().unwrap().starts_with("duration: unknown field"), "{reply}");
    assert_eq!(node.api_get("/mod/bans").await["sanctions"], json!([]));
    moderator.ok("mod.ban", json!({"user": "x", "duration_ms": 60000, "nonce": "n"})).await;
    moderator.ok("status.get", json!({"from_a_newer_game": true})).await;
}

#[tokio::test]
async fn every_route_names_an_unknown_field_of_its_query_or_body() {
    let stack = Stack::with(&[("api.key", API_KEY)]).await;
    let node = stack.node().await;
    let document = node.api_get("/openapi.json").await;

    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let route = format!("{} {}", method.to_uppercase(), &path["/api/v1".len()..]);
            // The fields of a setting depend on its table, and `live_settings.rs` misspells one.
            let has_fixed_fields = operation["operationId"] != "write_setting";
            let in_body = has_fixed_fields.then(|| (route.clone(), json!({"typo": null})));
            for (route, body) in [(format!("{route}?typo=1"), Value::Null)].into_iter().chain(in_body) {
                let message = node.api(&route, body).await.refused(400, "bad_request");
                assert!(message.contains("typo: unknown field"), "{route}: {message}");
            }
            if let Some(body) = operation.get("requestBody").filter(|_| has_fixed_fields) {
                assert_eq!(body["content"]["application/json"]["schema"]["additionalProperties"], false, "{path}");
            }
        }
    }
}

#[tokio::test]
async fn a_nested_field_is_named_by_its_path_and_the_games_own_data_is_free() {
    let stack = Stack::with(&[("api.key", API_KEY)]).await;
    let node = stack.node().await;
    let scores = json!([{"board": "b", "user": "ana", "score": 1}, {"board": "b", "user": "bo", "points": 2}]);

    for (route, body, path) in [
        ("POST /rooms/b.0123456789ab/finish", json!({"match": "m", "scores": scores}), "scores[1].points"),
        ("POST /channels/system:a/messages", json!({"text": "Hi", "from": {"id": "a", "nick": "A"}}), "from.nick"),
        ("GET /lobby?bucket=b&filter=%7B%22free%22:2%7D", Value::Null, "filter: free"),
        (
            "GET /lobby?bucket=b&filter=%7B%22meta%22:%7B%22n%22:%7B%22gte%22:1,%22lt%22:5%7D%7D%7D",
            Value::Null,
            "filter: meta.n.lt",
        ),
    ] {
        let message = node.api(route, body).await.refused(400, "bad_request");
        assert!(message.starts_with(&format!("{path}: unknown field")), "{message}");
    }
    let free = json!({"any": {"thing": 1}});
    let room = json!({"bucket": "b", "name": "EU", "capacity": 2, "teams": {"x": 2}, "meta": free, "data": free, "ttl_ms": 60000});
    node.api("POST /rooms", room).await.ok();
}
