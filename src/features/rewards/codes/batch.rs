//! A row of `code_batches`.

use schemars::JsonSchema;
use serde::Serialize;
use sqlx::AssertSqlSafe;

use super::format::Generator;
use crate::{
    config::Amounts,
    database::{Connection, Row, values},
    features::rewards::tables::{CODE_BATCHES, from_json},
    protocol::{Code, Error, ErrorReason, Result},
};

/// A batch of codes for one use each, or one shared code.
#[derive(Serialize, JsonSchema)]
pub struct CodeBatch {
    pub(super) id: String,
    /// The shared code. Null if the batch has codes for one use each.
    pub(super) code: Option<String>,
    /// How many codes there are for one use each, or the cap of the shared code. Null if that has none.
    pub(super) max_uses: Option<u64>,
    /// How often players have redeemed it.
    pub(super) uses: u64,
    pub(super) reward: Amounts,
    note: Option<String>,
    /// When it was made, in Unix milliseconds.
    ts: u64,
    expires: Option<u64>,
    /// When it was withdrawn, if it has been.
    withdrawn: Option<u64>,
    /// None for a shared code.
    #[serde(skip)]
    pub(super) generator: Option<Generator>,
}

/// The columns of the table.
type BatchRow = (String, String, Text, Text, Integer, i64, String, Text, i64, Integer, Integer);
type Text = Option<String>;
type Integer = Option<i64>;

/// A normalized shared code has no hyphen, so none reads as a tag.
pub(super) fn lookup_of_tag(tag: &str) -> String {
    format!("-{tag}")
}

impl CodeBatch {
    pub(super) async fn select(connection: &mut Connection, condition: &'static str, values: Row) -> Result<Vec<Self>> {
        let names = CODE_BATCHES.names(CODE_BATCHES.columns.len());
        let rows =
            connection.fetch(AssertSqlSafe(format!("SELECT {names} FROM code_batches WHERE {condition}")), values);
        rows.await?.into_iter().map(Self::read).collect()
    }

    pub(super) async fn find(connection: &mut Connection, id: &str) -> Result<Self> {
        let unknown = || Code::NotFound.because("id: there is no such batch of codes").reason(ErrorReason::NoSuchCode);
        Self::select(connection, "batch_id = $1", values![id]).await?.pop().ok_or_else(unknown)
    }

    fn read(row: BatchRow) -> Result<Self> {
        let (id, lookup, code, secret, max_uses, uses, reward, note, ts, expires, withdrawn) = row;
        let [max_uses, expires, withdrawn] =
            [max_uses, expires, withdrawn].map(|cell| cell.map(|number| number as u64));
        let generator = secret.map(|secret| Generator::new(lookup.trim_start_matches('-'), &secret));
        let reward = from_json(&reward)?;
        Ok(Self { id, code, max_uses, uses: uses as u64, reward, note, ts: ts as u64, expires, withdrawn, generator })
    }

    pub(super) fn is_in_force(&self, now_ms: u64) -> bool {
        self.withdrawn.is_none() && self.expires.is_none_or(|expires| expires > now_ms)
    }

    /// How many different codes it has.
    pub(super) fn size(&self) -> u64 {
        self.max_uses.filter(|_| self.generator.is_some()).unwrap_or(1)
    }

    /// The code that the claim with this number has used, or would.
    pub(super) fn code(&self, number: u64) -> String {
        self.generator.as_ref().map_or_else(|| self.code.clone().unwrap_or_default(), |codes| codes.code(number))
    }
}

pub(super) fn expired() -> Error {
    Code::NotFound.because("code: has expired or been withdrawn").reason(ErrorReason::CodeExpired)
}
