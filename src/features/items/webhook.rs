//! The webhook event of each entry in the ledger.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;

use super::{ledger::entries_of, types::Entry};
use crate::{
    database::{Connection, values},
    protocol::{Error, Result, UserId},
    webhooks::{Event, EventData, EventType, EventTypes, Storage},
    write_through::OutboxJob,
};

const LEDGER_ENTRY: EventType =
    EventType { name: "ledger.entry", storage: Storage::Job, is_result: false, expiry: None };

/// A user, and one item of one of their entries.
type LedgerRow = (String, String, i64, i64, String, Option<String>, String, i64);

/// The data of `ledger.entry`: a player's items have changed.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LedgerEvent")]
pub struct LedgerEntry {
    user: UserId,
    #[serde(flatten)]
    entry: Entry,
}

impl EventData for LedgerEntry {
    fn subject(&self) -> [String; 2] {
        [self.entry.id.clone(), String::new()]
    }
}

impl LedgerEntry {
    pub fn register(types: &mut EventTypes) {
        types.register::<Self>(LEDGER_ENTRY);
    }
}

/// Queues the events of the entries with these ids. It reads them from the ledger, so it sends nothing that is erased.
#[derive(Serialize, Deserialize)]
pub struct PostEntries(pub(super) Vec<String>);

impl OutboxJob for PostEntries {
    const KIND: &'static str = "ledger_event";
}

impl PostEntries {
    pub async fn events(&self, connection: &mut Connection) -> Result<Vec<Event>> {
        let query = format!(
            "SELECT user_id, entry_id, number, created_at, source, reason, item, gained - spent FROM ledger \
             WHERE {} ORDER BY entry_id",
            connection.is_among_few("entry_id")
        );
        let ids = serde_json::to_string(&self.0).map_err(Error::internal)?;
        let rows: Vec<LedgerRow> = connection.fetch(AssertSqlSafe(query), values![ids]).await?;
        let mut events = Vec::new();
        for rows in rows.chunk_by(|a, b| a.1 == b.1) {
            let user: UserId = rows[0].0.parse().map_err(Error::internal)?;
            let rows = rows.iter().cloned().map(|row| (row.1, row.2, row.3, row.4, row.5, row.6, row.7));
            for entry in entries_of(rows.collect())? {
                events.push(Event::new(LEDGER_ENTRY.name, entry.ts, &LedgerEntry { user: user.clone(), entry })?);
            }
        }
        Ok(events)
    }
}
