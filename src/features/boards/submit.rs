//! Stores scores.

use futures::future::try_join_all;

use super::{
    board::Board,
    score::Score,
    scripts::{NewScore, OnOverflow, PlayerLimits, SUBMIT, Stored, Submit},
    types::{Submission, Submitted},
};
use crate::{
    config::{self, DAY_MS, Period, Submitters, board_table},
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
        self.submitted(self.store(&[submission], OnOverflow::Refuse, nonce.or(key).as_ref()).await?).await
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
        let table = board_table(&self.name);
        let rule = format!("board: only the backend submits scores unless boards.{table}.submit is \"players\"");
        Err(Code::Forbidden.because(rule).reason(ErrorReason::BackendOnly))
    }

    /// A player chooses neither the entry's name nor its guild.
    pub async fn submit_own(&self, user: &UserId, score: Score, nonce: Option<IdempotencyKey>) -> Result<Submitted> {
        let submission = Submission { user: user.clone(), score, name: None, guild: None, nonce: None };
        let config::Board { max_boards: boards, max_boards_per_player: per_player, .. } = *self.settings;
        let limits = self.is_of_pattern.then_some(PlayerLimits { boards, per_player });
        let scores = [self.prepare(&submission, false).await?];
        self.submitted(self.store_prepared(&scores, OnOverflow::RefuseAtHalf, limits, nonce.as_ref()).await?).await
    }

    async fn submitted(&self, (period, stored): (Period, Stored)) -> Result<Submitted> {
        Ok(Submitted { period: period.id, entry: self.entries(Vec::from_iter(stored.entry)).await?.pop() })
    }

    /// There must be at least one submission, and no user may come twice.
    pub async fn store(
        &self,
        submissions: &[Submission],
        on_overflow: OnOverflow,
        nonce: Option<&IdempotencyKey>,
    ) -> Result<(Period, Stored)> {
        let scores = try_join_all(submissions.iter().map(|submission| self.prepare(submission, true))).await?;
        self.store_prepared(&scores, on_overflow, None, nonce).await
    }

    pub async fn store_prepared(
        &self,
        scores: &[NewScore<'_>],
        on_overflow: OnOverflow,
        limits: Option<PlayerLimits>,
        nonce: Option<&IdempotencyKey>,
    ) -> Result<(Period, Stored)> {
        self.register.keep_registered().await?;
        let (keep, max_entries) = (self.settings.keep(), self.settings.max_entries);
        let nonce = nonce.map(|nonce| self.own_nonce(nonce));
        self.run_in_current(&SUBMIT, Submit { scores, keep, max_entries, on_overflow, limits, nonce: nonce.as_ref() })
            .await
    }

    /// The entry gets a copy of the name, because a score can outlast the user's presence record.
    async fn prepare<'a>(&self, submission: &'a Submission, may_be_banned: bool) -> Result<NewScore<'a>> {
        let (Submission { user, score, name, guild, .. }, services) = (submission, &*self.services);
        let user = &services.links.current_id(user).await?;
        mark_guest_as_owner(&services.redis, user).await?;
        let (given, guild) = (name.as_ref().filter(|name| !name.is_empty()), guild.as_deref());
        let name = async {
            match given {
                Some(name) => Ok(User::new(user.clone(), name).name.to_string()),
                None => self.known_name(user).await,
            }
        };
        let own_guild = async { if guild.is_none() { self.own_guild(user).await } else { Ok(None) } };
        let ban = async { if may_be_banned { services.sanctions.read_ban(user).await.map(Some) } else { Ok(None) } };
        let (name, own_guild, ban) = tokio::try_join!(name, own_guild, ban)?;
        let follows = given.is_none();
        Ok(NewScore { user: user.clone(), score: *score, name, follows, guild, own_guild, as_of: None, ban })
    }

    /// Empty for a user who has never connected.
    pub async fn known_name(&self, user: &UserId) -> Result<String> {
        let presence = self.services.presence.read(user, None).await?;
        let is_known = presence.status().last_seen.is_some() || presence.user.name != User::new(user.clone(), "").name;
        Ok(if is_known { presence.user.name.to_string() } else { String::new() })
    }
}
