//! One request's transaction.

use std::ops::{Deref, DerefMut};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    outbox::{self, OutboxJob},
    service::WriteThrough,
};
use crate::{
    database::{Connection, values},
    protocol::{Code, Error, ErrorReason, Result, UserId},
    redis::{IdempotencyKey, decode},
};

const RECALL: &str = "SELECT answer FROM idempotency_keys WHERE digest = $1 AND expires_at > $2";
const ERASED_SINCE: &str = "SELECT erased_at FROM erasures WHERE user_id = $1 AND erased_at >= $2";
// The row that it replaces has expired, and is yet to be pruned.
const RECORD: &str = "INSERT INTO idempotency_keys (digest, user_id, answer, created_at, expires_at) \
    VALUES ($1, $2, $3, $4, $5) ON CONFLICT (digest) DO UPDATE SET user_id = excluded.user_id, \
    answer = excluded.answer, created_at = excluded.created_at, expires_at = excluded.expires_at";

pub enum Begun<'a, Answer> {
    First(Transaction<'a>),
    /// A request with the same idempotency key has been committed, with this answer.
    Repeat(Answer),
}

/// A connection inside a transaction. Dropping it rolls everything back, so a refused request leaves no key.
pub struct Transaction<'a> {
    service: &'a WriteThrough,
    connection: Connection,
    user: UserId,
    key: Option<IdempotencyKey>,
    queued_kinds: Vec<&'static str>,
    /// The time of the change, by Redis's clock.
    pub now_ms: u64,
}

impl WriteThrough {
    /// Begins a change to the data of `user`, and of `others`. It waits for every other transaction of those users, so
    /// what it reads of them stays true until it commits, and a repeat waits for the request that it repeats.
    /// The stored answer belongs to `user`, and goes when they are erased.
    pub async fn begin<Answer: DeserializeOwned>(
        &self,
        user: &UserId,
        others: &[&UserId],
        key: Option<IdempotencyKey>,
    ) -> Result<Begun<'_, Answer>> {
        let mut connection = self.context.database()?.begin().await?;
        lock_users(&mut connection, &[others, &[user]].concat()).await?;
        let now_ms = self.context.redis.now_ms();
        if let Some(answer) = self.stored_answer(&mut connection, &key).await? {
            return Ok(Begun::Repeat(answer));
        }
        let (user, queued_kinds) = (user.clone(), Vec::new());
        Ok(Begun::First(Transaction { service: self, connection, user, key, queued_kinds, now_ms }))
    }

    /// The answer that a repeat would get, for a request that is about to be refused before it begins.
    pub async fn recall<Answer: DeserializeOwned>(&self, key: &Option<IdempotencyKey>) -> Result<Option<Answer>> {
        if key.is_none() {
            return Ok(None);
        }
        self.stored_answer(&mut self.context.database()?.connect().await?, key).await
    }

    async fn stored_answer<Answer: DeserializeOwned>(
        &self,
        connection: &mut Connection,
        key: &Option<IdempotencyKey>,
    ) -> Result<Option<Answer>> {
        let Some(key) = key else { return Ok(None) };
        let found = connection.fetch::<(Option<String>,)>(RECALL, values![&key.digest, self.context.redis.now_ms()]);
        let Some((answer,)) = found.await?.pop() else { return Ok(None) };
        self.count("repeated");
        let erased = || {
            Code::NotFound
                .because("this is a repeat of a request whose user has since been erased")
                .reason(ErrorReason::UserErased)
        };
        decode(answer.ok_or_else(erased)?.as_bytes()).map(Some)
    }

    fn count(&self, outcome: &'static str) {
        self.context.metrics.database_transactions.get_or_create(&[("outcome", outcome)]).inc();
    }
}

impl Transaction<'_> {
    /// Refuses a request that began before its user was erased. The change also takes the request's time, so that an
    /// erasure which has happened, but has yet to reach the database, deletes it on arrival.
    pub async fn check_not_erased_since(&mut self, user: &UserId, began_ms: u64) -> Result<()> {
        self.now_ms = began_ms;
        if self.connection.fetch::<(i64,)>(ERASED_SINCE, values![user, began_ms]).await?.is_empty() {
            Ok(())
        } else {
            Err(Code::NotFound
                .because("the user was erased while this request was under way")
                .reason(ErrorReason::UserErased))
        }
    }

    /// Has `job` run after the commit, at least once. Erasing `user` cancels it.
    pub async fn enqueue<J: OutboxJob>(&mut self, user: &UserId, job: &J) -> Result<()> {
        self.queued_kinds.push(J::KIND);
        outbox::add(&mut self.connection, user, job, self.now_ms).await
    }

    /// Stores `answer` for repeats of the request, commits, and gives it back.
    pub async fn commit<Answer: Serialize>(mut self, answer: Answer) -> Result<Answer> {
        if let Some(key) = &self.key {
            let json = serde_json::to_string(&answer).map_err(Error::internal)?;
            let row = values![&key.digest, &self.user, json, self.now_ms, self.now_ms + key.ttl_ms];
            self.connection.execute(RECORD, row).await?;
        }
        self.connection.commit().await?;
        self.service.count("committed");
        self.queued_kinds.iter().for_each(|kind| self.service.wake_up(kind).notify_one());
        Ok(answer)
    }
}

impl Deref for Transaction<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

impl DerefMut for Transaction<'_> {
    fn deref_mut(&mut self) -> &mut Connection {
        &mut self.connection
    }
}

/// Takes the locks that [`WriteThrough::begin`] takes, for a transaction that serves no request.
pub async fn lock_users(transaction: &mut Connection, users: &[&UserId]) -> Result<()> {
    transaction.lock(users.iter().map(|user| format!("user:{user}")).collect()).await
}
