//! Puts the batches of other nodes in order with the room's versions, and notices those that are lost.

use std::collections::VecDeque;

use super::batch::Header;

/// A room's members are on at most this many nodes at once. A stream that is forgotten merely causes a gap.
const MAX_STREAMS: usize = 128;
const MAX_HELD_BYTES: usize = 256 * 1024;

#[derive(Default)]
pub struct Inbound {
    /// Each stream with the sequence number of its latest batch, oldest stream first.
    positions: Vec<(u64, u64)>,
    /// Batches that were made under a version of the room which this node has yet to see.
    held: VecDeque<(Header, Box<[u8]>)>,
    held_bytes: usize,
}

#[derive(Debug, PartialEq)]
pub enum Order {
    Next,
    AfterGap,
    /// A later batch has come already, and with it the gap.
    Late,
}

impl Inbound {
    pub fn advance(&mut self, header: &Header) -> Order {
        let index = self.positions.iter().position(|(stream, _)| *stream == header.stream).unwrap_or_else(|| {
            self.positions.drain(..(self.positions.len() + 1).saturating_sub(MAX_STREAMS));
            self.positions.push((header.stream, 0));
            self.positions.len() - 1
        });
        let latest = &mut self.positions[index].1;
        let step = header.sequence.saturating_sub(*latest);
        *latest += step;
        match step {
            0 => Order::Late,
            1 => Order::Next,
            _ => Order::AfterGap,
        }
    }

    /// Past the limit it drops the oldest batches, which [`Self::advance`] then finds missing.
    pub fn hold(&mut self, header: Header, batch: &[u8]) {
        while self.held_bytes > MAX_HELD_BYTES
            && let Some((_, oldest)) = self.held.pop_front()
        {
            self.held_bytes -= oldest.len();
        }
        self.held_bytes += batch.len();
        self.held.push_back((header, batch.into()));
    }

    /// The batches that waited for this version or an earlier one.
    pub fn release(&mut self, version: u64) -> VecDeque<(Header, Box<[u8]>)> {
        let ready;
        (ready, self.held) =
            std::mem::take(&mut self.held).into_iter().partition(|(header, _)| header.version <= version);
        self.held_bytes = self.held.iter().map(|(_, batch)| batch.len()).sum();
        ready
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::features::relay::{
        batch::{Audience, Entry},
        outbound::Outbound,
    };

    proptest! {
        #![proptest_config(crate::seeded())]

        /// Messages are sent or skipped, and batches are published and then lost, repeated, overtaken or delivered.
        #[test]
        fn each_message_follows_the_one_before_it_or_a_gap(steps in vec(0..9u8, 1..80)) {
            let (mut outbound, mut inbound, mut on_the_way) = (Outbound::new(), Inbound::default(), VecDeque::new());
            let (mut sent, mut last_heard, padding) = (0, 0, vec![0; 100_000]);
            for step in steps {
                let mut arrived = None;
                match step {
                    0..=2 => {
                        sent += 1;
                        let (audience, frame) = (Audience::Others, &padding[..usize::from(step) * 50_000]);
                        outbound.add(&Entry { from: "ana", connection: sent, follows_gap: false, audience, frame }, 1);
                    }
                    3 => {
                        sent += 1;
                        outbound.skip(1);
                    }
                    4 => on_the_way.extend(outbound.take()),
                    5 => drop(on_the_way.pop_front()),
                    6 => arrived = on_the_way.front().cloned(),
                    7 => arrived = on_the_way.pop_back(),
                    _ => arrived = on_the_way.pop_front(),
                }
                let Some(batch) = arrived else { continue };
                let mut order = inbound.advance(&Header::read(&batch).unwrap());
                for Entry { connection: number, .. } in Entry::read_all(&batch).filter(|_| order != Order::Late).collect::<Vec<_>>() {
                    prop_assert!(number == last_heard + 1 || order == Order::AfterGap && number > last_heard);
                    (last_heard, order) = (number, Order::Next);
                }
            }
        }
    }
}
