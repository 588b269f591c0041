//! The results that wait in players' shards. `lua/player_results/lib/waiting.lua` has the layout.

use std::sync::Arc;

use futures::{
    StreamExt, TryStreamExt,
    future::{join_all, try_join_all},
    stream,
};

use super::scripts::{
    ADD, Add, ERASE, ERASE_RATINGS, EraseFrom, EraseRatings, NEXT_RECIPIENTS, NOTE_RECIPIENTS, NextRecipients,
    NoteRecipients, READ, Read, StoredResult, Unread, WAS_ERASED, WasErased,
};
use crate::{
    personal_data::needle,
    protocol::{Result, UserId},
    redis::{AsJson, Batcher, Each, KeyPrefix, Redis},
};

/// Players' requests wait behind all the steps of a search that are under way.
const SHARDS_AT_ONCE: usize = 4;

pub struct Store {
    redis: Arc<Redis>,
    node: String,
    adds: Batcher<Add<'static>, bool>,
    reads: Batcher<Read<'static>, Unread>,
    erasures: Batcher<EraseFrom<'static>, ()>,
    erasure_checks: Batcher<WasErased<'static>, bool>,
}

impl Store {
    pub fn new(redis: &Arc<Redis>, node: &str) -> Self {
        Self {
            redis: redis.clone(),
            node: node.into(),
            adds: Batcher::new(redis, &ADD),
            reads: Batcher::new(redis, &READ),
            erasures: Batcher::new(redis, &ERASE),
            erasure_checks: Batcher::new(redis, &WAS_ERASED),
        }
    }

    /// Gives back the players who are gone, or have linked an account.
    pub async fn add(&self, mut result: StoredResult, players: &[UserId]) -> Result<Vec<UserId>> {
        if self.find_erased_author(&result, players).await?.is_some() {
            (result.by, result.result) = (None, None);
        }
        for erased in self.find_erased_rated(&result).await? {
            result.ratings.iter_mut().for_each(|ratings| ratings.retain(|user, _| *user != erased));
        }
        // Every call is awaited, so that one shard's outage does not keep the result from the other players.
        let adds: Vec<_> = players.iter().map(|user| self.add_one(&result, user)).collect();
        let were_added = join_all(adds).await;
        // An erasure that ran meanwhile may have looked for the copies before they were there.
        if let Some(author) = self.find_erased_author(&result, players).await? {
            self.erase_from_each(players, author).await?;
        }
        for erased in self.find_erased_rated(&result).await? {
            self.erase_from_each(players, &erased).await?;
        }
        let were_added = were_added.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(players.iter().zip(were_added).filter(|(_, was_added)| !was_added).map(|(user, _)| user.clone()).collect())
    }

    /// First removes the results whose [`StoredResult::receipt`] is in `confirmed`.
    pub async fn read(&self, user: &UserId, confirmed: &str) -> Result<Unread> {
        self.reads.run(&self.redis.shard(user), &Read { user, node: &self.node, confirmed }).await
    }

    /// Removes the user's results, and their words and ratings in those of other players.
    pub async fn erase(&self, user: &UserId) -> Result<()> {
        let mut players = vec![user.clone()];
        while !players.is_empty() {
            self.erase_from_each(&players, user).await?;
            let request = NextRecipients { host: user, done: Each(&players) };
            players = NEXT_RECIPIENTS.run(&self.redis, &self.redis.shard(user), &request).await?;
        }
        // A list of each player's recipients would grow with the square of a match's size, so this searches.
        let searches: Vec<_> = self.redis.shards().map(|shard| self.erase_ratings_in(shard, user)).collect();
        stream::iter(searches).buffer_unordered(SHARDS_AT_ONCE).try_collect().await
    }

    async fn erase_ratings_in(&self, shard: KeyPrefix, erased: &UserId) -> Result<()> {
        let mut request = EraseRatings { erased, needle: &needle(erased), cursor: 0 };
        loop {
            request.cursor = ERASE_RATINGS.run(&self.redis, &shard, &request).await?;
            if request.cursor == 0 {
                return Ok(());
            }
        }
    }

    /// Those whose rating the result has, and who have been erased since its match began.
    async fn find_erased_rated(&self, result: &StoredResult) -> Result<Vec<UserId>> {
        let users: Vec<_> = result.ratings.iter().flatten().map(|(user, _)| user).collect();
        let checks: Vec<_> = users.iter().map(|user| self.was_erased(user, result.started)).collect();
        let were_erased = try_join_all(checks).await?;
        Ok(users
            .into_iter()
            .zip(were_erased)
            .filter(|(_, was_erased)| *was_erased)
            .map(|(user, _)| user.clone())
            .collect())
    }

    async fn was_erased(&self, user: &UserId, started: Option<u64>) -> Result<bool> {
        self.erasure_checks.run(&self.redis.shard(user), &WasErased { user, started }).await
    }

    /// The host who wrote the result, if they have been erased. Otherwise it notes who gets their words.
    async fn find_erased_author<'a>(&self, result: &'a StoredResult, players: &[UserId]) -> Result<Option<&'a UserId>> {
        let Some(host) = &result.by else { return Ok(None) };
        let request = NoteRecipients { host, started: result.started, players: Each(players) };
        let is_noted = NOTE_RECIPIENTS.run(&self.redis, &self.redis.shard(host), &request).await?;
        Ok((!is_noted).then_some(host))
    }

    async fn erase_from_each(&self, players: &[UserId], erased: &UserId) -> Result<()> {
        let erasures: Vec<_> = players.iter().map(|player| self.erase_from(player, erased)).collect();
        try_join_all(erasures).await.map(drop)
    }

    async fn add_one(&self, result: &StoredResult, user: &UserId) -> Result<bool> {
        let request = Add { user, match_id: &result.match_id, started: result.started, result: AsJson(result) };
        self.adds.run(&self.redis.shard(user), &request).await
    }

    async fn erase_from(&self, player: &UserId, erased: &UserId) -> Result<()> {
        self.erasures.run(&self.redis.shard(player), &EraseFrom { player, erased }).await
    }
}
