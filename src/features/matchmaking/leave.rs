//! Takes players out of queues, and out of matches.

use std::collections::BTreeMap;

use super::{
    kind::QueueKind,
    scripts::{Cause, CurrentParty, DISBAND, Disband, LEAVE, LEAVE_OP, Leave, REMOVE_MEMBER, RemoveMember},
    service::Matchmaking,
    snapshot::EntrySnapshot,
    types::OfQueue,
};
use crate::{
    features::{
        rooms::{Match, RoomSnapshot, RoomUnlessEnded, Stage},
        seats::{Act, OwnRoomFields, Snapshot},
    },
    protocol::{Code, Empty, ErrorReason, QueueName, Result, RoomId, UserId},
    redis::IdempotencyKey,
    session::{Reply, Session},
};

impl Matchmaking {
    pub async fn leave(&self, session: &Session, own: OwnRoomFields, of: OfQueue, reply: &mut Reply<'_>) -> Result<()> {
        let request = Leave { queue: &of.queue, cause: Cause::Player };
        let leave = async {
            self.seats.act(session, own, &LEAVE_OP).await?.run(&LEAVE, &request, |_| reply.ok(Empty {})).await
        };
        // An entry can outlast its queue's settings, so those are looked at only to explain a refusal.
        leave.await.map(drop).or_else(|refusal| self.queue(&of.queue).and(Err(refusal)))
    }

    /// The backend takes a user out of a queue.
    pub async fn remove(&self, user: &UserId, queue: &QueueName, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        self.queue(queue)?;
        let was_waiting =
            self.seats.remove(user, None, &nonce, &LEAVE, &Leave { queue, cause: Cause::Backend }).await?;
        was_waiting
            .then_some(Empty {})
            .ok_or_else(|| Code::NotFound.because("the user is not in that queue").reason(ErrorReason::NotInQueue))
    }

    /// The backend takes a user out of any room. It is here because that calls off a queue's match which is starting.
    pub async fn remove_member(
        &self,
        room: &RoomId,
        user: &UserId,
        deserted: bool,
        nonce: Option<IdempotencyKey>,
    ) -> Result<RoomUnlessEnded> {
        let fields = RemoveMember { target: user, deserted };
        let after = self.seats.run(&REMOVE_MEMBER, &room.bucket(), &Act::by_backend(room, &nonce, &fields)).await?;
        Ok(RoomUnlessEnded::of(after))
    }

    /// Ends the user's entry if it was made for a party whose members have changed since. A member who is away may
    /// have been left behind, which is no change.
    pub async fn end_if_party_changed(&self, user: &UserId) -> Result<()> {
        let Some(seat) = self.seat_of(user).await? else { return Ok(()) };
        if let Some(current) = RoomSnapshot::match_of(&*seat) {
            return self.disband_if_party_changed(user, current).await;
        }
        let Some(EntrySnapshot { entry, .. }) = seat.as_kind() else { return Ok(()) };
        let Some(entered_as) = &entry.party else { return Ok(()) };
        let party = self.seats.party_of(user).await?.filter(|party| party.id() == entered_as);
        let is_same = |party: Box<dyn Snapshot>| {
            seat.members().iter().all(|member| party.member(&member.id).is_some())
                && party.members().iter().all(|member| !member.connected || seat.member(&member.id).is_some())
        };
        if party.map_or(seat.members().len() == 1, is_same) {
            return Ok(());
        }
        let request = Leave { queue: &entry.queue, cause: Cause::Party };
        match self.seats.remove(user, Some(seat.id()), &None, &LEAVE, &request).await {
            Err(unknown) if unknown.is_uncertain() => Err(unknown),
            // A refusal means that the entry has ended meanwhile.
            _ => Ok(()),
        }
    }

    /// The same for an entry that would return to its queue if this match were called off.
    async fn disband_if_party_changed(&self, user: &UserId, current: Match<'_>) -> Result<()> {
        let bucket = current.room.bucket();
        if current.stage != Stage::Starting || !QueueKind::serves(&bucket) {
            return Ok(());
        }
        let party = self.seats.party_of(user).await?;
        let party = party.as_ref().map(|party| {
            let connected: BTreeMap<_, _> = party.members().iter().map(|one| (&*one.id, one.connected)).collect();
            CurrentParty { id: party.id(), connected }
        });
        self.seats.ask(&DISBAND, &bucket, &Disband { match_id: current.id, user, party }).await.map(drop)
    }
}
