//! Each feature's part in a link.

use crate::{
    app::{erasure::erase_from_shard, features::Features},
    context::Context,
    personal_data::{Erase as _, Link, Progress as _, Transfer as _},
    protocol::{Result, UserId},
};

/// Saves are progress too. The link's transaction sees to those.
pub async fn has_progress(features: &Features, user: &UserId, link: &Link) -> Result<bool> {
    let Features { boards, cards, social, .. } = features;
    let (scores, card, friends) = tokio::try_join!(
        boards.has_progress(user, link),
        cards.has_progress(user, link),
        social.has_progress(user, link)
    )?;
    Ok(scores || card || friends)
}

pub async fn drop_progress(features: &Features, user: &UserId, link: &Link) -> Result<()> {
    features.boards.drop_progress(user, link).await?;
    features.cards.drop_progress(user, link).await?;
    features.social.drop_progress(user, link).await
}

/// A card's values are added to the account's, so `with_card` must be false once the database has that done.
pub async fn transfer(features: &Features, link: &Link, with_card: bool) -> Result<()> {
    // No `..`, so that a new feature does not compile until its data is moved or it is listed as having none to move.
    // Seats end. Reports, match results and days of activity stay under the guest's id.
    #[rustfmt::skip]
    let Features {
        accounts, boards, cards, chat, sanctions, schedule, social,
        activity: _, jobs: _, lobby: _, match_results: _, matchmaking: _, moderation: _, nodes: _, parties: _,
        presence: _, profiles: _, recorder: _, rooms: _, saves: _, seating: _, sessions: _, webhooks: _,
        write_through: _,
    } = features;
    sanctions.transfer(link).await?;
    // Before the inbox, or a notice could fall due in between and be left behind.
    schedule.transfer(link).await?;
    social.transfer(link).await?;
    chat.conversations.transfer(link).await?;
    accounts.transfer(link).await?;
    boards.transfer(link).await?;
    if with_card { cards.transfer(link).await } else { Ok(()) }
}

/// Removes the originals of what [`transfer`] has copied. The guest's messages stay.
pub async fn remove_guest(context: &Context, features: &Features, guest: &UserId) -> Result<()> {
    features.sanctions.lift_all(guest).await?;
    features.accounts.erase(guest).await?;
    features.profiles.erase(guest).await?;
    erase_from_shard(context, features, guest).await
}
