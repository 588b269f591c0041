//! Each feature's part in a link.

use super::types::HeldProgress;
use crate::{
    app::{erasure::erase_from_shard, features::Features, guild_changes::copy_memberships},
    context::Context,
    personal_data::{Erase as _, Link, Progress as _, Transfer as _},
    protocol::{Result, UserId},
};

pub async fn progress(features: &Features, user: &UserId, link: &Link) -> Result<HeldProgress> {
    let Features { boards, cards, ratings, social, .. } = features;
    let (scores, card, friends, ratings) = tokio::try_join!(
        boards.progress(user, link),
        cards.gains(user),
        social.progress(user, link),
        ratings.progress(user, link),
    )?;
    Ok(HeldProgress { friends, scores, card, ratings })
}

/// All but the card, which the worker replaces in one step.
pub async fn drop_progress(features: &Features, user: &UserId, held: &HeldProgress, link: &Link) -> Result<()> {
    features.ratings.drop_progress(user, &held.ratings, link).await?;
    features.boards.drop_progress(user, &held.scores, link).await?;
    features.social.drop_progress(user, &held.friends, link).await
}

pub async fn transfer(context: &Context, features: &Features, link: &Link) -> Result<()> {
    // No `..`, so that a new feature does not compile until its data is moved or it is listed as having none to move.
    // The card, the saves, items, rewards, the guild and recorded matches move in steps of their own.
    // Seats and locations end. Reports, shared values and days of activity stay under the guest's id.
    // A guest is online to link, so nothing that came while they were offline is still to be reported.
    #[rustfmt::skip]
    let Features {
        accounts, boards, chat, matchmaking, player_results, ratings, sanctions, schedule, social,
        cards: _, guilds: _, items: _, rewards: _, saves: _,
        activity: _, jobs: _, lobby: _, match_results: _, moderation: _, nodes: _, settings: _, parties: _,
        presence: _, profiles: _, recorder: _, rooms: _, seating: _, sessions: _, webhooks: _,
        relay: _, servers: _, shared_state: _, write_through: _, nearby: _, offline: _, audit: _,
    } = features;
    // First, because it gives the account the name that the others show.
    accounts.transfer(link).await?;
    sanctions.transfer(link).await?;
    matchmaking.transfer(link).await?;
    // Before the inbox, or a notice could fall due in between and be left behind.
    schedule.transfer(link).await?;
    social.transfer(link).await?;
    chat.conversations.transfer(link).await?;
    player_results.transfer(link).await?;
    boards.transfer(link).await?;
    ratings.transfer(link).await?;
    // The scores have come with the guest's guild, which may not be the account's.
    if context.has_guilds() {
        copy_memberships(features, std::slice::from_ref(&link.account.id)).await?;
    }
    Ok(())
}

/// Removes the originals of what [`transfer`] has copied. The guest's messages stay.
pub async fn remove_guest(context: &Context, features: &Features, link: &Link) -> Result<()> {
    let guest = &link.guest;
    features.cards.end_transfer(link).await?;
    features.sanctions.lift_all(guest).await?;
    features.accounts.erase(guest).await?;
    features.profiles.erase(guest).await?;
    features.player_results.forget(guest).await?;
    erase_from_shard(context, features, guest).await
}
