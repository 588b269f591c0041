//! Boards that are made on demand from a pattern.

use futures::future::join_all;
use jiff::Timestamp;
use tempfile::NamedTempFile;

use crate::support::*;

/// More than one script visits, and than one step reports.
const MANY: usize = 60;

fn settings(toml: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, toml).unwrap();
    file
}

fn serve(stack: &Stack, settings: &NamedTempFile) -> Launch {
    stack.serve().set("api.key", API_KEY).config(settings.path())
}

async fn boards_of(node: &Node, query: &str) -> Value {
    node.api_get(&format!("/board-patterns/{query}")).await
}

#[tokio::test]
async fn a_board_exists_while_it_has_scores_and_players_can_make_only_so_many() {
    let file =
        settings("[boards.'song@*']\nkeep = 'sum'\nsubmit = 'players'\nmax_boards = 3\nmax_boards_per_player = 2");
    let stack = Stack::start().await;
    let (a, b) = tokio::join!(serve(&stack, &file).ready(), serve(&stack, &file).ready());
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);

    let listed = ana.ok("board.list", json!({})).await;
    assert_eq!((&listed["boards"], &listed["patterns"][0]["board"]), (&json!([]), &json!("song@*")));
    let mut watched = TopList::watch(b.user("cy").await, json!({"board": "song@a"})).await;
    for op in ["board.top", "board.around", "board.friends"] {
        assert_eq!(ana.ok(op, json!({"board": "song@a"})).await["total"], 0);
    }
    assert_eq!(stack.redis.keys("*{l:*").await, [""; 0]);
    for (board, code) in
        [("song", "not_found"), ("song@", "not_found"), ("map@a", "not_found"), ("song@*", "bad_request")]
    {
        ana.refused("board.top", json!({"board": board}), code).await;
    }

    // A nonce counts once on each board.
    for board in ["song@a", "song@b", "song@a"] {
        ana.ok("board.submit", json!({"board": board, "score": 5, "nonce": "run"})).await;
    }
    assert_eq!(watched.comes_to_equal_a_fresh_top().await, ["1 ana 5"]);
    assert_eq!(b.top("song@b").await, ["1 ana 5"]);

    let submit = async |player: &mut Client, board: &str| {
        player.request("board.submit", json!({"board": board, "score": 1})).await["error"]["reason"].take()
    };
    assert_eq!(submit(&mut ana, "song@c").await, "too_many_boards");
    assert_eq!(submit(&mut ana, "song@a").await, Value::Null);
    assert_eq!(submit(&mut bo, "song@c").await, Value::Null);
    assert_eq!(submit(&mut bo, "song@d").await, "too_many_boards");
    a.score("song@d", "ana", 7).await;
    assert_eq!(submit(&mut bo, "song@d").await, Value::Null);

    b.api("DELETE /boards/song@b/scores/ana", Value::Null).await.ok();
    let first = boards_of(&a, "song?limit=2").await;
    let page = json!([{"board": "song@a", "entries": 1}, {"board": "song@c", "entries": 1}]);
    assert_eq!(first, json!({"period": "first", "total": 3, "boards": page, "next": "song@c"}));
    assert_eq!(boards_of(&a, "song?cursor=song@c").await["boards"], json!([{"board": "song@d", "entries": 2}]));
    assert_eq!(stack.redis.keys("*(song@b):p:*").await, [""; 0]);
    a.api("GET /board-patterns/map", Value::Null).await.refused(404, "not_found");
}

#[tokio::test]
async fn one_job_ends_the_period_of_every_board_and_a_user_is_found_on_all_of_theirs() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    let start = async |hook: &Webhook, ends: &[Timestamp]| {
        let ends: String = ends.iter().map(|end| format!("'{end}', ")).collect();
        let file = settings(&format!(
            "[boards.'map@*']\nperiod = 'seasonal'\npast_periods = 1\nseason_ends = [{ends}'2999-01-01']"
        ));
        hook.attach(serve(&stack, &file)).ready().await
    };
    let maps = Vec::from_iter((0..MANY).map(|number| format!("map@{number:02}")));
    let mut node = start(&hook, &[]).await;
    join_all(maps.iter().map(|map| node.score(map, "ana", 7))).await;
    node.api("POST /boards/map@59/scores", json!({"user": "bo", "score": 8, "guild": "owls"})).await.ok();
    node.score("map@59", "eve", 9).await;
    node.score("map@00-eve", "eve", 9).await;
    node.api("POST /mod/ban", json!({"user": "eve"})).await.ok();
    node.top_becomes("map@59", &["1 bo 8", "2 ana 7"]).await;
    node.top_becomes("map@00-eve", &[]).await;
    node.terminate().await;

    let mut ends = vec![Timestamp::now()];
    let mut node = start(&hook, &ends).await;
    let mut ended = std::collections::BTreeMap::new();
    while ended.len() < MANY {
        let data = hook.next_of("board.ended").await.answer(204)["data"].take();
        ended.insert(data["board"].as_str().unwrap().to_owned(), rows(&data));
    }
    assert!(ended.keys().eq(&maps));
    assert_eq!(
        (&ended["map@00"][..], &ended["map@59"][..]),
        (&["1 ana 7".to_owned()][..], &["1 bo 8", "2 ana 7"].map(String::from)[..])
    );
    node.api("DELETE /users/eve", Value::Null).await.ok();
    assert_eq!(boards_of(&node, "map").await["total"], 0);
    assert_eq!(boards_of(&node, "map?period=previous").await["total"], MANY);

    join_all(maps.iter().map(|map| node.score(map, "ana", 1))).await;
    assert_eq!(node.api_get("/users/ana/export").await["scores"].as_array().unwrap().len(), 2 * MANY);
    node.api("POST /mod/ban", json!({"user": "ana"})).await.ok();
    node.top_becomes("map@59", &[]).await;
    node.api("DELETE /users/ana", Value::Null).await.ok();
    assert_eq!(boards_of(&node, "map").await["total"], 0);
    assert_eq!(boards_of(&node, "map?period=previous").await["boards"], json!([{"board": "map@59", "entries": 1}]));

    node.terminate().await;
    ends.push(Timestamp::now());
    let _node = start(&hook, &ends).await;
    eventually("the first season has gone", async || stack.redis.keys("*:p:first:*").await.is_empty()).await;
}

#[tokio::test]
async fn standings_that_the_backend_refuses_leave_room_for_other_events() {
    let (stack, mut hook) = (Stack::start().await, Webhook::start().await);
    let start = async |hook: &Webhook, end: &str| {
        let file = settings(&format!("[boards.'map@*']\nperiod = 'seasonal'\nseason_ends = [{end}'2999-01-01']"));
        let launch = hook.attach(serve(&stack, &file)).set("api.webhook_backlog", "400");
        launch.set("offline.enabled", "true").set("offline.window_ms", "1000").ready().await
    };
    let mut node = start(&hook, "").await;
    for maps in Vec::from_iter((0..10 * MANY).map(|number| format!("map@{number}"))).chunks(MANY) {
        join_all(maps.iter().map(|map| node.score(map, "ana", 7))).await;
    }
    node.user("bo").await.close().await;
    node.terminate().await;

    let node = start(&hook, &format!("'{}', ", Timestamp::now())).await;
    for _ in 0..2 * MANY {
        hook.next_of("board.ended").await.answer(404);
    }
    let mut ana = node.user("ana").await;
    let channel = ana.dm("bo").await;
    ana.send_with_retries(&channel, "Are you there?").await;

    let missed = async {
        loop {
            let event = hook.next().await.answer(404);
            if event["type"] == "user.missed" {
                return event;
            }
        }
    };
    assert_eq!(within("the whisper's event", missed).await["data"]["user"], "bo");
}
