//! `lobbyd dev`, `lobbyd token` and `lobbyd schema`.

use tempfile::TempDir;

use crate::support::*;

/// `lobbyd dev` in a folder of its own, finding the tests' Redis on its PATH.
fn dev(home: &TempDir) -> Launch {
    let program = Redis::program();
    let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    Launch::new(&["dev", "--listen", "127.0.0.1:0"]).in_dir(home.path()).env("PATH", &path).set("http.drain_ms", "100")
}

async fn start_dev(home: &TempDir) -> Node {
    announced(dev(home)).await
}

async fn announced(dev: Launch) -> Node {
    let mut process = dev.spawn();
    let url_in = |line: &str| line.split_once("http://")?.1.split([' ', '/']).next()?.parse().ok();
    let node = Node::at(process.expect_line("dev prints its URL", url_in).await, process);
    assert_eq!(node.status("/readyz").await, 200, "the URL came before it worked");
    node
}

#[tokio::test]
async fn dev_needs_no_settings_and_keeps_its_data_and_secrets_between_runs() {
    let home = TempDir::new().unwrap();
    let mut first = start_dev(&home).await;
    first.process.expect_line("dev names its secrets", |line| line.contains("secrets.toml").then_some(())).await;
    assert_eq!(first.status("/").await, 200);
    let mut guest = first.guest("Bo").await;
    guest.send(WORLD, "remember me").await;
    let token = Launch::new(&["token", "--user", "ana"]).in_dir(home.path()).output().await;
    assert!(first.terminate().await.success());
    assert!(!first.process.stderr().split_once("stopped").unwrap().1.contains("WARN"));

    let second = start_dev(&home).await;

    let mut ana = second.hello(json!({"token": token.trim()})).await;
    assert_eq!(texts(&ana.whole_history(WORLD, 50).await), ["remember me"]);
    assert_eq!(second.resume(&guest).await.id(), guest.id());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_redis_of_dev_dies_with_it() {
    let home = TempDir::new().unwrap();
    let mut node = start_dev(&home).await;
    // Redis works in its data folder, which nothing outside this test uses.
    let folder = home.path().canonicalize().unwrap().join(".lobbyd");
    let redis_is_running = || {
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes.any(|process| process.path().join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(&folder)))
    };
    assert!(redis_is_running());

    node.kill();

    eventually("Redis exits", async || !redis_is_running()).await;
    start_dev(&home).await.guest("Ana").await.send(WORLD, "running again").await;
}

#[tokio::test]
async fn dev_says_how_to_install_a_missing_redis() {
    let home = TempDir::new().unwrap();

    let complaint = dev(&home).env("PATH", home.path().to_str().unwrap()).failure().await;

    assert!(complaint.contains("redis-server") && complaint.contains("install"), "{complaint}");
}

#[tokio::test]
async fn token_signs_the_given_claims_with_the_configured_secret() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let command = Launch::new(&["token", "--user", "u1", "--name", "Ana", "--claim", r#"groups=["owls"]"#]);

    let token = command.set("auth.jwt_secret", SECRET).output().await;

    let mut ana = node.hello(json!({"token": token.trim()})).await;
    assert_eq!(ana.welcome["user"], json!({"id": "u1", "name": "Ana"}));
    ana.join("group:owls").await;
}

#[tokio::test]
async fn bots_make_rooms_join_them_and_answer_a_visitor() {
    let home = TempDir::new().unwrap();
    let node = announced(dev(&home).args(&["--bots", "20"])).await;
    let mut visitor = node.guest("Vi").await;
    visitor.online_count_becomes(21).await;

    visitor.toward("friend.request", "bot:0").await;
    let channel = visitor.dm("bot:1").await;
    visitor.send(&channel, "hello?").await;

    assert_eq!(visitor.inbox(1).await[0]["from"], json!({"id": "bot:0", "name": "Ember (bot)"}));
    assert_eq!(visitor.expect_unread(1).await["last"]["from"]["id"], "bot:1");
    eventually("bots have joined a bot's room", async || {
        let rooms = visitor.ok("lobby.list", json!({"bucket": "casual"})).await["rooms"].take();
        rooms.as_array().unwrap().iter().any(|room| room["players"] != 1)
    })
    .await;
    assert!(dev(&home).args(&["--bots", "501"]).failure().await.contains("--bots"));
}

#[tokio::test]
async fn a_bot_starts_a_relayed_match_takes_a_coin_and_reports_the_result() {
    let home = TempDir::new().unwrap();
    let node = announced(dev(&home).args(&["--bots", "1"])).await;
    let mut visitor = node.guest("Vi").await;
    visitor.online_count_becomes(2).await;
    let room =
        json!({"bucket": "mine", "name": "Mine", "capacity": 2, "late_join": true, "meta": {"game": "coin-rush"}});
    visitor.ok("room.create", room.clone()).await;
    visitor.toward("room.invite", "bot:0").await;
    visitor.expect("the bot", |frame: &Value| frame["room"]["members"][1]["id"] == "bot:0").await;
    visitor.toward("room.transfer", "bot:0").await;
    visitor.ok("room.set_member", json!({"ready": true})).await;

    let round = visitor.expect_event("shared.update").await["values"].take();
    let at = visitor.expect_event("relay.message").await["data"].take();
    // Without the countdown, and with every coin at its feet.
    let mut values = json!({"ends": round["ends"].as_u64().unwrap() - 3000});
    (0..5).for_each(|coin| values[format!("coin:{coin}")] = at.clone());
    visitor.ok("shared.set", json!({"values": values})).await;
    visitor.expect("a coin taken", |frame: &Value| frame["values"]["score:bot:0"].is_u64()).await;

    visitor.ok("shared.set", json!({"values": {"ends": 0}})).await;
    assert!(visitor.expect_event("match.result").await["result"]["coins"]["bot:0"].as_u64() >= Some(1));

    // It joins the next room late, and brings none of the last one's state.
    visitor.ok("room.leave", json!({})).await;
    visitor.ok("room.create", room).await;
    let next = visitor.ok("room.start", json!({"relay": true})).await["room"]["match"].take();
    visitor.toward("room.invite", "bot:0").await;
    visitor.expect("the next round", |frame: &Value| frame["values"]["match"] == next).await;
}

#[tokio::test]
async fn a_bot_joins_a_party_whose_match_raises_the_board_and_the_cards() {
    let home = TempDir::new().unwrap();
    let node = announced(dev(&home).args(&["--bots", "20"])).await;
    let mut visitor = node.guest("Vi").await;
    visitor.online_count_becomes(21).await;
    visitor.ok("party.create", json!({})).await;
    visitor.toward("party.invite", "bot:0").await;
    visitor.expect_party(|party| party["members"][1]["id"] == "bot:0").await;

    visitor.queue("doubles").await;

    assert_eq!(visitor.expect_event("room.ticket").await["address"], "bots.invalid:7777");
    let over = |frame: &Value| frame["room"]["state"] == "waiting" && frame["room"]["data"]["result"].is_object();
    let result = visitor.expect("the result", over).await["room"]["data"]["result"].take();
    let id = visitor.id().to_owned();
    let own = result["players"].as_array().unwrap().iter().find(|player| player["id"] == *id).unwrap();
    eventually("the points are on the board", async || {
        let around = visitor.ok("board.around", json!({"board": "points", "limit": 1})).await;
        around["entries"][0]["score"] == own["points"]
    })
    .await;
    let (level, title) = if own["team"] == result["winner"] { (2, "Contender") } else { (1, "Newcomer") };
    assert_eq!(
        visitor.ok("card.get", json!({"users": [id]})).await["cards"][&id],
        json!({"level": level, "matches": 1})
    );
    assert_eq!(visitor.ok("profile.get", json!({"users": [id]})).await["profiles"][&id]["title"], title);
}

#[tokio::test]
async fn bots_fill_the_other_roles_of_a_match_that_a_stand_in_server_rates() {
    let home = TempDir::new().unwrap();
    let node = announced(dev(&home).args(&["--bots", "20"])).await;
    let mut visitor = node.guest("Vi").await;
    let id = visitor.id().to_owned();

    visitor.ok("queue.join", json!({"queue": "trios", "roles": ["support"]})).await;

    let ended = visitor.expect_event("match.result").await;
    let own = ended["result"]["players"].as_array().unwrap().iter().find(|player| player["id"] == *id).unwrap();
    assert_eq!(own["role"], "support");
    let after = ended["ratings"][&id]["after"].clone();
    assert_eq!(after.as_i64() > Some(1500), own["team"] == ended["result"]["winner"]);
    eventually("the board follows the rating", async || {
        visitor.ok("board.around", json!({"board": "skill", "limit": 1})).await["entries"][0]["score"] == after
    })
    .await;
}

#[tokio::test]
async fn bots_keep_a_save_and_some_make_it_as_a_guest_and_link() {
    let home = TempDir::new().unwrap();
    let node = announced(dev(&home).args(&["--bots", "10"])).await;
    let mut visitor = node.guest("Ana").await;

    for bot in ["bot:0", "bot:9"] {
        let favourite = json!({"key": "favourite", "user": bot});
        let has_one = async || visitor.ok("save.get", favourite.clone()).await["value"]["map"].is_string();
        eventually("the bot has a favourite map", has_one).await;
    }
    eventually("a bot has linked", async || node.metric_total("lobbyd_links_total").await == 1.0).await;
}

#[tokio::test]
async fn bots_leave_the_users_own_webhook_and_settings_in_place() {
    let (home, mut webhook) = (TempDir::new().unwrap(), Webhook::start().await);
    let launch = webhook.attach(dev(&home).args(&["--bots", "1"]));
    let node = announced(launch.set("queues.doubles.accept_ms", "7000")).await;
    let mut visitor = node.guest("Vi").await;

    let room =
        visitor.ok("room.create", json!({"bucket": "casual", "name": "Mine", "capacity": 2})).await["room"].take();

    webhook.take(room["id"].as_str().unwrap(), "room.created").await;
    let doubles = visitor.ok("queue.list", json!({})).await["queues"][0].take();
    assert_eq!((&doubles["accept_ms"], &doubles["teams"]), (&json!(7000), &json!({"blue": 2, "red": 2})));
}

#[tokio::test]
async fn the_clients_schema_is_the_one_that_the_types_give() {
    let schema = Launch::new(&["schema"]).output().await;

    assert!(schema == include_str!("../../clients/schema.json"), "it has drifted: run scripts/generate");
}
