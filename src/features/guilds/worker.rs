//! Hands on the guilds of leaders who have stayed away, and deletes the requests and sanctions that have ended.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use super::{
    locked::LockedGuild,
    rows::parsed,
    service::Guilds,
    succession::successors,
    tables::{GUILD_REQUESTS, GUILD_SANCTIONS},
};
use crate::{
    database::values,
    features::accounts::recorded_last_seen,
    protocol::{Empty, GuildId, GuildRole, Result, UserId},
    runtime::Importance,
};

/// How far the database's `seen_at` can be behind. It is also the longest time between two rounds.
const HOUR_MS: u64 = 3_600_000;

/// Leaders who seem to be away, of guilds in which another member seems not to be. Redis has the last word on both.
const ABSENT_LEADERS: &str = "SELECT guild_id, l.user_id FROM guild_members l \
    LEFT JOIN users ON users.user_id = l.user_id \
    WHERE guild_id > $1 AND role = 'leader' AND joined_at < $2 AND COALESCE(seen_at, 0) < $2 AND EXISTS ( \
      SELECT 1 FROM guild_members m JOIN users u ON u.user_id = m.user_id \
      WHERE m.guild_id = l.guild_id AND m.role <> 'leader' AND u.seen_at >= $3) \
    ORDER BY guild_id LIMIT 100";

impl Guilds {
    pub fn start_worker(self: &Arc<Self>) {
        if !self.context.has_guilds() {
            return;
        }
        self.context.supervisor.spawn_worker("guild_upkeep", Importance::Ordinary, self.clone(), |guilds| async move {
            let interval = Duration::from_millis((guilds.context.config.guilds.leader_absence_ms / 4).min(HOUR_MS));
            loop {
                // Nodes that start together must not all do this at the same moment.
                sleep(interval.mul_f64(rand::random_range(0.5..1.0))).await;
                guilds.replace_absent_leaders().await.ok();
                guilds.prune().await.ok();
            }
        });
    }

    async fn replace_absent_leaders(&self) -> Result<()> {
        let since_ms = self.now_ms().saturating_sub(self.context.config.guilds.leader_absence_ms);
        let mut after = String::new();
        loop {
            let parameters = values![after, since_ms, since_ms.saturating_sub(HOUR_MS)];
            let page = self.context.database()?.fetch::<(String, String)>(ABSENT_LEADERS, parameters).await?;
            for (guild, leader) in &page {
                self.replace_if_absent(&parsed(guild)?, &parsed(leader)?, since_ms).await?;
            }
            let Some((last, _)) = page.last() else { return Ok(()) };
            after = last.clone();
        }
    }

    async fn replace_if_absent(&self, id: &GuildId, leader: &UserId, since_ms: u64) -> Result<()> {
        if self.was_seen_since(leader, since_ms).await? {
            return Ok(());
        }
        let candidates = successors(&mut self.context.database()?.connect().await?, id, self.now_ms()).await?;
        for member in &candidates {
            if self.was_seen_since(member, since_ms).await? && self.sanctions.of_user(member).await?.ban.is_none() {
                return self.hand_on(id, leader, member).await;
            }
        }
        Ok(())
    }

    async fn hand_on(&self, id: &GuildId, leader: &UserId, successor: &UserId) -> Result<()> {
        let transaction = self.write_through.begin_for_all(&[]).await?;
        let mut guild = LockedGuild::open(transaction, id, None, self.now_ms()).await?;
        if guild.role_of(leader).await? == Some(GuildRole::Leader) && guild.role_of(successor).await?.is_some() {
            guild.set_role(successor, GuildRole::Leader).await?;
            self.commit(guild, None, Empty {}).await?;
        }
        Ok(())
    }

    async fn was_seen_since(&self, user: &UserId, since_ms: u64) -> Result<bool> {
        let status = self.presence.read(user, None).await?.status();
        // Redis forgets a user who stays away for a month.
        Ok(status.online
            || status.last_seen >= Some(since_ms)
            || recorded_last_seen(self.context.database()?, user).await? >= Some(since_ms))
    }

    async fn prune(&self) -> Result<()> {
        let (database, now_ms) = (self.context.database()?, self.now_ms());
        database.delete_where(&GUILD_REQUESTS, "expires_at < $1", values![now_ms]).await?;
        database.delete_where(&GUILD_SANCTIONS, "ends_at < $1", values![now_ms]).await
    }
}
