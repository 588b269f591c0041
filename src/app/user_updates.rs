//! The worker that sends this node's users the changes to their friends, conversations and guild, and shows others
//! the room and the party in which they can be joined.

use std::sync::Arc;

use futures::{StreamExt, future::ready, stream};
use tokio::time::sleep;

use crate::{
    context::Context,
    features::{chat::Chat, guilds::Guilds, parties::open_party_of, rooms::Rooms, seats::Seating, social::Social},
    protocol::{Result, UserId},
    runtime::{Backoff, Importance, Supervisor},
    session::Sessions,
};

const USERS_AT_ONCE: usize = 128;

#[derive(Clone)]
struct UserUpdates {
    supervisor: Supervisor,
    sessions: Arc<Sessions>,
    social: Arc<Social>,
    rooms: Arc<Rooms>,
    seating: Seating,
    chat: Arc<Chat>,
    guilds: Arc<Guilds>,
}

pub fn start(
    context: &Context,
    sessions: &Arc<Sessions>,
    social: &Arc<Social>,
    rooms: &Arc<Rooms>,
    seating: &Seating,
    chat: &Arc<Chat>,
    guilds: &Arc<Guilds>,
) {
    let supervisor = context.supervisor.clone();
    let updates = UserUpdates {
        supervisor,
        sessions: sessions.clone(),
        social: social.clone(),
        rooms: rooms.clone(),
        seating: seating.clone(),
        chat: chat.clone(),
        guilds: guilds.clone(),
    };
    context.supervisor.spawn_worker("user_updates", Importance::Ordinary, updates, UserUpdates::run);
}

impl UserUpdates {
    /// One round at a time, so that no user is updated twice at once.
    async fn run(self) {
        // After a panic, the users of the round that was under way are no longer listed.
        self.sessions.all().iter().for_each(|session| session.request_updates());
        let mut backoff = Backoff::default();
        loop {
            let users = stream::iter(self.sessions.changes.updates.take().await);
            let update = |user| async { self.update(&user).await.is_err().then_some(user) };
            let failed: Vec<_> = users.map(update).buffer_unordered(USERS_AT_ONCE).filter_map(ready).collect().await;
            if failed.is_empty() {
                backoff.reset();
                continue;
            }
            // A task waits, so that one shard's outage does not delay the users of the others.
            let (changes, delay) = (self.sessions.changes.clone(), backoff.next_delay());
            self.supervisor.spawn_task("user_updates_retry", async move {
                sleep(delay).await;
                failed.into_iter().for_each(|user| changes.updates.add(user));
            });
        }
    }

    /// A step that fails does not hold up the later ones.
    async fn update(&self, user: &UserId) -> Result<()> {
        let mut sessions = self.sessions.of(user);
        sessions.retain(|session| session.is_welcomed());
        sessions.iter().for_each(|session| self.guilds.watches.update(session));
        let Some(first) = sessions.first() else { return Ok(()) };
        let (room, party) = (self.rooms.open_room_of(first), open_party_of(&self.seating, first));
        let mut outcome = self.social.statuses.show_joinable(first, room, party).await;
        for session in &sessions {
            outcome = outcome.and(self.social.friend_watches.update(session).await);
            outcome = outcome.and(self.chat.whispers.send_updates(session).await);
        }
        outcome
    }
}
