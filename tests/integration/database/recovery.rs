//! Redis loses data, and the database brings it back.

use futures::future::join_all;

use crate::support::*;

const STUDIO: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("http.trusted_proxies", "127.0.0.1"),
    ("boards.best.keep", "best"),
    ("boards.laps.order", "lowest"),
];
const REDIS_LOSSES: &str = r#"lobbyd_data_losses_total{store="redis"}"#;
/// It needs escaping in JSON, in Lua's JSON and in SQL.
const ODD_ID: &str = "o'd/d\"%é";
const MAX_EXACT: i64 = (1 << 53) - 1;

on_both_engines!(
    an_empty_redis_gets_everything_back,
    a_redis_that_is_a_little_behind_gets_everything_back,
    an_old_snapshot_gets_everything_back,
    an_erased_user_stays_erased_whatever_redis_loses,
    a_user_who_signed_up_again_keeps_their_new_data_and_not_their_old_words,
    the_first_start_copies_what_redis_has_while_an_older_node_serves,
    a_database_that_has_lost_batches_is_copied_to_again,
    a_database_that_was_tried_on_another_redis_gets_this_ones_data_too,
    a_redis_that_was_detached_is_newer_than_its_database,
    a_retry_after_a_loss_adds_nothing_twice,
);

/// All that the backend can read of what lasts.
async fn lasting_data(node: &Node, guest: &Client) -> Value {
    let mut data = json!({});
    for user in ["ana", "bo", "cy", "di", "troll", guest.id()] {
        let export = node.api_get(&format!("/users/{user}/export")).await;
        let lasting = ["name", "profile", "friends", "requests", "blocks", "mutes", "ban", "scores"];
        data[user] = lasting.into_iter().map(|field| (field, export[field].clone())).collect();
    }
    data["groups"] = node.api_get("/users/staff/export").await["groups"].take();
    for path in
        ["/boards/best/scores", "/boards/best/scores?guild=entries", "/boards/laps/scores", "/mod/bans", "/mod/mutes"]
    {
        data[path] = node.api_get(path).await;
    }
    data
}

/// What a snapshot has, and [`play_on`] undoes in part.
async fn begin_play(node: &Node) {
    let (mut ana, mut bo, mut cy) = (node.user("ana").await, node.user("bo").await, node.user("cy").await);
    befriend(&mut ana, &mut bo).await;
    befriend(&mut ana, &mut cy).await;
    bo.toward("user.block", "di").await;
    node.api("POST /mod/ban", json!({"user": "di"})).await.ok();
    node.api("PUT /users/staff/groups/old", json!({})).await.ok();
    node.score("best", "cy", 1000).await;
    node.score("best", "ana", 5).await;
    node.api("POST /boards/best/scores", json!({"user": "di", "score": 3, "guild": "entries"})).await.ok();
}

/// Gives a guest who owns something.
async fn play_on(node: &Node) -> Client {
    let (mut ana, mut bo) = (node.user_with("ana", json!({"name": "Ána"})).await, node.user("bo").await);
    let mut guest = node.guest("Gil").await;
    befriend(&mut guest, &mut bo).await;
    node.api("POST /mod/unban", json!({"user": "di"})).await.ok();
    ana.toward("friend.remove", "cy").await;
    ana.toward("friend.request", "di").await;
    ana.toward("user.block", ODD_ID).await;
    ana.ok("status.set", json!({"text": "it's \"100%\" \\ 🎲", "whispers": "friends"})).await;
    bo.toward("user.unblock", "di").await;
    node.api("POST /mod/ban", json!({"user": "troll", "reason": "cheats", "duration_ms": 86_400_000})).await.ok();
    node.api("POST /mod/mute", json!({"user": "bo", "channel": WORLD})).await.ok();
    node.api("DELETE /users/staff/groups/old", json!({})).await.ok();
    node.api("PUT /users/staff/groups/new", json!({})).await.ok();
    node.api("DELETE /boards/best/scores/cy", Value::Null).await.ok();
    for (user, score) in [("bo", 7), ("ana", 7), (guest.id(), -MAX_EXACT), (ODD_ID, MAX_EXACT)] {
        node.score("best", user, score).await;
        node.score("laps", user, score).await;
    }
    node.api("POST /boards/best/scores", json!({"user": "bo", "score": 1, "guild": "entries"})).await.ok();
    guest
}

async fn hello_from(node: &Node, address: &str, credentials: Value) -> Value {
    Client::connect(node.address, &[("X-Forwarded-For", address)]).await.request("hello", credentials).await
}

async fn everything_comes_back(engine: Engine, loss: Loss) {
    let mut stack = Stack::with_database(engine, STUDIO).await;
    let (a, b) = stack.two_nodes().await;
    begin_play(&a).await;
    let (revoked, revoked_token) = (a.user("leaver").await, token("leaver"));
    stack.take_snapshot().await;
    let guest = play_on(&b).await;
    a.api("POST /users/leaver/revoke", json!({})).await.ok();
    let pest = hello_from(&a, "203.0.113.9", json!({"guest": "Pest"})).await;
    a.api("POST /mod/ban", json!({"user": pest["ok"]["user"]["id"], "address": true})).await.ok();
    let mut top = TopList::watch(a.user("cy").await, json!({"board": "best"})).await;
    let mut muted = a.user("bo").await;
    let before = lasting_data(&a, &guest).await;

    stack.lose(loss).await;

    eventually("the board can be read", async || {
        let page = b.api("GET /boards/best/scores", Value::Null).await;
        assert!(page.status == 503 || page.body == before["/boards/best/scores"], "{}", page.body);
        page.status == 200
    })
    .await;
    stack.is_recorded().await;
    tokio::join!(a.becomes_ready(), b.becomes_ready());
    assert_eq!(lasting_data(&b, &guest).await, before);
    assert_eq!(a.resume(&guest).await.welcome["user"], guest.welcome["user"]);
    for (address, credentials, reason) in [
        ("203.0.113.1", json!({"token": token("troll")}), "banned"),
        ("203.0.113.1", json!({"token": revoked_token}), "revoked"),
        ("203.0.113.9", json!({"guest": "Pest again"}), "address_banned"),
    ] {
        assert_eq!(hello_from(&b, address, credentials).await["error"]["reason"], reason);
    }
    let old_session = json!({"session": revoked.welcome["session"]});
    assert_eq!(hello_from(&b, "203.0.113.1", old_session).await["error"]["code"], "unauthorized");
    muted.refused("chat.send", json!({"channel": WORLD, "text": "hi"}), "forbidden").await;
    assert_eq!(top.comes_to_equal_a_fresh_top().await.len(), 5);
    assert!(a.metric(REDIS_LOSSES).await + b.metric(REDIS_LOSSES).await > 0.0);
    assert!((a.process.stderr() + &b.process.stderr()).contains("Redis has lost data"));
}

async fn an_empty_redis_gets_everything_back(engine: Engine) {
    everything_comes_back(engine, Loss::Everything).await;
}

async fn a_redis_that_is_a_little_behind_gets_everything_back(engine: Engine) {
    everything_comes_back(engine, Loss::Recent).await;
}

async fn an_old_snapshot_gets_everything_back(engine: Engine) {
    everything_comes_back(engine, Loss::Old).await;
}

/// Ana has a friend, a score and a message, which all have the word "secret".
async fn leave_traces(node: &Node) {
    let (mut ana, mut bo) = (node.user_with("ana", json!({"name": "secret"})).await, node.user("bo").await);
    befriend(&mut ana, &mut bo).await;
    ana.ok("status.set", json!({"text": "secret"})).await;
    ana.send(WORLD, "secret").await;
    node.score("best", "ana", 7).await;
}

async fn history_loses_the_secret(node: &Node) {
    eventually("the message is erased", async || {
        let history = node.api(&format!("GET /channels/{WORLD}/messages"), Value::Null).await;
        history.status == 200 && !history.body.to_string().contains("secret")
    })
    .await;
}

async fn an_erased_user_stays_erased_whatever_redis_loses(engine: Engine) {
    let mut stack = Stack::with_database(engine, STUDIO).await;
    let node = stack.node().await;
    leave_traces(&node).await;
    stack.take_snapshot().await;

    node.api("DELETE /users/ana", Value::Null).await.ok();

    // Without waiting: the answer means that the database has the erasure.
    assert!(!stack.database().dump().await.contains("secret"));
    for loss in [Loss::Recent, Loss::Old, Loss::Everything] {
        stack.lose(loss).await;
        stack.is_recorded().await;
        node.becomes_ready().await;
        history_loses_the_secret(&node).await;
        let export = node.api_get("/users/ana/export").await;
        assert!(!export.to_string().contains("secret"), "after {loss:?}: {export}");
        assert_eq!((node.top("best").await.len(), node.user("bo").await.friends().await), (0, json!([])));
        assert!(!stack.database().dump().await.contains("secret"));
    }
}

async fn a_user_who_signed_up_again_keeps_their_new_data_and_not_their_old_words(engine: Engine) {
    let mut stack = Stack::with_database(engine, STUDIO).await;
    let node = stack.node().await;
    leave_traces(&node).await;
    stack.take_snapshot().await;
    node.api("DELETE /users/ana", Value::Null).await.ok();
    node.user_with("ana", json!({"iat": unix_seconds()})).await.toward("user.block", "bo").await;
    node.score("best", "ana", 2).await;

    stack.lose(Loss::Old).await;

    history_loses_the_secret(&node).await;
    stack.is_recorded().await;
    assert_eq!(node.top("best").await, ["1 ana 2"]);
    assert_eq!(node.api_get("/users/ana/export").await["blocks"], json!(["bo"]));
}

async fn the_first_start_copies_what_redis_has_while_an_older_node_serves(engine: Engine) {
    let mut stack = Stack::with_database(engine, STUDIO).await;
    let older = stack.serve().unset("database.url").set("boards.retired.keep", "best").ready().await;
    begin_play(&older).await;
    older.score("retired", "ana", 1).await;
    // More than one call lists, and than one batch takes.
    for group in (0..700).collect::<Vec<_>>().chunks(50) {
        join_all(group.iter().map(async |n| older.score("laps", &format!("p{n}"), 100 + n).await)).await;
    }

    let node = stack.node().await;
    let guest = play_on(&older).await;
    stack.database().comes_to_have(1, "scores WHERE board = 'retired' AND name = 'Ána'").await;
    let before = lasting_data(&older, &guest).await;
    stack.lose(Loss::Everything).await;
    stack.is_recorded().await;

    assert_eq!(lasting_data(&node, &guest).await, before);
    assert_eq!(older.api_get("/boards/laps/count").await["count"], 704);
    assert_eq!(older.status("/readyz").await, 200);
}

async fn a_database_that_has_lost_batches_is_copied_to_again(engine: Engine) {
    let stack = Stack::with_database(engine, STUDIO).await;
    let (node, database) = (stack.node().await, stack.database());
    node.score("best", "ana", 7).await;
    stack.is_recorded().await;

    database.run("UPDATE scores SET user_id = 'ghost'; UPDATE partitions SET version = 1 WHERE tag = 'l:best'").await;

    database.comes_to_have(0, "scores WHERE user_id = 'ghost'").await;
    database.comes_to_have(1, "scores WHERE user_id = 'ana' AND score = 7").await;
    assert_eq!(node.top("best").await, ["1 ana 7"]);
    assert_eq!(node.metric(r#"lobbyd_data_losses_total{store="database"}"#).await, 1.0);
    assert_eq!(node.metric(REDIS_LOSSES).await, 0.0);
}

async fn a_database_that_was_tried_on_another_redis_gets_this_ones_data_too(engine: Engine) {
    let (trial, live) = tokio::join!(Stack::with_database(engine, STUDIO), Stack::without_database(STUDIO));
    let mut node = trial.node().await;
    trial.is_recorded().await;
    node.terminate().await;
    live.node().await.score("best", "ana", 7).await;

    let node = live.serve().set("database.url", &trial.database().url()).ready().await;

    trial.database().comes_to_have(1, "scores").await;
    assert_eq!(node.top("best").await, ["1 ana 7"]);
}

async fn a_retry_after_a_loss_adds_nothing_twice(engine: Engine) {
    const SUMS: &[(&str, &str)] = &[("api.key", API_KEY), ("boards.wins.keep", "sum"), ("cards.coins.max", "1000")];
    let mut stack = Stack::with_database(engine, SUMS).await;
    let node = stack.node().await;
    let reward = async || {
        node.api("POST /boards/wins/scores", json!({"user": "ana", "score": 1, "nonce": "match-1"})).await.ok();
        node.api_once("match-1", "POST /users/ana/card", &json!({"add": {"coins": 50}})).await.ok()
    };
    let first = reward().await;

    stack.lose(Loss::Everything).await;
    stack.is_recorded().await;

    assert_eq!(reward().await, first);
    assert_eq!(node.api_get("/users/ana/card").await, first);
    assert_eq!(node.top("wins").await, ["1 ana 1"]);
}

async fn a_redis_that_was_detached_is_newer_than_its_database(engine: Engine) {
    let stack = Stack::with_database(engine, STUDIO).await;
    let mut node = stack.node().await;
    node.score("best", "ana", 7).await;
    node.terminate().await;
    stack.command(&["detach"]).output().await;
    stack.serve().unset("database.url").ready().await.score("best", "ana", 8).await;

    let node = stack.node().await;

    assert_eq!(node.top("best").await, ["1 ana 8"]);
    stack.database().comes_to_have(1, "scores WHERE score = 8").await;
}

#[tokio::test]
async fn a_user_who_signed_up_again_long_ago_is_not_erased_again() {
    const LONG_AGO: &str = "INSERT INTO erasures VALUES ('ana', 1000, 99999999999999); \
                            UPDATE users SET seen_at = 2000 WHERE user_id = 'ana'";
    let mut stack = Stack::with_database(Engine::Sqlite, STUDIO).await;
    let mut node = stack.node().await;
    leave_traces(&node).await;
    node.terminate().await;
    stack.redis.save().await;
    stack.database().run(LONG_AGO).await;
    stack.database().run("UPDATE partitions SET version = version + 1, journal_from = version + 1").await;
    stack.redis.crash();
    stack.redis.start_again().await;

    let node = stack.node().await;

    history_loses_the_secret(&node).await;
    eventually("the job has ended", async || {
        let jobs = stack.redis.keys("*:errands").await;
        let members =
            join_all(jobs.iter().map(async |key| stack.redis.query::<Vec<String>>(&["ZRANGE", key, "0", "-1"]).await));
        !members.await.concat().concat().contains("erase_again")
    })
    .await;
    assert_eq!(node.top("best").await, ["1 ana 7"]);
}

#[tokio::test]
async fn a_banned_address_stays_out_in_the_moment_after_a_loss() {
    let mut stack = Stack::with_database(Engine::Sqlite, STUDIO).await;
    let node = stack.node().await;
    let pest = hello_from(&node, "203.0.113.9", json!({"guest": "Pest"})).await;
    node.api("POST /mod/ban", json!({"user": pest["ok"]["user"]["id"], "address": true})).await.ok();

    stack.lose(Loss::Everything).await;

    eventually("the ban is back", async || {
        let error = hello_from(&node, "203.0.113.9", json!({"guest": "Pest again"})).await["error"].take();
        assert!(error["code"] == "unavailable" || error["reason"] == "address_banned", "{error}");
        error["code"] != "unavailable"
    })
    .await;
}

#[tokio::test]
async fn where_both_have_lost_data_the_one_that_has_lost_less_counts() {
    let mut stack = Stack::with_database(Engine::Sqlite, STUDIO).await;
    let node = stack.node().await;
    node.score("best", "ana", 7).await;
    stack.take_snapshot().await;
    node.score("best", "bo", 8).await;
    stack.is_recorded().await;
    drop(node);
    stack.redis.crash();
    stack.redis.start_again().await;
    // As a node would have, before the database failed too.
    stack.redis.run(&["HSET", "lobbyd:{l:best}:sql", "status", "loading"]).await;
    let older = "DELETE FROM scores; DELETE FROM journal; UPDATE partitions SET version = 1 WHERE tag = 'l:best'";
    stack.database().run(older).await;

    let node = stack.node().await;

    stack.database().comes_to_have(1, "scores WHERE user_id = 'ana'").await;
    assert_eq!(node.top("best").await, ["1 ana 7"]);
}

#[tokio::test]
async fn a_list_that_is_longer_than_lua_can_pass_at_once_is_loaded() {
    const BLOCKS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4500) \
                          INSERT INTO relations SELECT 'ana', 'block', 'p' || i, i FROM n";
    let mut stack = Stack::with_database(Engine::Sqlite, STUDIO).await;
    let node = stack.node().await;
    stack.is_recorded().await;
    stack.database().run(BLOCKS).await;

    stack.lose(Loss::Everything).await;

    stack.is_recorded().await;
    assert_eq!(node.api_get("/users/ana/export").await["blocks"].as_array().unwrap().len(), 4500);
}

#[tokio::test]
async fn a_stale_replica_catches_up_before_it_takes_writes_of_its_own() {
    let mut stack = Stack::of(Setup::replicated(Topology::Sentinel), Some(Engine::Postgres), STUDIO).await;
    let node = stack.node().await;
    node.score("best", "ana", 1).await;
    stack.is_recorded().await;
    stack.redis.becomes_whole().await;
    let pair = stack.redis.pairs().await[0];
    stack.redis.servers[pair.replica].suspend_replication().await;
    node.score("best", "bo", 2).await;
    node.api("POST /mod/ban", json!({"user": "troll"})).await.ok();
    stack.is_recorded().await;

    stack.redis.servers[pair.primary].crash();

    let post = async || node.api("POST /boards/best/scores", json!({"user": "cy", "score": 3})).await.status == 200;
    eventually("the replica takes a score", post).await;
    assert_eq!(node.top("best").await, ["1 cy 3", "2 bo 2", "3 ana 1"]);
    stack.is_recorded().await;
    assert_eq!(hello_from(&node, "203.0.113.1", json!({"token": token("troll")})).await["error"]["reason"], "banned");
    assert_eq!(stack.database().count("scores").await, 3);
}

#[tokio::test]
async fn a_load_begins_again_if_redis_is_emptied_during_it() {
    let mut stack = Stack::with_database(Engine::Postgres, STUDIO).await;
    let (node, proxy) = stack.node_behind_proxy().await;
    begin_play(&node).await;
    stack.is_recorded().await;
    // The users have been loaded by the time that this page is sent.
    proxy.trap(Hold::Request, &["board_periods", "was_empty"]);
    stack.lose(Loss::Everything).await;
    proxy.trap_sprung().await;

    stack.redis.run(&["FLUSHALL"]).await;
    proxy.heal();

    stack.is_recorded().await;
    node.becomes_ready().await;
    assert_eq!(node.api_get("/users/ana/export").await["friends"], json!(["bo", "cy"]));
    node.api("POST /mod/unban", json!({"user": "di"})).await.ok();
    node.top_becomes("best", &["1 cy 1000", "2 ana 5", "3 di 3"]).await;
}

#[tokio::test]
async fn a_connected_player_stays_online_through_a_load_that_outlasts_their_lease() {
    let mut stack = Stack::with_database(Engine::Postgres, BRISK).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    stack.take_snapshot().await;
    let online = stack.redis.keys("*}:online").await.remove(0);
    ana.ok("status.set", json!({"status": "away"})).await;
    stack.is_recorded().await;

    // A load begins by writing to the database.
    let _lock = stack.database().lock().await;
    stack.redis.crash();
    stack.redis.start_again().await;
    let (pulse, long_after_ms) = (online.replace(":online", ":pulse"), (unix_seconds() + 6) * 1000);
    eventually("a sweep has run long after Redis returned", async || {
        stack.redis.query::<Option<u64>>(&["HGET", &pulse, "last"]).await > Some(long_after_ms)
    })
    .await;

    assert_eq!(stack.redis.query::<Vec<String>>(&["ZRANGE", &online, "0", "-1"]).await, ["ana"]);
}
