//! Redeem codes: batches for one use each, and shared codes.

use super::game::*;
use crate::support::*;

const SETTINGS: &str = "[rewards]\nfailed_codes_per_hour = 3\nfailed_codes_per_ip_per_hour = 5";

on_both_engines!(a_code_pays_as_often_as_it_was_made_to);

async fn a_code_pays_as_often_as_it_was_made_to(engine: Engine) {
    let (game, node) = Game::with_node(engine, SETTINGS).await;
    let mut crowd = node.users("p", 8).await;

    a_code_of_a_batch_works_once(&node, &mut crowd).await;
    a_shared_code_works_once_for_each_player_up_to_its_cap(&node, &mut crowd).await;
    codes_expire_and_can_be_withdrawn(&game, &node).await;
    the_csv_stays_text(&node).await;
    bad_batches_are_refused(&node).await;
    wrong_guesses_are_limited(&node).await;
}

async fn redeem(player: &mut Client, code: &str) -> String {
    outcome(player, "code.redeem", json!({"code": code})).await
}

/// Gives the batch's path.
async fn make(node: &Node, fields: Value) -> String {
    let made = post(node, "/codes", merged(json!({"reward": {"gold": 1}}), fields)).await;
    format!("/codes/{}", made["batch"].as_str().unwrap())
}

async fn a_code_of_a_batch_works_once(node: &Node, crowd: &mut [Client]) {
    let order = json!({"reward": {"potion": 2}, "count": 3});
    let made = node.api_once("boxes", "POST /codes", &order).await.ok();
    assert_eq!(node.api_once("boxes", "POST /codes", &order).await.ok(), made);
    let [first, second, _] = serde_json::from_value::<[String; 3]>(made["codes"].clone()).unwrap();

    let outcomes = race(crowd, "code.redeem", json!({"code": first})).await;
    assert_eq!(outcomes, json!({"ok": 1, "conflict code_used": 7}));

    let mut ana = node.user("ana").await;
    grant(node, "ana", json!({"potion": 8})).await;
    assert_eq!(redeem(&mut ana, &second).await, "conflict inventory_full");
    grant(node, "ana", json!({"potion": -8})).await;
    let typed =
        json!({"code": format!(" {} ", second.to_lowercase().replacen('-', " ", 1).replace('-', "")), "nonce": "n"});
    for _ in 0..2 {
        assert_eq!(ana.ok("code.redeem", typed.clone()).await, json!({"reward": {"potion": 2}}));
    }
    assert_eq!(items(node, "ana").await, json!({"potion": 2}));

    let batch = format!("/codes/{}", made["batch"].as_str().unwrap());
    let claims = node.api_get(&format!("{batch}/claims")).await["claims"].take();
    assert_eq!((column(&claims, "code"), &claims[1]["user"]), (json!([first, second]), &json!("ana")));
    assert_eq!(node.api_get(&batch).await["uses"], 2);
    assert_eq!(node.api_get(&format!("{batch}/codes?cursor=2")).await["codes"], json!([made["codes"][2]]));
}

async fn a_shared_code_works_once_for_each_player_up_to_its_cap(node: &Node, crowd: &mut [Client]) {
    let batch = make(node, json!({"code": "Spring-2027", "max_uses": 4})).await;
    let alike = json!({"code": "SPRING 2027", "reward": {"gold": 2}});
    assert_eq!(refusal(node, "POST /codes", alike).await, "409 code_taken");

    let own = race(&mut devices(node, "bo").await, "code.redeem", json!({"code": "spring2027"})).await;
    let others = race(crowd, "code.redeem", json!({"code": "SPRING - 20 27"})).await;

    assert_eq!(own, json!({"ok": 1, "conflict already_claimed": 3}));
    assert_eq!(others, json!({"ok": 3, "conflict code_used_up": 5}));
    let claims = node.api_get(&format!("{batch}/claims")).await["claims"].take();
    assert_eq!(column(&claims, "number"), json!([1, 2, 3, 4]));
    for player in crowd {
        let has_claimed = claims.as_array().unwrap().iter().any(|claim| claim["user"] == player.id());
        assert_eq!(items(node, player.id()).await["gold"] == 1, has_claimed);
    }
}

async fn codes_expire_and_can_be_withdrawn(game: &Game, node: &Node) {
    let (mut cy, mut di) = (node.user("cy").await, node.user("di").await);
    make(node, json!({"code": "brief", "expires": now_ms() + DAY_MS})).await;
    let leaked = make(node, json!({"code": "leaked", "note": "For the press"})).await;
    assert_eq!([redeem(&mut cy, "brief").await, redeem(&mut cy, "leaked").await], ["ok"; 2]);

    game.database().run(&format!("UPDATE code_batches SET expires_at = expires_at - {}", 2 * DAY_MS)).await;
    node.api(&format!("DELETE {leaked}"), Value::Null).await.ok();

    assert_eq!([redeem(&mut di, "brief").await, redeem(&mut di, "leaked").await], ["not_found code_expired"; 2]);
    let newest = node.api_get("/codes?limit=1").await["batches"][0].take();
    assert!(newest["note"] == "For the press" && newest["withdrawn"].is_u64() && newest["uses"] == 1, "{newest}");
    make(node, json!({"code": "leaked"})).await;
    assert_eq!(redeem(&mut cy, "leaked").await, "ok");
}

async fn csv(node: &Node, batch: &str) -> Vec<String> {
    let response = node.api_request(&format!("GET {batch}/csv"), &Value::Null).send().await.unwrap();
    assert!(response.headers()["content-type"].to_str().unwrap().starts_with("text/csv"));
    let text = String::from_utf8(response.bytes().await.unwrap().into()).unwrap();
    text.strip_prefix("\u{feff}code,user,redeemed\r\n").unwrap().lines().map(String::from).collect()
}

async fn the_csv_stays_text(node: &Node) {
    let numeric = make(node, json!({"code": "007"})).await;
    for user in ["=SUM(1,2)", "76561198000000001"] {
        assert_eq!(redeem(&mut node.user(user).await, "'007").await, "ok");
    }
    let rows = csv(node, &numeric).await;
    let without_times = Vec::from_iter(rows.iter().map(|row| row.rsplit_once(',').unwrap().0));
    assert_eq!(without_times, ["'007,\"'=SUM(1,2)\"", "'007,'76561198000000001"]);

    // The file is written 2,000 rows at a time.
    let large = make(node, json!({"count": 2001})).await;
    let last = node.api_get(&format!("{large}/codes?cursor=2000")).await["codes"][0].as_str().unwrap().to_owned();
    assert_eq!(redeem(&mut node.user("ed").await, &last).await, "ok");
    let rows = csv(node, &large).await;
    assert!(rows.len() == 2001 && rows[1999].ends_with(",,") && rows[2000].starts_with(&format!("{last},ed,2")));
}

async fn bad_batches_are_refused(node: &Node) {
    for (fields, field) in [
        (json!({}), "count"),
        (json!({"count": 1_000_001}), "count"),
        (json!({"count": 1, "code": "both"}), "count"),
        (json!({"count": 1, "max_uses": 1}), "max_uses"),
        (json!({"code": "- -"}), "code"),
        (json!({"count": 1, "expires": unix_seconds() + 60}), "expires"),
        (json!({"count": 1, "reward": {}}), "reward"),
        (json!({"count": 1, "reward": {"potion": 10}}), "reward"),
        (json!({"count": 1, "reward": {"gems": 1}}), "reward"),
    ] {
        let answer = node.api("POST /codes", merged(json!({"reward": {"gold": 1}}), fields.clone())).await;
        assert_eq!(answer.body["error"]["field"], field, "{fields} gave {answer:?}");
    }
    assert_eq!(refusal(node, "GET /codes/0/csv", Value::Null).await, "404 no_such_code");
}

async fn wrong_guesses_are_limited(node: &Node) {
    const LIMITED: &str = "rate_limited too_many_guesses";
    let [mut flo, mut gus, mut hal] = [node.user("flo").await, node.user("gus").await, node.user("hal").await];
    make(node, json!({"code": "right"})).await;

    for guess in ["wrong", "K7QD-2M4X-9RTB-0AFH", "-"] {
        assert_eq!(redeem(&mut flo, guess).await, "not_found no_such_code");
    }
    assert_eq!([redeem(&mut flo, "wrong").await, redeem(&mut flo, "right").await], [LIMITED; 2]);

    // These use up the address's limit, which spares a player who has not guessed.
    for _ in 0..2 {
        assert_eq!(redeem(&mut gus, "wrong").await, "not_found no_such_code");
    }
    assert_eq!([redeem(&mut gus, "right").await, redeem(&mut hal, "right").await], [LIMITED, "ok"]);
}
