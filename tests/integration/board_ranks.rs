//! Who has which rank: players who are banned, and players with equal scores.

use crate::support::*;

const BOARDS: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("boards.wins.keep", "sum"),
    ("boards.laps.order", "lowest"),
    ("boards.laps.ties", "shared"),
    ("ratings.arena.initial", "1500"),
    ("boards.ladder.rating", "arena"),
];

#[tokio::test]
async fn a_banned_player_leaves_every_ranking_and_returns_with_their_score() {
    let stack = Stack::with(BOARDS).await;
    let (a, b) = stack.two_nodes().await;
    let mut ana = b.user("ana").await;
    befriend(&mut ana, &mut a.user("eve").await).await;
    for (user, score) in [("eve", 9), ("bo", 9), ("ana", 5)] {
        a.api("POST /boards/wins/scores", json!({"user": user, "score": score, "guild": "owls"})).await.ok();
        a.api(&format!("PUT /ratings/arena/users/{user}"), json!({"rating": 1000 + score})).await.ok();
    }
    let mut watched = TopList::watch(b.user("cy").await, json!({"board": "wins"})).await;

    a.api("POST /mod/ban", json!({"user": "eve"})).await.ok();

    b.top_becomes("wins", &["1 bo 9", "2 ana 5"]).await;
    b.top_becomes("ladder", &["1 bo 1009", "2 ana 1005"]).await;
    assert_eq!(watched.comes_to_equal_a_fresh_top().await, ["1 bo 9", "2 ana 5"]);
    assert_eq!(rows(&b.api_get("/boards/wins/scores?guild=owls").await), ["1 bo 9", "2 ana 5"]);
    assert_eq!(rows(&ana.ok("board.friends", json!({"board": "wins"})).await), ["1 ana 5"]);
    assert_eq!(ana.ok("board.count", json!({"board": "wins"})).await["count"], 2);
    let around = b.api_get("/boards/wins/scores/eve").await;
    assert_eq!(around, json!({"period": "first", "total": 2, "rank": null, "entries": []}));
    // The result of a match that was under way still counts, and a first score on a board is hidden too.
    assert_eq!(b.score("laps", "eve", 70).await["entry"], Value::Null);
    a.api("PUT /ratings/arena/users/eve", json!({"rating": 2000})).await.ok();
    let exported = json!({"entries": b.api_get("/users/eve/export").await["scores"]});
    assert_eq!(rows(&exported), ["null eve 2000", "null eve 70", "null eve 9"]);

    b.api("POST /mod/unban", json!({"user": "eve"})).await.ok();

    a.top_becomes("wins", &["1 eve 9", "2 bo 9", "3 ana 5"]).await;
    a.top_becomes("laps", &["1 eve 70"]).await;
    a.top_becomes("ladder", &["1 eve 2000", "2 bo 1009", "3 ana 1005"]).await;
    assert_eq!(watched.comes_to_equal_a_fresh_top().await[0], "1 eve 9");

    // A ban that runs out needs no request.
    for user in ["bo", "eve"] {
        a.api("POST /mod/ban", json!({"user": user})).await.ok();
    }
    a.top_becomes("wins", &["1 ana 5"]).await;
    a.score("wins", "bo", 1).await;
    a.api("DELETE /users/eve", Value::Null).await.ok();
    for user in ["eve", "bo"] {
        a.api("POST /mod/ban", json!({"user": user, "duration_ms": 1000})).await.ok();
    }
    b.top_becomes("wins", &["1 bo 10", "2 ana 5"]).await;
    assert_eq!(b.api_get("/users/eve/export").await["scores"], json!([]));
}

#[tokio::test]
async fn a_ban_reaches_the_boards_though_its_node_dies_or_it_is_older_than_the_rule() {
    let stack = Stack::with(BOARDS).await;
    let ((mut a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    for (user, score) in [("old", 3), ("eve", 2), ("ana", 1)] {
        b.score("wins", user, score).await;
    }

    link.trap(Hold::Request, &["{l:wins}", r#""is_banned":true"#]);
    let request = tokio::spawn(a.api_request("POST /mod/ban", &json!({"user": "eve"})).send());
    link.trap_sprung().await;
    a.kill();
    link.cut();
    request.abort();
    b.top_becomes("wins", &["1 old 3", "2 ana 1"]).await;

    // As an earlier version left it: a ban with no job, in a Redis whose bans have never been gone through.
    b.api("POST /mod/mute", json!({"user": "old"})).await.ok();
    let key = stack.redis.keys("*:sanctions:old").await.remove(0);
    let stored: String = stack.redis.query(&["HGET", &key, "mute"]).await;
    stack.redis.run(&["HSET", &key, "ban", &stored]).await;
    stack.redis.run(&["ZADD", &key.replace("sanctions:old", "bans"), "0", "old\nban"]).await;
    eventually("the first start has been through the bans", async || {
        stack.redis.query::<bool>(&["DEL", "lobbyd:{boards}:bans-applied"]).await
    })
    .await;
    stack.node().await.top_becomes("wins", &["1 ana 1"]).await;
}

#[tokio::test]
async fn equal_scores_share_a_rank_wherever_one_is_given() {
    let stack = Stack::with(BOARDS).await;
    let node = stack.node().await;
    let (mut di, mut cy) = (node.user("di").await, node.user("cy").await);
    befriend(&mut di, &mut cy).await;
    befriend(&mut di, &mut node.user("ed").await).await;
    let mut watched = TopList::watch(node.user("zoe").await, json!({"board": "laps"})).await;
    for (user, score, rank) in [("di", 60, 1), ("ana", 50, 1), ("ed", 70, 3), ("bo", 60, 2), ("cy", 60, 2)] {
        let body = json!({"user": user, "score": score, "guild": if user == "ana" { "" } else { "owls" }});
        assert_eq!(node.api("POST /boards/laps/scores", body).await.ok()["entry"]["rank"], rank, "{user}");
    }

    let all = ["1 ana 50", "2 di 60", "2 bo 60", "2 cy 60", "5 ed 70"];
    assert_eq!(watched.comes_to_equal_a_fresh_top().await, all);
    let by_twos = di.all_pages("board.top", json!({"board": "laps", "limit": 2}), "entries").await;
    assert_eq!(rows(&json!({"entries": by_twos})), all);
    assert_eq!(Vec::from_iter(by_twos.as_array().unwrap().iter().map(|entry| &entry["position"])), [1, 2, 3, 4, 5]);
    let around = cy.ok("board.around", json!({"board": "laps", "limit": 3})).await;
    assert_eq!(
        (&around["rank"], rows(&around)),
        (&json!(2), Vec::from_iter(all[2..].iter().map(|row| row.to_string())))
    );
    let friends = di.all_pages("board.friends", json!({"board": "laps", "limit": 1}), "entries").await;
    assert_eq!(rows(&json!({"entries": friends})), ["1 di 60", "1 cy 60", "3 ed 70"]);
    let owls = node.api_get("/boards/laps/scores?guild=owls").await;
    assert_eq!(rows(&owls), ["1 di 60", "1 bo 60", "1 cy 60", "4 ed 70"]);
    assert_eq!(node.api_get("/users/cy/export").await["scores"][0]["rank"], 2);

    node.score("laps", "ed", 50).await;
    assert_eq!(watched.comes_to_equal_a_fresh_top().await, ["1 ana 50", "1 ed 50", "3 di 60", "3 bo 60", "3 cy 60"]);
}
