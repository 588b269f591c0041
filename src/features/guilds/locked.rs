//! A guild inside a transaction. These steps keep its cap and its one leader, and log what they do.
//!
//! A guild's rows change only under its lock. Users' locks come before it, and names' locks after it.

use std::ops::DerefMut;

use sqlx::AssertSqlSafe;

use super::{
    changes::{GuildChange, GuildChanged, PostGuildChanges},
    rows::{membership_of, parsed},
    succession::successors,
    tables::{GUILD_LOG, GUILD_MEMBERS, GUILD_SANCTIONS},
    types::{Action, no_such_guild},
};
use crate::{
    database::{Connection, values},
    protocol::{Code, ErrorReason, GuildId, GuildRole, Result, UserId},
    write_through::enqueue_shared,
};

const LOG_ENTRIES: u64 = 1000;

const LAST_ENTRY: &str =
    "SELECT (SELECT MAX(number) FROM guild_log WHERE guild_id = $1) FROM guilds WHERE guild_id = $1";
const COPY_MUTE: &str = "UPDATE guild_members SET muted_until = \
    (SELECT ends_at FROM guild_sanctions WHERE guild_id = $1 AND user_id = $2 AND kind = 'mute') \
    WHERE guild_id = $1 AND user_id = $2";

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Sanction {
    Mute,
    /// Keeps the user from joining again without an invitation.
    Kick,
}

/// The parts of a log's entry that only some actions have.
#[derive(Default)]
pub(super) struct Details<'a> {
    pub role: Option<GuildRole>,
    pub until: Option<u64>,
    pub reason: Option<&'a str>,
}

pub(super) struct LockedGuild<Sql> {
    pub sql: Sql,
    pub id: GuildId,
    /// None for the backend, and for lobbyd itself.
    pub by: Option<UserId>,
    pub now_ms: u64,
    /// These two jobs must be committed with the change.
    pub changed: GuildChanged,
    pub logged: PostGuildChanges,
    last_entry: u64,
}

/// A transaction that changes several guilds locks them here first, in one order.
pub(super) async fn lock_guilds(transaction: &mut Connection, guilds: &[&GuildId]) -> Result<()> {
    transaction.lock(guilds.iter().map(|guild| format!("guild:{guild}")).collect()).await
}

impl<Sql: DerefMut<Target = Connection>> LockedGuild<Sql> {
    pub async fn open(mut sql: Sql, id: &GuildId, by: Option<&UserId>, now_ms: u64) -> Result<Self> {
        lock_guilds(&mut sql, &[id]).await?;
        let (last,) = sql.fetch::<(Option<i64>,)>(LAST_ENTRY, values![id]).await?.pop().ok_or_else(no_such_guild)?;
        let changed = GuildChanged { guilds: vec![id.clone()], users: Vec::new() };
        let logged = PostGuildChanges { changes: Vec::new(), at_ms: now_ms };
        Ok(Self { sql, id: id.clone(), by: by.cloned(), now_ms, changed, logged, last_entry: last.unwrap_or(0) as u64 })
    }

    /// Adds the jobs, in a transaction that serves no request of a guild's.
    pub async fn finish(mut self) -> Result<()> {
        enqueue_shared(&mut self.sql, &self.changed).await?;
        if self.logged.changes.is_empty() { Ok(()) } else { enqueue_shared(&mut self.sql, &self.logged).await }
    }

    /// None for a user who is not in this guild.
    pub async fn role_of(&mut self, user: &UserId) -> Result<Option<GuildRole>> {
        Ok(membership_of(&mut self.sql, user).await?.filter(|own| own.guild == self.id).map(|own| own.role))
    }

    /// Whether the log still tells that the user has left or been kicked.
    pub async fn has_left(&mut self, user: &UserId) -> Result<bool> {
        let query = "SELECT number FROM guild_log \
            WHERE guild_id = $1 AND user_id = $2 AND action IN ('left', 'kicked') LIMIT 1";
        Ok(!self.sql.fetch::<(i64,)>(query, values![&self.id, user]).await?.is_empty())
    }

    /// Refuses a user who is in a guild already.
    pub async fn check_guildless(&mut self, user: &UserId) -> Result<()> {
        match membership_of(&mut self.sql, user).await? {
            None => Ok(()),
            Some(_) if self.by.as_ref() == Some(user) => {
                Err(Code::Conflict.because("leave the guild that you are in first").reason(ErrorReason::InGuild))
            }
            Some(_) => Err(Code::Conflict.because("user: is in a guild already").reason(ErrorReason::UserInGuild)),
        }
    }

    /// The transaction must hold the user's lock.
    pub async fn add(&mut self, user: &UserId, role: GuildRole, max_members: u64) -> Result<()> {
        const COUNT: &str = "SELECT COUNT(*) FROM guild_members WHERE guild_id = $1";
        const END_REQUESTS: &str = "DELETE FROM guild_requests WHERE user_id = $1 RETURNING guild_id";

        self.check_guildless(user).await?;
        let (count,) = self.sql.fetch::<(i64,)>(COUNT, values![&self.id]).await?.pop().unwrap_or_default();
        if count as u64 >= max_members {
            return Err(Code::Conflict.because("the guild is full").reason(ErrorReason::GuildFull));
        }
        let row = values![user, &self.id, <&str>::from(role), None::<u64>, self.now_ms];
        self.sql.upsert(&GUILD_MEMBERS, &[row]).await?;
        for (guild,) in self.sql.fetch::<(String,)>(END_REQUESTS, values![user]).await? {
            self.changed.guilds.push(parsed(&guild)?);
        }
        self.lift(user, Sanction::Kick).await?;
        self.copy_mute(user).await?;
        let action = if role == GuildRole::Leader { Action::Created } else { Action::Joined };
        self.log(action, Some(user), Details::default()).await
    }

    /// Log the departure first. A leader's successor takes over, and the last member's departure ends the guild.
    pub async fn remove(&mut self, user: &UserId) -> Result<()> {
        let delete = "DELETE FROM guild_members WHERE guild_id = $1 AND user_id = $2 RETURNING role";
        let removed = self.sql.fetch::<(String,)>(delete, values![&self.id, user]).await?.pop();
        self.changed.users.push(user.clone());
        if removed.is_some_and(|(role,)| role == <&str>::from(GuildRole::Leader)) {
            self.replace_missing_leader().await?;
        }
        Ok(())
    }

    pub async fn replace_missing_leader(&mut self) -> Result<()> {
        self.by = None;
        match successors(&mut self.sql, &self.id, self.now_ms).await?.first() {
            Some(successor) => self.set_role(successor, GuildRole::Leader).await,
            None => self.disband().await,
        }
    }

    /// The user must be a member, and not the leader. A new leader makes the former one an officer.
    pub async fn set_role(&mut self, user: &UserId, role: GuildRole) -> Result<()> {
        const STEP_DOWN: &str =
            "UPDATE guild_members SET role = 'officer' WHERE guild_id = $1 AND role = 'leader' RETURNING user_id";
        const SET: &str = "UPDATE guild_members SET role = $3 WHERE guild_id = $1 AND user_id = $2";

        let mut changes = vec![(user.clone(), role)];
        if role == GuildRole::Leader {
            for (former,) in self.sql.fetch::<(String,)>(STEP_DOWN, values![&self.id]).await? {
                changes.insert(0, (parsed(&former)?, GuildRole::Officer));
            }
        }
        self.sql.execute(SET, values![&self.id, user, <&str>::from(role)]).await?;
        // Nobody would outrank a muted leader, and so be able to lift the mute.
        if role == GuildRole::Leader {
            self.lift(user, Sanction::Mute).await?;
            self.copy_mute(user).await?;
        }
        for (user, role) in changes {
            self.log(Action::RoleSet, Some(&user), Details { role: Some(role), ..Details::default() }).await?;
            self.changed.users.push(user);
        }
        Ok(())
    }

    pub async fn disband(&mut self) -> Result<()> {
        self.log(Action::Disbanded, None, Details::default()).await?;
        let delete = "DELETE FROM guild_members WHERE guild_id = $1 RETURNING user_id";
        for (user,) in self.sql.fetch::<(String,)>(delete, values![&self.id]).await? {
            self.changed.users.push(parsed(&user)?);
        }
        for table in ["guild_requests", "guild_sanctions", "guild_log", "guilds"] {
            let delete = AssertSqlSafe(format!("DELETE FROM {table} WHERE guild_id = $1"));
            self.sql.execute(delete, values![&self.id]).await?;
        }
        Ok(())
    }

    /// None unless it is in force.
    pub async fn end_of(&mut self, user: &UserId, sanction: Sanction) -> Result<Option<u64>> {
        let query = "SELECT ends_at FROM guild_sanctions WHERE guild_id = $1 AND user_id = $2 AND kind = $3";
        let row = self.sql.fetch::<(i64,)>(query, values![&self.id, user, <&str>::from(sanction)]).await?.pop();
        Ok(row.map(|(ends,)| ends as u64).filter(|ends| *ends > self.now_ms))
    }

    pub async fn impose(&mut self, user: &UserId, sanction: Sanction, until: u64) -> Result<()> {
        let row = values![&self.id, user, <&str>::from(sanction), self.now_ms, until];
        self.sql.upsert(&GUILD_SANCTIONS, &[row]).await
    }

    pub async fn lift(&mut self, user: &UserId, sanction: Sanction) -> Result<()> {
        let delete = "DELETE FROM guild_sanctions WHERE guild_id = $1 AND user_id = $2 AND kind = $3";
        self.sql.execute(delete, values![&self.id, user, <&str>::from(sanction)]).await.map(drop)
    }

    /// Must follow any change to a member's mute.
    pub async fn copy_mute(&mut self, user: &UserId) -> Result<()> {
        self.changed.users.push(user.clone());
        self.sql.execute(COPY_MUTE, values![&self.id, user]).await.map(drop)
    }

    pub async fn log(&mut self, action: Action, user: Option<&UserId>, details: Details<'_>) -> Result<()> {
        self.last_entry += 1;
        let (Details { role, until, reason }, number) = (details, self.last_entry);
        let [by_id, user_id] = [self.by.as_ref(), user].map(|user| user.map(|id| &**id));
        let (name, role_name) = (<&str>::from(action), role.map(<&str>::from));
        let row = values![&self.id, number, name, by_id, user_id, role_name, until, reason, self.now_ms];
        self.sql.upsert(&GUILD_LOG, &[row]).await?;
        if number > LOG_ENTRIES {
            let trim = "DELETE FROM guild_log WHERE guild_id = $1 AND number <= $2";
            self.sql.execute(trim, values![&self.id, number - LOG_ENTRIES]).await?;
        }
        let (guild, by, user) = (self.id.clone(), self.by.clone(), user.cloned());
        self.logged.changes.push(GuildChange { guild, number, action, by, user, role });
        Ok(())
    }
}
