//! Collects the users who log in or take a seat on this node, and writes them to Redis in batches.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use futures::{StreamExt, future::join_all, stream};
use parking_lot::Mutex;

use super::{
    day::Day,
    reach,
    scripts::{MARK_ACTIVE, MarkActive},
    types::{MAX_USERS, Subject},
};
use crate::{
    context::Context,
    protocol::{Bucket, UserId},
    redis::{Batcher, Redis, USER_SHARDS, shard_of},
};

/// Bounds each day's users, and the seats, while Redis is down.
const MAX_PENDING: usize = 1_000_000;
/// At midnight every connected user is written at once, which must not crowd out players' requests.
/// A new user takes 20 commands, so this also keeps a batch within 2 ms.
const USERS_AT_ONCE: usize = 25;
/// A stopping node has little time, and no requests left.
const USERS_AT_ONCE_WHEN_STOPPING: usize = 200;
const BUCKETS_AT_ONCE: usize = 16;

/// What has yet to be written to Redis.
#[derive(Default)]
struct Pending {
    /// When each user was last seen on each day. Days are written in order, so that a user is new on their first day.
    users: BTreeMap<Day, HashMap<UserId, u64>>,
    seats: HashSet<(Day, Bucket, UserId)>,
}

pub struct Recorder {
    redis: Arc<Redis>,
    keep_days: u64,
    marks: Batcher<MarkActive<'static>, ()>,
    pending: Mutex<Pending>,
    /// Held during a flush, so that the last flush of a stopping node also waits for one that is under way.
    flushing: tokio::sync::Mutex<()>,
    is_stopping: AtomicBool,
}

impl Recorder {
    pub fn new(Context { config, redis, .. }: &Context) -> Self {
        Self {
            redis: redis.clone(),
            keep_days: config.activity.keep_days,
            marks: Batcher::new(redis, &MARK_ACTIVE),
            pending: Mutex::default(),
            flushing: Default::default(),
            is_stopping: false.into(),
        }
    }

    pub fn today(&self) -> Day {
        Day::today(&self.redis)
    }

    pub fn note_user(&self, user: &UserId) {
        self.note_user_at(user.clone(), self.redis.now_ms());
    }

    pub fn note_seat(&self, bucket: &Bucket, user: &UserId) {
        self.note_seat_on(self.today(), bucket.clone(), user.clone());
    }

    /// Also hurries a flush that is under way.
    pub async fn last_flush(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        self.flush().await;
    }

    /// Counting a user twice changes nothing, so a write that fails is simply left for the next flush.
    pub async fn flush(&self) {
        let _flushing = self.flushing.lock().await;
        let Pending { users, seats } = std::mem::take(&mut *self.pending.lock());
        // Anything older is dropped, because the bitmaps that it would need may have expired.
        let yesterday = self.today().earlier(1);
        for (day, users) in users.into_iter().filter(|(day, _)| *day >= yesterday) {
            self.write_users(day, users).await;
        }
        self.write_seats(seats.into_iter().filter(|(day, ..)| *day >= yesterday)).await;
    }

    async fn write_users(&self, day: Day, users: HashMap<UserId, u64>) {
        // A month's count is stored with its first day's counts, which must therefore last a month longer.
        let (month, keep_days) = (day.first_of_month(), self.keep_days + 31);
        let write = |(user, seen_ms): (UserId, u64)| async move {
            let request = MarkActive { user: &user, seen_ms, day, month, keep_days };
            if self.marks.run(&self.redis.shard(&user), &request).await.is_err() {
                self.note_user_at(user, seen_ms);
            }
        };
        // The users of one shard share part of the work, if they are in one batch.
        let mut users = Vec::from_iter(users);
        users.sort_by_cached_key(|(user, _)| shard_of(user, USER_SHARDS));
        let mut users = users.into_iter();
        while users.len() > 0 {
            let is_stopping = self.is_stopping.load(Ordering::Relaxed);
            let count = if is_stopping { USERS_AT_ONCE_WHEN_STOPPING } else { USERS_AT_ONCE };
            join_all(users.by_ref().take(count).map(write)).await;
        }
    }

    async fn write_seats(&self, seats: impl Iterator<Item = (Day, Bucket, UserId)>) {
        let mut buckets = HashMap::<_, Vec<_>>::new();
        seats.for_each(|(day, bucket, user)| buckets.entry((day, bucket)).or_default().push(user));
        let write = |((day, bucket), users): ((Day, Bucket), Vec<UserId>)| async move {
            for users in users.chunks(MAX_USERS) {
                if reach::add(&self.redis, Subject::Buckets, day, &bucket, users, None).await.is_err() {
                    users.iter().for_each(|user| self.note_seat_on(day, bucket.clone(), user.clone()));
                }
            }
        };
        stream::iter(buckets).for_each_concurrent(BUCKETS_AT_ONCE, write).await;
    }

    fn note_user_at(&self, user: UserId, seen_ms: u64) {
        let mut pending = self.pending.lock();
        let users = pending.users.entry(Day::of(seen_ms)).or_default();
        if users.len() < MAX_PENDING {
            users.entry(user).and_modify(|latest| *latest = seen_ms.max(*latest)).or_insert(seen_ms);
        }
    }

    fn note_seat_on(&self, day: Day, bucket: Bucket, user: UserId) {
        let seats = &mut self.pending.lock().seats;
        if seats.len() < MAX_PENDING {
            seats.insert((day, bucket, user));
        }
    }
}
