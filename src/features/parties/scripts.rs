//! The scripts in `lua/parties`. Each runs in a party's shard.

use serde::{Deserialize, Serialize};

use crate::{
    features::seats::{ActScript, BucketScript, Invite, JoinScript, KindScripts, NewGroup, OnMember, SeatOp},
    protocol::{Bucket, ErrorReason, JoinCode, Preferences, RoomId, UserId},
    redis::{embedded, script, shard_of},
};

pub const SHARDS: u8 = 64;

pub static KIND: KindScripts = KindScripts {
    find: script!("parties/find"),
    heartbeat: script!("parties/heartbeat"),
    evict: script!("parties/evict"),
    expel: script!("parties/expel"),
    leave: script!("parties/leave"),
    sweep: script!("parties/sweep"),
};

pub static CREATE: JoinScript<Create> = script!("parties/create");
pub static JOIN: JoinScript<Join> = script!("parties/join");
pub static INVITE: ActScript<Invite> = script!("parties/invite");
pub static UPDATE: ActScript<Update> = script!("parties/update");
pub static SET_MEMBER: ActScript<Preferences> = script!("parties/set_member");
pub static KICK: ActScript<OnMember> = script!("parties/kick");
pub static TRANSFER: ActScript<OnMember> = script!("parties/transfer");
pub static FOLLOWERS: BucketScript<OfLeader, Followers> = script!("parties/followers");
pub static OPEN_MEMBERS: BucketScript<OfParty, OpenMembers> = script!("parties/open_members");

pub const LEAVE_OP: SeatOp = op("party rooms/leave");
pub const INVITE_OP: SeatOp = op("party rooms/invite");
pub const KICK_OP: SeatOp = op("party parties/kick");
pub const TRANSFER_OP: SeatOp = op("party rooms/transfer");
pub const UPDATE_OP: SeatOp = op("party.update");
pub const SET_MEMBER_OP: SeatOp = op("party.set_member");

const fn op(stored_name: &'static str) -> SeatOp {
    SeatOp { stored_name, noun: "party", not_member: ErrorReason::NotInParty }
}

/// The shard of the party that has this code, if any has. Part of the stored format.
pub fn shard_of_code(code: &JoinCode) -> Bucket {
    Bucket::numbered(shard_of(code.as_str(), SHARDS.into()) as u8)
}

/// A random code for a party in this shard.
pub fn code_in(shard: &Bucket) -> JoinCode {
    loop {
        let code = JoinCode::random();
        if shard_of_code(&code) == *shard {
            return code;
        }
    }
}

#[derive(Serialize)]
pub struct Create<'a> {
    pub create: NewFields<'a>,
}

#[derive(Serialize)]
pub struct NewFields<'a> {
    #[serde(flatten)]
    pub group: NewGroup<'a>,
    pub open: bool,
}

#[derive(Default, Serialize)]
pub struct Join {
    pub party: Option<RoomId>,
    pub code: Option<JoinCode>,
    /// A friend of the joiner's, whom the joiner can see to be online.
    pub friend: Option<UserId>,
}

#[derive(Serialize)]
pub struct Update {
    pub open: Option<bool>,
    pub replaces_code: bool,
    pub code: Option<JoinCode>,
}

#[derive(Serialize)]
pub struct OfParty<'a> {
    pub party: &'a RoomId,
}

#[derive(Deserialize)]
pub struct OpenMembers {
    #[serde(default)]
    pub users: Vec<UserId>,
}

#[derive(Serialize)]
pub struct OfLeader<'a> {
    pub user: &'a UserId,
    pub cached_group: &'a RoomId,
}

#[derive(Deserialize)]
pub struct Followers {
    #[serde(default)]
    pub members: Vec<Follower>,
}

#[derive(Deserialize)]
pub struct Follower {
    pub id: UserId,
    pub name: String,
    #[serde(deserialize_with = "embedded")]
    pub traits: Traits,
}

/// Only a member's own node has their token. It stores with their seat what the leader's node needs to know of it.
#[derive(Serialize, Deserialize)]
pub struct Traits {
    /// The names of the bucket rules that keep the member out.
    pub barred: Vec<String>,
    pub rating: Option<f64>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_op_has_the_idempotency_key_that_earlier_versions_stored() {
        let key = LEAVE_OP.key(&"ada".parse().unwrap(), &Some("n1".parse().unwrap())).unwrap();
        assert_eq!(key.digest, "59de7fd2c7bcf971c8bd276c44bc4424");
    }

    #[test]
    fn every_shard_has_codes_that_lead_to_it_however_they_are_typed() {
        for shard in (0..SHARDS).map(Bucket::numbered) {
            let typed = code_in(&shard).as_str().to_lowercase();
            assert_eq!(shard_of_code(&typed.parse().unwrap()), shard);
        }
    }
}
