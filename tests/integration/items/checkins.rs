//! Daily check-ins. The unit tests cover months, leap days and daylight saving.

use jiff::{ToSpan, civil::Date};

use super::game::*;
use crate::support::*;

const SETTINGS: &str = "[checkins.daily]\nturn_at = $turn_at\nrewards = [{ gold = 10 }, { potion = 1 }]";

on_both_engines!(a_streak_grows_by_one_claim_a_day);

fn daily() -> Value {
    json!({"checkin": "daily"})
}

/// Moves Ana's claims into the past.
async fn let_days_pass(game: &Game, days: i64) {
    let claimed = game.database().column("SELECT day FROM checkins WHERE user_id = 'ana' ORDER BY day").await;
    for day in claimed.as_array().unwrap().iter().map(|day| day.as_str().unwrap().parse::<Date>().unwrap()) {
        let change = format!("day = '{}', ends_at = ends_at - {}", day - days.days(), days * DAY_MS as i64);
        game.database().run(&format!("UPDATE checkins SET {change} WHERE user_id = 'ana' AND day = '{day}'")).await;
    }
}

async fn a_streak_grows_by_one_claim_a_day(engine: Engine) {
    let (game, node) = Game::with_node(engine, SETTINGS).await;
    let mut ana = node.user("ana").await;
    let status = ana.ok("checkin.list", json!({})).await["checkins"][0].take();
    assert_eq!(json!([status["claimed"], status["streak"], status["reward"]]), json!([false, 0, {"gold": 10}]));

    let claims = race(&mut devices(&node, "ana").await, "checkin.claim", daily()).await;
    assert_eq!(claims, json!({"ok": 1, "conflict already_claimed": 3}));
    assert_eq!(ledger(&node, "ana").await, json!([["checkin:daily", {"gold": 10}]]));

    let_days_pass(&game, 1).await;
    grant(&node, "ana", json!({"potion": 9})).await;
    let claim = merged(daily(), json!({"nonce": "second day"}));
    assert_eq!(outcome(&mut ana, "checkin.claim", claim.clone()).await, "conflict inventory_full");
    grant(&node, "ana", json!({"potion": -2})).await;
    for _ in 0..2 {
        assert_eq!(ana.ok("checkin.claim", claim.clone()).await, json!({"streak": 2, "reward": {"potion": 1}}));
    }
    for (days, streak) in [(1, 3), (2, 1)] {
        let_days_pass(&game, days).await;
        assert_eq!(ana.ok("checkin.claim", daily()).await, json!({"streak": streak, "reward": {"gold": 10}}));
    }
    assert_eq!(items(&node, "ana").await, json!({"gold": 30, "potion": 8}));
    assert_eq!(node.api_get("/users/ana/checkins").await, ana.ok("checkin.list", json!({})).await);
    assert_eq!(outcome(&mut ana, "checkin.claim", json!({"checkin": "hourly"})).await, "not_found no_such_checkin");

    the_calendar_shows_the_claims_of_a_month(&mut ana, status["today"].as_str().unwrap().parse().unwrap()).await;

    // Fourteen hours ahead, the next day has begun.
    let moved = game.serve().set("checkins.daily.time_zone", "Pacific/Kiritimati").ready().await;
    let mut ana = moved.user("ana").await;
    assert_ne!(ana.ok("checkin.calendar", daily()).await["today"], status["today"]);
    assert_eq!(outcome(&mut ana, "checkin.claim", daily()).await, "conflict already_claimed");
}

async fn the_calendar_shows_the_claims_of_a_month(ana: &mut Client, today: Date) {
    let claimed = [4, 3, 2, 0].map(|ago| today - ago.days());
    let this_month = claimed.iter().filter(|day| day.month() == today.month()).map(|day| day.day());
    let calendar = ana.ok("checkin.calendar", daily()).await;
    assert_eq!(calendar["claimed_days"], Value::from_iter(this_month));
    assert_eq!(calendar["rewards"], json!([{"gold": 10}, {"potion": 1}]));

    let leap = ana.ok("checkin.calendar", merged(daily(), json!({"month": "2024-02"}))).await;
    assert_eq!(json!([leap["days"], leap["first_weekday"], leap["claimed_days"]]), json!([29, 4, []]));
    let error = ana.refused("checkin.calendar", merged(daily(), json!({"month": "2024-13"})), "bad_request").await;
    assert_eq!(error["field"], "month");
}
