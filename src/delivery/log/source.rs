//! Reads logs from Redis. `lua/lib/log.lua` has their layout.

use std::sync::Arc;

use super::{
    scripts::{BackwardPage, ForwardPage, HEAD, Head, READ, READ_BACK, Read, ReadBack},
    sequencer::{Entry, Page},
};
use crate::{
    protocol::{Cursor, Error, Result},
    redis::{Batcher, KeyPrefix, Redis},
};

const PAGE_ENTRIES: usize = 200;
const PAGE_BYTES: usize = 128 * 1024;

pub struct Source {
    redis: Arc<Redis>,
    heads: Batcher<Head, Option<Cursor>>,
    ttl_ms: u64,
    max_age_ms: u64,
}

impl Source {
    /// A log expires when nobody has read or written it for `ttl_ms`, and an entry at the age of `max_age_ms`.
    pub fn new(redis: &Arc<Redis>, ttl_ms: u64, max_age_ms: u64) -> Self {
        Self { redis: redis.clone(), heads: Batcher::new(redis, &HEAD), ttl_ms, max_age_ms }
    }

    pub(super) async fn head(&self, log: &KeyPrefix, create: bool) -> Result<Option<Cursor>> {
        self.heads.run(log, &Head { create, ttl_ms: self.ttl_ms }).await
    }

    pub(super) async fn read(&self, log: &KeyPrefix, after: u64) -> Result<Page<Vec<u8>>> {
        let Self { ttl_ms, max_age_ms, .. } = *self;
        let request = Read { after_seq: after, count: PAGE_ENTRIES, bytes: PAGE_BYTES, ttl_ms, max_age_ms };
        let ForwardPage { start, head, records } = READ.run(&self.redis, log, &request).await?;
        Ok(Page { start, head, after, entries: entries(records)? })
    }

    /// Up to `count` entries before `before`, newest first, stopping once past `bytes`; and whether older ones exist.
    pub async fn read_back(
        &self,
        log: &KeyPrefix,
        before: Option<Cursor>,
        count: usize,
        bytes: usize,
    ) -> Result<(Vec<Entry<Vec<u8>>>, bool)> {
        let before_seq = before.map(|cursor| cursor.seq);
        let request = ReadBack { before_seq, count, bytes, max_age_ms: self.max_age_ms };
        let BackwardPage { records, has_older } = READ_BACK.run(&self.redis, log, &request).await?;
        Ok((entries(records)?, has_older))
    }
}

fn entries(records: Vec<bytes::Bytes>) -> Result<Vec<Entry<Vec<u8>>>> {
    records.iter().map(|record| parse_record(record)).collect()
}

pub fn parse_record(record: &[u8]) -> Result<Entry<Vec<u8>>> {
    parse(record)
        .map(|entry| entry.with(entry.body.to_vec()))
        .ok_or_else(|| Error::internal("a log has a malformed entry"))
}

/// A publish has a line for each entry.
pub(super) fn entries_in(published: &[bytes::Bytes]) -> impl Iterator<Item = Entry<&[u8]>> {
    published.iter().flat_map(|records| lines(records)).filter_map(parse)
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (ends, mut start) = (memchr::memchr_iter(b'\n', text).chain([text.len()]), 0);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// Reads `<cursor> <previous stamp> <body>`, the form in which entries are published and read.
fn parse(record: &[u8]) -> Option<Entry<&[u8]>> {
    let mut parts = record.splitn(3, |&byte| byte == b' ');
    let cursor: Cursor = str::from_utf8(parts.next()?).ok()?.parse().ok()?;
    let previous = Cursor { seq: cursor.seq.checked_sub(1)?, stamp: str::from_utf8(parts.next()?).ok()?.parse().ok()? };
    Some(Entry { previous, cursor, body: parts.next()? })
}
