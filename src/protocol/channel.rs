//! The names of chat channels.

use std::{fmt, str::FromStr, sync::Arc};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use schemars::json_schema;
use serde::{Deserialize, Serialize, Serializer};

use super::{
    guild::GuildId,
    ids::{NAME, RoomId, TeamName, UserId},
    input::TextRule,
    schemas::inline_schema,
};

/// `dm:`, and two of the longest user ids in base 64 with a dot between them.
const MAX_CHANNEL_BYTES: usize = 3 + 340 + 1 + 340;

/// A chat channel. Its kind decides who may read and write.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub enum Channel {
    Public(Arc<str>),
    System(Arc<str>),
    Group(Arc<str>),
    Guild(GuildId),
    Room(RoomId),
    Team(RoomId, TeamName),
    Party(RoomId),
    /// Between two users, in order of id. Its name holds both, so that any node knows who may read it.
    Direct(Arc<[UserId; 2]>),
    /// A channel with an impossible id, such as a room's. Ids are opaque to clients, so a request for one is
    /// refused like that for any unknown channel, and not as malformed.
    Nonexistent(Arc<str>),
}

inline_schema!(for Channel = json_schema!({
    "type": "string",
    "pattern": "^(public|system|group|guild|room|team|party|dm):[A-Za-z0-9_.:-]+$",
    "examples": ["public:world"],
}));

impl Channel {
    pub fn between(one: &UserId, other: &UserId) -> Self {
        Self::Direct(Arc::new([one.min(other).clone(), one.max(other).clone()]))
    }

    /// The other user of a direct channel. None if this is not one of `user`'s direct channels.
    pub fn other_than(&self, user: &UserId) -> Option<&UserId> {
        let Self::Direct(users) = self else { return None };
        users.iter().find(|other| *other != user).filter(|_| users.contains(user))
    }

    /// The room or party to whose members it belongs.
    pub fn room(&self) -> Option<&RoomId> {
        match self {
            Self::Room(room) | Self::Team(room, _) | Self::Party(room) => Some(room),
            _ => None,
        }
    }
}

impl FromStr for Channel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = |name: &str| NAME.check(name).map(|()| Arc::from(name));
        let nonexistent =
            || TextRule::Name(MAX_CHANNEL_BYTES, "_.:-").check(text).map(|()| Self::Nonexistent(text.into()));
        let team = |rest: &str| {
            let (room, team) = rest.rsplit_once(':')?;
            Some(Self::Team(room.parse().ok()?, team.parse().ok()?))
        };
        let direct = |rest: &str| {
            let user = |half: &str| String::from_utf8(BASE64.decode(half).ok()?).ok()?.parse::<UserId>().ok();
            let (one, other) = rest.split_once('.')?;
            let users = [user(one)?, user(other)?];
            (users[0] < users[1]).then(|| Self::Direct(users.into()))
        };
        match text.split_once(':') {
            Some(("public", name)) => named(name).map(Self::Public),
            Some(("system", name)) => named(name).map(Self::System),
            Some(("group", name)) => named(name).map(Self::Group),
            Some(("guild", id)) if !id.is_empty() => id.parse().map(Self::Guild).or_else(|_| nonexistent()),
            Some(("room", id)) if !id.is_empty() => id.parse().map(Self::Room).or_else(|_| nonexistent()),
            Some(("party", id)) if !id.is_empty() => id.parse().map(Self::Party).or_else(|_| nonexistent()),
            Some(("team", rest)) if !rest.is_empty() => team(rest).map_or_else(nonexistent, Ok),
            Some(("dm", rest)) if !rest.is_empty() => direct(rest).map_or_else(nonexistent, Ok),
            _ => Err("must be public:<name>, system:<name>, group:<name>, guild:<id>, room:<id>, team:<id>:<team>, \
                      party:<id> or dm:<id>"
                .into()),
        }
    }
}

impl TryFrom<String> for Channel {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Public(name) => write!(out, "public:{name}"),
            Self::System(name) => write!(out, "system:{name}"),
            Self::Group(name) => write!(out, "group:{name}"),
            Self::Guild(guild) => write!(out, "guild:{guild}"),
            Self::Room(room) => write!(out, "room:{room}"),
            Self::Team(room, team) => write!(out, "team:{room}:{team}"),
            Self::Party(party) => write!(out, "party:{party}"),
            Self::Direct(users) => write!(out, "dm:{}.{}", BASE64.encode(&*users[0]), BASE64.encode(&*users[1])),
            Self::Nonexistent(text) => out.write_str(text),
        }
    }
}

impl Serialize for Channel {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}
