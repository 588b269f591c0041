//! How writes to large audiences are kept from delaying everything else.

use std::time::Duration;

use tokio::time::sleep;

const PAUSE_PER_SOCKET: Duration = Duration::from_micros(5);
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const CROWD_SOCKETS: usize = 200;
/// The crowd's writer pauses only as far as a pass and its pause stay within this, since an event may wait for both.
const LONGEST_CYCLE: Duration = Duration::from_millis(160);

/// Which writer task sends a frame. With one, a reply would wait behind a broadcast to thousands of sockets.
#[derive(Clone, Copy)]
pub enum Lane {
    /// Replies, and events for a few sockets.
    Direct,
    /// Events and replays of history for many sockets.
    Crowd,
    /// Gameplay, whose writer never pauses.
    Relay,
}

impl Lane {
    pub(super) const ALL: [Self; 3] = [Self::Direct, Self::Crowd, Self::Relay];

    pub fn for_audience(sockets: usize) -> Self {
        if sockets < CROWD_SOCKETS { Self::Direct } else { Self::Crowd }
    }
}

/// Pauses after work for many sockets, so that the next write to each carries more events. Light load gets no pause.
pub async fn pause_after(sockets: usize) {
    if let Some(pause) = pause_for(sockets, LONGEST_PAUSE) {
        sleep(pause).await;
    }
}

/// The pauses of the crowd's writer. They may be longer than others, because no reply waits for them.
#[derive(Default)]
pub struct CrowdPace {
    /// How long a pass over everybody has taken of late. A short pass may be followed by such a one.
    long_pass: Duration,
}

impl CrowdPace {
    pub fn pause_after(&mut self, sockets: usize, pass: Duration) -> Option<Duration> {
        self.long_pass = pass.max(self.long_pass * 7 / 8);
        pause_for(sockets, LONGEST_CYCLE.saturating_sub(self.long_pass))
    }
}

fn pause_for(sockets: usize, longest: Duration) -> Option<Duration> {
    Some(PAUSE_PER_SOCKET.saturating_mul(sockets as u32).min(longest)).filter(|&pause| pause >= SHORTEST_PAUSE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pause_ms(pace: &mut CrowdPace, sockets: usize, pass_ms: u64) -> u128 {
        pace.pause_after(sockets, Duration::from_millis(pass_ms)).map_or(0, |pause| pause.as_millis())
    }

    #[test]
    fn a_pause_grows_with_the_crowd_unless_events_would_wait_too_long() {
        let passes = [(199, 1), (2000, 20), (16_000, 80), (16_000, 120), (16_000, 200)];

        let pauses = passes.map(|(sockets, pass_ms)| pause_ms(&mut CrowdPace::default(), sockets, pass_ms));

        assert_eq!(pauses, [0, 10, 80, 40, 0]);
    }

    #[test]
    fn a_short_pass_among_long_ones_gets_no_long_pause() {
        let mut pace = CrowdPace::default();

        assert_eq!([pause_ms(&mut pace, 16_000, 160), pause_ms(&mut pace, 8000, 80)], [0, 20]);
    }
}
