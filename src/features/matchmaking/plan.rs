//! Chooses matches among the entries of a queue. It does no I/O.
//!
//! Running matches get their substitutes first (`backfill`). Then each entry that is left, longest wait first, is the
//! *anchor* of an attempt at a new match (`matches`). Cheap counting rules out most attempts that would fail (`runs`),
//! and a bounded search decides the others (`search`).

mod backfill;
mod balance;
mod blocks;
mod external;
mod lane;
mod lineup;
mod matches;
mod pool;
mod runs;
mod search;
mod seating;
mod teams;
mod widening;

use std::time::Duration;

use self::{
    backfill::Backfill,
    lane::Lanes,
    pool::Pool,
    seating::{Team, best_roles},
};
pub use self::{
    blocks::Blocks,
    external::arrange,
    lineup::{Lineup, Seated},
};
use super::waiting::{Player, Vacancy, Waiting};
use crate::config::{Matcher, Queue};

#[derive(Debug)]
pub struct Plan {
    /// Backfills first, at most one for each vacancy.
    pub lineups: Vec<Lineup>,
    /// Whether another plan could find more at once.
    pub is_capped: bool,
    /// If there is no lineup, the least time until waiting alone could allow one. None if it never will.
    pub retry_in: Option<Duration>,
}

/// `pool` has the longest wait first. The plan ends once it holds `most_players`.
pub fn plan(
    queue: &Queue,
    pool: &[&Waiting],
    vacancies: &[&Vacancy],
    blocks: &Blocks,
    now_ms: u64,
    most_players: usize,
) -> Plan {
    let (mut pool, mut lanes) = (Pool::new(queue, pool, blocks, now_ms), Lanes::default());
    let Backfill { mut lineups, mut retry_ms, is_cut_short, .. } = backfill::fill(&mut pool, vacancies, most_players);
    let mut is_complete = true;
    if queue.matcher == Matcher::Builtin {
        is_complete = matches::make(&mut pool, &mut lanes, most_players, &mut lineups);
        if lineups.is_empty() {
            let next_match = if is_complete { widening::time_to_next_match(&pool, &mut lanes) } else { Some(0) };
            retry_ms = retry_ms.into_iter().chain(next_match).min();
        }
    }
    Plan {
        is_capped: !lineups.is_empty() && (pool.players_taken >= most_players || !is_complete || is_cut_short),
        retry_in: retry_ms.filter(|_| lineups.is_empty()).map(Duration::from_millis),
        lineups,
    }
}

/// Whether one team has a role for each of the players.
pub fn roles_fit(queue: &Queue, players: &[Player]) -> bool {
    queue.roles.is_empty() || best_roles(Team::of(queue, players.len()).seats, players).is_some()
}

#[cfg(test)]
mod tests;
