//! Divides entries into teams, and evens the teams out.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use super::waiting::Waiting;
use crate::protocol::UserId;

/// Beyond one for each player, the steps that the search for a division may take.
const SPARE_STEPS: usize = 200;

/// Who must not be on one team, both ways round.
#[derive(Clone, Default)]
pub struct Blocks(HashMap<UserId, HashSet<UserId>>);

impl Blocks {
    /// False if it was known.
    pub fn add(&mut self, one: &UserId, other: &UserId) -> bool {
        self.0.entry(other.clone()).or_default().insert(one.clone());
        self.0.entry(one.clone()).or_default().insert(other.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a block keeps the two entries apart.
    pub fn separate(&self, one: &Waiting, other: &Waiting) -> bool {
        let mut blocked = one.users().filter_map(|user| self.0.get(user));
        !self.0.is_empty() && blocked.any(|blocked| other.users().any(|user| blocked.contains(user)))
    }
}

/// A lineup holds, for each team, its entries' positions in `pool`.
pub struct Teams<'a> {
    pub sizes: &'a [usize],
    pub pool: &'a [Waiting],
    pub blocks: &'a Blocks,
}

struct Search<'a> {
    candidates: &'a [usize],
    used: Vec<bool>,
    lineup: Vec<Vec<usize>>,
    free: Vec<usize>,
    steps: usize,
    has_blocks: bool,
}

impl Teams<'_> {
    /// Fills every team exactly, with the anchor and the earliest candidates that fit.
    pub fn fill(&self, anchor: usize, candidates: &[usize]) -> Option<Vec<Vec<usize>>> {
        let size = |&position: &usize| self.pool[position].size();
        if size(&anchor) + candidates.iter().map(size).sum::<usize>() < self.sizes.iter().sum() {
            return None;
        }
        self.search(anchor, candidates).or_else(|| {
            // The search is bounded, and succeeds sooner with those who are hard to place first.
            let mut reordered = candidates.to_vec();
            reordered.sort_by_key(|position| Reverse((self.has_block(*position), size(position))));
            (reordered != candidates).then(|| self.search(anchor, &reordered))?
        })
    }

    fn has_block(&self, position: usize) -> bool {
        !self.blocks.0.is_empty() && self.pool[position].users().any(|user| self.blocks.0.contains_key(user))
    }

    fn search(&self, anchor: usize, candidates: &[usize]) -> Option<Vec<Vec<usize>>> {
        let (own, players) = (self.pool[anchor].size(), self.sizes.iter().sum::<usize>());
        let has_blocks = candidates.iter().any(|&position| self.has_block(position));
        let is_first_of_its_size = |team: &usize| !self.sizes[..*team].contains(&self.sizes[*team]);
        (0..self.sizes.len()).filter(|&team| self.sizes[team] >= own).filter(is_first_of_its_size).find_map(|team| {
            let (used, lineup) = (vec![false; candidates.len()], vec![Vec::new(); self.sizes.len()]);
            let mut search = Search {
                candidates,
                used,
                lineup,
                free: self.sizes.to_vec(),
                steps: players + SPARE_STEPS,
                has_blocks,
            };
            search.lineup[team].push(anchor);
            search.free[team] -= own;
            self.extend(&mut search, 0).then_some(search.lineup)
        })
    }

    /// Adds candidates from `start` on to the first team with a free seat, and then fills the others.
    fn extend(&self, search: &mut Search, start: usize) -> bool {
        let Some(team) = search.free.iter().position(|&free| free > 0) else { return true };
        // Another entry of a size that led nowhere would lead nowhere too, unless a block was in the way.
        let mut tried_sizes = 0_u128;
        for index in start..search.candidates.len() {
            let position = search.candidates[index];
            let size = self.pool[position].size();
            let fits = !search.used[index] && size <= search.free[team] && tried_sizes & (1 << size) == 0;
            if !fits || !self.can_join(&search.lineup[team], position) {
                continue;
            } else if search.steps == 0 {
                return false;
            }
            search.steps -= 1;
            (search.used[index], search.free[team]) = (true, search.free[team] - size);
            search.lineup[team].push(position);
            if self.extend(search, if search.free[team] == 0 { 0 } else { index + 1 }) {
                return true;
            }
            search.lineup[team].pop();
            (search.used[index], search.free[team]) = (false, search.free[team] + size);
            if !search.has_blocks {
                tried_sizes |= 1 << size;
            }
        }
        false
    }

    fn can_join<'p>(&self, team: impl IntoIterator<Item = &'p usize>, position: usize) -> bool {
        team.into_iter().all(|&mate| !self.blocks.separate(&self.pool[mate], &self.pool[position]))
    }

    /// Swaps entries of equal size until no swap narrows the gap between the best and the worst mean rating.
    pub fn balance(&self, lineup: &mut [Vec<usize>]) {
        let total = |team: &Vec<usize>| team.iter().map(|&position| self.pool[position].total).sum();
        let mut totals: Vec<i64> = lineup.iter().map(total).collect();
        let seats: Vec<(usize, usize)> = lineup
            .iter()
            .enumerate()
            .flat_map(|(team, entries)| (0..entries.len()).map(move |at| (team, at)))
            .collect();
        let (mut best, mut has_improved) = (self.unevenness(&totals), true);
        while std::mem::take(&mut has_improved) {
            for (index, &(one, at)) in seats.iter().enumerate() {
                for &(other, there) in seats[index..].iter().filter(|(team, _)| *team != one) {
                    let (leaves, comes) = (lineup[one][at], lineup[other][there]);
                    let gain = self.pool[comes].total - self.pool[leaves].total;
                    (totals[one], totals[other]) = (totals[one] + gain, totals[other] - gain);
                    let unevenness = self.unevenness(&totals);
                    if unevenness < best
                        && self.pool[leaves].size() == self.pool[comes].size()
                        && self.can_join(lineup[one].iter().filter(|&&mate| mate != leaves), comes)
                        && self.can_join(lineup[other].iter().filter(|&&mate| mate != comes), leaves)
                    {
                        (lineup[one][at], lineup[other][there], best, has_improved) = (comes, leaves, unevenness, true);
                    } else {
                        (totals[one], totals[other]) = (totals[one] - gain, totals[other] + gain);
                    }
                }
            }
        }
    }

    /// The gap between the best and the worst mean rating, and then the spread of all means.
    /// The spread allows swaps among the middle teams, after which another swap may narrow the gap.
    fn unevenness(&self, totals: &[i64]) -> (f64, f64) {
        let means = totals.iter().zip(self.sizes).map(|(&total, &size)| total as f64 / size as f64);
        let (least, most) =
            means.clone().fold((f64::MAX, f64::MIN), |(least, most), mean| (least.min(mean), most.max(mean)));
        (most - least, means.map(|mean| (mean - (least + most) / 2.0).powi(2)).sum())
    }
}
