//! The table of scheduled jobs. `lua/jobs/lib/tables.lua` reads and loads its rows.

use super::scripts::{SCHEDULED_SHARDS, scheduled_tag};
use crate::{
    database::{Row, Table, Value, integer, text, user},
    recorder::Recorded,
    redis::shard_of,
};

static JOBS: Table = Table {
    name: "jobs",
    columns: &[text("job_id"), text("task"), integer("due_at"), user("user_id"), integer("is_listed"), text("kind")],
    primary_key: 1,
};

pub fn tables() -> Vec<Box<dyn Recorded>> {
    vec![Box::new(Jobs)]
}

struct Jobs;

impl Recorded for Jobs {
    fn table(&self) -> &'static Table {
        &JOBS
    }

    fn partition(&self, key: &[Value]) -> String {
        scheduled_tag(shard_of(key[0].as_str().unwrap_or_default(), SCHEDULED_SHARDS))
    }

    fn partitions(&self) -> Vec<String> {
        (0..SCHEDULED_SHARDS).map(scheduled_tag).collect()
    }

    /// A job's kind is the first string in its JSON.
    fn complete(&self, row: &mut Row) {
        row[5] = row[1].as_str().and_then(|task| task.split('"').nth(1)).into();
    }
}
