//! What all players of one generator share: the rules, and the record of their delays and faults.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    time::Duration,
};

use serde_json::{Map, Value, json};

use crate::delays::Delays;

pub const DELIVERY: &str = "delivery";
/// How late the generator itself was in starting an action.
pub const LATENESS: &str = "generator";
const ANY_REQUEST: &str = "request";

#[derive(clap::Args)]
pub struct Rules {
    /// Such as wss://lobby.example/ws; with several, each connection goes to any one
    #[arg(required = true)]
    pub urls: Vec<String>,
    /// The mean time between one player's actions
    #[arg(long, default_value_t = 3000)]
    pub think_ms: u64,
    /// Messages in the world channel, from all players together
    #[arg(long, default_value_t = 10.0)]
    pub world_per_second: f64,
    /// The bucket, and the public channel, to use; by default a random name keeps the run apart from real players
    #[arg(long)]
    name: Option<String>,
    /// Buckets over which to spread the players, in place of the one of `--name`
    #[arg(long, num_args = 1..)]
    pub bucket: Vec<String>,
}

pub struct Game {
    pub rules: Rules,
    pub name: String,
    pub players: Cell<usize>,
    pub last_in_world: Cell<u64>,
    /// Messages that were missing, doubled or out of order.
    pub faults: Cell<u64>,
    /// By op, and by the names above.
    delays: RefCell<BTreeMap<&'static str, Delays>>,
    failures: RefCell<BTreeMap<String, u64>>,
}

impl Game {
    pub fn new(rules: Rules) -> Self {
        let name = rules.name.clone().unwrap_or_else(|| format!("load-{}", fastrand::u32(..)));
        let (players, last_in_world, faults, delays, failures) = Default::default();
        Self { rules, name, players, last_in_world, faults, delays, failures }
    }

    pub fn record(&self, what: &'static str, delay: Duration) {
        self.delays.borrow_mut().entry(what).or_default().record(0, delay.as_micros() as u64);
    }

    pub fn record_request(&self, op: &'static str, delay: Duration) {
        self.record(op, delay);
        self.record(ANY_REQUEST, delay);
    }

    pub fn record_failure(&self, error: anyhow::Error) {
        *self.failures.borrow_mut().entry(error.to_string()).or_default() += 1;
    }

    /// What has happened since the last report.
    pub fn report(&self) -> Value {
        let summary = |delays: Delays| {
            let [p50_ms, p99_ms] = [0.5, 0.99].map(|fraction| delays.percentile_ms(fraction));
            json!({"count": delays.count, "p50_ms": p50_ms, "p99_ms": p99_ms})
        };
        let ops: Map<_, _> = self.delays.take().into_iter().map(|(op, delays)| (op.into(), summary(delays))).collect();
        let (failures, faults) = (self.failures.take(), self.faults.take());
        let complete = failures.is_empty() && faults == 0;
        json!({"complete": complete, "failures": failures, "out_of_sequence": faults, "ops": ops})
    }
}
