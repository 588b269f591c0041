//! The room list: pages, live windows and recommendations. `lua/lib/list.lua` has its layout.

mod census;
mod feed;
mod listing;
mod mirror;
pub mod recommend;
mod source;
pub mod view;

use std::{sync::Arc, time::Duration};

pub use census::BucketPage;
pub use listing::Listing;
pub use recommend::CANDIDATES_PER_CALL;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::{
    feed::{BucketFeed, Watcher},
    source::Source,
};
use super::{Client, Reply, buckets::Buckets};
use crate::{
    config::Config,
    delivery::{Handle, Hub, Tap, TapGuard},
    protocol::{
        Bucket, Code, Empty, Filter, PageCursor, Result,
        input::{Int, blank_is_none, page_size},
    },
    store::Store,
};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 50;
const MAX_WATCHES: usize = 8;

#[derive(Deserialize, JsonSchema)]
pub struct ListRequest {
    pub bucket: Bucket,
    pub limit: Option<Int<1>>,
    #[serde(default, deserialize_with = "blank_is_none")]
    pub cursor: Option<PageCursor>,
    pub filter: Option<Filter>,
}

#[derive(Serialize, ToSchema, JsonSchema)]
pub struct Listings {
    rooms: Vec<Listing>,
    /// Null at the end.
    #[schema(value_type = Option<String>, required)]
    next: Option<PageCursor>,
}

#[derive(Deserialize, JsonSchema)]
pub struct WatchRequest {
    bucket: Bucket,
    limit: Option<Int<1>>,
    filter: Option<Filter>,
}

#[derive(Deserialize, JsonSchema)]
pub struct UnwatchRequest {
    bucket: Bucket,
}

/// One connection's watches. Events flow until it is dropped.
#[derive(Default)]
pub struct Watches(Vec<(Bucket, TapGuard, Handle<Watcher>)>);

impl Watches {
    pub fn end(&mut self, UnwatchRequest { bucket }: UnwatchRequest) -> Empty {
        self.0.retain(|(watched, ..)| *watched != bucket);
        Empty {}
    }
}

pub struct Lobby {
    pub source: Arc<Source>,
    hub: Hub<Bucket, Watcher>,
    tick: Duration,
    score_per_point: f64,
}

impl Lobby {
    pub fn new(config: &Config, store: &Arc<Store>, buckets: &Arc<Buckets>) -> Self {
        Self {
            source: Arc::new(Source::new(store, buckets, config.lobby.scan_depth)),
            hub: Hub::new(store),
            tick: Duration::from_millis(config.lobby.tick_ms),
            score_per_point: config.lobby.score.freshness_s * 1000.0,
        }
    }

    pub async fn list(&self, ListRequest { bucket, limit, cursor, filter }: ListRequest) -> Result<Listings> {
        self.source.buckets.rule(&bucket)?;
        let bounds = (page_size(limit, DEFAULT_LIMIT, MAX_LIMIT), self.source.scan_depth);
        let scan = self.source.scan(&bucket, cursor, &filter.unwrap_or_default(), bounds).await?;
        Ok(Listings { rooms: scan.rooms, next: scan.next })
    }

    pub async fn watch(
        &self,
        client: &Client,
        Watches(watches): &mut Watches,
        WatchRequest { bucket, limit, filter }: WatchRequest,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        self.source.buckets.rule(&bucket)?;
        if watches.iter().filter(|(watched, ..)| *watched != bucket).count() >= MAX_WATCHES {
            return Err(Code::BadRequest.because(format!("bucket: at most {MAX_WATCHES} can be watched")));
        }
        // An `ok` promises a snapshot, so Redis must be there.
        self.source.peek(&bucket).await?;
        let channel = self.source.buckets.scope(&bucket).child("list");
        let feed =
            self.hub.open(&bucket, &channel, |inbox| BucketFeed::new(&self.source, &bucket, self.tick).run(inbox));
        watches.retain(|(watched, ..)| *watched != bucket);
        reply.ok(Empty {})?;
        let (tap, guard) = Tap::open(&client.outbox);
        feed.send(Watcher {
            filter: filter.unwrap_or_default(),
            limit: page_size(limit, DEFAULT_LIMIT, MAX_LIMIT),
            tap,
        });
        watches.push((bucket, guard, feed));
        Ok(())
    }
}
