//! [`Matchmaking`] itself. Its other methods are in the files that are named after their tasks.

use std::sync::Arc;

use futures::future::try_join_all;

use super::{
    maker::MatchMaker,
    queues::Queues,
    scripts::{ACCEPT, ACCEPT_OP, COUNT, Counts},
    snapshot::entry_in,
    types::{InQueue, OfQueue, QueueInfo, QueueList},
};
use crate::{
    context::Context,
    features::{
        ratings::Ratings,
        rooms::RoomKind,
        seats::{OwnRoomFields, Seats, Snapshot},
        servers::Servers,
    },
    personal_data::Export,
    protocol::{Code, Empty, ErrorReason, QueueName, Result, UserId},
    redis::Batcher,
    session::{Reply, Session},
};

pub struct Matchmaking {
    pub(super) queues: Arc<Queues>,
    pub(super) seats: Arc<Seats>,
    pub(super) ratings: Arc<Ratings>,
    counts: Batcher<(), Counts>,
}

impl Matchmaking {
    /// Starts a matcher for each queue.
    pub fn start(
        context: &Context,
        seats: &Arc<Seats>,
        rooms: &Arc<RoomKind>,
        ratings: &Arc<Ratings>,
        servers: &Arc<Servers>,
    ) -> Arc<Self> {
        let queues = Queues::start(context, seats, rooms, servers);
        let counts = Batcher::new(&context.redis, &COUNT);
        Arc::new(Self { queues, seats: seats.clone(), ratings: ratings.clone(), counts })
    }

    pub async fn list(&self) -> Result<QueueList> {
        let makers = self.queues.get();
        let queues: Vec<_> = makers.values().map(|maker| self.describe(maker)).collect();
        try_join_all(queues).await.map(|queues| QueueList { queues })
    }

    async fn describe(&self, MatchMaker { name, queue, prefix, .. }: &MatchMaker) -> Result<QueueInfo> {
        let Counts { entries, players, estimated_wait_ms } = self.counts.run(prefix, &()).await?;
        Ok(QueueInfo::new(name, queue, entries, players, estimated_wait_ms))
    }

    pub async fn accept(
        &self,
        session: &Session,
        own: OwnRoomFields,
        of: OfQueue,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let accept =
            async { self.seats.act(session, own, &ACCEPT_OP).await?.run(&ACCEPT, &of, |_| reply.ok(Empty {})).await };
        let maker = self.queue(&of.queue)?;
        maker.trouble.watch(accept).await.map(drop)
    }

    pub async fn entry_of(&self, user: &UserId) -> Result<InQueue> {
        Ok(InQueue { entry: self.seat_of(user).await?.as_deref().and_then(entry_in) })
    }

    pub(super) async fn seat_of(&self, user: &UserId) -> Result<Option<Box<dyn Snapshot>>> {
        if self.queues.get().is_empty() { Ok(None) } else { self.seats.seat_of(user).await }
    }

    pub(super) fn queue(&self, name: &QueueName) -> Result<Arc<MatchMaker>> {
        self.queues.get().get(name).cloned().ok_or_else(|| {
            Code::NotFound.because("queue: this game has no such queue").reason(ErrorReason::NoSuchQueue)
        })
    }
}

/// `Seating::expel` ends an entry, and `penalties.rs` has the rest of a user's data.
impl Export for Matchmaking {
    type Data = InQueue;

    async fn export(&self, user: &UserId) -> Result<InQueue> {
        self.entry_of(user).await
    }
}
