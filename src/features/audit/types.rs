//! An entry as it is stored and as the API gives it, and what a search may ask for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::protocol::{UserId, input::blank_is_none};

/// Ids have room for this many entries of one node in each millisecond.
pub(super) const IDS_PER_MS: u64 = 1024;
/// Sorts above every id.
pub(super) const END_OF_IDS: &str = "g";

/// Sorts below the ids of this time and later, and above all earlier ones.
pub(super) fn first_id_at(ms: u64) -> String {
    format!("{:016x}", ms.saturating_mul(IDS_PER_MS))
}

/// Who asked for what.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    /// `api.key`, the name of a key under `api.keys`, or `operator:` and an operator's name.
    pub key: String,
    pub method: String,
    /// With `/api/v1`, and without the query.
    pub path: String,
    /// The route's `operationId`.
    pub operation: String,
    /// The user whom the path names, or else the body's `user`.
    pub user: Option<String>,
    /// The numbers, flags and ids in the query and the body. Other values read `…`.
    pub fields: Map<String, Value>,
}

/// How a request was answered.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Ending {
    /// The HTTP status. Null if the request is in progress, its caller hung up, or its node died.
    pub status: Option<u16>,
    /// The `reason` of a refusal.
    pub reason: Option<String>,
    /// Whether it got the stored answer of an earlier request with its `Idempotency-Key`, and so changed nothing.
    pub replayed: bool,
}

// Its JSON is part of the stored format, and must start with the id.
/// A call, with its time and its answer.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Record {
    pub(super) id: String,
    /// When the request arrived.
    pub(super) ts: u64,
    #[serde(flatten)]
    pub(super) call: Call,
    #[serde(flatten)]
    pub(super) ending: Ending,
}

/// What came of a request. One whose outcome is `unknown` may or may not have taken effect.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuditOutcome {
    Ok,
    Refused,
    Unknown,
}

impl Record {
    pub(super) fn outcome(&self) -> AuditOutcome {
        match self.ending.status {
            Some(200..400) => AuditOutcome::Ok,
            Some(400..500) => AuditOutcome::Refused,
            _ => AuditOutcome::Unknown,
        }
    }
}

/// A write or an export that a caller of the API asked for.
#[derive(Serialize, JsonSchema)]
pub struct AuditEntry {
    #[serde(flatten)]
    pub(super) record: Record,
    pub(super) outcome: AuditOutcome,
}

/// A page of the audit trail, newest first.
#[derive(Serialize, JsonSchema)]
pub struct AuditPage {
    pub(super) entries: Vec<AuditEntry>,
    /// The `cursor` for the next page. Null at the end. A page of a search can be short or empty although more follow.
    pub(super) next: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct AuditFilter {
    /// Only the entries with this `key`.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) key: Option<String>,
    /// Only the entries with this `user`.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) user: Option<UserId>,
    /// Only the entries with this HTTP method, in any letter case.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) method: Option<String>,
    /// Only the entries with this `operation`.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) operation: Option<String>,
    /// Only the entries with this `outcome`.
    pub(super) outcome: Option<AuditOutcome>,
    /// Only the entries whose `key`, `path`, `operation`, `user`, `reason` or `fields` contain this, in any case.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) text: Option<String>,
}
