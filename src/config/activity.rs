use serde::Deserialize;

section!(Activity { enabled: bool = false, sample_ms: u64 = 10_000, keep_days: u64 = 400 });
