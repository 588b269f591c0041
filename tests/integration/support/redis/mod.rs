//! The Redis that a test runs against. Only this module knows its topology.

mod cluster;
mod failover;
mod monitor;
mod security;
mod sentinel;
mod server;

use std::net::SocketAddr;
use std::path::PathBuf;

use futures::future::join_all;
use redis::FromRedisValue;

pub use self::cluster::slot_of;
pub use self::failover::Pair;
pub use self::monitor::{Monitor, Trip};
use self::security::Security;
pub use self::security::{Authority, REDIS_RULES};
use self::server::{Kind, Server};
use super::node::Launch;
use super::proxy::Proxy;

/// How long a primary that has a replica may be silent before it is replaced.
const DOWN_AFTER_MS: u64 = 1500;

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Topology {
    Single,
    Sentinel,
    Cluster,
}

impl Topology {
    pub fn from_environment() -> Self {
        let name = std::env::var("TEST_REDIS_TOPOLOGY").unwrap_or("single".into());
        name.parse().expect("TEST_REDIS_TOPOLOGY must be single, sentinel or cluster")
    }
}

#[derive(Clone, Copy)]
pub struct Setup {
    pub topology: Topology,
    /// One for each primary.
    pub replicas: bool,
    pub tls: bool,
    pub acl: bool,
}

impl Setup {
    pub fn plain(topology: Topology) -> Self {
        Self { topology, replicas: false, tls: false, acl: false }
    }

    /// What `TEST_REDIS_TOPOLOGY` and `TEST_REDIS_ACL` ask for.
    pub fn from_environment() -> Self {
        Self { acl: std::env::var_os("TEST_REDIS_ACL").is_some(), ..Self::plain(Topology::from_environment()) }
    }

    pub fn replicated(topology: Topology) -> Self {
        Self { replicas: true, ..Self::plain(topology) }
    }
}

pub struct Redis {
    pub setup: Setup,
    /// Those that hold data; at the start, primaries come before replicas.
    pub servers: Vec<Server>,
    pub sentinels: Vec<Server>,
    security: Security,
}

impl Redis {
    pub async fn start() -> Self {
        Self::with(Setup::from_environment()).await
    }

    pub async fn with(setup: Setup) -> Self {
        let security = Security { authority: setup.tls.then(Authority::create), acl: setup.acl };
        let (kind, shards) = match setup.topology {
            Topology::Cluster => (Kind::ClusterNode, cluster::SHARDS),
            _ => (Kind::Data, 1),
        };
        let servers = (0..shards * (1 + usize::from(setup.replicas))).map(|_| Server::new(kind, &security)).collect();
        let mut redis = Self { setup, servers, sentinels: Vec::new(), security };
        match setup.topology {
            Topology::Single => {
                let follow = format!("replicaof 127.0.0.1 {}", redis.servers[0].address().port());
                redis.servers[1..].iter().for_each(|replica| replica.configure(&follow));
                redis.start_again().await;
            }
            Topology::Sentinel => redis.form_sentinels().await,
            Topology::Cluster => redis.form_cluster().await,
        }
        redis
    }

    pub fn program() -> PathBuf {
        match std::env::var_os("TEST_REDIS_SERVER") {
            Some(program) => which::which(program).expect("TEST_REDIS_SERVER names no program"),
            None => which::which("valkey-server")
                .or_else(|_| which::which("redis-server"))
                .expect("the tests need valkey-server or redis-server on PATH"),
        }
    }

    /// That of the first server.
    pub fn url(&self) -> String {
        self.security.url(Kind::Data, self.servers[0].address())
    }

    /// A way to every server that can be broken, and the URL of the first through it.
    pub async fn proxy(&self) -> (Proxy, String) {
        let proxy = Proxy::start_many(self.servers.iter().chain(&self.sentinels).map(Server::address)).await;
        let url = self.security.url(Kind::Data, proxy.address());
        (proxy, url)
    }

    /// Gives a node the settings that lead here, through the proxy if there is one.
    pub fn attach(&self, mut launch: Launch, proxy: Option<&Proxy>) -> Launch {
        let way_to = |server: &Server| -> SocketAddr {
            proxy.map_or(server.address(), |proxy| proxy.address_for(server.address()))
        };
        if let Some(authority) = &self.security.authority {
            launch = launch.set("redis.ca_file", authority.ca_file().to_str().unwrap());
        }
        if !self.sentinels.is_empty() {
            let urls: Vec<_> =
                self.sentinels.iter().map(|one| self.security.url(Kind::Sentinel, way_to(one))).collect();
            launch = launch.set("redis.sentinels", &urls.join(",")).set("redis.master", sentinel::MASTER);
        }
        launch.set("redis.url", &self.security.url(Kind::Data, way_to(&self.servers[0])))
    }

    /// Stops cleanly, keeping the data.
    pub async fn stop(&mut self) {
        join_all(self.servers.iter_mut().map(Server::stop)).await;
    }

    /// Stops at once, losing everything since the last [`Self::save`].
    pub fn crash(&mut self) {
        self.servers.iter_mut().for_each(Server::crash);
    }

    /// Starts the servers that are down.
    pub async fn start_again(&mut self) {
        let all = self.servers.iter_mut().chain(&mut self.sentinels);
        join_all(all.filter(|server| !server.is_started()).map(Server::start)).await;
        self.becomes_whole().await;
    }

    pub async fn save(&self) {
        self.run(&["SAVE"]).await;
    }

    /// Asks the primary that has the command's key, or the first if it has none.
    pub async fn query<T: FromRedisValue>(&self, words: &[&str]) -> T {
        for index in self.primaries().await {
            match self.servers[index].try_query(words).await {
                Err(error) if error.code() == Some("MOVED") => {}
                reply => return reply.unwrap_or_else(|error| panic!("{words:?}: {error}")),
            }
        }
        panic!("no primary takes {words:?}")
    }

    /// The answer of each primary.
    pub async fn query_each<T: FromRedisValue>(&self, words: &[&str]) -> Vec<T> {
        join_all(self.primaries().await.into_iter().map(|index| self.servers[index].query(words))).await
    }

    /// A command about the server itself goes to all of them.
    pub async fn run(&self, words: &[&str]) {
        match words[0] {
            "ACL" | "CLIENT" | "CONFIG" | "SAVE" | "SCRIPT" => {
                join_all(self.servers.iter().map(|server| server.run(words))).await;
            }
            "FLUSHALL" => drop(self.query_each::<()>(words).await),
            _ => drop(self.query::<redis::Value>(words).await),
        }
    }

    /// Sorted.
    pub async fn keys(&self, pattern: &str) -> Vec<String> {
        let mut keys = self.query_each::<Vec<String>>(&["KEYS", pattern]).await.concat();
        keys.sort();
        keys
    }

    pub async fn subscribed_channels(&self) -> Vec<String> {
        self.query_each::<Vec<String>>(&["PUBSUB", "SHARDCHANNELS"]).await.concat()
    }

    pub async fn drop_subscribers(&self) {
        self.run(&["CLIENT", "KILL", "TYPE", "pubsub"]).await;
    }

    pub fn log(&self) -> String {
        self.servers.iter().map(Server::log).collect()
    }
}
