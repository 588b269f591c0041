//! Finds substitutes for matches in play.

use std::collections::HashMap;

use super::{
    lineup::{Lineup, Seated},
    pool::{Choice, Pool},
    search::Task,
    seating::{Roles, Team, best_roles},
    teams,
    widening::{time_to_region, time_to_window},
};
use crate::features::matchmaking::waiting::{Vacancy, VacantTeam, thousandths};

#[derive(Default)]
pub struct Backfill {
    pub lineups: Vec<Lineup>,
    /// The milliseconds until an unfilled vacancy gains a candidate.
    pub retry_ms: Option<u64>,
    /// Whether the allowance of work ran out before every vacancy was tried.
    pub is_cut_short: bool,
    prospects: HashMap<Need, Prospects>,
}

/// Fills the oldest vacancies first.
pub fn fill(pool: &mut Pool, vacancies: &[&Vacancy], most_players: usize) -> Backfill {
    let (mut order, mut backfill) = (Vec::from_iter(vacancies.iter().copied().enumerate()), Backfill::default());
    order.sort_by_key(|(_, vacancy)| vacancy.since);
    if let Some(stop) = backfill.try_vacancies(pool, &order, 0..order.len(), most_players) {
        backfill.try_vacancies(pool, &order, pool.scatter(stop..order.len()), most_players);
        (backfill.is_cut_short, backfill.retry_ms) = (true, Some(0));
    }
    backfill
}

impl Backfill {
    /// Returns the turn at which the allowance ran out.
    fn try_vacancies(
        &mut self,
        pool: &mut Pool,
        order: &[(usize, &Vacancy)],
        turns: impl Iterator<Item = usize>,
        most_players: usize,
    ) -> Option<usize> {
        pool.renew_allowance();
        for turn in turns {
            if pool.players_taken >= most_players {
                break;
            } else if pool.allowance() == 0 {
                return Some(turn);
            }
            let (index, vacancy) = order[turn];
            let Some(need) = Need::of(pool, vacancy) else { continue };
            let prospects = self.prospects.entry(need).or_insert_with(|| need.prospects(pool));
            let (entries, time) = substitutes(pool, vacancy, prospects);
            if entries.is_empty() {
                self.retry_ms = self.retry_ms.into_iter().chain(time).min();
            } else {
                self.lineups.push(pool.take(entries, Some(index), vacancy.region));
            }
        }
        None
    }
}

/// What a vacancy asks of an entry, ratings and blocks aside. Many vacancies ask the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Need {
    partition: usize,
    region: usize,
    roles: Roles,
    largest_party: usize,
}

/// An entry that meets a need, or will once it has waited for the region.
struct Prospect {
    position: usize,
    rating: i64,
    window: i64,
    waited_ms: u64,
    region_in_ms: u64,
}

impl Need {
    /// None if nobody can meet it, as when the match began under other settings.
    fn of(pool: &Pool, vacancy: &Vacancy) -> Option<Self> {
        let regions = pool.queue.regions.len();
        let has_roles = |team: &VacantTeam| team.free_roles.len() == pool.queue.roles.len();
        if vacancy.teams.len() > pool.queue.teams.len() || !vacancy.teams.iter().all(has_roles) {
            return None;
        }
        let all = Team::merge(&vacancy.teams.iter().map(|team| seats(team, team.free)).collect::<Vec<_>>());
        Some(Self {
            partition: *pool.partition_of.get(&*vacancy.attributes)? as usize,
            region: if regions == 0 { 0 } else { vacancy.region.filter(|&region| region < regions)? },
            roles: all.seats.iter().enumerate().fold(0, |set, (role, &free)| set | Roles::from(free > 0) << role),
            largest_party: vacancy.teams.iter().map(|team| team.free).max()?,
        })
    }

    fn prospects(&self, pool: &Pool) -> Prospects {
        let prospect = |&position: &usize| {
            let entry = &pool.entries[position];
            let fits = entry.size <= self.largest_party
                && pool.roles(position, Choice::Any).all(|roles| roles & self.roles != 0);
            let region_in_ms = fits.then(|| time_to_region(pool, position, self.region))??;
            let (rating, window, waited_ms) = (entry.rating, entry.window, entry.waited_ms);
            Some(Prospect { position, rating, window, waited_ms, region_in_ms })
        };
        let by_rating: Vec<_> = pool.partitions[self.partition].by_rating.iter().filter_map(prospect).collect();
        let longest_wait_ms = by_rating.iter().map(|prospect| prospect.waited_ms).max().unwrap_or(0);
        Prospects { by_rating, longest_wait_ms }
    }
}

struct Prospects {
    by_rating: Vec<Prospect>,
    longest_wait_ms: u64,
}

/// The team's free seats, of which `size` are to be filled.
fn seats(team: &VacantTeam, size: usize) -> Team {
    Team::new(size, team.free_roles.iter().copied())
}

/// The vacancy's substitutes, and the time until it has another candidate.
fn substitutes(pool: &Pool, vacancy: &Vacancy, prospects: &Prospects) -> (Vec<Seated>, Option<u64>) {
    let (in_reach, time) = in_reach(pool, vacancy, prospects);
    if in_reach.is_empty() {
        return (Vec::new(), time);
    }
    let is_new = |position: usize| !pool.waiting[position].users().any(|user| vacancy.leavers.contains(user));
    let candidates = pool.shortlist(&in_reach, vacancy.teams.iter().map(|team| team.free).sum(), is_new);
    let mut barred = Vec::new();
    for &position in candidates.iter().filter(|&&position| pool.entries[position].has_block) {
        let is_foe = |player| pool.waiting[position].users().any(|user| pool.blocks.between(user, player));
        let teams = vacancy.teams.iter().enumerate().filter(|(_, team)| team.players.iter().any(is_foe));
        barred.extend(teams.map(|(team, _)| (position, team)));
    }
    let task = Task { pool, teams: &[], candidates: &candidates, anchor: None, barred: &barred };
    (grow(&task, vacancy).unwrap_or_else(|| replace(&task, vacancy)), time)
}

/// The prospects whose latency and rating allow it now, longest wait first, and the time until there is another.
fn in_reach(pool: &Pool, vacancy: &Vacancy, prospects: &Prospects) -> (Vec<usize>, Option<u64>) {
    let (queue, waited_ms) = (pool.queue, pool.now_ms.saturating_sub(vacancy.since));
    let (window, longest_wait_ms) = (thousandths(queue.window(waited_ms)), prospects.longest_wait_ms.max(waited_ms));
    let widest = thousandths(queue.window(longest_wait_ms));
    let all = &prospects.by_rating;
    let first = all.partition_point(|prospect| prospect.rating < vacancy.rating - widest);
    let beyond = all.partition_point(|prospect| prospect.rating <= vacancy.rating + widest);
    let distance = |prospect: &Prospect| (prospect.rating - vacancy.rating).abs();
    // Nobody outside the widest window comes within reach before that window gets to the nearest of them.
    let outside = all[..first].last().into_iter().chain(all.get(beyond));
    let mut time = outside.filter_map(|prospect| time_to_window(queue, longest_wait_ms, distance(prospect))).min();
    let mut positions = Vec::new();
    for prospect in &all[first..beyond] {
        if prospect.region_in_ms == 0 && distance(prospect) <= window.max(prospect.window) {
            positions.push(prospect.position);
        } else if time.is_none_or(|time| prospect.region_in_ms < time)
            && let Some(wait) = time_to_window(queue, waited_ms.max(prospect.waited_ms), distance(prospect))
        {
            time = Some(wait.max(prospect.region_in_ms).min(time.unwrap_or(u64::MAX)));
        }
    }
    positions.sort_unstable();
    pool.spend(beyond - first);
    (positions, time)
}

/// Brings all teams to one size beyond the size that they have had, the largest that can be.
fn grow(task: &Task, vacancy: &Vacancy) -> Option<Vec<Seated>> {
    let largest = vacancy.teams.iter().map(|team| team.players.len()).max()?;
    let most = vacancy.teams.iter().map(|team| team.players.len() + team.free).min()?;
    (largest.max(vacancy.team_size + 1)..=most).rev().find_map(|size| {
        let teams: Vec<Team> = vacancy.teams.iter().map(|team| seats(team, size - team.players.len())).collect();
        fill_all(task, &teams)
    })
}

/// Brings the teams back to the size that they have had, or as near as it can.
fn replace(task: &Task, vacancy: &Vacancy) -> Vec<Seated> {
    let gap = |team: &VacantTeam| seats(team, team.free.min(vacancy.team_size.saturating_sub(team.players.len())));
    let gaps: Vec<Team> = vacancy.teams.iter().map(gap).collect();
    let chosen = one_by_one(task, vacancy, gaps.clone());
    let is_whole = chosen.iter().map(|seated| seated.roles.len()).sum::<usize>() == Team::merge(&gaps).size;
    // An early choice may have taken the only seat that a later candidate fits.
    if is_whole { chosen } else { fill_all(task, &gaps).unwrap_or(chosen) }
}

fn fill_all(task: &Task, teams: &[Team]) -> Option<Vec<Seated>> {
    let wanted = Team::merge(teams).size;
    let has_enough = wanted > 0 && task.pool.most_seated(teams, task.candidates) == wanted;
    has_enough.then(|| teams::fill(&Task { teams, ..*task }))?
}

/// Adds one entry after the other, each to the smallest team that can take one.
fn one_by_one(task: &Task, vacancy: &Vacancy, mut gaps: Vec<Team>) -> Vec<Seated> {
    let mut sizes: Vec<usize> = vacancy.teams.iter().map(|team| team.players.len()).collect();
    let mut chosen = Vec::new();
    while let Some(team) = (0..gaps.len()).filter(|&team| gaps[team].size > 0).min_by_key(|&team| sizes[team]) {
        let Some(seated) = best_substitute(task, team, &gaps[team], &chosen) else {
            gaps[team].size = 0;
            continue;
        };
        seated.roles.iter().for_each(|&role| gaps[team].seats[role] -= 1);
        gaps[team].size -= seated.roles.len();
        sizes[team] += seated.roles.len();
        chosen.push(seated);
    }
    chosen
}

/// Of the candidates that fit, the longest waiting one whose players get their first choices, or else any roles.
fn best_substitute(task: &Task, team: usize, gap: &Team, chosen: &[Seated]) -> Option<Seated> {
    let (pool, mut fallback) = (task.pool, None);
    for &position in task.candidates {
        let rules_out = |other: &Seated| {
            other.position == position || other.team == team && pool.are_foes(position, other.position)
        };
        if pool.entries[position].size > gap.size
            || chosen.iter().any(rules_out)
            || task.barred.binary_search(&(position, team)).is_ok()
        {
            continue;
        }
        match best_roles(gap.seats, &pool.waiting[position].players) {
            Some((roles, 0)) => return Some(Seated { position, team, roles }),
            Some((roles, _)) => fallback = fallback.or(Some(Seated { position, team, roles })),
            None => {}
        }
    }
    fallback
}
