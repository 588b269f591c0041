//! What rooms give the engine in `seats`. `lua/rooms/lib/room.lua` is the same for scripts.

use std::sync::Arc;

use futures::future::{BoxFuture, try_join_all};
use serde_json::value::{RawValue, to_raw_value};

use super::{
    codes::Codes,
    matches::Stage,
    results::Results,
    room::Room,
    scripts::{Effects, KIND, RoomRules},
    snapshot::RoomSnapshot,
    types::Event,
};
use crate::{
    context::Context,
    delivery::text_frame,
    features::seats::{Buckets, Kind, KindScripts, LeaveEvent, SeatEnd, Snapshot, SnapshotText},
    protocol::{Bucket, Result, RoomId},
    redis::{KeyPrefix, decode},
    runtime::DirtySet,
    session::Session,
    webhooks::BucketDirectory,
};

pub struct RoomKind {
    context: Context,
    buckets: Arc<Buckets>,
    pub(super) codes: Codes,
    pub(super) results: Arc<Results>,
    rules: Box<RawValue>,
    /// The buckets in which scripts have queued events for the webhook.
    with_events: DirtySet<Bucket>,
    /// The buckets in which scripts have queued results for players.
    pub with_undelivered: DirtySet<Bucket>,
}

impl RoomKind {
    pub fn new(context: &Context, buckets: &Arc<Buckets>) -> Arc<Self> {
        let config = &context.config;
        let rules = RoomRules {
            hold_ms: config.rooms.hold_ms,
            start_timeout_ms: config.rooms.start_timeout_ms,
            match_max_ms: config.rooms.match_max_ms,
            score: &config.lobby.score,
            webhook: config.api.webhook_url.is_some(),
            max_results: context.database.is_some().then_some(config.database.max_backlog),
        };
        Arc::new(Self {
            context: context.clone(),
            buckets: buckets.clone(),
            codes: Codes::new(context),
            results: Results::start(context, buckets),
            rules: to_raw_value(&rules).expect("the rules have string keys"),
            with_events: DirtySet::default(),
            with_undelivered: DirtySet::default(),
        })
    }

    pub async fn apply(
        &self,
        bucket: &Bucket,
        Effects { has_events, has_results, has_undelivered, charge, endings, offences, substitutes, codes }: Effects,
    ) -> Result<()> {
        if has_events && self.context.config.api.webhook_url.is_some() {
            self.with_events.add(bucket.clone());
        }
        if has_results {
            self.results.waiting.add(bucket.clone());
        }
        if has_undelivered {
            self.with_undelivered.add(bucket.clone());
        }
        if let Some(charge) = charge {
            // Others can lengthen a roster by joining and leaving, which must not cost the host their chat.
            let most = self.context.config.limits.stored_bytes_per_hour as usize / 2;
            self.context.quotas.storage.charge(&charge.user, charge.address, charge.bytes.min(most));
        }
        for ending in endings {
            self.context.metrics.match_endings.get_or_create(&[("ending", ending.into())]).inc();
        }
        for offence in offences {
            self.context.metrics.penalties.get_or_create(&[("offence", offence.into())]).inc();
        }
        self.context.metrics.substitutes.inc_by(substitutes);
        try_join_all(codes.iter().map(|renewal| self.codes.register(&renewal.code, &renewal.room))).await.map(drop)
    }
}

impl Kind for RoomKind {
    fn scripts(&self) -> &'static KindScripts {
        &KIND
    }

    fn rules(&self) -> Option<&RawValue> {
        Some(&self.rules)
    }

    fn decode(&self, text: SnapshotText) -> Result<Box<dyn Snapshot>> {
        Ok(Box::new(RoomSnapshot::decode(text)?))
    }

    fn ended(&self, id: &RoomId) -> Box<dyn Snapshot> {
        Box::new(RoomSnapshot::ended(id))
    }

    fn leave_event(&self, SeatEnd { user, last, .. }: &SeatEnd) -> LeaveEvent {
        let left = Event::Left { room: last.id(), reason: last.leave_reason(user) };
        LeaveEvent { frame: Some(text_frame(&left)), needs_refresh: false }
    }

    /// Sends the ticket when a match gets its server, and to whoever enters that match later.
    fn state_sent(&self, session: &Session, shown: &dyn Snapshot, previous: Option<&dyn Snapshot>) {
        let playing = |snapshot| RoomSnapshot::match_of(snapshot).filter(|current| current.stage != Stage::Starting);
        let ticketed = previous.and_then(playing).map(|before| before.id);
        // A connection may not be shown that its user left the room and came back in another role.
        let role = |snapshot: &dyn Snapshot| snapshot.member(&session.user.id).map(|seat| seat.is_spectator);
        if let Some(current) = playing(shown)
            && (Some(current.id) != ticketed || role(shown) != previous.and_then(role))
            && let Ok(Some(ticket)) = current.ticket(&self.context.config, &session.user.id)
        {
            session.outbox.send(&Event::Ticket(&ticket));
        }
        // The user's friends are shown the room while they could join it.
        let is_open = |snapshot| RoomSnapshot::room_of(snapshot).is_some_and(Room::is_open);
        if is_open(shown) != previous.is_some_and(is_open) {
            session.request_updates();
        }
    }

    fn apply_effects<'a>(&'a self, bucket: &'a Bucket, effects: &'a RawValue) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { self.apply(bucket, decode(effects.get().as_bytes())?).await })
    }
}

impl BucketDirectory for RoomKind {
    fn prefix(&self, bucket: &Bucket) -> KeyPrefix {
        self.buckets.prefix(bucket)
    }

    fn with_events(&self) -> &DirtySet<Bucket> {
        &self.with_events
    }

    fn touch<'a>(&'a self, bucket: &'a Bucket) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.buckets.touch(bucket))
    }

    fn note_use(&self, bucket: &Bucket) {
        self.buckets.note_use(bucket);
    }

    fn in_use(&self) -> BoxFuture<'_, Result<Vec<Bucket>>> {
        Box::pin(self.buckets.in_use())
    }
}
