//! What parties give the engine in `seats`. `lua/parties/lib/party.lua` is the same for scripts.

use std::sync::Arc;

use super::{
    scripts::{KIND, Traits},
    snapshot::{PartySnapshot, can_be_joined},
    types::Event,
};
use crate::{
    delivery::text_frame,
    features::seats::{Buckets, Kind, KindScripts, LeaveEvent, SeatEnd, Snapshot, SnapshotText},
    protocol::{Result, RoomId},
    session::Session,
};

pub struct PartyKind {
    room_buckets: Arc<Buckets>,
}

impl PartyKind {
    pub fn new(room_buckets: &Arc<Buckets>) -> Arc<Self> {
        Arc::new(Self { room_buckets: room_buckets.clone() })
    }
}

impl Kind for PartyKind {
    fn scripts(&self) -> &'static KindScripts {
        &KIND
    }

    fn decode(&self, text: SnapshotText) -> Result<Box<dyn Snapshot>> {
        Ok(Box::new(PartySnapshot::decode(text)?))
    }

    fn ended(&self, id: &RoomId) -> Box<dyn Snapshot> {
        Box::new(PartySnapshot::ended(id))
    }

    fn leave_event(&self, SeatEnd { user, last, .. }: &SeatEnd) -> LeaveEvent {
        let left = Event::Left { party: last.id(), reason: last.leave_reason(user) };
        LeaveEvent { frame: Some(text_frame(&left)), needs_refresh: false }
    }

    /// The user's friends are shown the party while they could join it.
    fn state_sent(&self, session: &Session, shown: &dyn Snapshot, previous: Option<&dyn Snapshot>) {
        if can_be_joined(shown) != previous.is_some_and(can_be_joined) {
            session.request_updates();
        }
    }

    fn traits(&self, session: &Session) -> Option<String> {
        serde_json::to_string(&Traits { barred: self.room_buckets.rules().barring(session), rating: session.rating() })
            .ok()
    }
}
