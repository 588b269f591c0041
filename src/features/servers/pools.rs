//! The pools that the settings name, and the regions in which each needs servers.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    scripts::Count,
    types::{PoolSize, ServerState},
};
use crate::{
    config::Game,
    protocol::{Code, Error, ErrorReason, PoolName, RegionName, Result},
};

/// A region of None stands for a queue without regions, whose matches take any server of the pool.
pub struct Pools(BTreeMap<PoolName, BTreeSet<Option<RegionName>>>);

impl Pools {
    pub fn new(game: &Game) -> Self {
        let mut pools = BTreeMap::<_, BTreeSet<_>>::new();
        for queue in game.queues.values() {
            let Some(pool) = &queue.servers else { continue };
            let regions = pools.entry(pool.clone()).or_default();
            regions.extend(queue.regions.iter().cloned().map(Some));
            regions.extend(queue.regions.is_empty().then_some(None));
        }
        Self(pools)
    }

    /// Refuses a server that would wait for ever.
    pub fn check(&self, pool: &PoolName, region: &Option<RegionName>) -> Result<()> {
        let Some(regions) = self.0.get(pool) else {
            let fault = format!("pool: no queue has the setting servers = \"{pool}\"");
            return Err(Code::NotFound.because(fault).reason(ErrorReason::NoSuchPool));
        };
        if regions.contains(&None) || regions.contains(region) {
            return Ok(());
        }
        let names: Vec<&str> = regions.iter().flatten().map(|name| &**name).collect();
        Err(Error::invalid_field("region", format!("region: in this pool, must be one of {}", names.join(", "))))
    }

    /// Has a row for each region in the settings, so that one without servers shows.
    pub fn sizes(&self, counts: Vec<Count>) -> Vec<PoolSize> {
        let mut sizes = BTreeMap::new();
        for (pool, regions) in &self.0 {
            sizes.extend(regions.iter().map(|region| ((pool.clone(), region.clone()), (0, 0))));
        }
        for Count { pool, region, state, count } in counts {
            let (free, busy) = sizes.entry((pool, region)).or_default();
            match state {
                ServerState::Free => *free = count,
                ServerState::Busy => *busy = count,
            }
        }
        sizes.into_iter().map(|((pool, region), (free, busy))| PoolSize { pool, region, free, busy }).collect()
    }
}
