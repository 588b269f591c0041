//! The scripts of friends and blocks. `lua/social/lib/friendship.lua` has the layout.

use std::collections::BTreeMap;

use redis::Cmd;
use serde::{Deserialize, Serialize};

use super::rules::UserScript;
use crate::{
    protocol::{Empty, Error, UserId},
    redis::{Arguments, IdempotencyKey, PositionalScript, arguments, script},
};

pub static LOCK: UserScript<Step<TakeLock>, LockReply> = script!("social/lock_friendship");
pub static DECIDE: UserScript<Step<Lock>, DecideReply> = script!("social/decide_friendship");
pub static COPY: UserScript<Step<CopyDecision>, CopyReply> = script!("social/copy_friendship");
pub static UNBLOCK: UserScript<Unblock, Empty> = script!("social/unblock");
/// Answers with each listed user's time: since when they are on the list, or until when a request lasts.
pub static READ_LIST: PositionalScript<ReadList, BTreeMap<String, u64>> = script!("social/read_list");

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FriendAction {
    Request,
    Accept,
    Decline,
    Remove,
    Block,
    /// The backend makes two users friends, without a request.
    Befriend,
    /// Changes nothing, and only makes the two users' records agree.
    Settle,
    /// An account takes over what its guest was to the other user.
    Inherit,
}

#[derive(Clone, Copy, Serialize)]
pub struct Inherited {
    pub state: FriendshipState,
    /// Since when they are friends, or when the request ends.
    pub time: u64,
}

/// What one user is to another, from the side of the user whose record it is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FriendshipState {
    Friends,
    Outgoing,
    Incoming,
}

/// What all three scripts of a change are told about it.
#[derive(Clone, Copy, Serialize)]
pub struct Change<'a> {
    pub action: FriendAction,
    pub actor: &'a UserId,
    /// Known if the actor is connected to this node.
    pub actor_name: Option<&'a str>,
    pub nonce: Option<&'a IdempotencyKey>,
    pub inherited: Option<Inherited>,
    /// The id of the job that serves as the lock.
    pub job: &'a str,
}

#[derive(Serialize)]
pub struct Step<'a, Fields> {
    /// The one of the two users in whose shard the script does not run.
    pub other: &'a UserId,
    #[serde(flatten)]
    pub change: Change<'a>,
    #[serde(flatten)]
    pub fields: Fields,
}

#[derive(Serialize)]
pub struct TakeLock {
    pub lease_ms: u64,
    /// When the job's lease ends, if the caller has claimed the job.
    pub claimed_until: Option<u64>,
}

#[derive(Deserialize)]
pub struct LockReply {
    /// None while another change has the lock.
    pub lock: Option<Lock>,
}

#[derive(Serialize, Deserialize)]
pub struct Lock {
    pub deadline: u64,
    facts: Facts,
}

/// What the decision needs to know of the locked user.
#[derive(Serialize, Deserialize)]
struct Facts {
    name: String,
    blocks: bool,
    allows_requests: bool,
    full: FullLists,
    /// Only for a job that settles the two records.
    erased_at: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct FullLists {
    friends: bool,
    outgoing: bool,
    incoming: bool,
}

#[derive(Deserialize)]
pub struct DecideReply {
    pub decision: Decision,
    /// Why the action was not carried out. The decision must be copied all the same.
    pub refusal: Option<Error>,
}

/// What the locked user's record must become.
#[derive(Serialize, Deserialize)]
pub struct Decision {
    pub state: Option<FriendshipState>,
    time: Option<u64>,
    other_name: String,
    /// Whether either user blocks the other.
    is_blocked: bool,
}

#[derive(Serialize)]
pub struct CopyDecision {
    pub deadline: u64,
    pub decision: Decision,
}

#[derive(Deserialize)]
pub struct CopyReply {
    /// False if the lock was no longer the caller's.
    pub is_copied: bool,
}

#[derive(Serialize)]
pub struct Unblock<'a> {
    pub other: &'a UserId,
    pub invitation_ttl_ms: u64,
    pub nonce: Option<IdempotencyKey>,
}

/// Each name is part of the list's key.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum List {
    Friends,
    Incoming,
    Outgoing,
    Blocks,
}

impl Arguments for List {
    fn write(&self, out: &mut Cmd) {
        <&str>::from(self).write(out);
    }
}

arguments! {
    pub struct ReadList<'a> {
        pub user: &'a UserId,
        pub list: List,
    }
}
