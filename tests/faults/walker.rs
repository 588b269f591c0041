//! Players who set and clear their location on a map. As the libraries do, they send it again on each connection.

use std::net::SocketAddr;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::sleep;

use crate::guilds::GUILD_BACKEND;
use crate::line::{Journal, Line, Memory};
use crate::player::Phase;
use crate::record::{LEFT, Seen};
use crate::support::token;

pub const WALKERS: Range<usize> = GUILD_BACKEND + 1..GUILD_BACKEND + 7;
/// Locations are on one line of this length, which crosses three areas of the index.
pub const ROAD: u64 = 10_000;

const TICK: Duration = Duration::from_millis(200);
/// Moves are rare, so that a later one seldom makes up for a location that was lost.
const MOVE_ONE_IN: u32 = 30;

/// Its distance from `spot(0)` is `x`.
pub fn spot(x: u64) -> Value {
    json!({"map": "road", "x": x, "y": 0})
}

pub struct Walker {
    pub journal: Journal,
    pub rng: StdRng,
    pub doors: Vec<SocketAddr>,
    pub phase: watch::Receiver<Phase>,
    pub location: Value,
}

impl Walker {
    pub async fn live(mut self) {
        let mut memory = Memory::default();
        self.choose();
        loop {
            let node = self.rng.random_range(..self.doors.len());
            if !self.is_away()
                && let Ok(line) = Line::open(node, self.doors[node], &self.journal, &mut memory).await
            {
                let ending = self.visit(line).await;
                let stays_away = ending.is_err() && self.rng.random();
                self.journal.note(Seen::Closed(ending.map_or_else(|error| error.to_string(), |()| LEFT.into())));
                // Until the next round, so that a location which a killed node left behind must end by itself.
                if stays_away {
                    self.phase.wait_for(|phase| *phase != Phase::Play).await.ok();
                    self.phase.wait_for(|phase| *phase == Phase::Play).await.ok();
                }
            }
            sleep(TICK).await;
        }
    }

    fn is_away(&self) -> bool {
        match *self.phase.borrow() {
            Phase::Play => false,
            Phase::Still { round } | Phase::Audit { round } => (self.journal.client + round).is_multiple_of(6),
        }
    }

    async fn visit(&mut self, mut line: Line<'_>) -> Result<()> {
        let welcome = line.ask("hello", json!({"token": token(&format!("walker{}", self.journal.client))})).await?;
        ensure!(welcome["ok"].is_object(), "turned away");
        loop {
            line.insist("location.set", json!({"location": self.location})).await?;
            // Each round begins with a move.
            let mut was_still = false;
            loop {
                line.listen(TICK).await?;
                let is_playing = *self.phase.borrow() == Phase::Play;
                if self.is_away() {
                    return Ok(());
                } else if is_playing && (was_still || self.rng.random_ratio(1, MOVE_ONE_IN)) {
                    break;
                }
                was_still = !is_playing;
            }
            self.choose();
        }
    }

    fn choose(&mut self) {
        self.location = if self.rng.random_ratio(1, 4) { Value::Null } else { spot(self.rng.random_range(1..ROAD)) };
    }
}
