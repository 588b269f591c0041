//! What a bot does in a party, in a queue and in the match that follows.

use std::time::Duration;

use anyhow::Result;
use rand::{
    random_bool, random_range,
    seq::{IndexedRandom, SliceRandom},
};
use serde_json::{Value, json};

use super::{
    identity::{has_visitor, is_bot, items, queue_of},
    player::Player,
    words,
};
use crate::clock;

/// How many bots look at the queues in each round of moves, however many there are.
const LOOKERS: f64 = 5.0;
/// The chance that one of them enters an empty queue, which makes a match about every ten seconds.
const INITIATIVE: f64 = 0.06;
/// After this wait, there are too few players for the queue.
const PATIENCE_MS: u64 = 20_000;
/// How long a bot that wants to go waits for its match to end. The stand-in backend's matches are shorter.
const LOYALTY_MS: u64 = 6000;
const GLANCE: Duration = Duration::from_millis(100);

impl Player {
    /// Whether nobody would miss it.
    pub(super) fn is_free(&self) -> bool {
        let room = &self.connection.room;
        self.connection.party.is_null() && (room["match"].is_null() || room["relay"] == true) && !has_visitor(room)
    }

    /// Keeps company with whoever waits, and now and then is the first. False if it stays where it is.
    pub(super) async fn try_a_queue(&mut self) -> Result<bool> {
        // Or a few bots would keep one another waiting for ever.
        let is_discouraged = clock::unix_ms() < self.gave_up_at + PATIENCE_MS;
        if is_discouraged || !random_bool((LOOKERS / f64::from(self.crowd)).min(1.0)) {
            return Ok(false);
        }
        let list = self.connection.ask("queue.list", json!({})).await?;
        let Some(queue) = choose(items(&list["queues"]), self.crowd) else { return Ok(false) };
        self.stand_up().await?;
        self.connection.ask("queue.join", request_for(queue)).await.map(|_| true)
    }

    pub(super) async fn wait_in_the_queue(&mut self) -> Result<()> {
        let entry = &self.connection.entry;
        let waited_ms = entry["since"].as_u64().map_or(0, |since| clock::unix_ms().saturating_sub(since));
        let has_accepted = items(&entry["members"]).iter().any(|one| one["id"] == self.id && one["accepted"] == true);
        let op = match entry["accept_by"] {
            Value::Null if waited_ms > PATIENCE_MS && self.connection.party.is_null() => {
                self.gave_up_at = clock::unix_ms();
                "queue.leave"
            }
            Value::Number(_) if !has_accepted => "queue.accept",
            _ => return Ok(()),
        };
        let fields = json!({"queue": entry["queue"]});
        self.connection.ask(op, fields).await.map(drop)
    }

    /// The backend runs the match. One that it never ends must not keep the bots for good.
    pub(super) async fn play_the_match(&mut self) -> Result<()> {
        let room = &self.connection.room;
        if room["state"] == "waiting" || (!has_visitor(room) && random_bool(0.02)) {
            self.stand_up().await?;
        }
        Ok(())
    }

    pub(super) async fn join_party(&mut self, party: &Value) -> Result<()> {
        if !self.connection.party.is_null() {
            self.connection.ask("party.leave", json!({})).await?;
        }
        self.stand_up().await?;
        if self.connection.ask("party.join", json!({"party": party})).await?.is_object() {
            self.say(format!("party:{}", party.as_str().unwrap_or_default()).into(), &words::IN_A_PARTY).await?;
        }
        Ok(())
    }

    /// Stays free for the leader to take along. A bot neither leads a party nor waits in one without people.
    pub(super) async fn follow_the_leader(&mut self) -> Result<()> {
        let party = &self.connection.party;
        let person = items(&party["members"]).iter().find(|member| !is_bot(&member["id"]));
        let (op, fields) = match person {
            None => ("party.leave", json!({})),
            Some(person) if party["leader"] == self.id => ("party.transfer", json!({"user": person["id"]})),
            Some(_) if self.connection.room.is_object() && !has_visitor(&self.connection.room) => {
                ("room.leave", json!({}))
            }
            Some(_) => return Ok(()),
        };
        self.connection.ask(op, fields).await.map(drop)
    }

    /// Leaves its room or its queue.
    pub(super) async fn stand_up(&mut self) -> Result<()> {
        if let Some(queue) = self.connection.entry.get("queue").cloned() {
            self.connection.ask("queue.leave", json!({"queue": queue})).await?;
        }
        // A deserter's penalty would keep the party that it is leaving for out of the queue.
        let deadline = clock::unix_ms() + LOYALTY_MS;
        while is_in_a_queues_match(&self.connection.room) && clock::unix_ms() < deadline {
            self.connection.listen(GLANCE).await?;
        }
        if self.connection.room.is_object() {
            self.connection.ask("room.leave", json!({})).await?;
        }
        Ok(())
    }
}

fn is_in_a_queues_match(room: &Value) -> bool {
    queue_of(room).is_some() && room["state"] != "waiting"
}

/// Only the first to wait has a choice of roles. The others play what is left, so a visitor gets their first choice.
fn request_for(queue: &Value) -> Value {
    let mut roles: Vec<&String> = queue["roles"].as_object().into_iter().flat_map(|roles| roles.keys()).collect();
    roles.shuffle(&mut rand::rng());
    if queue["waiting"] != 0 {
        roles.clear();
    }
    let measure = |region: &Value| Some((region.as_str()?.to_owned(), json!(random_range(15..90))));
    let latency = Value::Object(items(&queue["regions"]).iter().filter_map(measure).collect());
    json!({"queue": queue["name"], "roles": roles, "latency": latency})
}

/// Bots know no values for a queue's attributes. They start no match that would take most of them, and stay out of
/// a queue that has enough entries, where a rating window holds the match up.
fn choose(queues: &[Value], crowd: u16) -> Option<&Value> {
    let open: Vec<_> = queues.iter().filter(|queue| items(&queue["attributes"]).is_empty()).collect();
    let lacks_players = |queue: &&Value| {
        // Those who wait may all want the same role.
        let has_roles = queue["roles"].as_object().is_some_and(|roles| !roles.is_empty());
        let enough = if has_roles { 2 * seats(queue) } else { seats(queue) };
        queue["waiting"].as_u64().is_some_and(|count| (1..enough).contains(&count))
    };
    let awaited: Vec<_> = open.iter().copied().filter(lacks_players).collect();
    let is_worth_starting = |queue: &&Value| queue["waiting"] == 0 && 2 * seats(queue) <= u64::from(crowd);
    let first = || open.choose(&mut rand::rng()).copied().filter(is_worth_starting).filter(|_| random_bool(INITIATIVE));
    awaited.choose(&mut rand::rng()).copied().or_else(first)
}

fn seats(queue: &Value) -> u64 {
    queue["teams"].as_object().into_iter().flat_map(|teams| teams.values()).filter_map(Value::as_u64).sum()
}
