//! What a queue's bucket gives the engine in `seats`. `lua/matchmaking/lib/entry.lua` is the same for scripts.
//!
//! The bucket holds rooms as well as entries, and whatever concerns a room is left to [`RoomKind`].

use std::sync::Arc;

use futures::future::BoxFuture;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::{
    scripts::{KIND, RETIRE, Retire},
    snapshot::EntrySnapshot,
    types::{Event, QueueOutcome},
};
use crate::{
    config::LiveGame,
    context::Context,
    delivery::text_frame,
    features::{
        activity::Trending,
        rooms::{RoomKind, RoomSnapshot},
        seats::{Buckets, Kind, KindScripts, LeaveEvent, NextSeat, SeatEnd, Snapshot, SnapshotText},
    },
    protocol::{Bucket, Result, RoomId, UserId},
    session::Session,
};

pub struct QueueKind {
    game: LiveGame,
    buckets: Arc<Buckets>,
    rooms: Arc<RoomKind>,
    trending: Arc<Trending>,
}

impl QueueKind {
    pub fn new(
        context: &Context,
        buckets: &Arc<Buckets>,
        rooms: &Arc<RoomKind>,
        trending: &Arc<Trending>,
    ) -> Arc<Self> {
        let game = context.game.clone();
        Arc::new(Self { game, buckets: buckets.clone(), rooms: rooms.clone(), trending: trending.clone() })
    }

    /// True even of a queue that this node's settings lack, since other nodes may have it.
    pub fn serves(bucket: &Bucket) -> bool {
        bucket.queue().is_some()
    }

    /// Ends the entries of a queue that this node lacks, if every other node lacks it too.
    async fn retire(&self, bucket: &Bucket, until: Instant) -> Result<()> {
        if !self.game.is_loaded() || bucket.queue().is_some_and(|queue| self.game.get().queues.contains_key(&queue)) {
            return Ok(());
        }
        let mut cursor = None;
        loop {
            cursor = self.buckets.run(&RETIRE, bucket, self.rules(), &Retire { cursor }).await?.next;
            if cursor.is_none() || Instant::now() >= until {
                return Ok(());
            }
        }
    }
}

impl Kind for QueueKind {
    fn scripts(&self) -> &'static KindScripts {
        &KIND
    }

    fn rules(&self) -> Option<&RawValue> {
        self.rooms.rules()
    }

    fn decode(&self, text: SnapshotText) -> Result<Box<dyn Snapshot>> {
        #[derive(Deserialize)]
        struct Either {
            entry: Option<IgnoredAny>,
        }
        match text.fields::<Either>()?.entry {
            Some(_) => Ok(Box::new(EntrySnapshot::decode(text)?)),
            None => self.rooms.decode(text),
        }
    }

    fn ended(&self, id: &RoomId) -> Box<dyn Snapshot> {
        self.rooms.ended(id)
    }

    fn leave_event(&self, end: &SeatEnd) -> LeaveEvent {
        let Some(EntrySnapshot { entry, .. }) = end.shown.as_kind() else {
            // A match that is called off ends its room, and returns the players to the queue.
            return LeaveEvent { needs_refresh: end.last.has_ended(), ..self.rooms.leave_event(end) };
        };
        let outcome = outcome(end);
        let frame = outcome.map(|reason| text_frame(&Event::Left { queue: entry.queue.clone(), reason }));
        LeaveEvent { frame, needs_refresh: outcome.is_none_or(|outcome| outcome == QueueOutcome::Matched) }
    }

    /// A match seats its players with no request of theirs, so this is where they are counted.
    fn seat_found(&self, user: &UserId, seat: &dyn Snapshot) {
        if seat.as_kind::<RoomSnapshot>().is_some() {
            self.trending.note_player(&seat.id().bucket(), user);
        }
    }

    fn state_sent(&self, session: &Session, shown: &dyn Snapshot, previous: Option<&dyn Snapshot>) {
        self.rooms.state_sent(session, shown, previous);
    }

    fn apply_effects<'a>(&'a self, bucket: &'a Bucket, effects: &'a RawValue) -> BoxFuture<'a, Result<()>> {
        self.rooms.apply_effects(bucket, effects)
    }

    fn before_sweep<'a>(&'a self, bucket: &'a Bucket, until: Instant) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.retire(bucket, until))
    }
}

/// Redis keeps why an entry ended only for a while. After that, or if it lost the entry, the user's next seat tells.
fn outcome(SeatEnd { last, next, .. }: &SeatEnd) -> Option<QueueOutcome> {
    let follows_match = |seat: &dyn Snapshot| {
        seat.id().bucket() == last.id().bucket() && seat.as_kind::<EntrySnapshot>().is_none_or(|new| new.entry.returned)
    };
    last.as_kind::<EntrySnapshot>().and_then(|last| last.entry.outcome).or(match *next {
        NextSeat::Unknown => None,
        NextSeat::In(seat) if follows_match(seat) => Some(QueueOutcome::Matched),
        NextSeat::In(_) | NextSeat::Nowhere => Some(QueueOutcome::Timeout),
    })
}
