//! Players queue, play, rest and queue again, until each has played enough matches.

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

use fastrand::Rng;

use crate::{
    config::Queue,
    features::{
        matchmaking::{
            plan::{Blocks, Lineup, plan},
            waiting::Waiting,
        },
        ratings::{Model, Player},
    },
    population::{Person, chance_to_win},
    record::{MATCHES, Record, Turn},
};

const PASS_INTERVAL_MS: u64 = 200;
/// From the start of a player's match until they queue again.
const AWAY_MS: Range<u64> = 300_000..900_000;

pub struct Season<'a> {
    queue: &'a Queue,
    model: Model,
    rng: Rng,
    people: Vec<Person>,
    /// When each player who is away will queue.
    returns: BinaryHeap<Reverse<(u64, usize)>>,
    /// How many have yet to play `MATCHES`. The others play on, so that the queue stays as busy.
    unfinished: usize,
    record: Record,
}

impl<'a> Season<'a> {
    pub fn new(queue: &'a Queue, players: usize) -> Self {
        let (model, mut rng) = (Model::default(), Rng::with_seed(1));
        let people = (0..players).map(|_| Person::random(&mut rng, queue, model.initial)).collect();
        let returns = (0..players).map(|id| Reverse((rng.u64(..AWAY_MS.end), id))).collect();
        Self { queue, model, rng, people, returns, unfinished: players, record: Record::default() }
    }

    pub fn play(mut self) -> Record {
        let (mut pool, mut now_ms) = (Vec::new(), 0);
        while self.unfinished > 0 {
            now_ms += PASS_INTERVAL_MS;
            while let Some(&Reverse((since, id))) = self.returns.peek().filter(|next| next.0.0 <= now_ms) {
                self.returns.pop();
                pool.push(self.people[id].entry(id, since));
            }
            let lineups = plan(self.queue, &Vec::from_iter(&pool), &[], &Blocks::default(), now_ms, usize::MAX).lineups;
            let mut is_matched = vec![false; pool.len()];
            for lineup in &lineups {
                self.play_match(&pool, lineup, now_ms);
                lineup.entries.iter().for_each(|seated| is_matched[seated.position] = true);
            }
            let mut is_matched = is_matched.into_iter();
            pool.retain(|_| is_matched.next() == Some(false));
        }
        self.record
    }

    fn play_match(&mut self, pool: &[Waiting], lineup: &Lineup, now_ms: u64) {
        let cast = || lineup.entries.iter().map(|seated| (seated.team, &self.people[pool[seated.position].id]));
        let lead = cast().map(|(team, person)| if team == 0 { person.skill } else { -person.skill }).sum();
        let chance = chance_to_win(lead, lineup.entries.len() / 2);
        let skills = || cast().map(|(_, person)| person.skill);
        let spread = skills().fold(f64::MIN, f64::max) - skills().fold(f64::MAX, f64::min);
        let winner = usize::from(self.rng.f64() >= chance);
        let player = |(side, person): (usize, &Person)| Player {
            skill: person.estimate,
            side,
            place: u64::from(side != winner),
            is_deserter: false,
            is_substitute: false,
        };
        let estimates = self.model.rate(&Vec::from_iter(cast().map(player))).expect("a match has two teams");
        for (seated, estimate) in lineup.entries.iter().zip(estimates) {
            let entry = &pool[seated.position];
            let person = &mut self.people[entry.id];
            (person.estimate, person.matches) = (estimate, person.matches + 1);
            self.unfinished -= usize::from(person.matches == MATCHES);
            let turn = Turn {
                skill: person.skill,
                rating: estimate.rating,
                wait_s: (now_ms - entry.since) as f64 / 1000.0,
                favourite: chance.max(1.0 - chance),
                spread,
                has_first_choice: seated.roles.first() == person.roles.first(),
            };
            self.record.add(person.matches, turn);
            self.returns.push(Reverse((now_ms + self.rng.u64(AWAY_MS), entry.id)));
        }
    }
}
