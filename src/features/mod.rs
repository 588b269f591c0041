//! What lobbyd does. Each feature has its requests, its handlers and its scripts, and touches no socket.

pub mod buckets;
pub mod chat;
mod client;
pub mod lobby;
mod once;
mod player;
pub mod presence;
mod reply;
pub mod rooms;
pub mod sessions;
mod stored;
pub mod webhooks;
mod worklist;

use std::sync::Arc;

pub use client::Client;
pub use once::{Once, digest};
pub use player::Player;
pub use reply::Reply;
pub use worklist::Worklist;

use self::{
    buckets::Buckets, chat::Chat, lobby::Lobby, presence::Presence, rooms::Rooms, sessions::Sessions,
    webhooks::Webhooks,
};
use crate::{
    config::Config,
    store::{Quotas, Store},
};

pub struct Features {
    pub sessions: Sessions,
    pub presence: Arc<Presence>,
    pub lobby: Arc<Lobby>,
    pub rooms: Arc<Rooms>,
    pub chat: Chat,
    pub webhooks: Webhooks,
    heartbeat_ms: u64,
}

impl Features {
    /// Starts the features' background tasks too.
    pub fn start(config: &Arc<Config>, store: &Arc<Store>) -> anyhow::Result<Self> {
        let quotas = Quotas::new(store);
        let presence = Presence::start(config, store);
        let buckets = Arc::new(Buckets::new(config, store, &presence.node));
        let lobby = Arc::new(Lobby::new(config, store, &buckets));
        let rooms = Rooms::start(config, store, &quotas, &presence, &lobby);
        Ok(Self {
            sessions: Sessions::new(config, store, &quotas, &presence)?,
            chat: Chat::new(config, store, &quotas, &rooms),
            webhooks: Webhooks::start(config, store, &buckets)?,
            presence,
            lobby,
            rooms,
            heartbeat_ms: config.presence.heartbeat_ms,
        })
    }
}
