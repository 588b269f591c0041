//! Writes this node's figures to Redis once a second.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use super::{
    scripts::{MAX_AGE_MS, REPORT, Report, prefix},
    types::NodeReport,
};
use crate::{
    context::Context,
    redis::{AsJson, Redis},
    telemetry::Metrics,
};

const INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Reporter {
    redis: Arc<Redis>,
    metrics: Arc<Metrics>,
    node: String,
    started: u64,
}

impl Reporter {
    pub fn new(Context { redis, metrics, .. }: &Context, node: &str) -> Self {
        Self { redis: redis.clone(), metrics: metrics.clone(), node: node.into(), started: redis.now_ms() }
    }

    pub async fn report_forever(self) {
        let prefix = prefix(&self.redis);
        loop {
            let request = Report { node: &self.node, report: AsJson(self.figures()), max_age_ms: MAX_AGE_MS };
            REPORT.run(&self.redis, &prefix, &request).await.ok();
            sleep(INTERVAL).await;
        }
    }

    fn figures(&self) -> NodeReport {
        let metrics = &self.metrics;
        NodeReport {
            id: self.node.clone(),
            host: std::env::var("HOSTNAME").ok(),
            version: env!("CARGO_PKG_VERSION").into(),
            started: self.started,
            // The script stores Redis's time beside the report.
            ts: 0,
            connections: metrics.connections.get(),
            messages: metrics.requests.get(&[("op", "chat.send"), ("outcome", "ok")]).map_or(0, |sent| sent.get()),
            deliveries: metrics.deliveries.get(),
            relayed: metrics.relay_messages.get(&[("outcome", "sent")]).map_or(0, |sent| sent.get()),
        }
    }
}
