//! A user's status and privacy settings, and the room and the party in which friends can join them.

use std::sync::Arc;

use super::{
    scripts::{SHOW_JOINABLE, STATUS, SetStatus, ShowJoinable},
    shards::Shards,
    types::StatusChanges,
};
use crate::{
    features::{filter::WordFilter, presence::Presence},
    protocol::{GuildId, Result, RoomId, UserId},
    redis::{IdempotencyKey, Redis},
    session::{Profile, Session},
};

pub struct Statuses {
    redis: Arc<Redis>,
    presence: Arc<Presence>,
    filter: Arc<WordFilter>,
}

impl Statuses {
    pub(super) fn new(shards: &Shards, presence: &Arc<Presence>, filter: &Arc<WordFilter>) -> Self {
        Self { redis: shards.redis.clone(), presence: presence.clone(), filter: filter.clone() }
    }

    pub async fn get(&self, user: &UserId) -> Result<Profile> {
        let request = SetStatus { user, name: None, changes: None, nonce: None };
        STATUS.run(&self.redis, &self.redis.shard(user), &request).await
    }

    pub async fn set(
        &self,
        session: &Session,
        mut changes: StatusChanges,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Profile> {
        if let Some(text) = changes.text.as_mut().filter(|text| !text.is_empty()) {
            session.check_not_muted(self.redis.now_ms())?;
            self.filter.screen("text", text)?;
        }
        let user = session.user.current();
        let request = SetStatus { user: &user.id, name: Some(&user.name), changes: Some(changes), nonce };
        let profile = STATUS.run(&self.redis, &self.redis.shard(&user.id), &request).await?;
        self.presence.reread(&user.id).await.map(|_| profile)
    }

    /// Tells the user's friends and guild in which room and party the user can be joined. A user with neither costs
    /// nothing. The room comes with the guild that it is for, if there is one.
    pub async fn show_joinable(
        &self,
        session: &Session,
        room: Option<(RoomId, Option<GuildId>)>,
        party: Option<RoomId>,
    ) -> Result<()> {
        if session.restrictions().is_none_or(|restrictions| !restrictions.has_friends && restrictions.guild.is_none()) {
            return Ok(());
        }
        let room = room.map(|(room, guild)| guild.map_or_else(|| room.to_string(), |guild| format!("{room} {guild}")));
        let user = &session.user.id;
        SHOW_JOINABLE.run(&self.redis, &self.redis.shard(user), &ShowJoinable { user, room, party }).await
    }
}
