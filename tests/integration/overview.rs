//! What the operator's page reads, and the switches of both pages.

use crate::support::*;

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY)];

#[tokio::test]
async fn any_node_gives_every_nodes_figures_until_it_dies() {
    let stack = Stack::with(WITH_API).await;
    let (a, mut b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.join(WORLD).await;
    ana.send_numbered(WORLD, 0..3).await;
    let figures = async || {
        let overview = a.api_get("/nodes").await;
        let of = |node: &Value| ["connections", "messages", "deliveries"].map(|figure| node[figure].as_u64().unwrap());
        let mut nodes: Vec<_> = overview["nodes"].as_array().unwrap().iter().map(of).collect();
        nodes.sort();
        (overview["online"].as_u64().unwrap(), nodes)
    };

    eventually("both have reported", async || figures().await == (2, vec![[1, 0, 3], [1, 3, 0]])).await;
    b.kill();
    eventually("one is left", async || figures().await.1 == [[1, 3, 0]]).await;
}

#[tokio::test]
async fn buckets_are_listed_with_their_rooms() {
    let stack = Stack::with(WITH_API).await;
    let node = stack.node().await;
    let mut hosts = node.users("host", 4).await;
    for (host, (bucket, visibility)) in
        hosts.iter_mut().zip([("b", "public"), ("a", "public"), ("a", "private"), ("c", "public")])
    {
        host.create_room(json!({"bucket": bucket, "visibility": visibility})).await;
    }
    hosts[3].leave_room().await;

    let first = node.api_get("/buckets?limit=1").await;
    let rest = node.api_get(&format!("/buckets?cursor={}", first["next"].as_str().unwrap())).await;

    assert_eq!(first["buckets"], json!([{"bucket": "a", "rooms": 2, "joinable": 1}]));
    assert_eq!(rest, json!({"buckets": [{"bucket": "b", "rooms": 1, "joinable": 1}], "next": null}));
}

#[tokio::test]
async fn a_users_connections_come_from_every_node_and_a_dead_one_is_named() {
    let stack = Stack::with(WITH_API).await;
    let (a, mut b) = stack.two_nodes().await;
    let mut tabs = [a.user("ana").await, b.user("ana").await, b.user("ana").await];
    tabs[1].join(WORLD).await;
    let counts = async || {
        let found = a.api_get("/users/ana/connections").await;
        let connections = found["connections"].as_array().unwrap();
        let in_world = connections.iter().filter(|connection| connection["channels"] == json!([WORLD])).count();
        (connections.len(), in_world, found["silent"].as_array().unwrap().len())
    };

    eventually("both nodes answer", async || counts().await == (3, 1, 0)).await;
    b.kill();
    eventually("one does not", async || counts().await == (1, 0, 1)).await;
    assert_eq!(a.api_get("/users/nobody/connections").await["connections"], json!([]));
}

#[tokio::test]
async fn each_page_has_a_strict_policy_and_its_own_switch() {
    let stack = Stack::with(WITH_API).await;
    let statuses = async |launch: Launch| {
        let node = launch.ready().await;
        let mut statuses = Vec::new();
        for path in ["/", "/operator", "//operator/index.html"] {
            let page = node.get(path).await;
            let policy = page.headers().get("content-security-policy").map(|policy| policy.to_str().unwrap());
            assert!(page.status() == 404 || policy.is_some_and(|policy| policy.starts_with("default-src 'self';")));
            statuses.push(page.status().as_u16());
        }
        statuses
    };

    assert_eq!(statuses(stack.serve()).await, [200, 200, 200]);
    assert_eq!(statuses(stack.serve().set("http.demo", "false")).await, [404, 200, 200]);
    assert_eq!(statuses(stack.serve().set("http.operator", "false")).await, [200, 404, 404]);
    assert_eq!(statuses(stack.serve().unset("api.key")).await, [200, 404, 404]);
}
