//! Binds servers to matches, and parts them. Any node can repeat any step.
//!
//! A server must never have two matches, however slow a node is. So a binding is released only after the bucket has
//! made sure that nobody can take it up any more: the match has another server, has ended, or has fenced it off.

use std::mem::take;

use futures::future::join_all;

use super::{
    scripts::{
        Binding, Bound, LOSE, Lose, READ_WAITING, RELEASE, RESERVE, Release, Reserve, SETTLE, Settle, Settled,
        WaitingMatch,
    },
    service::Servers,
};
use crate::{
    features::{rooms::MatchId, seats::NoFields},
    protocol::{Bucket, Result, ServerId},
};

impl Servers {
    /// Gives free servers to some of the bucket's matches that wait for one.
    pub async fn assign_waiting(&self, bucket: &Bucket) -> Result<()> {
        let waiting = self.seats.ask(&READ_WAITING, bucket, &NoFields {}).await?.matches;
        if waiting.is_empty() {
            return Ok(());
        }
        let outcome = RESERVE.run(&self.context.redis, &self.prefix, &Reserve { matches: &waiting }).await?;
        self.count_unserved(bucket, &waiting, &outcome.unserved);
        let assignments: Vec<_> = outcome.reserved.iter().map(|bound| self.assign(bound)).collect();
        join_all(assignments).await.into_iter().collect()
    }

    async fn assign(&self, bound: &Bound) -> Result<()> {
        let settled = self.settle_bound(bound).await?;
        // A server that has had the match may be shutting down, so only its own call frees it.
        if !settled.is_open && settled.ended.is_none() {
            self.release(&bound.server, &bound.binding).await?;
        }
        Ok(())
    }

    /// Counts each match once, however many passes it waits through.
    fn count_unserved(&self, bucket: &Bucket, waiting: &[WaitingMatch], unserved: &[MatchId]) {
        let mut counted = self.counted_unserved.lock();
        let latest = counted.entry(bucket.clone()).or_default();
        let new: Vec<_> = waiting.iter().filter(|one| one.since > *latest && unserved.contains(&one.of.id)).collect();
        *latest = new.last().map_or(*latest, |one| one.since);
        self.count("none_free", new.len() as u64);
    }

    pub(super) async fn settle_bound(&self, Bound { server, address, ttl_ms, binding }: &Bound) -> Result<Settled> {
        let (of, reserved) = (&binding.of, Some(binding.reserved));
        self.settle(&Settle { server, address, ttl_ms: *ttl_ms, of, reserved, wants_match: false }).await
    }

    /// Assigns the server if the match is still starting, and asks whether the match is that server's.
    pub(super) async fn settle(&self, request: &Settle<'_>) -> Result<Settled> {
        let bucket = request.of.room.bucket();
        let mut settled = self.seats.ask(&SETTLE, &bucket, request).await?;
        self.count("assigned", settled.is_assigned.into());
        self.rooms.apply(&bucket, take(&mut settled.effects)).await?;
        Ok(settled)
    }

    /// Ends the binding's match, if that is in play on this server, and then releases the binding.
    pub(super) async fn lose(&self, server: &ServerId, binding: &Binding) -> Result<()> {
        let (bucket, renewed) = (binding.of.room.bucket(), binding.lost.unwrap_or(binding.reserved));
        let request = Lose { server, of: &binding.of, reserved: binding.reserved, renewed };
        let lost = self.seats.ask(&LOSE, &bucket, &request).await?;
        self.rooms.apply(&bucket, lost.effects).await?;
        self.release(server, binding).await
    }

    pub(super) async fn release(&self, id: &ServerId, binding: &Binding) -> Result<()> {
        let request = Release { id, match_id: &binding.of.id, reserved: binding.reserved };
        RELEASE.run(&self.context.redis, &self.prefix, &request).await.map(drop)
    }
}
