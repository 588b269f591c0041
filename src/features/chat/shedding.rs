//! A full Redis refuses logins, rooms and results. So when a primary is nearly full, this drops chat history.
//!
//! The logs are found by a scan, which costs nothing until it is needed and also finds those of older versions.

use std::{cmp::Reverse, collections::HashMap, sync::Arc, time::Duration};

use anyhow::Result;
use futures::{StreamExt, future::join_all, stream};
use tokio::time::{Instant, sleep};

use super::scripts::{SHED, SHED_LEASE, Shed, ShedLease, is_chat_log, named_channel, shedding_prefix};
use crate::{
    context::Context,
    protocol::Channel,
    redis::{Batcher, FaultLog, KeyPrefix, Memory, Redis, Server, StreamSize},
    runtime::Importance,
    telemetry::Metrics,
};

/// Shedding starts at this share of `maxmemory`, and stops at `STOP_AT`.
const START_AT: f64 = 0.85;
const STOP_AT: f64 = 0.80;
const INTERVAL: Duration = Duration::from_secs(1);
const BUSY_INTERVAL: Duration = Duration::from_millis(20);
/// The pause after a scan that found nothing worth dropping.
const IDLE_SCAN_PAUSE: Duration = Duration::from_secs(5);
const LEASE_MS: u64 = 3000;
/// A round chooses among this many pages of keys, so a large Redis gets memory back before the whole scan is over.
const PAGES_PER_ROUND: usize = 200;
const TRIMS_AT_ONCE: usize = 16;
/// A log this small is mostly overhead, so halving it would free nothing.
const SMALL_LOG_BYTES: u64 = 8 * 1024;

struct Shedder {
    redis: Arc<Redis>,
    metrics: Arc<Metrics>,
    trims: Batcher<Shed<'static>, u64>,
    /// Names this node in the lease.
    holder: u64,
}

/// What a node remembers of one primary.
#[derive(Default)]
struct PrimaryState {
    /// The primary's memory limit, while history is being dropped from it.
    limit: Option<u64>,
    /// Where the scan goes on.
    cursor: u64,
    paused_until: Option<Instant>,
    failure: FaultLog,
    eviction: FaultLog,
}

pub fn start(Context { redis, metrics, supervisor, .. }: &Context) {
    let (trims, holder) = (Batcher::new(redis, &SHED), rand::random());
    let shedder = Arc::new(Shedder { redis: redis.clone(), metrics: metrics.clone(), trims, holder });
    supervisor.spawn_worker("history_shedder", Importance::Ordinary, shedder, Shedder::run);
}

impl Shedder {
    async fn run(self: Arc<Self>) {
        let mut states: HashMap<String, PrimaryState> = HashMap::new();
        loop {
            let is_busy = states.values().any(|state| state.limit.is_some());
            sleep(if is_busy { BUSY_INTERVAL } else { INTERVAL }).await;
            let servers = self.redis.servers().into_iter().filter(Server::is_connected);
            let mut servers: Vec<_> =
                servers.map(|server| (states.remove(&server.address()).unwrap_or_default(), server)).collect();
            let readings = join_all(servers.iter_mut().map(|(state, server)| self.check(server, state))).await;
            states = servers.into_iter().map(|(state, server)| (server.address(), state)).collect();

            let (metrics, readings) = (&self.metrics, readings.iter().flatten());
            let share = |memory: &Memory| Some(memory.used as f64 / memory.limit.filter(|limit| *limit > 0)? as f64);
            metrics.redis_memory.set(readings.clone().filter_map(share).fold(0.0, f64::max));
            metrics.redis_evicts.set(readings.filter_map(Memory::eviction).next().is_some().into());
        }
    }

    /// Reads the memory of one primary, drops history if it must, and warns of what an operator should fix.
    async fn check(&self, server: &Server, state: &mut PrimaryState) -> Option<Memory> {
        let address = server.address();
        let (memory, outcome) = match server.memory().await {
            Ok(memory) => {
                let outcome = self.shed_if_needed(server, &memory, state).await;
                (Some(memory), outcome)
            }
            Err(error) => (None, Err(error)),
        };
        match outcome {
            Ok(()) => state.failure.clear(),
            Err(error) => {
                state.limit = None;
                state.failure.warn(&format!("cannot keep Redis at {address} from filling up or evicting"), &error);
            }
        }
        match memory.as_ref()?.eviction() {
            Some(policy) => {
                let advice = anyhow::anyhow!("its maxmemory-policy is {policy}; set noeviction");
                state.eviction.warn(&format!("Redis at {address} drops live data when it is full"), &advice);
            }
            None => state.eviction.clear(),
        }
        memory
    }

    /// One round, if the primary needs it.
    async fn shed_if_needed(&self, server: &Server, memory: &Memory, state: &mut PrimaryState) -> Result<()> {
        let (address, used, shedding_limit) = (server.address(), memory.used, state.limit.take());
        // A server that hides its limit shows it by refusing a write.
        let limit = memory.limit.or(shedding_limit).or(server.was_full().then_some(used)).unwrap_or(0);
        let share = |share: f64| (limit as f64 * share) as u64;
        let is_nearly_full = limit > 0 && used > share(if shedding_limit.is_some() { STOP_AT } else { START_AT });
        if !is_nearly_full || state.paused_until.is_some_and(|until| Instant::now() < until) {
            return Ok(());
        }
        // Two nodes at once would do no harm, so this node goes on if the call for the lease fails.
        let lease = ShedLease { holder: self.holder, lease_ms: LEASE_MS };
        if !SHED_LEASE.run(&self.redis, &shedding_prefix(&self.redis, &address), &lease).await.unwrap_or(true) {
            return Ok(());
        }
        let (logs, is_all) = self.scan(server, &mut state.cursor).await?;
        let history: u64 = logs.iter().map(|log| log.bytes).sum();
        if is_all && (history == 0 || used.saturating_sub(history) >= limit) {
            state.paused_until = Some(Instant::now() + IDLE_SCAN_PAUSE);
            anyhow::ensure!(used <= share(START_AT), "chat history is not what fills it; raise maxmemory");
            return Ok(());
        }
        if shedding_limit.is_none() {
            tracing::warn!(%address, used, limit, "Redis is nearly full, so chat history is being dropped");
        }
        state.limit = Some(limit);
        let trims = choose(logs, used - share(STOP_AT));
        stream::iter(trims).for_each_concurrent(TRIMS_AT_ONCE, |(log, keep)| self.trim(log, keep)).await;
        Ok(())
    }

    /// The next logs, and whether they are all that the primary has.
    async fn scan(&self, server: &Server, cursor: &mut u64) -> Result<(Vec<StreamSize>, bool)> {
        let (mut logs, is_from_start) = (Vec::new(), *cursor == 0);
        for _ in 0..PAGES_PER_ROUND {
            let (page, next) = self.redis.measure_streams(server, *cursor, ":log", is_chat_log).await?;
            logs.extend(page);
            *cursor = next;
            if next == 0 {
                break;
            }
        }
        Ok((logs, is_from_start && *cursor == 0))
    }

    /// If this fails, the next round finds the log again.
    async fn trim(&self, log: KeyPrefix, keep: u64) {
        let channel = named_channel(&log);
        let users = if let Some(Channel::Direct(users)) = &channel { &users[..] } else { &[] };
        let request = Shed { keep, one_user: users.first(), other_user: users.last() };
        if self.trims.run(&log, &request).await.is_ok_and(|dropped| dropped > 0) {
            self.metrics.history_trims.inc();
        }
    }
}

/// The logs to cut, and how many entries each keeps. Only those of about the largest size are cut, the longest silent
/// first, so that an ordinary channel loses nothing while a flood's logs are larger.
fn choose(mut logs: Vec<StreamSize>, mut excess: u64) -> Vec<(KeyPrefix, u64)> {
    let largest = logs.iter().map(|log| log.bytes).max().unwrap_or(0);
    logs.retain(|log| log.bytes >= largest / 2);
    logs.sort_by_key(|log| (log.ttl_ms, Reverse(log.bytes)));
    let cut = |log: StreamSize| {
        let keep = if log.bytes <= SMALL_LOG_BYTES { 0 } else { log.entries / 2 };
        let is_needed = excess > 0;
        excess = excess.saturating_sub(if keep == 0 { log.bytes } else { log.bytes / 2 });
        is_needed.then_some((log.prefix, keep))
    };
    logs.into_iter().map_while(cut).collect()
}
