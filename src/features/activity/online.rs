//! Players online over time. Every node samples, and Redis keeps each step's peak.

use std::{sync::Arc, time::Duration};

use serde::Serialize;
use tokio::time::sleep;
use utoipa::ToSchema;

use super::Activity;
use crate::{
    protocol::Result,
    store::{Scope, Script, Store, args, script},
};

static SAMPLE: Script = script!("activity/sample", ["clock"]);
static PEAKS: Script = script!("activity/peaks", ["clock"], allow_oom);

const HOUR_MS: u64 = 3_600_000;
const MINUTES: Series = Series { name: "minutes", step_ms: 60_000, kept: 24 * 60 };
const HOURS: Series = Series { name: "hours", step_ms: HOUR_MS, kept: 90 * 24 };

struct Series {
    name: &'static str,
    step_ms: u64,
    kept: u64,
}

impl Series {
    fn scope(&self, store: &Store) -> Scope {
        store.scope("h:online").child(self.name)
    }
}

#[derive(Serialize, ToSchema)]
pub struct OnlineSeries {
    /// A minute for up to 24 hours, and an hour beyond.
    step_ms: u64,
    /// Oldest first. A step in which no node reached Redis is left out.
    points: Vec<OnlinePeak>,
}

#[derive(Serialize, ToSchema)]
pub struct OnlinePeak {
    /// The start of the step.
    ts: u64,
    /// The highest of its samples.
    online: u64,
}

impl Activity {
    pub async fn online(&self, hours: u64) -> Result<OnlineSeries> {
        let span_ms = hours.min(HOURS.kept) * HOUR_MS;
        let series = if span_ms <= MINUTES.kept * MINUTES.step_ms { MINUTES } else { HOURS };
        let peaks: Vec<String> = self.store.run(&PEAKS, &series.scope(&self.store), args![span_ms]).await?;
        let read = |peak: &String| {
            let (ts, online) = peak.split_once(' ')?;
            Some(OnlinePeak { ts: ts.parse().ok()?, online: online.parse().ok()? })
        };
        Ok(OnlineSeries { step_ms: series.step_ms, points: peaks.iter().filter_map(read).collect() })
    }

    pub(super) async fn sample_forever(self: Arc<Self>, interval: Duration) {
        loop {
            self.sample().await.ok();
            sleep(interval).await;
        }
    }

    async fn sample(&self) -> Result<()> {
        let online = self.presence.count().await?.online;
        for series in [HOURS, MINUTES] {
            let args = args![online, series.step_ms, series.kept];
            self.store.run::<()>(&SAMPLE, &series.scope(&self.store), args).await?;
        }
        Ok(())
    }
}
