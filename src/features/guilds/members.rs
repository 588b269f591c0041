//! What is done to a guild's members: leaving, kicks, roles and mutes.

use super::{
    locked::{Details, Sanction},
    service::{Change, GuildActor, Guilds, check_user_stays},
    types::{Action, role_too_low},
};
use crate::{
    config::DAY_MS,
    protocol::{Code, Empty, Error, ErrorReason, GuildRole, Result, UserId, input::Reason},
    redis::IdempotencyKey,
    session::Session,
};

/// How long a mute without an end is stored for.
const CENTURY_MS: u64 = 36_500 * DAY_MS;

pub struct GuildMute {
    pub duration_ms: Option<u64>,
    pub reason: Option<Reason>,
    /// Refuses to shorten the mute that is in force.
    pub keep_longer: bool,
}

impl Guilds {
    pub async fn leave(&self, session: &Session, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        let begun = self.begin(GuildActor::Player(session), GuildRole::Member, None, nonce).await?;
        let Some(mut guild) = begun else { return Ok(Empty {}) };
        guild.log(Action::Left, Some(&session.user.id), Details::default()).await?;
        guild.remove(&session.user.id).await?;
        self.commit(guild, Some(session), Empty {}).await
    }

    pub async fn kick(&self, actor: GuildActor<'_>, user: &UserId, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        let Some(mut guild) = self.begin_on_member(actor, user, nonce).await? else { return Ok(Empty {}) };
        guild.impose(user, Sanction::Kick, guild.now_ms + self.context.config.guilds.kick_ms).await?;
        guild.log(Action::Kicked, Some(user), Details::default()).await?;
        guild.remove(user).await?;
        self.commit(guild, actor.session(), Empty {}).await
    }

    pub async fn set_role(
        &self,
        session: &Session,
        user: &UserId,
        role: GuildRole,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Empty> {
        let begun = self.begin(GuildActor::Player(session), GuildRole::Leader, Some(user), nonce).await?;
        let Some(mut guild) = begun else { return Ok(Empty {}) };
        change_role(&mut guild, user, role).await?;
        self.commit(guild, Some(session), Empty {}).await
    }

    /// This mute is the guild's own, so an officer can neither replace nor lift a moderator's.
    pub async fn mute(
        &self,
        actor: GuildActor<'_>,
        user: &UserId,
        mut mute: GuildMute,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Empty> {
        self.screen_reason(actor.session(), &mut mute.reason)?;
        let Some(mut guild) = self.begin_on_member(actor, user, nonce).await? else { return Ok(Empty {}) };
        let until = guild.now_ms + mute.duration_ms.unwrap_or(CENTURY_MS);
        if mute.keep_longer && guild.end_of(user, Sanction::Mute).await? > Some(until) {
            let refusal = Code::Conflict.because("duration_ms: would shorten the one that is in force");
            return Err(refusal.reason(ErrorReason::WouldShorten));
        }
        guild.impose(user, Sanction::Mute, until).await?;
        guild.copy_mute(user).await?;
        let details = Details { until: Some(until), reason: mute.reason.as_deref(), role: None };
        guild.log(Action::Muted, Some(user), details).await?;
        self.commit(guild, actor.session(), Empty {}).await
    }

    pub async fn unmute(&self, actor: GuildActor<'_>, user: &UserId, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        let Some(mut guild) = self.begin_on_member(actor, user, nonce).await? else { return Ok(Empty {}) };
        if guild.end_of(user, Sanction::Mute).await?.is_some() {
            guild.log(Action::Unmuted, Some(user), Details::default()).await?;
        }
        guild.lift(user, Sanction::Mute).await?;
        guild.copy_mute(user).await?;
        self.commit(guild, actor.session(), Empty {}).await
    }

    /// Comes before the deletion, which must therefore be safe to repeat. `author` is None for the backend.
    pub async fn allow_deletion(
        &self,
        session: &Session,
        author: Option<&UserId>,
        mut reason: Option<Reason>,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Empty> {
        self.screen_reason(Some(session), &mut reason)?;
        let begun = self.begin(GuildActor::Player(session), GuildRole::Officer, author, nonce).await?;
        let Some(mut guild) = begun else { return Ok(Empty {}) };
        if let Some(author) = author.filter(|author| **author != session.user.id) {
            check_outranks(&mut guild, author).await?;
        }
        // The message may be an erased user's, whose id must not come back.
        let mut named = None;
        if let Some(author) = author
            && (guild.role_of(author).await?.is_some() || guild.has_left(author).await?)
        {
            named = Some(author);
        }
        let details = Details { reason: reason.as_deref(), ..Details::default() };
        guild.log(Action::MessageDeleted, named, details).await?;
        self.commit(guild, Some(session), Empty {}).await
    }

    /// It also takes a former member, or a player could dodge every kick and mute by leaving for a moment.
    async fn begin_on_member(
        &self,
        actor: GuildActor<'_>,
        user: &UserId,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Option<Change<'_>>> {
        let began_ms = self.now_ms();
        let Some(mut guild) = self.begin(actor, GuildRole::Officer, Some(user), nonce).await? else { return Ok(None) };
        if guild.by.as_ref() == Some(user) {
            return Err(Error::yourself());
        } else if guild.role_of(user).await?.is_none() && !guild.has_left(user).await? {
            return Err(outsider());
        }
        check_user_stays(&mut guild.sql, user, began_ms).await?;
        check_outranks(&mut guild, user).await.map(|()| Some(guild))
    }

    fn screen_reason(&self, player: Option<&Session>, reason: &mut Option<Reason>) -> Result<()> {
        let Some((session, reason)) = player.zip(reason.as_mut()) else { return Ok(()) };
        session.check_not_muted(self.now_ms())?;
        self.filter.screen("reason", reason)
    }
}

pub(super) async fn change_role(guild: &mut Change<'_>, user: &UserId, role: GuildRole) -> Result<()> {
    match guild.role_of(user).await?.ok_or_else(outsider)? {
        present if present == role => Ok(()),
        GuildRole::Leader => {
            let refusal = Code::Conflict.because("user: is the leader; make another member the leader instead");
            Err(refusal.reason(ErrorReason::GuildNeedsLeader))
        }
        _ => guild.set_role(user, role).await,
    }
}

/// An officer acts only on those below them.
async fn check_outranks(guild: &mut Change<'_>, user: &UserId) -> Result<()> {
    let Some(officer) = guild.by.clone() else { return Ok(()) };
    if guild.role_of(&officer).await? > guild.role_of(user).await? {
        Ok(())
    } else {
        Err(role_too_low("their role in the guild is not below yours"))
    }
}

fn outsider() -> Error {
    Code::NotFound.because("user: is not in this guild").reason(ErrorReason::UserNotInGuild)
}
