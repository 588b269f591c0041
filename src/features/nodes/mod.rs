//! The nodes that share this Redis, for the operator's overview. Each node reports its figures while the API is on.

mod scripts;
mod types;
mod worker;

use std::sync::Arc;

pub use types::Overview;

use self::{
    scripts::{LIST, MAX_AGE_MS, StoredReport},
    types::NodeReport,
    worker::Reporter,
};
use crate::{context::Context, features::presence::Presence, protocol::Result, redis::Redis, runtime::Importance};

pub struct Nodes {
    redis: Arc<Redis>,
    presence: Arc<Presence>,
}

impl Nodes {
    pub fn start(context: &Context, node_id: &str, presence: &Arc<Presence>) -> Self {
        if context.config.api.is_on() {
            let reporter = Reporter::new(context, node_id);
            context.supervisor.spawn_worker("node_report", Importance::Ordinary, reporter, Reporter::report_forever);
        }
        Self { redis: context.redis.clone(), presence: presence.clone() }
    }

    pub async fn overview(&self) -> Result<Overview> {
        let stored = LIST.run(&self.redis, &scripts::prefix(&self.redis), &MAX_AGE_MS).await?;
        let mut nodes: Vec<_> =
            stored.into_iter().map(|StoredReport { ts, report }| NodeReport { ts, ..report.0 }).collect();
        nodes.sort_by(|a, b| (a.started, &a.id).cmp(&(b.started, &b.id)));
        Ok(Overview { online: self.presence.count().await?.online, nodes })
    }
}
