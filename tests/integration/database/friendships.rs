//! A loss leaves one side of a friendship, and the repair settles it.

use crate::support::*;

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY)];

on_both_engines!(a_friendship_of_which_one_side_was_recorded_is_settled);

async fn a_friendship_of_which_one_side_was_recorded_is_settled(engine: Engine) {
    let mut stack = Stack::with_database(engine, WITH_API).await;
    let node = stack.node().await;
    node.api("PUT /users/ana/friends/bo", json!({})).await.ok();
    node.api("PUT /users/cy/friends/di", json!({})).await.ok();
    stack.is_recorded().await;
    stack.database().run("DELETE FROM relations WHERE user_id IN ('ana', 'di')").await;

    stack.lose(Loss::Everything).await;

    // The side of the user with the higher id is the one that counts.
    stack.database().comes_to_have(0, "relations WHERE user_id IN ('cy', 'di')").await;
    stack.database().comes_to_have(2, "relations WHERE user_id IN ('ana', 'bo')").await;
    assert_eq!(node.api_get("/users/ana/export").await["friends"], json!(["bo"]));
}

#[tokio::test]
async fn a_friendship_is_settled_if_one_server_of_a_cluster_loses_a_side_that_was_never_recorded() {
    let stack = Stack::of(Setup::plain(Topology::Cluster), Some(Engine::Sqlite), WITH_API).await;
    let node = stack.node().await;
    node.api("PUT /users/ana/friends/bo", json!({})).await.ok();
    stack.is_recorded().await;
    stack.database().comes_to_have(0, "partitions WHERE is_repaired = 0").await;
    stack.redis.run(&["DEL", &stack.redis.keys("*:friends:ana").await[0]]).await;
    stack.database().run("DELETE FROM relations WHERE user_id = 'ana'").await;

    stack.redis.drop_subscribers().await;

    stack.database().comes_to_have(2, "relations").await;
    assert_eq!(node.api_get("/users/ana/export").await["friends"], json!(["bo"]));
}

#[tokio::test]
async fn settling_a_friendship_does_not_give_it_back_to_an_erased_user() {
    let mut stack = Stack::with_database(Engine::Sqlite, WITH_API).await;
    let node = stack.node().await;
    node.api("DELETE /users/ana", Value::Null).await.ok();
    stack.is_recorded().await;
    // The side that the erasure could not find, because Ana's own had been lost.
    stack.database().run("INSERT INTO relations VALUES ('bo', 'friend', 'ana', 1000)").await;

    stack.lose(Loss::Everything).await;

    stack.database().comes_to_have(0, "relations").await;
    assert_eq!(node.api_get("/users/ana/export").await["friends"], json!([]));
}
