//! Who is calling, and what callers have done.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    caller::Caller,
    extract::{self, Page, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::audit::{AuditFilter, AuditPage},
    protocol::input::Int,
};

routes! {
    tag = "access";
    /// Read whose key or token this is, and its scopes
    get "/caller" [] => read_caller, "The caller";
    /// Search the audit trail of writes and exports
    get "/audit" [Read] => search_audit, "A page of entries, newest first";
}

#[derive(Deserialize, JsonSchema)]
struct Period {
    /// Only the entries of this time and later.
    #[serde(default, deserialize_with = "extract::integer")]
    since: Option<Int<0>>,
    /// Only the entries from before this time.
    #[serde(default, deserialize_with = "extract::integer")]
    until: Option<Int<0>>,
}

async fn read_caller(caller: Caller) -> Answer<Caller> {
    Ok(Json(caller))
}

async fn search_audit(
    node: State<Arc<Node>>,
    Query(filter): Query<AuditFilter>,
    Query(period): Query<Period>,
    page: Query<Page>,
) -> Answer<AuditPage> {
    let period = (period.since.map(|Int(ms)| ms), period.until.map(|Int(ms)| ms));
    node.features.audit.search(&filter, period, page.into()).await.map(Json)
}
