//! Keys that vanish, by eviction or by an operator's hand, and the format version.

use futures::future::join_all;

use crate::support::*;

const FORMAT: &str = "lobbyd:{format}";

/// Two players who use every feature, on a node whose keys have a prefix of their own.
struct Scene {
    node: Node,
    ana: Client,
    bo: Client,
    list: RoomList,
}

impl Scene {
    async fn set_up(stack: &Stack, prefix: &str) -> Self {
        let node = stack.serve().set("redis.prefix", prefix).ready().await;
        let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
        let list = RoomList::watch(node.user("ana").await).await;
        let room = ana.create_room(json!({"nonce": "first"})).await;
        bo.join_room(&room).await;
        bo.watch_online_users(&["ana", "bo"]).await;
        for channel in [WORLD, &format!("room:{room}")] {
            bo.join(channel).await;
            ana.send_with_retries(channel, "before").await;
            bo.expect_text(channel, "before").await;
        }
        Self { node, ana, bo, list }
    }

    async fn expect_every_feature_to_work(mut self) {
        let Self { node, ana, bo, list } = &mut self;
        ana.send(WORLD, "after").await;
        let mut next = bo.next_in(WORLD).await;
        if next["ev"] == "chat.gap" {
            next = bo.expect("the new message", |frame| frame["text"] == "after").await;
        }
        assert_eq!(next["text"], "after");

        for player in [&mut *ana, &mut *bo] {
            let reply = player.request("room.leave", json!({})).await;
            assert!(reply.get("ok").is_some() || reply["error"]["code"] == "not_found", "{reply}");
        }
        let room = ana.create_room(json!({})).await;
        bo.join_room(&room).await;
        ana.expect_room("Bo to join", |state| state["id"] == room && state["players"] == 2).await;
        // The first room must not stay behind as a ghost.
        list.comes_to_show(&[&room]).await;

        bo.online_count_becomes(2).await;
        let mut cy = node.resume(&node.user("cy").await).await;
        cy.watch_online_users(&["ana", "bo"]).await;
    }
}

/// Room ids differ from scene to scene, and sessions are named by a digest.
fn kind(key: &str) -> String {
    let words = key.split(':').skip(1).map(|word| if word.len() > 14 { "*" } else { word });
    words.collect::<Vec<_>>().join(":")
}

#[tokio::test]
async fn no_single_lost_key_leaves_a_feature_stuck() {
    let stack = Stack::without_acl(BRISK).await;
    let survey = Scene::set_up(&stack, "survey").await;
    let mut kinds: Vec<_> = stack.redis.keys("survey:*").await.iter().map(|key| kind(key)).collect();
    kinds.sort();
    kinds.dedup();
    drop(survey);

    for (batch, kinds) in kinds.chunks(8).enumerate() {
        join_all(kinds.iter().enumerate().map(async |(n, lost)| {
            let prefix = format!("scene{batch}x{n}");
            let scene = Scene::set_up(&stack, &prefix).await;
            for key in stack.redis.keys(&format!("{prefix}:*")).await.iter().filter(|key| kind(key) == *lost) {
                stack.redis.run(&["DEL", key]).await;
            }
            println!("lost {lost}");
            scene.expect_every_feature_to_work().await;
            println!("recovered from losing {lost}");
        }))
        .await;
    }
}

#[tokio::test]
async fn after_flushall_clients_are_told_what_they_lost_and_everything_works() {
    let stack = Stack::with(BRISK).await;
    let mut scene = Scene::set_up(&stack, "lobbyd").await;

    stack.redis.run(&["FLUSHALL"]).await;

    scene.ana.expect_event("room.left").await;
    scene.bo.expect_event("room.left").await;
    scene.bo.expect_event("chat.left").await;
    scene.bo.expect_gap(WORLD).await;
    scene.list.comes_to_show(&[]).await;
    scene.expect_every_feature_to_work().await;
}

#[tokio::test]
async fn the_format_version_is_written_and_set_again_when_lost() {
    let stack = Stack::with(FAST_HEARTBEAT).await;
    let _node = stack.node().await;
    let version = async || stack.redis.query::<Option<String>>(&["GET", FORMAT]).await;
    assert_eq!(version().await.as_deref(), Some("2"));

    stack.redis.run(&["DEL", FORMAT]).await;

    eventually("the version is back", async || version().await.as_deref() == Some("2")).await;
}

#[tokio::test]
async fn a_node_refuses_data_of_a_newer_format() {
    let stack = Stack::start().await;
    stack.redis.run(&["SET", FORMAT, "77"]).await;

    let complaint = stack.serve().failure().await;

    assert!(complaint.contains("format") && complaint.contains("77"), "{complaint}");
    assert_eq!(stack.redis.query::<String>(&["GET", FORMAT]).await, "77");
}

#[tokio::test]
async fn check_writes_nothing_and_refuses_a_newer_format_too() {
    let stack = Stack::start().await;
    let check = stack.redis.attach(Launch::new(&["check"]), None).set("auth.jwt_secret", SECRET);
    let check = check.set("api.key", API_KEY).set("boards.daily.period", "DAILY").set("cards.coins.max", "9");

    check.clone().output().await;
    assert_eq!(stack.redis.keys("*").await, Vec::<String>::new());

    stack.redis.run(&["SET", FORMAT, "77"]).await;
    let mut refusing = check.spawn();
    assert!(!refusing.exited().await.success());
    assert!(refusing.stdout().contains("format version \"77\""), "{}", refusing.stdout());
}

#[tokio::test]
async fn every_key_and_channel_has_the_prefix_and_every_key_a_hash_tag() {
    let stack = Stack::without_acl(BRISK).await;

    let _scene = Scene::set_up(&stack, "mygame").await;

    for key in stack.redis.keys("*").await {
        assert!(key.starts_with("mygame:{") && key.contains('}'), "{key}");
    }
    for channel in stack.redis.subscribed_channels().await {
        assert!(channel.starts_with("mygame:"), "{channel}");
    }
}
