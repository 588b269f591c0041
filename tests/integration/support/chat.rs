//! Chat, as a player uses it.

use std::ops::Range;

use serde_json::{Value, json};

use super::client::Client;

pub const WORLD: &str = "public:world";

/// The texts that [`Client::send_numbered`] sends.
pub fn numbered(numbers: Range<usize>) -> Vec<String> {
    numbers.map(|n| n.to_string()).collect()
}

pub fn texts(messages: &[Value]) -> Vec<&str> {
    messages.iter().map(|message| message["text"].as_str().unwrap()).collect()
}

impl Client {
    /// Returns the cursor from which events follow.
    pub async fn join(&mut self, channel: &str) -> Value {
        self.ok("chat.join", json!({"channel": channel})).await["cursor"].take()
    }

    pub async fn join_after(&mut self, channel: &str, cursor: &Value) {
        self.ok("chat.join", json!({"channel": channel, "after": cursor})).await;
    }

    pub async fn send(&mut self, channel: &str, text: &str) -> Value {
        self.ok("chat.send", json!({"channel": channel, "text": text})).await
    }

    /// Sends across an outage: the text is its own nonce.
    pub async fn send_with_retries(&mut self, channel: &str, text: &str) -> Value {
        self.ok_with_retries("chat.send", json!({"channel": channel, "text": text, "nonce": text})).await
    }

    /// Pipelines the sends, a batch at a time.
    pub async fn send_numbered(&mut self, channel: &str, numbers: Range<usize>) {
        for batch in numbered(numbers).chunks(50) {
            let mut ids = Vec::new();
            for text in batch {
                ids.push(self.post("chat.send", json!({"channel": channel, "text": text})).await);
            }
            for id in ids {
                let reply = self.reply(id).await;
                assert!(reply.get("ok").is_some(), "{}: a send gave {reply}", self.id());
            }
        }
    }

    /// The channel's next event of any kind, so that no gap or repeat is passed over.
    pub async fn next_in(&mut self, channel: &str) -> Value {
        self.expect(&format!("an event in {channel}"), |frame| frame["channel"] == channel).await
    }

    /// The channel's next events must be messages whose `seq` rises by one.
    pub async fn expect_messages(&mut self, channel: &str, count: usize) -> Vec<Value> {
        let mut messages: Vec<Value> = Vec::new();
        for _ in 0..count {
            let event = self.next_in(channel).await;
            assert_eq!(event["ev"], "chat.message", "{} got {event}", self.id());
            if let Some(previous) = messages.last() {
                assert_eq!(event["seq"], previous["seq"].as_u64().unwrap() + 1, "{} got {event}", self.id());
            }
            messages.push(event);
        }
        messages
    }

    pub async fn expect_text(&mut self, channel: &str, text: &str) -> Value {
        let message = self.expect_messages(channel, 1).await.remove(0);
        assert_eq!(message["text"], text, "{} got {message}", self.id());
        message
    }

    pub async fn expect_numbered(&mut self, channel: &str, numbers: Range<usize>) -> Vec<Value> {
        let messages = self.expect_messages(channel, numbers.len()).await;
        assert_eq!(texts(&messages), numbered(numbers));
        messages
    }

    pub async fn expect_gap(&mut self, channel: &str) -> Value {
        let event = self.next_in(channel).await;
        assert_eq!(event["ev"], "chat.gap", "{} got {event}", self.id());
        event
    }

    /// Every message kept, oldest first, read in pages of `limit`.
    pub async fn whole_history(&mut self, channel: &str, limit: usize) -> Vec<Value> {
        let mut messages: Vec<Value> = Vec::new();
        loop {
            let before = messages.first().map(|message| &message["cursor"]);
            let page = self.ok("chat.history", json!({"channel": channel, "before": before, "limit": limit})).await;
            let older = page["messages"].as_array().unwrap();
            messages.splice(..0, older.iter().cloned());
            if page["more"] == false {
                return messages;
            }
            assert!(!older.is_empty(), "an empty page promises more");
        }
    }
}
