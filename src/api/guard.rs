//! What surrounds every request: the check of the API key, a deadline, a span and the metrics.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::{
    extract::{Request, State},
    http::{HeaderValue, Method, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio::time::{Instant, timeout};
use tracing::Instrument;

use super::route::{Route, RouteKey};
use crate::{
    app::Node,
    config::Secret,
    features::servers::LONGEST_WAIT_MS,
    protocol::{Code, Error, ErrorReason, REQUEST_DEADLINE},
};

/// Under the 30 s that load balancers commonly allow.
const SEARCH_DEADLINE: Duration = Duration::from_secs(20);

pub struct Guard {
    node: Arc<Node>,
    operation_ids: HashMap<RouteKey, &'static str>,
}

impl Guard {
    pub fn new(node: &Arc<Node>, routes: &[Route]) -> Arc<Self> {
        let operation_ids = routes.iter().map(|route| (route.key(), route.id)).collect();
        Arc::new(Self { node: node.clone(), operation_ids })
    }

    pub async fn run(State(guard): State<Arc<Self>>, request: Request, next: Next) -> Response {
        let (node, started) = (&guard.node, Instant::now());
        let op = RouteKey::of(&request).and_then(|key| guard.operation_ids.get(&key).copied()).unwrap_or("api");
        let may_wait = may_wait(&request);
        let mut response = if has_key(&request, &node.context.config.api.key) {
            // At the level of errors, so that every `log.level` keeps it.
            let span = tracing::error_span!("request", op);
            let answer = timeout(deadline(&request), next.run(request)).instrument(span).await;
            answer.unwrap_or_else(|_| Error::unavailable().into_response())
        } else {
            let refusal = Code::Unauthorized.because("Authorization: must be `Bearer` and the API key");
            ([(header::WWW_AUTHENTICATE, "Bearer")], refusal.reason(ErrorReason::InvalidCredentials)).into_response()
        };
        let outcome = response.extensions().get::<Code>().map_or("ok", Into::into);
        node.context.metrics.requests.get_or_create(&[("op", "api"), ("outcome", outcome)]).inc();
        if !may_wait {
            node.context.metrics.request_latency.get_or_create(&[("op", op)]).observe(started.elapsed().as_secs_f64());
        } else if node.is_draining() {
            // The server calls again at once, and on this connection would get one empty answer after another.
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }
}

/// An export and an erasure search every room, which takes longer the more rooms there are.
pub fn deadline(request: &Request) -> Duration {
    match (request.method(), &request.uri().path().split('/').collect::<Vec<_>>()[..]) {
        (&Method::DELETE, ["", "users", _]) | (&Method::GET, ["", "users", _, "export"]) => SEARCH_DEADLINE,
        _ if may_wait(request) => REQUEST_DEADLINE + Duration::from_millis(LONGEST_WAIT_MS),
        _ => REQUEST_DEADLINE,
    }
}

/// Whether it is a game server's call for its match, which takes as long as the server asks.
fn may_wait(request: &Request) -> bool {
    request.method() == Method::PUT && request.uri().path().starts_with("/servers/")
}

/// Compares digests in constant time, so that timing reveals neither a key nor its length.
pub fn has_key(request: &Request, keys: &[Secret]) -> bool {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let Some((_, given)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
        return false;
    };
    let given = Sha256::digest(given.trim());
    keys.iter().fold(false, |found, key| found | bool::from(Sha256::digest(key.expose().trim())[..].ct_eq(&given[..])))
}
