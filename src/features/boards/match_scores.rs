//! The scores in a match's result, which may go to several boards.

use std::collections::{BTreeMap, HashSet};

use futures::future::try_join_all;

use super::{
    board::Board,
    board_set::BoardSet,
    scripts::OnOverflow,
    types::{MatchScore, Submission},
};
use crate::{
    config::Keep,
    protocol::{Error, Result},
    redis::IdempotencyKey,
};

/// A room's largest capacity.
const MOST_PER_BOARD: usize = 100;
const MOST_BOARDS: usize = 100;

/// What to do with scores for a board that this node's settings lack.
#[derive(Clone, Copy)]
pub enum UnknownBoard {
    Fail,
    Skip,
}

pub async fn check(boards: &BoardSet, scores: &[MatchScore], nonce: &IdempotencyKey) -> Result<()> {
    let (by_board, mut checks) = (by_board(scores), Vec::new());
    if by_board.len() > MOST_BOARDS {
        return Err(Error::invalid_field("scores", format!("scores: for at most {MOST_BOARDS} boards")));
    }
    for (name, scores) in &by_board {
        let board = boards.get(name)?;
        board.check_follows_no_rating()?;
        if scores.len() > MOST_PER_BOARD {
            return Err(Error::invalid_field("scores", format!("scores: at most {MOST_PER_BOARD} for one board")));
        } else if scores.iter().map(|score| &score.user).collect::<HashSet<_>>().len() < scores.len() {
            return Err(Error::invalid_field("scores", format!("scores: a user comes twice for the board {name}")));
        } else if board.settings.keep() == Keep::Sum {
            checks.push(async move { board.store(scores, OnOverflow::CheckOnly, Some(nonce)).await });
        }
    }
    try_join_all(checks).await.map(drop)
}

pub async fn post(
    boards: &BoardSet,
    scores: &[MatchScore],
    nonce: &IdempotencyKey,
    unknown: UnknownBoard,
) -> Result<()> {
    let (by_board, mut posts) = (by_board(scores), Vec::new());
    for (name, scores) in &by_board {
        match (boards.get(name), unknown) {
            (Err(_), UnknownBoard::Skip) => {
                tracing::error!(board = name, "a match's scores left out: the settings no longer have their board");
            }
            (board, _) => posts.push(async move { post_to(&*board.map_err(Error::internal)?, scores, nonce).await }),
        }
    }
    try_join_all(posts).await.map(drop)
}

async fn post_to(board: &Board, scores: &[Submission], nonce: &IdempotencyKey) -> Result<()> {
    let (_, stored) = board.store(scores, OnOverflow::Skip, Some(nonce)).await?;
    for user in stored.skipped {
        tracing::error!(board = board.name, %user, "a match's score left out: the sum is too large to rank exactly");
    }
    Ok(())
}

fn by_board(scores: &[MatchScore]) -> BTreeMap<&str, Vec<Submission>> {
    let mut boards = BTreeMap::<_, Vec<_>>::new();
    for MatchScore { board, user, score, name, guild } in scores {
        let (user, name, guild) = (user.clone(), name.clone(), guild.clone());
        boards.entry(&**board).or_default().push(Submission { user, score: *score, name, guild, nonce: None });
    }
    boards
}
