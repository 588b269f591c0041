//! A real node in the test's process, whose clock moves only when the test moves it.
//!
//! To test a promise such as "within a second", advance the node by a second and then expect the event as usual. A
//! node that needs more of its own time never sends the event, and a busy machine only makes the test slower.
//! Redis's clock and the time of day run on, so this suits only promises that rest on the node's timers.

use std::ops::Deref;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::task::yield_now;
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use super::node::{Endpoint, Launch};
use super::panics::Panics;
use super::proxy::Proxy;
use super::wait::within;

/// A timer fires at the end of the step in which it is due.
const STEP: Duration = Duration::from_millis(20);

/// How far to move the clock, and whom to tell once the node has nothing left to do.
type Move = (Duration, oneshot::Sender<()>);

pub struct PausedNode {
    /// The node's only way to Redis.
    pub link: Proxy,
    endpoint: Endpoint,
    moves: mpsc::UnboundedSender<Move>,
    panics: Panics,
    signals: Signals,
    thread: Option<JoinHandle<()>>,
}

#[derive(Clone, Default)]
struct Signals {
    drain: CancellationToken,
    drained: CancellationToken,
    kill: CancellationToken,
}

impl PausedNode {
    /// `launch` must lead to Redis through `link`.
    pub(super) async fn start(launch: &Launch, link: Proxy) -> Self {
        link.follow_exchanges();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap().into_std().unwrap();
        let endpoint = Endpoint { address: listener.local_addr().unwrap() };
        let (moves, moves_to_make) = mpsc::unbounded_channel();
        let (config, panics, signals) = (launch.read_config(), Panics::default(), Signals::default());
        let thread = std::thread::spawn({
            let (panics, signals) = (panics.clone(), signals.clone());
            move || run(config, listener, moves_to_make, panics, signals)
        });
        let node = Self { link, endpoint, moves, panics, signals, thread: Some(thread) };
        node.advance_until("the node is ready", async || node.status("/readyz").await == 200).await;
        node
    }

    /// Moves the clock by exactly this much, in steps. Before and after each, the node does all that it can.
    pub async fn advance(&self, time: Duration) {
        self.settle().await;
        let mut left = time;
        while !left.is_zero() {
            let step = left.min(STEP);
            within("the node is idle", self.step(step)).await;
            left -= step;
        }
    }

    /// For getting to a state that no promise is about.
    pub async fn advance_until(&self, what: &str, mut condition: impl AsyncFnMut() -> bool) {
        within(what, async {
            self.settle().await;
            while !condition().await {
                self.step(STEP).await;
            }
        })
        .await;
    }

    /// Waits until the node has dealt with everything that was sent to it, while its clock stands still.
    pub async fn settle(&self) {
        within("the node is idle", async {
            self.step(Duration::ZERO).await;
            self.link.flush_publishes().await;
            self.step(Duration::ZERO).await;
        })
        .await;
    }

    /// The task that next opens a span or logs an event with all of `words` panics.
    pub fn panic_at(&self, words: &[&str]) {
        self.panics.plan(words);
    }

    pub fn has_panicked(&self) -> bool {
        !self.panics.is_pending()
    }

    /// Does what SIGTERM does to the binary.
    pub fn begin_draining(&self) {
        self.signals.drain.cancel();
    }

    pub fn has_stopped(&self) -> bool {
        self.signals.drained.is_cancelled()
    }

    /// Ends after a round in which the node had every reply and sent Redis nothing new.
    async fn step(&self, mut time: Duration) {
        loop {
            let activity = self.link.all_answered().await;
            poll_sockets().await;
            let (idle, becomes_idle) = oneshot::channel();
            self.moves.send((std::mem::take(&mut time), idle)).expect("the node runs");
            becomes_idle.await.expect("the node runs");
            poll_sockets().await;
            if self.link.all_answered().await == activity {
                return;
            }
        }
    }
}

/// Lets the proxy, which shares the test's single thread, read what has reached its sockets. The runtime asks the
/// kernel during the first yield, and runs the tasks that this woke during the second.
async fn poll_sockets() {
    yield_now().await;
    yield_now().await;
}

fn run(
    config: lobbyd::Config,
    listener: std::net::TcpListener,
    mut moves: mpsc::UnboundedReceiver<Move>,
    panics: Panics,
    signals: Signals,
) {
    let logs = tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_test_writer())
        .with(panics)
        .with(Targets::new().with_target("lobbyd", Level::DEBUG));
    let _logs = tracing::subscriber::set_default(logs);

    let out_of_work = Arc::new(Notify::new());
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .start_paused(true)
        .on_thread_park({
            let out_of_work = out_of_work.clone();
            move || out_of_work.notify_waiters()
        })
        .build()
        .unwrap();
    // An idle runtime skips ahead to its next timer, unless a blocking task is running.
    let (_release, released) = std::sync::mpsc::channel::<()>();
    runtime.spawn_blocking(move || released.recv());

    let serve = async {
        lobbyd::serve(config, TcpListener::from_std(listener).unwrap(), signals.drain.cancelled()).await.unwrap();
        signals.drained.cancel();
    };
    let move_clock = async {
        while let Some((time, idle)) = moves.recv().await {
            tokio::time::advance(time).await;
            // The runtime reads its sockets after running out of work, so the second time covers what they held.
            out_of_work.notified().await;
            out_of_work.notified().await;
            idle.send(()).ok();
        }
    };
    runtime.block_on(signals.kill.run_until_cancelled(futures::future::join(serve, move_clock)));
}

impl Deref for PausedNode {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}

impl Drop for PausedNode {
    fn drop(&mut self) {
        self.signals.kill.cancel();
        let ended = self.thread.take().map(JoinHandle::join);
        if !std::thread::panicking() {
            assert!(matches!(ended, Some(Ok(()))) && self.panics.unplanned() == 0, "the node panicked");
        }
    }
}
