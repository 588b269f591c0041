//! Keeps one primary's connection for commands open, and probes it.

use std::{
    convert::Infallible,
    future::poll_fn,
    pin::pin,
    sync::{Arc, atomic::Ordering},
    task::Poll,
    time::Duration,
};

use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{
    client::Redis,
    fault_log::FaultLog,
    primary::{PROBE_INTERVAL, Primary, REDIAL_INTERVAL, SILENCE},
};
use crate::clock;

/// How long the calls on a connection that has been given up may still get their replies, such as a redirection.
const LAST_REPLIES: Duration = Duration::from_millis(200);
/// Unlike PING, a script that may write fails on a replica.
const PROBE: &str = "#!lua flags=allow-oom\nreturn redis.call('TIME')";

pub async fn keep_connected((redis, primary): (Arc<Redis>, Arc<Primary>)) {
    let (mut faults, mut is_redial) = (FaultLog::default(), false);
    loop {
        let Err(error) = connect_and_probe(&primary, &redis, is_redial, &mut faults).await;
        is_redial = true;
        faults.warn(&format!("Redis at {} takes no commands", primary.address), &error);
        if primary.commands().is_ok() {
            *primary.commands.lock() = Err(Instant::now());
            redis.metrics.redis_reconnects.get_or_create(&[("link", "commands")]).inc();
        }
        if error.downcast_ref::<redis::RedisError>().is_some_and(|error| error.code() == Some("READONLY")) {
            primary.demoted.notify_waiters();
        }
        redis.rediscover.notify_one();
        sleep(REDIAL_INTERVAL).await;
    }
}

async fn connect_and_probe(
    primary: &Primary,
    redis: &Redis,
    is_redial: bool,
    faults: &mut FaultLog,
) -> anyhow::Result<Infallible> {
    let (mut connection, driver) = redis.connector.driven_commands(&primary.address, SILENCE).await?;
    let given_up = CancellationToken::new();
    let mut closed = redis.supervisor.spawn_task("redis_driver", drive(driver, given_up.clone()));
    let _given_up = given_up.drop_guard();
    if is_redial {
        // A primary that was replaced while it was down starts as a primary again, and would take writes.
        redis.confirm_routes().await;
    }
    let probe = redis::cmd("EVAL").arg(PROBE).arg(0).clone();
    probe.exec_async(&mut connection).await?;
    redis.partitions.links.fetch_add(1, Ordering::SeqCst);
    *primary.commands.lock() = Ok(connection.clone());
    faults.clear();
    tracing::info!(address = %primary.address, "connected to Redis");
    loop {
        tokio::select! {
            _ = timeout(PROBE_INTERVAL, primary.suspect.notified()) => {}
            _ = &mut closed => anyhow::bail!("it closed the connection"),
        }
        let (seconds, microseconds): (i64, i64) = probe.query_async(&mut connection).await?;
        redis.clock_offset_ms.store(seconds * 1000 + microseconds / 1000 - clock::unix_ms() as i64, Ordering::Relaxed);
    }
}

/// Moves the connection's bytes. It stops soon after the connection is given up, or a call that was made just before
/// would wait for its own timeout.
async fn drive(driver: impl Future<Output = ()>, given_up: CancellationToken) {
    let cut_off = async {
        given_up.cancelled().await;
        sleep(LAST_REPLIES).await;
    };
    // Tokio would let it take only 128 calls in a turn, and on a busy node the turns are far apart.
    let driver = tokio::task::unconstrained(driver);
    after_ready_tasks(async {
        tokio::select! { () = driver => {}, () = cut_off => {} }
    })
    .await;
}

/// Tokio runs a woken task next, so each call would get a write of its own, and Redis a wake-up. This goes to the back
/// of the queue instead, and the calls of all the tasks that are ready share one write.
async fn after_ready_tasks(driver: impl Future<Output = ()>) {
    let (mut driver, mut has_waited) = (pin!(driver), false);
    poll_fn(|context| {
        if std::mem::take(&mut has_waited) {
            return driver.as_mut().poll(context);
        }
        has_waited = true;
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
