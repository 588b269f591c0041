//! The Redis that a test runs against. Only this file knows its topology.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::path::PathBuf;

use nix::sys::signal::Signal;
use redis::{AsyncConnectionConfig, FromRedisValue};
use tempfile::TempDir;
use tokio::net::TcpSocket;

use super::process::Process;
use super::proxy::Proxy;
use super::wait::PATIENCE;

pub struct Redis {
    server: Process,
    port: Port,
    data: TempDir,
}

impl Redis {
    pub async fn start() -> Self {
        let (port, data) = (Port::reserve(), TempDir::new().unwrap());
        Self { server: launch(&port, &data).await, port, data }
    }

    pub fn program() -> PathBuf {
        match std::env::var_os("TEST_REDIS_SERVER") {
            Some(program) => which::which(program).expect("TEST_REDIS_SERVER names no program"),
            None => which::which("valkey-server")
                .or_else(|_| which::which("redis-server"))
                .expect("the tests need valkey-server or redis-server on PATH"),
        }
    }

    fn address(&self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.port.number).into()
    }

    pub fn url(&self) -> String {
        format!("redis://{}", self.address())
    }

    /// A way to this Redis that can be broken, and its URL.
    pub async fn proxy(&self) -> (Proxy, String) {
        let proxy = Proxy::start(self.address()).await;
        let url = format!("redis://{}", proxy.address());
        (proxy, url)
    }

    /// Stops cleanly, keeping the data.
    pub async fn stop(&mut self) {
        self.save().await;
        self.server.signal(Signal::SIGTERM);
        self.server.exited().await;
    }

    /// Stops at once, losing everything since the last [`Self::save`].
    pub fn crash(&mut self) {
        self.server.kill();
    }

    pub async fn start_again(&mut self) {
        self.server = launch(&self.port, &self.data).await;
    }

    pub async fn save(&self) {
        self.run(&["SAVE"]).await;
    }

    pub async fn query<T: FromRedisValue>(&self, words: &[&str]) -> T {
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(Some(PATIENCE)).set_response_timeout(Some(PATIENCE));
        let client = redis::Client::open(self.url()).unwrap();
        let mut connection = client.get_multiplexed_async_connection_with_config(&config).await.unwrap();
        let reply = redis::cmd(words[0]).arg(&words[1..]).query_async(&mut connection).await;
        reply.unwrap_or_else(|error| panic!("{words:?}: {error}"))
    }

    pub async fn run(&self, words: &[&str]) {
        self.query::<redis::Value>(words).await;
    }

    /// Sorted.
    pub async fn keys(&self, pattern: &str) -> Vec<String> {
        let mut keys: Vec<String> = self.query(&["KEYS", pattern]).await;
        keys.sort();
        keys
    }

    pub async fn subscribed_channels(&self) -> Vec<String> {
        self.query(&["PUBSUB", "SHARDCHANNELS"]).await
    }

    pub async fn drop_subscribers(&self) {
        self.run(&["CLIENT", "KILL", "TYPE", "pubsub"]).await;
    }

    pub fn log(&self) -> String {
        self.server.stdout()
    }
}

async fn launch(port: &Port, data: &TempDir) -> Process {
    let mut command = Process::command(Redis::program());
    command.args(["--bind", "127.0.0.1", "--port", &port.number.to_string(), "--save", "", "--dir"]).arg(data.path());
    let mut server = Process::spawn("redis", &mut command);
    server.expect_line("Redis is ready", |line| line.contains("Ready to accept connections").then_some(())).await;
    server
}

/// A TCP port that stays a test's own while its server is down.
///
/// It lies below the range that the kernel hands out, and the UDP port of the same number is the lock
/// that keeps other tests, in any process, from choosing it.
struct Port {
    number: u16,
    _lock: UdpSocket,
}

impl Port {
    fn reserve() -> Self {
        loop {
            let number = rand::random_range(12_000..30_000);
            if let Ok(lock) = UdpSocket::bind((Ipv4Addr::LOCALHOST, number))
                && is_free(number)
            {
                return Self { number, _lock: lock };
            }
        }
    }
}

/// Binds without listening: a child forked meanwhile holds a copy of the socket, which must not block Redis.
fn is_free(port: u16) -> bool {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    socket.bind((Ipv4Addr::LOCALHOST, port).into()).is_ok()
}
