//! Rates a match. The changes are worked out once and stored with the match's result, so that any node can finish
//! applying them. Each is added to whatever its player has by then.

use std::collections::BTreeMap;

use futures::future::{join_all, try_join_all};
use serde::{Deserialize, Serialize};

use super::{
    model::{Model, Player},
    service::{Change, Ratings},
    standing::{Standing, whole},
    types::RatingChange,
};
use crate::{
    config::DAY_MS,
    protocol::{Code, RatingName, Result, UserId},
    redis::IdempotencyKey,
};

/// For how long a match's changes may be applied. After that a nonce may be gone, and they could count twice.
const APPLY_WITHIN_MS: u64 = DAY_MS;
const NONCE_TTL_MS: u64 = APPLY_WITHIN_MS + 3_600_000;
/// During a deploy, some nodes may lack a rating. For this long they leave its matches to the others.
const DEPLOY_MS: u64 = 10 * 60_000;

pub struct Participant {
    pub user: UserId,
    /// Teammates have the same side and place.
    pub side: usize,
    /// The lowest wins, and equal places draw.
    pub place: u64,
    pub is_deserter: bool,
    pub is_substitute: bool,
}

/// What a match does to its players' ratings. Its JSON is part of the stored format.
#[derive(Clone, Serialize, Deserialize)]
pub struct RatedMatch {
    pub rating: RatingName,
    rated_at: u64,
    /// By the ids on the match's roster.
    moves: BTreeMap<UserId, Move>,
}

/// In thousandths.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Move {
    before: i64,
    after: i64,
    deviation_change: i64,
}

impl RatedMatch {
    pub fn shown(&self) -> BTreeMap<UserId, RatingChange> {
        let shown = |moved: &Move| RatingChange { before: whole(moved.before), after: whole(moved.after) };
        self.moves.iter().map(|(user, moved)| (user.clone(), shown(moved))).collect()
    }
}

impl Move {
    fn between(before: Standing, after: Standing) -> Self {
        let deviation_change = after.deviation_milli - before.deviation_milli;
        Self { before: before.value_milli, after: after.value_milli, deviation_change }
    }

    fn added_to(self, mut standing: Standing, model: &Model) -> Standing {
        standing.value_milli += self.after - self.before;
        standing.deviation_milli += self.deviation_change;
        standing.matches += 1;
        standing.with(model.bounded(standing.skill()))
    }
}

impl Ratings {
    /// Writes nothing. None if the match had only one side, or if the rating has left the settings since it began.
    pub async fn rate(&self, rating: &RatingName, participants: &[Participant]) -> Result<Option<RatedMatch>> {
        let Some(model) = self.models.get(rating) else {
            tracing::warn!(%rating, "a match is not rated: the settings no longer have its rating");
            return Ok(None);
        };
        let owners: Vec<_> = participants.iter().map(|one| self.links.current_id(&one.user)).collect();
        let standings = self.standings(rating, &try_join_all(owners).await?).await?;
        let mut players = Vec::new();
        for (&Participant { side, place, is_deserter, is_substitute, .. }, before) in
            participants.iter().zip(&standings)
        {
            players.push(Player { skill: before.skill(), side, place, is_deserter, is_substitute });
        }
        let Some(skills) = model.rate(&players) else { return Ok(None) };
        let moves = standings.into_iter().zip(skills).map(|(before, skill)| Move::between(before, before.with(skill)));
        let moves = participants.iter().map(|one| one.user.clone()).zip(moves).collect();
        Ok(Some(RatedMatch { rating: rating.clone(), rated_at: self.context.redis.now_ms(), moves }))
    }

    /// Moves each player's rating once, however often it is called. `started` is when the match began.
    /// False if the changes have to be dropped.
    pub async fn apply(&self, match_id: &str, started: Option<u64>, rated: &RatedMatch) -> Result<bool> {
        let (rating, age_ms) = (&rated.rating, self.context.redis.now_ms().saturating_sub(rated.rated_at));
        let Some(model) = self.models.get(rating).filter(|_| age_ms < APPLY_WITHIN_MS) else {
            if age_ms < DEPLOY_MS {
                return Err(Code::Unavailable.because(format!("this node has no rating named {rating}; try again")));
            }
            tracing::error!(%rating, match_id, "a match's changes left out: it is too old, or its rating is gone");
            return Ok(false);
        };
        let mut moves = Vec::new();
        for (user, moved) in &rated.moves {
            let nonce = Some(IdempotencyKey::new(&["rating", match_id, user], NONCE_TTL_MS));
            moves.push(self.apply_one(
                Change { rating, user, started: Some(started.unwrap_or(0)), nonce },
                *moved,
                model,
            ));
        }
        // Every call is awaited, so that one shard's outage does not hold up the other players' ratings.
        let mut owners = join_all(moves).await.into_iter().collect::<Result<Vec<_>>>()?;
        // A guest may have linked an account that played in the same match.
        owners.sort();
        owners.dedup();
        self.show_on_boards(rating, &owners).await.map(|()| true)
    }

    /// Gives the user whose rating it was: for a guest who has linked an account, the account.
    async fn apply_one(&self, change: Change<'_>, moved: Move, model: &Model) -> Result<UserId> {
        let redis = &self.context.redis;
        let owner = self.links.id_for_write(change.user, &change.nonce, &redis.shard(change.user)).await?;
        let replaced = |stored| Some(moved.added_to(Standing::at(model, stored, redis.now_ms()), model));
        if self.change(Change { user: &owner, ..change }, replaced).await? {
            self.context.metrics.rating_changes.inc();
        }
        Ok(owner)
    }
}
