//! The transaction of one request, or of several that share it.

use std::{
    collections::HashMap,
    ops::{Deref, DerefMut},
};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    outbox::{self, OutboxJob},
    service::WriteThrough,
    tables::IDEMPOTENCY_KEYS,
};
use crate::{
    database::{Connection, Row, Table, integer, user, values},
    protocol::{Code, Error, ErrorReason, Result, User, UserId},
    redis::{IdempotencyKey, decode},
};

const RECALL: &str = "SELECT answer FROM idempotency_keys WHERE digest = $1 AND expires_at > $2";
const ERASED_SINCE: &str = "SELECT erased_at FROM erasures WHERE user_id = $1 AND erased_at >= $2";

/// The columns of `erasures` that matter here.
static ERASURES: Table = Table { name: "erasures", columns: &[user("user_id"), integer("erased_at")], primary_key: 1 };

/// An answer to store for the repeats of its request. It goes when `user` is erased.
#[derive(Serialize)]
pub struct NewAnswer(Row);

impl NewAnswer {
    pub fn new(key: &IdempotencyKey, user: &UserId, answer: &impl Serialize, now_ms: u64) -> Result<Self> {
        let json = serde_json::to_string(answer).map_err(Error::internal)?;
        Ok(Self(values![&key.digest, user, json, now_ms, now_ms + key.ttl_ms]))
    }
}

pub enum Begun<Open, Answer> {
    First(Open),
    /// A request with the same idempotency key has been committed, with this answer.
    Repeat(Answer),
}

/// Gives the transaction of a [`Begun`], or returns the first answer to a request that is a repeat.
macro_rules! unless_repeat {
    ($begun:expr) => {
        match $begun {
            $crate::write_through::Begun::First(transaction) => transaction,
            $crate::write_through::Begun::Repeat(answer) => return Ok(answer),
        }
    };
}
pub(crate) use unless_repeat;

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
    ) -> Result<Begun<Transaction<'_>, Answer>> {
        let mut transaction = self.begin_for_all(&[others, &[user]].concat()).await?;
        if let Some(answer) = self.stored_answer(&mut transaction, &key).await? {
            return Ok(Begun::Repeat(answer));
        }
        Ok(Begun::First(Transaction { user: user.clone(), key, ..transaction }))
    }

    /// As [`Self::begin`], with no idempotency key of its own.
    pub async fn begin_for_all(&self, users: &[&UserId]) -> Result<Transaction<'_>> {
        let mut connection = self.context.database()?.begin().await?;
        lock_users(&mut connection, users).await?;
        let (user, now_ms) = (User::server().id, self.context.redis.now_ms());
        Ok(Transaction { service: self, connection, user, key: None, queued_kinds: Vec::new(), now_ms })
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
        found.await?.pop().map(|(answer,)| self.repeat(answer.as_deref())).transpose()
    }

    fn repeat<Answer: DeserializeOwned>(&self, stored: Option<&str>) -> Result<Answer> {
        self.count("repeated");
        let erased = || {
            Code::NotFound
                .because("this is a repeat of a request whose user has since been erased")
                .reason(ErrorReason::UserErased)
        };
        decode(stored.ok_or_else(erased)?.as_bytes())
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
            Err(erased_meanwhile())
        }
    }

    /// When those of the users who have been erased last were.
    pub async fn erasure_times(&mut self, users: &[&UserId]) -> Result<HashMap<UserId, u64>> {
        let read = |row: &Row| Some((row[0].as_str()?.parse().ok()?, row[1].as_i64()? as u64));
        Ok(self.connection.select_few(&ERASURES, users).await?.iter().filter_map(read).collect())
    }

    /// The answers of the keys that have one, by digest.
    pub async fn recall_all<Answer: DeserializeOwned>(
        &mut self,
        keys: &[&IdempotencyKey],
    ) -> Result<HashMap<String, Result<Answer>>> {
        let digests: Vec<_> = keys.iter().map(|key| &key.digest).collect();
        let rows = self.connection.select_few(&IDEMPOTENCY_KEYS, &digests).await?;
        let live = rows.iter().filter(|row| row[4].as_i64() > Some(self.now_ms as i64));
        Ok(live.filter_map(|row| Some((row[0].as_str()?.into(), self.service.repeat(row[2].as_str())))).collect())
    }

    /// A row that one of them replaces has expired, and is yet to be pruned.
    pub async fn record_all(&mut self, answers: &[NewAnswer]) -> Result<()> {
        self.connection.upsert(&IDEMPOTENCY_KEYS, answers).await
    }

    /// As [`Self::enqueue`], for a job that no erasure cancels.
    pub async fn enqueue_shared<J: OutboxJob>(&mut self, job: &J) -> Result<()> {
        self.enqueue(&User::server().id, job).await
    }

    /// Has `job` run after the commit, at least once. Erasing `user` cancels it.
    pub async fn enqueue<J: OutboxJob>(&mut self, user: &UserId, job: &J) -> Result<()> {
        self.queued_kinds.push(J::KIND);
        outbox::add(&mut self.connection, user, job, self.now_ms, self.now_ms).await
    }

    /// Stores `answer` for repeats of the request, commits, and gives it back.
    pub async fn commit<Answer: Serialize>(mut self, answer: Answer) -> Result<Answer> {
        if let Some(key) = &self.key {
            let stored = NewAnswer::new(key, &self.user, &answer, self.now_ms)?;
            self.record_all(&[stored]).await?;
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

pub fn erased_meanwhile() -> Error {
    Code::NotFound.because("the user was erased while this request was under way").reason(ErrorReason::UserErased)
}

/// Takes the locks that [`WriteThrough::begin`] takes, for a transaction that serves no request.
pub async fn lock_users(transaction: &mut Connection, users: &[&UserId]) -> Result<()> {
    transaction.lock(users.iter().map(|user| format!("user:{user}")).collect()).await
}
