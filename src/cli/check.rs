//! `lobbyd check`: whether this machine, these settings and their stores are fit for production, and what to change.

mod certificate;
mod database;
mod finding;
mod startup;

use anyhow::{Result, ensure};

use self::finding::{Finding, Verdict, finding};
use crate::{
    auth::count_keys,
    config::Config,
    redis::{Facts, inspect},
};

/// Fewer descriptors than this hold fewer players than one node is good for.
const AMPLE_FILES: u64 = 16_384;

/// Prints a line for each finding, and fails if any of them does.
pub async fn run(config: &Config) -> Result<()> {
    let mut failures = 0;
    let mut report = |heading: &str, findings: &[(&str, Finding)]| {
        println!("{heading}");
        for (topic, Finding(verdict, text)) in findings {
            println!("  {verdict:<8}{topic}: {text}");
            failures += usize::from(*verdict == Verdict::Fail);
        }
    };
    let mut node = vec![("settings", settings(config)), ("proxies", proxies(config)), ("files", files(config)?)];
    node.extend(certificate::examine(&config.http).map(|finding| ("certificate", finding)));
    report("This node", &node);
    if let Some(url) = &config.auth.jwks_url {
        report("The identity provider", &[("keys", keys("auth", url).await)]);
    }
    for (name, provider) in &config.auth.providers {
        if let Some(url) = &provider.jwks_url {
            let finding = keys(&format!("auth.providers.{name}"), url).await;
            report(&format!("The identity provider {name}"), &[("keys", finding)]);
        }
    }
    if let Some(url) = config.api.operators.as_ref().and_then(|operators| operators.jwks_url.as_ref()) {
        report("The operators' identity provider", &[("keys", keys("api.operators", url).await)]);
    }
    let primaries =
        inspect(&config.redis).await.unwrap_or_else(|error| vec![("the configured address".into(), Err(error))]);
    let mut is_usable = true;
    for (address, facts) in primaries {
        let findings = match facts {
            Ok(facts) => vec![
                // Discovery has refused one that is too old.
                ("version", finding!(Ok, "{} {}", facts.server, facts.version)),
                ("writes", writes(&facts)),
                ("ACL", permissions(&facts, &config.redis.prefix)),
                ("eviction", eviction(&facts, config.redis.allow_eviction)),
                ("persistence", persistence(&facts)),
            ],
            Err(error) => vec![("connection", finding!(Fail, "{error:#}"))],
        };
        is_usable &= findings.iter().all(|(_, Finding(verdict, _))| *verdict != Verdict::Fail);
        report(&format!("Redis at {address}"), &findings);
    }
    let (findings, own) = database::examine(config).await;
    let is_reached =
        findings.iter().all(|(topic, Finding(verdict, _))| *topic != "database" || *verdict != Verdict::Fail);
    report("The database", &findings);
    if is_usable {
        let findings = match startup::open_data(config).await {
            Ok(named) => {
                let pairing = is_reached.then(|| ("pairing", database::pairing(config, own.as_ref(), named.as_ref())));
                [("data", finding!(Ok, "fits this version and these settings"))].into_iter().chain(pairing).collect()
            }
            Err(error) => vec![("data", finding!(Fail, "{error:#}"))],
        };
        report("Stored data", &findings);
    }
    ensure!(failures == 0, "{failures} of the checks failed");
    Ok(())
}

fn settings(config: &Config) -> Finding {
    let api = &config.api;
    if let Err(error) = startup::build_node(config) {
        finding!(Fail, "{error:#}")
    } else if api.webhook_url.is_some() && !api.is_on() {
        finding!(Warn, "the backend hears of a match but cannot assign it a server; set api.key or api.keys")
    } else if let Some(warning) = config.game.queues.iter().find_map(|(name, queue)| queue.warning(name)) {
        finding!(Warn, "{warning}")
    } else {
        finding!(Ok, "valid")
    }
}

async fn keys(table: &str, url: &url::Url) -> Finding {
    match count_keys(url).await {
        Ok(count) => finding!(Ok, "{count} at {table}.jwks_url"),
        Err(error) => finding!(Fail, "cannot fetch {table}.jwks_url: {error:#}"),
    }
}

fn proxies(config: &Config) -> Finding {
    match config.http.proxies().map(|network| network.to_string()).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() && config.http.tls_cert_file.is_some() => {
            finding!(Ok, "none is trusted, and players reach this node directly")
        }
        none if none.is_empty() => finding!(
            Warn,
            "none is trusted, so behind a balancer all players share the limits of one address; set http.trusted_proxies"
        ),
        _ if config.http.proxies().any(|network| network.prefix_len() == 0) => {
            finding!(Warn, "every address is trusted, so a player can claim any; narrow http.trusted_proxies")
        }
        trusted => finding!(Ok, "X-Forwarded-For counts from {trusted}"),
    }
}

fn files(config: &Config) -> Result<Finding> {
    let limit = rlimit::increase_nofile_limit(u64::MAX)?;
    let raise = "raise the hard limit (ulimit -Hn, LimitNOFILE in systemd, ulimits in Compose)";
    Ok(match config.limits.connections {
        Some(wanted) if wanted as u64 >= limit => {
            finding!(Fail, "{limit} descriptors cannot hold limits.connections, {wanted}; {raise}")
        }
        None if limit < AMPLE_FILES => finding!(Warn, "only {limit} descriptors, and each player takes one; {raise}"),
        _ => finding!(Ok, "{limit} descriptors"),
    })
}

fn writes(facts: &Facts) -> Finding {
    let Some(refusal) = &facts.refusal_of_writes else { return finding!(Ok, "accepted") };
    match refusal.code() {
        Some("READONLY") => finding!(Fail, "this is a replica; name its primary in redis.url, or use redis.sentinels"),
        Some("OOM") => finding!(Fail, "Redis is out of memory; raise maxmemory, or lower chat.history_len"),
        _ => finding!(Fail, "{refusal}"),
    }
}

fn permissions(facts: &Facts, prefix: &str) -> Finding {
    let grant =
        |commands: &[String]| commands.iter().map(|name| format!(" +{}", name.to_lowercase())).collect::<String>();
    match &facts.denied_commands {
        Ok(denied) if denied.is_empty() => finding!(Ok, "allows all that lobbyd does"),
        Ok(denied) => finding!(Fail, "denies some of what lobbyd does; grant ~{prefix}:* &{prefix}:*{}", grant(denied)),
        Err(error) if error.code() == Some("NOPERM") => {
            finding!(Fail, "denies scripts; give this user the rules in deploy/redis.acl")
        }
        Err(error) => finding!(Unknown, "{error}"),
    }
}

fn eviction(facts: &Facts, is_allowed: bool) -> Finding {
    match (facts.reported("maxmemory"), facts.reported("maxmemory_policy")) {
        (Some("0"), _) => finding!(
            Warn,
            "no maxmemory, so a full machine kills Redis; set it, with maxmemory-policy noeviction, to refuse writes instead"
        ),
        (Some(bytes), Some("noeviction")) => finding!(Ok, "none; writes are refused past {bytes} bytes"),
        (_, Some(policy)) if policy != "noeviction" && is_allowed => {
            finding!(Warn, "{policy} can drop live rooms, sessions and revocations, which redis.allow_eviction accepts")
        }
        (_, Some(policy)) if policy != "noeviction" => {
            finding!(Fail, "{policy} would drop live rooms, sessions and revocations; set maxmemory-policy noeviction")
        }
        _ => finding!(Unknown, "{DENIED}; see for yourself that maxmemory is set and maxmemory-policy is noeviction"),
    }
}

const DENIED: &str = "neither INFO nor CONFIG GET tells";

fn persistence(facts: &Facts) -> Finding {
    let append = "set appendonly yes";
    match (facts.reported("aof_enabled").or(facts.reported("appendonly")), facts.reported("save")) {
        (Some("1" | "yes"), _) => finding!(Ok, "append-only file"),
        (Some(_), Some("")) => finding!(Warn, "none, so a restart loses all history, rooms and sessions; {append}"),
        (Some(_), _) => finding!(Warn, "no append-only file, so a crash loses all since the last snapshot; {append}"),
        (None, _) => finding!(Unknown, "{DENIED}; see for yourself that appendonly is yes"),
    }
}
