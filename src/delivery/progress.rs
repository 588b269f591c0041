//! Lets one feed wait until another has dealt with the mail that it has now.
//!
//! Publishes reach a node in order, but each feed is a task of its own. Without this, a chat's feed could deliver a
//! message to somebody whom an earlier publish took out of the room.

use std::sync::Arc;

use tokio_util::sync::{CancellationToken, DropGuard};

/// Some mail counts as unhandled until every clone of this is dropped. So a panic leaves nobody waiting.
#[derive(Clone)]
pub struct Unhandled {
    _guard: Arc<DropGuard>,
}

/// A token for each batch of a feed's mail that may be unhandled.
#[derive(Default)]
pub(super) struct Batches(Vec<CancellationToken>);

impl Batches {
    pub fn begin(&mut self) -> Unhandled {
        let token = CancellationToken::new();
        self.forget_handled();
        self.0.push(token.clone());
        Unhandled { _guard: Arc::new(token.drop_guard()) }
    }

    pub fn unhandled(&mut self) -> Vec<CancellationToken> {
        self.forget_handled();
        self.0.clone()
    }

    fn forget_handled(&mut self) {
        self.0.retain(|token| !token.is_cancelled());
    }
}

/// How far the feed of one subject has got, whichever task runs it. It does not keep that feed running.
#[derive(Clone)]
pub struct Progress(pub(super) Arc<dyn Fn() -> Vec<CancellationToken> + Send + Sync>);

impl Progress {
    /// Later mail is not waited for, so a busy feed cannot hold the caller for ever.
    pub async fn caught_up(&self) {
        for batch in (self.0)() {
            // Boxed, or every idle caller would hold memory for this future.
            Box::pin(batch.cancelled_owned()).await;
        }
    }
}
