//! A room's fields in the form in which scripts take and store them.

use serde::Serialize;
use serde_json::Value;

use super::{
    fields::{Capacity, Changes, MAX_SEATS, Meta, NewRoom, SpectatorSeats, Teams, password_digest},
    room::{Team, Visibility},
};
use crate::{
    features::seats::BucketRules,
    protocol::{
        Bucket, Code, ErrorReason, GuildId, JoinCode, Location, Result, RoomId, TeamName,
        input::{Address, Int, Json, Password, RoomName},
    },
    redis::embed,
};

/// A new room.
#[derive(Serialize)]
pub struct RoomFields {
    id: RoomId,
    bucket: Bucket,
    code: JoinCode,
    name: String,
    capacity: u64,
    min_players: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    late_join: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    spectator_seats: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    teams: Option<Vec<Team>>,
    meta: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    visibility: Visibility,
    #[serde(skip_serializing_if = "Option::is_none")]
    password: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guild: Option<GuildId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    /// What the filters of simultaneous quick joins are matched against.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) traits: Option<Value>,
    /// How long a game server's room lasts unless it is renewed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) lease_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) server_address: Option<Address>,
}

impl RoomFields {
    /// A private room that needs a player in every seat. `meta` is a JSON object.
    pub fn for_teams(bucket: &Bucket, name: &str, teams: impl Iterator<Item = (TeamName, u64)>, meta: &str) -> Self {
        let teams: Vec<_> = teams.map(|(name, size)| Team { name, size }).collect();
        let capacity = teams.iter().map(|team| team.size).sum();
        let room = Self::plain(&RoomId::random(bucket), name, capacity);
        Self { min_players: capacity, teams: Some(teams), meta: meta.into(), visibility: Visibility::Private, ..room }
    }

    /// Refuses fields that contradict each other.
    pub(super) fn new(id: &RoomId, new: &NewRoom) -> Result<Self> {
        let (Int(capacity), Int(min_players)) = (new.capacity, new.min_players.unwrap_or(Int(1)));
        let teams = new.teams.as_ref().map(|Teams(teams)| teams).filter(|teams| !teams.is_empty());
        let spectator_seats = new.spectators.map(|Int(seats)| seats).filter(|&seats| seats > 0);
        if min_players > capacity {
            return Err(Code::BadRequest
                .because("min_players: must not exceed the capacity")
                .reason(ErrorReason::CapacityBelowMinPlayers));
        } else if teams.is_some_and(|teams| teams.iter().map(|team| team.size).sum::<u64>() != capacity) {
            return Err(Code::BadRequest
                .because("teams: their sizes must add up to the capacity")
                .reason(ErrorReason::TeamsMismatch));
        } else if capacity + spectator_seats.unwrap_or(0) > MAX_SEATS {
            return Err(Code::BadRequest
                .because(format!("spectators: capacity and spectators together must not exceed {MAX_SEATS}"))
                .reason(ErrorReason::CapacityTooLarge));
        }
        let room = Self::plain(id, &new.name, capacity);
        Ok(Self {
            min_players,
            late_join: new.late_join == Some(true),
            spectator_seats,
            teams: teams.cloned(),
            meta: new.meta.as_ref().map_or(room.meta, Meta::embedded),
            data: new.data.as_ref().map(|Json(data)| embed(data.clone())),
            visibility: new.visibility.unwrap_or_default(),
            password: new.password.as_ref().map(|password| password_digest(id, password)),
            guild: new.guild.clone(),
            location: new.location.as_ref().map(stored_location),
            ..room
        })
    }

    fn plain(id: &RoomId, name: &str, capacity: u64) -> Self {
        Self {
            id: id.clone(),
            bucket: id.bucket(),
            code: JoinCode::random(),
            name: name.into(),
            capacity,
            min_players: 1,
            late_join: false,
            spectator_seats: None,
            teams: None,
            meta: "{}".into(),
            data: None,
            visibility: Visibility::Public,
            password: None,
            guild: None,
            location: None,
            traits: None,
            lease_ms: None,
            server_address: None,
        }
    }
}

fn stored_location(location: &Location) -> String {
    location.snapped().to_stored()
}

/// Changes to a room.
#[derive(Serialize)]
pub struct Update<'a> {
    set: Set<'a>,
    /// Its digest, or empty to clear it.
    password: Option<String>,
    if_version: Option<Int<0>>,
    max_seats: Option<u64>,
    pub lease_ms: Option<u64>,
    pub address: Option<Address>,
}

#[derive(Serialize)]
struct Set<'a> {
    name: &'a Option<RoomName>,
    capacity: Option<Capacity>,
    meta: Option<String>,
    data: Option<String>,
    visibility: Option<Visibility>,
    locked: Option<bool>,
    late_join: Option<bool>,
    spectator_seats: Option<SpectatorSeats>,
    /// Empty to clear it.
    location: Option<String>,
}

impl<'a> Update<'a> {
    /// Refuses changes that the bucket's rule forbids.
    pub fn new(room: &RoomId, changes: &'a Changes, rules: &BucketRules) -> Result<Self> {
        let bucket = room.bucket();
        changes.check(rules, &bucket)?;
        let max_seats = rules.max_seats(&bucket);
        let digest =
            |password: &Password| if password.is_empty() { String::new() } else { password_digest(room, password) };
        let set = Set {
            name: &changes.name,
            capacity: changes.capacity,
            meta: changes.meta.as_ref().map(Meta::embedded),
            data: changes.data.as_ref().map(|Json(data)| embed(data.clone())),
            visibility: changes.visibility,
            locked: changes.locked,
            late_join: changes.late_join,
            spectator_seats: changes.spectators,
            location: changes.location.as_ref().map(|new| new.0.as_ref().map_or_else(String::new, stored_location)),
        };
        let password = changes.password.as_ref().map(digest);
        Ok(Self { set, password, if_version: changes.if_version, max_seats, lease_ms: None, address: None })
    }
}
