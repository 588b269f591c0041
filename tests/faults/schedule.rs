//! Which faults strike when. The seed decides all of it.

use std::fmt;
use std::time::Duration;

use rand::prelude::*;
use strum::{Display, VariantArray};

use crate::support::Topology;

#[derive(Clone, Copy, Display, VariantArray)]
#[strum(suffix = "Node")]
pub enum NodeFault {
    Kill,
    Pause,
    Drain,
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
    WipeRedis,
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

fn redis_faults(topology: Topology) -> Vec<RedisFault> {
    use RedisFault::*;
    let failovers = [KillPrimary, KillPrimaryAhead, PausePrimary, SwitchPrimary];
    let more = match topology {
        Topology::Single => vec![PauseRedis, RestartRedis, CrashRedis],
        Topology::Sentinel => failovers.repeat(2),
        Topology::Cluster => [&failovers.repeat(2)[..], &[MoveSlots; 3]].concat(),
    };
    [vec![RestartRedis, CrashRedis, WipeRedis, DropSubscribers], more].concat()
}

pub struct Fault<Kind> {
    pub kind: Kind,
    pub after: Duration,
    pub lasts: Duration,
    /// Picks the victim, by its remainder.
    pub dice: usize,
}

/// The three lists run side by side, each in order.
#[derive(Default)]
pub struct Round {
    pub nodes: Vec<Fault<NodeFault>>,
    pub links: Vec<Fault<LinkFault>>,
    pub redis: Vec<Fault<RedisFault>>,
}

impl Round {
    pub fn faults(&self) -> impl Iterator<Item = String> {
        let nodes = self.nodes.iter().map(|fault| fault.kind.to_string());
        let links = self.links.iter().map(|fault| fault.kind.to_string());
        nodes.chain(links).chain(self.redis.iter().map(|fault| fault.kind.to_string()))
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
}

impl Schedule {
    pub fn new(topology: Topology, seed: u64) -> Self {
        let (nodes, links) = (Deck::new(NodeFault::VARIANTS), Deck::new(LinkFault::VARIANTS));
        Self { rng: StdRng::seed_from_u64(seed), nodes, links, redis: Deck::new(&redis_faults(topology)) }
    }

    pub fn next_round(&mut self) -> Round {
        let round = Round {
            nodes: self.nodes.deal(&mut self.rng, &[0, 1, 1, 2]),
            links: self.links.deal(&mut self.rng, &[0, 1, 2, 2]),
            redis: self.redis.deal(&mut self.rng, &[0, 1, 1, 1, 1, 2]),
        };
        if round.faults().count() == 0 { self.next_round() } else { round }
    }
}
