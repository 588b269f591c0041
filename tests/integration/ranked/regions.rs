//! A match is played in a region that all of its players can reach.

use super::game::*;
use crate::support::*;

const QUEUES: &str = r#"
[queues.strict]
teams = { red = 1, blue = 1 }
regions = ["eu", "us", "asia"]
max_latency_ms = 60
latency_per_s = 0

[queues.widening]
teams = { red = 1, blue = 1 }
regions = ["eu"]
max_latency_ms = 50
latency_per_s = 100

[queues.pairs]
teams = { red = 2, blue = 2 }
regions = ["eu", "us"]

[queues.plain]
teams = { red = 1, blue = 1 }
"#;

async fn assert_meets(player: &mut Client, players: &[&str], region: &str) {
    let room = seated(player).await;
    assert_eq!((&players_of(&room)[..], &room["meta"]), (players, &json!({"region": region})));
}

#[tokio::test]
async fn a_match_goes_to_the_region_that_is_best_for_its_worst_player_and_never_to_one_out_of_reach() {
    let game = Game::start(QUEUES).await;
    let queued = async |id, latency: Value| game.queued(id, "strict", json!({"latency": latency})).await;

    // Each one's nearest region is another, and so is the region with the best mean.
    let mut ana = queued("ana", json!({"eu": 10, "us": 50, "asia": 55})).await;
    let _bo = queued("bo", json!({"eu": 58, "us": 45, "asia": 5})).await;
    assert_meets(&mut ana, &["ana", "bo"], "us").await;

    let mut cy = queued("cy", json!({"eu": 10})).await;
    let mut di = queued("di", json!({"eu": null, "us": 10})).await;
    let _ed = queued("ed", json!({"eu": 61, "us": 60})).await;
    assert_meets(&mut di, &["di", "ed"], "us").await;
    let _anywhere = queued("flo", Value::Null).await;
    assert_meets(&mut cy, &["cy", "flo"], "eu").await;
}

#[tokio::test]
async fn the_allowed_latency_grows_with_the_wait() {
    let game = Game::start(QUEUES).await;
    let mut ana = game.queued("ana", "widening", json!({"latency": {"eu": 150}})).await;
    let since = ana.expect_entry(|_| true).await["since"].as_u64().unwrap();

    let _bo = game.queued("bo", "widening", json!({"latency": {"eu": 10}})).await;

    let room = ana.expect_match().await;
    assert!(room["created"].as_u64().unwrap() >= since + 1000, "{room} came too soon after {since}");
}

#[tokio::test]
async fn a_party_plays_where_all_of_its_members_can() {
    let game = Game::start(QUEUES).await;
    let [mut ana, mut bo] = game.users(["ana", "bo"]).await;
    ana.lead(&mut [&mut bo]).await;
    ana.ok("party.set_member", json!({"latency": {"eu": 5}})).await;
    bo.ok("party.set_member", json!({"latency": {"us": 30, "moon": 1}})).await;

    let refusal = ana.refused("queue.join", json!({"queue": "pairs"}), "bad_request").await;
    bo.ok("party.set_member", json!({"latency": {"eu": 90, "us": 30}})).await;
    ana.ok("queue.join", json!({"queue": "pairs", "latency": {"eu": 5, "us": 70}})).await;

    assert_eq!(refusal["reason"], "no_common_region");
    let _others = (game.queued("cy", "pairs", json!({})).await, game.queued("di", "pairs", json!({})).await);
    assert_meets(&mut bo, &["ana", "bo", "cy", "di"], "us").await;
}

#[tokio::test]
async fn a_player_who_could_never_reach_a_region_is_refused() {
    let game = Game::start(QUEUES).await;
    let mut ana = game.node.user("ana").await;
    let too_far = ana.refused("queue.join", json!({"queue": "strict", "latency": {"eu": 61}}), "bad_request").await;

    ana.ok("party.create", json!({})).await;
    ana.ok("party.set_member", json!({"latency": {"eu": null, "us": null, "asia": 20}})).await;
    let elsewhere = ana.refused("queue.join", json!({"queue": "pairs"}), "bad_request").await;

    assert_eq!([&too_far["reason"], &elsewhere["reason"]], ["no_common_region"; 2]);
    ana.queue("plain").await;
}

#[tokio::test]
async fn latency_is_read_as_engines_write_it_and_a_wrong_one_is_refused() {
    let game = Game::start(QUEUES).await;
    let mut ana = game.node.user("ana").await;
    let wish = |queue: &str, latency: Value| json!({"queue": queue, "latency": latency});

    for request in [
        wish("strict", json!({"eu": 10, "moon": 1})),
        wish("strict", json!({"eu": -1})),
        wish("strict", json!({"eu": 1e300})),
        wish("strict", json!({"eu": null})),
        wish("strict", json!({"eu": "near"})),
        wish("strict", json!([10])),
        wish("plain", json!({"eu": 10})),
    ] {
        let refusal = ana.refused("queue.join", request, "bad_request").await;
        assert_eq!(refusal["reason"], "invalid_field");
        assert!(refusal["field"].as_str().unwrap().starts_with("latency"), "{refusal}");
    }

    for (queue, none) in [("plain", json!({})), ("plain", json!([])), ("strict", json!([]))] {
        ana.ok("queue.join", wish(queue, none)).await;
        ana.ok("queue.leave", json!({"queue": queue})).await;
    }
    ana.ok("queue.join", wish("strict", json!({"eu": 41.0, "us": 23.456789, "asia": null}))).await;
    let _bo = game.queued("bo", "strict", json!({"latency": {"eu": 0, "us": 0, "asia": 0}})).await;
    assert_meets(&mut ana, &["ana", "bo"], "us").await;
}
