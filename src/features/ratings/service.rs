//! [`Ratings`] itself: reading ratings, changing one, and keeping the boards that follow them up to date.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::try_join_all;

use super::{
    model::{Model, Skill},
    scripts::{READ, REPLACE, Replace, Replaced},
    standing::{Standing, model_of},
    types::{NewRating, OfRating, PlayerRating, PlayerRatings},
};
use crate::{
    config::Rating,
    context::Context,
    features::{
        accounts::Links,
        boards::{Boards, RatingScore},
    },
    protocol::{Code, Error, ErrorReason, Lookup, RatingName, Result, UserId, input::Int},
    redis::{AsJson, Batcher, IdempotencyKey},
};

/// Each failed attempt means that another change of the same rating has succeeded.
const ATTEMPTS: usize = 20;

pub struct Ratings {
    pub(super) context: Context,
    pub(super) models: BTreeMap<RatingName, Model>,
    pub(super) links: Links,
    boards: Arc<Boards>,
    reads: Batcher<UserId, BTreeMap<String, AsJson<Standing>>>,
}

/// Which rating changes, and what keeps the change from being made.
pub(super) struct Change<'a> {
    pub rating: &'a str,
    pub user: &'a UserId,
    /// A user who has been erased since then is left alone.
    pub started: Option<u64>,
    pub nonce: Option<IdempotencyKey>,
}

impl Ratings {
    pub fn start(context: &Context, boards: &Arc<Boards>) -> anyhow::Result<Arc<Self>> {
        let mut models = BTreeMap::new();
        for (name, settings) in &context.config.ratings {
            models.insert(name.clone(), model_of(settings)?);
        }
        let (links, reads) = (Links::new(context), Batcher::new(&context.redis, &READ));
        Ok(Arc::new(Self { context: context.clone(), models, links, boards: boards.clone(), reads }))
    }

    /// The ratings of several users, as `viewer` may see them.
    pub async fn get(&self, viewer: &UserId, OfRating { rating }: OfRating, lookup: Lookup) -> Result<PlayerRatings> {
        let mut users = Vec::from_iter(lookup.users()?);
        users.retain(|user| user == viewer || !Rating::is_private(&self.context.config.ratings, &rating));
        let standings = self.standings(&rating, &users).await?;
        let shown = users.iter().zip(standings).map(|(user, standing)| (user.to_string(), standing.shown()));
        Ok(PlayerRatings { ratings: shown.collect() })
    }

    /// For the backend.
    pub async fn of_user(&self, rating: &RatingName, user: &UserId) -> Result<PlayerRating> {
        Ok(self.standings(rating, &[self.links.current_id(user).await?]).await?[0].shown())
    }

    /// Each user's rating, as they see it.
    pub async fn current(&self, rating: &RatingName, users: &[UserId]) -> Result<Vec<f64>> {
        Ok(self.standings(rating, users).await?.into_iter().map(|standing| standing.shown().rating.into()).collect())
    }

    pub async fn set(
        &self,
        rating: &RatingName,
        user: &UserId,
        given: NewRating,
        nonce: Option<IdempotencyKey>,
    ) -> Result<PlayerRating> {
        let (model, redis) = (self.model(rating)?, &self.context.redis);
        let deviation = given.deviation.map(|Int(deviation)| deviation as f64);
        let (least, most) = (model.min_deviation, model.initial.deviation);
        if deviation.is_some_and(|deviation| !(least..=most).contains(&deviation)) {
            return Err(Error::invalid_field("deviation", format!("deviation: must be from {least} to {most}")));
        }
        let owner = self.links.id_for_write(user, &nonce, &redis.shard(user)).await?;
        let replaced = |stored| {
            let old = Standing::at(model, stored, redis.now_ms());
            let skill = Skill { rating: given.rating.0 as f64, deviation: deviation.unwrap_or(old.skill().deviation) };
            Some(Standing { matches: given.matches.map_or(old.matches, |Int(matches)| matches), ..old.with(skill) })
        };
        self.change(Change { rating, user: &owner, started: None, nonce }, replaced).await?;
        self.show_on_boards(rating, &[owner]).await?;
        self.of_user(rating, user).await
    }

    fn model(&self, rating: &RatingName) -> Result<&Model> {
        let unknown = || {
            Code::NotFound
                .because(format!("rating: this game has no rating named {rating}"))
                .reason(ErrorReason::NoSuchRating)
        };
        self.models.get(rating).ok_or_else(unknown)
    }

    /// As they are now, after any absence and the ends of seasons.
    pub(super) async fn standings(&self, rating: &RatingName, users: &[UserId]) -> Result<Vec<Standing>> {
        let (model, now) = (self.model(rating)?, self.context.redis.now_ms());
        Ok(self.stored(rating, users).await?.into_iter().map(|stored| Standing::at(model, stored, now)).collect())
    }

    async fn stored(&self, rating: &str, users: &[UserId]) -> Result<Vec<Option<Standing>>> {
        let reads: Vec<_> = users.iter().map(|user| self.all_stored(user)).collect();
        Ok(try_join_all(reads).await?.into_iter().map(|mut all| all.remove(rating)).collect())
    }

    /// Includes the ratings that have left the settings.
    pub(super) async fn all_stored(&self, user: &UserId) -> Result<BTreeMap<String, Standing>> {
        let all = self.reads.run(&self.context.redis.shard(user), user).await?;
        Ok(all.into_iter().map(|(name, AsJson(standing))| (name, standing)).collect())
    }

    /// Stores what `replaced` makes of the stored standing, and says whether it did. The arithmetic is not in Lua, so
    /// this starts again if another change comes between its read and its write.
    pub(super) async fn change(
        &self,
        Change { rating, user, started, nonce }: Change<'_>,
        replaced: impl Fn(Option<Standing>) -> Option<Standing>,
    ) -> Result<bool> {
        let redis = &self.context.redis;
        for _ in 0..ATTEMPTS {
            let stored = self.all_stored(user).await?.remove(rating);
            let Some(standing) = replaced(stored) else { return Ok(false) };
            let expected = stored.map(|stored| stored.changed_at);
            let request = Replace { user, rating, expected, standing, started, nonce: &nonce };
            let outcome = REPLACE.run(redis, &redis.shard(user), &request).await?;
            if outcome != Replaced::Outdated {
                return Ok(outcome == Replaced::Stored);
            }
        }
        Err(Error::unavailable())
    }

    /// Posts what is stored now, and not what some change made of it, so a late repeat does no harm.
    pub(super) async fn show_on_boards(&self, rating: &str, users: &[UserId]) -> Result<()> {
        if !self.boards.any_follows(rating).await {
            return Ok(());
        }
        let mut scores = Vec::new();
        for (user, stored) in users.iter().zip(self.stored(rating, users).await?) {
            let score = |stored: Standing| RatingScore { user, score: stored.shown().rating, as_of: stored.changed_at };
            scores.extend(stored.map(score));
        }
        self.boards.post_ratings(rating, &scores).await?;
        // An erasure that ran meanwhile may have cleared the boards before the scores were there.
        for (user, stored) in users.iter().zip(self.stored(rating, users).await?) {
            if stored.is_none() {
                self.boards.remove_rating(rating, user).await?;
            }
        }
        Ok(())
    }
}
