//! A link that is cut off halfway.

use futures::future::join_all;

use super::guest::*;
use crate::support::*;

on_both_engines!(another_node_finishes_the_link_of_a_killed_one, a_link_survives_a_loss_of_redis_halfway);

/// Kills the guest's node as it is about to run `script`.
async fn link_until(stack: &Stack, script: &str, more: Value, prepare: impl AsyncFnOnce(&Node)) -> RichGuest {
    let (mut node, proxy) = stack.node_behind_proxy().await;
    let mut guest = RichGuest::new(&node).await;
    prepare(&node).await;
    let (digest, _) = Redis::script_names().into_iter().find(|(_, name)| name == script).unwrap();

    proxy.trap(Hold::Request, &[&digest]);
    guest.client.post("account.link", merged(account_token("ana"), more)).await;
    proxy.trap_sprung().await;
    node.kill();
    proxy.cut();
    guest
}

async fn another_node_finishes_the_link_of_a_killed_one(engine: Engine) {
    let crash_at = async |script| {
        let (stack, mut hook) = (Stack::with_database(engine, SETTINGS).await, Webhook::start().await);
        let guest = link_until(&stack, script, json!({}), async |_| ()).await;

        let node = hook.attach(stack.serve()).ready().await;

        assert_eq!(hook.next_of("user.linked").await.answer(200)["data"]["guest"], guest.id);
        ask_again_as(&node, "ana").await;
        guest.assert_all_moved(&node).await;
    };
    // The steps are the same on both engines, so each takes half of them.
    let steps = match engine {
        Engine::Sqlite => ["accounts/retire_guest", "app/erase_number"],
        Engine::Postgres => ["boards/transfer", "sanctions/lift"],
    };
    join_all(steps.map(crash_at)).await;
}

async fn a_link_survives_a_loss_of_redis_halfway(engine: Engine) {
    let crash_at = async |script| {
        let stack = Stack::with_database(engine, SETTINGS).await;
        let own_progress = async |node: &Node| make_progress(node, &mut node.user("ana").await, 9).await;
        let guest = link_until(&stack, script, json!({"keep": "guest"}), own_progress).await;
        stack.redis.run(&["FLUSHALL"]).await;

        let node = stack.node().await;

        ask_again_as(&node, "ana").await;
        guest.assert_lasting_data_moved(&node).await;
        assert_eq!(export(&node, "friend9").await["friends"], json!([]));
    };
    let steps = match engine {
        Engine::Sqlite => ["boards/drop", "boards/transfer"],
        Engine::Postgres => ["social/extend_block", "app/erase_number"],
    };
    join_all(steps.map(crash_at)).await;
}

#[tokio::test]
async fn a_link_whose_commit_went_unanswered_takes_effect_whole() {
    let stack = Stack::with_database(Engine::Postgres, SETTINGS).await;
    let (mut doomed, proxy) = stack.node_behind_database_proxy().await;
    let mut guest = RichGuest::new(&doomed).await;

    proxy.trap_commit("INSERT INTO links");
    guest.client.post("account.link", account_token("ana")).await;
    proxy.trap_sprung().await;
    stack.database().comes_to_have(1, "links").await;
    doomed.kill();
    proxy.cut();

    let node = stack.node().await;
    ask_again_as(&node, "ana").await;
    guest.assert_all_moved(&node).await;
}

#[tokio::test]
async fn a_score_that_reaches_redis_after_the_move_follows_it() {
    let stack = Stack::with_database(Engine::Sqlite, SETTINGS).await;
    let ((slow, proxy), node) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let mut guest = node.guest("Gil").await;
    slow.score("wins", guest.id(), 3).await;
    stack.is_recorded().await;
    let score = json!({"user": guest.id(), "score": 4});

    proxy.trap(Hold::Request, &["on_overflow"]);
    tokio::join!(slow.api("POST /boards/wins/scores", score), async {
        proxy.trap_sprung().await;
        link(&node, &mut guest, "ana", json!({})).await;
        assert_eq!(node.top("wins").await, ["1 ana 3"]);
        proxy.heal();
    });

    eventually("the two scores are one", async || node.top("wins").await == ["1 ana 7"]).await;
}

#[tokio::test]
async fn what_the_account_gains_while_the_link_is_held_up_stays() {
    let stack = Stack::with_database(Engine::Sqlite, SETTINGS).await;
    let own_progress = async |node: &Node| make_progress(node, &mut node.user("ana").await, 9).await;
    link_until(&stack, "accounts/retire_guest", json!({"keep": "guest"}), own_progress).await;
    stack.database().run("UPDATE outbox SET due_at = due_at + 3600000").await;
    let node = stack.serve().set("boards.laps.keep", "best").ready().await;
    // As much as the guest has, so that equal values prove nothing.
    post(&node, "/users/ana/card", json!({"add": {"coins": 7}})).await;
    node.score("laps", "ana", 2).await;
    node.api("PUT /users/ana/friends/newcomer", Value::Null).await.ok();

    stack.database().run("UPDATE outbox SET due_at = 0").await;
    ask_again_as(&node, "ana").await;

    let ana = export(&node, "ana").await;
    assert_eq!((&ana["card"]["coins"], &ana["friends"]), (&json!(14), &json!(["friend7", "newcomer"])));
    assert_eq!([&ana["scores"][0]["score"], &ana["scores"][1]["score"]], [2, 7]);
}

#[tokio::test]
async fn a_card_is_added_once_although_redis_forgets_the_nonce() {
    let stack = Stack::with_database(Engine::Sqlite, SETTINGS).await;
    let guest = link_until(&stack, "cards/unmark", json!({}), async |_| ()).await;
    // As if the node had died just before it stored the stage.
    stack.database().run("UPDATE links SET stage = 'cleared'; UPDATE outbox SET due_at = due_at + 3600000").await;
    stack.redis.run(&["FLUSHALL"]).await;
    let node = stack.node().await;
    stack.is_recorded().await;
    post(&node, "/users/ana/card", json!({"add": {"coins": 100}})).await;

    stack.database().run("UPDATE outbox SET due_at = 0").await;
    ask_again_as(&node, "ana").await;

    assert_eq!(node.api_get(&format!("/users/{}/card", guest.id)).await["coins"], 107);
    assert_eq!(stack.database().column("SELECT field FROM cards").await, json!(["coins"]));
}
