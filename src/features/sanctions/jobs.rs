//! The jobs that imposing a sanction leaves for later.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    jobs::{Job, UserJobs},
    protocol::{Result, UserId},
    redis::Redis,
};

/// Removes a banned user from their room and party.
#[derive(Serialize, Deserialize)]
pub struct UnseatBanned(pub UserId);

impl Job for UnseatBanned {
    const KIND: &'static str = "unseat";
}

/// Brings what depends on a user's ban up to date, after the ban has begun or ended.
#[derive(Serialize, Deserialize)]
pub struct BanChanged(pub UserId);

impl Job for BanChanged {
    const KIND: &'static str = "ban_change";
    const RENEWS_LEASE: bool = true;
}

impl BanChanged {
    pub async fn add(self, redis: &Arc<Redis>) -> Result<()> {
        UserJobs::new(redis).add(redis.shard(&self.0), self.id(), 0).await.map(drop)
    }
}

/// Deletes a sanction whose time is up. The string is its field in the user's Hash of sanctions.
#[derive(Serialize, Deserialize)]
pub struct LiftSanction(pub UserId, pub String);

impl Job for LiftSanction {
    const KIND: &'static str = "lift";
}
