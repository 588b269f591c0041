//! How the node's workers hear that something about a connected user has changed.

use std::{fmt, num::ParseIntError, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    protocol::{Channel, UserId},
    runtime::DirtySet,
};

/// Each set has one worker that empties it.
#[derive(Default)]
pub struct SessionChanges {
    /// Users who may have joined or left a channel.
    pub channel_members: DirtySet<(Channel, UserId)>,
    /// Users whose seat may have changed on another node.
    pub seats: DirtySet<UserId>,
    /// Users whose friends, conversations or joinable room may have changed.
    pub updates: DirtySet<UserId>,
    /// Users for whom matches' results wait.
    pub results: DirtySet<UserId>,
    /// Users of whom something has changed in the database.
    pub topics: DirtySet<(UserId, Topic)>,
    /// As `topics`, for a change that concerns many users at once.
    pub paced_topics: DirtySet<(UserId, Topic)>,
}

/// What has changed in the database. Outbox jobs store it, and shards announce it as text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// From the ledger's entry with this number on.
    Items(u64),
    Mail,
    Quests,
    Trades,
}

impl Topic {
    pub const EVERYTHING: [Self; 4] = [Self::Items(0), Self::Mail, Self::Quests, Self::Trades];
}

impl fmt::Display for Topic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Items(entry) => entry.fmt(out),
            Self::Mail => out.write_str("mail"),
            Self::Quests => out.write_str("quests"),
            Self::Trades => out.write_str("trades"),
        }
    }
}

impl FromStr for Topic {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        let named = Self::EVERYTHING.into_iter().find(|topic| topic.to_string() == text);
        named.map_or_else(|| text.parse().map(Self::Items), Ok)
    }
}
