//! A board that is taken out of the settings keeps its scores, and an erasure must still find them. So Redis has a
//! register of every board that any node has had.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use futures::future::try_join_all;
use serde::{Serialize, de::DeserializeOwned};

use super::scripts::{BoardScript, OnBoard, REGISTER, Registration, board_prefix, register_prefix};
use crate::{
    config::Order,
    context::Context,
    protocol::Result,
    redis::{Each, Redis},
};

/// A node registers its boards again after this long, because Redis may have lost the register.
const REGISTER_INTERVAL_MS: u64 = 60_000;

pub struct Register {
    redis: Arc<Redis>,
    own: Vec<Registration>,
    registered_at: AtomicU64,
}

impl Register {
    pub fn new(Context { config, redis, .. }: &Context) -> Self {
        let own =
            config.game.boards.iter().map(|(name, board)| Registration { board: name.clone(), order: board.order });
        Self { redis: redis.clone(), own: own.collect(), registered_at: AtomicU64::new(0) }
    }

    /// Comes before a score is stored, so that no board holds one without being in the register.
    pub async fn keep_registered(&self) -> Result<()> {
        if self.redis.now_ms() > self.registered_at.load(Ordering::Relaxed) + REGISTER_INTERVAL_MS {
            self.register().await?;
        }
        Ok(())
    }

    /// Runs a script on every board in the register. Each reply comes behind its board's name, in order of name.
    pub async fn run_on_all<Request: Serialize + Clone, Reply: DeserializeOwned>(
        &self,
        script: &BoardScript<Request, Reply>,
        request: Request,
    ) -> Result<Vec<(String, Reply)>> {
        let run = |(board, order): (String, Order)| {
            let request = OnBoard { descending: order == Order::Highest, request: request.clone() };
            let prefix = board_prefix(&self.redis, &board);
            async move { Ok((board, script.run(&self.redis, &prefix, &request).await?)) }
        };
        try_join_all(self.register().await?.into_iter().map(run)).await
    }

    async fn register(&self) -> Result<BTreeMap<String, Order>> {
        let all = REGISTER.run(&self.redis, &register_prefix(&self.redis), &Each(&self.own)).await?;
        self.registered_at.store(self.redis.now_ms(), Ordering::Relaxed);
        Ok(all)
    }
}
