use std::{collections::VecDeque, io::IoSlice};

use bytes::Buf;

use super::Frame;

/// The bytes that a socket has not taken yet.
#[derive(Default)]
pub struct Backlog {
    chunks: VecDeque<Frame>,
    bytes: usize,
    front_started: bool,
}

impl Backlog {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn push(&mut self, chunk: Frame) {
        self.bytes += chunk.len();
        self.chunks.push_back(chunk);
    }

    /// Points `slices` at the front of the backlog, and returns those that it filled.
    pub fn front<'a, 's>(&'a self, slices: &'s mut [IoSlice<'a>]) -> &'s [IoSlice<'a>] {
        let count = self.chunks.len().min(slices.len());
        for (slice, chunk) in slices.iter_mut().zip(&self.chunks) {
            *slice = IoSlice::new(chunk);
        }
        &slices[..count]
    }

    pub fn advance(&mut self, mut written: usize) {
        self.bytes -= written;
        while let Some(front) = self.chunks.front_mut() {
            if front.len() > written {
                front.advance(written);
                self.front_started |= written > 0;
                return;
            }
            written -= front.len();
            self.chunks.pop_front();
            self.front_started = false;
        }
        // An idle socket holds no queue.
        self.chunks = VecDeque::new();
    }

    /// Keeps only what is half written, since a close frame cannot start inside another frame.
    pub fn abandon(&mut self) {
        self.chunks.truncate(usize::from(self.front_started));
        self.chunks.shrink_to_fit();
        self.bytes = self.chunks.front().map_or(0, Frame::len);
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    fn write(backlog: &mut Backlog, most: usize, wire: &mut Vec<u8>) {
        let mut slices = [IoSlice::new(&[]); 3];
        let taken: Vec<u8> = backlog.front(&mut slices).iter().flat_map(|slice| slice.to_vec()).take(most).collect();
        backlog.advance(taken.len());
        wire.extend(taken);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_wire_gets_whole_chunks_in_order_even_when_the_rest_is_abandoned(
            steps in vec((vec(any::<u8>(), 1..20), 0..30usize), 1..30),
        ) {
            let (mut backlog, mut wire, mut pushed, mut boundaries) = (Backlog::default(), vec![], Vec::<u8>::new(), vec![0]);
            for (chunk, taken) in steps {
                pushed.extend(&chunk);
                boundaries.push(pushed.len());
                backlog.push(chunk.into());
                write(&mut backlog, taken, &mut wire);
                prop_assert_eq!(backlog.bytes(), pushed.len() - wire.len());
            }
            let next_boundary = *boundaries.iter().find(|&&boundary| boundary >= wire.len()).unwrap();
            backlog.abandon();
            write(&mut backlog, usize::MAX, &mut wire);
            prop_assert_eq!(&wire[..], &pushed[..next_boundary]);
            prop_assert_eq!(backlog.bytes(), 0);
        }
    }
}
