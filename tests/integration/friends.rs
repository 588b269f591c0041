//! Friendships, whose two sides are stored apart.

use futures::future::join_all;
use rand::prelude::*;

use crate::support::*;

const WITH_API: &[(&str, &str)] = &[("api.key", API_KEY)];

/// What the user holds of the other: `friends`, `incoming`, `outgoing` or nothing.
async fn side(client: &mut Client, other: &str) -> Vec<&'static str> {
    let mut lists = client.ok("friend.requests", json!({})).await;
    lists["friends"] = client.friends().await;
    ["friends", "incoming", "outgoing"].into_iter().filter(|list| ids(&lists[list]).contains(&other)).collect()
}

async fn sides(ana: &mut Client, bo: &mut Client) -> String {
    format!("{}/{}", side(ana, bo.id()).await.concat(), side(bo, ana.id()).await.concat())
}

#[tokio::test]
async fn a_request_is_declined_withdrawn_or_accepted_whichever_side_asks() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    for (asker, asked) in [("ana", "bo"), ("zed", "cy")] {
        let (mut ana, mut bo) = (a.user(asker).await, b.user(asked).await);
        bo.refused("friend.accept", json!({"user": asker}), "not_found").await;
        ana.refused("friend.request", json!({"user": asker}), "bad_request").await;

        assert_eq!(ana.toward("friend.request", asked).await["friends"], false);
        ana.refused("friend.accept", json!({"user": asked}), "not_found").await;
        assert_eq!(sides(&mut ana, &mut bo).await, "outgoing/incoming");
        bo.toward("friend.decline", asker).await;
        assert_eq!(sides(&mut ana, &mut bo).await, "/");
        ana.toward("friend.request", asked).await;
        ana.toward("friend.remove", asked).await;
        assert_eq!(sides(&mut ana, &mut bo).await, "/");
        befriend(&mut ana, &mut bo).await;
        assert_eq!(sides(&mut ana, &mut bo).await, "friends/friends");
        assert_eq!(ana.inbox(1).await[0]["type"], "friend.accepted");
        bo.toward("friend.remove", asker).await;
        assert_eq!(sides(&mut ana, &mut bo).await, "/");
    }
}

#[tokio::test]
async fn crossing_requests_make_a_friendship_and_a_repeated_nonce_undoes_nothing() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    let earlier = [("user.block", "n1"), ("user.unblock", "n2"), ("friend.remove", "n3")];
    for (op, nonce) in earlier {
        ana.ok(op, json!({"user": "bo", "nonce": nonce})).await;
        bo.ok(op, json!({"user": "ana", "nonce": nonce})).await;
    }

    tokio::join!(ana.toward("friend.request", "bo"), bo.toward("friend.request", "ana"));
    for (op, nonce) in earlier {
        ana.ok(op, json!({"user": "bo", "nonce": nonce})).await;
        bo.ok(op, json!({"user": "ana", "nonce": nonce})).await;
    }

    assert_eq!(sides(&mut ana, &mut bo).await, "friends/friends");
}

#[tokio::test]
async fn the_two_sides_agree_after_any_race() {
    let stack = Stack::with(&[("limits.approaches_per_hour", "10000")]).await;
    let (a, b) = stack.two_nodes().await;
    let mut tabs = [a.user("ana").await, b.user("bo").await, b.user("ana").await, a.user("bo").await];
    let mut rng = StdRng::seed_from_u64(1);
    let ops = ["friend.request", "friend.request", "friend.accept", "friend.decline", "friend.remove"];
    let ops = [&ops[..], &["user.block", "user.unblock", "user.unblock", "user.unblock"]].concat();

    for _ in 0..25 {
        let race = tabs.iter_mut().zip(["bo", "ana"].repeat(2));
        join_all(race.map(|(tab, user)| tab.request(ops.choose(&mut rng).unwrap(), json!({"user": user})))).await;

        let [ana, bo, ..] = &mut tabs;
        let found = sides(ana, bo).await;
        assert!(["/", "friends/friends", "incoming/outgoing", "outgoing/incoming"].contains(&&*found), "{found}");
    }
}

#[tokio::test]
async fn the_two_sides_agree_after_a_crash_at_any_step() {
    let (before_deciding, before_following) = (["actor_name", "facts"], ["actor_name", "\"state\""]);
    let crash = async |trapped: [&str; 2], op: &str, expected: &str| {
        let stack = Stack::start().await;
        let ((mut a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
        let (mut doomed, mut ana, mut bo) = (a.user("ana").await, b.user("ana").await, b.user("bo").await);
        // This also teaches Redis the scripts, whose text would spring the trap.
        bo.toward("friend.request", "ana").await;

        link.trap(Hold::Request, &trapped);
        doomed.post(op, json!({"user": "bo"})).await;
        link.trap_sprung().await;
        a.kill();
        link.cut();

        eventually("the errand has been run", async || stack.redis.keys("*:errands").await.is_empty()).await;
        assert_eq!(sides(&mut ana, &mut bo).await, expected, "{op}");
    };
    tokio::join!(
        crash(before_deciding, "friend.accept", "incoming/outgoing"),
        crash(before_following, "friend.accept", "friends/friends"),
        crash(before_deciding, "user.block", "/"),
    );
}

#[tokio::test]
async fn the_two_sides_agree_if_redis_loses_the_lock_of_a_change() {
    let stack = Stack::start().await;
    let (node, link) = stack.node_behind_proxy().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    // This also teaches Redis the scripts, whose text would spring the trap.
    bo.toward("friend.request", "ana").await;
    link.trap(Hold::Request, &["actor_name", "facts"]);
    let lose_lock = async {
        link.trap_sprung().await;
        for jobs in stack.redis.keys("*:errands").await {
            stack.redis.run(&["DEL", &jobs]).await;
        }
        link.heal();
    };

    tokio::join!(ana.toward("friend.accept", "bo"), lose_lock);

    assert_eq!(sides(&mut ana, &mut bo).await, "friends/friends");
}

#[tokio::test]
async fn caps_hold_against_simultaneous_requests_and_a_request_runs_out() {
    let stack = Stack::with(&[("social.max_requests", "3"), ("social.max_friends", "2")]).await;
    let (a, b) = stack.two_nodes().await;
    // One has the lesser id of each pair, and one the greater.
    for star in ["a-star", "z-star"] {
        let (mut fans, mut idol) = (a.users(&format!("fan-of-{star}"), 8).await, b.user(star).await);
        let replies = join_all(fans.iter_mut().map(|fan| fan.request("friend.request", json!({"user": star})))).await;
        assert_eq!(replies.iter().filter(|reply| reply["error"]["code"] == "conflict").count(), 5);

        let incoming = idol.ok("friend.requests", json!({})).await["incoming"].take();
        let [first, second, third] = ids(&incoming)[..] else { panic!("{incoming}") };
        idol.toward("friend.accept", first).await;
        idol.toward("friend.accept", second).await;
        idol.refused("friend.accept", json!({"user": third}), "conflict").await;
        assert_eq!(side(&mut idol, third).await, ["incoming"]);
    }

    let hasty = stack.serve().set("social.request_ttl_ms", "200").ready().await;
    let (mut ana, mut bo) = (hasty.user("ana").await, hasty.user("bo").await);
    ana.toward("friend.request", "bo").await;
    eventually("the request runs out", async || sides(&mut ana, &mut bo).await == "/").await;
    bo.refused("friend.accept", json!({"user": "ana"}), "not_found").await;
}

#[tokio::test]
async fn the_backend_sets_the_graph_and_players_find_their_common_friends() {
    let stack = Stack::with(WITH_API).await;
    let (a, b) = stack.two_nodes().await;
    let mut ana = b.user("ana").await;
    for (user, friend) in [("ana", "cy"), ("di", "ana"), ("ana", "ed"), ("ana", "fay"), ("bo", "cy"), ("bo", "ed")] {
        a.api(&format!("PUT /users/{user}/friends/{friend}"), Value::Null).await.ok();
    }
    a.api("DELETE /users/fay/friends/ana", Value::Null).await.ok();

    assert_eq!(ids(&ana.friends().await), ["cy", "di", "ed"]);
    assert_eq!(ids(&a.api_get("/users/cy/friends").await["friends"]), ["ana", "bo"]);
    assert_eq!(ids(&ana.all_pages("friend.common", json!({"user": "bo"}), "friends").await), ["cy", "ed"]);
    for key in stack.redis.keys("*:friends:*").await {
        assert_eq!(stack.redis.query::<i64>(&["PTTL", &key]).await, -1, "{key} would expire");
    }
    b.user("bo").await.toward("user.block", "ana").await;
    assert_eq!(ana.toward("friend.common", "bo").await["friends"], json!([]));
    a.api("PUT /users/ana/friends/bo", Value::Null).await.refused(403, "forbidden");
}

#[tokio::test]
async fn a_guest_who_is_gone_leaves_their_friends_lists_and_nothing_behind() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut gone, mut staying) = (a.user("ana").await, b.guest("Gone").await, b.guest("Here").await);
    befriend(&mut ana, &mut gone).await;
    befriend(&mut ana, &mut staying).await;
    ana.watch_online_users(&[gone.id()]).await;
    gone.close().await;
    ana.expect_presence(gone.id(), false).await;

    // As a day would.
    for kind in ["user", "sessions"] {
        stack.redis.run(&["DEL", &stack.redis.keys(&format!("*:{kind}:{}", gone.id())).await[0]]).await;
    }
    for key in stack.redis.keys("*:errands").await {
        for errand in stack.redis.query::<Vec<String>>(&["ZRANGE", &key, "0", "-1"]).await {
            stack.redis.run(&["ZADD", &key, "0", &errand]).await;
        }
    }

    eventually("their keys go", async || stack.redis.keys(&format!("*{}*", gone.id())).await.is_empty()).await;
    assert_eq!(ids(&ana.friends().await), [staying.id()]);
}

/// Watches the client's friends afresh, and returns the first update of each, by id.
async fn watch_friends(client: &mut Client, count: usize) -> Value {
    client.ok("friend.watch", json!({})).await;
    client.take_unread(|_| true);
    let mut friends = std::collections::BTreeMap::new();
    while friends.len() < count {
        let friend = client.expect_event("friend.update").await["friend"].take();
        friends.entry(friend["id"].as_str().unwrap().to_owned()).or_insert(friend);
    }
    friends.into_values().collect()
}

#[tokio::test]
async fn watching_a_thousand_friends_takes_fewer_than_1200_commands() {
    let stack = Stack::with(&[("api.key", API_KEY), ("social.max_friends", "1000")]).await;
    let node = stack.node().await;
    // Some are online, some have been, and the rest never were.
    let (_online, mut gone) = (node.users("online", 20).await, node.users("gone", 20).await);
    let friends = (0..20).flat_map(|n| [format!("online{n}"), format!("gone{n}")]);
    let friends: Vec<_> = friends.chain((0..960).map(|n| format!("unknown{n}"))).collect();
    for some in friends.chunks(20) {
        join_all(some.iter().map(async |id| node.api(&format!("PUT /users/ana/friends/{id}"), Value::Null).await.ok()))
            .await;
    }
    join_all(gone.iter_mut().map(Client::close)).await;
    let mut ana = node.user("ana").await;
    ana.online_count_becomes(21).await;

    // The least of a few tries leaves out the node's background commands. The first must have no copies to write.
    let mut copies = 0;
    for key in stack.redis.keys("*:appearances").await {
        copies += stack.redis.query::<u64>(&["HLEN", &key]).await;
    }
    assert_eq!(copies, 1001);
    let mut least = u64::MAX;
    for _ in 0..3 {
        let before = stack.redis.statistic("total_commands_processed").await;
        let watched = watch_friends(&mut ana, 1000).await;
        let commands = stack.redis.statistic("total_commands_processed").await - before;
        println!("{commands} commands");
        least = least.min(commands);
        let count = |wanted: fn(&&Value) -> bool| watched.as_array().unwrap().iter().filter(wanted).count();
        assert_eq!((count(|friend| friend["online"] == true), count(|friend| friend["last_seen"].is_u64())), (20, 20));
    }
    assert!(least < 1200, "{least} commands");
}

#[tokio::test]
async fn a_new_watch_shows_what_the_friend_list_does_after_every_kind_of_change() {
    let stack = Stack::with(BRISK).await;
    let (a, mut b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    befriend(&mut ana, &mut bo).await;
    let mut both_show = async |field: &str, wanted: fn(&Value) -> bool| {
        eventually(&format!("the list has the new {field}"), async || wanted(&ana.friends().await[0][field])).await;
        assert_eq!(watch_friends(&mut ana, 1).await, ana.friends().await, "{field}");
    };

    bo.ok("status.set", json!({"status": "away", "text": "Tea"})).await;
    both_show("text", |text| text == "Tea").await;
    bo.ok("status.set", json!({"presence": "nobody"})).await;
    both_show("online", |online| online == false).await;
    bo.ok("status.set", json!({"presence": "friends"})).await;
    both_show("online", |online| online == true).await;
    bo.close().await;
    both_show("last_seen", Value::is_u64).await;
    let mut bo = b.user_with("bo", json!({"name": "Bob"})).await;
    both_show("name", |name| name == "Bob").await;
    bo.create_room(json!({})).await;
    both_show("room", Value::is_string).await;
    bo.sit_through_heartbeats(2).await;
    b.kill();
    both_show("last_seen", Value::is_u64).await;

    let copies = stack.redis.keys("*:appearances").await;
    assert!(!copies.is_empty());
    for key in copies {
        stack.redis.run(&["DEL", &key]).await;
    }
    let record = stack.redis.keys("*:user:bo").await.remove(0);
    stack.redis.run(&["PEXPIRE", &record, "3000"]).await;
    both_show("name", |name| name == "Bob").await;
    both_show("last_seen", Value::is_null).await;
}
