//! A board that is taken out of the settings keeps its scores, and an erasure must still find them. So Redis has a
//! register of every board and pattern that any node has had.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use futures::future::try_join_all;
use serde::{Serialize, de::DeserializeOwned};

use super::scripts::{
    BoardScript, FromCursor, OnBoard, REGISTER, Registration, Row, UserScript, board_partition, register_prefix,
};
use crate::{
    config::{self, Order, Ties},
    protocol::Result,
    redis::{Each, KeyPrefix, Redis},
};

/// A node registers its boards again after this long, because Redis may have lost the register.
const REGISTER_INTERVAL_MS: u64 = 60_000;

pub struct Register {
    redis: Arc<Redis>,
    own: Vec<Registration>,
    /// The names of those that share ranks.
    sharing: Vec<String>,
    registered_at: AtomicU64,
}

/// A board or a pattern in the register, which the settings may no longer have.
pub struct Registered {
    pub name: String,
    redis: Arc<Redis>,
    partition: KeyPrefix,
    descending: bool,
    shares_ranks: bool,
}

impl Register {
    pub fn new(redis: &Arc<Redis>, boards: &BTreeMap<String, config::Board>) -> Self {
        let own = boards.iter().map(|(name, board)| Registration { board: name.clone(), order: board.order }).collect();
        let sharing = boards.iter().filter(|(_, board)| board.ties == Ties::Shared).map(|(name, _)| name.clone());
        Self { redis: redis.clone(), own, sharing: sharing.collect(), registered_at: AtomicU64::new(0) }
    }

    /// Comes before a score is stored, so that no board holds one without being in the register.
    pub async fn keep_registered(&self) -> Result<()> {
        if self.redis.now_ms() > self.registered_at.load(Ordering::Relaxed) + REGISTER_INTERVAL_MS {
            self.all().await?;
        }
        Ok(())
    }

    /// Runs a script on one user's entries everywhere in the register. The rows are in order of their tables' names.
    pub async fn visit_entries<Request: Serialize + Clone>(
        &self,
        script: &UserScript<Request>,
        request: Request,
    ) -> Result<Vec<Row>> {
        let tables = self.all().await?;
        let visits = Vec::from_iter(tables.iter().map(|table| table.visit_entries(script, request.clone())));
        Ok(try_join_all(visits).await?.into_iter().flatten().collect())
    }

    /// Registers this node's own, and gives all in order of name.
    pub async fn all(&self) -> Result<Vec<Registered>> {
        let all = REGISTER.run(&self.redis, &register_prefix(&self.redis), &Each(&self.own)).await?;
        self.registered_at.store(self.redis.now_ms(), Ordering::Relaxed);
        let registered = |(name, order): (String, Order)| Registered {
            redis: self.redis.clone(),
            partition: board_partition(&self.redis, &name),
            descending: order == Order::Highest,
            shares_ranks: self.sharing.contains(&name),
            name,
        };
        Ok(all.into_iter().map(registered).collect())
    }
}

impl Registered {
    pub async fn run<Request: Serialize, Reply: DeserializeOwned>(
        &self,
        script: &BoardScript<Request, Reply>,
        request: Request,
    ) -> Result<Reply> {
        let request = OnBoard { descending: self.descending, shares_ranks: self.shares_ranks, board: None, request };
        script.run(&self.redis, &self.partition, &request).await
    }

    async fn visit_entries<Request: Serialize + Clone>(
        &self,
        script: &UserScript<Request>,
        request: Request,
    ) -> Result<Vec<Row>> {
        let (mut rows, mut cursor) = (Vec::new(), None);
        loop {
            let visited = self.run(script, FromCursor { cursor, request: request.clone() }).await?;
            rows.extend(visited.rows);
            cursor = visited.cursor;
            if cursor.is_none() {
                return Ok(rows);
            }
        }
    }
}
