//! Results as HTTP responses.

use axum::{
    Extension, Json,
    body::Body,
    http::{StatusCode, header},
    response::{AppendHeaders, IntoResponse, Response},
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::protocol::{Code, Error, Result};

/// The header of an answer that is repeated.
pub const REPLAYED: &str = "idempotent-replayed";

pub type Answer<T> = Result<Json<T>>;

/// A file to download.
pub struct Csv {
    pub file_name: &'static str,
    pub body: Body,
}

impl IntoResponse for Csv {
    fn into_response(self) -> Response {
        let disposition = format!("attachment; filename=\"{}\"", self.file_name);
        ([(header::CONTENT_TYPE, "text/csv; charset=utf-8"), (header::CONTENT_DISPOSITION, &disposition)], self.body)
            .into_response()
    }
}

/// The body of every response whose status is not 200.
#[derive(Serialize, JsonSchema)]
pub struct Failure {
    error: Error,
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let retry_after = self.retry_after_ms.map(|ms| (header::RETRY_AFTER, ms.div_ceil(1000)));
        let causes = (Extension(self.code), self.reason.map(Extension));
        (status(self.code), causes, AppendHeaders(retry_after), Json(Failure { error: self })).into_response()
    }
}

fn status(code: Code) -> StatusCode {
    match code {
        Code::BadRequest | Code::UnknownOp => StatusCode::BAD_REQUEST,
        Code::Unauthorized => StatusCode::UNAUTHORIZED,
        Code::Forbidden | Code::WrongPassword => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        Code::Conflict | Code::RoomFull | Code::RoomLocked | Code::AlreadyInRoom | Code::TeamFull | Code::NotReady => {
            StatusCode::CONFLICT
        }
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
