//! Reads a bucket's list from Redis.

use std::{collections::HashSet, sync::Arc};

use bytes::Bytes;

use super::Listing;
use crate::{
    features::buckets::Buckets,
    protocol::{Bucket, Filter, PageCursor, Result, input::MAX_SAFE_INTEGER},
    store::{Batcher, Script, Store, args, decode, script},
};

static PAGE: Script = script!("lobby/page", ["clock", "version", "list"], allow_oom);
static PEEK: Script = script!("lobby/peek", ["clock", "batch", "version"], allow_oom);

pub(super) const MAX_PAGE: usize = 200;

pub struct Source {
    pub buckets: Arc<Buckets>,
    pub scan_depth: usize,
    store: Arc<Store>,
    peeks: Batcher,
}

/// One atomic read.
pub(super) struct Page {
    pub rooms: Vec<Listing>,
    pub more: bool,
    pub version: u64,
    pub length: usize,
    now: u64,
}

/// The rooms that fitted a filter.
pub struct Scan {
    pub rooms: Vec<Listing>,
    pub next: Option<PageCursor>,
    /// How many rooms were looked at.
    pub depth: usize,
    /// A room edited since this time may no longer fit.
    pub seen: u64,
}

impl Source {
    pub(super) fn new(store: &Arc<Store>, buckets: &Arc<Buckets>, scan_depth: usize) -> Self {
        Self { buckets: buckets.clone(), scan_depth, store: store.clone(), peeks: Batcher::new(store, &PEEK) }
    }

    /// The list's version and length.
    pub(super) async fn peek(&self, bucket: &Bucket) -> Result<(u64, usize)> {
        self.peeks.run(&self.buckets.scope(bucket), args![]).await
    }

    pub(super) async fn page(&self, bucket: &Bucket, after: Option<&PageCursor>, count: usize) -> Result<Page> {
        let (score, room) = after.map(|after| (after.score.to_string(), &*after.room)).unwrap_or_default();
        let (rooms, more, version, length, now, neglected): (Vec<Bytes>, _, _, _, _, bool) =
            self.store.run(&PAGE, &self.buckets.scope(bucket), args![count, score, room]).await?;
        if neglected {
            self.buckets.note_use(bucket);
        }
        Ok(Page { rooms: rooms.iter().map(|json| decode(json)).collect::<Result<_>>()?, more, version, length, now })
    }

    /// Looks through at most `depth` rooms after a position for `limit` that fit.
    pub async fn scan(
        &self,
        bucket: &Bucket,
        after: Option<PageCursor>,
        filter: &Filter,
        (limit, depth): (usize, usize),
    ) -> Result<Scan> {
        let mut scan = Scan { rooms: Vec::new(), next: after, depth: 0, seen: 0 };
        // Most filters pass most rooms, so the first page is only as long as the answer.
        let mut count = limit;
        let mut taken = HashSet::new();
        loop {
            let page = self.page(bucket, scan.next.as_ref(), count.min(depth - scan.depth).min(MAX_PAGE)).await?;
            if scan.seen == 0 {
                scan.seen = if filter.is_empty() { MAX_SAFE_INTEGER } else { page.now };
            }
            let mut rooms = page.rooms.into_iter();
            while scan.rooms.len() < limit
                && let Some(room) = rooms.next()
            {
                (scan.next, scan.depth) = (Some(room.position()), scan.depth + 1);
                // A room whose score fell between two pages is on both.
                if room.fits(filter) && taken.insert(room.id.clone()) {
                    scan.rooms.push(room);
                }
            }
            if !page.more && rooms.len() == 0 {
                return Ok(Scan { next: None, ..scan });
            } else if scan.rooms.len() == limit || scan.depth == depth {
                return Ok(scan);
            }
            count = MAX_PAGE;
        }
    }
}
