//! Copies the results that are queued in buckets to their players, by making the buckets a source for the job runner.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, future::join_all, stream};

use super::{
    scripts::{CLAIM, ClaimResults, Claimed, QueuedResult, SETTLE, Settle, StoredResult},
    store::Store,
};
use crate::{
    config::{Config, Rating},
    context::Context,
    features::{accounts::Links, ratings::Ratings, rooms::RoomKind, seats::Buckets},
    jobs::{Claim, Drain, Limits, Offer, Runner, Source},
    protocol::{Bucket, Result, UserId, fitting},
    redis::{Redis, decode},
    runtime::Importance,
};

const KIND: &str = "match_result";
const LIMITS: Limits = Limits { workers: 64, per_claim: 4, per_backlog_claim: 8, claims_at_once: 16 };
const LEASE_MS: u64 = 3000;
/// Enough for a hundred of the longest ids. Beside the largest result, more would not fit in what waits for a player.
const MAX_RATINGS_BYTES: usize = 30_000;

pub fn start(
    context: &Context,
    buckets: &Arc<Buckets>,
    rooms: &Arc<RoomKind>,
    ratings: &Arc<Ratings>,
    store: &Arc<Store>,
) {
    let Context { config, redis, metrics, supervisor, .. } = context;
    let queues = ResultQueues {
        config: config.clone(),
        redis: redis.clone(),
        buckets: buckets.clone(),
        rooms: rooms.clone(),
        ratings: ratings.clone(),
        store: store.clone(),
        links: Links::new(context),
    };
    // A node that stops does not wait for these: their leases are short.
    let runner = Runner::new(Arc::new(queues), vec![KIND], LIMITS, &Drain::default(), metrics, supervisor);
    let state = (runner, rooms.clone());
    supervisor.spawn_worker("result_copier", Importance::Ordinary, state, |(runner, rooms)| async move {
        let buckets = &rooms.with_undelivered;
        runner.serve(stream::repeat(()).then(|()| buckets.take()).flat_map(stream::iter).boxed()).await;
    });
}

struct ResultQueues {
    config: Arc<Config>,
    redis: Arc<Redis>,
    buckets: Arc<Buckets>,
    rooms: Arc<RoomKind>,
    ratings: Arc<Ratings>,
    store: Arc<Store>,
    links: Links,
}

impl ResultQueues {
    async fn copy(&self, result: StoredResult, players: &[UserId]) -> Result<()> {
        for absent in self.store.add(result.clone(), players).await? {
            let account = self.links.current_id(&absent).await?;
            if account != absent {
                self.store.add(result.clone().moved(&absent, &account), &[account]).await?;
            }
        }
        Ok(())
    }

    async fn copy_privately(&self, result: &StoredResult, players: &[UserId]) -> Result<()> {
        let mut copies = Vec::new();
        for player in players {
            copies.push(self.copy(result.clone().only_for(player), std::slice::from_ref(player)));
        }
        join_all(copies).await.into_iter().collect()
    }
}

impl Source for ResultQueues {
    type Queue = Bucket;
    /// With the JSON of a [`QueuedResult`].
    type Work = (Bucket, String);

    async fn claim(&self, bucket: &Bucket, free: &Offer) -> Result<Claim<Self::Work>> {
        let request = ClaimResults { count: free.get(KIND).copied().unwrap_or(0), lease_ms: LEASE_MS };
        let Claimed { results, has_more } = CLAIM.run(&self.redis, &self.buckets.prefix(bucket), &request).await?;
        let work = results.into_iter().map(|json| (KIND.to_owned(), (bucket.clone(), json))).collect();
        Ok(Claim { work, backlog: Vec::from_iter(has_more.then(|| KIND.to_owned())), again_in: None })
    }

    async fn run(&self, (bucket, json): &Self::Work) -> Result<Duration> {
        let QueuedResult { mut result, players, rated } = decode(json.as_bytes())?;
        if let Some(rated) = &rated {
            // First, so that a player who has the result reads the new ratings.
            let is_applied = self.ratings.apply(&result.match_id, result.started, rated).await?;
            result.ratings = is_applied.then(|| rated.shown());
        }
        let is_private = rated.is_some_and(|rated| Rating::is_private(&self.config.ratings, &rated.rating));
        if is_private || fitting(&[&result.ratings], MAX_RATINGS_BYTES) == 0 {
            self.copy_privately(&result, &players).await?;
        } else {
            self.copy(result.clone(), &players).await?;
        }
        let request = Settle { match_id: &result.match_id, stamp: &result.stamp };
        if SETTLE.run(&self.redis, &self.buckets.prefix(bucket), &request).await?.was_replaced {
            self.rooms.with_undelivered.add(bucket.clone());
        }
        Ok(Duration::ZERO)
    }
}
