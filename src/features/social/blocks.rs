//! Blocking. A block is stored only for the user who made it.

use std::sync::Arc;

use futures::future::try_join_all;

use super::{
    friendships::Friendships,
    scripts::{FriendAction, List, UNBLOCK, Unblock},
    shards::Shards,
    types::{BlockPage, Target},
};
use crate::{
    context::Context,
    features::{accounts::Links, presence::Presence},
    protocol::{Code, Empty, Paging, Result, UserId},
    redis::IdempotencyKey,
    session::Session,
};

pub struct Blocks {
    shards: Shards,
    friendships: Friendships,
    presence: Arc<Presence>,
    links: Links,
    invitation_ttl_ms: u64,
}

impl Blocks {
    pub(super) fn new(context: &Context, shards: &Shards, friendships: &Friendships, presence: &Arc<Presence>) -> Self {
        Self {
            shards: shards.clone(),
            friendships: friendships.clone(),
            presence: presence.clone(),
            links: Links::new(context),
            invitation_ttl_ms: context.config.rooms.invitation_ttl_ms,
        }
    }

    /// Also ends any friendship or request between the two.
    pub async fn add(&self, session: &Session, target: Target, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        let user = &session.user.id;
        let block = || self.friendships.change_as_player(session, FriendAction::Block, &target.user, nonce.as_ref());
        match block().await {
            Err(full) if full.code == Code::Conflict && self.unblock_expired_guests(user).await? => block().await,
            outcome => outcome,
        }?;
        self.presence.reread(user).await
    }

    pub async fn remove(&self, session: &Session, target: Target, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        let user = &session.user.id;
        for other in self.other_ids_blocked(user, &target.user).await? {
            self.unblock(user, &other, None).await?;
        }
        self.unblock(user, &target.user, nonce).await?;
        self.presence.reread(&session.user.id).await
    }

    pub async fn list(&self, user: &UserId, paging: Paging) -> Result<BlockPage> {
        let blocked = self.friendships.ids(user, List::Blocks).await?;
        let ids = blocked.iter().filter(|id| ***id > *paging.after()).take(paging.size() + 1);
        let users = try_join_all(ids.map(|id| self.presence.user(id)).collect::<Vec<_>>()).await?;
        let (users, next) = paging.cut(users, |user| user.id.to_string());
        Ok(BlockPage { users, next })
    }

    /// A linked guest is blocked under the guest's id and the account's. This gives those beside `target`, if `target`
    /// is still blocked. While the database is away it gives none, and the player can unblock each by itself.
    async fn other_ids_blocked(&self, user: &UserId, target: &UserId) -> Result<Vec<UserId>> {
        if !self.links.are_readable() {
            return Ok(Vec::new());
        }
        let blocked = self.friendships.ids(user, List::Blocks).await?;
        if !blocked.contains(target) {
            return Ok(Vec::new());
        }
        let accounts = self.links.accounts_of(&Vec::from_iter(&blocked)).await?;
        let account = accounts.get(target).unwrap_or(target);
        Ok(blocked.iter().filter(|id| *id != target && accounts.get(*id).unwrap_or(id) == account).cloned().collect())
    }

    async fn unblock(&self, user: &UserId, other: &UserId, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        self.shards.run(&UNBLOCK, user, Unblock { other, invitation_ttl_ms: self.invitation_ttl_ms, nonce }).await
    }

    /// Guests who can never return must not fill the list for good. True if there were any.
    async fn unblock_expired_guests(&self, user: &UserId) -> Result<bool> {
        let unblock_if_expired = |other: UserId| async move {
            if !other.is_guest() || self.presence.is_known(&other).await? {
                return Ok(false);
            }
            self.unblock(user, &other, None).await.map(|Empty {}| true)
        };
        let blocked = self.friendships.ids(user, List::Blocks).await?;
        Ok(try_join_all(blocked.into_iter().map(unblock_if_expired)).await?.contains(&true))
    }
}
