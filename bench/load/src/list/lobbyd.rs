use anyhow::{Context, Result};
use serde_json::json;

use super::Player;
use crate::client::Client;

const BUCKET: &str = "bench";

pub struct Guest(Client);

fn url(port: u16) -> String {
    format!("ws://127.0.0.1:{port}/ws")
}

impl Player for Guest {
    async fn arrive(port: u16) -> Result<Self> {
        Client::guest(&url(port), |_| ()).await.map(Self)
    }

    async fn create(&mut self, name: &str, capacity: usize) -> Result<String> {
        let answer = self.0.call("room.create", json!({"bucket": BUCKET, "name": name, "capacity": capacity})).await?;
        Ok(answer["room"]["id"].as_str().context("a room has an id")?.into())
    }

    async fn join(&mut self, room: &str) -> Result<()> {
        self.0.call("room.join", json!({"room": room})).await.map(drop)
    }

    async fn leave(&mut self) -> Result<()> {
        self.0.call("room.leave", json!({})).await.map(drop)
    }

    async fn rename(&mut self, name: &str) -> Result<()> {
        self.0.call("room.update", json!({"name": name})).await.map(drop)
    }

    async fn watch(port: u16, on_message: impl FnMut(&[u8]) + 'static) -> Result<Self> {
        let mut client = Client::guest(&url(port), on_message).await?;
        client.call("lobby.watch", json!({"bucket": BUCKET})).await?;
        Ok(Self(client))
    }
}
