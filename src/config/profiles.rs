use serde::Deserialize;

use super::{DAY_MS, MINUTE_MS, Secret};

section!(Profiles {
    url: Option<Secret> = None,
    timeout_ms: u64 = 2000,
    ttl_ms: u64 = 5 * MINUTE_MS,
    unknown_ttl_ms: u64 = 10_000,
    stale_ms: u64 = DAY_MS,
    retry_ms: u64 = 5000,
    misses_per_minute: u64 = 1000,
});
