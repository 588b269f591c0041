//! The scripts in `lua/nodes`. `lua/nodes/lib/reports.lua` has the layout.

use super::types::NodeReport;
use crate::{
    protocol::Result,
    redis::{AsJson, KeyPrefix, PositionalScript, Redis, arguments, replies, script},
};

/// A node that has not reported for this long is taken to be gone.
pub const MAX_AGE_MS: u64 = 5000;

pub static REPORT: PositionalScript<Report, ()> = script!("nodes/report");
/// Takes [`MAX_AGE_MS`].
static LIST: PositionalScript<u64, Vec<StoredReport>> = script!("nodes/list");

pub fn prefix(redis: &Redis) -> KeyPrefix {
    redis.prefix("fleet")
}

pub async fn list(redis: &Redis) -> Result<Vec<NodeReport>> {
    let stored = LIST.run(redis, &prefix(redis), &MAX_AGE_MS).await?;
    Ok(stored.into_iter().map(|StoredReport { ts, report }| NodeReport { ts, ..report.0 }).collect())
}

arguments! {
    pub struct Report<'a> {
        pub node: &'a str,
        pub report: AsJson<NodeReport>,
        pub max_age_ms: u64,
    }
}

replies! {
    pub struct StoredReport {
        pub ts: u64,
        pub report: AsJson<NodeReport>,
    }
}
