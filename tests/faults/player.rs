//! What the clients do: chat, whisper, befriend, change rooms, form parties, queue, watch lists and one another, and
//! resume wherever they can.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, ensure};
use rand::prelude::*;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::sleep;

use crate::line::{Journal, Line, Memory};
use crate::record::{LEFT, Seen, items};
use crate::support::token;
use crate::walker::{ROAD, spot};

pub const PLAYERS: usize = 18;
/// Fewer than the players, so that some users have two tabs that race for seats.
pub const USERS: usize = 14;
/// With their shares of the traffic. The first outruns its history, and the last is mostly silent.
const CHANNELS: [(&str, u32); 6] =
    [("public:a", 100), ("public:b", 30), ("public:c", 30), ("public:d", 15), ("public:e", 15), ("public:f", 3)];
/// On a Cluster, one for each primary.
const BUCKETS: [&str; 3] = ["red", "green", "blue"];

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Play,
    /// Nobody changes anything, and a few stay away.
    Still {
        round: usize,
    },
    Audit {
        round: usize,
    },
}

pub struct Player {
    pub journal: Journal,
    pub rng: StdRng,
    pub doors: Vec<SocketAddr>,
    pub phase: watch::Receiver<Phase>,
    /// Counts the changes that all players have made.
    pub moves: watch::Sender<usize>,
    /// Gets a message for each audit that this player has done, or was away for.
    pub audited: mpsc::UnboundedSender<()>,
    pub last_audit: Option<usize>,
    /// A change whose outcome is unknown, to be sent again with its nonce.
    pub unsettled: Option<(&'static str, Value)>,
}

pub fn user(index: usize) -> String {
    format!("u{}", index % USERS)
}

/// The one user with whom this client's forms parties.
pub fn partner(client: usize) -> String {
    user(client ^ 1)
}

fn party_move(client: usize, memory: &Memory, rng: &mut StdRng) -> (&'static str, Value) {
    match (rng.random_range(0..8), client.is_multiple_of(2), &memory.to_join) {
        (0, ..) => ("party.leave", json!({})),
        (1..4, true, _) => ("party.create", json!({})),
        (_, false, Some(party)) => ("party.join", json!({"party": party})),
        _ => ("party.invite", json!({"user": partner(client)})),
    }
}

impl Player {
    pub async fn live(mut self) {
        let mut memory = Memory::default();
        loop {
            let node = self.rng.random_range(..self.doors.len());
            if self.is_away() {
                self.unsettled = None;
                if self.take_audit() {
                    self.journal.note(Seen::Away(()));
                    self.audited.send(()).ok();
                }
            } else if let Ok(line) = Line::open(node, self.doors[node], &self.journal, &mut memory).await {
                let ending = self.visit(line).await;
                self.journal.note(Seen::Closed(ending.map_or_else(|error| error.to_string(), |()| LEFT.into())));
            }
            sleep(Duration::from_millis(self.rng.random_range(20..200))).await;
        }
    }

    fn is_away(&self) -> bool {
        match *self.phase.borrow() {
            Phase::Play => false,
            Phase::Still { round } | Phase::Audit { round } => (self.journal.client + round).is_multiple_of(6),
        }
    }

    /// True once in each audit.
    fn take_audit(&mut self) -> bool {
        matches!(*self.phase.borrow(), Phase::Audit { round } if self.last_audit.replace(round) != Some(round))
    }

    async fn visit(&mut self, mut line: Line<'_>) -> Result<()> {
        self.enter(&mut line).await?;
        for turn in 0.. {
            let phase = *self.phase.borrow();
            if self.is_away() || phase == Phase::Play && self.rng.random_ratio(1, 100) {
                break;
            } else if self.take_audit() {
                self.journal.note(Seen::Audit(()));
                line.ask("presence.count", json!({})).await?;
                for op in ["room.get", "party.get", "queue.list", "friend.list", "friend.requests", "dm.list"] {
                    line.ask(op, json!({})).await?;
                }
                for channel in line.memory.conversations.clone().values() {
                    line.ask("chat.history", json!({"channel": channel, "limit": 200})).await?;
                }
                self.audited.send(())?;
            } else if phase == Phase::Play || self.unsettled.is_some() {
                let (op, request) = self.unsettled.take().unwrap_or_else(|| self.choose(line.memory));
                self.unsettled = Some((op, request.clone()));
                line.insist(op, request).await?;
                self.unsettled = None;
                self.moves.send_modify(|moves| *moves += 1);
            } else {
                line.ask("lobby.list", self.view(turn % BUCKETS.len())).await?;
            }
            line.listen(Duration::from_millis(self.rng.random_range(50..300))).await?;
        }
        Ok(())
    }

    async fn enter(&mut self, line: &mut Line<'_>) -> Result<()> {
        // A session is tried once, since Redis may have lost it.
        let credentials = match line.memory.session.take() {
            Some(session) => json!({"session": session}),
            None => json!({"token": token(&user(self.journal.client))}),
        };
        let welcome = line.ask("hello", credentials).await?["ok"].take();
        ensure!(welcome.is_object(), "turned away");
        line.memory.session = Some(welcome["session"].clone());
        line.memory.room = welcome["room"].clone();
        line.memory.entry = welcome["entry"].clone();
        for (channel, _) in CHANNELS {
            let after = line.memory.cursors.get(channel).cloned();
            let joined = line.insist("chat.join", json!({"channel": channel, "after": after})).await?;
            line.memory.cursors.entry(channel.into()).or_insert(joined["ok"]["cursor"].clone());
        }
        for neighbour in [1, USERS - 1].map(|step| user(self.journal.client + step)) {
            let channel = line.insist("chat.dm", json!({"user": neighbour})).await?["ok"]["channel"].take();
            line.memory.conversations.insert(neighbour, channel);
        }
        line.insist("inbox.watch", json!({})).await?;
        for bucket in 0..BUCKETS.len() {
            line.insist("lobby.watch", self.view(bucket)).await?;
        }
        line.insist("presence.watch", json!({"users": (0..USERS).map(user).collect::<Vec<_>>()})).await.map(drop)
    }

    /// Whole lists, windows that rooms are pushed out of, and filtered ones.
    fn view(&self, bucket: usize) -> Value {
        match (self.journal.client + bucket) % 3 {
            0 => json!({"bucket": BUCKETS[bucket]}),
            1 => json!({"bucket": BUCKETS[bucket], "limit": 1}),
            _ => json!({"bucket": BUCKETS[bucket], "filter": {"min_free": 2}}),
        }
    }

    fn choose(&mut self, memory: &Memory) -> (&'static str, Value) {
        let rng = &mut self.rng;
        let nonce = format!("{}-{:x}", self.journal.client, rng.random::<u64>());
        let channel = CHANNELS.choose_weighted(rng, |(_, share)| *share).unwrap().0;
        let (neighbour, conversation) = memory.conversations.iter().choose(rng).unwrap();
        let room = json!({"bucket": BUCKETS.choose(rng), "name": nonce, "capacity": rng.random_range(2..5)});
        let (queue, me) = (&memory.entry["queue"], user(self.journal.client));
        let has_accepted = |member: &Value| member["id"] == me && member["accepted"] == true;
        let is_asked = memory.entry["accept_by"].is_u64() && !items(&memory.entry["members"]).iter().any(has_accepted);
        let (op, mut request) = match (rng.random_range(0..35), memory.room["id"].as_str(), memory.rooms.choose(rng)) {
            (..30, ..) if is_asked => ("queue.accept", json!({"queue": queue})),
            (28, ..) if queue.is_string() => ("queue.leave", json!({"queue": queue})),
            (28..30, Some(_), _) => ("room.leave", json!({})),
            (28..33, ..) => ("queue.join", json!({"queue": (["duel", "asked"].choose(rng))})),
            (33.., ..) => party_move(self.journal.client, memory, rng),
            (20..23, ..) => ("chat.send", json!({"channel": conversation, "text": nonce})),
            (23, ..) if memory.to_read.is_some() => ("dm.read", json!(memory.to_read)),
            (24, ..) if memory.to_ack.is_some() => ("inbox.ack", json!(memory.to_ack)),
            (25, ..) => (
                *["friend.request", "friend.request", "friend.remove"].choose(rng).unwrap(),
                json!({"user": neighbour}),
            ),
            (23.., ..) => ("room.invite", json!({"user": neighbour})),
            (..14, ..) => ("chat.send", json!({"channel": channel, "text": nonce})),
            (14, Some(_), _) => ("room.leave", json!({})),
            // A match's teams fix its capacity.
            (15, Some(id), _) if !id.starts_with("queue:") => {
                ("room.update", json!({"room": id, "name": nonce, "capacity": room["capacity"]}))
            }
            (16..=18, Some(_), _) => ("room.set_member", json!({"ready": rng.random::<bool>()})),
            (14..16, ..) => ("room.create", room),
            (16, ..) | (.., None) => ("room.quick_join", json!({"bucket": room["bucket"], "create": room})),
            (.., Some(id)) => ("room.join", json!({"room": id})),
        };
        (request["nonce"], request["solo"]) = (nonce.into(), rng.random::<bool>().into());
        (op, request)
    }
}

/// A newcomer, who asks where each channel ends, what it has kept, which rooms are listed, and who is nearby.
pub async fn survey(journal: &Journal, node: usize, door: SocketAddr) -> Result<()> {
    let mut memory = Memory::default();
    let mut line = Line::open(node, door, journal, &mut memory).await?;
    line.ask("hello", json!({"token": token("surveyor")})).await?;
    for (channel, _) in CHANNELS {
        line.ask("chat.join", json!({"channel": channel})).await?;
        line.ask("chat.history", json!({"channel": channel, "limit": 200})).await?;
    }
    for bucket in BUCKETS {
        line.ask("lobby.list", json!({"bucket": bucket, "limit": 50})).await?;
    }
    line.ask("location.set", json!({"location": spot(0)})).await?;
    line.ask("user.nearby", json!({"radius": ROAD})).await?;
    Ok(())
}
