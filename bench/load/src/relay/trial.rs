//! The moves of one trial, and the check of each that arrives.

use serde_json::{Value, json};

use super::SEATS;
use crate::delays::{Delays, now_us};

/// Three numbers of 8 bytes, and then padding: when the move was due, its sender, and their count of earlier moves.
pub const MOVE_BYTES: usize = 64;

pub struct Trial {
    pub began_us: u64,
    /// By sender.
    sent: Vec<u64>,
    /// By reader, and by the sender's seat: the count that the next move must have.
    awaited: Vec<[u64; SEATS]>,
    /// Moves that came out of order, twice, to the wrong player or under the wrong id, and notices of lost ones.
    pub faults: u64,
    delays: Delays,
    /// From when each move was due until it was written.
    pub lateness: Delays,
}

impl Trial {
    pub fn new(players: usize) -> Self {
        let (sent, awaited) = (vec![0; players], vec![[0; SEATS]; players]);
        Self { sent, awaited, faults: 0, delays: Delays::default(), lateness: Delays::default(), began_us: now_us() }
    }

    pub fn write_move(&mut self, sender: usize, due_us: u64, out: &mut [u8]) {
        let numbers = [due_us, sender as u64, self.sent[sender]];
        out[..24].copy_from_slice(numbers.map(u64::to_le_bytes).as_flattened());
        self.sent[sender] += 1;
    }

    /// Every server sends a header that ends with the sender's id, and then the move.
    pub fn read_move(&mut self, reader: usize, frame: &[u8], ids: &[String], now_us: u64) {
        let Some((header, bytes)) = frame.split_last_chunk::<MOVE_BYTES>() else {
            self.faults += 1;
            return;
        };
        let [due_us, sender, count] = [0, 1, 2].map(|nth| u64::from_le_bytes(bytes.as_chunks().0[nth]));
        // It is left over from an earlier trial.
        if due_us < self.began_us {
            return;
        }
        let sender = sender as usize;
        let is_from_other = sender != reader && sender / SEATS == reader / SEATS;
        let awaited = &mut self.awaited[reader][sender % SEATS];
        self.faults += u64::from(!is_from_other || count != *awaited || !header.ends_with(ids[sender].as_bytes()));
        *awaited = count + 1;
        self.delays.record(due_us, now_us);
    }

    pub fn missing(&self) -> u64 {
        (self.lateness.count * (SEATS as u64 - 1)).saturating_sub(self.delays.count)
    }

    pub fn is_complete(&self) -> bool {
        self.missing() == 0 && self.faults == 0
    }

    pub fn report(&self) -> Value {
        json!({
            "complete": self.is_complete(),
            "moves": self.lateness.count,
            "missing": self.missing(),
            "faults": self.faults,
            "p99_ms": self.delays.percentile_ms(0.99),
            "late_p99_ms": self.lateness.percentile_ms(0.99),
        })
    }
}
