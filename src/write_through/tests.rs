//! The outbox's workers, on SQLite. No handler of a node can be made to fail, panic or hang from outside.

use std::{net::TcpListener, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::{
    sync::mpsc::{UnboundedReceiver, unbounded_channel},
    time::{sleep, timeout},
};

use super::{Begun, OutboxHandlers, OutboxJob, WriteThrough, outbox, transaction::Transaction};
use crate::{
    config::Config,
    context::Context,
    database::Database,
    protocol::{Error, UserId},
};

const PATIENCE: Duration = Duration::from_secs(25);

#[derive(Serialize, Deserialize)]
struct Sound(u64);

impl OutboxJob for Sound {
    const KIND: &'static str = "sound";
}

#[derive(Serialize, Deserialize)]
enum Faulty {
    Fails,
    Panics,
    Hangs,
}

impl OutboxJob for Faulty {
    const KIND: &'static str = "faulty";
}

struct World {
    folder: TempDir,
    /// It stands where Redis would, and never answers.
    redis: TcpListener,
}

impl World {
    fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), redis: TcpListener::bind("127.0.0.1:0").unwrap() }
    }

    async fn node(&self) -> (Arc<WriteThrough>, Arc<Database>) {
        let mut config = Config::default();
        config.redis.url = format!("redis://{}", self.redis.local_addr().unwrap()).as_str().into();
        config.database.url = Some(format!("sqlite://{}/test.db", self.folder.path().display()).as_str().into());
        let context = Context::start(config).unwrap();
        let database = context.database.clone().unwrap();
        database.migrate().await.unwrap();
        database.set_up(true);
        (WriteThrough::start(&context), database)
    }
}

/// Gives the runs of the sound jobs, by their numbers, and those of the faulty ones.
fn start_workers(node: &Arc<WriteThrough>) -> (UnboundedReceiver<u64>, UnboundedReceiver<()>) {
    let (mut handlers, sound, faulty) = (OutboxHandlers::default(), unbounded_channel(), unbounded_channel());
    handlers.on(sound.0, |runs, Sound(number)| async move { runs.send(number).map_err(Error::internal) });
    handlers.on(faulty.0, |runs, job: Faulty| async move {
        runs.send(()).ok();
        match job {
            Faulty::Fails => Err(Error::unavailable()),
            Faulty::Panics => panic!("a planned panic"),
            Faulty::Hangs => std::future::pending().await,
        }
    });
    handlers.start(node);
    (sound.1, faulty.1)
}

async fn with_jobs<J: OutboxJob>(node: &WriteThrough, jobs: impl IntoIterator<Item = J>) -> Transaction<'_> {
    let ana: UserId = "ana".parse().unwrap();
    let Begun::First(mut transaction) = node.begin::<()>(&ana, &[], None).await.unwrap() else { unreachable!() };
    for job in jobs {
        transaction.enqueue(&ana, &job).await.unwrap();
    }
    transaction
}

async fn next<T>(runs: &mut UnboundedReceiver<T>) -> T {
    timeout(PATIENCE, runs.recv()).await.expect("a job runs").unwrap()
}

async fn empties(database: &Database, kind: &str) {
    let is_empty = async {
        while outbox::peek(database, kind).await.unwrap().is_some() {
            sleep(Duration::from_millis(10)).await;
        }
    };
    timeout(PATIENCE, is_empty).await.expect("the outbox empties");
}

#[tokio::test]
async fn two_nodes_run_each_committed_job_once_while_another_kind_hangs() {
    let world = World::new();
    let ((a, database), (b, _)) = (world.node().await, world.node().await);
    let (mut on_a, mut on_b) = (start_workers(&a), start_workers(&b));
    with_jobs(&a, (0..40).map(|_| Faulty::Hangs)).await.commit(()).await.unwrap();
    next(&mut on_a.1).await;

    drop(with_jobs(&a, [Sound(1000)]).await);
    for (node, numbers) in [(&a, 0..50), (&b, 50..100)] {
        with_jobs(node, numbers.map(Sound)).await.commit(()).await.unwrap();
    }

    empties(&database, Sound::KIND).await;
    let mut runs = Vec::from_iter(std::iter::from_fn(|| on_a.0.try_recv().or_else(|_| on_b.0.try_recv()).ok()));
    runs.sort();
    assert_eq!(runs, Vec::from_iter(0..100));
}

#[tokio::test]
async fn a_job_that_fails_or_panics_runs_again() {
    for job in [Faulty::Fails, Faulty::Panics] {
        let world = World::new();
        let (node, _) = world.node().await;
        let (_sound, mut runs) = start_workers(&node);

        with_jobs(&node, [job]).await.commit(()).await.unwrap();

        for _ in 0..3 {
            next(&mut runs).await;
        }
        let labels = [("kind", Faulty::KIND), ("outcome", "failed")];
        assert!(node.context.metrics.jobs.get_or_create(&labels).get() >= 2);
    }
}

#[tokio::test]
async fn a_claim_ends_with_its_lease_and_then_cannot_change_the_row() {
    let world = World::new();
    let (node, database) = world.node().await;
    let transaction = with_jobs(&node, [Sound(1)]).await;
    let now = transaction.now_ms;
    transaction.commit(()).await.unwrap();
    let claim = async |at_ms| outbox::claim(&database, Sound::KIND, at_ms, 10).await.unwrap().pop();

    let stalled = claim(now).await.unwrap();
    assert!(claim(now + outbox::LEASE_MS - 1).await.is_none());
    let successor = claim(now + outbox::LEASE_MS).await.unwrap();

    assert!(!stalled.postpone(&database, u64::MAX).await.unwrap());
    assert!(successor.postpone(&database, now).await.unwrap());
    // A node that has committed nothing finds the row by polling.
    let (mut runs, _faulty) = start_workers(&world.node().await.0);
    assert_eq!(next(&mut runs).await, 1);
    empties(&database, Sound::KIND).await;
}
