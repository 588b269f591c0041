//! Settings of a queue that cannot work stop start-up.

use futures::future::join_all;
use tempfile::NamedTempFile;

use crate::support::*;

#[tokio::test]
async fn a_wrong_setting_is_named_with_its_cause() {
    let stack = Stack::start().await;
    let refuses = async |(settings, cause): (&str, &str)| {
        let file = NamedTempFile::new().unwrap();
        let teams = if settings.contains("teams") { "" } else { "teams = { red = 2, blue = 2 }" };
        std::fs::write(&file, format!("[ratings.skill]\n[queues.q]\n{teams}\n{settings}")).unwrap();
        let failure = stack.serve().config(file.path()).failure().await;
        assert!(failure.contains(cause), "{settings}: {failure}");
    };

    let cases = [
        ("roles = { tank = 1, healer = 2 }", "queues.q.roles add up to 3"),
        ("roles = { tank = 2, healer = 0 }", "queues.q.roles.healer"),
        ("min_players = 5", "queues.q.min_players"),
        ("teams = { hunter = 1, prey = 4 }\nmin_players = 2", "queues.q.min_players needs teams of one size"),
        ("regions = ['eu', 'eu']", "queues.q.regions has a name twice"),
        ("regions = ['eu']\nattributes = ['region']", "queues.q.regions replaces the attribute"),
        ("latency_per_s = -1", "queues.q.latency_per_s"),
        ("rating = 'luck'", "queues.q.rating"),
        ("rating = 'skill'\nattributes = ['mode']", "set queues.q.values.mode"),
        ("penalty_ms = [60000, 86400001]", "queues.q.penalty_ms"),
        ("matcher = 'mine'", "queues.q.matcher"),
    ];
    join_all(cases.map(refuses)).await;
}
