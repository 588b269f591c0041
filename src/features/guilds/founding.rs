//! Creating a guild, changing its settings, and disbanding it.

use super::{
    locked::{Details, LockedGuild},
    names::claim_name,
    reads::guild_of,
    rows::read_guild,
    service::{Change, GuildActor, Guilds, check_user_stays},
    tables::GUILDS,
    types::{Action, GuildAnswer, GuildChanges, JoinRule, NewGuild},
};
use crate::{
    database::values,
    features::accounts::mark_guest_as_owner,
    protocol::{
        Channel, Code, Empty, ErrorReason, GuildId, GuildRole, Result, UserId,
        input::{Json, Object},
        text::fold,
    },
    redis::IdempotencyKey,
    session::Session,
    write_through::Begun,
};

impl Guilds {
    /// `player` is the leader's session, unless the backend asks.
    pub async fn create(
        &self,
        player: Option<&Session>,
        leader: &UserId,
        NewGuild { name, tag, notice, meta, join }: NewGuild,
        nonce: Option<IdempotencyKey>,
    ) -> Result<GuildAnswer> {
        let (database, began_ms) = (self.admit(player).await?, self.now_ms());
        if player.is_some() && !self.context.config.guilds.players_create {
            let refusal = Code::Forbidden.because("only the backend creates guilds (guilds.players_create)");
            return Err(refusal.reason(ErrorReason::BackendOnly));
        }
        let mut fields = GuildChanges { name: Some(name), tag, notice, meta, join };
        self.screen(player, &mut fields)?;
        mark_guest_as_owner(&self.context.redis, leader).await?;
        let id = match self.write_through.begin(leader, &[], nonce).await? {
            Begun::Repeat(id) => id,
            Begun::First(mut transaction) => {
                check_user_stays(&mut transaction, leader, began_ms).await?;
                let (id, join) = (GuildId::random(), <&str>::from(JoinRule::default()));
                let blank = values![&id, "", "", "", "", "", "", None::<&str>, None::<&str>, "{}", join, began_ms];
                transaction.upsert(&GUILDS, &[blank]).await?;
                let mut guild = LockedGuild::open(transaction, &id, player.map(|_| leader), began_ms).await?;
                guild.add(leader, GuildRole::Leader, self.context.config.guilds.max_members).await?;
                store(&mut guild, &fields).await?;
                self.commit(guild, player, id).await?
            }
        };
        Ok(GuildAnswer { guild: read_guild(&self.context, &mut database.connect().await?, &id).await? })
    }

    pub async fn update(
        &self,
        actor: GuildActor<'_>,
        mut changes: GuildChanges,
        nonce: Option<IdempotencyKey>,
    ) -> Result<GuildAnswer> {
        self.check_on()?;
        let began_ms = self.now_ms();
        self.screen(actor.session(), &mut changes)?;
        let GuildChanges { name, tag, notice, meta, join } = &changes;
        let is_updated = tag.is_some() || meta.is_some() || join.is_some();
        let least = if name.is_some() || is_updated { GuildRole::Leader } else { GuildRole::Officer };
        if let Some(mut guild) = self.begin(actor, least, None, nonce).await? {
            if let Some(session) = actor.session() {
                check_user_stays(&mut guild.sql, &session.user.id, began_ms).await?;
            }
            store(&mut guild, &changes).await?;
            let actions = [
                (name.is_some(), Action::Renamed),
                (is_updated, Action::Updated),
                (notice.is_some(), Action::NoticeSet),
            ];
            for (is_done, action) in actions {
                if is_done {
                    guild.log(action, None, Details::default()).await?;
                }
            }
            self.commit(guild, actor.session(), Empty {}).await?;
        }
        let mut connection = self.context.database()?.connect().await?;
        let id = guild_of(&mut connection, actor, GuildRole::Member).await?;
        Ok(GuildAnswer { guild: read_guild(&self.context, &mut connection, &id).await? })
    }

    pub async fn disband(&self, actor: GuildActor<'_>, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        let Some(mut guild) = self.begin(actor, GuildRole::Leader, None, nonce).await? else { return Ok(Empty {}) };
        guild.disband().await?;
        self.commit(guild, actor.session(), Empty {}).await
    }

    /// The backend's text is taken as it is. A name or a tag is refused and never masked, since it stays in lists.
    fn screen(
        &self,
        player: Option<&Session>,
        GuildChanges { name, tag, notice, .. }: &mut GuildChanges,
    ) -> Result<()> {
        let Some(session) = player else { return Ok(()) };
        if let Some(restrictions) = session.restrictions()
            && (name.is_some() || tag.is_some() || notice.is_some())
        {
            let chat = restrictions.guild.as_ref().map(|own| Channel::Guild(own.guild.clone()));
            restrictions.check_not_muted(chat.as_ref(), self.now_ms())?;
        }
        name.as_ref().map_or(Ok(()), |name| self.filter.check("name", name))?;
        tag.as_ref().map_or(Ok(()), |tag| self.filter.check("tag", tag))?;
        notice.as_mut().map_or(Ok(()), |notice| self.filter.screen("notice", notice))
    }
}

async fn store(guild: &mut Change<'_>, GuildChanges { name, tag, notice, meta, join }: &GuildChanges) -> Result<()> {
    const SET: &str = "UPDATE guilds SET tag = COALESCE($2, tag), folded_tag = COALESCE($3, folded_tag), \
        meta = COALESCE($4, meta), join_rule = COALESCE($5, join_rule) WHERE guild_id = $1";
    const SET_NOTICE: &str = "UPDATE guilds SET notice = $2, notice_by = $3 WHERE guild_id = $1";

    if let Some(name) = name {
        claim_name(&mut guild.sql, &guild.id, name).await?;
    }
    if let Some(notice) = notice {
        guild.sql.execute(SET_NOTICE, values![&guild.id, &**notice, guild.by.as_deref()]).await?;
    }
    let (tag, meta) = (tag.as_deref(), meta.as_ref().map(|Object(Json(meta))| meta.to_string()));
    guild.sql.execute(SET, values![&guild.id, tag, tag.map(fold), meta, join.map(<&str>::from)]).await.map(drop)
}
