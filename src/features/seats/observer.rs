//! How features in later layers follow the seats of this node's connections.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use arc_swap::ArcSwap;
use bytes::Bytes;

use super::snapshot::Snapshot;
use crate::{protocol::RoomId, redis::Listener, session::Session};

/// A publish on a group's channel that starts with this byte is for the observers. No snapshot does, being UTF-8.
pub const OBSERVERS_MARK: u8 = 0xFF;

/// How a connection came by its seat.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    /// By a request on this node, a moment ago.
    Joined,
    /// From a party's leader, a queue or a device on another node. The user may have had it for a while.
    Followed,
    /// The user had the seat when this connection logged in.
    Resumed,
}

/// The first four methods run under the lock of a connection's seat, so they must not call `Seats::shown`.
/// No method may wait.
pub trait Observer: Send + Sync {
    /// The connection has a seat in a group of any kind, and has been told so.
    fn seat_taken(&self, session: &Arc<Session>, shown: &Arc<dyn Snapshot>, arrival: Arrival);

    /// A connection that has a seat is about to be sent this state, and may act on it at once.
    fn state_coming(&self, _snapshot: &Arc<dyn Snapshot>) {}

    /// The connection has been sent a newer state of its group.
    fn state_sent(&self, _session: &Session, _shown: &Arc<dyn Snapshot>) {}

    /// The connection has closed, or is about to be told that its seat has ended.
    fn seat_ended(&self, session: &Session, group: &RoomId);

    /// The group's feed has acted on this version. Members may be sent its state later.
    fn group_changed(&self, _latest: &Arc<dyn Snapshot>) {}

    /// A publish that starts with [`OBSERVERS_MARK`].
    fn published(&self, _group: &RoomId, _message: &Bytes) {}

    /// The subscription to the group's channel was lost, and is back.
    fn resubscribed(&self, _group: &RoomId) {}
}

#[derive(Default)]
pub struct Observers(ArcSwap<Vec<Arc<dyn Observer>>>);

impl Observers {
    pub fn add(&self, observer: Arc<dyn Observer>) {
        self.0.rcu(|observers| observers.iter().chain([&observer]).cloned().collect::<Vec<_>>());
    }

    pub fn each(&self, mut tell: impl FnMut(&dyn Observer)) {
        self.0.load().iter().for_each(|observer| tell(&**observer));
    }
}

/// Divides a group's publishes between its feed and the observers, who thus need no subscription of their own.
pub struct GroupListener {
    pub group: RoomId,
    pub feed: Arc<dyn Listener>,
    pub observers: Arc<Observers>,
    pub was_subscribed: AtomicBool,
}

impl Listener for GroupListener {
    fn published(&self, message: Bytes) {
        if message.first() == Some(&OBSERVERS_MARK) {
            self.observers.each(|observer| observer.published(&self.group, &message));
        } else {
            self.feed.published(message);
        }
    }

    fn subscribed(&self) {
        self.feed.subscribed();
        if self.was_subscribed.swap(true, Ordering::Relaxed) {
            self.observers.each(|observer| observer.resubscribed(&self.group));
        }
    }
}
