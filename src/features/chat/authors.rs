//! Where each user has written, by which their messages are found for an export or an erasure.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    clock,
    config::{Config, DAY_MS},
    features::Client,
    protocol::{Channel, Result, UserId},
    store::{Batcher, Script, Store, args, script},
};

static SPOKE: Script = script!("chat/spoke", ["clock", "batch"]);
static SPOKEN_IN: Script = script!("chat/spoken_in", [], allow_oom);

/// How long a connection relies on a note that it has made.
const TRUST_MS: u64 = DAY_MS;
const REMEMBERED_PER_CONNECTION: usize = 8;

pub struct Authors {
    store: Arc<Store>,
    notes: Batcher,
    ttl_ms: u64,
}

impl Authors {
    pub fn new(config: &Config, store: &Arc<Store>) -> Self {
        Self { store: store.clone(), notes: Batcher::new(store, &SPOKE), ttl_ms: config.chat.max_age_ms() + TRUST_MS }
    }

    /// Comes before the message, so that a crash hides none. Only a connection's first in a channel pays for it.
    pub async fn note_once(&self, client: &Client, channel: &Channel) -> Result<()> {
        let now = clock::unix_ms();
        if client.state().extra().spoken_in.iter().any(|(known, at)| known == channel && now < at + TRUST_MS) {
            return Ok(());
        }
        Box::pin(self.note(&client.user.id, channel)).await?;
        let mut state = client.state();
        let spoken_in = &mut state.extra().spoken_in;
        spoken_in.truncate(REMEMBERED_PER_CONNECTION - 1);
        spoken_in.reserve_exact(1);
        spoken_in.insert(0, (channel.clone(), now));
        Ok(())
    }

    pub async fn note(&self, user: &UserId, channel: &Channel) -> Result<()> {
        // Rooms come and go, and must not push the lasting channels out.
        let (list, most) = if channel.room().is_some() { ("spoke-in-rooms", 100) } else { ("spoke", 1000) };
        self.notes.run(&self.store.shard(user), args![list, &**user, channel.to_string(), most, self.ttl_ms]).await
    }

    pub async fn channels(&self, user: &UserId) -> Result<Vec<Channel>> {
        let lists: Vec<Vec<String>> = self.store.run(&SPOKEN_IN, &self.store.shard(user), args![&**user]).await?;
        Ok(lists.into_iter().flatten().collect::<BTreeSet<_>>().iter().filter_map(|name| name.parse().ok()).collect())
    }
}
