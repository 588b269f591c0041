//! How long players wait in a queue, by role and region.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{maker::MatchMaker, pool::Pool, scripts::READ_WAITS, service::Matchmaking};
use crate::protocol::{QueueName, RegionName, Result, RoleName};

/// Of a longer queue, only so many entries are counted.
const MOST_ENTRIES: usize = 20_000;

/// A queue's waits.
#[derive(Serialize, JsonSchema)]
pub struct QueueWaits {
    /// A row for each role and region.
    waits: Vec<RoleWait>,
}

/// The waits for one role in one region.
#[derive(Serialize, JsonSchema)]
struct RoleWait {
    /// Null for those who will play any role, and in a queue without roles.
    role: Option<RoleName>,
    /// Null for those who have no nearest region, and in a queue without regions.
    region: Option<RegionName>,
    /// The waiting players whose first choice and nearest region these are, among the 20,000 oldest entries.
    players: u64,
    /// Among those players. Null if there are none.
    longest_wait_ms: Option<u64>,
    /// The mean wait of those who lately got this role in this region. Null if nobody has for an hour.
    recent_wait_ms: Option<u64>,
}

impl Matchmaking {
    pub async fn waits(&self, queue: &QueueName) -> Result<QueueWaits> {
        let MatchMaker { context, prefix, queue, .. } = &*self.queue(queue)?;
        let (redis, roles) = (&context.redis, Vec::from_iter(queue.roles.keys()));
        let (recent, pool) =
            tokio::try_join!(READ_WAITS.run(redis, prefix, &()), Pool::read(redis, prefix, queue, MOST_ENTRIES))?;
        let every = |count: usize| (0..count.max(1)).map(move |index| (count > 0).then_some(index));
        let cells = every(roles.len()).flat_map(|role| every(queue.regions.len()).map(move |region| (role, region)));
        // The number of players, and when the first of them joined.
        let mut rows: BTreeMap<_, (u64, Option<u64>)> = cells.map(|cell| (cell, (0, None))).collect();
        for entry in pool.entries().map(|entry| &entry.waiting) {
            let has_report = entry.latency.len() == 1 || entry.latency.iter().any(|ms| *ms != Some(0));
            let nearest = entry.latency.iter().enumerate().filter_map(|(region, ms)| Some(((*ms)?, region))).min();
            let region = nearest.filter(|_| has_report).map(|(_, region)| region);
            for player in &entry.players {
                let (players, since) = rows.entry((player.roles.first().copied(), region)).or_default();
                (*players, *since) = (*players + 1, since.or(Some(entry.since)));
            }
        }
        let waits = rows.into_iter().map(|((role, region), (players, since))| {
            let (role, region) = (role.map(|at| roles[at].clone()), region.map(|at| queue.regions[at].clone()));
            let field = format!("{} {}", role.as_deref().unwrap_or(""), region.as_deref().unwrap_or(""));
            let longest_wait_ms = since.map(|since| redis.now_ms().saturating_sub(since));
            RoleWait { role, region, players, longest_wait_ms, recent_wait_ms: recent.get(&field).copied() }
        });
        Ok(QueueWaits { waits: waits.collect() })
    }
}
