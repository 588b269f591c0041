//! The table of mutes and bans. `lua/sanctions/lib/tables.lua` reads and loads its rows.

use std::sync::Arc;

use futures::{FutureExt, StreamExt, TryStreamExt, future::BoxFuture, stream};

use super::address::AddressIndex;
use crate::{
    database::{Database, Table, integer, text, user, values},
    protocol::{Error, Result},
    recorder::Recorded,
    redis::Redis,
};

const ADDRESSES_AT_ONCE: usize = 50;

static SANCTIONS: Table = Table {
    name: "sanctions",
    columns: &[
        user("user_id"),
        text("kind"),
        text("channel"),
        text("name"),
        user("by_id"),
        text("by_name"),
        text("reason"),
        integer("is_reason_shown"),
        integer("imposed_at"),
        integer("ends_at"),
        text("address"),
        integer("guest_created_at"),
    ],
    primary_key: 3,
};

pub fn tables() -> Vec<Box<dyn Recorded>> {
    vec![Box::new(Sanctions)]
}

struct Sanctions;

impl Recorded for Sanctions {
    fn table(&self) -> &'static Table {
        &SANCTIONS
    }

    /// The index of banned addresses is in no partition. Whatever lost a partition may have lost any part of it.
    fn after_load<'a>(
        &'a self,
        redis: &'a Arc<Redis>,
        database: &'a Database,
        _: &'a [String],
    ) -> BoxFuture<'a, Result<()>> {
        const COVERED: &str = "SELECT address, user_id FROM sanctions WHERE address IS NOT NULL ORDER BY imposed_at";
        async move {
            let bans: Vec<(String, String)> = database.fetch(COVERED, values![]).await?;
            let index = &AddressIndex::new(redis);
            let add = |(address, guest): (String, String)| async move {
                index.add(&address, &guest.parse().map_err(Error::internal)?).await
            };
            stream::iter(bans).map(add).buffered(ADDRESSES_AT_ONCE).try_collect().await
        }
        .boxed()
    }
}
