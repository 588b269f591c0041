//! What surrounds every request: the check of its caller, the audit trail, a deadline, a span and the metrics.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::{
    extract::{Request, State},
    http::{HeaderValue, Method, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use tokio::time::{Instant, timeout_at};
use tracing::Instrument;

use super::{
    audit::Auditor,
    caller::Caller,
    credentials::Credentials,
    route::{Route, RouteKey, Special},
};
use crate::{
    app::Node,
    config::Scope,
    features::servers::LONGEST_WAIT_MS,
    protocol::{Code, Error, REQUEST_DEADLINE},
};

/// Under the 30 s that load balancers commonly allow.
const SEARCH_DEADLINE: Duration = Duration::from_secs(20);

pub struct Guard {
    node: Arc<Node>,
    credentials: Credentials,
    auditor: Auditor,
    routes: HashMap<RouteKey, Guarded>,
}

/// What the guard knows of a route.
#[derive(Clone, Copy)]
struct Guarded {
    id: &'static str,
    scope: Option<Scope>,
    special: Option<Special>,
}

impl Guard {
    pub fn new(node: &Arc<Node>, routes: &[Route]) -> Arc<Self> {
        let guarded = |route: &Route| Guarded { id: route.id, scope: route.scope, special: route.special };
        let routes = routes.iter().map(|route| (route.key(), guarded(route))).collect();
        let credentials = Credentials::new(&node.context.config.api, node.operators.clone());
        Arc::new(Self { node: node.clone(), credentials, auditor: Auditor::new(&node.features.audit), routes })
    }

    pub async fn run(State(guard): State<Arc<Self>>, request: Request, next: Next) -> Response {
        let (node, started) = (&guard.node, Instant::now());
        let route = RouteKey::of(&request).and_then(|key| guard.routes.get(&key).copied());
        let (op, may_wait) = (route.map_or("api", |route| route.id), may_wait(&request));
        let identified = guard.credentials.identify(request.headers()).await;
        let mut response = match identified {
            Ok(caller) => {
                // At the level of errors, so that every `log.level` keeps it.
                let span = tracing::error_span!("request", op, key = &*caller.name);
                let until = started + deadline(&request);
                guard.serve(caller, route, request, next, until).instrument(span).await
            }
            Err(refusal) if refusal.code == Code::Unauthorized => {
                ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
            }
            Err(failure) => failure.into_response(),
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

    /// Without a `route`, the router answers 404 or 405.
    async fn serve(
        &self,
        caller: Caller,
        route: Option<Guarded>,
        request: Request,
        next: Next,
        until: Instant,
    ) -> Response {
        let allowed = route.and_then(|route| route.scope).map_or(Ok(()), |scope| caller.require(scope));
        let for_handler = caller.clone();
        let answer = move |mut request: Request| async move {
            if let Err(refusal) = allowed {
                return refusal.into_response();
            }
            request.extensions_mut().insert(for_handler);
            let served = async {
                self.node.context.game.loaded().await;
                next.run(request).await
            };
            timeout_at(until, served).await.unwrap_or_else(|_| Error::unavailable().into_response())
        };
        match route.filter(|route| Auditor::covers(route.special, request.method())) {
            Some(Guarded { id, special, .. }) => {
                self.auditor.record(&caller, id, special, request, until, answer).await.into_response()
            }
            None => answer(request).await,
        }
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
