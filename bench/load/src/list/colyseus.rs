//! Colyseus's protocol: a seat is reserved over HTTP, and is a WebSocket of its own.

use anyhow::{Context, Result};
use futures::SinkExt;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    sync::oneshot,
};

use super::Player;
use crate::client::Link;

const JOIN_ROOM: u8 = 10;
const LEAVE_ROOM: u8 = 12;
const ROOM_DATA: u8 = 13;
const ROOM_DATA_BYTES: u8 = 17;
/// The type of a message, in MessagePack.
const RENAME: &[u8] = b"\xa6rename";

pub struct Visitor {
    port: u16,
    seat: Option<Link>,
}

impl Visitor {
    async fn reserve(&self, method: &str, options: Value) -> Result<Value> {
        let (mut http, body) = (TcpStream::connect(("127.0.0.1", self.port)).await?, options.to_string());
        let head = format!("POST /matchmake/{method} HTTP/1.1\r\nHost: bench\r\nConnection: close\r\n");
        let request = format!("{head}Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        http.write_all(request.as_bytes()).await?;
        let mut response = String::new();
        http.read_to_string(&mut response).await?;
        let body = response.split_once("\r\n\r\n").filter(|(head, _)| head.starts_with("HTTP/1.1 200"));
        Ok(serde_json::from_str(body.with_context(|| format!("{method}: {response}"))?.1)?)
    }

    /// Returns the room's id.
    async fn enter(
        &mut self,
        method: &str,
        options: Value,
        mut on_data: impl FnMut(&[u8]) + 'static,
    ) -> Result<String> {
        let reservation = self.reserve(method, options).await?;
        let [process, room, session] =
            ["processId", "roomId", "sessionId"].map(|field| reservation[field].as_str().unwrap_or_default());
        let (joined, has_joined) = oneshot::channel();
        let mut joined = Some(joined);
        let read = move |message: &[u8]| match message.first() {
            Some(&JOIN_ROOM) => drop(joined.take().map(|joined| joined.send(()))),
            Some(&ROOM_DATA) => on_data(message),
            _ => {}
        };
        let url = format!("ws://127.0.0.1:{}/{process}/{room}?sessionId={session}", self.port);
        self.seat = Some(Link::open(&url, read).await?);
        has_joined.await.context("the seat was refused")?;
        self.say(vec![JOIN_ROOM]).await?;
        Ok(room.into())
    }

    async fn say(&mut self, message: Vec<u8>) -> Result<()> {
        Ok(self.seat.as_mut().context("no seat")?.sink.send(message.into()).await?)
    }
}

impl Player for Visitor {
    async fn arrive(port: u16) -> Result<Self> {
        Ok(Self { port, seat: None })
    }

    async fn create(&mut self, name: &str, capacity: usize) -> Result<String> {
        self.enter("create/game", json!({"name": name, "capacity": capacity}), |_| ()).await
    }

    async fn join(&mut self, room: &str) -> Result<()> {
        self.enter(&format!("joinById/{room}"), json!({}), |_| ()).await.map(drop)
    }

    async fn leave(&mut self) -> Result<()> {
        self.say(vec![LEAVE_ROOM]).await?;
        self.seat.take().context("no seat")?.ended().await
    }

    async fn rename(&mut self, name: &str) -> Result<()> {
        self.say([&[ROOM_DATA_BYTES], RENAME, name.as_bytes()].concat()).await
    }

    async fn watch(port: u16, on_message: impl FnMut(&[u8]) + 'static) -> Result<Self> {
        let mut visitor = Self::arrive(port).await?;
        visitor.enter("joinOrCreate/lobby", json!({}), on_message).await.map(|_| visitor)
    }
}
