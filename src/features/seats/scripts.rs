//! The scripts in `lua/seats`, the requests that all kinds share, and the key prefixes.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    protocol::{Bucket, Channel, RoomId, UserId},
    redis::{BatchScript, IdempotencyKey, KeyPrefix, PositionalScript, Redis, Script, arguments, replies, script},
    session::SeatCategory,
};

pub static LOCATE: BatchScript<Locate, Located> = script!("seats/locate");
pub static CLAIM_LOCATION: BatchScript<ClaimLocation, Claimed> = script!("seats/claim_location");
/// Answers whether the user's inbox has any items.
pub static SETTLE_CLAIM: BatchScript<SettleClaim, bool> = script!("seats/settle_claim");
pub static CLEAR_LOCATION: BatchScript<ClearLocation, ()> = script!("seats/clear_location");
/// Answers false if the lease has ended.
pub static RENEW_LEASE: BatchScript<RenewLease, bool> = script!("seats/renew_lease");
pub static READ_VERSION: BatchScript<RoomId, Option<u64>> = script!("seats/read_version");
pub static TOUCH_BUCKET: BatchScript<Bucket, ()> = script!("seats/touch_bucket");
pub static RELEASE_BUCKET: BatchScript<Bucket, ()> = script!("seats/release_bucket");
pub static CLAIM_BUCKETS: BatchScript<ClaimBuckets, Vec<String>> = script!("seats/claim_buckets");
/// Takes the most buckets to give.
pub static LIST_BUCKETS: PositionalScript<usize, Vec<String>> = script!("seats/list_buckets");
pub static SCAN_BUCKETS: PositionalScript<ScanBuckets, ScannedBuckets> = script!("seats/scan_buckets");

/// A script that runs in a bucket.
pub type BucketScript<'a, Request, Reply = Answer> = Script<WithRules<'a, Request>, Reply>;
/// A script that includes `seats/lib/admission`.
pub type JoinScript<'a, Fields> = BucketScript<'a, Join<'a, Fields>>;
/// A script that includes `seats/lib/act`.
pub type ActScript<'a, Fields> = BucketScript<'a, Act<'a, Fields>>;

/// A kind's versions of the scripts in `lua/seats/shared` that the engine runs.
pub struct KindScripts {
    pub find: BucketScript<'static, Find<'static>>,
    pub heartbeat: BucketScript<'static, Heartbeat<'static>>,
    pub evict: BucketScript<'static, Evict<'static>>,
    pub expel: BucketScript<'static, Expel<'static>>,
    pub leave: ActScript<'static, NoFields>,
    pub sweep: BucketScript<'static, NoFields, Swept>,
}

/// The stored names under which one category's seats are kept.
pub struct StoredNames {
    bucket: &'static str,
    directory: &'static str,
    /// The prefix of the seat location's fields in a user's record.
    pub location: &'static str,
}

impl StoredNames {
    pub fn of(category: SeatCategory) -> Self {
        match category {
            SeatCategory::Room => Self { bucket: "b", directory: "d", location: "" },
            SeatCategory::Party => Self { bucket: "p", directory: "pd", location: "party_" },
        }
    }

    pub fn bucket(&self, redis: &Redis, bucket: &Bucket) -> KeyPrefix {
        redis.prefix(&format!("{}:{bucket}", self.bucket))
    }

    pub fn directory(&self, redis: &Redis, shard: usize) -> KeyPrefix {
        redis.prefix(&format!("{}:{shard}", self.directory))
    }

    /// The name of a group's Hash, and of the channel on which its snapshots are published.
    pub fn group(&self, redis: &Redis, id: &RoomId) -> KeyPrefix {
        self.bucket(redis, &id.bucket()).child(format_args!("room:{id}"))
    }
}

/// The Hash of the room or party that a chat channel belongs to. The channel's log is kept under it.
pub fn group_key(redis: &Redis, channel: &Channel) -> Option<KeyPrefix> {
    channel.room().map(|id| StoredNames::of(category_of(channel)).group(redis, id))
}

pub fn category_of(channel: &Channel) -> SeatCategory {
    if matches!(channel, Channel::Party(_)) { SeatCategory::Party } else { SeatCategory::Room }
}

#[derive(Serialize)]
pub struct WithRules<'a, Request> {
    pub(super) rules: &'a RawValue,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) kind_rules: Option<&'a RawValue>,
    #[serde(flatten)]
    pub(super) request: &'a Request,
}

/// The settings that the engine's Lua reads.
#[derive(Serialize)]
pub struct Rules<'a> {
    pub node: &'a str,
    /// How long a node's lease on a seat lasts.
    pub timeout_ms: u64,
    /// The least time that is left on the lease of somebody who is connected.
    pub slack_ms: u64,
    /// How long a page takes to reload, or a player to move to another node.
    pub linger_ms: u64,
    /// How long a disconnected member keeps a seat.
    pub grace_ms: u64,
}

/// The reply of a script that read or changed a group. The group's snapshot is its attachment.
#[derive(Deserialize)]
pub struct Answer {
    pub(super) effects: Option<Box<RawValue>>,
    pub(super) now: u64,
    pub(super) question: Option<BlockQuestion>,
}

/// A joining script has changed nothing, and must first know whether a block stands between the joiners and `user`,
/// who is a host or has sent an invitation.
#[derive(Deserialize)]
pub struct BlockQuestion {
    pub key: String,
    pub user: UserId,
    pub both_ways: bool,
    pub invitation_ends: Option<u64>,
}

#[derive(Serialize)]
pub struct NoFields {}

#[derive(Serialize)]
pub struct Join<'a, Fields> {
    pub(super) joiner: Joiner<'a>,
    pub(super) party_members: Vec<Joiner<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) nonce: &'a Option<IdempotencyKey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cached_group: Option<&'a RoomId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) traits: Option<String>,
    /// By the key of each question: true if no block stands in the way.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) verdicts: BTreeMap<String, bool>,
    #[serde(flatten)]
    pub(super) fields: &'a Fields,
}

#[derive(Serialize)]
pub struct Joiner<'a> {
    pub id: &'a UserId,
    pub name: &'a str,
    pub deadline: u64,
    pub blocks_nobody: bool,
}

#[derive(Serialize)]
pub struct Act<'a, Fields> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) user: Option<&'a UserId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) group: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) nonce: &'a Option<IdempotencyKey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cached_group: Option<&'a RoomId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) known_version: Option<u64>,
    #[serde(flatten)]
    pub(super) fields: &'a Fields,
}

impl<'a, Fields> Act<'a, Fields> {
    pub fn by_backend(group: &'a RoomId, nonce: &'a Option<IdempotencyKey>, fields: &'a Fields) -> Self {
        Self { user: None, group: Some(group), nonce, cached_group: None, known_version: None, fields }
    }
}

/// The fields of an op that one member aims at another.
#[derive(Serialize)]
pub struct OnMember<'a> {
    pub target: &'a UserId,
}

#[derive(Serialize)]
pub struct Invite<'a> {
    pub(super) target: &'a UserId,
    pub(super) ttl_ms: u64,
    pub(super) is_barred: bool,
}

/// The fields that every new group needs.
#[derive(Serialize)]
pub struct NewGroup<'a> {
    id: &'a RoomId,
    bucket: Bucket,
    capacity: u64,
}

impl<'a> NewGroup<'a> {
    pub fn new(id: &'a RoomId, capacity: u64) -> Self {
        Self { id, bucket: id.bucket(), capacity }
    }
}

#[derive(Serialize)]
pub struct Find<'a> {
    pub user: &'a UserId,
    pub take_lease: bool,
    pub cached_group: Option<&'a RoomId>,
    pub known_version: Option<u64>,
    pub name: Option<&'a str>,
    pub traits: Option<String>,
    pub blocks_somebody: bool,
}

#[derive(Serialize)]
pub struct Heartbeat<'a> {
    pub group: &'a RoomId,
    pub present: Option<&'a HashSet<UserId>>,
    /// The name of a new shared lease for those who are present.
    pub lease: Option<&'a str>,
    pub absent: &'a [Absence],
    pub known_version: u64,
}

/// A member who has closed their last socket on this node.
#[derive(Serialize)]
pub struct Absence {
    pub user: UserId,
    /// How long they still count as connected.
    pub linger_ms: u64,
}

#[derive(Serialize)]
pub struct Evict<'a> {
    pub user: &'a UserId,
    pub group: &'a RoomId,
    pub before: u64,
}

#[derive(Serialize)]
pub struct Expel<'a> {
    pub user: &'a UserId,
}

#[derive(Deserialize)]
pub struct Swept {
    pub more: bool,
    pub empty: bool,
    pub effects: Option<Box<RawValue>>,
}

arguments! {
    /// Which location a script works on.
    pub struct Whose {
        pub user: UserId,
        /// Of the location's fields in the user's record.
        pub prefix: &'static str,
        /// Restores a location that has been lost.
        pub cached_bucket: Option<Bucket>,
        /// Of the user's record.
        pub ttl_ms: u64,
    }

    pub struct Locate {
        pub whose: Whose,
        pub nonce: Option<String>,
        pub nonce_ttl_ms: u64,
        pub reroute: bool,
    }

    pub struct ClaimLocation {
        pub whose: Whose,
        pub node: String,
        pub bucket: Bucket,
        pub token: String,
        pub lease_ms: u64,
        /// The token of a claim that is known to have led to no seat, or `-`. A restored location's token is empty.
        pub replaces: String,
    }

    pub struct SettleClaim {
        pub user: UserId,
        pub prefix: &'static str,
        pub node: String,
        pub token: String,
    }

    pub struct ClearLocation {
        pub user: UserId,
        pub prefix: &'static str,
        pub token: String,
    }

    pub struct RenewLease {
        pub group: RoomId,
        pub name: String,
        pub timeout_ms: u64,
    }

    pub struct ClaimBuckets {
        pub count: usize,
        pub interval_ms: u64,
    }

    pub struct ScanBuckets {
        pub cursor: String,
        pub count: usize,
    }
}

replies! {
    pub struct Location {
        pub bucket: Option<Bucket>,
        pub token: Option<String>,
        /// Set while a commit may still arrive in the bucket.
        pub deadline: Option<u64>,
        pub now: u64,
    }

    pub struct Located {
        pub location: Location,
        /// Where an earlier attempt with the request's nonce went.
        pub tried: Option<Bucket>,
    }

    pub struct Claimed {
        pub location: Location,
        pub blocks_somebody: bool,
    }

    pub struct ScannedBuckets {
        pub next: Option<String>,
        pub buckets: Vec<String>,
    }
}
