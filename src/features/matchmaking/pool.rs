//! A node's copy of a queue's pool. The matcher reads the pool once, and then only what has changed.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    scripts::{PoolPage, READ_POOL, TAKE_CHANGES, TakeChanges},
    summary::PoolEntry,
    terms,
    waiting::Waiting,
};
use crate::{
    config::Queue,
    protocol::{Result, RoomId},
    redis::{KeyPrefix, Redis, decode},
};

pub const PAGE_SIZE: usize = 500;
const CHANGES_PER_CALL: usize = 300;
/// Beyond this many calls, the rest of the changes wait for the next pass.
const CALLS_PER_PASS: usize = 10;

/// An entry that can be matched.
pub struct Pooled {
    /// The time at which it joined, in microseconds.
    pub order: u64,
    /// The text that it has in Redis.
    pub summary: String,
    pub waiting: Waiting,
}

/// An entry that earlier settings admitted, and that would wait for ever.
pub struct Outdated {
    pub id: RoomId,
    pub order: u64,
    pub summary: String,
}

/// The keys are orders. Two entries have the same only if Redis's clock has gone back.
#[derive(Default)]
pub struct Pool {
    entries: BTreeMap<(u64, usize), Arc<Pooled>>,
    outdated: BTreeMap<(u64, usize), Outdated>,
    /// As of the latest change that was taken, so that no entry is planned against vacancies older than itself.
    pub vacancies_changed: Option<String>,
}

impl Pool {
    /// Reads the `most` entries that have waited longest, or up to a page more.
    pub async fn read(redis: &Redis, prefix: &KeyPrefix, queue: &Queue, most: usize) -> Result<Self> {
        let (mut pool, mut after) = (Self::default(), 0);
        while pool.len() < most {
            let page = READ_POOL.run(redis, prefix, &PoolPage { after, count: PAGE_SIZE }).await?;
            let is_last = page.len() < PAGE_SIZE;
            for (summary, order) in page {
                after = order as u64;
                pool.insert(queue, after, summary)?;
            }
            if is_last {
                break;
            }
        }
        Ok(pool)
    }

    /// False if the copy can no longer be trusted.
    pub async fn catch_up(&mut self, redis: &Redis, prefix: &KeyPrefix, queue: &Queue, node: &str) -> Result<bool> {
        for _ in 0..CALLS_PER_PASS {
            let request = TakeChanges { node, count: CHANGES_PER_CALL };
            let Some(taken) = TAKE_CHANGES.run(redis, prefix, &request).await? else { return Ok(false) };
            let is_last = taken.changes.len() < CHANGES_PER_CALL;
            self.vacancies_changed = taken.vacancies_changed;
            for change in taken.changes {
                self.remove(change.order);
                change.summaries.into_iter().try_for_each(|summary| self.insert(queue, change.order, summary))?;
            }
            if is_last {
                return Ok(taken.waiting == self.len());
            }
        }
        Ok(true)
    }

    pub fn len(&self) -> usize {
        self.entries.len() + self.outdated.len()
    }

    /// Longest wait first.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Pooled>> {
        self.entries.values()
    }

    pub fn outdated(&self) -> impl Iterator<Item = &Outdated> {
        self.outdated.values()
    }

    fn insert(&mut self, queue: &Queue, order: u64, summary: String) -> Result<()> {
        let (entry, mut key) = (decode::<PoolEntry>(summary.as_bytes())?, (order, 0));
        while self.entries.contains_key(&key) || self.outdated.contains_key(&key) {
            key.1 += 1;
        }
        match terms::admit(queue, &entry, order / 1000) {
            Ok(waiting) => drop(self.entries.insert(key, Arc::new(Pooled { order, summary, waiting }))),
            Err(_) => drop(self.outdated.insert(key, Outdated { id: entry.id, order, summary })),
        }
        Ok(())
    }

    fn remove(&mut self, order: u64) {
        let mut key = (order, 0);
        while self.entries.remove(&key).is_some() || self.outdated.remove(&key).is_some() {
            key.1 += 1;
        }
    }
}
