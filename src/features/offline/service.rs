//! Makes a webhook event of what has been counted for a user.

use std::{collections::BTreeSet, sync::Arc};

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::{
    outbox::CountMissed,
    scripts::{Batch, FINISH, Finish, OfUser, TAKE, Taken},
    types::{MissedKind, USER_MISSED, UserMissed},
};
use crate::{
    context::Context,
    features::{accounts::Links, presence::Presence, sanctions::Sanctions},
    jobs::{Job, JobHandlers, Outcome},
    protocol::{Result, User, UserId},
    webhooks::{Event, EventTypes, Webhooks},
    write_through::OutboxHandlers,
};

/// `lua/offline/lib/missed.lua` adds, moves and ends it.
#[derive(Serialize, Deserialize)]
struct ReportMissed(UserId);

impl Job for ReportMissed {
    const KIND: &'static str = "missed";
    const RENEWS_LEASE: bool = true;
}

pub struct Offline {
    pub(super) context: Context,
    presence: Arc<Presence>,
    sanctions: Arc<Sanctions>,
    webhooks: Arc<Webhooks>,
}

/// A sender who still exists and is not banned.
struct Sender<'a> {
    /// A guest may have linked an account since.
    counted_as: &'a UserId,
    user: User,
    is_muted: bool,
}

impl Offline {
    pub fn new(
        context: &Context,
        presence: &Arc<Presence>,
        sanctions: &Arc<Sanctions>,
        webhooks: &Arc<Webhooks>,
    ) -> Arc<Self> {
        let (presence, sanctions, webhooks) = (presence.clone(), sanctions.clone(), webhooks.clone());
        Arc::new(Self { context: context.clone(), presence, sanctions, webhooks })
    }

    pub fn register_events(types: &mut EventTypes) {
        types.register::<UserMissed>(USER_MISSED);
    }

    pub fn register_jobs(self: &Arc<Self>, jobs: &mut JobHandlers, outbox: &mut OutboxHandlers) {
        // Even with the setting off, so that no job stays behind when it is turned off.
        jobs.user_job(self.clone(), |offline, ReportMissed(user), _| async move {
            offline.report(&user).await.map(|()| Outcome::SETTLED)
        });
        if self.context.config.offline.enabled {
            outbox.on(self.context.clone(), |context, job: CountMissed| job.run(context));
        }
    }

    /// A node that repeats this after a crash gets the same batch, and so gives its event the same id.
    async fn report(&self, user: &UserId) -> Result<()> {
        let Context { config, redis, metrics, .. } = &self.context;
        // Before the batch is closed, so that it goes on merging while the receiver is behind.
        self.webhooks.wait_for_room(user).await?;
        let shard = redis.shard(user);
        let Taken { batch, is_seen, is_banned } = TAKE.run(redis, &shard, &OfUser { user }).await?;
        let Some(batch) = batch else { return Ok(()) };
        let (outcome, quiet_ms) = if is_seen {
            ("came_online", 0)
        } else if config.offline.enabled && !is_banned && self.send(user, &batch).await? {
            ("sent", config.offline.interval_ms)
        } else {
            ("withheld", 0)
        };
        FINISH.run(redis, &shard, &Finish { user, taken: batch.taken, quiet_ms }).await?;
        metrics.offline_batches.get_or_create(&[("outcome", outcome)]).inc();
        Ok(())
    }

    /// False if nothing is left to tell, or nobody has this id.
    async fn send(&self, user: &UserId, batch: &Batch) -> Result<bool> {
        if self.presence.find(user).await?.is_none() {
            return Ok(false);
        }
        let senders = self.senders(batch).await?;
        let mut data = UserMissed::new(user, batch.since);
        for entry in batch.entries.iter().rev() {
            let Some(id) = &entry.sender else {
                data.add(entry.kind, entry.count, None);
                continue;
            };
            let is_heard = |sender: &&Sender| !(sender.is_muted && entry.kind == MissedKind::Whisper);
            if let Some(sender) = senders.iter().find(|sender| sender.counted_as == id).filter(is_heard) {
                data.add(entry.kind, entry.count, Some(&sender.user));
            }
        }
        if data.is_empty() {
            return Ok(false);
        }
        self.webhooks.send(&Event::new(USER_MISSED.name, batch.taken, &data)?).await.map(|()| true)
    }

    /// Names and sanctions are read only now, so that an erasure or a ban during the wait holds.
    async fn senders<'a>(&self, batch: &'a Batch) -> Result<Vec<Sender<'a>>> {
        let ids = Vec::from_iter(BTreeSet::from_iter(batch.entries.iter().filter_map(|entry| entry.sender.as_ref())));
        let links = Links::new(&self.context);
        let accounts = if links.are_readable() { links.accounts_of(&ids).await? } else { Default::default() };
        let mut reads = Vec::new();
        for id in ids {
            reads.push(self.sender(id, accounts.get(id).unwrap_or(id)));
        }
        Ok(try_join_all(reads).await?.into_iter().flatten().collect())
    }

    async fn sender<'a>(&self, counted_as: &'a UserId, id: &UserId) -> Result<Option<Sender<'a>>> {
        let (mut user, sanctions) = tokio::try_join!(self.presence.find(id), self.sanctions.of_user(id))?;
        // An account that a guest has just linked may have yet to log in.
        if user.is_none() && id != counted_as {
            user = Some(self.presence.user(id).await?);
        }
        let is_muted = sanctions.mutes.iter().any(|mute| mute.channel.is_none());
        Ok(user.filter(|_| sanctions.ban.is_none()).map(|user| Sender { counted_as, user, is_muted }))
    }
}
