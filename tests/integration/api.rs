//! The backend API: its key, chat and users.

use std::collections::BTreeSet;

use reqwest::Method;

use crate::support::*;

pub const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY)];

#[tokio::test]
async fn every_route_but_the_document_needs_the_key() {
    let stack = Stack::with(WITH_API).await;
    let node = stack.node().await;
    let document = Answer::to(node.http(Method::GET, "/api/v1/openapi.json")).await.ok();
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.contains_key("/api/v1/rooms/{id}/assign"));

    for (path, operations) in paths {
        for method in operations.as_object().unwrap().keys() {
            let request = || node.http(method.to_uppercase().parse().unwrap(), path);
            for request in [request(), request().bearer_auth(&API_KEY[1..]), request().basic_auth(API_KEY, Some(""))] {
                Answer::to(request).await.refused(401, "unauthorized");
            }
        }
    }
}

#[tokio::test]
async fn without_a_key_the_api_is_off() {
    let stack = Stack::start().await;
    let message = stack.node().await.api("GET /presence", Value::Null).await.refused(404, "not_found");
    assert!(message.contains("api.key"), "{message}");
}

#[tokio::test]
async fn two_keys_from_a_file_overlap() {
    let (stack, file) = (Stack::start().await, tempfile::NamedTempFile::new().unwrap());
    let next = "the-next-api-key-of-at-least-32-bytes";
    std::fs::write(&file, format!("{next}\r\n{API_KEY}\r\n")).unwrap();
    let node = stack.serve().set("api.key_file", file.path().to_str().unwrap()).ready().await;

    for key in [next, API_KEY] {
        Answer::to(node.http(Method::GET, "/api/v1/presence").bearer_auth(key)).await.ok();
    }
}

#[tokio::test]
async fn a_notice_reaches_players_on_every_node_and_stays_in_history() {
    let stack = Stack::with(&[("api.key", API_KEY), ("chat.rate_limit", "1")]).await;
    let (a, b) = stack.two_nodes().await;
    let mut ana = b.user("ana").await;
    ana.join("system:notices").await;
    let (route, data) = ("/channels/system:notices/messages", json!({"steam": 76561198012345678_u64, "a": []}));

    let sent = a.api(&format!("POST {route}"), json!({"text": "Restart at 5", "data": data})).await.ok();
    a.api(&format!("POST {route}"), json!({"text": "Now", "from": {"id": "ops", "name": "Ops"}})).await.ok();

    let live = ana.expect_messages("system:notices", 2).await;
    assert_eq!((&live[0]["cursor"], &live[0]["data"]), (&sent["cursor"], &data));
    assert_eq!(live[0]["from"], json!({"id": "", "name": "Server"}));
    assert_eq!(live[1]["from"], json!({"id": "ops", "name": "Ops"}));
    assert_eq!(b.api_get(&format!("{route}?limit=1")).await, json!({"messages": [live[1]], "more": true}));
    let before = format!("{route}?before={}", live[1]["cursor"].as_str().unwrap());
    assert_eq!(b.api_get(&before).await, json!({"messages": [live[0]], "more": false}));
}

#[tokio::test]
async fn the_backend_writes_to_rooms_and_teams_that_exist() {
    let stack = Stack::with(WITH_API).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let room = ana.create_room(json!({"teams": {"red": 4}})).await;
    let post =
        async |channel: &str| node.api(&format!("POST /channels/{channel}/messages"), json!({"text": "go"})).await;

    for channel in [format!("room:{room}"), format!("team:{room}:red")] {
        ana.join(&channel).await;
        post(&channel).await.ok();
        ana.expect_text(&channel, "go").await;
    }
    post(&format!("team:{room}:blue")).await.refused(404, "not_found");
    ana.leave_room().await;
    post(&format!("room:{room}")).await.refused(404, "not_found");
}

#[tokio::test]
async fn bad_requests_name_their_cause_and_store_nothing() {
    let stack = Stack::with(WITH_API).await;
    let node = stack.node().await;
    let send = "POST /channels/public:world/messages";
    let cases = [
        (send, json!({"text": 5}), 400, "bad_request", "text"),
        (send, json!({"text": "x".repeat(2001)}), 413, "too_large", "text"),
        (send, json!({"text": "x", "unknown": "x".repeat(40_000)}), 413, "too_large", "body"),
        ("POST /channels/world/messages", json!({"text": "x"}), 400, "bad_request", "channel"),
        ("POST /rooms", json!({"bucket": "b", "name": "n", "capacity": 101}), 400, "bad_request", "capacity"),
        ("POST /rooms", json!({"bucket": "b", "name": "n", "capacity": 2, "ttl_ms": 1}), 400, "bad_request", "ttl_ms"),
        ("GET /rooms", Value::Null, 400, "bad_request", "bucket"),
        ("GET /lobby?bucket=b&filter=%7B", Value::Null, 400, "bad_request", "filter"),
        ("GET /presence?limit=many", Value::Null, 400, "bad_request", "limit"),
        ("GET /rooms/nonsense", Value::Null, 404, "not_found", "room"),
        ("GET /nonsense", Value::Null, 404, "not_found", "route"),
        ("PUT /rooms", Value::Null, 405, "bad_request", "method"),
    ];

    for (route, body, status, code, cause) in cases {
        let message = node.api(route, body).await.refused(status, code);
        assert!(message.contains(cause), "{route}: {message}");
    }
    Answer::to(node.api_request(send, &Value::Null).body("{\"text\":")).await.refused(400, "bad_request");
    assert_eq!(node.api_get("/channels/public:world/messages").await["messages"], json!([]));
    assert_eq!(node.api_get("/rooms?bucket=b").await["rooms"], json!([]));
}

#[tokio::test]
async fn pages_of_presence_show_everyone_online() {
    let stack = Stack::with(WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let mut users = a.users("u", 30).await;
    users[0].online_count_becomes(30).await;

    let (mut seen, mut cursor) = (BTreeSet::new(), Some(String::new()));
    while let Some(at) = cursor {
        let page = b.api_get(&format!("/presence?limit=7&cursor={at}")).await;
        seen.extend(page["users"].as_array().unwrap().iter().map(|id| id.as_str().unwrap().to_owned()));
        cursor = page["next"].as_str().map(String::from);
    }

    assert_eq!(seen, users.iter().map(|user| user.id().to_owned()).collect());
    assert_eq!(b.api_get("/users/u3").await["online"], true);
    assert_eq!(b.api_get("/users/nobody").await, json!({"id": "nobody", "online": false, "last_seen": null}));
}

#[tokio::test]
async fn group_changes_outrank_earlier_tokens_on_every_node() {
    let stack = Stack::with(WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let credentials = json!({"token": token_with("ana", json!({"groups": ["old"]}))});
    let mut ana = b.hello(credentials.clone()).await;
    ana.join("group:old").await;

    a.api("PUT /users/ana/groups/new", Value::Null).await.ok();
    a.api("DELETE /users/ana/groups/old", Value::Null).await.ok();

    assert_eq!(ana.expect_event("chat.left").await["channel"], "group:old");
    for client in [&mut a.resume(&ana).await, &mut b.hello(credentials).await, &mut ana] {
        client.join("group:new").await;
        client.refused("chat.send", json!({"channel": "group:old", "text": "x"}), "forbidden").await;
    }
}

#[tokio::test]
async fn a_revoked_user_is_out_everywhere_until_a_later_token() {
    let stack = Stack::with(WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let earlier = json!({"token": token_with("ana", json!({"iat": unix_seconds() - 5}))});
    let (mut on_a, mut on_b, mut bo) = (a.hello(earlier.clone()).await, b.user("ana").await, b.user("bo").await);

    let revoked = a.api("POST /users/ana/revoke", Value::Null).await.ok()["revoked"].as_u64().unwrap();

    on_a.expect_close(4501).await;
    on_b.expect_close(4501).await;
    for credentials in [earlier, json!({"token": token("ana")}), json!({"session": on_a.welcome["session"]})] {
        b.connect().await.refused("hello", credentials, "unauthorized").await;
    }
    b.hello(json!({"token": token_with("ana", json!({"iat": revoked / 1000 + 1}))})).await;
    bo.send(WORLD, "still here").await;
}

#[tokio::test]
async fn a_token_from_a_clock_that_runs_ahead_escapes_no_removal_or_revocation() {
    let stack = Stack::with(WITH_API).await;
    let node = stack.node().await;
    let ahead = token_with("ana", json!({"iat": unix_seconds() + 50, "groups": ["guild"]}));
    let mut ana = node.hello(json!({"token": ahead})).await;
    ana.join("group:guild").await;

    node.api("DELETE /users/ana/groups/guild", Value::Null).await.ok();
    ana.expect_event("chat.left").await;
    node.api("POST /users/ana/revoke", Value::Null).await.ok();

    node.turns_away(&ahead, "unauthorized", 4501).await;
    node.turns_away(&token_with("ana", json!({"iat": unix_seconds() * 1000})), "unauthorized", 4500).await;
}

#[tokio::test]
async fn a_revocation_whose_publish_is_lost_still_disconnects() {
    let stack = Stack::with(WITH_API).await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let mut ana = a.user("ana").await;

    link.refuse();
    a.becomes_unready().await;
    b.api("POST /users/ana/revoke", Value::Null).await.ok();
    link.heal();

    ana.expect_close(4501).await;
}

#[tokio::test]
async fn a_request_is_timed_under_its_operation_id() {
    let stack = Stack::with(WITH_API).await;
    let node = stack.node().await;

    node.api_get("/users/ana").await;
    node.api_get("/users/bo").await;
    node.api("GET /no/such/route", Value::Null).await.refused(404, "not_found");

    assert_eq!(node.metric(r#"lobbyd_request_latency_seconds_count{op="read_user"}"#).await, 2.0);
    assert_eq!(node.metric(r#"lobbyd_request_latency_seconds_count{op="api"}"#).await, 1.0);
    assert_eq!(node.metric(r#"lobbyd_requests_total{op="api",outcome="ok"}"#).await, 2.0);
}

#[tokio::test]
async fn the_document_describes_the_data_of_each_kind_of_webhook_event() {
    let stack = Stack::with(WITH_API).await;
    let types = &stack.node().await.api_get("/openapi.json").await["components"]["schemas"];
    let reference = |name: &str| json!({"$ref": format!("#/components/schemas/{name}")});

    assert_eq!(types["Event"]["properties"]["data"], reference("EventData"));
    assert_eq!(
        types["EventData"]["anyOf"],
        json!(
            [
                "RoomChange",
                "FinalStandings",
                "DueJob",
                "UserLinked",
                "UserMissed",
                "QueuePenalized",
                "LedgerEvent",
                "GuildChange"
            ]
            .map(reference)
        )
    );
}

const MANUAL: &str = include_str!("../../docs/reference/api.md");
const HOW_TO: &str = include_str!("../../docs/how-to/backend.md");

#[tokio::test]
async fn the_manual_has_every_route_and_its_example_runs() {
    let stack = Stack::with(WITH_API).await;
    let node = stack.node().await;
    for (path, operations) in node.api_get("/openapi.json").await["paths"].as_object().unwrap() {
        for method in operations.as_object().unwrap().keys() {
            let route = format!("| `{} {}` |", method.to_uppercase(), &path["/api/v1".len()..]);
            assert!(MANUAL.contains(&route), "docs/reference/api.md lacks {route}");
        }
    }
    let example = HOW_TO.split("```").nth(1).unwrap().strip_prefix("sh").unwrap();
    let mut shell = Process::command("sh");
    shell.args(["-ec", example]).env("no_proxy", "*");
    shell.env("API_KEY", API_KEY).env("LOBBY_URL", format!("http://{}", node.address));

    assert!(Process::spawn("the example", &mut shell).exited().await.success());

    let mut ana = node.user("ana").await;
    assert_eq!(texts(&ana.whole_history("system:notices", 50).await), ["Restart at five"]);
    assert_eq!(ana.ok("lobby.list", json!({"bucket": "public"})).await["rooms"][0]["name"], "EU 1");
    ana.join("group:guild-7").await;
}
