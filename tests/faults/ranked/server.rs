//! A game server: it waits in the pool, plays a match for a moment, and posts the ranks. Now and then it dies instead.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures::future::join_all;
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{NAME, REGIONS, TTL_MS};
use crate::line::Journal;
use crate::record::{Seen, items, now, text};
use crate::support::API_KEY;

const WAIT_MS: u64 = 1000;
/// A server that has called a node which hangs has time to call another.
const REPLY_TIMEOUT: Duration = Duration::from_millis(WAIT_MS + 800);
const RETRY_INTERVAL: Duration = Duration::from_millis(200);
const MATCHES_PER_DEATH: usize = 5;

pub struct GameServer {
    http: reqwest::Client,
    doors: Vec<SocketAddr>,
    journal: Journal,
    number: usize,
    /// Also its address, to which nobody connects. The process that replaces a dead one has a new id.
    id: String,
}

impl GameServer {
    pub fn new(number: usize, doors: Vec<SocketAddr>, journal: Journal) -> Self {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(REPLY_TIMEOUT).build().unwrap();
        Self { http, doors, journal, number, id: format!("server{number}.example:1") }
    }

    pub async fn live(mut self, mut rng: StdRng) {
        for played in 1.. {
            let given = loop {
                let given = self.register(&mut rng, &Value::Null).await["match"].take();
                if given.is_object() {
                    break given;
                }
            };
            // The first deaths come early, so that a short run has some.
            if (played + self.number) % MATCHES_PER_DEATH == 2 {
                self.journal.note(Seen::Died { match_id: text(&given["match"]).into() });
                self.id = format!("server{}.example:{}", self.number, played + 1);
            } else {
                self.play(&mut rng, &given).await;
            }
        }
    }

    /// The result is posted even if lobbyd has given the match up.
    async fn play(&self, rng: &mut StdRng, given: &Value) {
        let (is_over, mut renewing_rng) = (AtomicBool::new(false), StdRng::from_rng(rng));
        let renewing = async {
            while !is_over.load(Relaxed) {
                if !self.register(&mut renewing_rng, given).await["ended"].is_null() {
                    break;
                }
            }
        };
        let playing = async {
            sleep(Duration::from_millis(rng.random_range(300..2000))).await;
            self.finish(rng, given).await;
            is_over.store(true, Relaxed);
        };
        tokio::join!(renewing, playing);
    }

    /// One call, on any node. Null unless it succeeds.
    async fn register(&self, rng: &mut StdRng, running: &Value) -> Value {
        let mut body = json!({
            "pool": NAME, "address": self.id, "region": REGIONS[self.number], "ttl_ms": TTL_MS, "wait_ms": WAIT_MS,
        });
        if running.is_object() {
            (body["room"], body["match"]) = (running["room"]["id"].clone(), running["match"].clone());
        }
        let (asked, door) = (now(), self.doors.choose(rng).unwrap());
        let reply = attempt(self.http.put(format!("http://{door}/api/v1/servers/{}", self.id)).json(&body)).await;
        let answer = reply.as_ref().map_or(Value::Null, |reply| reply["ok"].clone());
        if let Some(reply) = reply {
            let request = json!({"op": "register", "asked": asked, "body": body});
            self.journal.note(Seen::Answered { request, reply });
        }
        if answer.is_null() {
            sleep(RETRY_INTERVAL).await;
        }
        answer
    }

    /// Repeats the call until its outcome is known. Half of the matches have no `Idempotency-Key` to protect them.
    async fn finish(&self, rng: &mut StdRng, given: &Value) {
        let ranks = json!({"red": rng.random_range(1..3), "blue": rng.random_range(1..3)});
        let players: Vec<_> = items(&given["roster"]).iter().map(|player| &player["id"]).collect();
        let key = if rng.random() { rng.random::<u64>().to_string() } else { String::new() };
        let (room, body) = (text(&given["room"]["id"]), json!({"match": given["match"], "ranks": ranks}));
        let request = json!({"op": "finish", "body": body, "key": key, "players": players, "since": given["started"]});
        let post = |node: usize| {
            let call = self.http.post(format!("http://{}/api/v1/rooms/{room}/finish", self.doors[node]));
            attempt(call.header("Idempotency-Key", &key).json(&body))
        };
        self.journal.note(Seen::Asked(request.clone()));
        loop {
            let (first, at_once) = (rng.random_range(..self.doors.len()), if rng.random_ratio(1, 3) { 2 } else { 1 });
            let replies = join_all((first..first + at_once).map(|node| post(node % self.doors.len()))).await;
            if replies.iter().any(Option::is_some) {
                let note = |reply| self.journal.note(Seen::Answered { request: request.clone(), reply });
                return replies.into_iter().flatten().for_each(note);
            }
            sleep(RETRY_INTERVAL).await;
        }
    }
}

/// `{"ok": …}` or `{"error": …}`, and none if the outcome is unknown.
async fn attempt(call: reqwest::RequestBuilder) -> Option<Value> {
    let body: Value = call.bearer_auth(API_KEY).send().await.ok()?.json().await.ok()?;
    match &body["error"] {
        Value::Null => Some(json!({"ok": body})),
        error if error["code"] == "unavailable" || error["retry_after_ms"].is_u64() => None,
        _ => Some(body),
    }
}
