//! Moves a linked guest's data in Redis.
//!
//! Redis can lose its last changes, and not the same ones in every slot. So nothing is taken from the guest until the
//! database has the account's copy, and each stage is stored only when the database has all of its changes.

use std::sync::Arc;

use super::{
    features::{drop_progress, progress, remove_guest, transfer},
    types::{MoveGuest, MoveLeftovers},
};
use crate::{
    app::{
        features::Features,
        link_event::{USER_LINKED, UserLinked},
    },
    context::Context,
    features::accounts::{LinkSide, LinkStage, StoredLink},
    jobs::{Job, JobHandlers, UserJobs},
    personal_data::Link,
    protocol::{Result, User, UserId},
    webhooks::Event,
    write_through::OutboxHandlers,
};

/// By then every node has closed the guest's sockets, and every request that began before the link has ended.
const LEFTOVERS_AFTER_MS: u64 = 8000;

pub fn register_jobs(context: &Context, features: &Arc<Features>, jobs: &mut JobHandlers, outbox: &mut OutboxHandlers) {
    let mover = Arc::new(Mover { context: context.clone(), features: features.clone() });
    outbox.on(mover.clone(), |mover, job: MoveGuest| async move { mover.move_guest(&job).await });
    jobs.user_job(mover, |mover, MoveLeftovers(guest), _| async move { mover.move_leftovers(&guest).await });
}

struct Mover {
    context: Context,
    features: Arc<Features>,
}

impl Mover {
    async fn move_guest(&self, MoveGuest { guest, name, replaced }: &MoveGuest) -> Result<()> {
        let (features, links) = (&*self.features, &self.features.accounts.links);
        let Some(mut stored) = links.of_guest(guest).await? else { return Ok(()) };
        let link = link_of(&stored, User::new(stored.account.clone(), name));
        if stored.stage < LinkStage::Done {
            // Afterwards the database also has every block against the guest, which is how the transfer finds them.
            self.recorded(self.log_out(guest)).await?;
        }
        if stored.stage == LinkStage::Chosen {
            if link.prefers_guest {
                self.recorded(drop_progress(features, &link.account.id, replaced, &link)).await?;
            } else {
                let held = progress(features, guest, &link).await?;
                self.recorded(drop_progress(features, guest, &held, &link)).await?;
            }
            links.advance(&mut stored, LinkStage::Cleared).await?;
        }
        if stored.stage == LinkStage::Cleared {
            let keeps_card = stored.kept != Some(LinkSide::Token);
            let copy = async {
                transfer(&self.context, features, &link).await?;
                if keeps_card { features.cards.transfer(&link, &replaced.card).await } else { Ok(()) }
            };
            self.recorded(copy).await?;
            links.advance(&mut stored, LinkStage::Copied).await?;
        }
        if stored.stage == LinkStage::Copied {
            // Again, for what a slow request has added, and in case Redis has lost the copy of the inbox meanwhile.
            self.recorded(transfer(&self.context, features, &link)).await?;
            self.recorded(remove_guest(&self.context, features, &link)).await?;
            let (redis, job) = (&self.context.redis, MoveLeftovers(guest.clone()));
            UserJobs::new(redis).add(redis.shard(guest), job.id(), LEFTOVERS_AFTER_MS).await?;
            links.advance(&mut stored, LinkStage::Done).await?;
        }
        let data = UserLinked { user: stored.account, guest: stored.guest, kept: stored.kept };
        self.recorded(features.webhooks.send(&Event::new(USER_LINKED.name, stored.linked_ms, &data)?)).await
    }

    async fn move_leftovers(&self, guest: &UserId) -> Result<()> {
        let features = &*self.features;
        let Some(stored) = features.accounts.links.of_guest(guest).await? else { return Ok(()) };
        let link = link_of(&stored, features.presence.user(&stored.account).await?);
        features.seating.expel(guest).await?;
        self.recorded(transfer(&self.context, features, &link)).await?;
        remove_guest(&self.context, features, &link).await
    }

    async fn log_out(&self, guest: &UserId) -> Result<()> {
        self.features.accounts.retire_guest(guest).await?;
        self.features.seating.expel(guest).await
    }

    /// Returns once the database has what `change` did.
    async fn recorded(&self, change: impl Future<Output = Result<()>>) -> Result<()> {
        let recorder = &self.features.recorder;
        let since = recorder.checkpoint();
        change.await?;
        recorder.flush(since).await
    }
}

fn link_of(stored: &StoredLink, account: User) -> Link {
    Link { guest: stored.guest.clone(), account, prefers_guest: stored.kept == Some(LinkSide::Guest) }
}
