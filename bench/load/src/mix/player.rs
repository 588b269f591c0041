//! One player's way through the game, checking the sequence of both of their channels.

use std::{cell::RefCell, rc::Rc, time::Duration};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, sleep_until};

use super::Game;
use crate::{
    client::{Client, integer_after},
    delays::{find_mark, marked, now_us},
};

/// The chances, for each action, of a lost connection and of leaving the room.
const DROPS: f64 = 0.02;
const LEAVES: f64 = 0.1;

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
    room_channel: Option<String>,
}

impl Player {
    pub async fn play(game: Rc<Game>, credentials: Value) -> Result<Self> {
        sleep(Duration::from_secs(game.settings.seconds).mul_f64(fastrand::f64() / 4.0)).await;
        let positions = Rc::default();
        let client = connect(&game, &positions, credentials).await?;
        let mut player = Self { game: game.clone(), client, positions, room_channel: None };
        player.join_channel(&player.world()).await?;
        player.call("lobby.watch", json!({"bucket": game.name})).await?;
        loop {
            let next = Instant::now() + Duration::from_millis(game.settings.think_ms).mul_f64(2.0 * fastrand::f64());
            sleep_until(next.min(game.ends)).await;
            if next >= game.ends {
                return Ok(player);
            }
            player.act().await?;
        }
    }

    pub fn has_caught_up(&self) -> bool {
        self.positions.borrow().world.seq.unwrap_or(0) >= self.game.last_in_world.get()
    }

    async fn act(&mut self) -> Result<()> {
        let (game, roll) = (self.game.clone(), fastrand::f64());
        let actions_per_second = game.settings.players as f64 * 1000.0 / game.settings.think_ms as f64;
        if fastrand::f64() < game.settings.world_per_second / actions_per_second {
            let seq = self.send(&self.world()).await?["seq"].as_u64().context("a send has a seq")?;
            game.last_in_world.update(|last| last.max(seq));
            return Ok(());
        }
        match self.room_channel.clone() {
            _ if roll < DROPS => self.resume().await,
            None => self.find_room().await,
            Some(_) if roll < DROPS + LEAVES => {
                self.room_channel = None;
                self.call("room.leave", json!({})).await?;
                self.call("lobby.watch", json!({"bucket": game.name})).await.map(drop)
            }
            Some(channel) => self.send(&channel).await.map(drop),
        }
    }

    async fn find_room(&mut self) -> Result<()> {
        let bucket = self.game.name.clone();
        let request = json!({"bucket": bucket, "create": {"name": "A match", "capacity": 8}});
        let answer = self.call("room.quick_join", request).await?;
        self.call("lobby.unwatch", json!({"bucket": bucket})).await?;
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
            None => self.call("lobby.watch", json!({"bucket": self.game.name})).await.map(drop),
        }
    }

    /// From where the player was, if they have been here.
    async fn join_channel(&mut self, channel: &str) -> Result<()> {
        let after = self.positions.borrow_mut().of(channel).cursor.clone();
        let recent = after.is_empty().then_some(20);
        self.positions.borrow_mut().live_since_us = now_us();
        let joined = self.call("chat.join", json!({"channel": channel, "after": after, "recent": recent})).await?;
        let mut positions = self.positions.borrow_mut();
        let position = positions.of(channel);
        if position.cursor.is_empty() {
            position.cursor = joined["cursor"].as_str().context("a join has a cursor")?.into();
        }
        Ok(())
    }

    async fn send(&mut self, channel: &str) -> Result<Value> {
        let text = marked(now_us(), 60);
        self.call("chat.send", json!({"channel": channel, "text": text, "nonce": fastrand::u64(..).to_string()})).await
    }

    async fn call(&mut self, op: &'static str, fields: Value) -> Result<Value> {
        let began_us = now_us();
        self.client.call(op, fields).await.inspect(|_| self.game.record(op, began_us))
    }

    fn world(&self) -> String {
        format!("public:{}", self.game.name)
    }
}

impl Game {
    fn record(&self, what: &'static str, began_us: u64) {
        self.delays.borrow_mut().entry(what).or_default().record(began_us, now_us());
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

fn text_after<'a>(json: &'a [u8], key: &str) -> Option<&'a str> {
    let rest = &json[memchr::memmem::find(json, key.as_bytes())? + key.len()..];
    str::from_utf8(&rest[..memchr::memchr(b'"', rest)?]).ok()
}

async fn connect(game: &Rc<Game>, positions: &Rc<RefCell<Positions>>, credentials: Value) -> Result<Client> {
    let (shared, positions, began_us) = (game.clone(), positions.clone(), now_us());
    let on_event = move |event: &[u8]| {
        let mut positions = positions.borrow_mut();
        let Some(is_next) = positions.follow(event) else { return };
        shared.faults.update(|faults| faults + u64::from(!is_next));
        if let Some(sent_us) = find_mark(event).filter(|&sent_us| sent_us >= positions.live_since_us) {
            shared.record("delivery", sent_us);
        }
    };
    let url = fastrand::choice(&game.settings.urls).context("no URL")?;
    Client::hello(url, credentials, on_event).await.inspect(|_| game.record("hello", began_us))
}
