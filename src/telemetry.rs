//! Logs and Prometheus metrics. Every label comes from a fixed set of names, never from a client.

use std::{io::IsTerminal, sync::atomic::AtomicU64};

use anyhow::Context;
use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tracing_subscriber::EnvFilter;

use crate::config::{Log, LogFormat};

pub fn start_logging(settings: &Log) -> anyhow::Result<()> {
    // At lower levels these libraries print what passes through them, tokens included.
    let quiet = "tungstenite=warn,tokio_tungstenite=warn,redis=warn,reqwest=warn,sqlx=error";
    let is_level =
        |directive: &str| directive.contains('=') || directive.parse::<tracing::level_filters::LevelFilter>().is_ok();
    anyhow::ensure!(settings.level.split(',').all(is_level), "log.level must be error, warn, info, debug or trace");
    let filter = EnvFilter::try_new(format!("{},{quiet}", settings.level)).context("log.level")?;
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    match settings.format {
        LogFormat::Plain => logs.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => logs.json().flatten_event(true).init(),
    }
    Ok(())
}

type Counters<const LABELS: usize> = Family<[(&'static str, &'static str); LABELS], Counter>;

/// Durations in seconds, by one label.
pub type Latencies = Family<[(&'static str, &'static str); 1], Histogram, fn() -> Histogram>;

pub struct Metrics {
    registry: Registry,
    pub connections: Gauge,
    pub ready: Gauge,
    pub requests: Counters<2>,
    pub request_latency: Latencies,
    pub script_latency: Latencies,
    pub worker_panics: Counters<1>,
    pub closes: Counters<1>,
    pub tls_handshakes: Counters<1>,
    pub tls_reloads: Counters<1>,
    pub tls_expiry: Gauge,
    pub gaps: Counters<1>,
    pub deliveries: Counter,
    pub delivery_delay: Histogram,
    pub relay_messages: Counters<1>,
    pub relay_gaps: Counters<1>,
    pub relay_publishes: Counter,
    pub redis_latency: Histogram,
    pub redis_reconnects: Counters<1>,
    pub redis_memory: Gauge<f64, AtomicU64>,
    pub redis_evicts: Gauge,
    pub database_up: Gauge,
    pub database_latency: Histogram,
    pub database_backlog: Gauge,
    pub database_lag: Gauge<f64, AtomicU64>,
    pub database_records: Counters<1>,
    pub database_transactions: Counters<1>,
    pub outbox_lag: Family<[(&'static str, &'static str); 1], Gauge<f64, AtomicU64>>,
    pub data_losses: Counters<1>,
    pub partitions: Family<[(&'static str, &'static str); 1], Gauge>,
    pub links: Counters<1>,
    pub settings_version: Gauge,
    pub settings_refused: Gauge,
    pub settings_disagreements: Gauge,
    pub history_trims: Counter,
    pub sweeper_lag: Family<[(&'static str, &'static str); 1], Gauge<f64, AtomicU64>>,
    pub jobs: Counters<2>,
    pub webhooks: Counters<1>,
    pub webhook_lag: Histogram,
    pub offline_batches: Counters<1>,
    pub hooks: Counters<1>,
    pub mirror_bytes: Gauge,
    pub mirror_syncs: Counters<1>,
    pub shared_updates: Counters<1>,
    pub shared_repairs: Counter,
    pub matcher_pass: Histogram,
    pub queue_wait: Histogram,
    pub match_endings: Counters<1>,
    pub substitutes: Counter,
    pub penalties: Counters<1>,
    pub rating_changes: Counter,
    pub server_events: Counters<1>,
    pub nearby_searches: Counters<1>,
    pub profile_fetches: Counters<1>,
    pub grants: Counters<1>,
    pub rewards_mailed: Counter,
    pub wrong_codes: Counter,
    pub audit_entries: Counters<1>,
    pub guild_changes: Counters<1>,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("lobbyd");
        macro_rules! metric {
            ($name:literal, $help:literal) => {
                metric!($name, $help, Default::default())
            };
            ($name:literal, $help:literal, $metric:expr) => {
                register(&mut registry, $name, $help, $metric)
            };
        }
        let seconds = |least| Histogram::new(exponential_buckets(least, 2.0, 16));
        Self {
            connections: metric!("connections", "Open WebSockets"),
            ready: metric!("ready", "1 while /readyz answers 200"),
            requests: metric!("requests", "Requests, by op and outcome"),
            request_latency: metric!(
                "request_latency_seconds",
                "From a request's arrival to its end, by op",
                latencies()
            ),
            script_latency: metric!("script_latency_seconds", "Round trip of a script call, by script", latencies()),
            worker_panics: metric!("worker_panics", "Panics of background tasks, by worker"),
            closes: metric!("closes", "Ended WebSockets, by reason", from_zero("reason", &["full"])),
            tls_handshakes: metric!(
                "tls_handshakes",
                "TLS handshakes, by outcome",
                from_zero("outcome", &["completed", "failed", "timed_out", "plain_http"])
            ),
            tls_reloads: metric!(
                "tls_reloads",
                "Changes of the certificate's files, by outcome",
                from_zero("outcome", &["loaded", "failed"])
            ),
            tls_expiry: metric!("tls_expiry_timestamp_seconds", "When the certificate in use expires; 0 without one"),
            gaps: metric!("gaps", "chat.gap events, by reason", from_zero("reason", &["trimmed", "reset"])),
            deliveries: metric!("deliveries", "Chat events queued for sockets"),
            delivery_delay: metric!("delivery_delay_seconds", "From Redis's append to the outboxes", seconds(0.00025)),
            relay_messages: metric!("relay_messages", "Messages that players gave the relay, by outcome"),
            relay_gaps: metric!(
                "relay_gaps",
                "relay.gap events, by cause",
                from_zero("cause", &["between_nodes", "slow_reader", "reconnect", "sender"])
            ),
            relay_publishes: metric!("relay_publishes", "Batches of relayed messages published for other nodes"),
            redis_latency: metric!("redis_latency_seconds", "Round trip of a script call", seconds(0.0001)),
            redis_reconnects: metric!(
                "redis_reconnects",
                "Lost connections to Redis, by link",
                from_zero("link", &["commands", "subscriber"])
            ),
            redis_memory: metric!("redis_memory_ratio", "The share of maxmemory in use on the fullest primary"),
            redis_evicts: metric!("redis_evicts", "1 while a primary's policy is to evict keys"),
            database_up: metric!("database_up", "1 while the database answers"),
            database_latency: metric!("database_latency_seconds", "Round trip of a SQL statement", seconds(0.0001)),
            database_backlog: metric!("database_backlog", "Changed records that wait to be written to the database"),
            database_lag: metric!("database_lag_seconds", "Age of the oldest change that the database lacks"),
            database_records: metric!(
                "database_records",
                "Records that this node wrote to the database or loaded from it",
                from_zero("direction", &["written", "loaded"])
            ),
            database_transactions: metric!(
                "database_transactions",
                "Requests that wrote straight to the database, by outcome",
                from_zero("outcome", &["committed", "repeated"])
            ),
            outbox_lag: metric!("outbox_lag_seconds", "Age of the oldest unfinished job in the database, by kind"),
            data_losses: metric!(
                "data_losses",
                "Partitions that a store was found to have lost data of, by store",
                from_zero("store", &["redis", "database"])
            ),
            partitions: metric!("partitions", "Partitions of lasting data that are loading, full or being copied"),
            links: metric!(
                "links",
                "Guests who linked an account, by whose progress was kept",
                from_zero("kept", &["all", "guest", "token"])
            ),
            settings_version: metric!("settings_version", "The last live change that is in force on this node"),
            settings_refused: metric!("settings_refused", "Live changes that do not fit this node's file"),
            settings_disagreements: metric!("settings_disagreements", "Shared sections in which nodes' files differ"),
            history_trims: metric!("history_trims", "Chat histories cut short because Redis was nearly full"),
            sweeper_lag: metric!("sweeper_lag_seconds", "Time since a sweeper last finished a round"),
            jobs: metric!("jobs", "Runs of background work, by kind and outcome"),
            webhooks: metric!(
                "webhooks",
                "Webhook events, by outcome",
                from_zero("outcome", &["delivered", "retried", "failed", "expired", "dropped", "dropped_result"])
            ),
            webhook_lag: metric!("webhook_lag_seconds", "From a change to its acknowledged webhook", seconds(0.01)),
            offline_batches: metric!(
                "offline_batches",
                "Batches of what came for an offline player, by outcome",
                from_zero("outcome", &["sent", "came_online", "withheld"])
            ),
            hooks: metric!("chat_hooks", "Calls of chat.hook_url, by outcome", from_zero("outcome", &["failed"])),
            mirror_bytes: metric!("mirror_bytes", "Estimated memory of the mirrors of room lists"),
            mirror_syncs: metric!(
                "mirror_syncs",
                "Reads of a room list into its mirror, by outcome",
                from_zero("outcome", &["loaded", "caught_up", "truncated"])
            ),
            shared_updates: metric!(
                "shared_updates",
                "shared.update events queued for sockets, by kind",
                from_zero("kind", &["changes", "whole"])
            ),
            shared_repairs: metric!("shared_repairs", "Reads of a room's shared state after a change was missed"),
            matcher_pass: metric!(
                "matcher_pass_seconds",
                "One pass over a queue that has entries",
                seconds(0.2 / 256.0)
            ),
            queue_wait: metric!("queue_wait_seconds", "From joining a queue to a match or its offer", seconds(0.1)),
            match_endings: metric!(
                "match_endings",
                "Matches that ended, by how, and results that came late",
                from_zero("ending", &["finished", "host", "timeout", "unassigned", "server_lost", "late"])
            ),
            substitutes: metric!("substitutes", "Players whom a queue has put into a match in play"),
            penalties: metric!(
                "penalties",
                "Penalties in queues, by offence",
                from_zero("offence", &["declined", "dodged", "deserted"])
            ),
            rating_changes: metric!("rating_changes", "Ratings that a match's result has moved"),
            server_events: metric!(
                "server_events",
                "Game servers that joined a pool, got a match, or stopped renewing, and matches that found none free",
                from_zero("event", &["registered", "assigned", "expired", "none_free"])
            ),
            nearby_searches: metric!(
                "nearby_searches",
                "Searches for players or places nearby, by outcome",
                from_zero("outcome", &["complete", "cut_short"])
            ),
            profile_fetches: metric!(
                "profile_fetches",
                "Calls of profiles.url, by outcome",
                from_zero("outcome", &["failed"])
            ),
            grants: metric!(
                "grants",
                "Entries that this node added to the ledger, by source",
                from_zero("source", &["backend"])
            ),
            rewards_mailed: metric!("rewards_mailed", "Rewards that went by mail because an inventory had no room"),
            wrong_codes: metric!("wrong_codes", "Redeem codes that players tried and that do not exist"),
            audit_entries: metric!(
                "audit_entries",
                "Entries of the audit trail that were recorded, or removed for want of room in Redis",
                from_zero("event", &["recorded", "dropped", "trimmed"])
            ),
            guild_changes: metric!(
                "guild_changes",
                "Changes that this node made to guilds, by action",
                from_zero("action", &["created"])
            ),
            registry,
        }
    }

    /// The OpenMetrics text.
    pub fn render(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("a String takes any write");
        text
    }
}

/// Prometheus sees no increase in a series that begins with its first event, so those that alerts watch start at 0.
fn from_zero(label: &'static str, values: &[&'static str]) -> Counters<1> {
    let counters = Counters::default();
    values.iter().for_each(|value| drop(counters.get_or_create(&[(label, *value)])));
    counters
}

/// Few buckets, from 0.1 ms to 6.5 s, because every op and every script has its own.
fn latencies() -> Latencies {
    Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.0001, 4.0, 9)))
}

fn register<M>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M
where
    M: prometheus_client::registry::Metric + Clone,
{
    registry.register(name, help, metric.clone());
    metric
}
