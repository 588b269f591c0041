//! The end of a period. Scores go to the new period by the clock alone. A job then pays the old period's ranks,
//! sends its final standings to the webhook, and deletes the periods that are too old to keep.

use std::time::Duration;

use futures::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::{
    board::{Board, BoardSet},
    payout,
    read::MAX_LIMIT,
    scripts::{ROLL_OVER, RollOverStep, RolledOver},
    types::FinalStandings,
};
use crate::{
    config::Period,
    features::rewards::Rewards,
    jobs::{Job, Outcome, ScheduledJobs},
    protocol::Result,
    runtime::retry_forever,
    webhooks::{Event, EventData, EventType, Storage, Webhooks},
};

pub const BOARD_ENDED: EventType =
    EventType { name: "board.ended", storage: Storage::Job, is_result: true, expiry: None };

/// How soon a job that Redis has lost is scheduled again.
const SCHEDULE_INTERVAL: Duration = Duration::from_secs(4);
/// The job runs at least this often, in case the node that ran it last had older settings and a later end.
const LONGEST_DELAY_MS: u64 = 60_000;

/// Reports and deletes the past periods of the board with this name. It runs again at the end of each period.
#[derive(Serialize, Deserialize)]
pub struct RollOver(pub String);

impl Job for RollOver {
    const KIND: &'static str = "turn";
}

impl EventData for FinalStandings {
    fn subject(&self) -> [String; 2] {
        [self.board.clone(), self.period.id.clone()]
    }
}

/// Registers the boards, and makes sure for ever that each board that has periods has its job.
pub async fn keep_scheduled(boards: &BoardSet, jobs: &ScheduledJobs) {
    if let Some(board) = boards.iter().next() {
        // A board that gets no new score may still hold some from before there was a register.
        retry_forever(|| board.register.keep_registered()).await;
    }
    let periodic: Vec<_> = boards.iter().filter(|board| board.settings.period.is_some()).collect();
    let mut is_first = true;
    while !periodic.is_empty() {
        let calls: Vec<_> = periodic.iter().map(|board| schedule(board, jobs, is_first)).collect();
        is_first &= join_all(calls).await.iter().any(Result::is_err);
        sleep(SCHEDULE_INTERVAL).await;
    }
}

/// A node that has just started may have settings that move an end into the past, so it has the job run at once.
async fn schedule(board: &Board, jobs: &ScheduledJobs, is_first: bool) -> Result<()> {
    let latest = if is_first { Some(board.redis.now_ms()) } else { board.current_period()?.ends };
    jobs.add_or_advance(&format!("board:{}", board.name), &RollOver(board.name.clone()), latest).await
}

/// It goes by the periods that the board holds, so none is missed while no node runs.
pub async fn roll_over(board: &Board, webhooks: &Webhooks, rewards: &Rewards) -> Result<Outcome> {
    let mut reported: Option<String> = None;
    loop {
        let request = RollOverStep { past_periods: board.settings.past_periods, reported: reported.as_deref() };
        let (current, step) = board.run_in_current(&ROLL_OVER, request).await?;
        reported = match step {
            RolledOver::Report { id, starts } => {
                // The calendar knows nothing of a period that began under other settings.
                let planned = Some(board.period_at(starts)?).filter(|period| period.id == id);
                let ends = planned.and_then(|period| period.ends).unwrap_or(u64::MAX).min(current.starts);
                payout::pay(board, rewards, &id, ends).await?;
                let standings = final_standings(board, Period { id: id.clone(), starts, ends: Some(ends) }).await?;
                webhooks.send(&Event::new(BOARD_ENDED.name, ends, &standings)?).await?;
                Some(id)
            }
            RolledOver::Deleted => None,
            RolledOver::Finished => {
                let left_ms = current.ends.map_or(u64::MAX, |ends| ends.saturating_sub(board.redis.now_ms()));
                return Ok(Outcome::again_in(left_ms.min(LONGEST_DELAY_MS)));
            }
        };
    }
}

async fn final_standings(board: &Board, period: Period) -> Result<FinalStandings> {
    let page = board.first_rows(&period, MAX_LIMIT).await?;
    let entries = board.entries(page.rows).await?;
    Ok(FinalStandings { board: board.name.clone(), period, total: page.total, entries })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_job_keeps_its_stored_form() {
        assert_eq!(RollOver("weekly".into()).to_json(), r#"{"turn":"weekly"}"#);
    }
}
