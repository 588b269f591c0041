//! Compares stored values with what this node expects them to be, round after round, and reports those that differ.
//!
//! A node can follow 100,000 subjects in which nothing happens. If each woke up to ask Redis for itself, they would
//! take most of a core. So one worker reads them all, hundreds in each trip, spread evenly over a round.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use redis::{FromRedisValue, Value};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until};

use super::{client::Redis, key_prefix::shard_of, lookup::StoredValue};
use crate::{protocol::Cursor, runtime::Importance};

/// A value is always read in the same part of a round, however many others come and go.
const PARTS: usize = 6;
/// Keeps a trip under a millisecond of Redis's time, which other calls may have to wait for.
const VALUES_PER_TRIP: usize = 400;

#[derive(Clone, Copy)]
pub enum Expected {
    /// A value that does not exist counts as 0.
    Number(u64),
    Cursor(Cursor),
}

impl Expected {
    /// False for an error too, so that whoever expects the value finds out by its own call.
    fn matches(self, stored: &Value) -> bool {
        match (self, stored) {
            (Self::Number(number), Value::Nil) => number == 0,
            (Self::Number(number), stored) => f64::from_redis_value_ref(stored).ok() == Some(number as f64),
            (Self::Cursor(cursor), Value::BulkString(text)) => {
                str::from_utf8(text).is_ok_and(|text| text.parse() == Ok(cursor))
            }
            (Self::Cursor(_), _) => false,
        }
    }
}

struct Entry {
    value: StoredValue,
    expected: Mutex<Option<Expected>>,
    on_difference: Box<dyn Fn() + Send + Sync>,
}

/// A slot and a serial number. In this order, the values of one slot can share a command.
type Position = (u16, u64);
type Part = Mutex<BTreeMap<Position, Arc<Entry>>>;

#[derive(Clone)]
pub struct Poller(Arc<Shared>);

#[derive(Default)]
struct Shared {
    parts: [Arc<Part>; PARTS],
    serial: AtomicU64,
}

/// One value's place in the rounds, until this is dropped.
pub struct Poll {
    part: Arc<Part>,
    position: Position,
    entry: Arc<Entry>,
}

impl Poll {
    /// While nothing is expected, the value is not read.
    pub fn expect(&self, expected: Option<Expected>) {
        *self.entry.expected.lock() = expected;
    }
}

impl Drop for Poll {
    fn drop(&mut self) {
        self.part.lock().remove(&self.position);
    }
}

impl Poller {
    /// Reads each value once in every `round`.
    pub fn start(redis: &Arc<Redis>, round: Duration) -> Self {
        let poller = Self(Arc::default());
        redis.supervisor.spawn_worker("poller", Importance::Essential, (poller.clone(), redis.clone(), round), run);
        poller
    }

    /// Calls `on_difference`, which must not block, in each round that finds something other than [`Poll::expect`]
    /// last said. That may be a change of which this node is about to hear.
    pub fn add(&self, value: StoredValue, on_difference: impl Fn() + Send + Sync + 'static) -> Poll {
        // Keys that differ only in their tags share a part if they share a slot. A bucket's rooms are spread out.
        let after_tag = value.key.split_once('}').unwrap_or_default().1;
        let part = self.0.parts[(usize::from(value.slot) + shard_of(after_tag, PARTS)) % PARTS].clone();
        let position = (value.slot, self.0.serial.fetch_add(1, Ordering::Relaxed));
        let entry = Arc::new(Entry { value, expected: Mutex::default(), on_difference: Box::new(on_difference) });
        part.lock().insert(position, entry.clone());
        Poll { part, position, entry }
    }
}

async fn run((poller, redis, round): (Poller, Arc<Redis>, Duration)) {
    let mut ticks = interval(round / PARTS as u32);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    for part in poller.0.parts.iter().cycle() {
        ticks.tick().await;
        let (began, trips) = (Instant::now(), part.lock().len().div_ceil(VALUES_PER_TRIP) as u32);
        let mut from = Some((0, 0));
        for trip in 0.. {
            let Some(first) = from else { break };
            // Values that were added meanwhile can take further trips, which do not wait.
            if (1..trips).contains(&trip) {
                sleep_until(began + ticks.period() * trip / trips).await;
            }
            let entries;
            (entries, from) = page(part, first);
            if !entries.is_empty() {
                // A task of its own, so that a stalled primary does not delay the others' values.
                redis.supervisor.spawn_task("poll", compare(redis.clone(), entries));
            }
        }
    }
}

/// The entries for one trip, and where the next begins.
fn page(part: &Part, first: Position) -> (Vec<Arc<Entry>>, Option<Position>) {
    let part = part.lock();
    let mut rest = part.range(first..);
    let entries = rest.by_ref().take(VALUES_PER_TRIP).map(|(_, entry)| entry.clone()).collect();
    (entries, rest.next().map(|(position, _)| *position))
}

async fn compare(redis: Arc<Redis>, mut entries: Vec<Arc<Entry>>) {
    entries.retain(|entry| entry.expected.lock().is_some());
    let values: Vec<_> = entries.iter().map(|entry| &entry.value).collect();
    for (entry, stored) in entries.iter().zip(redis.look_up(&values).await) {
        let expected = *entry.expected.lock();
        if expected.zip(stored).is_some_and(|(expected, stored)| !expected.matches(&stored)) {
            (entry.on_difference)();
        }
    }
}
