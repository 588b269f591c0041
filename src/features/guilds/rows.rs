//! Reads guilds and their members from the database.

use std::{fmt::Display, str::FromStr};

use sqlx::AssertSqlSafe;

use super::types::{Guild, Member, no_such_guild};
use crate::{
    context::Context,
    database::{Connection, Row, values},
    features::presence::UserPresence,
    protocol::{Error, GuildId, GuildRole, Result, User, UserId},
    session::GuildMembership,
};

const GUILDS: &str = "SELECT guild_id, name, tag, join_rule, meta, notice, created_at, \
    (SELECT MIN(user_id) FROM guild_members m WHERE m.guild_id = g.guild_id AND role = 'leader'), \
    (SELECT COUNT(*) FROM guild_members m WHERE m.guild_id = g.guild_id), \
    (SELECT COUNT(*) FROM guild_requests r WHERE r.guild_id = g.guild_id AND kind = 'application' AND expires_at > $1) \
    FROM guilds g WHERE ";
const MEMBERS: &str = "SELECT m.user_id, name, role, joined_at, muted_until FROM guild_members m \
    LEFT JOIN users ON users.user_id = m.user_id WHERE guild_id = $1 AND m.user_id > $2 ORDER BY m.user_id LIMIT $3";

type GuildRow = (String, String, String, String, String, Option<String>, i64, String, i64, i64);
type MemberRow = (String, Option<String>, String, i64, Option<i64>);

/// Reads a cell that lobbyd wrote.
pub(super) fn parsed<T: FromStr<Err: Display>>(cell: &str) -> Result<T> {
    cell.parse().map_err(Error::internal)
}

/// The parameters of `condition` start at `$2`.
pub(super) async fn guilds_where(
    context: &Context,
    connection: &mut Connection,
    condition: &'static str,
    parameters: Row,
) -> Result<Vec<Guild>> {
    let parameters = [values![context.redis.now_ms()], parameters].concat();
    let rows: Vec<GuildRow> = connection.fetch(AssertSqlSafe([GUILDS, condition].concat()), parameters).await?;
    let read = |(id, name, tag, join, meta, notice, created, leader, members, applications): GuildRow| {
        Ok(Guild {
            id: parsed(&id)?,
            name,
            tag,
            join: parsed(&join)?,
            meta: parsed(&meta)?,
            leader: parsed(&leader)?,
            members: members as u64,
            max_members: context.config.guilds.max_members,
            created: created as u64,
            notice: Some(notice.unwrap_or_default()),
            applications: Some(applications as u64),
        })
    };
    rows.into_iter().map(read).collect()
}

pub(super) async fn find_guild(context: &Context, connection: &mut Connection, id: &GuildId) -> Result<Option<Guild>> {
    Ok(guilds_where(context, connection, "guild_id = $2", values![id]).await?.pop())
}

pub(super) async fn read_guild(context: &Context, connection: &mut Connection, id: &GuildId) -> Result<Guild> {
    find_guild(context, connection, id).await?.ok_or_else(no_such_guild)
}

pub(super) async fn membership_of(connection: &mut Connection, user: &UserId) -> Result<Option<GuildMembership>> {
    let query = "SELECT guild_id, role FROM guild_members WHERE user_id = $1";
    let row = connection.fetch::<(String, String)>(query, values![user]).await?.pop();
    row.map(|(guild, role)| Ok(GuildMembership { guild: parsed(&guild)?, role: parsed(&role)? })).transpose()
}

#[derive(PartialEq)]
pub(super) struct StoredMember {
    pub id: UserId,
    /// For a member whom Redis has forgotten.
    name: String,
    role: GuildRole,
    joined: u64,
    muted_until: Option<u64>,
}

impl StoredMember {
    /// In order of id.
    pub async fn page(connection: &mut Connection, guild: &GuildId, after: &str, most: u64) -> Result<Vec<Self>> {
        let read = |(id, name, role, joined, muted_until): MemberRow| {
            let (id, role, muted_until) = (parsed(&id)?, parsed(&role)?, muted_until.map(|until| until as u64));
            Ok(Self { id, name: name.unwrap_or_default(), role, joined: joined as u64, muted_until })
        };
        connection.fetch(MEMBERS, values![guild, after, most]).await?.into_iter().map(read).collect()
    }

    /// `is_shown` says whether the viewer may see the member's presence.
    pub fn with(&self, presence: &UserPresence, guild: &GuildId, is_shown: bool) -> Member {
        let user = if presence.exists() { presence.user.clone() } else { User::new(self.id.clone(), &self.name) };
        let status = presence.status();
        let online = is_shown && status.online;
        Member {
            id: user.id,
            name: user.name.to_string(),
            role: self.role,
            online,
            last_seen: status.last_seen.filter(|_| is_shown && !online),
            room: presence.joinable_room(Some(guild)).filter(|_| online),
            joined: self.joined,
            muted_until: self.muted_until,
        }
    }
}
