//! How fast one connection may send.

use tokio::time::Instant;

/// How many refusals in quick succession make a flood.
const TOLERATED_REFUSALS: f64 = 200.0;
const CONTROL_FRAMES_PER_SECOND: f64 = 1000.0;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Allowed,
    Limited { retry_after_ms: u64 },
    Flooding,
}

/// Three token buckets on one clock.
pub struct Throttle {
    per_second: f64,
    requests: f64,
    refusals: f64,
    control_frames: f64,
    filled: Instant,
}

impl Throttle {
    pub fn new(per_second: u64, now: Instant) -> Self {
        let (per_second, control_frames) = (per_second as f64, CONTROL_FRAMES_PER_SECOND);
        Self { per_second, requests: 2.0 * per_second, refusals: TOLERATED_REFUSALS, control_frames, filled: now }
    }

    pub fn request(&mut self, now: Instant) -> Verdict {
        self.refill(now);
        if take(&mut self.requests) {
            Verdict::Allowed
        } else if take(&mut self.refusals) {
            Verdict::Limited { retry_after_ms: ((1.0 - self.requests) / self.per_second * 1000.0).ceil() as u64 }
        } else {
            Verdict::Flooding
        }
    }

    /// False for a flood of pings or pongs.
    pub fn control_frame(&mut self, now: Instant) -> bool {
        self.refill(now);
        take(&mut self.control_frames)
    }

    fn refill(&mut self, now: Instant) {
        let seconds = (now - std::mem::replace(&mut self.filled, now)).as_secs_f64();
        self.requests = (self.requests + seconds * self.per_second).min(2.0 * self.per_second);
        self.refusals = (self.refusals + seconds * self.per_second).min(TOLERATED_REFUSALS);
        self.control_frames =
            (self.control_frames + seconds * CONTROL_FRAMES_PER_SECOND).min(CONTROL_FRAMES_PER_SECOND);
    }
}

fn take(tokens: &mut f64) -> bool {
    let available = *tokens >= 1.0;
    *tokens -= f64::from(u8::from(available));
    available
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_burst_of_twice_the_rate_passes_and_the_stated_wait_is_enough() {
        let start = Instant::now();
        let mut throttle = Throttle::new(4, start);

        assert!((0..8).all(|_| throttle.request(start) == Verdict::Allowed));
        assert_eq!(throttle.request(start), Verdict::Limited { retry_after_ms: 250 });
        assert_eq!(throttle.request(start + Duration::from_millis(250)), Verdict::Allowed);
    }
}
