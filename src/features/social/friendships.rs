//! Changes that involve two users: friend requests, friendships and blocks.
//!
//! A friendship is stored once for each user, in different slots, so no one script can change both. A change locks the
//! record of the user with the lower id, decides on the other user's record, and copies the decision back.
//!
//! The lock is a job with a deadline, and nothing is decided after that deadline. So if a node crashes, the node that
//! claims the job finds the decision final, and has only to copy it.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::{
    scripts::{
        COPY, Change, CopyDecision, DECIDE, DecideReply, FriendAction, FriendshipState, Inherited, LOCK, List,
        READ_LIST, ReadList, Step, TakeLock,
    },
    shards::Shards,
};
use crate::{
    jobs::{Job, JobHandlers, Outcome},
    protocol::{Error, Result, UserId},
    redis::IdempotencyKey,
    session::Session,
};

/// Shorter than a request's timeout, so that a retry can outwait the lock of a node that crashed.
const LEASE_MS: u64 = 3000;
/// How often a change tries again for a lock that another change holds.
const POLL_INTERVAL: Duration = Duration::from_millis(25);
const REMOVALS_AT_ONCE: usize = 32;

/// Makes two users' records of a friendship agree. The lower id comes first.
#[derive(Serialize, Deserialize)]
pub(super) struct SettleFriendship(pub [UserId; 2]);

impl Job for SettleFriendship {
    const KIND: &'static str = "tie";
}

#[derive(Serialize)]
pub struct ListEntry {
    pub user: UserId,
    /// Since when the user is on the list. For a request, when it ends.
    pub time: u64,
}

#[derive(Clone)]
pub struct Friendships(Shards);

/// Who makes a change.
#[derive(Clone, Copy)]
struct Actor<'a> {
    id: &'a UserId,
    name: Option<&'a str>,
    nonce: Option<&'a IdempotencyKey>,
    /// For a node that has claimed the change's job, when that claim ends.
    claimed_until: Option<u64>,
    inherited: Option<Inherited>,
}

impl<'a> Actor<'a> {
    fn new(id: &'a UserId) -> Self {
        Self { id, name: None, nonce: None, claimed_until: None, inherited: None }
    }
}

struct Attempt {
    /// Whether the two are friends, or the refusal.
    outcome: Result<bool>,
    is_copied: bool,
}

impl Friendships {
    pub(super) fn new(shards: &Shards) -> Self {
        Self(shards.clone())
    }

    pub fn register_jobs(&self, handlers: &mut JobHandlers) {
        handlers.user_job(self.clone(), |this, SettleFriendship([user, other]), lease| async move {
            let actor = Actor { claimed_until: Some(lease.due), ..Actor::new(&user) };
            this.change(actor, FriendAction::Settle, &other).await.map(|_| Outcome::SETTLED)
        });
    }

    /// In order of id.
    pub async fn friend_ids(&self, user: &UserId) -> Result<Vec<UserId>> {
        self.ids(user, List::Friends).await
    }

    pub(super) async fn ids(&self, user: &UserId, list: List) -> Result<Vec<UserId>> {
        Ok(self.list(user, list).await?.into_iter().map(|entry| entry.user).collect())
    }

    /// In order of id.
    pub(super) async fn list(&self, user: &UserId, list: List) -> Result<Vec<ListEntry>> {
        let redis = &self.0.redis;
        let times = READ_LIST.run(redis, &redis.shard(user), &ReadList { user, list }).await?;
        Ok(times.into_iter().filter_map(|(id, time)| Some(ListEntry { user: id.parse().ok()?, time })).collect())
    }

    /// True if the two are friends afterwards.
    pub(super) async fn change_as_player(
        &self,
        session: &Session,
        action: FriendAction,
        other: &UserId,
        nonce: Option<&IdempotencyKey>,
    ) -> Result<bool> {
        let user = session.user.current();
        self.change(Actor { name: Some(&user.name), nonce, ..Actor::new(&user.id) }, action, other).await
    }

    pub(super) async fn change_as_backend(
        &self,
        user: &UserId,
        action: FriendAction,
        other: &UserId,
        nonce: Option<&IdempotencyKey>,
    ) -> Result<()> {
        self.change(Actor { nonce, ..Actor::new(user) }, action, other).await.map(drop)
    }

    /// It ignores privacy settings and caps, because the guest's own record goes in exchange.
    pub(super) async fn inherit(
        &self,
        account: &UserId,
        other: &UserId,
        inherited: Inherited,
        nonce: Option<&IdempotencyKey>,
    ) -> Result<()> {
        let actor = Actor { nonce, inherited: Some(inherited), ..Actor::new(account) };
        self.change(actor, FriendAction::Inherit, other).await.map(drop)
    }

    /// Ends all of the user's friendships and requests, on both sides.
    pub(super) async fn remove_all(&self, user: &UserId) -> Result<()> {
        let mut others = Vec::new();
        // Friends last, since a request can become a friendship meanwhile.
        for list in [List::Incoming, List::Outgoing, List::Friends] {
            others.extend(self.ids(user, list).await?);
        }
        let remove = |other| async move { self.change_as_backend(user, FriendAction::Remove, &other, None).await };
        stream::iter(others).map(remove).buffer_unordered(REMOVALS_AT_ONCE).try_collect().await
    }

    async fn change(&self, actor: Actor<'_>, action: FriendAction, other: &UserId) -> Result<bool> {
        if actor.id == other {
            return Err(Error::yourself());
        }
        let Attempt { outcome, mut is_copied } = self.attempt(actor, action, other).await?;
        // If Redis has lost the lock, no job is left to copy the decision.
        while !is_copied {
            is_copied = Box::pin(self.attempt(Actor::new(actor.id), FriendAction::Settle, other)).await?.is_copied;
        }
        outcome
    }

    async fn attempt(&self, actor: Actor<'_>, action: FriendAction, other: &UserId) -> Result<Attempt> {
        let (shards, lower, higher) = (&self.0, actor.id.min(other), actor.id.max(other));
        let job = SettleFriendship([lower.clone(), higher.clone()]).id();
        let Actor { id, name, nonce, inherited, .. } = actor;
        let change = Change { action, actor: id, actor_name: name, nonce, inherited, job: &job };

        let lock = loop {
            let fields = TakeLock { lease_ms: LEASE_MS, claimed_until: actor.claimed_until };
            match shards.run(&LOCK, lower, Step { other: higher, change, fields }).await?.lock {
                Some(lock) => break lock,
                None => sleep(POLL_INTERVAL).await,
            }
        };
        let deadline = lock.deadline;
        let DecideReply { decision, refusal } =
            shards.run(&DECIDE, higher, Step { other: lower, change, fields: lock }).await?;
        let are_friends = decision.state == Some(FriendshipState::Friends);
        let change = Change { nonce: None, ..change };
        let copy = Step { other: higher, change, fields: CopyDecision { deadline, decision } };
        let is_copied = shards.run(&COPY, lower, copy).await?.is_copied;
        Ok(Attempt { outcome: refusal.map_or(Ok(are_friends), Err), is_copied })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_of_the_job_is_the_one_that_earlier_versions_stored() {
        let job = SettleFriendship(["ana", "bo"].map(|user| user.parse().unwrap()));
        assert_eq!(job.id(), r#"{"tie":["ana","bo"]}"#);
    }
}
