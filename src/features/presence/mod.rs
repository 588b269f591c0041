//! Who is online, and what others may see of a user. `lua/presence/lib/leases.lua` has the layout.
//!
//! Each node holds a lease on every user who is connected to it, and renews the leases with heartbeats. A heartbeat
//! also reads the user's record, through which bans, blocks and changes of name reach the user's connections.

mod block_check;
mod connections;
mod directory;
mod feed;
mod heartbeat;
mod observation;
mod online;
mod reader;
mod scripts;
mod types;
mod view;
mod watch;
mod watchers;
mod worker;

use std::sync::Arc;

pub use self::{
    block_check::BlockCheck,
    observation::Observation,
    types::{Connections, Count, Friend, OnlineCursor, OnlinePage, PresenceEvent, Status, WatchRequest, Watched},
    view::UserPresence,
    watch::Watch,
};
use self::{
    directory::Directory,
    feed::{Command, ShardFeeds},
    online::OnlineUsers,
    reader::Reader,
    scripts::ERASE,
};
use crate::{
    context::Context,
    personal_data::{Erase, Export},
    protocol::{Empty, Result, User, UserId, input::Int},
    session::{Reply, Session, Sessions},
};

pub struct Presence {
    pub directory: Directory,
    sessions: Arc<Sessions>,
    context: Context,
    reader: Arc<Reader>,
    feeds: Arc<ShardFeeds>,
    online: OnlineUsers,
}

impl Presence {
    pub fn start(context: &Context, sessions: &Arc<Sessions>) -> Arc<Self> {
        let reader = Arc::new(Reader::new(&context.redis));
        worker::start(context);
        Arc::new(Self {
            directory: Directory::new(context),
            sessions: sessions.clone(),
            context: context.clone(),
            feeds: Arc::new(ShardFeeds::start(context, sessions, &reader)),
            online: OnlineUsers::new(&context.redis, &reader),
            reader,
        })
    }

    /// Puts a connected user online, and applies their record to their sessions. True if they may have a seat.
    pub async fn arrive(&self, user: &UserId) -> Result<bool> {
        self.feeds.of(user).ask(|reply| Command::Arrive(user.clone(), reply)).await
    }

    /// Takes the session off the node's list. After the user's last one, the node gives up its lease on the user.
    pub fn depart(&self, session: &Session) {
        if self.sessions.remove(session) {
            let user = &session.user.id;
            self.feeds.of(user).send(Command::Depart { user: user.clone(), is_moving: session.is_moving() });
        }
    }

    /// Applies the user's record to their sessions here at once, so that their next request sees their own change.
    pub async fn reread(&self, user: &UserId) -> Result<Empty> {
        if self.arrive(user).await? {
            self.sessions.changes.seats.add(user.clone());
        }
        Ok(Empty {})
    }

    /// Returns once Redis has been told of the departures so far, or could not be.
    pub async fn flush(&self) {
        self.feeds.flush().await;
    }

    /// How long a user's record outlives their last connection.
    pub fn record_ttl_ms(&self, user: &UserId) -> u64 {
        heartbeat::record_ttl_ms(&self.context.config, user.is_guest())
    }

    /// The result knows whether the user hides from `viewer`, and from nobody else.
    pub async fn read(&self, user: &UserId, viewer: Option<&UserId>) -> Result<UserPresence> {
        self.reader.read(user, viewer.as_slice()).await
    }

    /// As [`Self::read`], for any number of viewers.
    pub async fn read_for(&self, user: &UserId, viewers: &[&UserId]) -> Result<UserPresence> {
        self.reader.read(user, viewers).await
    }

    pub fn observe(&self, observer: impl Fn(UserId) + Send + Sync + 'static) -> Observation {
        Observation::new(&self.feeds, Arc::new(observer))
    }

    pub async fn user(&self, id: &UserId) -> Result<User> {
        Ok(self.read(id, None).await?.user)
    }

    /// None for an id that belongs to nobody. With a database, it also finds a user whose record has expired.
    pub async fn find(&self, id: &UserId) -> Result<Option<User>> {
        let presence = self.read(id, None).await?;
        Ok(if presence.exists() { Some(presence.user) } else { self.directory.user(id).await })
    }

    /// False once the user's record has expired.
    pub async fn is_known(&self, user: &UserId) -> Result<bool> {
        Ok(self.read(user, None).await?.status().last_seen.is_some())
    }

    pub async fn count(&self) -> Result<Count> {
        self.online.count().await
    }

    pub async fn list(&self, cursor: Option<OnlineCursor>, limit: Option<Int<1>>) -> Result<OnlinePage> {
        self.online.list(cursor, limit).await
    }

    /// The user's connections to all nodes.
    pub async fn connections(&self, user: &UserId) -> Result<Connections> {
        connections::find(&self.context.redis, &self.reader, user).await
    }

    /// Replaces the connection's `current` watch with one of the requested users.
    pub async fn watch(
        &self,
        session: &Session,
        current: &mut Option<Box<Watch>>,
        request: WatchRequest,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let viewer = &session.user.id;
        let users = watch::read_requested(&self.reader, viewer, request).await?;
        *current = None;
        reply.ok(Watched { users: users.iter().map(|user| user.status_for(viewer)).collect() })?;
        current.insert(Box::new(self.empty_watch(session))).add_users(viewer, &users);
        Ok(())
    }

    pub fn empty_watch(&self, session: &Session) -> Watch {
        Watch::new(&self.feeds, session)
    }
}

impl Export for Presence {
    type Data = UserPresence;

    async fn export(&self, user: &UserId) -> Result<UserPresence> {
        self.read(user, None).await
    }
}

impl Erase for Presence {
    async fn erase(&self, user: &UserId) -> Result<()> {
        let redis = &self.context.redis;
        ERASE.run(redis, &redis.shard(user), user).await
    }
}
