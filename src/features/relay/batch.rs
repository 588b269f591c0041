//! What one node publishes for a room: a header, and then the messages that gathered since its last publish.
//!
//! Old and new nodes share a Redis during an upgrade, so a new layout needs a new mark.

use bytes::{Buf, BufMut};

use super::binary::take_short;
use crate::{features::seats::OBSERVERS_MARK, protocol::UserId};

const MARK: [u8; 2] = [OBSERVERS_MARK, b'r'];
/// What `Room.note_second_node` in `lua/rooms/lib/room.lua` publishes.
pub const SECOND_NODE: [u8; 2] = [OBSERVERS_MARK, b'n'];
pub const HEADER_BYTES: usize = MARK.len() + 4 * size_of::<u64>();

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    /// Random, for each node and room.
    pub stream: u64,
    /// Starts at 1. It skips a number wherever messages went unpublished.
    pub sequence: u64,
    /// The version of the room by which the senders and their audiences were checked.
    pub version: u64,
    /// The same, for the latest message before this batch.
    pub previous_version: u64,
}

/// One message, checked and framed.
#[derive(Debug, PartialEq)]
pub struct Entry<'a> {
    pub from: &'a str,
    /// Random, for each connection and seat.
    pub connection: u64,
    /// Earlier messages of this sender may be missing.
    pub follows_gap: bool,
    pub audience: Audience<'a>,
    pub frame: &'a [u8],
}

#[derive(Debug, PartialEq)]
pub enum Audience<'a> {
    Others,
    Team(&'a str),
    Members(Vec<&'a str>),
}

impl Header {
    /// Fills the room that was left at the start of `batch`.
    pub fn write(&self, mut batch: &mut [u8]) {
        batch.put_slice(&MARK);
        [self.stream, self.sequence, self.version, self.previous_version].into_iter().for_each(|n| batch.put_u64(n));
    }

    /// None for a publish that is not the relay's.
    pub fn read(batch: &[u8]) -> Option<Self> {
        let mut rest = batch.strip_prefix(&MARK)?;
        let mut next = || rest.try_get_u64().ok();
        Some(Self { stream: next()?, sequence: next()?, version: next()?, previous_version: next()? })
    }
}

impl<'a> Audience<'a> {
    pub fn members(ids: impl IntoIterator<Item = &'a UserId>) -> Self {
        Self::Members(ids.into_iter().map(|id| &**id).collect())
    }
}

impl<'a> Entry<'a> {
    pub fn write(&self, batch: &mut Vec<u8>) {
        put_name(batch, self.from);
        batch.put_u64(self.connection);
        batch.put_u8(self.follows_gap.into());
        match &self.audience {
            Audience::Others => batch.put_u8(0),
            Audience::Team(team) => {
                batch.put_u8(1);
                put_name(batch, team);
            }
            Audience::Members(ids) => {
                batch.extend([2, ids.len() as u8]);
                ids.iter().for_each(|id| put_name(batch, id));
            }
        }
        batch.put_u32(self.frame.len() as u32);
        batch.put_slice(self.frame);
    }

    pub fn read_all(batch: &'a [u8]) -> impl Iterator<Item = Self> {
        let mut rest = batch.get(HEADER_BYTES..).unwrap_or_default();
        std::iter::from_fn(move || Self::read(&mut rest))
    }

    fn read(rest: &mut &'a [u8]) -> Option<Self> {
        let (from, connection) = (take_name(rest)?, rest.try_get_u64().ok()?);
        let follows_gap = rest.try_get_u8().ok()? != 0;
        let audience = match rest.try_get_u8().ok()? {
            0 => Audience::Others,
            1 => Audience::Team(take_name(rest)?),
            _ => Audience::Members((0..rest.try_get_u8().ok()?).map(|_| take_name(rest)).collect::<Option<_>>()?),
        };
        let length = rest.try_get_u32().ok()?;
        Some(Self { from, connection, follows_gap, audience, frame: rest.split_off(..length as usize)? })
    }
}

/// No id or team's name has more than 255 bytes.
fn put_name(batch: &mut Vec<u8>, name: &str) {
    batch.put_u8(name.len() as u8);
    batch.put_slice(name.as_bytes());
}

fn take_name<'a>(rest: &mut &'a [u8]) -> Option<&'a str> {
    str::from_utf8(take_short(rest)?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_reads_as_it_was_written_and_a_cut_one_gives_only_whole_entries() {
        let longest = "é".repeat(127) + "x";
        let entries = [Audience::Others, Audience::Team("red"), Audience::Members(vec!["bo", &longest])]
            .map(|audience| Entry { from: &longest, connection: 7, follows_gap: true, audience, frame: b"\x81\x011" });
        let (header, mut batch) =
            (Header { stream: 1, sequence: 2, version: 4, previous_version: 3 }, vec![0; HEADER_BYTES]);
        entries.iter().for_each(|entry| entry.write(&mut batch));
        header.write(&mut batch);

        assert_eq!(Header::read(&batch), Some(header));
        assert_eq!(Entry::read_all(&batch).collect::<Vec<_>>(), entries);
        for cut in 0..batch.len() {
            let read: Vec<_> = Entry::read_all(&batch[..cut]).collect();
            assert!(read.len() < entries.len() && entries.starts_with(&read), "cut at {cut}");
        }
    }
}
