//! Writes this node's figures to Redis once a second, and compares its file with the other nodes'.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tokio::time::sleep;

use super::{
    scripts::{MAX_AGE_MS, REPORT, Report, list, prefix},
    types::{NodeReport, disagreements},
};
use crate::{
    context::Context,
    redis::{AsJson, Redis},
    telemetry::Metrics,
};

const INTERVAL: Duration = Duration::from_secs(1);
const REPORTS_PER_COMPARISON: usize = 5;

#[derive(Clone)]
pub struct Reporter {
    redis: Arc<Redis>,
    metrics: Arc<Metrics>,
    node: String,
    started: u64,
    file: BTreeMap<String, String>,
}

impl Reporter {
    pub fn new(Context { config, redis, metrics, .. }: &Context, node: &str) -> Self {
        Self {
            redis: redis.clone(),
            metrics: metrics.clone(),
            node: node.into(),
            started: redis.now_ms(),
            file: config.shared_digests(),
        }
    }

    pub async fn report_forever(self) {
        let (prefix, mut sections) = (prefix(&self.redis), Vec::new());
        for round in (0..REPORTS_PER_COMPARISON).cycle() {
            let request = Report { node: &self.node, report: AsJson(self.figures()), max_age_ms: MAX_AGE_MS };
            REPORT.run(&self.redis, &prefix, &request).await.ok();
            if round == 1
                && let Ok(found) = list(&self.redis).await.map(|nodes| disagreements(&nodes))
                && found != sections
            {
                sections = found;
                self.announce(&sections);
            }
            sleep(INTERVAL).await;
        }
    }

    fn announce(&self, sections: &[String]) {
        self.metrics.settings_disagreements.set(sections.len() as i64);
        if sections.is_empty() {
            tracing::info!("the nodes' settings files agree again");
        } else {
            tracing::warn!(sections = sections.join(", "), "the nodes' settings files differ in what they must share");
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
            settings_version: metrics.settings_version.get(),
            settings_refused: metrics.settings_refused.get(),
            file: self.file.clone(),
        }
    }
}
