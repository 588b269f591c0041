//! Redis's copy of each user's membership. `lua/lib/guild_membership.lua` has the layout.
//!
//! Two nodes may copy one user at once, and the older read must not win. So each takes a stamp from Redis before it
//! reads the database, and Redis keeps the copy with the highest stamp.

use std::{collections::HashMap, sync::Arc};

use futures::future::try_join_all;
use serde::Serialize;

use super::{rows::parsed, tables::GUILD_MEMBERS};
use crate::{
    context::Context,
    protocol::{Error, GuildId, Result, UserId},
    redis::{BatchScript, Batcher, arguments, script},
};

const USERS_AT_ONCE: usize = 100;

static STAMP: BatchScript<UserId, u64> = script!("guilds/stamp");
/// Answers false if the stamp is too old to be judged.
static STORE: BatchScript<Store, bool> = script!("guilds/store");
static READ: BatchScript<UserId, Option<String>> = script!("guilds/read");

arguments! {
    struct Store<'a> {
        user: &'a UserId,
        stamp: u64,
        /// Empty for none.
        guild: &'a str,
        role: &'a str,
        muted_until: u64,
    }
}

/// A user's guild, as it was read under a stamp.
#[derive(Serialize)]
pub struct StampedGuild {
    user: UserId,
    /// Empty for none.
    guild: String,
    stamp: u64,
}

pub struct Memberships {
    context: Context,
    stamps: Batcher<UserId, u64>,
    stores: Batcher<Store<'static>, bool>,
    reads: Batcher<UserId, Option<String>>,
}

impl Memberships {
    pub fn new(context: &Context) -> Arc<Self> {
        let redis = &context.redis;
        Arc::new(Self {
            context: context.clone(),
            stamps: Batcher::new(redis, &STAMP),
            stores: Batcher::new(redis, &STORE),
            reads: Batcher::new(redis, &READ),
        })
    }

    pub async fn guild_of(&self, user: &UserId) -> Result<Option<GuildId>> {
        self.reads.run(&self.context.redis.shard(user), user).await?.map(|guild| parsed(&guild)).transpose()
    }

    /// Brings the users' copies up to date, and tells their nodes. It is safe to repeat, and in any order.
    pub async fn copy(&self, users: &[UserId]) -> Result<Vec<StampedGuild>> {
        let mut copied = Vec::new();
        for some in users.chunks(USERS_AT_ONCE) {
            copied.extend(self.copy_some(some).await?);
        }
        Ok(copied)
    }

    async fn copy_some(&self, users: &[UserId]) -> Result<Vec<StampedGuild>> {
        let stamps = try_join_all(Vec::from_iter(users.iter().map(|user| self.stamp(user)))).await?;
        let rows = self.context.database()?.connect().await?.select_few(&GUILD_MEMBERS, users).await?;
        let rows: HashMap<_, _> = rows.iter().map(|row| (row[0].as_str(), row)).collect();
        let mut stores = Vec::new();
        for (user, stamp) in users.iter().zip(stamps) {
            let row = rows.get(&Some(&**user));
            let [guild, role] = [1, 2].map(|column| row.and_then(|row| row[column].as_str()).unwrap_or_default());
            let muted_until = row.and_then(|row| row[3].as_i64()).unwrap_or(0) as u64;
            stores.push(self.store(Store { user, stamp, guild, role, muted_until }));
        }
        try_join_all(stores).await
    }

    async fn stamp(&self, user: &UserId) -> Result<u64> {
        self.stamps.run(&self.context.redis.shard(user), user).await
    }

    async fn store(&self, store: Store<'_>) -> Result<StampedGuild> {
        if !self.stores.run(&self.context.redis.shard(store.user), &store).await? {
            return Err(Error::unavailable());
        }
        Ok(StampedGuild { user: store.user.clone(), guild: store.guild.into(), stamp: store.stamp })
    }
}
