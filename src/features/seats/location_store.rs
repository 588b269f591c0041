//! Reads and writes seat locations, which `location.rs` explains. The calls of many users share a trip to Redis.

use std::sync::Arc;

use super::scripts::{
    CLAIM_LOCATION, CLEAR_LOCATION, ClaimLocation, Claimed, ClearLocation, LOCATE, Locate, Located, SETTLE_CLAIM,
    SettleClaim, StoredNames, Whose,
};
use crate::{
    features::{presence::Presence, social::drop_invitations},
    protocol::{Bucket, Result, RoomId, UserId},
    redis::{Batcher, IdempotencyKey, Redis},
    session::SeatCategory,
};

/// Shorter than a request lives, so that a retry can outwait the claim of a node that crashed.
const CLAIM_MS: u64 = 3000;

pub struct LocationStore {
    redis: Arc<Redis>,
    presence: Arc<Presence>,
    node: String,
    prefix: &'static str,
    reads: Batcher<Locate, Located>,
    claims: Batcher<ClaimLocation, Claimed>,
    settlements: Batcher<SettleClaim, bool>,
    clearings: Batcher<ClearLocation, ()>,
}

impl LocationStore {
    pub fn new(redis: &Arc<Redis>, presence: &Arc<Presence>, node: &str, category: SeatCategory) -> Self {
        Self {
            redis: redis.clone(),
            presence: presence.clone(),
            node: node.into(),
            prefix: StoredNames::of(category).location,
            reads: Batcher::new(redis, &LOCATE),
            claims: Batcher::new(redis, &CLAIM_LOCATION),
            settlements: Batcher::new(redis, &SETTLE_CLAIM),
            clearings: Batcher::new(redis, &CLEAR_LOCATION),
        }
    }

    /// `cached_bucket` is where this node last saw the user.
    pub fn whose(&self, user: &UserId, cached_bucket: Option<Bucket>) -> Whose {
        Whose { user: user.clone(), prefix: self.prefix, cached_bucket, ttl_ms: self.presence.record_ttl_ms(user) }
    }

    /// With a `nonce`, this notes the bucket for that request, unless it has one and `reroute` is false.
    pub async fn read(&self, whose: Whose, nonce: Option<&IdempotencyKey>, reroute: bool) -> Result<Located> {
        let (nonce, nonce_ttl_ms) = nonce.map_or((None, 0), |nonce| (Some(nonce.digest.clone()), nonce.ttl_ms));
        self.reads.run(&self.redis.shard(&whose.user), &Locate { whose, nonce, nonce_ttl_ms, reroute }).await
    }

    pub async fn claim(&self, whose: Whose, bucket: &Bucket, token: &str, replaces: Option<&str>) -> Result<Claimed> {
        let shard = self.redis.shard(&whose.user);
        let (node, bucket, replaces) = (self.node.clone(), bucket.clone(), replaces.unwrap_or("-").into());
        let request = ClaimLocation { whose, node, bucket, token: token.into(), lease_ms: CLAIM_MS, replaces };
        self.claims.run(&shard, &request).await
    }

    /// Also takes invitations to the group that was `joined` out of the user's inbox.
    pub async fn settle(&self, user: &UserId, token: &str, joined: Option<&RoomId>) -> Result<()> {
        let shard = self.redis.shard(user);
        let request =
            SettleClaim { user: user.clone(), prefix: self.prefix, node: self.node.clone(), token: token.into() };
        let has_inbox = self.settlements.run(&shard, &request).await?;
        match joined.filter(|_| has_inbox) {
            Some(group) => drop_invitations(&self.redis, user, group).await,
            None => Ok(()),
        }
    }

    /// Forgets the location, if it still has this token.
    pub async fn clear(&self, user: &UserId, token: String) -> Result<()> {
        let request = ClearLocation { user: user.clone(), prefix: self.prefix, token };
        self.clearings.run(&self.redis.shard(user), &request).await
    }
}
