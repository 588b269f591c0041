use std::time::{SystemTime, UNIX_EPOCH};

/// This machine's time, for what other programs compare with theirs: tokens and signatures. The rest is Redis's.
pub fn unix_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}
