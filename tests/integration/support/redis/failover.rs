//! Primaries, their replicas, and changing one for the other.

use super::super::wait::eventually;
use super::sentinel::MASTER;
use super::{Redis, Topology};

/// Indexes into [`Redis::servers`].
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub primary: usize,
    pub replica: usize,
}

impl Redis {
    pub async fn primaries(&self) -> Vec<usize> {
        let mut primaries = Vec::new();
        for (index, server) in self.servers.iter().enumerate().filter(|(_, server)| server.is_started()) {
            primaries.extend(server.is_primary().await.then_some(index));
        }
        primaries
    }

    /// Each replica that is connected to its primary. Every server must be running.
    pub async fn pairs(&self) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for (replica, server) in self.servers.iter().enumerate() {
            if server.replication("master_link_status").await == "up" {
                let port = server.replication("master_port").await;
                let primary = self.servers.iter().position(|server| server.address().port().to_string() == port);
                pairs.extend(primary.map(|primary| Pair { primary, replica }));
            }
        }
        pairs
    }

    /// Waits until the servers agree on their roles and each replica has all that its primary has now.
    pub async fn becomes_whole(&self) {
        let replicas = if self.setup.replicas { self.servers.len() / 2 } else { 0 };
        let mut pairs = Vec::new();
        eventually("Redis is whole", async || {
            pairs = self.pairs().await;
            pairs.len() == replicas
                && match self.setup.topology {
                    Topology::Single => true,
                    Topology::Cluster => self.cluster_agrees().await,
                    Topology::Sentinel => {
                        self.sentinels_name(&self.servers[pairs.first().map_or(0, |pair| pair.primary)]).await
                    }
                }
        })
        .await;
        let offset = async |index: usize| self.servers[index].replication("master_repl_offset").await.parse::<u64>();
        for Pair { primary, replica } in pairs {
            let written = offset(primary).await.unwrap();
            eventually("a replica catches up", async || offset(replica).await.unwrap() >= written).await;
        }
    }

    /// A planned failover. A Cluster loses no write in one; Sentinel leaves the old primary writable for a while.
    pub async fn switch_over(&self, pair: Pair) {
        if self.setup.topology == Topology::Cluster {
            self.servers[pair.replica].run(&["CLUSTER", "FAILOVER"]).await;
        } else {
            let order = async || self.sentinels[0].try_query::<()>(&["SENTINEL", "FAILOVER", MASTER]).await.is_ok();
            eventually("Sentinel finds the replica fit", order).await;
        }
        self.promotes(pair).await;
    }

    /// Waits until the replica has taken over. It does not ask the old primary, which may be dead or paused.
    pub async fn promotes(&self, pair: Pair) {
        let heir = &self.servers[pair.replica];
        eventually("the replica is promoted", async || heir.is_primary().await).await;
    }
}
