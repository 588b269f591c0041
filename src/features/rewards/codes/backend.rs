//! The backend makes, lists and withdraws codes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    batch::{CodeBatch, lookup_of_tag},
    format::{MAX_CODES, normalize, random_tag},
};
use crate::{
    database::{Connection, sortable_id, values},
    features::{
        items::{GivenAmounts, ItemTransaction},
        rewards::{
            service::{Rewards, check_expiry},
            tables::{AFTER_EVERY_ID, CODE_BATCHES, to_json},
        },
    },
    protocol::{
        Code, Empty, Error, ErrorReason, Paging, Result, User,
        input::{Int, MAX_SAFE_INTEGER, Reason, SharedCode, blank_is_none},
    },
    redis::IdempotencyKey,
    write_through::{Begun, unless_repeat},
};

const CODES_PER_PAGE: u64 = 10_000;

const CLAIMS: &str = "SELECT number, user_id, claimed_at FROM code_claims WHERE batch_id = $1 AND number > $2 \
    ORDER BY number LIMIT $3";
const WITHDRAW: &str = "UPDATE code_batches SET withdrawn_at = $2 WHERE batch_id = $1 AND withdrawn_at IS NULL";

/// Codes to make. Give `count` or `code`.
#[derive(Deserialize, JsonSchema)]
pub struct NewCodes {
    /// Amounts by item: 1 to 100 items.
    reward: GivenAmounts,
    /// Makes this many codes, for one use each.
    count: Option<Int<1, MAX_CODES>>,
    /// Makes this shared code, which each player can use once. Letter case, spaces and hyphens do not count.
    #[serde(default, deserialize_with = "blank_is_none")]
    code: Option<SharedCode>,
    /// How many players can use the shared code. By default, all.
    max_uses: Option<Int<1, MAX_SAFE_INTEGER>>,
    /// When the codes stop working, in Unix milliseconds. By default, never.
    expires: Option<Int<0, MAX_SAFE_INTEGER>>,
    /// What the codes are for. Players do not see it.
    #[serde(default, deserialize_with = "blank_is_none")]
    note: Option<Reason>,
}

/// Up to 10,000 codes of a batch.
#[derive(Serialize, JsonSchema)]
pub struct CodePage {
    /// The batch's id.
    batch: String,
    codes: Vec<String>,
    /// The `cursor` with which `GET /codes/{id}/codes` gives more. Null at the end.
    next: Option<String>,
}

/// A page of the batches of codes.
#[derive(Serialize, JsonSchema)]
pub struct BatchPage {
    /// Newest first.
    batches: Vec<CodeBatch>,
    /// Null at the end.
    next: Option<String>,
}

/// One use of a code.
#[derive(Serialize, JsonSchema)]
pub struct CodeClaim {
    /// Which code of the batch it was, or which use of the shared code, from 1.
    pub(super) number: u64,
    code: String,
    /// Null if they have been erased.
    pub(super) user: Option<String>,
    /// When they redeemed it, in Unix milliseconds.
    pub(super) ts: u64,
}

/// A page of the uses of a batch.
#[derive(Serialize, JsonSchema)]
pub struct CodeClaimPage {
    /// In order of `number`.
    claims: Vec<CodeClaim>,
    /// Null at the end.
    next: Option<String>,
}

impl Rewards {
    pub async fn make_codes(&self, new: NewCodes, key: Option<IdempotencyKey>) -> Result<CodePage> {
        // Only the id is stored for a repeat, since the codes follow from it.
        let id: String = match self.items.begin(&User::server().id, &[], key).await? {
            Begun::First(transaction) => self.store_batch(transaction, new).await?,
            Begun::Repeat(id) => id,
        };
        self.codes(&id, Paging::default()).await
    }

    /// The transaction holds the lock of the backend's id, so no two shared codes that read alike are made at once.
    async fn store_batch(&self, mut transaction: ItemTransaction<'_>, new: NewCodes) -> Result<String> {
        let NewCodes { reward: GivenAmounts(reward), count, code, max_uses, expires, note } = new;
        let (now_ms, expires) = (transaction.now_ms, expires.map(|Int(time)| time));
        if reward.is_empty() {
            return Err(Error::invalid_field("reward", "reward: must have an item"));
        }
        self.items.check_amounts("reward", &reward)?;
        check_expiry(expires, now_ms)?;
        let (lookup, secret, max_uses) = match (count, &code, max_uses) {
            (Some(Int(count)), None, None) => {
                (lookup_of_tag(&random_tag()), Some(hex::encode(rand::random::<[u8; 32]>())), Some(count))
            }
            (None, Some(code), _) => {
                (free_lookup(&mut transaction, code, now_ms).await?, None, max_uses.map(|Int(uses)| uses))
            }
            (Some(_), None, Some(_)) => return Err(Error::invalid_field("max_uses", "max_uses: goes with code")),
            _ => return Err(Error::invalid_field("count", "count: give either this or code")),
        };
        let (id, never) = (sortable_id(now_ms), None::<u64>);
        let mut row = values![&id, lookup, code.as_deref(), secret, max_uses, 0_u64, to_json(&reward)];
        row.extend(values![note.as_deref(), now_ms, expires, never]);
        transaction.upsert(&CODE_BATCHES, &[row]).await?;
        transaction.commit(id).await
    }

    pub async fn code_batches(&self, paging: Paging) -> Result<BatchPage> {
        let range = values![paging.cursor.as_deref().unwrap_or(AFTER_EVERY_ID), paging.size() as u64 + 1];
        let mut connection = self.items.database()?.connect().await?;
        let batches =
            CodeBatch::select(&mut connection, "batch_id < $1 ORDER BY batch_id DESC LIMIT $2", range).await?;
        let (batches, next) = paging.cut(batches, |batch| batch.id.clone());
        Ok(BatchPage { batches, next })
    }

    pub async fn code_batch(&self, id: &str) -> Result<CodeBatch> {
        CodeBatch::find(&mut self.items.database()?.connect().await?, id).await
    }

    pub async fn codes(&self, id: &str, paging: Paging) -> Result<CodePage> {
        let batch = self.code_batch(id).await?;
        let after = paging.number()?.unwrap_or(0).min(batch.size());
        let last = batch.size().min(after + CODES_PER_PAGE);
        let codes = (after + 1..=last).map(|number| batch.code(number)).collect();
        Ok(CodePage { codes, next: (last < batch.size()).then(|| last.to_string()), batch: batch.id })
    }

    pub async fn code_claims(&self, id: &str, paging: Paging) -> Result<CodeClaimPage> {
        let mut connection = self.items.database()?.connect().await?;
        let (batch, after) = (CodeBatch::find(&mut connection, id).await?, paging.number()?.unwrap_or(0));
        let claims = read_claims(&mut connection, &batch, after, paging.size() as u64 + 1).await?;
        let (claims, next) = paging.cut(claims, |claim| claim.number.to_string());
        Ok(CodeClaimPage { claims, next })
    }

    /// The batch stays, with its list of claims.
    pub async fn withdraw_codes(&self, id: &str, key: Option<IdempotencyKey>) -> Result<Empty> {
        let mut transaction = unless_repeat!(self.items.begin(&User::server().id, &[], key).await?);
        let now_ms = transaction.now_ms;
        CodeBatch::find(&mut transaction, id).await?;
        transaction.execute(WITHDRAW, values![id, now_ms]).await?;
        transaction.commit(Empty {}).await
    }
}

async fn free_lookup(transaction: &mut Connection, code: &str, now_ms: u64) -> Result<String> {
    let lookup = normalize(code);
    if lookup.is_empty() {
        return Err(Error::invalid_field("code", "code: must have more than spaces and hyphens"));
    }
    let alike = CodeBatch::select(transaction, "lookup = $1", values![&lookup]).await?;
    match alike.iter().find(|batch| batch.is_in_force(now_ms)) {
        Some(CodeBatch { id, .. }) => {
            let cause = format!("code: the batch {id} has this code; withdraw that first");
            Err(Code::Conflict.because(cause).reason(ErrorReason::CodeTaken).field("code"))
        }
        None => Ok(lookup),
    }
}

pub(super) async fn read_claims(
    connection: &mut Connection,
    batch: &CodeBatch,
    after: u64,
    most: u64,
) -> Result<Vec<CodeClaim>> {
    let rows = connection.fetch::<(i64, Option<String>, i64)>(CLAIMS, values![&batch.id, after, most]).await?;
    let claim =
        |(number, user, ts)| CodeClaim { number: number as u64, code: batch.code(number as u64), user, ts: ts as u64 };
    Ok(rows.into_iter().map(claim).collect())
}
