//! The database's list of all users, which has those who are offline, and those whom Redis has forgotten.
//!
//! It lags behind Redis by up to a second. Its callers have something to show without it, so it never fails, and never
//! keeps them waiting for long.

use std::{sync::Arc, time::Duration};

use tokio::time::timeout;

use crate::{
    context::Context,
    database::{Database, Row, values},
    protocol::{User, UserId},
};

const DEADLINE: Duration = Duration::from_millis(1500);

// The backend can give any id a friend, which stores the id as the name of a user who has never been seen.
const BY_ID: &str = "SELECT folded_name, user_id, name FROM users \
    WHERE user_id = $1 AND (seen_at IS NOT NULL OR name <> user_id)";
const BY_NAME: &str = "SELECT folded_name, user_id, name FROM users \
    WHERE (folded_name, user_id) > ($1, $2) AND (seen_at IS NOT NULL OR name <> user_id) \
    ORDER BY folded_name, user_id LIMIT $3";

pub struct Directory {
    database: Option<Arc<Database>>,
}

impl Directory {
    pub(super) fn new(context: &Context) -> Self {
        Self { database: context.database.clone() }
    }

    /// None also if there is no database, or it does not answer.
    pub async fn user(&self, id: &UserId) -> Option<User> {
        self.fetch(BY_ID, values![id]).await?.pop().map(|(_, user)| user)
    }

    /// Up to `count` users, each under the entry that Redis's index of names would have: `<folded name>\n<id>`.
    /// The entries start with `prefix`, and follow `after`. None if there is no database, or it does not answer.
    pub async fn entries(&self, prefix: &str, after: Option<&str>, count: usize) -> Option<Vec<(String, User)>> {
        let start = after.unwrap_or(prefix);
        let (name, id) = start.split_once('\n').unwrap_or((start, ""));
        let mut entries = self.fetch(BY_NAME, values![name, id, count as u64]).await?;
        entries.retain(|(entry, _)| entry.starts_with(prefix));
        Some(entries)
    }

    async fn fetch(&self, sql: &'static str, values: Row) -> Option<Vec<(String, User)>> {
        let database = self.database.as_ref().filter(|database| database.is_up())?;
        let rows = timeout(DEADLINE, database.fetch(sql, values)).await.ok()?.ok()?;
        let entry = |(folded, id, name): (String, String, String)| {
            Some((format!("{folded}\n{id}"), User::new(id.parse().ok()?, &name)))
        };
        Some(rows.into_iter().filter_map(entry).collect())
    }
}
