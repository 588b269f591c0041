//! Who on this node watches each user of a shard, and what each watcher was last sent.

use std::{
    collections::HashMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use super::{types::PresenceEvent, view::UserPresence};
use crate::{
    delivery::{Lane, Subscriber, text_frame},
    protocol::UserId,
};

pub struct Watcher {
    pub subscriber: Subscriber,
    pub viewer: UserId,
    pub last_sent: LastSent,
}

/// The variant also says which event the watcher wants.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LastSent {
    /// The value of the last `presence.update`.
    Online(bool),
    /// A hash of the last `friend.update`, if there has been one.
    Friend(Option<u64>),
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

    pub fn is_watched(&self, user: &UserId) -> bool {
        self.0.contains_key(user)
    }

    pub fn is_watched_as_friend(&self, user: &UserId) -> bool {
        self.0.get(user).into_iter().flatten().any(|watcher| matches!(watcher.last_sent, LastSent::Friend(_)))
    }

    pub fn viewers(&self, user: &UserId) -> Vec<&UserId> {
        self.0.get(user).into_iter().flatten().map(|watcher| &watcher.viewer).collect()
    }

    pub fn add(&mut self, user: UserId, watcher: Watcher) {
        self.0.entry(user).or_default().push(watcher);
    }

    pub fn forget_closed(&mut self, user: &UserId) {
        self.retain(user, |watcher| watcher.subscriber.is_open());
    }

    /// The feed sends `friend.removed` itself, so that no `friend.update` can follow that event.
    pub fn remove_friend(&mut self, user: &UserId, subscriber: &Subscriber) {
        self.retain(user, |watcher| watcher.subscriber != *subscriber);
        subscriber.push_state(user, text_frame(&PresenceEvent::FriendRemoved { user }), Lane::Direct);
    }

    /// Sends an event to each watcher for whom the user looks different now. Watchers who see the same share a frame.
    ///
    /// `presence` must have been read for all the user's viewers, and later than any read that a watcher began with.
    pub fn send_changes(&mut self, presence: &UserPresence) {
        let user = &presence.user.id;
        let Some(watchers) = self.0.get_mut(user) else { return };
        let (lane, mut frames) = (Lane::for_audience(watchers.len()), HashMap::new());
        for Watcher { subscriber, viewer, last_sent } in watchers {
            let (current, event) = match last_sent {
                LastSent::Online(_) => {
                    let online = presence.status_for(viewer).online;
                    (LastSent::Online(online), PresenceEvent::Presence { user, online })
                }
                LastSent::Friend(_) => {
                    let friend = presence.friend_for(viewer);
                    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&friend);
                    (LastSent::Friend(Some(hash)), PresenceEvent::Friend { friend })
                }
            };
            if std::mem::replace(last_sent, current) != current {
                let frame = frames.entry(current).or_insert_with(|| text_frame(&event));
                subscriber.push_state(user, frame.clone(), lane);
            }
        }
    }

    fn retain(&mut self, user: &UserId, keep: impl Fn(&Watcher) -> bool) {
        if let Some(watchers) = self.0.get_mut(user) {
            watchers.retain(keep);
            if watchers.is_empty() {
                self.0.remove(user);
            }
        }
    }
}

/// Is called with a user who may look different now.
pub type Observer = Arc<dyn Fn(UserId) + Send + Sync>;

#[derive(Default)]
pub struct Observers(HashMap<UserId, Vec<Observer>>);

impl Observers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, user: UserId, observer: Observer) {
        observer(user.clone());
        self.0.entry(user).or_default().push(observer);
    }

    pub fn remove(&mut self, user: &UserId, observer: &Observer) {
        let Some(observers) = self.0.get_mut(user) else { return };
        observers.retain(|other| !Arc::ptr_eq(other, observer));
        if observers.is_empty() {
            self.0.remove(user);
        }
    }

    pub fn notify(&self, user: &UserId) {
        self.0.get(user).into_iter().flatten().for_each(|observer| observer(user.clone()));
    }

    pub fn notify_all(&self) {
        self.0.keys().for_each(|user| self.notify(user));
    }
}
