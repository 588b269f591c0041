//! A game with three items, and what its players and its backend do in every story.

use futures::future::join_all;
use jiff::{SignedDuration, Timestamp};
use tempfile::NamedTempFile;

use crate::support::*;

const ITEMS: &str = "
[items]
gold = { tradable = true }
potion = { max = 9, tradable = true }
badge = { max = 1 }
";
pub const DAY_MS: u64 = 86_400_000;

pub struct Game {
    pub stack: Stack,
    settings: NamedTempFile,
}

impl Game {
    /// In `toml`, `$turn_at` is a time of day twelve hours away, so that no day ends during the test.
    pub async fn new(engine: Engine, toml: &str) -> Self {
        let far_off = (Timestamp::now() + SignedDuration::from_hours(12)).strftime("'%H:%M'").to_string();
        let settings = NamedTempFile::new().unwrap();
        std::fs::write(&settings, ITEMS.to_owned() + &toml.replace("$turn_at", &far_off)).unwrap();
        Self { stack: Stack::with_database(engine, &[("api.key", API_KEY)]).await, settings }
    }

    /// For the nodes that start from now on.
    pub fn rewrite(&self, toml: &str) {
        std::fs::write(&self.settings, ITEMS.to_owned() + toml).unwrap();
    }

    pub async fn with_node(engine: Engine, toml: &str) -> (Self, Node) {
        let game = Self::new(engine, toml).await;
        let node = game.serve().ready().await;
        (game, node)
    }

    pub fn serve(&self) -> Launch {
        self.configure(self.stack.serve())
    }

    pub fn configure(&self, launch: Launch) -> Launch {
        launch.config(self.settings.path())
    }

    pub fn database(&self) -> &Database {
        self.stack.database()
    }
}

pub fn now_ms() -> u64 {
    Timestamp::now().as_millisecond() as u64
}

pub async fn post(node: &Node, path: &str, body: Value) -> Value {
    node.api(&format!("POST {path}"), body).await.ok()
}

pub async fn grant(node: &Node, user: &str, add: Value) {
    post(node, &format!("/users/{user}/items"), json!({"add": add})).await;
}

pub async fn items(node: &Node, user: &str) -> Value {
    node.api_get(&format!("/users/{user}/items")).await["items"].take()
}

/// The reason and the change of each entry, oldest first.
pub async fn ledger(node: &Node, user: &str) -> Value {
    let page = node.api_get(&format!("/users/{user}/ledger")).await;
    page["entries"].as_array().unwrap().iter().rev().map(|entry| json!([entry["reason"], entry["add"]])).collect()
}

pub fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn new_nonce() -> Value {
    json!({"nonce": rand::random::<u64>().to_string()})
}

/// `ok`, or the error's code and reason. As the libraries do, it asks again with one nonce after `unavailable`.
pub async fn outcome(player: &mut Client, op: &str, fields: Value) -> String {
    let (request, mut error) = (merged(new_nonce(), fields), Value::Null);
    eventually(&format!("{op} is available"), async || {
        error = player.request(op, request.clone()).await["error"].take();
        error["code"] != "unavailable"
    })
    .await;
    error["code"].as_str().map_or("ok".into(), |code| format!("{code} {}", error["reason"].as_str().unwrap_or("")))
}

/// All send the request at once. Gives how often each outcome came.
pub async fn race(players: &mut [Client], op: &str, fields: Value) -> Value {
    let outcomes = join_all(players.iter_mut().map(|player| outcome(player, op, fields.clone()))).await;
    outcomes.iter().map(|one| (one.clone(), outcomes.iter().filter(|other| *other == one).count())).collect()
}

pub async fn devices(node: &Node, user: &str) -> Vec<Client> {
    join_all((0..4).map(|_| node.user(user))).await
}

/// The status and the reason of the API's refusal.
pub async fn refusal(node: &Node, route: &str, body: Value) -> String {
    let Answer { status, body, .. } = node.api(route, body).await;
    format!("{status} {}", body["error"]["reason"].as_str().unwrap_or_else(|| panic!("{route} gave {body}")))
}

/// Starts a match of the two. Gives the route that finishes it, and its id.
pub async fn start_match(host: &mut Client, guest: &mut Client) -> (String, Value) {
    let room = host.create_room_with(&mut [&mut *guest], new_nonce()).await;
    guest.set_member(json!({"ready": true})).await;
    let id = host.ok("room.start", json!({"address": "192.0.2.1:7777"})).await["room"]["match"].take();
    (format!("POST /rooms/{room}/finish"), id)
}
