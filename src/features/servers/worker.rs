//! Removes the servers that have stopped renewing, and ends their matches. Every node that has a pool does this.

use std::sync::Arc;

use futures::future::join_all;
use tokio::time::sleep;

use super::{
    scripts::{LOSE_OVERDUE, LoseOverdue, SWEEP, Sweep},
    service::Servers,
};
use crate::{
    context::Context,
    features::{rooms::RoomKind, seats::Seats},
    protocol::{Bucket, Result},
    runtime::Importance,
};

/// The buckets are searched for overdue matches in one round of this many.
const ROUNDS_PER_SEARCH: usize = 5;
const SERVERS_PER_SWEEP: usize = 50;

impl Servers {
    pub fn start(context: &Context, seats: &Arc<Seats>, rooms: &Arc<RoomKind>) -> Arc<Self> {
        let servers = Arc::new(Self::new(context, seats, rooms));
        context.supervisor.spawn_worker("server_sweeper", Importance::Ordinary, servers.clone(), Self::keep_sweeping);
        servers
    }

    async fn keep_sweeping(self: Arc<Self>) {
        // It goes on when the last pool has left the settings, since servers may still have matches.
        self.context.game.until(|game| game.queues.values().any(|queue| queue.servers.is_some())).await;
        for round in (0..ROUNDS_PER_SEARCH).cycle() {
            if let Ok(woke) = self.sweep().await
                && round == 0
            {
                self.lose_overdue(woke).await;
            }
            sleep(self.context.config.presence.sweep_interval()).await;
        }
    }

    /// Gives the time at which sweeps resumed after the last outage.
    async fn sweep(&self) -> Result<u64> {
        loop {
            let swept = SWEEP.run(&self.context.redis, &self.prefix, &Sweep { count: SERVERS_PER_SWEEP }).await?;
            self.count("expired", swept.expired);
            // One that fails falls due again.
            let losses: Vec<_> = swept.lost.iter().map(|lost| self.lose(&lost.server, &lost.binding)).collect();
            join_all(losses).await;
            if !swept.more {
                return Ok(swept.woke);
            }
        }
    }

    /// Ends the matches that a failover has left without a server: see `lua/servers/lib/served.lua`.
    async fn lose_overdue(&self, pool_woke: u64) {
        let game = self.context.game.get();
        let queues = game.queues.iter().filter(|(_, queue)| queue.servers.is_some());
        let searches: Vec<_> = queues.map(|(name, _)| self.lose_overdue_in(name.bucket(), pool_woke)).collect();
        join_all(searches).await;
    }

    async fn lose_overdue_in(&self, bucket: Bucket, pool_woke: u64) -> Result<()> {
        let lost = self.seats.ask(&LOSE_OVERDUE, &bucket, &LoseOverdue { pool_woke }).await?;
        self.rooms.apply(&bucket, lost.effects).await
    }
}
