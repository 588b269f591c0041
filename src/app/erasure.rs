//! Erases a user from every feature, and drops what is kept of a guest who is gone.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use super::features::Features;
use crate::{
    config::DAY_MS,
    context::Context,
    features::{accounts::recorded_last_seen, moderation::Actor, presence::Presence},
    jobs::{Job, UserJobs},
    personal_data::{Erase as _, mark_erased},
    protocol::{Code, Empty, ErrorReason, Result, UserId},
    redis::{IdempotencyKey, Script, script},
};

/// When the job of an erasure falls due. By then every node has closed the user's sockets and finished their requests.
const LAST_PASS_AFTER_MS: u64 = 8000;
/// An erasure is remembered for at least as long as stored answers and webhook events from before it can last.
const SHORTEST_MARK_MS: u64 = 30 * DAY_MS;
const OFFLINE_TIMEOUT: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

static ERASE_NUMBER: Script<EraseNumber, Empty> = script!("app/erase_number");

#[derive(Serialize)]
struct EraseNumber<'a> {
    user: &'a UserId,
}

/// Makes the last pass of an erasure whose request crashed or could not make it.
#[derive(Serialize, Deserialize)]
pub struct EraseUser(pub UserId, pub Option<IdempotencyKey>);

impl Job for EraseUser {
    const KIND: &'static str = "erase";
    const RENEWS_LEASE: bool = true;
}

/// Repeats an erasure, made at this time, in a Redis that has been restored from before it.
#[derive(Serialize, Deserialize)]
pub struct EraseAgain(UserId, u64);

impl Job for EraseAgain {
    const KIND: &'static str = "erase_again";
    const RENEWS_LEASE: bool = true;
}

pub async fn erase_user(context: &Context, features: &Features, actor: Actor, user: &UserId) -> Result<Empty> {
    let (shard, jobs) = (context.redis.shard(user), UserJobs::new(&context.redis));
    // A repeated request must not erase a user who has signed up again since.
    if IdempotencyKey::was_used(&actor.nonce, &context.redis, &shard).await? {
        return Ok(Empty {});
    }
    let current = features.accounts.links.current_id(user).await?;
    if current != *user {
        let refusal = Code::Conflict.because(format!("id: this guest has linked the account {current}; erase that"));
        return Err(refusal.reason(ErrorReason::GuestLinked));
    }
    let erase = async {
        let job = EraseUser(user.clone(), actor.nonce.clone());
        let mut lease = jobs.add(shard, job.id(), LAST_PASS_AFTER_MS).await?;
        if jobs.hold(&mut lease, Box::pin(erase_everywhere(context, features, &job, false))).await? {
            jobs.finish(&lease).await?;
        }
        Ok(Empty {})
    };
    features.moderation.log.record_erasure(&actor, user, erase).await
}

/// One pass over all features. Each step can be repeated, and the lists that lead to the user's data go last.
/// False if a socket of the user's may still have been writing, and then the job must make another pass.
pub(super) async fn erase_everywhere(
    context: &Context,
    features: &Features,
    EraseUser(user, nonce): &EraseUser,
    is_last: bool,
) -> Result<bool> {
    let Features { accounts, guilds, presence, recorder, rewards, saves, .. } = features;
    let since = recorder.checkpoint();
    accounts.revoke(user, None).await?;
    let is_last = goes_offline(presence, user).await || is_last;
    // This waits for any link, which would otherwise go on copying to the user. Redis is cleaned even if it fails.
    let guests = accounts.links.guests_of(user).await;
    erase_from_redis(context, features, user, is_last).await?;
    let guests = guests?;
    for guest in &guests {
        erase_from_redis(context, features, guest, is_last).await?;
    }
    // Last, so that Redis is clean even while the database is away.
    saves.erase(user).await?;
    // A linked guest has kept their ledger and their closed trades.
    for owner in guests.iter().chain([user]) {
        rewards.erase(owner).await?;
        guilds.erase(owner).await?;
    }
    // An erasure that has been acknowledged must not be among the changes that a failure of Redis can lose.
    recorder.flush(since).await?;
    for guest in guests.iter().filter(|_| is_last) {
        accounts.links.remove(guest).await?;
    }
    mark_erased(&context.redis, user, mark_ms(context), nonce).await.map(|()| is_last)
}

async fn erase_from_redis(context: &Context, features: &Features, user: &UserId, is_last: bool) -> Result<()> {
    // No `..`, so that a new feature does not compile until it is erased or listed as having nothing of its own to
    // erase. `erase_from_shard` covers social, cards, ratings, activity, nearby and offline, and `expel` ends a seat
    // in a party or a queue. The caller erases saves, items, rewards and guilds.
    #[rustfmt::skip]
    let Features {
        accounts, boards, chat, matchmaking, moderation, player_results, profiles, rooms, sanctions, schedule,
        seating, shared_state, webhooks,
        activity: _, cards: _, items: _, rewards: _, jobs: _, lobby: _, match_results: _, nodes: _, parties: _,
        guilds: _, settings: _,
        presence: _, ratings: _, recorder: _, relay: _, saves: _, servers: _, sessions: _, social: _, write_through: _,
        nearby: _, offline: _, audit: _,
    } = features;
    // Before the user leaves their room, or the events of their leaving would carry their words.
    rooms.erase(user).await?;
    seating.expel(user).await?;
    // Without a seat, they can write no more.
    shared_state.erase(user).await?;
    matchmaking.erase(user).await?;
    // Before the number goes, or activity that a node has yet to write would count the user as a new player.
    mark_erased(&context.redis, user, mark_ms(context), &None).await?;
    // Before the messages. Erasing those tells others of their conversations, which would send the user's name along.
    erase_from_shard(context, features, user).await?;
    chat.authored.erase(user).await?;
    moderation.erase(user).await?;
    player_results.erase(user).await?;
    sanctions.erase(user).await?;
    boards.erase(user).await?;
    schedule.erase(user).await?;
    webhooks.failed.erase(user).await?;
    profiles.erase(user).await?;
    accounts.erase(user).await?;
    // Again, for the copies made meanwhile. The nonce waits for the end, so that a repeated request finishes an erasure
    // that fails in between.
    mark_erased(&context.redis, user, mark_ms(context), &None).await?;
    // Again, because erasing the messages has listed the conversations anew.
    erase_from_shard(context, features, user).await?;
    if is_last {
        chat.authored.erase_channel_list(user).await?;
    }
    Ok(())
}

fn mark_ms(context: &Context) -> u64 {
    context.config.moderation.retention_ms.max(SHORTEST_MARK_MS)
}

/// A user who has signed up again since keeps their lasting data, which came from the database and so is new.
pub(super) async fn erase_again(
    context: &Context,
    features: &Features,
    EraseAgain(user, erased_at): EraseAgain,
) -> Result<()> {
    let Features { chat, player_results, presence, profiles, rooms, shared_state, social, webhooks, .. } = features;
    // Redis forgets a user who stays away for a month, and the database hears of a login a moment late.
    let in_database = recorded_last_seen(context.database()?, &user).await?;
    if presence.read(&user, None).await?.status().last_seen.max(in_database) <= Some(erased_at) {
        return erase_everywhere(context, features, &EraseUser(user, None), true).await.map(drop);
    }
    rooms.erase(&user).await?;
    shared_state.erase(&user).await?;
    player_results.erase(&user).await?;
    social.erase_sent_items(&user).await?;
    chat.authored.erase(&user).await?;
    chat.whispers.erase(&user).await?;
    webhooks.failed.erase(&user).await?;
    profiles.erase(&user).await
}

/// For a guest who can never log in again. Their messages stay.
pub(super) async fn forget_guest(context: &Context, features: &Features, guest: &UserId) -> Result<()> {
    // A guest whose link is held up has no session either, and their data must wait for it.
    let is_linked = !features.accounts.links.when_done(guest, guest).await?.is_empty();
    features.sanctions.lift_all(guest).await?;
    features.boards.erase(guest).await?;
    if context.config.api.is_on() {
        features.schedule.erase(guest).await?;
    }
    features.saves.erase(guest).await?;
    features.guilds.erase(guest).await?;
    // A linked guest's ledger explains what the account got, and goes with the account.
    if !is_linked {
        features.rewards.erase(guest).await?;
    }
    erase_from_shard(context, features, guest).await
}

/// The user's record, their friends and inbox, their list of conversations, their ratings, and their number.
pub(super) async fn erase_from_shard(context: &Context, features: &Features, user: &UserId) -> Result<()> {
    // The record goes first, or a change of friends could copy the name from it back into the profile.
    features.presence.erase(user).await?;
    features.nearby.erase(user).await?;
    features.offline.erase(user).await?;
    // This finds some inboxes through the user's conversations, so those must still be listed.
    features.social.erase(user).await?;
    features.chat.whispers.erase(user).await?;
    features.ratings.erase(user).await?;
    // This also announces all of the above to the user's nodes and watchers.
    ERASE_NUMBER.run(&context.redis, &context.redis.shard(user), &EraseNumber { user }).await.map(|Empty {}| ())
}

async fn goes_offline(presence: &Presence, user: &UserId) -> bool {
    let offline = async {
        while presence.read(user, None).await.is_ok_and(|view| view.status().online) {
            sleep(POLL_INTERVAL).await;
        }
    };
    timeout(OFFLINE_TIMEOUT, offline).await.is_ok()
}
