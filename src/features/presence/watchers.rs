//! Who on this node watches whom, and what each was last told.

use std::{collections::HashMap, sync::Arc};

use serde::Serialize;

use crate::{
    delivery::{Lane, Tap, text_frame},
    protocol::UserId,
};

pub struct Watcher {
    pub tap: Arc<Tap>,
    pub online: bool,
    /// The version of the shard that `online` was read at. Changes up to it are already told.
    pub version: u64,
}

#[derive(Serialize)]
#[serde(tag = "ev", rename = "presence.update")]
struct Update<'a> {
    user: &'a UserId,
    online: bool,
}

#[derive(Default)]
pub struct Watchers(HashMap<UserId, Vec<Watcher>>);

impl Watchers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn watched(&self) -> impl Iterator<Item = UserId> {
        self.0.keys().cloned()
    }

    pub fn add(&mut self, user: UserId, watcher: Watcher) {
        self.0.entry(user).or_default().push(watcher);
    }

    pub fn forget_closed(&mut self, user: &UserId) {
        if let Some(watchers) = self.0.get_mut(user) {
            watchers.retain(|watcher| watcher.tap.is_open());
            if watchers.is_empty() {
                self.0.remove(user);
            }
        }
    }

    /// A publish, which may be older than what a watcher read for itself.
    pub fn tell_change(&mut self, user: &UserId, online: bool, version: u64) {
        self.tell(user, online, version, |watcher| watcher.version < version);
    }

    /// A read that began after every watcher's own, and so is right even if a failover lowered the version.
    pub fn tell_truth(&mut self, user: &UserId, online: bool, version: u64) {
        self.tell(user, online, version, |_| true);
    }

    fn tell(&mut self, user: &UserId, online: bool, version: u64, is_news: impl Fn(&Watcher) -> bool) {
        let Some(watchers) = self.0.get_mut(user) else { return };
        let (frame, lane) = (text_frame(&Update { user, online }), Lane::for_audience(watchers.len()));
        for watcher in watchers.iter_mut().filter(|watcher| is_news(watcher)) {
            watcher.version = version;
            if std::mem::replace(&mut watcher.online, online) != online {
                watcher.tap.push(frame.clone(), lane);
            }
        }
    }
}
