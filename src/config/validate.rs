//! The bounds of each setting, and what settings require of one another.

use anyhow::{Result, anyhow, ensure};

use super::{
    buckets::BucketRule,
    game::Game,
    rewards::{self, Checkin, Draw, Offer, Quest, check_table},
    settings::{Config, DAY_MS},
    values::within,
};

const MIN_SIGNING_SECRET_BYTES: usize = 32;
const LONGEST_MS: u64 = 3650 * DAY_MS;
const MOST: u64 = 1_000_000_000;

macro_rules! bounded {
    ($config:ident: $($($key:ident).+ in $bounds:expr,)*) => {
        $(within(&[$(stringify!($key)),+].join("."), $config.$($key).+, $bounds)?;)*
    };
}

impl Config {
    pub(super) fn validate(&self) -> Result<()> {
        self.check_bounds()?;
        self.check_secrets()?;
        self.check_game(&self.game)?;
        self.check_origins()?;
        self.check_tls()?;
        ensure!(!self.offline.enabled || self.api.webhook_url.is_some(), "offline.enabled needs api.webhook_url");
        super::cards::check(&self.cards)?;
        let Self { auth, redis, presence, chat, .. } = self;
        ensure!(
            chat.filter_allow_file.is_none() || chat.filter_file.is_some(),
            "chat.filter_allow_file needs chat.filter_file"
        );
        super::auth::check(auth)?;
        super::access::check(self)?;
        ensure!(presence.timeout_ms > presence.heartbeat_ms, "presence.timeout_ms must exceed presence.heartbeat_ms");
        ensure!(
            !redis.prefix.is_empty() && redis.prefix.bytes().all(|c| c.is_ascii_graphic() && !b"{}".contains(&c)),
            "redis.prefix must be printable ASCII without spaces or braces"
        );
        ensure!(redis.sentinels.is_empty() == redis.master.is_none(), "redis.sentinels and redis.master go together");
        Ok(())
    }

    /// The file's tables, or those after a live change.
    pub(crate) fn check_game(&self, game: &Game) -> Result<()> {
        check_buckets(&game.buckets)?;
        game.queues.iter().try_for_each(|(name, queue)| queue.validate(name))?;
        super::board_rules::check(&game.boards)?;
        super::ratings::check(&self.ratings, &game.queues, &game.boards)?;
        game.words.iter().try_for_each(|(name, list)| list.check(name))?;
        self.check_rewards(game)
    }

    /// Not part of loading, because `dev` and `token` bring a secret of their own.
    pub(crate) fn require_a_login(&self) -> Result<()> {
        let auth = &self.auth;
        ensure!(
            auth.guests || !auth.jwt_secret.is_empty() || auth.jwks_url.is_some() || !auth.providers.is_empty(),
            "nobody could log in: set auth.jwt_secret, auth.jwks_url, auth.providers or auth.guests"
        );
        Ok(())
    }

    fn check_bounds(&self) -> Result<()> {
        bounded!(self:
            database.connections in 4..=1000,
            database.max_backlog in 1..=MOST,
            auth.jwks_refresh_ms in 100..=LONGEST_MS,
            auth.guest_ttl_ms in 1000..=LONGEST_MS,
            auth.revocation_ttl_ms in 1000..=LONGEST_MS,
            api.webhook_timeout_ms in 10..=60_000,
            api.webhook_attempts in 1..=1000,
            api.webhook_backlog in 1..=MOST,
            audit.retention_ms in 1000..=LONGEST_MS,
            audit.max_in_redis in 1..=MOST,
            chat.history_len in 1..=MOST,
            chat.history_ttl_ms in 1..=LONGEST_MS,
            chat.rate_limit in 1..=MOST,
            chat.rate_window_ms in 1..=LONGEST_MS,
            chat.history_max_age_ms in 1..=LONGEST_MS,
            chat.signal_limit in 1..=MOST,
            chat.hook_timeout_ms in 10..=3000,
            // One script reads each of these whole, and one message holds all requests.
            social.max_friends in 1..=2000,
            social.max_blocks in 1..=2000,
            social.max_requests in 1..=100,
            social.max_conversations in 1..=1000,
            social.inbox_len in 2..=1000,
            social.request_ttl_ms in 1..=LONGEST_MS,
            social.inbox_ttl_ms in 1..=LONGEST_MS,
            social.trending_half_life_ms in 100..=30 * DAY_MS,
            offline.window_ms in 0..=DAY_MS,
            offline.interval_ms in 0..=30 * DAY_MS,
            moderation.retention_ms in 1..=LONGEST_MS,
            presence.heartbeat_ms in 10..=DAY_MS,
            presence.timeout_ms in 20..=7 * DAY_MS,
            rooms.grace_ms in 0..=LONGEST_MS,
            rooms.hold_ms in 1..=LONGEST_MS,
            rooms.start_timeout_ms in 1..=LONGEST_MS,
            rooms.match_max_ms in 1..=LONGEST_MS,
            rooms.result_retention_ms in 1..=LONGEST_MS,
            rooms.invitation_ttl_ms in 1..=LONGEST_MS,
            rooms.ticket_ttl_ms in 1000..=LONGEST_MS,
            shared.requests_per_second in 1..=MOST,
            shared.bytes_per_second in 1024..=MOST,
            parties.max_size in 2..=100,
            // A user's record, which points to their party, lasts a day at least.
            parties.grace_ms in 0..=DAY_MS,
            lobby.tick_ms in 1..=60_000,
            lobby.mirror_bytes in 1_000_000..=64_000_000_000,
            // These keep a score within the 14 digits that Redis's JSON encoder prints.
            lobby.score.fill_weight in 0.0..=1e6,
            lobby.score.decay_s in 1.0..=1e9,
            lobby.score.freshness_s in 0.001..=10_000.0,
            profiles.timeout_ms in 10..=3000,
            profiles.ttl_ms in 100..=LONGEST_MS,
            profiles.unknown_ttl_ms in 100..=LONGEST_MS,
            profiles.stale_ms in 0..=LONGEST_MS,
            profiles.retry_ms in 100..=DAY_MS,
            profiles.misses_per_minute in 1..=MOST,
            relay.messages_per_second in 1..=MOST,
            relay.bytes_per_second in 1..=MOST,
            // Each write counts a user's keys, and one export holds all their values.
            saves.max_keys in 1..=10_000,
            saves.max_bytes in 1024..=16 << 20,
            saves.writes_per_minute in 1..=MOST,
            saves.reads_per_minute in 1..=MOST,
            rewards.failed_codes_per_hour in 1..=MOST,
            rewards.failed_codes_per_ip_per_hour in 1..=MOST,
            rewards.trade_ttl_ms in 1..=LONGEST_MS,
            rewards.max_open_trades in 1..=1000,
            guilds.max_members in 1..=500,
            guilds.leader_absence_ms in 1000..=LONGEST_MS,
            guilds.request_ttl_ms in 1..=LONGEST_MS,
            guilds.kick_ms in 0..=LONGEST_MS,
            guilds.requests_per_minute in 1..=MOST,
            activity.sample_ms in 100..=60_000,
            activity.keep_days in 31..=3650,
            // A search in an empty region reads every area in range, which these keep below 500.
            nearby.max_radius in 1..=500_000,
            nearby.max_map_radius in 1..=40_000,
            nearby.max_results in 1..=200,
            nearby.max_places in 1..=10_000_000,
            nearby.updates_per_minute in 1..=MOST,
            nearby.searches_per_minute in 1..=MOST,
            limits.requests_per_second in 1..=MOST,
            limits.connections_per_ip in 1..=MOST as usize,
            limits.connections_per_user in 1..=MOST as usize,
            limits.guests_per_minute in 1..=MOST,
            limits.new_channels_per_hour in 1..=MOST,
            limits.new_rooms_per_minute in 1..=MOST,
            limits.failed_joins_per_minute in 1..=MOST,
            limits.failed_joins_per_ip_per_minute in 1..=MOST,
            limits.approaches_per_hour in 1..=MOST,
            limits.reports_per_hour in 1..=MOST,
            limits.scores_per_minute in 1..=MOST,
            limits.stored_bytes_per_hour in 1 << 16..=1 << 40,
            limits.outbox_bytes in 1024..=1 << 30,
            http.drain_ms in 0..=DAY_MS,
        );
        within("rewards.requests_per_minute", self.rewards.requests_per_minute.unwrap_or(1), 1..=MOST)?;
        within("limits.connections", self.limits.connections.unwrap_or(1), 1..=MOST as usize)
    }

    fn check_rewards(&self, game: &Game) -> Result<()> {
        let items = &game.items;
        rewards::check_items(items)?;
        check_table("checkins", &game.checkins, items, Checkin::check)?;
        check_table("quests", &game.quests, items, Quest::check)?;
        check_table("shop", &game.shop, items, Offer::check)?;
        check_table("draws", &game.draws, items, Draw::check)?;
        for (name, board) in &game.boards {
            let followed = board.rating.as_ref().and_then(|rating| Some(self.ratings.get(rating)?.followed_by(board)));
            let checked = rewards::check_board(followed.as_ref().unwrap_or(board), items);
            checked.map_err(|cause| anyhow!("boards.{name}.{cause:#}"))?;
        }
        Ok(())
    }

    /// Apart from `validate`, because `lobbyd dev` adds its database after the settings are read.
    pub(crate) fn check_database(&self) -> Result<()> {
        for (name, board) in &self.game.boards {
            let is_payable = board.rewards.is_empty() || self.database.url.is_some();
            ensure!(is_payable, "boards.{name}.rewards needs database.url");
        }
        Ok(())
    }

    fn check_secrets(&self) -> Result<()> {
        let Self { auth, rooms, .. } = self;
        for (key, secrets) in [("auth.jwt_secret", &auth.jwt_secret), ("rooms.ticket_secret", &rooms.ticket_secret)] {
            let long_enough = secrets.iter().all(|secret| secret.expose().len() >= MIN_SIGNING_SECRET_BYTES);
            ensure!(long_enough, "{key} must be at least {MIN_SIGNING_SECRET_BYTES} bytes");
        }
        ensure!(
            !rooms.ticket_secret.iter().any(|secret| auth.jwt_secret.contains(secret)),
            "rooms.ticket_secret must differ from auth.jwt_secret, or a ticket would pass as a login"
        );
        Ok(())
    }

    fn check_tls(&self) -> Result<()> {
        let (http, has_certificate) = (&self.http, self.http.tls_cert_file.is_some());
        ensure!(has_certificate == http.tls_key_file.is_some(), "http.tls_cert_file and http.tls_key_file go together");
        ensure!(http.admin_tls.is_none() || http.admin_listen.is_some(), "http.admin_tls needs http.admin_listen");
        ensure!(http.admin_tls != Some(true) || has_certificate, "http.admin_tls needs http.tls_cert_file");
        Ok(())
    }

    /// An entry that no browser sends would turn every player away without a word.
    fn check_origins(&self) -> Result<()> {
        for origin in self.http.allowed_origins.iter().filter(|origin| !["*", "null"].contains(&origin.as_str())) {
            let host = origin.split_once("://").map(|(_, host)| host.trim_end_matches('/'));
            ensure!(
                host.is_some_and(|host| !host.contains('/')),
                "http.allowed_origins: {origin:?} must be a scheme and a host with no path, as in https://game.example"
            );
        }
        Ok(())
    }
}

fn check_buckets(rules: &[BucketRule]) -> Result<()> {
    for rule in rules {
        let name = &rule.name;
        let example = name.replace('*', "x").parse::<crate::protocol::Bucket>();
        example.map_err(|cause| anyhow!("buckets.name {name:?} {cause}, with * for any text"))?;
        within(&format!("buckets.max_capacity of {name:?}"), rule.max_capacity.unwrap_or(1), 1..=100)?;
        within(&format!("buckets.max_spectators of {name:?}"), rule.max_spectators.unwrap_or(0), 0..=99)?;
        for audience in [&rule.enter, &rule.create] {
            let in_order = audience.min_rating.zip(audience.max_rating).is_none_or(|(min, max)| min <= max);
            ensure!(in_order, "buckets.min_rating of {name:?} exceeds its max_rating");
        }
    }
    Ok(())
}
