//! [`Rooms`] itself. Its methods are in the files that are named after their tasks.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    host_watch::HostWatch,
    kind::RoomKind,
    room::Room,
    snapshot::RoomSnapshot,
    types::{InRoom, RoomAnswer, no_such_room},
};
use crate::{
    context::Context,
    features::{
        activity::Trending,
        filter::WordFilter,
        guilds::Memberships,
        lobby::Lobby,
        ratings::Ratings,
        seats::{ActScript, BucketScript, OwnRoomFields, SeatOp, Seats, Snapshot},
    },
    protocol::{Bucket, ErrorReason, Result},
    redis::Quota,
    session::{Reply, Session},
};

pub struct Rooms {
    pub(super) context: Context,
    pub(super) seats: Arc<Seats>,
    pub(super) kind: Arc<RoomKind>,
    pub(super) lobby: Arc<Lobby>,
    pub(super) filter: Arc<WordFilter>,
    pub(super) trending: Arc<Trending>,
    pub(super) ratings: Arc<Ratings>,
    pub(super) memberships: Arc<Memberships>,
    /// Each start and finish is an event in the bucket's bounded queue for the webhook.
    pub(super) starts: Quota,
}

impl Rooms {
    pub fn new(
        context: &Context,
        seats: &Arc<Seats>,
        kind: &Arc<RoomKind>,
        lobby: &Arc<Lobby>,
        filter: &Arc<WordFilter>,
        trending: &Arc<Trending>,
        ratings: &Arc<Ratings>,
    ) -> Arc<Self> {
        HostWatch::start(context, seats);
        Arc::new(Self {
            context: context.clone(),
            seats: seats.clone(),
            kind: kind.clone(),
            lobby: lobby.clone(),
            filter: filter.clone(),
            trending: trending.clone(),
            ratings: ratings.clone(),
            memberships: Memberships::new(context),
            starts: Quota {
                name: "starts",
                limit: context.config.limits.new_rooms_per_minute,
                window_ms: 60_000,
                reason: ErrorReason::TooManyStarts,
                exceeded: "you have started too many matches",
            },
        })
    }

    /// Runs a member's op on their own room, and replies with the room.
    pub(super) async fn change<Fields: Serialize>(
        &self,
        session: &Session,
        own: OwnRoomFields,
        op: &SeatOp,
        script: &ActScript<'_, Fields>,
        fields: &Fields,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        // A nonce can be repeated by somebody whose seat has ended since, and who may no longer see the room.
        let answer = |snapshot: &dyn Snapshot| {
            reply.ok(InRoom { room: snapshot.member(&session.user.id).and(RoomSnapshot::room_of(snapshot)) })
        };
        self.seats.act(session, own, op).await?.run(script, fields, answer).await.map(drop)
    }

    /// Runs a script of the backend's, and gives the room as it then is.
    pub(super) async fn room_after<Request: Serialize>(
        &self,
        script: &BucketScript<'_, Request>,
        bucket: &Bucket,
        request: &Request,
    ) -> Result<RoomAnswer> {
        let room = into_room(self.seats.run(script, bucket, request).await?);
        room.map(|room| RoomAnswer { room }).ok_or_else(no_such_room)
    }
}

/// The room after a request that it may not have outlasted.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "FinishAnswer")]
pub struct RoomUnlessEnded {
    /// Null if the room has ended.
    room: Option<Room>,
}

impl RoomUnlessEnded {
    pub fn of(snapshot: Option<Box<dyn Snapshot>>) -> Self {
        Self { room: into_room(snapshot) }
    }
}

pub fn into_room(snapshot: Option<Box<dyn Snapshot>>) -> Option<Room> {
    snapshot?.into_kind::<RoomSnapshot>()?.room
}
