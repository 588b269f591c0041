//! How bots found guilds, join them and run them.

use anyhow::Result;
use rand::random_bool;
use serde_json::{Value, json};

use super::{
    identity::{id, is_bot, items},
    player::Player,
    words,
};
use crate::clock;

/// The name, tag, way to join and notice of each. The bot whose number is a guild's index leads it.
const GUILDS: [[&str; 4]; 3] = [
    ["Night Owls", "OWL", "apply", "We play late, and we take everybody who asks."],
    ["Coin Collectors", "COIN", "open", "Every point counts for the weekly ranking!"],
    ["Harbour Guard", "DOCK", "open", "Be kind, and mind the crane."],
];
/// Later bots join a guild only if they are invited, so that none fills up with bots or their applications.
const MOST_JOINERS: u16 = 40;
/// Bots join a visitor's guild unasked until it has this many members.
const ENOUGH_COMPANY: u64 = 4;
/// How many bots look for a guild in each round of moves, at most, however many there are.
const SEEKERS: f64 = 4.0;
/// How many say something in their guild, likewise.
const TALKERS: f64 = 0.3;
/// A member who joined within this time is greeted.
const NEW_FOR_MS: u64 = 10_000;

impl Player {
    pub(super) fn is_founder(&self) -> bool {
        usize::from(self.number) < GUILDS.len()
    }

    pub(super) async fn see_to_guild(&mut self) -> Result<()> {
        let is_its_turn =
            self.is_founder() || random_bool((SEEKERS / f64::from(self.crowd.min(MOST_JOINERS))).min(1.0));
        if self.connection.guild.is_null() && self.number < MOST_JOINERS && is_its_turn {
            self.find_a_guild().await?;
        }
        Ok(())
    }

    pub(super) async fn chat_in_guild(&mut self) -> Result<()> {
        if !self.connection.guild.is_null() && random_bool(TALKERS / f64::from(self.crowd)) {
            self.say(self.guild_channel(), &words::IN_A_GUILD).await?;
        }
        Ok(())
    }

    /// Every fourth bot has no guild of its own, and so is free for a visitor's.
    async fn find_a_guild(&mut self) -> Result<()> {
        let founder = self.number % 4;
        let wanted = match GUILDS.get(usize::from(founder)) {
            Some([name, tag, join, notice]) if self.is_founder() => {
                let guild = json!({"name": name, "tag": tag, "join": join, "notice": notice});
                return self.connection.ask("guild.create", guild).await.map(drop);
            }
            Some([_, tag, ..]) => {
                let found = self.connection.ask("guild.search", json!({"name": tag})).await?;
                items(&found["guilds"]).iter().find(|guild| guild["leader"] == id(founder)).cloned()
            }
            None => {
                let found = self.connection.ask("guild.search", json!({})).await?;
                let is_new = |guild: &&Value| !self.tried_guilds.contains(&guild["id"]);
                let guild = items(&found["guilds"]).iter().filter(is_new).find(|guild| wants_company(guild)).cloned();
                self.tried_guilds.extend(guild.iter().map(|guild| guild["id"].clone()));
                guild
            }
        };
        let Some(guild) = wanted else { return Ok(()) };
        self.connection.ask("guild.join", json!({"guild": guild["id"]})).await.map(drop)
    }

    /// Takes a snapshot or a delta in which the guild itself has changed. Only founders watch theirs.
    pub(super) async fn run_guild(&mut self, event: &Value) -> Result<()> {
        if event["guild"]["applications"].as_u64() > Some(0) {
            let list = self.connection.ask("guild.requests", json!({})).await?;
            for request in items(&list["requests"]).iter().filter(|request| request["kind"] == "application") {
                self.connection.ask("guild.accept", json!({"user": request["user"]["id"]})).await?;
            }
        }
        let lately = Some(clock::unix_ms().saturating_sub(NEW_FOR_MS));
        if items(&event["upsert"]).iter().any(|member| !is_bot(&member["id"]) && member["joined"].as_u64() > lately) {
            self.say(self.guild_channel(), &words::TO_A_NEWCOMER).await?;
        }
        Ok(())
    }

    fn guild_channel(&self) -> Value {
        format!("guild:{}", self.connection.guild.as_str().unwrap_or_default()).into()
    }
}

fn wants_company(guild: &Value) -> bool {
    !is_bot(&guild["leader"]) && guild["join"] != "invite" && guild["members"].as_u64() < Some(ENOUGH_COMPANY)
}
