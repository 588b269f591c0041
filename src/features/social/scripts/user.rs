//! The scripts of a user's status and privacy, of searches, and of erasure.

use serde::{Deserialize, Serialize};

use crate::{
    features::social::types::StatusChanges,
    protocol::{RoomId, UserId},
    redis::{BatchScript, IdempotencyKey, PositionalScript, Script, arguments, script},
    session::Profile,
};

pub static STATUS: Script<SetStatus, Profile> = script!("social/status");
pub static SHOW_JOINABLE: PositionalScript<ShowJoinable, ()> = script!("social/show_joinable");
pub static CHECK_WHISPER: Script<CheckWhisper, WhisperAllowed> = script!("social/check_whisper");
pub static IS_CONTACTABLE: BatchScript<IsContactable, bool> = script!("social/is_contactable");
/// Answers with entries of the index of names, each `<folded name>\n<user>`.
pub static FIND_NAMES: BatchScript<FindNames, Vec<String>> = script!("social/find_names");
pub static ERASE: PositionalScript<UserId, ()> = script!("social/erase");

#[derive(Serialize)]
pub struct SetStatus<'a> {
    pub user: &'a UserId,
    pub name: Option<&'a str>,
    /// None only reads the profile.
    pub changes: Option<StatusChanges>,
    pub nonce: Option<IdempotencyKey>,
}

#[derive(Serialize)]
pub struct CheckWhisper<'a> {
    pub user: &'a UserId,
    pub sender: Option<&'a UserId>,
    pub job: Option<WhisperJob<'a>>,
}

/// A job to add to the recipient's shard if the message is allowed. Adding it there saves a trip to Redis.
#[derive(Serialize)]
pub struct WhisperJob<'a> {
    pub id: &'a str,
    pub lease_ms: u64,
}

#[derive(Deserialize)]
pub struct WhisperAllowed {
    pub job_due: u64,
}

arguments! {
    pub struct ShowJoinable<'a> {
        pub user: &'a UserId,
        pub room: Option<String>,
        pub party: Option<RoomId>,
    }

    pub struct IsContactable<'a> {
        pub user: &'a UserId,
        pub other: &'a UserId,
    }

    pub struct FindNames<'a> {
        pub prefix: &'a str,
        pub after: Option<&'a str>,
        pub count: usize,
    }
}
