//! Writes and deletes one save.

use super::{
    service::{Caller, Saves},
    store::{deleted_version, note_deletion},
    types::{IfVersion, NewValue, SaveValue, SaveVersion},
};
use crate::{
    database::{Connection, values},
    features::accounts::{Links, StoredLink, mark_guest_as_owner},
    protocol::{Code, Empty, Error, ErrorReason, Result, SaveKey, UserId, input::Int},
    redis::{IdempotencyKey, Quota},
    write_through::unless_repeat,
};

const CURRENT: &str = "SELECT version, is_public, bytes FROM saves WHERE user_id = $1 AND key = $2";
const USAGE: &str = "SELECT COUNT(*), CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM saves WHERE user_id = $1";
const PUT: &str = "INSERT INTO saves (user_id, key, version, is_public, bytes, updated_at, value) \
    VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (user_id, key) DO UPDATE SET version = excluded.version, \
    is_public = excluded.is_public, bytes = excluded.bytes, updated_at = excluded.updated_at, value = excluded.value";
const DELETE: &str = "DELETE FROM saves WHERE user_id = $1 AND key = $2";

impl Saves {
    pub async fn put(
        &self,
        caller: Caller<'_>,
        user: &UserId,
        key: &SaveKey,
        NewValue { value, if_version, public }: NewValue,
        nonce: Option<IdempotencyKey>,
    ) -> Result<SaveVersion> {
        let began_ms = self.context.redis.now_ms();
        self.context.database()?;
        // HTTP clients resolve these in a path, so the backend could not name the save.
        if matches!(&**key, "." | "..") {
            return Err(Error::invalid_field("key", "key: must not be . or .."));
        }
        if let Err(refusal) = self.count_write(caller).await {
            // The first request succeeded, so its repeat must not read as refused.
            return self.write_through.recall(&nonce).await?.ok_or(refusal);
        }
        let user = &match caller {
            Caller::Backend => Links::new(&self.context).current_id(user).await?,
            Caller::Player(_) => user.clone(),
        };
        if value.json().is_some() {
            mark_guest_as_owner(&self.context.redis, user).await?;
        }

        let mut transaction = unless_repeat!(self.write_through.begin(user, &[], nonce).await?);
        transaction.check_not_erased_since(user, began_ms).await?;
        StoredLink::check_none_of(&mut transaction, user).await?;
        let current = transaction.fetch::<(i64, i64, i64)>(CURRENT, values![user, &**key]).await?.pop();
        let (version, was_public, bytes) = current.unwrap_or_default();
        if if_version.is_some_and(|Int(expected)| expected != version as u64) {
            let changed = Code::Conflict.because(format!("if_version: the save is at version {version}"));
            return Err(changed.reason(ErrorReason::SaveChanged));
        }
        let Some(json) = value.json() else {
            if current.is_some() {
                transaction.execute(DELETE, values![user, &**key]).await?;
                note_deletion(&mut transaction, user, version, began_ms).await?;
            }
            return transaction.commit(SaveVersion { version: 0 }).await;
        };
        self.check_caps(&mut transaction, user, current.is_none(), json.len() as i64 - bytes).await?;
        let version = 1 + if current.is_some() { version } else { deleted_version(&mut transaction, user).await? };
        let is_public = public.unwrap_or(was_public != 0);
        transaction.execute(PUT, values![user, &**key, version, is_public, json.len() as u64, began_ms, json]).await?;
        transaction.commit(SaveVersion { version: version as u64 }).await
    }

    pub async fn delete(
        &self,
        caller: Caller<'_>,
        user: &UserId,
        key: &SaveKey,
        IfVersion { if_version }: IfVersion,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Empty> {
        let nothing = NewValue { value: SaveValue::null(), if_version, public: None };
        self.put(caller, user, key, nothing, nonce).await.map(|_| Empty {})
    }

    async fn count_write(&self, caller: Caller<'_>) -> Result<()> {
        let Caller::Player(player) = caller else { return Ok(()) };
        let quota = Quota {
            name: "save_writes",
            limit: self.context.config.saves.writes_per_minute,
            window_ms: 60_000,
            reason: ErrorReason::TooManySaveRequests,
            exceeded: "you have written too many saves in the last minute",
        };
        self.context.quotas.take(&quota, player).await
    }

    /// Only growth is refused, so that a player who is over a cap that has been lowered can go on playing.
    async fn check_caps(&self, transaction: &mut Connection, user: &UserId, is_new: bool, growth: i64) -> Result<()> {
        if growth <= 0 {
            return Ok(());
        }
        let caps = &self.context.config.saves;
        let (keys, bytes) = transaction.fetch::<(i64, i64)>(USAGE, values![user]).await?.pop().unwrap_or_default();
        // Not `conflict`, which a client answers by reading the save and trying again.
        let full = |cap: String| Err(Code::TooLarge.because(cap).reason(ErrorReason::SavesFull));
        if is_new && keys as u64 >= caps.max_keys {
            full(format!("a player may have at most {} saves (saves.max_keys)", caps.max_keys))
        } else if (bytes + growth) as u64 > caps.max_bytes {
            full(format!("a player's saves may hold at most {} bytes (saves.max_bytes)", caps.max_bytes))
        } else {
            Ok(())
        }
    }
}
