//! The arguments of handlers. They read JSON as the socket protocol does, and fail with the API's own errors.

use std::{collections::BTreeMap, convert::Infallible, marker::PhantomData};

use axum::{
    body::Bytes,
    extract::{self, FromRequest, FromRequestParts, Request},
    http::request::Parts,
};
use schemars::JsonSchema;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};
use serde_json::json;

use super::operation::{Input, Operation};
use crate::{
    protocol::{
        Code, Error, ErrorReason, MAX_REQUEST_BYTES, Paging, Result, UserId,
        input::{Int, MAX_SAFE_INTEGER, blank_is_none},
        parse_body,
    },
    redis::IdempotencyKey,
};

fn malformed(message: String) -> Error {
    Code::BadRequest.because(message).reason(ErrorReason::InvalidField)
}

pub struct Path<T>(pub T);

impl<S: Sync + Send, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = extract::Path::<BTreeMap<String, String>>::from_request_parts(parts, state).await;
        let path = path.map_err(|refusal| malformed(refusal.body_text()))?;
        // Through JSON, so that an error names the parameter.
        parse_body(json!(path.0).to_string().as_bytes()).map(Self)
    }
}

impl<T: JsonSchema> Input for Path<T> {
    fn describe(operation: &mut Operation) {
        operation.add_parameters::<T>("path");
    }
}

/// The parameters of a route below `/users/{id}`.
#[derive(serde::Deserialize, JsonSchema)]
pub struct OfUser {
    /// The user's id.
    pub id: UserId,
}

pub struct Query<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|refusal| malformed(refusal.body_text()))
    }
}

impl<T: JsonSchema> Input for Query<T> {
    fn describe(operation: &mut Operation) {
        operation.add_parameters::<T>("query");
    }
}

/// Reads an integer from a query, where every value is text.
pub fn integer<'de, D: Deserializer<'de>, const MIN: u64, const MAX: u64>(
    text: D,
) -> Result<Option<Int<MIN, MAX>>, D::Error> {
    let read = |text: String| serde_json::from_str(&text).map(|safe: Int<MIN, MAX_SAFE_INTEGER>| Int(safe.0));
    let refusal = |_| de::Error::custom(format!("must be an integer from {MIN} to {MAX_SAFE_INTEGER}"));
    Option::deserialize(text)?.map(read).transpose().map_err(refusal)
}

#[derive(serde::Deserialize, JsonSchema)]
pub struct Page {
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "blank_is_none")]
    cursor: Option<String>,
    /// The most items to return: 50 by default. More than 200 counts as 200.
    #[serde(default, deserialize_with = "integer")]
    limit: Option<Int<1>>,
}

impl From<Query<Page>> for Paging {
    fn from(Query(Page { cursor, limit }): Query<Page>) -> Self {
        Self { cursor, limit }
    }
}

/// The request's `Idempotency-Key`, for the script that writes to record.
pub struct Key(pub Option<IdempotencyKey>);

impl Input for Key {}

impl<S: Sync> FromRequestParts<S> for Key {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self(parts.extensions.remove()))
    }
}

/// A body with the schema of `T`. It is read as JSON whatever the `Content-Type` says, because game engines and curl
/// seldom set that.
pub struct Body<T>(Bytes, PhantomData<fn() -> T>);

impl<T> Body<T> {
    pub fn fields(&self) -> Result<T>
    where
        T: DeserializeOwned,
    {
        parse_body(&self.0)
    }

    /// Reads one of the structs that `T` flattens. Through `#[serde(flatten)]`, an error would not name its field.
    pub fn part<Part: DeserializeOwned>(&self) -> Result<Part> {
        parse_body(&self.0)
    }
}

impl<S: Sync, T> FromRequest<S> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        Ok(Self(read_body(request.into_body()).await?, PhantomData))
    }
}

impl<T: JsonSchema> Input for Body<T> {
    fn describe(operation: &mut Operation) {
        operation.set_body::<T>();
    }
}

pub async fn read_body(body: axum::body::Body) -> Result<Bytes> {
    let too_large = |_| {
        let message = format!("the body must arrive whole, in at most {MAX_REQUEST_BYTES} bytes");
        Code::TooLarge.because(message).reason(ErrorReason::TooLong)
    };
    axum::body::to_bytes(body, MAX_REQUEST_BYTES).await.map_err(too_large)
}
