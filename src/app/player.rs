//! A connection that has logged in: its session, and each feature's state for it, side by side.

use std::sync::Arc;

use super::features::Features;
use crate::{
    features::{accounts::SessionSecret, boards, chat::NotedChannels, lobby, presence, social::InboxWatch},
    session::Session,
};

/// Dropping it takes the connection out of every feature.
pub struct Player {
    pub session: Arc<Session>,
    pub watched_users: Option<Box<presence::Watch>>,
    pub watched_inbox: Option<Box<InboxWatch>>,
    pub watched_buckets: lobby::Watches,
    pub watched_boards: boards::Watches,
    pub noted_channels: NotedChannels,
    /// When the token expires. A guest's session lasts while it is used.
    pub expires: Option<u64>,
    pub(super) secret: SessionSecret,
    features: Arc<Features>,
}

impl Player {
    pub(super) fn new(
        features: &Arc<Features>,
        session: Arc<Session>,
        secret: SessionSecret,
        expires: Option<u64>,
    ) -> Self {
        Self {
            session,
            watched_users: None,
            watched_inbox: None,
            watched_buckets: Default::default(),
            watched_boards: Default::default(),
            noted_channels: Default::default(),
            expires,
            secret,
            features: features.clone(),
        }
    }
}

impl Drop for Player {
    /// Removes the state that features keep where their workers can reach it.
    fn drop(&mut self) {
        let Features { presence, seating, social, chat, guilds, .. } = &*self.features;
        // Presence goes first, so that a room's feed finds that the user has no connection left.
        presence.depart(&self.session);
        self.session.disconnect();
        seating.disconnect(&self.session);
        social.friend_watches.stop(&self.session);
        guilds.watches.stop(&self.session);
        chat.disconnect(&self.session);
    }
}
