//! A game with some queues, and its backend.

use tempfile::NamedTempFile;

use crate::support::*;

pub const ADDRESS: &str = "192.0.2.1:7777";

pub struct Game {
    pub node: Node,
    /// Starts another node like the first.
    pub launch: Launch,
    pub stack: Stack,
    hook: Webhook,
    /// Acknowledged, but not yet expected.
    events: Vec<Value>,
    _settings: NamedTempFile,
}

impl Game {
    pub async fn start(toml: &str) -> Self {
        Self::on(Stack::start().await, toml).await
    }

    pub async fn on(stack: Stack, toml: &str) -> Self {
        let (hook, settings) = (Webhook::start().await, NamedTempFile::new().unwrap());
        std::fs::write(&settings, toml).unwrap();
        let launch = hook.attach(stack.serve()).config(settings.path());
        let launch = launch.set("parties.enabled", "true");
        Self { node: launch.clone().ready().await, launch, stack, hook, events: Vec::new(), _settings: settings }
    }

    pub async fn users<const N: usize>(&self, ids: [&str; N]) -> [Client; N] {
        futures::future::join_all(ids.map(|id| self.node.user(id))).await.try_into().ok().unwrap()
    }

    /// A new user who has sent `queue.join` with these further fields.
    pub async fn queued(&self, id: &str, queue: &str, fields: Value) -> Client {
        let mut player = self.node.user(id).await;
        player.ok("queue.join", merged(json!({"queue": queue}), fields)).await;
        player
    }

    /// New users who fill a match, and its room, which is `starting`.
    pub async fn starting<const N: usize>(&self, queue: &str, ids: [&str; N]) -> ([Client; N], Value) {
        let mut players = self.users(ids).await;
        for player in &mut players {
            player.queue(queue).await;
        }
        // Each connection must know of its room, or it would not be told when its seat ends.
        let room = futures::future::join_all(players.iter_mut().map(seated)).await.swap_remove(0);
        (players, room)
    }

    /// The same, once the match has a server.
    pub async fn playing<const N: usize>(&self, queue: &str, ids: [&str; N]) -> ([Client; N], Value) {
        let (players, room) = self.starting(queue, ids).await;
        (players, self.assign(&room).await)
    }

    /// Calls a route below the room's, such as `POST finish`, for its match.
    pub async fn of_match(&self, room: &Value, route: &str, fields: Value) -> Answer {
        let (method, action) = route.split_once(' ').unwrap();
        let route = format!("{method} /rooms/{}/{action}", id_of(room));
        self.node.api(&route, merged(json!({"match": room["match"]}), fields)).await
    }

    pub async fn assign(&self, room: &Value) -> Value {
        self.of_match(room, "POST assign", json!({"address": ADDRESS})).await.ok()["room"].take()
    }

    pub async fn finish(&self, room: &Value, fields: Value) -> Answer {
        self.of_match(room, "POST finish", fields).await
    }

    /// `member` is a user's id, and perhaps a query.
    pub async fn remove(&self, room: &Value, member: &str) -> Answer {
        self.node.api(&format!("DELETE /rooms/{}/members/{member}", id_of(room)), Value::Null).await
    }

    pub async fn entry(&self, user: &str) -> Value {
        self.node.api_get(&format!("/users/{user}/entry")).await["entry"].take()
    }

    /// Returns the user's entry, once a match is on offer to it.
    pub async fn offered(&self, user: &str) -> Value {
        let mut entry = Value::Null;
        eventually(&format!("{user} has an offer"), async || {
            entry = self.entry(user).await;
            entry["accept_by"].is_u64()
        })
        .await;
        entry
    }

    pub async fn penalties(&self, user: &str) -> Value {
        self.node.api_get(&format!("/users/{user}/penalties")).await["penalties"].take()
    }

    /// The `data` of the first webhook event of this type that is `wanted`.
    pub async fn event(&mut self, kind: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.events.iter().position(|event| event["type"] == kind && wanted(&event["data"])) {
                return self.events.remove(index)["data"].take();
            }
            self.events.push(self.hook.next().await.answer(204));
        }
    }

    pub async fn event_of(&mut self, room: &Value, kind: &str) -> Value {
        self.event(kind, |data| data["match"] == room["match"]).await
    }
}

pub fn id_of(room: &Value) -> &str {
    room["id"].as_str().unwrap()
}

/// Returns the player's room, once they have one.
pub async fn seated(player: &mut Client) -> Value {
    let mut room = Value::Null;
    eventually(&format!("{} has a room", player.id()), async || {
        room = player.room().await;
        room.is_object()
    })
    .await;
    room
}

/// In order of id, for where the order of seating is no promise.
pub fn players_of(room: &Value) -> Vec<&str> {
    let mut players = ids(&room["members"]);
    players.sort_unstable();
    players
}

/// The item of a roster that has this id.
#[track_caller]
pub fn listed<'a>(roster: &'a Value, user: &str) -> &'a Value {
    let found = roster.as_array().unwrap().iter().find(|player| player["id"] == user);
    found.unwrap_or_else(|| panic!("{user} is not in {roster}"))
}

/// `actual` has these fields, and perhaps others. A null stands for an absent field too.
#[track_caller]
pub fn assert_has(actual: &Value, fields: Value) {
    for (field, expected) in fields.as_object().unwrap() {
        assert_eq!(&actual[field], expected, "{field} of {actual}");
    }
}
