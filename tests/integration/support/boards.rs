//! Leaderboards, as the backend and a player use them.

use serde_json::{Value, json};

use super::client::Client;
use super::node::Endpoint;
use super::wait::eventually;

/// A page's entries, each as `<rank> <user> <score>`.
pub fn rows(page: &Value) -> Vec<String> {
    let row = |entry: &Value| format!("{} {} {}", entry["rank"], entry["user"].as_str().unwrap(), entry["score"]);
    page["entries"].as_array().unwrap().iter().map(row).collect()
}

impl Endpoint {
    pub async fn score(&self, board: &str, user: &str, score: i64) -> Value {
        self.api(&format!("POST /boards/{board}/scores"), json!({"user": user, "score": score})).await.ok()
    }

    pub async fn top(&self, board: &str) -> Vec<String> {
        rows(&self.api_get(&format!("/boards/{board}/scores")).await)
    }

    pub async fn top_becomes(&self, board: &str, wanted: &[&str]) {
        eventually(&format!("{board} shows {wanted:?}"), async || {
            let answer = self.api(&format!("GET /boards/{board}/scores"), Value::Null).await;
            answer.status == 200 && rows(&answer.body) == wanted
        })
        .await;
    }
}

/// A client's copy of a board's top, built from snapshots and deltas alone.
pub struct TopList {
    pub client: Client,
    pub period: Value,
    query: Value,
    entries: Vec<Value>,
}

impl TopList {
    pub async fn watch(mut client: Client, query: Value) -> Self {
        client.ok("board.watch", query.clone()).await;
        let mut list = Self { client, query, period: Value::Null, entries: Vec::new() };
        assert_eq!(list.next_change().await["ev"], "board.snapshot");
        list
    }

    /// Applies the next snapshot or delta, and returns it.
    pub async fn next_change(&mut self) -> Value {
        let event = self.client.expect("the board to change", is_board_event).await;
        self.apply(&event);
        event
    }

    /// Follows events until the copy equals a fresh first page in every field, and returns its rows.
    pub async fn comes_to_equal_a_fresh_top(&mut self) -> Vec<String> {
        eventually("the watched top equals a fresh one", async || {
            let fresh = self.client.ok("board.top", self.query.clone()).await;
            for event in self.client.take_unread(is_board_event) {
                self.apply(&event);
            }
            fresh["entries"].as_array() == Some(&self.entries) && fresh["period"] == self.period["id"]
        })
        .await;
        rows(&json!({"entries": self.entries}))
    }

    fn apply(&mut self, event: &Value) {
        assert_eq!(event["board"], self.query["board"]);
        let array = |field: &str| event[field].as_array().unwrap().clone();
        if event["ev"] == "board.snapshot" {
            (self.entries, self.period) = (array("entries"), event["period"].clone());
            return;
        }
        let (upsert, remove) = (array("upsert"), array("remove"));
        self.entries
            .retain(|old| !remove.contains(&old["user"]) && upsert.iter().all(|new| new["user"] != old["user"]));
        self.entries.extend(upsert);
        self.entries.sort_by_key(|entry| entry["position"].as_u64().or(entry["rank"].as_u64()));
    }
}

fn is_board_event(frame: &Value) -> bool {
    frame["ev"] == "board.snapshot" || frame["ev"] == "board.delta"
}
