//! Every table in the database, other than the recorder's own. Backups work from these lists too.

use futures::{FutureExt, future::BoxFuture};

use crate::{
    config::{Config, LiveGame},
    database::{Connection, Database, Row, Table, integer, user, values},
    features::{
        accounts, audit, boards, cards, guilds, items, moderation, ratings, rewards, rooms, sanctions,
        saves::{SAVE_DELETIONS, SAVES, erase_saves_until},
        settings, social,
    },
    jobs,
    protocol::{Result, UserId},
    recorder::{Nonces, Record, Recorded, TableScripts},
    redis::script,
    write_through::{IDEMPOTENCY_KEYS, OUTBOX, erase_writes, lock_users},
};

/// The tables that a request changes in a transaction of its own.
pub static WRITTEN_THROUGH: &[&Table] = &[
    &IDEMPOTENCY_KEYS,
    &OUTBOX,
    &SAVES,
    &SAVE_DELETIONS,
    &rooms::MATCHES,
    &rooms::MATCH_PLAYERS,
    &accounts::LINKS,
    &items::ITEMS,
    &items::LEDGER,
    &rewards::CHECKINS,
    &rewards::COUNTERS,
    &rewards::SHOP_STOCK,
    &rewards::DRAW_PULLS,
    &rewards::CLAIMS,
    &rewards::CODE_BATCHES,
    &rewards::CODE_CLAIMS,
    &rewards::MAIL,
    &rewards::TRADES,
    &guilds::GUILDS,
    &guilds::GUILD_REQUESTS,
    &guilds::GUILD_SANCTIONS,
    &guilds::GUILD_LOG,
    &settings::SETTING_CHANGES,
    &audit::AUDIT,
];

/// The tables that are written behind, in the order in which they are loaded. `lua/app/lib/tables.lua` has them too.
pub fn recorded(config: &Config, game: &LiveGame) -> Vec<Box<dyn Recorded>> {
    let shared: Vec<Box<dyn Recorded>> = vec![Box::new(Erasures), Box::new(Nonces)];
    let lists = [
        shared,
        accounts::tables(),
        sanctions::tables(),
        social::tables(rewards::on_friendships(game)),
        guilds::tables(),
        boards::tables(config),
        cards::tables(),
        ratings::tables(),
        moderation::tables(config),
        jobs::tables(),
    ];
    lists.into_iter().flatten().collect()
}

pub(super) static TABLE_SCRIPTS: TableScripts = TableScripts {
    take_changes: script!("app/take_changes"),
    load_rows: script!("app/load_rows"),
    list_records: script!("app/list_records"),
};

pub static ERASURES: Table = Table {
    name: "erasures",
    columns: &[user("user_id"), integer("erased_at"), integer("expires_at")],
    primary_key: 1,
};

struct Erasures;

impl Recorded for Erasures {
    fn table(&self) -> &'static Table {
        &ERASURES
    }

    /// A database that was restored from a backup gets its erasures from Redis, and must carry them out again.
    fn after_write<'a>(&'a self, transaction: &'a mut Connection, records: &'a [&Record]) -> BoxFuture<'a, Result<()>> {
        let read = |row: &Row| Some((row[0].as_str()?.parse::<UserId>().ok()?, row[1].as_i64()? as u64));
        let erasures: Vec<_> = records.iter().flat_map(|record| &record.rows).filter_map(read).collect();
        async move {
            let users = Vec::from_iter(erasures.iter().map(|(user, _)| user));
            lock_users(transaction, &users).await?;
            guilds::lock_guilds_of(transaction, &users).await?;
            for (user, erased_at) in &erasures {
                erase_saves_until(transaction, user, *erased_at).await?;
                rewards::erase_rewards_until(transaction, user, *erased_at).await?;
                guilds::erase_from_guilds_until(transaction, user, *erased_at).await?;
                rooms::erase_from_matches(transaction, user, *erased_at).await?;
                erase_writes(transaction, user, *erased_at).await?;
            }
            Ok(())
        }
        .boxed()
    }

    fn prune<'a>(&'a self, database: &'a Database, now_ms: u64) -> BoxFuture<'a, Result<()>> {
        database.delete_where(&ERASURES, "expires_at < $1", values![now_ms]).boxed()
    }
}
