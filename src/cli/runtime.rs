//! The async runtime of the `lobbyd` program.

use std::{
    cell::Cell,
    io,
    time::{Duration, Instant},
};

use tokio::runtime::{Builder, Runtime};

const RELEASE_INTERVAL: Duration = Duration::from_secs(2);

pub fn start() -> io::Result<Runtime> {
    Builder::new_multi_thread().enable_all().on_thread_park(release_free_memory).build()
}

/// Left alone, mimalloc returns memory only as more is asked for, so a node that goes quiet would keep its peak.
fn release_free_memory() {
    thread_local!(static RELEASED: Cell<Instant> = Cell::new(Instant::now()));
    if RELEASED.get().elapsed() >= RELEASE_INTERVAL {
        mimalloc::collect(true);
        RELEASED.set(Instant::now());
    }
}
