//! The loop that drives every feed.
//!
//! A feed follows one subject, such as a channel or a room, for everybody on this node. Pub/Sub can lose messages, so
//! a feed also has Redis polled: see `Mailbox::poll`. A feed says what one step does and when the next is due; the
//! driver waits and retries.

use std::sync::Arc;

use tokio::time::Instant;
use tracing::Instrument;

use super::mailbox::{Mail, Mailbox};
use crate::{
    protocol::Result,
    redis::Listener,
    runtime::{Backoff, Importance},
};

pub trait Feed: Send + Sized + 'static {
    /// Its label in logs and metrics.
    const NAME: &'static str;
    const IMPORTANCE: Importance = Importance::Ordinary;
    /// Whether others wait for its `Progress`. Only then does its mail have [`Mail::unhandled`].
    const REPORTS_PROGRESS: bool = false;

    /// What the feed is made from: at first, and again after a panic.
    type Setup: Send + Sync + 'static;
    /// What the holders of a `Handle` can ask of the feed.
    type Command: Send + 'static;

    fn new(setup: &Self::Setup) -> Self;

    /// What hears the channel. A feed that shares its channel puts something in front of its mailbox.
    fn listener(_setup: &Self::Setup, mailbox: Arc<dyn Listener>) -> Arc<dyn Listener> {
        mailbox
    }

    /// Takes in the mail, which is empty if only the time has come, and reads Redis where it must.
    /// After an error the driver calls this again soon, so work that failed must stay in the feed's state.
    fn step(
        &mut self,
        mail: Mail<Self::Command>,
        mailbox: &Mailbox<Self::Command>,
    ) -> impl Future<Output = Result<()>> + Send;

    /// When the next step is due if no mail comes.
    fn next_step(&self) -> Instant;
}

/// Returns once nobody holds a handle.
pub(super) async fn drive<F: Feed>(setup: &F::Setup, mailbox: &Mailbox<F::Command>) {
    let (mut feed, mut backoff) = (F::new(setup), None::<Box<Backoff>>);
    let mut due = feed.next_step();
    while let Some(mail) = mailbox.next(due).await {
        due = if feed.step(mail, mailbox).instrument(tracing::debug_span!("feed", feed = F::NAME)).await.is_ok() {
            backoff = None;
            feed.next_step()
        } else {
            Instant::now() + backoff.get_or_insert_default().next_delay()
        };
    }
}
