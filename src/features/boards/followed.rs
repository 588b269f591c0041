//! Boards that follow a rating, and take no other scores.

use futures::future::try_join_all;

use super::{
    board::Board,
    board_set::BoardSet,
    scripts::{ERASE, FromCursor, NewScore, OfUser, OnOverflow},
};
use crate::protocol::{Result, UserId};

pub struct RatingScore<'a> {
    pub user: &'a UserId,
    pub score: u32,
    /// When the rating took this value. A board ignores a score from before its period, or before one that it has.
    pub as_of: u64,
}

pub fn following<'a>(boards: &'a BoardSet, rating: &str) -> Vec<&'a Board> {
    boards.tables().map(|board| &**board).filter(|board| board.settings.rating.as_deref() == Some(rating)).collect()
}

impl Board {
    /// No user may come twice.
    pub async fn post_ratings(&self, scores: &[RatingScore<'_>]) -> Result<()> {
        if scores.is_empty() {
            return Ok(());
        }
        let named: Vec<_> = scores.iter().map(|score| self.with_name(score)).collect();
        self.store_prepared(&try_join_all(named).await?, OnOverflow::Skip, None, None).await.map(drop)
    }

    pub async fn remove_rating(&self, user: &UserId) -> Result<()> {
        self.run(&ERASE, FromCursor { cursor: None, request: OfUser { user } }).await.map(drop)
    }

    async fn with_name(&self, given: &RatingScore<'_>) -> Result<NewScore<'static>> {
        let (user, score, as_of) = (given.user, given.score.into(), Some(given.as_of));
        let (name, own_guild, ban) =
            tokio::try_join!(self.known_name(user), self.own_guild(user), self.services.sanctions.read_ban(user))?;
        Ok(NewScore { user: user.clone(), score, name, follows: true, guild: None, own_guild, as_of, ban: Some(ban) })
    }
}
