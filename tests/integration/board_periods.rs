//! Boards that turn over. The calendar's own tests cover time zones and changes of the clocks.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};

use crate::support::*;

/// Seasons that end at these times, and then one that outlasts the test.
fn seasonal(stack: &Stack, hook: &Webhook, ends: &[Timestamp]) -> Launch {
    let ends: Vec<_> = ends.iter().map(Timestamp::to_string).chain(["2999-01-01".into()]).collect();
    let launch = hook.attach(stack.serve()).set("boards.cup.keep", "sum").set("boards.cup.period", "seasonal");
    launch.set("boards.cup.season_ends", &ends.join(",")).set("boards.cup.past_periods", "1")
}

#[tokio::test]
async fn a_season_ends_under_load_and_each_score_is_in_the_final_standings_or_the_next_season() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    seasonal(&stack, &hook, &[]).ready().await.score("cup", "bo", 0).await;
    let end = Timestamp::now() + SignedDuration::from_secs(2);
    let (a, b) = tokio::join!(seasonal(&stack, &hook, &[end]).ready(), seasonal(&stack, &hook, &[end]).ready());
    let mut watched = TopList::watch(b.user("cy").await, json!({"board": "cup"})).await;

    let mut before = 0;
    eventually("both nodes are in the next season", async || {
        let (one, other) = tokio::join!(a.score("cup", "ana", 1), b.score("cup", "ana", 1));
        let early = [one, other].iter().filter(|answer| answer["period"] == "first").count();
        before += early;
        early == 0
    })
    .await;

    let event = hook.next().await.answer(200);
    assert_eq!((&event["type"], &event["timestamp"]), (&json!("board.ended"), &json!(end.as_millisecond())));
    assert_eq!(event["data"]["period"], json!({"id": "first", "starts": 0, "ends": end.as_millisecond()}));
    let previous = watched.client.ok("board.top", json!({"board": "cup", "period": "previous"})).await;
    assert_eq!(previous["entries"], event["data"]["entries"]);
    assert_eq!(previous["entries"][0]["score"], before);
    assert_eq!(watched.comes_to_equal_a_fresh_top().await, [format!("1 ana {}", 2 + before % 2)]);
    assert_eq!(watched.period["starts"], end.as_millisecond());
}

#[tokio::test]
async fn an_end_that_no_node_saw_is_reported_and_can_be_replayed_and_the_oldest_period_goes() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    let mut node = seasonal(&stack, &hook, &[]).ready().await;
    node.api("POST /boards/cup/scores", json!({"user": "ana", "score": 7, "guild": "owls"})).await.ok();
    node.terminate().await;
    let mut ends = vec![Timestamp::now()];

    let mut node = seasonal(&stack, &hook, &ends).set("api.webhook_attempts", "2").ready().await;

    let event = hook.next().await.answer(500);
    assert_eq!(
        event["data"]["entries"],
        json!([{"user": "ana", "name": "ana", "score": 7, "rank": 1, "guild": "owls"}])
    );
    assert_eq!(hook.next().await.answer(500), event);
    let failed = async || node.api_get("/webhooks/failed").await["events"][0].clone();
    eventually("it is given up", async || failed().await["id"] == event["id"]).await;
    assert_eq!(failed().await["event"]["data"], event["data"]);
    node.api(&format!("POST /webhooks/failed/{}/replay", event["id"].as_str().unwrap()), Value::Null).await.ok();
    assert_eq!(hook.next().await.answer(200), event);
    assert_eq!(rows(&node.api_get("/boards/cup/scores?period=first").await), ["1 ana 7"]);

    node.terminate().await;
    ends.push(Timestamp::now());
    let node = seasonal(&stack, &hook, &ends).ready().await;
    let empty = hook.next().await.answer(200);
    assert_eq!((&empty["data"]["total"], &empty["data"]["period"]["starts"]), (&json!(0), &event["timestamp"]));
    eventually("the first season has gone", async || stack.redis.keys("*:p:first:*").await.is_empty()).await;
    node.api("GET /boards/cup/scores?period=first", Value::Null).await.refused(404, "not_found");
}

#[tokio::test]
async fn a_board_that_is_given_a_period_reports_its_old_scores_as_ending_where_that_begins() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    let launch = hook.attach(stack.serve()).set("boards.cup.keep", "sum");
    launch.clone().ready().await.score("cup", "ana", 7).await;

    let node = launch.set("boards.cup.period", "monthly").ready().await;

    let (event, boards) = (hook.next().await.answer(200), node.api_get("/boards").await);
    let ends = &boards["boards"][0]["period"]["starts"];
    assert_eq!(event["data"]["period"], json!({"id": "first", "starts": 0, "ends": ends}));
    assert_eq!(rows(&event["data"]), ["1 ana 7"]);
}

#[tokio::test]
async fn a_daily_board_lists_its_local_day() {
    let settings = &[("boards.day.period", "daily"), ("boards.day.time_zone", "Asia/Kathmandu")];
    let stack = Stack::with(settings).await;
    let node = stack.node().await;

    let listed = node.user("ana").await.ok("board.list", json!({})).await["boards"][0].take();

    let (starts, ends) = (listed["period"]["starts"].as_i64().unwrap(), listed["period"]["ends"].as_i64().unwrap());
    let local = TimeZone::get("Asia/Kathmandu").unwrap().to_datetime(Timestamp::from_millisecond(starts).unwrap());
    assert_eq!((local.hour(), local.minute(), ends - starts), (0, 0, 86_400_000));
    let period = json!({"id": format!("day-{}", local.date()), "starts": starts, "ends": ends});
    assert_eq!(
        listed,
        json!({"board": "day", "keep": "best", "order": "highest", "ties": "earliest", "submit": "backend", "period": period})
    );
}

#[tokio::test]
async fn an_export_and_an_erasure_cover_every_period_and_the_scheduled_notices() {
    let (stack, hook) = (Stack::start().await, Webhook::start().await);
    let in_guild = json!({"user": "ana", "score": 7, "guild": "owls"});
    seasonal(&stack, &hook, &[]).ready().await.api("POST /boards/cup/scores", in_guild).await.ok();
    let launch = seasonal(&stack, &hook, &[Timestamp::now()]);
    let (a, b) = tokio::join!(launch.clone().ready(), launch.ready());
    for user in ["bo", "ana"] {
        a.score("cup", user, 1).await;
        a.api("POST /jobs", json!({"type": "notice", "user": user, "text": "Hi", "delay_ms": 3_600_000})).await.ok();
    }

    let export = b.api_get("/users/ana/export").await;
    assert_eq!(rows(&json!({"entries": export["scores"]})), ["1 ana 7", "2 ana 1"]);
    assert_eq!([&export["scores"][0]["board"], &export["scores"][0]["period"]], ["cup", "first"]);
    assert_eq!([&export["jobs"][0]["user"], &export["jobs"][1]], [&json!("ana"), &Value::Null]);
    b.api("DELETE /users/ana", Value::Null).await.ok();

    assert_eq!(a.top("cup").await, ["1 bo 1"]);
    assert_eq!(stack.redis.keys("*:p:first:*").await, [""; 0]);
    let jobs = a.api_get("/jobs").await["jobs"].take();
    assert_eq!([&jobs[0]["user"], &jobs[1]], [&json!("bo"), &Value::Null]);
}
