//! A player who lists, joins and leaves rooms of Colyseus.

use anyhow::{Context, Result};
use futures::SinkExt;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::Player;
use crate::{
    client::Link,
    colyseus::{JOIN_ROOM, LEAVE_ROOM, ROOM_DATA, ROOM_DATA_BYTES, Reservation, reserve},
};

/// The type of a message, in MessagePack.
const RENAME: &[u8] = b"\xa6rename";

pub struct Visitor {
    port: u16,
    seat: Option<Link>,
}

impl Visitor {
    /// Returns the room's id.
    async fn enter(
        &mut self,
        method: &str,
        options: Value,
        mut on_data: impl FnMut(&[u8]) + 'static,
    ) -> Result<String> {
        let Reservation { room, path, .. } = reserve(self.port, method, options).await?;
        let (joined, has_joined) = oneshot::channel();
        let mut joined = Some(joined);
        let read = move |message: &[u8]| match message.first() {
            Some(&JOIN_ROOM) => drop(joined.take().map(|joined| joined.send(()))),
            Some(&ROOM_DATA) => on_data(message),
            _ => {}
        };
        let url = format!("ws://127.0.0.1:{}{path}", self.port);
        self.seat = Some(Link::open(&url, read).await?);
        has_joined.await.context("the seat was refused")?;
        self.say(vec![JOIN_ROOM]).await?;
        Ok(room)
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
