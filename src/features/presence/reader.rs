//! Batched reads of users and shards.

use std::{collections::HashSet, sync::Arc};

use futures::future::try_join_all;

use super::{
    scripts::{Lines, READ_FRIENDS, READ_SHARD, READ_USER, ReadFriends, ReadUser, ShardSummary, StoredUser},
    view::UserPresence,
};
use crate::{
    protocol::{Result, UserId},
    redis::{Batcher, KeyPrefix, Redis},
};

const VIEWERS_PER_CALL: usize = 100;
/// Keeps a full batch of these requests to a few milliseconds.
const FRIENDS_PER_REQUEST: usize = 8;

/// A user, and those who watch them.
pub type Watched<'a> = (&'a UserId, Vec<&'a UserId>);

pub struct Reader {
    redis: Arc<Redis>,
    users: Batcher<ReadUser<'static>, StoredUser>,
    friends: Batcher<ReadFriends<'static>, Vec<Option<StoredUser>>>,
    shards: Batcher<(), ShardSummary>,
}

impl Reader {
    pub fn new(redis: &Arc<Redis>) -> Self {
        Self {
            redis: redis.clone(),
            users: Batcher::new(redis, &READ_USER),
            friends: Batcher::new(redis, &READ_FRIENDS),
            shards: Batcher::new(redis, &READ_SHARD),
        }
    }

    /// Most users hide from nobody. So the first call names one viewer, and its reply says whether the rest matter.
    pub async fn read(&self, user: &UserId, viewers: &[&UserId]) -> Result<UserPresence> {
        let (shard, mut hidden) = (self.redis.shard(user), HashSet::new());
        let (first, rest) = viewers.split_at(viewers.len().min(1));
        let (mut asked, mut rest) = (first, rest.chunks(VIEWERS_PER_CALL));
        loop {
            let stored = self.users.run(&shard, &ReadUser { user, viewers: Lines(asked) }).await?;
            hidden.extend(hidden_from(user, asked, &stored));
            match rest.next().filter(|_| stored.is_visible.is_some()) {
                Some(more) => asked = more,
                None => return Ok(UserPresence::new(user, stored, hidden)),
            }
        }
    }

    /// Reads users of one shard in a few commands, from the copies that `lua/lib/appearance.lua` keeps.
    /// `last_seen` is right only for those who are offline, which is all that a watcher is told.
    pub async fn read_friends(&self, shard: &KeyPrefix, friends: &[Watched<'_>]) -> Result<Vec<UserPresence>> {
        let reads: Vec<_> = friends.chunks(FRIENDS_PER_REQUEST).map(|chunk| self.read_copies(shard, chunk)).collect();
        Ok(try_join_all(reads).await?.into_iter().flatten().collect())
    }

    async fn read_copies(&self, shard: &KeyPrefix, friends: &[Watched<'_>]) -> Result<Vec<UserPresence>> {
        let users: Vec<_> = friends.iter().map(|(user, _)| *user).collect();
        let viewers: Vec<_> = friends.iter().map(|(user, viewers)| *viewers.first().unwrap_or(user)).collect();
        let copies = self.friends.run(shard, &ReadFriends { users: Lines(&users), viewers: Lines(&viewers) }).await?;
        let (mut read, mut rest) = (Vec::new(), Vec::new());
        for ((user, viewers), copy) in friends.iter().zip(copies) {
            // Only the first viewer was asked about.
            match copy.filter(|copy| copy.is_visible.is_none() || viewers.len() == 1) {
                Some(copy) => {
                    let hidden_from = hidden_from(user, viewers, &copy).collect();
                    read.push(UserPresence::new(user, copy, hidden_from));
                }
                None => rest.push(self.read(user, viewers)),
            }
        }
        read.extend(try_join_all(rest).await?);
        Ok(read)
    }

    pub async fn summary(&self, shard: &KeyPrefix) -> Result<ShardSummary> {
        self.shards.run(shard, &()).await
    }
}

/// Those of the viewers that were asked about who may not see the user.
fn hidden_from(user: &UserId, asked: &[&UserId], stored: &StoredUser) -> impl Iterator<Item = UserId> {
    let answers = asked.iter().zip(stored.is_visible.iter().flatten());
    answers.filter(move |&(&viewer, is_visible)| !is_visible && viewer != user).map(|(&viewer, _)| viewer.clone())
}
