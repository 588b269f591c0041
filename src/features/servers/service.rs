//! The feature's state. Its methods are in `binding.rs`, `registration.rs` and `worker.rs` too.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{
    pools::Pools,
    scripts::{LIST, List, prefix},
    types::ServerPage,
};
use crate::{
    config::Derived,
    context::Context,
    features::{rooms::RoomKind, seats::Seats},
    protocol::{Bucket, Paging, Result},
    redis::KeyPrefix,
};

pub struct Servers {
    pub(super) context: Context,
    pub(super) seats: Arc<Seats>,
    pub(super) rooms: Arc<RoomKind>,
    pub(super) prefix: KeyPrefix,
    pub(super) pools: Derived<Pools>,
    pub(super) draining: CancellationToken,
    /// For each bucket, when the latest match began that this node has counted as finding no server.
    pub(super) counted_unserved: Mutex<HashMap<Bucket, u64>>,
}

impl Servers {
    pub(super) fn new(context: &Context, seats: &Arc<Seats>, rooms: &Arc<RoomKind>) -> Self {
        Self {
            context: context.clone(),
            seats: seats.clone(),
            rooms: rooms.clone(),
            prefix: prefix(&context.redis),
            pools: context.game.derive(Pools::new),
            draining: CancellationToken::new(),
            counted_unserved: Mutex::default(),
        }
    }

    /// Answers every waiting call, and lets no later one wait, so that the servers move to other nodes.
    pub fn end_waits(&self) {
        self.draining.cancel();
    }

    pub async fn list(&self, paging: Paging) -> Result<ServerPage> {
        let request = List { after: paging.after(), count: paging.size() + 1 };
        let listed = LIST.run(&self.context.redis, &self.prefix, &request).await?;
        let (servers, next) = paging.cut(listed.servers, |server| server.id.to_string());
        Ok(ServerPage { servers, pools: self.pools.get().sizes(listed.counts), next })
    }

    pub(super) fn count(&self, event: &'static str, times: u64) {
        self.context.metrics.server_events.get_or_create(&[("event", event)]).inc_by(times);
    }
}
