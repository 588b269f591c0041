//! Requests that are wrong, and requests that only look wrong because a game engine wrote them.

use tokio_tungstenite::tungstenite::Message;

use crate::support::*;

#[tokio::test]
async fn an_unreadable_request_gets_a_reply_with_a_null_id() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    for garbage in ["", "hello", "{", "[]", "42", "null", r#"[1,"ping"]"#, r#"{"id":{},"op":"ping"}"#] {
        let reply = ana.request_raw(garbage).await;
        assert_eq!(
            (reply.get("id"), &reply["error"]["code"]),
            (Some(&Value::Null), &json!("bad_request")),
            "{garbage}"
        );
    }
    assert_eq!(ana.request_raw(vec![0xfe, 0xff]).await["error"]["code"], "bad_request");

    ana.ok("ping", json!({})).await;
}

#[tokio::test]
async fn ids_are_echoed_on_success_and_on_failure() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    for id in [json!(0), json!(-1), json!(9007199254740993_u64), json!("7"), json!("a \"b\"")] {
        for (op, code) in
            [(json!("ping"), None), (json!("chat.shout"), Some("unknown_op")), (json!(5), Some("bad_request"))]
        {
            let reply = ana.request_raw(json!({"id": id, "op": op}).to_string()).await;
            assert_eq!((&reply["id"], reply["error"]["code"].as_str()), (&id, code), "{reply}");
        }
    }
}

/// Spoils one field of a good request at a time; the error must have the code and name the field.
async fn expect_refusals(client: &mut Client, op: &str, good: Value, cases: &[(&str, Value, &str)]) {
    for (field, value, code) in cases {
        let mut request = good.clone();
        request[field] = value.clone();
        let error = client.refused(op, request, code).await;
        assert!(error["message"].as_str().unwrap().contains(field), "{op} with a bad {field} gave {error}");
    }
}

#[tokio::test]
async fn a_bad_chat_field_is_named_and_nothing_is_stored() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let good = json!({"channel": WORLD, "text": "hi"});

    let sends = [
        ("text", Value::Null, "bad_request"),
        ("text", json!(5), "bad_request"),
        ("text", json!("é".repeat(2001)), "too_large"),
        ("data", json!("x".repeat(2047)), "too_large"),
        ("nonce", json!("n".repeat(65)), "too_large"),
        ("channel", json!(["public:world"]), "bad_request"),
        ("channel", json!("world"), "bad_request"),
        ("channel", json!("public:"), "bad_request"),
        ("channel", json!("public:{tag}"), "bad_request"),
    ];
    expect_refusals(&mut ana, "chat.send", good.clone(), &sends).await;
    let joins = [
        ("after", json!("not a cursor"), "bad_request"),
        ("recent", json!(-1), "bad_request"),
        ("recent", json!(1.5), "bad_request"),
    ];
    expect_refusals(&mut ana, "chat.join", good.clone(), &joins).await;
    let reads = [("before", json!("not a cursor"), "bad_request"), ("limit", json!("ten"), "bad_request")];
    expect_refusals(&mut ana, "chat.history", good, &reads).await;

    assert_eq!(stack.redis.keys("*{c:*").await, [""; 0]);
}

#[tokio::test]
async fn a_bad_room_or_list_field_is_named_and_nothing_is_stored() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let good = json!({"bucket": BUCKET, "name": "Dunes", "capacity": 4});

    let creates = [
        ("bucket", json!(""), "bad_request"),
        ("bucket", json!("two words"), "bad_request"),
        ("name", json!("é".repeat(65)), "too_large"),
        ("name", json!("bell\u{7}"), "bad_request"),
        ("capacity", Value::Null, "bad_request"),
        ("capacity", json!(0), "bad_request"),
        ("capacity", json!(101), "bad_request"),
        ("capacity", json!(4.5), "bad_request"),
        ("capacity", json!("4"), "bad_request"),
        ("visibility", json!("secret"), "bad_request"),
        ("meta", json!([1]), "bad_request"),
        ("meta", json!({"k": "x".repeat(505)}), "too_large"),
        ("data", json!("x".repeat(2047)), "too_large"),
    ];
    expect_refusals(&mut ana, "room.create", good.clone(), &creates).await;
    let lists = [
        ("cursor", json!("not a cursor"), "bad_request"),
        ("filter", json!("reef"), "bad_request"),
        ("filter", json!({"min_free": "two"}), "bad_request"),
    ];
    expect_refusals(&mut ana, "lobby.list", good, &lists).await;
    expect_refusals(&mut ana, "room.join", json!({}), &[("room", json!(5), "bad_request")]).await;
    expect_refusals(&mut ana, "presence.watch", json!({}), &[("users", json!("bo"), "bad_request")]).await;

    assert_eq!(stack.redis.keys("*{b:*").await, [""; 0]);
}

#[tokio::test]
async fn fields_exactly_at_their_limits_are_accepted() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user(&"u".repeat(64)).await;
    let (name, data) = ("n".repeat(64), "x".repeat(2046));

    let send = json!({"channel": format!("public:{name}"), "text": "🎲".repeat(2000), "data": data, "nonce": name});
    ana.ok("chat.send", send).await;
    let meta = json!({"k": "x".repeat(504)});
    let create = json!({"bucket": name, "name": "🎲".repeat(64), "capacity": 100, "meta": meta, "data": data});
    let room = ana.create_room(create).await;
    ana.send(&format!("room:{room}"), "the longest room id is a channel too").await;
}

#[tokio::test]
async fn a_lone_surrogate_or_deep_nesting_troubles_only_its_sender() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    bo.join(WORLD).await;
    let nested = |depth| format!(r#""text":"deep","data":{}{}"#, "[".repeat(depth), "]".repeat(depth));

    for fields in [r#""text":"\ud83d""#, r#""text":"hi","data":{"a":"\ud83d"}"#, &nested(40), &nested(15_000)] {
        let reply = ana.request_raw(format!(r#"{{"id":"x","op":"chat.send","channel":"{WORLD}",{fields}}}"#)).await;
        assert_eq!(reply["error"]["code"], "bad_request", "{fields:.60} gave {reply}");
    }

    ana.request_raw(format!(r#"{{"id":"x","op":"chat.send","channel":"{WORLD}","text":"\ud83d\ude00"}}"#)).await;
    bo.expect_text(WORLD, "😀").await;
}

#[tokio::test]
async fn a_message_over_32_kib_closes_the_socket() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let ping_of = |bytes: usize| format!("{:bytes$}", r#"{"id":"x","op":"ping"}"#);
    assert!(ana.request_raw(ping_of(32 * 1024)).await.get("ok").is_some());

    ana.write(ping_of(32 * 1024 + 1)).await;

    ana.expect_close(1009).await;
}

#[tokio::test]
async fn json_as_game_engines_write_it_is_understood() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.hello(json!({"token": "", "session": "", "guest": "Ana", "engine": "Unity"})).await;

    let create = r#"{"id":4.0,"op":"room.create","bucket":"b","name":"Godot","capacity":4.0,"meta":[],
        "visibility":null,"data":null,"nonce":"","unknown":{"a":1}}"#;
    let reply = ana.request_raw(Message::binary(create)).await;
    assert_eq!(reply["id"].as_f64(), Some(4.0));
    assert_eq!((&reply["ok"]["room"]["capacity"], &reply["ok"]["room"]["meta"]), (&json!(4), &json!({})));

    for filter in [json!([]), Value::Null, json!({"meta": [], "name": null, "min_free": 1.0})] {
        let page = ana.ok("lobby.list", json!({"bucket": "b", "limit": 5.0, "cursor": "", "filter": filter})).await;
        assert_eq!(ids(&page["rooms"]).len(), 1);
    }
    let room = ana.room().await;
    ana.ok("room.join", json!({"room": room["id"], "code": "", "password": null})).await;
    let version = ana.room().await["version"].as_f64();
    assert_eq!(ana.update_room(json!({"name": null, "capacity": 5.0, "if_version": version})).await["name"], "Godot");

    ana.ok("chat.join", json!({"channel": WORLD, "after": "", "recent": 5.0})).await;
    for text in ["one", "two"] {
        ana.ok("chat.send", json!({"channel": WORLD, "text": text, "data": null, "nonce": ""})).await;
        ana.expect_text(WORLD, text).await;
    }
    ana.ok("chat.history", json!({"channel": WORLD, "before": "", "limit": null})).await;
}

#[tokio::test]
async fn values_come_back_intact_live_and_from_storage() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let data = json!({"steam": 76561198012345678_u64, "a": [], "b": {}, "c": [null, 0.1, i64::MIN, u64::MAX]});
    let text = "سلام 你好 🎲 \"q\" \\ / \n \u{0} \u{2028} %s";
    bo.join(WORLD).await;

    ana.ok("chat.send", json!({"channel": WORLD, "text": text, "data": data})).await;
    let room = ana.create_room(json!({"meta": data, "data": data})).await;

    assert_eq!(bo.expect_text(WORLD, text).await["data"], data);
    let stored = &bo.whole_history(WORLD, 50).await[0];
    assert_eq!((&stored["text"], &stored["data"]), (&json!(text), &data));
    assert_eq!(bo.list().await[0]["meta"], data);
    let joined = bo.join_room(&room).await;
    assert_eq!((&joined["meta"], &joined["data"]), (&data, &data));
}

/// The JSON library gives this key a meaning, so a stored value that has it could not be read back.
#[tokio::test]
async fn a_key_that_the_json_library_reserves_is_refused_and_breaks_no_list() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let key = "$serde_json::private::RawValue";
    let deep = "[".repeat(127) + &"]".repeat(127);

    for value in [json!({"x": {"a": 1, key: 5}}), json!({"x": [{key: "7"}]}), json!({"x": {key: deep}})] {
        let create = json!({"bucket": BUCKET, "name": "A room", "capacity": 4, "meta": value});
        ana.refused("room.create", create, "bad_request").await;
        ana.refused("chat.send", json!({"channel": WORLD, "text": "hi", "data": value}), "bad_request").await;
    }

    ana.create_room(json!({"meta": {"as_a_value": key}})).await;
    assert_eq!(bo.list().await[0]["meta"]["as_a_value"], key);
}

#[tokio::test]
async fn an_empty_lua_table_is_an_empty_list_of_users() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    assert_eq!(ana.ok("presence.watch", json!({"users": {}})).await, json!({"users": []}));
    ana.refused("presence.watch", json!({"users": {"1": "bo"}}), "bad_request").await;
}
