//! The game's backend: it schedules webhook calls on any node, cancels some, and records those that arrive.

use std::net::SocketAddr;
use std::sync::mpsc;
use std::time::Duration;

use rand::prelude::*;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::line::Journal;
use crate::player::{PLAYERS, Phase};
use crate::record::{Record, Seen, text};
use crate::support::{API_KEY, Launch, Webhook};

const INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_DELAY_MS: u64 = 2000;
/// With the second that a node gets to settle, this makes a job's lease 3 s.
const WEBHOOK_TIMEOUT_MS: &str = "2000";
const ATTEMPTS: usize = 30;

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

    pub fn work(self, doors: Vec<SocketAddr>, phase: watch::Receiver<Phase>, seed: u64) -> Scheduler {
        let (sender, records) = mpsc::channel();
        let journal = Journal { client: PLAYERS + 1, records: sender };
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(Duration::from_secs(6));
        let mut _tasks = JoinSet::new();
        _tasks.spawn(receive(self.hook, journal.clone()));
        _tasks.spawn(Caller { http: http.build().unwrap(), doors, journal }.schedule_while_playing(phase, seed));
        Scheduler { _tasks, records }
    }
}

async fn receive(mut hook: Webhook, journal: Journal) {
    loop {
        // A silence is no failure here.
        let Ok(delivery) = timeout(Duration::from_secs(1), hook.next()).await else { continue };
        if delivery.event["type"] == "job.due" {
            journal.note(Seen::Told(delivery.event.clone()));
        }
        delivery.answer(204);
    }
}

impl Caller {
    async fn schedule_while_playing(self, mut phase: watch::Receiver<Phase>, seed: u64) {
        let (mut rng, mut jobs) = (StdRng::seed_from_u64(seed), JoinSet::new());
        while phase.wait_for(|phase| *phase == Phase::Play).await.is_ok() {
            jobs.spawn(self.clone().see_to_a_job(StdRng::from_rng(&mut rng)));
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

    /// Repeats the request, with its `Idempotency-Key` and on any node, until its outcome is known.
    async fn call(&self, rng: &mut StdRng, mut request: Value) -> Option<Value> {
        request["key"] = rng.random::<u64>().to_string().into();
        self.journal.note(Seen::Asked(request.clone()));
        for _ in 0..ATTEMPTS {
            let jobs = format!("http://{}/api/v1/jobs", self.doors.choose(rng)?);
            let call = match request["job"].as_str() {
                Some(id) => self.http.delete(format!("{jobs}/{id}")),
                None => self.http.post(jobs).json(&request["body"]),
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
