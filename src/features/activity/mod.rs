//! Activity figures for the studio, and the trending lists for players.
//! A node collects what it sees in memory and writes it to Redis in the background, so no request waits for that.

mod actives;
mod day;
mod online;
mod reach;
mod recorder;
mod scripts;
mod trending;
mod types;
mod worker;

use std::{sync::Arc, time::Duration};

pub use trending::Trending;
pub use types::{
    Actives, OnlineSeries, Participants, Reaches, Subject, TrendingBuckets, TrendingChannels, TrendingRequest,
};

use self::{day::Day, recorder::Recorder, types::MAX_USERS};
use crate::{
    context::Context,
    features::{filter::WordFilter, presence::Presence},
    personal_data::Export,
    protocol::{Code, Empty, Error, ErrorReason, Result, UserId},
    redis::{IdempotencyKey, Redis},
    runtime::Importance,
    session::Sessions,
};

pub struct Activity {
    /// It works without `activity.enabled` too.
    pub trending: Arc<Trending>,
    redis: Arc<Redis>,
    keep_days: u64,
    /// None without `activity.enabled`.
    recorder: Option<Arc<Recorder>>,
}

impl Activity {
    pub fn start(
        context: &Context,
        sessions: &Arc<Sessions>,
        presence: &Arc<Presence>,
        filter: &Arc<WordFilter>,
    ) -> Self {
        let Context { config, redis, supervisor, .. } = context;
        let recorder = config.activity.enabled.then(|| Arc::new(Recorder::new(context)));
        if let Some(recorder) = &recorder {
            let state = (recorder.clone(), sessions.clone());
            supervisor.spawn_worker("activity_flush", Importance::Ordinary, state, worker::flush_activity);
            let state = (redis.clone(), presence.clone(), Duration::from_millis(config.activity.sample_ms));
            supervisor.spawn_worker("online_sampler", Importance::Ordinary, state, worker::sample_online);
        }
        let trending = Arc::new(Trending::new(context, filter, recorder.clone()));
        supervisor.spawn_worker("trending_flush", Importance::Ordinary, trending.clone(), worker::flush_trending);
        Self { trending, redis: redis.clone(), keep_days: config.activity.keep_days, recorder }
    }

    /// Counts the user as active today.
    pub fn note_user(&self, user: &UserId) {
        if let Some(recorder) = &self.recorder {
            recorder.note_user(user);
        }
    }

    /// Writes to Redis what this node has collected, for a node that is stopping.
    pub async fn flush(&self) {
        if let Some(recorder) = &self.recorder {
            recorder.last_flush().await;
        }
    }

    pub fn check_enabled(&self) -> Result<()> {
        let off = || Code::NotFound.because("activity is off: set activity.enabled").reason(ErrorReason::FeatureOff);
        self.recorder.as_ref().map(drop).ok_or_else(off)
    }

    pub async fn online(&self, hours: u64) -> Result<OnlineSeries> {
        self.check_enabled()?;
        online::read(&self.redis, hours).await
    }

    pub async fn actives(&self, days: u64) -> Result<Actives> {
        self.check_enabled()?;
        actives::read(&self.redis, days.min(self.keep_days)).await
    }

    /// The `limit` buckets or events whose daily players add up to the most, or `only` the one of that name.
    pub async fn reach(&self, subject: Subject, days: u64, only: Option<&str>, limit: usize) -> Result<Reaches> {
        self.check_enabled()?;
        reach::read(&self.redis, subject, days, only, limit).await
    }

    pub async fn record_event(
        &self,
        event: &str,
        Participants { users }: Participants,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Empty> {
        self.check_enabled()?;
        if !(1..=MAX_USERS).contains(&users.len()) {
            return Err(Error::invalid_field("users", format!("users: from 1 to {MAX_USERS}")));
        }
        reach::add(&self.redis, Subject::Events, Day::today(&self.redis), event, &users, nonce).await
    }
}

impl Export for Activity {
    type Data = Vec<String>;

    /// The dates on which the user is still known to have been active, even if activity has since been turned off.
    async fn export(&self, user: &UserId) -> Result<Vec<String>> {
        let days = scripts::ACTIVE_DAYS.run(&self.redis, &self.redis.shard(user), user).await?;
        Ok(days.into_iter().map(|day| Day(day).date().to_string()).collect())
    }
}
