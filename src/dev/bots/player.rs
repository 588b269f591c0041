//! What a bot does, one move every few seconds.

use anyhow::Result;
use rand::{random_bool, random_range, seq::IndexedRandom};
use serde_json::{Value, json};

use super::{
    coin_rush::Piece,
    connection::Connection,
    identity::{ADDRESS, GAME, has_visitor, is_bot, is_for_coin_rush, is_playing_coin_rush, items, queue_of},
    words::{self, Deck, any},
};
use crate::dev::island;

const WORLD: &str = "public:world";
/// Below this, bots mostly make rooms, so that a visitor has a choice.
const ENOUGH_ROOMS: usize = 6;
const SPECTATOR_SEATS: u8 = 8;

pub struct Player {
    pub connection: Connection,
    pub id: String,
    pub number: u16,
    pub rating: u32,
    /// How many bots there are. Together they say about as much, however many.
    pub crowd: u16,
    /// When it last left a queue for want of a match, in Unix milliseconds.
    pub gave_up_at: u64,
    pub piece: Piece,
    /// Null if the server takes no locations.
    pub location: Value,
    /// The ids of the visitors' guilds that it has asked to join. It asks each only once.
    pub tried_guilds: Vec<Value>,
}

impl Player {
    pub async fn live(mut self) -> Result<()> {
        self.connection.ask("inbox.watch", json!({})).await?;
        self.connection.ask("chat.join", json!({"channel": WORLD})).await?;
        let home = island::home_of(self.number, self.crowd);
        if self.connection.ask("location.set", json!({"location": home})).await?.is_object() {
            self.location = home;
        }
        if self.is_founder() {
            self.connection.ask("guild.watch", json!({})).await?;
            self.see_to_guild().await?;
        }
        loop {
            let is_awaited = !(self.connection.entry.is_null() && self.connection.party.is_null());
            let pause_ms = if is_awaited { 400..1200 } else { 500..4000 };
            self.piece.pass_time(&mut self.connection, &self.id, random_range(pause_ms)).await?;
            while let Some(approach) = self.connection.unanswered.pop_front() {
                self.answer(&approach).await?;
            }
            if !is_awaited && random_bool(0.9 / f64::from(self.crowd + 1)) {
                self.say(WORLD.into(), &words::IN_PUBLIC).await?;
            }
            self.make_a_move().await?;
            if !is_awaited {
                self.see_to_rewards().await?;
                self.chat_in_guild().await?;
            }
            self.see_to_guild().await?;
        }
    }

    async fn make_a_move(&mut self) -> Result<()> {
        if !self.connection.party.is_null() {
            self.follow_the_leader().await?;
        }
        if !self.connection.entry.is_null() {
            return self.wait_in_the_queue().await;
        } else if queue_of(&self.connection.room).is_some() {
            return self.play_the_match().await;
        } else if self.is_free() && self.try_a_queue().await? {
            return Ok(());
        }
        match self.connection.room.clone() {
            Value::Null if self.connection.party.is_null() && random_bool(0.5) => self.find_a_room().await,
            Value::Null => Ok(()),
            room => self.act_in(&room).await,
        }
    }

    async fn find_a_room(&mut self) -> Result<()> {
        let bucket = any(words::BUCKETS);
        let list =
            self.connection.ask("lobby.list", json!({"bucket": bucket, "filter": {"has_password": false}})).await?;
        if let Some(room) = choose(items(&list["rooms"])) {
            return self.connection.ask("room.join", json!({"room": room["id"]})).await.map(drop);
        }
        let (team, meta) =
            (any(&[1, 2, 2, 3, 3, 4]), json!({"game": GAME, "map": words::MAPS.deal(), "rating": self.rating}));
        let mut room = json!({"bucket": bucket, "name": words::ROOMS.deal(), "capacity": 2 * team, "meta": meta});
        (room["teams"], room["min_players"]) = (json!({"red": team, "blue": team}), 2.into());
        (room["late_join"], room["spectators"]) = (true.into(), SPECTATOR_SEATS.into());
        room["location"] = self.location.clone();
        self.connection.ask("room.create", room).await.map(drop)
    }

    async fn act_in(&mut self, room: &Value) -> Result<()> {
        let (members, has_visitor) = (items(&room["members"]), has_visitor(room));
        let is_ready = members.iter().any(|member| member["id"] == self.id && member["ready"] == true);
        let is_racing = is_playing_coin_rush(room);
        let (op, fields) = match (room["state"] == "waiting", room["host"] == self.id) {
            (false, true) if !is_racing && random_bool(0.3) => ("room.finish", json!({})),
            // Often with seats still free, for a visitor to join late.
            (true, true) if has_visitor || room["players"] == room["capacity"] || random_bool(0.3) => (
                "room.start",
                if is_for_coin_rush(room) { json!({"relay": true}) } else { json!({"address": ADDRESS}) },
            ),
            (true, false) if !is_ready => ("room.set_member", json!({"ready": true})),
            _ => ("ping", json!({})),
        };
        self.connection.ask(op, fields).await?;
        if has_visitor && self.connection.party.is_null() && random_bool(0.08) {
            self.say(format!("room:{}", room["id"].as_str().unwrap_or_default()).into(), &words::IN_A_ROOM).await?;
        } else if !has_visitor && random_bool(if is_racing { 0.02 } else { 0.12 }) {
            self.connection.ask("room.leave", json!({})).await?;
        }
        Ok(())
    }

    async fn answer(&mut self, event: &Value) -> Result<()> {
        let conversation = &event["conversation"];
        if conversation["unread"].as_u64() > Some(0) {
            let marker = json!({"channel": conversation["channel"], "cursor": conversation["last"]["cursor"]});
            self.connection.ask("dm.read", marker).await?;
            return self.say(conversation["channel"].clone(), &words::IN_PRIVATE).await;
        } else if event["ev"] == "trade.update" {
            self.answer_trades().await?;
        } else if event["ev"] == "guild.snapshot" || event["ev"] == "guild.delta" {
            self.run_guild(event).await?;
        } else if event["type"] == "friend.request" {
            let friend = json!({"user": event["from"]["id"]});
            self.connection.ask("friend.accept", friend.clone()).await?;
            if self.is_founder() {
                self.connection.ask("guild.invite", friend).await?;
            }
        } else if event["type"] == "guild.invite" {
            self.connection.ask("guild.join", json!({"guild": event["guild"]["id"]})).await?;
        } else if event["type"] == "room.invite" {
            self.stand_up().await?;
            self.connection.ask("room.join", json!({"room": event["room"]["id"], "solo": true})).await?;
        } else if event["type"] == "party.invite" {
            self.join_party(&event["party"]).await?;
        }
        if event["ev"] == "inbox.item" {
            self.connection.ask("inbox.ack", json!({"cursor": event["cursor"]})).await?;
        }
        Ok(())
    }

    pub(super) async fn say(&mut self, channel: Value, lines: &Deck) -> Result<()> {
        self.connection.ask("chat.signal", json!({"channel": channel, "type": "typing"})).await?;
        self.piece.pass_time(&mut self.connection, &self.id, random_range(600..1500)).await?;
        self.connection.ask("chat.send", json!({"channel": channel, "text": lines.deal()})).await.map(drop)
    }
}

/// The listed room to join, or none, to make a new one.
fn choose(rooms: &[Value]) -> Option<&Value> {
    // A visitor soon has company. Nobody hurries for their last seat, which a friend may want.
    let wants_company = |room: &&Value| {
        let free =
            room["capacity"].as_u64().zip(room["players"].as_u64()).map(|(seats, taken)| seats.saturating_sub(taken));
        let is_welcome = room["state"] == "waiting" || is_for_coin_rush(room);
        room["host"].is_string() && !is_bot(&room["host"]) && free > Some(1) && is_welcome
    };
    let joins = rooms.len() >= 2 && random_bool(if rooms.len() < ENOUGH_ROOMS { 0.25 } else { 0.9 });
    // The seats of bots' running matches are left to visitors.
    let any_waiting = || rooms.choose(&mut rand::rng()).filter(|room| joins && room["state"] == "waiting");
    rooms.iter().find(wants_company).or_else(any_waiting)
}
