//! Saves: versions, caps, who may read them, and the API.

mod personal_data;
mod repeats;

use futures::future::join_all;

use crate::linking::guest::link;
use crate::support::*;

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY), ("saves.writes_per_minute", "10000")];

on_both_engines!(
    a_version_guards_a_write_and_never_comes_back,
    a_value_comes_back_as_it_was_written,
    others_read_only_public_saves_and_not_across_a_block_or_a_ban,
    of_racing_writers_on_two_nodes_exactly_one_wins,
    the_caps_hold_against_racing_writers_and_a_lowered_cap_lets_a_save_shrink,
    the_backend_lists_reads_writes_and_deletes,
    a_save_that_a_link_moves_outranks_every_version_of_the_accounts,
);

/// Gives the new version.
async fn put(client: &mut Client, key: &str, value: Value) -> u64 {
    client.ok("save.put", json!({"key": key, "value": value})).await["version"].as_u64().unwrap()
}

async fn get(client: &mut Client, key: &str) -> Value {
    client.ok("save.get", json!({"key": key})).await
}

fn nothing() -> Value {
    json!({"value": null, "version": 0})
}

fn keys(page: &Value) -> Vec<&str> {
    page["saves"].as_array().unwrap().iter().map(|save| save["key"].as_str().unwrap()).collect()
}

async fn a_version_guards_a_write_and_never_comes_back(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let (mut phone, mut laptop) = (a.user("ana").await, b.user("ana").await);
    let at = |version: f64| json!({"key": "slot", "value": {"from": version}, "if_version": version});
    assert_eq!(get(&mut phone, "slot").await, nothing());

    phone.refused("save.put", at(1.0), "conflict").await;
    assert_eq!(phone.ok("save.put", at(0.0)).await, json!({"version": 1}));
    assert_eq!(laptop.refused("save.put", at(0.0), "conflict").await["reason"], "save_changed");
    assert_eq!(laptop.ok("save.put", at(1.0)).await, json!({"version": 2}));
    assert_eq!(put(&mut phone, "Slot", json!(false)).await, 1);
    phone.refused("save.delete", json!({"key": "slot", "if_version": 1}), "conflict").await;
    assert_eq!(get(&mut phone, "slot").await, json!({"value": {"from": 1.0}, "version": 2}));

    assert_eq!(put(&mut phone, "slot", Value::Null).await, 0);
    // Deleting a save with a lower version must not bring the higher ones back.
    phone.ok("save.delete", json!({"key": "Slot", "if_version": 1})).await;
    phone.ok("save.delete", json!({"key": "never"})).await;
    assert_eq!(get(&mut laptop, "slot").await, nothing());
    assert_eq!(phone.ok("save.put", at(0.0)).await, json!({"version": 3}));
    for stale in [1.0, 2.0] {
        laptop.refused("save.put", at(stale), "conflict").await;
    }
}

async fn a_value_comes_back_as_it_was_written(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let deepest = format!("{}{}", "[".repeat(31), "]".repeat(31));
    let largest = format!("\"{}\"", "x".repeat(16 * 1024 - 2));
    let escaped = format!("\"{}\"", r"\u00e9".repeat(5000));
    let odd = r#"{"z":123456789012345678901234567890, "a":[1.10,-0,1E2,[],{}],"\u0000":"\u0000'); --😀","z":null}"#;

    for value in [odd, "[]", "\"\"", "\"null\"", "0", &deepest, &largest, &escaped] {
        let reply = ana.request_raw(format!(r#"{{"id":1,"op":"save.put","key":"k","value": {value} }}"#)).await;
        assert!(reply["ok"].is_object(), "{reply}");
        for route in ["GET /users/ana/saves/k", "GET /users/ana/export"] {
            let text = node.api_request(route, &Value::Null).send().await.unwrap().text().await.unwrap();
            assert!(text.contains(&format!(r#""value":{value}"#)), "{route} gave {text:.300}");
        }
        assert_eq!(get(&mut ana, "k").await["value"], serde_json::from_str::<Value>(value).unwrap());
    }
}

#[tokio::test]
async fn a_bad_request_names_its_field_and_leaves_the_save() {
    let stack = Stack::with_database(Engine::Sqlite, WITH_API).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    put(&mut ana, "k", json!(1)).await;

    for (fields, code, field) in [
        (r#""key":"k""#.to_owned(), "bad_request", "value"),
        (r#""key":"k","value":"\ud800""#.into(), "bad_request", "value"),
        (r#""key":"k","value":1e999"#.into(), "bad_request", "value"),
        (format!(r#""key":"k","value":"{}""#, "x".repeat(16 * 1024 - 1)), "too_large", "value"),
        (format!(r#""key":"k","value":{}{}"#, "[".repeat(32), "]".repeat(32)), "bad_request", "value"),
        (r#""key":"k","value":2,"if_version":-1"#.into(), "bad_request", "if_version"),
        (r#""key":"k","value":2,"public":"false""#.into(), "bad_request", "public"),
        (r#""key":"","value":2"#.into(), "bad_request", "key"),
        (r#""key":"a/b","value":2"#.into(), "bad_request", "key"),
        (r#""key":"..","value":2"#.into(), "bad_request", "key"),
        (format!(r#""key":"{}","value":2"#, "k".repeat(65)), "too_large", "key"),
    ] {
        let error = ana.request_raw(format!(r#"{{"id":1,"op":"save.put",{fields}}}"#)).await["error"].take();
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(field), "{fields:.60}: {error}");
    }
    ana.refused("save.list", json!({"cursor": "\u{0}"}), "bad_request").await;
    assert_eq!(get(&mut ana, "k").await, json!({"value": 1, "version": 1}));
}

async fn others_read_only_public_saves_and_not_across_a_block_or_a_ban(engine: Engine) {
    async fn seen_by(reader: &mut Client) -> Value {
        let save = reader.ok("save.get", json!({"user": "ana", "key": "base"})).await;
        let listed = reader.ok("save.list", json!({"user": "ana"})).await;
        assert_eq!(keys(&listed), &["base"][..usize::from(save != nothing())]);
        save["value"].clone()
    }
    let stack = Stack::with_database(engine, WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    put(&mut ana, "diary", json!("secret")).await;

    for (fields, seen) in [
        (json!({"value": 1}), Value::Null),
        (json!({"value": 2, "public": true}), json!(2)),
        (json!({"value": 3}), json!(3)),
        (json!({"value": 4, "public": false}), Value::Null),
        (json!({"value": 5, "public": null}), Value::Null),
        (json!({"value": 6, "public": true}), json!(6)),
        (json!({"value": null}), Value::Null),
        (json!({"value": 7}), Value::Null),
        (json!({"value": 8, "public": true}), json!(8)),
    ] {
        ana.ok("save.put", merged(fields.clone(), json!({"key": "base"}))).await;
        assert_eq!(seen_by(&mut bo).await, seen, "after {fields}");
    }
    assert_eq!(keys(&ana.ok("save.list", json!({"user": "ana"})).await), ["base", "diary"]);
    bo.ok("save.put", json!({"user": "ana", "key": "base", "value": "his own"})).await;

    ana.toward("user.block", "bo").await;
    assert_eq!(seen_by(&mut bo).await, Value::Null);
    ana.toward("user.unblock", "bo").await;
    bo.toward("user.block", "ana").await;
    assert_eq!(seen_by(&mut bo).await, Value::Null);
    bo.toward("user.unblock", "ana").await;
    assert_eq!(seen_by(&mut bo).await, 8);
    a.api("POST /mod/ban", json!({"user": "ana"})).await.ok();
    assert_eq!(seen_by(&mut bo).await, Value::Null);
}

/// Ana's devices, half on each node.
async fn devices(a: &Node, b: &Node) -> Vec<Client> {
    join_all((0..12).map(|nth| [a, b][nth % 2].user("ana"))).await
}

/// Sends a request from each device at once, and gives the replies.
async fn race(devices: &mut [Client], fields: impl Fn(usize) -> Value) -> Vec<Value> {
    join_all(devices.iter_mut().enumerate().map(|(nth, device)| device.request("save.put", fields(nth)))).await
}

fn winners(replies: &[Value], reason_of_the_rest: &str) -> Vec<usize> {
    assert!(
        replies.iter().all(|it| it["ok"].is_object() || it["error"]["reason"] == reason_of_the_rest),
        "{replies:?}"
    );
    (0..replies.len()).filter(|nth| replies[*nth]["ok"].is_object()).collect()
}

async fn of_racing_writers_on_two_nodes_exactly_one_wins(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let mut devices = devices(&a, &b).await;

    for version in 0..8 {
        let replies = race(&mut devices, |nth| json!({"key": "slot", "value": nth, "if_version": version})).await;
        let [winner] = winners(&replies, "save_changed")[..] else { panic!("{replies:?}") };
        assert_eq!(get(&mut devices[0], "slot").await, json!({"value": winner, "version": version + 1}));
    }

    let replies = race(&mut devices, |nth| json!({"key": "unguarded", "value": nth})).await;
    let mut versions: Vec<_> = replies.iter().map(|reply| reply["ok"]["version"].as_u64().unwrap()).collect();
    versions.sort();
    assert_eq!(versions, Vec::from_iter(1..=12));
}

async fn the_caps_hold_against_racing_writers_and_a_lowered_cap_lets_a_save_shrink(engine: Engine) {
    let stack = Stack::with_database(engine, &[("saves.max_keys", "5"), ("saves.max_bytes", "3002")]).await;
    let (a, b) = stack.two_nodes().await;
    let mut devices = devices(&a, &b).await;
    let of_bytes = |bytes: usize| json!("x".repeat(bytes - 2));

    let large = race(&mut devices, |nth| json!({"key": format!("large{nth}"), "value": of_bytes(1000)})).await;
    let small = race(&mut devices, |nth| json!({"key": format!("small{nth}"), "value": 1})).await;

    let large = winners(&large, "saves_full");
    assert_eq!((large.len(), winners(&small, "saves_full").len()), (3, 2));
    let key = format!("large{}", large[0]);
    let strict = stack.serve().set("saves.max_keys", "1").set("saves.max_bytes", "1024").ready().await;
    let mut ana = strict.user("ana").await;
    put(&mut ana, &key, of_bytes(1000)).await;
    put(&mut ana, &key, of_bytes(500)).await;
    ana.refused("save.put", json!({"key": key, "value": of_bytes(501)}), "too_large").await;
    let error = devices[0].refused("save.put", json!({"key": "sixth", "value": 1}), "too_large").await;
    assert!(error["message"].as_str().unwrap().contains("saves.max_keys"), "{error}");
    put(&mut ana, &key, Value::Null).await;
    put(&mut devices[0], "sixth", json!(1)).await;
}

#[tokio::test]
async fn a_players_rates_are_limited_over_all_nodes_and_the_backends_are_not() {
    const SLOW: &[(&str, &str)] =
        &[("api.key", API_KEY), ("saves.writes_per_minute", "2"), ("saves.reads_per_minute", "1")];
    let stack = Stack::with_database(Engine::Sqlite, SLOW).await;
    let (a, b) = stack.two_nodes().await;
    let (mut phone, mut laptop) = (a.user("ana").await, b.user("ana").await);
    let write = |nonce: &str| json!({"key": "k", "value": nonce, "nonce": nonce});
    phone.ok("save.put", write("one")).await;
    laptop.ok("save.put", write("two")).await;

    assert_eq!(phone.refused("save.put", write("three"), "rate_limited").await["reason"], "too_many_save_requests");
    assert_eq!(phone.ok("save.put", write("one")).await, json!({"version": 1}));
    assert_eq!(get(&mut phone, "k").await["value"], "two");
    laptop.refused("save.list", json!({}), "rate_limited").await;
    assert_eq!(a.api("PUT /users/ana/saves/k", json!({"value": 3})).await.ok()["version"], 3);
}

async fn the_backend_lists_reads_writes_and_deletes(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    for key in ["b", "a_1", "B", "a.1", "a-1"] {
        node.api(&format!("PUT /users/ana/saves/{key}"), json!({"value": [key], "public": key == "B"})).await.ok();
    }

    let first = node.api_get("/users/ana/saves?limit=3").await;
    let rest = node.api_get(&format!("/users/ana/saves?cursor={}", first["next"].as_str().unwrap())).await;
    assert_eq!((keys(&first), keys(&rest), &rest["next"]), (vec!["B", "a-1", "a.1"], vec!["a_1", "b"], &Value::Null));
    let updated = first["saves"][0]["updated"].as_u64().unwrap();
    assert!(updated.abs_diff(unix_seconds() * 1000) < 600_000);
    assert_eq!(first["saves"][0], json!({"key": "B", "version": 1, "public": true, "bytes": 5, "updated": updated}));
    assert_eq!(get(&mut node.user("ana").await, "b").await, node.api_get("/users/ana/saves/b").await);

    node.api("PUT /users/ana/saves/b", json!({"value": 2, "if_version": 0})).await.refused(409, "conflict");
    node.api("PUT /users/ana/saves/b", json!({"value": 2, "ifVersion": 0})).await.refused(400, "bad_request");
    node.api("DELETE /users/ana/saves/b?if_version=2", Value::Null).await.refused(409, "conflict");
    node.api("DELETE /users/ana/saves/b?if_version=1", Value::Null).await.ok();
    assert_eq!(node.api_get("/users/ana/saves/b").await, nothing());
}

async fn a_save_that_a_link_moves_outranks_every_version_of_the_accounts(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let (mut laptop, mut guest) = (node.user("ana").await, node.guest("Ana").await);
    for key in ["slot", "slot", "replaced"] {
        put(&mut laptop, key, json!("the account's")).await;
    }
    put(&mut guest, "slot", json!("the guest's")).await;

    link(&node, &mut guest, "ana", json!({"keep": "guest"})).await;

    let mut ana = node.user("ana").await;
    assert_eq!(get(&mut ana, "slot").await, json!({"value": "the guest's", "version": 3}));
    assert_eq!((get(&mut ana, "replaced").await, put(&mut ana, "replaced", json!(1)).await), (nothing(), 3));
    let links = node.api_get("/users/ana/links").await;
    assert_eq!((&links["links"][0]["guest"], &links["links"][0]["kept"]), (&json!(guest.id()), &json!("guest")));
    assert_eq!(node.api_get(&format!("/users/{}/links", guest.id())).await["links"][0]["user"], "ana");
}

#[tokio::test]
async fn without_a_database_each_op_and_route_names_the_setting() {
    let stack = Stack::without_database(WITH_API).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    for op in ["save.put", "save.get", "save.list", "save.delete"] {
        let error = ana.refused(op, json!({"key": "k", "value": 1}), "not_found").await;
        assert!(error["reason"] == "feature_off" && error["message"].as_str().unwrap().contains("database.url"));
    }
    assert!(node.api("GET /users/ana/saves", Value::Null).await.refused(404, "not_found").contains("database.url"));
    assert_eq!(node.api_get("/users/ana/export").await["saves"], json!([]));
}
