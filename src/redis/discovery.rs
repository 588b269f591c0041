//! Finds out which primary owns which slots.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use futures::future::{join_all, select_ok};
use rand::seq::IndexedRandom;
use redis::{FromRedisValue, Value, cmd};

use super::connector::{Address, CONNECT_TIMEOUT, Connection, Connector};
use crate::config;

const OLDEST_REDIS: [u32; 3] = [7, 0, 1];
/// The states of a Sentinel that leads a failover, and still names the old primary.
const PROMOTING: [&str; 3] = ["select_slave", "send_slaveof_noone", "wait_promotion"];

/// Which primary owns each range of slots, in order.
#[derive(Clone, Default, PartialEq)]
pub struct Layout {
    pub clustered: bool,
    pub ranges: Vec<(u16, u16, Address)>,
}

impl Layout {
    fn whole(primary: Address) -> Self {
        Self { clustered: false, ranges: vec![(0, u16::MAX, primary)] }
    }
}

pub struct Discovery {
    source: Source,
    /// Whether the primary that was last found is being replaced.
    pub is_promoting: bool,
    /// Kept between polls.
    connections: parking_lot::Mutex<HashMap<Address, Connection>>,
}

enum Source {
    /// The URL's server, until it has said what it is.
    Unknown,
    Single,
    Cluster {
        nodes: Vec<Address>,
    },
    Sentinel {
        sentinels: Vec<Connector>,
        master: String,
    },
}

impl Discovery {
    pub fn new(settings: &config::Redis) -> Result<Self> {
        let sentinel = |url| Connector::new("redis.sentinels", url, settings.ca_file.as_deref());
        let source = match settings.master.clone() {
            Some(master) => {
                Source::Sentinel { sentinels: settings.sentinels.iter().map(sentinel).collect::<Result<_>>()?, master }
            }
            None => Source::Unknown,
        };
        Ok(Self { source, is_promoting: false, connections: Default::default() })
    }

    /// A single server stays where it is, so it need not be looked for again.
    pub fn can_change(&self) -> bool {
        !matches!(self.source, Source::Single)
    }

    pub async fn discover(&mut self, connector: &Connector) -> Result<Layout> {
        self.is_promoting = false;
        if let Source::Unknown = self.source {
            self.source = self.identify(connector).await.with_context(|| connector.seed.to_string())?;
        }
        match &self.source {
            Source::Unknown | Source::Single => Ok(Layout::whole(connector.seed.clone())),
            Source::Sentinel { sentinels, master } => {
                let (primary, is_promoting) = self.ask_sentinels(sentinels, master).await?;
                self.is_promoting = is_promoting;
                Ok(Layout::whole(primary))
            }
            Source::Cluster { nodes } => {
                // A few at once, so that a silent node costs nothing.
                let asked = nodes.sample(&mut rand::rng(), 3).map(|node| Box::pin(self.ask_node(connector, node)));
                let answer = select_ok(asked.collect::<Vec<_>>());
                let (layout, mut nodes) = answer.await?.0;
                nodes.push(connector.seed.clone());
                nodes.sort();
                nodes.dedup();
                self.connections.lock().retain(|address, _| nodes.contains(address));
                self.source = Source::Cluster { nodes };
                Ok(layout)
            }
        }
    }

    async fn identify(&self, connector: &Connector) -> Result<Source> {
        let hello = redis::pipe().add_command(cmd("HELLO")).clone();
        let (mut about,): (HashMap<String, Value>,) = self.ask(connector, &connector.seed, &hello).await?;
        let mut field = |name| String::from_redis_value(about.remove(name).unwrap_or_default());
        let version = field("version")?;
        let numbers: Vec<u32> = version.split('.').filter_map(|number| number.parse().ok()).collect();
        ensure!(numbers[..] >= OLDEST_REDIS[..], "it is version {version}, and lobbyd needs 7.0.1 or newer");
        let mode = field("mode")?;
        ensure!(mode != "sentinel", "it is a Sentinel; name it in redis.sentinels, with redis.master");
        Ok(if mode == "cluster" { Source::Cluster { nodes: vec![connector.seed.clone()] } } else { Source::Single })
    }

    /// The primary, and whether it is being replaced. A Sentinel that missed a failover has an older epoch.
    async fn ask_sentinels(&self, sentinels: &[Connector], master: &str) -> Result<(Address, bool)> {
        let mut question = redis::pipe();
        question.cmd("SENTINEL").arg("GET-MASTER-ADDR-BY-NAME").arg(master).cmd("SENTINEL").arg("MASTER").arg(master);
        let answers = join_all(sentinels.iter().map(|sentinel| async {
            let answer = self.ask(sentinel, &sentinel.seed, &question).await;
            let ((host, port), about): (_, HashMap<String, String>) =
                answer.with_context(|| format!("Sentinel {}", sentinel.seed))?;
            let epoch = about.get("config-epoch").and_then(|epoch| epoch.parse::<u64>().ok());
            let is_promoting = about.get("failover-state").is_some_and(|state| PROMOTING.contains(&state.as_str()));
            anyhow::Ok((epoch, is_promoting, Address { host, port }))
        }));
        let answers = answers.await.into_iter();
        let newest =
            answers.max_by_key(|answer| answer.as_ref().ok().map(|(epoch, is_promoting, _)| (*epoch, *is_promoting)));
        let (_, is_promoting, primary) = newest.context("redis.sentinels is empty")??;
        Ok((primary, is_promoting))
    }

    /// The layout as one Cluster node sees it, and the nodes that it knows.
    async fn ask_node(&self, connector: &Connector, node: &Address) -> Result<(Layout, Vec<Address>)> {
        let question = redis::pipe().cmd("CLUSTER").arg("INFO").cmd("CLUSTER").arg("SLOTS").clone();
        let (info, slots): (String, Vec<Vec<Value>>) = self.ask(connector, node, &question).await?;
        // One that is cut off from the majority would describe the past.
        ensure!(info.contains("cluster_state:ok"), "the Cluster is down");
        let (mut ranges, mut nodes) = (Vec::new(), Vec::new());
        for range in slots {
            let [first, last, servers @ ..] = &range[..] else { continue };
            let servers = servers.iter().map(|server| cluster_address(server, node)).collect::<Result<Vec<_>>>()?;
            let primary = servers.first().context("a slot has no primary")?.clone();
            ranges.push((u16::from_redis_value_ref(first)?, u16::from_redis_value_ref(last)?, primary));
            nodes.extend(servers);
        }
        ranges.sort();
        Ok((Layout { clustered: true, ranges }, nodes))
    }

    async fn ask<T: FromRedisValue>(
        &self,
        connector: &Connector,
        whom: &Address,
        question: &redis::Pipeline,
    ) -> Result<T> {
        let kept = self.connections.lock().get(whom).cloned();
        let mut connection = match kept {
            Some(connection) => connection,
            None => connector.commands(whom, CONNECT_TIMEOUT).await?,
        };
        self.connections.lock().insert(whom.clone(), connection.clone());
        let answer = question.query_async(&mut connection.commands).await;
        Ok(answer.inspect_err(|_| drop(self.connections.lock().remove(whom)))?)
    }
}

/// A node that does not know its own address leaves it out, meaning the one at which it was asked.
fn cluster_address(server: &Value, asked: &Address) -> Result<Address> {
    let Some([host, port, ..]) = server.as_sequence() else { anyhow::bail!("CLUSTER SLOTS gave no address") };
    let host = Option::<String>::from_redis_value_ref(host)?.filter(|host| !host.is_empty());
    Ok(Address { host: host.unwrap_or_else(|| asked.host.clone()), port: u16::from_redis_value_ref(port)? })
}
