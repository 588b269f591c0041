//! Settings that change while nodes run.

use futures::future::join_all;
use tempfile::NamedTempFile;

use crate::support::*;

const SETTINGS: &[(&str, &str)] = &[("api.key", API_KEY), ("parties.enabled", "true")];
const SHOP: &str = "
[items]
gold = {}
potion = {}
[shop]
potion = { cost = { gold = 30 }, reward = { potion = 1 } }
";

on_both_engines!(changes_are_checked_kept_in_order_and_rolled_back);

fn file(toml: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, toml).unwrap();
    file
}

fn with_file(launch: Launch, file: &NamedTempFile) -> Launch {
    launch.config(file.path())
}

async fn put(node: &Node, entry: &str, body: Value) -> Value {
    node.api(&format!("PUT /settings/{entry}"), body).await.ok()["version"].take()
}

/// Waits by a metric, since a read of the settings would itself bring the node up to date.
async fn comes_to(node: &Node, version: Value) {
    let version = version.as_f64().unwrap();
    eventually("the change to arrive", async || node.metric("lobbyd_settings_version").await == version).await;
}

async fn fields(node: &Node, path: &str, list: &str, names: &[&str]) -> Value {
    let page = node.api_get(path).await;
    let row = |row: &Value| Value::from_iter(names.iter().map(|name| row[*name].clone()));
    page[list].as_array().unwrap().iter().map(row).collect()
}

async fn sources(node: &Node) -> Value {
    fields(node, "/settings", "settings", &["table", "name", "source"]).await
}

async fn changes_are_checked_kept_in_order_and_rolled_back(engine: Engine) {
    let (stack, shop) = (Stack::with_database(engine, SETTINGS).await, file(SHOP));
    let (one, two) = tokio::join!(with_file(stack.serve(), &shop).ready(), with_file(stack.serve(), &shop).ready());
    let from_file = sources(&one).await;
    assert_eq!(from_file, json!([["items", "gold", "file"], ["items", "potion", "file"], ["shop", "potion", "file"]]));

    for (route, body, named) in [
        ("PUT /settings/queues/duel", json!({"teams": {"a": 1, "b": 1}, "acept_ms": 5}), "queues.duel.acept_ms"),
        ("PUT /settings/queues/duel", json!({"teams": {"a": 1}}), "queues.duel.teams"),
        ("PUT /settings/queues/duel", json!({"teams": {"a": 1, "b": 1}, "rating": "elo"}), "[ratings.elo]"),
        ("PUT /settings/queues/du.el", json!({"teams": {"a": 1, "b": 1}}), "du.el"),
        ("PUT /settings/items/gem", json!({"max": 0.5}), "items.gem.max"),
        ("PUT /settings/quests/win", json!({"event": "win", "reward": {"gem": 1}}), "[items.gem]"),
        ("PUT /settings/buckets/duel", json!({"name": "other"}), "buckets.name"),
        ("POST /settings/items/gold/disable", Value::Null, "shop.potion.cost"),
        ("POST /settings/rollback", json!({"version": 1}), "version"),
        ("PUT /settings/redis/url", json!({}), "table"),
    ] {
        let message = one.api(route, body).await.refused(400, "bad_request");
        assert!(message.contains(named), "{route}: {message}");
    }
    let message = one.api("DELETE /settings/shop/potion", Value::Null).await.refused(404, "not_found");
    assert!(message.contains("disable"), "{message}");
    assert_eq!(sources(&two).await, from_file);

    let sale = json!({"cost": {"gem": 1}, "reward": {"potion": 1}});
    assert_eq!(put(&one, "items/gem", json!({})).await, 1);
    assert_eq!([put(&two, "shop/potion", sale.clone()).await, put(&one, "shop/potion", sale.clone()).await], [2, 2]);
    assert_eq!(one.api_get("/settings/shop/potion").await, sale);
    one.api("DELETE /settings/items/gem", Value::Null).await.refused(400, "bad_request");
    one.api("POST /settings/items/gold/disable", Value::Null).await.ok();
    two.api("GET /settings/items/gold", Value::Null).await.refused(404, "not_found");
    let changed = json!([
        ["items", "gem", "live"],
        ["items", "gold", "disabled"],
        ["items", "potion", "file"],
        ["shop", "potion", "live"]
    ]);
    assert_eq!(sources(&two).await, changed);
    let history = fields(&two, "/settings/history?table=shop", "changes", &["version", "previous", "value"]).await;
    assert_eq!(history, json!([[2, {"cost": {"gold": 30}, "reward": {"potion": 1}}, sale]]));

    // Alone, the file's offer would ask for an item that is off.
    let of_shop = json!({"version": 0, "table": "shop"});
    one.api("POST /settings/rollback", of_shop).await.refused(400, "bad_request");
    for _ in 0..2 {
        let rolled_back = one.api_once("undo", "POST /settings/rollback", &json!({"version": 0})).await.ok();
        assert_eq!(rolled_back, json!({"version": 6}));
    }
    assert_eq!(sources(&two).await, from_file);
    assert_eq!(two.api("POST /settings/rollback", json!({"version": 3})).await.ok(), json!({"version": 9}));
    assert_eq!(sources(&one).await, changed);
    let last = fields(&one, "/settings/history?limit=1", "changes", &["name", "action", "rollback_to"]).await;
    assert_eq!(last, json!([["potion", "set", 3]]));

    let nodes = [&one, &two];
    let racing = (0..6).map(async |n: usize| put(nodes[n % 2], &format!("items/i{n}"), json!({})).await);
    let mut versions = Vec::from_iter(join_all(racing).await.iter().map(|version| version.as_u64().unwrap()));
    versions.sort();
    assert_eq!(versions, [10, 11, 12, 13, 14, 15]);
    let first = one.api_get("/settings?table=items&limit=8").await;
    let rest = format!("/settings?table=items&cursor={}", first["next"].as_str().unwrap());
    assert_eq!(fields(&two, &rest, "settings", &["name"]).await, json!([["potion"]]));

    stack.database().run("UPDATE setting_changes SET version = 10020 WHERE version = 15").await;
    assert_eq!(put(&one, "items/late", json!({})).await, 10_021);
    assert_eq!(stack.database().count("setting_changes").await, 10, "replaced changes beyond the history's reach go");
    one.api("POST /settings/rollback", json!({"version": 20})).await.refused(400, "bad_request");
    assert_eq!(two.api_get("/settings/shop/potion").await, sale);
}

#[tokio::test]
async fn a_queue_is_added_changed_and_removed_under_waiting_players() {
    let stack = Stack::with_database(Engine::Sqlite, SETTINGS).await;
    let (one, two) = stack.two_nodes().await;
    let (mut ana, mut bo) = (one.user("ana").await, two.user("bo").await);
    ana.refused("queue.join", json!({"queue": "fight"}), "not_found").await;

    comes_to(&two, put(&one, "queues/fight", json!({"teams": {"red": 2, "blue": 2}})).await).await;
    ana.queue("fight").await;
    bo.queue("fight").await;
    put(&two, "queues/fight", json!({"teams": {"red": 1, "blue": 1}})).await;
    let rooms = [ana.expect_match().await, bo.expect_match().await];
    assert_eq!((&rooms[0]["id"], &rooms[0]["capacity"]), (&rooms[1]["id"], &json!(2)));

    let mut cy = two.user("cy").await;
    cy.queue("fight").await;
    one.api("DELETE /settings/queues/fight", Value::Null).await.ok();
    cy.expect_dequeued("closed").await;
    assert_eq!(ana.room().await["id"], rooms[0]["id"]);

    let with_servers = json!({"teams": {"all": 2}, "servers": "arena"});
    comes_to(&one, put(&two, "queues/fight", with_servers).await).await;
    one.api("PUT /servers/s1", json!({"pool": "arena", "address": "192.0.2.1:7777"})).await.ok();
    let mut di = one.user("di").await;
    cy.queue("fight").await;
    di.queue("fight").await;
    assert_eq!(di.expect_event("room.ticket").await["address"], "192.0.2.1:7777");
}

#[tokio::test]
async fn bucket_rules_words_and_the_first_item_reach_players_on_another_node() {
    let stack = Stack::with_database(Engine::Sqlite, SETTINGS).await;
    let (one, two) = stack.two_nodes().await;
    let (mut ana, mut guest) = (two.user("ana").await, two.guest("Gil").await);
    ana.lead(&mut [&mut guest]).await;
    ana.refused("item.list", json!({}), "not_found").await;

    put(&one, "buckets/ranked:*", json!({"max_capacity": 4, "enter": {"guests": false}})).await;
    put(&one, "words/scams", json!({"deny": ["gold"], "allow": "gold rush"})).await;
    put(&one, "items/gem", json!({})).await;
    put(&one, "shop/gift", json!({"cost": {}, "reward": {"gem": 2}})).await;
    put(&one, "draws/chest", json!({"cost": {"gem": 1}, "prizes": [{"weight": 0.5, "reward": {"gem": 10}}]})).await;
    put(&one, "checkins/daily", json!({"rewards": [{"gem": 100}]})).await;
    comes_to(&two, put(&one, "quests/social", json!({"event": "friend", "reward": {"gem": 1000}})).await).await;

    ana.expect_event("quest.update").await;
    ana.ok("shop.buy", json!({"offer": "gift"})).await;
    ana.ok("draw.pull", json!({"draw": "chest"})).await;
    ana.ok("checkin.claim", json!({"checkin": "daily"})).await;
    let _bo = one.user("bo").await;
    two.api("PUT /users/ana/friends/bo", Value::Null).await.ok();
    eventually("the friend to count", async || ana.ok("quest.list", json!({})).await["quests"][0]["progress"] == 1)
        .await;
    ana.ok("quest.claim", json!({"quest": "social"})).await;
    ana.expect("the items", |frame| frame["ev"] == "item.update" && frame["items"]["gem"] == 1111).await;

    let room = |bucket: &str, capacity: u64| json!({"bucket": bucket, "name": "gold rush gold", "capacity": capacity});
    ana.refused("room.create", room("ranked:eu", 5), "forbidden").await;
    eventually("the party's guest to be barred", async || {
        let reply = ana.request("room.create", room("ranked:eu", 4)).await;
        if reply["ok"].is_object() {
            ana.leave_room().await;
            guest.request("room.leave", json!({})).await;
        }
        reply["error"]["reason"] == "user_barred"
    })
    .await;
    let mut cy = two.user("cy").await;
    eventually("the word to be masked, in a bucket without a rule", async || {
        let name = cy.ok("room.create", room("casual", 8)).await["room"]["name"].take();
        cy.leave_room().await;
        name == "gold rush ****"
    })
    .await;
}

#[tokio::test]
async fn a_node_that_cannot_reach_the_database_has_the_live_settings_and_not_its_files() {
    let (stack, duel) = (Stack::with_database(Engine::Postgres, SETTINGS).await, file("[queues.duel]\nteams.all = 2"));
    let (proxy, url) = stack.database().proxy().await;
    let behind_proxy = || with_file(stack.serve(), &duel).set("database.url", &url).ready();
    let first = behind_proxy().await;
    put(&first, "queues/duel", json!({"teams": {"all": 4}})).await;
    put(&first, "words/own", json!({"deny": ["ana"]})).await;
    proxy.refuse();
    let cut_off = behind_proxy().await;
    let mut ana = cut_off.user("ana").await;
    assert_eq!(ana.welcome["user"]["name"], "***");
    assert_eq!(ana.ok("queue.list", json!({})).await["queues"][0]["teams"], json!({"all": 4}));

    cut_off.api("PUT /settings/queues/duel", json!({"teams": {"all": 6}})).await.refused(503, "unavailable");
    let connected = with_file(stack.serve(), &duel).ready().await;
    comes_to(&cut_off, put(&connected, "queues/duel", json!({"teams": {"all": 5}})).await).await;
    assert_eq!(cut_off.api_get("/settings/queues/duel").await, json!({"teams": {"all": 5}}));
}

#[tokio::test]
async fn files_that_differ_and_changes_that_no_longer_fit_are_reported() {
    let stack = Stack::with_database(Engine::Sqlite, SETTINGS).await;
    let (old, new) = (file(SHOP), file("[items.potion]\n[parties]\nmax_size = 4\n[limits]\nreports_per_hour = 1"));
    let one = with_file(stack.serve(), &old).ready().await;
    put(&one, "quests/rich", json!({"event": "win", "reward": {"gold": 1}})).await;
    put(&one, "quests/healed", json!({"event": "win", "reward": {"potion": 1}})).await;

    let mut check = with_file(stack.command(&["check"]), &new).spawn();
    assert_eq!(check.exited().await.code(), Some(1));
    assert!(check.stdout().contains("the live change to quests.rich does not fit"), "{}", check.stdout());

    let mut two = with_file(stack.serve(), &new).ready().await;
    let quests = fields(&two, "/settings?table=quests", "settings", &["name", "source", "refused"]).await;
    let cause = "quests.rich.reward: the settings have no [items.gold]";
    assert_eq!(quests, json!([["healed", "live", null], ["rich", "disabled", cause]]));
    assert_eq!([one.metric("lobbyd_settings_refused").await, two.metric("lobbyd_settings_refused").await], [0.0, 1.0]);
    eventually("the difference to show", async || one.metric("lobbyd_settings_disagreements").await == 3.0).await;
    assert_eq!(one.api_get("/nodes").await["disagreements"], json!(["items", "parties", "shop"]));

    let again = json!({"event": "win", "reward": {"gold": 1}});
    two.api("PUT /settings/quests/rich", again).await.refused(400, "bad_request");
    put(&two, "items/gold", json!({})).await;
    assert_eq!(two.metric("lobbyd_settings_refused").await, 0.0);
    two.kill();
    eventually("the difference to end", async || one.api_get("/nodes").await["disagreements"] == json!([])).await;
}

#[tokio::test]
async fn without_a_database_the_files_entries_are_listed_and_a_change_names_the_setting() {
    let stack = Stack::without_database(SETTINGS).await;
    let node = with_file(stack.serve(), &file("[words.own]\ndeny = ['darn']")).ready().await;

    assert_eq!(sources(&node).await, json!([["words", "own", "file"]]));
    let room = json!({"bucket": "casual", "name": "darn it", "capacity": 2});
    assert_eq!(node.user("ana").await.ok("room.create", room).await["room"]["name"], "**** it");
    let message = node.api("PUT /settings/items/gem", json!({})).await.refused(404, "not_found");
    assert!(message.contains("database.url"), "{message}");
}
