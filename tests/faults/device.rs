//! A player's device. As the libraries do, it lists or watches on each connection, makes one change at a time, and
//! repeats that with its nonce until it gets an answer.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::caller::{GIVE_UP_MS, Outcome, RETRY_INTERVAL};
use crate::line::{Journal, Line, Memory};
use crate::record::{LEFT, Seen, Time, now};
use crate::support::token;

/// One request in so many is cut off by the device itself, so that repeats do not depend on a fault's timing.
const HANG_UP_ONE_IN: u32 = 12;
/// One of so many such requests is never repeated, as if the player had quit the game.
const QUIT_ONE_IN: u32 = 3;
/// About as long as a transaction takes.
const LONGEST_HANG_UP_DELAY_MS: u64 = 40;

pub struct Device {
    pub user: String,
    requests: mpsc::UnboundedSender<Request>,
}

struct Request {
    op: &'static str,
    fields: Value,
    asked: Time,
    attempts: usize,
    outcome: oneshot::Sender<Outcome>,
}

struct Client {
    user: String,
    /// What it sends after each `hello`.
    first_op: &'static str,
    journal: Journal,
    rng: StdRng,
    doors: Vec<SocketAddr>,
    requests: mpsc::UnboundedReceiver<Request>,
    /// It outlives the connection.
    unsettled: Option<Request>,
}

impl Device {
    pub fn start(
        user: String,
        first_op: &'static str,
        journal: Journal,
        rng: StdRng,
        doors: Vec<SocketAddr>,
        tasks: &mut JoinSet<()>,
    ) -> Self {
        let (sender, requests) = mpsc::unbounded_channel();
        tasks.spawn(Client { user: user.clone(), first_op, journal, rng, doors, requests, unsettled: None }.live());
        Self { user, requests: sender }
    }

    pub async fn ask(&self, op: &'static str, fields: Value) -> Outcome {
        let ((outcome, answer), asked) = (oneshot::channel(), now());
        self.requests.send(Request { op, fields, asked, attempts: 0, outcome }).ok();
        let answer = timeout(Duration::from_millis(GIVE_UP_MS), answer).await;
        answer.ok().and_then(Result::ok).unwrap_or(Outcome { reply: Value::Null, asked, is_repeated: false })
    }
}

impl Client {
    async fn live(mut self) {
        let mut memory = Memory::default();
        loop {
            let node = self.rng.random_range(..self.doors.len());
            if let Ok(line) = Line::open(node, self.doors[node], &self.journal, &mut memory).await {
                let ending = self.visit(line).await;
                self.journal.note(Seen::Closed(ending.map_or_else(|error| error.to_string(), |()| LEFT.into())));
            }
            sleep(Duration::from_millis(self.rng.random_range(20..200))).await;
        }
    }

    async fn visit(&mut self, mut line: Line<'_>) -> Result<()> {
        let welcome = line.ask("hello", json!({"token": token(&self.user)})).await?;
        ensure!(welcome["ok"].is_object(), "turned away");
        while line.ask(self.first_op, json!({})).await?["ok"].is_null() {
            line.listen(RETRY_INTERVAL).await?;
        }
        loop {
            self.unsettled.take_if(|request| request.outcome.is_closed());
            let Some(request) = &mut self.unsettled else {
                self.await_request(&mut line).await?;
                continue;
            };
            request.attempts += 1;
            if request.attempts == 1 && self.rng.random_ratio(1, HANG_UP_ONE_IN) {
                line.begin(request.op, request.fields.clone()).await?;
                sleep(Duration::from_millis(self.rng.random_range(..LONGEST_HANG_UP_DELAY_MS))).await;
                if self.rng.random_ratio(1, QUIT_ONE_IN) {
                    self.unsettled = None;
                }
                return Ok(());
            }
            let reply = line.ask(request.op, request.fields.clone()).await?;
            if reply["error"]["code"] == "unavailable" {
                line.listen(RETRY_INTERVAL).await?;
            } else if let Some(Request { asked, attempts, outcome, .. }) = self.unsettled.take() {
                outcome.send(Outcome { reply, asked, is_repeated: attempts > 1 }).ok();
            }
        }
    }

    /// Records events meanwhile.
    async fn await_request(&mut self, line: &mut Line<'_>) -> Result<()> {
        let mut request = tokio::select! {
            request = self.requests.recv() => request.context("the run is over")?,
            ending = line.listen(Duration::MAX) => return ending,
        };
        request.fields["nonce"] = format!("{}-{:x}", self.journal.client, self.rng.random::<u64>()).into();
        self.unsettled = Some(request);
        Ok(())
    }
}
