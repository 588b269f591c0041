//! The buckets of one category, and their directory. Redis cannot list keys cheaply, so the directory names every
//! bucket that holds something, and the sweepers of all nodes take their work from it.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::future::join_all;
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};
use tokio::time::Instant;

use super::{
    bucket_rules::BucketRules,
    scripts::{
        BucketScript, CLAIM_BUCKETS, ClaimBuckets, LIST_BUCKETS, RELEASE_BUCKET, Rules, SCAN_BUCKETS, ScanBuckets,
        StoredNames, TOUCH_BUCKET, WithRules,
    },
};
use crate::{
    config::Derived,
    context::Context,
    protocol::{Bucket, Error, Result},
    redis::{Batcher, KeyPrefix, Redis, ScriptRunner, shard_of},
    session::SeatCategory,
};

/// Part of the stored format.
const DIRECTORY_SHARDS: usize = 16;
const LISTED_PER_SHARD: usize = 500;
const CLAIMS_PER_SHARD: usize = 100;
/// This and a request's deadline together are within the time for which a touch keeps an empty bucket in the directory.
const TOUCH_LASTS: Duration = Duration::from_secs(1);

pub struct Buckets {
    rules: Derived<BucketRules>,
    /// This node's id, as scripts know it.
    pub node: String,
    pub(super) category: SeatCategory,
    redis: Arc<Redis>,
    runner: ScriptRunner,
    script_rules: Box<RawValue>,
    directory: Vec<KeyPrefix>,
    /// To be touched before this node's next sweep.
    used: Mutex<HashSet<Bucket>>,
    /// When this node last touched each bucket, for as long as that lasts.
    touched: Mutex<HashMap<Bucket, Instant>>,
    touches: Batcher<Bucket, ()>,
    claims: Batcher<ClaimBuckets, Vec<String>>,
    releases: Batcher<Bucket, ()>,
}

impl Buckets {
    /// `grace_ms` is how long a disconnected member keeps a seat.
    pub fn new(
        Context { config, game, redis, .. }: &Context,
        node: &str,
        category: SeatCategory,
        grace_ms: u64,
    ) -> Arc<Self> {
        let presence = &config.presence;
        let (timeout_ms, slack_ms, linger_ms) = (presence.timeout_ms, presence.slack_ms(), presence.linger_ms());
        let script_rules = Rules { node, timeout_ms, slack_ms, linger_ms, grace_ms };
        let rules = match category {
            SeatCategory::Room => game.derive(BucketRules::new),
            // The buckets of parties are numbered shards, which a rule for `*` must not match.
            SeatCategory::Party => game.derive(|_| BucketRules::default()),
        };
        Arc::new(Self {
            rules,
            node: node.into(),
            category,
            redis: redis.clone(),
            runner: ScriptRunner::new(redis),
            script_rules: to_raw_value(&script_rules).expect("the rules have string keys"),
            directory: (0..DIRECTORY_SHARDS).map(|shard| StoredNames::of(category).directory(redis, shard)).collect(),
            used: Mutex::default(),
            touched: Mutex::default(),
            touches: Batcher::new(redis, &TOUCH_BUCKET),
            claims: Batcher::new(redis, &CLAIM_BUCKETS),
            releases: Batcher::new(redis, &RELEASE_BUCKET),
        })
    }

    pub fn rules(&self) -> Arc<BucketRules> {
        self.rules.get()
    }

    pub fn prefix(&self, bucket: &Bucket) -> KeyPrefix {
        StoredNames::of(self.category).bucket(&self.redis, bucket)
    }

    /// Runs a script in the bucket, with the engine's settings and the kind's added to its request.
    pub async fn run<Request: Serialize, Reply: DeserializeOwned>(
        &self,
        script: &BucketScript<'_, Request, Reply>,
        bucket: &Bucket,
        kind_rules: Option<&RawValue>,
        request: &Request,
    ) -> Result<Reply> {
        Ok(self.run_with_attachment(script, bucket, kind_rules, request).await?.0)
    }

    pub(super) async fn run_with_attachment<Request: Serialize, Reply: DeserializeOwned>(
        &self,
        script: &BucketScript<'_, Request, Reply>,
        bucket: &Bucket,
        kind_rules: Option<&RawValue>,
        request: &Request,
    ) -> Result<(Reply, Option<Vec<u8>>)> {
        let request = WithRules { rules: &self.script_rules, kind_rules, request };
        self.runner.run(script, &self.prefix(bucket), &request).await
    }

    /// Puts the bucket in the directory. This comes before a group is made, so that no crash leaves a group unswept.
    pub async fn touch(&self, bucket: &Bucket) -> Result<()> {
        let now = Instant::now();
        if self.touched.lock().get(bucket).is_some_and(|at| now < *at + TOUCH_LASTS) {
            return Ok(());
        }
        self.touches.run(self.directory_of(bucket), bucket).await?;
        self.touched.lock().insert(bucket.clone(), now);
        Ok(())
    }

    /// Touches the bucket before the next sweep, in case Redis has lost the directory.
    pub fn note_use(&self, bucket: &Bucket) {
        self.used.lock().insert(bucket.clone());
    }

    /// The buckets in the directory, up to a limit for each of its shards.
    pub async fn in_use(&self) -> Result<Vec<Bucket>> {
        let mut buckets = Vec::new();
        for shard in &self.directory {
            buckets.extend(parse(LIST_BUCKETS.run(&self.redis, shard, &LISTED_PER_SHARD).await?));
        }
        Ok(buckets)
    }

    /// Every bucket in the directory, by name.
    pub async fn all(&self) -> Result<Vec<Bucket>> {
        let mut names = BTreeSet::new();
        for shard in &self.directory {
            let mut next = Some("0".to_owned());
            while let Some(cursor) = next {
                let page =
                    SCAN_BUCKETS.run(&self.redis, shard, &ScanBuckets { cursor, count: LISTED_PER_SHARD }).await?;
                names.extend(page.buckets);
                next = page.next;
            }
        }
        Ok(parse(names).collect())
    }

    /// The buckets that are this node's to sweep now. No node gets them again for `interval_ms`.
    pub(super) async fn claim_due(&self, interval_ms: u64) -> Result<Vec<Bucket>> {
        self.touched.lock().retain(|_, at| at.elapsed() < TOUCH_LASTS);
        let used = std::mem::take(&mut *self.used.lock());
        join_all(used.iter().map(|bucket| self.touch(bucket))).await;
        let request = ClaimBuckets { count: CLAIMS_PER_SHARD, interval_ms };
        let claims = join_all(self.directory.iter().map(|shard| self.claims.run(shard, &request))).await;
        // One primary's outage must not stop the sweeping of the others' buckets.
        if claims.iter().all(Result::is_err) {
            return Err(Error::unavailable());
        }
        Ok(parse(claims.into_iter().flatten().flatten()).collect())
    }

    pub(super) async fn release(&self, bucket: &Bucket) -> Result<()> {
        self.releases.run(self.directory_of(bucket), bucket).await
    }

    fn directory_of(&self, bucket: &Bucket) -> &KeyPrefix {
        &self.directory[shard_of(bucket, DIRECTORY_SHARDS)]
    }
}

fn parse(names: impl IntoIterator<Item = String>) -> impl Iterator<Item = Bucket> {
    names.into_iter().filter_map(|name| name.parse().ok())
}
