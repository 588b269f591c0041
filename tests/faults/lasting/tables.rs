//! The same items, as a studio would query them in SQL.

use std::collections::HashMap;

use serde_json::Value;

use super::owner::SAVE_MARKER;
use crate::record::{BANNED, Item, Kind, REVOKED, items, text};
use crate::support::Database;

const BANNED_USERS: &str = "SELECT user_id FROM sanctions WHERE kind = 'ban'";

/// An item that is missing has the value 0.
pub async fn stored_values(database: &Database) -> HashMap<Item, u64> {
    let queries = [
        (Kind::Card, "user_id, value FROM cards WHERE field = 'coins'".to_owned()),
        (Kind::Score, format!("user_id, score AS value FROM scores WHERE user_id NOT IN ({BANNED_USERS})")),
        (Kind::Friendship, "user_id, 1 AS value FROM relations WHERE kind = 'friend'".into()),
        (Kind::Block, "user_id, 1 AS value FROM relations WHERE kind = 'block'".into()),
        (Kind::Login, format!("user_id, {BANNED} AS value FROM sanctions WHERE kind = 'ban'")),
        (Kind::Login, format!("user_id, {REVOKED} AS value FROM revocations")),
        (Kind::Session, "user_id, 1 AS value FROM users WHERE session IS NOT NULL".into()),
        (Kind::Save, "user_id, value FROM saves".into()),
    ];
    let mut values = HashMap::new();
    for (kind, query) in queries {
        for row in items(&database.rows(&format!("SELECT {query}")).await) {
            let in_save = || serde_json::from_str::<Value>(text(&row["value"])).ok()?[SAVE_MARKER].as_u64();
            let value = row["value"].as_u64().or_else(in_save).unwrap_or_else(|| panic!("no number in {row}"));
            values.insert(Item { user: text(&row["user_id"]).into(), kind }, value);
        }
    }
    values
}
