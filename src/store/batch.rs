//! Gathers many tasks' calls of one script into few calls to Redis.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use redis::{Cmd, FromRedisValue, Value};
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};

use super::{Scope, Script, Store, call::convert};
use crate::protocol::{Error, Result};

/// Keeps a call of the costliest batched script under 5 ms.
const MAX_BATCH: usize = 50;
/// A server that stalls holds up the calls to other servers no longer than this.
const LONGEST_ROUND: Duration = Duration::from_millis(20);

/// The way to call a script on `lua/lib/batch.lua`. A call goes at once when none is in flight;
/// otherwise it goes with all that gathered meanwhile, so batches grow with the load.
#[derive(Clone)]
pub struct Batcher {
    script: &'static Script,
    queue: mpsc::UnboundedSender<Item>,
}

struct Item {
    scope: Scope,
    args: Cmd,
    reply: oneshot::Sender<Result<Value>>,
}

impl Batcher {
    pub fn new(store: &Arc<Store>, script: &'static Script) -> Self {
        // Each caller waits for its reply, which bounds the queue.
        let (queue, items) = mpsc::unbounded_channel();
        tokio::spawn(gather(store.clone(), script, items));
        Self { script, queue }
    }

    /// Every call of one script must have the same number of arguments.
    pub async fn run<T: FromRedisValue>(&self, scope: &Scope, args: Cmd) -> Result<T> {
        let (reply, result) = oneshot::channel();
        self.queue.send(Item { scope: scope.clone(), args, reply }).map_err(|_| Error::unavailable())?;
        convert(self.script, result.await.map_err(|_| Error::unavailable())??)
    }
}

async fn gather(store: Arc<Store>, script: &'static Script, mut queue: mpsc::UnboundedReceiver<Item>) {
    while let Some(first) = queue.recv().await {
        // Lets the other tasks that are ready add theirs.
        tokio::task::yield_now().await;
        let mut items = vec![first];
        items.extend(std::iter::from_fn(|| queue.try_recv().ok()));
        // A script does part of its work once for all of a scope's items.
        items.sort_by(|a, b| (a.scope.slot, a.scope.name()).cmp(&(b.scope.slot, b.scope.name())));
        let clustered = store.routes.load().clustered || !store.is_ready();
        let (mut items, mut calls) = (items.into_iter().peekable(), Vec::new());
        while let Some(slot) = items.peek().map(|item| item.scope.slot) {
            let fits = |item: &Item| !clustered || item.scope.slot == slot;
            let batch = std::iter::from_fn(|| items.next_if(fits)).take(MAX_BATCH).collect();
            calls.push(tokio::spawn(send(store.clone(), script, batch)));
        }
        timeout(LONGEST_ROUND, join_all(calls)).await.ok();
    }
}

async fn send(store: Arc<Store>, script: &'static Script, batch: Vec<Item>) {
    let items: Vec<_> = batch.iter().map(|item| (&item.scope, &item.args)).collect();
    let mut results =
        store.call(script, &items).await.map(|results| results.into_sequence().unwrap_or_default().into_iter());
    for item in batch {
        let result = results.as_mut().map(|results| results.next().unwrap_or_default());
        item.reply.send(result.map_err(|error| error.clone())).ok();
    }
}
