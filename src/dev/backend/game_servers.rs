//! Stand-ins for game servers. Each joins a pool through the API, and is given one match at a time.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    api::{Api, Refusal, text},
    referee,
};
use crate::{config::Config, dev::bots::ADDRESS};

const POOL: &str = "stand-ins";
const SERVERS_PER_REGION: u8 = 3;
/// Less than the timeout of a call.
const WAIT_MS: u64 = 8000;
/// A node that is draining or failing answers at once.
const PAUSE: Duration = Duration::from_millis(200);

pub struct GameServer {
    id: String,
    region: Option<String>,
}

impl GameServer {
    /// A few for each region of the queues that use the pool.
    pub fn all(config: &Config) -> Vec<Self> {
        let mut regions = BTreeSet::new();
        for queue in config.game.queues.values().filter(|queue| queue.servers.as_deref() == Some(POOL)) {
            regions.extend(queue.regions.iter().map(|region| Some(region.to_string())));
            if queue.regions.is_empty() {
                regions.insert(None);
            }
        }
        let in_region = |region: Option<String>| {
            (1..=SERVERS_PER_REGION).map(move |number| Self {
                id: format!("stand-in-{}-{number}", region.as_deref().unwrap_or("any")),
                region: region.clone(),
            })
        };
        regions.into_iter().flat_map(in_region).collect()
    }

    pub async fn run(self, api: Arc<Api>) {
        loop {
            match self.serve(&api).await {
                Err(error) if error.is::<Refusal>() => tracing::warn!(%error, "a stand-in game server was refused"),
                Err(error) => tracing::debug!(%error, "a stand-in game server failed"),
                Ok(()) => {}
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    /// After a failure or a restart, the pool gives the server its unfinished match again.
    async fn serve(&self, api: &Api) -> Result<()> {
        let offer = json!({"pool": POOL, "address": ADDRESS, "region": self.region, "wait_ms": WAIT_MS});
        let given: Value = api.put(&["servers", &self.id], offer).await?["match"].take();
        if given.is_null() {
            return Ok(());
        }
        referee::choose_map(api, &given["room"]).await?;
        tokio::time::sleep(Duration::from_millis(referee::MATCH_MS)).await;
        referee::end(api, text(&given["room"]["id"]), text(&given["match"])).await
    }
}
