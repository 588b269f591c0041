//! Rooms and their seats. `lua/lib/room.lua` has their layout.

pub mod acts;
pub mod backend;
mod codes;
pub mod entry;
mod feed;
pub mod fields;
mod model;
mod pointer;
pub mod seats;
mod sweeper;
mod tickets;

use std::sync::Arc;

pub use acts::Own;
pub use model::Room;
use schemars::JsonSchema;
pub use seats::Place;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use tickets::Ticket;
use tokio_util::task::TaskTracker;

use self::{codes::Codes, model::Snapshot};
use super::{buckets::Buckets, filter::WordFilter, lobby::Lobby, presence::Presence, trending::Trending};
use crate::{
    config::Config,
    delivery::Hub,
    protocol::{Bucket, Code, Error, Result, RoomId},
    store::{Batcher, Quota, Quotas, Scope, Script, Store},
};

/// What a script that read or changed a room gives.
#[derive(Deserialize)]
struct Answer {
    snapshot: Option<Snapshot>,
    /// Whether it added events for the webhook.
    events: bool,
    now: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct InRoom<'a> {
    room: Option<&'a Room>,
}

pub struct Rooms {
    config: Arc<Config>,
    store: Arc<Store>,
    presence: Arc<Presence>,
    lobby: Arc<Lobby>,
    buckets: Arc<Buckets>,
    filter: Arc<WordFilter>,
    trending: Arc<Trending>,
    codes: Codes,
    quotas: Quotas,
    new_rooms: Quota,
    /// Each start and finish is an event in the bucket's bounded queue for the webhook.
    starts: Quota,
    hub: Hub<RoomId, feed::Command>,
    feeds: TaskTracker,
    peeks: Batcher,
}

impl Rooms {
    pub fn start(
        config: &Arc<Config>,
        store: &Arc<Store>,
        quotas: &Quotas,
        presence: &Arc<Presence>,
        lobby: &Arc<Lobby>,
        filter: &Arc<WordFilter>,
        trending: &Arc<Trending>,
    ) -> Arc<Self> {
        let limit = config.limits.new_rooms_per_minute;
        let rooms = Arc::new(Self {
            config: config.clone(),
            store: store.clone(),
            presence: presence.clone(),
            lobby: lobby.clone(),
            buckets: lobby.source.buckets.clone(),
            filter: filter.clone(),
            trending: trending.clone(),
            codes: Codes::new(&config.limits, store, quotas),
            quotas: quotas.clone(),
            new_rooms: Quota { name: "rooms", limit, window_ms: 60_000, exceeded: "you have made too many rooms" },
            starts: Quota { name: "starts", limit, window_ms: 60_000, exceeded: "you have started too many matches" },
            hub: Hub::new(store),
            feeds: TaskTracker::new(),
            peeks: Batcher::new(store, &feed::PEEK),
        });
        tokio::spawn(rooms.clone().sweep_forever());
        tokio::spawn(rooms.clone().refresh_changed());
        rooms
    }

    /// The name of the room's Hash, which its chat logs are under.
    pub fn scope(&self, room: &RoomId) -> Scope {
        self.buckets.scope(&room.bucket()).child(format_args!("room:{room}"))
    }

    /// Returns once every connection has gone and its lease has been given up, or could not be.
    pub async fn flush(&self) {
        self.feeds.close();
        self.feeds.wait().await;
    }

    async fn run(&self, script: &Script, bucket: &Bucket, request: Value) -> Result<Answer> {
        let answer: Answer = self.buckets.ask(script, bucket, request).await?;
        self.note_events(bucket, answer.events);
        Ok(answer)
    }

    fn note_events(&self, bucket: &Bucket, events: bool) {
        if events && self.config.api.webhook_url.is_some() {
            self.buckets.with_events.add(bucket.clone());
        }
    }
}

fn no_such_room() -> Error {
    Code::NotFound.because("there is no such room")
}
