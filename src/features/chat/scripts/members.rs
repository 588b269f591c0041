//! The scripts of channels' member lists. `lua/chat/lib/members.lua` has the layout.

use std::sync::Arc;

use redis::{FromRedisValue, ParsingError, Value};
use serde::Serialize;

use crate::{
    protocol::UserId,
    redis::{AsJson, BatchScript, Each, PositionalScript, arguments, replies, script},
};

pub static RENEW_MEMBERS: BatchScript<RenewMembers, Renewal> = script!("chat/renew_members");
/// Answers with nothing while it is still removing a dead node's members. Call it again then.
pub static LIST_MEMBERS: PositionalScript<ListMembers, Option<MemberPage>> = script!("chat/list_members");
pub static RENEW_NODE: PositionalScript<RenewNode, NodeRenewal> = script!("chat/renew_node");
pub static FIND_DEAD_OWNERS: PositionalScript<Each<String>, Vec<String>> = script!("chat/find_dead_owners");

arguments! {
    pub struct RenewMembers<'a> {
        pub holder: &'a str,
        /// When the lease ends, as Redis last said. 0 for a new lease.
        pub known_end: u64,
        pub lease_ms: u64,
        pub changes: Option<AsJson<&'a [MemberChange<'a>]>>,
        pub moving: Option<AsJson<LeaseMove<'a>>>,
    }

    pub struct ListMembers<'a> {
        /// The user after whom the page starts, or the empty string.
        pub after: &'a str,
        pub count: usize,
        /// A channel with at most so many members is given whole.
        pub whole_up_to: u64,
        /// Their members are removed first.
        pub dead_owners: AsJson<&'a [String]>,
    }

    pub struct RenewNode<'a> {
        pub node: &'a str,
        pub oldest_epoch: u64,
        pub timeout_ms: u64,
    }
}

#[derive(Serialize)]
pub struct MemberChange<'a> {
    pub user: &'a UserId,
    /// None if the user has left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Arc<str>>,
}

/// Moves a lease to its node's latest epoch.
#[derive(Serialize)]
pub struct LeaseMove<'a> {
    pub holder: String,
    pub dead_owners: &'a [String],
}

replies! {
    pub struct NodeRenewal {
        pub was_alive: bool,
        /// The nodes that have just died.
        pub dead_owners: Vec<String>,
    }

    pub struct MemberPage {
        pub total: u64,
        /// Each member's id and name.
        pub members: Vec<(UserId, String)>,
        /// The owners of the channel's leases. The page is right only if they all live.
        pub owners: Vec<String>,
    }
}

pub enum Renewal {
    Renewed {
        ends: u64,
    },
    /// This node has no members left in the channel.
    Released,
    /// Redis no longer has what this node stored, so the node must report its members again.
    Lost,
}

impl FromRedisValue for Renewal {
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        match value {
            Value::BulkString(outcome) if outcome == b"released" => Ok(Self::Released),
            Value::BulkString(outcome) if outcome == b"lost" => Ok(Self::Lost),
            ends => u64::from_redis_value(ends).map(|ends| Self::Renewed { ends }),
        }
    }
}
