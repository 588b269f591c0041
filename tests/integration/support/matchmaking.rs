//! Parties and queues, as a player uses them.

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::backend::API_KEY;
use super::client::Client;
use super::node::{Launch, Node};
use super::stack::Stack;

impl Stack {
    /// Two nodes with parties, the API and this settings file.
    pub async fn nodes_with_parties(&self, toml: &str, adjust: impl Fn(Launch) -> Launch) -> (Node, Node) {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, toml).unwrap();
        let launch = || self.serve().config(file.path());
        let node = || adjust(launch().set("parties.enabled", "true").set("api.key", API_KEY)).ready();
        tokio::join!(node(), node())
    }
}

impl Client {
    /// Makes a party of this client and the others, and returns its id.
    pub async fn lead(&mut self, others: &mut [&mut Client]) -> String {
        let party = self.ok("party.create", json!({})).await["party"]["id"].take();
        for other in others {
            self.ok("party.invite", json!({"user": other.id()})).await;
            other.ok("party.join", json!({"party": party})).await;
        }
        party.as_str().unwrap().to_owned()
    }

    pub async fn expect_party(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        self.expect_update("party.state", "party", wanted).await
    }

    pub async fn expect_entry(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        self.expect_update("queue.state", "entry", wanted).await
    }

    pub async fn queue(&mut self, queue: &str) -> Value {
        self.ok("queue.join", json!({"queue": queue})).await["entry"].take()
    }

    pub async fn expect_dequeued(&mut self, reason: &str) {
        assert_eq!(self.expect_event("queue.left").await["reason"], reason, "{}", self.id());
    }

    /// Returns the match's room.
    pub async fn expect_match(&mut self) -> Value {
        self.expect_dequeued("matched").await;
        self.expect_event("room.state").await["room"].take()
    }
}
