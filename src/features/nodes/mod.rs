//! The nodes that share this Redis, for the operator's overview.

mod scripts;
mod types;
mod worker;

use std::sync::Arc;

pub use types::Overview;

use self::{types::disagreements, worker::Reporter};
use crate::{context::Context, features::presence::Presence, protocol::Result, redis::Redis, runtime::Importance};

pub struct Nodes {
    redis: Arc<Redis>,
    presence: Arc<Presence>,
}

impl Nodes {
    pub fn start(context: &Context, node_id: &str, presence: &Arc<Presence>) -> Self {
        let reporter = Reporter::new(context, node_id);
        context.supervisor.spawn_worker("node_report", Importance::Ordinary, reporter, Reporter::report_forever);
        Self { redis: context.redis.clone(), presence: presence.clone() }
    }

    pub async fn overview(&self) -> Result<Overview> {
        let mut nodes = scripts::list(&self.redis).await?;
        nodes.sort_by(|a, b| (a.started, &a.id).cmp(&(b.started, &b.id)));
        Ok(Overview { online: self.presence.count().await?.online, disagreements: disagreements(&nodes), nodes })
    }
}
