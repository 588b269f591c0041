//! The ways into a guild: joining, applying and being invited.

use serde::Serialize;

use super::{
    locked::{Details, LockedGuild, Sanction},
    members::change_role,
    reads::guild_of,
    rows::{parsed, read_guild},
    service::{Change, GuildActor, Guilds, check_user_stays},
    tables::GUILD_REQUESTS,
    types::{Action, GuildJoinState, GuildJoined, JoinRule, RequestKind},
};
use crate::{
    database::values,
    features::{
        accounts::mark_guest_as_owner,
        social::{Invitation, drop_invitations},
    },
    protocol::{Code, Empty, Error, ErrorReason, GuildId, GuildRole, Result, UserId},
    redis::IdempotencyKey,
    session::Session,
    write_through::{Begun, unless_repeat},
};

const MAX_APPLICATIONS_OF_A_USER: i64 = 10;
/// Of applications, and as many invitations.
const MAX_REQUESTS_OF_A_GUILD: i64 = 200;

impl Guilds {
    pub async fn join(&self, session: &Session, id: &GuildId, nonce: Option<IdempotencyKey>) -> Result<GuildJoined> {
        let (database, user, began_ms) = (self.admit(Some(session)).await?, &session.user.id, self.now_ms());
        if let Some(answer) = self.write_through.recall(&nonce).await? {
            return Ok(answer);
        }
        let leader = read_guild(&self.context, &mut database.connect().await?, id).await?.leader;
        let is_blocked = self.blocks.any(&[[&leader, user]], None).await?;
        mark_guest_as_owner(&self.context.redis, user).await?;

        let mut transaction = unless_repeat!(self.write_through.begin(user, &[], nonce).await?);
        check_user_stays(&mut transaction, user, began_ms).await?;
        let mut guild = LockedGuild::open(transaction, id, Some(user), began_ms).await?;
        if guild.role_of(user).await?.is_some() {
            return Ok(GuildJoined { state: GuildJoinState::Member });
        }
        guild.check_guildless(user).await?;
        if is_blocked {
            return Err(Code::Forbidden.because("you cannot join this guild").reason(ErrorReason::Unwelcome));
        }
        let state = match self.rule_for(&mut guild, user).await? {
            JoinRule::Open => self.add_member(&mut guild, user).await.map(|()| GuildJoinState::Member)?,
            JoinRule::Apply => {
                self.add_request(&mut guild, user, RequestKind::Application).await.map(|()| GuildJoinState::Applied)?
            }
            JoinRule::Invite => {
                let refusal = Code::Forbidden.because("this guild takes only those whom it invites");
                return Err(refusal.reason(ErrorReason::NotInvited));
            }
        };
        self.commit_ending_request(guild, Some(session), user, GuildJoined { state }).await
    }

    /// To an invited player, every guild is open.
    async fn rule_for(&self, guild: &mut Change<'_>, user: &UserId) -> Result<JoinRule> {
        if request_of(guild, user).await? == Some(RequestKind::Invitation) {
            return Ok(JoinRule::Open);
        } else if guild.end_of(user, Sanction::Kick).await?.is_some() {
            return Err(Code::Forbidden.because("you were kicked from this guild").reason(ErrorReason::Kicked));
        }
        Ok(read_guild(&self.context, &mut guild.sql, &guild.id).await?.join)
    }

    pub async fn accept(&self, session: &Session, user: &UserId, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        self.check_on()?;
        let (began_ms, is_banned) = (self.now_ms(), self.sanctions.of_user(user).await?.ban.is_some());
        let begun = self.begin(GuildActor::Player(session), GuildRole::Officer, Some(user), nonce).await?;
        let Some(mut guild) = begun else { return Ok(Empty {}) };
        if request_of(&mut guild, user).await? != Some(RequestKind::Application) {
            return Err(no_such_request("user: has no open application to this guild"));
        } else if is_banned {
            return Err(Code::Forbidden.because("user: cannot join this guild").reason(ErrorReason::Unwelcome));
        }
        check_user_stays(&mut guild.sql, user, began_ms).await?;
        self.add_member(&mut guild, user).await?;
        self.commit(guild, Some(session), Empty {}).await
    }

    /// For the backend, which needs no application. A user who is a member already only gets the role.
    pub async fn put_member(
        &self,
        id: &GuildId,
        user: &UserId,
        role: Option<GuildRole>,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Empty> {
        self.check_on()?;
        let began_ms = self.now_ms();
        mark_guest_as_owner(&self.context.redis, user).await?;
        let begun = self.begin(GuildActor::Backend(id), GuildRole::Leader, Some(user), nonce).await?;
        let Some(mut guild) = begun else { return Ok(Empty {}) };
        if guild.role_of(user).await?.is_none() {
            check_user_stays(&mut guild.sql, user, began_ms).await?;
            self.add_member(&mut guild, user).await?;
        }
        if let Some(role) = role {
            change_role(&mut guild, user, role).await?;
        }
        self.commit(guild, None, Empty {}).await
    }

    /// Lets the user join. Telling them is up to the caller.
    pub async fn invite(
        &self,
        actor: GuildActor<'_>,
        user: &UserId,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Invitation> {
        let began_ms = self.now_ms();
        if let Some(mut guild) = self.begin(actor, GuildRole::Officer, Some(user), nonce).await? {
            check_user_stays(&mut guild.sql, user, began_ms).await?;
            guild.check_guildless(user).await?;
            self.add_request(&mut guild, user, RequestKind::Invitation).await?;
            guild.log(Action::Invited, Some(user), Details::default()).await?;
            self.commit(guild, actor.session(), Empty {}).await?;
        }
        let mut connection = self.context.database()?.connect().await?;
        let id = guild_of(&mut connection, actor, GuildRole::Member).await?;
        let name = read_guild(&self.context, &mut connection, &id).await?.name;
        Ok(Invitation::Guild { id, name, expires: began_ms + self.context.config.guilds.request_ttl_ms })
    }

    /// Ends the user's application, or the guild's invitation to them.
    pub async fn decline(&self, actor: GuildActor<'_>, user: &UserId, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        let begun = self.begin(actor, GuildRole::Officer, Some(user), nonce).await?;
        let Some(mut guild) = begun else { return Ok(Empty {}) };
        end_request(&mut guild, user, "user: has no open application or invitation").await?;
        guild.log(Action::Declined, Some(user), Details::default()).await?;
        self.commit_ending_request(guild, actor.session(), user, Empty {}).await
    }

    /// Ends the caller's application, or the guild's invitation to them.
    pub async fn withdraw(&self, session: &Session, id: &GuildId, nonce: Option<IdempotencyKey>) -> Result<Empty> {
        self.admit(Some(session)).await?;
        let user = &session.user.id;
        let Begun::First(transaction) = self.write_through.begin::<Empty>(user, &[], nonce).await? else {
            return Ok(Empty {});
        };
        let mut guild = LockedGuild::open(transaction, id, Some(user), self.now_ms()).await?;
        end_request(&mut guild, user, "guild: you have no open application or invitation there").await?;
        self.commit_ending_request(guild, Some(session), user, Empty {}).await
    }

    /// An item that a failure leaves in the inbox does no harm, since only the database's invitation lets anybody in.
    async fn commit_ending_request<Answer: Serialize>(
        &self,
        guild: Change<'_>,
        player: Option<&Session>,
        user: &UserId,
        answer: Answer,
    ) -> Result<Answer> {
        let (redis, id) = (&self.context.redis, guild.id.clone());
        let answer = self.commit(guild, player, answer).await?;
        drop_invitations(redis, user, &id).await.ok();
        Ok(answer)
    }

    async fn add_member(&self, guild: &mut Change<'_>, user: &UserId) -> Result<()> {
        guild.add(user, GuildRole::Member, self.context.config.guilds.max_members).await
    }

    /// It replaces any other between the two.
    async fn add_request(&self, guild: &mut Change<'_>, user: &UserId, kind: RequestKind) -> Result<()> {
        const OTHERS: &str = "SELECT \
            (SELECT COUNT(*) FROM guild_requests \
             WHERE guild_id = $1 AND user_id <> $2 AND kind = $3 AND expires_at > $4), \
            (SELECT COUNT(*) FROM guild_requests \
             WHERE guild_id <> $1 AND user_id = $2 AND kind = $3 AND expires_at > $4)";

        let (name, now_ms) = (<&str>::from(kind), guild.now_ms);
        let counts = guild.sql.fetch::<(i64, i64)>(OTHERS, values![&guild.id, user, name, now_ms]).await?;
        let (of_guild, of_user) = counts.first().copied().unwrap_or_default();
        let too_many = |cause| Err(Code::Conflict.because(cause).reason(ErrorReason::TooManyGuildRequests));
        if of_guild >= MAX_REQUESTS_OF_A_GUILD {
            return too_many(format!("the guild has {of_guild} open {name}s, which is the most"));
        } else if kind == RequestKind::Application && of_user >= MAX_APPLICATIONS_OF_A_USER {
            return too_many(format!("you have {of_user} open applications, which is the most"));
        }
        let row = values![&guild.id, user, name, now_ms, now_ms + self.context.config.guilds.request_ttl_ms];
        guild.sql.upsert(&GUILD_REQUESTS, &[row]).await
    }
}

async fn request_of(guild: &mut Change<'_>, user: &UserId) -> Result<Option<RequestKind>> {
    let query = "SELECT kind FROM guild_requests WHERE guild_id = $1 AND user_id = $2 AND expires_at > $3";
    let row = guild.sql.fetch::<(String,)>(query, values![&guild.id, user, guild.now_ms]).await?.pop();
    row.map(|(kind,)| parsed(&kind)).transpose()
}

async fn end_request(guild: &mut Change<'_>, user: &UserId, if_none: &'static str) -> Result<()> {
    let delete = "DELETE FROM guild_requests WHERE guild_id = $1 AND user_id = $2 AND expires_at > $3";
    let deleted = guild.sql.execute(delete, values![&guild.id, user, guild.now_ms]).await?;
    if deleted == 0 { Err(no_such_request(if_none)) } else { Ok(()) }
}

fn no_such_request(cause: &'static str) -> Error {
    Code::NotFound.because(cause).reason(ErrorReason::NoSuchGuildRequest)
}
