//! Gathers many tasks' calls of one script into few calls to Redis.

use std::{
    marker::PhantomData,
    pin::pin,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures::future::{Either, join_all, select};
use redis::{Cmd, FromRedisValue, Value};
use tokio::{
    sync::{Mutex, mpsc, oneshot},
    time::{Instant, sleep},
};

use super::{
    call::{Code, convert},
    client::Redis,
    key_prefix::KeyPrefix,
    positional::Arguments,
    script::{BatchScript, Types},
};
use crate::{
    protocol::{Error, Result},
    runtime::Importance,
};

/// A server that stalls holds up the calls to other servers no longer than this.
const LONGEST_ROUND: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(super) struct Batching {
    pub max_items: usize,
    /// Even on a server that does not demand it.
    pub keeps_to_one_tag: bool,
}

impl Batching {
    /// Keeps a call of the costliest positional script under 5 ms.
    pub const USUAL: Self = Self { max_items: 50, keeps_to_one_tag: false };
}

/// Runs a [`BatchScript`]. A call goes at once when none is in flight. Otherwise it goes with all that gathered
/// meanwhile, so batches grow with the load.
pub struct Batcher<Request, Reply> {
    script: Arc<Code>,
    items: mpsc::UnboundedSender<Item>,
    types: Types<Request, Reply>,
}

struct Item {
    prefix: KeyPrefix,
    args: Cmd,
    reply: oneshot::Sender<Result<Value>>,
}

impl<Request: Arguments, Reply: FromRedisValue> Batcher<Request, Reply> {
    pub fn new(redis: &Arc<Redis>, script: &'static BatchScript<Request, Reply>) -> Self {
        Self::start(redis, &script.0, Batching::USUAL)
    }

    pub(super) fn start(redis: &Arc<Redis>, script: &Code, batching: Batching) -> Self {
        let script = Arc::new(script.clone());
        // Each caller waits for its reply, which bounds the queue.
        let (items, queue) = mpsc::unbounded_channel();
        let state = (redis.clone(), script.clone(), Arc::new(Mutex::new(queue)));
        redis.supervisor.spawn_worker(
            "batcher",
            Importance::Essential,
            state,
            move |(redis, script, queue)| async move {
                gather(&redis, &script, batching, &mut *queue.lock().await).await;
            },
        );
        Self { script, items, types: PhantomData }
    }

    pub async fn run(&self, prefix: &KeyPrefix, request: &Request) -> Result<Reply> {
        let (reply, result) = oneshot::channel();
        let item = Item { prefix: prefix.clone(), args: request.to_command(), reply };
        self.items.send(item).map_err(|_| Error::unavailable())?;
        convert(&self.script, result.await.map_err(|_| Error::unavailable())??)
    }
}

async fn gather(
    redis: &Arc<Redis>,
    script: &Arc<Code>,
    Batching { max_items, keeps_to_one_tag }: Batching,
    queue: &mut mpsc::UnboundedReceiver<Item>,
) {
    // Moving a timer later costs next to nothing, while setting a new one can cost a system call.
    let mut round_end = pin!(sleep(LONGEST_ROUND));
    while let Some(first) = queue.recv().await {
        // Lets the other tasks that are ready add theirs.
        tokio::task::yield_now().await;
        let mut items = Vec::with_capacity(1 + queue.len());
        items.push(first);
        items.extend(std::iter::from_fn(|| queue.try_recv().ok()));
        // A script does part of its work once for all of a prefix's items.
        items.sort_by(|a, b| (a.prefix.slot, a.prefix.name()).cmp(&(b.prefix.slot, b.prefix.name())));
        let by_tag =
            keeps_to_one_tag || redis.is_clustered() || redis.hides_slots.load(Ordering::Relaxed) || !redis.is_ready();
        let mut calls = join_all(
            split(items, max_items, by_tag).into_iter().map(|batch| send(redis.clone(), script.clone(), batch)),
        );
        round_end.as_mut().reset(Instant::now() + LONGEST_ROUND);
        if matches!(select(&mut calls, round_end.as_mut()).await, Either::Right(_)) {
            redis.supervisor.spawn_task("batch", calls);
        }
    }
}

/// By tag and not by slot, because a server that hides its slots may number them in its own way.
fn split(items: Vec<Item>, max_items: usize, by_tag: bool) -> Vec<Vec<Item>> {
    if !by_tag && items.len() <= max_items {
        return vec![items];
    }
    let mut batches: Vec<Vec<Item>> = Vec::new();
    for item in items {
        match batches.last_mut() {
            Some(batch) if batch.len() < max_items && (!by_tag || batch[0].prefix.tag() == item.prefix.tag()) => {
                batch.push(item);
            }
            _ => batches.push(vec![item]),
        }
    }
    batches
}

async fn send(redis: Arc<Redis>, script: Arc<Code>, batch: Vec<Item>) {
    let script = &*script;
    match call(&redis, script, &batch).await {
        // Redis Cloud and its like show their slots only by the first of these refusals. The others are for one
        // partition. All come before the script has changed anything.
        Ok(Value::ServerError(error)) if ["CROSSSLOT", "UNLOADED", "BACKLOG"].contains(&error.code()) => {
            if error.code() == "CROSSSLOT" && !redis.hides_slots.swap(true, Ordering::Relaxed) {
                tracing::info!("Redis refuses scripts that span slots, so each batch keeps to one");
            }
            let send_part = async |part: Vec<Item>| {
                let results = call(&redis, script, &part).await;
                answer(script, part, results);
            };
            join_all(split(batch, usize::MAX, true).into_iter().map(send_part)).await;
        }
        results => answer(script, batch, results),
    }
}

async fn call(redis: &Redis, script: &Code, batch: &[Item]) -> Result<Value> {
    let items: Vec<_> = batch.iter().map(|item| (&item.prefix, &item.args)).collect();
    redis.call(script, &items).await
}

fn answer(script: &Code, batch: Vec<Item>, results: Result<Value>) {
    let results = results.and_then(|results| convert::<Value>(script, results));
    let mut results = results.map(|results| results.into_sequence().unwrap_or_default().into_iter());
    for item in batch {
        let result = results.as_mut().map(|results| results.next().unwrap_or_default());
        item.reply.send(result.map_err(|error| error.clone())).ok();
    }
}
