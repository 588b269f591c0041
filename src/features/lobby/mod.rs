//! The room list: pages, live windows and recommendations. `lua/lobby/lib/list.lua` has its layout in Redis.
//!
//! Searching in Redis would block it, so each node keeps a mirror of the buckets that its players use, and searches
//! that.

mod bucket_counts;
mod command;
mod feed;
mod keep_alive;
mod list_reader;
mod listing;
mod mirror;
mod mirror_sync;
mod mirrors;
mod nearest;
mod recommend;
mod scripts;
mod search;
mod search_budget;
mod shared;
mod types;
mod view;
mod watches;

use std::sync::Arc;

pub use listing::{Listing, Phase};
pub use mirrors::Found;
pub use nearest::{NearQuery, NearRooms};
pub use recommend::{CANDIDATES_PER_CALL, Hold, MAX_CANDIDATES, SeatHolder};
pub use search::Query;
pub use types::{
    BucketPage, Event, ListRequest, Listings, RecommendRequest, Recommended, UnwatchRequest, WatchRequest,
};
pub use watches::Watches;

use self::{
    bucket_counts::BucketCounts,
    command::Command,
    listing::{page_length, rooms_per_page},
    mirrors::Mirrors,
    recommend::Recommender,
};
use crate::{
    context::Context,
    delivery::Subscriber,
    features::seats::Buckets,
    protocol::{Bucket, Empty, Filter, Paging, Result, UserId},
    session::{Reply, Session},
};

pub struct Lobby {
    buckets: Arc<Buckets>,
    mirrors: Arc<Mirrors>,
    recommender: Recommender,
    counts: BucketCounts,
}

impl Lobby {
    pub fn new(context: &Context, buckets: &Arc<Buckets>) -> Self {
        let mirrors = Arc::new(Mirrors::new(context, buckets));
        let (recommender, counts) = (Recommender::new(context, &mirrors), BucketCounts::new(context, buckets));
        Self { buckets: buckets.clone(), mirrors, recommender, counts }
    }

    /// A page of a bucket's list. `user` is None for the backend, whose searches are not limited.
    pub async fn list(&self, user: Option<&UserId>, request: ListRequest) -> Result<Listings> {
        let ListRequest { bucket, limit, cursor, filter } = request;
        self.buckets.rules().rule(&bucket)?;
        let (limit, filter) = (rooms_per_page(limit), filter.unwrap_or_default());
        let query = Query { filter: &filter, after: cursor.as_ref(), limit: limit + 1, skip: &|_| false };
        let mut rooms = self.find(user, &bucket, query).await?.rooms;
        let length = page_length(&rooms, limit);
        let next = rooms[..length].last().filter(|_| rooms.len() > length).map(|last| last.position());
        rooms.truncate(length);
        Ok(Listings { rooms, next })
    }

    /// Searches the whole bucket, with every change that was acknowledged before this call.
    /// The work counts against the search budget of `user`.
    pub async fn find(&self, user: Option<&UserId>, bucket: &Bucket, query: Query<'_>) -> Result<Found> {
        self.mirrors.find(user, bucket, query).await
    }

    /// As [`Self::find`], by distance.
    pub async fn nearest(&self, user: &UserId, bucket: &Bucket, query: NearQuery<'_>) -> Result<NearRooms> {
        self.buckets.rules().rule(bucket)?;
        self.mirrors.nearest(user, bucket, query).await
    }

    /// Replies, and then sends a snapshot of the list's top and a delta after each change.
    pub async fn watch(
        &self,
        session: &Session,
        watches: &mut Watches,
        WatchRequest { bucket, limit, filter }: WatchRequest,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        self.buckets.rules().rule(&bucket)?;
        watches.check_limit(&bucket)?;
        let (filter, limit) = (filter.unwrap_or_default(), rooms_per_page(limit));
        // The `ok` promises a snapshot that has every earlier change.
        let feed = self.mirrors.synced_feed(&session.user.id, &bucket, &filter).await?;
        watches.remove(&bucket);
        reply.ok(Empty {})?;
        let (subscriber, guard) = Subscriber::open(&session.outbox);
        feed.send(Command::Watch { user: session.user.id.clone(), filter, limit, subscriber });
        watches.add(bucket, guard, feed);
        Ok(())
    }

    /// The rooms that suit this player best. If they ask for it, `holder` holds a seat for them in one.
    pub async fn recommend(
        &self,
        session: &Session,
        request: RecommendRequest,
        holder: &impl SeatHolder,
    ) -> Result<Recommended> {
        if request.hold == Some(true) {
            request.filter.as_ref().map_or(Ok(()), Filter::check_not_spectating)?;
            self.buckets.rules().check_entry(&request.bucket, session)?;
        } else {
            self.buckets.rules().rule(&request.bucket)?;
        }
        self.recommender.recommend(session, request, holder).await
    }

    /// The buckets that have rooms, for an operator.
    pub async fn bucket_counts(&self, paging: Paging) -> Result<BucketPage> {
        self.counts.page(paging).await
    }
}
