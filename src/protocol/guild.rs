//! A guild's id, and the roles in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::input::{TextRule, checked_string};

/// `lua/boards/lib/guild_ranking.lua` tells an id from a backend's label by these too.
const PREFIX: &str = "g_";
const DIGITS: usize = 20;

checked_string!(GuildId, TextRule::Name(64, "_-"), example = "g_5f0c1e9a7b3d42c68e10");

impl GuildId {
    pub fn random() -> Self {
        Self(format!("{PREFIX}{}", hex::encode(rand::random::<[u8; DIGITS / 2]>())).into())
    }
}

/// A member's role in their guild. A guild has one leader.
#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum GuildRole {
    Member,
    Officer,
    Leader,
}
