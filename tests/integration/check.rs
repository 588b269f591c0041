//! `lobbyd check`.

use std::collections::BTreeSet;

use crate::support::*;

fn check(redis: &Redis) -> Launch {
    let launch = Launch::new(&["check"]).set("auth.jwt_secret", SECRET).set("http.trusted_proxies", "10.0.0.0/8");
    redis.attach(launch, None).set("limits.connections", "100")
}

/// The report of a check that fails.
async fn failing(check: Launch) -> String {
    let mut process = check.spawn();
    assert_eq!(process.exited().await.code(), Some(1), "{}", process.stdout());
    process.stdout()
}

/// What the report says under this verdict and topic, for each primary.
fn said<'a>(report: &'a str, verdict: &str, topic: &str) -> Vec<&'a str> {
    let finding = |line: &'a str| line.trim().strip_prefix(verdict)?.trim().strip_prefix(topic)?.strip_prefix(": ");
    report.lines().filter_map(finding).collect()
}

#[track_caller]
fn assert_advises(report: &str, verdict: &str, topic: &str, advice: &str) {
    assert!(said(report, verdict, topic).iter().any(|text| text.contains(advice)), "{report}");
}

async fn single() -> Redis {
    Redis::with(Setup::plain(Topology::Single)).await
}

#[tokio::test]
async fn following_the_advice_on_a_bare_redis_leaves_nothing_to_say() {
    let redis = single().await;
    let report = check(&redis).output().await;
    assert_advises(&report, "warn", "eviction", "maxmemory");
    assert_advises(&report, "warn", "persistence", "appendonly yes");
    assert_advises(&report, "warn", "database", "set database.url");

    redis.run(&["CONFIG", "SET", "maxmemory", "100mb", "appendonly", "yes"]).await;
    let database = Database::start(Engine::Postgres).await;
    database.postgres().stop().await;
    database.postgres().configure("fsync = on");
    database.postgres().start().await;

    let report = check(&redis).set("database.url", &database.url()).output().await;
    let mut findings = report.lines().filter_map(|line| line.strip_prefix("  "));
    assert!(findings.all(|finding| finding.starts_with("ok")), "{report}");
    assert!(redis.keys("*").await.is_empty(), "a check writes nothing");
}

#[tokio::test]
async fn one_evicting_primary_of_a_cluster_is_named() {
    let redis = Redis::with(Setup::plain(Topology::Cluster)).await;
    let odd_one = &redis.servers[1];
    odd_one.run(&["CONFIG", "SET", "maxmemory", "100mb", "maxmemory-policy", "volatile-lru"]).await;

    let report = failing(check(&redis)).await;

    assert_eq!(said(&report, "ok", "version").len(), redis.servers.len(), "{report}");
    assert_eq!(said(&report, "FAIL", "eviction").len(), 1, "{report}");
    let section = report.split("Redis at ").find(|section| section.starts_with(&odd_one.address().to_string()));
    assert_advises(section.unwrap(), "FAIL", "eviction", "maxmemory-policy noeviction");
}

#[tokio::test]
async fn the_least_acl_passes_through_sentinel_and_tls_and_shows_the_servers_settings() {
    let redis = Redis::with(Setup { tls: true, acl: true, ..Setup::replicated(Topology::Sentinel) }).await;

    let report = check(&redis).output().await;
    assert_eq!(said(&report, "ok", "ACL").len(), 1, "{report}");
    assert_advises(&report, "warn", "eviction", "maxmemory");
    assert_advises(&report, "warn", "persistence", "appendonly yes");

    redis.run(&["ACL", "SETUSER", "lobbyd", "-info"]).await;
    let report = failing(check(&redis)).await;
    assert_advises(&report, "FAIL", "ACL", "+info");
    assert_advises(&report, "unknown", "eviction", "noeviction");
    assert_advises(&report, "unknown", "persistence", "appendonly");

    redis.run(&["ACL", "SETUSER", "lobbyd", "+config|get"]).await;
    let report = failing(check(&redis)).await;
    assert_advises(&report, "warn", "eviction", "maxmemory");
    assert_advises(&report, "warn", "persistence", "appendonly yes");
}

#[tokio::test]
async fn what_an_acl_lacks_is_given_as_rules_that_mend_it() {
    let redis = Redis::with(Setup { acl: true, ..Setup::plain(Topology::Single) }).await;
    redis.run(&["ACL", "SETUSER", "lobbyd", "-xadd", "resetchannels"]).await;

    let report = failing(check(&redis)).await;

    let rules = said(&report, "FAIL", "ACL")[0].split_once("grant ").unwrap().1;
    assert_eq!(rules, "~lobbyd:* &lobbyd:* +spublish +ssubscribe +xadd");
    redis.run(&["ACL", "SETUSER", "lobbyd"].into_iter().chain(rules.split(' ')).collect::<Vec<_>>()).await;
    check(&redis).output().await;
    assert_advises(&failing(check(&redis).set("redis.prefix", "other")).await, "FAIL", "ACL", "~other:*");
    redis.run(&["ACL", "SETUSER", "lobbyd", "-eval"]).await;
    assert_advises(&failing(check(&redis)).await, "FAIL", "ACL", "deploy/redis.acl");
}

#[tokio::test]
async fn every_command_of_the_least_acl_is_missed_and_no_other() {
    let redis = Redis::with(Setup { acl: true, ..Setup::plain(Topology::Single) }).await;
    redis.run(&["ACL", "SETUSER", "lobbyd", "-@all", "+eval", "+cluster"]).await;
    let commands = |rules: &str| -> BTreeSet<String> {
        let granted = rules.split_whitespace().filter_map(|rule| rule.strip_prefix('+')?.split('|').next());
        granted.filter(|command| !["eval", "cluster"].contains(command)).map(String::from).collect()
    };

    let report = failing(check(&redis)).await;

    let rules = said(&report, "FAIL", "ACL")[0].split_once("grant ").unwrap().1;
    assert_eq!(commands(rules), commands(REDIS_RULES));
    redis.run(&["ACL", "SETUSER", "lobbyd"].into_iter().chain(rules.split(' ')).collect::<Vec<_>>()).await;
    check(&redis).output().await;
}

#[tokio::test]
async fn a_redis_that_is_full_a_replica_locked_or_away_fails() {
    let mut redis = Redis::with(Setup::replicated(Topology::Single)).await;
    let at = |url: &str| check(&redis).set("redis.url", url);

    let replica = format!("redis://{}", redis.servers[1].address());
    assert_advises(&failing(at(&replica)).await, "FAIL", "writes", "replica");

    let report = failing(at(&redis.url().replace("://", "://nobody:hunter2@"))).await;
    assert_advises(&report, "FAIL", "connection", "assword");
    assert!(!report.contains("hunter2"), "{report}");

    redis.run(&["CONFIG", "SET", "maxmemory", "1"]).await;
    assert_advises(&failing(check(&redis)).await, "FAIL", "writes", "raise maxmemory");

    redis.crash();
    assert_advises(&failing(check(&redis)).await, "FAIL", "connection", &redis.servers[0].address().to_string());
}

#[tokio::test]
async fn the_nodes_own_settings_and_file_limit_are_checked() {
    let redis = single().await;

    assert!(check(&redis).set("chat.histroy_len", "5").failure().await.contains("chat.histroy_len"));
    assert_advises(&failing(check(&redis).unset("auth.jwt_secret")).await, "FAIL", "settings", "auth.jwt_secret");
    assert!(check(&redis).set("auth.jwks_url", "ftp://127.0.0.1/keys").failure().await.contains("auth.jwks_url"));
    let unsigned = check(&redis).set("api.webhook_url", "http://127.0.0.1/events");
    assert_advises(&failing(unsigned).await, "FAIL", "settings", "api.webhook_secret");
    assert_advises(&failing(check(&redis).file_limit(64)).await, "FAIL", "files", "limits.connections");

    let report =
        check(&redis).unset("limits.connections").unset("http.trusted_proxies").file_limit(1024).output().await;
    assert_advises(&report, "warn", "files", "ulimit");
    assert_advises(&report, "warn", "proxies", "http.trusted_proxies");
    let rated = check(&redis).set("queues.q.teams.all", "2").set("queues.q.rating_window", "100");
    let report = rated.set("queues.q.attributes", "region").output().await;
    assert_advises(&report, "warn", "settings", "queues.q.values.region");
}

on_both_engines!(a_database_is_checked_against_redis_and_this_version_and_is_not_written);

async fn a_database_is_checked_against_redis_and_this_version_and_is_not_written(engine: Engine) {
    let (stack, other) = tokio::join!(Stack::with_database(engine, &[]), Stack::with_database(Engine::Sqlite, &[]));
    let database = stack.database();
    let with = |database: &Database| check(&stack.redis).set("database.url", &database.url());

    assert_advises(&with(database).output().await, "ok", "pairing", "will copy");
    assert!(if engine == Engine::Sqlite { !database.file().exists() } else { database.tables().await.is_empty() });
    assert_advises(&failing(with(database).set("database.url", "mysql://db")).await, "FAIL", "database", "sqlite://");

    for stack in [&stack, &other] {
        assert!(stack.node().await.terminate().await.success());
    }
    let before = database.dump().await;
    let report = with(database).output().await;
    assert_advises(&report, "ok", "schema", "version");
    assert_advises(&report, "ok", "pairing", "names this database");
    assert_eq!(database.dump().await, before);
    assert_advises(&failing(with(other.database())).await, "FAIL", "pairing", "another database");
    assert_advises(&failing(check(&stack.redis)).await, "FAIL", "pairing", "lobbyd detach");

    database.run("UPDATE identity SET generation = -1").await;
    assert_advises(&failing(with(database)).await, "FAIL", "pairing", "restored copy");
    let columns = "description, installed_on, success, checksum, execution_time";
    database.run(&format!("INSERT INTO _sqlx_migrations SELECT version + 900, {columns} FROM _sqlx_migrations")).await;
    assert_advises(&failing(with(database)).await, "FAIL", "schema", "upgrade lobbyd");
}

#[tokio::test]
async fn a_postgres_that_lobbyd_cannot_use_fails() {
    let stack = Stack::with_database(Engine::Postgres, &[]).await;
    let (database, url) = (stack.database(), stack.database().url());
    let at = |url: &str| check(&stack.redis).set("database.url", url);
    database.run("CREATE ROLE visitor LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC").await;
    database.run("CREATE DATABASE lobbyd_latin OWNER lobbyd ENCODING 'LATIN1' TEMPLATE template0").await;

    let report = at(&url).set("database.connections", "60").output().await;
    assert_advises(&report, "warn", "connections", "max_connections");
    assert_advises(&report, "warn", "durability", "turn fsync on");
    assert_advises(&failing(at(&url.replace("//lobbyd", "//visitor"))).await, "FAIL", "rights", "may not create");
    let report = failing(at(&url.replace("//lobbyd", "//nobody:hunter2"))).await;
    assert_advises(&report, "FAIL", "database", "nobody");
    assert!(!report.contains("hunter2"), "{report}");
    let latin = format!("{url}_latin");
    assert_advises(&failing(at(&latin)).await, "FAIL", "database", "UTF8");
    assert!(stack.serve().set("database.url", &latin).failure().await.contains("UTF8"));

    database.run("GRANT CREATE ON SCHEMA public TO lobbyd; CREATE TABLE users (id TEXT)").await;
    assert_advises(&failing(at(&url)).await, "FAIL", "rights", "owns the table users");
    database.run("ALTER ROLE lobbyd SET default_transaction_read_only = on").await;
    assert_advises(&failing(at(&url)).await, "FAIL", "rights", "read-only");
    database.postgres().stop().await;
    assert_advises(&failing(at(&url)).await, "FAIL", "database", "refused");
}

#[tokio::test]
async fn sqlites_file_is_checked() {
    let stack = Stack::with_database(Engine::Sqlite, &[]).await;
    let (file, url) = (stack.database().file(), stack.database().url());
    let at = |url: &str| check(&stack.redis).set("database.url", url);

    assert_advises(&failing(at(&url.replace("lobbyd.db", "typo/lobbyd.db"))).await, "FAIL", "file", "no folder");
    std::fs::write(&file, "This is a letter, and no database. ".repeat(100)).unwrap();
    std::fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
    let report = failing(at(&url)).await;
    assert_advises(&report, "warn", "file", "chmod 600");
    assert_advises(&report, "FAIL", "database", "not a database");
}
