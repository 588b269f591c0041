//! Redeem codes.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::{Answer, Csv},
    extract::{Body, Key, Page, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::rewards::{BatchPage, CodeBatch, CodeClaimPage, CodePage, NewCodes},
    protocol::{Empty, Paging, RecordId, Result, input::blank_is_none},
};

routes! {
    tag = "items";
    /// Make a batch of codes for one use each, or one shared code
    post "/codes" [Grant] => make_codes, "The batch's id, and its first 10,000 codes";
    /// List the batches of codes
    get "/codes" [Grant] => list_code_batches, "A page of batches, newest first";
    /// Read a batch of codes
    get "/codes/{id}" [Grant] => read_code_batch, "The batch, with the count of its uses";
    /// Withdraw a batch of codes
    delete "/codes/{id}" [Grant] => withdraw_codes, "Its codes no longer work. The batch stays, with its claims.";
    /// List a batch's codes
    get "/codes/{id}/codes" [Grant] as Export => list_codes, "Up to 10,000 codes, used or not";
    /// List who has redeemed a batch's codes
    get "/codes/{id}/claims" [Grant] => list_code_claims, "A page of claims";
    /// Export a batch as CSV
    get "/codes/{id}/csv" [Grant] as Export => export_codes,
        "A row for each code, or for each use of a shared code: code, user, redeemed";
}

#[derive(Deserialize, JsonSchema)]
struct OfBatch {
    /// The batch's id.
    id: RecordId,
}

#[derive(Deserialize, JsonSchema)]
struct After {
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "blank_is_none")]
    cursor: Option<String>,
}

async fn make_codes(node: State<Arc<Node>>, Key(key): Key, body: Body<NewCodes>) -> Answer<CodePage> {
    node.features.rewards.make_codes(body.fields()?, key).await.map(Json)
}

async fn list_code_batches(node: State<Arc<Node>>, page: Query<Page>) -> Answer<BatchPage> {
    node.features.rewards.code_batches(page.into()).await.map(Json)
}

async fn read_code_batch(node: State<Arc<Node>>, Path(batch): Path<OfBatch>) -> Answer<CodeBatch> {
    node.features.rewards.code_batch(&batch.id).await.map(Json)
}

async fn withdraw_codes(node: State<Arc<Node>>, Path(batch): Path<OfBatch>, Key(key): Key) -> Answer<Empty> {
    node.features.rewards.withdraw_codes(&batch.id, key).await.map(Json)
}

async fn list_codes(
    node: State<Arc<Node>>,
    Path(batch): Path<OfBatch>,
    Query(after): Query<After>,
) -> Answer<CodePage> {
    node.features.rewards.codes(&batch.id, Paging { cursor: after.cursor, limit: None }).await.map(Json)
}

async fn list_code_claims(
    node: State<Arc<Node>>,
    Path(batch): Path<OfBatch>,
    page: Query<Page>,
) -> Answer<CodeClaimPage> {
    node.features.rewards.code_claims(&batch.id, page.into()).await.map(Json)
}

async fn export_codes(node: State<Arc<Node>>, Path(batch): Path<OfBatch>) -> Result<Csv> {
    let parts = node.features.rewards.codes_as_csv(&batch.id).await?;
    Ok(Csv { file_name: "codes.csv", body: axum::body::Body::from_stream(parts) })
}
