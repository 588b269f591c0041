//! `user.missed`: the webhook about what has come for a player who is offline.

use futures::future::join_all;

use crate::items::game::{grant, post};
use crate::linking::guest::link;
use crate::support::*;

/// No window and no interval ends by itself. [`Game::end_wait`] ends them.
const SETTINGS: &[(&str, &str)] = &[
    ("offline.enabled", "true"),
    ("offline.window_ms", "3600000"),
    ("offline.interval_ms", "7200000"),
    ("items.gold.tradable", "true"),
    ("guilds.enabled", "true"),
    ("parties.enabled", "true"),
];

struct Game {
    stack: Stack,
    hook: Webhook,
    node: Node,
}

impl Game {
    async fn start(stack: Stack) -> Self {
        let hook = Webhook::start().await;
        let node = hook.attach(stack.serve()).ready().await;
        Self { stack, hook, node }
    }

    async fn players<const COUNT: usize>(&self, ids: [&str; COUNT]) -> [Client; COUNT] {
        join_all(ids.map(|id| self.node.user(id))).await.try_into().ok().unwrap()
    }

    async fn visit(&self, user: &str) {
        self.node.user(user).await.close().await;
        self.goes_offline(user).await;
    }

    async fn goes_offline(&self, user: &str) {
        let path = format!("/users/{user}");
        eventually("the user is offline", async || self.node.api_get(&path).await["online"] == false).await;
    }

    async fn waiting(&self, user: &str) -> Value {
        self.node.api_get(&format!("/users/{user}/export")).await["missed"].take()
    }

    async fn comes_to_have_waiting(&self, user: &str, entries: usize) {
        eventually("they are counted", async || self.waiting(user).await.as_array().unwrap().len() == entries).await;
    }

    /// The key of the user's record, and that of their shard's jobs.
    async fn keys(&self, user: &str) -> (String, String) {
        let key = self.stack.redis.keys(&format!("*:missed:{user}")).await.pop().expect("something waits");
        let jobs = format!("{}:errands", key.split_once(":missed:").unwrap().0);
        (key, jobs)
    }

    async fn job_due(&self, user: &str) -> u64 {
        self.stack.redis.query(&["ZSCORE", &self.keys(user).await.1, &json!({"missed": user}).to_string()]).await
    }

    /// Makes the user's batch due, as if its time had passed.
    async fn end_wait(&self, user: &str) {
        let (redis, (key, jobs)) = (&self.stack.redis, self.keys(user).await);
        let mut record: Value = serde_json::from_str(&redis.query::<String>(&["GET", &key]).await).unwrap();
        (record["open"]["due"], record["quiet_until"]) = (0.into(), 0.into());
        redis.run(&["SET", &key, &record.to_string()]).await;
        redis.run(&["ZADD", &jobs, "XX", "0", &json!({"missed": user}).to_string()]).await;
    }

    async fn batches(&self, outcome: &str) -> f64 {
        self.node.metric(&format!("lobbyd_offline_batches_total{{outcome={outcome:?}}}")).await
    }

    async fn ends_without_a_webhook(&self, user: &str, outcome: &str) {
        let before = self.batches(outcome).await;
        self.end_wait(user).await;
        eventually(outcome, async || self.batches(outcome).await > before).await;
        assert_eq!(self.waiting(user).await, json!([]));
    }

    async fn next_event(&mut self, user: &str) -> Value {
        self.end_wait(user).await;
        let event = self.hook.next_of("user.missed").await.answer(204);
        assert_eq!(event["data"]["user"], user);
        self.comes_to_have_waiting(user, 0).await;
        event
    }
}

async fn whisper(from: &mut Client, to: &str, text: &str) {
    let channel = from.dm(to).await;
    from.send_with_retries(&channel, text).await;
}

/// The counts that are not 0, and the senders' ids.
fn summary(event: &Value) -> Value {
    let mut counts = event["data"]["counts"].as_object().unwrap().clone();
    counts.retain(|_, count| *count != 0);
    json!([counts, ids(&event["data"]["senders"])])
}

#[tokio::test]
async fn what_comes_for_an_offline_player_is_merged_limited_and_filtered() {
    let mut game = Game::start(Stack::with_database(Engine::Sqlite, SETTINGS).await).await;

    every_kind_is_merged_and_the_next_webhook_waits(&mut game).await;
    nothing_is_sent_for_a_player_who_is_or_has_been_online(&mut game).await;
    blocks_privacy_and_sanctions_hold(&mut game).await;
    erasure_and_linking_reach_what_waits(&mut game).await;
    the_latest_of_many_senders_are_named(&mut game).await;
}

async fn every_kind_is_merged_and_the_next_webhook_waits(game: &mut Game) {
    game.visit("zoe").await;
    let [mut ana, mut bo, mut cy, mut di, mut ed, mut flo] = game.players(["ana", "bo", "cy", "di", "ed", "flo"]).await;
    post(&game.node, "/mail", json!({"everyone": true, "text": "For all"})).await;
    post(&game.node, "/mail", json!({"user": "zoe", "text": "secret"})).await;
    grant(&game.node, "flo", json!({"gold": 1})).await;
    flo.ok("trade.offer", json!({"user": "zoe", "give": {"gold": 1}, "nonce": "offer"})).await;
    game.comes_to_have_waiting("zoe", 2).await;
    // The last repeats a nonce.
    for text in ["secret 1", "secret 2", "secret 2"] {
        whisper(&mut ana, "zoe", text).await;
    }
    bo.create_room(json!({})).await;
    bo.toward("room.invite", "zoe").await;
    cy.ok("party.create", json!({})).await;
    cy.toward("party.invite", "zoe").await;
    di.ok("guild.create", json!({"name": "Owls", "nonce": "owls"})).await;
    di.toward("guild.invite", "zoe").await;
    ed.toward("friend.request", "zoe").await;
    assert_eq!(game.waiting("zoe").await[2], json!({"kind": "whisper", "sender": "ana", "count": 2}));

    let first = game.next_event("zoe").await;

    let counts = json!({"whispers": 2, "invitations": 3, "friend_requests": 1, "trades": 1, "mail": 1});
    assert_eq!(summary(&first), json!([counts, ["ed", "di", "cy", "bo", "ana"]]));
    assert!(!first.to_string().contains("secret"));
    assert_eq!(game.stack.redis.keys("*:missed:*").await.len(), 1);

    // A visit does not lift the limit.
    game.visit("zoe").await;
    whisper(&mut bo, "zoe", "later").await;
    assert!(game.job_due("zoe").await >= first["timestamp"].as_u64().unwrap() + 7_200_000);
    let second = game.next_event("zoe").await;
    assert_eq!(summary(&second), json!([{"whispers": 1}, ["bo"]]));
    assert_ne!(first["id"], second["id"]);
}

async fn nothing_is_sent_for_a_player_who_is_or_has_been_online(game: &mut Game) {
    let [mut gil, mut yan] = game.players(["gil", "yan"]).await;
    yan.ok("status.set", json!({"status": "invisible"})).await;
    whisper(&mut gil, "yan", "unseen").await;
    assert_eq!(game.waiting("yan").await, json!([]));
    yan.close().await;
    game.goes_offline("yan").await;

    whisper(&mut gil, "yan", "before a visit").await;
    game.visit("yan").await;
    game.ends_without_a_webhook("yan", "came_online").await;

    whisper(&mut gil, "yan", "before another").await;
    game.visit("yan").await;
    whisper(&mut gil, "yan", "after it").await;
    assert_eq!(summary(&game.next_event("yan").await), json!([{"whispers": 1}, ["gil"]]));

    whisper(&mut gil, "nobody", "hello?").await;
    game.ends_without_a_webhook("nobody", "withheld").await;
}

async fn blocks_privacy_and_sanctions_hold(game: &mut Game) {
    let [mut xi, mut blocked, mut muted, mut banned, mut fickle, mut hal] =
        game.players(["xi", "blocked", "muted", "banned", "fickle", "hal"]).await;
    xi.toward("user.block", "blocked").await;
    xi.ok("status.set", json!({"invitations": "friends"})).await;
    xi.close().await;
    game.goes_offline("xi").await;
    let channel = blocked.dm("xi").await;
    blocked.refused("chat.send", json!({"channel": channel, "text": "hi"}), "forbidden").await;
    hal.create_room(json!({})).await;
    hal.refused("room.invite", json!({"user": "xi"}), "forbidden").await;
    for sender in [&mut hal, &mut muted, &mut banned] {
        whisper(sender, "xi", "hi").await;
    }
    fickle.toward("friend.request", "xi").await;
    fickle.toward("friend.remove", "xi").await;
    post(&game.node, "/mod/mute", json!({"user": "muted", "duration_ms": 600_000})).await;
    post(&game.node, "/mod/ban", json!({"user": "banned", "duration_ms": 600_000})).await;

    assert_eq!(summary(&game.next_event("xi").await), json!([{"whispers": 1}, ["hal"]]));

    whisper(&mut hal, "xi", "again").await;
    post(&game.node, "/mod/ban", json!({"user": "xi", "duration_ms": 600_000})).await;
    game.ends_without_a_webhook("xi", "withheld").await;
}

async fn erasure_and_linking_reach_what_waits(game: &mut Game) {
    game.visit("wu").await;
    let (mut erased, mut guest) = (game.node.user("erased").await, game.node.guest("Ivy").await);
    whisper(&mut erased, "wu", "forget me").await;
    whisper(&mut guest, "wu", "as a guest").await;
    erased.close().await;
    game.node.api("DELETE /users/erased", Value::Null).await.ok();
    link(&game.node, &mut guest, "ivy", json!({})).await;
    game.hook.next_of("user.linked").await.answer(204);

    assert_eq!(summary(&game.next_event("wu").await), json!([{"whispers": 1}, ["ivy"]]));

    whisper(&mut game.node.user("jo").await, "wu", "too late").await;
    let (key, jobs) = game.keys("wu").await;
    game.node.api("DELETE /users/wu", Value::Null).await.ok();
    let job: Option<u64> = game.stack.redis.query(&["ZSCORE", &jobs, r#"{"missed":"wu"}"#]).await;
    assert_eq!((game.stack.redis.keys(&key).await.len(), job), (0, None));
}

async fn the_latest_of_many_senders_are_named(game: &mut Game) {
    game.visit("star").await;
    for number in 1..=53 {
        whisper(&mut game.node.user(&format!("fan{number}")).await, "star", "Hello").await;
    }
    assert_eq!(game.waiting("star").await.as_array().unwrap().len(), 50);

    let latest = ["fan53", "fan52", "fan51", "fan50", "fan49"];
    assert_eq!(summary(&game.next_event("star").await), json!([{"whispers": 53}, latest]));
}

#[tokio::test]
async fn another_node_sends_the_batch_of_one_that_died_and_then_what_came_meanwhile() {
    let stack = Stack::without_database(&[("offline.enabled", "true"), ("offline.window_ms", "0")]).await;
    let (hook, (proxy, _)) = (Webhook::start().await, stack.redis.proxy().await);
    let node = hook.attach(stack.redis.attach(stack.serve(), Some(&proxy))).ready().await;
    let mut game = Game { stack, hook, node };
    game.visit("zoe").await;
    let mut ana = game.node.user("ana").await;

    proxy.trap(Hold::Request, &["user.missed", "senders"]);
    ana.toward("friend.request", "zoe").await;
    proxy.trap_sprung().await;
    game.node.kill();
    game.node = game.hook.attach(game.stack.serve()).ready().await;
    whisper(&mut game.node.user("bo").await, "zoe", "meanwhile").await;

    let first = game.hook.next_of("user.missed").await.answer(204);
    assert_eq!(summary(&first), json!([{"friend_requests": 1}, ["ana"]]));
    game.comes_to_have_waiting("zoe", 1).await;
    assert_eq!(summary(&game.next_event("zoe").await), json!([{"whispers": 1}, ["bo"]]));
}

#[tokio::test]
async fn a_webhook_alone_counts_nothing_and_the_setting_needs_one() {
    let game = Game::start(Stack::start().await).await;
    game.visit("zoe").await;
    let mut ana = game.node.user("ana").await;

    whisper(&mut ana, "zoe", "hi").await;
    ana.toward("friend.request", "zoe").await;

    assert_eq!(game.stack.redis.keys("*:missed:*").await, [""; 0]);
    let error = game.stack.serve().set("offline.enabled", "true").failure().await;
    assert!(error.contains("offline.enabled needs api.webhook_url"), "{error}");
}
