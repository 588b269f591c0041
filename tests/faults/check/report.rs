//! What the checker found, and how much it looked at.

use std::collections::BTreeMap;
use std::fmt;

use crate::record::{Record, Time};

/// A broken promise breaks again for every client, so only the first few of a kind are printed.
const EXAMPLES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Violation {
    /// A message skipped, repeated or out of place, with no gap before it.
    BrokenOrder,
    NeverDelivered,
    StoredTwice,
    AcknowledgedButLost,
    NeedlessGap,
    OverCapacity,
    InTwoRooms,
    /// A seat whose user does not have it.
    GhostSeat,
    StaleRoom,
    StaleList,
    WrongPresence,
    SlowRecovery,
    InternalError,
}

#[derive(Default)]
pub struct Report {
    pub violations: BTreeMap<Violation, usize>,
    pub counts: BTreeMap<&'static str, usize>,
    /// For each round, the milliseconds from the end of its faults to the last sign of trouble.
    pub recoveries: Vec<Time>,
    faults: BTreeMap<String, usize>,
}

impl Report {
    pub fn violation(&mut self, kind: Violation, record: &Record, detail: String) {
        let count = self.violations.entry(kind).or_default();
        *count += 1;
        if *count <= EXAMPLES {
            println!("  {kind:?} at {}, client {}: {detail:.700}", record.at, record.client);
        }
    }

    pub fn count(&mut self, figure: &'static str) {
        *self.counts.entry(figure).or_default() += 1;
    }

    pub fn fault(&mut self, kind: String) {
        *self.faults.entry(kind).or_default() += 1;
        self.count("faults");
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{:?}", self.faults)?;
        for (figure, count) in &self.counts {
            writeln!(out, "{count:>9} {figure}")?;
        }
        let mut recoveries = self.recoveries.clone();
        recoveries.sort();
        if let Some(slowest) = recoveries.last() {
            let (rounds, median) = (recoveries.len(), recoveries[recoveries.len() / 2]);
            writeln!(out, "recovery in {rounds} rounds: median {median} ms, slowest {slowest} ms")?;
        }
        write!(out, "violations: {:?}", self.violations)
    }
}
