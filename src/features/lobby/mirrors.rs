//! This node's mirrors. A request for a bucket starts the feed that owns the bucket's mirror, if none is running.

use std::sync::Arc;

use tokio::sync::Semaphore;

use super::{
    command::{Command, Synced},
    feed::BucketFeed,
    listing::SharedListing,
    nearest::{NearQuery, NearRooms},
    scripts::list_channel,
    search::Query,
    shared::Shared,
};
use crate::{
    context::Context,
    delivery::{Handle, Hub},
    features::seats::Buckets,
    protocol::{Bucket, Filter, Result, UserId, input::MAX_SAFE_INTEGER},
};

/// A search that reaches the end of a mirror has this many times as many rooms loaded, and tries again.
const GROWTH: usize = 4;

/// The rooms that fitted a query.
pub struct Found {
    /// Best first. Fewer than the limit means that there are no others.
    pub rooms: Vec<SharedListing>,
    /// A room edited since this time may no longer fit.
    pub seen: u64,
}

pub struct Mirrors {
    shared: Arc<Shared>,
    buckets: Arc<Buckets>,
    hub: Hub<Bucket, BucketFeed>,
    /// Long searches run one step at a time, so together they use one core at most.
    search_permits: Semaphore,
}

impl Mirrors {
    pub fn new(context: &Context, buckets: &Arc<Buckets>) -> Self {
        let (shared, hub) = (Arc::new(Shared::new(context, buckets)), Hub::new(&context.redis));
        Self { shared, buckets: buckets.clone(), hub, search_permits: Semaphore::new(1) }
    }

    pub async fn find(&self, user: Option<&UserId>, bucket: &Bucket, query: Query<'_>) -> Result<Found> {
        let Shared { reader, keep_alive, budgets, .. } = &*self.shared;
        user.map_or(Ok(()), |user| budgets.check(user))?;
        // No edit can make a room stop fitting an empty filter.
        let seen = |at| if query.filter.is_empty() { MAX_SAFE_INTEGER } else { at };
        if !keep_alive.has(bucket) {
            // Anybody can make up a bucket's name, and that must not start a mirror.
            let summary = reader.summary(bucket).await?;
            if summary.length == 0 {
                return Ok(Found { rooms: Vec::new(), seen: seen(summary.now) });
            }
            keep_alive.add(bucket, self.feed(bucket));
        }
        let (feed, mut depth) = (self.feed(bucket), query.limit);
        loop {
            let Synced { mirror, at, can_deepen } = feed.ask(|reply| Command::Sync { depth, reply }).await?;
            let can_deepen = can_deepen && (query.filter.spectate || !mirror.read().reaches_watch_only());
            let outcome = query.run(&mirror, Some(&self.search_permits)).await;
            if outcome.rooms.len() == query.limit || !can_deepen {
                user.inspect(|user| budgets.charge(user, outcome.work));
                return Ok(Found { rooms: outcome.rooms, seen: seen(at) });
            }
            depth = GROWTH * mirror.read().len();
        }
    }

    /// The nearest room may rank last, so this loads the whole list.
    pub async fn nearest(&self, user: &UserId, bucket: &Bucket, query: NearQuery<'_>) -> Result<NearRooms> {
        let Shared { reader, keep_alive, budgets, .. } = &*self.shared;
        budgets.check(user)?;
        if !keep_alive.has(bucket) {
            if reader.summary(bucket).await?.length == 0 {
                return Ok(Vec::new());
            }
            keep_alive.add(bucket, self.feed(bucket));
        }
        let Synced { mirror, .. } = self.feed(bucket).ask(|reply| Command::Sync { depth: usize::MAX, reply }).await?;
        let (rooms, work) = query.run(&mirror).await;
        budgets.charge(user, work);
        Ok(rooms)
    }

    /// The bucket's feed, once its mirror has every change made before this call, and every room that a view
    /// with this filter may come to show.
    pub async fn synced_feed(&self, user: &UserId, bucket: &Bucket, filter: &Filter) -> Result<Handle<Command>> {
        let Shared { reader, keep_alive, budgets, .. } = &*self.shared;
        budgets.check(user)?;
        let feed = self.feed(bucket);
        // A long load must go on if this request times out, or no later request could succeed either.
        if !keep_alive.has(bucket) && reader.summary(bucket).await?.length > 0 {
            keep_alive.add(bucket, self.feed(bucket));
        }
        let depth = if filter.is_empty() { 0 } else { usize::MAX };
        feed.ask(|reply| Command::Sync { depth, reply }).await?;
        Ok(feed)
    }

    fn feed(&self, bucket: &Bucket) -> Handle<Command> {
        self.hub.open(bucket, &list_channel(&self.buckets.prefix(bucket)), || (self.shared.clone(), bucket.clone()))
    }
}
