//! One request on any node, over the API or on a socket of its own, repeated until its outcome is known.

use std::net::SocketAddr;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::line::Journal;
use crate::record::{Seen, Time, now};
use crate::support::API_KEY;

/// An erasure may take 20 s.
const REPLY_TIMEOUT: Duration = Duration::from_secs(25);
pub const RETRY_INTERVAL: Duration = Duration::from_millis(250);
/// Longer than any round's faults.
pub const GIVE_UP_MS: Time = 60_000;

pub enum Call {
    /// A method with a path, such as `GET /boards`, and a body or null.
    Api(String, Value),
    /// The credentials for `hello`, and the request that follows it, or null.
    Socket(Value, Value),
}

pub struct Outcome {
    /// `{"ok": …}` or `{"error": …}`, and null if none came. If `hello` was refused, its reply, with `"id": "hello"`.
    pub reply: Value,
    pub asked: Time,
    pub is_repeated: bool,
}

#[derive(Clone)]
pub struct Caller {
    http: reqwest::Client,
    pub doors: Vec<SocketAddr>,
    pub journal: Journal,
}

impl Caller {
    pub fn new(doors: Vec<SocketAddr>, journal: Journal) -> Self {
        Self { http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap(), doors, journal }
    }

    /// Every attempt has the same nonce or `Idempotency-Key`.
    pub async fn insist(&self, rng: &mut StdRng, call: &Call, needs_database: bool) -> Outcome {
        let key = format!("call-{}", rng.random::<u64>());
        self.insist_with(rng, call, &key, needs_database).await
    }

    /// An empty key is none.
    pub async fn insist_with(&self, rng: &mut StdRng, call: &Call, key: &str, needs_database: bool) -> Outcome {
        let (asked, mut is_repeated) = (now(), false);
        while now() < asked + GIVE_UP_MS {
            if let Some(reply) = self.attempt(rng, call, key, needs_database).await {
                return Outcome { reply, asked, is_repeated };
            }
            is_repeated = true;
            sleep(RETRY_INTERVAL).await;
        }
        Outcome { reply: Value::Null, asked, is_repeated }
    }

    /// None if the outcome is unknown.
    pub async fn attempt(&self, rng: &mut StdRng, call: &Call, key: &str, needs_database: bool) -> Option<Value> {
        let (node, asked) = (rng.random_range(..self.doors.len()), now());
        let (what, reply) = match call {
            Call::Api(route, body) => (route.clone(), timeout(REPLY_TIMEOUT, self.api(node, route, body, key)).await),
            Call::Socket(credentials, request) => {
                let visit = visit(self.doors[node], credentials.clone(), request.clone(), key);
                (request["op"].as_str().unwrap_or("hello").into(), timeout(REPLY_TIMEOUT, visit).await)
            }
        };
        let reply = reply.ok().flatten().unwrap_or_default();
        let error = &reply["error"];
        let is_open = error["code"] == "conflict" && error["retry_after_ms"].is_u64();
        let is_served = !reply.is_null() && error["code"] != "unavailable" && !is_open;
        self.journal.note(Seen::Tried { node, what, asked, needs_database, is_served, error: error.clone() });
        is_served.then_some(reply)
    }

    async fn api(&self, node: usize, route: &str, body: &Value, key: &str) -> Option<Value> {
        let (method, path) = route.split_once(' ').unwrap();
        let request = self.http.request(method.parse().unwrap(), format!("http://{}/api/v1{path}", self.doors[node]));
        let request = if body.is_null() { request } else { request.json(body) };
        let response = request.bearer_auth(API_KEY).header("Idempotency-Key", key).send().await.ok()?;
        let body: Value = response.json().await.ok()?;
        Some(if body["error"].is_null() { json!({"ok": body}) } else { body })
    }

    pub async fn probe(&self, node: usize) {
        let (asked, probe) = (now(), self.http.get(format!("http://{}/readyz", self.doors[node])));
        let is_ready = probe.timeout(REPLY_TIMEOUT).send().await.is_ok_and(|response| response.status() == 200);
        self.journal.note(Seen::Probed { node, asked, is_ready });
    }
}

async fn visit(door: SocketAddr, mut hello: Value, mut request: Value, nonce: &str) -> Option<Value> {
    let (mut socket, _) = tokio_tungstenite::connect_async(format!("ws://{door}/ws")).await.ok()?;
    let mut ask = async |request: Value| {
        socket.send(request.to_string().into()).await.ok()?;
        loop {
            let frame: Value = serde_json::from_slice(&socket.next().await?.ok()?.into_data()).unwrap_or_default();
            if frame["id"] == request["id"] {
                return Some(frame);
            }
        }
    };
    (hello["id"], hello["op"]) = ("hello".into(), "hello".into());
    let welcome = ask(hello).await?;
    if request.is_null() || welcome["ok"].is_null() {
        return Some(welcome);
    }
    (request["id"], request["nonce"]) = ("request".into(), nonce.into());
    ask(request).await
}
