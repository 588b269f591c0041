mod examples;
mod exhaustive;
mod properties;

use super::{Blocks, Lineup, Plan, plan};
use crate::{
    config::Queue,
    features::matchmaking::waiting::{Player, Vacancy, VacantTeam, Waiting},
    protocol::{RoomId, UserId},
};

const NOW: u64 = 1_000_000;

fn user(entry: usize, member: usize) -> UserId {
    format!("u{entry}.{member}").parse().unwrap()
}

/// Everything that a plan is made from.
#[derive(Clone, Debug)]
struct Scene {
    queue: Queue,
    pool: Vec<Waiting>,
    vacancies: Vec<Vacancy>,
    blocks: Blocks,
}

impl Scene {
    /// The window begins at 100, and grows by 10 a second.
    fn new(sizes: &[u64]) -> Self {
        let teams = sizes.iter().enumerate().map(|(at, size)| (format!("t{at:02}").parse().unwrap(), *size)).collect();
        let queue = Queue { teams, rating_window: 100.0, rating_window_per_s: 10.0, ..Queue::default() };
        Self { queue, pool: Vec::new(), vacancies: Vec::new(), blocks: Blocks::default() }
    }

    fn with_roles(mut self, seats: &[u64]) -> Self {
        self.queue.roles = seats.iter().enumerate().map(|(at, n)| (format!("r{at}").parse().unwrap(), *n)).collect();
        self
    }

    fn with_regions(mut self, count: usize) -> Self {
        self.queue.regions.0 = (0..count).map(|at| format!("g{at}").parse().unwrap()).collect();
        self
    }

    /// Adds an entry that has just joined, with each player's list of roles.
    fn join(&mut self, rating: i64, players: &[&[usize]]) -> &mut Waiting {
        let position = self.pool.len();
        let player = |(member, roles): (usize, &&[usize])| Player { id: user(position, member), roles: roles.to_vec() };
        self.pool.push(Waiting {
            id: RoomId::random(&"queue:q".parse().unwrap()),
            since: NOW,
            attributes: "{}".into(),
            players: players.iter().enumerate().map(player).collect(),
            total: rating * 1000 * players.len() as i64,
            rating: rating * 1000,
            latency: vec![Some(0); self.queue.regions.len()],
        });
        &mut self.pool[position]
    }

    fn with_crowd(mut self, count: usize, players: &[&[usize]]) -> Self {
        for _ in 0..count {
            self.join(1500, players);
        }
        self
    }

    /// Each has waited `step_ms` longer than the next.
    fn with_solos(mut self, ratings: &[i64], step_ms: u64) -> Self {
        for (index, &rating) in ratings.iter().enumerate() {
            self.join(rating, &[&[]]).since -= (ratings.len() - 1 - index) as u64 * step_ms;
        }
        self
    }

    /// Adds a running match, with the role of each player in each team. Without roles, any numbers will do.
    fn vacate(&mut self, team_size: usize, teams: &[&[usize]]) -> &mut Vacancy {
        let index = self.vacancies.len();
        let team = |(team, (roles, &size)): (usize, (&&[usize], &u64))| {
            let held = |role: usize| roles.iter().filter(|&&held| held == role).count();
            VacantTeam {
                players: (0..roles.len()).map(|member| user(100 * (index + 1) + team, member)).collect(),
                free: size as usize - roles.len(),
                free_roles: self.queue.roles.values().enumerate().map(|(role, &n)| n as usize - held(role)).collect(),
            }
        };
        self.vacancies.push(Vacancy {
            since: NOW,
            attributes: "{}".into(),
            region: (!self.queue.regions.is_empty()).then_some(0),
            rating: 1_500_000,
            team_size,
            teams: teams.iter().zip(self.queue.teams.values()).enumerate().map(team).collect(),
            leavers: Vec::new(),
        });
        &mut self.vacancies[index]
    }

    fn plan_at(&self, now_ms: u64, most_players: usize) -> Plan {
        let (pool, vacancies) = (Vec::from_iter(&self.pool), Vec::from_iter(&self.vacancies));
        plan(&self.queue, &pool, &vacancies, &self.blocks, now_ms, most_players)
    }

    fn plan(&self) -> Plan {
        self.plan_at(NOW, usize::MAX)
    }

    /// The positions in each lineup.
    fn matched(&self) -> Vec<Vec<usize>> {
        self.plan().lineups.iter().map(positions).collect()
    }
}

fn positions(lineup: &Lineup) -> Vec<usize> {
    lineup.entries.iter().map(|seated| seated.position).collect()
}
