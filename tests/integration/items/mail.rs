//! Mail with rewards, to one player or to everybody.

use super::game::*;
use crate::support::*;

on_both_engines!(mail_waits_until_it_is_claimed_or_expires);

async fn mail_waits_until_it_is_claimed_or_expires(engine: Engine) {
    let (game, node) = Game::with_node(engine, "").await;

    only_its_recipient_claims_a_mail_and_only_once(&node).await;
    mail_to_everybody_is_stored_once(&game, &node).await;
    no_newer_mail_pushes_one_out(&game, &node).await;
    expired_mail_is_gone_and_then_pruned(&game, &node).await;
    for fields in [json!({}), json!({"user": "ana", "everyone": true}), json!({"user": "ana", "expires": 1})] {
        assert_eq!(refusal(&node, "POST /mail", merged(json!({"text": "Hi"}), fields)).await, "400 invalid_field");
    }
}

/// Gives the request that claims it.
async fn send(node: &Node, fields: Value) -> Value {
    post(node, "/mail", merged(json!({"text": "A gift", "reward": {"potion": 2}}), fields)).await
}

async fn mailbox(player: &mut Client) -> Value {
    player.ok("mail.list", json!({})).await["mail"].take()
}

async fn only_its_recipient_claims_a_mail_and_only_once(node: &Node) {
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let letter = json!({"user": "ana", "text": "Sorry <b>語</b>", "reward": {"potion": 2}});
    let mail = node.api_once("sorry", "POST /mail", &letter).await.ok();
    assert_eq!(node.api_once("sorry", "POST /mail", &letter).await.ok(), mail);
    ana.expect_event("mail.update").await;
    assert_eq!(outcome(&mut bo, "mail.claim", mail.clone()).await, "not_found no_such_mail");

    grant(node, "ana", json!({"potion": 8})).await;
    assert_eq!(outcome(&mut ana, "mail.claim", mail.clone()).await, "conflict inventory_full");
    let listed = mailbox(&mut ana).await;
    assert_eq!([column(&listed, "text"), column(&listed, "claimed")], [json!([letter["text"]]), json!([false])]);
    grant(node, "ana", json!({"potion": -8})).await;

    let claims = race(&mut devices(node, "ana").await, "mail.claim", mail).await;
    assert_eq!(claims, json!({"ok": 1, "conflict already_claimed": 3}));
    assert_eq!(items(node, "ana").await, json!({"potion": 2}));
    assert_eq!(column(&node.api_get("/users/ana/mail").await["mail"], "claimed"), json!([true]));
    assert_eq!(mailbox(&mut bo).await, json!([]));
}

async fn mail_to_everybody_is_stored_once(game: &Game, node: &Node) {
    let mut cy = node.user("cy").await;
    let mail = send(node, json!({"everyone": true})).await;
    cy.expect_event("mail.update").await;

    let mut newcomers = node.users("new", 3).await;
    assert_eq!(race(&mut newcomers, "mail.claim", mail.clone()).await, json!({"ok": 3}));
    assert_eq!(race(&mut newcomers, "mail.claim", mail.clone()).await, json!({"conflict already_claimed": 3}));
    assert_eq!(game.database().count("mail WHERE user_id <> 'ana'").await, 1);
    assert_eq!(node.api_get("/mail").await["mail"], mailbox(&mut cy).await);

    node.api(&format!("DELETE /mail/{}", mail["mail"].as_str().unwrap()), Value::Null).await.ok();
    // The node's reading of Redis's clock may step back a little.
    eventually("the mail has gone", async || mailbox(&mut cy).await == json!([])).await;
    assert_eq!(outcome(&mut cy, "mail.claim", mail).await, "not_found no_such_mail");
    assert_eq!(items(node, "new0").await, json!({"potion": 2}));
}

async fn no_newer_mail_pushes_one_out(game: &Game, node: &Node) {
    let oldest = send(node, json!({"user": "di"})).await;
    let flood = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) \
        INSERT INTO mail SELECT 'f' || i, 'di', 'backend', '{}', 0, NULL, 'More' FROM n";
    game.database().run(flood).await;
    send(node, json!({"user": "di"})).await;

    let mut di = node.user("di").await;
    let first = di.ok("mail.list", json!({"limit": 200})).await;
    let rest = di.ok("mail.list", json!({"limit": 200, "cursor": first["next"]})).await;

    assert_eq!((ids(&first["mail"]).len() + ids(&rest["mail"]).len(), &rest["next"]), (302, &Value::Null));
    assert_eq!(di.ok("mail.claim", oldest).await, json!({"reward": {"potion": 2}}));
}

async fn expired_mail_is_gone_and_then_pruned(game: &Game, node: &Node) {
    let (mut ed, database) = (node.user("ed").await, game.database());
    let mail = send(node, json!({"user": "ed", "expires": now_ms() + DAY_MS})).await;
    assert_eq!(ids(&mailbox(&mut ed).await).len(), 1);

    database.run(&format!("UPDATE mail SET expires_at = expires_at - {}", 2 * DAY_MS)).await;

    assert_eq!(mailbox(&mut ed).await, json!([]));
    assert_eq!(outcome(&mut ed, "mail.claim", mail).await, "not_found no_such_mail");
    // A node prunes when it starts. The mail that Ana and Di have claimed stays for 30 days.
    let old = "INSERT INTO trades VALUES ('t', 'ed', 'di', '{}', '{}', 'open', 0, 1); \
        INSERT INTO claims VALUES ('', 'match', 'm', 1)";
    database.run(old).await;
    let _second = game.serve().ready().await;
    database.comes_to_have(2, "claims").await;
    assert_eq!([database.count("mail").await, database.count("trades").await], [303, 0]);
}
