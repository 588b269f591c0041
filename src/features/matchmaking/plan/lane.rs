//! A *lane* holds the entries that could meet in one region, and looks among them for matches of certain sizes.

use std::{collections::HashMap, ops::RangeInclusive};

use super::{
    lineup::Seated,
    pool::{Choice, Pool},
    runs::{Demand, Runs},
    search::{Outcome, Task},
    seating::Team,
    teams,
};

/// How many ranges of ratings are tried for one anchor, besides the one with the longest waits.
const OTHER_RANGES: usize = 8;
/// A lane is counted again after this many failures, if entries have been taken. That costs about as much as they did.
const FAILURES_PER_COUNT: usize = 4;

/// The matches that a lane is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fullness {
    Full,
    /// With empty seats, which `min_players` allows after `fill_ms`.
    Partial,
}

impl Fullness {
    /// The sizes of the largest team. Empty if the queue has no such matches.
    pub fn sizes(self, pool: &Pool) -> RangeInclusive<usize> {
        let full = pool.largest_team().max(1);
        match self {
            Self::Full => full..=full,
            Self::Partial => pool.queue.least_team_size().map_or(full, |least| least.max(1) as usize)..=full - 1,
        }
    }

    /// How much longer a match's oldest entry must wait for it.
    pub fn allowed_in(self, pool: &Pool, waited_ms: u64) -> u64 {
        if self == Self::Full { 0 } else { pool.queue.fill_ms.saturating_sub(waited_ms) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LaneId {
    pub partition: usize,
    pub region: usize,
    pub fullness: Fullness,
}

/// Each lane is made when it is first needed.
#[derive(Default)]
pub struct Lanes(HashMap<LaneId, Lane>);

impl Lanes {
    pub fn get(&mut self, pool: &Pool, id: LaneId) -> &mut Lane {
        let make = || Lane::new(pool, id, |position| pool.entries[position].regions >> id.region & 1 == 1);
        let lane = self.0.entry(id).or_insert_with(make);
        if lane.failures >= FAILURES_PER_COUNT && lane.players_taken != pool.players_taken {
            pool.spend(lane.by_wait.len() * FAILURES_PER_COUNT);
            *lane = make();
        }
        lane
    }
}

/// A match, and the size of its largest team.
pub struct Found {
    pub size: usize,
    pub entries: Vec<Seated>,
}

pub struct Lane {
    pub by_wait: Vec<usize>,
    pub runs: Runs,
    sizes: RangeInclusive<usize>,
    /// The pool's count when the lane was made. Entries taken since then only make `runs` too hopeful.
    players_taken: usize,
    failures: usize,
    /// Whether no window would give a match to an entry of this kind, or (for None) to anybody.
    hopeless: HashMap<Option<u32>, bool>,
}

impl Lane {
    pub fn new(pool: &Pool, id: LaneId, includes: impl Fn(usize) -> bool) -> Self {
        let partition = &pool.partitions[id.partition];
        let select = |all: &[usize]| -> Vec<usize> {
            all.iter().copied().filter(|&position| !pool.entries[position].is_taken && includes(position)).collect()
        };
        let by_wait = select(&partition.by_wait);
        let sizes = pool.possible_sizes(&id.fullness.sizes(pool), &by_wait);
        let runs = if sizes.is_empty() {
            Runs::default()
        } else {
            Runs::new(pool, &select(&partition.by_rating), &Demand::all(pool, &sizes))
        };
        Self { by_wait, runs, sizes, players_taken: pool.players_taken, failures: 0, hopeless: HashMap::new() }
    }

    /// The least window in which the entry could have a match. None if it is known to have none.
    pub fn narrowest(&self, pool: &Pool, position: usize) -> Option<i64> {
        let entry = &pool.entries[position];
        let is_hopeless = |kind: Option<u32>| self.hopeless.get(&kind) == Some(&true);
        let narrowest = self.runs.narrowest(entry.rating)?;
        (!is_hopeless(None) && !is_hopeless(Some(entry.kinds[Choice::Any as usize]))).then_some(narrowest)
    }

    /// The largest match with the anchor, within its window, whose teams are larger than `to_beat`.
    pub fn find(&mut self, pool: &Pool, anchor: usize, to_beat: usize) -> Option<Found> {
        let mut sizes = (to_beat + 1).max(*self.sizes.start())..=*self.sizes.end();
        if sizes.is_empty() || self.narrowest(pool, anchor)? > pool.entries[anchor].window {
            return None;
        }
        let mut best = None;
        for range in self.ranges(pool, anchor) {
            if sizes.is_empty() || pool.allowance() == 0 {
                break;
            }
            let candidates = self.candidates(pool, Some(anchor), &range);
            let mut possible = pool.possible_sizes(&sizes, &candidates).rev().take_while(|_| pool.allowance() > 0);
            let attempt = |size: usize| {
                let teams = pool.teams(size);
                let task = Task { pool, teams: &teams, candidates: &candidates, anchor: Some(anchor), barred: &[] };
                Some(Found { size, entries: teams::fill(&task)? })
            };
            if let Some(found) = possible.find_map(attempt) {
                sizes = found.size + 1..=*sizes.end();
                best = Some(found);
            } else if best.is_none() && self.rules_out(pool, anchor) {
                break;
            }
        }
        self.failures += usize::from(!sizes.is_empty());
        best
    }

    /// Whether no range would do. A crowd of anchors may be about to fail for the same reason, so this is remembered.
    fn rules_out(&mut self, pool: &Pool, anchor: usize) -> bool {
        self.is_hopeless(pool, None) || !pool.entries[anchor].has_block && self.is_hopeless(pool, Some(anchor))
    }

    /// Whether it is certain that no window would allow a match with the anchor, or without one any match.
    pub fn is_hopeless(&mut self, pool: &Pool, anchor: Option<usize>) -> bool {
        let kind = anchor.map(|anchor| pool.entries[anchor].kinds[Choice::Any as usize]);
        if self.runs.is_empty() || pool.allowance() == 0 || self.hopeless.contains_key(&kind) {
            return self.runs.is_empty() || self.hopeless.get(&kind) == Some(&true);
        }
        let candidates = self.candidates(pool, anchor, &(i64::MIN..=i64::MAX));
        let is_hopeless = self.sizes.clone().all(|size| {
            let task = Task { pool, teams: &pool.teams(size), candidates: &candidates, anchor, barred: &[] };
            pool.allowance() > 0 && matches!(task.solve(), Outcome::Impossible)
        });
        self.hopeless.insert(kind, is_hopeless);
        is_hopeless
    }

    fn seats(&self, pool: &Pool) -> usize {
        Team::merge(&pool.teams(*self.sizes.end())).size
    }

    fn candidates(&self, pool: &Pool, anchor: Option<usize>, range: &RangeInclusive<i64>) -> Vec<usize> {
        let is_in_range = |position: usize| range.contains(&pool.entries[position].rating);
        let mut candidates = pool.shortlist(&self.by_wait, self.seats(pool), is_in_range);
        if let Some(anchor) = anchor
            && let Err(index) = candidates.binary_search(&anchor)
        {
            candidates.insert(index, anchor);
        }
        candidates
    }

    /// The ranges of ratings to try for the anchor. The first holds those who have waited longest.
    fn ranges(&self, pool: &Pool, anchor: usize) -> Vec<RangeInclusive<i64>> {
        let all = self.runs.ranges(pool.entries[anchor].rating, pool.entries[anchor].window);
        let (mut first, mut beyond, mut wanted) = (0, all.len(), self.seats(pool));
        for entry in self.by_wait.iter().map(|&position| &pool.entries[position]).filter(|entry| !entry.is_taken) {
            if beyond - first <= 1 || wanted == 0 {
                break;
            } else if (*all[first].start()..=*all[beyond - 1].end()).contains(&entry.rating) {
                let left = &all[first..beyond];
                beyond = first + left.partition_point(|range| *range.start() <= entry.rating);
                first += left.partition_point(|range| *range.end() < entry.rating);
                wanted = wanted.saturating_sub(entry.size);
            }
        }
        pool.spend(all.len() * 3);
        let preferred = (first + beyond) / 2;
        let others = (0..all.len()).step_by(all.len().div_ceil(OTHER_RANGES).max(1)).filter(|&at| at != preferred);
        [preferred].into_iter().chain(others).filter_map(|index| all.get(index).cloned()).collect()
    }
}
