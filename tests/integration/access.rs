//! Named keys, their scopes, and operators' tokens.

use std::collections::BTreeSet;

use reqwest::Method;

use crate::support::*;

const SCOPES: [&str; 7] = ["read", "moderate", "matches", "scores", "grant", "erase", "settings"];

/// Adds a key whose secret is its name.
fn with_key(launch: Launch, name: &str, scopes: &str) -> Launch {
    launch.set(&format!("api.keys.{name}.key"), name).set(&format!("api.keys.{name}.scopes"), scopes)
}

#[track_caller]
fn lacks(answer: Answer, scope: &str) {
    assert_eq!(answer.body["error"]["reason"], "missing_scope", "{}", answer.body);
    assert!(answer.refused(403, "forbidden").contains(&format!("`{scope}`")));
}

#[tokio::test]
async fn every_route_needs_the_scope_that_the_document_states() {
    let stack = Stack::start().await;
    let node = SCOPES.iter().fold(stack.serve(), |launch, scope| with_key(launch, scope, scope)).ready().await;
    let document = node.api_get("/openapi.json").await;
    let mut of_game_servers = BTreeSet::new();

    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let route = format!("{} {}", method.to_uppercase(), path.trim_start_matches("/api/v1"));
            let needed = operation["security"][0]["key"][0].as_str();
            assert_eq!(needed.is_none(), route == "GET /caller", "{route}");
            assert!(needed != Some("read") || method == "get", "{route}");
            for scope in SCOPES {
                // The unknown field stops a request that is let through, before it does anything.
                let answer = node.api_as(scope, &format!("{route}?unknown=1"), Value::Null).await;
                match needed {
                    Some(needed) if needed != scope => lacks(answer, needed),
                    _ => assert!(answer.refused(400, "bad_request").contains("unknown"), "{route}"),
                }
            }
            of_game_servers.extend((needed == Some("matches")).then_some(route));
        }
    }

    let expected = [
        "DELETE /rooms/{id}/members/{user}",
        "DELETE /servers/{id}",
        "POST /rooms/{id}/finish",
        "PUT /rooms/{id}/backfill",
        "PUT /servers/{id}",
    ];
    assert_eq!(Vec::from_iter(of_game_servers), expected);
    let status = async |request: reqwest::RequestBuilder, key| request.bearer_auth(key).send().await.unwrap().status();
    assert_eq!(status(node.http(Method::HEAD, "/api/v1/presence"), "matches").await, 403);
    let metrics = || node.http(Method::GET, "/metrics").header("Via", "a proxy");
    assert_eq!(status(metrics(), "matches").await, 401);
    assert_eq!(status(metrics(), "read").await, 200);
    assert_eq!(node.status("/operator/").await, 200);
}

#[tokio::test]
async fn a_game_servers_key_finishes_a_match_and_cannot_pay_or_score_through_it() {
    let stack = Stack::with(&[("api.key", API_KEY), ("boards.wins.keep", "sum")]).await;
    let node = with_key(stack.serve(), "arena", "matches").ready().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let room = ana.create_room_with(&mut [&mut bo], json!({})).await;
    bo.set_member(json!({"ready": true})).await;
    let id = ana.ok("room.start", json!({"address": "192.0.2.1:7777"})).await["room"]["match"].take();
    let route = format!("POST /rooms/{room}/finish");
    let finish = async |key: &str, body: Value| {
        let request = node.api_request_as(key, &route, &merged(json!({"match": id}), body));
        Answer::to(request.header("Idempotency-Key", "finish")).await
    };
    let scores = json!({"scores": [{"board": "wins", "user": "ana", "score": 1}]});

    lacks(finish("arena", scores.clone()).await, "scores");
    let grants = json!({"match": id, "grants": [{"user": "ana", "add": {"coins": 9}}]});
    lacks(node.api_as("arena", &route, grants).await, "grant");

    assert_eq!(ana.room().await["state"], "playing");
    // A retry is judged anew, in case the key has been given the scope.
    assert!(!finish("arena", scores.clone()).await.headers.contains_key("idempotent-replayed"));
    let finished = node.api_as("arena", &route, json!({"match": id, "scores": [], "result": 1})).await.ok();
    assert_eq!(finished["room"]["state"], "waiting");
    assert_eq!(node.api_get("/boards/wins/scores").await["entries"], json!([]));
    // With the other caller's record, this would get 422.
    assert_eq!(finish(API_KEY, json!({})).await.status, 200);
    assert!(!finish("arena", scores).await.headers.contains_key("idempotent-replayed"));
}

#[tokio::test]
async fn keys_and_operators_act_under_their_names_and_no_other_token_passes() {
    let (stack, signer, file) =
        (Stack::start().await, SigningKey::es256("one"), tempfile::NamedTempFile::new().unwrap());
    let provider = KeyServer::start(&[&signer]).await;
    std::fs::write(&file, "new secret\nold secret\n").unwrap();
    let settings = [
        ("api.keys.support.key_file", file.path().to_str().unwrap()),
        ("api.keys.support.scopes", "read, moderate"),
        ("api.operators.jwks_url", provider.url.as_str()),
        ("api.operators.issuer", "studio"),
        ("api.operators.audience", "staff"),
        ("api.operators.roles.viewer", "read"),
        ("api.operators.roles.warden", "moderate"),
    ];
    let node = settings.iter().fold(stack.serve(), |launch, (key, value)| launch.set(key, value)).ready().await;
    let good = claims_of("mo", json!({"iss": "studio", "aud": "staff", "roles": ["warden", "other", "viewer"]}));
    let token = |changes| signer.sign(&merged(good.clone(), changes));
    let (mo, mut ana) = (token(json!({})), node.user("ana").await);

    let expires = good["exp"].as_u64().unwrap() * 1000;
    let caller = json!({"name": "operator:mo", "scopes": ["read", "moderate"], "expires": expires});
    assert_eq!(node.api_as(&mo, "GET /caller", Value::Null).await.ok(), caller);
    lacks(node.api_as(&mo, "DELETE /users/ana", Value::Null).await, "erase");
    node.api_as("old secret", "POST /mod/mute", json!({"user": "bo"})).await.ok();
    node.api_as(&mo, "POST /mod/mute", json!({"user": "ana"})).await.ok();

    let read = async |path: &str| node.api_as("new secret", &format!("GET {path}"), Value::Null).await.ok();
    let (log, trail) = (read("/mod/log").await, read("/audit").await);
    for (nth, name) in ["operator:mo", "support"].into_iter().enumerate() {
        assert_eq!(log["entries"][nth]["by"], json!({"id": "", "name": name}));
        assert_eq!(trail["entries"][nth]["key"], name);
    }
    assert_eq!(read("/mod/sanctions?user=ana").await["mutes"][0]["by"]["name"], "operator:mo");
    assert_eq!(read("/users/ana/export").await["mutes"][0]["by"], json!({"id": "", "name": "Server"}));
    let told = ana.request("chat.send", json!({"channel": WORLD, "text": "hello"})).await;
    assert!(!told.to_string().contains("operator"), "{told}");

    for (refused, reason) in [
        (token(json!({"exp": unix_seconds() - 1})), "credentials_expired"),
        (token(json!({"exp": null})), "invalid_credentials"),
        (token(json!({"aud": "game"})), "invalid_credentials"),
        (token(json!({"aud": null})), "invalid_credentials"),
        (token(json!({"iss": "elsewhere"})), "invalid_credentials"),
        (token(json!({"roles": ["other"]})), "invalid_credentials"),
        (SigningKey::es256("one").sign(&good), "invalid_credentials"),
        (sign(&good, SECRET), "invalid_credentials"),
    ] {
        let answer = node.api_as(&refused, "GET /caller", Value::Null).await;
        assert_eq!((answer.status, &answer.body["error"]["reason"]), (401, &json!(reason)), "{}", answer.body);
    }
}
