//! Waiting for conditions, under a deadline that only a hang reaches.

use std::time::Duration;

/// Generous, because the tests share a busy machine and assert no speeds.
pub const PATIENCE: Duration = Duration::from_secs(25);

pub async fn within<T>(what: &str, future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.unwrap_or_else(|_| panic!("gave up waiting until {what}"))
}

/// Polls until `condition` holds.
pub async fn eventually(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    within(what, async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await
}
