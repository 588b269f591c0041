//! One test's deployment: a Redis, perhaps a database, and the settings that its nodes share.

use futures::future::OptionFuture;

use super::database::{Database, Engine};
use super::node::{Launch, Node};
use super::paused_node::PausedNode;
use super::proxy::Proxy;
use super::redis::{Redis, Setup};
use super::token::SECRET;

/// Limits are out of the way unless a test is about them.
const BASE: &[(&str, &str)] = &[
    ("auth.jwt_secret", SECRET),
    ("auth.guests", "true"),
    ("log.format", "json"),
    ("http.drain_ms", "200"),
    ("chat.rate_limit", "10000"),
    ("limits.requests_per_second", "10000"),
    ("limits.stored_bytes_per_hour", "10000000000"),
];

/// Short timers, for tests that wait for one; still long enough that a busy machine trips none by itself.
pub const BRISK: &[(&str, &str)] =
    &[("presence.heartbeat_ms", "250"), ("presence.timeout_ms", "2000"), ("rooms.grace_ms", "1000")];

/// For tests that wait for heartbeats, but for no lease to run out. Leases keep their length, so no stall ends one.
pub const FAST_HEARTBEAT: &[(&str, &str)] = &[("presence.heartbeat_ms", "250")];

/// A bucket that a new Cluster keeps on the same primary as [`super::BUCKET`], so that both find the same scripts there.
pub const NEIGHBOUR: &str = "unranked";

pub struct Stack {
    pub redis: Redis,
    pub database: Option<Database>,
    settings: &'static [(&'static str, &'static str)],
}

impl Stack {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(settings: &'static [(&'static str, &'static str)]) -> Self {
        Self::on(Setup::from_environment(), settings).await
    }

    /// For nodes with another `redis.prefix` than the rules in `deploy/` allow. Prefixes cannot share a database.
    pub async fn without_acl(settings: &'static [(&'static str, &'static str)]) -> Self {
        Self::of(Setup { acl: false, ..Setup::from_environment() }, None, settings).await
    }

    /// On this Redis, whatever the environment asks for.
    pub async fn on(setup: Setup, settings: &'static [(&'static str, &'static str)]) -> Self {
        Self::of(setup, Engine::from_environment(), settings).await
    }

    pub async fn with_database(engine: Engine, settings: &'static [(&'static str, &'static str)]) -> Self {
        Self::of(Setup::from_environment(), Some(engine), settings).await
    }

    /// With no database, whatever the environment asks for.
    pub async fn without_database(settings: &'static [(&'static str, &'static str)]) -> Self {
        Self::of(Setup::from_environment(), None, settings).await
    }

    /// On this Redis and this engine, whatever the environment asks for.
    pub async fn of(setup: Setup, engine: Option<Engine>, settings: &'static [(&'static str, &'static str)]) -> Self {
        rlimit::increase_nofile_limit(16_384).unwrap();
        let (redis, database) = tokio::join!(Redis::with(setup), OptionFuture::from(engine.map(Database::start)));
        Self { redis, database, settings }
    }

    pub fn database(&self) -> &Database {
        self.database.as_ref().expect("the stack has a database")
    }

    /// `lobbyd serve` on this stack, to be adjusted before it starts.
    pub fn serve(&self) -> Launch {
        self.serve_at("127.0.0.1:0")
    }

    pub fn serve_at(&self, address: &str) -> Launch {
        self.command(&["serve", "--listen", address])
    }

    /// Any `lobbyd` command, with the settings of this stack's nodes.
    pub fn command(&self, args: &[&str]) -> Launch {
        let mut launch = self.redis.attach(Launch::new(args), None);
        if let Some(database) = &self.database {
            launch = launch.set("database.url", &database.url());
        }
        BASE.iter().chain(self.settings).fold(launch, |launch, (key, value)| launch.set(key, value))
    }

    pub async fn node(&self) -> Node {
        self.serve().ready().await
    }

    pub async fn two_nodes(&self) -> (Node, Node) {
        tokio::join!(self.node(), self.node())
    }

    /// A node whose only way to Redis is the proxy.
    pub async fn node_behind_proxy(&self) -> (Node, Proxy) {
        let (proxy, _) = self.redis.proxy().await;
        (self.redis.attach(self.serve(), Some(&proxy)).ready().await, proxy)
    }

    /// A node whose only way to PostgreSQL is the proxy.
    pub async fn node_behind_database_proxy(&self) -> (Node, Proxy) {
        let (proxy, url) = self.database().proxy().await;
        (self.serve().set("database.url", &url).ready().await, proxy)
    }

    /// A node whose clock stands still until the test advances it.
    pub async fn paused_node(&self) -> PausedNode {
        self.paused(self.serve()).await
    }

    pub async fn paused(&self, launch: Launch) -> PausedNode {
        let (proxy, _) = self.redis.proxy().await;
        let mut launch = self.redis.attach(launch, Some(&proxy));
        // The node sends no heartbeats while it stands still, but its leases run out by Redis's clock.
        if self.settings.iter().all(|(key, _)| *key != "presence.timeout_ms") {
            launch = launch.set("presence.timeout_ms", "600000");
        }
        PausedNode::start(&launch, proxy).await
    }

    /// Each has a clock of its own.
    pub async fn two_paused_nodes(&self) -> (PausedNode, PausedNode) {
        tokio::join!(self.paused_node(), self.paused_node())
    }
}
