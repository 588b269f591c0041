//! The background loops of the activity figures and the trending lists.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use super::{online, recorder::Recorder, scripts::SHARDS, trending::Trending};
use crate::{features::presence::Presence, redis::Redis, session::Sessions};

const FLUSH_INTERVAL: Duration = Duration::from_secs(1);

pub async fn flush_activity((recorder, sessions): (Arc<Recorder>, Arc<Sessions>)) {
    let mut day = recorder.today();
    loop {
        sleep(FLUSH_INTERVAL).await;
        let today = recorder.today();
        // A user who stays connected over midnight is active on both days.
        if std::mem::replace(&mut day, today) != today {
            sessions.all().iter().for_each(|session| recorder.note_user(&session.user.id));
        }
        recorder.flush().await;
    }
}

/// A sample that fails is skipped.
pub async fn sample_online((redis, presence, interval): (Arc<Redis>, Arc<Presence>, Duration)) {
    loop {
        if let Ok(count) = presence.count().await {
            online::record(&redis, count.online).await.ok();
        }
        sleep(interval).await;
    }
}

/// One shard at a time, so that messages never wait behind the counts of all channels.
pub async fn flush_trending(trending: Arc<Trending>) {
    for shard in (0..SHARDS).cycle() {
        sleep(FLUSH_INTERVAL / SHARDS as u32).await;
        trending.flush(shard).await;
    }
}
