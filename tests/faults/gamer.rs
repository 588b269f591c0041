//! The players of relayed matches. They send numbered moves to every audience, count in the shared state, start and
//! finish matches, and come and go.

use std::net::SocketAddr;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::sleep;

use crate::line::{Journal, Line, Memory, REPLY_TIMEOUT};
use crate::player::{PLAYERS, Phase};
use crate::record::{LEFT, Move, Seen, To, items, text};
use crate::support::token;

/// Those who play together: two teams of two, and a spectator.
pub const GROUP: usize = 5;
/// Their numbers as clients, which follow those of the surveyor, the backend and the users of lasting data.
pub const GAMERS: Range<usize> = PLAYERS + 4..PLAYERS + 4 + 2 * GROUP;
const TURN: Duration = Duration::from_millis(250);
/// The turn of stillness in which each sends one more move. By then everybody has come back.
const LAST_MOVE_TURN: usize = 6;

pub fn user(client: usize) -> String {
    format!("g{}", client - GAMERS.start)
}

pub fn group(client: usize) -> Range<usize> {
    let first = client - (client - GAMERS.start) % GROUP;
    first..first + GROUP
}

pub struct Gamer {
    pub journal: Journal,
    pub rng: StdRng,
    pub doors: Vec<SocketAddr>,
    pub phase: watch::Receiver<Phase>,
    pub audited: mpsc::UnboundedSender<()>,
    /// The id of the room in which their group meets, or null.
    pub meeting: Arc<Mutex<Value>>,
    pub progress: Progress,
}

#[derive(Default)]
pub struct Progress {
    moves: usize,
    still_turns: usize,
    last_audit: Option<usize>,
    /// A change whose outcome is unknown, to be sent again with its nonce.
    unsettled: Option<(&'static str, Value)>,
}

impl Gamer {
    pub async fn live(mut self) {
        let mut memory = Memory::default();
        loop {
            let node = self.rng.random_range(..self.doors.len());
            if let Ok(line) = Line::open(node, self.doors[node], &self.journal, &mut memory).await {
                let ending = self.visit(line).await;
                self.journal.note(Seen::Closed(ending.as_ref().map_or_else(ToString::to_string, |()| LEFT.into())));
                let room = std::mem::take(&mut memory.room);
                if ending.is_err() && room["relay"] == true && room["host"] == user(self.journal.client) {
                    self.stay_away().await;
                }
            }
            sleep(Duration::from_millis(self.rng.random_range(20..200))).await;
        }
    }

    /// A host who is cut off misses the rest of the round, so that the match must find another.
    async fn stay_away(&mut self) {
        self.phase.wait_for(|phase| matches!(phase, Phase::Audit { .. })).await.ok();
        if self.take_audit() {
            self.journal.note(Seen::Away(()));
            self.audited.send(()).ok();
        }
        self.phase.wait_for(|phase| *phase == Phase::Play).await.ok();
    }

    /// True once in each audit.
    fn take_audit(&mut self) -> bool {
        let last = &mut self.progress.last_audit;
        matches!(*self.phase.borrow(), Phase::Audit { round } if last.replace(round) != Some(round))
    }

    fn is_playing(&self) -> bool {
        *self.phase.borrow() == Phase::Play
    }

    async fn visit(&mut self, mut line: Line<'_>) -> Result<()> {
        let mut welcome = line.ask("hello", json!({"token": token(&user(self.journal.client))})).await?;
        ensure!(welcome["ok"].is_object(), "turned away");
        line.memory.room = welcome["ok"]["room"].take();
        line.memory.shared.clear();
        while !(self.is_playing() && self.rng.random_ratio(1, 60)) {
            if self.take_audit() {
                self.journal.note(Seen::Audit(()));
                line.ask("room.get", json!({})).await?;
                line.ask("shared.get", json!({})).await?;
                self.audited.send(())?;
            }
            if self.progress.unsettled.is_none() && self.is_playing() {
                self.progress.unsettled = self.choose(line.memory);
            }
            if let Some((op, request)) = self.progress.unsettled.clone() {
                let reply = self.call(&mut line, op, request.clone()).await?;
                self.progress.unsettled.take_if(|_| reply["error"]["code"] != "unavailable");
                if op == "room.join" && reply["error"]["code"] == "not_found" {
                    let mut meeting = self.meeting.lock().unwrap();
                    *meeting = if *meeting == request["room"] { Value::Null } else { meeting.take() };
                }
            }
            self.send_moves(&mut line).await?;
            line.listen(TURN.mul_f64(self.rng.random_range(0.5..1.5))).await?;
        }
        Ok(())
    }

    /// Moves go on while a request waits for Redis.
    async fn call(&mut self, line: &mut Line<'_>, op: &str, request: Value) -> Result<Value> {
        let request = line.begin(op, request).await?;
        for _ in 0..REPLY_TIMEOUT.as_millis() / TURN.as_millis() {
            if let Some(reply) = line.answer(&request, TURN).await? {
                return Ok(reply);
            }
            self.send_moves(line).await?;
        }
        bail!("no reply")
    }

    /// The spectator sends too, and nobody may hear it.
    async fn send_moves(&mut self, line: &mut Line<'_>) -> Result<()> {
        self.progress.still_turns = if self.is_playing() { 0 } else { self.progress.still_turns + 1 };
        let is_last = self.progress.still_turns == LAST_MOVE_TURN;
        let count = if self.is_playing() { *[0, 0, 1, 2].choose(&mut self.rng).unwrap() } else { u8::from(is_last) };
        for _ in 0..if line.memory.room.is_object() { count } else { 0 } {
            let to = match self.rng.random_range(0..5) {
                _ if is_last => To::Others,
                0 => To::Host,
                1 => To::Team,
                // These may be the sender, the spectator, or somebody in another room.
                2 => To::Named(GAMERS.filter(|_| self.rng.random()).map(user).collect()),
                _ => To::Others,
            };
            let number = self.progress.moves;
            self.progress.moves += 1;
            line.relay(Move { number, to, is_binary: self.rng.random(), is_last }).await?;
        }
        Ok(())
    }

    fn choose(&mut self, memory: &Memory) -> Option<(&'static str, Value)> {
        let (client, room) = (self.journal.client, &memory.room);
        let (me, is_spectator) = (user(client), client + 1 == group(client).end);
        let nonce = format!("{client}-{:x}", self.rng.random::<u64>());
        let mut meeting = self.meeting.lock().unwrap();
        if meeting.is_null() {
            meeting.clone_from(&room["id"]);
        }
        let is_ready = |member: &Value| member["ready"] == true || member["id"] == room["host"];
        let (is_host, is_waiting) = (room["host"] == me, room["state"] == "waiting");
        let (op, mut request) = match self.rng.random_range(0..100) {
            _ if meeting.is_null() && is_spectator => return None,
            _ if meeting.is_null() => {
                // In one group a match keeps an absent player's seat, and in the other it does not.
                let (teams, late_join) = (json!({"red": 2, "blue": 2}), group(client).start == GAMERS.start);
                let room = json!({
                    "bucket": "relayed", "name": me, "capacity": 4, "teams": teams, "spectators": 1, "late_join": late_join,
                });
                ("room.create", room)
            }
            _ if room.is_null() => ("room.join", json!({"room": *meeting, "spectate": is_spectator})),
            dice if dice == 0 || room["id"] != *meeting => ("room.leave", json!({})),
            1..6 => ("shared.get", json!({})),
            _ if is_spectator => return None,
            6..21 => ("shared.set", increment(&me, memory)),
            21..36 if is_host && !is_waiting => ("room.finish", json!({"result": nonce})),
            _ if is_waiting && is_host && items(&room["members"]).iter().all(is_ready) => {
                ("room.start", json!({"relay": true}))
            }
            _ if is_waiting && items(&room["members"]).iter().any(|one| text(&one["id"]) == me && !is_ready(one)) => {
                ("room.set_member", json!({"ready": true}))
            }
            _ => return None,
        };
        request["nonce"] = nonce.into();
        if room.is_object() {
            request["room"] = room["id"].clone();
        }
        Some((op, request))
    }
}

/// Raises `total` and the user's own count together. `odd` exists only while the total is odd.
fn increment(user: &str, memory: &Memory) -> Value {
    let [total, own] = ["total", user].map(|key| memory.shared.get(key).and_then(Value::as_u64));
    let [new_total, new_own] = [total, own].map(|count| count.unwrap_or(0) + 1);
    json!({
        "values": {"total": new_total, user: new_own, "odd": (new_total % 2 == 1).then_some(true)},
        "expect": {"total": total, user: own},
    })
}
