//! Collects everything that is held of one user from the features that hold it.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

use super::features::Features;
use crate::{
    config::Amounts,
    features::{
        boards::ExportedScore,
        cards::PlayerCard,
        chat::{Conversation, ExportCursor},
        guilds::ExportedGuild,
        items::Entry,
        matchmaking::{InQueue, Penalty},
        moderation::ExportedReports,
        offline::MissedEntry,
        parties::InParty,
        player_results::WaitingResult,
        presence::Status,
        profiles::StudioProfile,
        ratings::ExportedRatings,
        rewards::ExportedRewards,
        rooms::{AuthoredRoom, PlayedMatch},
        sanctions::Sanction,
        saves::ExportedSave,
        schedule::Job,
        shared_state::AuthoredValues,
        social::{Requests, SocialData},
    },
    personal_data::Export as _,
    protocol::{Location, Result, UserId},
    session::Profile,
};

/// Everything that lobbyd holds about one user, with one page of their chat messages.
#[derive(Serialize, JsonSchema)]
pub struct Export {
    #[serde(flatten)]
    status: Status,
    name: String,
    profile: Profile,
    /// The ids that they had as guests. What they wrote then is in the export of each.
    guests: Vec<UserId>,
    groups: Vec<String>,
    friends: Vec<UserId>,
    requests: Requests,
    blocks: Vec<UserId>,
    conversations: Vec<Conversation>,
    /// Each is shaped as an `inbox.item` event.
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    inbox: Vec<Box<RawValue>>,
    /// What has come while they were offline, and waits for the next `user.missed` webhook.
    missed: Vec<MissedEntry>,
    #[serde(flatten)]
    party: InParty,
    #[serde(flatten)]
    entry: InQueue,
    penalties: Vec<Penalty>,
    ratings: ExportedRatings,
    /// The rooms in which the user wrote a name, `meta` or `data`. Empty on later pages.
    rooms: Vec<AuthoredRoom>,
    /// The values in rooms' shared state that the user was the last to write. Empty on later pages.
    shared: Vec<AuthoredValues>,
    /// The matches that they played, whose results the database keeps. Empty on later pages.
    matches: Vec<PlayedMatch>,
    /// The results of matches that they have yet to be sent.
    results: Vec<WaitingResult>,
    mutes: Vec<Sanction>,
    ban: Option<Sanction>,
    /// Empty on later pages.
    reports: ExportedReports,
    scores: Vec<ExportedScore>,
    /// The notices that are scheduled for them.
    jobs: Vec<Job>,
    card: PlayerCard,
    /// Empty on later pages.
    saves: Vec<ExportedSave>,
    /// Empty on later pages.
    items: Amounts,
    /// Newest first. Empty on later pages.
    ledger: Vec<Entry>,
    /// Empty on later pages.
    rewards: ExportedRewards,
    /// Empty on later pages.
    guild: ExportedGuild,
    /// lobbyd's cached copy of the profile from the game's backend, if it has one.
    studio_profile: Option<StudioProfile>,
    /// Where they have said that they are, as it is stored. Null unless they are online.
    location: Option<Location>,
    /// The dates, in UTC, of the last 33 days on which they were active.
    active_days: Vec<String>,
    /// A page of their messages, each shaped as a `chat.message` event.
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    messages: Vec<Box<RawValue>>,
    /// The `cursor` for more messages; null at the end.
    next: Option<String>,
}

pub async fn export_user(features: &Features, user: &UserId, cursor: Option<ExportCursor>) -> Result<Export> {
    // No `..`, so that a new feature does not compile until it is exported or listed as having nothing to export.
    #[rustfmt::skip]
    let Features {
        accounts, activity, boards, cards, chat, matchmaking, moderation, offline, parties, presence, profiles, rooms,
        guilds, items, nearby, player_results, ratings, rewards, sanctions, saves, schedule, shared_state, social,
        jobs: _, lobby: _, match_results: _, nodes: _, settings: _, recorder: _, seating: _, sessions: _, webhooks: _,
        relay: _, servers: _, write_through: _, audit: _,
    } = features;
    let (view, sanctioned) = (presence.export(user).await?, sanctions.export(user).await?);
    let is_first_page = cursor.is_none();
    let (messages, next) = chat.authored.export_page(user, cursor).await?;
    let SocialData { profile, friends, requests, blocks, inbox } = social.export(user).await?;
    let (items, ledger) = if is_first_page { items.export(user).await? } else { Default::default() };
    Ok(Export {
        status: view.status(),
        name: view.user.name.to_string(),
        profile,
        guests: accounts.links.guests_of(user).await?,
        groups: accounts.export(user).await?,
        friends,
        requests,
        blocks,
        conversations: chat.whispers.export(user).await?,
        inbox,
        missed: offline.export(user).await?,
        party: parties.export(user).await?,
        entry: matchmaking.export(user).await?,
        penalties: matchmaking.penalties(user).await?.penalties,
        ratings: ratings.export(user).await?,
        rooms: if is_first_page { rooms.export(user).await? } else { Vec::new() },
        shared: if is_first_page { shared_state.export(user).await? } else { Vec::new() },
        matches: if is_first_page { rooms.export_matches(user).await? } else { Vec::new() },
        results: player_results.export(user).await?,
        mutes: sanctioned.mutes,
        ban: sanctioned.ban,
        reports: if is_first_page { moderation.export(user).await? } else { Default::default() },
        scores: boards.export(user).await?,
        jobs: schedule.export(user).await?,
        card: cards.export(user).await?,
        saves: if is_first_page { saves.export(user).await? } else { Vec::new() },
        items,
        ledger,
        rewards: if is_first_page { rewards.export(user).await? } else { Default::default() },
        guild: if is_first_page { guilds.export(user).await? } else { Default::default() },
        studio_profile: profiles.export(user).await?,
        location: nearby.export(user).await?,
        active_days: activity.export(user).await?,
        messages,
        next,
    })
}
