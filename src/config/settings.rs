//! Every setting, with its default.

use std::{
    collections::BTreeMap,
    net::{IpAddr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{
    api::{NamedKey, Operators},
    cards::CardField,
    game::Game,
    providers::Provider,
    ratings::Rating,
    values::{List, Network, Secret, Secrets, choice},
};
use crate::protocol::{MapName, RatingName};

const MINUTE_MS: u64 = 60_000;
const HOUR_MS: u64 = 60 * MINUTE_MS;
pub const DAY_MS: u64 = 24 * HOUR_MS;

/// Declares a table of settings, each with its default.
macro_rules! section {
    (
        $(#[$attribute:meta])*
        $name:ident { $($(#[$field_attribute:meta])* $field:ident: $type:ty = $default:expr),* $(,)? }
    ) => {
        #[derive(Clone, Debug, Deserialize)]
        $(#[$attribute])*
        #[serde(default)]
        pub struct $name {
            $($(#[$field_attribute])* pub(crate) $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

section!(
    /// Every setting of a node.
    Config {
        redis: Redis = Redis::default(),
        database: Database = Database::default(),
        auth: Auth = Auth::default(),
        api: Api = Api::default(),
        audit: Audit = Audit::default(),
        chat: Chat = Chat::default(),
        social: Social = Social::default(),
        offline: Offline = Offline::default(),
        moderation: Moderation = Moderation::default(),
        presence: Presence = Presence::default(),
        rooms: Rooms = Rooms::default(),
        relay: Relay = Relay::default(),
        shared: Shared = Shared::default(),
        parties: Parties = Parties::default(),
        ratings: BTreeMap<RatingName, Rating> = BTreeMap::new(),
        lobby: Lobby = Lobby::default(),
        cards: BTreeMap<String, CardField> = BTreeMap::new(),
        profiles: Profiles = Profiles::default(),
        saves: Saves = Saves::default(),
        rewards: Rewards = Rewards::default(),
        guilds: Guilds = Guilds::default(),
        activity: Activity = Activity::default(),
        nearby: Nearby = Nearby::default(),
        limits: Limits = Limits::default(),
        http: Http = Http::default(),
        log: Log = Log::default(),
        dev: Dev = Dev::default(),
        /// The file's. What is in force is in `Context::game`.
        #[serde(skip)]
        game: Game = Game::default(),
    }
);

section!(Redis {
    url: Secret = "redis://127.0.0.1:6379".into(),
    url_file: Option<PathBuf> = None,
    sentinels: List<Secret> = List::default(),
    sentinels_file: Option<PathBuf> = None,
    master: Option<String> = None,
    ca_file: Option<PathBuf> = None,
    prefix: String = "lobbyd".into(),
    allow_eviction: bool = false,
});

section!(Database {
    url: Option<Secret> = None,
    url_file: Option<PathBuf> = None,
    connections: u32 = 10,
    max_backlog: u64 = 100_000,
});

section!(Auth {
    jwt_secret: Secrets = Secrets::default(),
    jwt_secret_file: Option<PathBuf> = None,
    jwks_url: Option<url::Url> = None,
    jwks_refresh_ms: u64 = 5 * MINUTE_MS,
    issuer: List<String> = List::default(),
    audience: List<String> = List::default(),
    claims: ClaimNames = ClaimNames::default(),
    providers: BTreeMap<String, Provider> = BTreeMap::new(),
    guests: bool = false,
    guest_ttl_ms: u64 = 180 * DAY_MS,
    revocation_ttl_ms: u64 = 30 * DAY_MS,
});

section!(
    /// Where a token says each thing: a claim's name, or a JSON Pointer.
    ClaimNames {
        name: String = "name".into(),
        roles: String = "roles".into(),
        groups: String = "groups".into(),
        rating: String = "rating".into(),
    }
);

section!(Api {
    key: Secrets = Secrets::default(),
    key_file: Option<PathBuf> = None,
    keys: BTreeMap<String, NamedKey> = BTreeMap::new(),
    operators: Option<Operators> = None,
    webhook_url: Option<Secret> = None,
    webhook_url_file: Option<PathBuf> = None,
    webhook_secret: Secrets = Secrets::default(),
    webhook_secret_file: Option<PathBuf> = None,
    webhook_timeout_ms: u64 = 4000,
    webhook_attempts: u64 = 100,
    webhook_backlog: u64 = 10_000,
});

section!(Audit { retention_ms: u64 = 90 * DAY_MS, max_in_redis: u64 = 100_000 });

section!(Chat {
    history_len: u64 = 1000,
    history_ttl_ms: u64 = 7 * DAY_MS,
    history_max_age_ms: u64 = 90 * DAY_MS,
    rate_limit: u64 = 10,
    rate_window_ms: u64 = 10_000,
    signal_limit: u64 = 20,
    public_channels: List<String> = List::default(),
    filter_file: Option<PathBuf> = None,
    filter_allow_file: Option<PathBuf> = None,
    filter_action: FilterAction = FilterAction::Mask,
    hook_url: Option<Secret> = None,
    hook_timeout_ms: u64 = 500,
    hook_failure: HookFailure = HookFailure::Allow,
});

section!(
    #[derive(Serialize)]
    Social {
        max_friends: usize = 500,
        max_blocks: usize = 500,
        max_requests: usize = 100,
        request_ttl_ms: u64 = 30 * DAY_MS,
        max_conversations: usize = 200,
        inbox_len: usize = 200,
        inbox_ttl_ms: u64 = 30 * DAY_MS,
        trending_half_life_ms: u64 = 10 * MINUTE_MS,
    }
);

section!(Offline { enabled: bool = false, window_ms: u64 = 10_000, interval_ms: u64 = 5 * MINUTE_MS });

section!(Moderation { retention_ms: u64 = 90 * DAY_MS });

section!(Presence { heartbeat_ms: u64 = 15_000, timeout_ms: u64 = 45_000 });

section!(Rooms {
    grace_ms: u64 = MINUTE_MS,
    hold_ms: u64 = 10_000,
    start_timeout_ms: u64 = 30_000,
    match_max_ms: u64 = 2 * HOUR_MS,
    result_retention_ms: u64 = 90 * DAY_MS,
    invitation_ttl_ms: u64 = DAY_MS,
    ticket_secret: Secrets = Secrets::default(),
    ticket_secret_file: Option<PathBuf> = None,
    ticket_ttl_ms: u64 = 2 * MINUTE_MS,
});

section!(Relay { messages_per_second: u64 = 60, bytes_per_second: u64 = 64 << 10 });

section!(Shared { requests_per_second: u64 = 20, bytes_per_second: u64 = 64 << 10 });

section!(Parties { enabled: bool = false, max_size: u64 = 8, grace_ms: u64 = 10 * MINUTE_MS });

section!(Lobby { tick_ms: u64 = 100, mirror_bytes: usize = 512 << 20, score: Score = Score::default() });

section!(
    #[derive(Serialize)]
    Score { fill_weight: f64 = 100.0, decay_s: f64 = 600.0, freshness_s: f64 = 300.0 }
);

section!(Profiles {
    url: Option<Secret> = None,
    timeout_ms: u64 = 2000,
    ttl_ms: u64 = 5 * MINUTE_MS,
    unknown_ttl_ms: u64 = 10_000,
    stale_ms: u64 = DAY_MS,
    retry_ms: u64 = 5000,
    misses_per_minute: u64 = 1000,
});

section!(Saves {
    max_keys: u64 = 100,
    max_bytes: u64 = 1 << 20,
    writes_per_minute: u64 = 300,
    reads_per_minute: u64 = 1200,
});

section!(Rewards {
    requests_per_minute: Option<u64> = None,
    failed_codes_per_hour: u64 = 20,
    failed_codes_per_ip_per_hour: u64 = 200,
    trade_ttl_ms: u64 = DAY_MS,
    max_open_trades: u64 = 20,
});

section!(Guilds {
    enabled: bool = false,
    players_create: bool = true,
    max_members: u64 = 100,
    leader_absence_ms: u64 = 30 * DAY_MS,
    request_ttl_ms: u64 = 7 * DAY_MS,
    kick_ms: u64 = DAY_MS,
    requests_per_minute: u64 = 120,
});

section!(Activity { enabled: bool = false, sample_ms: u64 = 10_000, keep_days: u64 = 400 });

section!(Nearby {
    enabled: bool = false,
    maps: List<MapName> = List::default(),
    max_radius: u64 = 200_000,
    max_map_radius: u64 = 10_000,
    max_results: usize = 50,
    max_places: u64 = 100_000,
    updates_per_minute: u64 = 600,
    searches_per_minute: u64 = 600,
});

section!(Limits {
    requests_per_second: u64 = 50,
    connections: Option<usize> = None,
    connections_per_ip: usize = 1000,
    connections_per_user: usize = 32,
    guests_per_minute: u64 = 120,
    new_channels_per_hour: u64 = 400,
    new_rooms_per_minute: u64 = 120,
    failed_joins_per_minute: u64 = 10,
    failed_joins_per_ip_per_minute: u64 = 60,
    approaches_per_hour: u64 = 200,
    reports_per_hour: u64 = 20,
    scores_per_minute: u64 = 60,
    stored_bytes_per_hour: u64 = 2 << 20,
    outbox_bytes: usize = 1 << 20,
});

section!(Http {
    listen: SocketAddr = ([127, 0, 0, 1], 8080).into(),
    tls_cert_file: Option<PathBuf> = None,
    tls_key_file: Option<PathBuf> = None,
    admin_listen: Option<SocketAddr> = None,
    admin_tls: Option<bool> = None,
    trusted_proxies: List<Network> = List::default(),
    allowed_origins: List<String> = List::default(),
    drain_ms: u64 = 10_000,
    demo: bool = true,
    operator: bool = true,
});

section!(Log { format: LogFormat = LogFormat::Plain, level: String = "info".into() });

section!(Dev { dir: PathBuf = ".lobbyd".into() });

#[derive(Clone, Copy, Debug, VariantArray)]
pub enum LogFormat {
    Plain,
    Json,
}
choice!(LogFormat);

#[derive(Clone, Copy, Debug, VariantArray)]
pub enum FilterAction {
    Mask,
    Refuse,
}
choice!(FilterAction);

#[derive(Clone, Copy, Debug, VariantArray)]
pub enum HookFailure {
    Allow,
    Refuse,
}
choice!(HookFailure);

impl Chat {
    pub(crate) fn max_age_ms(&self) -> u64 {
        self.history_max_age_ms.max(self.history_ttl_ms)
    }
}

impl Http {
    /// Whether `admin_listen` uses the certificate, if there is one. By default it does, unless it is on loopback.
    pub(crate) fn admin_has_tls(&self) -> bool {
        self.admin_tls.unwrap_or_else(|| self.admin_listen.is_some_and(|address| !address.ip().is_loopback()))
    }

    pub(crate) fn proxies(&self) -> impl Iterator<Item = IpNet> {
        self.trusted_proxies.iter().map(|network| network.0)
    }

    pub(crate) fn trusts(&self, peer: IpAddr) -> bool {
        self.proxies().any(|proxy| proxy.contains(&peer.to_canonical()))
    }
}

impl Offline {
    /// What the scripts that count for offline players are given. Without it they count nothing.
    pub(crate) fn window_if_enabled(&self) -> Option<u64> {
        self.enabled.then_some(self.window_ms)
    }
}

impl Presence {
    pub(crate) fn heartbeat(&self) -> Duration {
        Duration::from_millis(self.heartbeat_ms)
    }

    /// The least time that is left on the lease of somebody who is connected.
    pub(crate) fn slack_ms(&self) -> u64 {
        self.timeout_ms - self.heartbeat_ms
    }

    /// Well inside the slack, so that a longer gap between two sweeps means an outage.
    pub(crate) fn sweep_interval(&self) -> Duration {
        Duration::from_millis((self.heartbeat_ms.min(self.slack_ms()) / 4).clamp(10, 1000))
    }

    /// How long the user of a drained connection stays online, so that nobody sees them move to another node.
    pub(crate) fn linger_ms(&self) -> u64 {
        self.timeout_ms.min(10_000)
    }
}
