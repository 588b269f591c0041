//! The queue inside an outbox. For a slow reader, a newer state of a subject replaces the older ones in it.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, Hash, RandomState},
    io::IoSlice,
    sync::LazyLock,
};

use bytes::Buf;

use super::frame::Frame;

/// What a state describes, such as one room.
#[derive(Clone, Copy, PartialEq)]
pub struct Subject(u64);

impl Subject {
    pub fn of(name: impl Hash) -> Self {
        // Keyed, so that no player can choose a name that collides with another.
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(HASHER.hash_one(name))
    }
}

/// Whether a later chunk may replace this one while it waits.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Is always sent, and depends on no state.
    Event,
    /// Is always sent, and so are the states before it. A reply, for example, may refer to the state that it follows.
    Barrier,
    /// Says everything about its subject, so the subject's earlier states and deltas need not be sent.
    State(Subject),
    /// A change to the subject's last state.
    Delta(Subject),
    /// Is of no use once it is old, such as a player's move.
    Droppable,
}

impl Role {
    fn droppable(self, bytes: usize) -> u32 {
        if self == Self::Droppable { bytes as u32 } else { 0 }
    }
}

/// The bytes that a socket has not taken yet.
#[derive(Default)]
pub struct Backlog {
    chunks: VecDeque<(Frame, Role)>,
    bytes: usize,
    /// The part of `bytes` that is [`Role::Droppable`].
    droppable_bytes: u32,
    front_started: bool,
}

impl Backlog {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn droppable_bytes(&self) -> usize {
        self.droppable_bytes as usize
    }

    /// The bytes that must be sent.
    pub fn required_bytes(&self) -> usize {
        self.bytes - self.droppable_bytes()
    }

    pub fn push(&mut self, chunk: Frame, role: Role) {
        self.bytes += chunk.len();
        self.droppable_bytes += role.droppable(chunk.len());
        self.chunks.push_back((chunk, role));
    }

    /// Drops the subject's states and deltas back to the last barrier, except one that is half written.
    pub fn forget(&mut self, subject: Subject) {
        for index in (usize::from(self.front_started)..self.chunks.len()).rev() {
            let (length, role) = (self.chunks[index].0.len(), self.chunks[index].1);
            if role == Role::Barrier {
                return;
            } else if role == Role::State(subject) || role == Role::Delta(subject) {
                self.bytes -= length;
                self.chunks.remove(index);
            }
        }
    }

    /// Drops the oldest droppable chunks until `most` bytes of them remain, and puts `notice` in their place. It keeps the
    /// newest, and one that is half written.
    pub fn drop_oldest(&mut self, most: usize, notice: impl FnOnce() -> Frame) {
        let (mut notice, mut index) = (Some(notice), 0);
        let candidates = usize::from(self.front_started)..self.chunks.len().saturating_sub(1);
        let Self { chunks, bytes, droppable_bytes, .. } = self;
        chunks.retain_mut(|(chunk, role)| {
            index += 1;
            if *role != Role::Droppable || *droppable_bytes as usize <= most || !candidates.contains(&(index - 1)) {
                return true;
            }
            let dropped = std::mem::replace(chunk, notice.take().map(|notice| notice()).unwrap_or_default());
            *bytes = *bytes + chunk.len() - dropped.len();
            *droppable_bytes = *droppable_bytes + chunk.len() as u32 - dropped.len() as u32;
            !chunk.is_empty()
        });
    }

    /// Keeps the states that are queued from being replaced.
    pub fn seal(&mut self) {
        if let Some((_, role)) = self.chunks.iter_mut().rfind(|(_, role)| *role != Role::Droppable) {
            *role = Role::Barrier;
        }
    }

    pub fn chunks(&self) -> impl Iterator<Item = &Frame> {
        self.chunks.iter().map(|(chunk, _)| chunk)
    }

    /// Points `slices` at the front of the backlog, and returns those that it filled.
    pub fn front<'a, 's>(&'a self, slices: &'s mut [IoSlice<'a>]) -> &'s [IoSlice<'a>] {
        let count = self.chunks.len().min(slices.len());
        for (slice, (chunk, _)) in slices.iter_mut().zip(&self.chunks) {
            *slice = IoSlice::new(chunk);
        }
        &slices[..count]
    }

    pub fn advance(&mut self, mut written: usize) {
        self.bytes -= written;
        while let Some((front, role)) = self.chunks.front_mut() {
            self.droppable_bytes -= role.droppable(written.min(front.len()));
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
        (self.bytes, self.droppable_bytes) =
            self.chunks.front().map_or((0, 0), |(front, role)| (front.len(), role.droppable(front.len())));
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

    #[test]
    fn a_state_replaces_its_subjects_unless_one_is_half_written_or_a_barrier_follows() {
        let (room, party) = (Subject::of("room"), Subject::of("party"));
        let (mut backlog, mut wire) = (Backlog::default(), vec![]);
        backlog.push("room1 ".into(), Role::State(room));
        write(&mut backlog, 2, &mut wire);

        for (chunk, role) in [
            ("room2 ", Role::State(room)),
            ("room3 ", Role::State(room)),
            ("ticket ", Role::Barrier),
            ("room4 ", Role::State(room)),
            ("delta ", Role::Delta(room)),
            ("party ", Role::State(party)),
            ("chat ", Role::Event),
            ("room5", Role::State(room)),
        ] {
            if let Role::State(subject) = role {
                backlog.forget(subject);
            }
            backlog.push(chunk.into(), role);
        }

        while backlog.bytes() > 0 {
            write(&mut backlog, usize::MAX, &mut wire);
        }
        assert_eq!(String::from_utf8(wire).unwrap(), "room1 room3 ticket party chat room5");
    }

    #[test]
    fn a_notice_replaces_the_oldest_droppable_chunks_and_nothing_else_is_dropped() {
        let (mut backlog, mut wire) = (Backlog::default(), vec![]);
        for chunk in ["move1 ", "move2 ", "chat ", "move3 ", "move4 ", "reply ", "move5 "] {
            backlog.push(chunk.into(), if chunk.starts_with("move") { Role::Droppable } else { Role::Event });
        }
        write(&mut backlog, 2, &mut wire);
        backlog.seal();

        backlog.drop_oldest(20, || "gap ".into());
        assert_eq!((backlog.droppable_bytes(), backlog.required_bytes()), (20, 11));
        backlog.drop_oldest(0, || "GAP ".into());

        while backlog.bytes() > 0 {
            write(&mut backlog, usize::MAX, &mut wire);
        }
        assert_eq!((&wire[..], backlog.droppable_bytes()), (&b"move1 GAP chat reply move5 "[..], 0));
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
                backlog.push(chunk.into(), Role::Event);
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
