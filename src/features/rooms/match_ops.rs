//! Starts and ends matches, for a room's host and for the backend.

use super::{
    matches::{Assignment, Finish, MatchId, Outcome, Start},
    results::PlayedMatch,
    scripts::{ASSIGN, FINISH, FINISH_OP, FinishMatch, POST_RESULT, PostResult, START, START_OP, StartMatch},
    service::{Rooms, into_room},
    types::{FinishAnswer, RoomAnswer},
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

    /// The backend ends a match, even one that has outlived its room.
    pub async fn finish(&self, room: &RoomId, outcome: Outcome, nonce: Option<IdempotencyKey>) -> Result<FinishAnswer> {
        // A bucket whose rooms have ended is not swept, and only a sweep finds the result if this node crashes.
        self.seats.buckets().touch(&room.bucket()).await?;
        let request = PostResult { group: room, match_id: &outcome.match_id, result: outcome.result_text(), nonce };
        Ok(FinishAnswer { room: into_room(self.seats.run(&POST_RESULT, &room.bucket(), &request).await?) })
    }

    pub async fn export_matches(&self, user: &UserId) -> Result<Vec<PlayedMatch>> {
        self.kind.results.export(user).await
    }

    /// Whether [`Self::finish`] has succeeded with this nonce.
    pub async fn was_finished(&self, room: &RoomId, nonce: &Option<IdempotencyKey>) -> Result<bool> {
        IdempotencyKey::was_used(nonce, &self.context.redis, &self.seats.buckets().prefix(&room.bucket())).await
    }
}
