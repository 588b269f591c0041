//! The races. In each, several users act at once on one guild, or on its name.

use futures::future::join_all;
use rand::prelude::*;
use serde_json::{Value, json};

use crate::caller::{Call, Caller, Outcome};
use crate::device::Device;
use crate::record::{GuildChange, Seen, items, text};

pub const USERS: usize = 7;
/// Only the first users create guilds. They never leave and are never kicked, so no guild loses its last member.
const FOUNDERS: usize = 3;
const NAMES: [&str; 2] = ["Owls", "Larks"];

pub struct Racers {
    pub backend: Caller,
    /// One of each user.
    pub devices: Vec<Device>,
}

impl Racers {
    /// Both guilds at once, so that a user may try to get into both.
    pub async fn race(&self, number: usize, rng: &mut StdRng) {
        let [mut first, mut second] = NAMES.map(|_| StdRng::from_rng(rng));
        // The score must get the right label, though its user's guild may be changing.
        let score = json!({"user": self.devices[number % USERS].user, "score": number + 1});
        let post = self.call(rng, "POST /boards/wins/scores".into(), score);
        tokio::join!(self.race_in(NAMES[0], &mut first), self.race_in(NAMES[1], &mut second), post);
    }

    async fn race_in(&self, name: &str, rng: &mut StdRng) {
        let found = self.call(rng, format!("GET /guilds?name={name}"), Value::Null).await;
        let Some(id) = found["guilds"][0]["id"].as_str() else {
            let create = |device| self.change(device, "guild.create", json!({"name": name}));
            join_all(Vec::from_iter(self.devices[..FOUNDERS].iter().map(create))).await;
            return;
        };
        let roster = self.call(rng, format!("GET /guilds/{id}/members"), Value::Null).await;
        let mut changes = Vec::new();
        for device in &self.devices {
            if let Some((op, fields)) = self.choose(&device.user, id, items(&roster["members"]), rng) {
                changes.push(self.change(device, op, fields));
            }
        }
        join_all(changes).await;
    }

    /// A member never joins again, since that would be acknowledged and change nothing.
    fn choose(&self, user: &str, guild: &str, members: &[Value], rng: &mut StdRng) -> Option<(&'static str, Value)> {
        let stays = |user: &str| self.devices[..FOUNDERS].iter().any(|founder| founder.user == user);
        let Some(own) = members.iter().find(|member| member["id"] == user) else {
            return (!stays(user) && rng.random_ratio(1, 2)).then(|| ("guild.join", json!({"guild": guild})));
        };
        let other = members.iter().map(|member| text(&member["id"])).filter(|id| *id != user).choose(rng);
        match (rng.random_range(0..4), text(&own["role"]), other) {
            (0, ..) if !stays(user) => Some(("guild.leave", json!({}))),
            (..2, "leader" | "officer", Some(other)) if !stays(other) => Some(("guild.kick", json!({"user": other}))),
            (_, "leader", Some(other)) => Some(("guild.set_role", json!({"user": other, "role": "leader"}))),
            _ => None,
        }
    }

    async fn change(&self, device: &Device, op: &'static str, fields: Value) {
        let action = match op {
            "guild.create" => "created",
            "guild.join" => "joined",
            "guild.leave" => "left",
            "guild.kick" => "kicked",
            _ => "role_set",
        };
        let user = fields["user"].as_str().unwrap_or(&device.user).into();
        let change = GuildChange { action: action.into(), by: device.user.clone(), user };
        let Outcome { reply, is_repeated, .. } = device.ask(op, fields).await;
        self.backend.journal.note(Seen::Changed { change, reply, is_repeated });
    }

    /// A call of the backend, and its `ok`.
    pub async fn call(&self, rng: &mut StdRng, route: String, body: Value) -> Value {
        self.backend.insist(rng, &Call::Api(route, body), true).await.reply["ok"].take()
    }
}
