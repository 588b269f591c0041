//! The busiest public channels and buckets. Each node counts, and adds its counts to Redis once a second.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::future::{join_all, try_join_all};
use moka::future::Cache;
use parking_lot::Mutex;

use super::{
    recorder::Recorder,
    scripts::{
        ADD_TRENDING, AddTrending, NameCount, SHARDS, ShardTop, TOP_TRENDING, TopTrending, TrendList, trending_prefix,
    },
    types::{BucketTrend, ChannelTrend, TrendingBuckets, TrendingChannels, TrendingRequest},
};
use crate::{
    context::Context,
    features::filter::WordFilter,
    protocol::{Bucket, Channel, Result, UserId, input::page_size},
    redis::{Batcher, Each, KeyPrefix, Redis, shard_of},
};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 50;
const CACHE_TTL: Duration = Duration::from_secs(1);
/// A name whose activity has decayed below this is not listed.
const MIN_ACTIVITY: f64 = 0.01;
const NAMES_PER_CALL: usize = 100;

/// For each shard, the messages or seats by name since its last flush.
type Counts = [Mutex<HashMap<Arc<str>, u32>>; SHARDS];

#[derive(Clone)]
struct Trend {
    name: String,
    activity: f64,
}

pub struct Trending {
    redis: Arc<Redis>,
    filter: Arc<WordFilter>,
    recorder: Option<Arc<Recorder>>,
    shards: Vec<KeyPrefix>,
    half_life_ms: u64,
    reads: Batcher<TopTrending, ShardTop>,
    channels: Counts,
    buckets: Counts,
    cache: Cache<TrendList, Arc<[Trend]>>,
}

impl Trending {
    pub(super) fn new(context: &Context, filter: &Arc<WordFilter>, recorder: Option<Arc<Recorder>>) -> Self {
        let Context { config, redis, .. } = context;
        Self {
            redis: redis.clone(),
            filter: filter.clone(),
            recorder,
            shards: (0..SHARDS).map(|shard| trending_prefix(redis, shard)).collect(),
            half_life_ms: config.social.trending_half_life_ms,
            reads: Batcher::new(redis, &TOP_TRENDING),
            channels: Counts::default(),
            buckets: Counts::default(),
            cache: Cache::builder().time_to_live(CACHE_TTL).build(),
        }
    }

    pub fn note_message(&self, channel: &Channel) {
        if let Channel::Public(name) = channel {
            *self.channels[shard_of(name, SHARDS)].lock().entry(name.clone()).or_default() += 1;
        }
    }

    /// Counts a seat both for the trending list and for the bucket's distinct players.
    pub fn note_seat(&self, bucket: &Bucket, user: &UserId) {
        self.note_player(bucket, user);
        *self.buckets[shard_of(bucket, SHARDS)].lock().entry((**bucket).into()).or_default() += 1;
    }

    /// Counts the user only among the bucket's distinct players, where a repeat changes nothing.
    pub fn note_player(&self, bucket: &Bucket, user: &UserId) {
        if let Some(recorder) = &self.recorder {
            recorder.note_seat(bucket, user);
        }
    }

    pub async fn channels(&self, request: TrendingRequest) -> Result<TrendingChannels> {
        let trend = |Trend { name, activity }| ChannelTrend { channel: format!("public:{name}"), activity };
        Ok(TrendingChannels {
            channels: self.top(TrendList::Channels, request).await?.into_iter().map(trend).collect(),
        })
    }

    pub async fn buckets(&self, request: TrendingRequest) -> Result<TrendingBuckets> {
        let trend = |Trend { name, activity }| BucketTrend { bucket: name, activity };
        Ok(TrendingBuckets { buckets: self.top(TrendList::Buckets, request).await?.into_iter().map(trend).collect() })
    }

    /// Counts that fail to reach Redis are dropped, because the lists need not be exact.
    pub(super) async fn flush(&self, shard: usize) {
        for (list, counts) in [(TrendList::Channels, &self.channels), (TrendList::Buckets, &self.buckets)] {
            let counts = std::mem::take(&mut *counts[shard].lock());
            let counts: Vec<_> = counts.iter().map(|(name, &count)| NameCount { name, count }).collect();
            let calls: Vec<_> = counts.chunks(NAMES_PER_CALL).map(|counts| self.add(list, shard, counts)).collect();
            join_all(calls).await;
        }
    }

    async fn add(&self, list: TrendList, shard: usize, counts: &[NameCount<'_>]) -> Result<()> {
        let request = AddTrending { list, half_life_ms: self.half_life_ms, counts: Each(counts) };
        ADD_TRENDING.run(&self.redis, &self.shards[shard], &request).await
    }

    async fn top(&self, list: TrendList, TrendingRequest { limit }: TrendingRequest) -> Result<Vec<Trend>> {
        let top = self.cache.try_get_with(list, self.read(list)).await.map_err(Arc::unwrap_or_clone)?;
        Ok(top.iter().take(page_size(limit, DEFAULT_LIMIT, MAX_LIMIT)).cloned().collect())
    }

    async fn read(&self, list: TrendList) -> Result<Arc<[Trend]>> {
        let request = TopTrending { list, count: MAX_LIMIT };
        let reads: Vec<_> = self.shards.iter().map(|shard| self.reads.run(shard, &request)).collect();
        let mut top = Vec::new();
        for ShardTop { now, entries } in try_join_all(reads).await? {
            // `lua/activity/add_trending.lua` explains the score.
            let activity = |score: f64| ((score - now) / self.half_life_ms as f64).min(60.0).exp2();
            top.extend(entries.into_iter().map(|entry| Trend { name: entry.name, activity: activity(entry.score) }));
        }
        top.retain(|trend| trend.activity >= MIN_ACTIVITY && self.filter.masked(&trend.name).is_none());
        top.sort_by(|a, b| b.activity.total_cmp(&a.activity));
        top.iter_mut().for_each(|trend| trend.activity = (trend.activity * 100.0).round() / 100.0);
        Ok(top.into())
    }
}
