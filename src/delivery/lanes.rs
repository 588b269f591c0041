//! The tasks that write outboxes to their sockets, in passes.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use tokio::{net::tcp::OwnedWriteHalf, sync::mpsc, task::yield_now, time::sleep};

use super::Outbox;

const PAUSE_PER_SOCKET: Duration = Duration::from_micros(5);
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const WRITES_PER_TURN: usize = 64;
const CROWD: usize = 200;

/// Crowds have a lane of their own, so that a reply or a small room never waits behind thousands of writes.
#[derive(Clone, Copy)]
pub enum Lane {
    Direct,
    Crowd,
}

impl Lane {
    pub fn for_audience(sockets: usize) -> Self {
        if sockets < CROWD { Self::Direct } else { Self::Crowd }
    }
}

/// Rests after a pass over many sockets, so that the next write to each carries more. Light load gets no pause.
pub async fn pause_after(sockets: usize) {
    let pause = PAUSE_PER_SOCKET.saturating_mul(sockets as u32);
    if pause >= SHORTEST_PAUSE {
        sleep(pause.min(LONGEST_PAUSE)).await;
    }
}

/// A set of writers for each worker thread, with the outboxes dealt among them.
pub struct Lanes {
    writers: Vec<Arc<Writers>>,
    dealt: AtomicUsize,
}

pub(super) struct Writers {
    /// An outbox is in a lane at most once, which bounds these.
    lanes: [mpsc::UnboundedSender<Arc<Outbox>>; 2],
    pub outbox_bytes: usize,
}

impl Lanes {
    pub fn start(outbox_bytes: usize) -> Self {
        let start_lane = |lane| {
            let (sender, outboxes) = mpsc::unbounded_channel();
            tokio::spawn(write_in_passes(outboxes, lane));
            sender
        };
        let threads = tokio::runtime::Handle::current().metrics().num_workers();
        let start_writers = |_| Arc::new(Writers { lanes: [Lane::Direct, Lane::Crowd].map(start_lane), outbox_bytes });
        Self { writers: (0..threads).map(start_writers).collect(), dealt: AtomicUsize::new(0) }
    }

    pub fn outbox(&self, socket: OwnedWriteHalf) -> Arc<Outbox> {
        Outbox::new(socket, self.writers[self.dealt.fetch_add(1, Ordering::Relaxed) % self.writers.len()].clone())
    }
}

impl Writers {
    pub fn schedule(&self, outbox: Arc<Outbox>, lane: Lane) {
        self.lanes[lane as usize].send(outbox).ok();
    }
}

async fn write_in_passes(mut outboxes: mpsc::UnboundedReceiver<Arc<Outbox>>, lane: Lane) {
    let mut pass = Vec::new();
    while let Some(first) = outboxes.recv().await {
        // Lets the tasks that are ready queue theirs, so that a reply and its event share a write.
        yield_now().await;
        pass.push(first);
        pass.extend(std::iter::from_fn(|| outboxes.try_recv().ok()));
        let sockets = pass.len();
        for (written, outbox) in pass.drain(..).enumerate() {
            outbox.flush(lane);
            if (written + 1) % WRITES_PER_TURN == 0 {
                yield_now().await;
            }
        }
        pause_after(sockets).await;
    }
}
