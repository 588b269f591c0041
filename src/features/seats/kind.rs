//! What rooms, parties and matchmaking each give the engine. `lua/seats/lib/kind.lua` is the same seam for scripts.

use futures::future::BoxFuture;
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::{
    scripts::KindScripts,
    snapshot::{Snapshot, SnapshotText},
};
use crate::{
    delivery::Frame,
    protocol::{Bucket, Result, RoomId, UserId},
    session::Session,
};

/// The behaviour of the groups in some buckets.
pub trait Kind: Send + Sync {
    fn scripts(&self) -> &'static KindScripts;

    /// The settings that the kind's Lua reads as `Request.kind_rules`.
    fn rules(&self) -> Option<&RawValue> {
        None
    }

    fn decode(&self, text: SnapshotText) -> Result<Box<dyn Snapshot>>;

    /// The snapshot of a group that Redis no longer has.
    fn ended(&self, id: &RoomId) -> Box<dyn Snapshot>;

    fn leave_event(&self, end: &SeatEnd) -> LeaveEvent;

    /// Text to store with the user's seat, which is renewed whenever the seat is refreshed.
    fn traits(&self, _session: &Session) -> Option<String> {
        None
    }

    /// Redis has given this as the seat of a user who is connected here.
    fn seat_found(&self, _user: &UserId, _seat: &dyn Snapshot) {}

    /// The connection has just been sent the state `shown`. This runs under the lock of its seat, so it must not wait.
    fn state_sent(&self, _session: &Session, _shown: &dyn Snapshot, _previous: Option<&dyn Snapshot>) {}

    /// Does what a script noted in `Answer.effects`.
    fn apply_effects<'a>(&'a self, _bucket: &'a Bucket, _effects: &'a RawValue) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { Ok(()) })
    }

    /// Work on a whole bucket before each sweep, which should stop at `until`.
    fn before_sweep<'a>(&'a self, _bucket: &'a Bucket, _until: Instant) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { Ok(()) })
    }
}

/// A user has lost their seat.
pub struct SeatEnd<'a> {
    pub user: &'a UserId,
    /// The last state that the connection was sent.
    pub shown: &'a dyn Snapshot,
    /// The group without the user.
    pub last: &'a dyn Snapshot,
    pub next: NextSeat<'a>,
}

/// Where a user is after losing a seat.
#[derive(Clone, Copy)]
pub enum NextSeat<'a> {
    /// Redis has not been asked.
    Unknown,
    Nowhere,
    In(&'a dyn Snapshot),
}

/// How a connection is told that its seat has ended.
pub struct LeaveEvent {
    /// None if the reason depends on the next seat, which is unknown. The connection then keeps the seat for now.
    pub frame: Option<Frame>,
    /// Whether the user may have been given another seat without asking for it.
    pub needs_refresh: bool,
}
