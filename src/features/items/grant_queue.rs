//! The backend's grants. Those that arrive together share a transaction, and so its statements and its wait for the
//! disk. A grant that is refused changes nothing, and does not affect the others.

use std::sync::Arc;

use tokio::sync::{Mutex, mpsc, oneshot};

use super::{
    transaction::{Grant, ItemTransaction},
    types::{Inventory, ItemChanges, Source},
};
use crate::{
    context::Context,
    database::unavailable,
    features::accounts::{StoredLink, moving},
    protocol::{Error, Result, UserId},
    redis::IdempotencyKey,
    runtime::Importance,
    write_through::{NewAnswer, WriteThrough, erased_meanwhile},
};

/// One gathers grants while the other waits for its commit.
const WORKERS: usize = 2;
/// PostgreSQL's table of locks has room for this many per connection by default.
const GRANTS_PER_TRANSACTION: usize = 64;
const MOST_WAITING: usize = 1024;

pub(super) struct GrantRequest {
    pub user: UserId,
    pub changes: ItemChanges,
    pub key: Option<IdempotencyKey>,
    pub began_ms: u64,
}

type Waiting = (GrantRequest, oneshot::Sender<Result<Inventory>>);

pub(super) struct GrantQueue(mpsc::Sender<Waiting>);

struct Worker {
    context: Context,
    write_through: Arc<WriteThrough>,
    waiting: Mutex<mpsc::Receiver<Waiting>>,
}

impl GrantQueue {
    pub fn start(context: &Context, write_through: &Arc<WriteThrough>) -> Self {
        let (sender, receiver) = mpsc::channel(MOST_WAITING);
        let worker = Arc::new(Worker {
            context: context.clone(),
            write_through: write_through.clone(),
            waiting: receiver.into(),
        });
        for _ in 0..WORKERS {
            context.supervisor.spawn_worker("grants", Importance::Ordinary, worker.clone(), Worker::run);
        }
        Self(sender)
    }

    pub async fn grant(&self, request: GrantRequest) -> Result<Inventory> {
        let (reply, answer) = oneshot::channel();
        self.0.send((request, reply)).await.map_err(|_| unavailable())?;
        answer.await.map_err(Error::internal)?
    }
}

impl Worker {
    async fn run(self: Arc<Self>) {
        let mut batch = Vec::new();
        while self.waiting.lock().await.recv_many(&mut batch, GRANTS_PER_TRANSACTION).await > 0 {
            // Nobody waits for a request that has passed its deadline.
            let (requests, replies): (Vec<_>, Vec<_>) = batch.drain(..).filter(|(_, reply)| !reply.is_closed()).unzip();
            let answers = self.commit(&requests).await.unwrap_or_else(|error| vec![Err(error); requests.len()]);
            replies.into_iter().zip(answers).for_each(|(reply, answer)| drop(reply.send(answer)));
        }
    }

    async fn commit(&self, requests: &[GrantRequest]) -> Result<Vec<Result<Inventory>>> {
        let users: Vec<_> = requests.iter().map(|request| &request.user).collect();
        let keys: Vec<_> = requests.iter().filter_map(|request| request.key.as_ref()).collect();
        let mut transaction = ItemTransaction::new(&self.context, self.write_through.begin_for_all(&users).await?);
        let mut known_answers = transaction.recall_all::<Inventory>(&keys).await?;
        let erased_at = transaction.erasure_times(&users).await?;
        let linked = StoredLink::accounts_of(&mut transaction, &users).await?;
        transaction.load(&users).await?;

        let (mut answers, mut new_answers) = (Vec::new(), Vec::new());
        for request @ GrantRequest { user, key, began_ms, .. } in requests {
            let answer = if let Some(answer) = key.as_ref().and_then(|key| known_answers.get(&key.digest)) {
                answer.clone()
            } else if erased_at.get(user) >= Some(began_ms) {
                Err(erased_meanwhile())
            } else if linked.contains_key(user) {
                Err(moving())
            } else {
                let answer = apply(&mut transaction, request).await;
                if let (Some(key), Ok(inventory)) = (key, &answer) {
                    new_answers.push(NewAnswer::new(key, user, inventory, *began_ms)?);
                    known_answers.insert(key.digest.clone(), answer.clone());
                }
                answer
            };
            answers.push(answer);
        }
        transaction.record_all(&new_answers).await?;
        transaction.commit(()).await.map(|()| answers)
    }
}

async fn apply(transaction: &mut ItemTransaction<'_>, request: &GrantRequest) -> Result<Inventory> {
    let GrantRequest { user, changes: ItemChanges { add, reason }, began_ms, .. } = request;
    // As in `check_not_erased_since`, so that an erasure which is on its way deletes the entry.
    transaction.now_ms = *began_ms;
    let reason = reason.as_deref().map(String::from);
    transaction.grant(Grant { user, gained: &add.gained, spent: &add.spent, source: Source::Backend, reason }).await?;
    transaction.inventory(user).await.cloned()
}
