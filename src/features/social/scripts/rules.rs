//! What many of the scripts take besides their own fields. `lua/social/lib/rules.lua` reads it.

use serde::Serialize;

use crate::{config, protocol::UserId, redis::Script};

/// A script that `Shards::run` runs in one user's shard.
pub type UserScript<'a, Fields, Reply> = Script<UserRequest<'a, Fields>, Reply>;

#[derive(Serialize)]
pub struct UserRequest<'a, Fields> {
    pub user: &'a UserId,
    pub rules: Rules,
    #[serde(flatten)]
    pub fields: Fields,
}

/// The `[social]` settings that scripts enforce.
#[derive(Clone, Copy, Serialize)]
pub struct Rules {
    pub max_friends: usize,
    pub max_blocks: usize,
    pub max_requests: usize,
    pub request_ttl_ms: u64,
    pub inbox_len: usize,
    pub inbox_ttl_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offline_window_ms: Option<u64>,
}

impl Rules {
    pub fn new(config: &config::Config) -> Self {
        let social = &config.social;
        Self {
            max_friends: social.max_friends,
            max_blocks: social.max_blocks,
            max_requests: social.max_requests,
            request_ttl_ms: social.request_ttl_ms,
            inbox_len: social.inbox_len,
            inbox_ttl_ms: social.inbox_ttl_ms,
            offline_window_ms: config.offline.window_if_enabled(),
        }
    }
}
