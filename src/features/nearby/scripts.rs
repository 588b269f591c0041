//! The scripts in `lua/nearby`, and the key prefixes under which they run.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::entry::Entry;
use crate::{
    protocol::{Area, UserId},
    redis::{
        AsJson, BatchScript, Each, KeyPrefix, PositionalScript, Redis, Script, arguments, embedded, replies, script,
    },
};

// In a shard of users.
pub static SET: PositionalScript<SetLocation, Replaced> = script!("nearby/set");
pub static CLEAR: PositionalScript<UserId, Option<Entry>> = script!("nearby/clear");
pub static READ: BatchScript<UserId, Option<Entry>> = script!("nearby/read");
pub static CHECK_USER: BatchScript<CheckUser, CheckedUser> = script!("nearby/check_user");
pub static SCAN_RETIRED: PositionalScript<u64, RetiredPage> = script!("nearby/scan_retired");

// In an area.
pub static ADD: PositionalScript<Add, ()> = script!("nearby/add");
pub static REMOVE: PositionalScript<Each<InCell>, ()> = script!("nearby/remove");
pub static FIND_CELLS: PositionalScript<FindCells, FoundCells> = script!("nearby/find_cells");
pub static READ_SQUARE: PositionalScript<ReadSquare, SquareContents> = script!("nearby/read_square");

// Among the places.
pub static PUT_PLACE: Script<PutPlace, StoredPlace> = script!("nearby/put_place");
pub static DELETE_PLACE: PositionalScript<String, Option<Entry>> = script!("nearby/delete_place");
pub static READ_PLACES: PositionalScript<Each<String>, PlaceRecords> = script!("nearby/read_places");
pub static LIST_PLACES: PositionalScript<ListPlaces, ListedPlaces> = script!("nearby/list_places");
/// Takes the most to delete, and answers with how many it did.
pub static EXPIRE_PLACES: PositionalScript<usize, usize> = script!("nearby/expire_places");

// In a shard of users, or among the places.
pub static DUE_RETIRED: BatchScript<usize, Vec<Entry>> = script!("nearby/due_retired");
pub static SETTLE_RETIRED: PositionalScript<Settle, ()> = script!("nearby/settle_retired");

pub type PlaceRecords = Vec<Option<AsJson<PlaceRecord>>>;

pub fn places_prefix(redis: &Redis) -> KeyPrefix {
    redis.prefix("places")
}

/// `kind` is `users` or `places`.
pub fn area_prefix(redis: &Redis, kind: &str, area: &Area) -> KeyPrefix {
    redis.prefix(&format!("n:{kind}:{}", area.name()))
}

arguments! {
    pub struct SetLocation<'a> {
        pub user: &'a UserId,
        pub text: &'a str,
    }

    pub struct CheckUser<'a> {
        pub user: &'a str,
        pub viewer: &'a UserId,
    }

    pub struct Add<'a> {
        pub cell: String,
        pub code: u64,
        pub entry: &'a Entry,
        pub longitude: Option<f64>,
        pub latitude: Option<f64>,
    }

    pub struct InCell<'a> {
        pub cell: String,
        pub entry: &'a Entry,
    }

    pub struct FindCells {
        pub longitude: f64,
        pub latitude: f64,
        pub least_radius: f64,
        pub radius: f64,
        pub count: usize,
    }

    pub struct ReadSquare {
        pub cell: String,
        pub code: u64,
        pub x: u64,
        pub y: u64,
        pub side: u64,
        pub offset: usize,
        pub searcher_x: u64,
        pub searcher_y: u64,
        pub count: usize,
    }

    pub struct ListPlaces<'a> {
        pub after: &'a str,
        pub count: usize,
    }

    pub struct Settle<'a> {
        pub forgets_all: bool,
        pub entries: Each<'a, Entry>,
    }
}

replies! {
    pub struct Replaced {
        /// None if the user is not online.
        pub new: Option<Entry>,
        pub old: Option<Entry>,
    }

    pub struct CheckedUser {
        pub entry: Option<Entry>,
        /// None if the viewer may not find them.
        pub name: Option<String>,
    }

    pub struct RetiredPage {
        pub cursor: u64,
        pub entries: Vec<Entry>,
    }

    pub struct FoundCells {
        pub names: Vec<String>,
        /// Of the first few.
        pub sizes: Vec<usize>,
    }

    /// A part of a cell, in the cell's own steps.
    #[derive(Clone, Copy)]
    pub struct Square {
        pub code: u64,
        pub x: u64,
        pub y: u64,
        pub side: u64,
        /// How many entries it has.
        pub size: usize,
    }

    pub struct SquareContents {
        pub entries: Vec<Entry>,
        /// The square of `entries`, if it has more of them.
        pub unfinished: Option<Square>,
        pub others: Vec<Square>,
    }

    pub struct ListedPlaces {
        pub ids: Vec<String>,
        pub records: PlaceRecords,
    }
}

#[derive(Serialize)]
pub struct PutPlace<'a> {
    pub id: &'a str,
    pub text: String,
    pub meta: String,
    pub ttl_ms: Option<u64>,
    pub max_places: u64,
}

#[derive(Deserialize)]
pub struct StoredPlace {
    pub record: PlaceRecord,
    pub old: Option<Entry>,
}

#[derive(Deserialize)]
pub struct PlaceRecord {
    pub entry: Entry,
    #[serde(deserialize_with = "embedded")]
    pub meta: Map<String, Value>,
    pub expires: Option<u64>,
}
