//! Matchmaking: players wait in a queue, and a matcher puts them in a room together.
//!
//! A queue entry is a kind of group in `seats`. It takes the same category as a room, so nobody waits and plays at
//! once. A queue's bucket holds both its entries and its matches' rooms, so that one script can turn entries into a
//! room.

mod kind;
mod matcher;
mod plan;
mod scripts;
mod snapshot;
mod teams;
mod terms;
mod types;
mod waiting;
mod widening;

use std::{collections::BTreeMap, sync::Arc};

use futures::future::try_join_all;
pub use kind::QueueKind;
pub use snapshot::entry_in;
pub use types::{Event, InQueue, JoinRequest, OfQueue, QueueEntry, QueueList};

use self::{
    scripts::{
        ACCEPT, ACCEPT_OP, COUNT, CurrentParty, DISBAND, Disband, EntryFields, JOIN, Join, LEAVE, LEAVE_OP, NewEntry,
        PoolEntry,
    },
    snapshot::EntrySnapshot,
    types::QueueInfo,
};
use crate::{
    config::{Config, Queue},
    context::Context,
    features::{
        rooms::{Match, RoomKind, RoomSnapshot, Stage},
        seats::{JoinParams, NewGroup, OwnRoomFields, PartyMember, PartyMode, Seats, Snapshot},
    },
    personal_data::Export,
    protocol::{Code, Empty, Error, ErrorReason, QueueName, Result, RoomId, UserId},
    redis::{Batcher, IdempotencyKey},
    runtime::Importance,
    session::{Reply, Session},
};

pub struct Matchmaking {
    config: Arc<Config>,
    seats: Arc<Seats>,
    counts: Batcher<(), u64>,
}

impl Matchmaking {
    /// Starts a matcher for each queue.
    pub fn start(context: &Context, seats: &Arc<Seats>, rooms: &Arc<RoomKind>) -> Arc<Self> {
        for (name, queue) in &context.config.queues {
            if let Some(warning) = queue.warning(name) {
                tracing::warn!("{warning}");
            }
            let setup = matcher::Setup::new(context, seats, rooms, name, queue);
            context.supervisor.spawn_worker("matcher", Importance::Ordinary, setup, matcher::run);
        }
        let counts = Batcher::new(&context.redis, &COUNT);
        Arc::new(Self { config: context.config.clone(), seats: seats.clone(), counts })
    }

    pub async fn list(&self) -> Result<QueueList> {
        let describe = async |(name, queue): (&QueueName, &Queue)| {
            let waiting = self.counts.run(&self.seats.buckets().prefix(&name.bucket()), &()).await?;
            Ok(QueueInfo::new(name, queue, waiting))
        };
        try_join_all(self.config.queues.iter().map(describe)).await.map(|queues| QueueList { queues })
    }

    pub async fn join(
        &self,
        session: &Session,
        JoinRequest { queue: name, attributes }: JoinRequest,
        party_mode: PartyMode,
        nonce: Option<IdempotencyKey>,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let (queue, bucket) = (self.settings(&name)?, &name.bucket());
        let attributes = &terms::canonical(queue, attributes.unwrap_or_default().0)?;
        self.seats.buckets().rules.check_entry(bucket, session)?;
        self.seats.check_quota(session).await?;
        let (id, party, rating) = (RoomId::random(bucket), party_mode.party(session), session.rating());
        let fields = |followers: &[PartyMember]| {
            let (size, most) = (1 + followers.len() as u64, terms::largest_party(queue));
            if size > most {
                let cause = format!("queue: a party of {size} is too large for its teams of at most {most}");
                return Err(Code::TooLarge.because(cause).reason(ErrorReason::PartyTooLarge));
            }
            let members = std::iter::once((&session.user.id, rating))
                .chain(followers.iter().map(|follower| (&follower.id, follower.rating)))
                .map(|(id, rating)| (id.clone(), rating.unwrap_or(queue.default_rating)));
            let summary = PoolEntry { id: id.clone(), attributes: attributes.clone(), members: members.collect() };
            let summary = serde_json::to_string(&summary).map_err(Error::internal)?;
            let entry = EntryFields { queue: &name, attributes, summary, party: party.as_ref() };
            Ok(Join { create: NewEntry { group: NewGroup::new(&id, size), entry }, max_waiting: queue.max_waiting })
        };
        let params = JoinParams { session, bucket, party_mode, nonce, new_id: Some(&id) };
        let entered = self.seats.enter(params, &JOIN, fields).await?;
        reply.ok(InQueue { entry: entry_in(entered.snapshot()) })?;
        entered.finish().await?;
        // Whoever joined or left the party meanwhile found no entry to end.
        if party.is_some() { self.end_if_party_changed(&session.user.id).await } else { Ok(()) }
    }

    pub async fn leave(&self, session: &Session, own: OwnRoomFields, of: OfQueue, reply: &mut Reply<'_>) -> Result<()> {
        let leave =
            async { self.seats.act(session, own, &LEAVE_OP).await?.run(&LEAVE, &of, |_| reply.ok(Empty {})).await };
        // An entry can outlast its queue's settings, so those are looked at only to explain a refusal.
        leave.await.map(drop).or_else(|refusal| self.settings(&of.queue).and(Err(refusal)))
    }

    pub async fn accept(
        &self,
        session: &Session,
        own: OwnRoomFields,
        of: OfQueue,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        self.settings(&of.queue)?;
        self.seats.act(session, own, &ACCEPT_OP).await?.run(&ACCEPT, &of, |_| reply.ok(Empty {})).await.map(drop)
    }

    pub async fn entry_of(&self, user: &UserId) -> Result<InQueue> {
        Ok(InQueue { entry: self.seat_of(user).await?.as_deref().and_then(entry_in) })
    }

    /// The backend takes a user out of a queue.
    pub async fn remove(&self, user: &UserId, name: &QueueName, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        self.settings(name)?;
        let was_waiting = self.seats.remove(user, None, &nonce, &LEAVE, &OfQueue { queue: name.clone() }).await?;
        was_waiting.then_some(Empty {}).ok_or_else(|| Code::NotFound.because("the user is not in that queue"))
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
        match self.seats.remove(user, Some(seat.id()), &None, &LEAVE, &OfQueue { queue: entry.queue.clone() }).await {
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

    async fn seat_of(&self, user: &UserId) -> Result<Option<Box<dyn Snapshot>>> {
        if self.config.queues.is_empty() { Ok(None) } else { self.seats.seat_of(user).await }
    }

    fn settings(&self, name: &QueueName) -> Result<&Queue> {
        self.config.queues.get(name).ok_or_else(|| {
            Code::NotFound.because("queue: this game has no such queue").reason(ErrorReason::NoSuchQueue)
        })
    }
}

/// A queue holds nothing of a user but their entry, which `Seating::expel` ends.
impl Export for Matchmaking {
    type Data = InQueue;

    async fn export(&self, user: &UserId) -> Result<InQueue> {
        self.entry_of(user).await
    }
}
