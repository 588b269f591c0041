//! The relay, as a player uses it.

use serde_json::{Value, json};

use super::client::Client;
use super::redis::Redis;
use super::wait::eventually;

/// A binary frame from the server, in the shape of an event.
pub fn binary_as_event(frame: &[u8]) -> Value {
    let [0xFF, length, rest @ ..] = frame else { panic!("the node sent the binary frame {frame:?}") };
    let (from, bytes) = rest.split_at(usize::from(*length));
    json!({"ev": "relay.message", "from": str::from_utf8(from).unwrap(), "bytes": bytes})
}

impl Client {
    /// Sends without an id, as a game does.
    pub async fn relay(&mut self, data: impl Into<Value>, to: impl Into<Value>) {
        self.write(json!({"op": "relay.send", "data": data.into(), "to": to.into()}).to_string()).await;
    }

    /// The next message or gap, as `<from> <data>` or `gap <from>`.
    pub async fn next_relayed(&mut self) -> String {
        let is_wanted = |frame: &Value| frame["ev"] == "relay.message" || frame["ev"] == "relay.gap";
        let event = self.expect("a relayed message", is_wanted).await;
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        match event.get("data").or(event.get("bytes")) {
            Some(data) => format!("{} {}", word(&event["from"]), word(data)),
            None => format!("gap {}", word(&event["from"])),
        }
    }

    pub async fn expect_relayed(&mut self, expected: &[&str]) {
        for (index, line) in expected.iter().enumerate() {
            assert_eq!(self.next_relayed().await, *line, "what {} heard after {:?}", self.id(), &expected[..index]);
        }
    }
}

impl Redis {
    /// Waits until exactly this many nodes are subscribed to the room.
    pub async fn comes_to_have_followers(&self, room: &str, nodes: u64) {
        eventually("the nodes follow the room", async || {
            let channels = self.subscribed_channels().await;
            let Some(channel) = channels.iter().find(|channel| channel.ends_with(room)) else { return nodes == 0 };
            let counts: Vec<(String, u64)> = self.query_each(&["PUBSUB", "SHARDNUMSUB", channel]).await;
            counts.iter().map(|(_, count)| count).sum::<u64>() == nodes
        })
        .await;
    }
}
