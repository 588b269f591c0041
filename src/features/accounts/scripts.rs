//! The scripts in `lua/accounts`. All but [`TIME_SINCE_UPGRADE`] run in a shard of users.

use serde::{Deserialize, Serialize};

use crate::{
    auth::Identity,
    protocol::{Empty, GroupName, OwnSanction, UserId},
    redis::{
        AsJson, BatchScript, IdempotencyKey, KeyPrefix, PositionalScript, Redis, Script, arguments, replies, script,
    },
    session::Grant,
};

pub static SAVE: BatchScript<Save, Saved> = script!("accounts/save");
/// Answers with when the guest would expire if they left now.
pub static SAVE_GUEST: BatchScript<SaveGuest, u64> = script!("accounts/save_guest");
pub static RESUME: BatchScript<Resume, Option<Resumed>> = script!("accounts/resume");
pub static REVOKE: Script<Revoke, Revocation> = script!("accounts/revoke");
pub static GRANT: Script<SetGroup, Empty> = script!("accounts/grant");
pub static GROUPS: PositionalScript<UserId, StoredGroups> = script!("accounts/groups");
pub static ERASE: PositionalScript<UserId, ()> = script!("accounts/erase");

/// Answers with the milliseconds until the next review, or with none if the guest has expired.
pub static REVIEW_GUEST: PositionalScript<GuestTtl, Option<u64>> = script!("accounts/review_guest");
pub static CHECK: PositionalScript<Check, Saved> = script!("accounts/check");
pub static NAME_ACCOUNT: PositionalScript<NameAccount, ()> = script!("accounts/name_account");
pub static HAS_SESSION: PositionalScript<UserId, bool> = script!("accounts/has_session");
pub static RETIRE_GUEST: PositionalScript<UserId, ()> = script!("accounts/retire_guest");
pub static MARK_OWNER: PositionalScript<UserId, ()> = script!("accounts/mark_owner");

/// Answers in milliseconds.
pub static TIME_SINCE_UPGRADE: PositionalScript<(), i64> = script!("accounts/time_since_upgrade");
pub static MARK_SHARD: BatchScript<MarkShard, ()> = script!("accounts/mark_shard");
/// Takes SCAN's cursor.
pub static SCAN_GUESTS: PositionalScript<String, ScanPage> = script!("accounts/scan_guests");
pub static ADOPT_GUEST: BatchScript<GuestTtl, ()> = script!("accounts/adopt_guest");

pub fn format_prefix(redis: &Redis) -> KeyPrefix {
    redis.prefix("format")
}

#[derive(Serialize)]
pub struct Revoke<'a> {
    pub user: &'a UserId,
    pub ttl_ms: u64,
    pub nonce: Option<IdempotencyKey>,
}

#[derive(Deserialize)]
pub struct Revocation {
    pub revoked: u64,
}

#[derive(Serialize)]
pub struct SetGroup<'a> {
    pub user: &'a UserId,
    pub group: &'a GroupName,
    pub member: bool,
    pub ttl_ms: u64,
    pub nonce: Option<IdempotencyKey>,
}

arguments! {
    pub struct NewSession<'a> {
        pub user: &'a UserId,
        /// Of the session's secret.
        pub digest: &'a str,
        pub identity: AsJson<&'a Identity>,
        pub name: &'a str,
    }

    pub struct Save<'a> {
        pub session: NewSession<'a>,
        pub issued_ms: Option<u64>,
        pub expires_ms: Option<u64>,
        pub keep_ms: u64,
        pub has_boards: bool,
        pub is_nameless: bool,
    }

    pub struct Check<'a> {
        pub user: &'a UserId,
        pub issued_ms: Option<u64>,
    }

    pub struct NameAccount<'a> {
        pub user: &'a UserId,
        pub name: &'a str,
        pub stand_in: &'a str,
    }

    pub struct SaveGuest<'a> {
        pub session: NewSession<'a>,
        /// The digest of the guest's address.
        pub address: &'a str,
        pub ttl_ms: u64,
    }

    pub struct Resume<'a> {
        pub user: &'a UserId,
        /// Of the session's secret.
        pub digest: &'a str,
        /// The digest of a guest's address.
        pub address: Option<&'a str>,
        pub guest_ttl_ms: Option<u64>,
        pub new_name: Option<AsJson<&'a str>>,
        pub has_boards: bool,
    }

    pub struct GuestTtl<'a> {
        pub guest: &'a UserId,
        pub ttl_ms: u64,
    }

    pub struct MarkShard {
        pub search: u32,
        /// None removes the marker.
        pub ttl_ms: Option<u64>,
    }
}

replies! {
    pub struct Saved {
        /// When the user was last revoked, or 0.
        pub revoked: u64,
        pub ban: Option<AsJson<OwnSanction>>,
        /// The user's name, which a later token may have set. None if the user is banned or the token is revoked.
        pub name: Option<String>,
    }

    pub struct Resumed {
        pub identity: AsJson<Identity>,
        /// The user's name, which may be newer than the identity's.
        pub name: Option<String>,
        /// When the user was last revoked, or 0.
        pub revoked: u64,
        pub ban: Option<AsJson<OwnSanction>>,
        pub guest_since: u64,
        pub guest_expires: u64,
    }

    pub struct StoredGroups {
        pub grants: Vec<AsJson<Grant>>,
        /// One for each of the user's sessions.
        pub identities: Vec<AsJson<Identity>>,
    }

    pub struct ScanPage {
        pub cursor: String,
        /// The prefixes of the shards that have a key on this page.
        pub shards: Vec<String>,
        pub guests: Vec<UserId>,
    }
}
