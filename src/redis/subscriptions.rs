//! Subscribing to a channel.

use std::sync::Arc;

use bytes::Bytes;

use super::{
    channels::{Changes, Listener, Wanted},
    client::Redis,
    key_prefix::KeyPrefix,
};

/// Ends when dropped.
pub struct Subscription {
    redis: Arc<Redis>,
    channel: Bytes,
    slot: u16,
    listener: Arc<dyn Listener>,
}

impl Redis {
    /// A channel has one listener on a node; a later one takes over.
    pub fn subscribe(self: &Arc<Self>, prefix: &KeyPrefix, listener: Arc<dyn Listener>) -> Subscription {
        let (channel, slot) = (Bytes::copy_from_slice(prefix.name().as_bytes()), prefix.slot);
        self.channels.insert(channel.clone(), Wanted::new(slot, listener.clone()));
        let subscription = Subscription { redis: self.clone(), channel, slot, listener };
        subscription.announce(Changes::review);
        subscription
    }
}

impl Subscription {
    fn announce(&self, review: fn(&Changes, Bytes)) {
        if let Some(primary) = self.redis.routes.load().owner(self.slot) {
            review(&primary.subscription_changes, self.channel.clone());
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.redis.channels.remove_if(&self.channel, |_, wanted| Arc::ptr_eq(&wanted.listener, &self.listener));
        self.announce(Changes::review_later);
    }
}
