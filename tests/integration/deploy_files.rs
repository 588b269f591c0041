//! The files in `deploy/` agree with the binary. `scripts/lint-deploy` runs their own validators.

use std::collections::BTreeSet;

use crate::support::*;

/// What a node may need after its last close: see docs/how-to/deploy.md.
const WIND_DOWN_MS: u64 = 12_000;

/// The `LOBBYD_NAME: value` lines of a YAML file, but for those that Compose fills in.
fn environment(file: &str) -> Vec<(&str, &str)> {
    let pairs = file.lines().filter_map(|line| line.trim().split_once(": "));
    pairs.filter(|(name, _)| name.starts_with("LOBBYD_")).map(|(name, value)| (name, value.trim_matches('"'))).collect()
}

fn number_after(file: &str, key: &str) -> u64 {
    let rest = file.split_once(key).unwrap_or_else(|| panic!("there is no {key}")).1;
    rest.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty()).unwrap().parse().unwrap()
}

#[tokio::test]
async fn a_node_starts_on_the_settings_of_compose_and_of_kubernetes_and_answers_their_probes() {
    let stack = Stack::with_database(Engine::Postgres, &[]).await;
    for name in ["compose.yaml", "kubernetes.yaml"] {
        let file = deploy_file(name);
        let mut launch = stack.serve();
        for (variable, value) in environment(&file) {
            let default = value.split_once(":-").map(|(_, default)| default.trim_end_matches('}'));
            launch = launch.env(variable, default.unwrap_or(if value.starts_with("${") { SECRET } else { value }));
        }
        let launch = launch.set("database.url", &stack.database().url());
        // This machine's file limit need not be a cluster's.
        let node = stack.redis.attach(launch, None).set("limits.connections", "100").ready().await;

        node.user("ana").await.send(WORLD, name).await;
        for probe in file.split("httpGet: { path: ").skip(1) {
            assert_eq!(node.status(probe.split_once(',').unwrap().0).await, 200);
        }
    }
}

#[test]
fn the_time_to_stop_covers_the_drain() {
    let needed_ms = |file: &str| number_after(file, "LOBBYD_HTTP__DRAIN_MS:") + WIND_DOWN_MS;
    let (compose, kubernetes) = (deploy_file("compose.yaml"), deploy_file("kubernetes.yaml"));

    assert!(number_after(&compose, "stop_grace_period:") * 1000 > needed_ms(&compose));
    let after_pre_stop =
        number_after(&kubernetes, "terminationGracePeriodSeconds:") - number_after(&kubernetes, "[sleep");
    assert!(after_pre_stop * 1000 > needed_ms(&kubernetes));
}

fn metric_names(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with("lobbyd_")).collect()
}

#[tokio::test]
async fn alerts_dashboard_and_manual_name_only_metrics_that_a_node_exports() {
    let stack = Stack::with_database(Engine::Sqlite, FAST_HEARTBEAT).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.sit_through_heartbeats(2).await;
    eventually("the outbox has been polled", async || node.metrics().await.contains("outbox_lag_seconds{")).await;
    let metrics = node.metrics().await;
    let samples: String = metrics.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
    let exported = metric_names(&samples);

    let (alerts, dashboard) = (deploy_file("alerts.yaml"), deploy_file("dashboard.json"));
    let (manual, runbook) = (deploy_file("../docs/reference/metrics.md"), deploy_file("../docs/how-to/monitor.md"));
    for file in [&alerts, &dashboard, &manual, &runbook] {
        let unknown: Vec<_> = metric_names(file).difference(&exported).copied().collect();
        assert!(unknown.is_empty(), "{unknown:?} are not in {metrics}");
    }
    for name in exported.iter().filter(|name| !name.ends_with("_sum") && !name.ends_with("_count")) {
        assert!(
            dashboard.contains(name) && manual.contains(name),
            "{name} is missing from the dashboard or the manual"
        );
    }
    for alert in alerts.lines().filter_map(|line| line.trim().strip_prefix("- alert: ")) {
        assert!(runbook.contains(alert), "the manual does not say what to do about {alert}");
    }
}
