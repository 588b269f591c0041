//! Gives each write and each export its entry in the audit trail.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use axum::{
    extract::{FromRequestParts, MatchedPath, RawPathParams, Request},
    http::{Method, request::Parts},
    response::{IntoResponse, Response},
};
use moka::sync::Cache;
use serde_json::{Map, Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use super::{
    answer::REPLAYED,
    caller::Caller,
    extract::read_body,
    route::{ROOT, Special},
};
use crate::{
    features::audit::{Audit, Call, Ending, summarize},
    protocol::{Error, ErrorReason, Result, UserId, parse_body},
};

const MAX_PATH_BYTES: usize = 1024;
/// How long an answer waits for its outcome to be stored. The outcome is still sent to Redis after that.
const OUTCOME_TIMEOUT: Duration = Duration::from_millis(500);
/// How often a node records a heartbeat that does not change.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(3600);
const MAX_HEARTBEATS: u64 = 50_000;

pub struct Auditor {
    audit: Arc<Audit>,
    /// For each game server's path and each room's, the last heartbeat that was recorded and succeeded.
    heartbeats: Cache<String, String>,
}

impl Auditor {
    pub fn new(audit: &Arc<Audit>) -> Self {
        let heartbeats = Cache::builder().max_capacity(MAX_HEARTBEATS).time_to_live(HEARTBEAT_INTERVAL).build();
        Self { audit: audit.clone(), heartbeats }
    }

    pub fn covers(special: Option<Special>, method: &Method) -> bool {
        !method.is_safe() || special == Some(Special::Export)
    }

    /// Has `serve` answer the request, once its entry is stored. `serve` must itself end by `until`.
    pub async fn record<Served: Future<Output = Response>>(
        &self,
        caller: &Caller,
        operation: &str,
        special: Option<Special>,
        request: Request,
        until: Instant,
        serve: impl FnOnce(Request) -> Served,
    ) -> Result<Response> {
        let (mut parts, body) = request.into_parts();
        let body = timeout_at(until, read_body(body)).await.map_err(|_| Error::unavailable())?;
        let fields = body.as_ref().ok().and_then(|body| parse_body(body).ok()).unwrap_or_default();
        let call = describe(caller, operation, &mut parts, fields).await;
        let (path, heartbeat) = (call.path.clone(), heartbeat_of(&call, special));
        if parts.method == Method::DELETE {
            self.heartbeats.invalidate(&path);
        }
        let answer = async move {
            match body {
                Ok(body) => serve(Request::from_parts(parts, body.into())).await,
                Err(refusal) => refusal.into_response(),
            }
        };

        let is_unchanged = heartbeat.is_some() && self.heartbeats.get(&path) == heartbeat;
        let entry = match is_unchanged {
            true => None,
            false => Some(timeout_at(until, self.audit.begin(call.clone())).await.map_err(|_| Error::unavailable())??),
        };
        if heartbeat.is_some() && !is_unchanged {
            self.heartbeats.invalidate(&path);
        }
        let response = answer.await;
        let (status, ending) = (response.status(), ending_of(&response));
        // After a server error Redis may be away, and the deadline may have passed.
        let patience = if status.is_server_error() { Duration::ZERO } else { OUTCOME_TIMEOUT };
        if let Some(entry) = entry {
            timeout(patience, self.audit.finish(entry, ending)).await.ok();
            if let Some(heartbeat) = heartbeat.filter(|_| status.is_success()) {
                self.heartbeats.insert(path, heartbeat);
            }
        } else if !status.is_success() {
            timeout(patience, self.audit.add(call, ending)).await.ok();
        }
        Ok(response)
    }
}

async fn describe(caller: &Caller, operation: &str, parts: &mut Parts, body: Map<String, Value>) -> Call {
    let in_path = user_in_path(parts).await;
    let in_body = || body.get("user").and_then(|user| serde_json::from_value::<UserId>(user.clone()).ok());
    let user = in_path.or_else(in_body).map(|user| user.to_string());
    let query = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let fields = query.map(|(name, value)| (name.into_owned(), Value::from(value))).chain(body).collect();
    let path = parts.uri.path();
    Call {
        key: caller.name.to_string(),
        method: parts.method.to_string(),
        path: format!("{ROOT}{}", &path[..path.floor_char_boundary(MAX_PATH_BYTES)]),
        operation: operation.into(),
        user,
        fields: summarize(fields),
    }
}

/// A route names its user `{user}`, or `{id}` after `users` or `penalties`.
async fn user_in_path(parts: &mut Parts) -> Option<UserId> {
    let route = parts.extensions.get::<MatchedPath>()?.as_str();
    let name = if route.contains("/users/{id}") || route.contains("/penalties/{id}") { "id" } else { "user" };
    let parameters = RawPathParams::from_request_parts(parts, &()).await.ok()?;
    parameters.iter().find(|(parameter, _)| *parameter == name)?.1.parse().ok()
}

/// If the call renews a game server or its room, what must stay the same for the next one to be left out.
fn heartbeat_of(Call { key, fields, .. }: &Call, special: Option<Special>) -> Option<String> {
    // Null fields are not among these, and change nothing.
    let is_heartbeat = match special? {
        Special::Export => false,
        Special::Heartbeat => true,
        Special::HeartbeatIfEmpty => fields.is_empty(),
    };
    is_heartbeat.then(|| {
        let lasting = fields.iter().filter(|(name, _)| !["version", "wait_ms"].contains(&name.as_str()));
        json!([key, lasting.collect::<BTreeMap<_, _>>()]).to_string()
    })
}

fn ending_of(response: &Response) -> Ending {
    let reason = response.extensions().get::<ErrorReason>().and_then(|reason| json!(reason).as_str().map(String::from));
    Ending { status: Some(response.status().as_u16()), reason, replayed: response.headers().contains_key(REPLAYED) }
}
