//! Word of changes to some users, for a feed that reads them itself and serves many watchers.

use std::{collections::HashSet, sync::Arc};

use super::{
    feed::{Command, ShardFeeds},
    watchers::Observer,
};
use crate::protocol::UserId;

/// Its observer is called until this is dropped.
pub struct Observation {
    feeds: Arc<ShardFeeds>,
    observer: Observer,
    users: HashSet<UserId>,
}

impl Observation {
    pub(super) fn new(feeds: &Arc<ShardFeeds>, observer: Observer) -> Self {
        Self { feeds: feeds.clone(), observer, users: HashSet::new() }
    }

    /// The observer is also called once for each new user, from which moment it misses no change.
    pub fn set_users(&mut self, users: HashSet<UserId>) {
        for former in self.users.difference(&users) {
            self.feeds.of(former).send(Command::Unobserve(former.clone(), self.observer.clone()));
        }
        for new in users.difference(&self.users) {
            self.feeds.of(new).send(Command::Observe(new.clone(), self.observer.clone()));
        }
        self.users = users;
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        self.set_users(HashSet::new());
    }
}
