//! Forming a Cluster, and moving its slots.

use std::process::Command;
use std::sync::LazyLock;

use futures::future::join_all;

use super::super::wait::eventually;
use super::server::Server;
use super::{DOWN_AFTER_MS, Redis};

pub const SHARDS: usize = 3;
const SLOTS: usize = 16_384;

fn node_id(index: usize) -> String {
    format!("{index:040}")
}

static IS_REDIS_7_0: LazyLock<bool> = LazyLock::new(|| {
    let version = Command::new(Redis::program()).arg("--version").output().unwrap().stdout;
    String::from_utf8_lossy(&version).contains(" v=7.0.")
});

impl Redis {
    /// A server that starts as a primary refuses commands for two seconds, and on Redis 7.0 one that is promoted does
    /// not. So there each primary starts as the replica of a node that never existed, and takes over its slots.
    pub(super) async fn form_cluster(&mut self) {
        let absent = node_id(99);
        for (index, server) in self.servers.iter().enumerate() {
            server.configure(&format!("cluster-enabled yes\ncluster-port {}", server.bus.number));
            server.configure("cluster-require-full-coverage no\ncluster-allow-replica-migration no");
            if self.setup.replicas {
                server.configure(&format!("cluster-node-timeout {DOWN_AFTER_MS}\ncluster-replica-validity-factor 0"));
            }
            let (id, epoch) = (node_id(index), 2 * index + 1);
            let slots = format!("{}-{}", index * SLOTS / SHARDS, (index + 1) * SLOTS / SHARDS - 1);
            // Later servers abort at their first sharded publish if the file gave them no shard.
            let myself = if *IS_REDIS_7_0 { format!("{id} :0@0") } else { format!("{id} :0@0,,shard-id={id}") };
            let nodes = match index {
                ..SHARDS if *IS_REDIS_7_0 => format!(
                    "{myself} myself,slave {absent} 0 0 0 connected\n\
                     {absent} :0@0 master,noaddr - 0 0 {epoch} disconnected {slots}\n\
                     vars currentEpoch {epoch} lastVoteEpoch 0\n"
                ),
                ..SHARDS => format!("{myself} myself,master - 0 0 {epoch} connected {slots}\n"),
                _ => format!("{myself} myself,master - 0 0 0 connected\n"),
            };
            server.write("nodes.conf", &nodes);
        }
        join_all(self.servers.iter_mut().map(Server::start)).await;
        for primary in self.servers[..SHARDS].iter().filter(|_| *IS_REDIS_7_0) {
            primary.run(&["CLUSTER", "FAILOVER", "TAKEOVER"]).await;
            primary.run(&["CLUSTER", "FORGET", &absent]).await;
        }
        for server in &self.servers {
            for other in self.servers.iter().filter(|other| other.address() != server.address()) {
                let (port, bus) = (other.address().port().to_string(), other.bus.number.to_string());
                server.run(&["CLUSTER", "MEET", "127.0.0.1", &port, &bus]).await;
            }
        }
        for (shard, replica) in self.servers[SHARDS..].iter().enumerate() {
            let follow = async || replica.try_query::<()>(&["CLUSTER", "REPLICATE", &node_id(shard)]).await.is_ok();
            eventually("a replica knows its primary", follow).await;
        }
        self.becomes_whole().await;
        self.run(&["CONFIG", "SET", "cluster-require-full-coverage", "yes"]).await;
    }

    /// Whether every node is content, and all agree on who serves what.
    pub(super) async fn cluster_agrees(&self) -> bool {
        let mut views = Vec::new();
        for server in &self.servers {
            let info: String = server.query(&["CLUSTER", "INFO"]).await;
            let nodes: String = server.query(&["CLUSTER", "NODES"]).await;
            if !info.contains("state:ok") || !info.contains(&format!("slots_ok:{SLOTS}")) || nodes.contains("fail") {
                return false;
            }
            let role = |line: &str| {
                let fields: Vec<_> = line.split(' ').collect();
                format!("{} {} {:?}", fields[0], fields[3], &fields[8..])
            };
            let mut view: Vec<_> = nodes.lines().map(role).collect();
            view.sort();
            views.push(view);
        }
        views.iter().all(|view| *view == views[0] && view.len() == self.servers.len())
    }

    /// The slots that hold keys or have subscribers, each with the index of its primary.
    pub async fn busy_slots(&self) -> Vec<(u16, usize)> {
        let mut slots = Vec::new();
        for index in self.primaries().await {
            let server = &self.servers[index];
            let mut names: Vec<String> = server.query(&["KEYS", "*"]).await;
            names.extend(server.query::<Vec<String>>(&["PUBSUB", "SHARDCHANNELS"]).await);
            slots.extend(names.iter().map(|name| (slot_of(name), index)));
        }
        slots.sort();
        slots.dedup();
        slots
    }

    /// Moves the keys of a slot, which stays its old primary's until [`Self::finish_move`].
    pub async fn begin_move(&self, slot: u16, from: usize, to: usize) {
        let (slot, source, target) = (slot.to_string(), &self.servers[from], &self.servers[to]);
        target.run(&["CLUSTER", "SETSLOT", &slot, "IMPORTING", &node_id(from)]).await;
        source.run(&["CLUSTER", "SETSLOT", &slot, "MIGRATING", &node_id(to)]).await;
        let port = target.address().port().to_string();
        loop {
            let keys: Vec<String> = source.query(&["CLUSTER", "GETKEYSINSLOT", &slot, "100"]).await;
            if keys.is_empty() {
                return;
            }
            let mut words = vec!["MIGRATE", "127.0.0.1", &port, "", "0", "20000", "KEYS"];
            words.extend(keys.iter().map(String::as_str));
            source.run(&words).await;
        }
    }

    pub async fn finish_move(&self, slot: u16, from: usize, to: usize) {
        for index in [to, from] {
            self.servers[index].run(&["CLUSTER", "SETSLOT", &slot.to_string(), "NODE", &node_id(to)]).await;
        }
        // A Redis 7.0 that hears of the old owner's next epoch first never believes the new owner.
        for server in &self.servers {
            let knows = async || serves(&server.query::<String>(&["CLUSTER", "NODES"]).await, to, slot);
            eventually("a server learns that the slot has moved", knows).await;
        }
    }
}

/// By one server's `CLUSTER NODES`.
fn serves(nodes: &str, index: usize, slot: u16) -> bool {
    let holds = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        matches!((first.parse(), last.parse()), (Ok(first), Ok(last)) if (first..=last).contains(&slot))
    };
    nodes.lines().filter(|line| line.starts_with(&node_id(index))).any(|line| line.split(' ').skip(8).any(holds))
}

/// Every name that lobbyd uses has a hash tag.
pub fn slot_of(name: &str) -> u16 {
    let tag = name.split(['{', '}']).nth(1).unwrap_or(name);
    crc16::State::<crc16::XMODEM>::calculate(tag.as_bytes()) % SLOTS as u16
}
