//! Boards that follow a rating, and take no other scores.

use futures::future::try_join_all;

use super::{
    board::{Board, BoardSet},
    scripts::{NewScore, OnOverflow, REMOVE, Remove},
};
use crate::protocol::{Empty, Result, UserId};

pub struct RatingScore<'a> {
    pub user: &'a UserId,
    pub score: u32,
    /// When the rating took this value. A board ignores a score from before its period, or before one that it has.
    pub as_of: u64,
}

pub fn following<'a>(boards: &'a BoardSet, rating: &str) -> Vec<&'a Board> {
    boards.iter().map(|board| &**board).filter(|board| board.settings.rating.as_deref() == Some(rating)).collect()
}

impl Board {
    /// No user may come twice.
    pub async fn post_ratings(&self, scores: &[RatingScore<'_>]) -> Result<()> {
        if scores.is_empty() {
            return Ok(());
        }
        let named: Vec<_> = scores.iter().map(|score| self.with_name(score)).collect();
        self.store_prepared(&try_join_all(named).await?, OnOverflow::Skip, None).await.map(drop)
    }

    pub async fn remove_rating(&self, user: &UserId) -> Result<()> {
        self.run(&REMOVE, Remove { user, within: None, nonce: None }).await.map(|Empty {}| ())
    }

    async fn with_name(&self, given: &RatingScore<'_>) -> Result<NewScore<'static>> {
        let (user, name) = (given.user.clone(), self.known_name(given.user).await?);
        let (own_guild, as_of) = (self.own_guild(&user).await?, Some(given.as_of));
        Ok(NewScore { user, score: given.score.into(), name, follows: true, guild: None, own_guild, as_of })
    }
}
