//! One connection that records all that passes over it, and survives anything that the node does.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::{SinkExt, StreamExt};
use serde_json::{Map, Value, json};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::record::{Move, Record, Seen, To, apply_update, items, now, text};
use crate::support::binary_as_event;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
/// A node that is alive answers within five seconds, if only with `unavailable`.
pub const REPLY_TIMEOUT: Duration = Duration::from_secs(6);

#[derive(Clone)]
pub struct Journal {
    pub client: usize,
    pub records: mpsc::Sender<Record>,
}

impl Journal {
    pub fn note(&self, seen: Seen) {
        self.records.send(Record { at: now(), client: self.client, seen }).ok();
    }
}

/// What a client keeps from one connection to the next.
#[derive(Default)]
pub struct Memory {
    pub cursors: HashMap<String, Value>,
    pub session: Option<Value>,
    /// The latest state of its room, or null.
    pub room: Value,
    /// Its copy of that room's shared state.
    pub shared: Map<String, Value>,
    /// The latest rooms to appear in any list.
    pub rooms: Vec<Value>,
    /// The channels of their conversations, by the other user.
    pub conversations: BTreeMap<String, Value>,
    /// The fields with which to mark the latest whisper as read, and the latest item as seen.
    pub to_read: Option<Value>,
    pub to_ack: Option<Value>,
    /// Their entry in a queue, or null.
    pub entry: Value,
    /// The party that has last invited them.
    pub to_join: Option<Value>,
}

impl Memory {
    fn learn(&mut self, event: &Value) {
        match text(&event["ev"]) {
            "chat.message" | "chat.gap" => {
                self.cursors.insert(text(&event["channel"]).into(), event["cursor"].clone());
            }
            "dm.update" if event["conversation"]["last"].is_object() => {
                let last = &event["conversation"]["last"];
                self.to_read = Some(json!({"channel": last["channel"], "cursor": last["cursor"]}));
            }
            "inbox.item" => {
                self.to_ack = Some(json!({"cursor": event["cursor"]}));
                self.to_join = event.get("party").cloned().or(self.to_join.take());
            }
            "queue.state" | "queue.left" => self.entry = event["entry"].clone(),
            "room.state" => self.room = event["room"].clone(),
            "room.left" => (self.room, self.shared) = Default::default(),
            "shared.update" => apply_update(&mut self.shared, event),
            "lobby.delta" => {
                self.rooms.splice(..0, items(&event["upsert"]).iter().map(|room| room["id"].clone()));
                self.rooms.truncate(4);
            }
            _ => {}
        }
    }
}

pub struct Line<'a> {
    pub memory: &'a mut Memory,
    journal: Journal,
    socket: WebSocketStream<TcpStream>,
    last_id: u64,
}

impl<'a> Line<'a> {
    pub async fn open(node: usize, door: SocketAddr, journal: &Journal, memory: &'a mut Memory) -> Result<Self> {
        let connect = async {
            let stream = TcpStream::connect(door).await?;
            stream.set_nodelay(true)?;
            let config = WebSocketConfig::default().read_buffer_size(4096);
            anyhow::Ok(client_async_with_config(format!("ws://{door}/ws"), stream, Some(config)).await?.0)
        };
        let socket = timeout(CONNECT_TIMEOUT, connect).await?.inspect_err(|_| journal.note(Seen::Refused { node }))?;
        journal.note(Seen::Opened { node });
        Ok(Self { memory, journal: journal.clone(), socket, last_id: 0 })
    }

    /// The whole reply. An error means that the connection is of no more use.
    pub async fn ask(&mut self, op: &str, request: Value) -> Result<Value> {
        let request = self.begin(op, request).await?;
        self.answer(&request, REPLY_TIMEOUT).await?.context("no reply")
    }

    /// Returns the request as it was sent.
    pub async fn begin(&mut self, op: &str, mut request: Value) -> Result<Value> {
        self.last_id += 1;
        (request["id"], request["op"]) = (self.last_id.into(), op.into());
        self.journal.note(Seen::Asked(request.clone()));
        self.socket.send(request.to_string().into()).await?;
        Ok(request)
    }

    /// The reply to the request that was begun last, if it comes in this time.
    pub async fn answer(&mut self, request: &Value, time: Duration) -> Result<Option<Value>> {
        let Ok(reply) = timeout(time, self.next_reply()).await else { return Ok(None) };
        let reply = reply?;
        self.journal.note(Seen::Answered { request: request.clone(), reply: reply.clone() });
        Ok(Some(reply))
    }

    pub async fn relay(&mut self, what: Move) -> Result<()> {
        let frame = if what.is_binary {
            let audience = match &what.to {
                To::Others => vec![0],
                To::Host => vec![1],
                To::Team => vec![2],
                To::Named(users) => {
                    let ids = users.iter().flat_map(|user| [user.len() as u8].into_iter().chain(user.bytes()));
                    [3, users.len() as u8].into_iter().chain(ids).collect()
                }
            };
            Message::binary([&[0xFF][..], &audience, &what.bytes()].concat())
        } else {
            Message::text(json!({"op": "relay.send", "data": what.number, "to": what.to}).to_string())
        };
        self.journal.note(Seen::Moved(what));
        Ok(self.socket.send(frame).await?)
    }

    /// Asks again for as long as the answer is `unavailable`.
    pub async fn insist(&mut self, op: &str, request: Value) -> Result<Value> {
        loop {
            let reply = self.ask(op, request.clone()).await?;
            if reply["error"]["code"] != "unavailable" {
                return Ok(reply);
            }
            self.listen(Duration::from_millis(100)).await?;
        }
    }

    pub async fn listen(&mut self, time: Duration) -> Result<()> {
        match timeout(time, self.next_reply()).await {
            Ok(reply) => bail!("nobody asked for {}", reply?),
            Err(_) => Ok(()),
        }
    }

    async fn next_reply(&mut self) -> Result<Value> {
        loop {
            match self.socket.next().await.context("cut off")?? {
                Message::Text(frame) => {
                    let frame: Value = serde_json::from_str(&frame)?;
                    if frame.get("ev").is_none() {
                        return Ok(frame);
                    }
                    self.memory.learn(&frame);
                    self.journal.note(Seen::Told(frame));
                }
                Message::Binary(frame) => self.journal.note(Seen::Told(binary_as_event(&frame))),
                Message::Close(frame) => bail!("closed with {:?}", frame.map(|frame| u16::from(frame.code))),
                _ => {}
            }
        }
    }
}
