//! Rewards that nobody claims: a match's, and those of a board's ranks.

use super::game::*;
use crate::support::*;

const SETTINGS: &str = "
[boards.cup]
period = 'seasonal'
season_ends = ['2999-01-01']
rewards = [
  { top = 1, reward = { badge = 1 } },
  { top = 3, reward = { gold = 5 } },
  { top = 101, reward = { gold = 1 } },
]
";

on_both_engines!(a_match_and_a_season_pay_once_and_mail_what_does_not_fit);

async fn a_match_and_a_season_pay_once_and_mail_what_does_not_fit(engine: Engine) {
    let (game, node) = Game::with_node(engine, SETTINGS).await;

    a_match_pays_if_it_finishes(&node).await;
    a_season_pays_by_rank(&game, node).await;
}

async fn a_match_pays_if_it_finishes(node: &Node) {
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let (finish, id) = start_match(&mut ana, &mut bo).await;
    let (hers, his) = (json!({"user": "ana", "add": {"gold": 7}}), json!({"user": "bo", "add": {"potion": 2}}));
    grant(node, "bo", json!({"potion": 8})).await;
    for (result, refused) in [
        (json!({"match": "another", "grants": [hers]}), "409 no_such_match"),
        (json!({"match": id, "grants": [hers, hers]}), "400 invalid_field"),
        (json!({"match": id, "grants": [hers, {"user": "bo", "add": {"gems": 1}}]}), "404 unknown_item"),
        (json!({"match": id, "grants": [hers, {"user": "bo", "add": {"gold": -1}}]}), "400 invalid_field"),
    ] {
        assert_eq!(refusal(node, &finish, result).await, refused);
    }
    assert_eq!(ana.room().await["match"], id);

    let result = json!({"match": id, "grants": [hers, his]});
    for answer in futures::future::join_all((0..3).map(|_| node.api(&finish, result.clone()))).await {
        answer.ok();
    }

    let reason = format!("match:{}", id.as_str().unwrap());
    assert_eq!(ledger(node, "ana").await, json!([[reason, {"gold": 7}]]));
    assert_eq!(items(node, "bo").await, json!({"potion": 8}));
    let mail = bo.ok("mail.list", json!({})).await["mail"].take();
    assert_eq!([column(&mail, "source"), column(&mail, "text")], [json!(["match"]), json!([reason])]);
    grant(node, "bo", json!({"potion": -1})).await;
    assert_eq!(bo.ok("mail.claim", json!({"mail": mail[0]["id"]})).await["reward"], json!({"potion": 2}));
}

async fn a_season_pays_by_rank(game: &Game, mut node: Node) {
    // Ranks are paid a hundred at a time.
    let others = (4..=102).map(|rank| format!("rank{rank}"));
    for (user, rank) in ["cheat", "first", "second", "third"].map(String::from).into_iter().chain(others).zip(1..) {
        node.score("cup", &user, 200 - rank).await;
    }
    post(&node, "/mod/ban", json!({"user": "cheat"})).await;
    eventually("the ban has reached the board", async || node.top("cup").await[0] == "1 first 198").await;
    grant(&node, "first", json!({"badge": 1})).await;
    node.terminate().await;

    let (mut hook, ends) = (Webhook::start().await, format!("{},2999-01-01", jiff::Timestamp::now()));
    let node = hook.attach(game.serve()).set("boards.cup.season_ends", &ends).ready().await;
    hook.next_of("board.ended").await.answer(204);

    assert_eq!(ledger(&node, "third").await, json!([["season:cup:first", {"gold": 5}]]));
    assert_eq!([items(&node, "cheat").await, items(&node, "rank102").await], [json!({}), json!({})]);
    assert_eq!(game.database().count("ledger WHERE source = 'season' AND gained = 1").await, 98);
    assert_eq!(column(&node.api_get("/users/first/mail").await["mail"], "reward"), json!([{"badge": 1}]));
}
