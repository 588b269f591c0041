//! Tells the nodes of a user that the database has a change for them. An outbox job does it, so no crash loses it.

use std::sync::Arc;

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use crate::{
    protocol::{Result, UserId},
    redis::{BatchScript, Batcher, Redis, arguments, script},
    session::Topic,
    write_through::OutboxJob,
};

static ANNOUNCE: BatchScript<Announcement, ()> = script!("items/announce");

arguments! {
    struct Announcement<'a> {
        topic: &'a str,
        user: &'a str,
    }
}

/// A change without a user concerns everybody.
#[derive(Serialize, Deserialize)]
pub(super) struct Announce(pub Vec<(Option<UserId>, Topic)>);

impl OutboxJob for Announce {
    const KIND: &'static str = "item_update";
}

pub(super) struct Announcer {
    redis: Arc<Redis>,
    batcher: Batcher<Announcement<'static>, ()>,
}

impl Announcer {
    pub fn new(redis: &Arc<Redis>) -> Arc<Self> {
        Arc::new(Self { redis: redis.clone(), batcher: Batcher::new(redis, &ANNOUNCE) })
    }

    pub async fn announce(self: Arc<Self>, Announce(changes): Announce) -> Result<()> {
        let mut targets = Vec::new();
        for (user, topic) in &changes {
            match user {
                Some(user) => targets.push((self.redis.shard(user), topic.to_string(), &**user)),
                None => targets.extend(self.redis.shards().map(|shard| (shard, topic.to_string(), ""))),
            }
        }
        let (batcher, mut calls) = (&self.batcher, Vec::new());
        for (shard, topic, user) in &targets {
            calls.push(async move { batcher.run(shard, &Announcement { topic, user }).await });
        }
        try_join_all(calls).await.map(drop)
    }
}
