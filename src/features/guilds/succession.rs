//! Who leads a guild after its leader.

use super::rows::parsed;
use crate::{
    database::{Connection, values},
    protocol::{GuildId, Result, UserId},
};

/// Members seen within a week come first, so that a guild does not go to somebody who has stopped playing.
const RECENTLY_MS: u64 = 7 * crate::config::DAY_MS;

const CANDIDATES: &str = "SELECT m.user_id FROM guild_members m LEFT JOIN users ON users.user_id = m.user_id \
    WHERE guild_id = $1 AND role <> 'leader' ORDER BY \
    EXISTS (SELECT 1 FROM sanctions WHERE sanctions.user_id = m.user_id AND kind = 'ban'), \
    COALESCE(seen_at, joined_at) < $2, role <> 'officer', joined_at, m.user_id";

/// The other members, best first: not banned, seen lately, an officer, and longest in the guild.
pub(super) async fn successors(connection: &mut Connection, guild: &GuildId, now_ms: u64) -> Result<Vec<UserId>> {
    let rows = connection.fetch::<(String,)>(CANDIDATES, values![guild, now_ms.saturating_sub(RECENTLY_MS)]).await?;
    rows.iter().map(|(user,)| parsed(user)).collect()
}
