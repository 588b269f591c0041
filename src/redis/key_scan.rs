//! Goes through the keys under some prefixes, a page at a time.

use std::{collections::HashMap, sync::Arc};

use bytes::Bytes;
use redis::cmd;

use super::{
    client::Redis,
    key_prefix::KeyPrefix,
    primary::{Primary, Routes},
};
use crate::protocol::{Error, Result};

const KEYS_PER_PAGE: usize = 1000;

pub struct KeyScan<'a> {
    redis: &'a Redis,
    /// Each prefix's place in the caller's list, by its name.
    prefixes: HashMap<&'a str, usize>,
    routes: Arc<Routes>,
    links: u64,
    /// Those still to be scanned. The last is at `cursor`.
    primaries: Vec<Arc<Primary>>,
    cursor: u64,
}

impl<'a> KeyScan<'a> {
    /// The prefixes must be bare tags.
    pub fn new(redis: &'a Redis, prefixes: &'a [KeyPrefix]) -> Result<Self> {
        let (routes, links) = (redis.routes.load_full(), redis.partitions.links());
        let owners = prefixes.iter().map(|prefix| routes.owner(prefix.slot).cloned());
        let mut primaries = owners.collect::<Option<Vec<_>>>().ok_or_else(Error::unavailable)?;
        primaries.sort_by(|one, other| one.address.cmp(&other.address));
        primaries.dedup_by(|one, other| one.address == other.address);
        let prefixes = prefixes.iter().map(KeyPrefix::name).zip(0..).collect();
        Ok(Self { redis, prefixes, routes, links, primaries, cursor: 0 })
    }

    /// For each key, the index of its prefix and what follows that prefix's colon. A key may come twice.
    pub async fn next_page(&mut self) -> Result<Option<Vec<(usize, String)>>> {
        let Some(primary) = self.primaries.last() else { return Ok(None) };
        let mut connection = primary.commands().map_err(|_| Error::unavailable())?;
        let page = cmd("SCAN").arg(self.cursor).arg("COUNT").arg(KEYS_PER_PAGE).query_async(&mut connection).await;
        let keys: Vec<Bytes>;
        (self.cursor, keys) =
            page.map_err(
                |error| if error.code() == Some("NOPERM") { Error::internal(error) } else { Error::unavailable() },
            )?;
        if self.cursor == 0 {
            self.primaries.pop();
        }
        let split = |key: &Bytes| {
            let key = str::from_utf8(key).ok()?;
            let (prefix, suffix) = key.split_at(key.find('}')? + 1);
            Some((*self.prefixes.get(prefix)?, suffix.strip_prefix(':')?.to_owned()))
        };
        Ok(Some(keys.iter().filter_map(split).collect()))
    }

    /// Fails if keys may have been missed, because a slot has moved or a server has been replaced.
    pub fn check_whole(&self) -> Result<()> {
        let is_whole =
            Arc::ptr_eq(&self.routes, &self.redis.routes.load()) && self.links == self.redis.partitions.links();
        if is_whole { Ok(()) } else { Err(Error::unavailable()) }
    }
}

impl Redis {
    /// The tags that have a key with this suffix.
    pub async fn tags_with_key(&self, suffix: &str) -> Result<Vec<String>> {
        let (ending, mut tags) = (format!("}}:{suffix}"), Vec::new());
        for primary in self.routes.load_full().primaries() {
            let (mut connection, mut cursor) = (primary.commands().map_err(|_| Error::unavailable())?, 0_u64);
            loop {
                let mut scan = cmd("SCAN");
                scan.arg(cursor).arg("MATCH").arg(format!("*{ending}")).arg("COUNT").arg(KEYS_PER_PAGE);
                let keys: Vec<String>;
                (cursor, keys) = scan.query_async(&mut connection).await.map_err(Error::internal)?;
                tags.extend(keys.iter().filter_map(|key| Some(self.prefix_named(key)?.tag().to_owned())));
                if cursor == 0 {
                    break;
                }
            }
        }
        Ok(tags)
    }
}
