//! The actions of moderators and the backend.

use std::{sync::Arc, time};

use tokio::time::timeout;

use super::{
    action_log::{ActionLog, Actor, Details, RecordAction},
    personal_data,
    reports::Reports,
    types::{Ban, Deletion, Duration, ExportedReports, Mute, Resolution, SlowMode, Unban, Unmute, UserSanctions},
};
use crate::{
    context::Context,
    features::{
        accounts::Links,
        boards::Boards,
        chat::Chat,
        guilds::Guilds,
        presence::Presence,
        sanctions::{SanctionKind, Sanctions, Terms, UnseatBanned},
        seats::Seating,
    },
    jobs::JobHandlers,
    personal_data::{Erase, Export},
    protocol::{
        Channel, Code, Empty, Error, MAX_MESSAGE_BYTES, Result, User, UserId, fitting,
        input::{Int, Reason},
    },
    redis::decode,
};

/// What a reply with a user's mutes leaves free for the user and their ban.
const BESIDE_MUTES_BYTES: usize = 4096;
const BOARDS_PATIENCE: time::Duration = time::Duration::from_secs(1);

pub struct Moderation {
    pub log: ActionLog,
    pub reports: Reports,
    presence: Arc<Presence>,
    sanctions: Arc<Sanctions>,
    seating: Seating,
    boards: Arc<Boards>,
    pub(super) chat: Arc<Chat>,
    pub(super) guilds: Arc<Guilds>,
    /// A report or an old message may name a guest who has since linked an account.
    pub(super) links: Links,
}

impl Moderation {
    pub fn new(
        context: &Context,
        presence: &Arc<Presence>,
        sanctions: &Arc<Sanctions>,
        seating: &Seating,
        chat: &Arc<Chat>,
        guilds: &Arc<Guilds>,
        boards: &Arc<Boards>,
    ) -> Arc<Self> {
        Arc::new(Self {
            log: ActionLog::new(context, presence),
            reports: Reports::new(context, presence, chat),
            presence: presence.clone(),
            sanctions: sanctions.clone(),
            seating: seating.clone(),
            boards: boards.clone(),
            chat: chat.clone(),
            guilds: guilds.clone(),
            links: Links::new(context),
        })
    }

    pub fn register_jobs(self: &Arc<Self>, handlers: &mut JobHandlers) {
        handlers.user_job(self.clone(), |moderation, RecordAction(entry, nonce), _| async move {
            moderation.log.append(&entry, nonce).await
        });
        handlers.user_job(self.clone(), |moderation, UnseatBanned(user), _| async move {
            moderation.enforce_ban(&user).await
        });
    }

    pub async fn delete(&self, actor: Actor, deletion: Deletion) -> Result<Empty> {
        let Deletion { channel, target, .. } = &deletion;
        let details = match self.chat.moderation.read_in_context(channel, *target).await {
            Ok(found) => Details::of_message(&decode(found.messages[found.index].get().as_bytes())?),
            // Whether this is an error is left to the deletion, because the request may be a repeat.
            Err(error) if error.code == Code::NotFound => Details::default(),
            Err(error) => return Err(error),
        };
        self.log.record_with(&actor, "delete", &deletion, details, self.delete_message(&deletion)).await
    }

    pub(super) async fn delete_message(&self, Deletion { channel, target, .. }: &Deletion) -> Result<Empty> {
        self.chat.moderation.delete(channel, *target).await?;
        self.reports.note_deletion(channel, *target).await
    }

    pub async fn slow(&self, actor: Actor, mode: SlowMode) -> Result<Empty> {
        let duration_ms = mode.duration_ms.map(|Int(ms)| ms);
        let slow = self.chat.moderation.set_slow_mode(&mode.channel, mode.interval_ms.0, duration_ms, &actor.nonce);
        self.log.record(&actor, "slow", &mode, slow).await
    }

    pub async fn resolve(&self, actor: Actor, resolution: Resolution) -> Result<Empty> {
        let details = self.reports.read(&resolution.report).await?.map(Details::of_report).unwrap_or_default();
        let resolve = self.reports.resolve(&resolution.report, &actor.nonce);
        self.log.record_with(&actor, "resolve", &resolution, details, resolve).await
    }

    pub async fn sanctions_of(&self, user: &UserId) -> Result<UserSanctions> {
        let user = &self.links.current_id(user).await?;
        let (found, stored) = tokio::try_join!(self.presence.find(user), self.sanctions.of_user(user))?;
        let mut mutes = stored.mutes;
        mutes.sort_by_cached_key(|mute| mute.channel.as_ref().map(Channel::to_string));
        mutes.truncate(fitting(&mutes, MAX_MESSAGE_BYTES - BESIDE_MUTES_BYTES));
        let (known, user) = (found.is_some(), found.unwrap_or_else(|| User::new(user.clone(), "")));
        Ok(UserSanctions { known, user, ban: stored.ban, mutes })
    }

    pub async fn mute(&self, actor: Actor, mut mute: Mute) -> Result<Empty> {
        mute.user = self.links.current_id(&mute.user).await?;
        let (kind, keep_longer) = (SanctionKind::Mute(mute.channel.as_ref()), mute.keep_longer == Some(true));
        let terms = Terms { keep_longer, ..terms(&actor, &mute.user, &mute.reason, mute.duration_ms)? };
        self.log.record(&actor, "mute", &mute, self.sanctions.impose(&mute.user, kind, terms, &actor.nonce)).await
    }

    pub async fn unmute(&self, actor: Actor, mut unmute: Unmute) -> Result<Empty> {
        unmute.user = self.links.current_id(&unmute.user).await?;
        let lift = self.sanctions.lift(&unmute.user, SanctionKind::Mute(unmute.channel.as_ref()), &actor.nonce);
        self.log.record(&actor, "unmute", &unmute, lift).await
    }

    pub async fn ban(&self, actor: Actor, mut ban: Ban) -> Result<Empty> {
        let current = self.links.current_id(&ban.user).await?;
        if current != ban.user {
            (ban.user, ban.address) = (current, None);
        }
        let (address, keep_longer) = (ban.address == Some(true), ban.keep_longer == Some(true));
        let terms = Terms { address, keep_longer, ..terms(&actor, &ban.user, &ban.reason, ban.duration_ms)? };
        let impose = self.sanctions.impose(&ban.user, SanctionKind::Ban, terms, &actor.nonce);
        self.log.record(&actor, "ban", &ban, impose).await?;
        // The ban has stored a job that expels the user too, so a failure here only delays that.
        if self.sanctions.of_user(&ban.user).await.is_ok_and(|stored| stored.ban.is_some()) {
            self.seating.expel(&ban.user).await.ok();
        }
        self.update_boards(&ban.user).await;
        Ok(Empty {})
    }

    pub async fn unban(&self, actor: Actor, mut unban: Unban) -> Result<Empty> {
        let current = self.links.current_id(&unban.user).await?;
        if current != unban.user {
            // A ban that covers the guest's address is stored for both.
            self.sanctions.lift(&unban.user, SanctionKind::Ban, &None).await?;
            unban.user = current;
        }
        let lift = self.sanctions.lift(&unban.user, SanctionKind::Ban, &actor.nonce);
        self.log.record(&actor, "unban", &unban, lift).await?;
        self.update_boards(&unban.user).await;
        Ok(Empty {})
    }

    /// Has the boards agree by the time of the answer. A job does the same, so this may fail or be cut short.
    async fn update_boards(&self, user: &UserId) {
        timeout(BOARDS_PATIENCE, self.boards.follow_ban(user)).await.ok();
    }

    /// Takes a banned user out of their room and party. A permanent ban also frees their whispers to unknown ids.
    async fn enforce_ban(&self, user: &UserId) -> Result<()> {
        let Some(ban) = self.sanctions.of_user(user).await?.ban else { return Ok(()) };
        self.seating.expel(user).await?;
        if ban.until.is_none() { self.chat.moderation.drop_unaddressed_whispers(user).await } else { Ok(()) }
    }
}

impl Export for Moderation {
    type Data = ExportedReports;

    async fn export(&self, user: &UserId) -> Result<ExportedReports> {
        personal_data::export(&self.reports, &self.log, user).await
    }
}

impl Erase for Moderation {
    async fn erase(&self, user: &UserId) -> Result<()> {
        personal_data::erase(&self.reports, &self.log, user).await
    }
}

/// The terms that a mute and a ban share. Moderators cannot sanction themselves.
fn terms<'a>(
    actor: &'a Actor,
    user: &UserId,
    reason: &'a Option<Reason>,
    duration: Option<Duration>,
) -> Result<Terms<'a>> {
    if *user == actor.user.id {
        return Err(Error::yourself());
    }
    let duration_ms = duration.map(|Int(ms)| ms);
    Ok(Terms { by: &actor.user, reason: reason.as_deref(), duration_ms, address: false, keep_longer: false })
}
