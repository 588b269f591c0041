//! The tables of users, revocations and groups. `lua/accounts/lib/tables.lua` reads and loads their rows.

use futures::{FutureExt, future::BoxFuture};

use crate::{
    database::{Database, Row, Table, integer, text, user, values},
    protocol::{Result, UserId, text::fold},
    recorder::Recorded,
};

pub static USERS: Table = Table {
    name: "users",
    columns: &[
        user("user_id"),
        text("name"),
        text("folded_name"),
        integer("seen_at"),
        integer("named_at"),
        integer("created_at"),
        integer("owns_data"),
        text("session"),
    ],
    primary_key: 1,
};

static REVOCATIONS: Table = Table {
    name: "revocations",
    columns: &[user("user_id"), integer("revoked_at"), integer("expires_at")],
    primary_key: 1,
};

static USER_GROUPS: Table = Table {
    name: "user_groups",
    columns: &[user("user_id"), text("group_name"), integer("is_member"), integer("changed_at"), integer("expires_at")],
    primary_key: 2,
};

pub fn tables() -> Vec<Box<dyn Recorded>> {
    vec![Box::new(Users), Box::new(Expiring(&REVOCATIONS)), Box::new(Expiring(&USER_GROUPS))]
}

pub async fn recorded_last_seen(database: &Database, user: &UserId) -> Result<Option<u64>> {
    let found = database.fetch::<(Option<i64>,)>("SELECT seen_at FROM users WHERE user_id = $1", values![user]);
    Ok(found.await?.pop().and_then(|(seen_at,)| seen_at).map(|seen_at| seen_at as u64))
}

struct Users;

impl Recorded for Users {
    fn table(&self) -> &'static Table {
        &USERS
    }

    fn forgotten_by_redis(&self) -> &'static [&'static str] {
        &["seen_at"]
    }

    fn complete(&self, row: &mut Row) {
        row[2] = row[1].as_str().map(fold).into();
    }
}

struct Expiring(&'static Table);

impl Recorded for Expiring {
    fn table(&self) -> &'static Table {
        self.0
    }

    fn prune<'a>(&'a self, database: &'a Database, now_ms: u64) -> BoxFuture<'a, Result<()>> {
        database.delete_where(self.0, "expires_at < $1", values![now_ms]).boxed()
    }
}
