//! Marks that say when a message was due, and a histogram of how late they arrive.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use memchr::memmem::Finder;

const DIGITS: usize = 10;
/// Words, so that a word filter has its usual work.
const PADDING: &str = " Anyone up for one more round on the harbour map? We need a healer, and somebody who can tank.";
const BUCKET_US: u64 = 100;
const BUCKETS: usize = 100_000;

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
static MARK: LazyLock<Finder> = LazyLock::new(|| Finder::new("@~"));

pub fn now_us() -> u64 {
    ORIGIN.elapsed().as_micros() as u64
}

pub async fn sleep_until(due_us: u64) {
    if due_us > now_us() {
        tokio::time::sleep_until((*ORIGIN + Duration::from_micros(due_us)).into()).await;
    }
}

/// A text of `bytes` that carries its time. It is never shorter than the mark.
pub fn marked(due_us: u64, bytes: usize) -> String {
    let mut text = format!("@~{due_us:0DIGITS$}");
    let bytes = bytes.max(text.len());
    while text.len() < bytes {
        text += PADDING;
    }
    text.truncate(bytes);
    text
}

/// Searches the bytes, since parsing every message would make the generator the bottleneck.
pub fn find_mark(payload: &[u8]) -> Option<u64> {
    let digits = payload[MARK.find(payload)? + MARK.needle().len()..].get(..DIGITS)?;
    Some(digits.iter().fold(0, |sum, digit| sum * 10 + u64::from(digit & 0xf)))
}

/// In steps of 0.1 ms, up to 10 s.
pub struct Delays {
    histogram: Vec<u64>,
    pub count: u64,
}

impl Default for Delays {
    fn default() -> Self {
        Self { histogram: vec![0; BUCKETS], count: 0 }
    }
}

impl Delays {
    pub fn record(&mut self, due_us: u64, now_us: u64) {
        self.histogram[((now_us.saturating_sub(due_us) / BUCKET_US) as usize).min(BUCKETS - 1)] += 1;
        self.count += 1;
    }

    pub fn percentile_ms(&self, fraction: f64) -> f64 {
        let mut remaining = (self.count as f64 * fraction).ceil() as i64;
        let bucket = self.histogram.iter().position(|&count| {
            remaining -= count as i64;
            remaining <= 0
        });
        (bucket.unwrap_or(BUCKETS) as u64 * BUCKET_US) as f64 / 1e3
    }
}
