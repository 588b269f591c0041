//! Random room ops, and the requests that they stand for.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use serde::Serialize;

use super::model::Room;
use crate::support::*;

pub const BUCKETS: [&str; 2] = [BUCKET, "casual"];
const PASSWORD: &str = "sesame";

#[derive(Debug, Serialize)]
pub struct NewRoom {
    pub bucket: &'static str,
    name: &'static str,
    pub capacity: usize,
    pub visibility: &'static str,
    pub password: Option<&'static str>,
    pub teams: Option<BTreeMap<String, usize>>,
    pub late_join: bool,
    pub spectators: usize,
}

#[derive(Debug)]
pub enum Op {
    Create(NewRoom),
    QuickJoin(NewRoom),
    Join { room: Box<Room>, by_code: bool, with_password: bool, spectate: bool },
    Leave,
    Ready(bool),
    Team(&'static str),
    Resize(usize),
    Lock(bool),
    Show(&'static str),
    Kick(String),
    Transfer(String),
    Start,
    Finish,
}

fn visibility(rng: &mut StdRng) -> &'static str {
    if rng.random_bool(0.8) { "public" } else { "private" }
}

impl NewRoom {
    fn random(rng: &mut StdRng) -> Self {
        let (blue, red) = (rng.random_range(1..=2), rng.random_range(1..=3));
        Self {
            bucket: BUCKETS.choose(rng).unwrap(),
            name: "Random",
            capacity: blue + red,
            visibility: visibility(rng),
            password: rng.random_bool(0.2).then_some(PASSWORD),
            teams: rng.random_bool(0.6).then(|| [("blue".into(), blue), ("red".into(), red)].into()),
            late_join: rng.random(),
            spectators: rng.random_range(0..=2),
        }
    }
}

impl Op {
    /// Mostly an op that suits the user's place in `rooms`, since others are refused at the first check.
    pub fn random(rng: &mut StdRng, user: &str, rooms: &[Room]) -> Self {
        let own = rooms.iter().find(|room| room.seats(user));
        let suitable = match own {
            None => 0..10,
            Some(room) if room.host != user => 10..16,
            Some(_) => 10..26,
        };
        let kind = if rng.random_bool(0.8) { rng.random_range(suitable) } else { rng.random_range(0..26) };
        let any = rooms.choose(rng);
        let target = own.or(any).and_then(|room| room.seated().choose(rng)).unwrap_or(user).to_owned();
        match (kind, any) {
            (0, _) => Self::Create(NewRoom::random(rng)),
            (1..7, Some(room)) => Self::Join {
                room: room.clone().into(),
                by_code: rng.random(),
                with_password: rng.random(),
                spectate: rng.random_bool(0.3),
            },
            (1..10, _) => Self::QuickJoin(NewRoom::random(rng)),
            (10..12, _) => Self::Leave,
            (12..14, _) => Self::Ready(rng.random_bool(0.9)),
            (14..16, _) => Self::Team(["blue", "red"].choose(rng).unwrap()),
            (16, _) => Self::Resize(rng.random_range(1..=5)),
            (17, _) => Self::Lock(rng.random_bool(0.4)),
            (18, _) => Self::Show(visibility(rng)),
            (19..21, _) => Self::Kick(target),
            (21, _) => Self::Transfer(target),
            (22..24, _) => Self::Start,
            _ => Self::Finish,
        }
    }

    pub fn request(&self) -> (&'static str, Value) {
        match self {
            Self::Create(new) => ("room.create", json!(new)),
            Self::QuickJoin(new) => ("room.quick_join", json!({"bucket": new.bucket, "create": new})),
            Self::Join { room, by_code, with_password, spectate } => {
                let way = if *by_code { json!({"code": room.code}) } else { json!({"room": room.id}) };
                ("room.join", merged(way, json!({"password": with_password.then_some(PASSWORD), "spectate": spectate})))
            }
            Self::Leave => ("room.leave", json!({})),
            Self::Ready(ready) => ("room.set_member", json!({"ready": ready})),
            Self::Team(team) => ("room.set_member", json!({"team": team})),
            Self::Resize(capacity) => ("room.update", json!({"capacity": capacity})),
            Self::Lock(locked) => ("room.update", json!({"locked": locked})),
            Self::Show(visibility) => ("room.update", json!({"visibility": visibility})),
            Self::Kick(user) => ("room.kick", json!({"user": user})),
            Self::Transfer(user) => ("room.transfer", json!({"user": user})),
            Self::Start => ("room.start", json!({"address": "192.0.2.1:7777"})),
            Self::Finish => ("room.finish", json!({})),
        }
    }
}
