//! The HTTP routes outside the API: probes, metrics, the demo, and the operator's page.

use std::sync::Arc;

use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};

use crate::{api::Credentials, app::Node};

/// Those by which a balancer names its client. A service mesh adds `X-Forwarded-Proto` to a scrape from inside too.
const FORWARDING_HEADERS: [&str; 7] =
    ["x-forwarded-for", "forwarded", "x-real-ip", "x-forwarded-host", "via", "cf-connecting-ip", "true-client-ip"];

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'; frame-ancestors 'none'";

#[derive(rust_embed::Embed)]
#[folder = "web-demo/public"]
struct Pages;

/// Whom a port serves. With `http.admin_listen`, players and staff have one each.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Everybody,
    Players,
    Staff,
}

pub fn routes(node: &Arc<Node>, audience: Audience) -> Router {
    let mut routes = Router::new().route("/healthz", get(async || "ok\n")).route("/readyz", get(readiness));
    if audience != Audience::Players {
        let keys = Arc::new(Credentials::new(&node.context.config.api, None));
        routes = routes.route("/metrics", get(move |node, request| metrics(node, request, audience, keys)));
    }
    routes.fallback(move |node, uri| page(node, uri, audience)).with_state(node.clone())
}

async fn readiness(State(node): State<Arc<Node>>) -> (StatusCode, String) {
    node.hindrance()
        .map_or((StatusCode::OK, "ready\n".into()), |why| (StatusCode::SERVICE_UNAVAILABLE, format!("{why}\n")))
}

async fn metrics(
    State(node): State<Arc<Node>>,
    request: Request,
    audience: Audience,
    keys: Arc<Credentials>,
) -> Response {
    // A node that has its own certificate has no proxy to tell the internet from a scraper.
    let is_public = audience == Audience::Everybody && node.context.config.http.tls_cert_file.is_some();
    let is_forwarded = FORWARDING_HEADERS.iter().any(|name| request.headers().contains_key(*name));
    if (is_forwarded || is_public) && !keys.has_key_to_read(request.headers()) {
        let refusal = "from outside, /metrics needs `Authorization: Bearer` and an API key with the scope `read`\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response();
    }
    node.context.metrics.ready.set(node.is_ready().into());
    (
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        node.context.metrics.render(),
    )
        .into_response()
}

async fn page(State(node): State<Arc<Node>>, uri: Uri, audience: Audience) -> Response {
    let (http, path) = (&node.context.config.http, uri.path().trim_start_matches('/'));
    let has_demo = http.demo && audience != Audience::Staff;
    let has_operator = audience != Audience::Players && http.operator && node.context.config.api.is_on();
    // `Pages::get` reads a backslash as a slash.
    let is_on = match path.split(['/', '\\']).next() {
        Some("operator") => has_operator,
        Some("shared") => has_operator || has_demo,
        _ => has_demo,
    };
    if is_on && path == "operator" {
        return Redirect::permanent("operator/").into_response();
    }
    if has_operator && audience == Audience::Staff && path.is_empty() {
        return Redirect::temporary("operator/").into_response();
    }
    let index = if path.is_empty() || path.ends_with('/') { "index.html" } else { "" };
    let Some(file) = Pages::get(&format!("{path}{index}")).filter(|_| is_on) else {
        return (StatusCode::NOT_FOUND, "not found\n").into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, file.data.clone()).into_response()
}
