//! What an export, a link, an erasure and a backup do with items and rewards.

use super::game::*;
use crate::{linking::guest, support::*};

const SETTINGS: &str = "
[checkins.daily]
turn_at = $turn_at
rewards = [{ gold = 1 }]
[quests.hunter]
event = 'kill'
count = 9
reward = { gold = 1 }
[shop.potion]
cost = { gold = 1 }
reward = { potion = 1 }
stock = 99
[draws.chest]
cost = { gold = 2 }
prizes = [{ weight = 1, reward = { potion = 1 } }]
[draws.flask]
cost = {}
prizes = [{ weight = 1000000, reward = { potion = 9 } }, { weight = 0.001, reward = {} }]
";

on_both_engines!(items_and_rewards_follow_their_player);

async fn items_and_rewards_follow_their_player(engine: Engine) {
    let (game, node) = Game::with_node(engine, SETTINGS).await;
    post(&node, "/codes", json!({"code": "welcome", "reward": {"gold": 1}})).await;
    let gift = post(&node, "/mail", json!({"everyone": true, "text": "Welcome", "reward": {"gold": 1}})).await;

    an_account_gets_all_that_its_guest_had(&node, &gift).await;
    keep_says_whose_items_stay(&node, &gift).await;
    a_discarded_guest_leaves_the_gifts_and_takes_its_prizes_along(&node, &gift).await;
    a_long_ledger_is_erased_in_steps(&game, &node).await;
    an_erasure_leaves_only_used_codes(&game, &node).await;
    a_backup_takes_it_all_to_the_other_engine(&game, node).await;
}

/// Uses every feature. The player ends with `amount` gold, `amount` kills and two potions.
async fn play(node: &Node, player: &mut Client, gift: &Value, amount: u64) {
    let id = player.id().to_owned();
    grant(node, &id, json!({"gold": amount})).await;
    post(node, &format!("/users/{id}/progress"), json!({"event": "kill", "count": amount})).await;
    post(node, "/mail", json!({"user": id, "text": format!("Letter {amount}")})).await;
    let names = json!({"checkin": "daily", "code": "welcome", "offer": "potion", "draw": "chest"});
    let request = merged(merged(names, gift.clone()), json!({"user": "partner", "give": {"gold": 1}}));
    for op in ["checkin.claim", "code.redeem", "mail.claim", "shop.buy", "draw.pull", "trade.offer"] {
        player.ok(op, request.clone()).await;
    }
}

/// The user has what [`play`] gives for `amount`, and can claim none of it again.
async fn assert_has_played(node: &Node, user: &str, gift: &Value, amount: u64) {
    let (export, mut player) = (guest::export(node, user).await, node.user(user).await);
    let rewards = &export["rewards"];
    assert_eq!(export["items"], json!({"gold": amount, "potion": 2}));
    assert_eq!(column(&rewards["counters"], "count"), json!([amount, 1]));
    assert_eq!([column(&rewards["checkins"], "streak"), column(&rewards["pulls"], "number")], [json!([1]), json!([1])]);
    let request = merged(json!({"checkin": "daily", "code": "welcome"}), gift.clone());
    for op in ["checkin.claim", "code.redeem", "mail.claim"] {
        assert_eq!(outcome(&mut player, op, request.clone()).await, "conflict already_claimed", "{op}");
    }
}

async fn sources(node: &Node, user: &str) -> Value {
    column(&guest::export(node, user).await["ledger"], "source")
}

async fn an_account_gets_all_that_its_guest_had(node: &Node, gift: &Value) {
    let mut gil = node.guest("Gil").await;
    play(node, &mut gil, gift, 1).await;
    assert_has_exported_everything(&guest::export(node, gil.id()).await);

    guest::link(node, &mut gil, "ana", json!({})).await;

    assert_has_played(node, "ana", gift, 1).await;
    let reason = format!("link:{}", gil.id());
    assert_eq!(ledger(node, "ana").await, json!([[reason, {"gold": 1, "potion": 2}]]));
    assert_eq!(ledger(node, gil.id()).await[6], json!([reason, {"gold": -1, "potion": -2}]));
    assert_eq!(column(&node.api_get("/users/partner/trades").await["trades"], "state"), json!(["cancelled"]));
    // The backend may still use the guest's id.
    grant(node, gil.id(), json!({"badge": 1})).await;
    assert_eq!(items(node, "ana").await["badge"], 1);
}

fn assert_has_exported_everything(export: &Value) {
    let rewards = &export["rewards"];
    assert_eq!(column(&export["ledger"], "source"), json!(["draw", "shop", "mail", "code", "checkin", "backend"]));
    assert_eq!(column(&rewards["mail"], "text"), json!(["Welcome", "Letter 1"]));
    assert_eq!(column(&rewards["trades"], "give"), json!([{"gold": 1}]));
    assert_eq!(rewards["codes"].as_array().unwrap().len(), 1);
}

async fn keep_says_whose_items_stay(node: &Node, gift: &Value) {
    for (keep, stays, newest) in [("guest", 2, ["link", "discard"]), ("token", 3, ["draw", "shop"])] {
        let mut gil = node.guest("Gil").await;
        play(node, &mut gil, gift, 2).await;
        play(node, &mut node.user(keep).await, gift, 3).await;
        let undecided = outcome(&mut gil, "account.link", guest::account_token(keep)).await;
        assert_eq!(undecided, "conflict both_have_progress");

        guest::link(node, &mut gil, keep, json!({"keep": keep})).await;

        assert_has_played(node, keep, gift, stays).await;
        assert_eq!(sources(node, keep).await.as_array().unwrap()[..2], newest);
        let mail = node.api_get(&format!("/users/{keep}/mail")).await["mail"].take();
        assert_eq!(column(&mail, "text"), json!(["Letter 3", "Letter 2", "Welcome"]));
    }
}

async fn a_discarded_guest_leaves_the_gifts_and_takes_its_prizes_along(node: &Node, gift: &Value) {
    let (mut gil, request) =
        (node.guest("Gil").await, merged(json!({"code": "welcome", "draw": "flask"}), gift.clone()));
    for op in ["code.redeem", "mail.claim", "draw.pull", "draw.pull"] {
        gil.ok(op, request.clone()).await;
    }
    grant(node, "cy", json!({"gold": 5})).await;

    guest::link(node, &mut gil, "cy", json!({"keep": "token"})).await;

    let mut cy = node.user("cy").await;
    assert_eq!(column(&cy.ok("mail.list", json!({})).await["mail"], "text"), json!(["Welcome"]));
    for op in ["code.redeem", "mail.claim"] {
        cy.ok(op, request.clone()).await;
    }
    assert_eq!(items(node, "cy").await, json!({"gold": 7}));
}

async fn a_long_ledger_is_erased_in_steps(game: &Game, node: &Node) {
    const SEED: &str = "INSERT INTO ledger (user_id, number, item, gained, spent, entry_id, source, created_at) \
        WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 6000) \
        SELECT 'hoarder', n, 'gold', 1, 1, '0' || n, 'backend', 1 FROM numbers";
    grant(node, "hoarder", json!({"gold": 1})).await;
    game.database().run(SEED).await;

    node.api("DELETE /users/hoarder", Value::Null).await.ok();

    for table in ["ledger", "items"] {
        assert_eq!(game.database().count(&format!("{table} WHERE user_id = 'hoarder'")).await, 0);
    }
    game.database().comes_to_have(0, "outbox WHERE kind = 'ledger_erasure'").await;
}

async fn an_erasure_leaves_only_used_codes(game: &Game, node: &Node) {
    let (database, as_guest) = (game.database(), guest::export(node, "ana").await["guests"][0].take());
    let made = post(node, "/codes", json!({"count": 1, "reward": {"gold": 1}})).await;
    let code = json!({"code": made["codes"][0]});
    node.user("ana").await.ok("code.redeem", code.clone()).await;

    node.api("DELETE /users/ana", Value::Null).await.ok();

    let tables = ["items", "ledger", "checkins", "counters", "draw_pulls", "claims", "code_claims", "mail", "trades"];
    let dump = database.dump().await;
    let rows = dump.lines().filter(|row| tables.contains(&row.split(' ').next().unwrap()));
    assert_eq!(
        Vec::from_iter(rows.filter(|row| row.contains("\"ana\"") || row.contains(&as_guest.to_string()))),
        [""; 0]
    );
    assert_eq!(outcome(&mut node.user("bo").await, "code.redeem", code).await, "conflict code_used");
    assert_eq!(items(node, "token").await, json!({"gold": 3, "potion": 2}));
}

async fn a_backup_takes_it_all_to_the_other_engine(game: &Game, mut node: Node) {
    let printed = post(&node, "/codes", json!({"count": 1, "reward": {"badge": 1}})).await["codes"][0].take();
    let (before, folder) = (guest::export(&node, "token").await, tempfile::TempDir::new().unwrap());
    let file = folder.path().join("backup.jsonl").display().to_string();
    node.terminate().await;
    let moved = Game::new(game.database().engine().other(), "").await;

    game.stack.command(&["backup", &file]).output().await;
    moved.stack.command(&["restore", &file]).output().await;

    let node = game.configure(moved.stack.serve()).ready().await;
    moved.stack.is_recorded().await;
    let (after, mut player) = (guest::export(&node, "token").await, node.user("token").await);
    for part in ["items", "ledger", "rewards"] {
        assert_eq!(after[part], before[part]);
    }
    assert_eq!(player.ok("shop.list", json!({})).await["offers"][0]["stock"], 94);
    assert_eq!(outcome(&mut player, "code.redeem", json!({"code": "welcome"})).await, "conflict already_claimed");
    assert_eq!(outcome(&mut player, "code.redeem", json!({"code": printed})).await, "ok");
}

on_both_engines!(a_shared_code_that_two_merged_servers_had_pays_once);

async fn a_shared_code_that_two_merged_servers_had_pays_once(engine: Engine) {
    let (welcome, folder) = (json!({"code": "welcome"}), tempfile::TempDir::new().unwrap());
    let file = folder.path().join("backup.jsonl").display().to_string();
    let ((stays, node), (goes, mut other)) =
        tokio::join!(Game::with_node(engine, ""), Game::with_node(Engine::Sqlite, ""));
    for (node, user) in [(&node, "ana"), (&other, "bo")] {
        post(node, "/codes", merged(welcome.clone(), json!({"reward": {"gold": 1}}))).await;
        node.user(user).await.ok("code.redeem", welcome.clone()).await;
    }
    other.terminate().await;

    goes.stack.command(&["backup", &file]).output().await;
    stays.stack.command(&["restore", &file]).output().await;

    for user in ["ana", "bo"] {
        let claims = format!("claims WHERE kind = 'code' AND user_id = '{user}'");
        assert_eq!(stays.database().count(&claims).await, 2);
    }
}
