//! The seats of one category. Its methods are in `attempt.rs`, `act.rs`, `location.rs` and `refresh.rs` too.

use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::{
    buckets::Buckets,
    connections::Connections,
    feed::{SeatFeed, Setup, Shared},
    location_store::LocationStore,
    lock::{SeatLock, SeatLocks},
    observer::{Arrival, Observer},
    party::PartyLookup,
    scripts::{BucketScript, READ_VERSION, RENEW_LEASE, StoredNames},
    snapshot::Snapshot,
    store::{Kinds, Store},
    sweeper,
};
use crate::{
    context::Context,
    delivery::{Frame, Hub},
    features::presence::{BlockCheck, Presence},
    protocol::{Bucket, ErrorReason, Result, RoomId, UserId},
    redis::{Batcher, KeyPrefix, Quota},
    runtime::Importance,
    session::Session,
};

pub struct Seats {
    pub(super) shared: Arc<Shared>,
    pub(super) locations: LocationStore,
    pub(super) parties: Option<Arc<dyn PartyLookup>>,
    pub(super) blocks: BlockCheck,
    /// One count for a user's groups of every kind.
    pub(super) new_groups: Quota,
    pub(super) feeds: Hub<RoomId, SeatFeed>,
}

impl Seats {
    /// Starts the category's sweeper. With `parties`, a leader can bring their party into this category's groups.
    pub fn start(
        context: &Context,
        presence: &Arc<Presence>,
        locks: &Arc<SeatLocks>,
        buckets: &Arc<Buckets>,
        kinds: Kinds,
        parties: Option<Arc<dyn PartyLookup>>,
    ) -> Arc<Self> {
        let shared = Arc::new(Shared {
            context: context.clone(),
            store: Store { buckets: buckets.clone(), kinds },
            connections: Connections::new(buckets.category),
            locks: locks.clone(),
            versions: Batcher::new(&context.redis, &READ_VERSION),
            renewals: Batcher::new(&context.redis, &RENEW_LEASE),
        });
        context.supervisor.spawn_worker("seat_sweeper", Importance::Ordinary, shared.clone(), sweeper::run);
        Arc::new(Self {
            shared,
            locations: LocationStore::new(&context.redis, presence, &locks.sessions.node_id, buckets.category),
            parties,
            blocks: BlockCheck::new(&context.redis),
            new_groups: Quota {
                name: "rooms",
                limit: context.config.limits.new_rooms_per_minute,
                window_ms: 60_000,
                reason: ErrorReason::TooManyRooms,
                exceeded: "you have made too many rooms, parties and entries in queues",
            },
            feeds: Hub::new(&context.redis),
        })
    }

    pub fn buckets(&self) -> &Buckets {
        &self.shared.store.buckets
    }

    /// Call it before the node takes connections.
    pub fn observe(&self, observer: Arc<dyn Observer>) {
        self.shared.connections.observers.add(observer);
    }

    /// The channel to which every node with a connection in the group is subscribed.
    pub fn channel(&self, group: &RoomId) -> KeyPrefix {
        StoredNames::of(self.buckets().category).group(&self.shared.context.redis, group)
    }

    /// Runs a script that has a reply of its own.
    pub async fn ask<Request: Serialize, Reply: DeserializeOwned>(
        &self,
        script: &BucketScript<'_, Request, Reply>,
        bucket: &Bucket,
        request: &Request,
    ) -> Result<Reply> {
        self.shared.store.ask(script, bucket, request).await
    }

    /// Runs a script that answers with a group. Its members hear of any change through their feeds.
    pub async fn run<Request: Serialize>(
        &self,
        script: &BucketScript<'_, Request>,
        bucket: &Bucket,
        request: &Request,
    ) -> Result<Option<Box<dyn Snapshot>>> {
        Ok(self.shared.store.run(script, bucket, request).await?.snapshot)
    }

    /// The latest state of its group that the connection has been sent.
    pub fn shown(&self, session: &Session) -> Option<Arc<dyn Snapshot>> {
        self.shared.connections.shown(session)
    }

    /// Gives a new connection the seat that [`Self::refresh_locked`] found, which the reply to `hello` has shown.
    pub fn attach_shown(&self, _lock: &SeatLock, session: &Arc<Session>, seat: &Arc<dyn Snapshot>) {
        self.attach(session, seat, None, Arrival::Resumed);
    }

    /// Refuses a user who has made too many groups lately.
    pub async fn check_quota(&self, session: &Session) -> Result<()> {
        self.shared.context.quotas.check(&self.new_groups, &session.user.id).await
    }

    /// None while parties are off.
    pub async fn party_of(&self, user: &UserId) -> Result<Option<Box<dyn Snapshot>>> {
        match &self.parties {
            Some(parties) => parties.party_of(user).await,
            None => Ok(None),
        }
    }

    pub(super) fn attach(
        &self,
        session: &Arc<Session>,
        seat: &Arc<dyn Snapshot>,
        frame: Option<&Frame>,
        arrival: Arrival,
    ) {
        let Shared { store, connections, .. } = &*self.shared;
        let open_feed = || self.feeds.open(seat.id(), &self.channel(seat.id()), || Setup::new(&self.shared, seat));
        connections.attach(session, store.kind(&seat.id().bucket()), seat, frame, arrival, open_feed);
    }
}
