//! Puts guilds right after a restore, which leaves out erased users and can bring in a name that is taken.

use super::{locked::LockedGuild, names::claim_name, rows::parsed};
use crate::{
    clock,
    database::{Connection, values},
    protocol::{GuildId, Result, text::cut},
};

const LEADERLESS: &str = "SELECT guild_id FROM guilds g \
    WHERE NOT EXISTS (SELECT 1 FROM guild_members m WHERE m.guild_id = g.guild_id AND role = 'leader')";
const YOUNGER_NAMESAKES: &str = "SELECT guild_id, name FROM guilds g WHERE EXISTS (SELECT 1 FROM guilds o \
    WHERE (o.lower_key IN (g.lower_key, g.written_key) OR o.written_key IN (g.lower_key, g.written_key)) \
    AND (o.created_at, o.guild_id) < (g.created_at, g.guild_id))";

/// With a space and these, a name is still within its limit.
const KEPT_CHARACTERS: usize = 25;
const ID_CHARACTERS: usize = 6;

/// Of two guilds with one name, the younger gets the end of its id after it.
pub async fn repair_guilds(transaction: &mut Connection) -> Result<()> {
    for (id,) in transaction.fetch::<(String,)>(LEADERLESS, values![]).await? {
        let mut guild = LockedGuild::open(&mut *transaction, &parsed(&id)?, None, clock::unix_ms()).await?;
        guild.replace_missing_leader().await?;
        guild.finish().await?;
    }
    for (id, name) in transaction.fetch::<(String, String)>(YOUNGER_NAMESAKES, values![]).await? {
        let id: GuildId = parsed(&id)?;
        claim_name(transaction, &id, &format!("{} {}", cut(&name, KEPT_CHARACTERS), &id[id.len() - ID_CHARACTERS..]))
            .await?;
    }
    Ok(())
}
