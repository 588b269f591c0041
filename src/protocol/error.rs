use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::IntoStaticStr, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    BadRequest,
    UnknownOp,
    Unauthorized,
    Forbidden,
    NotFound,
    TooLarge,
    RateLimited,
    RoomFull,
    RoomLocked,
    WrongPassword,
    AlreadyInRoom,
    TeamFull,
    NotReady,
    Conflict,
    /// Redis is away, so the outcome is unknown.
    Unavailable,
    Internal,
}

/// A refusal, as the caller reads it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, thiserror::Error, JsonSchema)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u64>,
}

impl Code {
    pub fn because(self, message: impl Into<Cow<'static, str>>) -> Error {
        Error { code: self, message: message.into(), retry_after_ms: None }
    }
}

impl Error {
    pub fn rate_limited(message: &'static str, retry_after_ms: u64) -> Self {
        Self { retry_after_ms: Some(retry_after_ms.max(1)), ..Code::RateLimited.because(message) }
    }

    pub fn unavailable() -> Self {
        Code::Unavailable.because("Redis did not answer, so the outcome is unknown; retry with the same nonce")
    }

    /// Whether the request may have taken effect all the same.
    pub fn is_uncertain(&self) -> bool {
        matches!(self.code, Code::Unavailable | Code::Internal)
    }

    /// Logs the cause, which the caller does not get to see.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(cause = ?cause.to_string(), "internal error");
        Code::Internal.because("the server failed; its log has the cause")
    }
}
