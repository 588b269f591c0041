//! The messages of one room that wait to be published, and the numbering by which other nodes notice a loss.

use super::batch::{Entry, HEADER_BYTES, Header};

/// So much gathers only while Redis does not answer. The oldest messages are then dropped.
const MAX_BATCH_BYTES: usize = 256 * 1024;

pub struct Outbound {
    stream: u64,
    /// That of the last batch.
    sequence: u64,
    /// Empty, or room for a header and then the entries.
    waiting: Vec<u8>,
    /// The room's version at the latest message, and at the latest that is not in `waiting`.
    version: u64,
    previous_version: u64,
    /// The latest message was not for other nodes.
    has_skipped: bool,
    is_publishing: bool,
}

impl Outbound {
    pub fn new() -> Self {
        Self {
            stream: rand::random(),
            sequence: 0,
            waiting: Vec::new(),
            version: 0,
            previous_version: 0,
            has_skipped: false,
            is_publishing: false,
        }
    }

    pub fn is_own(&self, header: &Header) -> bool {
        header.stream == self.stream
    }

    /// True if the caller must start the task that publishes.
    pub fn add(&mut self, entry: &Entry, version: u64) -> bool {
        if self.waiting.len() > MAX_BATCH_BYTES || std::mem::take(&mut self.has_skipped) {
            (self.waiting, self.sequence, self.previous_version) = (Vec::new(), self.sequence + 1, self.version);
        }
        self.begin_batch(2 * entry.frame.len());
        entry.write(&mut self.waiting);
        self.version = version;
        !std::mem::replace(&mut self.is_publishing, true)
    }

    /// Notes a message that no other node seemed to need. If one did, the next batch shows it the gap.
    pub fn skip(&mut self, version: u64) {
        (self.has_skipped, self.version) = (true, version);
    }

    /// The next batch. After None, the task that publishes must end.
    pub fn take(&mut self) -> Option<Vec<u8>> {
        self.is_publishing = !self.waiting.is_empty();
        self.is_publishing.then(|| {
            self.sequence += 1;
            let mut batch = std::mem::take(&mut self.waiting);
            let Self { stream, sequence, version, .. } = *self;
            let previous_version = std::mem::replace(&mut self.previous_version, version);
            Header { stream, sequence, version, previous_version }.write(&mut batch);
            batch
        })
    }

    /// Has another batch follow even if no message does, so that other nodes learn of the loss.
    pub fn note_failure(&mut self) {
        self.begin_batch(0);
    }

    fn begin_batch(&mut self, bytes: usize) {
        if self.waiting.is_empty() {
            self.waiting.reserve(HEADER_BYTES + bytes);
            self.waiting.resize(HEADER_BYTES, 0);
        }
    }
}
