use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize, Serializer};

use super::{RoomId, TeamName, ids::check_name};

/// A chat channel. Its kind decides who may read and write.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub enum Channel {
    Public(Arc<str>),
    System(Arc<str>),
    Group(Arc<str>),
    Room(RoomId),
    Team(RoomId, TeamName),
    /// A room or team channel whose id no room can have. Ids are opaque, so this is not a malformed request.
    Nobodys(Arc<str>),
}

impl Channel {
    pub fn room(&self) -> Option<&RoomId> {
        match self {
            Self::Room(room) | Self::Team(room, _) => Some(room),
            _ => None,
        }
    }
}

impl FromStr for Channel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = |name: &str| check_name(name, 64, "_.:-").map(|()| Arc::from(name));
        let nobodys = || check_name(text, 128, "_.:-").map(|()| Self::Nobodys(text.into()));
        let team = |rest: &str| {
            let (room, team) = rest.rsplit_once(':')?;
            Some(Self::Team(room.parse().ok()?, team.parse().ok()?))
        };
        match text.split_once(':') {
            Some(("public", name)) => named(name).map(Self::Public),
            Some(("system", name)) => named(name).map(Self::System),
            Some(("group", name)) => named(name).map(Self::Group),
            Some(("room", id)) if !id.is_empty() => id.parse().map(Self::Room).or_else(|_| nobodys()),
            Some(("team", rest)) if !rest.is_empty() => team(rest).map_or_else(nobodys, Ok),
            _ => Err("must be public:<name>, system:<name>, group:<name>, room:<id> or team:<id>:<team>".into()),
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
            Self::Room(room) => write!(out, "room:{room}"),
            Self::Team(room, team) => write!(out, "team:{room}:{team}"),
            Self::Nobodys(text) => out.write_str(text),
        }
    }
}

impl Serialize for Channel {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}
