//! The seats of both categories together, and the worker that refreshes them.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use futures::{StreamExt, stream};
use parking_lot::Mutex;

use super::{scripts::category_of, service::Seats};
use crate::{
    context::Context,
    delivery::Progress,
    protocol::{Channel, Code, ErrorReason, Result, UserId},
    runtime::{Backoff, Importance},
    session::{SeatCategory, Session},
};

const REFRESHES_AT_ONCE: usize = 256;

#[derive(Clone)]
pub struct Seating {
    rooms: Arc<Seats>,
    parties: Option<Arc<Seats>>,
}

/// The users whose refresh is not done yet.
#[derive(Default)]
struct Pending {
    /// Their refresh is waiting for their lock. It has yet to read Redis, so a second one would add nothing, and an
    /// outage's retries would pile up ahead of the user's requests.
    waiting: HashSet<UserId>,
    /// Their last refresh failed, and a retry is due.
    failed: HashMap<UserId, Backoff>,
}

impl Seating {
    pub fn start(context: &Context, rooms: Arc<Seats>, parties: Option<Arc<Seats>>) -> Self {
        let seating = Self { rooms, parties };
        context.supervisor.spawn_worker(
            "seat_refresher",
            Importance::Essential,
            seating.clone(),
            Self::refresh_changed,
        );
        seating
    }

    /// The category of rooms and queue entries.
    pub fn rooms(&self) -> &Arc<Seats> {
        &self.rooms
    }

    /// None while parties are off.
    pub fn parties(&self) -> Option<&Arc<Seats>> {
        self.parties.as_ref()
    }

    /// Refuses a category that is off.
    pub fn category(&self, category: SeatCategory) -> Result<&Seats> {
        match category {
            SeatCategory::Room => Ok(&self.rooms),
            SeatCategory::Party => self.parties.as_deref().ok_or_else(|| {
                Code::NotFound.because("this game has no parties: set parties.enabled").reason(ErrorReason::FeatureOff)
            }),
        }
    }

    /// Refreshes the seat that would let the user read a room's, a team's or a party's channel.
    pub async fn refresh_for(&self, user: &UserId, channel: &Channel) -> Result<()> {
        self.category(category_of(channel))?.refresh(user).await.map(drop)
    }

    /// Of the feed that takes a room's, a team's or a party's channel from those who lose their place in it.
    pub fn progress_for(&self, channel: &Channel) -> Option<Progress> {
        let group = channel.room()?;
        Some(self.category(category_of(channel)).ok()?.feeds.progress(group))
    }

    /// Ends the user's seat in every category.
    pub async fn expel(&self, user: &UserId) -> Result<()> {
        for seats in self.categories() {
            seats.expel(user).await?;
        }
        Ok(())
    }

    /// Forgets a connection that has ended. The user keeps their seats for the grace time.
    pub fn disconnect(&self, session: &Session) {
        self.categories().for_each(|seats| seats.shared.connections.remove(session));
    }

    /// Returns once every connection has gone and its leases have been given up, or could not be.
    pub async fn flush(&self) {
        for seats in self.categories() {
            seats.feeds.all_ended().await;
        }
    }

    fn categories(&self) -> impl Iterator<Item = &Seats> {
        std::iter::once(&*self.rooms).chain(self.parties.as_deref())
    }

    /// Refreshes the seats that may have changed on another node, or in an outage.
    async fn refresh_changed(self) {
        let sessions = &self.rooms.shared.locks.sessions;
        let (changed, pending) = (&sessions.changes.seats, Mutex::default());
        // After a panic, the users whose refresh was under way are no longer listed.
        sessions.all().iter().for_each(|session| changed.add(session.user.id.clone()));
        let users = stream::unfold((), |()| async { Some((changed.take().await, ())) }).flat_map(stream::iter);
        users.for_each_concurrent(REFRESHES_AT_ONCE, |user| self.refresh_all(user, &pending)).await;
    }

    async fn refresh_all(&self, user: UserId, pending: &Mutex<Pending>) {
        if !pending.lock().waiting.insert(user.clone()) {
            return;
        }
        let lock = self.rooms.lock(&user).await;
        pending.lock().waiting.remove(&user);
        let mut has_failed = false;
        // A user who has disconnected needs neither a refresh nor a retry.
        if let Ok(lock) = &lock {
            for seats in self.categories() {
                has_failed |= seats.refresh_locked(lock).await.is_err();
            }
        }
        let failed = &mut pending.lock().failed;
        if has_failed {
            self.rooms.refresh_after(failed.entry(user.clone()).or_default().next_delay(), &user);
        } else {
            failed.remove(&user);
        }
    }
}
