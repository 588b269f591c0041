//! Export, erasure and linking of what guilds hold of a user. Each change needs the user's lock.

use schemars::JsonSchema;
use serde::Serialize;
use sqlx::AssertSqlSafe;

use super::{
    changes::GuildChanged,
    locked::{Details, LockedGuild, lock_guilds},
    reads::REQUESTS_OF_USER,
    rows::{membership_of, parsed},
    service::Guilds,
    tables::GUILD_MEMBERS,
    types::{Action, FoundGuild, GuildLogEntry, GuildRequest},
};
use crate::{
    clock,
    database::{Connection, values},
    personal_data::{Erase, Export},
    protocol::{GuildId, Result, UserId},
    write_through::{enqueue_shared, lock_users},
};

/// A user's guild, and their traces in any guild.
#[derive(Default, Serialize, JsonSchema)]
pub struct ExportedGuild {
    #[serde(flatten)]
    membership: FoundGuild,
    requests: Vec<GuildRequest>,
    /// The entries of guilds' logs that are by them or about them.
    log: Vec<GuildLogEntry>,
    /// The guilds' notices that they were the last to write.
    notices: Vec<String>,
}

impl Export for Guilds {
    type Data = ExportedGuild;

    async fn export(&self, user: &UserId) -> Result<ExportedGuild> {
        if self.context.database.is_none() {
            return Ok(ExportedGuild::default());
        }
        let database = self.context.database()?;
        let membership = self.guild_and_role(&mut database.connect().await?, user).await?;
        let notices = "SELECT notice FROM guilds WHERE notice_by = $1 AND notice IS NOT NULL ORDER BY guild_id";
        Ok(ExportedGuild {
            membership,
            requests: self.requests_where(REQUESTS_OF_USER, values![user, "", u64::MAX]).await?,
            log: self.log_where("by_id = $1 OR user_id = $1 ORDER BY guild_id, number", values![user]).await?,
            notices: database.fetch::<(String,)>(notices, values![user]).await?.into_iter().map(|row| row.0).collect(),
        })
    }
}

impl Erase for Guilds {
    async fn erase(&self, user: &UserId) -> Result<()> {
        if self.context.database.is_none() {
            return Ok(());
        }
        let mut transaction = self.context.database()?.begin().await?;
        lock_users(&mut transaction, &[user]).await?;
        erase_from_guilds_until(&mut transaction, user, u64::MAX).await?;
        transaction.commit().await?;
        self.memberships.copy(std::slice::from_ref(user)).await.map(drop)
    }
}

/// Comes before several users are erased in one transaction, so that their guilds are locked in one order.
pub async fn lock_guilds_of(transaction: &mut Connection, users: &[&UserId]) -> Result<()> {
    let rows = transaction.select_few(&GUILD_MEMBERS, users).await?;
    let guilds =
        rows.iter().map(|row| parsed(row[1].as_str().unwrap_or_default())).collect::<Result<Vec<GuildId>>>()?;
    lock_guilds(transaction, &Vec::from_iter(&guilds)).await
}

/// It spares what a user who has signed up again has done since. A guild's name, tag and `meta` are the guild's own.
pub async fn erase_from_guilds_until(transaction: &mut Connection, user: &UserId, until_ms: u64) -> Result<()> {
    const OWN: &str = "SELECT guild_id FROM guild_members WHERE user_id = $1 AND joined_at <= $2";
    const ERASE_NOTICES: &str = "UPDATE guilds SET notice = NULL, notice_by = NULL \
        WHERE notice_by = $1 AND NOT EXISTS ( \
        SELECT 1 FROM guild_log l WHERE l.guild_id = guilds.guild_id AND by_id = $1 AND l.created_at > $2) \
        RETURNING guild_id";
    const ERASE_REQUESTS: &str =
        "DELETE FROM guild_requests WHERE user_id = $1 AND created_at <= $2 RETURNING guild_id";
    const ERASE: [&str; 3] = [
        "DELETE FROM guild_sanctions WHERE user_id = $1 AND imposed_at <= $2",
        "UPDATE guild_log SET by_id = NULL, reason = NULL WHERE by_id = $1 AND created_at <= $2",
        "UPDATE guild_log SET user_id = NULL, reason = NULL WHERE user_id = $1 AND created_at <= $2",
    ];

    if let Some((id,)) = transaction.fetch::<(String,)>(OWN, values![user, until_ms]).await?.pop()
        && let Some(mut guild) = open_if_member(transaction, &parsed(&id)?, user).await?
    {
        guild.log(Action::Left, None, Details::default()).await?;
        guild.remove(user).await?;
        // The job must not name the user, so the erasure removes Redis's copy itself.
        guild.changed.users.retain(|other| other != user);
        guild.finish().await?;
    }
    let mut changed = GuildChanged::default();
    for statement in [ERASE_NOTICES, ERASE_REQUESTS] {
        for (id,) in transaction.fetch::<(String,)>(statement, values![user, until_ms]).await? {
            changed.guilds.push(parsed(&id)?);
        }
    }
    for statement in ERASE {
        transaction.execute(statement, values![user, until_ms]).await?;
    }
    if changed.guilds.is_empty() { Ok(()) } else { enqueue_shared(transaction, &changed).await }
}

/// A link must then be told whose guild stays.
pub async fn are_in_different_guilds(transaction: &mut Connection, guest: &UserId, account: &UserId) -> Result<bool> {
    let Some(guests) = membership_of(transaction, guest).await? else { return Ok(false) };
    Ok(membership_of(transaction, account).await?.is_some_and(|own| own.guild != guests.guild))
}

/// The account takes the guest's place, unless it is in another guild and `prefers_guest` is false.
pub async fn move_membership(
    transaction: &mut Connection,
    guest: &UserId,
    account: &UserId,
    prefers_guest: bool,
) -> Result<()> {
    let both = [membership_of(transaction, guest).await?, membership_of(transaction, account).await?];
    lock_guilds(transaction, &Vec::from_iter(both.iter().flatten().map(|own| &own.guild))).await?;
    if are_in_different_guilds(transaction, guest, account).await? {
        let leaver = if prefers_guest { account } else { guest };
        if let Some(mut guild) = open_own(transaction, leaver).await? {
            guild.log(Action::Left, Some(leaver), Details::default()).await?;
            guild.remove(leaver).await?;
            guild.finish().await?;
        }
    }
    move_rows(transaction, guest, account).await?;
    if let Some(mut guild) = open_own(transaction, account).await? {
        guild.sql.execute("DELETE FROM guild_requests WHERE user_id = $1", values![account]).await?;
        guild.copy_mute(account).await?;
        guild.changed.users.push(guest.clone());
        guild.finish().await?;
    }
    Ok(())
}

async fn move_rows(transaction: &mut Connection, guest: &UserId, account: &UserId) -> Result<()> {
    const COPY: [&str; 2] = [
        "INSERT INTO guild_requests (guild_id, user_id, kind, created_at, expires_at) \
         SELECT guild_id, $2, kind, created_at, expires_at FROM guild_requests WHERE user_id = $1 \
         ON CONFLICT DO NOTHING",
        "INSERT INTO guild_sanctions (guild_id, user_id, kind, imposed_at, ends_at) \
         SELECT guild_id, $2, kind, imposed_at, ends_at FROM guild_sanctions WHERE user_id = $1 \
         ON CONFLICT (guild_id, user_id, kind) DO UPDATE SET ends_at = excluded.ends_at \
         WHERE excluded.ends_at > guild_sanctions.ends_at",
    ];
    const RENAMED: [[&str; 2]; 4] =
        [["guild_members", "user_id"], ["guild_log", "by_id"], ["guild_log", "user_id"], ["guilds", "notice_by"]];

    // If both are in one guild, the higher role stays.
    if let (Some(guests), Some(own)) =
        (membership_of(transaction, guest).await?, membership_of(transaction, account).await?)
    {
        let lower = if guests.role > own.role { account } else { guest };
        transaction.execute("DELETE FROM guild_members WHERE user_id = $1", values![lower]).await?;
    }
    for statement in COPY {
        transaction.execute(statement, values![guest, account]).await?;
    }
    for table in ["guild_requests", "guild_sanctions"] {
        transaction.execute(AssertSqlSafe(format!("DELETE FROM {table} WHERE user_id = $1")), values![guest]).await?;
    }
    for [table, column] in RENAMED {
        let rename = AssertSqlSafe(format!("UPDATE {table} SET {column} = $2 WHERE {column} = $1"));
        transaction.execute(rename, values![guest, account]).await?;
    }
    Ok(())
}

type Locked<'a> = LockedGuild<&'a mut Connection>;

async fn open_own<'a>(transaction: &'a mut Connection, user: &UserId) -> Result<Option<Locked<'a>>> {
    let Some(own) = membership_of(transaction, user).await? else { return Ok(None) };
    open_if_member(transaction, &own.guild, user).await
}

/// None if the guild was disbanded before it could be locked.
async fn open_if_member<'a>(
    transaction: &'a mut Connection,
    id: &GuildId,
    user: &UserId,
) -> Result<Option<Locked<'a>>> {
    lock_guilds(transaction, &[id]).await?;
    if membership_of(transaction, user).await?.is_none() {
        return Ok(None);
    }
    LockedGuild::open(transaction, id, None, clock::unix_ms()).await.map(Some)
}
