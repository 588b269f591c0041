//! Reads and lists saves. A save that the caller may not read looks like one that does not exist.

use super::{
    service::{Caller, Saves},
    types::{Save, SavePage, SaveSummary, SaveValue},
};
use crate::{
    database::values,
    protocol::{ErrorReason, Paging, Result, SaveKey, UserId},
    redis::Quota,
};

const GET: &str = "SELECT value, version FROM saves WHERE user_id = $1 AND key = $2 AND is_public >= $3";
const LIST: &str = "SELECT key, version, is_public, bytes, updated_at FROM saves \
    WHERE user_id = $1 AND key > $2 AND is_public >= $3 ORDER BY key LIMIT $4";

#[derive(PartialEq)]
enum Access {
    All,
    Public,
    Nothing,
}

impl Saves {
    pub async fn get(&self, caller: Caller<'_>, owner: &UserId, key: &SaveKey) -> Result<Save> {
        let database = self.context.database()?;
        let found = match self.access(caller, owner).await? {
            Access::Nothing => None,
            access => {
                database.fetch::<(String, i64)>(GET, values![owner, &**key, access == Access::Public]).await?.pop()
            }
        };
        let Some((json, version)) = found else { return Ok(Save { value: SaveValue::null(), version: 0 }) };
        Ok(Save { value: SaveValue::stored(json)?, version: version as u64 })
    }

    pub async fn list(&self, caller: Caller<'_>, owner: &UserId, paging: Paging) -> Result<SavePage> {
        let database = self.context.database()?;
        let after = paging.parsed::<SaveKey>()?;
        let (after, count) = (after.as_deref().unwrap_or_default(), paging.size() as u64 + 1);
        let rows = match self.access(caller, owner).await? {
            Access::Nothing => Vec::new(),
            access => database.fetch(LIST, values![owner, after, access == Access::Public, count]).await?,
        };
        let (saves, next) = paging.cut(rows.into_iter().map(summary).collect(), |save| save.key.clone());
        Ok(SavePage { saves, next })
    }

    /// Also counts the read against the caller's limit.
    async fn access(&self, caller: Caller<'_>, owner: &UserId) -> Result<Access> {
        let Caller::Player(player) = caller else { return Ok(Access::All) };
        let quota = Quota {
            name: "save_reads",
            limit: self.context.config.saves.reads_per_minute,
            window_ms: 60_000,
            reason: ErrorReason::TooManySaveRequests,
            exceeded: "you have read too many saves in the last minute",
        };
        self.context.quotas.take(&quota, player).await?;
        if player == owner {
            return Ok(Access::All);
        }
        let pairs = [[owner, player], [player, owner]];
        let (is_blocked, sanctions) = tokio::try_join!(self.blocks.any(&pairs, None), self.sanctions.of_user(owner))?;
        Ok(if is_blocked || sanctions.ban.is_some() { Access::Nothing } else { Access::Public })
    }
}

pub(super) fn summary((key, version, is_public, bytes, updated): (String, i64, i64, i64, i64)) -> SaveSummary {
    SaveSummary { key, version: version as u64, public: is_public != 0, bytes: bytes as u64, updated: updated as u64 }
}
