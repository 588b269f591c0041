//! The async runtime of the `lobbyd` program.

use std::{
    cell::Cell,
    io,
    thread::available_parallelism,
    time::{Duration, Instant},
};

use tokio::runtime::{Builder, Runtime};

const RELEASE_INTERVAL: Duration = Duration::from_secs(2);

pub fn start() -> io::Result<Runtime> {
    // With one core there is no work to share, and the scheduler for one thread is cheaper.
    let has_one_core = available_parallelism().is_ok_and(|cores| cores.get() == 1);
    let mut builder = if has_one_core { Builder::new_current_thread() } else { Builder::new_multi_thread() };
    builder.enable_all().on_thread_park(release_free_memory).build()
}

/// Left alone, mimalloc returns memory only as more is asked for, so a node that goes quiet would keep its peak.
fn release_free_memory() {
    thread_local!(static RELEASED: Cell<Instant> = Cell::new(Instant::now()));
    if RELEASED.get().elapsed() >= RELEASE_INTERVAL {
        mimalloc::collect(true);
        RELEASED.set(Instant::now());
    }
}
