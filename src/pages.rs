//! The HTTP routes that need no key: probes, metrics and the demo.

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};

use crate::node::Node;

#[derive(rust_embed::Embed)]
#[folder = "web-demo/public"]
struct Demo;

pub fn routes(node: &Arc<Node>) -> Router {
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .fallback(demo)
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

async fn demo(State(node): State<Arc<Node>>, uri: Uri) -> Response {
    let path = uri.path().strip_prefix('/').filter(|path| !path.is_empty()).unwrap_or("index.html");
    let Some(file) = Demo::get(path).filter(|_| node.config.http.demo) else {
        return (StatusCode::NOT_FOUND, "not found\n").into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, file.data.clone()).into_response()
}
