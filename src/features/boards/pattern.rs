//! Lists the boards that a pattern has. `lua/boards/lib/pattern.lua` has their layout.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    board::Board,
    scripts::{BoardScript, SelectedPeriod},
};
use crate::{
    protocol::{Paging, Result},
    redis::script,
};

static LIST_BOARDS: BoardScript<ListBoards, Listed> = script!("boards/list_boards");

/// One of a pattern's boards.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PatternBoard {
    board: String,
    /// How many users it ranks in the period.
    entries: u64,
}

/// A page of the boards of a pattern that have scores in a period, in order of name.
#[derive(Serialize, JsonSchema)]
pub struct PatternBoards {
    /// The period's id.
    period: String,
    /// How many boards all pages have together.
    total: u64,
    boards: Vec<PatternBoard>,
    /// The `cursor` for the next page. Null at the end.
    next: Option<String>,
}

#[derive(Serialize)]
struct ListBoards<'a> {
    #[serde(flatten)]
    within: &'a SelectedPeriod,
    after: &'a str,
    count: usize,
}

#[derive(Deserialize)]
struct Listed {
    total: u64,
    #[serde(default)]
    boards: Vec<PatternBoard>,
}

impl Board {
    pub async fn list_boards(&self, within: SelectedPeriod, paging: Paging) -> Result<PatternBoards> {
        let request = ListBoards { within: &within, after: paging.after(), count: paging.size() + 1 };
        let Listed { total, boards } = self.run(&LIST_BOARDS, request).await?;
        let (boards, next) = paging.cut(boards, |last| last.board.clone());
        Ok(PatternBoards { period: within.period, total, boards, next })
    }
}
