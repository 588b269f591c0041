//! What players and the operator see of the wait.

use super::game::*;
use crate::support::*;

const QUEUES: &str = r#"
[ratings.skill]

[queues.arena]
teams = { red = 2, blue = 2 }
roles = { tank = 1, healer = 1 }
regions = ["eu", "us"]
rating = "skill"
backfill = true
"#;

/// Returns the queue's description, once it counts this many players.
async fn comes_to_count(client: &mut Client, players: u64) -> Value {
    let mut info = Value::Null;
    eventually(&format!("{players} players wait"), async || {
        info = client.ok("queue.list", json!({})).await["queues"][0].take();
        info["players"] == players
    })
    .await;
    info
}

impl Game {
    /// Returns the row for this role and region, once it is `wanted`.
    async fn wait_of(&self, role: Value, region: Value, wanted: impl Fn(&Value) -> bool) -> Value {
        let mut found = None;
        eventually(&format!("the row of {role} in {region} is as expected"), async || {
            let waits = self.node.api_get("/queues/arena/waits").await["waits"].take();
            let mut rows = waits.as_array().unwrap().iter();
            found = rows.find(|row| row["role"] == role && row["region"] == region && wanted(row)).cloned();
            found.is_some()
        })
        .await;
        found.unwrap()
    }
}

#[tokio::test]
async fn a_queue_counts_players_by_role_and_region_and_estimates_the_wait_once_it_has_made_a_match() {
    let game = Game::start(QUEUES).await;
    let [mut ana, mut bo] = game.users(["ana", "bo"]).await;
    let settings = json!({"roles": {"tank": 1, "healer": 1}, "regions": ["eu", "us"], "min_players": null,
        "rating": "skill", "backfill": true, "estimated_wait_ms": null});
    assert_has(&comes_to_count(&mut ana, 0).await, settings);
    ana.lead(&mut [&mut bo]).await;
    let near_us = json!({"eu": 80, "us": 10});
    bo.ok("party.set_member", json!({"roles": ["healer"], "latency": near_us})).await;

    ana.ok("queue.join", json!({"queue": "arena", "roles": ["tank", "healer"], "latency": near_us})).await;
    let mut cy = game.queued("cy", "arena", json!({"latency": {"eu": 10, "us": 80}})).await;

    assert_eq!(comes_to_count(&mut ana, 3).await["waiting"], 2);
    for (role, region) in [(json!("tank"), "us"), (json!("healer"), "us"), (Value::Null, "eu")] {
        let row = game.wait_of(role, json!(region), |row| row["players"] == 1).await;
        assert!(row["longest_wait_ms"].is_u64() && row["recent_wait_ms"].is_null(), "{row}");
    }
    assert_eq!(
        game.wait_of(json!("tank"), json!("eu"), |row| row["players"] == 0).await["longest_wait_ms"],
        Value::Null
    );
    game.node.api("GET /queues/nowhere/waits", Value::Null).await.refused(404, "not_found");

    cy.close().await;
    comes_to_count(&mut ana, 2).await;
    let mut cy = game.node.resume(&cy).await;
    comes_to_count(&mut ana, 3).await;
    let since = game.entry("ana").await["since"].as_u64().unwrap();
    let _di = game.queued("di", "arena", json!({})).await;

    let room = seated(&mut cy).await;
    let longest = room["created"].as_u64().unwrap() - since;
    let estimate = comes_to_count(&mut ana, 0).await["estimated_wait_ms"].as_u64().expect("there is an estimate");
    assert!(estimate <= longest + 1, "{estimate} exceeds every wait so far, of which the longest is {longest}");
    game.wait_of(json!("healer"), room["meta"]["region"].clone(), |row| row["recent_wait_ms"].is_u64()).await;
}
