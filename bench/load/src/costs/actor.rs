//! A player who repeats one action, with a room and a channel to do it in.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::{client::Client, delays::marked};

pub const AUDIENCE: &str = "public:audience";
const BUCKET: &str = "bench";
const BOARD: &str = "bench";
/// The actor is the sixth.
const ROOM_MATES: usize = 5;
const CHANNEL_MEMBERS: usize = 8;

pub struct Actor {
    url: String,
    client: Client,
    room: Value,
    channel: String,
    /// Of another user, who is offline.
    session: Value,
    _room_mates: Vec<Client>,
}

impl Actor {
    pub async fn prepare(url: &str, number: usize) -> Result<Self> {
        let guest = async || Client::guest(url, |_| ()).await;
        let mut room_mates = vec![guest().await?];
        let room = room_mates[0].call("room.create", new_room(BUCKET)).await?["room"]["id"].take();
        while room_mates.len() < ROOM_MATES {
            let mut mate = guest().await?;
            mate.ask("room.join", json!({"room": room})).await?;
            room_mates.push(mate);
        }
        let (mut client, channel) = (guest().await?, format!("public:actors{}", number / CHANNEL_MEMBERS));
        client.ask("chat.join", json!({"channel": channel})).await?;
        let session = visit(url, json!({"guest": "player"})).await?;
        Ok(Self { url: url.into(), client, room, channel, session, _room_mates: room_mates })
    }

    pub async fn act(&mut self, action: &str) -> Result<()> {
        match action {
            "join" => self.sit_and_leave("room.join", json!({"room": self.room})).await,
            "quick-join" => self.sit_and_leave("room.quick_join", json!({"bucket": BUCKET})).await,
            "create" => self.sit_and_leave("room.create", new_room("fleeting")).await,
            "login" => visit(&self.url, json!({"guest": "player"})).await.map(drop),
            "resume" => {
                self.session = visit(&self.url, json!({"session": self.session})).await?;
                Ok(())
            }
            "send" => self.client.ask("chat.send", json!({"channel": self.channel, "text": marked(0, 100)})).await,
            "broadcast" => self.client.ask("chat.send", json!({"channel": AUDIENCE, "text": marked(0, 100)})).await,
            "list" => self.client.ask("lobby.list", json!({"bucket": BUCKET, "limit": 20})).await,
            "top" => self.client.ask("board.top", json!({"board": BOARD, "limit": 20})).await,
            other => bail!("there is no action {other}"),
        }
    }

    /// A quick join that finds no seat is refused, so no turn is empty.
    async fn sit_and_leave(&mut self, op: &str, fields: Value) -> Result<()> {
        self.client.ask(op, fields).await?;
        self.client.ask("room.leave", json!({})).await
    }
}

fn new_room(bucket: &str) -> Value {
    json!({"bucket": bucket, "name": "A match", "capacity": 8})
}

/// Connects, logs in and closes. Returns the session.
async fn visit(url: &str, credentials: Value) -> Result<Value> {
    let mut client = Client::hello(url, credentials, |_| ()).await?;
    let session = client.welcome["session"].take();
    client.close().await.map(|()| session)
}
