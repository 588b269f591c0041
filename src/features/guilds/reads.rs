//! Reads for players and the backend: a guild, a search, members, requests and the log.

use std::collections::{HashMap, HashSet};

use futures::future::try_join_all;
use sqlx::AssertSqlSafe;

use super::{
    rows::{StoredMember, find_guild, guilds_where, membership_of, parsed, read_guild},
    service::{GuildActor, Guilds, check_role},
    tables::GUILDS,
    types::{
        AnyGuild, FoundGuild, Guild, GuildAnswer, GuildLogEntry, GuildLogPage, GuildPage, GuildRequest,
        GuildRequestPage, GuildSearch, Member, MemberPage, no_such_guild, not_in_guild,
    },
};
use crate::{
    database::{Connection, Row, values},
    protocol::{GuildId, GuildRole, Paging, Result, User, UserId, text::fold},
    session::{GuildMembership, Reply, Session},
};

const SEARCH: &str = "folded_name > $2 AND (folded_name LIKE $3 ESCAPE '!' OR folded_tag = $4 OR guild_id = $4) \
    ORDER BY folded_name LIMIT $5";
const REQUESTS: &str = "SELECT kind, r.guild_id, name, user_id, r.created_at, expires_at \
    FROM guild_requests r JOIN guilds g ON g.guild_id = r.guild_id WHERE expires_at > $1 AND ";
const REQUESTS_OF_GUILD: &str = "r.guild_id = $2 AND user_id > $3 ORDER BY user_id LIMIT $4";
pub(super) const REQUESTS_OF_USER: &str = "user_id = $2 AND r.guild_id > $3 ORDER BY r.guild_id LIMIT $4";
const LOG: &str =
    "SELECT guild_id, number, created_at, action, by_id, user_id, role, ends_at, reason FROM guild_log WHERE ";

type Text = Option<String>;
type LogRow = (String, i64, i64, String, Text, Text, Text, Option<i64>, Text);

impl Guilds {
    pub async fn get(&self, session: &Session, AnyGuild { guild }: AnyGuild) -> Result<FoundGuild> {
        let (own, database) = (self.own_membership(session).await?, self.context.database()?);
        let Some(id) = guild.as_ref().or(own.as_ref().map(|own| &own.guild)) else { return Ok(FoundGuild::default()) };
        let role = own.as_ref().filter(|own| own.guild == *id).map(|own| own.role);
        match find_guild(&self.context, &mut database.connect().await?, id).await? {
            Some(found) => {
                Ok(FoundGuild { guild: Some(if role.is_some() { found } else { found.for_outsider() }), role })
            }
            None if guild.is_some() => Err(no_such_guild()),
            None => Ok(FoundGuild::default()),
        }
    }

    pub async fn watch(&self, session: &Session, reply: &mut Reply<'_>) -> Result<()> {
        self.own_membership(session).await?;
        self.watches.start(session, reply)
    }

    /// It also puts right a copy in Redis that a database restored by other means has left behind.
    async fn own_membership(&self, session: &Session) -> Result<Option<GuildMembership>> {
        let (database, user) = (self.admit(Some(session)).await?, &session.user.id);
        let own = membership_of(&mut database.connect().await?, user).await?;
        if own != session.guild() {
            self.memberships.copy(std::slice::from_ref(user)).await?;
            self.presence.reread(user).await?;
        }
        Ok(own)
    }

    pub async fn read(&self, id: &GuildId) -> Result<GuildAnswer> {
        let mut connection = self.admit(None).await?.connect().await?;
        Ok(GuildAnswer { guild: read_guild(&self.context, &mut connection, id).await? })
    }

    pub async fn of_user(&self, user: &UserId) -> Result<FoundGuild> {
        self.guild_and_role(&mut self.admit(None).await?.begin_snapshot().await?, user).await
    }

    pub(super) async fn guild_and_role(&self, connection: &mut Connection, user: &UserId) -> Result<FoundGuild> {
        let Some(own) = membership_of(connection, user).await? else { return Ok(FoundGuild::default()) };
        Ok(FoundGuild { guild: find_guild(&self.context, connection, &own.guild).await?, role: Some(own.role) })
    }

    /// The name and tag of each of these guilds that exists, by id.
    pub async fn names(&self, ids: &[&GuildId]) -> Result<HashMap<String, [String; 2]>> {
        let rows = self.admit(None).await?.connect().await?.select_few(&GUILDS, ids).await?;
        let cell = |row: &Row, name| GUILDS.position(name).and_then(|at| row[at].as_str()).unwrap_or_default().into();
        Ok(rows.iter().map(|row| (cell(row, "guild_id"), [cell(row, "name"), cell(row, "tag")])).collect())
    }

    pub async fn search(&self, player: Option<&Session>, search: GuildSearch, paging: Paging) -> Result<GuildPage> {
        let mut connection = self.admit(player).await?.connect().await?;
        let wanted = fold(search.name.as_deref().unwrap_or_default());
        let pattern = format!("%{}%", wanted.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        let parameters = values![paging.after(), pattern, wanted, paging.size() as u64 + 1];
        let found = guilds_where(&self.context, &mut connection, SEARCH, parameters).await?;
        let found = if player.is_some() { found.into_iter().map(Guild::for_outsider).collect() } else { found };
        let (guilds, next) = paging.cut(found, |guild| fold(&guild.name));
        Ok(GuildPage { guilds, next })
    }

    pub async fn members(&self, actor: GuildActor<'_>, paging: Paging) -> Result<MemberPage> {
        let mut connection = self.admit(actor.session()).await?.connect().await?;
        let guild = guild_of(&mut connection, actor, GuildRole::Member).await?;
        let stored = StoredMember::page(&mut connection, &guild, paging.after(), paging.size() as u64 + 1).await?;
        drop(connection);
        let viewer = actor.session().map(|session| &session.user.id);
        let reads = Vec::from_iter(stored.iter().map(|member| self.member(member, &guild, viewer)));
        let (members, next) = paging.cut(try_join_all(reads).await?, |member| member.id.to_string());
        Ok(MemberPage { members, next })
    }

    async fn member(&self, stored: &StoredMember, guild: &GuildId, viewer: Option<&UserId>) -> Result<Member> {
        let presence = self.presence.read(&stored.id, viewer).await?;
        Ok(stored.with(&presence, guild, viewer.is_none_or(|viewer| presence.shows_to(viewer))))
    }

    /// A player who is in no guild gets their own. An officer gets none from those whom they block.
    pub async fn requests(&self, actor: GuildActor<'_>, paging: Paging) -> Result<GuildRequestPage> {
        let mut connection = self.admit(actor.session()).await?.connect().await?;
        let own = match actor.session().map(|session| &session.user.id) {
            Some(user) if membership_of(&mut connection, user).await?.is_none() => Some(user),
            _ => None,
        };
        let (condition, subject) = match own {
            Some(user) => (REQUESTS_OF_USER, user.to_string()),
            None => (REQUESTS_OF_GUILD, guild_of(&mut connection, actor, GuildRole::Officer).await?.to_string()),
        };
        drop(connection);
        let found = self.requests_where(condition, values![subject, paging.after(), paging.size() as u64 + 1]).await?;
        let key = |request: &GuildRequest| if own.is_some() { &*request.guild } else { &*request.user.id }.to_owned();
        let (mut requests, next) = paging.cut(found, key);
        if let Some(restrictions) = actor.session().and_then(Session::restrictions) {
            requests.retain(|request| !restrictions.blocks.contains(&request.user.id));
        }
        Ok(GuildRequestPage { requests, next })
    }

    pub(super) async fn requests_where(&self, condition: &'static str, parameters: Row) -> Result<Vec<GuildRequest>> {
        let (query, now) = (AssertSqlSafe([REQUESTS, condition].concat()), values![self.now_ms()]);
        let rows: Vec<(String, String, String, String, i64, i64)> =
            self.context.database()?.fetch(query, [now, parameters].concat()).await?;
        let users = self.users(rows.iter().map(|row| row.3.clone()).collect()).await?;
        let mut requests = Vec::new();
        for (kind, guild, guild_name, user, ts, expires) in rows {
            let (kind, guild, user) = (parsed(&kind)?, parsed(&guild)?, users[&user].clone());
            requests.push(GuildRequest { kind, guild, guild_name, user, ts: ts as u64, expires: expires as u64 });
        }
        Ok(requests)
    }

    pub async fn log(&self, actor: GuildActor<'_>, paging: Paging) -> Result<GuildLogPage> {
        let database = self.admit(actor.session()).await?;
        let guild = guild_of(&mut database.connect().await?, actor, GuildRole::Member).await?;
        let parameters = values![&guild, paging.number()?.unwrap_or(u64::MAX), paging.size() as u64 + 1];
        let found = self.log_where("guild_id = $1 AND number < $2 ORDER BY number DESC LIMIT $3", parameters).await?;
        let (mut entries, next) = paging.cut(found, |entry| entry.number.to_string());
        if let Some(restrictions) = actor.session().and_then(Session::restrictions) {
            let is_blocked = |by: &Option<User>| by.as_ref().is_some_and(|by| restrictions.blocks.contains(&by.id));
            entries.iter_mut().filter(|entry| is_blocked(&entry.by)).for_each(|entry| entry.reason = None);
        }
        Ok(GuildLogPage { entries, next })
    }

    pub(super) async fn log_where(&self, condition: &'static str, parameters: Row) -> Result<Vec<GuildLogEntry>> {
        let query = AssertSqlSafe([LOG, condition].concat());
        let rows: Vec<LogRow> = self.context.database()?.fetch(query, parameters).await?;
        let users = self.users(rows.iter().flat_map(|row| [row.4.clone(), row.5.clone()]).flatten().collect()).await?;
        let read = |(guild, number, ts, action, by, user, role, until, reason): LogRow| {
            let [by, user] = [by, user].map(|id| id.map(|id| users[&id].clone()));
            Ok(GuildLogEntry {
                guild: parsed(&guild)?,
                number: number as u64,
                ts: ts as u64,
                action: parsed(&action)?,
                by,
                user,
                role: role.as_deref().map(parsed).transpose()?,
                until: until.map(|until| until as u64),
                reason,
            })
        };
        rows.into_iter().map(read).collect()
    }

    /// Every one of the ids, with its user's present name.
    async fn users(&self, ids: HashSet<String>) -> Result<HashMap<String, User>> {
        let named = async |id: String| -> Result<_> {
            let user: UserId = parsed(&id)?;
            Ok((id, self.presence.find(&user).await?.unwrap_or_else(|| User::new(user, ""))))
        };
        Ok(try_join_all(Vec::from_iter(ids.into_iter().map(named))).await?.into_iter().collect())
    }
}

/// The guild that the actor means. A player must have at least this role in it.
pub(super) async fn guild_of(connection: &mut Connection, actor: GuildActor<'_>, least: GuildRole) -> Result<GuildId> {
    match actor {
        GuildActor::Player(session) => {
            let own = membership_of(connection, &session.user.id).await?.ok_or_else(not_in_guild)?;
            check_role(own.role, least).map(|()| own.guild)
        }
        GuildActor::Backend(id) => {
            connection.select_few(&GUILDS, &[id]).await?.pop().map(|_| id.clone()).ok_or_else(no_such_guild)
        }
    }
}
