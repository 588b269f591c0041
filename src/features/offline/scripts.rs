//! The scripts in `lua/offline`.

use serde::{Deserialize, Serialize};

use super::types::MissedEntry;
use crate::{
    protocol::{Empty, UserId},
    redis::{IdempotencyKey, Script, script},
};

pub static ADD: Script<Add, Empty> = script!("offline/add");
pub static TAKE: Script<OfUser, Taken> = script!("offline/take");
pub static FINISH: Script<Finish, Empty> = script!("offline/finish");
pub static READ: Script<OfUser, Record> = script!("offline/read");
pub static ERASE: Script<OfUser, Empty> = script!("offline/erase");

#[derive(Serialize)]
pub struct OfUser<'a> {
    pub user: &'a UserId,
}

#[derive(Serialize)]
pub struct Add<'a> {
    pub user: &'a UserId,
    pub entry: &'a MissedEntry,
    pub window_ms: u64,
    pub time: u64,
    pub nonce: Option<IdempotencyKey>,
}

#[derive(Serialize)]
pub struct Finish<'a> {
    pub user: &'a UserId,
    pub taken: u64,
    pub quiet_ms: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Batch {
    pub since: u64,
    pub taken: u64,
    /// The latest last.
    pub entries: Vec<MissedEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Taken {
    pub batch: Option<Batch>,
    pub is_seen: bool,
    pub is_banned: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Record {
    pub open: Option<Batch>,
    pub closed: Option<Batch>,
}
