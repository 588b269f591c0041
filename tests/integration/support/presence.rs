//! Presence, as a player uses it.

use serde_json::{Value, json};

use super::client::Client;
use super::wait::eventually;

impl Client {
    /// Returns each user's present state.
    pub async fn watch_users(&mut self, users: &[&str]) -> Value {
        self.ok("presence.watch", json!({"users": users})).await["users"].take()
    }

    /// Starts watching once all of them read as online, since heartbeats are written in batches.
    pub async fn watch_online_users(&mut self, users: &[&str]) {
        let states = self.watch_users(users).await;
        for state in states.as_array().unwrap().iter().filter(|state| state["online"] == false) {
            self.expect_presence(state["id"].as_str().unwrap(), true).await;
        }
    }

    /// The next update about this user must say so.
    pub async fn expect_presence(&mut self, user: &str, online: bool) {
        let about_user = |frame: &Value| frame["ev"] == "presence.update" && frame["user"] == user;
        let update = self.expect(&format!("{user} to be online: {online}"), about_user).await;
        assert_eq!(update["online"], online, "{} got {update}", self.id());
    }

    pub async fn online_count_becomes(&mut self, count: usize) {
        eventually(&format!("{count} users are online"), async || {
            self.ok_with_retries("presence.count", json!({})).await["online"] == count
        })
        .await;
    }
}
