//! Runs scripts that take JSON, in batches where a script includes `lib/each_request`.

use std::sync::Arc;

use dashmap::DashMap;
use redis::Value;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    batch::{Batcher, Batching},
    client::Redis,
    key_prefix::KeyPrefix,
    script::Script,
};
use crate::protocol::Result;

/// About as many usual requests as the script has time for.
const BATCHING: Batching = Batching { max_items: 20, keeps_to_one_tag: true };

pub struct ScriptRunner {
    redis: Arc<Redis>,
    /// By the script's name. Each starts at its first call.
    batchers: DashMap<&'static str, Arc<Batcher<Vec<u8>, Value>>>,
}

impl ScriptRunner {
    pub fn new(redis: &Arc<Redis>) -> Self {
        Self { redis: redis.clone(), batchers: DashMap::new() }
    }

    /// Also gives the bytes that the script sent beside its answer, which neither side has to escape.
    /// `prefix` must be a bare tag, since a batch has one prefix for all its requests.
    pub async fn run<Request: Serialize, Reply: DeserializeOwned>(
        &self,
        script: &Script<Request, Reply>,
        prefix: &KeyPrefix,
        request: &Request,
    ) -> Result<(Reply, Option<Vec<u8>>)> {
        if !script.is_batched {
            return script.run_alone(&self.redis, prefix, request).await;
        }
        let start = || Arc::new(Batcher::start(&self.redis, &script.code, BATCHING));
        let batcher = self.batchers.entry(script.code.name).or_insert_with(start).clone();
        let json = script.encode(request)?;
        loop {
            match batcher.run(prefix, &json).await? {
                // The script ran out of time before it came to this request.
                Value::Int(0) => {}
                reply => return script.decode(reply),
            }
        }
    }
}
