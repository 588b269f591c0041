//! The tables of the open reports and of the moderators' log. `lua/moderation/lib/tables.lua` reads and loads their rows.

use std::sync::Arc;

use futures::{FutureExt, future::BoxFuture};
use serde_json::Value as Json;

use super::{
    action_log::MAX_ENTRIES,
    scripts::{LOG_TAG, MERGE_LOG, REPORTS_TAG, log_prefix},
};
use crate::{
    config::Config,
    database::{Database, Row, Table, Value, integer, text, user, values},
    protocol::{Result, UserId},
    recorder::Recorded,
    redis::{Redis, digest},
};

static REPORTS: Table = Table {
    name: "reports",
    columns: &[
        text("report_id"),
        integer("position"),
        text("messages"),
        integer("filed_at"),
        user("by_id"),
        text("by_name"),
        user("user_id"),
        text("user_name"),
        text("reason"),
        text("channel"),
        text("target"),
        text("source"),
    ],
    primary_key: 1,
};

static DELETED_MESSAGES: Table =
    Table { name: "deleted_messages", columns: &[text("digest"), integer("deleted_at")], primary_key: 1 };

static MODERATION_LOG: Table = Table {
    name: "moderation_log",
    columns: &[
        integer("position"),
        integer("logged_us"),
        integer("previous_us"),
        text("entry"),
        integer("logged_at"),
        text("action"),
        user("by_id"),
        user("user_id"),
    ],
    primary_key: 1,
};

pub fn tables(config: &Config) -> Vec<Box<dyn Recorded>> {
    let retention_ms = config.moderation.retention_ms;
    vec![Box::new(Reports { retention_ms }), Box::new(DeletedMessages), Box::new(Log { retention_ms })]
}

fn parse(cell: &Value) -> Json {
    serde_json::from_str(cell.as_str().unwrap_or_default()).unwrap_or_default()
}

struct Reports {
    retention_ms: u64,
}

impl Recorded for Reports {
    fn table(&self) -> &'static Table {
        &REPORTS
    }

    fn partition(&self, _: &[Value]) -> String {
        REPORTS_TAG.into()
    }

    fn partitions(&self) -> Vec<String> {
        vec![REPORTS_TAG.into()]
    }

    fn complete(&self, row: &mut Row) {
        let report = parse(&row[2]);
        let (by, user) = (&report["by"], &report["user"]);
        // A guest's reports count against their address, which a report does not keep.
        let author = by["id"].as_str().and_then(|id| id.parse::<UserId>().ok()).filter(|id| !id.is_guest());
        row.truncate(2);
        row.extend(values![report["messages"].to_string(), report["ts"].as_u64().unwrap_or_default()]);
        let texts = [
            &by["id"],
            &by["name"],
            &user["id"],
            &user["name"],
            &report["reason"],
            &report["channel"],
            &report["target"],
        ];
        row.extend(texts.map(|text| text.as_str().into()));
        row.push(author.map(|id| digest(&[&id])).into());
    }

    fn prune<'a>(&'a self, database: &'a Database, now_ms: u64) -> BoxFuture<'a, Result<()>> {
        let oldest = now_ms.saturating_sub(self.retention_ms);
        async move {
            database.delete_where(&REPORTS, "position < $1", values![oldest]).await?;
            database.delete_where(&DELETED_MESSAGES, "deleted_at < $1", values![oldest]).await
        }
        .boxed()
    }
}

struct DeletedMessages;

impl Recorded for DeletedMessages {
    fn table(&self) -> &'static Table {
        &DELETED_MESSAGES
    }

    fn partition(&self, _: &[Value]) -> String {
        REPORTS_TAG.into()
    }
}

struct Log {
    retention_ms: u64,
}

impl Recorded for Log {
    fn table(&self) -> &'static Table {
        &MODERATION_LOG
    }

    fn partition(&self, _: &[Value]) -> String {
        LOG_TAG.into()
    }

    fn partitions(&self) -> Vec<String> {
        vec![LOG_TAG.into()]
    }

    fn complete(&self, row: &mut Row) {
        let (entry, logged_at) = (parse(&row[3]), row[1].as_i64().map(|us| us / 1000));
        // The backend's id is empty.
        let by = entry["by"]["id"].as_str().filter(|id| !id.is_empty());
        let user = entry["user"].as_str().or(entry["subject"]["id"].as_str()).filter(|id| !id.is_empty());
        row.truncate(4);
        row.extend(values![logged_at, entry["action"].as_str(), by, user]);
    }

    fn after_load<'a>(
        &'a self,
        redis: &'a Arc<Redis>,
        _: &'a Database,
        tags: &'a [String],
    ) -> BoxFuture<'a, Result<()>> {
        async move {
            let (log, is_loaded) = (log_prefix(redis), tags.iter().any(|tag| tag == LOG_TAG));
            while is_loaded && MERGE_LOG.run(redis, &log, &self.retention_ms).await? {}
            Ok(())
        }
        .boxed()
    }

    /// An erasure finds only the entries that Redis has, so the table must keep no others.
    fn prune<'a>(&'a self, database: &'a Database, now_ms: u64) -> BoxFuture<'a, Result<()>> {
        const TOO_MANY: &str = "position <= (SELECT MAX(position) FROM moderation_log) - $1";
        let oldest = now_ms.saturating_sub(self.retention_ms);
        async move {
            database.delete_where(&MODERATION_LOG, "logged_at < $1", values![oldest]).await?;
            database.delete_where(&MODERATION_LOG, TOO_MANY, values![MAX_ENTRIES as u64]).await
        }
        .boxed()
    }
}
