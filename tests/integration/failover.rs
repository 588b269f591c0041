//! Redis changing under running nodes: promotions, moving slots and links that go silent.

use futures::future::join_all;

use crate::support::*;

/// Enough that every primary of a Cluster has several of each kind of feed.
const TABLES: usize = 12;

/// A host on one node and a guest on the other, with a channel, a bucket and a room of their own.
struct Table {
    host: Client,
    guest: Client,
    list: RoomList,
    channel: String,
}

struct Hall {
    nodes: (Node, Node),
    tables: Vec<Table>,
}

impl Hall {
    async fn open(stack: &Stack, nodes: (Node, Node)) -> Self {
        let (a, b) = &nodes;
        let tables = join_all((0..TABLES).map(async |n| {
            let (mut host, mut guest) = (a.user(&format!("host{n}")).await, b.user(&format!("guest{n}")).await);
            let (channel, bucket) = (format!("public:table{n}"), json!({"bucket": format!("table{n}")}));
            let list = RoomList::watch_with(b.user(&format!("watcher{n}")).await, bucket.clone()).await;
            guest.join_room(&host.create_room(bucket).await).await;
            guest.watch_users(&[&format!("visitor{n}")]).await;
            tokio::join!(host.join(&channel), guest.join(&channel));
            Table { host, guest, list, channel }
        }));
        let mut hall = Self { tables: tables.await, nodes };
        hall.expect_service(stack, "at first").await;
        stack.redis.becomes_whole().await;
        hall
    }

    /// Every feed carries a change from one node to the other, with no gap before it.
    async fn expect_service(&mut self, stack: &Stack, text: &str) {
        let a = &self.nodes.0;
        join_all(self.tables.iter_mut().enumerate().map(async |(n, Table { host, guest, list, channel })| {
            host.send_with_retries(channel, text).await;
            tokio::join!(host.expect_text(channel, text), guest.expect_text(channel, text));

            host.ok_with_retries("room.update", json!({"name": text})).await;
            guest.expect_room(text, |room| room["name"] == text && room["players"] == 2).await;
            while !list.next_change().await.to_string().contains(text) {}

            let mut visitor = arrive(a, &format!("visitor{n}")).await;
            guest.expect_presence(visitor.id(), true).await;
            visitor.close().await;
            guest.expect_presence(visitor.id(), false).await;
        }))
        .await;
        self.expect_subscriptions(stack).await;
    }

    /// A feed that had lost its subscription would still deliver, late, from its periodic reads.
    async fn expect_subscriptions(&self, stack: &Stack) {
        eventually("both nodes listen to every table", async || {
            let mut listeners = 0;
            for name in stack.redis.subscribed_channels().await.iter().filter(|name| name.contains("public:table")) {
                let counts = stack.redis.query_each::<(String, usize)>(&["PUBSUB", "SHARDNUMSUB", name]).await;
                listeners += counts.iter().map(|(_, count)| count).sum::<usize>();
            }
            listeners == 2 * TABLES
        })
        .await;
    }
}

async fn arrive(node: &Node, user: &str) -> Client {
    let mut client = node.connect().await;
    eventually("the node lets a user in", async || {
        client = node.connect().await;
        client.welcome = client.request("hello", json!({"token": token(user)})).await["ok"].take();
        client.welcome.is_object()
    })
    .await;
    client
}

async fn hall_on(topology: Topology) -> (Stack, Hall) {
    let stack = Stack::on(Setup::replicated(topology), &[]).await;
    let hall = Hall::open(&stack, stack.two_nodes().await).await;
    (stack, hall)
}

/// Gives every slot that is in use to the next primary.
async fn reshard(redis: &Redis) {
    let primaries = redis.primaries().await;
    for (slot, from) in redis.busy_slots().await {
        let to = *primaries.iter().find(|&&other| other > from).unwrap_or(&primaries[0]);
        redis.begin_move(slot, from, to).await;
        redis.finish_move(slot, from, to).await;
    }
}

#[tokio::test]
async fn sentinel_replaces_a_dead_primary_while_a_sentinel_is_dead_too() {
    let (mut stack, mut hall) = hall_on(Topology::Sentinel).await;
    let pair = stack.redis.pairs().await[0];

    stack.redis.sentinels[0].crash();
    stack.redis.servers[pair.primary].crash();
    stack.redis.promotes(pair).await;

    hall.expect_service(&stack, "after the failover").await;
    stack.node().await.user("newcomer").await.send(WORLD, "a new node finds the primary too").await;
}

#[tokio::test]
async fn nodes_leave_a_primary_that_sentinel_has_replaced_though_it_still_takes_writes() {
    let (stack, mut hall) = hall_on(Topology::Sentinel).await;
    let pair = stack.redis.pairs().await[0];

    stack.redis.switch_over(pair).await;

    let old = &stack.redis.servers[pair.primary];
    eventually("the nodes have left", async || old.query::<Vec<String>>(&["PUBSUB", "SHARDCHANNELS"]).await.is_empty())
        .await;
    hall.expect_service(&stack, "after the switch").await;
}

#[tokio::test]
async fn a_node_that_missed_a_failover_does_not_write_to_the_old_primary_when_that_starts_again() {
    let mut stack = Stack::on(Setup::replicated(Topology::Sentinel), &[]).await;
    let ((a, link), b) = tokio::join!(stack.node_behind_proxy(), stack.node());
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.join(WORLD).await;
    stack.redis.becomes_whole().await;
    let pair = stack.redis.pairs().await[0];

    link.refuse();
    stack.redis.servers[pair.primary].crash();
    stack.redis.promotes(pair).await;
    bo.send_with_retries(WORLD, "on the new primary").await;
    stack.redis.servers[pair.primary].start().await;
    // One silent Sentinel makes the old primary the quicker to answer.
    link.heal();
    link.only_towards(stack.redis.sentinels[0].address());
    link.stall();
    ana.send_with_retries(WORLD, "kept").await;

    assert_eq!(texts(&bo.expect_messages(WORLD, 2).await), ["on the new primary", "kept"]);
}

#[tokio::test]
async fn an_old_primary_that_starts_before_the_sentinels_name_the_new_one_gets_no_write() {
    let mut stack = Stack::on(Setup::replicated(Topology::Sentinel), &[]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    stack.redis.becomes_whole().await;
    let pair = stack.redis.pairs().await[0];

    stack.redis.servers[pair.primary].crash();
    stack.redis.promotes(pair).await;
    stack.redis.servers[pair.primary].start().await;
    ana.send_with_retries(WORLD, "kept").await;

    let keys: Vec<String> = stack.redis.servers[pair.replica].query(&["KEYS", &format!("*{WORLD}*")]).await;
    assert!(!keys.is_empty(), "the message went to the old primary");
}

#[tokio::test]
async fn a_node_left_on_a_read_only_replica_finds_the_new_primary() {
    let stack = Stack::on(Setup::replicated(Topology::Single), &[]).await;
    let [old, new] = &stack.redis.servers[..] else { unreachable!() };
    // One name for whichever is the primary, as hosted services have.
    let endpoint = Proxy::start(old.address()).await;
    let url = format!("redis://{}", endpoint.address());
    let node = || stack.serve().set("redis.url", &url).ready();
    let mut hall = Hall::open(&stack, tokio::join!(node(), node())).await;

    new.run(&["REPLICAOF", "NO", "ONE"]).await;
    old.run(&["REPLICAOF", "127.0.0.1", &new.address().port().to_string()]).await;
    hall.nodes.0.becomes_unready().await;
    endpoint.lead_to(new.address());

    hall.expect_service(&stack, "on the new primary").await;
}

#[tokio::test]
async fn a_subscriber_that_dials_a_replica_does_not_stay_there() {
    let stack = Stack::on(Setup::replicated(Topology::Single), &[]).await;
    let [primary, replica] = &stack.redis.servers[..] else { unreachable!() };
    let endpoint = Proxy::start(primary.address()).await;
    let url = format!("redis://{}", endpoint.address());
    let node = || stack.serve().set("redis.url", &url).ready();
    let mut hall = Hall::open(&stack, tokio::join!(node(), node())).await;

    // The command connections stay on the primary, so they cannot tell.
    endpoint.lead_to(replica.address());
    stack.redis.drop_subscribers().await;
    for node in [&hall.nodes.0, &hall.nodes.1] {
        eventually("the subscriber has met the replica", async || {
            node.process.stderr().contains("no publishes: READONLY")
        })
        .await;
    }
    endpoint.lead_to(primary.address());

    hall.expect_service(&stack, "back on the primary").await;
}

#[tokio::test]
async fn a_primary_with_too_few_replicas_is_unavailable_until_it_has_them() {
    let mut stack = Stack::on(Setup::replicated(Topology::Single), &[]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.join(WORLD).await;

    stack.redis.servers[0].run(&["CONFIG", "SET", "min-replicas-to-write", "1"]).await;
    stack.redis.servers[1].crash();
    node.becomes_unready().await;
    ana.refused("chat.send", json!({"channel": WORLD, "text": "unsafe"}), "unavailable").await;
    stack.redis.start_again().await;

    ana.send_with_retries(WORLD, "safe").await;
    ana.expect_text(WORLD, "safe").await;
}

#[tokio::test]
async fn every_feed_resumes_after_a_reshard_and_then_a_failover() {
    let (mut stack, mut hall) = hall_on(Topology::Cluster).await;

    reshard(&stack.redis).await;
    hall.expect_service(&stack, "after the reshard").await;

    stack.redis.becomes_whole().await;
    let pairs = stack.redis.pairs().await;
    stack.redis.switch_over(pairs[1]).await;
    hall.expect_service(&stack, "after the planned failover").await;

    // This is the one server whose address the nodes were given.
    stack.redis.becomes_whole().await;
    stack.redis.servers[pairs[0].primary].crash();
    stack.redis.promotes(pairs[0]).await;
    hall.expect_service(&stack, "after the crash").await;
}

/// Returns the channel's slot, its primary and the next one.
async fn begin_to_move_world(redis: &Redis) -> (u16, usize, usize) {
    let slot = slot_of(&redis.keys(&format!("*{WORLD}*:log")).await[0]);
    let (_, from) = redis.busy_slots().await.into_iter().find(|(busy, _)| *busy == slot).unwrap();
    let to = (from + 1) % 3;
    redis.begin_move(slot, from, to).await;
    (slot, from, to)
}

#[tokio::test]
async fn a_request_that_waits_for_a_moving_slot_does_not_pester_redis() {
    let stack = Stack::on(Setup::plain(Topology::Cluster), &[]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    ana.send(WORLD, "before").await;

    let (_, from, _) = begin_to_move_world(&stack.redis).await;
    ana.refused("chat.send", json!({"channel": WORLD, "text": "during"}), "unavailable").await;

    let errors: redis::InfoDict = stack.redis.servers[from].query(&["INFO", "errorstats"]).await;
    let tries: u32 = errors.get::<String>("errorstat_ASK").unwrap().trim_start_matches("count=").parse().unwrap();
    assert!(tries <= 12, "it was tried {tries} times");
}

#[tokio::test]
async fn a_channel_whose_slot_is_moving_refuses_sends_and_then_goes_on_unbroken() {
    let stack = Stack::on(Setup::plain(Topology::Cluster), &[]).await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.join(WORLD).await;
    ana.send(WORLD, "before").await;

    let (slot, from, to) = begin_to_move_world(&stack.redis).await;
    ana.refused("chat.send", json!({"channel": WORLD, "text": "during", "nonce": "during"}), "unavailable").await;
    ana.send("public:elsewhere", "other slots are served").await;
    stack.redis.finish_move(slot, from, to).await;

    ana.send_with_retries(WORLD, "during").await;
    assert_eq!(texts(&bo.expect_messages(WORLD, 2).await), ["before", "during"]);
}

#[tokio::test]
async fn links_that_go_silent_without_closing_are_replaced() {
    let stack = Stack::start().await;
    let ((a, link_a), (b, link_b)) = tokio::join!(stack.node_behind_proxy(), stack.node_behind_proxy());
    let mut hall = Hall::open(&stack, (a, b)).await;

    link_a.silence();
    link_b.silence();

    hall.expect_service(&stack, "on new links").await;
}
