//! Searches a bounded list of JSON records, such as the open reports, for those that may name a user.

use serde_json::Value;

use super::{
    scripts::{FIND_RECORDS, FindRecords, REPLACE_RECORD, ReplaceRecord},
    scrub::needle,
};
use crate::{
    protocol::{Result, UserId},
    redis::{KeyPrefix, Redis, decode},
};

pub struct Search<'a> {
    redis: &'a Redis,
    list: &'a KeyPrefix,
    user: &'a UserId,
    after: Option<String>,
    table: Option<&'a str>,
}

impl<'a> Search<'a> {
    pub fn new(redis: &'a Redis, list: &'a KeyPrefix, user: &'a UserId) -> Self {
        Self { redis, list, user, after: Some("0".into()), table: None }
    }

    /// For a list whose records the database has, in this table and under their ids.
    pub fn recorded_in(self, table: &'a str) -> Self {
        Self { table: Some(table), ..self }
    }

    /// The ids and JSON of some more records. None at the end.
    pub async fn next(&mut self) -> Result<Option<Vec<(String, String)>>> {
        let Some(after) = self.after.take() else { return Ok(None) };
        let request = FindRecords { needle: &needle(self.user), after_score: &after };
        let found = FIND_RECORDS.run(self.redis, self.list, &request).await?;
        self.after = found.next_score;
        Ok(Some(found.records))
    }

    /// Stores each record that `change` changes.
    pub async fn rewrite(mut self, change: impl Fn(&mut Value) -> Result<()>) -> Result<()> {
        while let Some(found) = self.next().await? {
            for (id, stored) in found {
                // Another user's erasure may rewrite the same record meanwhile.
                let mut current = Some(stored);
                while let Some(stored) = current.take() {
                    let old: Value = decode(stored.as_bytes())?;
                    let mut new = old.clone();
                    change(&mut new)?;
                    if new != old {
                        let request = ReplaceRecord { id: &id, old: &stored, new: &new.to_string(), table: self.table };
                        current = REPLACE_RECORD.run(self.redis, self.list, &request).await?;
                    }
                }
            }
        }
        Ok(())
    }
}
