//! The rules of a match, stated without the planner's code, and a search that tries every division.

use super::Scene;
use crate::features::matchmaking::waiting::{Player, Vacancy, Waiting, thousandths};

/// The positions of each team's entries.
pub type Division = Vec<Vec<usize>>;

/// How many players lack their first choice, and then how far down their lists they are.
pub type Discontent = (usize, usize);

pub fn discontent(player: &Player, role: usize) -> Option<Discontent> {
    let rank = if player.roles.is_empty() { 0 } else { player.roles.iter().position(|&listed| listed == role)? };
    Some((rank.min(1), rank))
}

pub fn sum(parts: impl IntoIterator<Item = Discontent>) -> Discontent {
    parts.into_iter().fold((0, 0), |total, part| (total.0 + part.0, total.1 + part.1))
}

/// None if the players do not fit the seats of each role.
fn least_discontent(players: &[&Player], seats: &[usize]) -> Option<Discontent> {
    let Some((player, others)) = players.split_first().filter(|_| !seats.is_empty()) else { return Some((0, 0)) };
    let with_role = |role: usize| {
        let own = discontent(player, role).filter(|_| seats[role] > 0)?;
        let mut left = seats.to_vec();
        left[role] -= 1;
        Some(sum([own, least_discontent(others, &left)?]))
    };
    (0..seats.len()).filter_map(with_role).min()
}

impl Scene {
    pub fn players(&self, team: &[usize]) -> Vec<&Player> {
        team.iter().flat_map(|&position| &self.pool[position].players).collect()
    }

    pub fn size(&self, team: &[usize]) -> usize {
        team.iter().map(|&position| self.pool[position].size()).sum()
    }

    /// The seats of each role that the team has to give.
    pub fn seats(&self, vacancy: Option<&Vacancy>, team: usize) -> Vec<usize> {
        let all = || self.queue.roles.values().map(|&seats| seats as usize).collect();
        vacancy.map_or_else(all, |vacancy| vacancy.teams[team].free_roles.clone())
    }

    pub fn least_discontent(&self, vacancy: Option<&Vacancy>, division: &Division) -> Option<Discontent> {
        let of_team = |(team, entries): (usize, &Vec<usize>)| {
            least_discontent(&self.players(entries), &self.seats(vacancy, team))
        };
        division.iter().enumerate().map(of_team).collect::<Option<Vec<_>>>().map(sum)
    }

    /// Every way to put some of the entries into teams without overfilling one.
    pub fn divisions(&self, positions: &[usize]) -> Vec<Division> {
        let mut all = vec![vec![Vec::new(); self.queue.teams.len()]];
        for &position in positions {
            for index in 0..all.len() {
                for (team, &full) in self.queue.teams.values().enumerate() {
                    if self.size(&all[index][team]) + self.pool[position].size() <= full as usize {
                        let mut division: Division = all[index].clone();
                        division[team].push(position);
                        all.push(division);
                    }
                }
            }
        }
        all
    }

    /// The regions that all the entries' own limits allow, each with its worst latency.
    pub fn regions(&self, positions: &[usize], now_ms: u64) -> Vec<(u32, usize)> {
        let worst = |region: usize| {
            let allowed = |entry: &Waiting| {
                entry.latency[region].filter(|&ms| f64::from(ms) <= self.queue.latency_limit(now_ms - entry.since))
            };
            positions.iter().try_fold(0, |worst, &at| Some(allowed(&self.pool[at])?.max(worst)))
        };
        (0..self.queue.regions.len()).filter_map(|region| Some((worst(region)?, region))).collect()
    }

    fn is_peaceful(&self, team: &[usize]) -> bool {
        let clash = |one: usize, other: usize| {
            self.pool[one].users().any(|user| self.pool[other].users().any(|mate| self.blocks.between(user, mate)))
        };
        team.iter().all(|&one| team.iter().all(|&other| one == other || !clash(one, other)))
    }

    pub fn is_match(&self, division: &Division, now_ms: u64) -> bool {
        let (queue, size) = (&self.queue, self.size(&division[0]));
        let is_full = division.iter().zip(queue.teams.values()).all(|(team, &full)| self.size(team) == full as usize);
        let is_even = queue.min_players.is_some_and(|least| size * division.len() >= least as usize)
            && division.iter().all(|team| self.size(team) == size);
        if !is_full && !is_even {
            return false;
        }
        let positions = division.concat();
        let entries = || positions.iter().map(|&position| &self.pool[position]);
        let oldest = entries().min_by_key(|entry| entry.since).unwrap();
        let window = thousandths(queue.window(now_ms - oldest.since));
        (is_full || now_ms - oldest.since >= queue.fill_ms)
            && entries().all(|entry| entry.attributes == oldest.attributes)
            && entries().all(|one| entries().all(|other| one.rating - other.rating <= window))
            && (queue.regions.is_empty() || !self.regions(&positions, now_ms).is_empty())
            && division.iter().all(|team| self.is_peaceful(team))
            && self.least_discontent(None, division).is_some()
    }

    pub fn is_backfill(&self, vacancy: &Vacancy, division: &Division, now_ms: u64) -> bool {
        let teams = || vacancy.teams.iter().zip(division);
        if teams().any(|(team, entries)| self.size(entries) > team.free) || division.iter().all(Vec::is_empty) {
            return false;
        }
        let sizes: Vec<usize> = teams().map(|(team, entries)| team.players.len() + self.size(entries)).collect();
        let suits = |entry: &Waiting| {
            let window = self.queue.window(now_ms - entry.since).max(self.queue.window(now_ms - vacancy.since));
            entry.attributes == vacancy.attributes
                && (entry.rating - vacancy.rating).abs() <= thousandths(window)
                && !entry.users().any(|user| vacancy.leavers.contains(user))
        };
        let is_welcome = |team: &[_], player: &Player| !team.iter().any(|mate| self.blocks.between(mate, &player.id));
        let positions = division.concat();
        (sizes.iter().all(|&size| size <= vacancy.team_size) || sizes.iter().all(|&size| size == sizes[0]))
            && positions.iter().all(|&position| suits(&self.pool[position]))
            && vacancy.region.is_none_or(|own| self.regions(&positions, now_ms).iter().any(|region| region.1 == own))
            && teams().all(|(team, entries)| self.players(entries).iter().all(|new| is_welcome(&team.players, new)))
            && division.iter().all(|team| self.is_peaceful(team))
            && self.least_discontent(Some(vacancy), division).is_some()
    }
}
