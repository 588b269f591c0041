//! The game's backend: it schedules webhook calls, cancels some, posts matches' results, and records what arrives.

use std::net::SocketAddr;
use std::sync::mpsc;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::line::Journal;
use crate::player::{PLAYERS, Phase};
use crate::ranked::BUCKET;
use crate::record::{Record, Seen, now, text};
use crate::support::{API_KEY, Launch, Webhook};

const INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_DELAY_MS: u64 = 2000;
/// With the second that a node gets to settle, this makes a job's lease 3 s.
const WEBHOOK_TIMEOUT_MS: &str = "2000";
const ATTEMPTS: usize = 30;
const JOBS_PER_MATCH: u32 = 4;
/// Whose records are those of jobs, and whose those of matches.
pub const SCHEDULER: usize = PLAYERS + 1;
const REFEREE: usize = PLAYERS + 2;

pub struct Backend {
    hook: Webhook,
}

/// A backend at work. Its records are apart from the players'.
pub struct Scheduler {
    _tasks: JoinSet<()>,
    pub records: mpsc::Receiver<Record>,
}

#[derive(Clone)]
struct Caller {
    http: reqwest::Client,
    doors: Vec<SocketAddr>,
    journal: Journal,
}

impl Backend {
    pub async fn start() -> Self {
        Self { hook: Webhook::start().await }
    }

    pub fn attach(&self, launch: Launch) -> Launch {
        self.hook.attach(launch).set("api.webhook_timeout_ms", WEBHOOK_TIMEOUT_MS)
    }

    /// The events of ranked play go to a journal of their own.
    pub fn work(self, doors: Vec<SocketAddr>, phase: watch::Receiver<Phase>, ranked: Journal, seed: u64) -> Scheduler {
        let (sender, records) = mpsc::channel();
        let journal = Journal { client: SCHEDULER, records: sender };
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(Duration::from_secs(6));
        let mut _tasks = JoinSet::new();
        _tasks.spawn(receive(self.hook, journal.clone(), ranked));
        _tasks.spawn(Caller { http: http.build().unwrap(), doors, journal }.schedule_while_playing(phase, seed));
        Scheduler { _tasks, records }
    }
}

async fn receive(mut hook: Webhook, journal: Journal, ranked: Journal) {
    loop {
        // A silence is no failure here.
        let Ok(delivery) = timeout(Duration::from_secs(1), hook.next()).await else { continue };
        if delivery.event["type"] == "job.due" {
            journal.note(Seen::Told(delivery.event.clone()));
        } else if delivery.event["type"] == "queue.penalized" || delivery.event["data"]["room"]["bucket"] == BUCKET {
            ranked.note(Seen::Told(delivery.event.clone()));
        } else if delivery.event["data"]["result"].is_string() {
            Journal { client: REFEREE, ..journal.clone() }.note(Seen::Told(delivery.event.clone()));
        }
        delivery.answer(204);
    }
}

/// The room as its match began, unless a fault got in the way.
async fn start_and_leave(door: SocketAddr) -> Option<Value> {
    let (mut socket, _) = tokio_tungstenite::connect_async(format!("ws://{door}/ws")).await.ok()?;
    let requests = [
        json!({"id": "hello", "op": "hello", "guest": "Leaver"}),
        json!({"id": "create", "op": "room.create", "bucket": "results", "name": "Match", "capacity": 1}),
        json!({"id": "start", "op": "room.start", "address": "game.example:7777"}),
        json!({"id": "leave", "op": "room.leave"}),
    ];
    for request in requests {
        socket.send(request.to_string().into()).await.ok()?;
    }
    let mut started = None;
    loop {
        let frame: Value = serde_json::from_slice(&socket.next().await?.ok()?.into_data()).unwrap_or_default();
        match text(&frame["id"]) {
            "start" => started = Some(frame.get("ok")?["room"].clone()),
            "leave" => return started,
            _ => {}
        }
    }
}

impl Caller {
    async fn schedule_while_playing(self, mut phase: watch::Receiver<Phase>, seed: u64) {
        let (mut rng, mut jobs) = (StdRng::seed_from_u64(seed), JoinSet::new());
        while phase.wait_for(|phase| *phase == Phase::Play).await.is_ok() {
            jobs.spawn(self.clone().see_to_a_job(StdRng::from_rng(&mut rng)));
            if rng.random_ratio(1, JOBS_PER_MATCH) {
                let journal = Journal { client: REFEREE, ..self.journal.clone() };
                jobs.spawn(Self { journal, ..self.clone() }.see_to_a_match(StdRng::from_rng(&mut rng)));
            }
            while jobs.try_join_next().is_some() {}
            sleep(INTERVAL).await;
        }
    }

    /// Cancellations come before, as and after their jobs fall due.
    async fn see_to_a_job(self, mut rng: StdRng) {
        let job = json!({"type": "webhook", "delay_ms": rng.random_range(..LONGEST_DELAY_MS)});
        let Some(scheduled) = self.call(&mut rng, json!({"op": "schedule", "body": job})).await else { return };
        if rng.random_bool(0.4) {
            sleep(Duration::from_millis(rng.random_range(..LONGEST_DELAY_MS / 2))).await;
            self.call(&mut rng, json!({"op": "cancel", "job": scheduled["id"]})).await;
        }
    }

    /// A match whose only player leaves before its result is posted, which is the match's id.
    async fn see_to_a_match(self, mut rng: StdRng) {
        let (since, door) = (now(), *self.doors.choose(&mut rng).unwrap());
        let Ok(Some(room)) = timeout(Duration::from_secs(1), start_and_leave(door)).await else { return };
        let body = json!({"match": room["match"], "result": room["match"]});
        self.call(&mut rng, json!({"op": "finish", "room": room["id"], "since": since, "body": body})).await;
    }

    /// Repeats the request, with its `Idempotency-Key` and on any node, until its outcome is known.
    async fn call(&self, rng: &mut StdRng, mut request: Value) -> Option<Value> {
        request["key"] = rng.random::<u64>().to_string().into();
        self.journal.note(Seen::Asked(request.clone()));
        for _ in 0..ATTEMPTS {
            let api = format!("http://{}/api/v1", self.doors.choose(rng)?);
            let call = match (request["job"].as_str(), request["room"].as_str()) {
                (Some(id), _) => self.http.delete(format!("{api}/jobs/{id}")),
                (_, Some(room)) => self.http.post(format!("{api}/rooms/{room}/finish")).json(&request["body"]),
                _ => self.http.post(format!("{api}/jobs")).json(&request["body"]),
            };
            let call = call.bearer_auth(API_KEY).header("Idempotency-Key", text(&request["key"]));
            let answer = async { call.send().await.ok()?.json::<Value>().await.ok() }.await;
            let is_open = |error: &Value| error["code"] == "unavailable" || error["retry_after_ms"].is_u64();
            if let Some(body) = answer.filter(|body| !is_open(&body["error"])) {
                let reply = if body["error"].is_null() { json!({"ok": body}) } else { body };
                self.journal.note(Seen::Answered { request, reply: reply.clone() });
                return reply.get("ok").cloned();
            }
            sleep(3 * INTERVAL).await;
        }
        None
    }
}
