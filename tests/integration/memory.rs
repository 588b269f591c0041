//! No player can fill Redis, and when it fills all the same, chat history gives way to everything else.

use crate::hosted_redis::Disguise;
use crate::support::*;

const BUDGET: u64 = 256 * 1024;
const SMALL_BUDGET: &[(&str, &str)] = &[("limits.stored_bytes_per_hour", "262144"), ("api.key", API_KEY)];

/// 8 KB, the most that a text can take.
fn full_size() -> String {
    "😀".repeat(2000)
}

/// What the keys that match take, by Redis's own count.
async fn bytes_in(redis: &Redis, pattern: &str) -> u64 {
    let mut bytes = 0;
    for key in redis.keys(pattern).await {
        bytes += redis.query::<Option<u64>>(&["MEMORY", "USAGE", &key, "SAMPLES", "0"]).await.unwrap_or(0);
    }
    bytes
}

/// Whispers to `others` made-up users in turn until the budget refuses. Returns how many were stored.
async fn whisper_until_refused(player: &mut Client, others: usize, text: &str) -> usize {
    for sent in 0..400 {
        let channel = player.dm(&format!("nobody{}", sent % others)).await;
        let reply = player.request("chat.send", json!({"channel": channel, "text": text})).await;
        if reply.get("ok").is_none() {
            assert_eq!(reply["error"]["message"], "you have stored too much in the last hour", "{reply}");
            assert!(reply["error"]["retry_after_ms"].as_u64().unwrap() > 0);
            return sent;
        }
    }
    panic!("{} was never refused", player.id());
}

#[tokio::test]
async fn a_player_stores_about_their_budget_whether_in_text_or_in_new_conversations() {
    for (others, text) in [(3, full_size()), (400, "x".into())] {
        let stack = Stack::with(SMALL_BUDGET).await;
        let node = stack.node().await;
        let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
        let before = bytes_in(&stack.redis, "*").await;

        let sent = whisper_until_refused(&mut ana, others, &text).await;

        // The floor is a count, because Redis 8 reports a small Stream as far smaller than Redis 7 does.
        let stored = bytes_in(&stack.redis, "*").await - before;
        assert!(sent > 20 && stored < BUDGET * 5 / 4, "{sent} messages, {stored} bytes in {others} conversations");
        bo.send(WORLD, "others go on").await;
    }
}

#[tokio::test]
async fn a_spent_budget_stops_all_that_stores_and_nothing_else() {
    let stack = Stack::with(SMALL_BUDGET).await;
    let node = stack.node().await;
    let (mut ana, _bo) = (node.user("ana").await, node.user("bo").await);
    let first = ana.send_with_retries(WORLD, "first").await;
    let spent = "you have stored too much in the last hour";
    whisper_until_refused(&mut ana, 400, &full_size()).await;

    ana.create_room(json!({})).await;
    for op in ["room.invite", "friend.request", "user.report"] {
        assert_eq!(ana.refused(op, json!({"user": "bo"}), "rate_limited").await["message"], spent);
    }
    assert_eq!(ana.send_with_retries(WORLD, "first").await, first);
    ana.toward("user.block", "bo").await;
}

#[tokio::test]
async fn neither_a_new_connection_nor_another_node_brings_a_new_budget() {
    let stack = Stack::with(SMALL_BUDGET).await;
    let (mut a, b) = stack.two_nodes().await;
    let mut ana = a.user("ana").await;
    assert!(whisper_until_refused(&mut ana, 3, &full_size()).await > 20);
    ana.close().await;

    assert!(whisper_until_refused(&mut a.user("ana").await, 3, &full_size()).await <= 1);
    a.kill();
    assert!(whisper_until_refused(&mut b.user("ana").await, 3, &full_size()).await <= 2);
}

#[tokio::test]
async fn fresh_guests_of_one_address_share_a_budget_and_can_still_write_a_little() {
    let stack = Stack::with(SMALL_BUDGET).await;
    // This gives an address two players' budgets.
    let node = stack.serve().set("limits.guests_per_minute", "16").ready().await;
    let mut sent = Vec::new();

    for _ in 0..6 {
        sent.push(whisper_until_refused(&mut node.guest("Flood").await, 3, &full_size()).await);
    }

    assert!(sent[0] > 20 && sent[3..].iter().all(|count| *count <= 3), "{sent:?}");
    node.user("ana").await.send(WORLD, "hello").await;
    node.guest("Neighbour").await.send_numbered(WORLD, 0..3).await;
}

#[tokio::test]
async fn ordinary_sends_make_no_call_for_the_budget() {
    let stack = Stack::with(&[("limits.stored_bytes_per_hour", "2097152")]).await;
    let mut node = stack.node().await;

    node.user("ana").await.send_numbered(WORLD, 0..50).await;

    assert_eq!(stack.redis.keys("*:stored:*").await, [""; 0]);
    node.terminate().await;
    assert_eq!(stack.redis.keys("*:stored:*").await.len(), 1, "a node that stops reports what it has counted");
}

#[tokio::test]
async fn a_ban_for_good_frees_the_whispers_that_nobody_was_there_to_read() {
    let stack = Stack::with(SMALL_BUDGET).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let channel = ana.dm("bo").await;
    ana.send(&channel, "evidence").await;
    whisper_until_refused(&mut ana, 10, &full_size()).await;

    node.api("POST /mod/ban", json!({"user": "ana"})).await.ok();

    eventually("the flood is gone", async || stack.redis.keys("*{c:dm:*:log").await.len() == 1).await;
    assert_eq!(texts(&bo.whole_history(&channel, 10).await), ["evidence"]);
}

/// Whispers 7 MB into a Redis that has no room for it.
async fn history_gives_way(stack: &Stack, mut node: Node) {
    let (mut ana, mut bo, mut flooder) = (node.user("ana").await, node.user("bo").await, node.user("flooder").await);
    let room = ana.create_room(json!({})).await;
    ana.send_numbered(WORLD, 0..20).await;
    let mut channels = vec![flooder.dm("bo").await];
    let start = bo.join(&channels[0]).await;
    bo.ok("chat.leave", json!({"channel": channels[0]})).await;
    bo.join(WORLD).await;
    for other in 0..9 {
        channels.push(flooder.dm(&format!("nobody{other}")).await);
    }
    stack.redis.run(&["CONFIG", "SET", "maxmemory", "7mb"]).await;

    let mut flood = async |rounds: usize| {
        for channel in channels.iter().cycle().take(rounds * channels.len()) {
            flooder.ok_with_retries("chat.send", json!({"channel": channel, "text": full_size()})).await;
        }
    };
    flood(80).await;
    // Logs of one size are trimmed in the order of their TTLs, which have jitter, so any log's turn may come late.
    let log = stack.redis.keys(&format!("*{{c:{}}}:log", channels[0])).await.remove(0);
    while !stack.redis.query::<Vec<redis::Value>>(&["XRANGE", &log, "-", "1"]).await.is_empty() {
        flood(1).await;
    }
    // Ending just after a trim keeps what follows clear of the moment at which Redis is full.
    let trims = node.metric("lobbyd_history_trims_total").await;
    while node.metric("lobbyd_history_trims_total").await == trims {
        flood(1).await;
    }

    node.process.expect_line("it warns", |line| line.contains("nearly full").then_some(())).await;
    ana.send_with_retries(WORLD, "20").await;
    bo.expect_text(WORLD, "20").await;
    node.guest("Newcomer").await.join_room(&room).await;
    assert_eq!(texts(&bo.whole_history(WORLD, 50).await), numbered(0..21), "a small history is spared");
    bo.join_after(&channels[0], &start).await;
    assert_eq!(bo.expect_gap(&channels[0]).await["reason"], "trimmed");
}

#[tokio::test]
async fn the_largest_histories_give_way_and_play_goes_on() {
    let stack = Stack::on(Setup { acl: true, ..Setup::plain(Topology::Single) }, &[]).await;
    history_gives_way(&stack, stack.node().await).await;
}

#[tokio::test]
async fn history_gives_way_on_a_server_that_hides_its_limit() {
    let stack = Stack::on(Setup::plain(Topology::Single), &[]).await;
    let disguise = Disguise::of(&stack.redis, "\nmaxmemory:", "\nunrelated:").await;
    history_gives_way(&stack, stack.serve().set("redis.url", &disguise.url).ready().await).await;
}

#[tokio::test]
async fn a_node_that_finds_a_cluster_full_frees_it_of_chat_and_keeps_the_inboxes() {
    let stack = Stack::on(Setup { acl: true, ..Setup::plain(Topology::Cluster) }, &[("api.key", API_KEY)]).await;
    let mut earlier = stack.node().await;
    let (mut ana, _bo) = (earlier.user("ana").await, earlier.user("bo").await);
    let room = format!("room:{}", ana.create_room(json!({})).await);
    ana.toward("room.invite", "bo").await;
    for channel in (0..12).map(|n| format!("public:{n}")).chain([room]) {
        for _ in 0..60 {
            ana.send(&channel, &full_size()).await;
        }
    }
    earlier.terminate().await;
    for server in &stack.redis.servers {
        let used: u64 = server.query::<redis::InfoDict>(&["INFO", "memory"]).await.get("used_memory").unwrap();
        server.run(&["CONFIG", "SET", "maxmemory", &(used - 100_000).to_string()]).await;
    }

    let node = stack.node().await;

    let has_room = async || (0.01..0.85).contains(&node.metric("lobbyd_redis_memory_ratio").await);
    eventually("every primary has room", has_room).await;
    assert_eq!(node.user("bo").await.inbox(1).await[0]["type"], "room.invite");
}
