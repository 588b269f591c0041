//! Tells whose leases on members still count. A node says that it lives once for all channels, so a quiet channel needs
//! no heartbeat of its own.
//!
//! A failover can bring back a lease that its node has given up. So each lease names its owner as `<node>.<epoch>`.
//! After trouble with Redis a node begins a new epoch and reports its members again, and its older leases end.

use std::sync::Arc;

use tokio::{sync::watch, time::sleep};

use crate::{
    config,
    context::Context,
    features::chat::scripts::{FIND_DEAD_OWNERS, RENEW_NODE, RenewNode},
    protocol::Result,
    redis::{Each, KeyPrefix, Redis},
    runtime::{Importance, retry_forever},
};

#[derive(Clone)]
pub struct LiveNodes {
    redis: Arc<Redis>,
    prefix: KeyPrefix,
    node: String,
    epoch: watch::Sender<u64>,
}

impl LiveNodes {
    pub fn start(Context { config, redis, supervisor, .. }: &Context, node: &str) -> Self {
        let (prefix, epoch) = (redis.prefix("members"), watch::Sender::new(0));
        let nodes = Self { redis: redis.clone(), prefix, node: node.into(), epoch };
        let state = (nodes.clone(), config.presence.clone());
        supervisor.spawn_worker("members_heartbeat", Importance::Ordinary, state, Self::renew);
        nodes
    }

    pub fn epoch(&self) -> watch::Receiver<u64> {
        self.epoch.subscribe()
    }

    /// This node, as its new leases name it.
    pub fn owner(&self) -> String {
        format!("{}.{}", self.node, *self.epoch.borrow())
    }

    pub async fn find_dead(&self, mut owners: Vec<String>) -> Result<Vec<String>> {
        let this_node = self.owner();
        owners.retain(|owner| *owner != this_node);
        if owners.is_empty() {
            return Ok(owners);
        }
        FIND_DEAD_OWNERS.run(&self.redis, &self.prefix, &Each(&owners)).await
    }

    async fn renew((Self { redis, prefix, node, epoch }, settings): (Self, config::Presence)) {
        let mut lost_links = None;
        loop {
            // Redis learns of an epoch one heartbeat after it begins, by when the members have been reported again.
            let request = RenewNode { node: &node, epoch: *epoch.borrow(), timeout_ms: settings.timeout_ms };
            let was_alive = retry_forever(|| RENEW_NODE.run(&redis, &prefix, &request)).await;
            let lost_now = redis.lost_links();
            if lost_links.replace(lost_now).is_some_and(|before| before != lost_now || !was_alive) {
                epoch.send_modify(|epoch| *epoch += 1);
            }
            sleep(settings.heartbeat()).await;
        }
    }
}
