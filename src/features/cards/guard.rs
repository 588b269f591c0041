//! Stops a node whose settings do not fit the cards that are stored.

use std::{sync::atomic::Ordering, time::Duration};

use anyhow::ensure;
use futures::future::try_join_all;
use tokio::time::sleep;

use super::Cards;
use crate::{
    config::CardField,
    store::{Batcher, Script, args, script},
};

static COLUMNS: Script = script!("cards/columns", ["batch", "card"], allow_oom);

const RETRY_INTERVAL: Duration = Duration::from_millis(250);

/// A field's min, its bits, and the highest value that was ever stored.
type Stored = (i64, u32, i64);

impl Cards {
    /// Waits for Redis for as long as it takes.
    pub async fn check_stored(&self) -> anyhow::Result<()> {
        if self.is_checked() {
            return Ok(());
        }
        let columns = Batcher::new(&self.store, &COLUMNS);
        let read = async |shard| columns.run::<Vec<(String, i64, u32, i64)>>(&shard, args![]).await;
        let shards = loop {
            match try_join_all(self.store.shards().map(read)).await {
                Ok(shards) => break shards,
                Err(_) => sleep(RETRY_INTERVAL).await,
            }
        };
        for (name, min, bits, highest) in shards.into_iter().flatten() {
            self.fields.get(&name).map_or(Ok(()), |field| check(&name, field, (min, bits, highest)))?;
        }
        self.is_checked.store(true, Ordering::Relaxed);
        Ok(())
    }

    pub fn is_checked(&self) -> bool {
        self.is_checked.load(Ordering::Relaxed)
    }
}

fn check(name: &str, field: &CardField, (min, bits, highest): Stored) -> anyhow::Result<()> {
    let otherwise = "or declare a field of another name";
    ensure!(field.min == min, "cards.{name}.min was {min} when cards were stored: restore it, {otherwise}");
    ensure!(field.max >= highest, "cards.{name}.max is below {highest}, which was stored: raise it, {otherwise}");
    ensure!(
        field.bits() == bits,
        "cards.{name} is stored in {bits} bits, not {}: set its bits to {bits} and its max to at most {}, {otherwise}",
        field.bits(),
        min.saturating_add(2_i64.saturating_pow(bits) - 1),
    );
    Ok(())
}
