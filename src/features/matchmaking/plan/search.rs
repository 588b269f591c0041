//! Searches for a way to fill teams exactly, one team after the other.
//!
//! Only parties and players with a block have to be *placed* by trial and error. The other solo players are *loose*:
//! whether they can fill the remaining seats is a matching, which needs no search.

use std::cmp::Reverse;

use super::{
    pool::{Choice, Pool},
    seating::{Roles, Seating, Seats, Team, bits},
};

/// The work of one step, and of looking at one candidate before the search. See `Pool::spend`.
const STEP: usize = 30;
const PREPARATION: usize = 8;
const QUICK_STEPS: usize = 100;
const THOROUGH_STEPS: usize = 5000;

/// Teams to fill, and the entries to fill them from.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub pool: &'a Pool<'a>,
    pub teams: &'a [Team],
    /// Positions in the pool, in order.
    pub candidates: &'a [usize],
    /// A candidate that must be among them.
    pub anchor: Option<usize>,
    /// The candidates that a block keeps out of a team, with that team. In order.
    pub barred: &'a [(usize, usize)],
}

/// The position and the team of each placed entry. Loose players can fill the other seats.
pub type Placement = Vec<(usize, usize)>;

pub enum Outcome {
    Found(Placement),
    Impossible,
    GaveUp,
}

impl<'a> Task<'a> {
    /// Prefers the entries that have waited longest.
    pub fn solve(&self) -> Outcome {
        match self.solve_quickly(Choice::Any) {
            Outcome::GaveUp => {
                let mut search = Search::new(*self, Choice::Any);
                search.put_hardest_first();
                search.skip_twins();
                search.first((THOROUGH_STEPS * STEP).min(self.pool.allowance() / 8))
            }
            outcome => outcome,
        }
    }

    pub fn solve_quickly(&self, choice: Choice) -> Outcome {
        let mut search = Search::new(*self, choice);
        search.skip_twins();
        search.first(QUICK_STEPS * STEP)
    }

    /// Some of the solutions.
    pub fn solutions(&self, most: usize) -> Vec<Placement> {
        let mut search = Search::new(*self, Choice::Any);
        search.run(most, most * QUICK_STEPS * STEP / 4);
        search.found
    }

    pub fn is_loose(&self, position: usize) -> bool {
        self.pool.entries[position].size == 1 && !self.is_hindered(position)
    }

    fn is_hindered(&self, position: usize) -> bool {
        let is_candidate = |foe: &usize| self.candidates.binary_search(foe).is_ok();
        self.pool.foes(position).iter().any(is_candidate)
            || self.barred.binary_search_by_key(&position, |&(barred, _)| barred).is_ok()
    }
}

/// A candidate that has to be placed.
struct Piece {
    position: usize,
    size: usize,
    is_hindered: bool,
    /// The previous piece of the same kind. While that is unused, this one need not be tried.
    twin: Option<usize>,
    is_used: bool,
}

/// The team that is being filled.
#[derive(Clone, Copy)]
struct Progress {
    /// Its index in `Search::order`.
    turn: usize,
    missing: usize,
    /// How many of its placed players can play each role.
    able: Seats,
    /// For each role, how many more candidates can play it than the match needs.
    surplus: [isize; Roles::BITS as usize],
}

struct Search<'a> {
    task: Task<'a>,
    choice: Choice,
    pieces: Vec<Piece>,
    /// The position and the roles of each loose player.
    loose: Vec<(usize, Roles)>,
    is_seated: Vec<bool>,
    loose_seated: usize,
    surplus: [isize; Roles::BITS as usize],
    /// Whether loose players go before pieces that have waited less.
    keeps_order: bool,
    order: Vec<usize>,
    seating: Seating,
    placement: Placement,
    found: Vec<Placement>,
    wanted: usize,
    allowance: usize,
}

impl<'a> Search<'a> {
    fn new(task: Task<'a>, choice: Choice) -> Self {
        let (pool, all) = (task.pool, Team::merge(task.teams));
        let mut surplus = all.seats.map(|seats| -(seats.saturating_sub(all.empty_seats()) as isize));
        let (mut pieces, mut loose) = (Vec::new(), Vec::new());
        for &position in task.candidates {
            pool.roles(position, choice).flat_map(|roles| bits(roles.into())).for_each(|role| surplus[role] += 1);
            if task.anchor == Some(position) {
                continue;
            }
            let (size, is_hindered) = (pool.entries[position].size, task.is_hindered(position));
            if size == 1 && !is_hindered {
                loose.extend(pool.roles(position, choice).map(|roles| (position, roles)));
            } else {
                pieces.push(Piece { position, size, is_hindered, twin: None, is_used: false });
            }
        }
        pool.spend(task.candidates.len() * PREPARATION + 10 * STEP);
        Self {
            task,
            choice,
            pieces,
            is_seated: vec![false; loose.len()],
            loose,
            loose_seated: 0,
            surplus,
            keeps_order: true,
            order: Vec::new(),
            seating: Seating::new(task.teams, pool.role_count),
            placement: Vec::new(),
            found: Vec::new(),
            wanted: 0,
            allowance: 0,
        }
    }

    /// The search is bounded, and succeeds sooner with blocks, the scarcest role and large parties first.
    fn put_hardest_first(&mut self) {
        let pool = self.task.pool;
        let scarcest = (0..pool.role_count).min_by_key(|&role| self.surplus[role]).unwrap_or(0);
        self.pieces.sort_by_cached_key(|piece| {
            let is_scarce = pool.roles(piece.position, Choice::Any).any(|roles| roles >> scarcest & 1 == 1);
            Reverse((piece.is_hindered, is_scarce, piece.size))
        });
        self.keeps_order = false;
    }

    fn skip_twins(&mut self) {
        let pool = self.task.pool;
        let mut last = vec![None; if self.pieces.is_empty() { 0 } else { pool.kind_count }];
        for (index, piece) in self.pieces.iter_mut().enumerate().filter(|(_, piece)| !piece.is_hindered) {
            piece.twin = last[pool.entries[piece.position].kinds[self.choice as usize] as usize].replace(index);
        }
    }

    fn first(mut self, spare_work: usize) -> Outcome {
        self.run(1, spare_work);
        match self.found.pop() {
            Some(placement) => Outcome::Found(placement),
            None if self.allowance == 0 => Outcome::GaveUp,
            None => Outcome::Impossible,
        }
    }

    /// `spare_work` is allowed beyond what a search without a wrong turn takes.
    fn run(&mut self, wanted: usize, spare_work: usize) {
        let Task { pool, teams, candidates, anchor, .. } = self.task;
        let allowance = spare_work + Team::merge(teams).size * (candidates.len() + 2 * STEP);
        (self.wanted, self.allowance) = (wanted, allowance);
        // The anchor's team comes first. Of teams that are alike, it need try only one.
        let first_teams = (0..teams.len()).filter(|&team| !teams[..team].contains(&teams[team]));
        for first in first_teams.take(if anchor.is_some() { teams.len() } else { 1 }) {
            self.order = [first].into_iter().chain((0..teams.len()).filter(|&team| team != first)).collect();
            self.seating.usable = self.seating.whole_team(first);
            let progress =
                Progress { turn: 0, missing: teams[first].size, able: Seats::default(), surplus: self.surplus };
            let is_over = match anchor {
                _ if self.surplus.iter().any(|&surplus| surplus < 0) => true,
                Some(anchor) => self.place(anchor, progress, 0),
                None => self.extend(progress, 0),
            };
            if is_over {
                break;
            }
        }
        pool.spend(allowance - self.allowance);
    }

    /// False if the allowance is used up.
    fn spend(&mut self, work: usize) -> bool {
        self.allowance = self.allowance.saturating_sub(work);
        self.allowance > 0
    }

    /// Completes the team with pieces from `start` on and with loose players, and then fills the later teams.
    /// Like `place` and `close`, it returns whether the search is over.
    fn extend(&mut self, progress: Progress, start: usize) -> bool {
        if progress.missing == 0 {
            return self.close(progress);
        }
        // The last loose player that the team would need, if any of them would do.
        let mut last_loose = self.loose.get(self.loose_seated + progress.missing - 1).map(|&(position, _)| position);
        for index in start..self.pieces.len() {
            let Piece { position, size, twin, is_used, .. } = self.pieces[index];
            if last_loose.take_if(|last| self.keeps_order && *last < position).is_some() && self.close(progress) {
                return true;
            } else if is_used || size > progress.missing || twin.is_some_and(|twin| !self.pieces[twin].is_used) {
                continue;
            }
            self.pieces[index].is_used = true;
            if self.place(position, progress, index + 1) {
                return true;
            }
            self.pieces[index].is_used = false;
        }
        !self.spend(self.pieces.len() - start) || last_loose.is_some() && self.close(progress)
    }

    /// Puts the entry in the team if it fits, and goes on with the pieces from `next`.
    fn place(&mut self, position: usize, mut progress: Progress, next: usize) -> bool {
        let (Task { pool, teams, barred, .. }, team) = (self.task, self.order[progress.turn]);
        if !self.spend(STEP) {
            return true;
        }
        let mut mates = self.placement.iter().rev().take_while(|placed| placed.1 == team);
        let Some(missing) = progress.missing.checked_sub(pool.entries[position].size) else { return false };
        if mates.any(|&(mate, _)| pool.are_foes(position, mate)) || barred.binary_search(&(position, team)).is_ok() {
            return false;
        }
        // Those who could play a role beyond this team's seats for it are lost to the other teams.
        for role in pool.roles(position, self.choice).flat_map(|roles| bits(roles.into())) {
            progress.able[role] += 1;
            progress.surplus[role] -= isize::from(progress.able[role] > teams[team].seats[role]);
        }
        let before = self.seating.occupied();
        if progress.surplus.iter().all(|&surplus| surplus >= 0)
            && pool.roles(position, self.choice).all(|roles| self.seating.add(self.seating.in_team(team, roles)))
        {
            self.placement.push((position, team));
            if self.extend(Progress { missing, ..progress }, next) {
                return true;
            }
            self.placement.pop();
        }
        self.seating.truncate(before);
        false
    }

    /// Fills the rest of the team with loose players, and goes on to the next team. Those in earlier teams may move.
    fn close(&mut self, progress: Progress) -> bool {
        let (teams, team) = (self.task.teams, self.order[progress.turn]);
        if !self.spend(2 * STEP + progress.missing * self.seating.occupied().max(STEP / 2) + self.loose.len() / 2) {
            return true;
        }
        let before = self.seating.clone();
        for _ in 0..teams[team].empty_seats() {
            self.seating.add(self.seating.whole_team(team));
        }
        let unseated = self.loose.iter().enumerate().filter(|(index, _)| !self.is_seated[*index]);
        let added = self.seating.add_some(unseated.map(|(index, &(_, roles))| (index, roles)), progress.missing);
        if added.len() == progress.missing {
            self.mark(&added, true);
            let turn = progress.turn + 1;
            let is_over = if let Some(&next) = self.order.get(turn) {
                self.seating.usable |= self.seating.whole_team(next);
                self.extend(Progress { turn, missing: teams[next].size, able: Seats::default(), ..progress }, 0)
            } else {
                self.found.push(self.placement.clone());
                self.found.len() >= self.wanted
            };
            if is_over {
                return true;
            }
            self.mark(&added, false);
        }
        self.seating = before;
        false
    }

    fn mark(&mut self, loose: &[usize], is_seated: bool) {
        loose.iter().for_each(|&index| self.is_seated[index] = is_seated);
        self.loose_seated = if is_seated { self.loose_seated + loose.len() } else { self.loose_seated - loose.len() };
    }
}
