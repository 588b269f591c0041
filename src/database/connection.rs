//! One connection from the pool, on which every statement has a deadline.

use std::{collections::BTreeSet, io, sync::Arc, time::Duration};

use futures::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use sqlx::{Any, AnyConnection, Executor, FromRow, SqlSafeStr, any::AnyRow, pool::PoolConnection};
use tokio::{
    sync::OwnedMutexGuard,
    task::coop::consume_budget,
    time::{Instant, timeout},
};

use super::{
    engine::Engine,
    error::{is_outage, unavailable},
    value::{Row, arguments},
};
use crate::{
    protocol::{Error, Result},
    redis::FaultLog,
    runtime::Supervisor,
    telemetry::Metrics,
};

pub(super) const DEADLINE: Duration = Duration::from_secs(3);
/// Takes the locks in the order of the list.
const LOCK_EACH: &str = "SELECT 1 FROM jsonb_array_elements_text($1::jsonb) AS given, \
    pg_advisory_xact_lock(CAST(given.value AS BIGINT))";

pub(super) struct Shared {
    pub engine: Engine,
    pub metrics: Arc<Metrics>,
    pub supervisor: Supervisor,
    pub faults: Mutex<FaultLog>,
}

impl Shared {
    pub fn report(&self, error: sqlx::Error) -> Error {
        if !is_outage(&error) {
            return Error::internal(error);
        }
        self.faults.lock().warn("the database does not answer", &anyhow::anyhow!("{error}"));
        unavailable()
    }
}

pub struct Connection {
    /// None only while it is dropped.
    pooled: Option<PoolConnection<Any>>,
    pub(super) shared: Arc<Shared>,
    deadline: Duration,
    /// A statement was abandoned before its answer came, so the connection cannot be used again.
    is_waiting: bool,
    is_in_transaction: bool,
    sqlite_turn: Option<OwnedMutexGuard<()>>,
}

impl Connection {
    pub(super) fn new(pooled: PoolConnection<Any>, shared: Arc<Shared>) -> Self {
        let (pooled, deadline) = (Some(pooled), DEADLINE);
        Self { pooled, shared, deadline, is_waiting: false, is_in_transaction: false, sqlite_turn: None }
    }

    pub(super) async fn begin(mut self, statement: &'static str, turn: Option<OwnedMutexGuard<()>>) -> Result<Self> {
        (self.is_in_transaction, self.sqlite_turn) = (true, turn);
        self.run_script(statement).await.map(|()| self)
    }

    /// Gives each later statement this long, in place of 3 s. For work on a whole table.
    pub fn with_deadline(mut self, deadline: Duration) -> Self {
        self.set_deadline(deadline);
        self
    }

    pub fn set_deadline(&mut self, deadline: Duration) {
        self.deadline = deadline;
    }

    /// Gives the number of rows that the statement changed.
    pub async fn execute(&mut self, sql: impl SqlSafeStr, values: Row) -> Result<u64> {
        let query = sqlx::query_with(sql, arguments(values).map_err(Error::internal)?);
        let (began, deadline) = (Instant::now(), self.deadline);
        let outcome = timeout(deadline, query.execute(self.send())).await;
        self.answered(began, outcome.ok()).map(|done| done.rows_affected())
    }

    /// `T` is a tuple of `String`, `i64` and their `Option`s.
    pub async fn fetch<T: for<'row> FromRow<'row, AnyRow>>(
        &mut self,
        sql: impl SqlSafeStr,
        values: Row,
    ) -> Result<Vec<T>> {
        let rows = self.fetch_rows(sql, values).await?;
        rows.iter().map(T::from_row).collect::<Result<_, _>>().map_err(Error::internal)
    }

    pub(super) async fn fetch_rows(&mut self, sql: impl SqlSafeStr, values: Row) -> Result<Vec<AnyRow>> {
        let query = sqlx::query_with(sql, arguments(values).map_err(Error::internal)?);
        let (began, deadline) = (Instant::now(), self.deadline);
        let outcome = timeout(deadline, query.fetch_all(self.send())).await;
        self.answered(began, outcome.ok())
    }

    /// The rows of a query as they arrive, so that memory stays level. The deadline is for each row.
    pub(super) fn stream_rows(
        &mut self,
        sql: impl SqlSafeStr,
        values: Row,
    ) -> Result<impl Stream<Item = Result<AnyRow>> + Send> {
        let query = sqlx::query_with(sql, arguments(values).map_err(Error::internal)?);
        let Self { pooled, shared, deadline, is_waiting, .. } = self;
        let (shared, deadline) = (&**shared, *deadline);
        *is_waiting = true;
        let rows = query.fetch(&mut **pooled.as_mut().expect("it is not being dropped"));
        Ok(stream::try_unfold((rows, is_waiting), move |(mut rows, is_waiting)| async move {
            // Rows that have arrived already never make the task wait, and it would keep its thread from all others.
            consume_budget().await;
            let row = timeout(deadline, rows.next()).await.unwrap_or_else(|_| Some(Err(timed_out())));
            *is_waiting = row.is_some();
            Ok(row.transpose().map_err(|error| shared.report(error))?.map(|row| (row, (rows, is_waiting))))
        }))
    }

    /// Holds a lock on each name until the transaction ends. Take them all in one call, which orders them so that two
    /// transactions cannot wait for each other. SQLite needs none, since it has one writer at a time.
    pub async fn lock(&mut self, names: Vec<String>) -> Result<()> {
        if self.shared.engine == Engine::Postgres {
            let number = |name: &String| Sha256::digest(name).iter().fold(0, |bits, byte| bits << 8 | i64::from(*byte));
            let numbers = serde_json::json!(names.iter().map(number).collect::<BTreeSet<i64>>());
            self.execute(LOCK_EACH, vec![numbers.to_string().into()]).await?;
        }
        Ok(())
    }

    /// After `unavailable`, the transaction may or may not have been committed.
    pub async fn commit(mut self) -> Result<()> {
        self.run_script("COMMIT").await?;
        self.is_in_transaction = false;
        Ok(())
    }

    /// Statements without parameters, which are not prepared.
    pub async fn run_script(&mut self, statements: &'static str) -> Result<()> {
        let (began, deadline) = (Instant::now(), self.deadline);
        let outcome = timeout(deadline, self.send().execute(statements)).await;
        self.answered(began, outcome.ok()).map(drop)
    }

    fn send(&mut self) -> &mut AnyConnection {
        self.is_waiting = true;
        self.pooled.as_mut().expect("it is not being dropped")
    }

    /// `outcome` is None if the deadline passed.
    fn answered<T>(&mut self, began: Instant, outcome: Option<Result<T, sqlx::Error>>) -> Result<T> {
        self.is_waiting = outcome.is_none();
        self.shared.metrics.database_latency.observe(began.elapsed().as_secs_f64());
        outcome.unwrap_or_else(|| Err(timed_out())).map_err(|error| self.shared.report(error))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let Some(mut pooled) = self.pooled.take() else { return };
        if self.is_waiting {
            // The pool would wait for the answer, with no deadline. Closing also ends the transaction.
            drop(pooled.detach());
        } else if self.is_in_transaction {
            let turn = self.sqlite_turn.take();
            self.shared.supervisor.spawn_task("rollback", async move {
                if !matches!(timeout(DEADLINE, pooled.execute("ROLLBACK")).await, Ok(Ok(_))) {
                    drop(pooled.detach());
                }
                drop(turn);
            });
        }
    }
}

fn timed_out() -> sqlx::Error {
    io::Error::new(io::ErrorKind::TimedOut, "a statement passed its deadline").into()
}
