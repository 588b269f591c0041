//! What requests can ask of a bucket's feed.

use std::sync::Arc;

use parking_lot::RwLock;
use tokio::sync::oneshot;

use super::mirror::Mirror;
use crate::{
    delivery::Subscriber,
    protocol::{Filter, Result, UserId},
};

pub enum Command {
    /// Brings the mirror up to date, with at least the best `depth` rooms if memory allows.
    Sync {
        depth: usize,
        reply: SyncReply,
    },
    Watch {
        user: UserId,
        filter: Filter,
        limit: usize,
        subscriber: Subscriber,
    },
}

pub type SyncReply = oneshot::Sender<Result<Synced>>;

/// A mirror that has every change made before it was asked for.
#[derive(Clone)]
pub struct Synced {
    pub mirror: Arc<RwLock<Mirror>>,
    /// Changes after this time, by Redis's clock, may be missing.
    pub at: u64,
    /// The list has rooms below the mirror's, and there is memory for more.
    pub can_deepen: bool,
}
