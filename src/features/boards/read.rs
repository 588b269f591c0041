//! Reads of a board: its top, the entries around a user, a ranking among some users, and counts.

use futures::future::try_join_all;

use super::{
    board::Board,
    score::SortKey,
    scripts::{COUNT, Count, PAGE, Page, READ_USERS, ReadPage, ReadUsers, Rows, SelectedPeriod},
    types::{BoardNeighbours, BoardPage, Range, ScoreCount},
};
use crate::{
    config::Period,
    protocol::{Error, GuildLabel, Result, UserId},
};

pub const DEFAULT_LIMIT: usize = 20;
/// `lua/boards/lib/board.lua` announces changes down to this position.
pub const MAX_LIMIT: usize = 100;
const USERS_PER_CALL: usize = 200;

/// Which page of a ranking to give.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slice {
    pub after: Option<SortKey>,
    pub count: usize,
}

impl Board {
    pub async fn first_rows(&self, period: &Period, count: usize) -> Result<Page> {
        let within = &SelectedPeriod { period: period.id.clone(), named: false };
        self.run(&PAGE, ReadPage { within, guild: None, count, after: None, around: None }).await
    }

    pub async fn page(&self, within: SelectedPeriod, guild: Option<&GuildLabel>, slice: Slice) -> Result<BoardPage> {
        let request =
            ReadPage { within: &within, guild, count: slice.count, after: slice.after.map(Into::into), around: None };
        let Page { total, rows, has_more, .. } = self.run(&PAGE, request).await?;
        let next = rows.last().filter(|_| has_more).map(|last| last.sort_key().to_string());
        Ok(BoardPage { period: within.period, total, entries: self.entries(rows).await?, next })
    }

    pub async fn around(
        &self,
        within: SelectedPeriod,
        guild: Option<&GuildLabel>,
        user: &UserId,
        count: usize,
    ) -> Result<BoardNeighbours> {
        let request = ReadPage { within: &within, guild, count, after: None, around: Some(user) };
        let Page { total, rows, rank, .. } = self.run(&PAGE, request).await?;
        Ok(BoardNeighbours { period: within.period, total, rank, entries: self.entries(rows).await? })
    }

    pub async fn count(&self, within: SelectedPeriod, guild: Option<GuildLabel>, range: Range) -> Result<ScoreCount> {
        let Range { min, max } = range;
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            return Err(Error::invalid_field("min", "min: must not exceed max"));
        }
        let count = self.run(&COUNT, Count { within: &within, guild, min, max }).await?.count;
        Ok(ScoreCount { period: within.period, count })
    }

    /// Ranks these users among themselves.
    pub async fn page_among(&self, within: SelectedPeriod, users: &[UserId], slice: Slice) -> Result<BoardPage> {
        let read = |users| self.run(&READ_USERS, ReadUsers { within: &within, users });
        let reads: Vec<_> = users.chunks(USERS_PER_CALL).map(read).collect();
        let mut rows: Vec<_> = try_join_all(reads).await?.into_iter().flat_map(|Rows { rows }| rows).collect();

        let compare = |a: SortKey, b: SortKey| if self.is_descending() { b.cmp(&a) } else { a.cmp(&b) };
        rows.sort_by(|a, b| compare(a.sort_key(), b.sort_key()));
        let mut above = None;
        for (row, position) in rows.iter_mut().zip(1..) {
            let tied = above.filter(|&(score, _)| self.shares_ranks() && score == row.score);
            row.rank = tied.map_or(position, |(_, rank)| rank);
            (row.position, above) = (self.shares_ranks().then_some(position), Some((row.score, row.rank)));
        }
        let total = rows.len() as u64;
        rows.retain(|row| slice.after.is_none_or(|after| compare(row.sort_key(), after).is_gt()));
        let has_more = rows.len() > slice.count;
        rows.truncate(slice.count);
        let next = rows.last().filter(|_| has_more).map(|last| last.sort_key().to_string());
        Ok(BoardPage { period: within.period, total, entries: self.entries(rows).await?, next })
    }
}
