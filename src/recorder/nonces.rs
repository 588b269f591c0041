//! The nonces of changes that must not be made twice, such as a sum's. A retry may come after Redis has been loaded.

use futures::{FutureExt, future::BoxFuture};

use super::record::Recorded;
use crate::{
    database::{Database, Table, Value, integer, text, values},
    protocol::Result,
};

pub static NONCES: Table = Table {
    name: "nonces",
    columns: &[text("tag"), text("digest"), text("result"), integer("expires_at")],
    primary_key: 2,
};

pub struct Nonces;

impl Recorded for Nonces {
    fn table(&self) -> &'static Table {
        &NONCES
    }

    fn key_len(&self) -> usize {
        2
    }

    fn partition(&self, key: &[Value]) -> String {
        key[0].as_str().unwrap_or_default().into()
    }

    fn prune<'a>(&'a self, database: &'a Database, now_ms: u64) -> BoxFuture<'a, Result<()>> {
        database.delete_where(&NONCES, "expires_at < $1", values![now_ms]).boxed()
    }
}
