//! Collects the features' job handlers, and has those of the jobs that span several features.

use std::sync::Arc;

use super::{
    erasure::{EraseAgain, EraseUser, erase_again, erase_everywhere, forget_guest},
    features::Features,
    guild_changes::apply_guild_change,
};
use crate::{
    config::Config,
    context::Context,
    features::{
        accounts::{ApplyRename, ReviewGuest},
        guilds::PostGuildChanges,
        items::PostEntries,
        rewards::{CountEvents, EraseInSteps},
    },
    jobs::{JobHandlers, Outcome},
    protocol::Result,
    webhooks::Event,
    write_through::OutboxHandlers,
};

pub fn start(context: &Context, features: &Arc<Features>) {
    let mut handlers = JobHandlers::default();
    features.sanctions.register_jobs(&mut handlers);
    features.webhooks.register_jobs(&mut handlers);
    features.social.friendships.register_jobs(&mut handlers);
    features.chat.whispers.register_jobs(&mut handlers);
    features.moderation.register_jobs(&mut handlers);
    features.boards.register_jobs(&mut handlers, &features.rewards);
    features.schedule.register_jobs(&mut handlers);
    features.match_results.register_jobs(&mut handlers);

    handlers.user_job(features.clone(), |features, ApplyRename(user, former), _| async move {
        features.boards.rename(&user, &former).await
    });
    handlers.user_job((context.clone(), features.clone()), |(context, features), job: EraseUser, _| async move {
        erase_everywhere(&context, &features, &job, true).await.map(drop)
    });
    handlers.user_job((context.clone(), features.clone()), |(context, features), job: EraseAgain, _| async move {
        erase_again(&context, &features, job).await
    });
    handlers.user_job((context.clone(), features.clone()), |(context, features), ReviewGuest(guest), _| async move {
        match features.accounts.review_guest(&guest).await? {
            Some(delay_ms) => Ok(Outcome::again_in(delay_ms)),
            None => forget_guest(&context, &features, &guest).await.map(|()| Outcome::FINISHED),
        }
    });

    let mut outbox = OutboxHandlers::default();
    super::linking::register_jobs(context, features, &mut handlers, &mut outbox);
    features.offline.register_jobs(&mut handlers, &mut outbox);
    if context.database.is_some() {
        features.items.register_jobs(&mut outbox);
        outbox
            .on(features.clone(), |features, job: CountEvents| async move { features.rewards.count_events(job).await });
        outbox.on(
            features.rewards.clone(),
            |rewards, job: EraseInSteps| async move { rewards.erase_in_steps(job).await },
        );
        outbox.on(features.clone(), |features, job: PostEntries| async move { post_entries(&features, job).await });
    }
    if context.has_guilds() {
        outbox.on(features.clone(), |features, changed| async move { apply_guild_change(&features, changed).await });
        outbox.on(
            features.clone(),
            |features, job: PostGuildChanges| async move { post(&features, job.events()?).await },
        );
    }

    // Only these schedule jobs, so a node with none of them does not poll for jobs.
    let Config { api, game, offline, .. } = &*context.config;
    let has_scheduled = api.is_on() || !game.boards.is_empty() || offline.enabled || context.database.is_some();
    handlers.start(context, has_scheduled.then_some(&features.jobs));
    outbox.start(&features.write_through);
}

async fn post_entries(features: &Features, job: PostEntries) -> Result<()> {
    let events = job.events(&mut features.items.database()?.connect().await?).await?;
    post(features, events).await
}

async fn post(Features { recorder, webhooks, .. }: &Features, events: Vec<Event>) -> Result<()> {
    let since = recorder.checkpoint();
    webhooks.send_when_room(&events).await?;
    // The job's row goes next, so the events must not be among the changes that a failure of Redis can lose.
    recorder.flush(since).await
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        features::sanctions::{LiftSanction, UnseatBanned},
        jobs::Job,
        protocol::UserId,
        redis::IdempotencyKey,
    };

    #[test]
    fn jobs_keep_their_stored_ids() {
        let ana = || "ana".parse::<UserId>().unwrap();
        let nonce = IdempotencyKey { digest: "0f".into(), ttl_ms: 5 };

        assert_eq!(EraseUser(ana(), None).id(), r#"{"erase":["ana",null]}"#);
        assert_eq!(EraseUser(ana(), Some(nonce)).id(), r#"{"erase":["ana",{"digest":"0f","ttl_ms":5}]}"#);
        assert_eq!(UnseatBanned(ana()).id(), r#"{"unseat":"ana"}"#);
        assert_eq!(LiftSanction(ana(), "ban".into()).id(), r#"{"lift":["ana","ban"]}"#);
    }

    #[test]
    fn the_ids_that_lua_writes_are_read() {
        let ReviewGuest(guest) = Job::from_json(r#"{"guest":"guest:1f"}"#).unwrap();
        // Lua's JSON escapes a slash, and Rust's does not.
        let ApplyRename(user, former) = Job::from_json(r#"{"rename":["ana","A\/B"]}"#).unwrap();

        assert_eq!((&*guest, &*user, &*former), ("guest:1f", "ana", "A/B"));
    }
}
