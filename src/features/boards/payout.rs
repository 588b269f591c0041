//! Pays the ranks of a period that has ended.

use super::{
    board::Board,
    read::MAX_LIMIT,
    scripts::{PAGE, Page, ReadPage, SelectedPeriod},
};
use crate::{features::rewards::Rewards, protocol::Result};

/// Safe to repeat: each user is paid once for a period.
pub async fn pay(board: &Board, rewards: &Rewards, period: &str, ended_ms: u64) -> Result<()> {
    let (tiers, within) = (&board.settings.rewards, &SelectedPeriod { period: period.into(), named: false });
    let reward_of = |rank: u64| Some(&tiers.iter().find(|tier| rank <= tier.top)?.reward);
    let (mut after, mut has_more) = (None, !tiers.is_empty());
    while has_more {
        let request = ReadPage { within, guild: None, count: MAX_LIMIT, after: after.map(Into::into), around: None };
        let Page { rows, .. } = board.run(&PAGE, request).await?;
        let ranks: Vec<_> = rows.iter().filter_map(|row| Some((&row.user, reward_of(row.rank)?))).collect();
        if !ranks.is_empty() {
            rewards.pay_ranks(&board.name, period, ended_ms, &ranks).await?;
        }
        (after, has_more) = (rows.last().map(|row| row.sort_key()), ranks.len() == MAX_LIMIT);
    }
    Ok(())
}
