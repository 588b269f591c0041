//! Three Sentinels that watch one primary.

use std::collections::HashMap;

use futures::future::join_all;

use super::security::ADMIN_PASSWORD;
use super::server::{Kind, Server};
use super::{DOWN_AFTER_MS, Redis};

pub const MASTER: &str = "lobby";

impl Redis {
    /// The Sentinels are told of each other and of the replica, which would take them seconds to find out.
    pub(super) async fn form_sentinels(&mut self) {
        self.sentinels = (0..3).map(|_| Server::new(Kind::Sentinel, &self.security)).collect();
        let at = |server: &Server| format!("127.0.0.1 {}", server.address().port());
        let (primary, replicas) = self.servers.split_first().unwrap();
        for (index, sentinel) in self.sentinels.iter().enumerate() {
            let mut lines = vec![format!("myid {index:040}"), format!("monitor {MASTER} {} 2", at(primary))];
            lines.push(format!("down-after-milliseconds {MASTER} {DOWN_AFTER_MS}"));
            lines.push(format!("failover-timeout {MASTER} {}", 2 * DOWN_AFTER_MS));
            lines.extend(self.security.acl.then(|| format!("auth-pass {MASTER} {ADMIN_PASSWORD}")));
            lines.extend(replicas.iter().map(|replica| format!("known-replica {MASTER} {}", at(replica))));
            let others = self.sentinels.iter().enumerate().filter(|(other, _)| *other != index);
            lines.extend(others.map(|(id, other)| format!("known-sentinel {MASTER} {} {id:040}", at(other))));
            lines.iter().for_each(|line| sentinel.configure(&format!("sentinel {line}")));
        }
        replicas.iter().for_each(|replica| replica.configure(&format!("replicaof {}", at(primary))));
        for server in &mut self.servers {
            server.start().await;
        }
        join_all(self.sentinels.iter_mut().map(Server::start)).await;
        self.becomes_whole().await;
    }

    /// Whether every running Sentinel names this primary, and has nothing against it.
    pub(super) async fn sentinels_name(&self, primary: &Server) -> bool {
        for sentinel in self.sentinels.iter().filter(|sentinel| sentinel.is_started()) {
            let about: HashMap<String, String> = sentinel.query(&["SENTINEL", "MASTER", MASTER]).await;
            let is_troubled = self.setup.replicas && about["flags"] != "master";
            if is_troubled || about["port"] != primary.address().port().to_string() {
                return false;
            }
        }
        true
    }
}
