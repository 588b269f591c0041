//! The fields with which a client or the backend makes or changes a room.

use schemars::{JsonSchema, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::room::{Team, Visibility};
use crate::{
    features::seats::BucketRules,
    protocol::{
        Bucket, Error, GuildId, Location, LocationChange, Result, RoomId,
        input::{Int, Json, Nonce, Object, Password, RoomName, blank_is_none},
        schemas::inline_schema,
    },
    redis::{digest, embed},
};

const MAX_TEAMS: usize = 25;

/// Of players and spectators together, so that a room fits one message. `lua/rooms/update.lua` has the number too.
pub const MAX_SEATS: u64 = 100;

pub type Capacity = Int<1, MAX_SEATS>;
pub type SpectatorSeats = Int<0, { MAX_SEATS - 1 }>;
pub type Data = Json<2048>;

/// An object of at most 512 bytes.
#[derive(Default, Deserialize)]
pub struct Meta(Object<Json<512>>);

inline_schema!(for Meta = json_schema!({"type": "object"}));
inline_schema!(for Teams = json_schema!({"type": "object", "additionalProperties": {"type": "integer", "minimum": 1}}));

impl Meta {
    pub fn as_object(&self) -> Option<&Map<String, Value>> {
        self.value().as_object()
    }

    pub fn embedded(&self) -> String {
        embed(self.value().clone())
    }

    fn value(&self) -> &Value {
        let Self(Object(Json(value))) = self;
        value
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Object<Map<String, Value>>")]
pub struct Teams(pub Vec<Team>);

impl TryFrom<Object<Map<String, Value>>> for Teams {
    type Error = String;

    fn try_from(Object(sizes): Object<Map<String, Value>>) -> Result<Self, String> {
        if sizes.len() > MAX_TEAMS {
            return Err(format!("at most {MAX_TEAMS} teams"));
        }
        let team = |(name, size): (String, Value)| {
            let name = name.parse().map_err(|cause| format!("{cause} (a team's name)"))?;
            let Int(size) = Capacity::deserialize(size).map_err(|cause| format!("{cause} (the size of {name})"))?;
            Ok(Team { name, size })
        };
        sizes.into_iter().map(team).collect::<Result<_, _>>().map(Self)
    }
}

/// The settings of a room to create.
#[derive(Deserialize, JsonSchema)]
pub struct NewRoom {
    // Optional only inside `room.quick_join`, which names the bucket outside.
    pub bucket: Option<Bucket>,
    pub name: RoomName,
    pub capacity: Capacity,
    /// At most 512 bytes, which listings show and filters search.
    pub meta: Option<Meta>,
    /// Any JSON of at most 2 KiB, which members see.
    pub data: Option<Data>,
    pub visibility: Option<Visibility>,
    #[serde(default, deserialize_with = "blank_is_none")]
    pub password: Option<Password>,
    /// The id of the guild whose members alone can join it, which must be the caller's. The room is in no list.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub guild: Option<GuildId>,
    /// The fewest members with whom a match can start. 1 if left out.
    pub min_players: Option<Capacity>,
    /// Each team's size, by name. The sizes must add up to the capacity.
    pub teams: Option<Teams>,
    /// If true, new players can join while a match is playing.
    pub late_join: Option<bool>,
    /// Seats for spectators: 0 if left out, and at most 100 together with the capacity.
    pub spectators: Option<SpectatorSeats>,
    /// Where `lobby.nearby` finds the room. Nobody is shown it, and on the globe it is snapped to about a kilometre.
    pub location: Option<Location>,
    #[serde(default, deserialize_with = "blank_is_none")]
    pub nonce: Option<Nonce>,
}

impl NewRoom {
    pub(super) fn check(&self, rules: &BucketRules, bucket: &Bucket) -> Result<()> {
        rules.check_room(bucket, Some(self.capacity.0), self.spectators.map(|seats| seats.0), self.late_join)
    }

    pub(super) fn bucket(&self) -> Result<&Bucket> {
        self.bucket.as_ref().ok_or_else(|| Error::invalid_field("bucket", "missing field `bucket`"))
    }
}

/// Changes to a room. Fields that are left out stay as they are.
#[derive(Deserialize, JsonSchema)]
pub struct Changes {
    pub name: Option<RoomName>,
    pub capacity: Option<Capacity>,
    pub meta: Option<Meta>,
    pub data: Option<Data>,
    pub visibility: Option<Visibility>,
    pub locked: Option<bool>,
    /// Whether new players can join while a match is playing.
    pub late_join: Option<bool>,
    /// Seats for spectators: no fewer than are taken, and at most 100 together with the capacity.
    pub spectators: Option<SpectatorSeats>,
    /// An empty one clears it.
    pub password: Option<Password>,
    /// Where `lobby.nearby` finds the room. An empty object clears it.
    #[schemars(with = "Option<Location>")]
    pub location: Option<LocationChange>,
    /// Refuses the changes unless the room is at this version.
    pub if_version: Option<Int<0>>,
}

impl Changes {
    /// Whether a bucket's rule could forbid them.
    pub(super) fn may_break_rules(&self) -> bool {
        self.capacity.is_some() || self.spectators.is_some() || self.late_join.is_some()
    }

    pub(super) fn check(&self, rules: &BucketRules, bucket: &Bucket) -> Result<()> {
        let (capacity, spectators) = (self.capacity.map(|seats| seats.0), self.spectators.map(|seats| seats.0));
        rules.check_room(bucket, capacity, spectators, self.late_join)
    }

    pub(super) fn new_location(&self) -> Option<&Location> {
        self.location.as_ref()?.0.as_ref()
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(
            self,
            Self {
                name: None,
                capacity: None,
                meta: None,
                data: None,
                visibility: None,
                locked: None,
                late_join: None,
                spectators: None,
                password: None,
                location: None,
                if_version: _
            }
        )
    }
}

/// Salted with the room, so that equal passwords look different.
pub fn password_digest(room: &RoomId, password: &Password) -> String {
    digest(&["password", room, password])
}
