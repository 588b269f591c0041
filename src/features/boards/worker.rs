//! The end of a period. Scores go to the new period by the clock alone. A job then pays the old period's ranks,
//! sends its final standings to the webhook, and deletes the periods that are too old to keep.

use std::time::Duration;

use futures::future::{join_all, try_join_all};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout};

use super::{
    bans,
    board::{Board, Services},
    board_set::LiveBoards,
    payout,
    read::MAX_LIMIT,
    scripts::{ROLL_OVER, RollOverStep, RolledOver, board_tag},
    types::FinalStandings,
};
use crate::{
    config::Period,
    context::Context,
    features::rewards::Rewards,
    jobs::{Job, Outcome, ScheduledJobs},
    protocol::Result,
    recorder::add_partitions,
    runtime::retry_forever,
    webhooks::{Event, EventData, EventType, Storage, Webhooks},
};

pub const BOARD_ENDED: EventType =
    EventType { name: "board.ended", storage: Storage::Job, is_result: true, expiry: None };

/// How soon a job that Redis has lost is scheduled again.
const SCHEDULE_INTERVAL: Duration = Duration::from_secs(4);
/// The job runs at least this often, in case the node that ran it last had older settings and a later end.
const LONGEST_DELAY_MS: u64 = 60_000;
/// A run stops reporting a pattern's boards after this long, and the next goes on. If it outlasted its lease, every
/// other node would take the job too, and send the same events.
const LONGEST_REPORTING: Duration = Duration::from_secs(1);
/// How soon it goes on when the webhook's backlog is too long.
const BACKLOG_DELAY_MS: u64 = 1000;

/// Reports and deletes the past periods of the board or pattern with this name. It runs again when each period ends.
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

/// Makes the boards ready for use after each change of the settings, and makes sure for ever that each board that has
/// periods has its job.
pub async fn keep_scheduled(context: &Context, live: &LiveBoards, jobs: &ScheduledJobs) {
    let mut changes = live.game.changes();
    loop {
        changes.mark_unchanged();
        let boards = live.get().await;
        if boards.tables().next().is_some() {
            let tags = Vec::from_iter(boards.tables().map(|board| board_tag(&board.name)));
            // If this fails, the register brings the same about, a moment later.
            record_partitions(context, &tags).await.ok();
            // A board that gets no new score may still hold some from before there was a register.
            retry_forever(|| boards.register.keep_registered()).await;
        }
        let periodic: Vec<_> = boards.tables().filter(|board| board.settings.period.is_some()).collect();
        let mut is_first = true;
        loop {
            let calls: Vec<_> = periodic.iter().map(|board| schedule(board, jobs, is_first)).collect();
            is_first &= join_all(calls).await.iter().any(Result::is_err);
            if timeout(SCHEDULE_INTERVAL, changes.changed()).await.is_ok() {
                break;
            }
        }
    }
}

/// A board's scripts wait until the recorder knows its partition, which it does from the start only for the file's.
async fn record_partitions(context: &Context, tags: &[String]) -> Result<()> {
    let in_file = Vec::from_iter(context.config.game.boards.keys().map(|name| board_tag(name)));
    if tags.iter().all(|tag| in_file.contains(tag)) {
        return Ok(());
    }
    let mut transaction = context.database()?.begin().await?;
    add_partitions(&mut transaction, tags).await?;
    transaction.commit().await?;
    context.redis.partitions.wanted.notify_one();
    Ok(())
}

pub async fn apply_earlier_bans(live: &LiveBoards, services: &Services) {
    live.game.until(|game| !game.boards.is_empty()).await;
    retry_forever(|| bans::apply_earlier(services)).await;
}

/// New settings may move an end into the past, so the first call under them has the job run at once.
async fn schedule(board: &Board, jobs: &ScheduledJobs, is_first: bool) -> Result<()> {
    let latest = if is_first { Some(board.services.redis.now_ms()) } else { board.current_period()?.ends };
    jobs.add_or_advance(&format!("board:{}", board.name), &RollOver(board.name.clone()), latest).await
}

/// It goes by the periods that the board holds, so none is missed while no node runs.
pub async fn roll_over(board: &Board, webhooks: &Webhooks, rewards: &Rewards) -> Result<Outcome> {
    let (mut reported, mut through) = (None::<String>, None::<String>);
    let began = Instant::now();
    loop {
        let past_periods = board.settings.past_periods;
        let request = RollOverStep { past_periods, reported: reported.as_deref(), through: through.as_deref() };
        let (current, step) = board.run_in_current(&ROLL_OVER, request).await?;
        if through.is_some() && began.elapsed() > LONGEST_REPORTING {
            return Ok(Outcome::again_in(0));
        }
        (reported, through) = match step {
            RolledOver::Report { id, starts, boards } => {
                // The calendar knows nothing of a period that began under other settings.
                let planned = Some(board.period_at(starts)?).filter(|period| period.id == id);
                let ends = planned.and_then(|period| period.ends).unwrap_or(u64::MAX).min(current.starts);
                let period = Period { id: id.clone(), starts, ends: Some(ends) };
                if board.is_pattern() {
                    if !boards.is_empty() && webhooks.is_half_full(&board.name).await? {
                        return Ok(Outcome::again_in(BACKLOG_DELAY_MS));
                    }
                    (Some(id), report_boards(board, boards, &period, ends, webhooks).await?)
                } else {
                    payout::pay(board, rewards, &id, ends).await?;
                    webhooks.send(&Event::new(BOARD_ENDED.name, ends, &final_standings(board, period).await?)?).await?;
                    (Some(id), None)
                }
            }
            RolledOver::Deleted => (None, None),
            RolledOver::Finished => {
                let left_ms = current.ends.map_or(u64::MAX, |ends| ends.saturating_sub(board.services.redis.now_ms()));
                return Ok(Outcome::again_in(left_ms.min(LONGEST_DELAY_MS)));
            }
        };
    }
}

/// Sends the final standings of some of a pattern's boards. Gives the last, or None if the period needs no more.
async fn report_boards(
    pattern: &Board,
    mut names: Vec<String>,
    period: &Period,
    ends: u64,
    webhooks: &Webhooks,
) -> Result<Option<String>> {
    if webhooks.check_receiver().is_err() {
        return Ok(None);
    }
    let boards = Vec::from_iter(names.iter().map(|name| pattern.board_named(name)));
    let standings = try_join_all(Vec::from_iter(boards.iter().map(|board| final_standings(board, period.clone()))));
    let mut events = Vec::new();
    // A board may have only banned players' scores.
    for standings in standings.await?.into_iter().filter(|standings| standings.total > 0) {
        events.push(Event::new(BOARD_ENDED.name, ends, &standings)?);
    }
    try_join_all(Vec::from_iter(events.iter().map(|event| webhooks.send(event)))).await?;
    Ok(names.pop())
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
