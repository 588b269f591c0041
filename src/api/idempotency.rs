//! `Idempotency-Key`: a write happens once, and each repeat gets the first response.
//!
//! In a Redis Cluster, the record of a key and the data that the write changes are in different slots, so one script
//! cannot change both. The script that writes therefore also records the key beside its own data. If a node crashes
//! before it stores the response, the retry runs that script again, which changes nothing and returns its first result.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{answer::REPLAYED, caller::Caller, extract::read_body, guard::deadline};
use crate::{
    app::Node,
    config::{Api, DAY_MS},
    personal_data::scrub_erased,
    protocol::{Code, Empty, Error, ErrorReason, Result},
    redis::{IdempotencyKey, Redis, Script, digest, script},
};

static BEGIN: Script<Begin, Record> = script!("api/begin");
static FINISH: Script<Finish, Empty> = script!("api/finish");

const HEADER: &str = "Idempotency-Key";
const MAX_KEY_BYTES: usize = 255;
const KEY_TTL_MS: u64 = DAY_MS;

#[derive(Serialize)]
struct Begin<'a> {
    /// A digest of the request, to notice a key that is reused for a different one.
    fingerprint: &'a str,
    attempt: &'a str,
    lease_ms: u64,
    ttl_ms: u64,
}

#[derive(Serialize)]
struct Finish<'a> {
    attempt: &'a str,
    /// None after a server error or for want of a scope, so that a retry runs the write again.
    response: Option<StoredResponse>,
}

#[derive(Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
enum Record {
    /// The key is new, or its last attempt failed without a response.
    Claimed,
    InProgress {
        retry_after_ms: u64,
    },
    Done {
        status: u16,
        body: String,
        began: u64,
    },
    OtherRequest,
}

#[derive(Serialize)]
struct StoredResponse {
    status: u16,
    body: String,
}

/// The header, as the OpenAPI document describes it.
pub fn parameter() -> Value {
    json!({
        "name": HEADER,
        "in": "header",
        "description": "Makes a retry safe. For a day, a repeat with the same key changes nothing and gets the first response.",
        "required": false,
        "schema": {"type": "string", "maxLength": MAX_KEY_BYTES, "pattern": r"^[\t -~]*$"},
    })
}

pub async fn once_per_key(
    State(node): State<Arc<Node>>,
    caller: Caller,
    request: Request,
    next: Next,
) -> Result<Response> {
    let Some(key) = request.headers().get(HEADER).filter(|key| !key.is_empty() && !request.method().is_safe()) else {
        return Ok(next.run(request).await);
    };
    let (key, lease_ms) = (read_key(key, &caller)?, deadline(&request).as_millis() as u64);
    let (mut parts, body) = request.into_parts();
    let body = read_body(body).await?;
    let route = parts.uri.path_and_query().map_or("", |route| route.as_str());
    let fingerprint = digest(&[parts.method.as_str(), route, &canonical(&body)]);
    let (prefix, attempt) = (node.context.redis.prefix(&format!("i:{key}")), hex::encode(rand::random::<[u8; 8]>()));
    let begin = Begin { fingerprint: &fingerprint, attempt: &attempt, lease_ms, ttl_ms: KEY_TTL_MS };
    if let Some(response) =
        BEGIN.run(&node.context.redis, &prefix, &begin).await?.into_response(&node.context.redis).await?
    {
        return Ok(response);
    }

    parts.extensions.insert(IdempotencyKey::new(&[HEADER, &key, &fingerprint], KEY_TTL_MS));
    let (parts, body) = next.run(Request::from_parts(parts, body.into())).await.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
    let stored = || StoredResponse { status: parts.status.as_u16(), body: String::from_utf8_lossy(&body).into() };
    let lacks_scope = parts.extensions.get() == Some(&ErrorReason::MissingScope);
    let response = (!parts.status.is_server_error() && !lacks_scope).then(stored);
    // If this fails, a repeat waits for the lease to end, and then gets the result from the script that wrote.
    FINISH.run(&node.context.redis, &prefix, &Finish { attempt: &attempt, response }).await.ok();
    Ok(Response::from_parts(parts, body.into()))
}

/// Each caller has keys of their own, so that none can read another's answer, or use up a key that another will send.
fn read_key(key: &HeaderValue, caller: &Caller) -> Result<String> {
    let key = key.to_str().ok().filter(|key| key.len() <= MAX_KEY_BYTES);
    let refusal = || Code::BadRequest.because(format!("{HEADER}: at most {MAX_KEY_BYTES} characters of ASCII"));
    let key = key.ok_or_else(|| refusal().reason(ErrorReason::InvalidField))?;
    // The digests of `api.key` are stored data from before keys had names.
    Ok(if Api::is_main_key(&caller.name) { digest(&[key]) } else { digest(&[key, &caller.name]) })
}

/// A retry may be encoded again, with other spacing and its fields in another order.
fn canonical(body: &[u8]) -> String {
    let Ok(mut value) = serde_json::from_slice::<Value>(body) else { return hex::encode(body) };
    value.sort_all_objects();
    value.to_string()
}

impl Record {
    /// None if this request must make the write.
    async fn into_response(self, redis: &Redis) -> Result<Option<Response>> {
        let conflict = |cause| Code::Conflict.because(format!("{HEADER}: {cause}"));
        match self {
            Self::Claimed => Ok(None),
            Self::InProgress { retry_after_ms } => Err(Error {
                retry_after_ms: Some(retry_after_ms),
                ..conflict("its first request is still in progress").reason(ErrorReason::RequestInProgress)
            }),
            Self::OtherRequest => {
                let refusal = conflict("was used for another request").reason(ErrorReason::KeyReused);
                Ok(Some((StatusCode::UNPROCESSABLE_ENTITY, refusal).into_response()))
            }
            Self::Done { status, mut body, began } => {
                if let Ok(mut answer) = serde_json::from_str(&body)
                    && scrub_erased(redis, &mut answer, began).await?
                {
                    body = answer.to_string();
                }
                let headers = [(header::CONTENT_TYPE.as_str(), "application/json"), (REPLAYED, "true")];
                Ok(Some((StatusCode::from_u16(status).map_err(Error::internal)?, headers, body).into_response()))
            }
        }
    }
}
