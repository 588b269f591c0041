//! Which faults strike when. The seed decides all of it.

use std::fmt;
use std::time::Duration;

use rand::prelude::*;
use strum::{Display, VariantArray};

use crate::support::{Engine, Topology};

#[derive(Clone, Copy, Display)]
#[strum(suffix = "Node")]
pub enum NodeFault {
    Kill,
    Pause,
    Drain,
    /// PostgreSQL has committed its batch of changes, and it has not heard so.
    KillBatchCommitting,
    /// The same, with a save.
    KillSaveCommitting,
    /// The same, with a grant of items.
    KillGrantCommitting,
}

#[derive(Clone, Copy, Display, VariantArray)]
pub enum DatabaseFault {
    /// Another client keeps every writer waiting.
    LockDatabase,
    KillDatabase,
    PauseDatabase,
    CutOffDatabase,
    /// These strike the links of one node.
    CutDatabaseLink,
    StallDatabaseLink,
}

#[derive(Clone, Copy, Display, VariantArray)]
pub enum LinkFault {
    CutRedisLink,
    StallRedisLink,
    DelayRedisLink,
    SilenceRedisLink,
    CutClientLinks,
    StallClientLinks,
    DelayClientLinks,
}

#[derive(Clone, Copy, Display)]
pub enum RedisFault {
    RestartRedis,
    /// Comes back from a snapshot that is a little old.
    CrashRedis,
    /// The same, from one that is older than SQL.
    RestoreRedis,
    WipeRedis,
    /// Wiped, and wiped again while it is loaded from SQL.
    WipeRedisTwice,
    PauseRedis,
    DropSubscribers,
    KillPrimary,
    /// Its replica has fallen behind.
    KillPrimaryAhead,
    /// It wakes after it has been replaced, and runs what it was sent meanwhile.
    PausePrimary,
    SwitchPrimary,
    MoveSlots,
}

fn redis_faults(topology: Topology, engine: Option<Engine>) -> Vec<RedisFault> {
    use RedisFault::*;
    let failovers = [KillPrimary, KillPrimaryAhead, PausePrimary, SwitchPrimary];
    let more = match topology {
        Topology::Single => vec![PauseRedis, RestartRedis, CrashRedis],
        Topology::Sentinel => failovers.repeat(2),
        Topology::Cluster => [&failovers.repeat(2)[..], &[MoveSlots; 3]].concat(),
    };
    let loads =
        engine.map_or(Vec::new(), |_| vec![WipeRedis, WipeRedisTwice, WipeRedisTwice, RestoreRedis, RestoreRedis]);
    [vec![RestartRedis, CrashRedis, WipeRedis, DropSubscribers], more, loads].concat()
}

pub struct Fault<Kind> {
    pub kind: Kind,
    pub after: Duration,
    pub lasts: Duration,
    /// Picks the victim, by its remainder.
    pub dice: usize,
}

/// The lists run side by side, each in order.
#[derive(Default)]
pub struct Round {
    pub nodes: Vec<Fault<NodeFault>>,
    pub links: Vec<Fault<LinkFault>>,
    pub redis: Vec<Fault<RedisFault>>,
    pub database: Vec<Fault<DatabaseFault>>,
}

impl Round {
    pub fn faults(&self) -> impl Iterator<Item = String> {
        let nodes = self.nodes.iter().map(|fault| fault.kind.to_string());
        let links = self.links.iter().map(|fault| fault.kind.to_string());
        let redis = self.redis.iter().map(|fault| fault.kind.to_string());
        nodes.chain(links).chain(redis).chain(self.database.iter().map(|fault| fault.kind.to_string()))
    }
}

impl<Kind: fmt::Display> fmt::Display for Fault<Kind> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} for {:?}, dice {}", self.kind, self.lasts, self.dice)
    }
}

/// Deals every kind once before it deals any again.
struct Deck<Kind> {
    kinds: Vec<Kind>,
    left: Vec<Kind>,
}

impl<Kind: Copy> Deck<Kind> {
    fn new(kinds: &[Kind]) -> Self {
        Self { kinds: kinds.to_vec(), left: Vec::new() }
    }

    fn deal(&mut self, rng: &mut StdRng, counts: &[usize]) -> Vec<Fault<Kind>> {
        if self.kinds.is_empty() {
            return Vec::new();
        }
        let count = *counts.choose(rng).unwrap();
        let one = |_| {
            if self.left.is_empty() {
                self.left.clone_from(&self.kinds);
                self.left.shuffle(rng);
            }
            let [after, lasts] = [0..1500, 100..5000].map(|range| Duration::from_millis(rng.random_range(range)));
            Fault { kind: self.left.pop().unwrap(), after, lasts, dice: rng.random_range(..3600) }
        };
        (0..count).map(one).collect()
    }
}

pub struct Schedule {
    rng: StdRng,
    nodes: Deck<NodeFault>,
    links: Deck<LinkFault>,
    redis: Deck<RedisFault>,
    database: Deck<DatabaseFault>,
}

impl Schedule {
    pub fn new(topology: Topology, engine: Option<Engine>, seed: u64) -> Self {
        use NodeFault::*;
        let (commits, database): (&[_], &[_]) = match engine {
            None => (&[], &[]),
            Some(Engine::Sqlite) => (&[], &[DatabaseFault::LockDatabase]),
            Some(Engine::Postgres) => {
                (&[KillBatchCommitting, KillSaveCommitting, KillGrantCommitting], DatabaseFault::VARIANTS)
            }
        };
        Self {
            rng: StdRng::seed_from_u64(seed),
            nodes: Deck::new(&[&[Kill, Pause, Drain], commits].concat()),
            links: Deck::new(LinkFault::VARIANTS),
            redis: Deck::new(&redis_faults(topology, engine)),
            database: Deck::new(database),
        }
    }

    pub fn next_round(&mut self) -> Round {
        let database = self.database.deal(&mut self.rng, &[0, 1, 1, 2]);
        // Play must go on while the database is away, which shows only if nothing else is wrong.
        if !database.is_empty() && self.rng.random_ratio(1, 5) {
            return Round { database, ..Round::default() };
        }
        let round = Round {
            database,
            nodes: self.nodes.deal(&mut self.rng, &[0, 1, 1, 2]),
            links: self.links.deal(&mut self.rng, &[0, 1, 2, 2]),
            redis: self.redis.deal(&mut self.rng, &[0, 1, 1, 1, 1, 2]),
        };
        if round.faults().count() == 0 { self.next_round() } else { round }
    }
}
