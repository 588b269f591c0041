//! What players and the backend send and receive about presence.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::protocol::{UserId, input::list};

/// Whether a user is online, and when they were last seen.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Presence")]
pub struct Status {
    pub id: UserId,
    pub online: bool,
    /// In Unix milliseconds. Null for a user who is unknown, or whose presence is hidden from the caller.
    pub last_seen: Option<u64>,
}

/// A user as their friend sees them.
#[derive(Hash, Serialize, JsonSchema)]
pub struct Friend {
    pub id: UserId,
    pub(super) name: String,
    pub(super) online: bool,
    /// When they were last online, in Unix milliseconds. Null while they are online.
    pub(super) last_seen: Option<u64>,
    pub(super) status: Availability,
    /// Their status text. Empty while they are offline.
    pub(super) text: String,
    /// The id of the room in which they can be joined.
    pub(super) room: Option<String>,
    /// The id of their party, while it is open and has a free seat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) party: Option<String>,
}

/// A friend's status. An invisible friend is `offline`.
#[derive(Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Availability {
    Online,
    Away,
    Offline,
}

/// The users whose presence a connection wants to follow.
#[derive(Deserialize, JsonSchema)]
pub struct WatchRequest {
    #[serde(deserialize_with = "list")]
    pub(super) users: Vec<UserId>,
}

/// The presence of each watched user when the watch began.
#[derive(Serialize, JsonSchema)]
pub struct Watched {
    pub(super) users: Vec<Status>,
}

/// A change to a watched user or to a friend.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum PresenceEvent<'a> {
    #[serde(rename = "presence.update")]
    Presence { user: &'a UserId, online: bool },
    #[serde(rename = "friend.update")]
    Friend { friend: Friend },
    #[serde(rename = "friend.removed")]
    FriendRemoved { user: &'a UserId },
}

/// How many users are online, on all nodes together.
#[derive(Serialize, JsonSchema)]
pub struct Count {
    pub online: u64,
}

/// A page of the ids of the users who are online.
#[derive(Serialize, JsonSchema)]
pub struct OnlinePage {
    /// How many users are online in all.
    pub(super) online: u64,
    /// A user who stays online is on at least one page, and may be on two.
    pub(super) users: Vec<String>,
    /// Null at the end.
    pub(super) next: Option<String>,
}

/// A shard, and how far its scan has come.
#[derive(Default)]
pub struct OnlineCursor {
    pub(super) shard: usize,
    pub(super) scan: u64,
}

impl FromStr for OnlineCursor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(shard, scan): (&str, &str)| Some(Self { shard: shard.parse().ok()?, scan: scan.parse().ok()? });
        text.split_once('-').and_then(read).ok_or("is not a cursor that this server gave out")
    }
}

impl fmt::Display for OnlineCursor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}-{}", self.shard, self.scan)
    }
}

/// One open WebSocket of a user.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Connection {
    /// The id of the node that it is connected to.
    pub(super) node: String,
    /// The client's address, in the form that per-address limits count.
    pub(super) address: String,
    /// The id of the room that it has been told of.
    pub(super) room: Option<String>,
    /// The channels that it has joined.
    pub(super) channels: Vec<String>,
}

/// A user's open connections to all nodes.
#[derive(Serialize, JsonSchema)]
pub struct Connections {
    pub(super) name: String,
    pub(super) connections: Vec<Connection>,
    /// The nodes that hold the user and did not answer within a second.
    pub(super) silent: Vec<String>,
}
