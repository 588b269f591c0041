//! Finding users and rooms by name.

use crate::support::*;

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY), ("limits.new_rooms_per_minute", "1000")];

pub async fn find(client: &mut Client, name: &str) -> Vec<String> {
    ids(&client.ok("user.find", json!({"name": name})).await["users"]).into_iter().map(String::from).collect()
}

/// The items of every page of a route whose query has begun.
pub async fn all_pages(node: &Node, route: &str, list: &str) -> Value {
    let (mut items, mut cursor) = (Vec::new(), json!(""));
    while let Some(next) = cursor.as_str() {
        let mut page = node.api_get(&format!("{route}&cursor={next}")).await;
        items.append(page[list].as_array_mut().unwrap());
        cursor = page["next"].take();
    }
    items.into()
}

#[tokio::test]
async fn without_a_database_a_player_is_found_by_their_whole_name_while_online_and_by_their_id_always() {
    let stack = Stack::without_database(WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let mut bo = b.user("bo").await;
    let mut first = a.user_with("u1", json!({"name": "Émile Straße"})).await;
    let _second = b.user_with("u2", json!({"name": "ÉMILE STRASSE"})).await;

    assert_eq!(find(&mut bo, " e\u{301}mile strasse ").await, ["u1", "u2"]);
    assert_eq!(find(&mut bo, "bo").await, ["bo"]);
    for nobody in ["Émile", "U1", "guest:0123456789abcdef"] {
        assert_eq!(find(&mut bo, nobody).await, [""; 0]);
    }
    first.close().await;

    eventually("she has gone", async || a.api_get("/users/u1").await["online"] == false).await;
    assert_eq!(find(&mut bo, "émile straße").await, ["u2"]);
    assert_eq!(bo.ok("user.find", json!({"name": "u1"})).await["users"], json!([{"id": "u1", "name": "Émile Straße"}]));
}

#[tokio::test]
async fn a_search_does_not_find_those_who_hide_from_the_caller_but_the_backends_does() {
    let stack = Stack::without_database(WITH_API).await;
    let node = stack.node().await;
    let mut bo = node.user("bo").await;
    let closed = json!({"whispers": "nobody", "invitations": "nobody", "requests": "nobody"});
    let mut hiders = Vec::new();
    for (id, op, fields) in [
        ("u1", "status.set", json!({"status": "invisible"})),
        ("u2", "status.set", json!({"presence": "friends"})),
        ("u3", "user.block", json!({"user": "bo"})),
        ("u4", "status.set", closed),
        ("u5", "status.set", json!({"whispers": "friends"})),
    ] {
        let mut ana = node.user_with(id, json!({"name": "Ana"})).await;
        ana.ok(op, fields).await;
        hiders.push(ana);
    }

    assert_eq!(find(&mut bo, "ana").await, ["u5"]);
    for (id, is_found) in [("u1", true), ("u2", true), ("u3", false), ("u4", false)] {
        assert_eq!(find(&mut bo, id).await == [id], is_found, "{id}");
    }
    assert_eq!(ids(&all_pages(&node, "/users?name=AN&limit=2", "users").await), ["u1", "u2", "u3", "u4", "u5"]);
    for query in ["name=%20", "name=an&cursor=00"] {
        node.api(&format!("GET /users?{query}"), Value::Null).await.refused(400, "bad_request");
    }
}

#[tokio::test]
async fn namesakes_who_hide_from_the_caller_do_not_crowd_out_the_others() {
    let stack = Stack::with_database(Engine::Sqlite, WITH_API).await;
    let node = stack.node().await;
    let mut bo = node.user("bo").await;
    let named_ana = async |n: usize| {
        let mut ana = node.user_with(&format!("u{n:03}"), json!({"name": "Ana"})).await;
        if n < 60 {
            ana.toward("user.block", "bo").await;
        } else if n < 110 {
            ana.ok("status.set", json!({"status": "invisible"})).await;
        }
        ana
    };
    let _namesakes = futures::future::join_all((0..112).map(&named_ana)).await;
    stack.database().comes_to_have(113, "users").await;

    let online_first: Vec<_> = (110..112).chain(60..108).map(|n| format!("u{n:03}")).collect();
    assert_eq!(find(&mut bo, "ana").await, online_first);
}

#[tokio::test]
async fn the_index_follows_a_new_name_an_erasure_and_a_nodes_death() {
    let stack =
        Stack::with(&[("api.key", API_KEY), ("presence.heartbeat_ms", "300"), ("presence.timeout_ms", "1500")]).await;
    let (mut a, b) = stack.two_nodes().await;
    let (mut ana, _cy) = (a.user_with("u1", json!({"name": "Ana"})).await, a.user("cy").await);
    let named = async |name: &str| b.api_get(&format!("/users?name={name}")).await["users"].take();

    ana.ok("auth.refresh", json!({"token": token_with("u1", json!({"name": "Zoë"}))})).await;
    eventually("she has the new name", async || named("zo").await == json!([{"id": "u1", "name": "Zoë"}])).await;
    assert_eq!(named("an").await, json!([]));
    b.api("DELETE /users/u1", Value::Null).await.ok();
    assert_eq!((named("zo").await, ids(&named("cy").await)), (json!([]), vec!["cy"]));
    a.kill();

    eventually("the index is empty", async || stack.redis.keys("*}:names*").await.is_empty()).await;
}

#[tokio::test]
async fn the_backend_finds_rooms_by_name_in_every_bucket_and_reads_a_users_room() {
    let stack = Stack::with(WITH_API).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let private = ana.create_room(json!({"bucket": "eu", "name": "Secret CAFÉ", "visibility": "private"})).await;
    let mut wanted = Vec::new();
    for n in 0..230 {
        let name = if n % 10 == 0 { "Café" } else { "Other" };
        let room = node.api("POST /rooms", json!({"bucket": "eu-2", "name": name, "capacity": 2})).await.ok();
        wanted.extend(room["room"]["id"].as_str().filter(|_| n % 10 == 0).map(String::from));
    }
    wanted.sort();
    wanted.insert(0, private.clone());

    for limit in [1, 7, 50] {
        assert_eq!(ids(&all_pages(&node, &format!("/rooms?name=café&limit={limit}"), "rooms").await), wanted);
    }
    assert_eq!(ids(&all_pages(&node, "/rooms?name=café&bucket=eu", "rooms").await), [&private]);
    assert_eq!(node.api_get("/rooms?name=nowhere").await, json!({"rooms": [], "next": null}));
    assert_eq!(node.api_get("/users/ana/room").await["room"]["id"], private);
    ana.leave_room().await;
    assert_eq!(node.api_get("/users/ana/room").await, json!({"room": null}));
}

#[tokio::test]
async fn a_search_costs_the_same_however_many_are_online() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut bo, _ana) = (node.user("bo").await, node.user_with("u1", json!({"name": "Ana"})).await);
    // The least of a few tries leaves out the node's own background commands.
    let mut commands = async || {
        let mut least = u64::MAX;
        for _ in 0..10 {
            let before = stack.redis.statistic("total_commands_processed").await;
            assert_eq!(find(&mut bo, "ana").await, ["u1"]);
            least = least.min(stack.redis.statistic("total_commands_processed").await - before);
        }
        least
    };
    let among_two = commands().await;

    let _crowd = node.users("ana", 500).await;

    let among_many = commands().await;
    assert!(among_many < 2 * among_two, "{among_two} commands, and then {among_many}");
}
