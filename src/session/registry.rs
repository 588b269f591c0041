//! The sessions on this node, by user.

use std::{collections::HashMap, net::IpAddr, sync::Arc};

use parking_lot::Mutex;

use super::{changes::SessionChanges, connection::Session};
use crate::{
    auth::Identity,
    context::Context,
    delivery::Outbox,
    protocol::{Error, ErrorReason, Result, UserId},
    redis::{USER_SHARDS, shard_of},
};

const RETRY_AFTER_MS: u64 = 5000;

pub struct Sessions {
    /// New at every start, so that a restarted node inherits no lease.
    pub node_id: String,
    pub changes: Arc<SessionChanges>,
    /// Split as the users' keys in Redis are, so that a shard's heartbeat can list its own users.
    shards: Vec<SessionShard>,
    max_per_user: usize,
}

/// The connected users of one shard. Each has at least one session.
#[derive(Default)]
pub struct SessionShard(Mutex<HashMap<UserId, Vec<Arc<Session>>>>);

impl Sessions {
    pub fn new(context: &Context) -> Arc<Self> {
        Arc::new(Self {
            node_id: hex::encode(rand::random::<[u8; 6]>()),
            changes: Arc::default(),
            shards: (0..USER_SHARDS).map(|_| SessionShard::default()).collect(),
            max_per_user: context.config.limits.connections_per_user,
        })
    }

    /// Makes a session and lists it. [`Self::remove`] must follow.
    ///
    /// `revoked_before` is the time of the user's latest revocation, as the login read it.
    pub fn open(
        &self,
        identity: Identity,
        revoked_before: u64,
        address: IpAddr,
        outbox: &Arc<Outbox>,
    ) -> Result<Arc<Session>> {
        let session = Arc::new(Session::new(identity, revoked_before, address, outbox, &self.changes));
        let mut users = self.shard_of(&session.user.id).0.lock();
        self.check_count(users.get(&session.user.id))?;
        users.entry(session.user.id.clone()).or_insert_with(|| Vec::with_capacity(1)).push(session.clone());
        Ok(session)
    }

    /// True if that was the user's last connection to this node.
    pub fn remove(&self, session: &Session) -> bool {
        let mut users = self.shard_of(&session.user.id).0.lock();
        let was_last = users.get_mut(&session.user.id).is_some_and(|sessions| {
            sessions.retain(|other| other.id() != session.id());
            sessions.is_empty()
        });
        was_last && users.remove(&session.user.id).is_some()
    }

    /// Refuses a user who may open no more connections to this node.
    pub fn check_limit(&self, user: &UserId) -> Result<()> {
        self.check_count(self.shard_of(user).0.lock().get(user))
    }

    pub fn is_connected(&self, user: &UserId) -> bool {
        self.shard_of(user).0.lock().contains_key(user)
    }

    /// The user's sessions on this node, oldest first.
    pub fn of(&self, user: &UserId) -> Vec<Arc<Session>> {
        self.shard_of(user).0.lock().get(user).cloned().unwrap_or_default()
    }

    pub fn all(&self) -> Vec<Arc<Session>> {
        self.shards.iter().flat_map(SessionShard::sessions).collect()
    }

    pub fn shard(&self, index: usize) -> &SessionShard {
        &self.shards[index]
    }

    fn check_count(&self, sessions: Option<&Vec<Arc<Session>>>) -> Result<()> {
        if sessions.map_or(0, Vec::len) < self.max_per_user {
            return Ok(());
        }
        Err(Error::rate_limited(ErrorReason::TooManyConnections, "this user has too many connections", RETRY_AFTER_MS))
    }

    fn shard_of(&self, user: &UserId) -> &SessionShard {
        self.shard(shard_of(user, USER_SHARDS))
    }
}

impl SessionShard {
    pub fn users(&self) -> Vec<UserId> {
        self.0.lock().keys().cloned().collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn sessions(&self) -> Vec<Arc<Session>> {
        self.0.lock().values().flatten().cloned().collect()
    }
}
