//! Exports and erases what waits for a user's next webhook. With the setting off, Redis is not asked.

use super::{
    scripts::{ERASE, OfUser, READ, Record},
    service::Offline,
    types::MissedEntry,
};
use crate::{
    context::Context,
    personal_data::{Erase, Export},
    protocol::{Result, UserId},
};

impl Export for Offline {
    type Data = Vec<MissedEntry>;

    async fn export(&self, user: &UserId) -> Result<Vec<MissedEntry>> {
        let Context { config, redis, .. } = &self.context;
        if !config.offline.enabled {
            return Ok(Vec::new());
        }
        let Record { closed, open } = READ.run(redis, &redis.shard(user), &OfUser { user }).await?;
        Ok(closed.into_iter().chain(open).flat_map(|batch| batch.entries).collect())
    }
}

impl Erase for Offline {
    /// Other users' batches have only the id of a sender, and leave an erased one out of their events.
    async fn erase(&self, user: &UserId) -> Result<()> {
        let Context { config, redis, .. } = &self.context;
        if config.offline.enabled {
            ERASE.run(redis, &redis.shard(user), &OfUser { user }).await?;
        }
        Ok(())
    }
}
