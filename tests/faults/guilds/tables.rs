//! The guilds, as a studio would query them in SQL.

use serde_json::Value;

use crate::record::{Guild, GuildChange, items, text};
use crate::support::Database;

/// Oldest first.
pub async fn guilds(database: &Database) -> Vec<Guild> {
    let guilds = database.rows("SELECT guild_id, name FROM guilds ORDER BY created_at").await;
    let members = database.rows("SELECT guild_id, user_id, role FROM guild_members").await;
    let log = database.rows("SELECT guild_id, action, by_id, user_id, role FROM guild_log ORDER BY number").await;
    let field = |row: &Value, column: &str| text(&row[column]).to_owned();
    let entry = |row: &Value| {
        let change = GuildChange { action: field(row, "action"), by: field(row, "by_id"), user: field(row, "user_id") };
        (change, field(row, "role"))
    };
    let guild = |guild: &Value| {
        let is_own = |row: &&Value| row["guild_id"] == guild["guild_id"];
        Guild {
            id: field(guild, "guild_id"),
            name: field(guild, "name"),
            roles: items(&members)
                .iter()
                .filter(is_own)
                .map(|row| (field(row, "user_id"), field(row, "role")))
                .collect(),
            log: items(&log).iter().filter(is_own).map(entry).collect(),
        }
    };
    items(&guilds).iter().map(guild).collect()
}
