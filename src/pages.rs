//! The HTTP routes that need no key: probes, metrics, the demo, and the operator's page, which asks for one.

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};

use crate::node::Node;

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'; frame-ancestors 'none'";

#[derive(rust_embed::Embed)]
#[folder = "web-demo/public"]
struct Pages;

pub fn routes(node: &Arc<Node>) -> Router {
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .fallback(page)
        .with_state(node.clone())
}

async fn readiness(State(node): State<Arc<Node>>) -> (StatusCode, &'static str) {
    match (node.is_ready(), node.is_draining()) {
        (true, _) => (StatusCode::OK, "ready\n"),
        (_, true) => (StatusCode::SERVICE_UNAVAILABLE, "draining\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "waiting for Redis\n"),
    }
}

async fn metrics(State(node): State<Arc<Node>>) -> impl IntoResponse {
    node.metrics.ready.set(node.is_ready().into());
    ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], node.metrics.render())
}

async fn page(State(node): State<Arc<Node>>, uri: Uri) -> Response {
    let (http, path) = (&node.config.http, uri.path().trim_start_matches('/'));
    let is_operators = path.split('/').next() == Some("operator");
    let is_on = if is_operators { http.operator && !node.config.api.key.is_empty() } else { http.demo };
    if is_on && path == "operator" {
        return Redirect::permanent("operator/").into_response();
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
