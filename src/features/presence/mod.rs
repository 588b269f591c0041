//! Who is online. Users are spread over shards, each with an online ZSet; `lua/lib/shard.lua` has the layout.

mod listing;
mod local;
mod shard;
mod sweeper;
mod watchers;

use std::{collections::HashSet, sync::Arc};

use futures::future::try_join_all;
pub use listing::{OnlineCursor, OnlinePage};
pub use local::LocalUser;
use serde::{Deserialize, Serialize};
pub use shard::Departure;
use tokio::time::Instant;
use utoipa::ToSchema;

use self::{
    local::Roster,
    shard::{Command, ShardFeed},
    watchers::Watcher,
};
use super::{Client, Reply, Worklist};
use crate::{
    config::{Config, DAY_MS},
    delivery::{Handle, Hub, Tap, TapGuard},
    protocol::{Code, Result, UserId, input::list},
    store::{Batcher, Scope, Script, Store, args, script, shard_of},
};

static READ: Script = script!("presence/read", ["clock", "batch", "version"], allow_oom);
static PEEK: Script = script!("presence/peek", ["clock", "batch", "version"], allow_oom);

/// Part of the stored format.
const SHARDS: usize = 64;
const MAX_WATCHED: usize = 400;

#[derive(Deserialize)]
pub struct WatchRequest {
    #[serde(deserialize_with = "list")]
    users: Vec<UserId>,
}

#[derive(Serialize)]
struct Watched<'a> {
    users: Vec<&'a Status>,
}

#[derive(Serialize, ToSchema)]
pub struct Status {
    #[schema(value_type = String)]
    id: UserId,
    online: bool,
    /// Null for a user who is unknown.
    #[schema(required)]
    last_seen: Option<u64>,
}

#[derive(Serialize)]
pub struct Count {
    pub online: u64,
}

/// What every shard's task shares.
struct Shared {
    config: Arc<Config>,
    store: Arc<Store>,
    node: String,
    reads: Batcher,
    peeks: Batcher,
    changed: Arc<Worklist<UserId>>,
}

struct Shard {
    scope: Scope,
    roster: Arc<Roster>,
    feed: Handle<Command>,
}

pub struct Presence {
    /// New at every start, so that a restarted node inherits no lease.
    pub node: String,
    /// Local users whose seat may have changed on another node.
    pub changed: Arc<Worklist<UserId>>,
    shared: Arc<Shared>,
    shards: Vec<Shard>,
    /// The latest count, and when it was begun.
    count: tokio::sync::Mutex<(Instant, u64)>,
}

/// Updates flow until this is dropped.
pub struct Watch {
    presence: Arc<Presence>,
    users: Vec<UserId>,
    tap: Option<TapGuard>,
}

impl Presence {
    pub fn start(config: &Arc<Config>, store: &Arc<Store>) -> Arc<Self> {
        let (node, changed) = (hex::encode(rand::random::<[u8; 6]>()), Arc::<Worklist<_>>::default());
        let shared = Arc::new(Shared {
            config: config.clone(),
            store: store.clone(),
            node: node.clone(),
            reads: Batcher::new(store, &READ),
            peeks: Batcher::new(store, &PEEK),
            changed: changed.clone(),
        });
        let hub = Hub::new(store);
        let start_shard = |index| {
            let (scope, roster) = (store.scope(&format!("u:{index}")), Arc::<Roster>::default());
            let feed = hub.open(&index, &scope, |inbox| ShardFeed::new(&shared, &scope, &roster).run(inbox));
            Shard { scope, roster, feed }
        };
        let shards: Vec<_> = (0..SHARDS).map(start_shard).collect();
        tokio::spawn(sweeper::run(shared.clone(), shards.iter().map(|shard| shard.scope.clone()).collect()));
        Arc::new(Self { node, changed, shared, shards, count: (Instant::now(), 0).into() })
    }

    /// Where the user's record and sessions are.
    pub fn scope(&self, user: &UserId) -> &Scope {
        &self.shard(user).scope
    }

    /// How long a user's record outlives their last connection.
    pub fn record_ttl_ms(&self, user: &UserId) -> u64 {
        self.shared.record_ttl_ms(user.is_guest())
    }

    pub fn local(&self, user: &UserId) -> Option<Arc<LocalUser>> {
        self.shard(user).roster.get(user)
    }

    /// Adds a connection to those of its user on this node. [`Self::depart`] must follow.
    pub fn register(&self, client: &Arc<Client>) -> Result<()> {
        self.shard(&client.user.id).roster.add(client, self.shared.config.limits.connections_per_user)
    }

    /// Puts a registered user online. True if they may have a seat.
    pub async fn arrive(&self, user: &UserId) -> Result<bool> {
        self.shard(user).feed.ask(|reply| Command::Arrive(user.clone(), reply)).await
    }

    pub fn depart(&self, client: &Arc<Client>) {
        let shard = self.shard(&client.user.id);
        if shard.roster.remove(client) {
            shard.feed.send(Command::Depart { user: client.user.id.clone(), linger: client.is_moving() });
        }
    }

    /// Returns once Redis has been told of the departures so far, or could not be.
    pub async fn flush(&self) {
        futures::future::join_all(self.shards.iter().map(|shard| shard.feed.ask(Command::Flush))).await;
    }

    pub async fn watch(
        self: &Arc<Self>,
        client: &Client,
        current: &mut Option<Box<Watch>>,
        WatchRequest { mut users }: WatchRequest,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let mut seen = HashSet::new();
        users.retain(|user| seen.insert(user.clone()));
        if users.len() > MAX_WATCHED {
            return Err(Code::BadRequest.because(format!("users: at most {MAX_WATCHED} can be watched")));
        }
        let statuses = try_join_all(users.iter().map(|user| self.shared.read(self.scope(user), user))).await?;
        *current = None;
        reply.ok(Watched { users: statuses.iter().map(|(status, _)| status).collect() })?;
        let (tap, guard) = Tap::open(&client.outbox);
        for (Status { id, online, .. }, version) in statuses {
            self.shard(&id).feed.send(Command::Watch(id.clone(), Watcher { tap: tap.clone(), online, version }));
        }
        *current = Some(Box::new(Watch { presence: self.clone(), users, tap: Some(guard) }));
        Ok(())
    }

    pub async fn status(&self, user: &UserId) -> Result<Status> {
        Ok(self.shared.read(self.scope(user), user).await?.0)
    }

    /// Callers who ask together share one count, begun after they asked.
    pub async fn count(&self) -> Result<Count> {
        let asked = Instant::now();
        let mut latest = self.count.lock().await;
        if latest.0 <= asked {
            let began = Instant::now();
            let shards = try_join_all(self.shards.iter().map(|shard| self.shared.peek(&shard.scope))).await?;
            *latest = (began, shards.iter().map(|(_, online)| online).sum());
        }
        Ok(Count { online: latest.1 })
    }

    fn shard(&self, user: &UserId) -> &Shard {
        &self.shards[shard_of(user, SHARDS)]
    }
}

impl Shared {
    /// The user's status, and the version of their shard that it belongs to.
    async fn read(&self, shard: &Scope, user: &UserId) -> Result<(Status, u64)> {
        let (online, last_seen, version) = self.reads.run(shard, args![&**user]).await?;
        Ok((Status { id: user.clone(), online, last_seen }, version))
    }

    /// The shard's version, and how many of its users are online.
    async fn peek(&self, shard: &Scope) -> Result<(u64, u64)> {
        self.peeks.run(shard, args![]).await
    }

    /// The record points to the user's seat, so it must outlive any seat.
    fn record_ttl_ms(&self, guest: bool) -> u64 {
        let rooms = &self.config.rooms;
        let longest_absence = self.config.presence.timeout_ms + 2 * rooms.grace_ms + rooms.match_max_ms;
        longest_absence + if guest { DAY_MS } else { 30 * DAY_MS }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.tap = None;
        for user in self.users.drain(..) {
            self.presence.shard(&user).feed.send(Command::Unwatch(user.clone()));
        }
    }
}
