//! Starts and ends matches, for a room's host and for the backend.

use super::{
    matches::{Assignment, Backfill, Finish, MatchId, Start},
    results::PlayedMatch,
    scripts::{ASSIGN, FINISH, FINISH_OP, FinishMatch, SET_BACKFILL, START, START_OP, StartMatch},
    service::Rooms,
    types::RoomAnswer,
};
use crate::{
    features::seats::{Act, OwnRoomFields},
    personal_data::Export as _,
    protocol::{Error, Result, RoomId, UserId},
    redis::IdempotencyKey,
    session::{Reply, Session},
};

impl Rooms {
    pub async fn start_match(
        &self,
        session: &Session,
        own: OwnRoomFields,
        start: Start,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let relay = start.relay == Some(true);
        if relay && start.address.is_some() {
            return Err(Error::invalid_field("address", "address: a relayed match has none"));
        }
        let fields = StartMatch { match_id: MatchId::random(), address: start.address, relay };
        let start = self.change(session, own, &START_OP, &START, &fields, reply);
        self.context.quotas.spend(&self.starts, &session.user.id, start).await
    }

    /// The host ends a match that a player runs.
    pub async fn finish_match(
        &self,
        session: &Session,
        own: OwnRoomFields,
        finish: Finish,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let result = finish.result.map(|result| result.0.to_string());
        let storage_wait_ms = match result {
            Some(_) => {
                self.context.quotas.storage.check(&session.user.id).await.err().and_then(|spent| spent.retry_after_ms)
            }
            None => None,
        };
        let fields = FinishMatch { result, client_address: session.address, storage_wait_ms };
        self.change(session, own, &FINISH_OP, &FINISH, &fields, reply).await
    }

    pub async fn assign(&self, room: &RoomId, server: Assignment, nonce: Option<IdempotencyKey>) -> Result<RoomAnswer> {
        self.room_after(&ASSIGN, &room.bucket(), &Act::by_backend(room, &nonce, &server)).await
    }

    pub async fn set_backfill(
        &self,
        room: &RoomId,
        wish: Backfill,
        nonce: Option<IdempotencyKey>,
    ) -> Result<RoomAnswer> {
        self.room_after(&SET_BACKFILL, &room.bucket(), &Act::by_backend(room, &nonce, &wish)).await
    }

    pub async fn export_matches(&self, user: &UserId) -> Result<Vec<PlayedMatch>> {
        self.kind.results.export(user).await
    }
}
