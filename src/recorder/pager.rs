//! Sends a load's rows to Redis, a page at a time.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use futures::{StreamExt, stream::FuturesUnordered};
use serde::{Serialize, Serializer};
use tokio::sync::{mpsc, oneshot};

use super::{
    record::Recorded,
    scripts::{Load, LoadRows},
    shared::Shared,
};
use crate::{
    database::{Row, Value},
    protocol::{Error, Result},
    redis::{AsJson, KeyPrefix},
};

const ROWS_PER_CALL: usize = 500;
/// About two full pages, so that Redis always has the next, and players' calls never queue behind much more than that.
const BYTES_UNDER_WAY: usize = 64 * 1024;

/// This node's hold on a partition that it is loading.
pub struct Lease {
    pub prefix: KeyPrefix,
    /// The versions that Redis may have, the applied one first.
    pub versions: Vec<u64>,
    pub next_step: AtomicU64,
    /// How many records Redis had, if its keys were scanned.
    pub found: AtomicU64,
}

impl Lease {
    pub fn step(&self) -> u64 {
        self.next_step.fetch_add(1, Ordering::Relaxed)
    }
}

/// One call of `lua/app/load_rows.lua`.
pub struct Page {
    lease: Arc<Lease>,
    table: &'static str,
    was_empty: bool,
    keys: Vec<u8>,
    rows: Vec<u8>,
}

/// Gathers one partition's records of one table into pages. A record is never split.
pub struct Pager<'a> {
    pub shared: &'a Shared,
    pub pages: &'a mpsc::Sender<Page>,
    pub lease: &'a Arc<Lease>,
    pub was_empty: bool,
    /// Redis may have the records already.
    pub removes: bool,
    pub keys: Vec<Row>,
    pub rows: Vec<Row>,
}

impl<'a> Pager<'a> {
    pub fn new(shared: &'a Shared, pages: &'a mpsc::Sender<Page>, lease: &'a Arc<Lease>, was_empty: bool) -> Self {
        Self { shared, pages, lease, was_empty, removes: false, keys: Vec::new(), rows: Vec::new() }
    }

    pub async fn begin_record(&mut self, recorded: &dyn Recorded, key: &[Value]) -> Result<()> {
        if self.keys.len() + self.rows.len() >= ROWS_PER_CALL {
            self.send(recorded).await?;
        }
        self.keys.extend(self.removes.then(|| key.to_vec()));
        Ok(())
    }

    pub async fn send(&mut self, recorded: &dyn Recorded) -> Result<()> {
        if self.keys.is_empty() && self.rows.is_empty() {
            return Ok(());
        }
        let count = self.rows.chunk_by(|one, next| one.starts_with(&next[..recorded.key_len()])).count();
        self.shared.context.metrics.database_records.get_or_create(&[("direction", "loaded")]).inc_by(count as u64);
        let (keys, rows) = (for_lua(&mut self.keys)?, for_lua(&mut self.rows)?);
        let page =
            Page { lease: self.lease.clone(), table: recorded.table().name, was_empty: self.was_empty, keys, rows };
        self.pages.send(page).await.map_err(|_| Error::unavailable())
    }
}

/// Takes the rows, as JSON. Lua would round a number, and takes a null for true.
fn for_lua(rows: &mut Vec<Row>) -> Result<Vec<u8>> {
    struct Cells(Row);
    struct Cell<'a>(&'a Value);
    impl Serialize for Cells {
        fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            out.collect_seq(self.0.iter().map(Cell))
        }
    }
    impl Serialize for Cell<'_> {
        fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            match self.0 {
                Value::Text(Some(text)) => out.serialize_str(text),
                Value::Integer(Some(number)) => out.collect_str(number),
                _ => out.serialize_bool(false),
            }
        }
    }
    let mut json = Vec::with_capacity(64 * rows.len());
    serde_json::Serializer::new(&mut json).collect_seq(rows.drain(..).map(Cells)).map_err(Error::internal)?;
    Ok(json)
}

/// Small pages go together, or a Redis that is slow to answer would cost a wait for each table of each partition.
pub async fn send_pages(shared: Arc<Shared>, mut queue: mpsc::Receiver<Page>) -> Result<()> {
    let (mut calls, mut bytes, mut last_of_partition) = (FuturesUnordered::new(), 0, HashMap::new());
    loop {
        tokio::select! {
            Some(page) = queue.recv(), if bytes < BYTES_UNDER_WAY => {
                let (size, (sending, sent)) = (page.keys.len() + page.rows.len(), oneshot::channel::<()>());
                let (shared, earlier) = (&shared, last_of_partition.insert(page.lease.prefix.tag().to_owned(), sent));
                bytes += size;
                calls.push(async move {
                    // A partition's pages keep their order.
                    let _sending = sending;
                    if let Some(earlier) = earlier {
                        earlier.await.ok();
                    }
                    send_page(shared, page).await.map(|()| size)
                });
            }
            Some(size) = calls.next() => bytes -= size?,
            else => return Ok(()),
        }
    }
}

async fn send_page(shared: &Shared, Page { lease, table, was_empty, keys, rows }: Page) -> Result<()> {
    let config = &shared.context.config;
    let (guest_ttl_ms, retention_ms) = (config.auth.guest_ttl_ms, config.moderation.retention_ms);
    let load = AsJson(Load { was_empty, guest_ttl_ms, retention_ms });
    let request = LoadRows { step: lease.step(), table, load, keys: &keys, rows: &rows };
    let is_stored = shared.scripts.load_rows.run(&shared.context.redis, &lease.prefix, &request).await?;
    if is_stored { Ok(()) } else { Err(Error::unavailable()) }
}
