//! How much work each hot op gives Redis. The node's clock stands still, so no heartbeat, poll or sweep is counted.
//!
//! `cargo test --test integration budgets -- --nocapture` prints what each op uses.

use std::collections::{BTreeMap, HashMap};

use futures::{StreamExt, stream};

use crate::support::*;

/// The most trips, and the most commands. A trip is a call of a script or a change of a subscription. The commands
/// are the trips and all that the scripts run. An op that changes something has a nonce, as the libraries send it.
#[rustfmt::skip]
const BUDGETS: &[(&str, usize, usize)] = &[
    ("hello, a new guest",           4,   30),
    ("hello, a token",               3,   42),
    ("hello, a resume",              3,   28),
    ("close",                        1,   13),
    ("chat.join",                    3,    9),
    ("chat.send",                    1,   11),
    ("room.create",                  8,   43),
    ("room.join",                    4,   43),
    ("room.set_member, ready",       2,   15),
    ("room.leave",                   3,   34),
    ("room.quick_join",              5,   48),
    ("lobby.list",                   1,    5),
    ("board.top",                    1,   25),
    // Two of its trips, with 8 commands, store its entry in the audit trail. One reads whether its user is banned.
    ("a score",                      5,   38),
    ("friend.watch, 1,000 friends",  8,  506),
    // There a batch serves only one shard.
    ("friend.watch, on a Cluster",  68,  626),
];

const FRIENDS: usize = 1000;
const SETTINGS: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("boards.best.keep", "best"),
    ("limits.connections_per_ip", "2000"),
    ("presence.timeout_ms", "600000"),
    ("social.max_friends", "1000"),
];

#[tokio::test]
async fn hot_ops_keep_to_their_budgets() {
    let stack = Stack::without_database(SETTINGS).await;
    give_online_friends(&stack, "ana").await;
    let node = stack.paused_node().await;
    // As on a node in use, every shard already has a user, and so a feed.
    let mut others = Vec::new();
    for id in one_in_each_shard() {
        others.push(node.user(&id).await);
    }
    let mut meter = Meter { node: &node, monitor: stack.redis.monitor().await, used: Vec::new() };

    let mut guest = meter.count("hello, a new guest", node.guest("Guest")).await;
    meter.count("close", guest.close()).await;
    let _resumed = meter.count("hello, a resume", node.resume(&guest)).await;
    let mut ana = meter.count("hello, a token", node.user("ana")).await;

    others[0].send(WORLD, "The channel exists").await;
    meter.count("chat.join", ana.join(WORLD)).await;
    ana.send(WORLD, "A player's first message costs more").await;
    let message = json!({"channel": WORLD, "text": "Hello", "nonce": "send"});
    meter.count("chat.send", ana.ok("chat.send", message)).await;

    others[0].create_room(json!({"capacity": 8})).await;
    let room = meter.count("room.create", others[1].create_room(json!({"capacity": 8, "nonce": "create"}))).await;
    for other in &mut others[2..6] {
        other.join_room(&room).await;
    }
    meter.count("room.join", ana.ok("room.join", json!({"room": room, "nonce": "join"}))).await;
    meter.count("room.set_member, ready", ana.set_member(json!({"ready": true, "nonce": "ready"}))).await;
    meter.count("room.leave", ana.ok("room.leave", json!({"nonce": "leave"}))).await;
    others[0].list().await;
    meter.count("room.quick_join", ana.quick_join(json!({"nonce": "quick"}))).await;
    meter.count("lobby.list", ana.list()).await;

    for (other, score) in others[..20].iter().zip(1..) {
        node.score("best", other.id(), score).await;
    }
    meter.count("a score", node.score("best", "ana", 100)).await;
    others[0].ok("board.top", json!({"board": "best", "limit": 20})).await;
    meter.count("board.top", ana.ok("board.top", json!({"board": "best", "limit": 20}))).await;

    let watch = async {
        ana.ok("friend.watch", json!({})).await;
        for _ in 0..FRIENDS {
            assert_eq!(ana.expect_event("friend.update").await["friend"]["online"], true);
        }
    };
    let is_cluster = stack.redis.setup.topology == Topology::Cluster;
    meter.count(if is_cluster { "friend.watch, on a Cluster" } else { "friend.watch, 1,000 friends" }, watch).await;

    meter.check();
}

/// Their node is killed, so that it sends Redis nothing more. Their leases outlast the test.
async fn give_online_friends(stack: &Stack, user: &str) {
    let mut node = stack.node().await;
    let befriend = async |number| {
        let friend = node.user(&format!("friend{number}")).await;
        node.api(&format!("PUT /users/{user}/friends/{}", friend.id()), Value::Null).await.ok();
        friend
    };
    let _friends: Vec<_> = stream::iter(0..FRIENDS).map(befriend).buffer_unordered(8).collect().await;
    node.kill();
}

struct Meter<'a> {
    node: &'a PausedNode,
    monitor: Monitor<'a>,
    used: Vec<(&'static str, Vec<Trip>)>,
}

impl Meter<'_> {
    /// What the node does after its reply counts too.
    async fn count<T>(&mut self, op: &'static str, action: impl Future<Output = T>) -> T {
        self.node.settle().await;
        self.monitor.trips().await;
        let outcome = action.await;
        self.node.settle().await;
        self.used.push((op, self.monitor.trips().await));
        outcome
    }

    fn check(&self) {
        let (names, mut over) = (Redis::script_names(), Vec::new());
        for (op, trips) in &self.used {
            let &(_, most_trips, most_commands) = BUDGETS.iter().find(|row| row.0 == *op).expect("the op has a budget");
            let commands: usize = trips.iter().map(|trip| 1 + trip.inside.len()).sum();
            println!("{op}: {} of {most_trips} trips, {commands} of {most_commands} commands", trips.len());
            print_commands(trips, &names);
            if trips.len() > most_trips || commands > most_commands {
                over.push(op);
            }
        }
        assert!(over.is_empty(), "over their budgets: {over:?}");
    }
}

/// A line for each script, with how often it ran each command.
fn print_commands(trips: &[Trip], names: &HashMap<String, String>) {
    let mut scripts = BTreeMap::<&str, (usize, BTreeMap<&str, usize>)>::new();
    for trip in trips {
        let (calls, commands) = scripts.entry(names.get(&trip.what).unwrap_or(&trip.what)).or_default();
        *calls += 1;
        for command in &trip.inside {
            *commands.entry(command).or_default() += 1;
        }
    }
    for (script, (calls, commands)) in scripts {
        let commands: Vec<_> = commands.iter().map(|(command, count)| format!("{count} {command}")).collect();
        println!("    {calls} {script}: {}", commands.join(", "));
    }
}
