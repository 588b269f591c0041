//! A banned user's entries are hidden: they keep their scores, and are in no ranking until the ban ends.

use serde::Serialize;

use super::{
    board::Services,
    register::Register,
    scripts::{UserScript, register_prefix},
};
use crate::{
    features::sanctions::BanReading,
    protocol::{Result, UserId},
    redis::{PositionalScript, script},
};

static FOLLOW_BAN: UserScript<FollowBan> = script!("boards/follow_ban");
static BANS_APPLIED: PositionalScript<bool, bool> = script!("boards/bans_applied");

#[derive(Clone, Serialize)]
struct FollowBan<'a> {
    user: &'a UserId,
    ban: BanReading,
}

pub async fn follow(services: &Services, register: &Register, user: &UserId) -> Result<()> {
    let ban = services.sanctions.read_ban(user).await?;
    register.visit_entries(&FOLLOW_BAN, FollowBan { user, ban }).await.map(drop)
}

/// Older versions left banned users on the boards. This gives each ban its job, once for each Redis.
pub async fn apply_earlier(Services { redis, sanctions, .. }: &Services) -> Result<()> {
    let prefix = register_prefix(redis);
    if !BANS_APPLIED.run(redis, &prefix, &false).await? {
        sanctions.announce_bans().await?;
        BANS_APPLIED.run(redis, &prefix, &true).await?;
    }
    Ok(())
}
