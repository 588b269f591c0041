//! Stores scores.

use futures::future::try_join_all;

use super::{
    board::Board,
    score::Score,
    scripts::{NewScore, OnOverflow, SUBMIT, Stored, Submit},
    types::{Submission, Submitted},
};
use crate::{
    config::{DAY_MS, Period, Submitters},
    features::accounts::mark_guest_as_owner,
    protocol::{Code, ErrorReason, Result, User, UserId},
    redis::IdempotencyKey,
};

impl Board {
    /// The submission's own nonce counts before `key`.
    pub async fn submit(&self, submission: Submission, key: Option<IdempotencyKey>) -> Result<Submitted> {
        self.check_follows_no_rating()?;
        let nonce =
            submission.nonce.as_ref().map(|nonce| IdempotencyKey::new(&[&submission.user, "score", nonce], DAY_MS));
        self.store_one(submission, OnOverflow::Refuse, nonce.or(key)).await
    }

    pub fn check_follows_no_rating(&self) -> Result<()> {
        let Some(rating) = &self.settings.rating else { return Ok(()) };
        let rule = format!("board: {} follows the rating {rating}, and takes no other scores", self.name);
        Err(Code::Conflict.because(rule).reason(ErrorReason::FollowsRating))
    }

    pub fn check_open_to_players(&self) -> Result<()> {
        self.check_follows_no_rating()?;
        if self.settings.submit == Submitters::Players {
            return Ok(());
        }
        let rule = format!("board: only the backend submits scores unless boards.{}.submit is \"players\"", self.name);
        Err(Code::Forbidden.because(rule).reason(ErrorReason::BackendOnly))
    }

    /// A player chooses neither the entry's name nor its guild.
    pub async fn submit_own(&self, user: &UserId, score: Score, nonce: Option<IdempotencyKey>) -> Result<Submitted> {
        let submission = Submission { user: user.clone(), score, name: None, guild: None, nonce: None };
        self.store_one(submission, OnOverflow::RefuseAtHalf, nonce).await
    }

    async fn store_one(
        &self,
        submission: Submission,
        on_overflow: OnOverflow,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Submitted> {
        let (period, stored) = self.store(&[submission], on_overflow, nonce.as_ref()).await?;
        Ok(Submitted { period: period.id, entry: self.entries(Vec::from_iter(stored.entry)).await?.pop() })
    }

    /// There must be at least one submission, and no user may come twice.
    pub async fn store(
        &self,
        submissions: &[Submission],
        on_overflow: OnOverflow,
        nonce: Option<&IdempotencyKey>,
    ) -> Result<(Period, Stored)> {
        let scores = try_join_all(submissions.iter().map(|submission| self.prepare(submission))).await?;
        self.store_prepared(&scores, on_overflow, nonce).await
    }

    pub async fn store_prepared(
        &self,
        scores: &[NewScore<'_>],
        on_overflow: OnOverflow,
        nonce: Option<&IdempotencyKey>,
    ) -> Result<(Period, Stored)> {
        self.register.keep_registered().await?;
        let (keep, max_entries) = (self.settings.keep(), self.settings.max_entries);
        self.run_in_current(&SUBMIT, Submit { scores, keep, max_entries, on_overflow, nonce }).await
    }

    /// The entry gets a copy of the name, because a score can outlast the user's presence record.
    async fn prepare<'a>(&self, Submission { user, score, name, guild, .. }: &'a Submission) -> Result<NewScore<'a>> {
        let user = &self.links.current_id(user).await?;
        mark_guest_as_owner(&self.redis, user).await?;
        let given = name.as_ref().filter(|name| !name.is_empty());
        let name = match given {
            Some(name) => User::new(user.clone(), name).name.to_string(),
            None => self.known_name(user).await?,
        };
        let (follows, guild) = (given.is_none(), guild.as_deref());
        let own_guild = if guild.is_none() { self.own_guild(user).await? } else { None };
        Ok(NewScore { user: user.clone(), score: *score, name, follows, guild, own_guild, as_of: None })
    }

    /// Empty for a user who has never connected.
    pub async fn known_name(&self, user: &UserId) -> Result<String> {
        let presence = self.presence.read(user, None).await?;
        let is_known = presence.status().last_seen.is_some() || presence.user.name != User::new(user.clone(), "").name;
        Ok(if is_known { presence.user.name.to_string() } else { String::new() })
    }
}
