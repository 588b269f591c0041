//! The tables of cards and of their fields' layouts. `lua/cards/lib/tables.lua` reads and loads their rows.

use std::sync::Arc;

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use futures::{FutureExt, future::BoxFuture};

use crate::{
    database::{Connection, Database, Table, Value, integer, text, user, values},
    protocol::Result,
    recorder::{Record, Recorded},
    redis::{Redis, USER_SHARDS, shard_of},
};

static CARD_FIELDS: Table = Table {
    name: "card_fields",
    columns: &[
        integer("shard"),
        text("field"),
        integer("min"),
        integer("bits"),
        integer("highest"),
        integer("initial"),
    ],
    primary_key: 2,
};

pub static UNNAMED_CARDS: Table = Table {
    name: "unnamed_cards",
    columns: &[integer("shard"), text("digest"), text("field"), integer("value"), integer("initial")],
    primary_key: 3,
};

static CARDS: Table = Table {
    name: "cards",
    columns: &[user("user_id"), text("field"), integer("value"), integer("initial")],
    primary_key: 2,
};

pub fn tables() -> Vec<Box<dyn Recorded>> {
    let by_shard = |table, key_len| Box::new(ByShard { table, key_len });
    vec![by_shard(&CARD_FIELDS, 1), by_shard(&UNNAMED_CARDS, 2), Box::new(NamedCards)]
}

struct ByShard {
    table: &'static Table,
    key_len: usize,
}

impl Recorded for ByShard {
    fn table(&self) -> &'static Table {
        self.table
    }

    fn key_len(&self) -> usize {
        self.key_len
    }

    fn partition(&self, key: &[Value]) -> String {
        format!("u:{}", key[0].as_i64().unwrap_or_default())
    }
}

struct NamedCards;

impl Recorded for NamedCards {
    fn table(&self) -> &'static Table {
        &CARDS
    }

    fn after_write<'a>(&'a self, transaction: &'a mut Connection, cards: &'a [&Record]) -> BoxFuture<'a, Result<()>> {
        async move {
            if has_unnamed(transaction).await? {
                let users: Vec<_> = cards.iter().filter_map(|card| card.key[0].as_str()).collect();
                delete_unnamed(transaction, &users).await?;
            }
            Ok(())
        }
        .boxed()
    }

    /// A copy may have written a card under its digest after it wrote it under its user's id.
    fn repair<'a>(&'a self, _: &'a Arc<Redis>, database: &'a Database) -> BoxFuture<'a, Result<()>> {
        const NEXT: &str = "SELECT user_id FROM cards WHERE user_id > $1 ORDER BY user_id LIMIT 2000";
        async move {
            let mut after = String::new();
            loop {
                let mut transaction = database.begin().await?;
                let found = transaction.fetch::<(String,)>(NEXT, values![after]).await?;
                let users: Vec<_> = found.iter().map(|(user,)| user.as_str()).collect();
                if users.is_empty() || !has_unnamed(&mut transaction).await? {
                    return Ok(());
                }
                delete_unnamed(&mut transaction, &users).await?;
                transaction.commit().await?;
                after = users[users.len() - 1].into();
            }
        }
        .boxed()
    }
}

async fn has_unnamed(connection: &mut Connection) -> Result<bool> {
    Ok(!connection.fetch::<(i64,)>("SELECT shard FROM unnamed_cards LIMIT 1", values![]).await?.is_empty())
}

/// The user's shard and digest, which is as `UserNumber.field` in Lua makes it.
pub fn unnamed_key(user: &str) -> (usize, String) {
    (shard_of(user, USER_SHARDS), hex::encode(&digest(&SHA1_FOR_LEGACY_USE_ONLY, user.as_bytes()).as_ref()[..12]))
}

async fn delete_unnamed(transaction: &mut Connection, users: &[&str]) -> Result<()> {
    let keys: Vec<_> = users.iter().map(|user| unnamed_key(user)).collect();
    transaction.delete(&UNNAMED_CARDS, 2, &keys).await
}
