//! The waiting entries as one plan sees them.

use std::{
    cell::Cell,
    collections::HashMap,
    iter::Chain,
    ops::{Range, RangeInclusive},
};

use super::{
    blocks::Blocks,
    lineup::{Lineup, Seated},
    seating::{Roles, Seating, Team, bits, role_set},
};
use crate::{
    config::Queue,
    features::matchmaking::waiting::{Waiting, thousandths},
};

/// The work that one stage of a plan may do. A unit is about one look at an entry, or a few nanoseconds.
const BASE_ALLOWANCE: usize = 1_500_000;
const ALLOWANCE_PER_ENTRY: usize = 200;

/// Which of their roles players are taken for.
#[derive(Clone, Copy)]
pub enum Choice {
    First,
    Any,
}

pub struct Entry {
    pub rating: i64,
    pub window: i64,
    pub waited_ms: u64,
    pub size: usize,
    /// A bit for each region within its latency limit. A queue without regions has one, which everybody reaches.
    pub regions: u32,
    /// The index of its partition. None if no team could hold it.
    pub partition: Option<u32>,
    /// For each `Choice`. Blocks aside, entries of one kind can take each other's place in a team.
    pub kinds: [u32; 2],
    pub has_block: bool,
    pub is_taken: bool,
    first_player: u32,
}

/// The entries that agree on their attributes.
#[derive(Default)]
pub struct Partition {
    pub by_wait: Vec<usize>,
    pub by_rating: Vec<usize>,
    pub players: usize,
}

pub struct Pool<'a> {
    pub queue: &'a Queue,
    pub waiting: &'a [&'a Waiting],
    pub blocks: &'a Blocks,
    pub now_ms: u64,
    pub entries: Vec<Entry>,
    pub partitions: Vec<Partition>,
    pub partition_of: HashMap<&'a str, u32>,
    pub role_count: usize,
    pub kind_count: usize,
    pub players_taken: usize,
    /// Every player's roles, for each `Choice`.
    roles: Vec<[Roles; 2]>,
    /// For each entry with a block, the entries that cannot be on its team, in order.
    foes: HashMap<usize, Vec<usize>>,
    allowance: Cell<usize>,
}

impl<'a> Pool<'a> {
    pub fn new(queue: &'a Queue, waiting: &'a [&'a Waiting], blocks: &'a Blocks, now_ms: u64) -> Self {
        let mut pool = Self {
            queue,
            waiting,
            blocks,
            now_ms,
            entries: Vec::with_capacity(waiting.len()),
            partitions: Vec::new(),
            partition_of: HashMap::new(),
            role_count: queue.roles.len().max(1),
            kind_count: 0,
            players_taken: 0,
            roles: Vec::new(),
            foes: foes(waiting, blocks),
            allowance: Cell::new(0),
        };
        let (mut kinds, largest_team) = (Kinds::default(), pool.largest_team());
        for entry in waiting {
            pool.push(entry, &mut kinds, largest_team);
        }
        pool.kind_count = kinds.count();
        for partition in &mut pool.partitions {
            let mut rated: Vec<_> = partition.by_wait.iter().map(|&at| (pool.entries[at].rating, at)).collect();
            rated.sort_unstable_by_key(|&(rating, _)| rating);
            partition.by_rating = rated.into_iter().map(|(_, position)| position).collect();
        }
        pool.renew_allowance();
        pool
    }

    fn push(&mut self, waiting: &'a Waiting, kinds: &mut Kinds, largest_team: usize) {
        let (position, first_player, size) = (self.entries.len(), self.roles.len(), waiting.size());
        for player in &waiting.players {
            let first = &player.roles[..player.roles.len().min(1)];
            self.roles.push([role_set(first, self.role_count), role_set(&player.roles, self.role_count)]);
        }
        let partition = (1..=largest_team).contains(&size).then(|| {
            let index = *self.partition_of.entry(&waiting.attributes).or_insert_with(|| {
                self.partitions.push(Partition::default());
                self.partitions.len() as u32 - 1
            });
            self.partitions[index as usize].by_wait.push(position);
            self.partitions[index as usize].players += size;
            index
        });
        let waited_ms = self.now_ms.saturating_sub(waiting.since);
        let limit = self.queue.latency_limit(waited_ms);
        let reaches = |region: &usize| self.latency(position, *region).is_some_and(|ms| f64::from(ms) <= limit);
        self.entries.push(Entry {
            rating: waiting.rating,
            window: thousandths(self.queue.window(waited_ms)),
            waited_ms,
            size,
            regions: (0..self.region_count()).filter(reaches).fold(0, |set, region| set | 1 << region),
            partition,
            kinds: [0, 1].map(|choice| kinds.of(self.roles[first_player..].iter().map(|roles| roles[choice]))),
            has_block: self.foes.contains_key(&position),
            is_taken: false,
            first_player: first_player as u32,
        });
    }

    pub fn region_count(&self) -> usize {
        self.queue.regions.len().max(1)
    }

    pub fn latency(&self, position: usize, region: usize) -> Option<u32> {
        if self.queue.regions.is_empty() { Some(0) } else { *self.waiting[position].latency.get(region)? }
    }

    /// Of the regions in `allowed` that all the entries can play in, the best for the worst player.
    pub fn best_region(&self, entries: &[Seated], allowed: u32) -> Option<usize> {
        let score = |region: usize| {
            let add = |(worst, sum): (u32, u64), seated: &Seated| {
                self.latency(seated.position, region).map(|ms| (worst.max(ms), sum + u64::from(ms)))
            };
            Some((entries.iter().try_fold((0, 0), add)?, region))
        };
        let regions = bits(allowed.into()).filter(|&region| region < self.queue.regions.len());
        regions.filter_map(score).min().map(|(_, region)| region)
    }

    /// The roles of each of the entry's players.
    pub fn roles(&self, position: usize, choice: Choice) -> impl Iterator<Item = Roles> {
        let entry = &self.entries[position];
        self.roles[entry.first_player as usize..][..entry.size].iter().map(move |roles| roles[choice as usize])
    }

    pub fn foes(&self, position: usize) -> &[usize] {
        if self.entries[position].has_block { &self.foes[&position] } else { &[] }
    }

    pub fn are_foes(&self, one: usize, other: usize) -> bool {
        self.foes(one).binary_search(&other).is_ok()
    }

    pub fn largest_team(&self) -> usize {
        self.queue.teams.values().max().map_or(0, |&size| size as usize)
    }

    /// The queue's teams, with at most `size` players each.
    pub fn teams(&self, size: usize) -> Vec<Team> {
        self.queue.teams.values().map(|&full| Team::of(self.queue, size.min(full as usize))).collect()
    }

    /// Those of `sizes` for which the entries have enough players in the right roles, if parties could be split.
    pub fn possible_sizes(&self, sizes: &RangeInclusive<usize>, entries: &[usize]) -> RangeInclusive<usize> {
        let seated = self.most_seated(&self.teams(*sizes.end()), entries);
        let players = |size: usize| self.queue.teams.values().map(|&full| size.min(full as usize)).sum::<usize>();
        *sizes.start()..=sizes.clone().rev().find(|&size| players(size) <= seated).unwrap_or(0)
    }

    /// How many of the teams' seats the entries could fill, if parties could be split.
    pub fn most_seated(&self, teams: &[Team], entries: &[usize]) -> usize {
        let all = Team::merge(teams);
        let players = entries.iter().flat_map(|&position| self.roles(position, Choice::Any)).map(|roles| ((), roles));
        Seating::new(&[all], self.role_count).add_some(players, all.size).len()
    }

    /// The first entries of each kind that `admits` takes, as many as `seats` could hold. The others could add nothing.
    pub fn shortlist(&self, entries: &[usize], seats: usize, admits: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut counts, mut kept) = (vec![[0; 2]; self.kind_count], Vec::new());
        for &position in entries {
            let Entry { kinds, size, has_block, is_taken, .. } = self.entries[position];
            let is_wanted = |choice: usize| counts[kinds[choice] as usize][choice] + size <= seats;
            if !is_taken && (is_wanted(0) || is_wanted(1)) && admits(position) {
                kept.push(position);
                for choice in (0..2).filter(|_| !has_block) {
                    counts[kinds[choice] as usize][choice] += size;
                }
            }
        }
        self.spend(entries.len() + self.kind_count / 4);
        kept
    }

    pub fn take(&mut self, mut entries: Vec<Seated>, vacancy: Option<usize>, region: Option<usize>) -> Lineup {
        entries.sort_unstable_by_key(|seated| seated.position);
        for seated in &mut entries {
            self.entries[seated.position].is_taken = true;
            self.players_taken += self.entries[seated.position].size;
            if self.queue.roles.is_empty() {
                seated.roles.clear();
            }
        }
        Lineup { vacancy, region, entries }
    }

    /// What was left when the allowance ran out, from a start that differs for each plan. Every plan would otherwise
    /// stop at the same place. `rest` must not be empty.
    pub fn scatter(&self, rest: Range<usize>) -> Chain<Range<usize>, Range<usize>> {
        let start = rest.start + (self.now_ms.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % rest.len();
        (start..rest.end).chain(rest.start..start)
    }

    pub fn renew_allowance(&self) {
        self.allowance.set(BASE_ALLOWANCE + ALLOWANCE_PER_ENTRY * self.entries.len());
    }

    pub fn allowance(&self) -> usize {
        self.allowance.get()
    }

    pub fn spend(&self, work: usize) {
        self.allowance.set(self.allowance().saturating_sub(work));
    }
}

/// Numbers the combinations of roles that entries have. A solo player's number is their set of roles.
#[derive(Default)]
struct Kinds {
    parties: HashMap<Vec<Roles>, u32>,
    key: Vec<Roles>,
}

impl Kinds {
    fn count(&self) -> usize {
        (1 << Roles::BITS) + self.parties.len()
    }

    fn of(&mut self, players: impl Iterator<Item = Roles>) -> u32 {
        self.key.clear();
        self.key.extend(players);
        if let [solo] = self.key[..] {
            return solo.into();
        }
        self.key.sort_unstable();
        self.parties.get(&self.key).copied().unwrap_or_else(|| {
            let kind = self.count() as u32;
            self.parties.insert(self.key.clone(), kind);
            kind
        })
    }
}

fn foes(waiting: &[&Waiting], blocks: &Blocks) -> HashMap<usize, Vec<usize>> {
    let users =
        waiting.iter().enumerate().flat_map(|(position, entry)| entry.users().map(move |user| (user, position)));
    let positions: HashMap<_, _> = users.filter(|(user, _)| blocks.of(user).next().is_some()).collect();
    let mut foes: HashMap<usize, Vec<usize>> = HashMap::new();
    for (user, position) in &positions {
        let others = blocks.of(user).filter_map(|other| positions.get(other)).filter(|&other| other != position);
        foes.entry(*position).or_default().extend(others);
    }
    foes.values_mut().for_each(|list| list.sort_unstable());
    foes
}
