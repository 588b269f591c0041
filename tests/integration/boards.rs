//! Leaderboards: what they keep, how they rank, and the ways to read them.

use crate::support::*;

pub const BOARDS: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("boards.best.keep", "best"),
    ("boards.latest.keep", "latest"),
    ("boards.sum.keep", "sum"),
    ("boards.laps.order", "lowest"),
    ("boards.small.max_entries", "2"),
];
pub const MAX_SCORE: i64 = (1 << 53) - 1;

#[tokio::test]
async fn each_kind_of_board_keeps_its_score_and_a_tie_goes_to_whoever_got_there_first() {
    let stack = Stack::with(BOARDS).await;
    let (a, b) = stack.two_nodes().await;
    let scores = [("cy", 5), ("bo", 9), ("ana", 9), ("di", 9), ("bo", 9), ("cy", 4), ("ed", -3), ("al", 4)];

    for board in ["best", "latest", "sum", "laps"] {
        for ((user, score), node) in scores.into_iter().zip([&a, &b].into_iter().cycle()) {
            node.score(board, user, score).await;
        }
    }

    assert_eq!(a.top("best").await, ["1 bo 9", "2 ana 9", "3 di 9", "4 cy 5", "5 al 4", "6 ed -3"]);
    assert_eq!(b.top("latest").await, ["1 bo 9", "2 ana 9", "3 di 9", "4 cy 4", "5 al 4", "6 ed -3"]);
    assert_eq!(a.top("sum").await, ["1 bo 18", "2 ana 9", "3 di 9", "4 cy 9", "5 al 4", "6 ed -3"]);
    assert_eq!(b.top("laps").await, ["1 ed -3", "2 cy 4", "3 al 4", "4 bo 9", "5 ana 9", "6 di 9"]);
}

#[tokio::test]
async fn a_score_is_ranked_exactly_or_refused() {
    let stack = Stack::with(BOARDS).await;
    let node = stack.node().await;
    let submit = async |score: Value| node.api("POST /boards/sum/scores", json!({"user": "ana", "score": score})).await;
    node.score("sum", "bo", MAX_SCORE - 1).await;
    node.score("sum", "cy", -MAX_SCORE).await;
    node.score("sum", "ana", MAX_SCORE - 4).await;
    assert_eq!(
        submit(json!(4.0)).await.ok()["entry"],
        json!({"user": "ana", "name": "ana", "score": MAX_SCORE, "rank": 1})
    );

    for score in [json!(0.5), json!(MAX_SCORE + 1), json!(1e300), json!("7"), Value::Null] {
        assert!(submit(score).await.refused(400, "bad_request").starts_with("score"));
    }
    assert!(submit(json!(1)).await.refused(409, "conflict").contains("exactly"));

    let expected = [format!("1 ana {MAX_SCORE}"), format!("2 bo {}", MAX_SCORE - 1), format!("3 cy -{MAX_SCORE}")];
    assert_eq!(node.top("sum").await, expected);
    let count = node.api_get(&format!("/boards/sum/count?min={MAX_SCORE}")).await;
    assert_eq!(count["count"], 1);
    let paged = node.user("di").await.all_pages("board.top", json!({"board": "sum", "limit": 1}), "entries").await;
    assert_eq!(rows(&json!({"entries": paged})), expected);
}

#[tokio::test]
async fn a_repeated_submission_counts_once_and_the_api_can_remove_it() {
    let stack = Stack::with(BOARDS).await;
    let (a, b) = stack.two_nodes().await;
    let (route, body) = ("POST /boards/sum/scores", json!({"user": "ana", "score": 10}));

    a.api_once("first", route, &body).await.ok();
    // As if the first request's node had died before it could store its answer.
    stack.redis.run(&["DEL", &stack.redis.keys("*{i:*").await[0]]).await;
    b.api_once("first", route, &body).await.ok();
    let with_nonce = merged(body, json!({"nonce": "second"}));
    let (one, other) = tokio::join!(a.api(route, with_nonce.clone()), b.api(route, with_nonce.clone()));

    assert_eq!(one.ok(), other.ok());
    assert_eq!(a.top("sum").await, ["1 ana 20"]);
    b.api("DELETE /boards/sum/scores/ana", Value::Null).await.ok();
    assert_eq!(a.api(route, with_nonce).await.ok()["entry"], Value::Null);
    assert_eq!(a.score("sum", "ana", 1).await["entry"]["score"], 1);
}

#[tokio::test]
async fn pages_show_each_unmoved_entry_once_even_through_ties() {
    let stack = Stack::with(BOARDS).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    for (board, better) in [("best", 2), ("laps", 0)] {
        let users: Vec<_> = (0..23).map(|index| format!("{{u{}}}", index * 7 % 23)).collect();
        for user in &users {
            node.score(board, user, 1).await;
        }

        let (mut seen, mut cursor) = (Vec::new(), json!(""));
        while !cursor.is_null() {
            let mut page = ana.ok("board.top", json!({"board": board, "limit": 4, "cursor": cursor})).await;
            seen.extend(page["entries"].as_array().unwrap().iter().map(|entry| entry["user"].clone()));
            // The entry that the cursor names moves away.
            node.score(board, seen.last().unwrap().as_str().unwrap(), better).await;
            cursor = page["next"].take();
        }

        assert_eq!(seen, users);
    }
}

#[tokio::test]
async fn a_player_sees_themselves_among_neighbours_friends_and_their_guild() {
    let stack = Stack::with(BOARDS).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    befriend(&mut ana, &mut bo).await;
    for friend in ["ed", "unranked"] {
        a.api(&format!("PUT /users/ana/friends/{friend}"), Value::Null).await.ok();
    }
    let submit = async |user, score, guild: Option<&str>| {
        b.api("POST /boards/best/scores", json!({"user": user, "score": score, "guild": guild})).await.ok()
    };
    for (user, score, guild) in [("cy", 50, "Füchse"), ("bo", 40, "owls"), ("ana", 30, "Füchse"), ("di", 20, "owls")]
    {
        submit(user, score, Some(guild)).await;
    }
    submit("ed", 30, None).await;
    let mut read = async |op: &str, fields| ana.ok(op, merged(json!({"board": "best"}), fields)).await;

    let around = read("board.around", json!({"limit": 3})).await;
    assert_eq!(rows(&around), ["2 bo 40", "3 ana 30", "4 ed 30"]);
    assert_eq!((&around["rank"], &around["total"]), (&json!(3), &json!(5)));
    assert_eq!(
        rows(&read("board.around", json!({"limit": 3, "user": "di"})).await),
        ["3 ana 30", "4 ed 30", "5 di 20"]
    );
    let outsider = read("board.around", json!({"guild": "owls"})).await;
    assert_eq!((&outsider["rank"], &outsider["entries"]), (&Value::Null, &json!([])));
    let friends = read("board.friends", json!({"limit": 2})).await;
    assert_eq!(rows(&friends), ["1 bo 40", "2 ana 30"]);
    let rest = read("board.friends", json!({"cursor": friends["next"]})).await;
    assert_eq!((rows(&rest), &rest["next"]), (vec!["3 ed 30".to_owned()], &Value::Null));
    assert_eq!(read("board.count", json!({"min": 30, "max": 40})).await["count"], 3);
    assert_eq!(read("board.count", json!({"max": 39, "guild": "owls"})).await["count"], 1);
    assert_eq!(rows(&read("board.top", json!({"guild": "Füchse"})).await), ["1 cy 50", "2 ana 30"]);

    submit("ana", 0, Some("owls")).await;
    submit("di", 45, None).await;
    submit("cy", 0, Some("")).await;
    assert_eq!(rows(&read("board.top", json!({"guild": "owls"})).await), ["1 di 45", "2 bo 40", "3 ana 30"]);
    assert_eq!(read("board.top", json!({"guild": "Füchse"})).await["total"], 0);
    assert_eq!(rows(&a.api_get("/boards/best/scores/ana?guild=owls").await), ["3 ana 30"]);
    assert_eq!(a.api_get("/boards/best/friends/ana").await, read("board.friends", json!({})).await);
}

#[tokio::test]
async fn an_entry_has_the_submitted_name_or_else_the_users_own() {
    let stack = Stack::with(BOARDS).await;
    let node = stack.node().await;
    node.user_with("ana", json!({"name": "Ana"})).await.close().await;
    node.score("best", "ana", 3).await;
    node.api("POST /boards/best/scores", json!({"user": "bo", "score": 2, "name": "Bo \"/\" 語"})).await.ok();
    node.score("best", "cy", 1).await;

    stack.redis.run(&["DEL", &stack.redis.keys("*:user:ana").await[0]]).await;
    let top = node.user_with("cy", json!({"name": "Cy"})).await.ok("board.top", json!({"board": "best"})).await;

    assert_eq!([0, 1, 2].map(|index| &top["entries"][index]["name"]), ["Ana", "Bo \"/\" 語", "Cy"]);
}

#[tokio::test]
async fn a_watched_top_follows_scores_from_another_node_and_survives_lost_publishes_and_keys() {
    let stack = Stack::with(BOARDS).await;
    let (a, b) = stack.two_nodes().await;
    a.score("best", "ana", 10).await;
    a.score("best", "bo", 5).await;
    let mut two = TopList::watch(b.user("w1").await, json!({"board": "best", "limit": 2})).await;
    a.score("best", "di", 1).await;
    let mut all = TopList::watch(b.user("w2").await, json!({"board": "best"})).await;

    a.score("best", "cy", 7).await;
    let upsert = json!([{"user": "cy", "name": "cy", "score": 7, "rank": 2}]);
    assert_eq!(
        two.next_change().await,
        json!({"ev": "board.delta", "board": "best", "upsert": upsert, "remove": ["bo"]})
    );
    stack.redis.drop_subscribers().await;
    a.api("DELETE /boards/best/scores/ana", Value::Null).await.ok();
    assert_eq!(two.comes_to_equal_a_fresh_top().await, ["1 cy 7", "2 bo 5"]);
    assert_eq!(all.comes_to_equal_a_fresh_top().await, ["1 cy 7", "2 bo 5", "3 di 1"]);

    two.client.ok("board.unwatch", json!({"board": "best"})).await;
    stack.redis.run(&["DEL", &stack.redis.keys("*{l:best}*:entries").await[0]]).await;
    a.score("best", "bo", 2).await;
    assert_eq!(all.comes_to_equal_a_fresh_top().await, ["1 bo 2"]);
    stack.redis.run(&["DEL", &stack.redis.keys("*{l:best}*:rank").await[0]]).await;
    assert!(all.comes_to_equal_a_fresh_top().await.is_empty());
    two.client.expect_no_event("board.delta").await;
}

#[tokio::test]
async fn a_full_board_drops_its_last_entry() {
    let stack = Stack::with(BOARDS).await;
    let node = stack.node().await;

    for (user, score) in [("ana", 1), ("bo", 2), ("cy", 3)] {
        node.score("small", user, score).await;
    }

    assert_eq!(node.score("small", "di", 2).await["entry"], Value::Null);
    assert_eq!(node.top("small").await, ["1 cy 3", "2 bo 2"]);
}

#[tokio::test]
async fn a_page_of_the_longest_entries_fits_one_message() {
    let stack = Stack::with(BOARDS).await;
    let node = stack.node().await;
    for index in 0..101 {
        let (user, name, guild) = (format!("{index:064}"), "😀".repeat(40), "g".repeat(64));
        let score = json!({"user": user, "name": name, "guild": guild, "score": -MAX_SCORE});
        node.api("POST /boards/best/scores", score).await.ok();
    }

    let page = node.user("ana").await.ok("board.top", json!({"board": "best", "limit": 1000})).await;

    assert_eq!(rows(&page).len(), 100);
    assert!(page.to_string().len() < 50 * 1024 && page["next"].is_string());
}

#[tokio::test]
async fn bad_input_is_named_and_changes_nothing() {
    let stack = Stack::with(BOARDS).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;

    for op in ["board.top", "board.around", "board.friends", "board.count", "board.watch"] {
        let error = ana.refused(op, json!({"board": "typo"}), "not_found").await;
        assert!(error["message"].as_str().unwrap().contains("typo"), "{error}");
    }
    for (op, field, fields, code) in [
        ("board.top", "cursor", json!({"cursor": "1:nan"}), "bad_request"),
        ("board.top", "guild", json!({"guild": "g".repeat(65)}), "too_large"),
        ("board.top", "period", json!({"period": "previous"}), "not_found"),
        ("board.friends", "period", json!({"period": "day-2020-01-01"}), "not_found"),
        ("board.count", "min", json!({"min": 2, "max": 1}), "bad_request"),
        ("board.count", "max", json!({"max": 0.5}), "bad_request"),
    ] {
        let error = ana.refused(op, merged(json!({"board": "best"}), fields), code).await;
        assert!(error["message"].as_str().unwrap().starts_with(field), "{error}");
    }
    let score = json!({"user": "ana", "score": 1});
    assert!(node.api("POST /boards/typo/scores", score.clone()).await.refused(404, "not_found").contains("typo"));
    let in_guild = merged(score, json!({"guild": "a\nb"}));
    assert!(node.api("POST /boards/best/scores", in_guild).await.refused(400, "bad_request").starts_with("guild"));

    assert_eq!(stack.redis.keys("*{l:*}:p*").await, [""; 0]);
    let complaint = stack.serve().set("boards.best.time_zone", "Mars/Olympus").failure().await;
    assert!(complaint.contains("boards.best.time_zone") && complaint.contains("Mars/Olympus"), "{complaint}");
}

#[tokio::test]
async fn a_guests_scores_end_with_the_guest() {
    let stack = Stack::with(BOARDS).await;
    let node = stack.node().await;
    node.score("best", "guest:gone", 2).await;
    node.score("best", "ana", 1).await;

    let errands = &stack.redis.keys("*:errands").await[0];
    stack.redis.run(&["ZADD", errands, "XX", "0", r#"{"guest":"guest:gone"}"#]).await;

    eventually("the guest's score has gone", async || node.top("best").await == ["1 ana 1"]).await;
}

#[tokio::test]
async fn each_of_a_crowd_that_reads_the_top_together_sees_the_score_that_they_have_just_got() {
    let stack = Stack::with(BOARDS).await;
    let (a, b) = stack.two_nodes().await;
    let mut players = b.users("player", 16).await;

    futures::future::join_all(players.iter_mut().map(async |player| {
        for score in 1..=10 {
            a.score("best", player.id(), score).await;

            let page = player.ok("board.top", json!({"board": "best"})).await;

            let own = page["entries"].as_array().unwrap().iter().find(|entry| entry["user"] == player.id());
            assert_eq!(own.map(|entry| &entry["score"]), Some(&json!(score)));
        }
    }))
    .await;
}
