//! A link that is cut off halfway.

use futures::future::join_all;

use super::guest::*;
use crate::support::*;

on_both_engines!(another_node_finishes_the_link_of_a_killed_one, a_link_survives_a_loss_of_redis_halfway);

/// The first script of each step, in the order of the steps.
const STEPS: [&str; 5] =
    ["accounts/retire_guest", "social/extend_block", "boards/transfer", "sanctions/lift", "app/erase_number"];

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

/// As a client does that got no reply, and whose session is then refused.
async fn ask_again_as_the_account(node: &Node) {
    let mut ana = node.connect().await;
    eventually("the account can log in", async || {
        ana = node.connect().await;
        ana.request("hello", account_token("ana")).await["ok"].is_object()
    })
    .await;
    assert_eq!(ana.ok_with_retries("account.link", account_token("ana")).await["user"]["id"], "ana");
}

async fn another_node_finishes_the_link_of_a_killed_one(engine: Engine) {
    let crash_at = async |script| {
        let (stack, mut hook) = (Stack::with_database(engine, SETTINGS).await, Webhook::start().await);
        let guest = link_until(&stack, script, json!({}), async |_| ()).await;

        let node = hook.attach(stack.serve()).ready().await;

        assert_eq!(hook.next_of("user.linked").await.answer(200)["data"]["guest"], guest.id);
        ask_again_as_the_account(&node).await;
        guest.assert_all_moved(&node).await;
    };
    // The steps are the same on both engines, and each PostgreSQL is slow to start.
    join_all(STEPS.into_iter().step_by(if engine == Engine::Sqlite { 1 } else { 3 }).map(crash_at)).await;
}

async fn a_link_survives_a_loss_of_redis_halfway(engine: Engine) {
    let crash_at = async |script| {
        let stack = Stack::with_database(engine, SETTINGS).await;
        let own_progress = async |node: &Node| make_progress(node, &mut node.user("ana").await, 9).await;
        let guest = link_until(&stack, script, json!({"keep": "guest"}), own_progress).await;
        stack.redis.run(&["FLUSHALL"]).await;

        let node = stack.node().await;

        ask_again_as_the_account(&node).await;
        guest.assert_lasting_data_moved(&node).await;
        assert_eq!(export(&node, "friend9").await["friends"], json!([]));
    };
    let steps = ["boards/transfer", "cards/clear", "app/erase_number"];
    join_all(steps.into_iter().take(if engine == Engine::Sqlite { 3 } else { 1 }).map(crash_at)).await;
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
    ask_again_as_the_account(&node).await;
    guest.assert_all_moved(&node).await;
}
