//! Tells whose leases on members still count. A node says that it lives once for all channels, so a quiet channel needs
//! no heartbeat of its own.
//!
//! A failover can bring back a lease that its node has given up. So each lease names its owner as `<node>.<epoch>`.
//! After trouble with Redis a node begins a new epoch and moves its leases to it, and then its older leases end.
//! It does so after another node's death too, because each move also removes that node's members from the channel.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use tokio::{sync::watch, time::sleep};

use crate::{
    config,
    context::Context,
    features::chat::scripts::{FIND_DEAD_OWNERS, NodeRenewal, RENEW_NODE, RenewNode},
    redis::{Each, KeyPrefix, Redis},
    runtime::{Importance, retry_forever},
};

#[derive(Clone, Default)]
pub struct Epoch {
    pub number: u64,
    /// The nodes that had died not long before it began.
    pub dead_owners: Arc<[String]>,
}

#[derive(Clone)]
pub struct LiveNodes {
    redis: Arc<Redis>,
    prefix: KeyPrefix,
    node: String,
    epoch: watch::Sender<Epoch>,
    /// The epoch that this node's heartbeats name. No lease that it holds is older.
    oldest_epoch: Arc<AtomicU64>,
}

impl LiveNodes {
    pub fn start(Context { config, redis, supervisor, .. }: &Context, node: &str) -> Self {
        let (prefix, epoch) = (redis.prefix("members"), watch::Sender::default());
        let nodes = Self { redis: redis.clone(), prefix, node: node.into(), epoch, oldest_epoch: Arc::default() };
        let state = (nodes.clone(), config.presence.clone());
        supervisor.spawn_worker("members_heartbeat", Importance::Ordinary, state, Self::renew);
        nodes
    }

    pub fn epoch(&self) -> watch::Receiver<Epoch> {
        self.epoch.subscribe()
    }

    /// Call it once every lease has been moved to this epoch.
    pub fn end_epochs_before(&self, epoch: u64) {
        self.oldest_epoch.store(epoch, Ordering::Relaxed);
    }

    /// This node, as its leases of that epoch name it.
    pub fn owner(&self, epoch: u64) -> String {
        format!("{}.{epoch}", self.node)
    }

    /// None if Redis cannot say, so that one primary's outage does not fail the lists on the others.
    pub async fn find_dead(&self, mut owners: Vec<String>) -> Vec<String> {
        let this_node = self.owner(self.epoch.borrow().number);
        owners.retain(|owner| *owner != this_node);
        if owners.is_empty() {
            return owners;
        }
        FIND_DEAD_OWNERS.run(&self.redis, &self.prefix, &Each(&owners)).await.unwrap_or_default()
    }

    async fn renew((Self { redis, prefix, node, epoch, oldest_epoch }, settings): (Self, config::Presence)) {
        let mut lost_links = None;
        loop {
            let oldest_epoch = oldest_epoch.load(Ordering::Relaxed);
            let request = RenewNode { node: &node, oldest_epoch, timeout_ms: settings.timeout_ms };
            let NodeRenewal { was_alive, dead_owners } =
                retry_forever(|| RENEW_NODE.run(&redis, &prefix, &request)).await;
            let lost_now = redis.lost_links();
            let had_trouble = lost_links.replace(lost_now).is_some_and(|before| before != lost_now || !was_alive);
            if had_trouble || dead_owners.iter().any(|owner| !epoch.borrow().dead_owners.contains(owner)) {
                epoch.send_modify(|epoch| *epoch = Epoch { number: epoch.number + 1, dead_owners: dead_owners.into() });
            }
            sleep(settings.heartbeat()).await;
        }
    }
}
