//! One player's way through the game, checking the sequence of both of their channels.

use std::{
    cell::RefCell,
    rc::Rc,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use super::game::{DELIVERY, Game, LATENESS};
use crate::client::{Client, integer_after};

/// The chances, for each action, of a lost connection and of leaving the room.
const DROPS: f64 = 0.02;
const LEAVES: f64 = 0.1;
const SENT_AT: &str = "@~";

#[derive(Default)]
struct Position {
    seq: Option<u64>,
    cursor: String,
}

#[derive(Default)]
struct Positions {
    world: Position,
    room: Position,
    /// Messages from before this are history, whose age is no delay.
    live_since_us: u64,
}

pub struct Player {
    game: Rc<Game>,
    client: Client,
    positions: Rc<RefCell<Positions>>,
    bucket: String,
    room_channel: Option<String>,
}

impl Player {
    /// Most take a seat at once, so that a game begins as it goes on.
    pub async fn arrive(game: &Rc<Game>, credentials: Value) -> Result<Self> {
        let positions = Rc::default();
        let client = connect(game, &positions, credentials).await?;
        let bucket = fastrand::choice(&game.rules.bucket).unwrap_or(&game.name).clone();
        let mut player = Self { game: game.clone(), client, positions, bucket, room_channel: None };
        player.join_channel(&player.world()).await?;
        if fastrand::f64() < LEAVES / (1.0 + LEAVES) {
            player.watch().await?
        } else {
            player.find_room().await?
        }
        Ok(player)
    }

    pub async fn play(mut self, ends: Instant) -> Result<Self> {
        let longest_pause = Duration::from_millis(2 * self.game.rules.think_ms);
        // What is left of a pause at a random moment. A whole pause would make the first seconds too quiet.
        let mut next = Instant::now() + longest_pause.mul_f64(1.0 - fastrand::f64().sqrt());
        while next < ends {
            sleep_until(next).await;
            self.game.record(LATENESS, next.elapsed());
            self.act().await?;
            next = Instant::now() + longest_pause.mul_f64(fastrand::f64());
        }
        Ok(self)
    }

    pub async fn depart(mut self) -> Result<()> {
        if self.room_channel.is_some() {
            self.ask("room.leave", json!({})).await?;
        }
        self.client.close().await
    }

    pub fn has_caught_up(&self) -> bool {
        self.positions.borrow().world.seq.unwrap_or(0) >= self.game.last_in_world.get()
    }

    async fn act(&mut self) -> Result<()> {
        let (game, roll) = (self.game.clone(), fastrand::f64());
        let actions_per_second = game.players.get() as f64 * 1000.0 / game.rules.think_ms as f64;
        if fastrand::f64() < game.rules.world_per_second / actions_per_second {
            let seq = self.send(&self.world()).await?["seq"].as_u64().context("a send has a seq")?;
            game.last_in_world.update(|last| last.max(seq));
            return Ok(());
        }
        match self.room_channel.clone() {
            _ if roll < DROPS => self.resume().await,
            None => self.find_room().await,
            Some(_) if roll < DROPS + LEAVES => {
                self.room_channel = None;
                self.ask("room.leave", json!({})).await?;
                self.watch().await
            }
            Some(channel) => self.send(&channel).await.map(drop),
        }
    }

    async fn watch(&mut self) -> Result<()> {
        self.ask("lobby.watch", json!({"bucket": self.bucket})).await
    }

    async fn find_room(&mut self) -> Result<()> {
        let bucket = self.bucket.clone();
        let request = json!({"bucket": bucket, "create": {"name": "A match", "capacity": 8}});
        let answer = self.call("room.quick_join", request).await?;
        self.ask("lobby.unwatch", json!({"bucket": bucket})).await?;
        let channel = format!("room:{}", answer["room"]["id"].as_str().context("a room has an id")?);
        self.positions.borrow_mut().room = Position::default();
        self.join_channel(&channel).await?;
        self.room_channel = Some(channel);
        Ok(())
    }

    async fn resume(&mut self) -> Result<()> {
        self.client.cut();
        self.client = connect(&self.game, &self.positions, json!({"session": self.client.welcome["session"]})).await?;
        self.join_channel(&self.world()).await?;
        match self.room_channel.clone() {
            Some(channel) => self.join_channel(&channel).await,
            None => self.watch().await,
        }
    }

    /// From where the player was, if they have been here.
    async fn join_channel(&mut self, channel: &str) -> Result<()> {
        let after = self.positions.borrow_mut().of(channel).cursor.clone();
        let recent = after.is_empty().then_some(20);
        self.positions.borrow_mut().live_since_us = unix_us();
        let joined = self.call("chat.join", json!({"channel": channel, "after": after, "recent": recent})).await?;
        let mut positions = self.positions.borrow_mut();
        let position = positions.of(channel);
        if position.cursor.is_empty() {
            position.cursor = joined["cursor"].as_str().context("a join has a cursor")?.into();
        }
        Ok(())
    }

    async fn send(&mut self, channel: &str) -> Result<Value> {
        let text = format!("{SENT_AT}{} Anyone up for one more round? Need a tank", unix_us());
        self.call("chat.send", json!({"channel": channel, "text": text, "nonce": fastrand::u64(..).to_string()})).await
    }

    async fn call(&mut self, op: &'static str, fields: Value) -> Result<Value> {
        let began = Instant::now();
        self.client.call(op, fields).await.inspect(|_| self.game.record_request(op, began.elapsed()))
    }

    async fn ask(&mut self, op: &'static str, fields: Value) -> Result<()> {
        let began = Instant::now();
        self.client.ask(op, fields).await.inspect(|()| self.game.record_request(op, began.elapsed()))
    }

    fn world(&self) -> String {
        format!("public:{}", self.game.name)
    }
}

impl Positions {
    fn of(&mut self, channel: &str) -> &mut Position {
        if channel.starts_with("public:") { &mut self.world } else { &mut self.room }
    }

    /// False for a gap, or a message that is not the next.
    fn follow(&mut self, event: &[u8]) -> Option<bool> {
        let (channel, cursor) = (text_after(event, r#""channel":""#)?, text_after(event, r#""cursor":""#)?);
        let (position, seq) = (self.of(channel), integer_after(event, r#""seq":"#));
        let is_next = seq.is_some() && position.seq.is_none_or(|last| Some(last + 1) == seq);
        position.seq = seq;
        cursor.clone_into(&mut position.cursor);
        Some(is_next)
    }
}

/// The time of day, because a message may come from a player of another generator.
fn unix_us() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64)
}

fn text_after<'a>(json: &'a [u8], key: &str) -> Option<&'a str> {
    let rest = &json[memchr::memmem::find(json, key.as_bytes())? + key.len()..];
    str::from_utf8(&rest[..memchr::memchr(b'"', rest)?]).ok()
}

async fn connect(game: &Rc<Game>, positions: &Rc<RefCell<Positions>>, credentials: Value) -> Result<Client> {
    let (shared, positions, began) = (game.clone(), positions.clone(), Instant::now());
    let on_event = move |event: &[u8]| {
        if !event.starts_with(br#"{"ev":"chat."#) {
            return;
        }
        let mut positions = positions.borrow_mut();
        let Some(is_next) = positions.follow(event) else { return };
        shared.faults.update(|faults| faults + u64::from(!is_next));
        if let Some(sent_us) = integer_after(event, SENT_AT).filter(|&sent_us| sent_us >= positions.live_since_us) {
            shared.record(DELIVERY, Duration::from_micros(unix_us().saturating_sub(sent_us)));
        }
    };
    let url = fastrand::choice(&game.rules.urls).context("no URL")?;
    Client::hello(url, credentials, on_event).await.inspect(|_| game.record_request("hello", began.elapsed()))
}
