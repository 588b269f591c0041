//! A user's location. It is not transferred to a linked account: it ends when the guest's socket closes.

use super::{
    index::{Index, Kind},
    scripts::{RetiredPage, SCAN_RETIRED, SETTLE_RETIRED, Settle},
    service::Nearby,
};
use crate::{
    personal_data::{Erase, Export},
    protocol::{Location, Result, UserId},
    redis::Each,
};

impl Export for Nearby {
    type Data = Option<Location>;

    async fn export(&self, user: &UserId) -> Result<Option<Location>> {
        let Some(service) = &self.service else { return Ok(None) };
        service.location_of(user).await
    }
}

impl Erase for Nearby {
    /// Erasing the user's presence has retired their entry. This removes their entries ahead of the sweeper,
    /// and also those from a time when the feature was on.
    async fn erase(&self, user: &UserId) -> Result<()> {
        let (redis, users) = (&self.redis, Index::new(&self.redis, Kind::Users));
        let (shard, mut from) = (redis.shard(user), 0);
        loop {
            let RetiredPage { cursor, mut entries } = SCAN_RETIRED.run(redis, &shard, &from).await?;
            entries.retain(|entry| entry.id == **user);
            if !entries.is_empty() {
                users.remove(&entries).await?;
                SETTLE_RETIRED.run(redis, &shard, &Settle { forgets_all: true, entries: Each(&entries) }).await?;
            }
            if cursor == 0 {
                return Ok(());
            }
            from = cursor;
        }
    }
}
