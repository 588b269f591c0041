//! A backend's connection to the API. Each of `CALLS` is about new users, so that no two changes become one write.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::timeout,
};

use crate::client::PATIENCE;

pub const CALLS: [&str; 3] = ["score", "card", "friend"];

/// Of the players that `bench/items` puts in the database.
const FIRST_PLAYER: u64 = 76_561_198_000_000_000;

static NEXT_USER: AtomicU64 = AtomicU64::new(0);

pub struct Backend {
    stream: BufReader<TcpStream>,
    key: String,
}

impl Backend {
    pub async fn connect(address: &str, key: &str) -> Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(Self { stream: BufReader::new(stream), key: key.into() })
    }

    pub async fn act(&mut self, action: &str) -> Result<()> {
        let (user, amount) = (new_user(), fastrand::u32(1..1_000_000));
        let (route, body) = match action {
            "score" => ("POST /api/v1/boards/bench/scores".into(), json!({"user": user, "score": amount})),
            "card" => (format!("POST /api/v1/users/{user}/card"), json!({"add": {"coins": amount}})),
            "friend" => (format!("PUT /api/v1/users/{user}/friends/{}", new_user()), json!({})),
            other => bail!("there is no call {other}"),
        };
        timeout(PATIENCE, self.call(&route, "", &body.to_string())).await?
    }

    /// Gives a coin to any one of the players.
    pub async fn grant(&mut self, players: u64) -> Result<()> {
        let route = format!("POST /api/v1/users/{}/items", FIRST_PLAYER + fastrand::u64(..players));
        let header = format!("idempotency-key: {}\r\n", fastrand::u64(..));
        timeout(PATIENCE, self.call(&route, &header, r#"{"add":{"coins":1},"reason":"bench"}"#)).await?
    }

    async fn call(&mut self, route: &str, more_headers: &str, body: &str) -> Result<()> {
        let (key, length) = (&self.key, body.len());
        let headers = format!("{more_headers}host: lobbyd\r\nauthorization: Bearer {key}\r\ncontent-length: {length}");
        self.stream.write_all(format!("{route} HTTP/1.1\r\n{headers}\r\n\r\n{body}").as_bytes()).await?;
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            ensure!(self.stream.read_line(&mut head).await? > 0, "{route}: the connection closed");
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut answer = vec![0; length.context("the answer has no length")?.parse()?];
        self.stream.read_exact(&mut answer).await?;
        ensure!(head.starts_with("HTTP/1.1 200"), "{route}: {}", String::from_utf8_lossy(&answer));
        Ok(())
    }
}

/// Ids come in no order, as a game's do. The factor is odd, so none comes twice.
fn new_user() -> String {
    format!("{:016x}", NEXT_USER.fetch_add(1, Ordering::Relaxed).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}
