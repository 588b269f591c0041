//! Keeps what this node's connections have been told of their user's seat in step with Redis.

use std::{sync::Arc, time::Duration};

use super::{
    feed::Shared, kind::NextSeat, lock::SeatLock, observer::Arrival, scripts::Evict, service::Seats, snapshot::Snapshot,
};
use crate::protocol::{Result, UserId};

/// How soon a seat is read again if Redis had no final answer.
const RECHECK_DELAY: Duration = Duration::from_millis(250);

impl Seats {
    pub async fn lock(&self, user: &UserId) -> Result<SeatLock> {
        self.shared.locks.lock(user).await
    }

    /// Reads a connected user's seat from Redis, and tells their connections of any change.
    pub async fn refresh(&self, user: &UserId) -> Result<Option<Arc<dyn Snapshot>>> {
        self.refresh_locked(&self.lock(user).await?).await
    }

    /// As [`Self::refresh`], for a caller whose reply must come before any later change.
    pub async fn refresh_locked(&self, lock: &SeatLock) -> Result<Option<Arc<dyn Snapshot>>> {
        let location = self.locate(lock).await?;
        let Some(bucket) = &location.bucket else { return Ok(None) };
        let found = self.find(lock, bucket, true).await?;
        let seat = found.snapshot.map(Arc::from);
        self.adopt(lock, seat.as_ref(), location.now, Arrival::Followed).await?;
        if seat.is_some() {
            return Ok(seat);
        }
        if location.deadline.is_some_and(|deadline| deadline >= found.now) {
            // A commit may still arrive. If its node then crashes before it settles the claim, nobody announces it.
            self.refresh_after(RECHECK_DELAY, &lock.user);
        } else if let Some(token) = location.token.filter(|_| self.shared.connections.cached(lock).is_none()) {
            // This only spares later logins the search, so a failure does not matter.
            self.locations.clear(&lock.user, token).await.ok();
        }
        Ok(None)
    }

    /// Gives `seat` to all the user's connections here. Redis gave it as the user's no earlier than `as_of`.
    pub(super) async fn adopt(
        &self,
        lock: &SeatLock,
        seat: Option<&Arc<dyn Snapshot>>,
        as_of: u64,
        arrival: Arrival,
    ) -> Result<()> {
        let Shared { store, connections, .. } = &*self.shared;
        if let Some(old) = connections.cached(lock).filter(|old| seat.is_none_or(|seat| seat.id() != old.id())) {
            let (bucket, request) = (old.id().bucket(), Evict { user: &lock.user, group: old.id(), before: as_of });
            let kind = store.kind(&bucket);
            let last =
                self.run(&kind.scripts().evict, &bucket, &request).await?.unwrap_or_else(|| kind.ended(old.id()));
            if last.member(&lock.user).is_some() {
                // The user has returned to the old group since `as_of`, so `seat` is out of date.
                self.refresh_after(RECHECK_DELAY, &lock.user);
                return Ok(());
            }
            connections.end(lock, &*last, seat.map_or(NextSeat::Nowhere, |seat| NextSeat::In(&**seat)));
        }
        let Some(seat) = seat else { return Ok(()) };
        store.kind(&seat.id().bucket()).seat_found(&lock.user, &**seat);
        let frame = seat.state_frame();
        // A connection that is still waiting for the reply to its `hello` gets the seat with that reply.
        for session in lock.sessions().iter().filter(|session| session.is_welcomed()) {
            self.attach(session, seat, Some(&frame), arrival);
            connections.show(session, seat, &frame);
        }
        Ok(())
    }

    pub(super) fn refresh_after(&self, delay: Duration, user: &UserId) {
        let (changes, user) = (self.shared.locks.sessions.changes.clone(), user.clone());
        self.shared.context.supervisor.spawn_task("seat_recheck", async move {
            tokio::time::sleep(delay).await;
            changes.seats.add(user);
        });
    }
}
