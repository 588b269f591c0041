//! Finding users by name with a database, which has those who are offline too.

use crate::{
    searches::{all_pages, find},
    support::*,
};

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY)];

on_both_engines!(
    the_backend_pages_through_online_and_offline_users_by_a_literal_prefix,
    a_player_finds_whom_they_may_approach_and_cannot_tell_invisible_from_offline,
    redis_corrects_a_database_that_lags,
    a_user_whom_redis_has_forgotten_is_found_until_they_are_erased,
);

async fn visit(node: &Node, id: &str, name: &str) {
    node.user_with(id, json!({"name": name})).await.close().await;
    goes_offline(node, id).await;
}

async fn goes_offline(node: &Node, id: &str) {
    eventually("they are offline", async || node.api_get(&format!("/users/{id}")).await["online"] == false).await;
}

async fn named(node: &Node, query: &str) -> Vec<String> {
    ids(&all_pages(node, &format!("/users?name={query}"), "users").await).into_iter().map(String::from).collect()
}

async fn the_backend_pages_through_online_and_offline_users_by_a_literal_prefix(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let names = ["An", "ANA", "Ana B", "Ana_1", "Anaé", "100%", "1000", "O'Neil\\", "Ao", "Straße"];
    futures::future::join_all(names.iter().zip(0..).map(async |(name, n)| visit(&node, &format!("u{n}"), name).await))
        .await;
    let _online =
        (node.user_with("o1", json!({"name": "Ana"})).await, node.user_with("v1", json!({"name": "ana"})).await);
    node.api("PUT /users/u0/friends/another-made-up-id", Value::Null).await.ok();
    stack.database().comes_to_have(12, "users WHERE seen_at IS NOT NULL").await;
    stack.database().comes_to_have(2, "relations").await;

    for limit in [1, 2, 50] {
        assert_eq!(named(&node, &format!("an&limit={limit}")).await, ["u0", "o1", "u1", "v1", "u2", "u3", "u4"]);
    }
    for (query, found) in [
        ("ana_", &["u3"][..]),
        ("100%25", &["u5"]),
        ("%25", &[]),
        ("_", &[]),
        ("o'neil%5C", &["u7"]),
        ("STRASS", &["u9"]),
    ] {
        assert_eq!(named(&node, query).await, found, "{query}");
    }
    assert_eq!(named(&node, "an&online_only=true").await, ["o1", "v1"]);
    assert_eq!(node.api_get("/users?name=ao").await, json!({"users": [{"id": "u8", "name": "Ao"}], "next": null}));
    assert_eq!(find(&mut node.user("bo").await, "another-made-up-id").await, [""; 0]);
}

async fn a_player_finds_whom_they_may_approach_and_cannot_tell_invisible_from_offline(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let (mut bo, mut anas) = (node.user("bo").await, Vec::new());
    let closed = json!({"whispers": "nobody", "invitations": "nobody", "requests": "nobody"});
    for (id, op, fields) in [
        ("u2", "status.set", json!({"status": "invisible"})),
        ("u3", "status.set", json!({"presence": "friends"})),
        ("u4", "user.block", json!({"user": "bo"})),
        ("u5", "status.set", closed),
        ("u6", "ping", json!({})),
    ] {
        anas.push(node.user_with(id, json!({"name": "Ana"})).await);
        anas.last_mut().unwrap().ok(op, fields).await;
    }
    tokio::join!(visit(&node, "u1", "ANA"), visit(&node, "u7", "Ana"), visit(&node, "u8", "Anatol"));
    node.api("POST /mod/ban", json!({"user": "u7"})).await.ok();
    stack.database().comes_to_have(9, "users").await;

    let while_hiding = bo.ok("user.find", json!({"name": "ana"})).await;
    assert_eq!(ids(&while_hiding["users"]), ["u6", "u1", "u2", "u3"]);
    for ana in &mut anas[..4] {
        ana.close().await;
        goes_offline(&node, ana.id()).await;
    }
    assert_eq!(bo.ok("user.find", json!({"name": "ana"})).await, while_hiding);
    assert_eq!(find(&mut bo, "u7").await, [""; 0]);
    assert_eq!(named(&node, "ana").await.len(), 8);
}

async fn redis_corrects_a_database_that_lags(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user_with("u1", json!({"name": "Ana"})).await, node.user("bo").await);
    stack.database().comes_to_have(2, "users").await;
    let _lock = stack.database().lock().await;

    ana.ok("auth.refresh", json!({"token": token_with("u1", json!({"name": "Zoë"}))})).await;
    let mut hidden = node.user_with("u2", json!({"name": "Zoë"})).await;
    hidden.ok("status.set", json!({"status": "invisible"})).await;

    eventually("she has the new name", async || find(&mut bo, "zoë").await == ["u1"]).await;
    assert_eq!((find(&mut bo, "ana").await, named(&node, "an").await), (vec![], vec![]));
    assert_eq!(named(&node, "zo").await, ["u1", "u2"]);
}

async fn a_user_whom_redis_has_forgotten_is_found_until_they_are_erased(engine: Engine) {
    let stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    let mut mo = node.user_with("mo", json!({"roles": ["moderator"]})).await;
    visit(&node, "u1", "Ana").await;
    stack.database().comes_to_have(2, "users").await;
    // As it does by itself after a month.
    stack.redis.run(&["DEL", &stack.redis.keys("*:user:u1").await[0]]).await;

    let ana = json!({"id": "u1", "name": "Ana"});
    for name in ["ANA", "u1"] {
        assert_eq!(mo.ok("user.find", json!({"name": name})).await, json!({"users": [ana]}));
    }
    let standing = mo.ok("mod.sanctions", json!({"user": "u1"})).await;
    assert_eq!((&standing["known"], &standing["user"]), (&json!(true), &ana));

    node.api("DELETE /users/u1", Value::Null).await.ok();
    assert_eq!([find(&mut mo, "ana").await, find(&mut mo, "u1").await, named(&node, "a").await].concat(), [""; 0]);
}

#[tokio::test]
async fn while_the_database_hangs_a_search_finds_those_who_are_online_and_says_so() {
    let stack = Stack::with_database(Engine::Postgres, WITH_API).await;
    let (node, proxy) = stack.node_behind_database_proxy().await;
    visit(&node, "u1", "Ana").await;
    let mut ana = node.user_with("u2", json!({"name": "Ana"})).await;
    stack.database().comes_to_have(2, "users").await;
    let state = async || node.api_get("/database").await["database"].take();

    proxy.stall();

    let online = json!([{"id": "u2", "name": "Ana"}]);
    assert_eq!(ana.ok("user.find", json!({"name": "ana"})).await, json!({"users": online, "online_only": true}));
    assert_eq!(node.api_get("/users?name=a").await, json!({"users": online, "next": null, "online_only": true}));
    assert_eq!(find(&mut ana, "u1").await, ["u1"]);
    eventually("the database counts as down", async || state().await["up"] == false).await;
    proxy.heal();
    eventually("it counts as up", async || state().await["up"] == true).await;
    assert_eq!((named(&node, "a").await.len(), &state().await["engine"]), (2, &json!("postgres")));
}
