//! A player who gives no cause for a penalty: they accept every offer at once, and never leave the queue or a match.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, ensure};
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::sleep;

use super::{NAME, RANKED, user};
use crate::line::{Journal, Line, Memory};
use crate::player::Phase;
use crate::record::{LEFT, Seen, items};
use crate::support::token;

const TURN: Duration = Duration::from_millis(150);

pub struct RankedPlayer {
    pub journal: Journal,
    pub rng: StdRng,
    /// The nodes themselves, and not their proxies. To lobbyd, a player behind a stalled link has ignored an offer.
    pub doors: Vec<SocketAddr>,
    pub phase: watch::Receiver<Phase>,
    pub audited: mpsc::UnboundedSender<()>,
    pub last_audit: Option<usize>,
}

impl RankedPlayer {
    pub async fn live(mut self) {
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
        let me = user(self.journal.client);
        let mut welcome = line.ask("hello", json!({"token": token(&me)})).await?["ok"].take();
        ensure!(welcome.is_object(), "turned away");
        (line.memory.room, line.memory.entry) = (welcome["room"].take(), welcome["entry"].take());
        loop {
            let (phase, Memory { entry, room, .. }) = (*self.phase.borrow(), &*line.memory);
            let has_accepted = |member: &Value| member["id"] == me && member["accepted"] == true;
            let is_asked = entry["accept_by"].is_u64() && !items(&entry["members"]).iter().any(has_accepted);
            let is_free = entry.is_null() && (room.is_null() || room["state"] == "waiting");
            if is_asked {
                line.ask("queue.accept", json!({"queue": NAME, "nonce": self.nonce()})).await?;
            } else if matches!(phase, Phase::Audit { round } if self.last_audit.replace(round) != Some(round)) {
                self.journal.note(Seen::Audit(()));
                line.ask("room.get", json!({})).await?;
                line.ask("rating.get", json!({"rating": NAME, "users": [me]})).await?;
                self.audited.send(())?;
            } else if is_free && phase == Phase::Play {
                match self.rng.random_range(0..15) {
                    // Otherwise everybody would end up on the nodes that no fault has struck.
                    0 => return Ok(()),
                    1..6 => drop(line.ask("queue.join", self.entry()).await?),
                    _ => {}
                }
            }
            line.listen(TURN).await?;
        }
    }

    /// Only two players insist on a role, and all can reach both regions, so any four make a match.
    fn entry(&mut self) -> Value {
        let mut roles = vec!["tank", "healer"];
        match roles.get(self.journal.client - RANKED.start) {
            Some(&only) => roles = vec![only],
            None => roles.shuffle(&mut self.rng),
        }
        let [eu, us] = [(); 2].map(|()| self.rng.random_range(10..90));
        json!({"queue": NAME, "roles": roles, "latency": {"eu": eu, "us": us}, "nonce": self.nonce()})
    }

    fn nonce(&mut self) -> String {
        format!("{}-{:x}", self.journal.client, self.rng.random::<u64>())
    }
}
