//! A bot's socket, and what it has heard on it.

use std::{collections::VecDeque, net::SocketAddr, time::Duration};

use anyhow::{Context, Result, ensure};
use futures::{SinkExt, StreamExt};
use serde_json::{Map, Value};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

const MAX_UNANSWERED: usize = 32;

pub struct Connection {
    /// Null while the bot has no seat.
    pub room: Value,
    /// The shared state of the room `shared_by`.
    pub shared: Map<String, Value>,
    shared_by: Value,
    /// Null while it is in no party.
    pub party: Value,
    /// Null while it is in no queue.
    pub entry: Value,
    /// Its guild's id. Null while it is in none.
    pub guild: Value,
    /// Inbox items, whispers and news of trades and of its guild that are yet to be answered.
    pub unanswered: VecDeque<Value>,
    socket: WebSocketStream<TcpStream>,
}

impl Connection {
    pub async fn open(address: SocketAddr, credentials: Value) -> Result<Self> {
        let (stream, config) = (TcpStream::connect(address).await?, WebSocketConfig::default().read_buffer_size(4096));
        stream.set_nodelay(true)?;
        let (socket, _) = client_async_with_config(format!("ws://{address}/ws"), stream, Some(config)).await?;
        let mut connection = Self {
            room: Value::Null,
            shared: Map::new(),
            shared_by: Value::Null,
            party: Value::Null,
            entry: Value::Null,
            guild: Value::Null,
            unanswered: VecDeque::new(),
            socket,
        };
        let mut welcome = connection.ask("hello", credentials).await?;
        ensure!(welcome.is_object(), "it was turned away");
        (connection.room, connection.party, connection.entry) =
            (welcome["room"].take(), welcome["party"].take(), welcome["entry"].take());
        connection.guild = welcome["guild"].take();
        Ok(connection)
    }

    /// The reply's `ok`. Null for a refusal, which a bot shrugs off as a player would.
    pub async fn ask(&mut self, op: &str, mut fields: Value) -> Result<Value> {
        (fields["id"], fields["op"]) = (0.into(), op.into());
        self.tell(fields).await?;
        Ok(self.next_reply().await?["ok"].take())
    }

    /// Sends a frame, and waits for no reply.
    pub async fn tell(&mut self, frame: Value) -> Result<()> {
        Ok(self.socket.send(frame.to_string().into()).await?)
    }

    pub async fn listen(&mut self, time: Duration) -> Result<()> {
        tokio::time::timeout(time, self.next_reply()).await.map_or(Ok(()), |reply| reply.map(drop))
    }

    async fn next_reply(&mut self) -> Result<Value> {
        loop {
            let Message::Text(text) = self.socket.next().await.context("the socket closed")?? else { continue };
            let mut frame: Value = serde_json::from_str(&text)?;
            match frame["ev"].as_str() {
                None => return Ok(frame),
                Some("room.state") => self.room = frame["room"].take(),
                Some("room.left") => {
                    self.room = Value::Null;
                    // The next room sends nothing to replace it, if it has no state yet.
                    if frame["room"] == self.shared_by {
                        self.shared.clear();
                    }
                }
                Some("shared.update") => self.update_shared(frame),
                Some("party.state") => self.party = frame["party"].take(),
                Some("party.left") => self.party = Value::Null,
                Some("queue.state") => self.entry = frame["entry"].take(),
                Some("queue.left") => self.entry = Value::Null,
                Some("guild.update") => self.guild = frame["guild"].take(),
                Some("guild.snapshot" | "guild.delta") if frame["guild"].is_null() => {}
                Some("inbox.item" | "dm.update" | "trade.update" | "guild.snapshot" | "guild.delta")
                    if self.unanswered.len() < MAX_UNANSWERED =>
                {
                    self.unanswered.push_back(frame)
                }
                Some(_) => {}
            }
        }
    }

    fn update_shared(&mut self, mut update: Value) {
        if update["whole"] == true || update["room"] != self.shared_by {
            (self.shared, self.shared_by) = (Map::new(), update["room"].take());
        }
        if let Value::Object(values) = update["values"].take() {
            self.shared.extend(values);
            self.shared.retain(|_, value| !value.is_null());
        }
    }
}
