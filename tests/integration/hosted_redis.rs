//! Imitations of what hosted services do differently from a plain Redis.

use futures::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::support::*;

/// A proxy that replaces `from` with `to` in the server's replies.
pub struct Disguise {
    pub url: String,
    _task: AbortOnDropHandle<()>,
}

impl Disguise {
    pub async fn of(redis: &Redis, from: &'static str, to: &'static str) -> Self {
        let (listener, server) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), redis.servers[0].address());
        let url = format!("redis://{}", listener.local_addr().unwrap());
        let accept = async move {
            let mut links = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                let server = TcpStream::connect(server).await.unwrap();
                client.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
                let (mut requests, mut to_client) = client.into_split();
                let (mut replies, mut to_server) = server.into_split();
                links.spawn(async move { tokio::io::copy(&mut requests, &mut to_server).await.map(drop) });
                links.spawn(async move {
                    let mut buffer = vec![0; 1 << 20];
                    while let length @ 1.. = replies.read(&mut buffer).await? {
                        let changed = str::from_utf8(&buffer[..length]).map(|text| text.replace(from, to));
                        to_client.write_all(changed.as_ref().map_or(&buffer[..length], |text| text.as_bytes())).await?;
                    }
                    Ok(())
                });
            }
        };
        Self { url, _task: AbortOnDropHandle::new(tokio::spawn(accept)) }
    }
}

async fn many_players_act_at_once(node: &Node) {
    let mut players = node.users("player", 40).await;
    join_all(players.iter_mut().map(async |player| {
        let channel = format!("public:{}", player.id());
        player.join(&channel).await;
        player.send_numbered(&channel, 0..10).await;
        player.expect_numbered(&channel, 0..10).await;
        player.create_room(json!({})).await;
    }))
    .await;
}

#[tokio::test]
async fn a_server_that_hides_its_slots_serves_many_players_at_once() {
    let mut stack = Stack::on(Setup::plain(Topology::Single), &[]).await;
    let (server, bus) = (&mut stack.redis.servers[0], Port::reserve());
    server.crash();
    server.configure(&format!("cluster-enabled yes\ncluster-port {}", bus.number));
    server.start().await;
    server.run(&["CLUSTER", "ADDSLOTSRANGE", "0", "16383"]).await;
    let is_up = async || server.query::<String>(&["CLUSTER", "INFO"]).await.contains("cluster_state:ok");
    eventually("the server has every slot", is_up).await;
    let disguise = Disguise::of(&stack.redis, "$7\r\ncluster\r\n", "$10\r\nstandalone\r\n").await;
    let mut node = stack.serve().set("redis.url", &disguise.url).ready().await;

    many_players_act_at_once(&node).await;

    node.process.expect_line("it met the refusal", |line| line.contains("span slots").then_some(())).await;
    assert!(!node.process.stderr().contains("internal error"), "{}", node.process.stderr());
}

#[tokio::test]
async fn a_cluster_that_gives_out_ip_addresses_is_verified_against_the_name_in_the_url() {
    let stack = Stack::on(Setup::plain(Topology::Cluster), &[]).await;
    let (authority, ports) = (Authority::naming("DNS:localhost"), [(); 3].map(|()| Port::reserve()));
    let file = |name: &str| authority.ca_file().with_file_name(name).to_str().unwrap().to_owned();
    let (certificate, key) = (file("server.pem"), file("server.key"));
    for (server, port) in stack.redis.servers.iter().zip(&ports) {
        let port = port.number.to_string();
        server.run(&["CONFIG", "SET", "tls-auth-clients", "no"]).await;
        server.run(&["CONFIG", "SET", "tls-cert-file", &certificate, "tls-key-file", &key, "tls-port", &port]).await;
        server.run(&["CONFIG", "SET", "cluster-announce-port", &port, "cluster-announce-tls-port", &port]).await;
    }
    // A node would try again, but `lobbyd check` asks once.
    eventually("every server has heard of the new ports", async || {
        let views = stack.redis.query_each::<String>(&["CLUSTER", "NODES"]).await;
        views.iter().all(|view| ports.iter().all(|port| view.contains(&format!(":{}@", port.number))))
    })
    .await;
    let at = |launch: Launch, host: &str| {
        launch.set("redis.url", &format!("rediss://{host}:{}", ports[0].number)).set("redis.ca_file", &file("ca.pem"))
    };

    many_players_act_at_once(&at(stack.serve(), "localhost").ready().await).await;
    at(Launch::new(&["check"]).set("auth.guests", "true"), "localhost").output().await;

    let mut misnamed = at(stack.serve(), "127.0.0.1").listening().await;
    misnamed.process.expect_line("the name is refused", |line| line.contains("peer certificate").then_some(())).await;
    assert_eq!(misnamed.status("/readyz").await, 503);
}

#[tokio::test]
async fn a_node_starts_on_an_evicting_policy_only_when_told_to() {
    let stack = Stack::on(Setup { acl: true, ..Setup::from_environment() }, &[]).await;
    let mut running = stack.node().await;
    let last = stack.redis.servers.last().unwrap();

    last.run(&["CONFIG", "SET", "maxmemory", "100mb", "maxmemory-policy", "volatile-lru"]).await;

    let error = stack.serve().failure().await;
    assert!(error.contains("volatile-lru") && error.contains(&last.address().to_string()), "{error}");
    stack.serve().set("redis.allow_eviction", "true").ready().await;
    running.process.expect_line("it warns", |line| line.contains("volatile-lru").then_some(())).await;
    eventually("the metric shows it", async || running.metric("lobbyd_redis_evicts").await == 1.0).await;
    running.user("ana").await.send(WORLD, "still here").await;
}

#[tokio::test]
async fn a_node_that_may_not_ask_about_memory_serves_and_says_so() {
    let stack = Stack::on(Setup { acl: true, ..Setup::from_environment() }, &[]).await;
    stack.redis.run(&["ACL", "SETUSER", "lobbyd", "-info", "-scan", "-memory"]).await;

    let mut node = stack.node().await;

    node.user("ana").await.send(WORLD, "hello").await;
    node.process.expect_line("it warns", |line| line.contains("from filling up or evicting").then_some(())).await;
}
