//! Seeded random room ops from many users at two nodes. `TEST_SEED` chooses another run.

mod model;
mod ops;

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use self::model::{Model, Room};
use self::ops::{BUCKETS, Op};
use crate::support::*;

const USERS: usize = 16;
const NO_QUOTAS: &[(&str, &str)] = &[
    ("limits.failed_joins_per_minute", "100000"),
    ("limits.failed_joins_per_ip_per_minute", "100000"),
    ("limits.new_rooms_per_minute", "100000"),
];

fn seeded() -> StdRng {
    let seed = std::env::var("TEST_SEED").map_or(1, |seed| seed.parse().expect("TEST_SEED is an integer"));
    println!("TEST_SEED={seed}");
    StdRng::seed_from_u64(seed)
}

/// Every room that anybody is shown must be sound, however briefly it existed.
fn checked(room: &Value) -> Option<Room> {
    let parsed: Room = serde_json::from_value::<Option<_>>(room.clone()).unwrap()?;
    parsed.assert_sound();
    assert_eq!(room["players"], parsed.members.len(), "{room}");
    Some(parsed)
}

/// A connection, and its room according to the frames that it has had.
struct Tab {
    client: Client,
    told: Value,
}

impl Tab {
    /// Applies frames in their order of arrival, as a game would, up to the reply to this request.
    async fn request(&mut self, (op, fields): (&str, Value)) -> Value {
        let id = self.client.post(op, fields).await;
        loop {
            let frame = self.client.next_frame().await;
            match frame["ev"].as_str() {
                Some("room.state") => self.learn(&frame["room"]),
                Some("room.left") if frame["room"] == self.told["id"] => self.told = Value::Null,
                None if frame["id"] == id => return frame,
                _ => {}
            }
        }
    }

    fn learn(&mut self, room: &Value) {
        assert!(checked(room).unwrap().seats(self.client.id()), "{} was sent {room}", self.client.id());
        if room["id"] != self.told["id"] || room["version"].as_u64() > self.told["version"].as_u64() {
            self.told = room.clone();
        }
    }

    /// The user's room, once events alone have told this connection the same.
    async fn settled_room(&mut self) -> Option<Room> {
        let (mut room, what) = (None, format!("events bring {} up to date", self.client.id()));
        eventually(&what, async || {
            room = checked(&self.request(("room.get", json!({}))).await["ok"]["room"]);
            self.request(("ping", json!({}))).await;
            room == checked(&self.told)
        })
        .await;
        room
    }
}

/// Every user has a tab on each node.
struct World {
    tabs: Vec<Tab>,
    lists: Vec<RoomList>,
    _nodes: [Node; 2],
}

impl World {
    async fn start(stack: &Stack) -> Self {
        let nodes: [Node; 2] = stack.two_nodes().await.into();
        let (mut tabs, mut lists) = (Vec::new(), Vec::new());
        for (node, bucket) in nodes.iter().zip(BUCKETS) {
            tabs.extend(node.users("user", USERS).await.into_iter().map(|client| Tab { client, told: Value::Null }));
            lists.push(RoomList::watch_with(node.user("watcher").await, json!({"bucket": bucket, "limit": 50})).await);
        }
        Self { tabs, lists, _nodes: nodes }
    }

    /// Checks what must hold between rooms while no op is under way, and returns the rooms.
    async fn check(&mut self) -> Vec<Room> {
        let views = join_all(self.tabs.iter_mut().map(Tab::settled_room)).await;
        let mut rooms: Vec<Room> = Vec::new();
        for room in views.iter().flatten() {
            if !rooms.contains(room) {
                rooms.push(room.clone());
            }
        }
        for (tab, view) in self.tabs.iter().zip(&views) {
            let seats: Vec<_> = rooms.iter().filter(|room| room.seats(tab.client.id())).collect();
            assert_eq!(seats, Vec::from_iter(view), "the rooms that seat {}", tab.client.id());
        }
        for (list, bucket) in self.lists.iter_mut().zip(BUCKETS) {
            let listed = list.comes_to_equal_a_fresh_list().await;
            let row = |room: &Value| json!([room["id"], room["host"], room["players"]]).to_string();
            let joinable = rooms.iter().filter(|room| room.bucket == bucket && room.is_joinable());
            let expected = joinable.map(|room| json!([room.id, room.host, room.members.len()]).to_string());
            assert_eq!(BTreeSet::from_iter(listed.as_array().unwrap().iter().map(row)), expected.collect());
        }
        rooms
    }
}

/// Counts outcomes, so that a run which never got anywhere cannot pass.
#[derive(Debug, Default)]
struct Tally(BTreeMap<String, usize>);

impl Tally {
    fn count(&mut self, op: &Op, reply: &Value) {
        let outcome = reply["error"]["code"].as_str().unwrap_or(op.request().0);
        assert!(!["internal", "unavailable", "rate_limited"].contains(&outcome), "{:?} got {reply}", op.request());
        *self.0.entry(outcome.to_owned()).or_default() += 1;
    }

    fn assert_every_op_worked_and_was_refused_only_by_the_rules(&self) {
        println!("{self:?}");
        assert_eq!(self.0.keys().filter(|outcome| outcome.starts_with("room.")).count(), 10);
        assert!(["room_full", "team_full", "already_in_room"].iter().all(|code| self.0.contains_key(*code)));
    }
}

#[tokio::test]
async fn ops_sent_one_at_a_time_do_what_the_model_says() {
    let stack = Stack::with(NO_QUOTAS).await;
    let (mut world, mut rng) = (World::start(&stack).await, seeded());
    let (mut model, mut tally) = (Model::default(), Tally::default());

    for step in 1..=1500 {
        let tab = &mut world.tabs[rng.random_range(..2 * USERS)];
        let user = tab.client.id().to_owned();
        let op = Op::random(&mut rng, &user, &model.rooms);

        let reply = tab.request(op.request()).await;

        let answer = checked(&reply["ok"]["room"]);
        let expected = model.apply(&user, &op, answer.as_ref()).map(|()| model.room_of(&user).cloned());
        let actual = reply["error"]["code"].as_str().map_or(Ok(answer), Err);
        assert_eq!(actual, expected, "step {step}: {user} sent {op:?} and got {reply}");
        tally.count(&op, &reply);
        if step % 100 == 0 {
            let rooms = world.check().await;
            assert!(rooms.len() == model.rooms.len() && rooms.iter().all(|room| model.rooms.contains(room)));
        }
    }
    tally.assert_every_op_worked_and_was_refused_only_by_the_rules();
}

#[tokio::test]
async fn ops_sent_all_at_once_keep_the_invariants() {
    let stack = Stack::with(NO_QUOTAS).await;
    let (mut world, mut rng) = (World::start(&stack).await, seeded());
    let (mut rooms, mut tally) = (Vec::new(), Tally::default());

    for _ in 0..30 {
        let mut script = |tab: &Tab| [(); 3].map(|()| Op::random(&mut rng, tab.client.id(), &rooms));
        let scripts: Vec<_> = world.tabs.iter().map(&mut script).collect();

        let play = async |(tab, script): (&mut Tab, &[Op; 3])| {
            let mut replies = Vec::new();
            for op in script {
                replies.push(tab.request(op.request()).await);
            }
            replies
        };
        let replies = join_all(world.tabs.iter_mut().zip(&scripts).map(play)).await;

        for (op, reply) in scripts.iter().flatten().zip(replies.iter().flatten()) {
            checked(&reply["ok"]["room"]);
            tally.count(op, reply);
        }
        rooms = world.check().await;
    }
    tally.assert_every_op_worked_and_was_refused_only_by_the_rules();
}
